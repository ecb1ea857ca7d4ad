// The whole build, from a fresh clone to dist/.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { planDependencies } from './npm.mjs';
import { runPlan } from './plan.mjs';
import { ensureRust } from './rust.mjs';
import { fingerprint, isFresh, markFresh } from './stamp.mjs';
import { root } from './system.mjs';
import { buildBindgen, hasBindgen } from './tools.mjs';
import { buildWasm, isBuilt, outputFolder, VARIANT_NAMES } from './wasm.mjs';

/** @typedef {import('./plan.mjs').Plan} Plan */
/** @typedef {import('./wasm.mjs').Variant} Variant */
/** @typedef {{ variants?: Variant[], quick?: boolean, names?: boolean }} BuildOptions */

/** Where esbuild's record of which file of dist/ imports which is kept. */
export const BUNDLE_GRAPH = join(root, 'build', 'bundle.json');
const DIST_STAMP = join(root, 'build', 'dist-stamp');

/**
 * Installs what is missing and builds what is out of date.
 * @param {BuildOptions} [options]
 */
export function buildPackage(options) {
  return runPlan((plan) => planPackage(plan, options));
}

/**
 * Adds the steps of `buildPackage`. Returns the one that installs npm's packages, and the last.
 * @param {Plan} plan
 * @param {BuildOptions} [options]
 */
export function planPackage(plan, { variants = VARIANT_NAMES, quick = false, names = false } = {}) {
  const installed = planDependencies(plan);
  const stale = VARIANT_NAMES.filter((variant) => !isBuilt(variant, { quick, names }));
  const wanted = stale.filter((variant) => variants.includes(variant));
  const compiled = wanted.length > 0 ? planWasm(plan, wanted, { quick, names }, installed) : [];

  // A build that was not asked for comes along only if it is up to date.
  const included = VARIANT_NAMES.filter((name) => variants.includes(name) || !stale.includes(name));
  const contents = { variants: included, quick };
  const isBundled = isFresh(DIST_STAMP, distInputs(contents)) && existsSync(join(root, 'dist'));
  if (wanted.length === 0 && isBundled) return { installed, built: installed };
  const built = plan.add('dist/', [installed, ...compiled], () => writeDist(contents));
  return { installed, built };
}

/**
 * @param {Plan} plan
 * @param {Variant[]} variants
 * @param {import('./wasm.mjs').WasmOptions} options
 * @param {import('./plan.mjs').Step} installed
 */
function planWasm(plan, variants, options, installed) {
  const rust = plan.add('Rust', [], ensureRust);
  const bindgen = hasBindgen() ? undefined : plan.add('wasm-bindgen', [rust], buildBindgen);
  return variants.map((variant) =>
    plan.add(`${variant} build`, [rust], () => buildWasm(variant, options, [bindgen, installed])),
  );
}

/** @param {{ variants: Variant[], quick: boolean }} contents */
function distInputs({ variants, quick }) {
  const sources = ['js', 'scripts/lib', 'package.json', 'package-lock.json', 'tsconfig.json'];
  return fingerprint([...sources, ...variants.map(outputFolder)], { quick });
}

/** @param {{ variants: Variant[], quick: boolean }} contents */
async function writeDist(contents) {
  const inputs = distInputs(contents);
  rmSync(DIST_STAMP, { force: true });
  // Imported only now that esbuild is installed.
  const { bundle } = await import('./bundle.mjs');
  writeFileSync(BUNDLE_GRAPH, JSON.stringify(await bundle(contents)));
  markFresh(DIST_STAMP, inputs);
}
