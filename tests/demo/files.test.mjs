// The visitor's own files: every format, the choices about columns, and files that are no good.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { csvFormat, csvParse, dsvFormat } from 'd3-dsv';
import { Model } from 'wasmboost';
import { runPython } from '../support/index.mjs';
import { runCopiedJavaScript, runCopiedPython } from './copied-code.mjs';
import { until, visit } from './workbench.mjs';

const SHOP = Array.from({ length: 400 }, (_, at) => {
  const price = ((at * 37) % 101) + 0.5;
  const isMember = at % 3 === 0;
  return {
    order: `A-${at}`,
    price: at % 10 === 0 ? null : price,
    store: 1 + (at % 4),
    member: isMember,
    colour: ['red', 'green', 'blue'][(at * 7) % 3 || at % 2],
    day: new Date(Date.UTC(2024, 0, 1 + (at % 53))).toISOString().slice(0, 10),
    returned: at === 7 ? null : price + (isMember ? 30 : 0) + ((at * 13) % 31) > 80 ? 'yes' : 'no',
  };
});

async function trainOpenFile(bench) {
  await bench.press('Continue');
  await bench.press('Train');
  await bench.results();
}

test('a dropped CSV: preview, label, types, a leak, and scoring', () =>
  visit(async (bench) => {
    const { page } = bench;
    const rows = SHOP.map((row, at) => ({
      ...row,
      zip: `00${at % 5}`,
      refund: row.returned === 'yes' ? 5 + (at % 9) : 0,
    }));
    await page.$eval(
      '.drop-zone',
      (zone, text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], 'shop.csv'));
        zone.dispatchEvent(
          new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }),
        );
      },
      csvFormat(rows),
    );
    await bench.see('400 rows · 9 columns');
    const types = await page.$$eval('.column-row select', (all) =>
      all.map((it) => it.selectedOptions[0].text),
    );
    assert.deepEqual(types.slice(0, 7), [
      'Category',
      'Number',
      'Number',
      'Yes or no',
      'Category',
      'Date',
      'Category',
    ]);
    await bench.see('order Looks like an id');
    await bench.see(/40 \(10.0%\) missing 0.5 to 100.5/);

    await bench.select('Label', 'returned');
    await bench.see('“refund” gives the label away');
    await bench.audit('columns');
    await bench.press('Leave it out');
    await page.waitForSelector('.notice', { hidden: true });
    await bench.select('Type of store', 'Category');
    await page.click('.column-name [title=colour]');
    await bench.press('Continue');
    await bench.audit('ready');
    await bench.press('Train');
    await bench.results();
    await bench.see('Left out: 1 row without a label');

    await bench.goTo('Export');
    const model = await Model.load(readFileSync(await bench.download('Download .ubj')));
    assert.deepEqual(
      model.features.map(({ name, type }) => `${name} ${type}`),
      ['price number', 'store category', 'member boolean', 'day date', 'zip category'],
    );
    assert.deepEqual(model.features.at(-1).categories.toSorted(), [
      '000',
      '001',
      '002',
      '003',
      '004',
    ]);

    await bench.upload(bench.write('short.csv', 'price,store\n1,2\n3,4\n'));
    assert.match(
      await bench.text('[role=alert]'),
      /lacks “member”, “day”, “zip”. Give it every column/,
    );
    const fresh = rows
      .slice(0, 50)
      .map(({ returned: _, ...row }, at) => ({ ...row, order: `0${at}` }));
    await bench.upload(bench.write('fresh.csv', csvFormat(fresh)));
    await bench.see('50 rows scored');
    const scored = csvParse(readFileSync(await bench.download('Download CSV'), 'utf8').slice(1));
    assert.deepEqual(
      scored.map(({ order }) => order),
      fresh.map(({ order }) => order),
    );
    assert.deepEqual(
      scored.map(({ prediction }) => prediction),
      model.classify(fresh),
    );
  }));

const spooledTables = ({ page }) =>
  page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open('wasmboost-workbench-spool'));
    return done(database.transaction('tables').objectStore('tables').count());
  });

async function readUntilSpooled(bench) {
  await bench.see(/Reading the rows [1-9]/);
  await until('rows to be spooled', () => spooledTables(bench));
}

test('a reload in the middle of reading leaves no rows behind', () =>
  visit(async (bench) => {
    await bench.upload(bench.write('shop.csv', csvFormat(SHOP)));
    await bench.press('Continue');
    await bench.makeFilesEndless();
    await bench.press('Train');
    await readUntilSpooled(bench);
    await bench.audit('reading');
    await bench.reload();
    await until('the rows to go', async () => (await spooledTables(bench)) === 0);
    await bench.goTo('Export');
    await bench.see('Nothing is stored');
  }));

