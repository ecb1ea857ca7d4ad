// Scoring a source into a CSV file.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tableFromArrays } from '@uwdata/flechette';
import { csvParse, csvParseRows, dsvFormat } from 'd3-dsv';
import { autoTrain, csv, json, predict, train, writePredictions, writePrepared } from 'wasmboost';
import { parquet } from 'wasmboost/parquet';
import { xlsx } from 'wasmboost/xlsx';
import { evalPython } from '../support/index.mjs';
import { fit, range, refuses } from './input.mjs';

async function written(model, source, options, writeCsv = writePredictions) {
  const parts = [];
  const summary = await writeCsv(model, source, (bytes) => parts.push(bytes), options);
  return { text: Buffer.concat(parts).toString(), parts, ...summary };
}

/** Predicts 0 where x is below 5, 10 elsewhere, and 5 for an empty x. */
const steps = await fit(
  { x: [1, 2, 8, 9, null], y: [0, 0, 10, 10, 5] },
  { rounds: 1, params: { base_score: 0 } },
);

const houses = range(400, (row) => ({
  town: ['Oslo', 'Bergen', 'Bodø'][row % 3],
  size: 20 + ((row * 37) % 100),
  price: 20 + ((row * 37) % 100) + 50 * (row % 3) + ((row * 13) % 7),
}));
const pricer = await autoTrain(houses, { label: 'price', effort: 'quick' });
const singles = (rows, name) => Float32Array.from(rows, (row) => row[name]);

test('every row and cell comes back as it was', async () => {
  const lines = [
    ',x,phone,amount,share,day,moment,id,id,note',
    '0,1.50,+44 20 7946 0958,-$5.00,11%,19/06/2022,2022-06-19T10:00:00+02:00,12345678901234567,007, a ',
    ',,,,,,,,,',
    '',
    '2,09,@alice,-1e-3,N/A,,,1,,"two\nlines, and ""quotes"""',
    '3,2,-,,,,,,,',
  ];
  const { text, rows, guarded } = await written(steps, csv(`${lines.join('\n')}\n`));
  const added = [',prediction', ',0', ',5', '', ',10', ',0'];
  assert.equal(text, lines.map((line, at) => `${line}${added[at]}\n`).join(''));
  assert.deepEqual({ rows, guarded }, { rows: 4, guarded: 0 });
});

test("it is written in the file's delimiter, decimal mark and line ends", async () => {
  const lines = range(300, (row) => `Opel;${100 + row}.816;${1 + (row % 20)}.384,86`);
  const file = `make;km;price\r\n${lines.join('\r\n')}\r\n`;
  const model = await train(csv(file), { label: 'price', rounds: 20 });
  const { text } = await written(model, csv(file));
  assert.match(text, /^make;km;price;prediction\r\nOpel;100\.816;1\.384,86;\d+,\d+\r\n/);
  const values = dsvFormat(';').parse(text, (row) => ({ y: row.prediction.replace(',', '.') }));
  assert.deepEqual(singles(values, 'y'), await predict(model, csv(file)));

  const half = await fit({ x: [1, 2], y: [0.5, 0.5] });
  const end = async (file, options) => (await written(half, csv(file), options)).text.slice(-6);
  assert.equal(await end('x;z\n1;2\n'), '2;0,5\n');
  assert.equal(await end('x;z\n1;2.5\n'), '5;0.5\n');
  assert.equal(await end('x,z\n1,"2,5"\n'), '"0,5"\n');
  assert.equal(await end('x\tz\n1\t2\n'), '2\t0.5\n');
  assert.equal(await end('x,z\n1,2\n', { delimiter: '|', decimal: ',' }), '2|0,5\n');
});

test('it has a byte-order mark if the file needed none or had one', async () => {
  const start = async (input, options) => (await written(steps, csv(input), options)).text[0];
  assert.equal(await start('x,town\n1,Bodø\n'), 'x');
  assert.equal(await start('x,town\n1,Bodø\n', { byteOrderMark: true }), '\uFEFF');
  assert.equal(await start('\uFEFFx,town\n1,Bodø\n'), '\uFEFF');
  assert.equal(await start(Buffer.from('x,town\n1,Bodø\n', 'latin1')), '\uFEFF');
});

