// Compiles the crate's three wasm builds into build/wasm/.
import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { packageCommand } from './npm.mjs';
import { sysroot, WASM_TARGET } from './rust.mjs';
import { fingerprint, isFresh, markFresh } from './stamp.mjs';
import { root, runAlongside } from './system.mjs';
import { BINDGEN, BINDGEN_SOURCES } from './tools.mjs';

/** @typedef {keyof typeof VARIANTS} Variant */
/**
 * @typedef {object} WasmOptions
 * @property {boolean} quick
 * @property {boolean} names keeps function names, for a profiler
 */

const VARIANTS = {
  threads: { features: 'threads', profile: 'release' },
  single: { features: 'train', profile: 'release' },
  predict: { features: '', profile: 'small' },
};

export const VARIANT_NAMES = /** @type {Variant[]} */ (Object.keys(VARIANTS));

const THREAD_EXPORTS = [
  '__wasm_init_tls',
  '__tls_size',
  '__tls_align',
  '__tls_base',
  '__heap_base',
];
const THREAD_LINK_ARGS = [
  '--shared-memory',
  '--import-memory',
  `--max-memory=${2 ** 32}`,
  ...THREAD_EXPORTS.map((name) => `--export=${name}`),
];

/**
 * LLVM inlines any function that has one caller, into bodies of 30 KB. V8 takes a body's size for
 * its work, so it optimises those first, for a second of a core, while the kernels wait.
 * No option lowers its bonus for a lone caller, so instructions cost 25 times the usual, and the
 * thresholds rise to match. Browsers unroll loops by themselves.
 */
const SMALL_FUNCTIONS = [
  'inline-instr-cost=125',
  'inline-call-penalty=625',
  'inline-threshold=2500',
  'inlinehint-threshold=8125',
  'unroll-runtime=false',
  'unroll-allow-partial=false',
].map((option) => `-Cllvm-args=-${option}`);

/**
 * The folder of a build's wasm and its wasm-bindgen glue.
 * @param {Variant} variant
 */
export function outputFolder(variant) {
  return join(root, 'build', 'wasm', variant);
}

/**
 * Each variant has its own, since a change of flags would rebuild everything.
 * @param {Variant} variant
 */
function targetFolder(variant) {
  return resolve(root, process.env.CARGO_TARGET_DIR ?? 'target', variant);
}

/**
 * The arguments and environment with which cargo builds, lints or tests a variant.
 * @param {Variant} variant
 */
export function cargoSettings(variant) {
  const cargoHome = process.env.CARGO_HOME ?? join(homedir(), '.cargo');
  const features = ['--no-default-features', `--features=${VARIANTS[variant].features}`];
  const args = [...features];
  const flags = [
    '-Ctarget-feature=+simd128',
    // Panic messages hold source paths, which must not name this machine's folders.
    `--remap-path-prefix=${cargoHome}=cargo`,
    `--remap-path-prefix=${sysroot()}=rust`,
  ];
  /** @type {NodeJS.ProcessEnv} */
  const env = { CARGO_TARGET_DIR: targetFolder(variant) };
  if (variant === 'threads') {
    flags.push('-Ctarget-feature=+atomics,+bulk-memory');
    flags.push(...THREAD_LINK_ARGS.map((arg) => `-Clink-arg=${arg}`));
    // The shipped standard library lacks atomics. Stable cargo rebuilds it only when asked so.
    args.push('-Zbuild-std=panic_abort,std');
    env.RUSTC_BOOTSTRAP = '1';
  }
  // The encoded form survives spaces in paths.
  env.CARGO_ENCODED_RUSTFLAGS = flags.join('\x1f');
  return { features, args, env };
}

/**
 * A build's stamp file, and what it holds when the build is up to date.
 * @param {Variant} variant
 * @param {WasmOptions} options
 * @returns {[string, string]}
 */
function stampOf(variant, { quick, names }) {
  const sources = ['src', 'Cargo.toml', 'Cargo.lock', 'scripts/lib/wasm.mjs', ...BINDGEN_SOURCES];
  return [join(outputFolder(variant), 'stamp'), fingerprint(sources, { quick, names })];
}

/**
 * @param {Variant} variant
 * @param {WasmOptions} options
 */
export function isBuilt(variant, options) {
  return isFresh(...stampOf(variant, options));
}

/**
 * Builds one variant. Compiling needs Rust alone, so the other tools may still be on their way.
 * @param {Variant} variant
 * @param {WasmOptions} options
 * @param {import('./plan.mjs').Step[]} tools the steps that bring wasm-bindgen and wasm-opt
 */
export async function buildWasm(variant, options, tools) {
  const stamp = stampOf(variant, options);
  const profile = options.quick ? 'quick' : VARIANTS[variant].profile;
  // A training build ends with a long stretch on one core, so it goes first and the rest fill in.
  const background = variant === 'predict' && !options.quick;
  const { args, env } = cargoSettings(variant);
  // Beside the rlib that the tests need, cargo would leave link-time optimisation out.
  const build = ['rustc', '--quiet', '--lib', '--crate-type=cdylib', `--target=${WASM_TARGET}`];
  if (profile === 'release') args.push('--', ...SMALL_FUNCTIONS);
  await runAlongside('cargo', [...build, `--profile=${profile}`, ...args], { env, background });
  await Promise.all(tools);

  const compiled = join(targetFolder(variant), WASM_TARGET, profile, 'wasmboost.wasm');
  const folder = outputFolder(variant);
  rmSync(folder, { recursive: true, force: true });
  await runAlongside(BINDGEN, [compiled, folder]);
  if (!options.quick) await optimise(join(folder, 'wasmboost_bg.wasm'), variant, options);
  markFresh(...stamp);
}

/**
 * Only the predict build gets all of wasm-opt's passes. They make the others no faster, and its
 * inlining has made a pool of threads spin for ever in Node 20: see tests/node/pool.test.mjs.
 * @param {string} wasm
 * @param {Variant} variant
 * @param {WasmOptions} options
 */
function optimise(wasm, variant, { names }) {
  // A constant added to an address can move into the load or store, since nothing lies in the first
  // KiB but the far end of the stack, which Rust puts first.
  const passes = ['--low-memory-unused', '--optimize-added-constants-propagate'];
  // Inlining a function into its one caller saves bytes, but the result compresses 5% worse.
  if (variant === 'predict') passes.push('-Oz', '--one-caller-inline-max-function-size=0');
  // The copies of a generic function compress best side by side.
  passes.push('--reorder-functions-by-name', names ? '-g' : '--strip-debug', '--strip-producers');
  const command = [packageCommand('binaryen', 'wasm-opt'), wasm, '-o', wasm, ...passes];
  return runAlongside(process.execPath, command, { background: true });
}
