import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { POLLING } from './workbench.mjs';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const VIEWS = [
  ['dark', 360],
  ['light', 1280],
];
const { SCREENSHOTS } = process.env;

/**
 * Runs axe in light and dark, and checks that nothing spills over the side of a phone. With
 * SCREENSHOTS set to a folder, it also saves a picture of each there.
 */
export async function audit({ page }, state) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
  for (const [value, width] of VIEWS) {
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
    await page.setViewport({ width, height: 860 });
    await page.waitForFunction(chartsFit, POLLING, width);
    await page.evaluate(() => scrollTo(0, 0));
    if (SCREENSHOTS) {
      await page.screenshot({ path: join(SCREENSHOTS, `${state}-${value}.png`), fullPage: true });
    }
    const { violations } = await page.evaluate(() =>
      window.axe.run({ resultTypes: ['violations'] }),
    );
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${value} ${id}: ${html}`)),
      [],
    );
    assert.ok(
      await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      `${state} fits ${width}px`,
    );
  }
}

function chartsFit(width) {
  if (innerWidth !== width) return false;
  // Those of a saved report have no height of their own, and are scaled and not drawn again.
  const charts = [...document.querySelectorAll('.chart[style]:has(svg)')];
  return charts.every((it) => it.firstChild.getAttribute('width') === String(it.clientWidth));
}
