// Where random draws or the sketch make the trees differ, held-out loss on real data must not.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { evaluate, shutdown, train } from 'wasmboost';
import { runPython } from '../support/index.mjs';
import { split, vega } from './real-data.mjs';

/** Noisier tables get more seeds. A seed also picks the held-out rows. */
const SEEDS = { flights: 4, wind: 12, birdstrikes: 4, movies: 12, football: 4 };

const setup = (rounds, params) => ({ rounds, params: { eta: 0.15, max_depth: 4, ...params } });
const dart = { booster: 'dart', rate_drop: 0.15, eta: 0.3 };
const SETUPS = {
  'continuous columns': setup(30, {}),
  'approx with few bins': setup(20, { tree_method: 'approx', max_bin: 64 }),
  'row and column sampling': setup(30, {
    subsample: 0.6,
    colsample_bytree: 0.9,
    colsample_bylevel: 0.9,
    colsample_bynode: 0.8,
  }),
  'gradient-based sampling': setup(30, { subsample: 0.4, sampling_method: 'gradient_based' }),
  'a random forest': setup(1, {
    num_parallel_tree: 30,
    eta: 1,
    subsample: 0.6,
    colsample_bynode: 0.6,
  }),
  DART: setup(30, { ...dart, skip_drop: 0.5 }),
  'weighted DART': setup(25, {
    ...dart,
    sample_type: 'weighted',
    normalize_type: 'forest',
    one_drop: true,
  }),
};

const tasks = await runPython(new URL('./accuracy.py', import.meta.url), {
  input: { vega, seeds: SEEDS, setups: Object.values(SETUPS) },
});
after(shutdown);

async function heldOutLoss(task, { rounds, params }, seed) {
  const rows = split(task.columns, seed);
  const options = { label: 'label', rounds, params: { ...task.params, ...params, seed } };
  return Object.values(await evaluate(await train(rows.train, options), rows.test))[0];
}

for (const [name, task] of Object.entries(tasks)) {
  for (const [index, [title, options]] of Object.entries(SETUPS).entries()) {
    test(`${name}, ${title}: held-out loss is within 1% of XGBoost's`, async (context) => {
      let [ours, theirs] = [0, 0];
      for (const [seed, losses] of task.losses.entries()) {
        ours += await heldOutLoss(task, options, seed);
        theirs += losses[index];
      }
      const ratio = `${(ours / theirs).toFixed(4)} of XGBoost's loss`;
      context.diagnostic(ratio);
      assert.ok(Math.abs(ours / theirs - 1) <= 0.01, ratio);
    });
  }
}
