// Untidy cells are read as a person would read them, in training and in scoring alike.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import {
  autoTrain,
  csv,
  Dataset,
  evaluate,
  inspect,
  Model,
  predict,
  predictBatches,
} from 'wasmboost';
import { assertPredicts, assertSameModel, columnsOf, fit, range, refuses } from './input.mjs';

const file = (...lines) => csv(`${lines.flat().join('\n')}\n`);
const look = (source, options) => inspect(source, { label: 'y', ...options });
const names = (model) => model.features.map(({ name }) => name);
const reloaded = (model) => Model.load(model.save());
const quiet = { onWarning() {} };

/** How a column of these cells is read. */
async function column(cells, { delimiter = ',', ...options } = {}) {
  const lines = cells.map((cell, row) => `"${cell}"${delimiter}${row}`);
  const { columns, preview, warnings } = await look(file(`x${delimiter}y`, lines), options);
  return { ...columns[0], values: preview.map(({ x }) => x), told: warnings.join('\n') };
}

describe('labels', () => {
  test('rows without one are left out and counted, as if they were not there', async () => {
    const model = await fit(file('x,y', 'a,1', 'only here,', 'b,3', 'c,#DIV/0!', 'b,NA'));
    assertSameModel(model, await fit(file('x,y', 'a,1', 'b,3')));
    assert.match(model.warnings.join(), /3 rows have no label.*line 3/);
    const rows = range(30_000, (row) => ({
      x: row % 9,
      y: row < 12_000 || row % 7 === 0 ? null : row % 9,
    }));
    assertSameModel(await fit(rows.values()), await fit(rows.filter(({ y }) => y !== null)));
    await refuses(() => fit(file('x,y', '1,', '2,NA')), /label is missing in all/);
  });

  test('a mark for no value is no class, unless the other classes show that it is', async () => {
    const classes = async (y) => (await fit({ x: y.map((_, row) => row), y })).classes;
    assert.deepEqual(await classes(['yes', 'NA', 'no', '?']), ['no', 'yes']);
    assert.deepEqual(await classes(['EU', 'NA', 'AS']), ['AS', 'EU', 'NA']);
    assert.deepEqual(await classes(['+', '-', '+']), ['+', '-']);
    assert.deepEqual(await classes(['None', 'Mild', 'Severe', 'N/A']), ['Mild', 'None', 'Severe']);
  });

  test('spellings of one word are one class, named by the commonest', async () => {
    const y = ['YES', 'yes', 'yes ', 'No', 'no', 'no'];
    const x = ['Bodø', 'BODØ', 'Bodø', 'A\u030alesund', 'Ålesund', 'Ålesund'];
    const model = await fit({ x, y });
    assert.deepEqual(
      [model.classes, model.features[0].categories],
      [
        ['no', 'yes'],
        ['Bodø', 'Ålesund'],
      ],
    );
    assert.deepEqual((await fit({ x: ['m', 'M'], y: [1, 2] })).features[0].categories, ['m', 'M']);
  });

  test('f32 gets a warning only where it merges labels that matter', async () => {
    const told = async (y) => (await fit({ x: y.map((_, row) => row), y })).warnings.join();
    assert.match(await told([16_777_216, 16_777_217, 1]), /16777216 and 16777217 become one/);
    assert.equal(await told([0.1 + 0.2, 0.3, 7]), '');
    assert.equal(await told(range(12, (row) => 20_000_001 * (1 + (row % 3)))), '');
  });

  test('differences that f32 would lose are refused, not trained into a constant', async () => {
    const x = range(5000, (row) => row);
    const narrow = /all lie close to .* Subtract/;
    for (const label of [(row) => 1.7e9 + (row % 16), (row) => 1.7e9 + row / 5000]) {
      await refuses(() => fit({ x, y: x.map(label) }), narrow);
    }
    const y = x.map((row) => 1e7 + (row % 16));
    await refuses(() => fit({ x, y }, { params: { eta: 0.05 } }), narrow);
    await refuses(() => autoTrain({ x, y }, { label: 'y' }), narrow);
    const pair = { x, y: x, z: x.map((row) => 1.7e9 + (row % 2)) };
    await refuses(() => fit(pair, { label: undefined, labelColumns: ['y', 'z'] }), narrow);
    assert.deepEqual(
      [...(await fit({ x: [1, 2], y: [1.7e9, 1.7e9] })).predict({ x: [1] })],
      [1.7e9],
    );

    const ids = { x: [1, 2, 3], y: [7, 1_700_000_000, 1_700_000_001] };
    const params = { objective: 'multi:softprob' };
    await refuses(() => fit(ids, { params }), /1700000000 and 1700000001 are one value/);
    assert.equal((await fit(ids, { params, types: { y: 'category' } })).classes.length, 3);
  });

  test('options find a column under another case and punctuation, as scoring does', async () => {
    const lines = range(9, (row) => `${row % 4},${row % 2},${row},${1 + (row % 3)},${row % 5}`);
    const source = file('Body Mass,Zip,Note,W,Y', lines);
    const exact = { label: 'Y', weight: 'W', ignore: ['Note'], types: { Zip: 'category' } };
    const loose = { label: 'y', weight: 'w', ignore: ['note'], types: { zip: 'category' } };
    const model = await fit(source, exact);
    assertSameModel(await fit(source, loose), model);
    assert.deepEqual(await evaluate(model, source, { label: 'y' }), await evaluate(model, source));
    assert.deepEqual(names(await fit(source, { features: ['body_mass'] })), ['Body Mass']);
    assert.deepEqual(names(await fit([{ x: 1, Y: 2 }])), ['x']);
    assert.deepEqual(names(await fit(file('Y,y', '1,2'))), ['Y']);
    await refuses(() => fit(file('x,Y,y_', '1,2,3')), /no column "y"/);
    await refuses(() => fit(source, { features: ['Y'] }), /both features/, 'INVALID_OPTION');
  });
});

