// What we train goes through real XGBoost and comes back.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, train } from 'wasmboost';
import { evalPython, runPython } from '../support/index.mjs';
import { assertClose, fromBase64, makeRows, refusal, toBase64, TRAININGS } from './support.mjs';

const training = makeRows(400);
const scored = makeRows(60, 2);

const jobs = [];
for (const { name, options } of TRAININGS) {
  const model = await train(training, options);
  for (const format of ['ubj', 'json']) {
    jobs.push({ name, options, format, model, file: toBase64(model.save({ format })) });
  }
}
const results = await runPython(new URL('./round_trip.py', import.meta.url), {
  input: { training, scored, jobs: jobs.map((job) => ({ ...job, model: undefined })) },
});

for (const [index, { name, format, model }] of jobs.entries()) {
  test(`${name}, as ${format}`, async () => {
    const result = results[index];
    assertClose(model.predict(scored), result.value, 1e-5);
    const hasTrees = !name.startsWith('linear');
    if (hasTrees) {
      assertClose(model.predict(scored), result.inPlace, 1e-5);
      assertClose(model.predict(scored, { output: 'leaf' }), result.leaf, 0);
    }
    assertClose(model.explain(scored), result.contributions, 1e-4);

    const further = await Model.load(fromBase64(result.furtherFile));
    assert.equal(further.rounds, model.rounds + 2);
    assertClose(further.predict(scored), result.furtherValue, 1e-5);
    if (hasTrees && name !== 'dart') {
      assert.deepEqual(further.predict(scored, { rounds: model.rounds }), model.predict(scored));
    }
    for (const key of ['features', 'classes', 'labelNames', 'objective', 'warnings']) {
      assert.deepEqual(further[key], key === 'warnings' ? [] : model[key]);
    }
  });
}

const LOAD = `
import base64, json, sys, numpy as np, pandas as pd, xgboost as xgb
request = json.load(sys.stdin)
boosters = [xgb.Booster(model_file=bytearray(base64.b64decode(it))) for it in request["files"]]
`;
const filesOf = (model) => ['ubj', 'json'].map((format) => toBase64(model.save({ format })));

test('infinite thresholds are valid JSON, and XGBoost reads them', async () => {
  const x = [NaN, -Infinity, 1, Infinity];
  const label = [0, 10, 20, 30];
  const params = { eta: 1, lambda: 0, min_child_weight: 0 };
  const model = await train({ x }, { label, params, rounds: 1 });
  assertClose(model.predict({ x }), label, 1e-6);
  const file = JSON.parse(new TextDecoder().decode(model.save({ format: 'json' })));
  const [tree] = file.learner.gradient_booster.model.trees;
  assert.ok(tree.split_conditions.some((threshold) => !Number.isFinite(threshold)));
  const predictions = await evalPython(
    `${LOAD}
x = np.array([[np.nan], [-np.inf], [1], [np.inf]])
print(json.dumps([it.inplace_predict(x).tolist() for it in boosters]))`,
    { input: { files: filesOf(model) } },
  );
  for (const prediction of predictions) assertClose(prediction, label, 1e-6);
});

test('unusual names survive XGBoost in both formats', async () => {
  const names = [
    'Zürich',
    '東京',
    'a"b',
    'C:\\users',
    '\\u00e9',
    'tab\there',
    '\b\u0001',
    '😀',
    'z',
  ];
  const rows = names.map((name) => ({ 'ville é\\"': name, class: name }));
  const params = { min_child_weight: 0 };
  const model = await train(rows, { label: 'class', params, rounds: 2 });
  const { files, margins } = await evalPython(
    `${LOAD}
import pyarrow as pa
table = pa.table({boosters[0].feature_names[0]: pa.array(request["names"]).dictionary_encode()})
print(json.dumps({
    "files": [base64.b64encode(it.save_raw(to)).decode() for it in boosters for to in ["ubj", "json"]],
    "margins": [it.inplace_predict(table, predict_type="margin").ravel().tolist() for it in boosters],
}))`,
    { input: { files: filesOf(model), names: names.toReversed() } },
  );
  for (const margin of margins) {
    assertClose(model.predict(rows.toReversed(), { output: 'margin' }), margin, 1e-5);
  }
  for (const file of files) {
    const back = await Model.load(fromBase64(file));
    assert.deepEqual([back.features, back.classes], [model.features, model.classes]);
    assert.deepEqual(back.classify(rows), names);
  }
});

