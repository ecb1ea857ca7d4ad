import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { csv, Model, predict, train } from 'wasmboost';
import { runPython } from '../support/index.mjs';
import { csvOf, quiet, testCases } from './converted.mjs';
import { assertClose, fromBase64, refusal } from './support.mjs';

const found = await runPython(new URL('./catboost_cases.py', import.meta.url));
const cases = await testCases('CatBoost', found.cases);
const usual = cases['default statistics'];

test('the cases reach every kind of statistic and of combination', () => {
  const ctrs = found.cases.flatMap(({ files }) => JSON.parse(files[0]).features_info.ctrs ?? []);
  const parts = ctrs.flatMap((it) => it.elements.map((part) => part.combination_element));
  assert.equal(new Set(ctrs.map((it) => it.ctr_type)).size, 4);
  assert.equal(new Set(parts).size, 3);
  assert.ok(ctrs.some((it) => it.elements.length > 2));
});

test('a CSV file gives the same categories', async () => {
  for (const { model, columns, predictions } of [usual, cases['categories that Python spelled']]) {
    assertClose(await predict(model, csv(new Blob([csvOf(columns)])), quiet), predictions, 1e-5);
  }
});

test("explanations speak of the user's columns", () => {
  const { model, columns } = cases['only categories'];
  const importance = model.importance('total_gain');
  assert.deepEqual(Object.keys(importance), Object.keys(columns));
  assert.ok(importance.city > 0);
  const { mean } = model.partialDependence(columns, 'city', { ...quiet, grid: ['Köln', 'new'] });
  const meanAt = (city) => {
    const all = model.predict({ ...columns, city: columns.city.map(() => city) }, quiet);
    return all.reduce((a, b) => a + b) / all.length;
  };
  assertClose(mean, [meanAt('Köln'), meanAt('new')], 1e-5);
});

test('an unknown category is reported', () => {
  const findings = usual.model.check(usual.columns);
  assert.deepEqual(findings.find((it) => it.column === 'city').examples, ['never seen']);
  assert.equal(usual.model.readRow({ city: 'Oslo' }).city, 'Oslo');
});

test('a model that was saved with its pool knows the names of its categories', () => {
  const { model, columns } = cases['saved with its pool'];
  const size = model.features.find((it) => it.name === 'size');
  assert.deepEqual(size.categories.toSorted(), ['high', 'low', 'mid']);
  assert.deepEqual(model.partialDependence(columns, 'size', quiet).values, size.categories);
  assert.throws(
    () => usual.model.partialDependence(columns, 'size', quiet),
    refusal('INVALID_OPTION', /Pass a grid/),
  );
});

test('features and classes can be named', async () => {
  const { files, columns, predictions } = cases['no names'];
  const features = Object.keys(usual.columns);
  const model = await Model.load(files[0], { features });
  const table = Object.fromEntries(features.map((name, at) => [name, columns[`f${at}`]]));
  assertClose((await Model.load(model.save())).predict(table, quiet), predictions, 1e-5);
  const renamed = await Model.load(usual.files[0], { classes: [false, true] });
  const expected = usual.labels.map((label) => label === 'yes');
  assert.deepEqual(renamed.classify(usual.columns, quiet), expected);
});

test('what cannot be converted or trained is refused by name', async () => {
  const withText = JSON.parse(usual.files[0]);
  withText.features_info.text_features = [{ flat_feature_index: 8 }];
  for (const [file, code, message] of [
    [fromBase64(found.cbm), 'INVALID_MODEL', /CatBoost's binary format.*format="json"/],
    [fromBase64(found.pickle), 'INVALID_MODEL', /pickle.*CatBoost with format="json"/],
    [found.sharedTables, 'UNSUPPORTED', /several tables of one CTR type/],
    [JSON.stringify(withText), 'UNSUPPORTED', /text or embedding features/],
  ]) {
    await assert.rejects(Model.load(file), refusal(code, message));
  }
  await assert.rejects(
    train({ ...usual.columns, y: usual.labels }, { model: usual.model, label: 'y' }),
    refusal('UNSUPPORTED', /Only CatBoost can train/),
  );
});

test('the predict entry scores a converted model, and says how to convert one', () => {
  const script = `
    import { readFileSync } from 'node:fs';
    import { Model } from 'wasmboost/predict';
    const { file, saved, row } = JSON.parse(readFileSync(0, 'utf8'));
    const { code, message } = await Model.load(file).catch((error) => error);
    const [prediction] = (await Model.load(saved)).predict([row]);
    console.log(JSON.stringify({ code, message, prediction }));`;
  const input = JSON.stringify({
    file: usual.files[0],
    saved: new TextDecoder().decode(usual.model.save({ format: 'json' })),
    row: Object.fromEntries(Object.entries(usual.columns).map(([name, it]) => [name, it[9]])),
  });
  const options = { input, cwd: new URL('.', import.meta.url) };
  const answer = JSON.parse(
    execFileSync(process.execPath, ['--input-type=module', '-e', script], options),
  );
  assert.equal(answer.code, 'UNSUPPORTED');
  assert.match(answer.message, /CatBoost model\. Convert it once with Model.load from 'wasmboost'/);
  assertClose([answer.prediction], [usual.predictions[9]], 1e-5);
});