test('row numbers and ids are not learned from, but a year that counts up is', async () => {
  const lines = range(6, (row) => `${row},${900 + 7 * row},${2000 + row},${row},${row % 2},${row}`);
  const source = file(',OrderID,year,x,store_id,y', lines);
  const model = await fit(source);
  assert.deepEqual(names(model), ['year', 'x', 'store_id']);
  assert.match(model.warnings.join(), /"column_1" was left out.*"OrderID" was left out/);
  assert.deepEqual(names(await fit(source, { features: ['OrderID'] })), ['OrderID']);
  assert.deepEqual(
    names(
      await fit([
        { tags: ['a'], x: 1, y: 1 },
        { tags: [], x: 2, y: 2 },
      ]),
    ),
    ['x'],
  );
});

describe('cells among numbers', () => {
  const numbers = range(12, (row) => row + 0.5);

  test('errors and stray words are missing, and a bound is its value', async () => {
    const { type, values, told } = await column(['#NV', 'tbd', '<0.25', 'tbd', ...numbers]);
    assert.deepEqual([type, ...values.slice(0, 5)], ['number', null, null, 0.25, null, 0.5]);
    assert.match(told, /Line 3, column "x": "tbd" is not a number\. 2 such cells/);
    assert.match(told, /Line 2, column "x": "#NV"/);
  });

  test('words that recur among a few numbers make a category', async () => {
    const { type, missing } = await column(
      range(40, (row) => ['0', '1', '1', '2-5', '1', '6+'][row % 6]),
    );
    assert.deepEqual([type, missing], ['category', 0]);
  });

  test('strict refuses, with the line and the column', async () => {
    for (const [line, column] of [
      ['oops,1', 'x'],
      ['3,', 'y'],
    ]) {
      const attempt = fit(file('x,y', '1,1', '2,2', line, '4,4'), { strict: true });
      await assert.rejects(attempt, { code: 'INVALID_DATA', line: 4, column });
    }
  });

  test('a column that turns into text is refused, since most of it would be lost', async () => {
    const x = range(30_000, (row) => (row < 10_000 ? row : `k${row % 5}`));
    await refuses(
      () => fit({ x, y: x.map(() => 1) }),
      /^Row 10000, column "x".*20000 of the 30000/,
    );
  });

  test('missing takes words and numbers, for all columns or by column, and the model keeps them', async () => {
    const table = { a: [1, -9, 'leer', null], b: ['p', 'q', 'q', 'Leer'], y: [0, 4, 4, -9] };
    const counts = async (missing) =>
      (await look(table, { missing })).columns.map((it) => it.missing);
    assert.deepEqual(await counts(['leer', -9]), [3, 1, 0]);
    assert.deepEqual(await counts({ a: ['leer'], b: ['q'] }), [2, 2, 0]);
    const model = await reloaded(
      await fit({ a: [1, 2, null], y: [0, 2, 8] }, { missing: [-9, 'leer'] }),
    );
    assertPredicts(model, { a: [-9, '-9', 'leer', -8] }, [8, 8, 8, 0]);
  });
});

