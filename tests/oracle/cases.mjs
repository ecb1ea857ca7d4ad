// Set-ups that draw no random numbers. Each has the options of `train`; `params` go to both sides.
import { NUMERIC, SCARCE } from './table.mjs';

const REGRESSION = ['rmse', 'mae', 'mape', 'mphe'];
const BINARY = ['logloss', 'error', 'error@0.7', 'auc', 'aucpr', 'rmse', 'ams@0.15', 'ams@0'];
const CLASSES = ['mlogloss', 'merror', 'auc', 'aucpr'];
const GRADED = ['ndcg', 'ndcg@5', 'ndcg@3-', 'auc'];
const RELEVANT = ['map', 'map@4', 'map@4-', 'pre', 'pre@3', 'aucpr', 'ndcg-'];
const SURVIVAL = ['aft-nloglik', 'interval-regression-accuracy'];

const bounds = { labelLower: 'lower', labelUpper: 'upper' };
const ranked = (label) => ({ label, group: 'query' });

/** Objective, data options, metrics (none for its default), and further parameters. */
const OBJECTIVES = [
  ['reg:squarederror', { label: 'value' }, REGRESSION],
  ['reg:squaredlogerror', { label: 'positive' }],
  ['reg:logistic', { label: 'share' }],
  ['reg:pseudohubererror', { label: 'value' }, undefined, { huber_slope: 2.5 }],
  ['reg:absoluteerror', { label: 'value' }],
  ['reg:quantileerror', { label: 'value' }, undefined, { quantile_alpha: 0.8 }],
  ['reg:quantileerror', { label: 'value' }, undefined, { quantile_alpha: [0.1, 0.5, 0.9] }],
  ['reg:expectileerror', { label: 'value' }, undefined, { expectile_alpha: 0.8 }],
  ['reg:expectileerror', { label: 'value' }, undefined, { expectile_alpha: [0.1, 0.5, 0.9] }],
  ['reg:gamma', { label: 'positive' }, ['gamma-deviance', 'gamma-nloglik', 'rmsle']],
  ['reg:tweedie', { label: 'count' }, undefined, { tweedie_variance_power: 1.25 }],
  ['count:poisson', { label: 'count' }],
  ['binary:logistic', { label: 'binary' }, BINARY],
  ['binary:logitraw', { label: 'binary' }, ['auc', 'error@0']],
  ['binary:hinge', { label: 'binary' }],
  ['multi:softprob', { label: 'kind' }, CLASSES, { num_class: 4 }],
  ['multi:softmax', { label: 'kind' }, undefined, { num_class: 4 }],
  ['survival:cox', { label: 'event' }],
  ...['normal', 'logistic', 'extreme'].map((aft_loss_distribution) => [
    'survival:aft',
    bounds,
    SURVIVAL,
    { aft_loss_distribution, aft_loss_distribution_scale: 1.2 },
  ]),
  ['rank:pairwise', ranked('kind')],
  ['rank:ndcg', ranked('kind'), GRADED],
  ['rank:map', ranked('binary'), RELEVANT],
  ['reg:squarederror', { labelColumns: ['value', 'other'] }, REGRESSION],
  ['reg:absoluteerror', { labelColumns: ['value', 'other'] }],
  ['binary:logistic', { labelColumns: ['binary', 'second'] }, ['logloss', 'error']],
];

const squared = (params, options) => ({ label: 'value', params, ...options });
const logistic = (params, options) => ({
  label: 'binary',
  params: { objective: 'binary:logistic', ...params },
  ...options,
});
const ndcg = (params) => ({ ...ranked('kind'), params: { objective: 'rank:ndcg', ...params } });
const update = (params) => ({ process_type: 'update', ...params });

/** Its leaves are large, since XGBoost cannot work out a flipped split's gain again for vectors. */
const vectors = (params, options = { labelColumns: ['value', 'other'] }) => ({
  params: { multi_strategy: 'multi_output_tree', max_depth: 3, min_child_weight: 100, ...params },
  comparesFreshRows: true,
  ...options,
});

