// What the benchmark measures. Row counts are those at --scale 1.

/**
 * @typedef {{ kind: 'dense' | 'mixed' | 'sparse' | 'csv' | 'flights' | 'generated', rows: number, columns: number, classes?: number }} Data
 *
 * @typedef {object} Run what one contender does; page/tasks.mjs and peers.py carry it out
 * @property {'train' | 'crossValidate' | 'coldStart' | 'predict' | 'predictRow' | 'explain' | 'readCsv' | 'stream' | 'trainPaged'} task
 * @property {Data} data
 * @property {Record<string, string | number>} params
 * @property {number} rounds
 * @property {boolean} [warm] do the work once before timing it, so start-up is left out
 * @property {'single'} [build] the build that a page without cross-origin isolation gets
 * @property {'memory' | 'indexeddb' | 'direct'} [cache] `direct` is OPFS, or files in Node
 *
 * @typedef {Partial<Run> & { name: string, peer?: true }} Contender
 * @typedef {Run & { threads: number, folder: string }} Job
 *
 * @typedef {object} Workload
 * @property {string} name
 * @property {'speed' | 'scale'} group
 * @property {Run} run
 * @property {Contender[]} contenders the first is compared with the fastest of the others
 * @property {number} [limit] the goal for that ratio
 * @property {number} [limitSeconds] the goal, where there is no other contender
 * @property {boolean} [oneThread]
 */

/** @type {Record<string, Contender>} */
const { US, XGBOOST, LIGHTGBM, HESSBOOST, IN_MEMORY } = {
  US: { name: 'wasmboost' },
  XGBOOST: { name: 'XGBoost', peer: true },
  LIGHTGBM: { name: 'LightGBM', peer: true },
  HESSBOOST: { name: 'hessboost', peer: true },
  IN_MEMORY: { name: 'in memory', cache: 'memory' },
};

/** @type {Record<string, Data>} */
const DATA = {
  dense: { kind: 'dense', rows: 1_000_000, columns: 28 },
  wide: { kind: 'dense', rows: 50_000, columns: 500 },
  small: { kind: 'dense', rows: 5_000, columns: 20 },
  flights: { kind: 'flights', rows: 300_000, columns: 9 },
  sparse: { kind: 'sparse', rows: 200_000, columns: 5_000 },
  mixed: { kind: 'mixed', rows: 200_000, columns: 45 },
  multiclass: { kind: 'mixed', rows: 30_000, columns: 30, classes: 8 },
  long: { kind: 'mixed', rows: 20_000, columns: 25 },
  little: { kind: 'mixed', rows: 1_000, columns: 16 },
  // This many rows make 100 MB.
  csv: { kind: 'csv', rows: 387_000, columns: 28 },
};

const PARAMS = { objective: 'binary:logistic', eta: 0.1, max_bin: 256, max_depth: 6 };

/**
 * @param {number} rows
 * @returns {Data}
 */
const generated = (rows) => ({ kind: 'generated', rows, columns: 28 });

/**
 * @param {string} name
 * @param {Partial<Run>} run
 * @param {Partial<Workload>} settings
 * @returns {Workload}
 */
function workload(name, run, settings) {
  const params = { ...PARAMS, ...run.params };
  return {
    name,
    group: 'speed',
    run: { task: 'train', data: DATA.dense, rounds: 100, ...run, params },
    contenders: [US, XGBOOST, LIGHTGBM, HESSBOOST],
    ...settings,
  };
}

/**
 * Training with a quarter of the pages in memory, against all of them.
 * @param {string} name
 * @param {Partial<Run>} run
 * @param {number} [limit]
 */
function paged(name, run, limit) {
  return workload(
    name,
    { task: 'trainPaged', data: generated(10_000_000), rounds: 10, cache: 'indexeddb', ...run },
    { group: 'scale', contenders: [US, IN_MEMORY], limit },
  );
}

const contenders = [US, XGBOOST];

const SAMPLED = { eta: 0.03, subsample: 0.7, colsample_bytree: 0.7 };
const LONG = { data: DATA.long, params: SAMPLED, rounds: 800, warm: true };
const LITTLE = { ...LONG, data: DATA.little, params: { ...SAMPLED, max_depth: 4 }, rounds: 2_000 };

export const WORKLOADS = [
  workload('dense', {}, { limit: 0.7 }),
  workload('wide', { data: DATA.wide }, { limit: 0.7 }),
  workload('sparse', { data: DATA.sparse }, { limit: 0.7 }),
  workload('flights-6', { data: DATA.flights }, { limit: 0.7 }),
  workload('flights-10', { data: DATA.flights, params: { max_depth: 10 } }, { limit: 0.7 }),
  workload('mixed', { data: DATA.mixed, params: { max_depth: 8 } }, { limit: 0.7 }),
  workload('long', LONG, { limit: 0.7 }),
  workload('small', { data: DATA.small, warm: true }, { limit: 0.8 }),
  workload(
    'multiclass',
    { data: DATA.multiclass, params: { objective: 'multi:softprob', num_class: 8 } },
    { limit: 0.8 },
  ),
  workload('little', LITTLE, { limit: 0.8 }),
  workload('cv-little', { ...LITTLE, task: 'crossValidate' }, { limit: 0.6 }),
  workload('cv-long', { ...LONG, task: 'crossValidate' }, { limit: 0.6 }),
  workload(
    'cold',
    { task: 'coldStart', data: DATA.little },
    { contenders: [US], limitSeconds: 0.3 },
  ),
  workload(
    'single',
    {},
    {
      contenders: [{ ...US, build: 'single' }, { name: 'threads build' }],
      limit: 1.05,
      oneThread: true,
    },
  ),
  workload('predict', { task: 'predict', warm: true }, { contenders, limit: 0.8 }),
  workload('predict-row', { task: 'predictRow', warm: true }, { contenders, limit: 0.2 }),
  workload('csv', { task: 'readCsv', data: DATA.csv }, { contenders, limit: 0.7 }),
  workload('shap', { task: 'explain', warm: true }, { contenders, limit: 1, oneThread: true }),

  workload(
    'ten-times',
    { task: 'stream', data: generated(5_000_000), rounds: 30, cache: 'memory' },
    {
      group: 'scale',
      contenders: [US, { name: 'a tenth of the rows', data: generated(500_000) }],
      limit: 11,
    },
  ),
  workload(
    'stream-50m',
    { task: 'stream', data: generated(50_000_000), rounds: 10, cache: 'indexeddb' },
    { group: 'scale', contenders: [US] },
  ),
  paged('paged', {}, 1.5),
  paged('paged-direct', { cache: 'direct' }, 1.5),
  paged('paged-forest', { params: { num_parallel_tree: 4, colsample_bytree: 0.5 }, rounds: 3 }),
  paged('paged-lossguide', {
    params: { grow_policy: 'lossguide', max_leaves: 64, max_depth: 0 },
    rounds: 3,
  }),
  paged('paged-subsample', { params: { subsample: 0.1 }, rounds: 3 }),
];
