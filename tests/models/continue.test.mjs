// XGBoost's own models are continued, refreshed and pruned here, and the same steps there agree.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, train } from 'wasmboost';
import { evalPython } from '../support/index.mjs';
import { assertClose, fixture, makeRows, refusal, toBase64 } from './support.mjs';

const { cases, categories } = fixture('3.1.3');
const fileOf = (name, all = cases) => all.find((it) => it.name === name).json;

// Few distinct values, so that both libraries make the same cuts.
const rows = makeRows(300).map(({ a, größe, gap, zip, flag, real }, row) => ({
  a: a && Math.round(a * 8) / 8,
  größe: Math.round(größe * 8) / 4 - 1,
  重量: gap && Math.round(gap * 8) / 4 - 1,
  city: categories.city[row % 40],
  size: zip,
  flag,
  real,
}));

const update = { process_type: 'update' };
const jobs = [
  ['1.7.6', 'lossguide', { max_depth: 2 }],
  ['2.1.4', 'pruned', { max_depth: 2 }],
  ['2.1.4', 'pruned', { ...update, updater: 'refresh' }],
  ['3.1.3', 'categories', { max_depth: 1 }],
  ['3.1.3', 'categories', { ...update, updater: 'refresh' }],
  ['3.1.3', 'lossguide', { ...update, updater: 'prune', gamma: 10 }],
].map(([version, name, params]) => ({ name, params, file: fileOf(name, fixture(version).cases) }));

for (const job of jobs) {
  job.before = await Model.load(job.file);
  job.after = await train(rows, {
    label: 'real',
    model: job.before,
    params: job.params,
    rounds: 3,
  });
}
const results = await evalPython(
  `
import base64, json, sys, pandas as pd, xgboost as xgb
request = json.load(sys.stdin)
frame = pd.DataFrame(request["rows"]).astype({"size": "int32"})
frame["city"] = frame["city"].astype("category")
frame["size"] = pd.Categorical(frame["size"], pd.Index(request["sizes"], dtype="int32"))
results = []
for job in request["jobs"]:
    before = xgb.Booster(model_file=bytearray(job["file"].encode()))
    data = xgb.DMatrix(frame[before.feature_names], frame["real"], enable_categorical=True)
    ours = xgb.Booster(model_file=bytearray(base64.b64decode(job["after"])))
    theirs = xgb.train(job["params"], data, 3, xgb_model=before)
    results.append([it.predict(data).tolist() for it in (ours, theirs)])
print(json.dumps(results))`,
  {
    input: {
      rows,
      sizes: categories.size,
      jobs: jobs.map(({ file, params, after }) => ({
        file,
        params,
        after: toBase64(after.save()),
      })),
    },
  },
);

for (const [index, { name, params, before, after }] of jobs.entries()) {
  test(`${name}: ${params.updater ?? 'more rounds'}`, () => {
    assert.notDeepEqual(after.predict(rows), before.predict(rows));
    assert.deepEqual(after.features, before.features);
    for (const expected of results[index]) assertClose(after.predict(rows), expected, 1e-5);
  });
}

test('a model with vector leaves is trained further, and keeps them', async () => {
  const before = await Model.load(fileOf('vector targets'));
  const labelColumns = ['real', 'real2', 'real3'].slice(0, before.predict([rows[0]]).length);
  const labelled = rows.map((row) => ({ ...row, real2: -row.real, real3: row.real ** 2 }));
  const params = { multi_strategy: 'multi_output_tree' };
  const after = await train(labelled, { labelColumns, model: before, params, rounds: 2 });
  assert.deepEqual(after.predict(rows, { rounds: before.rounds }), before.predict(rows));
  assert.notDeepEqual(after.predict(rows), before.predict(rows));
  assert.equal(after.predict([rows[0]], { output: 'leaf' }).length, after.rounds);

  const more = (model, params) => train(labelled, { labelColumns, model, params, rounds: 1 });
  const mixed = await more(after, { max_split_outputs: 1 });
  for (const params of [{ tree_method: 'approx' }, { multi_strategy: 'one_output_per_tree' }]) {
    assert.equal((await more(mixed, params)).params.max_split_outputs, undefined);
  }
});

test('a linear model is continued as one, and not with trees', async () => {
  const model = await Model.load(fileOf('linear'));
  const further = await train(rows, { label: 'real', model, rounds: 2 });
  assert.deepEqual([further.rounds, further.params.booster], [model.rounds + 2, 'gblinear']);
  assert.match(further.warnings.join(), /eta is 0.5/);
  const withTrees = train(rows, { label: 'real', model, params: { booster: 'gbtree' } });
  await assert.rejects(withTrees, refusal('INVALID_OPTION', /only gblinear/));
});
