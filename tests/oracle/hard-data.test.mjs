// Ordinary tables that have misled other learners.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { configure, evaluate, Model, predict, shutdown, sparseMatrix, train } from 'wasmboost';
import { evalPython } from '../support/index.mjs';
import { FEATURES, generator, inBatches, makeTable } from './table.mjs';

/** One unshrunk tree without a penalty, whose leaves are the means of their labels. */
const EXACT = {
  label: 'y',
  rounds: 1,
  params: { eta: 1, lambda: 0, objective: 'reg:squarederror' },
};

const range = (count, value) => Array.from({ length: count }, (_, index) => value(index));
const assertSameModel = (a, b) =>
  assert.ok(Buffer.from(a.save()).equals(b.save()), 'Models differ');
const refusal = (message) => ({ name: 'WasmboostError', code: 'INVALID_DATA', message });

function assertClose(actual, expected) {
  assert.equal(actual.length, expected.length);
  const tolerance = 1e-5 * Math.max(1, ...expected.map(Math.abs));
  const isClose = expected.every((value, index) => Math.abs(actual[index] - value) <= tolerance);
  assert.ok(isClose, `${actual} is not ${expected}`);
}

/** The live model, the engine and both saved forms must all give `expected`. */
async function assertPredicts(model, table, expected) {
  assertClose(model.predict(table), expected);
  assert.deepEqual(await predict(model, table), model.predict(table));
  for (const format of ['json', 'ubj']) {
    assert.deepEqual(
      (await Model.load(model.save({ format }))).predict(table),
      model.predict(table),
    );
  }
}

after(shutdown);

describe('categories', () => {
  test('a name means the same in every batch', async () => {
    const batches = [
      { city: ['Oslo', 'Rome'], y: [0, 1] },
      { city: ['Rome', 'Lima'], y: [1, 0] },
    ];
    const model = await train(batches.values(), EXACT);
    await assertPredicts(model, { city: ['Lima', 'Oslo', 'Rome'] }, [0, 0, 1]);
    await assertPredicts(model, { city: ['Rome'] }, [1]);
  });

  test('every level is learnt, and an unseen one is missing, however many there are', async () => {
    for (const levels of [2, 31, 32, 33, 64, 65, 255, 256, 257]) {
      for (const special of [0, levels - 1]) {
        const x = range(levels * 4, (row) => `level ${row % levels}`);
        const y = x.map((name) => (name === x[special] ? 5 : -5));
        const options = { ...EXACT, types: { x: 'category' } };
        const model = await train({ x: [...x, null], y: [...y, 20] }, options);
        await assertPredicts(model, { x: [...x, 'unseen', null] }, [...y, 20, 20]);
      }
    }
  });
});

describe('columns', () => {
  test('a batch that loses or gains a column is an error that names both', async () => {
    const first = { a: [1, 2], b: [3, 4], y: [5, 6] };
    for (const [second, name] of [
      [{ a: [1], y: [2] }, 'b'],
      [{ ...first, c: [7, 8] }, 'c'],
    ]) {
      const naming = new RegExp(`^(?=.*batch \\d)(?=.*"${name}")`, 'is');
      await assert.rejects(train([first, second].values(), EXACT), refusal(naming));
    }
  });

  test('validation rows are matched by name, whatever their order', async () => {
    const columns = [
      ['2021', [1, 1, 2, 2]],
      ['2020', [5, 6, 5, 6]],
      ['__proto__', [9, 8, 8, 7]],
      ['a', [0, 0, 0, 1]],
      ['y', [1, 2, 4, 8]],
    ];
    const validation = Object.fromEntries([['extra', [3, 2, 1, 0]], ...columns.toReversed()]);
    const model = await train(Object.fromEntries(columns), { ...EXACT, validation });
    assertClose(model.history.validation.rmse, [0]);
    delete validation.a;
    await assert.rejects(
      train(Object.fromEntries(columns), { ...EXACT, validation }),
      refusal(/"a"/),
    );
  });
});

describe('little to learn from', () => {
  test('empty batches change nothing, and no rows at all is an error', async () => {
    const [none, some] = [
      { x: [], y: [] },
      { x: [1, 2, 3], y: [2, 4, 9] },
    ];
    assertSameModel(
      await train([none, some, none, some, none].values(), EXACT),
      await train([some, some].values(), EXACT),
    );
    for (const batches of [[], [none]])
      await assert.rejects(train(batches.values(), EXACT), refusal(/no rows/i));
  });

  test('a column without a usable value keeps its place and is never split on', async () => {
    for (const empty of [
      [7, NaN, NaN, NaN],
      [null, null, null, null],
    ]) {
      const table = { empty, x: [1, 2, 3, 4], y: [0, 0, 3, 8], w: [0, 0, 1, 1] };
      const model = await train(table, { ...EXACT, weight: 'w' });
      assert.deepEqual(
        model.features.map(({ name }) => name),
        ['empty', 'x'],
      );
      await assertPredicts(model, { empty: [null, null], x: [3, 4] }, [3, 8]);
      assert.ok(!model.importance('weight').empty);
    }
  });

  test('a column that starts empty takes the type of its first value', async () => {
    const batches = [
      { x: [null, null], y: [1, 1] },
      { x: ['a', 'b', 'a'], y: [5, 9, 5] },
    ];
    await assertPredicts(await train(batches.values(), EXACT), { x: [null, 'a', 'b'] }, [1, 5, 9]);
  });

  test('constant features give the mean and a warning', async () => {
    const model = await train({ x: [3, 3, 3], y: [1, 2, 6] }, { label: 'y' });
    await assertPredicts(model, { x: [3, 100] }, [3, 3]);
    assert.match(model.warnings.join(), /constant/);
  });

  test('a toy table is learnt, or the setting that prevents it is named', async () => {
    const x = range(10, (row) => row);
    const line = (await train({ x, y: x }, { label: 'y' })).predict({ x });
    assert.ok(x.every((value) => Math.abs(line[value] - value) < 0.1));
    const stump = await train({ x: [1, 2, 3, 4], y: [false, false, true, true] }, { label: 'y' });
    assert.match(stump.warnings.join(), /min_child_weight/);
  });
});

