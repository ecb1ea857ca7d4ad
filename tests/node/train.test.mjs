import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Dataset, Model, csv, evaluate, predict, predictBatches, train } from 'wasmboost';
import { batches, digest, failure, sleep, table } from '../browser/engine/rows.mjs';

const rows = table(2000);
const unseen = table(500, 2);
const label = 'y';
const sigmoid = (margin) => 1 / (1 + Math.exp(-margin));

async function assertRefused(promise, code, pattern) {
  const seen = await failure(promise);
  assert.equal(seen.code, code, seen.message);
  assert.match(seen.message, pattern);
}

test('a bad option is refused by name, before any row is read', async () => {
  const source = () => assert.fail('the source was read');
  for (const [options, pattern] of [
    [{ round: 3 }, /Unknown option "round". Did you mean "rounds"/],
    [{ early_stopping_rounds: 3 }, /Did you mean "earlyStoppingRounds"/],
    [{ storage: { memorylimit: 1 } }, /Did you mean "storage.memoryLimit"/],
    [{ rounds: 1.5 }, /rounds must be a whole number/],
    [{ rounds: '3' }, /not "3"/],
    [{ validation: 1 }, /validation must be a fraction/],
    [{ validation: { split: 'ordered' } }, /validation.fraction must be/],
    [{ periodic: [{ everyMs: -1, run() {} }] }, /periodic\[0\].everyMs/],
    [{ checkpoint: { name: 'run', everyMs: 0 } }, /checkpoint.everyMs .* but not 0/],
    [{ earlyStoppingRounds: 3 }, /needs validation/],
    [{ checkpoint: {} }, /checkpoint.name must be/],
    [{ model: {} }, /model must be a Model/],
    [{ params: { max_dept: 3 } }, /max_depth/],
    [{ params: { eta: [[[1]]] } }, /params.eta is nested more deeply/],
    [
      { params: { quantile_alpha: new Set([0.5]) } },
      /params.quantile_alpha must be a number, text/,
    ],
    [
      { params: { monotone_constraints: new Map([[0, 1]]) } },
      /keys of params.monotone_constraints/,
    ],
    [{ params: { max_depth: -1n } }, /params.max_depth must be .*, but is -1/],
    [{ params: { eta() {} } }, /cannot be sent/],
    [{ maxBin: 16, params: { max_bin: 32 } }, /maxBin is 16/],
    [{ storage: { name: 'a', cache: 'memory' } }, /storage.name needs/],
    [{ group: 'a', validation: { fraction: 0.2, groupBy: 'b' } }, /groupBy/],
  ]) {
    await assertRefused(train(source, { label, ...options }), 'INVALID_OPTION', pattern);
  }
});

test('bad data is refused, and the engine stays usable', async () => {
  await assertRefused(train([], { label }), 'INVALID_DATA', /no rows/);
  await assertRefused(train(rows, { label: 'z' }), 'INVALID_DATA', /"z"/);
  await assertRefused(train(rows), 'INVALID_OPTION', /label/);
  let passes = 0;
  const changing = () => [table(100, ++passes)];
  await assertRefused(train(changing, { label }), 'SOURCE_CHANGED', /other rows|changed|differ/);
  assert.equal((await train(rows, { label, rounds: 1 })).rounds, 1);
});

test('a Dataset describes itself, and refuses options that come too late', async () => {
  const data = await Dataset.from(rows, { label, positiveClass: 'no' });
  assert.equal(data.rows, 2000);
  const missing = rows.gappy.filter(Number.isNaN).length;
  assert.deepEqual(data.columns[2], { name: 'gappy', type: 'number', missing });
  assert.deepEqual(data.columns[3].categories, [...new Set(rows.city)]);
  assert.deepEqual((await train(data, { rounds: 1 })).classes, ['yes', 'no']);
  await assertRefused(train(data, { label }), 'INVALID_OPTION', /label has no effect/);
  const approx = { params: { tree_method: 'approx' }, rounds: 1 };
  await assertRefused(train(data, approx), 'RAW_VALUES_NEEDED', /keepRaw/);
  assert.equal((await train(rows, { label, ...approx })).rounds, 1);
  await data.dispose();
  await data.dispose();
  await assertRefused(data.stats(), 'DISPOSED', /disposed/);
});

