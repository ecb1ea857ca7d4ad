import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { csv, Dataset, evaluate, matrix, Model, predict, sparseMatrix } from 'wasmboost';
import {
  assertPredicts,
  assertSameModel,
  columnsOf,
  fit,
  inBatches,
  mixedRows,
  range,
  refuses,
  streamOf,
} from './input.mjs';

describe('forms of input', () => {
  test('every table and source gives one model', async () => {
    const rows = mixedRows(10_500);
    const asText = (value) => (value instanceof Date ? value.toISOString() : String(value ?? ''));
    const mapCells = (row, convert) =>
      Object.fromEntries(Object.entries(row).map(([name, value]) => [name, convert(value)]));
    const sources = {
      columns: columnsOf(rows),
      'strings, as d3.csv leaves them': rows.map((row) => mapCells(row, asText)),
      'BigInt and undefined': rows.map((it) => ({
        ...it,
        price: it.price ?? undefined,
        y: BigInt(it.y),
      })),
      'single rows': rows.values(),
      'one reused object': (function* (reused = {}) {
        for (const row of rows) yield Object.assign(reused, row);
      })(),
      'columns of one row': inBatches(rows, 1, columnsOf),
      'a replayed function': () => inBatches(rows, 999),
      'a ReadableStream': streamOf(inBatches(rows, 4_000, columnsOf)),
    };
    const expected = await fit(rows);
    assert.deepEqual(
      expected.features.map(({ type }) => type),
      ['number', 'category', 'boolean', 'date'],
    );
    for (const [name, source] of Object.entries(sources)) {
      assertSameModel(await fit(source), expected, name);
    }
    const scores = expected.predict(rows);
    assert.deepEqual(expected.predict(sources.columns), scores);
    assert.deepEqual(expected.predict(sources['strings, as d3.csv leaves them']), scores);
    assert.deepEqual(await predict(expected, inBatches(rows, 777)), scores);
  });

  test('matrices, row arrays and sparse rows give one model, and keep their buffers', async () => {
    const arrays = range(3_000, (row) =>
      range(3, (at) => (row % (at + 4) ? (row * (at + 7)) % 50 : NaN)),
    );
    const label = arrays.map(([a, b]) => (a || 9) - (b || 0));
    const values = Float32Array.from(arrays.flat(), (value) => (value === 0 ? -0 : value));
    const before = values.slice();
    const entries = arrays.map((cells) => [2, 1, 0].filter((at) => !Number.isNaN(cells[at])));
    let total = 0;
    const sparse = sparseMatrix({
      indptr: BigInt64Array.from([[], ...entries], ({ length }) => BigInt((total += length))),
      indices: Int32Array.from(entries.flat()),
      values: entries.flatMap((columns, row) => columns.map((at) => arrays[row][at])),
      columnCount: 3,
      label,
    });
    const dense = (cells) => matrix({ values: cells, columnCount: 3, label });
    const tables = [dense(values), dense(Float64Array.from(values)), dense([...values]), sparse];
    const expected = await fit(arrays, { label });
    for (const table of tables) {
      assertSameModel(await fit(table), expected);
      assert.deepEqual(expected.predict(table), expected.predict(arrays));
    }
    const oneRow = (cells, row) =>
      matrix({ values: Float32Array.from(cells), columnCount: 3, label: [label[row]] });
    assertSameModel(await fit(arrays.map(oneRow).values(), { label: undefined }), expected);
    assert.deepEqual(values, before);
  });

  test('targets read the same from columns and from arrays', async () => {
    const rows = range(60, (row) => ({
      x: row % 7,
      y: row % 3,
      z: row % 5,
      w: 1 + (row % 2),
      m: row / 60,
      q: `q${row >> 2}`,
    }));
    const { x, y, z, w, m, q } = columnsOf(rows);
    const params = { objective: 'rank:pairwise', lambda: 1 };
    assertSameModel(
      await fit({ x }, { label: y, weight: w, baseMargin: m, group: q, params }).then(trees),
      await fit(rows, { weight: 'w', baseMargin: 'm', group: 'q', ignore: ['z'], params }).then(
        trees,
      ),
    );
    assertSameModel(
      await fit({ x }, { label: y.flatMap((first, row) => [first, z[row]]) }).then(trees),
      await fit(rows, { label: undefined, labelColumns: ['y', 'z'], features: ['x'] }).then(trees),
    );
  });

  test('survival bounds may be infinite', async () => {
    const table = { x: [0, 0, 1, 1], from: [1, 1, 50, 60], to: ['2', '2', 'Inf', Infinity] };
    const params = { objective: 'survival:aft', lambda: 1 };
    const model = await fit(table, {
      label: undefined,
      labelLower: 'from',
      labelUpper: 'to',
      params,
    });
    const [early, late] = model.predict({ x: [0, 1] });
    assert.ok(late > 5 * early);
  });

  test('keys may come and go', async () => {
    const rows = range(12_000, (row) => ({
      a: row % 2,
      y: row % 2 ? 3 : 5,
      ...(row === 11_000 && { rare: 1 }),
    }));
    const whole = await fit(rows);
    assert.deepEqual(
      whole.features.map(({ name }) => name),
      ['a', 'rare'],
    );
    assertSameModel(await fit(rows.values(), { features: ['a', 'rare'] }), whole);
    await refuses(
      () => fit(inBatches(rows, 3_000)),
      /^Batch 3, row 2000 has a key "rare".*features/,
    );
  });
});

