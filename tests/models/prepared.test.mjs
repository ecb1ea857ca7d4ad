// Models from autoTrain, which derive their own columns.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assess, autoTrain, csv, Dataset, evaluate, predict, predictBatches } from 'wasmboost';
import { toOnnx, train } from 'wasmboost';
import { Model } from 'wasmboost/predict';
import { runPython } from '../support/python.mjs';
import { assertClose, fromBase64, makeRows, refusal, toBase64 } from './support.mjs';

const DAY_MS = 86_400_000;
const FEATURES = ['größe', 'gap', 'city', 'when', 'note'];

/** A straight line, a category, a weekday and a word all move the label. Its noise grows with größe. */
function makeTable(count, seed) {
  const noise = makeRows(count, seed + 100);
  return makeRows(count, seed).map(({ größe, gap, city, zip, flag }, row) => {
    const when = new Date(Date.UTC(2024, 0, 1) + ((row * 37) % 360) * DAY_MS);
    const mood = flag ? 'great' : 'awful';
    const signal = 12 * größe + (city?.length ?? 0) + 3 * (when.getUTCDay() === 1) + 2 * flag;
    const real = signal + 6 * größe * (noise[row].größe - 0.5);
    const note = `order ${row} to ${zip} was ${mood}, they said`;
    const grade = real < 11 ? 'low' : real < 17 ? 'mid' : 'high';
    return { größe, gap, city, when, note, real, grade, isUsual: real > 10 };
  });
}

const training = makeTable(400, 1);
const fresh = makeTable(200, 2);
const strange = { ...fresh[0], city: 'never seen', when: null, note: null, größe: 9 };
const scored = [...fresh.slice(0, 20), strange];
const quiet = { onWarning() {} };
const common = { features: FEATURES, types: { note: 'text' }, effort: 'quick' };

const models = [];
for (const label of ['real', 'isUsual', 'grade']) {
  models.push(await autoTrain(training, { ...common, label }));
}
const [regression, binary] = models;

const sums = (values, length) =>
  Array.from({ length: values.length / length }, (_, at) =>
    values.subarray(at * length, (at + 1) * length).reduce((sum, value) => sum + value),
  );

test('the engine, a CSV file and wasmboost/predict give the same bits', async () => {
  const cell = (value) => `"${value?.toISOString?.() ?? value ?? ''}"`;
  const lines = scored.map((row) => FEATURES.map((name) => cell(row[name])).join());
  const file = new Blob([[FEATURES.join(), ...lines].join('\n')]);
  for (const model of models) {
    const expected = model.predict(scored, quiet);
    const loaded = await Model.load(model.save({ format: 'json' }));
    assert.deepEqual(loaded.save(), model.save());
    assert.deepEqual(loaded.features, model.features);
    assert.deepEqual(loaded.report, model.report);
    assert.deepEqual(loaded.predict(scored, quiet), expected);
    assert.deepEqual(loaded.predict([scored[0]]), expected.subarray(0, model.outputs));
    assert.deepEqual(await predict(model, scored, quiet), expected);
    for await (const batch of predictBatches(model, csv(file), { ...quiet, keep: ['note'] })) {
      assert.deepEqual([batch.predictions, batch.kept.note[0]], [expected, scored[0].note]);
    }
    const shares = await predict(model, scored, { ...quiet, output: 'contributions' });
    assert.deepEqual(shares, loaded.explain(scored, quiet));
  }
});

test('evaluate scores what predict gives', async () => {
  const predictions = regression.predict(fresh, quiet);
  const squares = fresh.reduce((sum, { real }, row) => sum + (real - predictions[row]) ** 2, 0);
  const { rmse } = await evaluate(regression, fresh, quiet);
  assertClose([rmse], [Math.sqrt(squares / fresh.length)], 1e-5);
  assert.ok(rmse < 1.6, `the error is ${rmse}`);
  const wrong = binary.classify(fresh, quiet).filter((it, row) => it !== fresh[row].isUsual);
  const { error } = await evaluate(binary, fresh, { ...quiet, metrics: ['error'] });
  assertClose([error], [wrong.length / fresh.length], 1e-6);
});

test("reports name the user's columns", async () => {
  const assessed = await assess(regression, fresh, quiet);
  assert.equal(assessed.loss, (await evaluate(regression, fresh, quiet)).rmse);
  for (const { importance } of [assessed, regression.report]) {
    const names = importance.map(({ column }) => column);
    assert.deepEqual([names[0], new Set(names)], ['größe', new Set(FEATURES)]);
  }
  assert.ok(Object.isFrozen(regression.report.metrics.rmse));
});

test('XGBoost and ONNX Runtime predict the same from the prepared columns', async () => {
  const jobs = [];
  for (const model of models) {
    const columns = Object.entries(model.prepare(scored, quiet));
    const files = await Promise.all([1, 3, 5].map((opset) => toOnnx(model, { opset })));
    jobs.push({
      file: toBase64(model.save()),
      onnx: files.map(toBase64),
      prepared: Object.fromEntries(columns.map(([name, values]) => [name, [...values]])),
      rows: scored,
    });
  }
  assert.ok('base_margin' in jobs[0].prepared && 'base_margin_2' in jobs[2].prepared);
  const results = await runPython(new URL('./run_prepared.py', import.meta.url), { input: jobs });
  for (const [at, { xgboost, onnx, refusal, saved, cut }] of results.entries()) {
    const expected = models[at].predict(scored, quiet);
    for (const values of [xgboost, ...onnx]) assertClose(values, expected, 1e-5);
    assert.match(refusal, /feature_names mismatch/);
    const again = await Model.load(fromBase64(saved));
    assert.deepEqual([again.predict(scored, quiet), again.report], [expected, models[at].report]);
    assert.equal((await Model.load(fromBase64(cut))).report, undefined);
  }
});

