import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { strToU8, zipSync } from 'fflate';
import { train } from 'wasmboost';
import { listSheets, xlsx } from 'wasmboost/xlsx';
import { evalPython, runPython, temporaryFolder } from '../support/index.mjs';
import { assertSameModel, fit, refuses } from './input.mjs';

// Its clocks skip 02:30 on 31 March 2024.
process.env.TZ = 'Europe/Berlin';

const rows = Array.from({ length: 1200 }, (_, at) => ({
  price: at % 11 === 0 ? null : 1 + (2 * ((at * 37) % 101) + 1) / 8,
  city: ['Oslo', 'Zürich, "old" town', '東京', 'A & <B>'][((at * at) % 7) % 4],
  member: at % 3 === 0,
  day: new Date(Date.UTC(2024, 0, 1 + (at % 53))).toISOString().slice(0, 10),
  y: (at * 13) % 17,
}));
const folder = temporaryFolder();
await runPython(new URL('write_xlsx.py', import.meta.url), { args: [folder], input: rows });
const shop = readFileSync(join(folder, 'shop.xlsx'));

/** A workbook of one sheet. Style `n + 1` has `formats[n]`: a pattern or a built-in id. */
function workbook(sheet, { formats = [], strings = [], properties = '', level = 6 } = {}) {
  const link = (kind, target) => `<Relationship Id="${kind}" Type="x/${kind}" Target="${target}"/>`;
  const idOf = (format, at) => (typeof format === 'number' ? format : 200 + at);
  const patterns = formats.map((it, at) => `<numFmt numFmtId="${200 + at}" formatCode='${it}'/>`);
  const styles = formats.map((it, at) => `<xf numFmtId="${idOf(it, at)}"/>`);
  const parts = {
    '_rels/.rels': `<r>${link('officeDocument', 'book/main.xml')}</r>`,
    'book/_rels/main.xml.rels': `<r>${link('worksheet', '/book/Sheet.xml')}
      ${link('styles', '../styles.xml')}${link('sharedStrings', 'strings.xml')}</r>`,
    'book/main.xml': `<x:workbook><x:workbookPr ${properties}/>
      <x:sheets><x:sheet name="One" r:id="worksheet"/></x:sheets></x:workbook>`,
    'styles.xml': `<s><numFmts>${patterns.join('')}</numFmts><cellStyleXfs><xf/></cellStyleXfs>
      <cellXfs><xf/>${styles.join('')}</cellXfs><dxf><numFmt numFmtId="200" formatCode="0"/></dxf></s>`,
    'book/strings.xml': `<sst>${strings.map((it) => `<si>${it}</si>`).join('')}</sst>`,
    'book/sheet.xml': `<worksheet>${sheet}</worksheet>`,
  };
  const entries = Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]);
  return zipSync(Object.fromEntries(entries), { level });
}

