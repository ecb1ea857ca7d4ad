// Finds or installs a Rust toolchain that can build threaded wasm.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { condaPrograms, installFromConda } from './conda.mjs';
import { addToPath, ask, cache, firstThatWorks, progress, root } from './system.mjs';
import { run, StepError, which } from './system.mjs';

export const WASM_TARGET = 'wasm32-unknown-unknown';

/** The release that gets installed. One that is already there may be as old as Cargo.toml allows. */
const RUST_VERSION = '1.96.0';

/**
 * @param {string} file
 * @param {RegExp} pattern
 */
export function readSetting(file, pattern) {
  const value = pattern.exec(readFileSync(join(root, file), 'utf8'))?.[1];
  if (!value) throw new StepError(`${file} has nothing that matches ${pattern}.`);
  return value;
}

/** Whether the rustc on PATH is recent, and has the wasm target and the source of its library. */
function hasEveryPart() {
  const minor = Number(/^rustc 1\.(\d+)/.exec(ask('rustc', ['--version']) ?? '')?.[1]);
  if (!(minor >= Number(readSetting('Cargo.toml', /rust-version = "1\.(\d+)/)))) return false;
  return [WASM_TARGET, 'src'].every((part) => existsSync(join(sysroot(), 'lib', 'rustlib', part)));
}

export function sysroot() {
  return ask('rustc', ['--print', 'sysroot']) ?? '';
}

const condaPrefix = join(cache, `rust-${RUST_VERSION}`);

function useCachedToolchain() {
  if (!existsSync(condaPrograms(condaPrefix))) return false;
  addToPath(condaPrograms(condaPrefix));
  return hasEveryPart();
}

function installWithConda() {
  const parts = ['rust', 'rust-src', `rust-std-${WASM_TARGET}`];
  const packages = parts.map((part) => `${part}=${RUST_VERSION}`);
  return installFromConda(`Rust ${RUST_VERSION}`, packages, condaPrefix) && useCachedToolchain();
}

/** Selects the toolchain for this process alone: the user's default stays as it is. */
function useRustupToolchain() {
  if (!ask('rustup', ['toolchain', 'list'])?.includes(RUST_VERSION)) return false;
  const rustc = ask('rustup', ['which', '--toolchain', RUST_VERSION, 'rustc']);
  if (!rustc) return false;
  process.env.RUSTUP_TOOLCHAIN = RUST_VERSION;
  addToPath(join(rustc, '..'));
  return hasEveryPart();
}

function installWithRustup() {
  if (!which('rustup')) return false;
  progress(`Installing Rust ${RUST_VERSION} with rustup`);
  const install = ['toolchain', 'install', RUST_VERSION, '--no-self-update', '--profile=minimal'];
  const parts = [`--target=${WASM_TARGET}`, '--component=rust-src,clippy,rustfmt'];
  run('rustup', [...install, ...parts]);
  return useRustupToolchain();
}

/** Puts a complete toolchain first on PATH. */
export function ensureRust() {
  const routes = [
    hasEveryPart,
    useCachedToolchain,
    useRustupToolchain,
    installWithConda,
    installWithRustup,
  ];
  firstThatWorks(
    routes,
    'Building wasmboost needs Rust with its wasm target: install rustup (https://rustup.rs) or ' +
      'micromamba, check that it can reach the network, and run this command again.',
  );
}
