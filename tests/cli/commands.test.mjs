// Each command gives what the package's own calls give.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gunzipSync, gzipSync } from 'node:zlib';
import { csvParse, tsvParse } from 'd3-dsv';
import { Model, assess, autoTrain, csv, toOnnx, train } from 'wasmboost';
import { evalPython } from '../support/index.mjs';
import { fails, folder, model, read, rows, succeeds, table, write } from './cli.mjs';

const assertSaved = (name, expected) => assert.ok(read(name).equals(expected.save()), name);

test('train gives the bytes of autoTrain, and prints its report', async () => {
  const { stdout, stderr } = await succeeds('train houses.csv --label sold --effort quick');
  const expected = await autoTrain(csv(table), { label: 'sold', effort: 'quick' });
  assertSaved('model.ubj', expected);
  assert.match(
    stdout,
    new RegExp(`^logloss +${Number(expected.report.loss.toPrecision(4))} `, 'm'),
  );
  assert.match(stdout, /^size +\d+\.\d% +█+$/m);
  assert.match(stderr, /^Saved the model as model\.ubj \(\d+ KB\)\.\n$/);

  await succeeds('train houses.csv --label sold --params {} --rounds 5');
  assertSaved('model.ubj', expected);
  assertSaved('model-2.ubj', model);
});

test('every flag of the search reaches its option', async () => {
  const line = ({ town, size, sold }, row) =>
    `${town}|1.${size + 100}|0${1 + (row % 9)}/0${1 + (row % 7)}/2024|${row % 5}|${row % 7 ? row : -999}|${row}|${sold}`;
  const file = `a title\n${rows.map(line).join('\n')}\n`;
  write('untidy.txt', file);
  const header = ['town', 'size', 'day', 'a=b', 'gaps', 'price,net', 'sold'];
  const layout = { delimiter: '|', skipLines: 1, header, decimal: ',', dateOrder: 'dmy' };
  const expected = await autoTrain(csv(file, layout), {
    ...{ label: 'sold', ignore: ['price,net'], types: { 'a=b': 'category' }, missing: ['-999'] },
    ...{ effort: 'quick', metric: 'auc', positiveClass: 'no', prepare: false, maxBin: 32 },
    threshold: { falsePositive: 1, falseNegative: 4 },
    folds: { count: 2, by: 'day', gap: 1 },
    params: { seed: 7, max_depth: 2 },
  });
  const flags = [
    'train untidy.txt -o untidy.ubj --delimiter | --skip-lines 1 --decimal , --date-order dmy',
    '--names town,size,day,a=b,gaps --names price\\,net,sold --ignore=price\\,net -l sold',
    '--type a=b=category --missing -999 --effort quick --metric auc --positive-class no',
    '--no-prepare --max-bin 32 --costs 1,4 --folds 2 --order-by day --gap 1 --seed 7',
    '--auto-params {"max_depth":2} --with-threshold 0.3 --threads 1',
  ];
  await succeeds(flags.join(' '));
  assertSaved('untidy.ubj', expected.withThreshold(0.3));
});

test('with --params it trains one booster', async () => {
  const params = { max_depth: 2, eta: 0.8 };
  write('params.json', `\uFEFF${JSON.stringify(params)}`);
  const flags = '--params params.json --validation 0.25 --early-stopping 3 --metric auc --json';
  const result = JSON.parse((await succeeds(`train -l sold -o one.json ${flags}`, table)).stdout);
  const expected = await train(csv(table), {
    ...{ label: 'sold', validation: 0.25, earlyStoppingRounds: 3 },
    params: { ...params, eval_metric: 'auc' },
  });
  assert.ok(read('one.json').equals(expected.save({ format: 'json' })));
  assert.deepEqual(result.validation, { auc: Math.max(...expected.history.validation.auc) });

  const more = '--params {} --continue houses.ubj --rounds 2 --validation houses.csv -o -';
  const { bytes } = await succeeds(`train houses.csv ${more}`);
  assert.ok(bytes.equals((await train(csv(table), { model, rounds: 2 })).save()));
});