/** The trees alone, since a model also records where its labels came from. */
function trees(model) {
  const { learner } = JSON.parse(Buffer.from(model.save({ format: 'json' })));
  return {
    features: model.features,
    save: () => Buffer.from(JSON.stringify(learner.gradient_booster)),
  };
}

describe('categories', () => {
  test('one dictionary serves all batches', async () => {
    const batches = [
      { city: ['oslo', 'rome'], y: [0, 2] },
      { y: [2, 0], city: ['rome', 'lima'] },
    ];
    const model = await fit(batches.values());
    assert.deepEqual(model.features[0].categories, ['oslo', 'rome', 'lima']);
    assertPredicts(model, [{ city: 'rome' }], [2]);
    assertPredicts(model, { city: ['lima', ' rome ', 'oslo'] }, [0, 2, 0]);
  });

  test('an unseen name follows the missing branch, however many levels there are', async () => {
    for (const levels of [2, 31, 32, 33, 64, 65, 256, 257]) {
      const x = [...range(2 * levels, (row) => `c${row % levels}`), null, null];
      const y = x.map((name) => (name === null ? 9 : name === `c${levels - 1}` ? 5 : -5));
      const model = await fit({ x, y });
      assertPredicts(model, { x: ['new', null, `c${levels - 1}`, 'c0'] }, [9, 9, 5, -5]);
    }
  });

  test('continued training adds new names after the old', async () => {
    const first = await fit({ x: ['b', 'a'], y: [0, 2] });
    const model = await fit({ x: ['c', 'a', 'b'], y: [7, 2, 0] }, { model: first });
    assert.deepEqual(model.features[0].categories, ['b', 'a', 'c']);
    assertPredicts(model, { x: ['a', 'b', 'c'] }, [2, 0, 7]);
  });

  test('numbers among names, and numbers declared as categories, are names', async () => {
    const model = await fit(
      { title: ['Up', 1776, 'Jaws'], zone: [7, 2.5, 7], y: [1, 2, 3] },
      { types: { zone: 'category' } },
    );
    assert.deepEqual(
      model.features.map((it) => it.categories),
      [
        ['Up', '1776', 'Jaws'],
        ['7', '2.5'],
      ],
    );
  });

  test('text keeps its characters', async () => {
    const x = ['é😀', '\ud83d', 'a\nb', '__proto__'];
    const model = await fit({ x, y: [1, 2, 3, 4] });
    assert.deepEqual(
      model.features[0].categories,
      x.map((name) => name.toWellFormed()),
    );
  });

  test('an id is left out with a warning unless it is named, and then has a limit', async () => {
    const table = (rows) => ({
      id: range(rows, (row) => `u${row}`),
      x: range(rows, (row) => row),
      y: range(rows, (row) => row),
    });
    const model = await fit(table(100));
    assert.deepEqual(
      model.features.map(({ name }) => name),
      ['x'],
    );
    assert.match(model.warnings.join(), /"id" was left out/);
    const options = { features: ['id'] };
    assert.equal(
      (await fit(table(65_535), { ...options, rounds: 1 })).features[0].categories.length,
      65_535,
    );
    await refuses(
      () => fit(table(65_536), options),
      /^Row 65535, column "id".*65535/,
      'LIMIT_EXCEEDED',
    );
  });
});