describe('conventions', () => {
  test('what a file leaves open is read as is usual, with a warning', async () => {
    const thousands = await column(['640', '2,310', '15,000']);
    assert.deepEqual(thousands.values, [640, 2310, 15_000]);
    assert.match(thousands.told, /"2,310".*decimal point/);
    assert.deepEqual((await column(['2.310', '64'], { delimiter: ';' })).values, [2310, 64]);
    assert.deepEqual((await column(['2.315', '64'])).values, [2.315, 64]);
    await refuses(
      () => fit({ x: ['2,310', '1,125'], y: [1, 2] }),
      /decimal point or a decimal comma/,
    );
  });

  test('dates', async () => {
    const days = async (cells) =>
      (await column(cells)).values.map((it) => it.toISOString().slice(0, 10));
    assert.deepEqual(await days(['03.04.2021', '05.04.2021']), ['2021-04-03', '2021-04-05']);
    assert.deepEqual(await days(['03.04.2021', '05.14.2021']), ['2021-03-04', '2021-05-14']);
    assert.deepEqual(await days(['3/1/2020', '4/1/2022']), ['2020-03-01', '2022-04-01']);
    assert.deepEqual(await days(['99-01-15', '01-02-03']), ['1999-01-15', '2001-02-03']);
    await refuses(() => days(['03/04/2021', '05/04/2021']), /day or the month first/);
    await refuses(() => days(['13/04/2021', '05/14/2021', '05/04/2021']), /in one order/);
  });

  test('the rest of a stream settles what its first rows leave open', async () => {
    const rows = [...range(25_000, () => ({ x: '02/03/2024', y: 1 })), { x: '25/03/2024', y: 2 }];
    const { columns } = await look(rows.values());
    assert.deepEqual(columns[0].examples[0], new Date('2024-03-02'));
  });

  test("the model keeps them, and a source's own evidence comes first", async () => {
    const lines = [
      '2,5;13/02/2024;0',
      '1.500,5;13/02/2024;10',
      '2,5;20/08/2024;1',
      '1.500,5;20/08/2024;11',
    ];
    const model = await reloaded(await fit(file('x;day;y', lines)));
    const rows = [{ x: '1.700', day: '01/09/2024' }];
    assertPredicts(model, rows, [11]);
    assert.deepEqual(await predict(model, file('x,day', '1.700,01/09/2024')), model.predict(rows));
    assertPredicts(model, [...rows, { x: '1,700.5', day: '01/20/2024' }], [0, 10]);
    assertPredicts(model, rows, [11]);
  });

  test('times are ordered values', async () => {
    const { type, values } = await column(['9:05', '10:00', '26:00:30']);
    assert.deepEqual([type, values], ['time', [32_700_000, 36_000_000, 93_630_000]]);
  });
});

describe('an offset', () => {
  const y = range(8, (row) => row);
  const stamps = y.map((row) => 1.7e12 + 1000 * row);

  test('keeps apart what f32 would merge, in every way to score', async () => {
    for (const t of [
      stamps,
      stamps.map((ms) => new Date(ms)),
      y.map((row) => String(20_240_311 + row)),
    ]) {
      const model = await reloaded(await fit({ t, y }));
      assertPredicts(model, { t }, y);
      assert.deepEqual(await predict(model, { t }), model.predict({ t }));
      assert.ok((await evaluate(model, { t, y })).rmse < 1e-3);
    }
  });

  test('renames the feature in the file, and is hidden from explanations', async () => {
    const model = await fit({ t: stamps, y });
    const { learner } = JSON.parse(Buffer.from(model.save({ format: 'json' })));
    assert.deepEqual([names(model), learner.feature_names], [['t'], ['t - 1700000004000']]);
    assert.deepEqual(model.prepare({ t: [1.7e12] }), {
      't - 1700000004000': Float32Array.of(-4000),
    });
    assert.equal(model.tree(0).root.threshold, stamps[4]);
    assert.deepEqual(model.partialDependence({ t: stamps }, 't').values, stamps);
  });

  test('need not be that of a Dataset', async () => {
    const model = await fit({ t: stamps, y });
    const later = { t: stamps.slice(5), y: y.slice(5) };
    const data = await Dataset.from(later, { label: 'y', storage: { keepRaw: true } });
    assert.deepEqual(await predict(model, data), model.predict(later));
    await data.dispose();
  });
});

