import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { csvParse } from 'd3-dsv';
import Papa from 'papaparse';
import { csv, predict } from 'wasmboost';
import { serve, temporaryFolder } from '../support/index.mjs';
import { assertSameModel, fit, inBatches, mixedRows, range, refuses, streamOf } from './input.mjs';

const rows = mixedRows(60);
const expected = await fit(rows);

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const local = (locale, options) => (value) =>
  value.toLocaleString(locale, { timeZone: 'UTC', ...options });

/** The rows as a file, with any column written in its own way. */
function write({ delimiter = ',', end = '\n', blank = '', pad = '', ...formats } = {}) {
  formats.day ??= (day) => day.toISOString().slice(0, 10);
  const line = (cells) => {
    const safe = cells.map((cell) =>
      cell.includes(delimiter) || cell.includes('"') ? quoted(cell) : cell,
    );
    return safe.map((cell) => pad + cell + pad).join(delimiter) + end;
  };
  const cell = ([name, value]) => (value === null ? blank : (formats[name] ?? String)(value));
  return (
    line(Object.keys(rows[0])) + rows.map((row) => line(Object.entries(row).map(cell))).join('')
  );
}

const clean = write();
const euros = write({
  delimiter: ';',
  price: local('de-DE', { style: 'currency', currency: 'EUR' }),
});
const windows1252 = Buffer.from(euros.replaceAll('€', '\x80'), 'latin1');
const utf16 = Buffer.from(`\ufeff${clean}`, 'utf16le');
const byteByByte = (bytes) => streamOf(inBatches(new Uint8Array(bytes), 1));

async function preview(input, options) {
  const tables = [];
  for await (const table of csv(input, options)) tables.push(table);
  assert.equal(tables.length, 1);
  return tables[0];
}

describe('a file gives the model of its clean twin', () => {
  const twins = {
    text: clean,
    bytes: new TextEncoder().encode(clean).buffer,
    Blob: new Blob([clean]),
    Response: new Response(clean),
    'single bytes': byteByByte(Buffer.from(clean)),
    'a stream of text': inBatches(clean, 7),
    tabs: write({ delimiter: '\t' }),
    bars: write({ delimiter: '|' }),
    'decimal commas': write({ delimiter: ';', price: local('de-DE', { useGrouping: false }) }),
    'quoted decimal commas': write({ price: local('fr-FR') }),
    dollars: write({
      price: local('en-US', { style: 'currency', currency: 'USD', currencySign: 'accounting' }),
    }),
    percentages: write({ price: local('en-US', { style: 'percent', useGrouping: false }) }),
    CRLF: write({ end: '\r\n' }),
    CR: write({ end: '\r' }),
    'no last line end': clean.trimEnd(),
    'a byte-order mark': Buffer.from(`\ufeff${clean}`),
    'UTF-16LE': byteByByte(utf16),
    'UTF-16BE with no mark': Buffer.from(clean, 'utf16le').swap16(),
    'Windows-1252': byteByByte(windows1252),
    gzip: byteByByte(gzipSync(utf16)),
    'gzip of two members': Buffer.concat([gzipSync(clean.slice(0, 99)), gzipSync(clean.slice(99))]),
    'a wrong charset': new Response(clean, {
      headers: { 'Content-Type': 'text/csv; charset=ISO-8859-1' },
    }),
    'units, a repeated header and a note': `${clean.replace(/.*\n/, '$&EUR,,yes/no,UTC,points\n$&')}\nSource: a survey\n`,
    'backslashes before quotes': clean.replaceAll('""', '\\"'),
    'a sep= line': `sep=^\r\n${write({ delimiter: '^' })}`,
    titles: `Sales, by "city\nExported:,today,,,\n\n${clean}`,
    'blank rows': `\n${write({ end: '\n\n,,,,\n  \n' })}`,
    spaces: write({ pad: ' ' }),
    'a delimiter at the end of each line': write({ end: ',\n' }),
    ...Object.fromEntries(
      ['NA', 'N/A', 'null', '#N/A', '?', '-', 'NaN'].map((blank) => [blank, write({ blank })]),
    ),
    'booleans in any case': write({ member: (truth) => (truth ? 'TRUE' : 'False') }),
    'American dates': write({ day: local('en-US') }),
    'British dates': write({ day: local('en-GB') }),
    'German dates': write({ day: local('de-DE', { dateStyle: 'short' }) }),
    'month names': write({ day: local('en-US', { dateStyle: 'long' }) }),
  };
  for (const [name, input] of Object.entries(twins)) {
    test(name, async () => {
      const model = await fit(csv(input));
      // The saved bytes may differ, since a model keeps its decimal marks and date orders.
      assert.deepEqual(model.features, expected.features);
      assert.deepEqual(model.predict(rows), expected.predict(rows));
    });
  }

  test('a file too large for a raw copy is read twice', async () => {
    let readings = 0;
    const file = new Blob([clean]);
    file.slice = (start, end) => {
      readings += start === 0 && end >= file.size;
      return new Blob([clean]).slice(start, end);
    };
    assertSameModel(await fit(csv(file)), expected);
    assert.equal(readings, 1);
    assertSameModel(await fit(csv(file), { storage: { memoryLimit: clean.length } }), expected);
    assert.equal(readings, 3);
  });

  test('no header', async () => {
    const body = clean.slice(clean.indexOf('\n') + 1);
    assertSameModel(await fit(csv(body, { header: Object.keys(rows[0]) })), expected);
    await refuses(() => fit(csv(body)), /no column "y".*f0 to f4.*header option/);
    const model = await fit(csv(body), { label: 'f4' });
    assert.deepEqual(await predict(model, csv(body)), expected.predict(rows));
  });

  test('rows from d3 and Papa Parse', async () => {
    assertSameModel(await fit(csvParse(clean)), expected);
    const { data } = Papa.parse(clean, { header: true, dynamicTyping: true, skipEmptyLines: true });
    assertSameModel(await fit(data), expected);
  });

  test('URLs', async (context) => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'rows.csv'), clean);
    const server = await serve({ folder });
    context.after(() => server.close());
    for (const base of [server.url, pathToFileURL(`${folder}/`)]) {
      assertSameModel(await fit(csv(new URL('rows.csv', base))), expected);
      await refuses(() => fit(csv(new URL('absent.csv', base))), /absent\.csv/, 'FETCH_FAILED');
    }
  });
});

