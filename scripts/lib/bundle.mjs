// Bundles js/ and the wasm builds into dist/. docs/contributing.md describes the result.
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as esbuild from 'esbuild';
import { thirdPartyLicenses } from './licenses.mjs';
import { packageCommand, readJson } from './npm.mjs';
import { root, run, StepError } from './system.mjs';
import { outputFolder, VARIANT_NAMES } from './wasm.mjs';

/** @typedef {import('./wasm.mjs').Variant} Variant */

const dist = join(root, 'dist');
/** The source of each module that package.json exports. */
const ENTRIES = Object.values(readJson(join(root, 'package.json')).exports)
  .filter((target) => typeof target === 'object')
  .map((target) => `js/${basename(target.default, '.js')}.ts`);
const WORKER = 'js/worker/main.ts';

/**
 * Resolves `#wasm/VARIANT` to that build's glue, with our thread start-up in place of
 * wasm-bindgen-rayon's, which has no error path, no teardown and no Node support.
 * @type {esbuild.Plugin}
 */
const wasmGlue = {
  name: 'wasm-glue',
  setup(build) {
    build.onResolve({ filter: /^#wasm\// }, ({ path }) => {
      const variant = /** @type {Variant} */ (path.slice('#wasm/'.length));
      const glue = join(outputFolder(variant), 'wasmboost.js');
      return existsSync(glue) ? { path: glue } : { path: variant, namespace: 'left-out' };
    });
    build.onResolve({ filter: /snippets\/wasm-bindgen-rayon/ }, () =>
      build.resolve('./js/worker/pool.js', { kind: 'import-statement', resolveDir: root }),
    );
    // Only a build of named variants has any left out.
    build.onLoad({ filter: /./, namespace: 'left-out' }, ({ path }) => ({
      contents: `exports.__esModule = true;
        exports.default = exports.initSync = () => {
          throw new Error('This copy of wasmboost was made without its ${path} build.');
        };`,
    }));
  },
};

/** @param {string} name */
function inlineModule(name) {
  const file = join(dist, name === 'worker' ? 'worker.js' : `wasmboost-${name}.wasm`);
  const packed = gzipSync(existsSync(file) ? readFileSync(file) : '', { level: 9 });
  return `export default '${packed.toString('base64')}';`;
}

/**
 * Resolves `#inline/NAME` to a copy of a file of dist/, for bundlers that leave the file behind.
 * @type {esbuild.Plugin}
 */
const inlineCopies = {
  name: 'inline-copies',
  setup(build) {
    build.onResolve({ filter: /^#inline\// }, ({ path }) => ({
      path: path.replace('#inline/', 'inline-'),
      namespace: 'inline',
    }));
    build.onLoad({ filter: /./, namespace: 'inline' }, ({ path }) => ({
      contents: inlineModule(path.slice('inline-'.length)),
    }));
  },
};

/** @param {boolean} quick */
async function bundleScripts(quick) {
  /** @type {esbuild.BuildOptions} */
  const shared = {
    absWorkingDir: root,
    outdir: dist,
    bundle: true,
    target: 'es2022',
    logLevel: 'warning',
    plugins: [wasmGlue, inlineCopies],
  };
  // The worker comes first, because the entries hold a copy of it. As a classic script it also
  // runs from a blob, and from text in Node.
  await esbuild.build({
    ...shared,
    entryPoints: [WORKER],
    entryNames: 'worker',
    format: 'iife',
    define: { 'import.meta.url': 'undefined' },
    minify: !quick,
  });
  // Chunks stay beside the entries, so that `new URL('./worker.js', import.meta.url)` holds in each.
  const { metafile } = await esbuild.build({
    ...shared,
    entryPoints: ENTRIES,
    format: 'esm',
    splitting: true,
    metafile: true,
    minify: !quick,
  });
  return metafile;
}

/** @param {{ quick: boolean }} options */
export async function bundle({ quick }) {
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  for (const variant of VARIANT_NAMES) {
    const wasm = join(outputFolder(variant), 'wasmboost_bg.wasm');
    if (existsSync(wasm)) copyFileSync(wasm, join(dist, `wasmboost-${variant}.wasm`));
  }
  const graph = await bundleScripts(quick).catch((error) => {
    // esbuild has printed its own errors, with their places in the source.
    throw 'errors' in error ? new StepError('Bundling failed.') : error;
  });
  if (quick) return graph;
  writeDeclarations();
  writeFileSync(join(dist, 'third-party-licenses.txt'), thirdPartyLicenses(graph));
  return graph;
}

function writeDeclarations() {
  const declarations = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly'];
  const tsc = packageCommand('typescript', 'tsc');
  run(process.execPath, [tsc, ...declarations, '--outDir', join(dist, 'types')]);
}
