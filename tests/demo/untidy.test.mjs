// Files as spreadsheets really write them, and copied code that reads them as the page does.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { csvFormatRows, csvParseRows, dsvFormat } from 'd3-dsv';
import { Model } from 'wasmboost';
import { runPython } from '../support/index.mjs';
import { assertClose } from './check.mjs';
import { runCopiedJavaScript, runCopiedPython } from './copied-code.mjs';
import { visit } from './workbench.mjs';

const SALES = Array.from({ length: 600 }, (_, at) => {
  const [price, share, day] = [((at * 37) % 101) * 25.5 - 500, (at * 11) % 23, (at * 5) % 59];
  const town = ['Zürich', 'NA', 'Århus', 'Bern', 'Öland', 'Aix'][(at * at + (at >> 3)) % 6];
  const score = price / 40 + 2 * share + day + 6 * town.length + ((at * 13) % 31);
  const date = new Date(Date.UTC(2024, 0, 1 + day));
  return { price: at % 17 ? price : undefined, share, date, town, score };
});

const shownNames = (bench) => bench.texts('.rows th');
const shownTypes = ({ page }) =>
  page.$$eval('.column-row select', (all) => all.map((it) => it.selectedOptions[0].text));

/** Without sampling or validation rows, nothing is left that the page says will differ. */
async function assertCodeRepeatsRun(bench) {
  await bench.press('Continue');
  await bench.keys('input[name=rounds]', 'Home');
  await bench.keys('input[name=max_depth]', 'Home', 'ArrowRight', 'ArrowRight');
  await bench.press('More settings');
  await bench.keys('input[name=subsample]', 'End');
  await bench.keys('input[name=colsample_bynode]', 'End');
  await bench.press('Train');
  await bench.results();
  await bench.goTo('Export');
  const bytes = readFileSync(await bench.download('Download .ubj'));
  assert.ok(bytes.equals((await runCopiedJavaScript(bench)).bytes), 'the JavaScript repeats it');

  const ours = await runCopiedJavaScript(bench, (code) => code.replace(/ {2}validation: .*/, ''));
  const theirs = await runCopiedPython(bench);
  assertClose(theirs.loss, ours.loss, 1e-4);
  const columnsOf = async ({ bytes }) =>
    (await Model.load(bytes)).features.map(({ name, categories }) => [name, categories]);
  assert.deepEqual(await columnsOf(theirs), await columnsOf(ours));
  await bench.see('It learns from all the training rows', '#code');
  assert.doesNotMatch(await bench.text('#code'), /other random rows/);
}

test('a German export, with a title, Windows-1252 and formatted cells', () =>
  visit(async (bench) => {
    const rows = SALES.map(({ price, share, date, town, score }, at) => [
      price === undefined ? 'n/a' : `${price.toLocaleString('de')} £`,
      `${share}%`,
      date.toLocaleDateString('de', { timeZone: 'UTC' }),
      at % 2 ? ` ${town}` : town,
      at % 3 === 0,
      at === 9 ? '' : score > 120 ? 'hoch' : score > 85 ? 'mittel' : 'Niedrig',
    ]);
    rows.splice(40, 0, ['', '', '', '', '', '']);
    const header = ['Preis', '2024', 'Tag', 'Größe', 'Tag', 'Stufe'];
    const text = dsvFormat(';').formatRows([['Bericht'], [], header, ...rows]);
    await bench.upload(bench.write('bericht.csv', Buffer.from(text, 'latin1')));
    await bench.see('600 rows · 6 columns');
    assert.deepEqual(await shownNames(bench), ['Preis', '2024', 'Tag', 'Größe', 'Tag_2', 'Stufe']);
    await assertCodeRepeatsRun(bench);
  }));

test('a workbook with a title, and "n/a" among its numbers', () =>
  visit(async (bench) => {
    const rows = SALES.map(({ price = 'n/a', share, town, score }, at) => [
      price,
      share,
      at % 29 ? town : null,
      at % 4,
      at === 9 ? 'n/a' : score,
    ]);
    const file = join(bench.folder, 'sales.xlsx');
    await runPython(new URL('write_titled_sheet.py', import.meta.url), {
      args: [file],
      input: [['price', 2024, 'town', null, 'score'], ...rows],
    });
    await bench.upload(file);
    await bench.see('600 rows · 5 columns');
    assert.deepEqual(await shownNames(bench), ['price', '2024', 'town', 'column_4', 'score']);
    assert.deepEqual(await shownTypes(bench), ['Number', 'Number', 'Category', 'Number', 'Number']);
    await bench.select('Type of column_4', 'Category');
    await assertCodeRepeatsRun(bench);
  }));

test('a title that passes for a header can be overruled, and does not mislead scoring', () =>
  visit(async (bench) => {
    const rows = SALES.map(({ share, town, score }) => [share, town, score > 100]);
    const file = bench.write(
      'sales.csv',
      csvFormatRows([['Sales', 'first quarter', 'draft'], ['share', 'town', 'sold'], ...rows]),
    );
    await bench.upload(file);
    await bench.see('600 rows · 3 columns');
    assert.deepEqual(await shownNames(bench), ['Sales', 'first quarter', 'draft']);
    await bench.select('Names are in', 'No row: all are data');
    await bench.see('602 rows · 3 columns');
    await bench.select('Names are in', 'Row 2: share, town, sold');
    await bench.see('600 rows · 3 columns');
    assert.deepEqual(await shownTypes(bench), ['Number', 'Category', 'Yes or no']);
    await assertCodeRepeatsRun(bench);

    await bench.upload(file);
    await bench.see('600 rows scored');
    await bench.audit('export-python');
    const [header] = csvParseRows(
      readFileSync(await bench.download('Download CSV'), 'utf8').slice(1),
    );
    assert.deepEqual(header.slice(0, 4), ['share', 'town', 'sold', 'prediction']);
  }));

test('a word among numbers is pointed out, unless its column is left out', () =>
  visit(async (bench) => {
    const rows = SALES.map(({ share, town, score }, at) => [
      at === 50 ? 'tbd' : share,
      town,
      score,
    ]);
    await bench.upload(
      bench.write('sales.csv', csvFormatRows([['share', 'town', 'score'], ...rows])),
    );
    await bench.see('Text among numbers “share” has “tbd”. Such a column');
    await bench.keys('.column-name input', 'Space');
    await bench.page.waitForSelector('.notice', { hidden: true });
  }));