describe('an encoding', () => {
  const koi8 = Buffer.from('x,y\n\xc4\xc1,1\n', 'latin1');

  test('may be named', async () => {
    assert.deepEqual((await preview(koi8, { encoding: 'koi8-r' })).x, ['да']);
    await refuses(() => preview(koi8, { encoding: 'koi9' }), /koi9.*encoding/, 'INVALID_OPTION');
  });

  test('comes from a response', async () => {
    const headers = { 'Content-Type': 'text/csv; charset="KOI8-R"' };
    assert.deepEqual((await preview(new Response(koi8, { headers }))).x, ['да']);
  });

  test('does not apply to text', async () => {
    const units = 'x,y\né😀,1\n'.split('');
    assert.deepEqual((await preview(units, { encoding: 'koi8-r' })).x, ['é😀']);
  });
});

describe('a preview has typed columns', () => {
  test('of every kind', async () => {
    const text = 'zip,n,ok,at,note\n007,1.5,true,2024-01-31 10:00,"a\r\nb"\n123,NA,FALSE,,None\n';
    assert.deepEqual(await preview(text), {
      zip: ['007', '123'],
      n: [1.5, null],
      ok: [true, false],
      at: [new Date('2024-01-31T10:00Z'), null],
      note: ['a\nb', 'None'],
    });
  });

  test('as declared', async () => {
    assert.deepEqual(await preview('a\n1.50\n', { types: { a: 'category' } }), { a: ['1.50'] });
  });

  test('with a name for each', async () => {
    const names = Object.keys(await preview(',a,a,a_2,__proto__\n1,2,3,4,5\n'));
    assert.deepEqual(names, ['column_1', 'a', 'a_3', 'a_2', '__proto__']);
    assert.deepEqual(await preview('land,2023,2024\nPeru,5,6\n'), {
      land: ['Peru'],
      2023: [5],
      2024: [6],
    });
  });
});

describe('an option settles an ambiguous file', () => {
  const cases = [
    ['x,y\n01/02/2024,1\n', { dateOrder: 'dmy' }, new Date('2024-02-01')],
    ['x,y\n"1,234",1\n', { decimal: ',' }, 1.234],
    ['x;y\n1.234;1\n', { decimal: '.' }, 1.234],
    ['x\ty\n"5"\t1\n', { quote: false }, '"5"'],
  ];
  for (const [text, options, value] of cases) {
    test(JSON.stringify(text), async () => {
      assert.deepEqual((await preview(text, options)).x, [value]);
    });
  }

  test('and an error names it', () =>
    refuses(() => fit(csv(cases[0][0])), /^Line 2, column "x".*dateOrder/));
});

describe('a fault names its line', () => {
  const deep = (line) => `x,y\n${range(40_000, (row) => `${row},1\n`).join('')}${line}\n5,1\n`;
  const cases = [
    [deep('1,2,3'), /^Line 40002 has 3 cells/],

    ['x,y\n13/01/2024,1\n14/01/2024,1\n01/15/2024,1\n', /^Line 4, column "x".*disagrees/],
    ['x,y\n1,2,3\n4,5,6\n', /^Line 2 has 3 cells/],
    ['x,y\n', /no rows/],
    [Buffer.from('PK\x03\x04...'), /Excel.*xlsx\(\)/],
    ['[{"x": 1},\n{"x": 2}]', /JSON.*json\(\)/],
    [gzipSync(clean).subarray(0, 200), /gzip/],
    [Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), /picture, not a table/],
  ];
  for (const [input, message] of cases)
    test(message.source, () => refuses(() => fit(csv(input)), message));

  for (const line of ['oops,1', '1', '"1,2', 'x,y']) {
    test(`${line}, in a strict reading`, () =>
      assert.rejects(fit(csv(deep(line)), { strict: true }), {
        code: 'INVALID_DATA',
        line: 40_002,
      }));
  }

  test('an endless cell hits the limit', async () => {
    function* endless(start) {
      yield start;
      for (;;) yield 'x'.repeat(1 << 16);
    }
    for (const start of ['x,y\n1,"', 'x,y\n1,', '']) {
      await refuses(() => fit(csv(endless(start))), /bytes/, 'LIMIT_EXCEEDED');
    }
  });

  test('a path is not a file', () => refuses(() => csv('data.csv'), /URL/, 'INVALID_OPTION'));
});

test("prediction reads a file by the model's types", async () => {
  const model = await fit(csv('zip,n,y\n007,1,1\n12,2,5\n1.50,3,9\n'), { features: ['zip'] });
  assert.deepEqual(
    await predict(model, csv('zip\n12\n1.50\n')),
    model.predict({ zip: [12, '1.50'] }),
  );
  const numeric = await fit({ n: [1, 7], y: [1, 5] });
  assert.deepEqual(await predict(numeric, csv('n\n007\n')), numeric.predict({ n: [7] }));
  await refuses(
    () => predict(numeric, csv('n\nseven\n')),
    /^Line 2, column "n": "seven" is not a number/,
  );
});
