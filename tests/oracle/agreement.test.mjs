// Every objective, metric, updater and control that draws no random numbers, against XGBoost.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { Dataset, predict, shutdown, sparseMatrix, train } from 'wasmboost';
import { runPython } from '../support/index.mjs';
import { CASES, EXACT_CASES, logCosh } from './cases.mjs';
import { base64, compressed, FEATURES, inBatches, makeTable, packed } from './table.mjs';

/** Of the margins' spread. */
const TOLERANCE = 1e-4;
/** XGBoost's gain is a sum of three f32 scores, so it cannot order gains this close. */
const TIE = 4 * 2 ** -23;
/** Of the larger of 1 and XGBoost's value. */
const METRIC_TOLERANCE = 1e-5;

const SIZES = {
  'in memory': { rows: 3000, rounds: 8, cases: [...CASES, ...EXACT_CASES] },
  // More than one page, none of which may stay in memory. Ranking queries span batches and pages.
  'paged from batches': { rows: 35_000, rounds: 3, cases: CASES, storage: { memoryLimit: 0 } },
};

const fresh = makeTable(2500, 2);
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Trains one case, and returns the model with what Python needs to repeat it. */
async function run(given, { columns }, { rounds: usualRounds, storage }) {
  const { params, custom, continues, isSparse, comparesFreshRows, rounds: fewer, ...roles } = given;
  const rounds = fewer ? Math.min(fewer, usualRounds - 1) : usualRounds;
  const reading = { features: FEATURES, ...roles, ...(isSparse && { label: undefined }) };
  const tableOf = (rows) =>
    isSparse ? sparseMatrix({ ...compressed(rows, roles.features), label: rows.value }) : rows;
  const starting = { ...reading, params: { objective: params.objective }, rounds: usualRounds };
  const start = continues ? await train(fresh.columns, starting) : undefined;

  const source = storage ? [...inBatches(columns, 4999)].map(tableOf).values() : tableOf(columns);
  const keepRaw = continues || 'tree_method' in params || params.updater === 'grow_colmaker';
  const maxBin = params.max_bin;
  const data = await Dataset.from(source, { ...reading, maxBin, storage: { ...storage, keepRaw } });
  const validation = await Dataset.from(tableOf(fresh.columns), { ...reading, reference: data });
  const customObjective = custom && logCosh;
  const model = await train(data, { params, rounds, model: start, customObjective, validation });
  const stats = await data.stats();
  const margins = await predict(model, data, { output: 'margin' });
  await Promise.all([data.dispose(), validation.dispose()]);

  const request = { features: FEATURES, ...given, rounds, comparesFreshRows };
  const files = { model: base64(model.save()), start: start && base64(start.save()) };
  return { model, stats, request: { ...request, ...files, margins: base64(margins) } };
}

function assertAgreement({ model, request }, expected) {
  assert.equal(expected.error, undefined);
  assert.equal(model.rounds, expected.rounds);
  for (const tie of expected.ties) {
    const gap = Math.abs(tie.gains[0] - tie.gains[1]);
    assert.ok(gap <= TIE * tie.score, `A split flipped, and was no tie: ${JSON.stringify(tie)}`);
  }
  assert.ok(
    expected.distance <= TOLERANCE,
    `Margins differ by ${expected.distance} of their spread`,
  );

  assert.deepEqual(Object.keys(model.history.validation), Object.keys(expected.metrics));
  for (const [name, value] of Object.entries(expected.metrics)) {
    const ours = model.history.validation[name].at(-1);
    const isClose = Math.abs(ours - value) <= METRIC_TOLERANCE * Math.max(1, Math.abs(value));
    assert.ok(isClose, `${name} is ${ours}, and XGBoost's ${value}`);
  }
  // Refreshing and pruning change gains and covers, which margins do not show.
  for (const [kind, total] of Object.entries(request.continues ? expected.totals : {})) {
    const ours = sum(Object.values(model.importance(kind)));
    assert.ok(Math.abs(ours / total - 1) <= TOLERANCE, `${kind} is ${ours}, not ${total}`);
  }
}

function compare(table, cases) {
  const input = { tables: [table, fresh].map(packed), cases, tolerance: TOLERANCE };
  return runPython(new URL('./agreement.py', import.meta.url), { input });
}

after(shutdown);

test('a worse split is not taken for a tie, nor a wrong leaf for rounding', async () => {
  const table = makeTable(3000, 1);
  const runs = [];
  for (const params of [{ max_cat_threshold: 3 }, { eta: 0.301 }]) {
    runs.push(await run({ label: 'value', params }, table, { rounds: 3 }));
  }
  const withDefaults = runs.map(({ request }) => ({ ...request, params: {} }));
  const [otherSplits, otherLeaves] = await compare(table, withDefaults);
  assert.throws(() => assertAgreement(runs[0], otherSplits), /was no tie/);
  assert.ok(otherSplits.distance <= TOLERANCE, 'All but the flipped nodes should agree');
  assert.ok(otherLeaves.distance > TOLERANCE);
});

for (const [title, size] of Object.entries(SIZES)) {
  describe(title, () => {
    const outcomes = [];
    before(async () => {
      const table = makeTable(size.rows, 1);
      for (const each of size.cases)
        outcomes.push(await run(each, table, size).catch((error) => ({ error })));
      const trained = outcomes.filter(({ request }) => request);
      const cases = trained.map(({ request }) => request);
      const results = await compare(table, cases);
      for (const [index, outcome] of trained.entries()) outcome.expected = results[index];
    });

    for (const [index, each] of size.cases.entries()) {
      test(JSON.stringify(each).replaceAll('"', ''), (context) => {
        const { error, stats, expected } = outcomes[index];
        assert.ifError(error);
        assertAgreement(outcomes[index], expected);
        if (size.storage) assert.ok(stats.pages > 1 && stats.bytesRead > 0, 'Nothing was paged');
        if (expected.ties.length > 0) context.diagnostic(`${expected.ties.length} ties`);
      });
    }
  });
}
