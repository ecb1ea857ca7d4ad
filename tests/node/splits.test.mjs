// Splits in order of time.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import {
  autoTrain,
  configure,
  crossValidate,
  csv,
  Dataset,
  shutdown,
  train,
  tune,
} from 'wasmboost';
import { temporaryFolder } from '../support/index.mjs';

const DAY_MS = 86_400_000;
/** Three shops on each of 40 days. The label is the day's number, and f32 merges all the stamps. */
const rows = Array.from({ length: 120 }, (_, row) => {
  const y = Math.floor(row / 3);
  return { day: new Date(Date.UTC(2024, 0, 1) + y * DAY_MS), stamp: 2 ** 40 + y, x: row % 3, y };
});
const newestFirst = rows.toReversed();
const shuffled = rows.map((_, row) => rows[(row * 49) % rows.length]);
const quick = { label: 'y', rounds: 1 };
const range = (start, end) => Array.from({ length: end - start }, (_, at) => start + at);
const refusal = (code, message) => ({ code, message });

/** The different labels that are trained on, and those that are held out. */
async function sides(source, validation, options = { label: 'y' }) {
  const seen = [];
  const evaluate = (_, { label }) => seen.push([...new Set(label)].sort((a, b) => a - b));
  const customMetric = { name: 'spy', maximize: false, evaluate };
  await train(source, { ...options, rounds: 1, validation, customMetric, trainMetrics: true });
  return seen.sort((a, b) => a[0] - b[0]);
}

before(() => configure({ threads: 1, directory: temporaryFolder() }));
after(shutdown);

test('by gives the same sides in any order of rows, whether it is a feature or not', async () => {
  const expected = [range(0, 28), range(30, 40)];
  const text = ({ day, stamp, x, y }) =>
    `${day.toLocaleDateString('en-GB', { timeZone: 'UTC' })},${stamp},${x},${y}\n`;
  const file = csv(`day,stamp,x,y\n${shuffled.map(text).join('')}`);
  const model = await train(rows, { ...quick, ignore: ['stamp'] });
  for (const by of ['day', 'stamp']) {
    for (const options of [{}, { ignore: [by] }, { features: ['x'] }, { model }]) {
      for (const source of [newestFirst, file]) {
        const validation = { fraction: 0.25, by, gap: 2 };
        assert.deepEqual(await sides(source, validation, { label: 'y', ...options }), expected);
      }
    }
  }
});

test('by changes no feature, and scoring does not need it', async () => {
  const validation = { fraction: 0.25, by: 'day' };
  const byPosition = await train(rows, {
    ...quick,
    validation: { fraction: 0.25, split: 'ordered' },
  });
  assert.deepEqual((await train(rows, { ...quick, validation })).save(), byPosition.save());
  const model = await train(rows, { ...quick, features: ['x'], validation });
  assert.equal(model.predict([{ x: 1 }]).length, 1);
  const arrays = newestFirst.map(({ stamp, y }) => [stamp, y]);
  const found = await sides(arrays, { fraction: 0.25, by: 'f0' }, { label: 'f1' });
  assert.deepEqual(found, [range(0, 30), range(30, 40)]);
});

test('folds follow by, with classes too', async () => {
  for (const label of ['y', shuffled.map(({ x }) => (x > 0 ? 7 : 3))]) {
    const { fold } = await crossValidate(shuffled, {
      label,
      rounds: 1,
      folds: { count: 3, by: 'day' },
    });
    assert.deepEqual(
      [...fold],
      shuffled.map(({ y }) => Math.floor(y / 10) - 1),
    );
  }
});