test('every kind of validation source scores as evaluate does', async () => {
  const data = await Dataset.from(rows, { label });
  const reference = await Dataset.from(unseen, { label, reference: data });
  const options = { rounds: 3, params: { eval_metric: ['auc', 'logloss'] } };
  for (const validation of [unseen, batches(unseen, 77), () => batches(unseen, 77), reference]) {
    const model = await train(data, { ...options, validation });
    const { auc, logloss } = model.history.validation;
    const scores = await evaluate(model, unseen, { metrics: ['auc', 'logloss'] });
    assert.deepEqual(scores, { auc: auc[2], logloss: logloss[2] });
    assert.deepEqual(await evaluate(model, reference, { rounds: 1 }), { logloss: logloss[0] });
  }
  await Promise.all([data.dispose(), reference.dispose()]);
});

test('with labels in an array, a validation table is refused with a way that works', async () => {
  const [{ y, ...features }, { y: itsLabels, ...others }] = [rows, unseen];
  const options = { label: y, rounds: 2 };
  const refused = train(features, { ...options, validation: others });
  await assertRefused(refused, 'INVALID_OPTION', /Dataset\.from.*keepRaw/);
  const validation = await Dataset.from(others, { label: itsLabels, storage: { keepRaw: true } });
  const { history } = await train(features, { ...options, validation });
  assert.deepEqual(history, (await train(rows, { label, rounds: 2, validation: unseen })).history);
  await validation.dispose();
});

test('held-out rows are stratified, ordered or grouped as asked', async () => {
  const labelsOf = async (columns, validation, params) => {
    let seen;
    const evaluate = (_, targets) => (seen = [...targets.label]).length;
    const customMetric = { name: 'count', maximize: true, evaluate };
    await train(columns, { label, rounds: 1, validation, customMetric, params });
    return seen;
  };
  const x = Array.from({ length: 100 }, (_, row) => row);
  const rare = { x, y: x.map((row) => (row < 90 ? 7 : -7)) };
  const held = await labelsOf(rare, 0.2, { objective: 'binary:logistic' });
  assert.deepEqual([held.length, held.filter((value) => value === 0).length], [20, 2]);
  assert.deepEqual(await labelsOf({ x, y: x }, { fraction: 0.05, split: 'ordered' }), x.slice(95));
  const grouped = { x, y: x.map((row) => row % 10), shop: x.map((row) => `shop ${row % 10}`) };
  const shops = await labelsOf(grouped, { fraction: 0.3, groupBy: 'shop' });
  assert.deepEqual([shops.length, new Set(shops).size], [30, 3]);
});

test('early stopping cuts the model to its best round', async () => {
  const model = await train(rows, { label, validation: unseen, earlyStoppingRounds: 5 });
  const { logloss } = model.history.validation;
  assert.equal(model.rounds, logloss.indexOf(Math.min(...logloss)) + 1);
  assert.equal(logloss.length, model.rounds + 5);
});

test('onRound is awaited, and stop, stopSignal and timeLimitMs give the model so far', async () => {
  const events = [];
  const onRound = async ({ round, metrics, stop }) => {
    await sleep(5);
    events.push([round, metrics.train.logloss]);
    if (round === 3) stop();
  };
  const stopped = await train(rows, { label, onRound });
  const expected = stopped.history.train.logloss.map((loss, at) => [at + 1, loss]);
  assert.deepEqual(events, expected);
  assert.equal(await digest(stopped), await digest(await train(rows, { label, rounds: 3 })));

  const controller = new AbortController();
  const onProgress = ({ round }) => round > 0 && controller.abort();
  for (const limit of [{ stopSignal: controller.signal, onProgress }, { timeLimitMs: 0 }]) {
    const model = await train(rows, { label, rounds: 1e9, ...limit });
    const whole = await train(rows, { label, rounds: model.rounds });
    assert.equal(await digest(model), await digest(whole));
    assert.ok(model.rounds > 0);
  }
  assert.equal((await train(rows, { label, stopSignal: controller.signal })).rounds, 0);
});