const CONTROLS = [
  // Large leaves leave no ties, so rows that neither side trained on must agree too.
  squared({ max_depth: 3, min_child_weight: 150 }, { comparesFreshRows: true }),
  logistic({ learning_rate: 0.7, max_depth: 1 }, { comparesFreshRows: true }),
  squared({ max_depth: 9 }),
  squared({ max_depth: 0, min_child_weight: 25 }),
  squared({ lambda: 0, min_child_weight: 0 }),
  squared({ reg_lambda: 30, reg_alpha: 4 }),
  squared({ gamma: 6 }),
  squared({ max_delta_step: 0.4 }),
  logistic({ max_delta_step: 0.5, alpha: 1, min_child_weight: 4 }),
  squared({ max_leaves: 11 }),
  squared({ grow_policy: 'lossguide', max_leaves: 20, max_depth: 0 }),
  logistic({ grow_policy: 'lossguide', max_leaves: 12, gamma: 2 }),
  logistic({ scale_pos_weight: 3 }),
  logistic({ scale_pos_weight: 0.4, objective: 'binary:logitraw', eval_metric: 'auc' }),
  logistic({ scale_pos_weight: 2, objective: 'reg:squarederror' }),
  logistic({ base_score: 0.2 }),
  squared({ base_score: -2, boost_from_average: 0 }),
  squared({}, { baseMargin: 'offset' }),
  logistic({}, { baseMargin: 'offset', weight: 'weight' }),
  squared({}, { missing: 3, features: ['smooth', 'steps', 'gappy'] }),
  squared({ monotone_constraints: '(1,0,-1,1)', alpha: 3 }),
  logistic({ monotone_constraints: { steps: 1, smooth: -1 }, grow_policy: 'lossguide' }),
  squared({ interaction_constraints: '[[0,1],[1,2,6],[5,7]]' }),
  logistic({
    interaction_constraints: [
      ['smooth', 'region'],
      ['steps', 'flag', 'gappy'],
    ],
  }),
  squared({ max_cat_to_onehot: 1 }),
  squared({ max_cat_to_onehot: 100 }),
  squared({ max_cat_threshold: 4 }),
  squared({ max_bin: 1024 }, { features: ['smooth', 'fine', 'region'] }),
  squared({ max_depth: 4 }, { features: ['smooth', 'shop'], types: { shop: 'category' } }),
  squared({}, { features: ['rare', ...SCARCE], isSparse: true }),
  squared({ num_parallel_tree: 3 }),
  { label: 'kind', params: { objective: 'multi:softprob', num_class: 4, num_parallel_tree: 2 } },
  vectors({}),
  vectors({ objective: 'multi:softprob', num_class: 4, min_child_weight: 40 }, { label: 'kind' }),
  vectors({ alpha: 5, gamma: 20, max_cat_to_onehot: 100, num_parallel_tree: 2 }),
  vectors({ monotone_constraints: '(1,0,-1,1)', max_delta_step: 1.5 }),
  vectors({ grow_policy: 'lossguide', max_leaves: 9, max_depth: 0 }),
  vectors({ rate_drop: 1 }),
  { label: 'count', params: { objective: 'count:poisson', max_delta_step: 0.2, alpha: 2 } },
  squared({ eval_metric: ['mphe', 'quantile'], huber_slope: 0.3, quantile_alpha: 0.2 }),
  ndcg({ lambdarank_num_pair_per_sample: 4 }),
  ndcg({ lambdarank_normalization: false, lambdarank_score_normalization: false }),
  ndcg({ ndcg_exp_gain: false }),
  { ...ndcg({ lambdarank_unbiased: true }), label: 'binary' },
  ndcg({ lambdarank_unbiased: true, lambdarank_bias_norm: 0.5, lambdarank_num_pair_per_sample: 6 }),
  // In a query of two rows, there is only one partner to draw.
  {
    ...ndcg({ lambdarank_pair_method: 'mean', lambdarank_num_pair_per_sample: 3 }),
    group: 'couple',
  },
  // Dropping no tree, or every tree, leaves nothing to chance.
  squared({ booster: 'dart', rate_drop: 0.5, skip_drop: 1 }),
  squared({ rate_drop: 1, max_depth: 3, num_parallel_tree: 2 }),
  logistic({ booster: 'dart', rate_drop: 1, normalize_type: 'forest', max_depth: 3 }),
  squared({ tree_method: 'approx' }),
  logistic(
    { tree_method: 'approx', grow_policy: 'lossguide', max_leaves: 15 },
    { weight: 'weight' },
  ),
  squared({ updater: 'grow_quantile_histmaker,prune', gamma: 3 }),
  squared({}, { custom: 'logCosh' }),
  // These start from a model of other rows.
  squared({ eta: 0.1 }, { continues: true }),
  squared(update({ updater: 'refresh' }), { continues: true }),
  logistic(update({ updater: 'refresh', eta: 0.2, lambda: 5 }), { continues: true, rounds: 5 }),
  logistic(update({ updater: 'refresh', refresh_leaf: false }), { continues: true }),
  squared(update({ updater: 'prune', gamma: 8 }), { continues: true }),
  squared(update({ updater: 'prune', max_depth: 2 }), { continues: true }),
  logistic(update({ updater: 'refresh,prune', gamma: 2 }), { continues: true }),
];

