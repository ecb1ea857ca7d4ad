// A row that sums up others is not learned from, wherever it stands.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { csv, evaluate, predict } from 'wasmboost';
import { assertSameModel, fit, range, refuses } from './input.mjs';

const text = (rows) => `region,staff,y\n${rows.map((row) => `${row.join()}\n`).join('')}`;
const shops = (region, count) => range(count, (row) => [region, 1 + (row % 7), 10 + (row % 11)]);
const sum = (rows, column) => rows.reduce((total, row) => total + row[column], 0);
const total = (name, rows) => [name, sum(rows, 1), sum(rows, 2)];
const [north, south] = [shops('North', 5), shops('South', 8)];
const all = [...north, ...south];

test('totals above and among the rows give the model of the clean file', async () => {
  const clean = await fit(csv(text(all)));
  const mean = ['Average', sum(all, 1) / all.length, sum(all, 2) / all.length];
  for (const [rows, told] of [
    [[total('Total', all), ...all], /1 row is a total, and was left out: line 2/],
    [[['Итого', '', sum(all, 2)], mean, ...all], /2 rows are totals/],
    [[...north, total('North Total', north), ...south, total('South Total', south)], /line 7/],
    [[total('Subtotal', north), ...north, total('Subtotal', south), ...south], /2 rows are totals/],
  ]) {
    const model = await fit(csv(text(rows)));
    assertSameModel(model, clean);
    assert.match(model.warnings.join(), told);
    assertSameModel(await fit(rows.map(([region, staff, y]) => ({ region, staff, y }))), clean);
    const scores = await evaluate(clean, csv(text(rows)), { onWarning() {} });
    assert.deepEqual(scores, await evaluate(clean, csv(text(all))));
  }
});

test('they are found in and beyond the first rows of a long file', async () => {
  const [first, second] = [shops('North', 30_000), shops('South', 9_000)];
  const rows = [...first, ...second];
  for (const options of [{}, { ignore: ['region'] }]) {
    const clean = await fit(csv(text(rows)), options);
    for (const untidy of [
      [total('Total', rows), ...rows],
      [...first, total('Total', first), ...second],
    ]) {
      assertSameModel(await fit(csv(text(untidy)), options), clean);
    }
  }
});

test('a firm called Total stays, strict reading refuses, and scoring skips no row', async () => {
  const model = await fit(csv(text([...north, ['Total', 4, 12], ...south])));
  assert.deepEqual(model.features[0].categories, ['North', 'Total', 'South']);
  assert.match(model.warnings.join(), /a row called "Total"/);
  const source = csv(text([total('Total', all), ...all]));
  await refuses(() => fit(source, { strict: true }), /Line 2 is a total/);
  assert.equal((await predict(model, source)).length, all.length + 1);
});
