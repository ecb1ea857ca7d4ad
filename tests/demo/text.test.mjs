// Text from a file stays text, wherever it ends up.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { csvFormatRows, csvParseRows } from 'd3-dsv';
import { audit } from './audit.mjs';
import {
  assertCommandRepeats,
  assertJavaScriptRepeats,
  assertPythonAgrees,
  shownCode,
} from './copied-code.mjs';
import { draw } from './tables.mjs';
import { visit } from './visit.mjs';

const MARKUP = '<img src=x onerror="window.ran=1">';
const NAMES = [
  MARKUP,
  '"]; writeFileSync("ran", ""); ["',
  '"+str(open("ran", "w"))+"',
  '</script>`${globalThis.x}`\\',
  'two\nlines\u2028and \u202Ebackwards',
  '__proto__',
  '=1+1',
  'long'.repeat(60),
  "'; touch ran; $(touch ran) a,b\\",
];
const VALUES = ['=SUM(A1)', '+cmd', '-2+3', '@at', 'a;=1', '<b id="ran">x</b>', 'say "hi", twice'];
const CLASSES = ['=HYPERLINK("x")', '<svg onload="window.ran=1">', 'constructor'];
const LABEL = '<script>window.ran=1</script>';

const ROWS = Array.from({ length: 120 }, (_, at) => [
  ...NAMES.map((_, column) =>
    column % 2 ? ((at * (column + 2)) % 17) - 8 : VALUES[(at + column * (at % 5)) % VALUES.length],
  ),
  CLASSES[(at % 4 === 0 ? Math.floor(3 * draw(at, 0)) : at % VALUES.length) % 3],
]);

async function assertInert({ page }) {
  const found = await page.evaluate(
    () => window.ran ?? document.querySelector('main :is(img, script, b, [onload])')?.outerHTML,
  );
  assert.ok(!found, found);
}

test('markup, code and formulas in a file stay text', () =>
  visit(async (bench, newTab) => {
    const file = bench.write(`${MARKUP}.csv`, csvFormatRows([[...NAMES, LABEL], ...ROWS]));
    await bench.openTable(file, LABEL);
    assert.deepEqual(await bench.texts('.rows th'), [...NAMES, LABEL]);
    // Only names that a choice mentions reach the copied code.
    for (const name of NAMES.slice(0, -1).filter((_, at) => at % 2 === 1 || at === 4)) {
      await bench.select(`Type of ${name}`, 'Category');
    }
    await bench.keys(`.column-row:nth-child(${NAMES.length}) input`, 'Space');
    await bench.see(`learns from ${NAMES.length - 1} of them`);
    await assertInert(bench);
    await audit(bench, 'odd-names-data');

    await bench.train();
    assert.equal(await bench.text('h1'), `Predicting ${LABEL}`);
    assert.deepEqual(await bench.texts('#classes tbody th'), CLASSES.toSorted());
    assert.deepEqual((await bench.texts('#importance bdi')).sort(), NAMES.slice(0, -1).sort());
    await assertInert(bench);
    await audit(bench, 'odd-names-results');
    const report = await bench.download('Save report');

    const { bytes } = await bench.model();
    const text = await bench.score(file);
    await assertInert(bench);
    const [header, ...rows] = csvParseRows(text);
    const formulas = [header, ...rows].flat().filter((cell) => /^(=.|[+-]\D|-2\+)/.test(cell));
    assert.deepEqual(formulas, []);
    assert.deepEqual(
      rows.map((row) => row.slice(0, NAMES.length + 1).map((cell) => cell.replace(/^'/, ''))),
      ROWS.map((row) => row.map(String)),
    );
    assert.doesNotMatch(await shownCode(bench, 'JavaScript'), /<\/script|[\u2028\u202e]/);
    await assertJavaScriptRepeats(bench, bytes);
    await assertCommandRepeats(bench, bytes);
    await assertPythonAgrees(bench, text);
    assert.ok(!existsSync(join(bench.folder, 'ran')));

    const paper = await newTab();
    await paper.page.goto(pathToFileURL(report).href);
    assert.equal(await paper.text('h1'), `Predicting ${LABEL}`);
    await assertInert(paper);
  }));
