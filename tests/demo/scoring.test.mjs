// Scored files, and models that other libraries trained.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { csvFormat, csvFormatRows, csvParse, csvParseRows } from 'd3-dsv';
import { Model } from 'wasmboost';
import { root, runPython } from '../support/index.mjs';
import { audit } from './audit.mjs';
import { assertClose, assertPlainWords, assertShows } from './check.mjs';
import { assertPythonAgrees, shownCode } from './copied-code.mjs';
import { PAYMENTS, range, SHOP } from './tables.mjs';
import { visit } from './visit.mjs';

const HEADER = [
  'phone',
  'owed',
  'share',
  'born',
  'seen',
  'card',
  'price',
  'store',
  'member',
  'day',
];
const KEPT = [
  ...['+44 20 7946 0958', '-$5.00', '11%', '19/06/2022'],
  ...['2022-06-19T10:00:00+02:00', '12345678901234567'],
];

test('a scored file keeps every row and cell, and says what is unlike training', () =>
  visit(async (bench) => {
    await bench.openTable(bench.write('shop.csv', csvFormat(SHOP)), 'returned');
    await bench.train();
    await bench.fill('day', '03/04/2022');
    await bench.see('This can be read in two ways.');
    await bench.press('Day first');
    await bench.see('Read as 3 April 2022.');
    await bench.fill('price', 'cheap');
    await bench.see('Not understood, so it counts as missing.');
    const { model } = await bench.model();

    const rows = [
      [...KEPT, '20.50', '1', 'TRUE', '2024-01-05'],
      HEADER.map(() => ''),
      ['=1+1', ...KEPT.slice(1), '9000', '2', 'false', '2024-01-06'],
      [...KEPT, '95', '3'],
      [...KEPT, '95', '3', 'true', '2024-01-07'],
    ];
    const file = bench.write('new.csv', csvFormatRows([HEADER, ...rows]));
    const [header, ...scored] = csvParseRows(await bench.score(file));
    assert.deepEqual(header, [...HEADER, 'prediction', 'probability_no', 'probability_yes']);
    assert.deepEqual(
      scored.map((row) => row.slice(0, HEADER.length)),
      rows.with(2, rows[2].with(0, "'=1+1")).with(3, [...rows[3], '', '']),
    );
    const last = { price: 95, store: 3, member: true, day: '2024-01-07' };
    assertClose(Number(scored[4].at(-1)), model.predict([last])[0], 1e-6);
    await bench.see('1 cell would run as a formula');
    await bench.see(/How the file is read Row 5 has .* How it differs from the training rows/);
    await bench.see('“price” lies outside the range of training in 1 row');
    assertPlainWords(await bench.text('#score'));

    await bench.press('Add the three main reasons for each row. It takes longer.');
    await bench.see('reason_1');
    const [first] = model.explainRow(last, { class: model.positiveClass }).contributions;
    const reasoned = csvParse(await bench.scoredText())[4];
    assert.equal(reasoned.reason_1, `${first.feature} = ${last[first.feature]}`);
    assertClose(Number(reasoned.reason_1_effect), first.contribution, 1e-5);
    await audit(bench, 'use-scored');

    await bench.drop('lacking.csv', 'price,store\n1,2\n3,4\n');
    assert.match(await bench.refusal(/lacking.csv could not be scored/), /member/);
    await bench.drop('open.csv', 'price,store,member,day\n1,2,true,03/04/2022\n');
    assertPlainWords(await bench.refusal(/Which is meant.*Row 2/));
    await bench.select('Dates', 'Day first', '[role=alert]');
    await bench.see('Scored 1 row of open.csv');
  }));

