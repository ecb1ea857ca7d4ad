// Which thread decodes Parquet, as the page's policy and the files that it serves allow.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/system.mjs';
import {
  BROWSERS,
  launch,
  openPage,
  runPython,
  serve,
  temporaryFolder,
} from '../support/index.mjs';

const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; worker-src 'self'";

const folder = temporaryFolder();
await runPython(new URL('../node/write_columnar.py', import.meta.url), { args: [folder] });

async function trainOnParquet(settings) {
  const { configure, train } = await import('/dist/index.js');
  const { parquet } = await import('/dist/parquet.js');
  configure(settings);
  const source = parquet(new URL('/files/wide.parquet', location.href));
  const model = await train(source, { label: 'y', features: ['x0', 'x9'], rounds: 5 });
  return model.classify({ x0: [0.1, 0.9], x9: [0.5, 0.5] });
}

const gone = { '/dist/parquet-worker.js': join(folder, 'nothing') };
const SITES = {
  'in its worker': { policy: POLICY, decodesOnPage: false },
  'in the copy of its worker': { policy: `${POLICY} blob:`, mounts: gone, decodesOnPage: false },
  'in a worker beside workerUrl': {
    policy: POLICY,
    mounts: { ...gone, '/vendor/': join(root, 'dist') },
    settings: { workerUrl: '/vendor/worker.js' },
    decodesOnPage: false,
  },
  'on the page, where no worker can start': { policy: POLICY, mounts: gone, decodesOnPage: true },
};

for (const name of BROWSERS) {
  test(`${name} decodes Parquet`, async (context) => {
    const browser = await launch(name);
    context.after(() => browser.close());
    for (const [where, { policy, mounts, settings, decodesOnPage }] of Object.entries(SITES)) {
      await context.test(where, async (context) => {
        const headers = { 'Content-Security-Policy': policy };
        const server = await serve({ headers, mounts: { ...mounts, '/files/': folder } });
        context.after(server.close);
        const page = await openPage(browser, server.url);
        assert.deepEqual(await page.evaluate(trainOnParquet, { threads: 1, ...settings }), [0, 1]);
        const loadedDecoder = server.requests.some((path) => path.startsWith('/dist/decoder-'));
        assert.equal(loadedDecoder, decodesOnPage);
        await page.close();
      });
    }
  });
}
