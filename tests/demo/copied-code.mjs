// Runs the code that the page offers, beside the data file, as its visitor would.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { csvParse, dsvFormat } from 'd3-dsv';
import { readJson } from '../../scripts/lib/npm.mjs';
import { ensurePython } from '../../scripts/lib/python.mjs';
import { root } from '../support/index.mjs';

export async function shownCode(bench, language) {
  await bench.press(language);
  await bench.see(language, '#code [aria-pressed=true]');
  return (await bench.texts('#code pre'))[0];
}

/** Links the package into the folder, as `npm install` would. */
function install(folder) {
  const modules = join(folder, 'node_modules');
  if (!mkdirSync(join(modules, '.bin'), { recursive: true })) return;
  symlinkSync(root, join(modules, 'wasmboost'));
  const { bin } = readJson(join(root, 'package.json'));
  symlinkSync(join(root, bin.wasmboost ?? bin), join(modules, '.bin', 'wasmboost'));
}

/** Returns the file `made`, which the code must write. */
async function run(bench, language, program, scriptName, made) {
  const { folder } = bench;
  install(folder);
  const script = bench.write(scriptName, await shownCode(bench, language));
  rmSync(join(folder, made), { force: true });
  const env = { ...process.env, npm_config_offline: 'true', npm_config_yes: 'false' };
  await promisify(execFile)(program, [script], { cwd: folder, env });
  return readFileSync(join(folder, made));
}

export async function assertJavaScriptRepeats(bench, bytes) {
  const made = await run(bench, 'JavaScript', process.execPath, 'train.mjs', 'model.ubj');
  assert.ok(made.equals(bytes), "the JavaScript gives the page's model");
}

export async function assertCommandRepeats(bench, bytes) {
  const made = await run(bench, 'Command line', 'sh', 'train.sh', 'model.ubj');
  assert.ok(made.equals(bytes), "the command gives the page's model");
}

/** `scored` is the text of the file that the page has just scored. */
export async function assertPythonAgrees(bench, scored, delimiter = ',') {
  const made = await run(bench, 'Python', ensurePython(), 'score.py', 'predictions.csv');
  const [theirs, ours] = [csvParse(String(made)), dsvFormat(delimiter).parse(scored)];
  assert.equal(theirs.length, ours.length);
  const unguarded = (text) => text.replace(/^'/, '');
  theirs.forEach((row, at) => {
    for (const [name, text] of Object.entries(row)) {
      const cell = unguarded(ours[at][name]);
      const [value, wanted] = [Number(text), Number(cell.replace(',', '.'))];
      const isClose = Math.abs(value - wanted) <= 1e-5 * Math.max(Math.abs(wanted), 1);
      assert.ok(text === cell || isClose, `${name} of row ${at}: ${text} against ${cell}`);
    }
  });
}
