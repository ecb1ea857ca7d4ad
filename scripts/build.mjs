// Usage: node scripts/build.mjs [--quick] [--names] [--demo] [threads|single|predict ...]
//
// --quick  builds in seconds: little optimisation, no wasm-opt, no type declarations
// --names  keeps function names in the wasm, for a profiler
// --demo   also builds the demo into www/dist, for any static host
import { parseArgs } from 'node:util';
import { buildDemo } from './lib/demo.mjs';
import { buildPackage } from './lib/package.mjs';
import { main, StepError } from './lib/system.mjs';
import { VARIANT_NAMES } from './lib/wasm.mjs';

await main(async () => {
  if (process.env.WASMBOOST_SKIP_BUILD) return;
  const { values, positionals } = parseArgs({
    options: { quick: { type: 'boolean' }, names: { type: 'boolean' }, demo: { type: 'boolean' } },
    allowPositionals: true,
  });
  const variants = positionals.map((name) => {
    const variant = VARIANT_NAMES.find((known) => known === name);
    if (variant) return variant;
    throw new StepError(`There is no "${name}" build. Choose from ${VARIANT_NAMES.join(', ')}.`);
  });
  if (values.demo && variants.length > 0) {
    throw new StepError('A demo for deploying needs every build, so --demo takes no names.');
  }
  const build = values.demo ? buildDemo : buildPackage;
  await build({ ...values, variants: variants.length > 0 ? variants : VARIANT_NAMES });
});
