// What a call reads on entry, and what it leaves behind when it or its storage fails.
import assert from 'node:assert/strict';
import { readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, test } from 'node:test';
import * as w from 'wasmboost';
import { failure, table, until } from '../browser/engine/rows.mjs';
import { temporaryFolder } from '../support/index.mjs';
import { ENDLESS, firstRound, hasCheckpoint, interrupt } from './checkpoints.mjs';

const { Checkpoint, Dataset, train } = w;
const rows = table(500);
const label = 'y';
const checkpoint = { name: 'run', everyMs: 0.5 };
const saving = { label, rounds: ENDLESS, checkpoint };
const named = (name) => ({ label, storage: { name } });
let directory;

beforeEach(async () => {
  await w.shutdown();
  directory = temporaryFolder();
  w.configure({ threads: 1, directory });
});

const filesIn = (folder) =>
  readdirSync(join(directory, folder)).map((name) => join(directory, folder, name));
const codeOf = async (promise) => (await failure(promise)).code;

test('options are read when a call is made', async () => {
  const options = { label, params: {}, ignore: [], validation: { fraction: 0.2 } };
  const calls = [1, 2, 3].map((size) => {
    options.rounds = options.params.max_depth = size;
    options.validation.fraction = size / 10;
    return [train(rows, options), train(rows, structuredClone(options))];
  });
  options.ignore.push('a');
  for (const [shared, own] of calls) assert.deepEqual((await shared).save(), (await own).save());

  const model = await calls[2][0];
  const firstBatch = async (batches) => (await batches.next()).value;
  for (const call of [
    (given) => w.predict(model, rows, given),
    (given) => w.evaluate(model, rows, given),
    (given) => firstBatch(w.predictBatches(model, rows, given)),
    (given) => w.crossValidate(rows, Object.assign(given, { label })),
    async (given) => (await w.tune(rows, Object.assign(given, { label, trials: 1 }))).rounds,
  ]) {
    const given = { rounds: 1 };
    const result = call(given);
    given.rounds = 3;
    assert.deepEqual(await result, await call({ rounds: 1 }));
  }
});

test('a custom metric keeps its own object as this', async () => {
  class Counter {
    name = 'calls';
    maximize = true;
    #calls = 0;
    evaluate() {
      return ++this.#calls;
    }
  }
  const { history } = await train(rows, { label, rounds: 2, customMetric: new Counter() });
  assert.deepEqual(history.train.calls, [1, 2]);
});

test('a failure in the last progress call leaves the checkpoint', async () => {
  let isOver = false;
  const onRound = async ({ stop }) => {
    isOver = await hasCheckpoint();
    if (isOver) stop();
  };
  const onProgress = () => assert.ok(!isOver);
  assert.equal(await codeOf(train(rows, { ...saving, onRound, onProgress })), 'CALLBACK_FAILED');
  const [{ round }] = await Checkpoint.list();
  assert.equal(await firstRound(rows, saving), round + 1);
  assert.deepEqual(await Checkpoint.list(), []);
});

test('a name moves only if Dataset.from resolves, or training begins', async () => {
  const keptRows = async () => (await Dataset.list()).map((each) => each.rows);
  for (let abortAt = 1, isAborted = true; isAborted; abortAt++) {
    await (await Dataset.from(rows, named('a'))).dispose();
    const controller = new AbortController();
    let heard = 0;
    const onProgress = () => ++heard === abortAt && controller.abort();
    const making = Dataset.from(table(50), {
      ...named('a'),
      signal: controller.signal,
      onProgress,
    });
    isAborted = (await codeOf(making.then((data) => data.dispose()))) === 'AbortError';
    await until(() => filesIn('pages').length === 1);
    assert.deepEqual(await keptRows(), [isAborted ? 500 : 50]);
  }
  await assert.rejects(train(rows, { ...named('a'), params: { objective: 'reg:gamma' } }));
  assert.deepEqual(await keptRows(), [50]);
  await train(rows, { ...named('a'), rounds: 1 });
  assert.deepEqual(await keptRows(), [500]);
});

