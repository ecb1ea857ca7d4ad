// Training that is saved, loaded and continued without its params ends where unbroken training does.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Model, shutdown, train } from 'wasmboost';
import { FEATURES, inBatches, makeTable } from './table.mjs';

const SAMPLING = { seed: 5, subsample: 0.7, colsample_bytree: 0.8, colsample_bynode: 0.7 };
const CASES = {
  'uniform sampling': [{ label: 'value' }, { colsample_bylevel: 0.8 }],
  'gradient-based sampling': [{ label: 'binary' }, { sampling_method: 'gradient_based' }],
  'a boosted forest of classes': [
    { label: 'kind' },
    { objective: 'multi:softprob', num_parallel_tree: 2 },
  ],
  DART: [{ label: 'value' }, { booster: 'dart', rate_drop: 0.3 }],
  approx: [{ label: 'binary' }, { tree_method: 'approx', max_bin: 16 }],
  'adaptive leaves': [
    { label: 'value' },
    { objective: 'reg:quantileerror', quantile_alpha: [0.2, 0.7] },
  ],
  'random ranking pairs': [
    { label: 'kind', group: 'query' },
    { objective: 'rank:ndcg', lambdarank_pair_method: 'mean' },
  ],
};

const { columns } = makeTable(2000, 3);
after(shutdown);

for (const [title, [roles, params]] of Object.entries(CASES)) {
  test(`10 + 10 rounds equal 20, with ${title}`, async () => {
    const options = { features: FEATURES, ...roles, params: { ...SAMPLING, ...params } };
    const whole = await train(columns, { ...options, rounds: 20 });
    const half = await train(columns, { ...options, rounds: 10 });
    for (const [format, storage] of [['json'], ['ubj', { memoryLimit: 0 }]]) {
      const model = await Model.load(half.save({ format }));
      const rest = await train(inBatches(columns, 700), { ...roles, model, storage, rounds: 10 });
      assert.ok(Buffer.from(rest.save()).equals(whole.save()), `differs after ${format}`);
    }
    const reseeded = { ...options, params: { ...options.params, seed: 6 }, rounds: 10 };
    assert.ok(!Buffer.from((await train(columns, reseeded)).save()).equals(half.save()));
  });
}
