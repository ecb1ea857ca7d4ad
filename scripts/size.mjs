// Prints what a page downloads, gzipped and from real URLs, and fails past the limits.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { readJson } from './lib/npm.mjs';
import { buildPackage, BUNDLE_GRAPH } from './lib/package.mjs';
import { main, root, StepError } from './lib/system.mjs';

/** @typedef {import('esbuild').Metafile['outputs']} Outputs */
/** @typedef {{ task: string, limit?: number, files: string[] }} Download */

/** The model that training gives runs on the predict build. */
const TRAINING = ['index.js', 'worker.js', 'wasmboost-predict.wasm'];

/** The limits stop further growth. The goals, which docs/performance.md gives, are far lower. */
const DOWNLOADS = [
  { task: 'predict', limit: 287, files: ['predict.js', 'wasmboost-predict.wasm'] },
  { task: 'train on threads', limit: 1750, files: [...TRAINING, 'wasmboost-threads.wasm'] },
  { task: 'train on one thread', limit: 1750, files: [...TRAINING, 'wasmboost-single.wasm'] },
];

/**
 * These files of dist/, and the chunks that load with them.
 * @param {Outputs} outputs
 * @param {string[]} files
 */
function withImports(outputs, files) {
  const loaded = new Set(files);
  for (const file of loaded) {
    for (const { path, kind, external } of outputs[`dist/${file}`]?.imports ?? []) {
      if (kind === 'import-statement' && !external) loaded.add(basename(path));
    }
  }
  return [...loaded];
}

/**
 * What each further entry, worker and lazy chunk adds to a page that trains.
 * @param {Outputs} outputs
 * @param {string[]} counted
 * @returns {Download[]}
 */
function onFirstUse(outputs, counted) {
  return Object.keys(outputs)
    .filter((path) => outputs[path].entryPoint)
    .map((path) => basename(path))
    .filter((file) => !counted.includes(file) && !file.startsWith('inline-'))
    .map((file) => ({
      task: `use ${file.replace(/(-[A-Z\d]{8})?\.js$/, '')}`,
      files: withImports(outputs, [file]).filter((loaded) => !counted.includes(loaded)),
    }));
}

/** @param {string} file */
function kilobytes(file) {
  return gzipSync(readFileSync(join(root, 'dist', file)), { level: 9 }).length / 1000;
}

await main(async () => {
  await buildPackage();
  const { outputs } = readJson(BUNDLE_GRAPH);
  const limited = DOWNLOADS.map((each) => ({ ...each, files: withImports(outputs, each.files) }));
  const counted = limited.flatMap(({ files }) => files);
  console.log('| To | KB gzipped | Limit | Files |\n|---|--:|--:|---|');
  const over = [];
  for (const { task, limit, files } of [...limited, ...onFirstUse(outputs, counted)]) {
    const sizes = files.map(kilobytes);
    const total = sizes.reduce((sum, size) => sum + size, 0);
    const parts = files.map((file, index) => `${file} ${sizes[index].toFixed(1)}`).join(', ');
    console.log(`| ${task} | ${total.toFixed(1)} | ${limit ?? 'none: on first use'} | ${parts} |`);
    if (total > (limit ?? Infinity)) over.push(task);
  }
  if (over.length > 0) throw new StepError(`Over the size limit: ${over.join(', ')}`);
});
