import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { inspect, predict, predictBatches } from 'wasmboost';
import { parquet } from 'wasmboost/parquet';
import { runPython, temporaryFolder } from '../support/index.mjs';
import { assertSameModel, columnsOf, fit, inBatches, mixedRows, refuses } from './input.mjs';

const DAY_MS = 86_400_000;

const rows = mixedRows(200);
const expected = await fit(rows);

const TYPES = {
  price: flechette.float64(),
  city: flechette.dictionary(flechette.utf8()),
  member: flechette.bool(),
  day: flechette.timestamp(flechette.TimeUnit.MICROSECOND),
  y: flechette.int64(),
};

/** Each batch has a dictionary of its own. */
function ipc(batch, types) {
  const table = flechette.tableFromArrays(columnsOf(batch), { types: { ...TYPES, ...types } });
  return flechette.tableToIPC(table, { format: 'stream' });
}

async function openDuckDb() {
  const require = createRequire(import.meta.url);
  const duckdb = require('@duckdb/duckdb-wasm/dist/duckdb-node-blocking.cjs');
  const bundle = (name) => ({
    mainModule: require.resolve(`@duckdb/duckdb-wasm/dist/duckdb-${name}.wasm`),
  });
  const bundles = { mvp: bundle('mvp'), eh: bundle('eh') };
  const database = await duckdb.createDuckDB(bundles, new duckdb.VoidLogger(), duckdb.NODE_RUNTIME);
  await database.instantiate();
  return database.connect();
}

/** The cells of a table as the engine received them. */
async function received(table, keep) {
  const model = await fit({ x: [1, 2], y: [1, 2] });
  for await (const { kept } of predictBatches(model, table, { keep })) return kept;
}

/** Each column's type, and then its cells as they are read. */
async function found(source) {
  const { columns, preview } = await inspect(source);
  const cellsOf = (name) => preview.map((row) => row[name]);
  return Object.fromEntries(columns.map(({ name, type }) => [name, [type, ...cellsOf(name)]]));
}

test('apache-arrow and flechette tables, batches and slices', async () => {
  const parts = (read) => [...inBatches(rows, 33, (batch) => read(ipc(batch)))];
  const joined = new arrow.Table(parts(arrow.tableFromIPC).flatMap(({ batches }) => batches));
  const padded = arrow.tableFromIPC(ipc([...rows.slice(-13), ...rows, ...rows.slice(0, 5)]));
  const tables = {
    'apache-arrow, many batches': joined,
    'apache-arrow, a slice': padded.slice(13, 213),
    'apache-arrow, a record batch': arrow.tableFromIPC(ipc(rows)).batches[0],
    flechette: flechette.tableFromIPC(ipc(rows, { day: flechette.dateDay() })),
    'flechette, with options': flechette.tableFromIPC(
      ipc(rows, { day: flechette.dateMillisecond() }),
      { useBigInt: true, useDate: true },
    ),
  };
  for (const [name, table] of Object.entries(tables)) {
    assertSameModel(await fit(table), expected, name);
    assert.deepEqual(expected.predict(table), expected.predict(rows), name);
  }
  assertSameModel(await fit(parts(flechette.tableFromIPC).values()), expected);
  assertSameModel(await fit(arrow.RecordBatchReader.from(ipc(rows))), expected);
});

test('wide integers, decimals and half floats keep their values', async () => {
  const columns = {
    x: [1, 2, 3],
    big: [2n ** 62n + 1n, null, -5n],
    money: [-12.25, 0.5, null],
    half: [1.5, null, -2],
  };
  const types = {
    x: flechette.uint8(),
    big: flechette.int64(),
    money: flechette.decimal(20, 2),
    half: flechette.float16(),
  };
  const bytes = flechette.tableToIPC(flechette.tableFromArrays(columns, { types }), {});
  for (const read of [arrow.tableFromIPC, flechette.tableFromIPC]) {
    const kept = await received(read(bytes), Object.keys(columns));
    assert.deepEqual(kept, { ...columns, big: ['4611686018427387905', null, -5] });
  }
});

test('DuckDB results', async () => {
  const connection = await openDuckDb();
  const tuple = ({ price, city, member, day, y }) =>
    `(${price?.toFixed(2) ?? null}, '${city}', ${member}, '${day.toISOString().slice(0, 10)}', ${y})`;
  const select = (dayType) =>
    `SELECT price::DECIMAL(9, 2) price, city, member, d::${dayType} "day", y::HUGEINT y
     FROM (VALUES ${rows.map(tuple)}) t(price, city, member, d, y)`;
  for (const type of ['DATE', 'TIMESTAMP', 'TIMESTAMP_S', 'TIMESTAMP_NS']) {
    assertSameModel(await fit(connection.query(select(type))), expected, type);
  }
  assertSameModel(await fit(await connection.send(select('DATE'))), expected);

  const spans = connection.query(
    `SELECT to_months(i) + to_days(i) + to_milliseconds(1500) span, TIME '01:02:03' clock
     FROM (VALUES (0), (1), (NULL), (2)) t(i)`,
  );
  const span = [1_500, 31 * DAY_MS + 1_500, null, 62 * DAY_MS + 1_500];
  const clock = Array(4).fill(3_723_000);
  assert.deepEqual(await found(spans), { span: ['time', ...span], clock: ['time', ...clock] });
  assert.deepEqual((await found(spans.slice(1))).span, ['time', ...span.slice(1)]);
  connection.close();
});

