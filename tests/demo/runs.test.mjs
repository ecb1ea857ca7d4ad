// Starting, stopping and resuming runs, and what the browser keeps of them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { csvFormat } from 'd3-dsv';
import { Model } from 'wasmboost';
import { audit } from './audit.mjs';
import { draw, range, SHOP } from './tables.mjs';
import { visit } from './visit.mjs';
import { until } from './workbench.mjs';

/** With the best effort, this trains for minutes, so it goes on until a test ends it. */
const SLOW = csvFormat(
  range(20_000, (at) => {
    const cells = range(8, (key) => Math.round(100 * draw(at, key)));
    const y = (cells[0] * cells[1] + cells[2] * cells[3] + cells[4] * cells[5]) / 100;
    return { ...Object.fromEntries(cells.map((cell, key) => [`x${key}`, cell])), y };
  }),
);

async function startSlowRun(bench) {
  await bench.openTable(bench.write('slow.csv', SLOW), 'y');
  await bench.press('Continue');
  await bench.press('Best');
  await bench.press('Train');
  await bench.see('Training and testing models');
}

async function savedRuns(bench) {
  await bench.goTo('Saved');
  await bench.see('Models');
  return bench.texts('#runs strong');
}

/** The class and JSON of each record that IndexedDB holds for this origin, by store. */
const storedRecords = ({ page }) =>
  page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const stores = {};
    for (const { name } of await indexedDB.databases()) {
      const database = await done(indexedDB.open(name));
      for (const store of database.objectStoreNames) {
        const records = await done(database.transaction(store).objectStore(store).getAll());
        const spelled = records.map(
          (it) => `${it.constructor.name} ${ArrayBuffer.isView(it) ? '' : JSON.stringify(it)}`,
        );
        if (records.length > 0) stores[`${name} ${store}`] = spelled;
      }
      database.close();
    }
    return stores;
  });

async function assertNothingIsStored(bench) {
  await bench.see('Nothing is stored');
  assert.deepEqual(await storedRecords(bench), {});
}

test('a double click makes one run, and neither Stop nor Cancel loses the earlier model', () =>
  visit(async (bench) => {
    await bench.openTable(bench.write('shop.csv', csvFormat(SHOP)), 'returned');
    await bench.press('Continue');
    await bench.press('Quick');
    await bench.page.locator('#effort .primary:enabled').click({ count: 2 });
    await bench.results();
    const { bytes } = await bench.model();
    assert.deepEqual(await savedRuns(bench), ['returned, from shop.csv']);

    await bench.goTo('Train');
    await bench.press('Best');
    await bench.pressOnSight('Cancel');
    await bench.press('Train');
    await bench.see('How hard should it try?');
    assert.ok((await bench.model()).bytes.equals(bytes));

    await bench.goTo('Train');
    await bench.pressOnSight('Stop and keep the best so far');
    await bench.press('Train');
    await bench.see('best effort · stopped after');
    await bench.goTo('Train');
    assert.equal(await bench.page.$eval('[name=effort]:checked', (it) => it.value), 'best');

    await bench.open();
    assert.equal((await savedRuns(bench)).length, 2);
    await bench.see(/\d+% less error than a guess/, '#runs li:last-child');
    await audit(bench, 'saved');
    await bench.press('Delete', '#runs li:first-child');
    await until('one run', async () => (await bench.texts('#runs li')).length === 1);
    assert.ok(readFileSync(await bench.download('Download')).equals(bytes));
    await bench.press('Open');
    await bench.results();
    await bench.goTo('Data');
    await bench.see('shop.csv 199 rows');
    await bench.goTo('Saved');
    await bench.press('Delete all');
    await assertNothingIsStored(bench);
    assert.ok((await bench.model()).bytes.equals(bytes), 'the model on show outlives its copy');
  }));

