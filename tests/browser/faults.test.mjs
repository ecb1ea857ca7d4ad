// Each fault ends in a named error or the right model, and the next call works.
import assert from 'node:assert/strict';
import { before, describe, test } from 'node:test';
import { BROWSERS } from '../support/index.mjs';
import { useSite } from './engine/site.mjs';

const QUOTA_BYTES = 24 * 2 ** 20;
const firefoxPrefs = { 'dom.quotaManager.temporaryStorage.fixedLimit': QUOTA_BYTES / 1024 };

for (const name of BROWSERS) {
  describe(`faults in ${name}`, () => {
    const site = useSite(name, { firefoxPrefs });
    let right;
    const assertWorks = async () => assert.equal(await site.run((w) => w.trainedDigest()), right);

    before(async () => {
      right = await site.run((w) => w.trainedDigest());
      if (name !== 'chromium') return;
      const session = await site.page.createCDPSession();
      const quota = { origin: site.server.url, quotaSize: QUOTA_BYTES };
      await session.send('Storage.overrideQuotaForOrigin', quota);
    });

    for (const cache of ['opfs', 'indexeddb']) {
      test(`the quota fills in ${cache}, and the data set of that name stays`, async () => {
        const seen = await site.run(async (w, cache) => {
          const options = w.paged({ name: 'kept', cache });
          await (await w.Dataset.from(w.rows, options)).dispose();
          let closed = false;
          function* endless() {
            try {
              for (;;) yield w.rows;
            } finally {
              closed = true;
            }
          }
          const { code } = await w.failure(w.Dataset.from(endless(), options));
          const stores = (await w.stores()).length;
          const kept = await w.Dataset.open('kept');
          const digest = await w.digest(await w.train(kept, w.quick));
          await kept.dispose();
          return { code, closed, stores, digest, next: await w.trainedDigest(w.paged({ cache })) };
        }, cache);
        const expected = { code: 'QUOTA_EXCEEDED', closed: true, stores: 1 };
        assert.deepEqual(seen, { ...expected, digest: right, next: right });
      });
    }

    test('without IndexedDB, only what needs it fails', async () => {
      const seen = await site.run(async (w) => {
        await w.restart('no-indexeddb');
        const checkpoint = { name: 'run' };
        return {
          paging: await w.failure(w.trainedDigest(w.paged())),
          saving: (await w.train(w.rows, { label: 'y', ...w.quick, checkpoint })).warnings,
          others: [
            await w.trainedDigest(),
            await w.trainedDigest(w.paged({ cache: 'memory' })),
            await w.trainedDigest(w.paged({ cache: 'opfs' })),
          ],
          restarted: await w.restart(),
        };
      });
      assert.equal(seen.paging.code, 'STORAGE_FAILED');
      assert.match(seen.saving.join(), /"run" could not be saved/);
      assert.match(seen.paging.message, /storage\.cache/);
      assert.deepEqual(seen.others, [right, right, right]);
    });

    test('pages are Blobs, or buffers where Blobs are refused', async () => {
      for (const [fault, kind] of [
        [null, 'Blob'],
        ['no-blobs', 'ArrayBuffer'],
      ]) {
        const seen = await site.run(async (w, fault) => {
          await w.restart(fault ?? undefined);
          const data = await w.Dataset.from(w.rows, w.paged());
          const [page] = await w.onStoredPages((pages) => pages.getAll());
          const digest = await w.digest(await w.train(data, w.quick));
          await data.dispose();
          return [page.constructor.name, digest];
        }, fault);
        assert.deepEqual(seen, [kind, right]);
      }
    });

    for (const damage of ['flipped', 'cut', 'swapped', 'removed', 'replaced']) {
      test(`a stored page is ${damage}`, async () => {
        const { code } = await site.run(async (w, damage) => {
          const data = await w.Dataset.from(w.rows, w.paged());
          const [key] = await w.onStoredPages((pages) => pages.getAllKeys());
          const [first, second] = await w.onStoredPages((pages) => pages.getAll());
          const bytes = new Uint8Array(await new Blob([first]).arrayBuffer());
          bytes[bytes.length >> 1] ^= 1;
          const values = { flipped: bytes.buffer, cut: first.slice(1), swapped: second };
          await w.onStoredPages((pages) =>
            damage === 'removed' ? pages.delete(key) : pages.put(values[damage] ?? 'text', key),
          );
          return w.failure(w.train(data, w.quick)).finally(() => data.dispose());
        }, damage);
        assert.equal(code, 'STORAGE_CORRUPT');
        await assertWorks();
      });
    }

    test('the database is deleted during training', async () => {
      const { code, message } = await site.run((w) => {
        const onRound = async () => w.settled(indexedDB.deleteDatabase((await w.stores())[0]));
        return w.failure(w.trainedDigest({ ...w.paged(), onRound }));
      });
      assert.equal(code, 'STORAGE_CORRUPT');
      assert.match(message, /deleted while in use/);
      assert.equal(await site.run((w) => w.trainedDigest(w.paged())), right);
    });

    test('an iterator or a callback throws', async () => {
      const causes = await site.run(async (w) => {
        const mine = new Error('mine');
        const fail = () => {
          throw mine;
        };
        function* failing() {
          yield w.rows;
          fail();
        }
        const calls = [
          [failing(), {}],
          [w.rows, { validation: failing() }],
          [w.rows, { onRound: fail }],
          [w.rows, { onRound: async () => fail() }],
          [w.rows, { onProgress: fail }],
          [w.rows, { periodic: [{ everyMs: 1, run: fail }], rounds: 1e6 }],
          [w.rows, { customObjective: fail }],
          [w.rows, { customMetric: { name: 'm', maximize: true, evaluate: fail } }],
        ];
        const causes = [];
        for (const [source, options] of calls) {
          const error = await w.train(source, { ...w.paged(), ...options }).catch((error) => error);
          causes.push([error.code, error.cause === mine, (await w.stores()).length]);
        }
        return causes;
      });
      assert.deepEqual(causes, Array(8).fill(['CALLBACK_FAILED', true, 0]));
      await assertWorks();
    });

    for (const build of ['auto', 'single']) {
      test(`an abort in any phase rejects at once and stops the work (${build})`, async () => {
        const outcomes = await site.run(async (w, build) => {
          await w.restart(undefined, { build });
          const model = await w.train(w.rows, { label: 'y', ...w.quick });
          const outcomes = [];
          for (const phase of ['stalled', 'reading', 'binning', 'training', 'predicting']) {
            const controller = new AbortController();
            let [passes, open, timerFired] = [0, 0, false];
            const abort = () => {
              controller.abort();
              setTimeout(() => (timerFired = true));
            };
            const source = () => {
              const pass = ['reading', 'binning'][passes++];
              let batch = 0;
              open++;
              return {
                next() {
                  if (phase === 'stalled') return new Promise(() => setTimeout(abort, 20));
                  if (batch === 1 && (pass === phase || phase === 'predicting')) abort();
                  if (batch++ < 3) return { value: w.rows };
                  open--;
                  return { done: true };
                },
                return: () => open--,
              };
            };
            const onProgress = (status) => status.round > 0 && abort();
            const { signal } = controller;
            const { code } = await w.failure(
              phase === 'predicting'
                ? w.predict(model, source, { signal })
                : w.train(source, { ...w.paged(), rounds: 1e6, signal, onProgress }),
            );
            outcomes.push({ code, open, timerFired });
            // The pages go only once the worker has stopped.
            await w.until(async () => (await w.stores()).length === 0);
          }
          return outcomes;
        }, build);
        assert.deepEqual(
          outcomes,
          Array(5).fill({ code: 'AbortError', open: 0, timerFired: false }),
        );
        await assertWorks();
      });
    }

    test('a large shared memory is refused, and then an allocation fails', async () => {
      const seen = await site.run(async (w) => {
        await w.restart('small-memory');
        const { build } = await w.engineInfo();
        const label = Array.from(w.rows.y, (_, row) => `class ${row % 1000}`);
        const { code } = await w.failure(w.train({ a: w.rows.a }, { label }));
        return [build, code];
      });
      assert.deepEqual(seen, ['threads', 'OUT_OF_MEMORY']);
      await assertWorks();
    });

    for (const [fault, reason] of [
      ['no-shared-memory', /refused a shared memory/],
      ['pool-fails', /no more threads/],
    ]) {
      test(`${fault}: the single build takes over and says why`, async () => {
        const info = await site.run((w, fault) => w.restart(fault).then(w.engineInfo), fault);
        assert.deepEqual([info.build, info.threads], ['single', 1]);
        assert.match(info.reason, reason);
        await assertWorks();
      });
    }

    test('no worker starts', async () => {
      for (const workerUrl of ['/tests/browser/engine/faulty-worker.js?throws', '/absent.js']) {
        const { code, message } = await site.run(async (w, workerUrl) => {
          await w.restart(undefined, { workerUrl });
          return w.failure(w.trainedDigest()).finally(() => w.restart());
        }, workerUrl);
        assert.equal(code, 'LOAD_FAILED');
        assert.match(message, /workerUrl/);
      }
      // Puppeteer reports a worker's error even where the page has handled it.
      site.page.errors.length = 0;
      await assertWorks();
    });

    test('a pool thread traps: calls reject, and models and named data sets stay', async () => {
      const seen = await site.run(async (w) => {
        const model = await w.train(w.rows, { ...w.paged({ name: 'kept' }), ...w.quick });
        await w.restart('pool-traps', { wasmUrl: { threads: await w.wasmWithTable() } });
        const { build } = await w.engineInfo();
        const data = await w.Dataset.open('kept');
        const stalled = w.train({ next: () => new Promise(() => {}) }, { label: 'y' });
        const trained = w.train(data, { timeLimitMs: 10_000, rounds: 1e6 }).finally(w.shutdown);
        const failures = await Promise.all([trained, stalled].map(w.failure));
        failures.push(await w.failure(data.stats()));
        w.configure({ threads: 1 });
        const again = await w.Dataset.open('kept');
        const digests = [await w.digest(model), await w.digest(await w.train(again, w.quick))];
        await again.dispose();
        return { build, codes: failures.map(({ code }) => code), digests };
      });
      const codes = ['ENGINE_CRASHED', 'ENGINE_CRASHED', 'DISPOSED'];
      assert.deepEqual(seen, { build: 'threads', codes, digests: [right, right] });
    });

    test('addresses above 2 GiB work, with every cache', async () => {
      const seen = await site.run(async (w) => {
        await w.restart('high-addresses');
        const digests = [];
        for (const cache of ['indexeddb', 'opfs', 'memory']) {
          digests.push(await w.trainedDigest(w.paged({ cache })));
        }
        const model = await w.train(w.csv('x,y\n1,a\n2,b\n'.padEnd(84, '1,a\n2,b\n')), {
          label: 'y',
        });
        const [low, high] = await w.predict(model, { x: [1, 2] });
        return { digests, learned: low < high, ...(await w.engineInfo()) };
      });
      assert.deepEqual([seen.digests, seen.learned], [[right, right, right], true]);
      assert.ok(seen.build === 'threads' && seen.memoryBytes > 2 ** 31);
    });
  });
}
