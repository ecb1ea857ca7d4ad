import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assess, csv, Dataset, evaluate, matrix, Model, predict, train } from 'wasmboost';
import { runPython } from '../support/index.mjs';
import { csvOf, quiet, testCases } from './converted.mjs';
import { assertClose, refusal } from './support.mjs';

const found = await runPython(new URL('./lightgbm_cases.py', import.meta.url));
const cases = await testCases('LightGBM', found.cases);

/** The rows before those that were moved to the edges. */
const ordinary = (columns) =>
  Object.fromEntries(Object.entries(columns).map(([name, cells]) => [name, cells.slice(0, 40)]));

test('pandas categories go to their features, ordered ones too', () => {
  const { features, warnings } = cases['ordered and declared categories'].model;
  const byName = Object.fromEntries(features.map((it) => [it.name, it]));
  assert.deepEqual(byName.size.categories, ['low', 'mid', 'high']);
  assert.deepEqual(byName.member.categories, ['false', 'true']);
  assert.deepEqual(byName.shop, { name: 'shop', type: 'category' });
  assert.deepEqual(byName.with_gaps, { name: 'with_gaps', type: 'number' });
  assert.deepEqual(warnings, []);
});

test('categories that could be of two features are given to neither', async () => {
  const model = await Model.load(found.ambiguous);
  assert.match(model.warnings[0], /"left" are those of "side" or of "flag".*categories option/);
  const row = { city: 'Oslo', side: 'right', flag: true };
  assert.throws(() => model.predict([row]), refusal('INVALID_DATA', /side/));
  const named = await Model.load(found.ambiguous, { categories: { side: ['left', 'right'] } });
  assert.deepEqual(named.predict([row]), model.predict([{ ...row, side: 1 }]));
});

test('a CSV file and row objects are read as exactly as columns', async () => {
  for (const name of ['regression', 'zero as missing', 'numbers that f32 merges']) {
    const { model, columns, predictions } = cases[name];
    const file = csv(new Blob([csvOf(columns)]));
    assertClose(await predict(model, file, quiet), predictions, 1e-5, name);
    const cellsOf = (row) => Object.entries(columns).map(([key, cells]) => [key, cells[row]]);
    const rows = predictions.map((_, row) => Object.fromEntries(cellsOf(row)));
    assertClose(model.predict(rows, quiet), predictions, 1e-5, name);
  }
});

test('a model of a bare array takes one', () => {
  const { model, columns, predictions } = cases['a bare array'];
  const cellsOf = (_, row) => Object.values(columns).map((cells) => cells[row] ?? NaN);
  const values = Float64Array.from(predictions.flatMap(cellsOf));
  assertClose(model.predict(matrix({ values, columnCount: 4 })), predictions, 1e-5);
});

test('columns keep their names in the file unless their values change', () => {
  const names = (name) => Object.keys(cases[name].model.prepare(cases[name].columns, quiet));
  assert.deepEqual(names('regression').slice(0, 4), ['plain', 'city', 'with_gaps', 'tenths']);
  assert.equal(names('zero as missing')[3], 'nonzero(tenths)');
  assert.match(names('numbers that f32 merges')[0], /^plain - 1\d{12}$/);
});

test('a data set is refused where it lacks what the model reads', async () => {
  const { model, columns } = cases['zero as missing'];
  const { 'with gaps': gaps, ...others } = ordinary(columns);
  const table = { ...others, with_gaps: gaps };
  const types = { shop: 'category', member: 'category' };
  const data = await Dataset.from(table, { types });
  await assert.rejects(predict(model, data), refusal('INVALID_DATA', /Pass the source itself/));
  await data.dispose();
});

test('classes can be named, and one against all chooses among them', async () => {
  const { files, columns, predictions } = cases.multiclassova;
  const classes = ['low', 'mid', 'high'];
  const model = await Model.load(files[0], { classes });
  const best = (_, row) => {
    const own = predictions.slice(3 * row, 3 * row + 3);
    return classes[own.indexOf(Math.max(...own))];
  };
  const labels = columns.plain.map(best);
  assert.deepEqual(model.classify(columns, quiet), labels);
  const options = { ...quiet, label: 'y', metrics: ['merror'] };
  assert.deepEqual(await evaluate(model, { ...columns, y: labels }, options), { merror: 0 });
});

test('metrics go by the link that XGBoost lacks', async () => {
  const { model, columns, predictions } = cases['square roots'];
  const table = { ...ordinary(columns), y: predictions.slice(0, 40).map((it) => it + 1) };
  const { rmse } = await evaluate(model, table, { ...quiet, label: 'y' });
  assertClose([rmse], [1], 1e-5);
  const report = await assess(model, table, { ...quiet, label: 'y' });
  assertClose([report.metrics.rmse.value], [1], 1e-5);
  await assert.rejects(train(table, { model, label: 'y' }), refusal('UNSUPPORTED', /sqrt/));
});

test('training goes on from a converted model', async () => {
  for (const name of ['regression', 'zero as missing', 'numbers that f32 merges']) {
    const { model, columns, predictions } = cases[name];
    const table = { ...ordinary(columns), y: predictions.slice(0, 40).map((it) => it + 1) };
    const params = { eta: 1, lambda: 0 };
    const further = await train(table, { model, label: 'y', rounds: 1, params });
    const expected = predictions.map((it) => it + 1);
    assertClose(further.predict(columns, quiet), expected, 1e-5, name);
  }
});

test('a file from Windows loads as the same model', async () => {
  const { files, model } = cases.binary;
  const windows = await Model.load(`\ufeff${files[0].replaceAll('\n', '\r\n')}`);
  assert.deepEqual(windows.save(), model.save());
});

test('linear trees and damaged files are refused', async () => {
  for (const file of found.linear) {
    await assert.rejects(Model.load(file), refusal('UNSUPPORTED', /LightGBM.*linear_tree/));
  }
  for (const file of cases.binary.files) {
    await assert.rejects(Model.load(file.slice(0, -9)), refusal('INVALID_MODEL', /cut short/));
  }
});
