// What listStorage() tells one tab of another's rows, and what goes when that tab closes.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { BROWSERS, openPage, openSite } from '../support/index.mjs';
import { inPage } from './engine/site.mjs';

/** A name for the test's own server. Unlike its address, it gives no secure context. */
const HOST = 'insecure.test';
const OPTIONS = {
  chromium: { args: [`--host-resolver-rules=MAP ${HOST} 127.0.0.1`] },
  firefox: { firefoxPrefs: { 'network.dns.localDomains': HOST } },
};

const listed = async (w) =>
  (await w.listStorage()).map(({ kind, name = '', inUse }) => [kind, name, inUse]);

for (const name of BROWSERS) {
  describe(`what is stored in ${name}`, () => {
    let site;
    before(async () => (site = await openSite(name, OPTIONS[name])));
    after(() => site.close());

    for (const isSecure of [true, false]) {
      test(`${isSecure ? 'with' : 'without'} a secure context`, async () => {
        const url = isSecure ? site.server.url : site.server.url.replace('127.0.0.1', HOST);
        const [ours, theirs] = [
          await openPage(site.browser, url),
          await openPage(site.browser, url),
        ];
        assert.equal(await inPage(ours, () => 'locks' in navigator), isSecure);
        assert.deepEqual(await inPage(ours, listed), []);

        await inPage(theirs, async (w) => {
          const rows = w.table(3000);
          await (await w.Dataset.from(rows, w.paged({ name: 'closed' }))).dispose();
          globalThis.open = await w.Dataset.from(rows, w.paged({ name: 'open' }));
          await new Promise((resolve) => {
            const onRound = ({ round }) => (round === 3 ? new Promise(() => resolve()) : undefined);
            const checkpoint = { name: 'run', everyMs: 1 };
            void w.train(rows, { ...w.paged(), checkpoint, onRound });
          });
        });
        assert.deepEqual(await inPage(ours, listed), [
          ['dataset', 'closed', false],
          ['dataset', 'open', true],
          ['checkpoint', 'run', true],
          ['cache', '', true],
        ]);

        await inPage(ours, (w) => Promise.all(['closed', 'open'].map(w.Dataset.delete)));
        await inPage(ours, (w) => w.Checkpoint.delete('run'));
        assert.deepEqual(await inPage(ours, listed), Array(2).fill(['cache', '', true]));
        const rounds = async (w) => (await w.train(globalThis.open, w.quick)).rounds;
        assert.equal(await inPage(theirs, rounds), 2);

        await theirs.close();
        const databases = await inPage(ours, async (w) => {
          await w.until(async () => (await w.listStorage()).length === 0);
          return (await indexedDB.databases()).map(({ name }) => name);
        });
        assert.deepEqual(
          databases.filter((name) => !name.startsWith('wasmboost-lock')),
          ['wasmboost'],
        );
        assert.deepEqual(ours.errors, []);
        await ours.close();
      });
    }
  });
}
