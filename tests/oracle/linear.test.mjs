// gblinear against XGBoost, and in the calls that are built on `train`.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assess, autoTrain, crossValidate, Model, shutdown, train, tune } from 'wasmboost';
import { runPython } from '../support/index.mjs';
import { makeTable, NUMERIC, packed } from './table.mjs';

const linear = (params, options = { label: 'value' }) => ({
  features: NUMERIC,
  rounds: 12,
  ...options,
  params: { booster: 'gblinear', ...params },
});
const descent = (params, options) => linear({ updater: 'coord_descent', ...params }, options);
const classes = { objective: 'multi:softprob', num_class: 4 };
const CASES = [
  linear({}),
  linear({ eta: 0.2, lambda: 0.3, alpha: 0.05 }, { label: 'value', weight: 'weight' }),
  linear({ objective: 'binary:logistic' }, { label: 'binary', baseMargin: 'offset' }),
  linear(classes, { label: 'kind' }),
  linear({}, { labelColumns: ['value', 'other'] }),
  linear({ objective: 'count:poisson' }, { label: 'count' }),
  linear({ objective: 'reg:absoluteerror' }),
  linear({ objective: 'reg:expectileerror', expectile_alpha: [0.2, 0.8] }),
  linear({ objective: 'survival:aft' }, { labelLower: 'lower', labelUpper: 'upper' }),
  descent({ alpha: 0.2 }),
  descent({ feature_selector: 'greedy' }),
  descent({ feature_selector: 'greedy', top_k: 2, ...classes }, { label: 'kind' }),
  descent({ feature_selector: 'thrifty', lambda: 0.1 }),
  descent({ feature_selector: 'thrifty', top_k: 2, ...classes }, { label: 'kind' }),
  // Random orders differ, but end at the one optimum.
  linear({ feature_selector: 'shuffle', lambda: 0.1 }, { label: 'value', rounds: 400 }),
  descent({ feature_selector: 'random', alpha: 0.02 }, { label: 'value', rounds: 600 }),
  linear({ tolerance: 1e-5 }, { label: 'value', rounds: 400 }),
];

const table = makeTable(800, 1);
const rows = table.columns;
const results = await runPython(new URL('./linear.py', import.meta.url), {
  input: { table: packed(table), cases: CASES },
});

after(shutdown);

for (const [index, options] of CASES.entries()) {
  test(JSON.stringify({ ...options, features: undefined }).replaceAll('"', ''), async () => {
    const { half, margins: expected } = results[index];
    const start = await Model.load(Buffer.from(half, 'base64'));
    const continued = await train(rows, { ...options, model: start, rounds: options.rounds / 2 });
    const spread = Math.max(...expected) - Math.min(...expected);
    for (const model of [await train(rows, options), continued]) {
      const gaps = model.predict(rows, { output: 'margin' }).map((it, at) => it - expected[at]);
      const distance = Math.max(...gaps.map(Math.abs)) / spread;
      assert.ok(distance <= 1e-4, `Margins differ by ${distance} of their spread`);
      assert.equal(model.rounds, options.rounds);
    }
  });
}

test('validation rows, cross-validation, tuning and reports work on a linear model', async () => {
  const [options, fresh] = [linear({}), makeTable(300, 2).columns];
  const model = await train(rows, { ...options, validation: fresh });
  const errors = model.predict(fresh).map((it, row) => (it - fresh.value[row]) ** 2);
  const rmse = Math.sqrt(errors.reduce((sum, error) => sum + error) / errors.length);
  assert.ok(Math.abs(model.history.validation.rmse.at(-1) / rmse - 1) < 1e-5);
  assert.deepEqual(model.warnings, []);
  assert.equal((await assess(model, fresh)).importance.length, NUMERIC.length);

  const { metrics } = await crossValidate(rows, options);
  assert.ok(Math.abs(metrics.rmse.mean / rmse - 1) < 0.2);
  const tuned = await tune(rows, { ...options, trials: 4 });
  assert.deepEqual(Object.keys(tuned.params).sort(), ['alpha', 'booster', 'eta', 'lambda']);
  assert.deepEqual(tuned.model.warnings, []);
  await assert.rejects(autoTrain(rows, { label: 'value', params: options.params }), /gblinear/);
});
