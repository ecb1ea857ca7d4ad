// Prebuilt programs from conda-forge, where the machine has a client for it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isWindows, progress, run, which } from './system.mjs';

/**
 * The folder that holds an environment's programs.
 * @param {string} prefix
 */
export function condaPrograms(prefix) {
  return isWindows ? join(prefix, 'Library', 'bin') : join(prefix, 'bin');
}

/**
 * Makes an environment afresh. Returns false if there is no client.
 * @param {string} title
 * @param {string[]} packages
 * @param {string} prefix
 */
export function installFromConda(title, packages, prefix) {
  const conda = which('micromamba', 'mamba', 'conda');
  if (!conda) return false;
  progress(`Installing ${title} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const channel = ['--override-channels', '-c', 'conda-forge'];
  run(conda, ['create', '-q', '-y', '-p', prefix, ...channel, ...packages]);
  return true;
}
