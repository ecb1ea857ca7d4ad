// Symmetric trees are ordinary trees to XGBoost.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, train } from 'wasmboost';
import { runPython } from '../support/index.mjs';
import { assertClose, FEATURES, fromBase64, makeRows, toBase64 } from './support.mjs';

const training = makeRows(400);
const scored = makeRows(60, 2);
const options = { features: FEATURES, types: { zip: 'category' }, label: 'real' };
const params = { grow_policy: 'symmetric', subsample: 0.8 };
const model = await train(training, { ...options, params, rounds: 20 });

test('XGBoost scores and explains them alike, and adds to them without the policy', async () => {
  const { grow_policy: policy, ...shared } = model.params;
  assert.equal(policy, 'symmetric');
  const jobs = ['ubj', 'json'].map((format) => ({
    options: { ...options, params: shared },
    format,
    file: toBase64(model.save({ format })),
  }));
  const results = await runPython(new URL('./round_trip.py', import.meta.url), {
    input: { training, scored, jobs },
  });
  assert.equal(results.length, jobs.length);
  for (const result of results) {
    assertClose(model.predict(scored), result.value, 1e-5);
    assertClose(model.predict(scored, { output: 'leaf' }), result.leaf, 0);
    assertClose(model.explain(scored), result.contributions, 1e-4);
    assert.equal((await Model.load(fromBase64(result.furtherFile))).rounds, model.rounds + 2);
  }
});

test('a tree of six levels has at most six different splits, and no empty leaf', () => {
  const file = JSON.parse(new TextDecoder().decode(model.save({ format: 'json' })));
  for (const tree of file.learner.gradient_booster.model.trees) {
    const splits = [...tree.left_children.keys()]
      .filter((node) => tree.left_children[node] !== -1)
      .map((node) => `${tree.split_indices[node]} ${tree.split_conditions[node]}`);
    assert.ok(splits.length > 6 && new Set(splits).size <= 6);
    assert.ok(tree.sum_hessian.every((cover) => cover >= 1));
  }
});
