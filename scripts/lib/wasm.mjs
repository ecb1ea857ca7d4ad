// Compiles the crate's three wasm builds into build/wasm/.
import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { packageCommand } from './npm.mjs';
import { ensureRust, ensureWasmBindgen, sysroot, WASM_TARGET } from './rust.mjs';
import { fingerprint, isFresh, markFresh } from './stamp.mjs';
import { progress, root, run, runAlongside } from './system.mjs';

/** @typedef {keyof typeof VARIANTS} Variant */

// Passes of wasm-opt. Inlining a function into its one caller saves bytes, but the result
// compresses 5% worse.
const SHRINK = ['-Oz', '--one-caller-inline-max-function-size=0'];
// With no inlining at all, loops stay as the compiler left them. Other settings have made a pool of
// threads spin for ever in Node 20's baseline compiler: tests/node/pool.test.mjs watches for that.
const TIDY = ['-O2', '--skip-pass=inlining-optimizing'];

const VARIANTS = {
  threads: { features: 'threads', profile: 'release', passes: TIDY },
  single: { features: 'train', profile: 'release', passes: TIDY },
  predict: { features: '', profile: 'small', passes: SHRINK },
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
  }
  if (variant === 'threads') {
    // The shipped standard library also lacks atomics. Stable cargo rebuilds it only when asked so.
    args.push('-Zbuild-std=panic_abort,std');
    env.RUSTC_BOOTSTRAP = '1';
  }
  // The encoded form survives spaces in paths.
  env.CARGO_ENCODED_RUSTFLAGS = flags.join('\x1f');
  return { features, args, env };
}

/**
 * @param {Variant} variant
 * @param {string} profile
 */
async function compile(variant, profile) {
  const { args, env } = cargoSettings(variant);
  // Beside the rlib that the tests need, cargo would leave link-time optimisation out.
  const build = ['rustc', '--quiet', '--lib', '--crate-type=cdylib', `--target=${WASM_TARGET}`];
  await runAlongside('cargo', [...build, `--profile=${profile}`, ...args], env);
  return join(targetFolder(variant), WASM_TARGET, profile, 'wasmboost.wasm');
}

/** @param {Variant} variant */
async function shrink(variant) {
  const wasm = join(outputFolder(variant), 'wasmboost_bg.wasm');
  const command = [packageCommand('binaryen', 'wasm-opt'), wasm, '-o', wasm];
  await runAlongside(process.execPath, [...command, ...VARIANTS[variant].passes]);
}

/**
 * Builds one variant, unless it is up to date.
 * @param {Variant} variant
 * @param {{ quick: boolean, names: boolean }} options `names` keeps function names, for a profiler,
 *   and so leaves wasm-opt out.
 */
export async function buildWasm(variant, { quick, names }) {
  const folder = outputFolder(variant);
  const sources = ['src', 'Cargo.toml', 'Cargo.lock', 'scripts/lib/wasm.mjs'];
  const [stamp, inputs] = [join(folder, 'stamp'), fingerprint(sources, { quick, names })];
  if (isFresh(stamp, inputs)) return;
  ensureRust();
  ensureWasmBindgen();
  progress(`Compiling the ${variant} build${quick ? ' (quick)' : ''}`);
  const wasm = await compile(variant, quick ? 'quick' : VARIANTS[variant].profile);
  rmSync(folder, { recursive: true, force: true });
  // Our own loader finds the wasm, so the glue must hold no URL for a bundler to follow.
  const glue = ['--target=web', '--omit-default-module-path', `--out-dir=${folder}`];
  if (!quick && !names) glue.push('--remove-name-section', '--remove-producers-section');
  run('wasm-bindgen', [...glue, wasm]);
  if (!quick && !names) await shrink(variant);
  markFresh(stamp, inputs);
}
