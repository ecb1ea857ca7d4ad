// Paths, child processes and progress lines, the same on Linux, macOS and Windows.
// Only Node's own modules are imported here, because this runs before npm has installed anything.
import { spawn, spawnSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { getPriority, homedir, setPriority } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = dirname(dirname(dirname(fileURLToPath(import.meta.url))));
export const isWindows = process.platform === 'win32';
export const isRoot = process.getuid?.() === 0;

/** Tools live here, so that a second clone or an install from a git URL finds them. */
export const cache = process.env.WASMBOOST_CACHE ?? join(userCache(), 'wasmboost');

function userCache() {
  if (isWindows) return process.env.LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches');
  return process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
}

/** A failure whose message is all that the user needs. */
export class StepError extends Error {}

/**
 * Runs a script's work, and reports a failed step without a stack trace.
 * @param {() => unknown} work
 */
export async function main(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}

/**
 * Announces a slow step. It goes to stderr because stdout belongs to `npm pack` and to reports.
 * @param {string} message
 */
export function progress(message) {
  console.error(`> ${message}`);
}

/**
 * The full path of the first of these programs that is on PATH.
 * @param {...string} names
 */
export function which(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = isWindows ? ['.exe', '.cmd', '.bat'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((end) => join(folder, name + end))))
    .find(isProgram);
}

/** @param {string} path */
export function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Puts a folder first on PATH, for this process and its children.
 * @param {string} folder
 */
export function addToPath(folder) {
  process.env.PATH = folder + delimiter + process.env.PATH;
}

/** @typedef {{ cwd?: string, env?: NodeJS.ProcessEnv, stdio?: import('node:child_process').StdioOptions }} RunOptions */

/** How far below ours a background program's priority is, and the lowest that there is. */
const [PRIORITY_STEP, LOWEST_PRIORITY] = [7, 19];

/**
 * The arguments of Node's `spawn` and `spawnSync`.
 * @param {string} program
 * @param {string[]} args
 * @param {RunOptions} options
 * @returns {[string, string[], import('node:child_process').SpawnSyncOptions]}
 */
function command(program, args, { cwd = root, env, stdio = ['ignore', 'pipe', 'pipe'] }) {
  const options = { cwd, stdio, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 };
  const path = isWindows ? (which(program) ?? program) : program;
  if (!/\.(cmd|bat)$/i.test(path)) return [path, args, options];
  // Windows runs batch files, npm and conda among them, only through its shell.
  return [[path, ...args].map((word) => `"${word}"`).join(' '), [], { ...options, shell: true }];
}

/**
 * @param {string[]} words the program and its arguments
 * @param {{ error?: Error, status?: number | null, signal?: string | null }} outcome
 * @param {string} printed
 */
function failure(words, { error, status, signal }, printed) {
  const cause = error?.message ?? signal ?? `exit code ${status}`;
  return new StepError(`${printed.trim()}\nFailed (${cause}): ${words.join(' ')}`.trim());
}

/**
 * Runs a program, and throws if it fails. Unless `stdio` says otherwise, its output is shown only
 * then, since tools print notices that a successful build need not alarm anyone with.
 * @param {string} program
 * @param {string[]} args
 * @param {RunOptions} [options]
 */
export function run(program, args, options = {}) {
  const outcome = spawnSync(...command(program, args, options));
  if (outcome.status !== 0)
    throw failure([program, ...args], outcome, outcome.output?.join('') ?? '');
}

/**
 * Like `run`, while other work goes on. A `background` program yields the cores to the others.
 * @param {string} program
 * @param {string[]} args
 * @param {RunOptions & { background?: boolean }} [options]
 * @returns {Promise<void>}
 */
export function runAlongside(program, args, options = {}) {
  const child = spawn(...command(program, args, options));
  if (options.background && child.pid) {
    setPriority(child.pid, Math.min(getPriority() + PRIORITY_STEP, LOWEST_PRIORITY));
  }
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text) => (printed += text));
  }
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(failure([program, ...args], { error }, printed)));
    child.on('close', (status, signal) =>
      status === 0 ? resolve() : reject(failure([program, ...args], { status, signal }, printed)),
    );
  });
}

/**
 * What a program prints, or undefined if it is absent or fails.
 * @param {string} program
 * @param {string[]} args
 */
export function ask(program, args) {
  const { status, stdout } = spawnSync(...command(program, args, {}));
  return status === 0 ? String(stdout).trim() : undefined;
}

/**
 * Takes each route until one returns true. Their failures are shown only if none does.
 * @param {(() => boolean)[]} routes
 * @param {string} advice what the user can do then
 */
export function firstThatWorks(routes, advice) {
  const failures = [];
  for (const route of routes) {
    try {
      if (route()) return;
    } catch (error) {
      if (!(error instanceof StepError)) throw error;
      failures.push(error.message);
    }
  }
  throw new StepError([...failures, advice].join('\n\n'));
}
