import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

export const fixtures = new URL('./fixtures/', import.meta.url);

/** What xgboost_cases.py printed under that release. */
export function fixture(version) {
  return JSON.parse(gunzipSync(readFileSync(new URL(`xgboost-${version}.json.gz`, fixtures))));
}

export const toBase64 = (bytes) => Buffer.from(bytes).toString('base64');
export const fromBase64 = (text) => new Uint8Array(Buffer.from(text, 'base64'));
export const floatsOf = (text) => new Float32Array(fromBase64(text).buffer);

/** The tolerance is relative to the larger of 1 and the largest expected value. */
export function assertClose(actual, expected, tolerance, what = 'values') {
  assert.equal(actual.length, expected.length, `the number of ${what}`);
  const scale = expected.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
  for (let index = 0; index < expected.length; index++) {
    const isClose = Math.abs(actual[index] - expected[index]) <= tolerance * scale;
    assert.ok(isClose, `${what}[${index}] is ${actual[index]}, not ${expected[index]}`);
  }
}

/** XGBoost's predictions as its release 3.4 gives them, which sorts each row's quantiles. */
export function uncrossed(values, { objective, outputs }) {
  const sorted = Float32Array.from(values);
  if (objective !== 'reg:quantileerror') return sorted;
  for (let at = 0; at < sorted.length; at += outputs) sorted.subarray(at, at + outputs).sort();
  return sorted;
}

/** Matches a `WasmboostError`, for `assert.throws` and `assert.rejects`. */
export const refusal = (code, message = /./) => ({ name: 'WasmboostError', code, message });

/** Seeded rows with every type of column, missing values, and a label for every objective. */
export function makeRows(count, seed = 1) {
  let state = seed;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const below = (limit) => Math.floor(random() * limit);
  const sometimes = (value) => (random() < 0.15 ? null : value);
  return Array.from({ length: count }, (_, row) => {
    const [a, b, city, zip] = [random() * 4 - 2, random(), below(40), below(3)];
    const gap = sometimes(random());
    const real = a * b + (city % 3) - zip / 2 + (gap === null ? 2 : 0) + random() / 4;
    return {
      a: sometimes(a),
      größe: b,
      gap,
      city: sometimes(`city ${city}`),
      zip: [300, -5, 20][zip],
      flag: real + random() > 1,
      real,
      positive: Math.exp(real / 2),
      upper: 2 * Math.exp(real / 2),
      binary: real > 1 ? 1 : 0,
      low: real < 0 ? 1 : 0,
      grade: real < 0 ? 'low' : real < 1 ? 'mittelgroß' : '高',
      query: Math.floor(row / 20),
    };
  });
}

export const FEATURES = ['a', 'größe', 'gap', 'city', 'zip', 'flag'];
const NUMBERS = ['a', 'größe', 'gap', 'flag'];

const byObjective = (names, options, params = {}) =>
  names.map((objective) => [objective, { ...options, params: { objective, ...params } }]);

/** By name, options of `train` for `makeRows`: every objective, and every shape of ensemble. */
export const TRAININGS = [
  ...byObjective(['reg:squarederror', 'reg:pseudohubererror', 'reg:absoluteerror'], {
    label: 'real',
  }),
  ...byObjective(['reg:quantileerror'], { label: 'real' }, { quantile_alpha: [0.2, 0.8] }),
  ...byObjective(['reg:expectileerror'], { label: 'real' }, { expectile_alpha: [0.2, 0.5, 0.8] }),
  ...byObjective(
    ['reg:squaredlogerror', 'reg:gamma', 'reg:tweedie', 'count:poisson', 'survival:cox'],
    { label: 'positive' },
  ),
  ...byObjective(['survival:aft'], { labelLower: 'positive', labelUpper: 'upper' }),
  ...byObjective(['reg:logistic', 'binary:logistic', 'binary:logitraw', 'binary:hinge'], {
    label: 'binary',
  }),
  ...byObjective(['multi:softprob', 'multi:softmax'], { label: 'grade' }),
  ...byObjective(['rank:pairwise', 'rank:ndcg', 'rank:map'], { label: 'binary', group: 'query' }),
  [
    'clicks',
    {
      label: 'binary',
      group: 'query',
      params: { objective: 'rank:ndcg', lambdarank_unbiased: true },
    },
  ],
  ['dart', { label: 'real', params: { booster: 'dart', rate_drop: 0.5, one_drop: true } }],
  ['forest', { label: 'grade', params: { num_parallel_tree: 2, subsample: 0.7 } }],
  ['lossguide', { label: 'real', params: { grow_policy: 'lossguide', max_leaves: 20 } }],
  ['pruned', { label: 'real', params: { gamma: 3 } }],
  ['exact', { label: 'real', features: NUMBERS, params: { tree_method: 'exact', gamma: 3 } }],
  ['linear', { label: 'real', features: NUMBERS, params: { booster: 'gblinear' } }],
  ['linear classes', { label: 'grade', features: NUMBERS, params: { booster: 'gblinear' } }],
  ['stumps', { label: 'real', params: { gamma: 1e9 } }],
  ['targets', { labelColumns: ['real', 'positive'], params: {} }],
  ['labels', { labelColumns: ['binary', 'low'], params: { objective: 'binary:logistic' } }],
].map(([name, options]) => ({
  name,
  options: { features: FEATURES, types: { zip: 'category' }, rounds: 4, ...options },
}));
