// Several quantiles never cross, on any path that gives predictions. ONNX is in onnx.test.mjs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Dataset, predict, train } from 'wasmboost';
import { assertClose, FEATURES, makeRows } from './support.mjs';

const training = makeRows(300);
const scored = makeRows(100, 2);

for (const alphas of [
  [0.48, 0.5, 0.52],
  [0.52, 0.48, 0.5],
]) {
  test(`the quantiles ${alphas.join(', ')} are the margins, sorted to match`, async () => {
    const params = { objective: 'reg:quantileerror', quantile_alpha: alphas };
    const options = { features: FEATURES, label: 'real' };
    const model = await train(training, { ...options, params, rounds: 10 });
    const ranks = alphas.map((alpha) => alphas.toSorted().indexOf(alpha));
    const margins = model.predict(scored, { output: 'margin' });
    const expected = margins.map((_, at) => {
      const start = at - (at % 3);
      return margins.slice(start, start + 3).sort()[ranks[at % 3]];
    });
    assert.notDeepEqual(expected, margins);
    assert.deepEqual(model.predict(scored), expected);
    assert.deepEqual(await predict(model, scored), expected);
    const data = await Dataset.from(scored, { ...options, storage: { keepRaw: true } });
    assert.deepEqual(await predict(model, data), expected);
    await data.dispose();
    for (const [index, row] of scored.entries()) {
      const { mean } = model.partialDependence([row], 'a', { grid: [row.a] });
      assertClose(mean, expected.subarray(3 * index, 3 * index + 3), 0);
    }
  });
}
