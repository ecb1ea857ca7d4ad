// Storage that is cleared or damaged under a call costs that call, and nothing that was whole.
import assert from 'node:assert/strict';
import { before, describe, test } from 'node:test';
import { BROWSERS } from '../support/index.mjs';
import { inPage, useSite } from './engine/site.mjs';

for (const name of BROWSERS) {
  describe(`damage in ${name}`, () => {
    const site = useSite(name);
    let right;
    before(async () => (right = await site.run((w) => w.trainedDigest())));

    for (const cache of ['opfs', 'indexeddb']) {
      test(`site data is cleared in any phase of a run in ${cache}`, async () => {
        const seen = await site.run(async (w, cache) => {
          const outcomes = [];
          for (const options of [w.paged({ cache }), w.paged({ cache, name: 'a' })]) {
            async function* clearedHalfWay() {
              yield* [w.rows, w.rows, w.rows];
              await w.until(async () => (await w.stores()).length > 0);
              await w.clearSiteData();
              yield w.rows;
            }
            outcomes.push(await w.failure(w.train(clearedHalfWay(), { ...options, ...w.quick })));
            outcomes.push(
              await w.failure(w.trainedDigest({ ...options, onRound: w.clearSiteData })),
            );
            const idle = await w.Dataset.from(w.rows, options);
            await w.train(idle, w.quick);
            await w.clearSiteData();
            outcomes.push(await w.failure(w.train(idle, w.quick)));
            await idle.dispose();
          }
          const next = await w.trainedDigest(w.paged({ cache }));
          return { codes: outcomes.map(({ code }) => code), next };
        }, cache);
        assert.deepEqual(seen, { codes: Array(6).fill('STORAGE_CORRUPT'), next: right });
      });

      test(`a data set in ${cache} stays if the pages of its replacement are damaged`, async () => {
        const seen = await site.run(async (w, cache) => {
          const options = w.paged({ name: 'a', cache });
          await (await w.Dataset.from(w.rows, options)).dispose();
          const [old] = await w.stores();
          await w.restart('damaged-writes');
          const { code } = await w.failure(w.Dataset.from(w.table(50_000), options));
          const kept = await w.Dataset.open('a');
          const digest = await w.digest(await w.train(kept, w.quick));
          await kept.dispose();
          return [code, digest, (await w.stores()).map((store) => store === old)];
        }, cache);
        assert.deepEqual(seen, ['STORAGE_CORRUPT', right, [true]]);
      });
    }

    if (name === 'chromium') {
      test('site data is cleared just as a file is closing', async () => {
        const seen = await site.run(async (w) => {
          await w.restart('cleared-while-closing');
          const { code } = await w.failure(
            w.Dataset.from(w.rows, w.paged({ cache: 'opfs', name: 'a' })),
          );
          return [code, await w.trainedDigest(w.paged())];
        });
        assert.deepEqual(seen, ['STORAGE_CORRUPT', right]);
      });
    }

    test('a file that the browser has closed costs its call, and not the engine', async () => {
      const seen = await site.run(async (w) => {
        await w.restart('revoked-files');
        const data = await w.Dataset.from(w.rows, { label: 'y' });
        const { code } = await w.failure(w.trainedDigest(w.paged({ cache: 'opfs' })));
        return [code, await w.digest(await w.train(data, w.quick))];
      });
      assert.deepEqual(seen, ['STORAGE_CORRUPT', right]);
    });

    test('IndexedDB drops a read without a word', async () => {
      const { code } = await site.run(async (w) => {
        await w.restart('lost-requests');
        return w.failure(w.trainedDigest(w.paged())).finally(() => w.restart());
      });
      assert.equal(code, 'STORAGE_CORRUPT');
    });

    test('a damaged record is STORAGE_CORRUPT, and its pages wait for it', async () => {
      const seen = await site.run(async (w) => {
        await (await w.Dataset.from(w.rows, w.paged({ name: 'a' }))).dispose();
        const key = ['datasets', 'a'];
        const get = (store) => w.onObjectStore('wasmboost', store, (it) => it.get(key));
        const put = (store, value) =>
          w.onObjectStore('wasmboost', store, (it) => it.put(value, key));
        const whole = { entries: await get('entries'), contents: await get('contents') };
        const { store } = whole.entries;
        const outcomes = [];
        for (const [part, damaged] of [
          ['contents', 'text'],
          ['contents', whole.contents.slice(0, -1)],
          ['entries', null],
          ['entries', { ...whole.entries, store: undefined }],
          ['entries', { ...whole.entries, store: { ...store, cache: 'tape' } }],
        ]) {
          await put(part, damaged);
          await w.restart();
          const { code } = await w.failure(w.Dataset.open('a'));
          outcomes.push([code, (await w.Dataset.list()).length]);
          await put(part, whole[part]);
        }
        const data = await w.Dataset.open('a');
        const digest = await w.digest(await w.train(data, w.quick));
        await data.dispose();
        return { outcomes, digest };
      });
      const outcomes = [1, 1, 0, 0, 0].map((listed) => ['STORAGE_CORRUPT', listed]);
      assert.deepEqual(seen, { outcomes, digest: right });
    });

    test("without Web Locks, a live tab's pages and checkpoint are safe, and a dead tab's go", async () => {
      const [live, dead] = [await site.openTab(), await site.openTab()];
      await inPage(live, async (w) => {
        await w.restart('no-web-locks');
        globalThis.unnamed = await w.Dataset.from(w.rows, w.paged());
        globalThis.named = await w.Dataset.from(w.rows, w.paged({ name: 'a' }));
      });
      const kept = await inPage(live, (w) => w.stores());
      await inPage(dead, async (w) => {
        await w.restart('no-web-locks');
        await new Promise((resolve) => {
          const onRound = () => new Promise(() => resolve());
          void w.trainedDigest({ ...w.paged(), checkpoint: { name: 'run' }, onRound });
        });
      });
      const withCheckpoint = (w) => w.trainedDigest({ label: 'y', checkpoint: { name: 'run' } });
      await site.run((w) => w.restart('no-web-locks').then(() => w.Dataset.delete('a')));
      await assert.rejects(site.run(withCheckpoint), /in use by another/);
      assert.equal(await site.run(async (w) => (await w.stores()).length), 3);

      await dead.close();
      assert.equal(await site.run(withCheckpoint), right);
      const left = await site.run(async (w) => {
        await w.restart('no-web-locks').then(w.engineInfo);
        await w.until(async () => (await w.stores()).length === 2);
        return w.stores();
      });
      assert.deepEqual(left.sort(), kept.sort());
      const digests = await inPage(live, async (w) => {
        const digests = [];
        for (const data of [globalThis.unnamed, globalThis.named]) {
          digests.push(await w.digest(await w.train(data, w.quick)));
          await data.dispose();
        }
        await w.until(async () => (await indexedDB.databases()).length === 1);
        return digests;
      });
      assert.deepEqual(digests, [right, right]);
      await live.close();
    });
  });
}