// DuckDB 2.0.1 wrote it, from INTERVAL '1 month 1 day 1.5 seconds' and NULL. pyarrow cannot.
test("DuckDB's INTERVAL in Parquet", async () => {
  const file = new URL('fixtures/duckdb-interval.parquet', import.meta.url);
  assert.deepEqual(await found(parquet(file)), { span: ['time', 31 * DAY_MS + 1_500, null] });
});

test('Parquet files of every codec', async () => {
  const folder = temporaryFolder();
  const script = new URL('write_parquet.py', import.meta.url);
  for (const codec of await runPython(script, { args: [folder], input: rows })) {
    const url = pathToFileURL(join(folder, `${codec}.parquet`));
    assertSameModel(await fit(parquet(url)), expected, codec);
  }
  const bytes = readFileSync(join(folder, 'snappy.parquet'));
  for (const input of [bytes, new Blob([bytes]), new Response(bytes)]) {
    assertSameModel(await fit(parquet(input)), expected);
  }
  const lengths = [];
  for await (const { city } of parquet(bytes)) lengths.push(city.length);
  assert.deepEqual(lengths, [70, 70, 60]);
  await refuses(() => fit(parquet(bytes.subarray(0, -9))), /Parquet file cannot be read/);
});

const declared = temporaryFolder();
await runPython(new URL('write_columnar.py', import.meta.url), { args: [declared] });
const written = (name) => readFileSync(join(declared, name));

const READERS = {
  Parquet: (name) => parquet(written(`${name}.parquet`)),
  'apache-arrow': (name) => arrow.tableFromIPC(written(`${name}.arrow`)),
  flechette: (name) => flechette.tableFromIPC(written(`${name}.arrow`)),
};

for (const [reader, open] of Object.entries(READERS)) {
  describe(`what a schema declares, through ${reader}`, () => {
    test("pandas' categories are categories, and its index is no feature", async () => {
      const { zone, grade } = await found(open('pandas'));
      assert.deepEqual(zone, ['category', '30', '10', null]);
      assert.deepEqual(grade, ['category', '', 'a', null]);
      const { columns } = await inspect(open('pandas'));
      const unused = columns.filter(({ used }) => !used).map(({ name }) => name);
      assert.deepEqual(unused, ['__index_level_0__']);
    });

    test('durations and times of day are milliseconds, whatever their unit', async () => {
      const columns = await found(open('times'));
      for (const unit of ['s', 'ms', 'us', 'ns']) {
        assert.deepEqual(columns[`duration_${unit}`], ['time', 90_000, null, -2_000], unit);
        assert.deepEqual(columns[`time_${unit}`], ['time', 3_723_000, null, 0], unit);
      }
      assert.deepEqual(columns.instant, ['date', new Date(1), null, new Date(-1)]);
    });

    test('dictionaries of dates, decimals and durations give their values', async () => {
      assert.deepEqual(await found(open('dictionaries')), {
        day: ['date', new Date('2024-03-01'), null, new Date('1969-12-31')],
        money: ['number', -12.25, null, 0.1],
        wait: ['time', 2_000, null, 2_000],
        zone: ['category', '30', null, '10'],
      });
    });

    test('lists, structs and binary are left out with a warning', async () => {
      const model = await fit(open('nested'));
      assert.deepEqual(
        model.features.map(({ name }) => name),
        ['x'],
      );
      for (const name of ['list', 'struct', 'map', 'binary', 'fixed']) {
        assert.ok(model.warnings.join().includes(`"${name}"`), name);
      }
    });

    test('scoring finds a column under another spelling', async () => {
      const model = await fit({ X: [1, 2, 3], y: [5, 7, 9] });
      assert.deepEqual(await predict(model, open('nested')), model.predict({ X: [1, 2, 3] }));
    });
  });
}

test('bytes of no declared type are text if they are UTF-8', async () => {
  const { columns } = await inspect(parquet(written('bare.parquet')));
  assert.deepEqual(columns[0].examples, ['Zürich']);
  assert.deepEqual(
    columns.map(({ used }) => used),
    [true, false],
  );
});
