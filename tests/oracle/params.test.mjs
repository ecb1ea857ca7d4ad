// Parameters pass both ways between XGBoost and a model.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { autoTrain, shutdown, train } from 'wasmboost';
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
  { label: kind, params: { objective: 'rank:ndcg', lambdarank_unbiased: true } },
  { label: value, params: { tree_method: 'exact', gamma: 2 } },
  { label: value, params: { updater: 'grow_colmaker', default_direction: 'right' } },
  { label: value, params: { booster: 'gblinear' } },
  { label: kind, params: { booster: 'gblinear', objective: 'count:poisson', top_k: 1 } },
  { label: value, params: { booster: 'gblinear', feature_selector: 'thrifty', alpha: 0.1 } },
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
    # On several threads, the updates of its shotgun race.
    params = case["params"] | {"nthread": 1}
    return xgb.train(params, data, 1).predict(data, output_margin=True).ravel().tolist()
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

test('every parameter that XGBoost reports, and every argument of its estimators, is taken', async () => {
  const { configured, estimators } = await evalPython(`
import json, warnings, numpy as np, xgboost as xgb
warnings.simplefilter("ignore")
def settings(node, is_block=False):
    for key, it in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(it, (dict, list)):
            yield from settings(it, str(key).endswith("_param"))
        elif is_block and key not in ("num_trees", "updater_seq", "rng_state"):
            yield key, it
def configured(**params):
    data = xgb.DMatrix(np.eye(2), [0, 1], nthread=1)
    return dict(settings(json.loads(xgb.train(params, data, 1).save_config()))) | xgb.get_config()
kinds = [xgb.XGBClassifier, xgb.XGBRegressor, xgb.XGBRanker]
print(json.dumps({
    "configured": [
        *(configured(tree_method=it) for it in ("hist", "approx", "exact")),
        *(configured(booster="gblinear", updater=it) for it in ("shotgun", "coord_descent")),
        *(configured(objective=it) for it in ("rank:ndcg", "reg:tweedie", "count:poisson")),
    ],
    "estimators": [kind(n_estimators=3, missing=-1).get_params() for kind in kinds],
}))`);
  const label = value.map((it) => Number(it > 0));
  for (const params of configured) {
    assert.ok(Object.keys(params).length > 20);
    const model = await train(features, { label, params, rounds: 1 });
    assert.equal(model.params.booster, params.booster);
  }
  for (const params of estimators) {
    const model = await train(features, { label, params });
    assert.equal(model.rounds, 3);
    const [marked, absent] = model.predict({ smooth: [-1, null], steps: [-1, null] });
    assert.equal(marked, absent);
  }
});

test("an estimator's arguments are the options of the same meaning", async () => {
  const options = { label: value, validation: 0.3 };
  const own = await train(features, { ...options, rounds: 40, earlyStoppingRounds: 2 });
  const params = { n_estimators: 40, early_stopping_rounds: 2, missing: NaN };
  assert.ok(own.history.validation.rmse.length < 40);
  assert.deepEqual((await train(features, { ...options, params })).save(), own.save());
  await assert.rejects(train(features, { ...options, params, rounds: 5 }), /one setting/);
});

test('feature_weights steer the columns that are sampled, in train and autoTrain', async () => {
  const params = { colsample_bytree: 0.5, feature_weights: { smooth: 0 } };
  const models = [
    await train(features, { label: value, params, rounds: 10 }),
    await train(features, { label: value, params: { ...params, tree_method: 'exact' } }),
    await autoTrain(features, { label: value, params, effort: 'quick', prepare: false }),
  ];
  for (const model of models) {
    const { smooth, steps } = model.importance('weight');
    assert.ok(smooth === 0 && steps > 0);
    assert.deepEqual(model.params.feature_weights, { smooth: 0, steps: 1 });
  }
});
