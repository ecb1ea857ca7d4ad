// Usage: npm start [-- Vite's options, such as --port 8080]
import { join } from 'node:path';
import { buildDemo, demoFolder, vite } from './lib/demo.mjs';
import { main, root, run } from './lib/system.mjs';

await main(async () => {
  const args = process.argv.slice(2);
  // On localhost the page is isolated, and has threads. Other machines see it over plain HTTP.
  const isShared = args.some((arg) => arg.startsWith('--host'));
  // Not www/dist, which is for deploying, and so must have every build.
  const site = join(root, 'build', 'demo');
  await buildDemo(isShared ? {} : { variants: ['threads', 'predict'] }, site);
  const preview = vite('preview', `--outDir=${site}`, ...args);
  run(process.execPath, preview, { cwd: demoFolder, stdio: 'inherit' });
});
