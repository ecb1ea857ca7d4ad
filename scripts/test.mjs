// Usage: npm test [-- [--quick] [suite ...]]
//
// --quick  tests the quick build, which the package suite cannot use
// BROWSERS=chromium in the environment leaves Firefox out.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { BROWSERS, CHROMIUM_FLAGS, ensureBrowser, ensureDriver } from './lib/browsers.mjs';
import { buildDemo } from './lib/demo.mjs';
import { ensureDependencies } from './lib/npm.mjs';
import { buildPackage } from './lib/package.mjs';
import { ensurePython } from './lib/python.mjs';
import { ensureRust } from './lib/rust.mjs';
import { runSteps } from './lib/steps.mjs';
import { main, root, run, StepError } from './lib/system.mjs';
import { ensureTestRunner, ensureTool } from './lib/tools.mjs';
import { cargoSettings } from './lib/wasm.mjs';

/** A test file that hangs fails after this long. */
const FILE_TIMEOUT_MS = 20 * 60_000;

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' } },
  allowPositionals: true,
});

function testNative() {
  ensureRust();
  run('cargo', ['test', '--quiet', '--no-fail-fast'], { stdio: 'inherit' });
}

/** Writes the settings that wasm-bindgen's test runner gives the browsers, and returns their path. */
async function writeCapabilities() {
  /** @type {Record<string, object>} */
  const capabilities = {};
  for (const name of BROWSERS) {
    const binary = await ensureBrowser(name);
    if (name === 'firefox') capabilities['moz:firefoxOptions'] = { binary, args: [] };
    else capabilities['goog:chromeOptions'] = { binary, args: CHROMIUM_FLAGS };
  }
  const path = join(root, 'build', 'webdriver.json');
  mkdirSync(join(root, 'build'), { recursive: true });
  writeFileSync(path, JSON.stringify(capabilities));
  return path;
}

async function testWasm() {
  await ensureDependencies();
  ensureRust();
  ensureTestRunner();
  const wasmPack = ensureTool('wasm-pack');
  const { args, env } = cargoSettings('threads');
  env.WASM_BINDGEN_TEST_WEBDRIVER_JSON = await writeCapabilities();
  env.WASM_BINDGEN_TEST_TIMEOUT = '180';
  const test = ['test', '--headless', '--mode=no-install'];
  for (const name of BROWSERS) {
    const flags =
      name === 'firefox' ? ['--firefox', '--geckodriver'] : ['--chrome', '--chromedriver'];
    test.push(...flags, await ensureDriver(name));
  }
  run(wasmPack, [...test, '.', '--test=wasm', ...args], { env, stdio: 'inherit' });
  // Node reuses this build. wasm-bindgen-rayon's script listens on `self` as soon as it is imported.
  env.NODE_OPTIONS = '--import=data:text/javascript,globalThis.self=new(EventTarget)';
  const inNode = ['test', '--node', '--mode=no-install', '.', '--test=wasm_node', ...args];
  run(wasmPack, inNode, { env, stdio: 'inherit' });
}

/**
 * Runs a folder's files one at a time, since each uses every core.
 * @param {string} suite
 */
function runFiles(suite) {
  const files = readdirSync(join(root, 'tests', suite))
    .filter((name) => name.endsWith('.test.mjs'))
    .map((name) => join('tests', suite, name));
  if (files.length === 0) throw new StepError(`tests/${suite} holds no tests.`);
  const flags = [
    '--test-concurrency=1',
    '--test-reporter=spec',
    `--test-timeout=${FILE_TIMEOUT_MS}`,
  ];
  run(process.execPath, ['--test', ...flags, ...files], { stdio: 'inherit' });
}

/**
 * @param {string} suite
 * @param {() => unknown} [prepare]
 */
async function testPackage(suite, prepare) {
  await buildPackage(values);
  ensurePython();
  await prepare?.();
  runFiles(suite);
}

async function ensureBrowsers() {
  for (const name of BROWSERS) await ensureBrowser(name);
}

const suites = {
  setup: () => runFiles('setup'),
  native: testNative,
  wasm: testWasm,
  node: () => testPackage('node'),
  cli: () => testPackage('cli'),
  oracle: () => testPackage('oracle'),
  models: () => testPackage('models', ensureBrowsers),
  browser: () => testPackage('browser', ensureBrowsers),
  package: () => testPackage('package', ensureBrowsers),
  demo: () => testPackage('demo', () => ensureBrowsers().then(() => buildDemo(values))),
};

await main(() => runSteps(suites, positionals));
