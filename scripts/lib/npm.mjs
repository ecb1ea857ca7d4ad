// npm dependencies, and the programs that they bring.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { runPlan } from './plan.mjs';
import { root, runAlongside, StepError } from './system.mjs';

/** @param {string} path */
export function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}

/**
 * The package.json of a dependency, found as Node would find the package.
 * @param {string} name
 * @param {string} project
 */
function findManifest(name, project) {
  const folders = createRequire(join(project, 'package.json')).resolve.paths(name) ?? [];
  return folders.map((folder) => join(folder, name, 'package.json')).find(existsSync);
}

/**
 * The folder of an installed dependency.
 * @param {string} name
 * @param {string} [project]
 */
export function packageFolder(name, project = root) {
  const manifest = findManifest(name, project);
  if (!manifest) throw new StepError(`${name} is not installed. Run "npm install" in ${project}.`);
  return dirname(manifest);
}

/**
 * The script behind one of a dependency's commands.
 * @param {string} name
 * @param {string} [command]
 * @param {string} [project]
 */
export function packageCommand(name, command = name, project = root) {
  const folder = packageFolder(name, project);
  const { bin } = readJson(join(folder, 'package.json'));
  return join(folder, typeof bin === 'string' ? bin : bin[command]);
}

/**
 * Settings under which a nested npm ignores those of the npm that started us: `npm pack --dry-run`
 * and `npm install --global` would otherwise pass their flags down.
 */
export const NESTED_NPM = {
  npm_config_dry_run: 'false',
  npm_config_global: 'false',
  npm_config_json: 'false',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};

/**
 * Whether each of a project's dependencies is there at its locked version.
 * @param {string} project
 */
function isInstalled(project) {
  const { packages } = readJson(join(project, 'package-lock.json'));
  const { dependencies, devDependencies } = packages[''];
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const locked = packages[`node_modules/${name}`];
    const manifest = findManifest(name, project);
    return manifest && (locked.link || readJson(manifest).version === locked.version);
  });
}

/**
 * Adds a step that installs a project's dependencies, unless they are there.
 * @param {import('./plan.mjs').Plan} plan
 * @param {string} [project]
 * @param {import('./plan.mjs').Step[]} [after]
 */
export function planDependencies(plan, project = root, after = []) {
  if (isInstalled(project)) return undefined;
  const name = project === root ? 'npm packages' : `npm packages of ${basename(project)}/`;
  // Before version 11, npm runs the `prepare` script of a linked package even when told not to.
  const env = { ...NESTED_NPM, WASMBOOST_SKIP_BUILD: '1' };
  const install = ['ci', '--include=dev', '--ignore-scripts'];
  return plan.add(name, after, () =>
    runAlongside('npm', install, { cwd: project, env, background: true }),
  );
}

/** @param {string} [project] */
export function ensureDependencies(project = root) {
  return runPlan((plan) => planDependencies(plan, project));
}
