import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { Checkpoint, Dataset, Model, autoTrain, configure, csv, shutdown, train } from 'wasmboost';
import { seeded } from '../browser/engine/rows.mjs';
import { temporaryFolder } from '../support/index.mjs';
import { hasCheckpoint } from './checkpoints.mjs';
import { inBatches } from './input.mjs';

configure({ directory: temporaryFolder() });
after(shutdown);

const DAY_MS = 86_400_000;
const MOODS = ['very good', 'rather bad', '非常满意推荐', '质量太差退货'];
const quick = { label: 'y', effort: 'quick' };

/** The label follows the weekday, a shop's own level, a note's mood, and a line in `x`. */
function sales(count, seed) {
  const draw = seeded(seed);
  const pick = (choices) => Math.floor(draw() * choices);
  return Array.from({ length: count }, () => {
    const [day, shop, mood, x] = [pick(2000), pick(60), pick(4), draw()];
    return {
      date: new Date(day * DAY_MS).toISOString().slice(0, 10),
      shop: `shop${shop}`,
      note: `order ${pick(1e6)} was ${MOODS[mood]}`,
      x,
      y: (day % 7 < 2 ? 2 : 0) + ((shop * 7) % 5) / 2 - 2 * (mood % 2) + 3 * x + draw() / 2,
    };
  });
}

const [rows, unseen] = [sales(900, 1), sales(500, 2)];

function rmse(model) {
  const predictions = model.predict(unseen);
  const squares = unseen.map(({ y }, row) => (y - predictions[row]) ** 2);
  return Math.sqrt(squares.reduce((sum, square) => sum + square) / unseen.length);
}

const model = await autoTrain(rows, quick);

test('it learns from a weekday, a category and free text, which train cannot', async () => {
  const plain = await train(rows, { label: 'y' });
  assert.ok(rmse(model) < 0.6, `${rmse(model)}`);
  assert.ok(rmse(plain) > 1, `${rmse(plain)}`);
  assert.match(plain.warnings.join(' '), /free text.*autoTrain/);
});

test('the bytes do not depend on batches, the memory limit or threads', async () => {
  configure({ threads: 1 });
  let first;
  const onProgress = (status) => void (status.phase === 'training' && (first ??= status));
  const storage = { memoryLimit: 0 };
  const paged = await autoTrain(inBatches(rows, 77), { ...quick, storage, onProgress });
  assert.ok(first.bytesPaged > 0, 'rows that wait on disk count as paged');
  configure({ threads: undefined });
  assert.deepEqual(paged.save(), model.save());
});

test('progress only rises, and ends at 1', async () => {
  const seen = [];
  const note = ({ phase, fraction }) => void (phase === 'training' && seen.push(fraction));
  await autoTrain(rows, { ...quick, onProgress: note, periodic: [{ everyMs: 1, run: note }] });
  assert.ok(seen.length > 5);
  assert.deepEqual(
    seen,
    seen.toSorted((a, b) => a - b),
  );
  assert.equal(seen.at(-1), 1);
});

test('a stop or a time limit still gives a model', async () => {
  for (const ending of [{ stopSignal: AbortSignal.abort() }, { timeLimitMs: 0 }]) {
    const stopped = await autoTrain(rows, { label: 'y', ...ending });
    assert.ok(stopped.predict(unseen).every(Number.isFinite));
    assert.ok(stopped.report.findings.some(({ message }) => /ended early/.test(message)));
  }
});

test('an interrupted call resumes to the same bytes', async () => {
  const checkpoint = { name: 'auto', everyMs: 1 };
  const controller = new AbortController();
  const run = async () => (await hasCheckpoint()) && controller.abort();
  const watched = { checkpoint, signal: controller.signal, periodic: [{ everyMs: 1, run }] };
  await assert.rejects(autoTrain(rows, { ...quick, ...watched }), { name: 'AbortError' });
  const mismatch = { code: 'CHECKPOINT_MISMATCH' };
  await assert.rejects(autoTrain(rows.slice(1), { ...quick, checkpoint }), mismatch);
  await assert.rejects(train(rows, { label: 'y', checkpoint }), mismatch);
  assert.deepEqual((await autoTrain(rows, { ...quick, checkpoint })).save(), model.save());
  assert.deepEqual(await Checkpoint.list(), []);
});

test('maxModelBytes bounds the file', async () => {
  const small = await autoTrain(rows, { ...quick, maxModelBytes: 120_000 });
  assert.ok(model.save().length > 120_000 && small.save().length <= 120_000);
  assert.ok(rmse(small) < 1.2, `${rmse(small)}`);
  await assert.rejects(autoTrain(rows, { ...quick, maxModelBytes: 900 }), /maxModelBytes is 900/);
});