describe('values', () => {
  test('missing is never zero', async () => {
    const model = await fit({ x: [0, -0, null, '', 1, 1], y: [0, 0, 9, 9, 0, 0] });
    const rows = [
      { x: 0 },
      { x: -0 },
      { x: '0' },
      { x: null },
      { x: undefined },
      { x: NaN },
      { x: '' },
      { x: 'NA' },
      {},
    ];
    assertPredicts(model, rows, [0, 0, 0, 9, 9, 9, 9, 9, 9]);
    assertPredicts(
      model,
      sparseMatrix({ indptr: [0, 1, 1], indices: [0], values: [0], columnCount: 1 }),
      [0, 9],
    );
  });

  test('the number that stands for missing is saved with the model', async () => {
    const model = await fit({ x: [1, 2, -999, null], y: [0, 4, 4, 4] }, { missing: -999 });
    assertPredicts(await Model.load(model.save()), { x: [-999, '-999', -998] }, [4, 4, 0]);
  });

  test('a value on a threshold goes one way in every form', async () => {
    const x = [0.1, 0.2, 0.3];
    const model = await fit({ x, y: [0, 2, 0] });
    const forms = [
      { x },
      { x: Float32Array.from(x) },
      { x: x.map(String) },
      matrix({ values: Float64Array.from(x), columnCount: 1 }),
    ];
    for (const table of forms) assertPredicts(model, table, [0, 2, 0]);
    assert.deepEqual(await predict(model, csv('x\n0.1\n0.2\n0.3\n')), model.predict({ x }));
  });

  test('infinities are ordered values', async () => {
    const x = [-Infinity, 2, 4, Infinity, NaN, NaN];
    assertPredicts(await fit({ x, y: [1, 2, 3, 4, 9, 9] }), { x }, [1, 2, 3, 4, 9, 9]);
  });

  test('an empty column keeps its place, and its first value gives its type', async () => {
    const first = {
      none: range(11_000, () => null),
      late: range(11_000, () => null),
      y: range(11_000, () => 0),
    };
    const model = await fit([first, { none: [null, NaN], late: ['a', 'b'], y: [5, 7] }].values());
    assert.deepEqual(
      model.features.map(({ type }) => type),
      ['number', 'category'],
    );
    assertPredicts(model, { none: [1, 2], late: ['a', 'b'] }, [5, 7]);
  });
});

describe('columns', () => {
  test('are matched by name', async () => {
    const row = (a, b, y) =>
      JSON.parse(`{"2021": ${a}, "2020": 0, "__proto__": ${b}, "constructor": 0, "y": ${y}}`);
    const rows = [row(0, 0, 1), row(0, 1, 2), row(1, 0, 3), row(1, 1, 4)];
    const model = await fit(rows);
    assertPredicts(model, rows, [1, 2, 3, 4]);
    const shuffled = Object.fromEntries([
      ['extra', range(4, () => ({}))],
      ...Object.entries(columnsOf(rows)).reverse(),
    ]);
    assertPredicts(model, shuffled, [1, 2, 3, 4]);
    assert.equal(model.predict([{ 2021: 1 }]).length, 1);
    await refuses(() => model.predict({ 2021: [1] }), /no column "2020"/);
    await refuses(() => model.predict([{ other: 1 }]), /No key/);
    await refuses(() => predict(model, [{ other: 1 }]), /No key/);
    await refuses(() => model.predict([[1, 2, 3]]), /3 unnamed columns, but 4/);
  });

  test('a misspelt name is refused with the nearest', async () => {
    const table = { body_mass: [1], y: [1] };
    for (const options of [
      { label: 'Body Mas' },
      { ignore: ['bodymas'] },
      { features: ['body_mas'] },
      { types: { bdy_mass: 'date' } },
    ]) {
      await refuses(() => fit(table, options), /Did you mean "body_mass"/);
    }
    await refuses(
      () => fit(table, { features: ['y'] }),
      /both features and label/,
      'INVALID_OPTION',
    );
  });
});

