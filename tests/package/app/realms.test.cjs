// For Jest, in whose tests Node's own buffers and promises are not instances of the global classes.
/* global expect, test */
const { writeFileSync } = require('node:fs');
const { readFile } = require('node:fs/promises');
const { Model, WasmboostError, autoTrain, csv, jsonl, predict, train } = require('wasmboost');
const { run } = require('./train.cjs');

const rows = Array.from({ length: 60 }, (_, x) => ({ x: x % 20, y: x % 20 < 10 ? 'low' : 'high' }));
const text = ['x,y', ...rows.map(({ x, y }) => `${x},${y}`)].join('\n');
const options = { label: 'y', rounds: 3 };
const WAIT_MS = 60_000;

test(
  'the app runs',
  async () => writeFileSync('outcome.json', JSON.stringify(await run())),
  WAIT_MS,
);

test(
  "Node's buffers are read",
  async () => {
    const saved = (await train(rows, options)).save();
    const lines = rows.map((row) => JSON.stringify(row)).join('\n');
    for (const source of [csv(await new Blob([text]).arrayBuffer()), jsonl(Buffer.from(lines))]) {
      expect((await train(source, options)).save()).toEqual(saved);
    }
    writeFileSync('model.ubj', saved);
    const model = await Model.load(await readFile('model.ubj'));
    expect([...(await predict(model, csv(text)))]).toEqual([...model.predict(rows)]);
  },
  WAIT_MS,
);

test(
  'a model from the worker scores, and trains on',
  async () => {
    const model = await autoTrain(rows, { label: 'y', effort: 'quick' });
    expect(model.classify([{ x: 1 }, { x: 18 }])).toEqual(['low', 'high']);
    const first = await train(rows, options);
    expect((await train(rows, { ...options, model: first })).rounds).toBe(6);
  },
  WAIT_MS,
);

test(
  'errors have their class',
  async () => {
    await expect(train(rows, { label: 'z' })).rejects.toBeInstanceOf(WasmboostError);
    await expect(Model.load(Buffer.from('{}'))).rejects.toBeInstanceOf(WasmboostError);
    await expect(train(readFile(__filename), options)).rejects.toThrow('Await it first');
  },
  WAIT_MS,
);
