// Fresh projects that hold the tarball and the small app in app/.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ensureBrowser } from '../../scripts/lib/browsers.mjs';
import { ensureDependencies, readJson } from '../../scripts/lib/npm.mjs';
import { freshProject, openPage, root, serve, temporaryFolder } from '../support/index.mjs';

export const DIST = '/node_modules/wasmboost/dist';

const { exports } = readJson(join(root, 'package.json'));
/** The package's modules: `.`, `./predict` and so on. */
export const ENTRIES = Object.keys(exports).filter((entry) => typeof exports[entry] === 'object');

let installed;

/** Without a `source` it copies one installation of the tarball, which is quicker than npm. */
export function createProject(source) {
  const project = source ? freshProject(source) : temporaryFolder();
  const copy = (folder) => cpSync(folder, project, { recursive: true, verbatimSymlinks: true });
  if (!source) copy((installed ??= freshProject()));
  copy(new URL('app', import.meta.url));
  return project;
}

/** Writes a page that loads one script. */
export function writePage(folder, script, type = 'module') {
  const head = '<!doctype html><title>App</title><link rel="icon" href="data:,">';
  writeFileSync(
    join(folder, 'index.html'),
    `${head}<script type="${type}" src="${script}"></script>`,
  );
}

/** Makes the app import by address, as a page without a bundler does. */
export function importFrom(project, base) {
  const path = join(project, 'train.js');
  const address = (_, entry = 'index') => `'${base}/${entry}.js'`;
  writeFileSync(path, readFileSync(path, 'utf8').replace(/'wasmboost(?:\/(\w+))?'/g, address));
}

/** Runs a program in the project. It must exit by itself. */
export function runIn(project, program, ...args) {
  return execFileSync(program, args, { cwd: project, encoding: 'utf8', timeout: 120_000 });
}

export function runNode(project, ...args) {
  return runIn(project, process.execPath, ...args);
}

/** The folder in which Bun, Deno and Jest are installed. They are too large for every checkout. */
export async function ensureRuntimes() {
  const folder = join(root, 'tests', 'package', 'runtimes');
  await ensureDependencies(folder);
  return folder;
}

let expected;

/** Checks that the app trained on this build, and saved the bytes that it saves in Node. */
export function assertTrained(outcome, build) {
  expected ??= JSON.parse(runNode(createProject(), 'node.js')).answer?.digest;
  assert.equal(outcome.error, undefined);
  assert.equal(outcome.build, build, outcome.reason);
  assert.deepEqual(outcome.answer, {
    digest: expected,
    mistakes: 0,
    paged: true,
    parquet: [1, 2, 3],
    xlsx: [1, 2, 3],
  });
}

/** Opens the app in a new tab, and waits for its outcome. */
export async function visit(browser, url) {
  const page = await openPage(browser, url);
  try {
    const outcome = await page.waitForFunction(() => globalThis.outcome, {
      polling: 50,
      timeout: 60_000,
    });
    return await outcome.jsonValue();
  } catch (error) {
    throw page.errors[0] ?? error;
  } finally {
    await page.close();
  }
}

/** Asks until there is an answer, for a minute at most. */
export async function poll(ask) {
  for (let tries = 0; tries < 600; tries++) {
    const answer = await ask();
    if (answer) return answer;
    await sleep(100);
  }
  throw new Error('The browser gave no answer.');
}

/**
 * The same as `visit`, in a Firefox that nothing controls. Under WebDriver BiDi, a Firefox worker
 * that starts another one sometimes freezes, with or without wasmboost.
 */
export async function visitInPlainFirefox(url) {
  const listener = await serve();
  const flags = ['--headless', '--no-remote', '--profile', temporaryFolder()];
  const firefox = spawn(
    await ensureBrowser('firefox'),
    [...flags, `${url}?listener=${listener.url}`],
    { stdio: 'ignore' },
  );
  const exited = once(firefox, 'exit');
  try {
    const path = await poll(() => listener.requests.find((asked) => asked.startsWith('/outcome/')));
    return JSON.parse(decodeURIComponent(path.slice('/outcome/'.length)));
  } finally {
    firefox.kill();
    await Promise.all([exited, listener.close()]);
  }
}