test('formulas are guarded and counted, in headings and classes too', async () => {
  const model = await fit({ x: [1, 2, 8, 9], y: ['=A1', '=A1', 'ok', 'ok'] });
  const file = "x,=2+2\n1,@SUM(A1)\n9,-2+3+cmd|' /C calc'!A0\n9,-5\n";
  const { text, guarded } = await written(model, csv(file));
  assert.deepEqual(
    csvParseRows(text, (row) => row.slice(1, 3)),
    [
      ["'=2+2", 'prediction'],
      ["'@SUM(A1)", "'=A1"],
      ["'-2+3+cmd|' /C calc'!A0", 'ok'],
      ['-5', 'ok'],
    ],
  );
  assert.equal(guarded, 4);
  const plain = await written(model, csv(file), { guardFormulas: false });
  assert.deepEqual([plain.text.includes("'="), plain.guarded], [false, 0]);
});

test("ranges and reasons are the model's own", async () => {
  const { text, added } = await written(pricer, houses, { reasons: 5, coverage: 0.5 });
  const rows = csvParse(text);
  const reasons = ['reason_1', 'reason_1_effect', 'reason_2', 'reason_2_effect'];
  assert.deepEqual(added, ['prediction', 'prediction_low', 'prediction_high', ...reasons]);
  assert.deepEqual(singles(rows, 'prediction'), pricer.predict(houses));
  assert.deepEqual(
    { lower: singles(rows, 'prediction_low'), upper: singles(rows, 'prediction_high') },
    pricer.interval(houses, { coverage: 0.5 }),
  );
  for (const row of [0, 1, 399]) {
    const [{ feature, value, contribution }] = pricer.explainRow(houses[row]).contributions;
    assert.equal(rows[row].reason_1, `${feature} = ${value}`);
    assert.equal(Math.fround(rows[row].reason_1_effect), contribution);
  }
});

test('a classifier gives its class by its threshold, and each probability', async () => {
  const towns = await train(houses, { label: 'town', rounds: 5 });
  const dear = houses.map(({ price, ...row }) => ({ ...row, y: price > 130 ? 'dear' : 'fair' }));
  const two = (await train(dear, { label: 'y', rounds: 2 })).withThreshold(0.9);
  for (const model of [towns, two]) {
    const rows = csvParse((await written(model, houses, { keep: false, reasons: 1 })).text);
    assert.deepEqual(
      rows.map((row) => row.prediction),
      model.classify(houses),
    );
    for (const [name, column] of Object.entries(model.probabilities(houses))) {
      assert.deepEqual(singles(rows, `probability_${name}`), column);
    }
    const [{ contribution }] = model.explainRow(houses[1]).contributions;
    assert.equal(Math.fround(rows[1].reason_1_effect), contribution);
  }
});

test('its findings are those of check, over all the rows', async () => {
  const rows = range(30_000, (row) => ({ town: row % 9999 ? 'Oslo' : 'Paris', size: row / 200 }));
  rows[29_000].size = null;
  const file = `town,size\n${rows.map(({ town, size }) => `${town},${size ?? ''}\n`).join('')}`;
  const { findings, parts } = await written(pricer, csv(file));
  const counts = (all) => all.map(({ message: _, ...rest }) => rest);
  assert.equal(findings.length, 2);
  assert.deepEqual(counts(findings), counts(pricer.check(rows)));
  assert.ok(parts.length > 2 && parts.every((part) => part.at(-1) === 10));
});

