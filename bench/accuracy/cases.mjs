// The suite's splits and CatBoost's results on them, made by Python and kept in the user's cache.
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ensurePython } from '../../scripts/lib/python.mjs';
import { fingerprint, unlessFresh } from '../../scripts/lib/stamp.mjs';
import { cache, progress, run } from '../../scripts/lib/system.mjs';

/** @typedef {{ name: string, kind: string, label: string, task: 'regression' | 'classes' }} Table */
/** @typedef {{ predictions: ArrayLike<number>, classes: readonly unknown[] }} Answers */
/**
 * One split of a table.
 * @typedef {object} Case
 * @property {Table} table
 * @property {string} trainFile
 * @property {string} testFile
 * @property {Record<string, string | number | null>[]} heldOut the rows of `testFile`
 * @property {Answers & { seconds: number }} peer
 */

const FOLDER = join(cache, 'accuracy');
const REQUIREMENTS = 'bench/accuracy/requirements.txt';
const SCRIPTS = ['cases', 'suite', 'catboost_peer'].map((name) => `bench/accuracy/${name}.py`);
const ALL_REQUIREMENTS = [
  REQUIREMENTS,
  'scripts/requirements.txt',
  'scripts/requirements-bare.txt',
];

/** @param {string} file */
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

/** @param {string[]} args */
function runCases(...args) {
  const python = ensurePython();
  const packages = join(FOLDER, 'packages');
  unlessFresh(join(packages, 'stamp'), fingerprint(ALL_REQUIREMENTS), () => {
    progress(`Installing the tables into ${packages}`);
    rmSync(packages, { recursive: true, force: true });
    run(python, ['-m', 'pip', 'install', '--no-deps', '--target', packages, '-r', REQUIREMENTS]);
  });
  run(python, ['-X', 'utf8', SCRIPTS[0], ...args], { env: { PYTHONPATH: packages } });
}

/** @returns {Table[]} */
export function listTables() {
  const file = join(FOLDER, 'tables.json');
  unlessFresh(`${file}.stamp`, fingerprint(SCRIPTS), () => runCases('list', file));
  return readJson(file);
}

/**
 * @param {Table} table
 * @param {{ seed: number, threads: number, freshPeer?: boolean }} options
 * @returns {Case}
 */
export function loadCase(table, { seed, threads, freshPeer }) {
  const folder = join(FOLDER, `${table.name}-seed-${seed}-threads-${threads}`);
  if (freshPeer) rmSync(folder, { recursive: true, force: true });
  unlessFresh(join(folder, 'stamp'), fingerprint([...SCRIPTS, ...ALL_REQUIREMENTS]), () => {
    progress(`${table.name}, seed ${seed}: running CatBoost`);
    mkdirSync(folder, { recursive: true });
    runCases('write', folder, table.name, String(seed), String(threads));
  });
  return {
    table,
    trainFile: join(folder, 'train.csv'),
    testFile: join(folder, 'test.csv'),
    heldOut: readJson(join(folder, 'test.json')),
    peer: readJson(join(folder, 'peer.json')),
  };
}
