// Bundles js/ and the wasm builds into dist/. docs/contributing.md describes the result.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as esbuild from 'esbuild';
import { bundleCli } from './cli.mjs';
import { writeCommonJs } from './commonjs.mjs';
import { thirdPartyLicenses } from './licenses.mjs';
import { packageCommand, readJson } from './npm.mjs';
import { fingerprint } from './stamp.mjs';
import { root, run, StepError } from './system.mjs';
import { outputFolder, VARIANT_NAMES } from './wasm.mjs';

/** @typedef {import('./wasm.mjs').Variant} Variant */

const dist = join(root, 'dist');
/** The name of each module that package.json exports, in dist/ and in js/. */
const ENTRIES = Object.values(readJson(join(root, 'package.json')).exports)
  .filter((target) => typeof target === 'object')
  .map((target) => basename(target.default, '.js'));
/** The source of each script that runs in a worker, by its name in dist/. */
const WORKERS = Object.fromEntries([
  ['worker', 'js/worker/main.ts'],
  ...readdirSync(join(root, 'js'))
    .filter((name) => name.endsWith('-worker.ts'))
    .map((name) => [basename(name, '.ts'), `js/${name}`]),
]);

/**
 * The code that stands in for a variant that was not asked for.
 * @param {string} variant
 */
function leftOut(variant) {
  return `throw new Error('this copy was made without its ${variant} build: run "npm run build"');`;
}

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
      return existsSync(join(dist, `wasmboost-${variant}.wasm`))
        ? { path: glue }
        : { path: variant, namespace: 'left-out' };
    });
    build.onResolve({ filter: /snippets\/wasm-bindgen-rayon/ }, () =>
      build.resolve('./js/worker/pool.js', { kind: 'import-statement', resolveDir: root }),
    );
    build.onLoad({ filter: /./, namespace: 'left-out' }, ({ path }) => ({
      contents: `exports.__esModule = true;
        exports.default = exports.initSync = () => { ${leftOut(path)} };`,
    }));
  },
};

/** @param {string} name */
function inlineModule(name) {
  const file = join(dist, name in WORKERS ? `${name}.js` : `wasmboost-${name}.wasm`);
  if (!existsSync(file)) return `export default ''; ${leftOut(name)}`;
  const packed = gzipSync(readFileSync(file), { level: 9 });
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

/**
 * @param {boolean} quick
 * @param {string} buildId
 */
async function bundleScripts(quick, buildId) {
  /** @type {esbuild.BuildOptions} */
  const shared = {
    absWorkingDir: root,
    outdir: dist,
    bundle: true,
    target: 'es2022',
    logLevel: 'warning',
    plugins: [wasmGlue, inlineCopies],
    metafile: true,
    minify: !quick,
  };
  // The workers come first, because the entries hold copies of them. As classic scripts they also
  // run from a blob, and from text in Node.
  const workers = await esbuild.build({
    ...shared,
    entryPoints: WORKERS,
    format: 'iife',
    define: { 'import.meta.url': 'undefined' },
  });
  // Chunks stay beside the entries, so that `new URL('./worker.js', import.meta.url)` holds in each.
  const modules = await esbuild.build({
    ...shared,
    entryPoints: ENTRIES.map((name) => `js/${name}.ts`),
    format: 'esm',
    splitting: true,
    define: { BUILD_ID: JSON.stringify(buildId) },
  });
  await writeCommonJs(modules.metafile?.outputs ?? {}, { minify: !quick });
  const cli = await bundleCli({ minify: !quick });
  return {
    inputs: { ...workers.metafile?.inputs, ...modules.metafile?.inputs, ...cli.inputs },
    outputs: { ...workers.metafile?.outputs, ...modules.metafile?.outputs },
  };
}

/**
 * The custom section by which js/common/assets.ts knows a wasm file for the one that it wants.
 * @param {string} label short, since each length is written as one byte
 */
function labelSection(label) {
  const name = 'wasmboost';
  const body = Buffer.concat([Buffer.of(name.length), Buffer.from(name + label)]);
  return Buffer.concat([Buffer.of(0, body.length), body]);
}

/**
 * Only a release of every variant gets type declarations and licences, as nothing less is shipped.
 * @param {{ variants: Variant[], quick: boolean }} options
 */
export async function bundle({ variants, quick }) {
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  const buildId = fingerprint(variants.map(outputFolder));
  for (const variant of variants) {
    const wasm = readFileSync(join(outputFolder(variant), 'wasmboost_bg.wasm'));
    const labelled = Buffer.concat([wasm, labelSection(`${variant} ${buildId}`)]);
    writeFileSync(join(dist, `wasmboost-${variant}.wasm`), labelled);
  }
  const graph = await bundleScripts(quick, buildId).catch((error) => {
    // esbuild has printed its own errors, with their places in the source.
    throw 'errors' in error ? new StepError('Bundling failed.') : error;
  });
  if (quick || variants.length < VARIANT_NAMES.length) return graph;
  writeDeclarations();
  writeFileSync(join(dist, 'third-party-licenses.txt'), thirdPartyLicenses(graph));
  return graph;
}

/**
 * They are written once, as CommonJS, which modules of both kinds may import. So a `Model` is the
 * same type to both.
 */
function writeDeclarations() {
  const declarations = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly'];
  const tsc = packageCommand('typescript', 'tsc');
  run(process.execPath, [tsc, ...declarations, '--outDir', join(dist, 'cjs')]);
  for (const name of ENTRIES) {
    writeFileSync(join(dist, `${name}.d.ts`), `export * from './cjs/${name}.js';\n`);
  }
}
