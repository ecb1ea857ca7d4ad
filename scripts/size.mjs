// Prints what a page downloads, gzipped and from real URLs, and fails past the limits.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { readJson } from './lib/npm.mjs';
import { buildPackage, BUNDLE_GRAPH } from './lib/package.mjs';
import { main, root, StepError } from './lib/system.mjs';

/** A page loads one training build, which also serves the model that it gets. */
const DOWNLOADS = [
  { task: 'predict', limit: 150, build: 'predict', entries: ['predict.js'] },
  { task: 'train on threads', limit: 1000, build: 'threads', entries: ['index.js', 'worker.js'] },
  { task: 'train on one thread', limit: 1000, build: 'single', entries: ['index.js', 'worker.js'] },
];

/**
 * Entries and every chunk that they can load, but for the inline copies and other builds' glue.
 * @param {string[]} entries
 * @param {string} build
 */
function scriptsOf(entries, build) {
  /** @type {import('esbuild').Metafile} */
  const { outputs } = readJson(BUNDLE_GRAPH);
  /** @param {string} path */
  const glueOf = (path) => /^build\/wasm\/(\w+)/.exec(outputs[path].entryPoint ?? '')?.[1];
  const glue = Object.keys(outputs).filter((path) => glueOf(path) === build);
  const scripts = new Set([...entries, ...glue.map((path) => basename(path))]);
  for (const script of scripts) {
    for (const { path } of outputs[`dist/${script}`]?.imports ?? []) {
      if (!glueOf(path) && !basename(path).startsWith('inline-')) scripts.add(basename(path));
    }
  }
  return [...scripts];
}

/** @param {string} file */
function kilobytes(file) {
  return gzipSync(readFileSync(join(root, 'dist', file)), { level: 9 }).length / 1000;
}

await main(async () => {
  await buildPackage();
  console.log('| To | KB gzipped | Limit | Files |\n|---|--:|--:|---|');
  const over = DOWNLOADS.filter(({ task, limit, build, entries }) => {
    const files = [...scriptsOf(entries, build), `wasmboost-${build}.wasm`];
    const sizes = files.map((file) => ({ file, size: kilobytes(file) }));
    const total = sizes.reduce((sum, { size }) => sum + size, 0);
    const parts = sizes.map(({ file, size }) => `${file} ${size.toFixed(1)}`).join(', ');
    console.log(`| ${task} | ${total.toFixed(1)} | ${limit} | ${parts} |`);
    return total > limit;
  });
  if (over.length > 0) {
    throw new StepError(`Over the size limit: ${over.map(({ task }) => task).join(', ')}`);
  }
});
