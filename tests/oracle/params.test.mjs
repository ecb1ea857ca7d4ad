// What a model remembers is enough for XGBoost to train the same model.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { shutdown, train } from 'wasmboost';
import { evalPython } from '../support/index.mjs';
import { makeTable } from './table.mjs';

const { smooth, steps, value, kind } = makeTable(600, 1).columns;
const features = { smooth, steps };
const CASES = [
  {
    label: value,
    params: {
      learning_rate: 0.1,
      monotone_constraints: [0, 1],
      interaction_constraints: [[0], [1]],
    },
  },
  { label: value, weight: value.map(() => 1 / value.length) },
  { label: value.map((it) => 1e6 * (it + 5)), params: { objective: 'reg:pseudohubererror' } },
  { label: value, params: { objective: 'reg:quantileerror', quantile_alpha: 0.7 } },
  { label: kind, params: { objective: 'multi:softprob', booster: 'dart' } },
  { label: kind, params: { objective: 'rank:ndcg', tree_method: 'approx' } },
];

after(shutdown);

test('XGBoost takes model.params without a warning, and grows the same first tree', async () => {
  const options = (each) => ({ ...each, rounds: 1, params: { max_depth: 2, ...each.params } });
  const models = await Promise.all(CASES.map((each) => train(features, options(each))));
  const cases = CASES.map((each, at) => ({ ...each, params: models[at].params }));
  const expected = await evalPython(
    `
import json, sys, warnings, pandas as pd, xgboost as xgb
warnings.simplefilter("error", UserWarning)
request = json.load(sys.stdin)
def margins(case):
    data = xgb.DMatrix(pd.DataFrame(request["features"]), case["label"], weight=case.get("weight"))
    return xgb.train(case["params"], data, 1).predict(data, output_margin=True).ravel().tolist()
print(json.dumps([margins(case) for case in request["cases"]]))`,
    { input: { features, cases } },
  );
  for (const [at, model] of models.entries()) {
    const spread = Math.max(...expected[at]) - Math.min(...expected[at]);
    const margins = model.predict(features, { output: 'margin' });
    const isClose = (margin, row) => Math.abs(margin - expected[at][row]) < 1e-4 * spread;
    assert.ok(margins.every(isClose), JSON.stringify(model.params));
  }
});