test('reading and scoring can be cancelled half-way, and then done in full', () =>
  visit(async (bench) => {
    const file = bench.write('shop.csv', csvFormat(SHOP));
    await bench.upload(file);
    await bench.press('Continue');
    let restore = await bench.makeFilesEndless();
    await bench.press('Train');
    await readUntilSpooled(bench);
    await bench.press('Stop');
    await bench.see('Ready to train');
    await restore();
    assert.equal(await spooledTables(bench), 0);
    await bench.goTo('Export');
    await bench.see('Nothing is stored');
    await bench.goTo('Train');
    await bench.press('Train');
    await bench.results();

    await bench.goTo('Export');
    restore = await bench.makeFilesEndless();
    await bench.upload(file);
    await bench.see(/[1-9][\d,]* rows so far/);
    await bench.goTo('Results');
    await bench.results();
    await bench.goTo('Export');
    await bench.see('Scoring…');
    await bench.audit('scoring');
    await bench.press('Cancel');
    await bench.see('Drop a table with the same columns');
    await restore();
    await bench.upload(file);
    await bench.see('400 rows scored');
  }));

test('every format gives the same model, and copied code that runs', (t) =>
  visit(async (bench) => {
    await runPython(new URL('write_formats.py', import.meta.url), {
      args: [bench.folder],
      input: SHOP,
    });
    const german = SHOP.map((row) => ({ ...row, price: row.price?.toString().replace('.', ',') }));
    bench.write('shop.csv', dsvFormat(';').format(german));
    bench.write('shop.tsv.gz', gzipSync(dsvFormat('\t').format(SHOP)));
    bench.write('shop.json', JSON.stringify(SHOP, null, 2));
    bench.write('shop.jsonl', SHOP.map((row) => `${JSON.stringify(row)}\n`).join(''));
    const firsts = {};
    for (const extension of ['csv', 'tsv.gz', 'json', 'jsonl', 'parquet', 'xlsx']) {
      await t.test(extension, async () => {
        await bench.open();
        await bench.upload(join(bench.folder, `shop.${extension}`));
        await bench.see('400 rows · 7 columns');
        await trainOpenFile(bench);
        await bench.goTo('Export');
        const bytes = readFileSync(await bench.download('Download .ubj'));
        assert.ok(bytes.equals((firsts.bytes ??= bytes)), 'the model is that of the first format');
        assert.ok(bytes.equals((await runCopiedJavaScript(bench)).bytes), 'the code repeats it');
        const { loss } = await runCopiedPython(bench);
        assert.ok(loss < 0.45, `XGBoost's loss is ${loss}`);
        assert.equal(loss, (firsts.loss ??= loss));
      });
    }
  }));

test('a file that is no good is refused with advice, and the page goes on', () =>
  visit(async (bench) => {
    const refused = async (name, pattern) => {
      await bench.page.waitForFunction(
        (name) => document.querySelector('[role=alert]')?.innerText.includes(name),
        {},
        name,
      );
      assert.match(await bench.text('[role=alert]'), pattern);
    };
    const cases = [
      ['empty.csv', '', /is empty\. Choose a file/],
      ['tiny.csv', 'a,b\n1,2\n', /1 row and 2 columns\. Choose a table/],
      ['cut.json', JSON.stringify(SHOP).slice(0, 5000), /not valid JSON.* Correct the file/],
      ['numbers.json', '[1, 2, 3, 4]', /has no table/],
      ['broken.xlsx', 'PK\x03\x04 and no more', /workbook is damaged/],
      ['broken.parquet', 'PAR1 and no more', /Correct the file/],
      [
        'picture.csv',
        Buffer.from('89504e470d0a1a0a0000000d4948445200', 'hex'),
        /Correct the file|Choose a table/,
      ],
    ];
    for (const [name, content, pattern] of cases) {
      await bench.upload(bench.write(name, content));
      await refused(name, pattern);
    }
    await bench.upload(bench.write('other.json', '{"a": 1}'), 'input[accept*=ubj]');
    await refused('other.json', /Choose a \.ubj or \.json file/);
    await bench.audit('error');

    await bench.upload(
      bench.write('shop.csv', csvFormat(SHOP.map((row) => ({ ...row, shop: 'ours' })))),
    );
    for (const [label, pattern] of [
      ['order', /more than 100 different values\. Under Data/],
      ['shop', /nothing to learn\. Predict another/],
    ]) {
      await bench.select('Label', label);
      await bench.press('Continue');
      await bench.press('Train');
      await refused('could not be trained', pattern);
      await bench.goTo('Data');
    }
    await bench.select('Label', 'returned');
    await trainOpenFile(bench);
  }));
