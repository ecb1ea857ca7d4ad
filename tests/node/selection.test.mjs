import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import {
  Checkpoint,
  configure,
  crossValidate,
  Dataset,
  evaluate,
  Model,
  shutdown,
  train,
  tune,
} from 'wasmboost';
import { generator } from '../oracle/table.mjs';
import { temporaryFolder } from '../support/index.mjs';
import { hasCheckpoint } from './checkpoints.mjs';

/** Few distinct values, so that any large share of the rows has the same cuts as all of them. */
function makeRows(count, seed) {
  const { below, normal } = generator(seed);
  return Array.from({ length: count }, (_, row) => {
    const [a, b, noise] = [below(8), below(6), below(10)];
    const y = a * (b > 2 ? 1 : -0.5) + 3 * normal();
    return { a, b, noise, y, kind: y < -1 ? 'low' : y < 3 ? 'mid' : 'top', site: `s${row % 17}` };
  });
}

const rows = makeRows(600, 1);
const features = ['a', 'b', 'noise'];
const regression = { label: 'y', features };
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const timeless = (trials) => trials.map((trial) => ({ ...trial, elapsedMs: 0 }));
const invalid = (message) => ({ code: 'INVALID_OPTION', message });

after(shutdown);

test('progress of a run that stops early ends at 100%', async () => {
  const stop = (event) => event.stop();
  for (const [fit, options] of [
    [train, { validation: 0.2, earlyStoppingRounds: 2 }],
    [train, { onRound: stop }],
    [train, { timeLimitMs: 0 }],
    [crossValidate, { earlyStoppingRounds: 2 }],
    [crossValidate, { onRound: stop }],
    [tune, { onTrial: stop }],
    [tune, { timeLimitMs: 0 }],
  ]) {
    let last;
    const onProgress = (status) => void (last = status);
    await fit(rows, { ...regression, rounds: 2000, ...options, onProgress });
    assert.deepEqual([last.phase, last.fraction, last.remainingMs], ['training', 1, 0]);
  }
});

test('classes that f32 would round come back exactly', async () => {
  const label = rows.map(({ a }) => (a > 3 ? 20_240_301 : 123_456_789_012));
  const model = await train(rows, {
    label,
    features,
    params: { objective: 'binary:logistic' },
    rounds: 2,
  });
  assert.deepEqual(model.classes, [20_240_301, 123_456_789_012]);
  assert.deepEqual([...(await Model.load(model.save())).classify(rows)], label);
});

