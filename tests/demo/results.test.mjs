// The Results screen: the threshold, the findings, the edited row and the trees.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { csvFormat, csvParse } from 'd3-dsv';
import { Model } from 'wasmboost';
import { audit } from './audit.mjs';
import { assertPlainWords, assertShows } from './check.mjs';
import {
  assertCommandRepeats,
  assertJavaScriptRepeats,
  assertPythonAgrees,
} from './copied-code.mjs';
import { draw, PAYMENTS, range } from './tables.mjs';
import { visit } from './visit.mjs';
import { until } from './workbench.mjs';

const storedThreshold = async (bench) =>
  (await Model.load(readFileSync(await bench.download('Download')))).threshold;

test('the rare class is looked for, and its threshold is kept everywhere', () =>
  visit(async (bench) => {
    const file = bench.write('payments.csv', csvFormat(PAYMENTS));
    const frauds = PAYMENTS.filter(({ verdict }) => verdict === 'fraud').length;
    await bench.openTable(file, 'verdict');
    await bench.train();
    const caught = async () =>
      Number((await bench.see(new RegExp(`catches (\\d+) of the ${frauds} that are “fraud”`)))[1]);
    const before = await caught();
    await bench.keys('.threshold input', 'PageDown', 'PageDown');
    const [said, share] = await bench.see(/above a probability of ((?!50%)[\d.]+%)/);
    const after = await caught();
    assert.ok(after > before);
    await audit(bench, 'results-threshold');

    const { bytes, model } = await bench.model();
    assertShows(share, model.threshold);
    const point = model.report.roc.find((it) => Math.abs(it.threshold - model.threshold) < 1e-7);
    assert.equal(Math.round(point.truePositiveRate * frauds), after);
    const scored = await bench.score(file);
    for (const { prediction, probability_fraud: probability } of csvParse(scored)) {
      assert.equal(prediction, probability > model.threshold ? 'fraud' : 'ok');
    }
    await assertJavaScriptRepeats(bench, bytes);
    await assertCommandRepeats(bench, bytes);
    await assertPythonAgrees(bench, scored);

    await bench.open();
    assert.equal(await storedThreshold(bench), model.threshold);
    await bench.press('Open');
    await bench.see(said);
    await bench.upload(file, '#test');
    await bench.see(/Tested on 400 rows of payments.csv.*It catches \d+ of/);

    await bench.press('Train to look for “ok” instead');
    await bench.see(`of the ${400 - frauds} that are “ok”`);
  }));

test('a column that agrees with the label on 98% of rows is named, and can be dropped', () =>
  visit(async (bench) => {
    const rows = range(300, (at) => {
      const isGone = draw(at, 1) + (at % 5) / 5 > 1;
      return { visits: at % 5, closed: isGone !== (at % 51 === 0), churned: isGone };
    });
    await bench.openTable(bench.write('customers.csv', csvFormat(rows)), 'churned');
    await bench.train();
    await bench.see(/may give the answer away .*“closed”/, '.notice');
    assertPlainWords(await bench.text('.notice'));
    await bench.press('Train without it');
    await until('the new model', async () => (await bench.texts('#importance li')).length === 1);
    assert.doesNotMatch(await bench.text(), /give the answer away/);

    await bench.goTo('Data');
    await bench.select('Column', 'visits', '#target');
    await bench.goTo('Results');
    await bench.see(/Predicting churned .* This is your earlier model/);
  }));

test('with next to no rare rows, the page says so and recommends no missing score', () =>
  visit(async (bench) => {
    const rows = range(120, (at) => ({ size: at % 17, outcome: at % 60 === 7 ? 'broke' : 'fine' }));
    await bench.openTable(bench.write('parts.csv', csvFormat(rows)), 'outcome');
    await bench.train();
    await bench.see('A class has very few rows');
    const fine = rows.filter(({ outcome }) => outcome === 'fine');
    await bench.upload(bench.write('fine.csv', csvFormat(fine)), '#test');
    await bench.see('No tested row is “broke”');
    assert.doesNotMatch(await bench.text(), /AUC|n\/a|NaN/);
  }));

test("a tree marks the edited row's path, and can be read in full on a phone", () =>
  visit(async (bench) => {
    const { page } = bench;
    const towns = range(34, (at) => `Town number ${at} on the river`);
    const rows = range(340, (at) => ({
      town: towns[at % 34],
      at: new Date(Date.UTC(2024, 0, 1, 0, 17 * (at % 61))).toISOString(),
      cost: 10 * (at % 2) + 8 * (at % 61 > 30) + draw(at, 1),
    }));
    await bench.openTable(bench.write('trips.csv', csvFormat(rows)), 'cost');
    await bench.press('Continue');
    await bench.press('Quick');
    await bench.press('Advanced');
    await bench.press('Derive columns from dates, categories and free text. It usually helps.');
    await bench.fill('Any others, as JSON', '{"max_depth":2,"colsample_bynode":1,"eta":1}\n');
    await bench.press('Train');
    await bench.results();
    const { model } = await bench.model();
    await bench.goTo('Results');

    await page.setViewport({ width: 360, height: 640 });
    for (const row of [rows[0], rows[41]]) {
      await bench.fill('town', row.town);
      await bench.fill('at', row.at);
      await bench.see(row.town, '.reasons');
      await bench.see(
        row === rows[0] ? '1 January 2024.' : /1 January 2024, 11:3[67] UTC/,
        '.fields',
      );
      const [leaf] = model.predict([row], { output: 'leaf' });
      const find = (node) =>
        node.id === leaf ? node : node.left && (find(node.left) ?? find(node.right));
      const [added] = await bench.texts('.tree .taken > .leaf .badge');
      assertShows(added.split(' ')[1], find(model.tree(0).root).value);
      const [, start, end] = await bench.see(/starts at (\S+)\. .* ends at (\S+)\./, '#trees');
      assertShows(start, model.tree(0).intercepts[0]);
      assertShows(end, model.predict([row])[0]);
    }
    const isInView = await page.$eval('.prediction', (it) => {
      document.querySelector('.fields').scrollIntoView({ block: 'start' });
      const { top, bottom } = it.getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    });
    assert.ok(isInView, 'the prediction stays on screen beside the fields');

    const text = await bench.text('.tree');
    assert.match(text, /at is before 2024-01-01 (08:47|09:0[34]) /);
    assert.match(text, /, or missing/);
    const { categories } = model.tree(0).root;
    assert.ok(categories.length > 10 && text.includes(`is one of ${categories.join(', ')}`));
    assert.ok(await page.$eval('#trees .scroller', (it) => it.scrollWidth <= it.clientWidth));
    await audit(bench, 'results-tree');
  }));
