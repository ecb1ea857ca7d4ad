import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { json, jsonl, train } from 'wasmboost';
import { evalPython, temporaryFolder } from '../support/index.mjs';
import { assertSameModel, columnsOf, fit, refuses } from './input.mjs';

const CITIES = ['Oslo', 'Zürich', '東京 🗼', 'say "hi"\n'];
/** More than are held before a list is taken for the table. */
const rows = Array.from({ length: 1200 }, (_, at) => ({
  price: at % 11 === 0 ? null : ((at * 37) % 101) / 4 - 5,
  city: CITIES[((at * at) % 7) % 4],
  member: at % 3 === 0,
  y: (at * 13) % 17,
}));
const few = rows.slice(0, 6);
const linesOf = (items, end = '\n') => items.map((row) => JSON.stringify(row) + end).join('');
const expected = await fit(rows);

async function preview(source) {
  const found = [];
  for await (const table of source) {
    const entries = Object.entries(table);
    entries[0][1].forEach((_, at) => {
      found.push(Object.fromEntries(entries.map(([name, cells]) => [name, cells[at]])));
    });
  }
  return found;
}

function* chunksOf(content, size) {
  const bytes = Buffer.from(content);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

const namesOf = (model) => model.features.map(({ name }) => name);

test('every kind of input gives the model of the rows', async () => {
  const text = JSON.stringify(rows, null, 1);
  const file = join(temporaryFolder(), 'rows.json');
  writeFileSync(file, text);
  const inputs = [
    text,
    Buffer.from(text),
    new Blob([gzipSync(text)]),
    pathToFileURL(file),
    new Response(text),
    chunksOf(text, 1001),
    Buffer.from(`\ufeff${text}`, 'utf16le'),
    linesOf(rows),
  ];
  for (const input of inputs) assertSameModel(await fit(json(input)), expected);
});

test('JSON Lines may have a byte-order mark, CRLF, blank lines and several gzip members', async () => {
  const parts = [
    `\ufeff${linesOf(rows.slice(0, 500), '\r\n\r\n')}`,
    linesOf(rows.slice(500)).trim(),
  ];
  const packed = Buffer.concat(parts.map((part) => gzipSync(part)));
  assertSameModel(await fit(jsonl(packed)), expected);
  assertSameModel(await fit(jsonl(chunksOf(packed, 1))), expected);
  await refuses(() => fit(jsonl(packed.subarray(0, -50))), /gzip.*cut short/);
});

test('the table is found in its wrapper, however long it is', async () => {
  const names = Object.keys(rows[0]);
  for (const table of [few, rows]) {
    const arrays = table.map(Object.values);
    const fields = names.map((name) => ({ name, type: 'any' }));
    const documents = [
      { data: table },
      { meta: { page: 1 }, tags: ['a', 'b'], result: { total: 2, items: table }, next: null },
      { fields: [...fields, ...fields], data: table, links: [{ rel: 'self' }] },
      [{ page: 1 }, table],
      { columns: names, rows: arrays },
      { data: arrays, fields },
      { range: 'A1:D9', values: [names, ...arrays] },
      columnsOf(table),
      { status: 'ok', hourly: columnsOf(table) },
      Object.fromEntries(table.map((row, at) => [`key ${at}`, row])),
    ];
    for (const document of documents) {
      const text = JSON.stringify(document);
      assert.deepEqual(await preview(json(text)), table, text.slice(0, 60));
    }
  }
});

test('every shape that pandas writes', async () => {
  const texts = await evalPython(
    `import json, sys, pandas as pd
frame = pd.DataFrame(json.load(sys.stdin))
shapes = ["columns", "index", "records", "split", "table", "values"]
numbers = frame[["price", "y"]].head(6).set_axis(["data", "y"], axis=1)
json.dump({
    **{shape: [part.to_json(orient=shape) for part in (frame.head(3), frame)] for shape in shapes},
    "numbers": [numbers.to_json(), numbers.to_json(orient="index")],
    "labelled": frame.head(3).set_axis(["a", "b", "c"]).to_json(),
}, sys.stdout)`,
    { input: rows },
  );
  const shapes = {
    columns: (row) => row,
    index: (row) => row,
    records: (row) => row,
    split: (row) => row,
    table: (row, index) => ({ index, ...row }),
    values: ({ price, city, member, y }) => ({ f0: price, f1: city, f2: member, f3: y }),
  };
  for (const [shape, rowOf] of Object.entries(shapes)) {
    assert.deepEqual(await preview(json(texts[shape][0])), rows.slice(0, 3).map(rowOf), shape);
    assert.deepEqual(await preview(json(texts[shape][1])), rows.map(rowOf), shape);
  }
  for (const text of texts.numbers) {
    assert.deepEqual(
      await preview(json(text)),
      few.map(({ price, y }) => ({ data: price, y })),
    );
  }
  assert.deepEqual(await preview(json(texts.labelled)), rows.slice(0, 3));
});

test('of two tables of like size, path chooses one', async () => {
  for (const table of [few, rows]) {
    const text = JSON.stringify({ sets: { train: table, test: table.slice(1) } });
    await refuses(() => preview(json(text)), /"sets.train", "sets.test".*path/);
    assert.deepEqual(await preview(json(text, { path: 'sets.test' })), table.slice(1));
    await refuses(
      () => preview(json(text, { path: 'test' })),
      /no table at "test"/,
      'INVALID_OPTION',
    );
  }
});

test('values are kept whole, wherever a chunk ends', async () => {
  const text = String.raw`[{"id": 12345678901234567891, "a": NaN, "b": -Infinity, "c": -1.5e-3,
    "d": "é\u00e9\ud83d\uddfc🗼\\", "__proto__": false, "list": [1, {"x": null}]}]`;
  const row = { id: 12345678901234567891n, a: NaN, b: -Infinity, c: -0.0015, d: 'éé🗼🗼\\' };
  for (let size = 1; size < 40; size++) {
    assert.deepEqual(await preview(json(chunksOf(text, size))), [
      { ...row, ['__proto__']: false, list: [1, { x: null }] },
    ]);
  }
});

test('columns keep the order of the file, though their names are years', async () => {
  const text = rows.map(
    ({ y }) => `{"b": ${y % 2}, "2021": ${y % 3}, "2020": ${y % 5}, "y": ${y}}`,
  );
  for (const input of [text.join('\n'), new Response(text.join('\n'))]) {
    assert.deepEqual(namesOf(await fit(jsonl(input))), ['b', '2021', '2020']);
  }
});

test('a key that first appears late is a column', async () => {
  const late = Array.from({ length: 12_000 }, (_, at) =>
    at < 11_000 ? { x: at % 7, y: 0 } : { x: at % 7, y: at % 5, coupon: at % 5 },
  );
  const model = await fit(jsonl(linesOf(late)));
  assert.deepEqual(namesOf(model), ['x', 'coupon']);
  assertSameModel(model, await fit(late));
});

test('errors name their line', async () => {
  const cases = [
    [jsonl('{"a": 1}\r\n\r\n{"a": 2\r\n{"a": 3}\r\n'), 3, /row that starts on line 3/],
    [jsonl('{"a": 1}\n7\n'), 2, /is 7, not an object/],
    [jsonl('[{"a": 1}, {"a": 2}]\n'), 1, /with json\(\)/],
    [json('[\n{"a": 1},\n{"a": tru}]'), 3, /"tru" stands where a value should be/],
    [json('[\n{"a": 1.}]'), 2, /"1\." stands where/],
    [json('[\n{"a": 1 "b": 2}]'), 2, /where a comma should be/],
    [json('[\n{"a": "open},\n{"a": 2}]'), 2, /string is not closed/],
    [json(`[${linesOf(rows, ',\n')}{"price": 1`), 1201, /cut short/],
    [json('a,b\n1,2\n'), 1, /"a" stands where a value/],
  ];
  for (const [source, line, message] of cases) {
    await assert.rejects(preview(source), { code: 'INVALID_DATA', line, message });
  }
  await refuses(() => preview(json('[1, 2]')), /no table/);
  await refuses(() => preview(json('{"a": [1, 2], "b": [1]}')), /equal length/);
  await refuses(() => preview(json(Uint8Array.of(0x89, 0x50))), /not UTF-8/);
  await refuses(() => preview(json('['.repeat(1e6))), /levels/, 'LIMIT_EXCEEDED');
  assert.throws(() => json('rows.json'), { code: 'INVALID_OPTION', message: /pass a URL/ });
  const once = json(new Response('[{"a": 1}]'));
  await preview(once);
  await refuses(() => preview(once), /read already/);
});

test('rows come from a wrapped list that never ends, and an abort closes it', async () => {
  const controller = new AbortController();
  let onClosed;
  const closed = new Promise((resolve) => (onClosed = resolve));
  function* endless() {
    try {
      yield '{"data": [';
      for (;;) yield linesOf(rows, ',');
    } finally {
      onClosed();
    }
  }
  const onProgress = (status) => status.rows > 0 && controller.abort();
  const options = { label: 'y', signal: controller.signal, onProgress };
  await assert.rejects(train(json(endless()), options), { name: 'AbortError' });
  await closed;
});

test('an abort cancels a stream that stalls, or that was never begun', async () => {
  for (const isBegun of [true, false]) {
    const controller = new AbortController();
    if (!isBegun) controller.abort();
    await new Promise((cancel, reject) => {
      const stream = new ReadableStream(
        { pull: () => controller.abort(), cancel },
        { highWaterMark: 0 },
      );
      const training = train(jsonl(stream), { label: 'y', signal: controller.signal });
      assert.rejects(training, { name: 'AbortError' }).catch(reject);
    });
  }
});