const exact = (make, params, options) =>
  make({ tree_method: 'exact', ...params }, { features: NUMERIC, ...options });

/** These need their rows in memory. */
export const EXACT_CASES = [
  exact(squared, { max_depth: 3, min_child_weight: 150 }, { comparesFreshRows: true }),
  exact(squared, { max_depth: 8 }, { weight: 'weight' }),
  exact(logistic, { gamma: 3, alpha: 1, max_delta_step: 0.5 }),
  exact(squared, { monotone_constraints: '(1,0,-1,1)', max_depth: 4 }),
  exact(squared, { interaction_constraints: '[[0,1],[1,2,5],[3,4]]' }),
  exact(squared, { default_direction: 'left' }),
  exact(squared, { default_direction: 'right' }),
  exact(squared, { opt_dense_col: 0.5 }),
  exact(squared, {}, { features: ['rare', ...SCARCE], isSparse: true }),
  exact(squared, { objective: 'multi:softprob', num_class: 4, max_depth: 4 }, { label: 'kind' }),
  exact(squared, { rate_drop: 1, max_depth: 3, num_parallel_tree: 2 }),
  squared({ updater: 'grow_colmaker', gamma: 50, max_depth: 4 }, { features: NUMERIC }),
];

/** XGBoost forgets to weigh the NDCG of 1 that it gives a query with nothing relevant. */
function weighedQueries(params) {
  const names = params.eval_metric ?? ['ndcg@32'];
  return { ...params, eval_metric: names.map((name) => name.replace(/^ndcg[@\d]*$/, '$&-')) };
}

function withAndWithoutWeights([objective, options, metrics, more]) {
  const params = { objective, ...(metrics && { eval_metric: metrics }), ...more };
  const weight = options.group ? 'queryWeight' : 'weight';
  return [
    { ...options, params },
    { ...options, params: objective.startsWith('rank') ? weighedQueries(params) : params, weight },
  ];
}

export const CASES = [...OBJECTIVES.flatMap(withAndWithoutWeights), ...CONTROLS];

/** Has a twin in agreement.py. */
export function logCosh(margins, { label }) {
  const gradient = margins.map((margin, row) => Math.tanh(margin - label[row]));
  return { gradient, hessian: gradient.map((slope) => 1.1 - slope * slope) };
}
