// Runs the code that the page offers, beside the data file, as its visitor would.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ensurePython } from '../../scripts/lib/python.mjs';
import { root } from '../support/index.mjs';

/** What the Copy button puts on the clipboard. */
export async function copy(bench, language) {
  const permissions = ['clipboard-read', 'clipboard-sanitized-write'];
  await bench.browser.defaultBrowserContext().overridePermissions(bench.server.url, permissions);
  await bench.press(language);
  await bench.press('Copy');
  await bench.see(`Copied the ${language}`, 'body');
  return bench.page.evaluate(() => navigator.clipboard.readText());
}

async function run(bench, program, script) {
  const model = join(bench.folder, 'model.ubj');
  rmSync(model, { force: true });
  const { stdout } = await promisify(execFile)(program, [script], { cwd: bench.folder });
  return { stdout, bytes: readFileSync(model) };
}

/** Gives the bytes of the model that it saved, and the held-out loss that it printed. */
export async function runCopiedJavaScript(bench, edit = (code) => code) {
  const modules = join(bench.folder, 'node_modules');
  if (mkdirSync(modules, { recursive: true })) symlinkSync(root, join(modules, 'wasmboost'));
  const script = bench.write('repeat.mjs', edit(await copy(bench, 'JavaScript')));
  const { stdout, bytes } = await run(bench, process.execPath, script);
  return { bytes, loss: Object.values(JSON.parse(stdout))[0] };
}

export async function runCopiedPython(bench) {
  const script = bench.write('repeat.py', await copy(bench, 'Python'));
  const { stdout, bytes } = await run(bench, ensurePython(), script);
  return { bytes, loss: Number(stdout.split(':').at(-1)) };
}
