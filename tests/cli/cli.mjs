// Runs the built program in a folder of its own, which has a small table and a model of it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { csvFormat } from 'd3-dsv';
import { csv, train } from 'wasmboost';
import { root, temporaryFolder } from '../support/index.mjs';

export const PROGRAM = join(root, 'dist', 'cli.js');
export const folder = temporaryFolder();

export const read = (name) => readFileSync(join(folder, name));
export const write = (name, content) => writeFileSync(join(folder, name), content);

export const rows = Array.from({ length: 200 }, (_, row) => {
  const size = 20 + ((row * 37) % 100);
  const town = ['Oslo', 'Bergen', 'Bodø'][row % 3];
  return { town, size, sold: size + ((row * 13) % 40) > 100 ? 'yes' : 'no' };
});
export const table = `${csvFormat(rows)}\n`;
export const model = await train(csv(table), { label: 'sold', rounds: 5 });
write('houses.csv', table);
write('houses.ubj', model.save());

/** `args` is an array, or a string to split at spaces. */
export function start(args, stdio) {
  const all = typeof args === 'string' ? args.split(' ').filter(Boolean) : args;
  const child = spawn(process.execPath, [PROGRAM, ...all], { cwd: folder, stdio });
  // The program may end before it has read all.
  child.stdin?.on('error', () => {});
  return child;
}

export async function ended(child) {
  const [bytes, stderr, [status]] = await Promise.all([
    child.stdout ? buffer(child.stdout) : '',
    text(child.stderr),
    once(child, 'exit'),
  ]);
  return { bytes, stdout: String(bytes), stderr, status };
}

export function run(args, input) {
  const child = start(args);
  child.stdin.end(input);
  return ended(child);
}

export async function succeeds(args, input) {
  const result = await run(args, input);
  assert.equal(result.status, 0, result.stderr);
  return result;
}

export async function fails(args, status, message, input) {
  const result = await run(args, input);
  assert.match(result.stderr, message);
  assert.equal(result.status, status, result.stderr);
  return result;
}