test('a monotone constraint holds through derived columns and the mix', async () => {
  const held = await autoTrain(rows, { ...quick, params: { monotone_constraints: { x: -1 } } });
  const along = held.predict(Array.from({ length: 50 }, (_, at) => ({ ...rows[0], x: at / 50 })));
  assert.ok(along.every((value, at) => at === 0 || value <= along[at - 1]));
});

test('a column may have more categories than trees can split on', async () => {
  const lines = Array.from({ length: 140_000 }, (_, row) => `u${row >> 1},${(row >> 1) % 3}.5`);
  const options = { ...quick, params: { max_depth: 2, eta: 0.6 } };
  const wide = await autoTrain(csv(`user,y\n${lines.join('\n')}`), options);
  const [low, high] = (await Model.load(wide.save())).predict({ user: ['u69990', 'u69992'] });
  assert.ok(low < 1 && high > 2, `${low} ${high}`);
});

describe('other tasks', () => {
  const table = rows.slice(0, 300).map(({ x, shop }) => ({ x, shop, y: Math.floor(x * 3) }));

  test('many classes', async () => {
    const named = table.map((row) => ({ ...row, y: 'abc'[row.y] }));
    const classifier = await autoTrain(named, quick);
    assert.deepEqual(classifier.classify([0.1, 0.5, 0.9].map((x) => ({ x }))), ['a', 'b', 'c']);
  });

  for (const params of [
    { objective: 'count:poisson' },
    { objective: 'reg:absoluteerror' },
    { objective: 'reg:quantileerror', quantile_alpha: [0.3, 0.7] },
  ]) {
    test(params.objective, async () => {
      const predictions = (await autoTrain(table, { ...quick, params })).predict([{ x: 0.9 }]);
      assert.ok(
        predictions.every((value) => Math.abs(value - 2) < 0.4),
        `${predictions}`,
      );
    });
  }

  test('a Dataset gives what its rows give without derived columns', async () => {
    const options = { effort: 'quick', params: { objective: 'reg:squarederror' } };
    const data = await Dataset.from(table, { label: 'y' });
    const ofData = await autoTrain(data, options);
    await data.dispose();
    const ofRows = await autoTrain(table, { ...options, label: 'y', prepare: false });
    assert.deepEqual(ofData.predict(table), ofRows.predict(table));
  });

  test('tables of a few rows get a model or a clear refusal', async () => {
    for (const count of [1, 2, 3, 5, 9]) {
      const few = rows.slice(0, count);
      if (count === 1) await assert.rejects(autoTrain(few, quick), { code: 'INVALID_DATA' });
      else assert.ok((await autoTrain(few, quick)).predict(few).every(Number.isFinite));
    }
  });
});

test('a fold is judged beside the constant of its own training rows', async () => {
  const draw = seeded(3);
  const grouped = Array.from({ length: 400 }, (_, row) => ({
    g: row % 2,
    x: draw(),
    y: (row % 2) * 10 + draw(),
  }));
  const { report } = await autoTrain(grouped, { ...quick, folds: { groupBy: 'g' } });
  assert.ok(report.metrics.rmse.constant.value > 9.5, `${report.metrics.rmse.constant.value}`);
});

test('after an ordered split the model has learned the latest rows', async () => {
  const days = Array.from({ length: 300 }, (_, day) => ({ day, y: day < 280 ? day / 100 : 20.5 }));
  const forecast = await autoTrain(days.toReversed(), { ...quick, folds: { by: 'day' } });
  assert.ok(forecast.predict([{ day: 299 }])[0] > 10);
});

test('ten classes share their trees, unless params say otherwise', async () => {
  const random = seeded(5);
  const table = Array.from({ length: 300 }, (_, row) => ({
    x: (row % 5) + random() * 0.9,
    y: (row % 2) + random() * 0.9,
    kind: `kind ${row % 10}`,
  }));
  const leavesPerRound = async (params) => {
    const model = await autoTrain(table, { label: 'kind', effort: 'quick', params });
    const loaded = await Model.load(model.save());
    const hits = loaded.classify(table).filter((kind, row) => kind === table[row].kind);
    assert.ok(hits.length > 285, `${hits.length} of 300 are right`);
    return loaded.predict([table[0]], { output: 'leaf' }).length / loaded.rounds;
  };
  assert.equal(await leavesPerRound({}), 1);
  assert.equal(await leavesPerRound({ max_split_outputs: 3 }), 1);
  const small = await autoTrain(table, { label: 'kind', effort: 'quick', maxModelBytes: 100_000 });
  const { length } = small.save();
  assert.ok(length > 35_000 && length <= 100_000, `${length} bytes`);
  assert.equal(await leavesPerRound({ multi_strategy: 'one_output_per_tree' }), 10);
});
