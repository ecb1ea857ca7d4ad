// Each case has a thread and so a wasm instance to itself, which it can supply and watch.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isMainThread, Worker, workerData } from 'node:worker_threads';
import { matrix, Model } from 'wasmboost/predict';
import { root } from '../support/index.mjs';
import { fixture, refusal } from './support.mjs';

const MIB = 2 ** 20;
const { rows, cases } = fixture('3.1.3');
const { json } = cases.find(({ name }) => name === 'forest');

/** Runs `work` in a new thread, with the wasm that was compiled, its memory and a count of parses. */
async function testAlone(name, work) {
  if (isMainThread) {
    test(name, async () => {
      const worker = new Worker(new URL(import.meta.url), { workerData: name });
      assert.deepEqual(await once(worker, 'exit'), [0]);
    });
  } else if (workerData === name) {
    await work(watchWasm());
  }
}

function watchWasm() {
  const seen = { parses: 0 };
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (module, imports) => {
    const { exports } = await instantiate(module, imports);
    Object.assign(seen, { module, memory: exports.memory });
    const parse = (...args) => {
      seen.parses++;
      return exports.loadedmodel_new(...args);
    };
    return { module, instance: { exports: { ...exports, loadedmodel_new: parse } } };
  };
  return seen;
}

async function fileOfFourMib() {
  const padded = json.replace('"attributes":{', `"attributes":{"note":"${'x'.repeat(4 * MIB)}"`);
  return (await Model.load(padded)).save();
}

await testAlone('the caller can supply the wasm, and try again after a wrong one', async (seen) => {
  const empty = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]);
  for (const wasm of [new Uint8Array(8), empty]) {
    await assert.rejects(Model.load(json, { wasm }), refusal('LOAD_FAILED'));
  }
  const wasm = new WebAssembly.Module(readFileSync(join(root, 'dist', 'wasmboost-predict.wasm')));
  assert.equal((await Model.load(json, { wasm })).rounds, 3);
  assert.equal(seen.module, wasm);
});

await testAlone('a large table and a large result pass through in little memory', async (seen) => {
  const model = await Model.load(json);
  const table = (count) => matrix({ values: new Float32Array(count * 3), columnCount: 3 });
  assert.ok(model.predict(table(2e6)).byteLength > 20 * MIB);
  assert.ok(model.interactions(table(12e4)).byteLength > 20 * MIB);
  assert.ok(seen.memory.buffer.byteLength < 12 * MIB);
});

await testAlone('models that are dropped stay within a budget', async (seen) => {
  const bytes = await fileOfFourMib();
  for (let count = 0; count < 80; count++) (await Model.load(bytes)).predict(rows);
  assert.ok(seen.memory.buffer.byteLength < 170 * MIB);
});

await testAlone('models that are used in turn are not parsed on each call', async (seen) => {
  const bytes = await fileOfFourMib();
  const expected = (await Model.load(json)).predict(rows);
  const models = [];
  const parsesToScoreAll = () => {
    const before = seen.parses;
    for (const model of models) assert.deepEqual(model.predict(rows), expected);
    return seen.parses - before;
  };
  while (models.length < 24) models.push(await Model.load(bytes));
  assert.equal(parsesToScoreAll(), 0);
  while (models.length < 48) models.push(await Model.load(bytes));
  assert.ok(parsesToScoreAll() > 0);
  assert.equal(parsesToScoreAll(), 0);
});
