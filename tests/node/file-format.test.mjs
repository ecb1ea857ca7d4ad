import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { fileFormat } from 'wasmboost';

const fixture = (path) => readFileSync(new URL(`../${path}`, import.meta.url));
const ROWS = JSON.stringify(Array.from({ length: 5000 }, (_, at) => ({ x: Math.sin(at) })));

test('a format is told by the first bytes, whatever the name says', async () => {
  const cases = [
    ['csv', 'PAR1,PK\n1,2\n'],
    ['csv', 'tree,version\n1,2\n'],
    ['csv', '[kg],[m]\n1,2\n'],
    ['csv', ''],
    ['csv', gzipSync('a,b\n1,2\n')],
    ['csv', Buffer.from('1f8b0000', 'hex')],
    ['json', ROWS],
    ['json', gzipSync(ROWS)],
    ['json', gzipSync(ROWS).subarray(0, 1024)],
    ['json', Buffer.from(`\ufeff${ROWS}`, 'utf16le')],
    ['json', '{"learner": "Ada"}\n{"learner": "Bo"}\n'],
    ['parquet', 'PAR1\x15\0'],
    ['arrow', 'ARROW1\0\0'],
    ['xlsx', fixture('demo/fixtures/cars-de.xlsx')],
    ['xlsx', Buffer.from('d0cf11e0a1b11ae1', 'hex')],
    ['model', Buffer.from('800495', 'hex')],
    ...['wasmboost-1.ubj', 'wasmboost-2.json', 'small-lightgbm.txt', 'small-lightgbm.json']
      .concat('small-catboost.json')
      .map((name) => ['model', fixture(`models/fixtures/${name}`)]),
  ];
  const found = cases.map(([, content]) => fileFormat(new File([content], 'table.csv')));
  assert.deepEqual(
    await Promise.all(found),
    cases.map(([format]) => format),
  );
});

test('a name tells JSON Lines from JSON, and is not needed', async () => {
  assert.equal(await fileFormat(new File(['[1]\n[2]\n'], 'rows.ndjson')), 'jsonl');
  assert.equal(await fileFormat(new Blob([ROWS])), 'json');
  await assert.rejects(fileFormat('rows.csv'), { code: 'INVALID_OPTION' });
});
