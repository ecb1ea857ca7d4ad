import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assess, configure, Dataset, evaluate, predict, shutdown, train } from 'wasmboost';
import { generator } from '../oracle/table.mjs';

function makeRows(count, seed) {
  const { below, normal, uniform } = generator(seed);
  return Array.from({ length: count }, (_, row) => {
    const [size, plan, noise] = [normal(), 'abc'[below(3)], uniform()];
    const y = 2 * size + (plan === 'a') + normal();
    const [days, grade] = [Math.exp(3 - y / 4), Math.max(0, Math.min(3, Math.round(y)))];
    return { size, plan, noise, y, left: y > 1 ? 'yes' : 'no', days, grade, query: row >> 3 };
  });
}

const [learned, fresh] = [makeRows(1000, 1), makeRows(800, 2)];
const features = ['size', 'plan', 'noise'];
const fit = (options, rows = learned) =>
  train(rows, { features, rounds: 12, ...options, params: { max_depth: 2, ...options.params } });
const sum = (values) => values.reduce((total, value) => total + value, 0);
const near = (ours, theirs) => assert.ok(Math.abs(ours - theirs) < 1e-5, `${ours} ≠ ${theirs}`);

after(shutdown);

test('a report on two classes has thresholds that do what it says', async () => {
  const model = await fit({ label: 'left' });
  const report = await assess(model, fresh);
  assert.deepEqual(
    [report.rows, report.metric, report.positiveClass, report.threshold, report.findings],
    [800, 'logloss', 'yes', 0.5, []],
  );
  assert.equal(report.loss, (await evaluate(model, fresh)).logloss);
  assert.ok(report.metrics.logloss.gain.low > 0);
  assert.equal(report.metrics.auc.constant.value, 0.5);
  assert.equal(sum(report.calibration.map((bin) => bin.rows)), 800);
  const { threshold, truePositiveRate, precision } = report.roc[10];
  const there = await evaluate(model.withThreshold(threshold), fresh, {
    metrics: ['recall', 'precision'],
  });
  assert.deepEqual(there, { recall: truePositiveRate, precision });
});

test('a regression has residuals, and importance is the mean absolute SHAP value', async () => {
  const model = await fit({ label: 'y' });
  const { residuals, importance, metrics, roc } = await assess(model, fresh);
  const errors = Array.from(model.predict(fresh), (predicted, row) => fresh[row].y - predicted);
  near(residuals.mean, sum(errors) / 800);
  near(residuals.quantiles.find((it) => it.level === 0.5).value, errors.sort((a, b) => a - b)[399]);
  near(metrics.r2.constant.value, 0);
  assert.equal(roc, undefined);
  const shares = await predict(model, fresh, { output: 'contributions' });
  for (const [at, column] of features.entries()) {
    assert.equal(importance[at].column, column);
    near(importance[at].value, sum(shares.filter((_, it) => it % 4 === at).map(Math.abs)) / 800);
  }
});

test('a data set with other columns in another order, and any thread count, give the same', async () => {
  const model = await fit({ label: 'left' });
  const expected = await assess(model, fresh);
  const data = await Dataset.from(fresh, {
    label: 'left',
    features: ['y', 'noise', 'plan', 'size'],
    storage: { keepRaw: true },
  });
  assert.deepEqual(await assess(model, data), expected);
  await shutdown();
  configure({ threads: 1 });
  assert.deepEqual(await assess(model, fresh), expected);
});

test('every other kind of objective is held against a constant by its own metric', async () => {
  for (const [objective, options] of [
    ['reg:quantileerror', { label: 'y', params: { quantile_alpha: [0.1, 0.9] } }],
    ['reg:pseudohubererror', { label: 'y' }],
    ['reg:squarederror', { labelColumns: ['y', 'grade'] }],
    ['count:poisson', { label: 'grade' }],
    ['binary:hinge', { label: 'left' }],
    ['survival:cox', { label: 'days' }],
    ['survival:aft', { labelLower: 'days', labelUpper: 'days' }],
    ['rank:ndcg', { label: 'grade', group: 'query' }],
  ]) {
    const model = await fit({ ...options, params: { objective, ...options.params } });
    const { metric, loss, metrics, importance } = await assess(model, fresh);
    assert.deepEqual({ [metric]: loss }, await evaluate(model, fresh));
    assert.ok(metrics[metric].gain.low > 0, objective);
    assert.equal(importance[0].column, 'size');
  }
});

test('findings name a column that gives the label away, and a model without skill', async () => {
  const kinds = async (options) => {
    const { findings } = await assess(await fit(options), fresh);
    return findings.map(({ kind, column }) => [kind, column]);
  };
  assert.deepEqual(await kinds({ label: 'left', features: ['size', 'y'] }), [['leak', 'y']]);
  assert.deepEqual(await kinds({ label: 'noise', features: ['size'] }), [['noSkill', undefined]]);
});

test('what the rows leave undefined is NaN, and rows without labels are refused', async () => {
  const model = await fit({ label: 'left' });
  const report = await assess(
    model,
    fresh.filter((row) => row.left === 'no'),
  );
  assert.ok(Number.isNaN(report.metrics.auc.value) && !('roc' in report));
  assert.ok(report.findings.some((finding) => finding.kind === 'rareClass'));
  await assert.rejects(assess(model, [{ size: 1, plan: 'a', noise: 0 }]), { code: 'INVALID_DATA' });
  await assert.rejects(assess(model, fresh, { metrics: ['recal'] }), /"recall"/);
});

test('an everyday metric can stop training early, and stays out of the model file', async () => {
  const options = { label: 'left', validation: 0.3, earlyStoppingRounds: 3 };
  const model = await fit({ ...options, params: { eval_metric: 'f1@0.4' } });
  const scores = model.history.validation['f1@0.4'];
  assert.equal(scores[model.rounds - 1], Math.max(...scores));
  assert.doesNotMatch(Buffer.from(model.save()).toString('latin1'), /f1@/);
});