describe('numbers', () => {
  test('a value on a threshold takes one side, whatever array holds it', async () => {
    const model = await train({ x: [0.1, 0.2, 0.3], y: [0, 1, 0] }, EXACT);
    for (const Kind of [Array, Float32Array, Float64Array]) {
      await assertPredicts(model, { x: Kind.of(0.1, 0.2, 0.3) }, [0, 1, 0]);
    }
  });

  test('timestamps that would collapse in 32 bits are kept apart', async () => {
    const table = { moment: range(60, (row) => 1.7e12 + 1000 * row), y: range(60, (row) => row) };
    await assertPredicts(await train(table, EXACT), { moment: table.moment }, table.y);
  });

  test('infinities and huge values are ordered, and are not missing', async () => {
    const x = [-Infinity, -3.3e38, 2, 3e38, 3.3e38, Infinity, NaN];
    const y = [1, 2, 3, 4, 5, 6, 20];
    await assertPredicts(await train({ x, y }, EXACT), { x }, y);
  });

  test('a missing-or-not split keeps values beyond the training range with the present', async () => {
    const model = await train({ x: [2, 4, NaN, NaN], y: [0, 0, 9, 9] }, EXACT);
    await assertPredicts(model, { x: [-Infinity, -1e9, 1e9, Infinity, null] }, [0, 0, 0, 0, 9]);
    assert.equal(model.tree(0).root.kind, 'missing');
  });

  test('zero is not missing, in dense or sparse rows', async () => {
    const y = [0, 0, 9, 9, 0, 0];
    const sparse = { indptr: [0, 1, 2, 2, 2, 3, 4], indices: [0, 0, 0, 0], values: [0, -0, 1, 1] };
    const tables = [
      { x: [0, -0, null, undefined, 1, 1] },
      [{ x: 0 }, { x: -0 }, {}, { x: NaN }, { x: 1 }, { x: 1 }],
      sparseMatrix({ ...sparse, columnCount: 1, names: ['x'] }),
    ];
    for (const source of tables) {
      const model = await train(source, { ...EXACT, label: y });
      for (const table of tables) await assertPredicts(model, table, y);
    }
  });
});

describe('weights', () => {
  test('rows of weight 0 shape neither the model nor its metrics', async () => {
    const { normal } = generator(1);
    const rows = range(600, () => ({ x: normal(), y: normal(), w: 1 }));
    const padded = rows.flatMap((row, at) =>
      at % 9 ? [row] : [{ x: 1e6 + at, y: 1e6, w: 0 }, row],
    );
    for (const params of [{}, { objective: 'reg:absoluteerror' }, { tree_method: 'approx' }]) {
      const options = { label: 'y', weight: 'w', rounds: 5, params: { max_bin: 16, ...params } };
      const plain = await train(rows, { ...options, validation: rows });
      const model = await train(padded, { ...options, validation: padded });
      assertSameModel(model, plain);
      assert.deepEqual(model.history, plain.history);
    }
  });

  test('negative, missing and all-zero weights are errors', async () => {
    for (const w of [
      [1, -1],
      [1, NaN],
      [0, 0],
    ]) {
      await assert.rejects(
        train({ x: [1, 2], y: [3, 4], w }, { ...EXACT, weight: 'w' }),
        refusal(/weight/),
      );
    }
  });
});

