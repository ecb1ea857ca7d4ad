// What a fit changes in storage, and what it does without.
import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, test } from 'node:test';
import { configure, crossValidate, Dataset, shutdown, train, tune } from 'wasmboost';
import { failure, table } from '../browser/engine/rows.mjs';
import { temporaryFolder } from '../support/index.mjs';

const named = { label: 'y', storage: { name: 'rows' } };
const keptRows = async () => (await Dataset.list()).map(({ rows }) => rows);
let directory;

beforeEach(async () => {
  await shutdown();
  directory = temporaryFolder();
  configure({ threads: 1, directory });
});

test('a named data set is replaced only by a call that succeeds', async () => {
  await assert.rejects(train(table(100), { ...named, onRound: assert.fail }));
  assert.deepEqual(await keptRows(), [100], 'a free name is given before the first round');

  const controller = new AbortController();
  const aborting = { signal: controller.signal, onRound: () => controller.abort() };
  for (const [fit, options, code] of [
    [train, aborting, 'AbortError'],
    [train, { params: { eta: 3e38 } }, 'DIVERGED'],
    [train, { onRound: () => assert.fail() }, 'CALLBACK_FAILED'],
    [crossValidate, { onRound: () => assert.fail() }, 'CALLBACK_FAILED'],
    [tune, { rounds: 2, onTrial: () => assert.fail() }, 'CALLBACK_FAILED'],
  ]) {
    assert.equal((await failure(fit(table(200), { ...named, ...options }))).code, code);
    assert.deepEqual(await keptRows(), [100]);
  }
  for (const [index, fit] of [train, crossValidate, tune].entries()) {
    await fit(table(50 + index), { ...named, rounds: 1 });
    assert.deepEqual(await keptRows(), [50 + index]);
  }
});

for (const folder of ['locks', 'checkpoints']) {
  test(`with no room for ${folder} from the start, a checkpoint is a warning`, async () => {
    writeFileSync(join(directory, folder), '');
    const options = { label: 'y', rounds: 3, checkpoint: { name: 'run', everyMs: 1 } };
    const { rounds, warnings } = await train(table(100), options);
    assert.equal(rounds, 3);
    assert.match(warnings.join(), /"run" could not be/);
  });
}

test('a checkpoint of version 1 resumes, although its rows would now be read otherwise', async () => {
  cpSync(new URL('fixtures/version-1', import.meta.url), directory, { recursive: true });
  // Today the id is left out, and the day gets an offset.
  const rows = Array.from({ length: 40 }, (_, id) => ({
    id,
    day: 20240101 + (id % 20),
    y: (id % 7) / 2,
  }));
  const options = {
    label: 'y',
    rounds: 1e6,
    params: { max_depth: 1 },
    checkpoint: { name: 'run' },
  };
  const model = await train(rows, { ...options, onRound: ({ stop }) => stop() });
  assert.deepEqual([model.rounds, model.features.length], [2, 2]);
});
