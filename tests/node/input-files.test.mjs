// An array of files is one source.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { csv, json, predict } from 'wasmboost';
import { parquet } from 'wasmboost/parquet';
import { runPython, temporaryFolder } from '../support/index.mjs';
import { assertSameModel, fit, mixedRows, refuses, streamOf } from './input.mjs';

const rows = mixedRows(200);
const expected = await fit(rows);

function csvText(part, delimiter = ',', names = Object.keys(part[0])) {
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  const cell = (value) =>
    typeof value === 'string' ? quoted(value) : (value?.toJSON?.() ?? value);
  const lines = part.map((row) => names.map((name) => cell(row[name])));
  return [names, ...lines].map((cells) => cells.join(delimiter)).join('\n');
}

const folder = temporaryFolder();
const script = new URL('write_parquet.py', import.meta.url);
await runPython(script, { args: [folder], input: rows.slice(50, 120) });
const [first, last] = [csvText(rows.slice(0, 50)), csvText(rows.slice(120), '\t')];
const middle = readFileSync(join(folder, 'snappy.parquet'));

test('files of any format, dialect and order of columns are read as one table', async () => {
  const reordered = csvText(rows.slice(50), ';', ['y', 'day', 'member', 'city', 'price']);
  const sources = {
    'one file': [csv(csvText(rows))],
    'two dialects': [csv(first), csv(reordered)],
    'two formats': [csv(first), parquet(middle), csv(last)],
    'JSON first': [json(JSON.stringify(rows.slice(0, 50))), parquet(middle), csv(last)],
    'an empty month': [csv(first), csv('price,city,member,day,y\n'), csv(reordered)],
  };
  for (const [name, source] of Object.entries(sources)) {
    assertSameModel(await fit(source), expected, name);
    assert.deepEqual(await predict(expected, source), expected.predict(rows), name);
  }
});

test('they are read twice only if each can be', async () => {
  class CountedBlob extends Blob {
    starts = 0;
    slice(start, end) {
      if (start === 0 && end >= this.size) this.starts++;
      return super.slice(start, end);
    }
  }
  for (const [input, passes] of [
    [last, 2],
    [streamOf([last]), 1],
  ]) {
    const counted = new CountedBlob([first]);
    const source = [csv(counted), parquet(middle), csv(input)];
    assertSameModel(await fit(source, { storage: { memoryLimit: 0 } }), expected);
    assert.equal(counted.starts, passes);
  }
});

test('an abort closes the file that is being read, and those that wait', async () => {
  const controller = new AbortController();
  const closings = [];
  const stalled = (pull) => {
    let stream;
    const closing = (cancel) =>
      (stream = new ReadableStream({ pull, cancel }, { highWaterMark: 0 }));
    closings.push(new Promise(closing));
    return csv(stream);
  };
  const source = [csv(first), stalled(() => controller.abort()), stalled(() => {})];
  await assert.rejects(fit(source, { signal: controller.signal }), { name: 'AbortError' });
  await Promise.all(closings);
});

test('an error says which file it is about', async () => {
  await refuses(() => fit([csv(first), parquet(middle.subarray(0, 99))]), /^File 2: The Parquet/);
  await refuses(() => fit([csv(first), csv('price,y\n1,2\n')]), /^File 2: .*no column "city"/);
});

test('an array holds files or rows', async () => {
  await refuses(() => fit([csv(first), rows[0]]), /item 1 is an object.*files or rows/);
  await refuses(() => fit([...rows, csv(first)]), /Item 200 is a file.*files or rows/);
  await refuses(() => fit([new Blob([first]), new Blob([last])]), /Wrap it in csv/);
  await refuses(() => expected.predict([csv(first)]), /is a file, not rows in memory/);
});
