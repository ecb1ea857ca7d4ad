// Sources that misbehave: those that yield nothing, throw from a row, or miss a named key.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import * as flechette from '@uwdata/flechette';
import { csv, matrix, predict } from 'wasmboost';
import { assertSameModel, fit, inBatches, range, refuses } from './input.mjs';

const rows = range(20, (row) => ({ body_mass: row, x1: row % 3, week1: row % 5, y: row % 4 }));
const model = await fit(rows);

describe('a source that never has a row', () => {
  /** Each is given a function to call for every item, and one to call when it is closed. */
  const forever = (item) =>
    function* (onItem, onClose) {
      try {
        for (;;) yield (onItem(), item);
      } finally {
        onClose();
      }
    };
  const asynchronously = (start) =>
    async function* (...hooks) {
      yield* start(...hooks);
    };
  const sources = {
    'empty arrays': forever([]),
    'empty columns': forever({ x: [], y: [] }),
    'empty arrays, asynchronously': asynchronously(forever([])),
    'empty chunks': (...hooks) => csv(forever(new Uint8Array())(...hooks)),
    'empty texts, asynchronously': (...hooks) => csv(asynchronously(forever(''))(...hooks)),
  };
  for (const [name, start] of Object.entries(sources)) {
    test(`${name} leave the thread free, and stop on abort`, async () => {
      const controller = new AbortController();
      let timer;
      let source;
      // A timer that is set in the midst of reading fires only if reading gives way.
      const onItem = () => (timer ??= setTimeout(() => controller.abort(), 50));
      const closed = new Promise((resolve) => (source = start(onItem, resolve)));
      await assert.rejects(fit(source, { signal: controller.signal }), { name: 'AbortError' });
      await closed;
    });
  }

  test('empty batches among others change nothing', async () => {
    const batches = [[], ...inBatches(rows, 7), [], []].flatMap((batch) => [batch, []]);
    assertSameModel(await fit(batches.values()), model);
  });
});

describe('code of the caller that throws from a row', () => {
  const cause = new RangeError('no such value');
  const fail = () => {
    throw cause;
  };
  const throwing = (target, key) =>
    Object.defineProperty(target, key, { get: fail, enumerable: true });
  const traps = { get: fail, has: fail, ownKeys: fail, getPrototypeOf: fail };
  const arrow = flechette.tableFromArrays({ body_mass: ['1'], x1: [1], week1: [1], y: [1] });
  arrow.getChildAt(0).get = fail;
  const values = throwing([1, 2, 3], 1);
  const tables = {
    'a getter': [...rows, throwing({ ...rows[0] }, 'x1')],
    'a proxy as the first row': [new Proxy({}, traps), ...rows],
    'a proxy as the last row': [...rows, new Proxy({}, traps)],
    'a row of the array': throwing([...rows], 3),
    'a column': throwing({ body_mass: [1], week1: [1], y: [1] }, 'x1'),
    'a cell of a column': { body_mass: values, x1: [1, 2, 3], week1: [1, 2, 3], y: [1, 2, 3] },
    'a cell of a matrix': matrix({ values, columnCount: 3, label: [1] }),
    "Arrow's get": arrow,
  };
  for (const [name, table] of Object.entries(tables)) {
    test(`${name} is CALLBACK_FAILED, with its cause`, async () => {
      const label = table.format ? {} : { label: 'y' };
      const attempts = [
        () => fit(table),
        () => fit([table].values(), { label: undefined, ...label }),
        () => predict(model, table),
        () => model.predict(table),
      ];
      for (const attempt of attempts) {
        await assert.rejects(async () => attempt(), { code: 'CALLBACK_FAILED', cause });
      }
    });
  }
});

describe('a name in the options that no row object has', () => {
  test('is refused if it is nearly a key', async () => {
    for (const options of [{ ignore: ['Body Mass'] }, { types: { bdy_mass: 'category' } }]) {
      for (const source of [rows, rows.values(), inBatches(rows, 7)]) {
        await refuses(() => fit(source, options), /no column.*Did you mean "body_mass"/);
      }
    }
  });

  test('is allowed if it is far off, or another of a series', async () => {
    assertSameModel(await fit(rows, { ignore: ['comment', 'x2', 'week2', 'week12'] }), model);
  });

  test('may be a key of the last row alone', async () => {
    const late = [...rows.slice(0, -1), { ...rows.at(-1), body_mas: 1 }];
    assertSameModel(await fit(inBatches(late, 7), { ignore: ['body_mas'] }), model);
  });
});
