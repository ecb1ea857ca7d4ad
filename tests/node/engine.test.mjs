// The engine's life in Node, and what it keeps on disk.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, test } from 'node:test';
import {
  Checkpoint,
  Dataset,
  configure,
  engineInfo,
  predictBatches,
  shutdown,
  train,
} from 'wasmboost';
import { digest, failure, table, until } from '../browser/engine/rows.mjs';
import { root, temporaryFolder } from '../support/index.mjs';
import { ENDLESS, firstRound, interrupt } from './checkpoints.mjs';

const rows = table(3000);
const paged = (storage) => ({ label: 'y', storage: { memoryLimit: 0, ...storage } });
let directory;

beforeEach(async () => {
  await shutdown();
  directory = temporaryFolder();
  configure({ threads: 2, build: undefined, workerUrl: undefined, wasmUrl: undefined, directory });
});

function files(pattern) {
  return readdirSync(directory, { recursive: true }).filter((name) => pattern.test(name));
}
const pageFiles = () => files(/\.pages$/);

/** Runs a module in a process of its own, with `w`, `rows` and this test's folder. */
function inProcess(t, code) {
  const script = `
    import * as w from 'wasmboost';
    import { table } from './tests/browser/engine/rows.mjs';
    w.configure({ threads: 2, directory: ${JSON.stringify(directory)} });
    const rows = table(3000);
    ${code}`;
  const options = { cwd: root, stdio: ['ignore', 'pipe', 'inherit'] };
  const child = spawn(process.execPath, ['--input-type=module', '--eval', script], options);
  t.after(() => child.kill('SIGKILL'));
  return { child, spoke: once(child.stdout, 'data'), exited: once(child, 'exit') };
}

test('a process exits by itself and leaves no pages, whatever it left open', async (t) => {
  const { spoke, exited } = inProcess(
    t,
    `globalThis.data = await w.Dataset.from(rows, ${JSON.stringify(paged())});
    const model = await w.train(data, { rounds: 2 });
    await w.predictBatches(model, rows).next();
    const controller = new AbortController();
    const aborting = { signal: controller.signal, onRound: () => controller.abort() };
    await w.train(data, { rounds: 1e9, ...aborting }).catch(() => {});
    console.log((await w.engineInfo()).threads);`,
  );
  assert.match(String(await spoke), /2/);
  assert.deepEqual(await exited, [0, null]);
  assert.deepEqual(readdirSync(directory), []);
});

test('a trap on the calling thread is a named error', async (t) => {
  // The engine's workers have a `WebAssembly` of their own.
  const trap = `const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (...given) => {
      const { exports } = await instantiate(...given);
      return Object.create(WebAssembly.Instance.prototype, { exports: { value: {
        ...exports, loadedmodel_new() { throw new WebAssembly.RuntimeError('unreachable'); },
      } } });
    };`;
  const { spoke } = inProcess(
    t,
    `${trap}
    const score = (model) => model.predict(rows);
    console.log(await w.train(rows, { label: 'y', rounds: 2 }).then(score).catch(({ code }) => code));`,
  );
  assert.match(String(await spoke), /^ENGINE_CRASHED/);
});

test('data that fits in memory touches no storage', async () => {
  const data = await Dataset.from(rows, { label: 'y' });
  await train(data, { rounds: 1 });
  assert.deepEqual(readdirSync(directory), []);
});

test('configure replaces an idle engine, and refuses to change a busy one', async () => {
  assert.equal((await engineInfo()).threads, 2);
  const data = await Dataset.from(rows, { label: 'y' });
  configure({ threads: 2 });
  assert.throws(() => configure({ threads: 3 }), { code: 'BUSY' });
  assert.throws(() => configure({ thread: 3 }), /Did you mean "threads"/);
  await data.dispose();
  configure({ threads: 3 });
  assert.equal((await engineInfo()).threads, 3);
  configure({ build: 'single' });
  const { build, threads, reason } = await engineInfo();
  assert.deepEqual([build, threads], ['single', 1]);
  assert.match(reason, /configure/);
});

test('an aborted scan lets go of the engine, though nobody reads on', async () => {
  const model = await train(rows, { label: 'y', rounds: 1 });
  const controller = new AbortController();
  const batches = predictBatches(model, rows, { signal: controller.signal });
  await batches.next();
  assert.throws(() => configure({ threads: 1 }), { code: 'BUSY' });
  controller.abort();
  configure({ threads: 1 });
  assert.equal((await failure(batches.next())).code, 'AbortError');
});

test('engineInfo adds up the time of finished calls', async () => {
  await train(rows, { label: 'y', rounds: 5 });
  const { timings, memoryBytes } = await engineInfo();
  assert.ok(timings.histograms > 0 && timings.ingest > 0 && memoryBytes > 0);
});

test('files are loaded from where configure says', async () => {
  configure({ workerUrl: join(root, 'dist/worker.js'), wasmUrl: join(root, 'dist') });
  assert.equal((await engineInfo()).build, 'threads');
});