test('the source is read only as fast as the file is written', async () => {
  function* endless() {
    yield 'x,note\n';
    for (;;) yield `1,${'a'.repeat(100)}\n`.repeat(1000);
  }
  let bytes = 0;
  const full = new Error('The disk is full.');
  const write = async ({ length }) => ((bytes += length) > 3e6 ? Promise.reject(full) : undefined);
  await assert.rejects(writePredictions(steps, csv(endless()), write), {
    code: 'CALLBACK_FAILED',
    cause: full,
  });
});

test('typed and nested cells are written in full', async () => {
  const document = '[{"x":1,"2024":[1,{"a":null}],"id":12345678901234567,"ok":true},{"x":9}]';
  assert.equal(
    (await written(steps, json(document))).text,
    'x,2024,id,ok,prediction\n1,"[1,{""a"":null}]",12345678901234567,true,0\n9,,,,10\n',
  );
  const table = tableFromArrays({ x: Float32Array.of(0.1), tags: [['a']] });
  assert.equal((await written(steps, table)).text, 'x,tags,prediction\n0.1,"[""a""]",0\n');

  const files = await evalPython(`
import base64, datetime as dt, io, json, openpyxl, pyarrow as pa, pyarrow.parquet as pq
a, b, book = io.BytesIO(), io.BytesIO(), openpyxl.Workbook()
pq.write_table(pa.table({
    "x": [1234567.125], "id": [2**62 + 1], "day": [dt.date(2022, 6, 19)], "tags": [[1, 2]],
    "at": [dt.datetime(2022, 6, 19, 8, 0, 0, 500000, dt.timezone.utc)], "took": [dt.timedelta(hours=27)],
}), a)
for row in [["x", "zip", "day"], [1, "007", dt.date(2022, 6, 19)], [], [9, "+44 20", None]]:
    book.active.append(row)
book.save(b)
print(json.dumps([base64.b64encode(it.getvalue()).decode() for it in (a, b)]))
`);
  const [columnar, workbook] = files.map((text) => Buffer.from(text, 'base64'));
  assert.equal(
    (await written(steps, parquet(columnar))).text.split('\n')[1],
    '1234567.125,4611686018427387905,2022-06-19,"[1,2]",2022-06-19T08:00:00.5Z,27:00:00,10',
  );
  assert.equal(
    (await written(steps, xlsx(workbook))).text,
    '\uFEFFx,zip,day,prediction\n1,007,2022-06-19,0\n\n9,+44 20,,10\n',
  );
});

test('files are joined by their names, and no name is used twice', async () => {
  const files = [csv('x,prediction\n1,a\n'), csv('prediction;x\nb;9\n')];
  assert.equal((await written(steps, files)).text, 'x,prediction,prediction_2\n1,a,0\n9,b,10\n');
  assert.equal((await written(steps, csv('x;z\n'))).text, 'x;z;prediction\n');
  const late = await written(steps, [csv(`x\n${'1\n'.repeat(20_000)}`), csv('x,z\n1,a\n')]);
  assert.match(late.findings[0].message, /"z" is not in the first rows/);
});

test('prepared columns are those of model.prepare', async () => {
  const rows = csvParse((await written(pricer, houses, { keep: ['price'] }, writePrepared)).text);
  const prepared = pricer.prepare(houses);
  assert.deepEqual(rows.columns, ['price', ...Object.keys(prepared)]);
  for (const [name, column] of Object.entries(prepared)) {
    assert.deepEqual(singles(rows, name), column);
  }
  assert.equal(
    (await written(steps, csv('x;z\n1,5;a\n;b\n'), {}, writePrepared)).text,
    'x\n1.5\n""\n',
  );
});

test('what cannot be written is refused', async () => {
  await refuses(() => written(steps, csv('z\n1\n')), /no column "x"/);
  await refuses(() => written(steps, houses, { reason: 1 }), /"reasons"/, 'INVALID_OPTION');
  const two = await train(houses, { labelColumns: ['size', 'price'], rounds: 1 });
  assert.deepEqual((await written(two, houses)).added, ['prediction_size', 'prediction_price']);
  await refuses(() => written(two, houses, { reasons: 1 }), /makes 2/, 'UNSUPPORTED');
});
