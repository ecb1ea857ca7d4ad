// The package's modules again in dist/cjs/, for loaders that cannot require an ES module.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as esbuild from 'esbuild';
import { root } from './system.mjs';

const folder = join(root, 'dist', 'cjs');

/** An address in dist/, so that both kinds of module find the one set of workers and wasm. */
const OWN_URL = `const distUrl = new URL('..', require('node:url').pathToFileURL(__filename));`;
const NO_COPY = `throw new Error('the CommonJS modules have none, so bundle the ES modules');\n`;

/**
 * Converts file by file: esbuild splits only ES modules, and the entries must share their chunks.
 * The inline copies, which are for bundlers and half of the package's size, are left out.
 * @param {esbuild.Metafile['outputs']} outputs the ES modules
 * @param {{ minify: boolean }} options
 */
export async function writeCommonJs(outputs, { minify }) {
  const isInline = (/** @type {string} */ path) => basename(path).startsWith('inline-');
  const paths = Object.keys(outputs);
  await esbuild.build({
    absWorkingDir: root,
    entryPoints: paths.filter((path) => !isInline(path)),
    outdir: folder,
    format: 'cjs',
    target: 'es2022',
    // Jest refuses `import()`.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'distUrl' },
    banner: { js: `'use strict';\n${OWN_URL}` },
    minify,
    logLevel: 'warning',
  });
  for (const path of paths.filter(isInline)) writeFileSync(join(folder, basename(path)), NO_COPY);
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ type: 'commonjs' }));
}
