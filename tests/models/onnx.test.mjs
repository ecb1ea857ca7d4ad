import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, toOnnx, train } from 'wasmboost';
import { openSite, packageFolder, runPython } from '../support/index.mjs';
import { assertClose, FEATURES, fixture, makeRows, refusal, toBase64 } from './support.mjs';
import { TRAININGS } from './support.mjs';

const OPSETS = [1, 3, 5];
const training = makeRows(400);
const scored = [...makeRows(60, 2), { ...training[0], city: 'never seen', a: 3e38 }];

const subjects = [];
for (const { name, options } of TRAININGS) {
  subjects.push({ name, model: await train(training, options), rows: scored });
}
const marked = (rows) => rows.map((row) => ({ ...row, gap: row.gap ?? 2 }));
const plain = { features: FEATURES, label: 'real', rounds: 3 };
subjects.push({
  name: 'a number that stands for missing',
  model: await train(marked(training), { ...plain, missing: 2 }),
  rows: marked(scored),
});
subjects.push({
  name: 'a base margin',
  model: await train(training, { ...plain, baseMargin: 'low' }),
  rows: scored,
  baseMargin: 'low',
});
const quantiles = { objective: 'reg:quantileerror', quantile_alpha: [0.52, 0.48, 0.5] };
subjects.push({
  name: 'quantiles that cross, and are not given in order',
  model: await train(training, { ...plain, rounds: 10, params: quantiles }),
  rows: scored,
});
const foreign = fixture('3.1.3');
for (const { name, json } of foreign.cases.filter((it) =>
  /vector|linear|pruned|categ/.test(it.name),
)) {
  subjects.push({ name: `XGBoost's ${name}`, model: await Model.load(json), rows: foreign.rows });
}
const treeless = JSON.parse(foreign.cases[0].json);
Object.assign(treeless.learner.gradient_booster.model, {
  gbtree_model_param: { num_trees: '0' },
  iteration_indptr: [0],
  tree_info: [],
  trees: [],
});
subjects.push({
  name: 'no trees',
  model: await Model.load(JSON.stringify(treeless)),
  rows: foreign.rows,
});

const jobs = [];
for (const subject of subjects) {
  for (const opset of OPSETS) {
    jobs.push({ ...subject, opset, file: toBase64(await toOnnx(subject.model, { opset })) });
  }
}
const results = await runPython(new URL('./run_onnx.py', import.meta.url), {
  input: jobs.map(({ file, rows, baseMargin }) => ({ file, rows, baseMargin })),
});

for (const [index, { name, model, rows, opset }] of jobs.entries()) {
  test(`${name}, at opset ${opset}`, () => {
    const { prediction, margin, opsets, operators, classes } = results[index];
    assertClose(prediction, model.predict(rows), 1e-5, 'prediction');
    assertClose(margin, model.predict(rows, { output: 'margin' }), 1e-5, 'margin');
    assert.equal(opsets['ai.onnx.ml'], opset);
    assert.deepEqual(classes, model.classes);
    const trees = opset === 5 ? 'TreeEnsemble' : 'TreeEnsembleRegressor';
    assert.ok(operators.includes(name.includes('linear') ? 'MatMul' : trees));
  });
}

test('another opset is refused', async () => {
  await assert.rejects(toOnnx(subjects[0].model, { opset: 2 }), refusal('INVALID_OPTION', /opset/));
});

test('onnxruntime-web runs what the same page trained', async (t) => {
  const mounts = { '/onnxruntime/': `${packageFolder('onnxruntime-web')}/dist` };
  const { page, close } = await openSite('chromium', { mounts });
  t.after(close);
  const runs = await page.evaluate(
    async (training, scored, features, opsets) => {
      const { toOnnx, train } = await import('wasmboost');
      const ort = await import('/onnxruntime/ort.wasm.min.mjs');
      ort.env.wasm.numThreads = 1;
      const model = await train(training, { features, label: 'grade', rounds: 5 });
      const encode = (value, { categories }) => {
        if (value === null || categories?.includes(value) === false) return NaN;
        return categories?.indexOf(value) ?? Number(value);
      };
      const cells = scored.flatMap((row) => model.features.map((it) => encode(row[it.name], it)));
      const input = new ort.Tensor('float32', cells, [scored.length, features.length]);
      const runs = [];
      for (const opset of opsets) {
        const session = await ort.InferenceSession.create(await toOnnx(model, { opset }));
        const { prediction } = await session.run({ input });
        runs.push({ actual: [...prediction.data], expected: [...model.predict(scored)] });
      }
      return runs;
    },
    training,
    scored,
    FEATURES,
    OPSETS,
  );
  assert.equal(runs.length, OPSETS.length);
  for (const { actual, expected } of runs) assertClose(actual, expected, 1e-5);
});