test('tune and autoTrain judge by the latest rows', async () => {
  const folds = { count: 2, by: 'day', gap: 5 };
  // Trees cannot follow a trend, so a forecast misses by more than the gap.
  assert.ok((await tune(shuffled, { label: 'y', folds, trials: 1, rounds: 20 })).score > 5);
  const options = { label: 'y', effort: 'quick', folds };
  const { split } = (await autoTrain(shuffled, options)).report;
  assert.deepEqual(split, { method: 'ordered', folds: 2, by: 'day', gap: 5 });
  await assert.rejects(
    autoTrain(shuffled, { ...options, folds: { ...folds, gap: 20 } }),
    /gap is 20/,
  );
});

test('without by, a gap counts rows', async () => {
  const found = await sides(rows, { fraction: 0.25, split: 'ordered', gap: 6 });
  assert.deepEqual(found, [range(0, 28), range(30, 40)]);
});

test('with groupBy, only groups that were not trained on are held out', async () => {
  const weekly = shuffled.map((row) => ({ ...row, week: Math.floor(row.y / 7) }));
  const validation = { fraction: 0.25, by: 'day', groupBy: 'week' };
  assert.deepEqual(await sides(weekly, validation), [range(0, 30), range(35, 40)]);
  await assert.rejects(
    sides(rows, { ...validation, groupBy: 'x' }),
    /Every group of the later rows/,
  );
});

test('a Dataset is ordered by the column that it was built with, also once it is stored', async () => {
  const options = { label: 'y', orderBy: 'stamp', storage: { name: 'days' } };
  await (await Dataset.from(shuffled, options)).dispose();
  const data = await Dataset.open('days');
  const found = await sides(data, { fraction: 0.25, by: 'stamp' }, {});
  assert.deepEqual(found, [range(0, 30), range(30, 40)]);
  await assert.rejects(sides(data, { fraction: 0.25, by: 'day' }, {}), /orderBy: "day"/);
  await data.dispose();
});

test('an ordered split by position refuses descending dates, and warns of mixed ones', async () => {
  const folds = { split: 'ordered' };
  const validation = { fraction: 0.2, ...folds };
  const descending = {
    ...refusal('INVALID_DATA', /newest to oldest.* set by to "day"/),
    column: 'day',
  };
  await assert.rejects(train(newestFirst, { ...quick, validation }), descending);
  for (const fit of [crossValidate, tune, autoTrain]) {
    await assert.rejects(fit(newestFirst, { label: 'y', folds }), descending);
  }
  const warningsOf = async (source) =>
    (await train(source, { ...quick, validation })).warnings.join();
  assert.match(await warningsOf(shuffled), /not in order of "day"/);
  assert.match(await warningsOf(rows.toSorted((a, b) => a.x - b.x)), /not in order of "day"/);
  const withBirthdays = rows.map((row, at) => ({ born: newestFirst[at].day, ...row }));
  assert.equal(await warningsOf(withBirthdays), '');
});

test('what cannot be ordered is refused', async () => {
  const withDays = (day) => rows.map((row, at) => ({ ...row, day: day(row, at) }));
  for (const [source, split, code, message] of [
    [rows, { by: 'day', split: 'random' }, 'INVALID_OPTION', /by makes an ordered split/],
    [rows, { gap: 1 }, 'INVALID_OPTION', /gap needs by/],
    [rows, { by: 'day', gap: -1 }, 'INVALID_OPTION', /validation.gap must be/],
    [rows, { by: 'day', gap: 30 }, 'INVALID_OPTION', /gap is 30, .* 30 different values/],
    [rows, { by: 'dya' }, 'INVALID_DATA', /no column "dya"/],
    [
      withDays(({ day }, at) => (at === 7 ? null : day)),
      { by: 'day' },
      'INVALID_DATA',
      /7.*"day".*missing/,
    ],
    [
      withDays(({ x }) => `shop ${x}`),
      { by: 'day' },
      'INVALID_DATA',
      /only by dates, times or numbers/,
    ],
    [withDays(() => 1), { by: 'day' }, 'INVALID_DATA', /at least 2 different values/],
  ]) {
    await assert.rejects(sides(source, { fraction: 0.25, ...split }), refusal(code, message));
  }
});
