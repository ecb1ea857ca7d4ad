import { join } from 'node:path';
import { packageCommand, planDependencies } from './npm.mjs';
import { planPackage } from './package.mjs';
import { runPlan } from './plan.mjs';
import { root, runAlongside } from './system.mjs';

export const demoFolder = join(root, 'www');

/**
 * Node's arguments for a command of the demo's own Vite.
 * @param {string[]} args
 */
export function vite(...args) {
  return [packageCommand('vite', 'vite', demoFolder), ...args];
}

/**
 * Builds the package, and the demo from it.
 * @param {import('./package.mjs').BuildOptions} [options]
 * @param {string} [site] the folder that gets the demo
 */
export function buildDemo(options, site = join(demoFolder, 'dist')) {
  return runPlan((plan) => {
    const { installed, built } = planPackage(plan, options);
    plan.add('demo', [built, planDependencies(plan, demoFolder, [installed])], () => {
      const build = vite('build', `--outDir=${site}`, '--emptyOutDir');
      return runAlongside(process.execPath, build, { cwd: demoFolder });
    });
  });
}
