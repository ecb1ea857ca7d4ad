// What a page needs to say things in its own words, and to offer a control in place of an option.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { autoTrain, csv, inspect, json, predict, train } from 'wasmboost';
import { range } from './input.mjs';

const file = (...lines) => csv(`${lines.flat().join('\n')}\n`);
const failureOf = (promise) => promise.then(assert.fail, (error) => error);

/** The option that is advised, once the rest of the message is known to name none. */
function optionOf({ message, advice }) {
  assert.ok(message.includes(advice.text));
  assert.doesNotMatch(message.replace(advice.text, ''), /\(\)|option|\bset\b/i);
  return advice.option;
}

test('notes are the warnings, with their columns and options', async () => {
  const rows = range(60, (row) => `${row};${1 + (row % 9)}.${100 + row};${row % 2}`);
  const { notes, warnings } = await inspect(file('Sales', 'order_id;km;y', rows), { label: 'y' });
  assert.deepEqual(
    notes.map(({ message }) => message),
    warnings,
  );
  assert.deepEqual(
    notes.map((note) => [note.column, optionOf(note)]),
    [
      [undefined, 'skipLines'],
      ['order_id', 'features'],
      ['km', 'decimal'],
    ],
  );
});

test('errors and findings of scoring carry their advice', async () => {
  const rows = range(20, (row) => `2024-01-${10 + row},${row}`);
  const model = await train(file('day,y', rows), { label: 'y', rounds: 1 });
  const error = await failureOf(predict(model, file('day', '03/04/2022')));
  assert.deepEqual([optionOf(error), error.line, error.column], ['dateOrder', 2, 'day']);

  const findings = [];
  const onWarning = (finding) => findings.push(finding);
  await predict(model, file('New days', 'day,y', rows), { onWarning });
  assert.deepEqual(findings.map(optionOf), ['skipLines']);

  const twins = await failureOf(inspect(json('{ "a": [{ "x": 1 }], "b": [{ "x": 2 }] }')));
  assert.deepEqual([optionOf(twins), twins.advice.choices], ['path', ['a', 'b']]);
});

test('a finding of a report carries its advice', async () => {
  const rows = range(200, (row) => ({ x: row % 7, copy: row % 2, y: row % 2 }));
  const { report } = await autoTrain(rows, { label: 'y', effort: 'quick' });
  assert.equal(optionOf(report.findings.find(({ kind }) => kind === 'leak')), 'ignore');
});

test('with prepare, inspect reads free text as autoTrain does', async () => {
  const rows = range(80, (row) => ({ remark: `parcel ${row} came ${row % 5} days late`, y: row }));
  const remark = async (prepare) => (await inspect(rows, { label: 'y', prepare })).columns[0];
  assert.equal((await remark(false)).used, false);
  const { type, used } = await remark(true);
  assert.deepEqual([type, used], ['text', true]);
});

test('readRow shows what a model makes of typed cells', async () => {
  const rows = range(30, (row) => `1.2${10 + row},5;${13 + (row % 9)}/02/2024;${'AB'[row % 2]};1`);
  const model = await train(file('price;day;kind;y', rows), { label: 'y', rounds: 1 });
  assert.deepEqual(model.readRow({ price: '1.250', day: '03/04/2022', kind: 'A' }), {
    price: 1250,
    day: new Date(Math.fround(Date.UTC(2022, 3, 3))),
    kind: 'A',
  });
  assert.deepEqual(model.readRow({ price: 'soon', kind: 'Z' }), {
    price: null,
    day: null,
    kind: null,
  });
});

test('a tree says where the margin starts', async () => {
  const rows = range(40, (row) => ({ x: row, y: row < 10 }));
  const model = await train(rows, { label: 'y', rounds: 1 });
  const start = model.predict([rows[0]], { output: 'margin', rounds: 0 });
  assert.deepEqual(model.tree(0).intercepts, [...start]);
});