test('other calls get their turn with a data set that is being trained on', async () => {
  const data = await Dataset.from(rows, { label });
  const first = await train(data, { rounds: 1 });
  const scores = [];
  await train(data, { rounds: 2, onRound: async () => scores.push(await evaluate(first, data)) });
  const controller = new AbortController();
  const onProgress = async ({ round }) => {
    if (round === 0 || controller.signal.aborted) return;
    scores.push(await evaluate(first, data));
    controller.abort();
  };
  await train(data, { rounds: 1e9, stopSignal: controller.signal, onProgress });
  assert.deepEqual(scores, Array(3).fill(await evaluate(first, data)));
  await data.dispose();
});

test('a signal that has fired already, for any reason, is an AbortError', async () => {
  const error = await train(rows, { label, signal: AbortSignal.abort('why') }).catch((it) => it);
  assert.deepEqual([error.name, error.cause], ['AbortError', 'why']);
});

test('a trained model describes itself as its file does', async () => {
  const labels = {
    classes: (row) => ['low', 'high', 'ü\\"'][row % 3],
    fractions: (row) => [0.1, 2.5][row % 2],
    booleans: (row) => row % 2 === 0,
    quantity: (row) => row / 7,
  };
  for (const [name, labelOf] of Object.entries(labels)) {
    const source = Array.from({ length: 60 }, (_, row) => ({
      'size [cm]': row,
      shade: ['red', ' green', '7'][row % 3],
      day: new Date(row * 864e5),
      isOdd: row % 2 === 1,
      empty: null,
      [name]: labelOf(row),
    }));
    const params = name === 'fractions' ? { objective: 'binary:logistic' } : {};
    const model = await train(source, { label: name, rounds: 2, params });
    const loaded = await Model.load(model.save());
    assert.deepEqual({ ...model, history: {}, warnings: [] }, { ...loaded }, name);
    assert.deepEqual(loaded.save(), model.save());
  }
});

test('three rounds and three more equal six', async () => {
  const first = await train(rows, { label, rounds: 3 });
  const continued = await train(rows, { label, rounds: 3, model: first });
  assert.equal(await digest(continued), await digest(await train(rows, { label, rounds: 6 })));
  assert.equal(first.rounds, 3);
});

test('a custom objective and metric match the built-in ones', async () => {
  const params = { objective: 'binary:logistic', base_score: 0.5 };
  const options = { label, rounds: 3, params, weight: rows.a.map((value) => value + 1) };
  const customObjective = (margins, { label, weight }) => ({
    gradient: margins.map((margin, row) => (sigmoid(margin) - label[row]) * weight[row]),
    hessian: Array.from(margins, (it, row) => sigmoid(it) * (1 - sigmoid(it)) * weight[row]),
  });
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const customMetric = { name: 'mean', maximize: false, evaluate: mean };
  const custom = await train(rows, { ...options, customObjective });
  const builtIn = await train(rows, { ...options, customMetric });
  const expected = builtIn.predict(rows);
  assert.ok(custom.predict(rows).every((value, row) => Math.abs(value - expected[row]) < 1e-5));
  assert.equal(builtIn.history.train.mean[2], mean(expected));

  for (const [wrong, pattern] of [
    [{ customObjective: () => ({ gradient: [1], hessian: [1] }) }, /gradient of 2000 numbers/],
    [{ customObjective: () => {} }, /gradient of 2000 numbers/],
    [{ customObjective: async () => ({}) }, /must not be async/],
    [{ customMetric: { ...customMetric, evaluate: () => 'good' } }, /return a number/],
  ]) {
    await assertRefused(train(rows, { ...options, ...wrong }), 'CALLBACK_FAILED', pattern);
  }
});