describe('crossValidate', () => {
  for (const [label, metric, width] of [
    ['y', 'rmse', 1],
    ['kind', 'mlogloss', 3],
  ]) {
    test(`each fold's ${metric} and predictions are those of a model of the other rows`, async () => {
      const options = { label, features, rounds: 6 };
      const result = await crossValidate(rows.values(), { ...options, folds: 3 });
      const { folds, mean: average, std } = result.metrics[metric];
      for (const [index, score] of folds.entries()) {
        const isHeldOut = (_, row) => result.fold[row] === index;
        const model = await train(
          rows.filter((_, row) => !isHeldOut(_, row)),
          options,
        );
        const predictions = result.predictions.filter((_, at) =>
          isHeldOut(_, Math.floor(at / width)),
        );
        assert.deepEqual(predictions, model.predict(rows.filter(isHeldOut)));
        assert.equal(score, (await evaluate(model, rows.filter(isHeldOut)))[metric]);
        assert.deepEqual(result.classes, model.classes);
      }
      assert.equal(average, mean(folds));
      assert.ok(
        Math.abs(std - Math.sqrt(mean(folds.map((score) => (score - average) ** 2)))) < 1e-12,
      );
      assert.deepEqual(
        [result.history[metric].mean[5], result.history[metric].std[5]],
        [average, std],
      );
    });
  }

  test('folds are stratified, grouped or in order', async () => {
    const foldsOf = async (folds) =>
      (await crossValidate(rows, { label: 'kind', features, rounds: 1, folds })).fold;
    const stratified = await foldsOf(4);
    const tops = [0, 1, 2, 3].map(
      (fold) => rows.filter(({ kind }, row) => kind === 'top' && stratified[row] === fold).length,
    );
    assert.ok(Math.max(...tops) - Math.min(...tops) <= 1);
    const grouped = await foldsOf({ count: 4, groupBy: 'site' });
    assert.ok(
      grouped.every((fold, row) => fold === grouped[row % 17]) && new Set(grouped).size === 4,
    );
    const ordered = await foldsOf({ count: 3, split: 'ordered' });
    assert.ok(ordered.every((fold, row) => fold === Math.floor(row / 150) - 1));
  });

  test('a row that no fold holds out has no prediction', async () => {
    const weight = rows.map((_, row) => (row === 599 ? 0 : 1));
    const folds = { count: 2, split: 'ordered' };
    const { predictions } = await crossValidate(rows, { ...regression, weight, folds, rounds: 1 });
    assert.ok(
      predictions.every((value, row) => Number.isNaN(value) === (row < 200 || row === 599)),
    );
  });

  for (const [params, best] of [
    [{ eval_metric: 'auc' }, Math.max],
    [{ booster: 'dart', rate_drop: 0.2 }, Math.min],
  ]) {
    test(`early stopping reports the best mean round, with ${JSON.stringify(params)}`, async () => {
      const options = { label: 'kind', features, params, folds: 3 };
      const stopped = await crossValidate(rows, { ...options, earlyStoppingRounds: 5 });
      const [{ mean: curve }] = Object.values(stopped.history);
      assert.equal(stopped.rounds, curve.indexOf(best(...curve)) + 1);
      assert.equal(curve.length, stopped.rounds + 5);
      const exact = await crossValidate(rows, { ...options, rounds: stopped.rounds });
      assert.deepEqual([stopped.metrics, stopped.predictions], [exact.metrics, exact.predictions]);
    });
  }

  test('labels come back as written, and rows line up with those of the source', async () => {
    const isBlank = (row) => row % 50 === 0 || row === 599;
    for (const [labelOf, params, blank] of [
      [({ kind }) => kind, {}, null],
      [({ y }) => y > 0, {}, null],
      [({ a }) => 20_240_301 + 10 * (a % 3), { objective: 'multi:softprob' }, null],
      [({ y }) => Math.fround(y), {}, NaN],
    ]) {
      const table = rows.map((row, at) => ({ ...row, y: isBlank(at) ? null : labelOf(row) }));
      const options = { ...regression, params, rounds: 1, folds: 2 };
      const all = await crossValidate(table, options);
      const labelled = await crossValidate(
        table.filter(({ y }) => y !== null),
        options,
      );
      assert.deepEqual(
        [...all.labels],
        table.map(({ y }) => y ?? blank),
      );
      for (const [name, filler] of [
        ['fold', -1],
        ['predictions', NaN],
      ]) {
        const isOfBlank = (_, at) => isBlank(Math.floor(at / (all[name].length / table.length)));
        assert.deepEqual(
          all[name].filter((_, at) => !isOfBlank(_, at)),
          labelled[name],
        );
        assert.deepEqual(new Set(all[name].filter(isOfBlank)), new Set([filler]));
      }
    }
  });

  test('folds that lack a class are left out of the mean, with a warning', async () => {
    const table = Array.from({ length: 100 }, (_, x) => ({ x, y: x >= 98 }));
    const { metrics, warnings } = await crossValidate(table, {
      label: 'y',
      params: { eval_metric: 'auc' },
      rounds: 3,
    });
    assert.equal(metrics.auc.mean, mean(metrics.auc.folds.filter(Number.isFinite)));
    assert.match(warnings.join(), /auc is undefined in 3 of 5 folds/);
  });

  test('a paged data set gives the same result, and is not copied', async () => {
    const data = await Dataset.from(rows, { ...regression, storage: { memoryLimit: 0 } });
    const before = await data.stats();
    const result = await crossValidate(data, { rounds: 3 });
    const { pages, bytesInCache, bytesRead } = await data.stats();
    assert.deepEqual([pages, bytesInCache], [before.pages, before.bytesInCache]);
    assert.ok(bytesRead > before.bytesRead);
    assert.deepEqual(result, await crossValidate(rows, { ...regression, rounds: 3 }));
    await data.dispose();
  });

  test('onRound sees each round and can stop; a signal rejects', async () => {
    const seen = [];
    const onRound = ({ round, metrics, stop }) =>
      seen.push(metrics.rmse.mean) && round === 4 && stop();
    assert.deepEqual(
      (await crossValidate(rows, { ...regression, onRound })).history.rmse.mean,
      seen,
    );
    assert.equal(seen.length, 4);
    const controller = new AbortController();
    const aborting = { signal: controller.signal, onRound: () => controller.abort() };
    await assert.rejects(crossValidate(rows, { ...regression, ...aborting }), {
      name: 'AbortError',
    });
  });

  test('impossible requests are refused', async () => {
    await assert.rejects(
      crossValidate(rows, { ...regression, folds: 1 }),
      invalid(/from 2 to 100/),
    );
    await assert.rejects(crossValidate(rows, { ...regression, fold: 3 }), invalid(/"folds"/));
    await assert.rejects(crossValidate(rows.slice(0, 3), regression), /at least 5 rows/);
  });
});

