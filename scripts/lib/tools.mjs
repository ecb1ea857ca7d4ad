// The programs around the compiler: wasm-bindgen for the build, and three that only tests need.
import { copyFileSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { condaPrograms, installFromConda } from './conda.mjs';
import { ensureRust, readSetting } from './rust.mjs';
import { fingerprint } from './stamp.mjs';
import { addToPath, ask, cache, firstThatWorks, isWindows, progress } from './system.mjs';
import { root, run, runAlongside, which } from './system.mjs';

const TOOL_VERSIONS = { 'wasm-pack': '0.14.0', geckodriver: '0.37.1' };

export const BINDGEN_SOURCES = ['Cargo.toml', 'Cargo.lock', 'main.rs', 'bulk.rs'].map(
  (name) => `scripts/bindgen/${name}`,
);
const BINDGEN_NAME = isWindows ? 'bindgen.exe' : 'bindgen';
/** The program of scripts/bindgen, which writes a build's glue. */
export const BINDGEN = join(cache, `bindgen-${fingerprint(BINDGEN_SOURCES)}`, BINDGEN_NAME);

export function hasBindgen() {
  return existsSync(BINDGEN);
}

export async function buildBindgen() {
  const target = join(root, 'target', 'bindgen');
  const build = ['build', '--quiet', '--manifest-path=scripts/bindgen/Cargo.toml'];
  await runAlongside('cargo', [...build, `--target-dir=${target}`], { background: true });
  // Renamed into place, so that an interrupted copy is not taken for the program.
  const copy = `${BINDGEN}.${process.pid}`;
  mkdirSync(dirname(BINDGEN), { recursive: true });
  copyFileSync(join(target, 'debug', BINDGEN_NAME), copy);
  renameSync(copy, BINDGEN);
}

/**
 * The routes that build a crate's programs into a folder. A mirror may lack a version that the
 * crate's own lock file names, so the second route does without it.
 * @param {string} crate
 * @param {string} version
 * @param {string} folder
 * @param {string[]} [flags]
 */
function cargoRoutes(crate, version, folder, flags = []) {
  const install = ['install', '--quiet', crate, '--version', version, '--root', folder, ...flags];
  return [['--locked'], []].map((locked) => () => {
    ensureRust();
    if (locked.length > 0) progress(`Building ${crate} ${version} into ${folder} (once)`);
    run('cargo', [...install, ...locked]);
    return true;
  });
}

/**
 * Returns the path of a test tool: the one on PATH, else conda-forge's, else one built from source.
 * @param {keyof typeof TOOL_VERSIONS} name
 */
export function ensureTool(name) {
  const version = TOOL_VERSIONS[name];
  const folder = join(cache, `${name}-${version}`);
  for (const programs of new Set([condaPrograms(folder), join(folder, 'bin')])) addToPath(programs);
  const routes = [
    () => which(name) !== undefined,
    () => installFromConda(name, [`${name}=${version}`], folder),
    ...cargoRoutes(name, version, folder),
  ];
  firstThatWorks(routes, `Could not install ${name}. Install it and put it on PATH.`);
  return which(name) ?? name;
}

/** Puts wasm-bindgen's whole tool on PATH, for wasm-pack. It must be of the crate's own version. */
export function ensureTestRunner() {
  const version = readSetting('Cargo.lock', /name = "wasm-bindgen"\s+version = "(.+)"/);
  const folder = join(cache, `wasm-bindgen-${version}`);
  addToPath(join(folder, 'bin'));
  // It runs three times, on local addresses, so optimising it and giving it TLS would not pay.
  const lean = [
    '--debug',
    '--config=profile.dev.debug=false',
    '--config=profile.dev.debug-assertions=false',
    '--no-default-features',
    '--bin=wasm-bindgen',
    '--bin=wasm-bindgen-test-runner',
  ];
  const routes = [
    () => ask('wasm-bindgen', ['--version'])?.includes(version) ?? false,
    ...cargoRoutes('wasm-bindgen-cli', version, folder, lean),
  ];
  firstThatWorks(routes, `Could not build wasm-bindgen-cli ${version}. Install it on PATH.`);
}
