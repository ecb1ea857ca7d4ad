// Files from real XGBoost releases: the committed ones, and fresh ones from the installed release.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { describe, test } from 'node:test';
import { Model } from 'wasmboost/predict';
import { runPython } from '../support/index.mjs';
import { assertClose, fixture, fixtures, floatsOf, fromBase64, uncrossed } from './support.mjs';

const releases = [
  ...readdirSync(fixtures)
    .flatMap((name) => /^xgboost-(.*)\.json\.gz$/.exec(name)?.[1] ?? [])
    .map(fixture),
  await runPython(new URL('./xgboost_cases.py', import.meta.url)),
];

const CHECKS = {
  value: [1e-5, (model, rows) => model.predict(rows)],
  margin: [1e-5, (model, rows) => model.predict(rows, { output: 'margin' })],
  leaf: [0, (model, rows) => model.predict(rows, { output: 'leaf' })],
  firstRound: [1e-5, (model, rows) => model.predict(rows, { rounds: 1 })],
  contributions: [1e-4, (model, rows) => model.explain(rows)],
  interactions: [1e-4, (model, rows) => model.interactions(rows)],
};

function assertAgrees(model, rows, { importance = {}, ...outputs }) {
  for (const [name, expected] of Object.entries(outputs)) {
    const [tolerance, compute] = CHECKS[name];
    const isValue = name === 'value' || name === 'firstRound';
    const values = isValue ? uncrossed(floatsOf(expected), model) : floatsOf(expected);
    assertClose(compute(model, rows), values, tolerance, name);
  }
  for (const [type, scores] of Object.entries(importance)) {
    const expected = model.features.map(({ name }) => scores[name] ?? 0);
    assertClose(Object.values(model.importance(type)), expected, 1e-5, type);
  }
}

test('there are files of XGBoost 1.7, 2 and 3', () => {
  const majors = new Set(releases.map(({ version }) => version.split('.')[0]));
  assert.deepEqual([...majors], ['1', '2', '3']);
});

for (const { version, rows, categories, cases } of releases) {
  describe(`XGBoost ${version}`, () => {
    // The recoder, which holds the names of categories, came with 3.1.
    const hasNames = version.localeCompare('3.1', 'en', { numeric: true }) >= 0;

    for (const { name, ubj, json, expected } of cases) {
      test(name, async () => {
        const options = name.includes('categories') && !hasNames ? { categories } : {};
        const table = name === 'unnamed' ? rows.map((row) => Object.values(row).slice(0, 3)) : rows;
        const model = await Model.load(fromBase64(ubj), options);
        assertAgrees(model, table, expected);
        assert.deepEqual(model.warnings, []);
        assert.deepEqual((await Model.load(json, options)).save(), model.save());
        assertAgrees(await Model.load(model.save({ format: 'json' })), table, expected);
      });
    }

    test('the pruned trees have lost nodes', () => {
      assert.match(cases.find(({ name }) => name === 'pruned').json, /"num_deleted":"[1-9]/);
    });
  });
}
