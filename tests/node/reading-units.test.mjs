// Amounts keep their meaning, whatever unit or sign they are written with.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { autoTrain, csv, evaluate, inspect, Model, predict } from 'wasmboost';
import { assertPredicts, fit, range, refuses } from './input.mjs';

const file = (cells) => csv(`x,y\n${cells.map((cell, row) => `"${cell}",${row}\n`).join('')}`);
const trained = async (cells) => Model.load((await fit(file(cells))).save());

async function read(cells) {
  const { columns, preview } = await inspect(file(cells), { label: 'y' });
  return [columns[0].type, columns[0].unit, ...preview.map(({ x }) => x)];
}

/** What a model gives for these cells, on the caller's thread and on the engine alike. */
async function score(model, cells) {
  const told = [];
  const onWarning = (warning) => told.push(warning.message ?? warning);
  const values = model.predict({ x: cells }, { onWarning });
  assert.deepEqual(await predict(model, file(cells), { onWarning }), values);
  return { values, told: told.join('\n') };
}

describe('a unit of measure', () => {
  test('leaves a column of numbers, in its commonest unit', async () => {
    for (const [cells, expected] of [
      [
        ['40.5 kg', '38 kg', '41KG', '500 g', '39', 'NA'],
        ['kg', 40.5, 38, 41, 0.5, 39, null],
      ],
      [
        ['1.250 kg', '2,5 kg'],
        ['kg', 1250, 2.5],
      ],
      [
        ['2 years', '1 year', '3 years', '6 months'],
        ['years', 2, 1, 3, 0.5],
      ],
      [
        ['-3 °C', '1e1 °C'],
        ['°C', -3, 10],
      ],
      [
        ['$15/hr', '$9.50/hr'],
        ['/hr', 15, 9.5],
      ],
      [
        ['74 bhp', '<90 bhp'],
        ['bhp', 74, 90],
      ],
    ]) {
      assert.deepEqual(await read(cells), ['number', ...expected]);
    }
  });

  test('is not seen in codes, ranks, multiples or unlike quantities', async () => {
    for (const cells of [
      ['12B', '14B'],
      ['4th', '5th'],
      ['5k', '12k'],
      ['5 kg', '6 kg', '7 cm'],
      ['2-3 kg', '4-5 kg'],
      ['2 beds', '3 beds', 'Studio', 'Studio'],
    ]) {
      assert.deepEqual(await read(cells), ['category', undefined, ...cells]);
    }
  });

  test('is kept by the model, which converts or reports any other', async () => {
    const model = await trained(['1 kg', '2 kg', '40 kg']);
    assertPredicts(model, { x: ['1.5 kg', '2000 g', '100 lbs', 2, '40'] }, [0, 1, 2, 1, 2]);
    assert.match((await score(model, ['1 kg', '2 kg', '3 cm'])).told, /"3 cm" is not a number/);
  });

  test('makes a label a number, unless there are few', async () => {
    const table = { x: range(12, (row) => row), y: range(12, (row) => `${row} kg`) };
    const model = await fit(table);
    assert.equal(model.objective, 'reg:squarederror');
    const scores = await evaluate(model, { ...table, y: table.x });
    const grams = { ...table, y: range(12, (row) => `${1000 * row} g`) };
    assert.deepEqual(await evaluate(model, table), scores);
    assert.deepEqual(await evaluate(await Model.load(model.save()), grams), scores);
    const terms = ['36 months', '60 months'];
    assert.deepEqual((await fit({ x: [1, 2], y: terms })).classes, terms);
  });
});

describe('a percent sign', () => {
  const numbers = range(40, (row) => 10 + 2 * row);
  const percentages = numbers.map((number) => `${number}%`);

  test('that training had is not needed', async () => {
    const auto = await autoTrain(file(percentages), { label: 'y', effort: 'quick' });
    for (const model of [await trained(percentages), auto]) {
      const expected = await score(model, ['20%', '50%', '80%']);
      assert.equal(new Set(expected.values).size, 3);
      assert.deepEqual(await score(model, [0.2, '0.5', 0.8]), expected);
      const { values, told } = await score(model, [20, '50', '80%']);
      assert.deepEqual(values, expected.values);
      assert.match(told, /"20" has no percent sign.* 2 such cells were read as percentages/);
      await refuses(() => predict(model, file([50]), { strict: true }), /no percent sign/);
    }
  });

  test('that training lacked is dropped, unless it had fractions', async () => {
    const model = await trained(numbers);
    const { values, told } = await score(model, ['20%', '50 %']);
    assert.deepEqual(values, model.predict({ x: [20, 50] }));
    assert.match(told, /"20%" has a percent sign/);
    const fractions = await trained(numbers.map((number) => number / 100));
    assert.deepEqual(await score(fractions, ['20%', '50%']), await score(fractions, [0.2, 0.5]));
  });
});