test('where the visitor wants no rows kept, the model is stored without any', () =>
  visit(async (bench) => {
    await bench.openTable(bench.write('shop.csv', csvFormat(SHOP)), 'returned');
    await bench.press('Continue');
    await bench.press('Advanced');
    await bench.press('Keep the rows in this browser, so that a run survives a closed tab.');
    await bench.pressOnSight('Stop and keep the best so far');
    await bench.press('Train');
    await bench.results();
    const stored = Object.values(await storedRecords(bench)).flat();
    assert.deepEqual(stored.map((it) => it.split(' ')[0]).sort(), ['Object', 'Uint8Array']);
    assert.doesNotMatch(stored.join(), /"A-\d/);
    await bench.open();
    await bench.press('Open');
    await bench.results();
  }));

test('two tabs agree on what is stored, and a resumed run counts all its time', () =>
  visit(async (first, newTab) => {
    await startSlowRun(first);
    await first.see(/Time ([3-9]\.\d|\d\d) s/);
    await until('a checkpoint', async () => 'wasmboost entries' in (await storedRecords(first)));
    await audit(first, 'training');
    const second = await newTab();
    await second.open();
    await second.goTo('Saved');
    await second.see('Training in another tab');
    await second.press('Delete all');
    await second.see('A tab is still training', 'body');
    await second.see('y, from slow.csv');

    await first.page.close();
    const times = await second.watch(/Time([\d.]+) (?:s|min)/);
    await second.press('Resume');
    await second.see('Training and testing models');
    assert.ok(Math.min(...(await times())) >= 1, 'the clock does not start again');
    const third = await newTab();
    await third.open();
    await third.see('Training in another tab');
    await second.page.bringToFront();
    await second.press('Stop and keep the best so far');
    await second.see('Predicting y');
    await third.see(/stopped early/);
    await second.goTo('Saved');
    await second.press('Delete all');
    await assertNothingIsStored(second);
    await until('the other tab', async () => (await third.texts('.runs li')).length === 0);
  }));

for (const isSecure of [true, false]) {
  test(`the rows of a closed tab are swept ${isSecure ? 'in' : 'without'} a secure context`, () =>
    visit(
      async (first, newTab) => {
        assert.equal(await first.page.evaluate(() => isSecureContext), isSecure);
        const wide = range(40_000, (at) => range(40, (key) => (at * (key + 3)) % 251).join());
        const text = `${range(40, (key) => `x${key}`).join()}\n${wide.join('\n')}`;
        await first.openTable(first.write('wide.csv', text), 'x0');
        await first.press('Continue');
        await first.press('Best');
        await first.press('Advanced');
        await first.select('Memory for rows', '8 MiB');
        await first.press('Train');
        await first.see(/Paged to disk [\d.]+ MiB/);
        const second = await newTab();
        await second.open();
        await second.goTo('Saved');
        await second.see('Rows being worked on');
        await first.page.close();
        await until(
          'the sweep',
          async () => !/being worked on|another tab/.test(await second.text()),
        );
        await second.press('Delete all');
        await assertNothingIsStored(second);
      },
      { isSecure },
    ));
}

test('a model that the first release stored can still be opened and downloaded', () => {
  const bytes = readFileSync(new URL('../models/fixtures/wasmboost-1.ubj', import.meta.url));
  async function before(bench) {
    await bench.page.goto(`${bench.url}icon.svg`);
    await bench.page.evaluate(
      async (bytes) => {
        const opening = indexedDB.open('wasmboost-workbench');
        opening.onupgradeneeded = () => opening.result.createObjectStore('runs');
        await new Promise((resolve) => (opening.onsuccess = resolve));
        const facts = {
          origin: { fileName: 'old.csv' },
          plan: { label: { name: 'y' } },
          examples: [],
        };
        const result = { bytes: new Uint8Array(bytes), run: { elapsedMs: 1200 } };
        const writing = opening.result.transaction('runs', 'readwrite');
        writing.objectStore('runs').put({ savedAt: 1, facts, result }, 'old.csv, 10:00');
        await new Promise((resolve) => (writing.oncomplete = resolve));
      },
      [...bytes],
    );
    await bench.open();
  }
  async function journey(bench) {
    await bench.see('y, from old.csv');
    await bench.press('Open');
    await bench.see('trained in 1.2 s');
    const { model } = await bench.model();
    assert.deepEqual(model.save(), (await Model.load(bytes)).save());
  }
  return visit(journey, { before });
});
