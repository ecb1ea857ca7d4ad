import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'vite';
import type { Plugin } from 'vite';
import lock from './package-lock.json' with { type: 'json' };

/** Ships the licences of all runtime dependencies. Vite's own list leaves out those of workers. */
function licenses(): Plugin {
  function notices(folder: string): string[] {
    const path = join(import.meta.dirname, folder);
    const names = existsSync(path) ? readdirSync(path).filter((it) => /licen[cs]e/i.test(it)) : [];
    const title = folder.replace('node_modules/', '');
    return names.map((name) => `== ${title} ==\n\n${readFileSync(join(path, name), 'utf8')}`);
  }
  const folders = Object.entries(lock.packages)
    .filter(([folder, entry]) => folder.startsWith('node_modules/') && !('dev' in entry))
    .map(([folder]) => folder);
  return {
    name: 'licenses',
    generateBundle() {
      const source = [...folders, 'node_modules/wasmboost/dist'].flatMap(notices).join('\n\n');
      this.emitFile({ type: 'asset', fileName: 'licenses.txt', source });
    },
  };
}

const headers = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

export default defineConfig({
  // Relative addresses, so that the build works in any folder of any host.
  base: './',
  // wasmboost is linked from the folder above.
  server: { headers, fs: { allow: ['..'] } },
  preview: { headers },
  plugins: [licenses()],
  worker: { format: 'es' },
  build: {
    assetsInlineLimit: 0,
    // The large chunks are the package's inline copies, fetched only if a file fails to load.
    chunkSizeWarningLimit: 4000,
    rolldownOptions: {
      input: { index: 'index.html', 'service-worker': 'src/service-worker.ts' },
      output: {
        // A service worker controls only the folder that it is in.
        entryFileNames: ({ name }) =>
          name === 'service-worker' ? '[name].js' : 'assets/[name]-[hash].js',
      },
    },
  },
});
