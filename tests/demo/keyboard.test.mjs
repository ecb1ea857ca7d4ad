import assert from 'node:assert/strict';
import { test } from 'node:test';
import { visit } from './visit.mjs';

const MOST_TABS = 80;

test('a whole journey needs no pointer', () =>
  visit(async (bench) => {
    const { page } = bench;
    const focused = () =>
      page.evaluate(() => {
        const it = document.activeElement;
        const name = it.ariaLabel ?? it.labels?.[0]?.innerText ?? it.innerText;
        return { tag: it.tagName, name, outline: getComputedStyle(it).outlineStyle };
      });
    const tabTo = async (pattern, ...keys) => {
      for (let tabs = 0; tabs < MOST_TABS; tabs++) {
        await page.keyboard.press('Tab');
        const { tag, name, outline } = await focused();
        if (tag === 'BODY') continue;
        assert.notEqual(outline, 'none', `the focus shows on ${name}`);
        if (!pattern.test(name.trim())) continue;
        for (const key of keys) await page.keyboard.press(key);
        return;
      }
      assert.fail(`Tab does not reach ${pattern}`);
    };
    const headingHasFocus = (text) =>
      page.waitForFunction(
        (text) => document.activeElement.matches('h1') && document.activeElement.innerText === text,
        {},
        text,
      );

    const rows = Array.from(
      { length: 200 },
      (_, at) => `${at % 13},${at % 7},${(at % 13) + (at % 7)}`,
    );
    const [chooser] = await Promise.all([
      page.waitForFileChooser(),
      tabTo(/^Choose a file/, 'Enter'),
    ]);
    await chooser.accept([bench.write('sums.csv', `a,b,sum\n${rows.join('\n')}`)]);
    await headingHasFocus('sums.csv');
    await tabTo(/^Column/, 'End');
    await bench.see('will predict a number');
    await page.waitForSelector('#target .primary:enabled');
    await tabTo(/^Continue/, 'Enter');
    await headingHasFocus('Learn to predict sum');
    await tabTo(/^Balanced/, 'ArrowLeft');
    await tabTo(/^Train$/, 'Enter');
    await headingHasFocus('Predicting sum');
    await bench.results();

    await tabTo(/^b$/, 'x');
    await bench.see('Not understood, so it counts as missing');
    await tabTo(/^Next tree/, 'Enter');
    await page.waitForSelector('[aria-label="Tree 2"]');
    await tabTo(/^Use this model/, 'Enter');
    await headingHasFocus('Use this model');
    await tabTo(/^Command line/, 'Enter');
    const permissions = ['clipboard-read', 'clipboard-sanitized-write'];
    await bench.browser.defaultBrowserContext().overridePermissions(bench.server.url, permissions);
    await tabTo(/^Copy/, 'Enter');
    await bench.see('Copied', '#code');
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    assert.equal(copied.trim(), (await bench.texts('#code pre'))[0]);
    assert.match(copied, /--effort=quick/);
    await tabTo(/^Saved/, 'Enter');
    await headingHasFocus('Saved in this browser');
    await tabTo(/^Delete all/, 'Enter');
    await bench.see('Nothing is stored');
  }));