test('a checkpoint that cannot be written is a warning', async () => {
  // A task of the checkpoint's period runs whenever a checkpoint is due.
  let dueTimes = 0;
  const periodic = [{ everyMs: checkpoint.everyMs, run: () => dueTimes++ }];
  const onRound = ({ round, stop }) => {
    if (round === 1) {
      rmSync(join(directory, 'checkpoints'), { recursive: true, force: true });
      writeFileSync(join(directory, 'checkpoints'), '');
      dueTimes = 0;
    } else if (round > 3 && dueTimes > 3) stop();
  };
  const { warnings } = await train(rows, { ...saving, periodic, onRound });
  assert.equal(warnings.filter((text) => /"run" could not be saved/.test(text)).length, 1);
});

test('a lock is renewed while it is held, and one from another host expires', async () => {
  let lock;
  const age = () => utimesSync(lock, 1000, 1000);
  const onRound = async () => {
    [lock] = filesIn('locks');
    age();
    await until(() => statSync(lock).mtimeMs > 1e9);
  };
  await train(rows, { ...saving, rounds: 1, onRound });

  writeFileSync(lock, join(directory, 'wasmboost-00000000-1-0000000000000000'));
  const { code, message } = await failure(firstRound(rows, saving));
  assert.deepEqual([code, message.includes(lock)], ['BUSY', true]);
  age();
  assert.equal(await firstRound(rows, saving), 1);
});

test('a damaged record harms only its own name', async () => {
  for (const damage of ['', '{"na', 'null\n', '{}\n']) {
    await (await Dataset.from(rows, named('bad'))).dispose();
    writeFileSync(filesIn('datasets')[0], damage);
    await (await Dataset.from(rows, named('good'))).dispose();
    assert.deepEqual(
      (await Dataset.list()).map(({ name }) => name),
      ['good'],
    );
    assert.equal(await codeOf(Dataset.open('bad')), 'STORAGE_CORRUPT');
    assert.deepEqual([await Dataset.delete('good'), await Dataset.delete('bad')], [true, true]);
  }
  await interrupt(rows, saving);
  writeFileSync(filesIn('checkpoints')[0], '{"na');
  assert.equal(await codeOf(firstRound(rows, saving)), 'STORAGE_CORRUPT');
  const restarting = { ...saving, checkpoint: { ...checkpoint, onMismatch: 'restart' } };
  assert.equal(await firstRound(rows, restarting), 1);
});

test('an onProgress that is still running hears the last status', async () => {
  let last;
  const onProgress = (status) => new Promise(() => (last = status));
  await train(rows, { label, rounds: 3, onProgress });
  assert.equal(last.round, 3);
});

test('an abort cancels streams that have not been read yet', async () => {
  const model = await train(rows, { label, rounds: 1 });
  for (const call of [
    (source, signal) => train(source, { label, signal }),
    (validation, signal) => train(rows, { label, validation, signal }),
    (source, signal) => w.tune(source, { label, signal }),
    (source, signal) => w.crossValidate(source, { label, signal }),
    (source, signal) => Dataset.from(source, { label, signal }),
    (source, signal) => w.predict(model, source, { signal }),
    (source, signal) => w.evaluate(model, source, { signal }),
  ]) {
    for (const wrap of [(stream) => stream, w.csv]) {
      let cancels = 0;
      const controller = new AbortController();
      const source = wrap(new ReadableStream({ cancel: () => void cancels++ }));
      const result = call(source, controller.signal);
      controller.abort();
      assert.equal(await codeOf(result), 'AbortError');
      await until(() => cancels === 1);
    }
  }
});

test('a period may be a fraction', async () => {
  const ran = new AbortController();
  const periodic = [{ everyMs: 0.5, run: () => ran.abort() }];
  await train(rows, { ...saving, periodic, stopSignal: ran.signal });
  assert.ok(ran.signal.aborted);
});

test('predictBatches yields blocks of up to 16,384 rows', async () => {
  const model = await train(rows, { label, rounds: 1 });
  const sizes = [];
  for await (const batch of w.predictBatches(model, table(70_000))) sizes.push(batch.rows);
  assert.equal(Math.max(...sizes), 16_384);
});
