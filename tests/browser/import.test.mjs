// A page fetches the converter, which is in the engine, only for another library's model.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Model } from 'wasmboost';
import { BROWSERS, openSite } from '../support/index.mjs';

const file = readFileSync(
  new URL('../models/fixtures/small-lightgbm.txt', import.meta.url),
  'utf8',
);
const converted = new TextDecoder().decode((await Model.load(file)).save({ format: 'json' }));

async function marginBy(text) {
  const { Model } = await import('wasmboost');
  const model = await Model.load(new Blob([text]));
  return model.predict([{ dose: 1, town: 'Oslo', level: 1 }], { output: 'margin' })[0];
}

for (const name of BROWSERS) {
  test(`${name} starts the engine for a LightGBM file, and not for one of ours`, async (context) => {
    const { page, server, close } = await openSite(name);
    context.after(close);
    const hasEngine = () => server.requests.some((path) => /worker\.js|threads\.wasm/.test(path));
    // Its two leaves, times the file's sigmoid.
    const margin = (2 + 0.25) * 2;
    assert.deepEqual([await page.evaluate(marginBy, converted), hasEngine()], [margin, false]);
    assert.deepEqual([await page.evaluate(marginBy, file), hasEngine()], [margin, true]);
  });
}