test('models of XGBoost, LightGBM and CatBoost are explored, tested and used', () =>
  visit(async (bench) => {
    const rows = PAYMENTS.map(({ verdict, ...row }) => ({ ...row, y: +(verdict === 'fraud') }));
    const file = bench.write('payments.csv', csvFormat(rows));
    const theirs = await runPython(new URL('train_others.py', import.meta.url), { args: [file] });
    for (const [name, probabilities] of Object.entries(theirs)) {
      await bench.press('wasmboost', '.masthead');
      await bench.see('Drop a file, pick a column');
      await bench.upload(join(bench.folder, name));
      await bench.see(`${name} · 8 trees`);
      await bench.results();
      assert.match((await bench.texts('#importance li'))[0], /^amount/);
      await bench.fill('amount', String(rows[1].amount));
      await bench.fill('hour', String(rows[1].hour));
      await bench.see(`hour ${rows[1].hour}`, '.reasons');
      const [, shown] = await bench.see(/“1” ([\d.]+%)/, '.prediction');
      assertShows(shown, probabilities[1]);
      assert.ok((await bench.texts('.tree .taken')).length > 0);
      if (name === 'lightgbm.txt') await audit(bench, 'results-opened');

      await bench.upload(file, '#test');
      await bench.select('The answers are in', 'y');
      await bench.see('Tested on 400 rows of payments.csv');

      await bench.model();
      const scored = await bench.score(file);
      csvParse(scored).forEach((row, at) =>
        assertClose(+row.probability_1, probabilities[at], 1e-4),
      );
      if (name === 'catboost.json') await assertPythonAgrees(bench, scored);
    }
  }));

test('vector leaves of twelve classes are read one class at a time', () =>
  visit(async (bench) => {
    // Classes of different sizes start from different scores.
    const sizes = range(240, (at) => 12 * (at / 240) ** 1.5);
    const rows = sizes.map((size) => ({ size, y: Math.floor(size) }));
    const file = bench.write('sizes.csv', csvFormat(rows));
    await runPython(new URL('train_vector_leaves.py', import.meta.url), { args: [file] });
    const path = join(bench.folder, 'vectors.ubj');
    const model = await Model.load(readFileSync(path));
    await bench.upload(path);
    await bench.results();
    await bench.upload(file, '#test');
    await bench.select('The answers are in', 'y');
    await bench.see('Tested on 240 rows');
    const isWhole = (it) => it.scrollWidth <= it.clientWidth;
    assert.ok(await bench.page.$eval('#confusion .scroller', isWhole), 'no class is cut off');

    const row = { size: 7.5 };
    const { root, intercepts } = model.tree(0);
    const leafOf = (node) =>
      node.kind === 'leaf' ? node : leafOf(row.size < node.threshold ? node.left : node.right);
    async function assertShowsClass(name) {
      const sentence = new RegExp(`score for “${name}” starts at (\\S+)\\. .* ends at (\\S+)\\.`);
      const [, start, end] = await bench.see(sentence, '#trees');
      assertShows(start, intercepts[name]);
      assertShows(end, model.predict([row], { output: 'margin' })[name]);
      const [added] = await bench.texts('.tree .taken > .leaf .badge');
      assertShows(added.replace('adds ', ''), leafOf(root).value[name]);
    }
    await bench.fill('size', String(row.size));
    await bench.see('size 7.5', '.reasons');
    await assertShowsClass(model.classify([row])[0]);
    await bench.select('For', '2', '#trees');
    await assertShowsClass(2);

    await bench.model();
    await assertPythonAgrees(bench, await bench.score(file));
    assert.match(await shownCode(bench, 'Python'), /pip install "xgboost>=3\.2"/);
  }));

test('a file without gains or counts still predicts, and ranks its columns', () =>
  visit(async (bench) => {
    const fixture = join(root, 'tests', 'models', 'fixtures', 'xgboost-2.1.4.json.gz');
    const { cases } = JSON.parse(gunzipSync(readFileSync(fixture)));
    const bytes = Buffer.from(cases.find(({ name }) => name === 'vector targets').ubj, 'base64');
    const model = await Model.load(bytes);
    const row = Object.fromEntries(model.features.map(({ name }) => [name, null]));
    assert.throws(() => model.explainRow(row));
    await bench.upload(bench.write('targets.ubj', bytes));
    await bench.results();
    const figures = (await bench.text('.prediction .figure')).split(', ');
    model.predict([row]).forEach((value, at) => assertShows(figures[at], value));
    await bench.see('What lowers and raises “Output 1” No reasons can be given.', '.reasons');
    const splits = Object.values(model.importance('weight'));
    const [, share] = await bench.see(/the trees ask\. \S+ (\S+%)/, '#importance');
    assertShows(share, Math.max(...splits) / splits.reduce((sum, count) => sum + count));
    await bench.select('For', 'Output 2', '#trees');
    await bench.see('prediction for “Output 2” starts at');
    await audit(bench, 'results-targets');
  }));
