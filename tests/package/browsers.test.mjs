// The tarball in each kind of web app, with no bundler configuration.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { BROWSERS, ISOLATION_HEADERS, launch, serve } from '../support/index.mjs';
import {
  assertTrained,
  createProject,
  DIST,
  importFrom,
  visit,
  visitInPlainFirefox,
  writePage,
} from './project.mjs';

const STRICT_POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; connect-src 'self'; img-src data:";

const policy = (value) => ({ 'Content-Security-Policy': value });

// Each of these prepares a project, and returns a function that serves it.

function bare(project, script = 'page.js', base = DIST) {
  importFrom(project, base);
  writePage(project, script);
  return (options) => serve({ folder: project, ...options });
}

function viteDev(project, script = 'page.js') {
  writePage(project, script);
  return async ({ isolated }) => {
    const settings = { host: '127.0.0.1', port: 0, headers: isolated ? ISOLATION_HEADERS : {} };
    const server = await vite.createServer({ root: project, logLevel: 'error', server: settings });
    await server.listen();
    return { url: server.resolvedUrls.local[0], close: () => server.close() };
  };
}

async function viteBuild(project, script = 'page.js') {
  writePage(project, script);
  await vite.build({ root: project, logLevel: 'error' });
  return (options) => serve({ folder: join(project, 'dist'), ...options });
}

function serveBundle(project, type) {
  writePage(join(project, 'dist'), 'main.js', type);
  return (options) => serve({ folder: join(project, 'dist'), ...options });
}

async function webpackBuild(project, mode, script = 'page.js') {
  const output = { path: join(project, 'dist') };
  const stats = await promisify(webpack)({ context: project, entry: `./${script}`, mode, output });
  const { errors, warnings } = stats.toJson();
  // webpack remarks on the size of any asset above 244 KiB.
  assert.deepEqual(
    [...errors, ...warnings.filter(({ message }) => !/size limit|performance/.test(message))],
    [],
  );
  return serveBundle(project, 'text/javascript');
}

async function esbuildBuild(project, format) {
  const files = { absWorkingDir: project, entryPoints: ['page.js'], outfile: 'dist/main.js' };
  await esbuild.build({ ...files, bundle: true, format, logLevel: 'error' });
  return serveBundle(project, format === 'esm' ? 'module' : 'text/javascript');
}

async function fromAnotherOrigin(project, context) {
  const headers = { 'Access-Control-Allow-Origin': '*' };
  const cdn = await serve({ folder: project, isolated: false, headers });
  context.after(cdn.close);
  return bare(project, 'page.js', cdn.url + DIST);
}

const underStrictPolicy = (start) => (options) =>
  start({ ...options, headers: policy(STRICT_POLICY) });

/** Copies the worker and the wasm to a folder of the site, as docs/deployment.md describes. */
function copyAssets(project, folder) {
  for (const name of readdirSync(join(project, DIST))) {
    if (/^(\w+-)?worker\.js$|\.wasm$/.test(name))
      cpSync(join(project, DIST, name), join(project, folder, name));
  }
}

async function esbuildBesideAssets(project) {
  copyAssets(project, 'dist');
  return underStrictPolicy(await esbuildBuild(project, 'esm'));
}

async function esbuildWithAddresses(project) {
  copyAssets(project, 'dist/vendor');
  const settings = `import { configure } from 'wasmboost';
    configure({ workerUrl: '/vendor/worker.js', wasmUrl: '/vendor/' });`;
  appendFileSync(join(project, 'train.js'), settings);
  return underStrictPolicy(await esbuildBuild(project, 'iife'));
}

const APPS = {
  'a bare page': (project) => bare(project),
  'a page that imports from another origin': fromAnotherOrigin,
  'a page with a strict Content-Security-Policy': (project) => underStrictPolicy(bare(project)),
  "a bare page's own worker": (project) => bare(project, 'page-with-worker.js'),
  'Vite dev server': (project) => viteDev(project),
  "Vite dev server, in the app's worker": (project) => viteDev(project, 'page-with-worker.js'),
  'Vite build, under the strict policy': async (project) =>
    underStrictPolicy(await viteBuild(project)),
  "Vite build, in the app's worker": (project) => viteBuild(project, 'page-with-worker.js'),
  'webpack in development': (project) => webpackBuild(project, 'development'),
  'webpack in production, under the strict policy': async (project) =>
    underStrictPolicy(await webpackBuild(project, 'production')),
  "webpack, in the app's worker": (project) =>
    webpackBuild(project, 'development', 'page-with-worker.js'),
  'esbuild as a module': (project) => esbuildBuild(project, 'esm'),
  'esbuild as a classic script': (project) => esbuildBuild(project, 'iife'),
  'esbuild beside the copied files, under the strict policy': esbuildBesideAssets,
  'esbuild with configured addresses, under the strict policy': esbuildWithAddresses,
};

const browsers = new Map();
before(async () => {
  for (const name of BROWSERS) browsers.set(name, await launch(name));
});
after(() => Promise.all([...browsers.values()].map((browser) => browser.close())));

/** Serves an app, and gives each browser's outcome to `check` in a subtest. */
async function inEachBrowser(context, start, options, check) {
  const server = await start(options);
  try {
    for (const [name, browser] of browsers) {
      await context.test(`${name}, ${options.isolated ? 'isolated' : 'not isolated'}`, async () =>
        check(
          await (options.inWorker && name === 'firefox'
            ? visitInPlainFirefox(server.url)
            : visit(browser, server.url)),
          server,
        ),
      );
    }
  } finally {
    await server.close();
  }
}

describe('trains in', () => {
  for (const [name, prepare] of Object.entries(APPS)) {
    test(name, async (context) => {
      const start = await prepare(createProject(), context);
      const inWorker = name.endsWith(' worker');
      // A bundler finds the single build for a worker as it does for a page.
      const isCovered = name.endsWith("app's worker");
      for (const isolated of isCovered ? [true] : [true, false]) {
        await inEachBrowser(context, start, { isolated, inWorker }, (outcome) =>
          assertTrained(outcome, isolated ? 'threads' : 'single'),
        );
      }
    });
  }
});

test('real URLs load one training build, the predict build and no inline copy', async (context) => {
  await inEachBrowser(context, bare(createProject()), { isolated: false }, (_, { requests }) => {
    const heavy = new Set(requests.filter((path) => /inline|\.wasm$/.test(path)));
    const builds = ['single', 'predict'].map((name) => `${DIST}/wasmboost-${name}.wasm`);
    assert.deepEqual(heavy, new Set(builds));
  });
});

describe('the error names the setting when', () => {
  test('the policy forbids WebAssembly', async (context) => {
    const options = { isolated: false, headers: policy("script-src 'self'") };
    await inEachBrowser(context, bare(createProject()), options, ({ error }) =>
      assert.match(error.message, /wasm-unsafe-eval/),
    );
  });

  test('the bundler has lost the worker and the policy forbids blobs', async (context) => {
    const start = underStrictPolicy(await esbuildBuild(createProject(), 'esm'));
    await inEachBrowser(context, start, { isolated: false }, ({ error }) =>
      assert.match(error.message, /workerUrl/),
    );
  });
});