describe('early stopping', () => {
  const [training, validation] = [makeTable(300, 1).columns, makeTable(300, 2).columns];

  for (const [metric, best, booster] of [
    ['logloss', Math.min],
    ['auc', Math.max],
    ['logloss', Math.min, 'dart'],
  ]) {
    test(`leaves one model, that of the best ${metric} of ${booster ?? 'gbtree'}`, async () => {
      const params = { eval_metric: metric, eta: 0.6, booster, rate_drop: booster && 0.1 };
      const options = { label: 'second', features: FEATURES, params, validation };
      const model = await train(training, { ...options, rounds: 200, earlyStoppingRounds: 20 });
      const curve = model.history.validation[metric];
      assert.equal(model.rounds, curve.indexOf(best(...curve)) + 1);
      assert.equal(curve.length, model.rounds + 20);
      assert.deepEqual(await evaluate(model, validation, { metrics: [metric] }), {
        [metric]: best(...curve),
      });
      assertSameModel(model, await train(training, { ...options, rounds: model.rounds }));
      const more = await train(training, {
        ...options,
        model: await Model.load(model.save()),
        rounds: 10,
      });
      assert.equal(more.history.validation[metric].at(-1), curve[model.rounds + 9]);
    });
  }

  const sorted = { x: range(100, (row) => row), y: range(100, (row) => row >= 98) };
  const onAuc = { label: 'y', params: { eval_metric: 'auc' }, earlyStoppingRounds: 3, rounds: 9 };

  test('a rare class at the end of the rows is held out too', async () => {
    const model = await train(sorted, { ...onAuc, validation: 0.2 });
    assert.ok(model.history.validation.auc.every(Number.isFinite));
  });

  test('an undefined metric is NaN with a warning, and cuts nothing', async () => {
    const model = await train(sorted, { ...onAuc, validation: { x: [1, 2], y: [false, false] } });
    assert.ok(model.history.validation.auc.every(Number.isNaN));
    assert.equal(model.rounds, model.history.validation.auc.length);
    assert.match(model.warnings.join(), /auc is undefined/);
  });
});

describe('labels', () => {
  test("classes come back as the user's own, in an order that the rows do not affect", async () => {
    for (const [classes, objective] of [
      [[1, 2, 5], 'multi:softprob'],
      [[-1, 1], 'binary:logistic'],
      [['no', 'yes']],
      [['B', 'a', 'é']],
      [[false, true]],
    ]) {
      // Last class first, and each class in a batch of its own.
      const batches = classes.map((name, x) => range(20, () => ({ x, y: name }))).reverse();
      const model = await train(batches.values(), { label: 'y', params: { objective }, rounds: 5 });
      assert.deepEqual(model.classes, classes);
      assert.deepEqual(model.classify({ x: [...classes.keys()] }), classes);
    }
  });

  test('under strict, a missing label is an error that gives the index of its row', async () => {
    for (const y of [
      [1, 2, null],
      [1, 2, NaN],
      ['a', 'b', null],
    ]) {
      await assert.rejects(
        train({ x: [1, 2, 3], y }, { label: 'y', strict: true }),
        refusal(/Row 2, column "y"/),
      );
    }
  });

  test('a step is learnt at any scale, at least as well as by XGBoost', async () => {
    const x = range(400, (row) => row % 100);
    const scaled = (scale, offset = 0) => x.map((value) => offset + scale * (1 + (value >= 50)));
    const outlier = scaled(1).map((value, row) => (x[row] === 99 ? 1e12 : value));
    const labels = [scaled(1e-9), scaled(1), scaled(1e12), scaled(1e30), scaled(512, 1e9), outlier];
    const theirs = await evalPython(
      `import json, sys, xgboost as xgb
x, labels = json.load(sys.stdin)
sets = [xgb.DMatrix([[value] for value in x], y) for y in labels]
print(json.dumps([xgb.train({"nthread": 1}, d, 100).predict(d).tolist() for d in sets]))`,
      { input: [x, labels] },
    );
    for (const [index, y] of labels.entries()) {
      const ours = (await train({ x, y }, { label: 'y' })).predict({ x });
      const step = y[50] - y[0];
      const worst = (values) => Math.max(...range(90, (row) => Math.abs(values[row] - y[row])));
      assert.ok(worst(ours) <= Math.max(1.01 * worst(theirs[index]), 1e-4 * step), `case ${index}`);
      if (y !== outlier) assert.ok(worst(ours) < step / 4, `case ${index} learnt nothing`);
    }
  });

  test('saturated probabilities leave every margin finite', async () => {
    const params = { eta: 1, lambda: 0, min_child_weight: 0 };
    for (const [classes, rounds] of [
      [2, 500],
      [100, 20],
    ]) {
      const x = range(classes * 5, (row) => Math.floor(row / 5));
      const y = x.map((value) => `class ${value}`);
      const model = await train({ x, y }, { label: 'y', params, rounds });
      assert.ok(model.predict({ x }, { output: 'margin' }).every(Number.isFinite));
      assert.deepEqual(model.classify({ x }), y);
    }
  });
});

test('threads, batches and paging do not change a model of twin columns', async () => {
  const { columns } = makeTable(40_000, 4);
  const table = { a: columns.other, b: columns.other, region: columns.region, y: columns.binary };
  const options = { label: 'y', rounds: 4, params: { subsample: 0.7 } };
  const first = await train(table, options);
  assert.ok(first.importance('weight').a > 0 && !first.importance('weight').b);
  for (const [threads, batch, memoryLimit] of [
    [1, 999],
    [2, 40_000, 0],
    [3, 7001],
    [8, 333, 0],
  ]) {
    await shutdown();
    configure({ threads });
    assertSameModel(
      await train(inBatches(table, batch), { ...options, storage: { memoryLimit } }),
      first,
    );
  }
});
