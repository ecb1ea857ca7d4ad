// The Data screen: files as people save them, the controls that overrule, and files that are no good.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { csvFormat, csvFormatRows, csvParse, dsvFormat } from 'd3-dsv';
import { csv, predict } from 'wasmboost';
import { runPython } from '../support/index.mjs';
import { audit } from './audit.mjs';
import { assertPlainWords } from './check.mjs';
import {
  assertCommandRepeats,
  assertJavaScriptRepeats,
  assertPythonAgrees,
} from './copied-code.mjs';
import { fixture, range, SHOP } from './tables.mjs';
import { visit } from './visit.mjs';

const shownTypes = ({ page }) =>
  page.$$eval('.column-row select', (all) => all.map((it) => it.selectedOptions[0].text));
const previewRow = (bench, row) => bench.texts(`#preview tbody tr:nth-child(${row}) td`);

function besideTheCode(bench, name) {
  copyFileSync(fixture(name), join(bench.folder, name));
  return join(bench.folder, name);
}

test('what LibreOffice saves under German and French settings is read alike', () =>
  visit(async (bench) => {
    for (const name of ['cars-de.csv', 'cars-fr.csv', 'cars-de.xlsx', 'cars-fr.xlsx']) {
      await bench.upload(fixture(name));
      await bench.see(`${name} 160 rows · 6 columns`);
      const types = ['Category', 'Number', 'Date', 'Number', 'Number', 'Number'];
      assert.deepEqual(await shownTypes(bench), types);
      assert.deepEqual(
        [await previewRow(bench, 1), await previewRow(bench, 2), await previewRow(bench, 4)],
        [
          ['Opel', '134816', '2023-11-01', '0', '6', '11942.46'],
          ['Citroën', '23988', '2023-10-23', '0.01', '7.4', '17351.77'],
          ['Opel', '27530', '2023-10-05', '0.06', '–', '19242.56'],
        ],
      );
      await bench.see('Row 5, column “', '#reading');
      assertPlainWords(await bench.text('#reading'));
    }
  }));

test('a German file is scored as it was learned, here and by the copied code', () =>
  visit(async (bench) => {
    const file = besideTheCode(bench, 'cars-de.csv');
    await bench.openTable(file, 'Preis');
    await bench.see('will predict a number');
    await audit(bench, 'data');
    await bench.train();
    await bench.fill('Kilometer', '120.500');
    await bench.see('Read as 120500.');
    await bench.fill('Zulassung', '03/04/2022');
    await bench.see('Read as 3 April 2022.');

    const { bytes, model } = await bench.model();
    const scored = await bench.score(file);
    const shown = dsvFormat(';')
      .parse(scored)
      .map((row) => Math.fround(row.prediction.replace(',', '.')));
    const clean = dsvFormat(';')
      .parse(readFileSync(fixture('cars-fr.csv'), 'utf8'))
      .map((row) => Number(row.Kilométrage.replace(/\s/g, '')));
    assert.deepEqual(shown, [
      ...(await predict(model, csv(readFileSync(file)), { onWarning() {} })),
    ]);
    assert.ok(new Set(shown).size > 150);
    const opels = (isFar) => shown.filter((_, at) => at % 3 === 0 && clean[at] > 99_000 === isFar);
    assert.ok(Math.max(...opels(true)) < Math.max(...opels(false)) - 3000);
    await assertCommandRepeats(bench, bytes);
    await assertPythonAgrees(bench, scored, ';');

    const fromWorkbook = csvParse(await bench.score(fixture('cars-de.xlsx')));
    assert.deepEqual(
      fromWorkbook.map((row) => Math.fround(row.prediction)),
      shown,
    );
  }));