const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
const number = (value, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
const data = (...lines) => `<sheetData><row>${lines.join('</row><row>')}</row></sheetData>`;

async function firstTable(source) {
  for await (const table of source) return table;
}

/** The text that the engine gets for each cell. */
async function spellings(cells, settings) {
  const sheet = data(text('n') + text('cell'), ...cells.map((cell, at) => number(at) + cell));
  const options = { header: true, skipLines: 0, types: { cell: 'category' } };
  return (await firstTable(xlsx(workbook(sheet, settings), options))).cell;
}

test('the first visible table, under its title, gives the model of the rows', async () => {
  const expected = await fit(rows);
  const url = pathToFileURL(join(folder, 'shop.xlsx'));
  for (const input of [
    shop,
    new Blob([shop]),
    url,
    new Response(shop),
    new Blob([shop]).stream(),
  ]) {
    assertSameModel(await fit(xlsx(input)), expected);
  }
});

test('sheets are listed, and chosen by name or index', async () => {
  assert.deepEqual(await listSheets(shop), [
    { name: 'Cover', hidden: false, isDefault: false },
    { name: 'Old', hidden: true, isDefault: false },
    { name: 'Orders', hidden: false, isDefault: true },
  ]);
  for (const sheet of ['Old', 'old', 1]) {
    assert.deepEqual(await firstTable(xlsx(shop, { sheet })), { a: [1, 4], b: [2, 5], c: [3, 6] });
  }
  for (const sheet of ['Order', 'Chart', 3]) {
    await refuses(
      () => fit(xlsx(shop, { sheet })),
      /are "Cover", "Old", "Orders"/,
      'INVALID_OPTION',
    );
  }
  assert.throws(() => xlsx(shop, { sheets: 1 }), { code: 'INVALID_OPTION', message: /"sheet"/ });
  assert.throws(() => xlsx('shop.xlsx'), { code: 'INVALID_OPTION' });
});

test('dates and times are the same as serials and as ISO cells, in any time zone', async () => {
  for (const name of ['serial', 'iso']) {
    const file = readFileSync(join(folder, `${name}.xlsx`));
    assert.deepEqual(
      await firstTable(xlsx(file, { types: { clock: 'category', lap: 'category' } })),
      {
        day: [new Date('2024-03-31')],
        moment: [new Date('2024-03-31T02:30Z')],
        clock: ['19:05:00'],
        lap: ['27:15:03.5'],
      },
    );
  }
});

test('a format says what a number is', async () => {
  const cases = [
    ['yyyymmdd', 45366, '2024-03-15'],
    ['[$-F800]dddd\\,\\ mmmm\\ dd', 45366.99999999999, '2024-03-16'],
    [14, 59, '1900-02-28'],
    [14, 61, '1900-03-01'],
    [14, 0, null],
    [14, 20240315, '20240315'],
    [22, 45366.5, '2024-03-15T12:00:00'],
    [31, 45366, '2024-03-15'],
    [20, 0, '0:00:00'],
    [20, 45366.25, '2024-03-15T06:00:00'],
    [46, 2.5, '60:00:00'],
    ['[h]:mm', -0.0625, '-1:30:00'],
    ['mm:ss.0', 0.001, '0:01:26.4'],
    ['00000', 1067, '01067'],
    ['000\\-00\\-0000', 12345678, '012-34-5678'],
    ['0.0" days"', 2.25, '2.25'],
    ['0%', 0.125, '0.125'],
    ['#,##0', 1.234, '1.2340'],
  ];
  const cells = cases.map(([, value], at) => number(value, at + 1));
  assert.deepEqual(
    await spellings(cells, { formats: cases.map(([format]) => format) }),
    cases.map((each) => each[2]),
  );
  for (const properties of ['date1904="true"', 'date1904="1"']) {
    const settings = { formats: [14], properties };
    assert.deepEqual(await spellings([number(43904, 1)], settings), ['2024-03-15']);
  }
});

test('strings of every kind, errors and the results of formulas', async () => {
  const strings = ['<r><t>東</t></r> <r><t>京</t></r><rPh><t>とう</t></rPh>', '<t>a_x0009_b</t>'];
  const cells = [
    '<c t="s"><v>0</v></c>',
    '<c t="s"><v>1</v></c>',
    text('two\nlines, <![CDATA[<raw>]]> &amp; more'),
    '<c t="str"><f>A1&amp;"x"</f><v>nx</v></c>',
    '<c><f>1+2</f><v>3</v></c>',
    '<c><f>1+2</f><v/></c>',
    '<c t="b"><v>0</v></c>',
  ];
  const expected = ['東京', 'a\tb', 'two\nlines, <raw> & more', 'nx', '3', null, 'FALSE'];
  assert.deepEqual(await spellings(cells, { strings }), expected);
});

test('numbers kept as text are numbers, with either decimal mark', async () => {
  const read = async (cell, options) => {
    const sheet = data(text('a') + text('b'), text(cell) + number(1), number(1.234) + number(2));
    return (await firstTable(xlsx(workbook(sheet), options))).a;
  };
  assert.deepEqual(await read('2.5'), [2.5, 1.234]);
  assert.deepEqual(await read('2,500', { decimal: ',' }), [2.5, 1.234]);
});

test('the margin round a table is no column', async () => {
  const lines = ['', text('a') + text('b'), number(1) + number(2), number(3) + number(5)];
  const file = workbook(data(...lines.map((line) => `<c r="B1"/>${line}<c/>`)));
  assert.deepEqual(await firstTable(xlsx(file)), { a: [1, 3], b: [2, 5] });
});

test('a cell that is merged downwards counts in each of its rows', async () => {
  const lines = [text('north'), '<c/>', '<c/>', text('south')].map((it, at) => it + number(at));
  const merges = '<mergeCells><mergeCell ref="A2:A3"/></mergeCells>';
  const file = workbook(data(text('region') + text('n'), ...lines) + merges);
  assert.deepEqual((await firstTable(xlsx(file))).region, ['north', 'north', null, 'south']);
});

test('an error cell is missing, and is named by its row', async () => {
  const lines = rows.slice(0, 40).map(({ y }, at) => {
    const cell = at === 30 ? '<c t="e"><v>#DIV/0!</v></c>' : number(y / 2);
    return `<row r="${at + 10}">${cell}${number(y)}</row>`;
  });
  const file = workbook(
    `<sheetData><row r="3">${text('x')}${text('y')}</row>${lines.join('')}</sheetData>`,
  );
  const model = await fit(xlsx(file));
  assert.equal(model.features[0].type, 'number');
  assert.match(model.warnings.join(), /[Ll]ine 40\b/);
});

test('a Zip64 archive is read', async () => {
  const file = join(folder, 'wide.xlsx');
  await evalPython(
    `import sys, zipfile
zipfile.ZIP64_LIMIT = 0
with zipfile.ZipFile(sys.argv[1]) as old, zipfile.ZipFile(sys.argv[2], "w", zipfile.ZIP_DEFLATED) as new:
    for name in old.namelist():
        new.writestr(name, old.read(name))`,
    { args: [join(folder, 'shop.xlsx'), file] },
  );
  assert.deepEqual((await firstTable(xlsx(readFileSync(file), { sheet: 'Old' }))).a, [1, 4]);
});

test('other files and damaged ones are refused with the cause', async () => {
  const altered = Buffer.from(workbook(data(text('a'), number(12345)), { level: 0 }));
  altered.write('9', altered.indexOf('12345'));
  const cases = [
    [Buffer.from('d0cf11e0a1b11ae10000', 'hex'), /old \.xls format, or is encrypted/],
    [Buffer.from('a,b\n1,2\n'), /not an \.xlsx workbook.*csv\(\)/],
    [new Uint8Array(), /not an \.xlsx workbook/],
    [zipSync({ 'rows.csv': strToU8('a,b') }), /zip archive/],
    [shop.subarray(0, shop.length - 100), /damaged.*cut short/],
    [altered, /damaged.*checksum/],
    [workbook('<sheetData><row></sheetData>'), /damaged.*XML/],
    [workbook(data('<c t="s"><v>7</v></c>')), /damaged.*row 1/],
    [workbook(data('<c r="ZZZZZZ1"><v>7</v></c>')), /damaged.*out of range/],
    [workbook('<sheetData/>'), /no visible sheet with cells/],
  ];
  for (const [file, message] of cases) await refuses(() => fit(xlsx(file)), message);
});

test('a workbook with any byte changed is read rightly or refused', async () => {
  const file = workbook(data(text('a') + text('b'), number(1) + number(2)));
  const expected = await listSheets(file);
  for (let at = 0; at < file.length; at += 7) {
    await listSheets(file.with(at, file[at] ^ 0x81)).then(
      (sheets) => assert.deepEqual(sheets, expected, `byte ${at}`),
      (error) => assert.equal(error.code, 'INVALID_DATA', error.stack),
    );
  }
});

test('an abort cancels a download that stalls', async () => {
  const controller = new AbortController();
  await new Promise((cancel, reject) => {
    const stream = new ReadableStream(
      { pull: () => controller.abort(), cancel },
      { highWaterMark: 0 },
    );
    const training = train(xlsx(stream), { label: 'y', signal: controller.signal });
    assert.rejects(training, { name: 'AbortError' }).catch(reject);
  });
});