describe('labels', () => {
  test('come back as they were given', async () => {
    const params = { objective: 'multi:softprob' };
    for (const [y, options] of [[['yes', 'no']], [[true, false]], [[5, 1, 2], { params }]]) {
      const table = { x: y.map((_, row) => row), y };
      assert.deepEqual([...(await fit(table, options)).classify(table)], y);
    }
  });

  test('validation rows use the classes of the training rows', async () => {
    const model = await fit({ x: [0, 1], y: ['b', 'a'] });
    assert.deepEqual(await evaluate(model, { x: [1, 0], y: ['a', 'b'] }, { metrics: ['error'] }), {
      error: 0,
    });
    await refuses(
      () => evaluate(model, { x: [1, 0], y: ['a', 'c'] }),
      /^Row 1, column "y".*"c" is not a class/,
    );
    assert.equal((await predict(model, { x: [1, 0], y: [null, 'c'] })).length, 2);
  });
});

describe('faults', () => {
  const good = { x: [1, 2], y: [1, 2] };
  const sparse = (indptr, indices) =>
    sparseMatrix({ indptr, indices, values: [1, 1], columnCount: 2, label: [1, 2] });
  const cases = [
    [() => [].values(), /no rows/],
    [() => [good, { y: [1] }].values(), /^Batch 1 has no column "x"/],
    [() => [good, { ...good, z: [1, 2] }].values(), /^Batch 1 has a column "z"/],
    [
      () => [good, good, { x: [1, 2], y: [1, null] }].values(),
      /^Batch 2, row 1, column "y".*missing/,
      { strict: true },
    ],
    [() => ({ x: [1, 2], y: [1, Infinity] }), /^Row 1, column "y".*finite/],
    [
      () => ({ x: [1, 2, 'oops'], y: [1, 2, 3] }),
      /^Row 2, column "x": "oops" is not a number/,
      { strict: true },
    ],
    [() => [{ x: [1], z: 1, y: 1 }], /"x" cannot be a feature.*objects/, { features: ['x'] }],
    [() => ({ x: [1, 2], y: [1] }), /1 values in column "y" but 2/],
    [() => [{ x: 1, y: 1 }, null], /^Row 1 must be a row object/],
    [() => [[1, 2], [1]], /^Row 1 has 1 values/, { label: [1, 2] }],
    [() => ({ x: [1, 2] }), /2 rows, but label has 3/, { label: [1, 2, 3] }],
    [() => good, /^Row 1, column "weight".*not negative/, { weight: [1, -1] }],
    [() => good, /^Row 0, column "weight".*missing/, { weight: [NaN, 1] }],
    [() => ({ y: [1] }), /no column to learn from/],
    [() => sparse([0, 1, 2], [0, 2]), /^Row 1 has an index/],
    [() => sparse([0, 1, 2], [0.5, 1]), /^Row 0 has an index/],
    [() => sparse([0, 2, 2], [1, 1]), /^Row 0, column "f1".*two entries/],
    [() => sparse([0, 3, 2], [0, 1]), /indptr/],
    [() => new Blob(['x,y\n']), /Wrap it in csv/],
  ];
  for (const [source, message, options] of cases) {
    test(message.source, () => refuses(() => fit(source(), options), message));
  }

  test('empty batches are skipped', async () => {
    assertSameModel(await fit([[], { other: [] }, good, []].values()), await fit(good));
  });

  test('an iterator that throws is named, and one that is refused is closed', async () => {
    const cause = new Error('disk on fire');
    const throwing = { next: () => Promise.reject(cause) };
    await assert.rejects(Dataset.from(throwing), { code: 'CALLBACK_FAILED', cause });
    let closed = false;
    function* endless() {
      try {
        for (;;) yield { x: 1, y: null };
      } finally {
        closed = true;
      }
    }
    await refuses(() => fit(endless()), /label is missing/);
    assert.ok(closed);
  });
});