test("a workbook's sheet can be chosen, and the copied code reads that sheet", () =>
  visit(async (bench) => {
    await bench.upload(besideTheCode(bench, 'cars-fr.xlsx'));
    await bench.select('Sheet', 'Filialen');
    await bench.see('2 rows · 2 columns');
    await bench.select('Sheet', 'Autos');
    await bench.select('Column', 'Prix', '#target');
    await bench.train();
    const { bytes } = await bench.model();
    await assertJavaScriptRepeats(bench, bytes);
    await assertCommandRepeats(bench, bytes);
  }));

test('nested JSON asks which table is meant, and the copied code reads that one', () =>
  visit(async (bench) => {
    const stock = SHOP.map(({ store }) => ({ store }));
    await bench.upload(bench.write('shop.json', JSON.stringify({ all: { stock, orders: SHOP } })));
    assertPlainWords(await bench.refusal(/Which is meant/));
    await bench.select('Table', 'all.stock');
    await bench.see('200 rows · 1 column');
    await bench.select('Table', 'all.orders');
    await bench.select('Column', 'returned', '#target');
    await bench.train();
    const { bytes } = await bench.model();
    await assertJavaScriptRepeats(bench, bytes);
    await assertCommandRepeats(bench, bytes);
  }));

test('every format is told by its bytes, and shows the same rows', () =>
  visit(async (bench) => {
    const script = new URL('write_formats.py', import.meta.url);
    await runPython(script, { args: [bench.folder], input: SHOP });
    const lines = SHOP.map((row) => `${JSON.stringify(row)}\n`).join('');
    const contents = [
      gzipSync(dsvFormat('\t').format(SHOP)),
      gzipSync(JSON.stringify(SHOP, null, 2)),
      lines,
      readFileSync(join(bench.folder, 'shop.parquet')),
      readFileSync(join(bench.folder, 'shop.xlsx')),
    ];
    for (const [at, content] of contents.entries()) {
      await bench.drop(`download-${at}`, content);
      await bench.see(`download-${at} 200 rows · 6 columns`);
      assert.deepEqual(await previewRow(bench, 2), [
        'A-1',
        '37.5',
        '2',
        'false',
        '2024-01-02',
        'no',
      ]);
    }
  }));

test('where a file can be read in two ways, the page asks', () =>
  visit(async (bench) => {
    const file = (cell) => csvFormatRows([['size', 'y'], ...range(60, (at) => [cell(at), at % 7])]);
    await bench.drop(
      'quoted.csv',
      file((at) => `11,${178 + at}`),
    );
    await bench.see(/quoted\.csv.*(Is this right\?|Which is meant)/);
    assertPlainWords(await bench.text());
    await bench.select('Decimal mark', 'Point');
    await bench.see('11178', '#preview');
    await bench.select('Decimal mark', 'Comma');
    await bench.see('11.178', '#preview');

    await bench.drop(
      'dots.csv',
      `size;y\n${range(60, (at) => `11.${178 + at};${at % 7}`).join('\n')}`,
    );
    await bench.see(/dots\.csv.*Is this right\?/);
    await bench.see('11178', '#preview');
    await bench.select('Decimal mark', 'Point', '.doubt');
    await bench.see('11.178', '#preview');

    await bench.drop(
      'days.csv',
      file((at) => `0${1 + (at % 9)}/11/2023`),
    );
    await bench.see(/days\.csv.*(Is this right\?|Which is meant)/);
    assertPlainWords(await bench.text());
    await audit(bench, 'data-question');
    await bench.select('Dates', 'Day first');
    await bench.see('2023-11-02', '#preview');

    await bench.drop(
      'kilos.csv',
      file((at) => `${40.5 + at} kg`),
    );
    await bench.see('60 different · in kg 40.5');

    await bench.drop('late.csv', `size,y\n${'1,2\n'.repeat(10_000)}${'XL,3\n'.repeat(11_000)}`);
    assertPlainWords(await bench.refusal(/Row 10002, column “size”: “XL” is not a number/));
    await bench.select('Read it as', 'Category');
    await bench.see('21,000 rows');
  }));

