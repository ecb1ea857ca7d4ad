import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assess, autoTrain, evaluate, Model, shutdown } from 'wasmboost';
import { generator } from '../oracle/table.mjs';

const DAY_MS = 86_400_000;

function makeRows(count, seed, makeRow) {
  const random = generator(seed);
  return Array.from({ length: count }, (_, row) => makeRow(random, row));
}

const quick = (rows, options) => autoTrain(rows, { label: 'y', effort: 'quick', ...options });
const kinds = ({ findings }) =>
  findings.map(({ kind, column }) => (column ? [kind, column] : kind));
const dayOf = (day) => new Date(Date.UTC(2020, 0, 1) + day * DAY_MS);

/** A fifth of the labels are 0, so the rarer class is the first. */
const twoClasses = ({ normal, uniform }) => {
  const [a, b] = [normal(), normal()];
  return { a, b, y: Number(uniform() < 1 / (1 + Math.exp(-2 * a - 2.2))) };
};

after(shutdown);

test('pure noise shows no skill, whatever there is to overfit', async () => {
  const noise = ({ below, uniform }) => ({
    shop: `s${below(5000)}`,
    note: Array.from({ length: 9 }, () => (below(2000) + 1500).toString(36)).join(' '),
    day: dayOf(below(700)),
    y: uniform() < 0.3,
  });
  const model = await quick(makeRows(6000, 1, noise));
  assert.deepEqual(kinds(model.report), ['noSkill', ['future', 'day']]);
  const { skill } = (await assess(model, makeRows(4000, 2, noise), { onWarning() {} })).metrics
    .logloss;
  assert.ok(Math.abs(skill) < 0.01, `${skill}`);
});

test('the report is borne out by fresh rows, and is saved', async () => {
  const priced = ({ normal, below }) => {
    const [size, town, luck] = [normal(), below(30), normal()];
    return { size, town: `t${town}`, luck, y: 2 * size + Math.sin(town) + luck };
  };
  const [rows, others] = [makeRows(1000, 1, priced), makeRows(4000, 2, priced)];
  const model = await quick(rows, { ignore: ['luck'] });
  const [{ report }, fresh] = [model, await assess(model, others)];
  assert.deepEqual([report.rows, report.split.method, report.findings], [1000, 'random', []]);
  // Each set of rows has its own luck, which no model can beat.
  const overLuck = ({ loss }, set) =>
    loss / Math.sqrt(set.reduce((sum, row) => sum + row.luck ** 2, 0) / set.length);
  assert.ok(Math.abs(overLuck(report, rows) - overLuck(fresh, others)) < 0.05);
  for (const { intervals, importance } of [report, fresh]) {
    const { covered } = intervals.find(({ coverage }) => coverage === 0.8);
    assert.ok(covered > 0.74 && covered < 0.86, `${covered}`);
    assert.deepEqual(
      importance.map(({ column }) => column),
      ['size', 'town'],
    );
  }
  assert.deepEqual((await Model.load(model.save())).report, report);
});

test('a trend makes the future figure the one to expect', async () => {
  const sales = ({ normal }, row) => ({
    day: dayOf(600 - row),
    y: (600 - row) / 30 + normal() / 4,
  });
  for (const prepare of [true, false]) {
    const { report } = await quick(makeRows(600, 1, sales), { prepare });
    assert.equal(report.future.by, 'day');
    assert.ok(Math.abs(report.future.rows - 120) < 4 && report.future.loss > 3 * report.loss);
    assert.ok(report.future.loss < report.future.metrics.rmse.constant.value / 2);
    assert.match(report.findings.find(({ kind }) => kind === 'future').message, /clearly better/);
  }
});

test('leaks, copies and ids that straddle folds are named, and groupBy mends the last', async () => {
  const rows = makeRows(400, 1, twoClasses);
  const leaking = await quick(rows.map((row) => ({ ...row, refund: row.y ? 0 : 9 + row.b })));
  assert.deepEqual(kinds(leaking.report), [['leak', 'refund']]);
  assert.deepEqual(kinds((await quick([...rows, ...rows.slice(0, 80)])).report), ['repeatedRows']);
  const visits = rows.map((row, at) => ({ ...row, patient: `p${at % 100}`, y: rows[at % 100].y }));
  assert.deepEqual(kinds((await quick(visits)).report), [['repeatedIds', 'patient']]);
  const { report } = await quick(visits, { folds: { groupBy: 'patient' } });
  assert.ok(report.split.groupBy === 'patient' && !kinds(report).flat().includes('repeatedIds'));
});

test('the threshold is for the rarer class, and follows a metric, costs or a number', async () => {
  const [rows, fresh] = [makeRows(1500, 1, twoClasses), makeRows(3000, 2, twoClasses)];
  const costly = await quick(rows, { threshold: { falsePositive: 1, falseNegative: 9 } });
  assert.ok(costly.threshold > 0.04 && costly.threshold < 0.2, `${costly.threshold}`);
  assert.deepEqual([costly.report.positiveClass, costly.report.threshold], [0, costly.threshold]);
  const chosen = costly.classify(fresh);
  const zeros = fresh.flatMap((row, at) => (row.y === 0 ? [chosen[at]] : []));
  const { recall } = await evaluate(costly, fresh, { metrics: ['recall'] });
  assert.equal(recall, zeros.filter((label) => label === 0).length / zeros.length);

  const balanced = await quick(rows, { metric: 'f1' });
  assert.ok(balanced.threshold > 0.2 && balanced.threshold < 0.5, `${balanced.threshold}`);
  assert.deepEqual(balanced.predict(fresh), costly.predict(fresh));
  const { report } = await quick(rows, { threshold: 0.7, positiveClass: 1 });
  assert.deepEqual([report.positiveClass, report.threshold], [1, 0.7]);
});

test('a threshold that cannot apply is refused', async () => {
  const rows = makeRows(100, 1, twoClasses);
  for (const options of [
    { threshold: 2 },
    { threshold: { falsePositive: 0, falseNegative: 1 } },
    { metric: 'recall' },
    { threshold: 'f1', label: 'a' },
  ]) {
    await assert.rejects(quick(rows, options), {
      code: 'INVALID_OPTION',
      message: /^threshold|in threshold/,
    });
  }
});