test('every format is known by its bytes, from a file or a pipe', async () => {
  await evalPython(
    `
import json, sys, pandas as pd
frame, folder = pd.DataFrame(json.load(sys.stdin)), sys.argv[1]
frame.to_parquet(folder + "/a")
frame.to_feather(folder + "/b", compression="uncompressed")
frame.to_excel(open(folder + "/c", "wb"), index=False, sheet_name="Houses")
frame.to_feather(folder + "/packed", compression="lz4")
`,
    { args: [folder], input: rows },
  );
  write('d', gzipSync(rows.map((row) => JSON.stringify(row)).join('\n')));
  write('e', Buffer.from(`\uFEFF${JSON.stringify({ data: rows })}`, 'utf16le'));
  const { stdout } = await succeeds('predict houses.ubj houses.csv');
  assert.deepEqual(
    csvParse(stdout).map((row) => row.prediction),
    model.classify(rows),
  );
  for (const name of 'abcde') {
    assert.equal((await succeeds('predict houses.ubj --no-bom', read(name))).stdout, stdout, name);
  }
  const joined = JSON.parse(
    (await succeeds('inspect c a d houses.csv --sheet houses --json')).stdout,
  );
  assert.equal(joined.rows, 4 * rows.length);
  await fails('inspect packed', 1, /compressed\. Save it uncompressed/);
});

test('inspect shows a table, and a model', async () => {
  const file =
    'Sales\n\nCustomerId;km;sold\n' +
    rows.map((row, at) => `${at + 70};${row.size}.816;${row.sold}\n`).join('');
  const { stdout, stderr } = await succeeds('inspect - --label sold', file);
  assert.match(stdout, /^200 rows and 3 columns, of which 1 can.*\n.*";" between.*line 3/);
  assert.match(stdout, /^km +number \(1,5\) +feature +0 +100 +20816, 57816/m);
  assert.match(stderr, /"CustomerId" was left out.*name it in --features or --type\./);
  assert.match(stderr, /If that is wrong, set --decimal\./);

  const found = JSON.parse((await succeeds('inspect houses.ubj --json')).stdout);
  assert.deepEqual(found.model.classes, ['no', 'yes']);
});

test('evaluate gives the report of assess', async () => {
  const { stdout } = await succeeds('evaluate houses.ubj houses.csv --metric error --json');
  const { metrics } = await assess(model, csv(table), { metrics: ['error'] });
  assert.deepEqual(JSON.parse(stdout).report.metrics, JSON.parse(JSON.stringify(metrics)));
});

test('predict writes a file by its name, and says what it found', async () => {
  const flags = '--out scored.tsv.gz --keep id --reasons 1 --threshold 1 --json';
  const { stdout } = await succeeds(
    `predict houses.ubj ${flags}`,
    'id,town,size\n=1+1,Paris,110\n',
  );
  const [row] = tsvParse(gunzipSync(read('scored.tsv.gz')).toString());
  assert.deepEqual([row.id, row.prediction, row.reason_1], ["'=1+1", 'no', 'size = 110']);
  const { rows: count, guarded, findings, warnings } = JSON.parse(stdout);
  assert.deepEqual([count, guarded, findings[0].examples, warnings.length], [1, 1, ['Paris'], 2]);
});

test('prepare writes what the trees see', async () => {
  const { stdout } = await succeeds('prepare houses.ubj', 'size;town\n1,5;Bergen\n');
  assert.equal(stdout, `town,size\n${model.features[0].categories.indexOf('Bergen')},1.5\n`);
});

test('convert writes each format', async () => {
  const { stderr } = await succeeds('convert houses.ubj --out houses.json --threshold 0.25');
  assert.doesNotMatch(stderr, /warning/);
  assert.equal((await Model.load(read('houses.json'))).threshold, 0.25);
  const { bytes } = await succeeds('convert - --to onnx --opset 5 --out -', model.save());
  assert.ok(bytes.equals(await toOnnx(model, { opset: 5 })));
});

test("another library's model is named, and converts as Model.load has it", async () => {
  const file = readFileSync(new URL('../models/fixtures/small-catboost.json', import.meta.url));
  assert.match((await succeeds('inspect', file)).stdout, /comes\s+from\s+CatBoost/);
  const { stderr } = await succeeds('convert - --out converted.ubj', file);
  assertSaved('converted.ubj', await Model.load(file));
  assert.match(stderr, /"wasmboost prepare" writes them/);
});
