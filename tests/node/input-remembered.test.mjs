// What a model remembers of its training rows, and what training says about them.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { csv, Dataset, evaluate, matrix, Model, predict, train } from 'wasmboost';
import { assertPredicts, assertSameModel, columnsOf, fit, range, refuses } from './input.mjs';

const rows = range(60, (row) => ({ x: row % 7, y: row % 3, g: row >> 2, o: row / 8 }));
const without = (name) =>
  rows.map((row) => Object.fromEntries(Object.entries(row).filter(([key]) => key !== name)));
const reloaded = (model) => Model.load(model.save({ format: 'json' }));

describe('roles', () => {
  test('a ranking model remembers its group', async () => {
    const params = { objective: 'rank:ndcg' };
    const model = await reloaded(await train(rows, { label: 'y', group: 'g', params, rounds: 2 }));
    const scores = await evaluate(model, rows);
    assert.deepEqual(scores, await evaluate(model, rows, { group: 'g' }));
    assert.notDeepEqual(scores, await evaluate(model, rows, { group: range(60, () => 0) }));
    assertSameModel(
      await train(rows, { model, rounds: 2, features: ['x', 'o'] }),
      await train(rows, { model, rounds: 2, group: 'g' }),
    );
    await refuses(() => evaluate(model, without('g')), /"g", which was the group/);
    assert.deepEqual(await predict(model, without('g')), model.predict(rows));
    const data = await Dataset.from(without('g'), { label: 'y', storage: { keepRaw: true } });
    await refuses(() => evaluate(model, data), /"g" as its group/);
    await data.dispose();
  });

  test('a group that only split the rows is not needed again', async () => {
    const model = await fit(rows, { validation: { fraction: 0.3, groupBy: 'g' } });
    assert.deepEqual(await evaluate(model, without('g')), await evaluate(model, rows));
  });

  test('every way to score adds the base margin', async () => {
    const model = await reloaded(await fit(rows, { baseMargin: 'o', features: ['x'] }));
    const { x, o } = columnsOf(rows);
    const expected = await predict(model, { x }, { baseMargin: o });
    assert.notDeepEqual(expected, await predict(model, rows, { baseMargin: o.map(() => 0) }));
    assert.deepEqual(await predict(model, rows), expected);
    for (const table of [rows, { x, o }, matrix({ values: x, columnCount: 1, baseMargin: o })]) {
      assert.deepEqual(model.predict(table), expected);
    }
    assert.ok(Math.abs(model.explainRow(rows[9]).margin - expected[9]) < 1e-4);
    const { mean } = model.partialDependence([rows[9]], 'x', { grid: [rows[9].x] });
    assert.ok(Math.abs([mean].flat()[0] - expected[9]) < 1e-4);
    assert.deepEqual(await evaluate(model, rows), await evaluate(model, rows, { baseMargin: 'o' }));
    for (const table of [without('o'), { x }, matrix({ values: x, columnCount: 1 })]) {
      await refuses(() => model.predict(table), /"o", which was the baseMargin/);
      await refuses(() => predict(model, table), /"o", which was the baseMargin/);
    }
    await refuses(
      () => model.predict([rows[0], { x: 1 }]),
      /^Row 1, column "o": the baseMargin is missing/,
    );
  });

  test('a survival model remembers its bounds', async () => {
    const table = { x: [0, 0, 1, 1], from: [1, 1, 50, 60], to: [2, 2, 70, Infinity] };
    const bounds = { labelLower: 'from', labelUpper: 'to' };
    const model = await train(table, { ...bounds, params: { objective: 'survival:aft' } });
    assert.deepEqual(await evaluate(model, table), await evaluate(model, table, bounds));
  });
});

test('a column that was empty accepts any value, and can be learned from later', async () => {
  const empty = range(4, (row) => ({ a: row % 2, s: null, y: 2.5 * (row % 2) }));
  const filled = range(4, (row) => ({ a: 0, s: 'pq'[row % 2], y: 5 * (row % 2) }));
  for (const types of [{}, { s: 'category' }]) {
    const trained = await fit(empty, { types, validation: filled });
    assert.match(trained.warnings.join(), /"s" has no values/);
    const model = await reloaded(await fit(empty, { types }));
    const table = ['p', 3, true, new Date(0)].map((s) => ({ a: 1, s }));
    assertPredicts(model, table, [2.5, 2.5, 2.5, 2.5]);
    assert.deepEqual(await predict(model, table), model.predict(table));
    const further = await fit(filled, { model });
    assert.deepEqual(further.features[1].categories, ['p', 'q']);
    assertPredicts(further, filled, [0, 5, 0, 5]);
  }
});

test('mixed units get a warning, however late they come', async () => {
  const warnings = async (cells) => {
    const model = await fit(csv(`x,y\n${cells.map((x, row) => `${x},${row % 2}`).join('\n')}`));
    return model.warnings.join();
  };
  assert.match(await warnings(['$5', '€5', '£7']), /"x" mixes \$ with €/);
  assert.match(await warnings([...range(60_000, () => 5), '5%']), /"x" mixes percentages/);
  assert.doesNotMatch(await warnings(['$5', '6', '$7']), /mixes/);
  assert.doesNotMatch(await warnings(['5%', '0', 'NA']), /mixes/);
});

test('Model.load takes the number that meant missing, and save keeps it', async () => {
  const bytes = (await fit({ x: [0, 1, null], y: [1, 2, 9] })).save();
  assertPredicts(await Model.load(bytes), { x: [0, 1] }, [1, 2]);
  assertPredicts(await reloaded(await Model.load(bytes, { missing: 0 })), { x: [0, 1] }, [9, 2]);
  await refuses(() => Model.load(bytes, { missing: '0' }), /missing/, 'INVALID_OPTION');
});