test('shutdown settles every call, at any moment; models stay and data sets go', async () => {
  const data = await Dataset.from(rows, paged());
  const model = await train(data, { rounds: 1 });
  const calls = [];
  /** Starts a call, and waits until it reaches `hang`, which never returns. */
  const reach = (start) =>
    new Promise((reached) => calls.push(failure(start(() => new Promise(() => reached())))));
  await reach((hang) => train(data, { onRound: hang }));
  await reach((hang) => train({ next: hang }, { label: 'y' }));
  await reach((hang) => train(data, { rounds: 1e9, onProgress: hang }));
  await shutdown();
  assert.deepEqual(pageFiles(), []);
  assert.equal((await failure(train(data))).code, 'DISPOSED');
  // Before the engine has started, as it starts, and once it trains.
  const endless = (onProgress) => train(rows, { label: 'y', rounds: 1e9, onProgress });
  calls.push(failure(endless()));
  await shutdown();
  calls.push(failure(endless()));
  await engineInfo();
  await shutdown();
  await reach((hang) => endless(({ round }) => round > 0 && hang()));
  await shutdown();
  const codes = (await Promise.all(calls)).map(({ code }) => code);
  assert.deepEqual(codes, Array(6).fill('SHUT_DOWN'));
  assert.equal(await digest(await train(rows, { label: 'y', rounds: 1 })), await digest(model));
});

test('a callback may call the engine, on the same data set too', async () => {
  const data = await Dataset.from(rows, paged());
  const inner = [];
  const onRound = async () => inner.push(await digest(await train(data, { rounds: 2 })));
  const outer = await digest(await train(data, { rounds: 2, onRound }));
  assert.deepEqual(inner, [outer, outer]);
});

test('a named data set opens in a later engine, and a failed replacement leaves it', async () => {
  const name = '../any name/at all';
  const options = { ...paged({ name, keepRaw: true }), positiveClass: 'no' };
  const approx = { rounds: 2, params: { tree_method: 'approx' } };
  const expected = await digest(await train(rows, { ...options, ...approx }));
  function* failing() {
    yield table(70_000);
    throw new Error('half way');
  }
  assert.equal((await failure(Dataset.from(failing(), options))).code, 'CALLBACK_FAILED');
  await shutdown();

  const [listed, ...others] = await Dataset.list();
  assert.deepEqual([listed.name, listed.rows, listed.columnCount, others], [name, 3000, 4, []]);
  assert.ok(listed.bytes > 3000 && listed.savedAt instanceof Date);
  const old = await Dataset.open(name, { memoryLimit: 0 });
  await (await Dataset.from(table(10), options)).dispose();
  assert.equal(await digest(await train(old, approx)), expected);
  await old.dispose();
  assert.equal(readdirSync(join(directory, 'pages')).length, 1);

  assert.deepEqual([await Dataset.delete(name), await Dataset.delete(name)], [true, false]);
  assert.equal((await failure(Dataset.open(name))).code, 'NOT_FOUND');
  assert.deepEqual(pageFiles(), []);
});

test('a damaged file is a named error', async () => {
  const data = await Dataset.from(rows, paged());
  const file = join(directory, pageFiles()[0]);
  writeFileSync(file, readFileSync(file).reverse());
  assert.equal((await failure(train(data))).code, 'STORAGE_CORRUPT');
});

test('a killed process loses its caches and its lock, and its run resumes', async (t) => {
  const options = { ...paged(), rounds: ENDLESS, params: { subsample: 0.5 }, validation: 0.2 };
  const checkpoint = { name: 'run', everyMs: 1 };
  const { child, spoke, exited } = inProcess(
    t,
    `const onRound = async () => {
      if ((await w.Checkpoint.list()).length === 0) return;
      console.log('saved');
      await new Promise(() => setInterval(() => {}, 1e6));
    };
    await w.train(rows, { ...${JSON.stringify({ ...options, checkpoint })}, onRound });`,
  );
  await spoke;
  assert.equal((await failure(firstRound(rows, { ...options, checkpoint }))).code, 'BUSY');
  assert.equal(pageFiles().length, 1);
  child.kill('SIGKILL');
  await exited;

  await shutdown();
  const [{ round }] = await Checkpoint.list();
  await until(() => pageFiles().length === 0);
  const heard = [];
  const onRound = (event) => {
    heard.push(event.round);
    if (event.round === round + 3) event.stop();
  };
  const resumed = await train(rows, { ...options, checkpoint, onRound });
  assert.deepEqual(heard, [round + 1, round + 2, round + 3]);
  const unbroken = await train(rows, { ...options, onRound });
  assert.deepEqual([resumed.save(), resumed.history], [unbroken.save(), unbroken.history]);
  assert.deepEqual([await Checkpoint.list(), files(/^locks./)], [[], []]);
});

test('a checkpoint of another run, or a damaged one, is refused or restarted', async () => {
  const options = (params, onMismatch) => {
    const checkpoint = { name: 'run', everyMs: 1, onMismatch };
    return { label: 'y', validation: 0.2, params, checkpoint };
  };
  const run = (source, params, onMismatch) => firstRound(source, options(params, onMismatch));

  const saved = await interrupt(rows, options({ seed: 'random' }));
  assert.equal(await run(rows, { seed: 'random' }), saved + 1);

  await interrupt(rows, options({}));
  const renamed = { ...rows, city: rows.city.map((name) => name.toLowerCase()) };
  for (const [source, params] of [
    [table(3000, 2), {}],
    [renamed, {}],
    [rows, { eta: 0.1 }],
  ]) {
    assert.equal((await failure(run(source, params))).code, 'CHECKPOINT_MISMATCH');
  }
  assert.equal(await run(rows, { eta: 0.1 }, 'restart'), 1);

  await interrupt(rows, options({}));
  const file = join(directory, files(/^checkpoints./)[0]);
  writeFileSync(file, readFileSync(file).subarray(0, -1));
  assert.equal((await failure(run(rows, {}))).code, 'STORAGE_CORRUPT');
  assert.deepEqual([await Checkpoint.delete('run'), await Checkpoint.delete('run')], [true, false]);
});
