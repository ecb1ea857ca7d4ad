// One click on a real sample, and all that follows from it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { csvParse } from 'd3-dsv';
import { BROWSERS, evalPython } from '../support/index.mjs';
import { audit } from './audit.mjs';
import { assertClose, assertShows } from './check.mjs';
import {
  assertCommandRepeats,
  assertJavaScriptRepeats,
  assertPythonAgrees,
} from './copied-code.mjs';
import { visit } from './visit.mjs';

const GENTOO = {
  Island: 'Biscoe',
  'Beak Length (mm)': 50,
  'Beak Depth (mm)': 14.5,
  'Flipper Length (mm)': 222,
  'Body Mass (g)': 5400,
  Sex: 'MALE',
};

/** Each headline's figure, the ends of its range and its guess, which must be the report's. */
function assertScoresAreOf({ metrics }, shown, keys) {
  const wanted = keys.flatMap((key) => {
    const { value, constant, low, high } = metrics[key];
    return [value, low, high, constant.value];
  });
  assert.equal(shown.length, wanted.length);
  shown.forEach((text, at) => assertShows(text, wanted[at]));
}

async function shownScores(bench) {
  const figures = await bench.texts('.scores dd:not(:last-child)');
  return figures.join(' ').match(/−?\d[\d.,]*%?/g);
}

for (const browser of BROWSERS) {
  test(`${browser}: three classes of penguins are explained, scored and taken away`, () =>
    visit(
      async (bench) => {
        const check = (state) => browser === 'chromium' && audit(bench, state);
        await check('start');
        await bench.press('Penguins');
        await bench.results();
        const scores = await shownScores(bench);
        const counts = await bench.texts('.confusion tbody td');
        await bench.see('less error than always giving the same answer');
        await bench.see('Can its probabilities be trusted?');

        for (const [name, value] of Object.entries(GENTOO)) await bench.fill(name, String(value));
        await bench.see('Sex MALE', '.reasons');
        assert.equal(await bench.text('.prediction .figure'), 'Gentoo');
        const reasons = await bench.texts('.reasons .numeric');
        await bench.select('For', 'Gentoo');
        await bench.select('Column', 'Flipper Length (mm)');
        await bench.see('Probability of “Gentoo”', '#dependence');
        await bench.page.waitForSelector('#dependence [aria-label^="By Flipper Length (mm)"]');
        await check('results-classes');

        const { bytes, model } = await bench.model();
        assert.ok(model.report.metrics.accuracy.value > 0.9);
        assertScoresAreOf(model.report, scores, ['accuracy', 'auc', 'mlogloss']);
        assert.deepEqual(counts.map(Number), model.report.confusion.flat());
        model.explainRow(GENTOO).contributions.forEach(({ contribution }, at) => {
          assertShows(reasons[at], contribution);
        });

        const scored = await bench.score(await bench.download('Data file'));
        const rows = [...csvParse(scored)];
        assert.deepEqual(
          rows.map((row) => row.prediction),
          model.classify(rows),
        );
        await check('use');
        await assertJavaScriptRepeats(bench, bytes);
        if (browser === 'chromium') await assertPythonAgrees(bench, scored);
      },
      { browser },
    ));
}

test('life expectancy has ranges, a command, an ONNX file and a report that stands alone', () =>
  visit(async (bench, newTab) => {
    await bench.press('Life expectancy');
    await bench.results();
    const scores = await shownScores(bench);
    const [, covered] = await bench.see(/80% range held the answer for (\d+%)/);
    await bench.see(/80% likely between [\d.]+ and [\d.]+/, '.prediction');
    await audit(bench, 'results-regression');
    const onScreen = await bench.text('.scores');
    const saved = await bench.download('Save report');

    const { bytes, model } = await bench.model();
    assertScoresAreOf(model.report, scores, ['mae', 'rmse', 'r2']);
    assertShows(covered, model.report.intervals[1].covered);
    const scored = await bench.score(await bench.download('Data file'));
    const [first] = csvParse(scored);
    assertClose(Number(first.prediction_low), model.interval([first]).lower[0], 1e-6);
    await assertCommandRepeats(bench, bytes);
    await assertPythonAgrees(bench, scored);
    const check = 'import onnx, sys; onnx.checker.check_model(sys.argv[1])';
    await evalPython(check, { args: [await bench.download('Download .onnx')] });

    assert.doesNotMatch(readFileSync(saved, 'utf8'), /<(script|link|img|button|input)\b|url\(/);
    const paper = await newTab();
    await paper.page.goto(pathToFileURL(saved).href);
    assert.equal(await paper.text('.scores'), onScreen);
    assert.equal((await paper.texts('.chart > svg')).length, 2);
    await paper.see('Country Category Learned from');
    await audit(paper, 'report');
  }));

test('bird strikes look for damage, and a million machines are paged to disk', () =>
  visit(async (bench) => {
    await bench.pressOnSight('Stop and keep the best so far');
    await bench.press('Bird strikes');
    await bench.see(/10,000 rows .* stopped after .* Finding “damage”/);

    await bench.press('wasmboost', '.masthead');
    await bench.press('A million machines');
    await bench.see(/1,000,000 rows .* Paged to disk [\d.]+ MiB/);
    await bench.press('Cancel', '#progress');
    await bench.see('How hard should it try?');
  }));
