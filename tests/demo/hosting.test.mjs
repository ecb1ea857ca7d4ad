// The static build on a host that sends no headers. Every journey here runs under a sub-path.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BROWSERS, serve } from '../support/index.mjs';
import { visit } from './visit.mjs';
import { until } from './workbench.mjs';

const countLoads = ({ page }) =>
  page.evaluateOnNewDocument(() => {
    if (location.protocol === 'http:') sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1;
  });
const loads = ({ page }) => page.evaluate(() => Number(sessionStorage.loads));

/** What the page said of its threads while it trained. */
async function trainAndCountThreads(bench) {
  const said = await bench.watch(/Threads(\d+)/);
  await bench.pressOnSight('Stop and keep the best so far');
  await bench.press('Penguins');
  await bench.results();
  return Number((await said()).at(-1));
}

for (const browser of BROWSERS) {
  test(`${browser} gets threads after one reload`, () => {
    async function journey(bench) {
      await bench.open();
      assert.equal(await loads(bench), 2);
      const cores = await bench.page.evaluate(() => navigator.hardwareConcurrency);
      assert.equal(await trainAndCountThreads(bench), Math.min(cores, 16));
      await bench.open();
      assert.equal(await loads(bench), 3, 'a second visit needs no reload');
    }
    return visit(journey, { browser, isolated: false, before: countLoads });
  });
}

test('where the service worker has no effect, the page reloads once and trains on one thread', () => {
  async function journey(bench) {
    await bench.page.setBypassServiceWorker(true);
    await bench.open();
    assert.equal(await trainAndCountThreads(bench), 1);
    assert.equal(await loads(bench), 2);
  }
  return visit(journey, { isolated: false, before: countLoads });
});

test('where the service worker never starts, the visitor can go on without it', () => {
  async function journey(bench) {
    await bench.page.evaluateOnNewDocument(() => {
      ServiceWorkerContainer.prototype.register = () => new Promise(() => {});
    });
    await bench.page.goto(bench.url);
    await bench.press('Start now, on one core');
    assert.equal(await trainAndCountThreads(bench), 1);
    assert.equal(await loads(bench), 1);
  }
  return visit(journey, { isolated: false, before: countLoads });
});

test('the page could not send data to another origin if it tried', async (t) => {
  const other = await serve();
  t.after(() => other.close());
  await visit(async (bench) => {
    await assert.rejects(bench.page.evaluate((url) => fetch(url, { mode: 'no-cors' }), other.url));
    await until('the report', () => bench.blocked.length > 0);
    assert.deepEqual(bench.blocked.splice(0), [`${other.url}/`]);
  });
  assert.deepEqual(other.requests, []);
});
