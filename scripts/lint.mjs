// Usage: npm run lint [-- check ...]
import { join } from 'node:path';
import { demoFolder } from './lib/demo.mjs';
import { ensureDependencies, packageCommand } from './lib/npm.mjs';
import { buildPackage } from './lib/package.mjs';
import { ensurePython } from './lib/python.mjs';
import { ensureRust, WASM_TARGET } from './lib/rust.mjs';
import { runSteps } from './lib/steps.mjs';
import { ask, main, root, run } from './lib/system.mjs';
import { cargoSettings, VARIANT_NAMES } from './lib/wasm.mjs';

/** @param {string} pattern */
function sourceFiles(pattern) {
  const listed = ask('git', ['ls-files', '--cached', '--others', '--exclude-standard', pattern]);
  return listed ? listed.split('\n') : [];
}

function rustfmt() {
  ensureRust();
  for (const manifest of sourceFiles('*Cargo.toml')) {
    run('cargo', ['fmt', '--check', `--manifest-path=${manifest}`]);
  }
}

/** Every feature set, natively and for wasm. The tests need all features. */
function clippy() {
  ensureRust();
  for (const variant of VARIANT_NAMES) {
    const { features, args, env } = cargoSettings(variant);
    const check = ['clippy', '--quiet', variant === 'threads' ? '--all-targets' : '--lib'];
    run('cargo', [...check, ...features, '--', '-Dwarnings']);
    run('cargo', [...check, ...args, `--target=${WASM_TARGET}`, '--', '-Dwarnings'], { env });
  }
}

/** @type {Record<string, string>} */
const PACKAGES = { tsc: 'typescript', depcruise: 'dependency-cruiser' };

/**
 * @param {string} name
 * @param {string[]} args
 */
async function runTool(name, ...args) {
  await ensureDependencies();
  run(process.execPath, [packageCommand(PACKAGES[name] ?? name, name), ...args]);
}

/** The build checks js/ as it writes the declarations, which the scripts and the demo then use. */
async function tsc() {
  await buildPackage();
  await runTool('tsc', '--project', 'tsconfig.scripts.json');
  await ensureDependencies(demoFolder);
  await runTool('tsc', '--project', demoFolder, '--noEmit');
}

function ruff() {
  run(ensurePython(), ['-m', 'ruff', 'check', '--quiet']);
  run(ensurePython(), ['-m', 'ruff', 'format', '--check', '--quiet', ...sourceFiles('*.py')]);
}

/** Tests need no types, and the benchmark has the only other Python. */
function mypy() {
  run(ensurePython(), ['-m', 'mypy', `--config-file=${join(root, 'mypy.ini')}`, 'bench']);
}

const checks = {
  rustfmt,
  clippy,
  prettier: () => runTool('prettier', '--check', '--log-level=warn', '.'),
  eslint: () => runTool('eslint', '--max-warnings=0'),
  imports: () => runTool('depcruise', 'js', 'www/src'),
  tsc,
  ruff,
  mypy,
};

await main(() => runSteps(checks, process.argv.slice(2)));