test('onProgress goes through the phases and ends on the last round', async () => {
  const seen = [];
  const storage = { memoryLimit: 0 };
  await train(table(70_000), { label, rounds: 3, storage, onProgress: (it) => seen.push(it) });
  const phases = seen.map(({ phase }) => phase).filter((it, at, all) => it !== all[at - 1]);
  assert.deepEqual(phases, ['reading', 'binning', 'training']);
  const last = seen.at(-1);
  assert.deepEqual([last.round, last.rows, last.fraction, last.remainingMs], [3, 210_000, 1, 0]);
  assert.ok(last.rowsPerSecond > 0 && last.memoryBytes > 0 && last.bytesPaged > 210_000);
});

test('periodic tasks run during ingest, and can change their period or end', async () => {
  const runs = { once: 0, off: 0, slowed: 0, steady: 0 };
  const task = (name, everyMs, next = everyMs) => ({
    everyMs,
    run(status, handle) {
      if (status.phase === 'reading') runs[name]++;
      handle.everyMs = next;
    },
  });
  const periodic = [task('once', 1, 0), task('off', 0), task('slowed', 1, 1e7), task('steady', 1)];
  async function* source() {
    while (runs.steady < 5) yield await sleep(20).then(() => rows);
  }
  await train(source(), { label, rounds: 1, periodic });
  assert.deepEqual([runs.once, runs.off, runs.slowed], [1, 0, 1]);
  assert.equal(periodic[0].everyMs, 1);
});

test('the engine predicts as the model does, from a source or a Dataset', async () => {
  const reference = await Dataset.from(rows, { label });
  const model = await train(reference, { rounds: 4 });
  const data = await Dataset.from(unseen, { reference });
  for (const source of [unseen, () => batches(unseen, 33), data]) {
    for (const options of [{}, { output: 'margin', rounds: 2 }, { output: 'leaf' }]) {
      assert.deepEqual(await predict(model, source, options), model.predict(unseen, options));
    }
    const contributions = await predict(model, source, { output: 'contributions' });
    assert.deepEqual(contributions, model.explain(unseen));
  }
  await assertRefused(predict(model, unseen, { rounds: 5 }), 'INVALID_OPTION', /rounds/);
  await assertRefused(predict(model, { a: [1] }), 'INVALID_DATA', /"b"/);
  await Promise.all([data.dispose(), reference.dispose()]);
});

test('predictBatches keeps columns, reads only a little ahead, and closes its source', async () => {
  const model = await train(rows, { label, rounds: 2 });
  const { a, b, city } = unseen;
  const lines = city.map((name, row) => `row ${row},${a[row]},${b[row]},,${name}\n`);
  const file = csv(`id,a,b,gappy,city\n${lines.join('')}`);
  const [ids, values] = [[], []];
  for await (const batch of predictBatches(model, file, { keep: ['id'] })) {
    assert.deepEqual([batch.firstRow, batch.rows], [ids.length, batch.kept.id.length]);
    ids.push(...batch.kept.id);
    values.push(...batch.predictions);
  }
  assert.deepEqual([ids.length, ids[499]], [500, 'row 499']);
  assert.deepEqual(values, [...model.predict({ ...unseen, gappy: city.map(() => null) })]);

  const large = table(70_000);
  let [pulled, closed] = [0, false];
  function* endless() {
    try {
      for (; ; pulled++) yield large;
    } finally {
      closed = true;
    }
  }
  for await (const batch of predictBatches(model, endless())) {
    assert.equal(batch.firstRow, 0);
    // The engine does all of another call meanwhile, and could have read on.
    await predict(model, large);
    break;
  }
  assert.ok(closed && pulled <= 3, `${pulled} batches were pulled`);
});