test("XGBoost's own model keeps its attributes and types of category on the way through", async () => {
  const FRAME = `
import base64, json, sys, numpy as np, pandas as pd, xgboost as xgb
frame = pd.DataFrame({
    "digits": pd.Categorical(["7", "10", "3"] * 9),
    "small": pd.Categorical(np.array([5, -1, 5] * 9, dtype="int8")),
})
`;
  const { file, value } = await evalPython(`${FRAME}
booster = xgb.train({}, xgb.DMatrix(frame, [1, 2, 4] * 9, enable_categorical=True), 2)
booster.set_attr(owner="sales")
print(json.dumps({"file": booster.save_raw("json").decode(), "value": booster.inplace_predict(frame).tolist()}))`);
  const results = await evalPython(
    `${FRAME}${LOAD}
print(json.dumps([[it.attr("owner"), it.inplace_predict(frame).tolist()] for it in boosters]))`,
    { input: { files: filesOf(await Model.load(file)) } },
  );
  assert.deepEqual(results, [
    ['sales', value],
    ['sales', value],
  ]);
});

test('quantiles out of order are ascending in XGBoost, and come back as they were', async () => {
  const params = { objective: 'reg:quantileerror', quantile_alpha: [0.5, 0.9, 0.1] };
  const model = await train(training, { features: ['größe'], label: 'real', params, rounds: 3 });
  const [{ file, margins }] = await evalPython(
    `${LOAD}
print(json.dumps([{
    "file": it.save_raw("json").decode(),
    "margins": it.inplace_predict(np.array([[0.3]]), predict_type="margin", validate_features=False)[0].tolist(),
} for it in boosters]))`,
    { input: { files: filesOf(model) } },
  );
  const [middle, high, low] = model.predict([{ größe: 0.3 }], { output: 'margin' });
  assertClose(margins, [low, middle, high], 1e-6);
  assert.ok(low < middle && middle < high);
  assert.deepEqual((await Model.load(file)).predict(scored), model.predict(scored));
});

test('category names are trusted from 3.4 on, and damaged ones can be supplied', async () => {
  const { files, value } = await evalPython(`
import base64, json, pandas as pd, xgboost as xgb
frame = pd.DataFrame({"city": pd.Categorical(["Oslo", "Århus"] * 9)})
booster = xgb.train({}, xgb.DMatrix(frame, [1, 5] * 9, enable_categorical=True), 2)
files = [booster.save_raw("json"), booster.save_raw("ubj"), booster.__getstate__()["handle"]]
print(json.dumps({"files": [base64.b64encode(it).decode() for it in files], "value": booster.inplace_predict(frame[:2]).tolist()}))`);
  const city = ['Oslo', 'Århus'];
  for (const bytes of files.map(fromBase64)) {
    const sound = await Model.load(bytes);
    assert.deepEqual(sound.warnings, []);
    assertClose(sound.predict({ city }), value, 1e-6);
  }

  // Earlier releases took a name's length in characters for its length in bytes.
  const earlier = JSON.parse(new TextDecoder().decode(fromBase64(files[0])));
  const [names] = earlier.learner.gradient_booster.model.cats.enc;
  [earlier.version, names.offsets, names.values] = [[3, 2, 0], [0, 4, 9], names.values.slice(0, 9)];
  const file = JSON.stringify(earlier);
  const damaged = await Model.load(file);
  assert.match(damaged.warnings.join(), /names of "city" are damaged/);
  assert.throws(() => damaged.predict({ city }), refusal('INVALID_DATA', /city/));
  assertClose(damaged.predict({ city: [0, 1] }), value, 1e-6);
  const model = await Model.load(file, { categories: { city } });
  assert.deepEqual(model.warnings, []);
  assertClose(model.predict({ city }), value, 1e-6);
});

test('a file that XGBClassifier saved predicts as it does, with its best round', async () => {
  const { file, value, rounds } = await evalPython(`
import json, tempfile, pathlib, numpy as np, xgboost as xgb
x = np.arange(40.0).reshape(-1, 1)
y = x[:, 0] > 20
model = xgb.XGBClassifier(early_stopping_rounds=3, n_jobs=1)
model.fit(x, y, eval_set=[(x, x[:, 0] > 30)], verbose=False)
with tempfile.TemporaryDirectory() as folder:
    path = pathlib.Path(folder, "model.json")
    model.save_model(path)
    value, rounds = model.predict_proba(x[:1])[:, 1].tolist(), model.get_booster().num_boosted_rounds()
    print(json.dumps({"file": path.read_text(), "value": value, "rounds": rounds}))`);
  const model = await Model.load(file);
  assert.equal(model.rounds, rounds - 3);
  assertClose(model.predict([[0]]), value, 1e-6);
});