test("a model speaks of the user's columns, and its trees of the prepared ones", () => {
  for (const model of models) {
    assert.deepEqual(
      model.features.map(({ name, type }) => `${name} ${type}`),
      ['größe number', 'gap number', 'city category', 'when date', 'note text'],
    );
    const shares = model.explain(scored, quiet);
    const margins = model.predict(scored, { ...quiet, output: 'margin' });
    assertClose(sums(shares, FEATURES.length + 1), margins, 1e-4);
    assertClose(sums(model.interactions(scored, quiet), FEATURES.length + 1), shares, 1e-4);
    assert.deepEqual(Object.keys(model.importance()), FEATURES);
    assert.ok(model.tree(0).root.feature in model.prepare([]));
  }
  assert.equal(regression.explainRow(strange, quiet).contributions[0].feature, 'größe');
  const findings = regression.check([strange]);
  assert.deepEqual(
    findings.map((it) => [it.column, it.unknown, it.newGaps, it.outOfRange]),
    [
      ['größe', 0, 0, 1],
      ['city', 1, 0, 0],
      ['when', 0, 1, 0],
      ['note', 0, 1, 0],
    ],
  );
});

test('partial dependence derives the columns again', () => {
  const grids = { größe: 3, city: 3, when: 5, note: ['it was great', 'it was awful', null] };
  for (const [feature, grid] of Object.entries(grids)) {
    const { values, mean } = regression.partialDependence(scored, feature, { ...quiet, grid });
    const expected = values.map((value) => {
      const rows = scored.map((row) => ({ ...row, [feature]: value }));
      return sums(regression.predict(rows, quiet), rows.length)[0] / rows.length;
    });
    assertClose(mean, expected, 1e-6, feature);
  }
  assert.throws(
    () => regression.partialDependence(scored, 'note'),
    refusal('INVALID_OPTION', /grid of texts/),
  );
});

test('ranges cover about the share asked for, and widen with the noise', async () => {
  const { lower, upper } = regression.interval(fresh, quiet);
  const covered = fresh.filter(({ real }, row) => lower[row] <= real && real <= upper[row]);
  assert.ok(Math.abs(covered.length / fresh.length - 0.8) < 0.1, `${covered.length} are covered`);
  const width = (größe, coverage) => {
    const range = regression.interval([{ ...training[0], größe }], { coverage });
    return range.upper[0] - range.lower[0];
  };
  assert.ok(width(0.1, 0.8) < width(0.9, 0.8) && width(0.9, 0.8) < width(0.9, 0.95));
  const loaded = await Model.load(regression.save());
  assert.deepEqual(loaded.interval(fresh, quiet), { lower, upper });
  assert.throws(() => width(0.5, 80), refusal('INVALID_OPTION', /above 0 and below 1/));
  assert.throws(() => binary.interval([]), refusal('UNSUPPORTED', /no ranges/));
});

test("a range follows the caller's base margin, also where rows are grouped", async () => {
  const rows = training.map((row, at) => ({ ...row, known: at % 3, shop: at % 50 }));
  const options = { label: 'real', baseMargin: 'known', folds: { groupBy: 'shop' } };
  const model = await autoTrain(rows.slice(0, 150), { ...common, ...options });
  const { lower } = model.interval([0, 5].map((known) => ({ ...rows[0], known })));
  assertClose([lower[1] - lower[0]], [5], 1e-5);
});

test('the threshold is about the rarer class, and predict about the second', () => {
  assert.deepEqual([binary.classes, binary.positiveClass], [[false, true], false]);
  assert.equal(regression.positiveClass, undefined);
  const probabilities = binary.probabilities(fresh, quiet);
  assert.deepEqual(binary.predict(fresh, quiet), probabilities.true);
  const expected = [...probabilities.false].map((probability) => !(probability > 0.1));
  assert.deepEqual(binary.withThreshold(0.1).classify(fresh, quiet), expected);
  assert.deepEqual(binary.classify(fresh, { ...quiet, threshold: 0.1 }), expected);
});

test('what cannot work is refused, with what to do', async () => {
  const data = await Dataset.from(fresh, { label: 'real', features: ['größe', 'gap', 'city'] });
  for (const call of [predict, evaluate]) {
    await assert.rejects(call(regression, data), refusal('INVALID_DATA', /Pass the source/));
  }
  for (const source of [fresh, data]) {
    const further = train(source, { model: regression, rounds: 1 });
    await assert.rejects(further, refusal('UNSUPPORTED', /Run autoTrain again/));
  }
  await data.dispose();
  const mixed = refusal('INVALID_OPTION', /mix of boosters/);
  assert.throws(() => regression.predict(fresh, { rounds: 1 }), mixed);
  await assert.rejects(evaluate(regression, fresh, { rounds: 1 }), mixed);
  const renamed = Model.load(regression.save(), { features: ['a', 'b', 'c', 'd', 'e'] });
  await assert.rejects(renamed, refusal('INVALID_OPTION', /derives columns/));
});

test('a model without derived columns can be trained further, and loses its account', async () => {
  const options = { label: 'real', features: ['größe', 'city'] };
  const model = await autoTrain(training, { ...options, effort: 'quick', prepare: false });
  assert.deepEqual(Object.keys(model.prepare([])), options.features);
  assert.equal(model.interval(fresh, quiet).lower.length, fresh.length);
  const further = await train(fresh, { ...options, model, rounds: 1 });
  assert.equal(further.report, undefined);
  assert.throws(() => further.interval(fresh), refusal('UNSUPPORTED', /no ranges/));
  const [before, row] = [{ rounds: model.rounds }, [training[0]]];
  assert.deepEqual(further.predict(row, before), model.predict(row));
});