describe('tune', () => {
  test('it drops poor trials, and beats early-stopped defaults on new rows', async () => {
    const { model, trials, score, metric } = await tune(rows, { ...regression, trials: 12 });
    const complete = trials.filter(({ status }) => status === 'complete');
    assert.equal(new Set(trials.map(({ params }) => JSON.stringify(params))).size, 12);
    assert.ok(complete.length < 12);
    assert.equal(score, Math.min(...complete.map((trial) => trial.score)));
    const plain = await train(rows, { ...regression, validation: 0.2, earlyStoppingRounds: 20 });
    const unseen = makeRows(5000, 2);
    assert.ok((await evaluate(model, unseen))[metric] < (await evaluate(plain, unseen))[metric]);
  });

  test('a number of trials gives one result, which train repeats', async () => {
    const options = { label: 'kind', features, trials: 6, params: { eval_metric: 'auc', seed: 3 } };
    const first = await tune(rows, options);
    const complete = first.trials.filter(({ status }) => status === 'complete');
    assert.equal(first.score, Math.max(...complete.map(({ score }) => score)));
    await shutdown();
    configure({ threads: 3 });
    const second = await tune(rows.values(), options);
    assert.deepEqual(timeless(second.trials), timeless(first.trials));
    const { params, rounds } = first;
    const repeated = await train(rows, { label: 'kind', features, params, rounds });
    for (const model of [second.model, repeated])
      assert.deepEqual(model.save(), first.model.save());
  });

  test('given parameters stay fixed, under any of their names', async () => {
    const params = { max_depth: 2, reg_lambda: 7, learning_rate: 0.2, seed: 'random' };
    const validation = makeRows(200, 3);
    const result = await tune(rows, { ...regression, params, validation, trials: 6, rounds: 40 });
    for (const each of [result, ...result.trials]) {
      assert.deepEqual({ ...each.params, ...params, seed: result.params.seed }, each.params);
      assert.ok(!('eta' in each.params) && !('lambda' in each.params) && each.rounds <= 40);
    }
    const repeated = await train(rows, {
      ...regression,
      params: result.params,
      rounds: result.rounds,
    });
    assert.deepEqual(repeated.save(), result.model.save());
  });

  test('the search ends when nothing is left to try, or no time', async () => {
    const params = { max_depth: 2, lambda: 1, subsample: 1, min_child_weight: 1 };
    assert.equal((await tune(rows, { ...regression, params, trials: 99 })).trials.length, 6);
    const { model, trials } = await tune(rows, { ...regression, timeLimitMs: 0 });
    assert.deepEqual([model.rounds, trials.map(({ status }) => status)], [1, ['interrupted']]);
  });

  test('progress covers the whole search', async () => {
    const fractions = [];
    const onProgress = ({ phase, fraction }) => phase === 'training' && fractions.push(fraction);
    await tune(rows, { ...regression, trials: 8, onProgress });
    assert.deepEqual(
      fractions,
      fractions.toSorted((a, b) => a - b),
    );
    assert.ok(fractions[0] < 1 && fractions.at(-1) === 1);
  });

  test('an interrupted search resumes to the same result', async () => {
    await shutdown();
    configure({ directory: temporaryFolder() });
    const checkpoint = { name: 'search', everyMs: 1 };
    const options = { ...regression, rounds: 30, trials: 999, params: { seed: 'random' } };
    let [seed, last] = [];
    const fail = async ({ trial, finished }) => {
      [seed, last] = [trial.params.seed, finished];
      assert.ok(finished < 5 || !(await hasCheckpoint()));
    };
    await assert.rejects(tune(rows, { ...options, checkpoint, onTrial: fail }), {
      code: 'CALLBACK_FAILED',
    });
    await assert.rejects(tune(rows, { ...options, checkpoint, folds: 2 }), {
      code: 'CHECKPOINT_MISMATCH',
    });

    const [told, trials] = [[], last + 4];
    const onTrial = ({ finished }) => void told.push(finished);
    const resumed = await tune(rows, { ...options, trials, checkpoint, onTrial });
    const whole = await tune(rows, { ...options, trials, params: { seed } });
    assert.ok(told[0] > 1 && told.at(-1) === trials);
    const outcomes = ({ trials }) => trials.map(({ score, status }) => [score, status]);
    assert.deepEqual([outcomes(resumed), resumed.params], [outcomes(whole), whole.params]);
    assert.deepEqual(resumed.model.predict(rows), whole.model.predict(rows));
    assert.deepEqual(await Checkpoint.list(), []);
  });

  test('stopping keeps the best so far; a signal rejects', async () => {
    const onTrial = ({ finished, stop }) => finished === 2 && stop();
    assert.equal((await tune(rows, { ...regression, onTrial })).trials.length, 2);
    for (const name of ['stopSignal', 'signal']) {
      const controller = new AbortController();
      const tuning = tune(rows, {
        ...regression,
        [name]: controller.signal,
        onTrial: () => controller.abort(),
      });
      if (name === 'signal') await assert.rejects(tuning, { name: 'AbortError' });
      else assert.equal((await tuning).trials.length, 1);
    }
  });

  test('impossible requests are refused', async () => {
    await assert.rejects(
      tune(rows, { ...regression, folds: 3, validation: 0.2 }),
      invalid(/not both/),
    );
    await assert.rejects(tune(rows, { ...regression, timeLimitMs: Infinity }), invalid(/finite/));
    const customMetric = { name: 'never', maximize: true, evaluate: () => NaN };
    await assert.rejects(tune(rows, { ...regression, customMetric }), /never is undefined/);
  });
});