test('what was left out or skipped can be overruled, and the model follows', () =>
  visit(async (bench) => {
    const rows = SHOP.map((row) => ({
      ...row,
      share: 0.1 + 0.2,
      'a,b': row.price === 37.5 ? -9 : 1,
    }));
    const file = bench.write('my shop.csv', `Sales\n\n${csvFormat(rows)}`);
    await bench.upload(file);
    await bench.see(/order_id Type of order_id .* Left out: /);
    assert.equal((await previewRow(bench, 1))[6], '0.3');
    await bench.press('Use it anyway');
    await bench.see('learns from 8 of them');
    await bench.press('order_id', '#columns');
    await bench.press('a,b', '#columns');
    await bench.select('Type of store', 'Category');
    await bench.select('Column', 'store', '#target');
    await bench.see('choose among 4 classes');
    await bench.select('Column', 'returned', '#target');
    await bench.press('Change how it is read');
    await bench.select('Rows above the table', '2');
    await bench.fill('Also means “no value”', '37.5; -9\n');
    await bench.see(/A-1 – 2/, '#preview');

    await bench.press('Continue');
    await bench.press('Quick');
    await bench.press('Advanced');
    await bench.select('Tree depth max_depth', '2');
    await bench.select('Hold out the latest by', 'day');
    await bench.fill('Any others, as JSON', '{seed: 7}\n');
    await bench.refusal(/not a JSON object/);
    await bench.fill('Any others, as JSON', '{"seed": 7}\n');
    await audit(bench, 'train');
    await bench.press('Train');
    await bench.results();
    await bench.see('knew only earlier rows by “day”');

    const { bytes, model } = await bench.model();
    assert.deepEqual(
      model.features.map(({ name, type }) => `${name} ${type}`),
      ['price number', 'store category', 'member boolean', 'day date', 'share number'],
    );
    assert.equal(model.params.max_depth, 2);
    await assertJavaScriptRepeats(bench, bytes);
    await assertCommandRepeats(bench, bytes);
  }));

test('a file or a label that is no good is refused in plain words, and the page goes on', () =>
  visit(async (bench) => {
    const cases = [
      ['empty.csv', '', /empty|no rows/],
      ['cut.json', JSON.stringify(SHOP).slice(0, 5000), /JSON/],
      ['broken.xlsx', 'PK\x03\x04 and no more', /damaged/],
      ['old.xls', Buffer.from('d0cf11e0a1b11ae10000', 'hex'), /Save it as \.xlsx/],
      ['broken.parquet', 'PAR1\0 and no more', /Parquet/],
      ['photo.png', Buffer.from('89504e470d0a1a0a0000000d4948445200', 'hex'), /picture|image/],
      ['model.pkl', Buffer.from('8004950000', 'hex'), /pickle/],
    ];
    for (const [name, content, pattern] of cases) {
      await bench.drop(name, content);
      const text = await bench.refusal(new RegExp(`${name} could not be opened`));
      assert.match(text, pattern);
      assertPlainWords(text);
    }
    await bench.drop(['january.csv', 'february.csv'], csvFormat(SHOP));
    await bench.refusal(/one file at a time/);
    await audit(bench, 'error');

    const rows = SHOP.map((row) => ({ ...row, churned: 0 }));
    await bench.openTable(bench.write('shop.csv', csvFormat(rows)), 'churned');
    await bench.refusal(/“churned” does not vary/);
    await bench.page.waitForSelector('#target .primary:disabled');
    await bench.select('Column', 'order_id', '#target');
    await bench.refusal(/200 different values, too many/);
    await bench.select('Column', 'returned', '#target');
    await bench.press('Continue');

    await bench.see('How hard should it try?');
    await bench.page.evaluate(() => history.back());
    await bench.see('What do you want to predict?');
    await bench.page.evaluate(() => history.back());
    await bench.see('Drop a file, pick a column');
  }));
