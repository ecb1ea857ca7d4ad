// The saved bytes depend on the rows and the options, and on nothing else.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import * as wasmboost from 'wasmboost';
import { BROWSERS, openSite, runPython, temporaryFolder } from '../support/index.mjs';
import * as helpers from './engine/rows.mjs';
import { inPage } from './engine/site.mjs';

const ROWS = 120_000;
const OPTIONS = {
  label: 'y',
  rounds: 4,
  params: { max_depth: 6, subsample: 0.8, colsample_bytree: 0.8, seed: 7 },
};

/** Between them, these take every value of every setting. */
const CASES = [
  { threads: 1, batch: 100_000, replayed: true, paged: false },
  { threads: 2, batch: 1000, replayed: false, paged: false },
  { threads: 3, batch: 1000, replayed: true, paged: true },
  { threads: 2, batch: 1, replayed: false, paged: true },
  { build: 'single', batch: 100_000, replayed: false, paged: true },
  { build: 'single', batch: 1000, replayed: true, paged: false },
];

async function trainCase(w, rowCount, options, { threads, build, batch, replayed, paged }) {
  w.configure({ threads, build });
  const rows = w.table(rowCount);
  const source = () => w.batches(rows, batch);
  const { label, ...training } = options;
  const storage = paged ? { memoryLimit: 150_000 } : {};
  const data = await w.Dataset.from(replayed ? source : source(), { label, storage });
  const digest = await w.digest(await w.train(data, training));
  const [info, { bytesRead }] = [await w.engineInfo(), await data.stats()];
  await data.dispose();
  return { digest, build: info.build, threads: info.threads, paged: bytesRead > 0 };
}

async function autoCase(w, build) {
  w.configure({ build });
  const rows = w.table(600);
  const day = Array.from(rows.a, (a) => new Date(Math.floor(a * 900) * 86_400_000));
  const note = rows.city.map((city, row) => `Zoë left ${city} on trip ${row % 70}`);
  return w.digest(await w.autoTrain({ ...rows, day, note }, { label: 'y', effort: 'quick' }));
}

let model;
before(async () => (model = await wasmboost.train(helpers.table(ROWS), OPTIONS)));

async function assertEveryCase(run) {
  const digest = await helpers.digest(model);
  for (const each of CASES) {
    const { build = 'threads', threads = 1, paged } = each;
    const seen = await run(trainCase, ROWS, OPTIONS, each);
    assert.deepEqual(seen, { digest, build, threads, paged }, JSON.stringify(each));
  }
}

test('one answer in Node', () =>
  assertEveryCase((body, ...args) => body({ ...wasmboost, ...helpers }, ...args)));

for (const name of BROWSERS) {
  test(`the same answer in ${name}`, async (t) => {
    const { page, close } = await openSite(name);
    t.after(close);
    await assertEveryCase((body, ...args) => inPage(page, body, ...args));
  });

  test(`autoTrain gives the same answer in ${name} as in Node`, async (t) => {
    const { page, close } = await openSite(name);
    t.after(close);
    const digest = await autoCase({ ...wasmboost, ...helpers }, 'auto');
    for (const build of ['auto', 'single']) {
      assert.equal(await inPage(page, autoCase, build), digest, build);
    }
  });

  test(`the same answer in ${name} without cross-origin isolation`, async (t) => {
    const { page, close } = await openSite(name, { isolated: false });
    t.after(close);
    const { digest, build } = await inPage(page, trainCase, ROWS, OPTIONS, CASES[2]);
    assert.deepEqual([digest, build], [await helpers.digest(model), 'single']);
    const { reason } = await inPage(page, (w) => w.engineInfo());
    assert.match(reason, /Cross-Origin-Opener-Policy/);
  });
}

test('XGBoost loads the file and predicts the same', async () => {
  const file = join(temporaryFolder(), 'model.ubj');
  writeFileSync(file, model.save());
  const { a, b, gappy, city } = helpers.table(2000, 2);
  const columns = { a: [...a], b: [...b], gappy: [...gappy], city };
  const script = new URL('./engine/xgboost_peer.py', import.meta.url);
  const theirs = await runPython(script, { args: ['predict', file], input: columns });
  const ours = model.predict(columns);
  assert.equal(theirs.length, 2000);
  assert.ok(theirs.every((value, row) => Math.abs(value - ours[row]) <= 1e-5));
});