describe('scoring', () => {
  test('finds the one category or column that a spelling can mean', async () => {
    const table = {
      'Is Member': ['Yes', 'No', null, 'No'],
      zone: ['01', '01', '01', '02'],
      y: [9, 0, 5, 2],
    };
    const model = await fit(table);
    const rows = [
      { is_member: true, Zone: 1 },
      { is_member: 'NO', Zone: '2.0' },
    ];
    assertPredicts(model, rows, [9, 2]);
    assertPredicts(model, columnsOf(rows), [9, 2]);
    assert.deepEqual(
      await predict(model, file('ZONE,isMember', '1,yes', '2,false')),
      model.predict(rows),
    );
    assert.deepEqual(model.check(rows), []);
  });

  test('refuses a sizeable table that lacks a feature, unless training often did', async () => {
    const model = await fit(
      range(20, (row) => ({ a: row, b: row, ...(row % 2 && { rare: 1 }), y: row })),
    );
    const rows = range(200, (a) => ({ a }));
    await assert.rejects(async () => model.predict(rows), { code: 'INVALID_DATA', column: 'b' });
    await assert.rejects(predict(model, rows), { code: 'INVALID_DATA', column: 'b' });
    assert.equal(model.predict(rows.slice(0, 3), quiet).length, 3);
    assert.equal(model.predict([...rows, { b: 1 }]).length, 201);
    assert.deepEqual(
      model.check(rows).map((it) => [it.column, it.absent, it.outOfRange]),
      [
        ['a', 0, 180],
        ['b', 200, 0],
        ['rare', 200, 0],
      ],
    );
  });

  test('warns once for each model and column, and goes on past a bad cell', async (context) => {
    const model = await fit({ n: [1, 2, 3], town: ['Oslo', 'Rome', 'Oslo'], y: [1, 2, 3] });
    const rows = [
      { n: 'oops', town: 'Lima' },
      { n: 1, town: 'Lima' },
      { n: null, town: 'Oslo' },
    ];
    const heard = [];
    const onWarning = ({ column, unknown, unreadable, examples }) =>
      heard.push([column, unknown, unreadable, examples]);
    assert.deepEqual(await predict(model, rows, { onWarning }), model.predict(rows, { onWarning }));
    assert.deepEqual(heard, [
      ['n', 0, 1, ['oops']],
      ['town', 2, 0, ['Lima']],
    ]);
    assert.equal(model.check(rows)[0].newGaps, 1);
    const { mock } = context.mock.method(console, 'warn', () => {});
    model.predict(rows);
    model.explain(rows);
    assert.equal(mock.callCount(), 2);
    await refuses(() => model.predict([rows[0]]), /"oops" is not a number/);
    await refuses(() => predict(model, rows, { strict: true }), /"oops" is not a number/);
  });

  test('keep hands back cells as they were written', async () => {
    const model = await fit({ x: [1, 2], y: [3, 4] });
    const source = file('phone,x,2024,day', '+4479,1.10,2024.10,2024-01-05', '007,2,,');
    let value;
    for await (value of predictBatches(model, source, { keep: true }));
    assert.deepEqual(value.keptNames, ['phone', 'x', '2024', 'day']);
    assert.deepEqual(value.kept, {
      phone: ['+4479', '007'],
      x: ['1.10', '2'],
      2024: ['2024.10', null],
      day: ['2024-01-05', null],
    });
  });

  test('evaluate weighs rows as training did', async () => {
    const table = { x: [0, 0, 1], w: [1, 9, 1], y: [0, 10, 3] };
    const model = await reloaded(await fit(table, { weight: 'w' }));
    assert.deepEqual(await evaluate(model, table), await evaluate(model, table, { weight: 'w' }));
    assert.ok(Math.abs((await evaluate(model, table)).rmse - Math.sqrt(90 / 11)) < 1e-5);
  });
});

test('inspect says what was found and why', async () => {
  const source = file(
    'Sales',
    '',
    'id;price;town;y',
    '1;2,5;Oslo;a',
    '2;;oslo;b',
    '3;4;Rome;',
    '4;9;Oslo;a',
  );
  const { rows, columns, preview, warnings, layout } = await look(source);
  assert.deepEqual(
    columns.map(({ name, type, used, missing, distinct }) => [name, type, used, missing, distinct]),
    [
      ['id', 'number', false, 0, 3],
      ['price', 'number', true, 1, 2],
      ['town', 'category', true, 0, 1],
      ['y', 'category', false, 0, 2],
    ],
  );
  assert.match(columns[0].reason, /named like an id/);
  assert.deepEqual([rows, preview[0]], [3, { id: 1, price: 2.5, town: 'Oslo', y: 'a' }]);
  assert.deepEqual([layout.delimiter, layout.skippedLines, warnings.length], [';', 2, 3]);
  assert.equal((await inspect(source)).rows, 4);
});

test('a race that passes an hour is in minutes and seconds, in scoring too', async () => {
  const times = csv('t,y\n58:02,1\n59:30,2\n1:01:10,3\n');
  const { preview } = await inspect(times);
  assert.deepEqual(
    preview.map(({ t }) => t / 1000),
    [3482, 3570, 3670],
  );
  const model = await Model.load((await fit(times)).save());
  assertPredicts(model, { t: ['58:02', '2:00:00'] }, [1, 3]);
});

test("Excel's accounting zero, MySQL's zero date, and y and n in either case", async () => {
  const text =
    'cost,day,y\n$5,2024-01-02,Y\n $-   ,0000-00-00,n\n$7,2024-01-03,y\n$1,2024-01-04,N\n';
  const { preview, columns } = await inspect(csv(text), { label: 'y' });
  assert.deepEqual([preview[1].cost, preview[1].day, columns[2].distinct], [0, null, 2]);
});
