// A Python environment with XGBoost and the other references, kept in the user's cache.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { installFromConda } from './conda.mjs';
import { fingerprint, unlessFresh } from './stamp.mjs';
import { ask, cache, firstThatWorks, isWindows, progress, run } from './system.mjs';

const REQUIREMENTS = 'scripts/requirements.txt';
const BARE_REQUIREMENTS = 'scripts/requirements-bare.txt';
const INTERPRETERS = ['python3', 'python', 'python3.14', 'python3.13', 'python3.12', 'py'];
const IS_USABLE = 'import ensurepip, sys; print(sys.version_info >= (3, 12))';

/** Returns the environment's interpreter. */
export function ensurePython() {
  const folder = join(cache, 'references');
  const python = isWindows ? join(folder, 'Scripts', 'python.exe') : join(folder, 'bin', 'python');
  unlessFresh(join(folder, 'stamp'), fingerprint([REQUIREMENTS, BARE_REQUIREMENTS]), () => {
    progress(`Installing XGBoost and the other Python references into ${folder}`);
    if (!ask(python, ['-m', 'pip', '--version'])) createEnvironment(folder);
    const install = ['-m', 'pip', 'install', '--quiet', '--no-compile'];
    run(python, [...install, '-r', REQUIREMENTS]);
    run(python, [...install, '--no-deps', '-r', BARE_REQUIREMENTS]);
  });
  return python;
}

/** @param {string} folder */
function createEnvironment(folder) {
  /** @param {string | undefined} base */
  const createFrom = (base) => {
    if (!base) return false;
    rmSync(folder, { recursive: true, force: true });
    run(base, ['-m', 'venv', folder]);
    return true;
  };
  firstThatWorks(
    [() => createFrom(pythonOnPath()), () => createFrom(pythonFromConda())],
    'The tests compare against XGBoost, which needs Python 3.12 or later with venv on PATH ' +
      '(on Debian and Ubuntu, the package python3-venv), or micromamba, mamba or conda to fetch it.',
  );
}

function pythonOnPath() {
  return INTERPRETERS.find((name) => ask(name, ['-c', IS_USABLE]) === 'True');
}

function pythonFromConda() {
  const prefix = join(cache, 'python-3.12');
  if (!installFromConda('Python 3.12', ['python=3.12'], prefix)) return undefined;
  return isWindows ? join(prefix, 'python.exe') : join(prefix, 'bin', 'python');
}
