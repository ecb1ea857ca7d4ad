/** A loss that training can minimise, by XGBoost's name. */
export type ObjectiveName =
  | 'reg:squarederror'
  | 'reg:squaredlogerror'
  | 'reg:logistic'
  | 'reg:pseudohubererror'
  | 'reg:absoluteerror'
  | 'reg:quantileerror'
  | 'reg:expectileerror'
  | 'reg:gamma'
  | 'reg:tweedie'
  | 'count:poisson'
  | 'binary:logistic'
  | 'binary:logitraw'
  | 'binary:hinge'
  | 'multi:softprob'
  | 'multi:softmax'
  | 'survival:cox'
  | 'survival:aft'
  | 'rank:pairwise'
  | 'rank:ndcg'
  | 'rank:map';

/** A metric, by XGBoost's name. Those from `accuracy` to `r2` are not in XGBoost. */
export type MetricName =
  | 'rmse'
  | 'rmsle'
  | 'mae'
  | 'mape'
  | 'mphe'
  | 'quantile'
  | 'expectile'
  | 'logloss'
  | 'error'
  | 'mlogloss'
  | 'merror'
  | 'auc'
  | 'aucpr'
  | 'poisson-nloglik'
  | 'gamma-nloglik'
  | 'gamma-deviance'
  | 'cox-nloglik'
  | 'aft-nloglik'
  | 'interval-regression-accuracy'
  | 'ndcg'
  | 'map'
  | 'pre'
  | 'accuracy'
  | 'balanced-accuracy'
  | 'precision'
  | 'recall'
  | 'f1'
  | 'brier'
  | 'r2'
  | `${'accuracy' | 'balanced-accuracy' | 'precision' | 'recall' | 'f1'}@${number}`
  | `${'error' | 'ams' | 'tweedie-nloglik'}@${number}`
  | `${'ndcg' | 'map' | 'pre'}${'-' | `@${number}` | `@${number}-`}`;

/** XGBoost's parameters, with its names, aliases and defaults. */
export interface Params extends EstimatorParams, IgnoredParams {
  /** The loss to minimise. By default the labels decide, or the model being continued. */
  objective?: ObjectiveName;
  /** What to report each round; early stopping watches the last. By default the objective's own. */
  eval_metric?: MetricName | readonly MetricName[];
  /** Reports no metric unless one is named. Default: false. */
  disable_default_eval_metric?: boolean;
  /** The prediction before any tree, for all outputs or for each. By default it is estimated. */
  base_score?: number | readonly number[] | string;
  /** If false, `base_score` is 0.5 instead of an estimate. Default: true. */
  boost_from_average?: boolean;
  /** Decides sampling, dropout and folds. Default: 0. */
  seed?: number | 'random';
  /** Another name for `seed`. */
  random_state?: number | 'random';
  /** `dart` leaves out some trees in each round, and `gblinear` has none. Default: gbtree. */
  booster?: 'gbtree' | 'dart' | 'gblinear';
  /** Shrinks each tree. Lower values need more rounds and usually predict better. Default: 0.3. */
  eta?: number;
  /** Another name for `eta`. */
  learning_rate?: number;
  /** The most splits on a path; 0 is no limit. Default: 6. */
  max_depth?: number;
  /** The most leaves in a tree; 0 is no limit. Default: 0. */
  max_leaves?: number;
  /** Splits level by level, or the leaf that gains most first. Default: depthwise. */
  grow_policy?: 'depthwise' | 'lossguide' | 'symmetric';
  /** The least hessian in a leaf. For squared error that is its number of rows. Default: 1. */
  min_child_weight?: number;
  /** The least gain that a split must bring. Default: 0. */
  gamma?: number;
  /** Another name for `gamma`. */
  min_split_loss?: number;
  /** The L2 penalty on leaf values. Default: 1. */
  lambda?: number;
  /** Another name for `lambda`. */
  reg_lambda?: number;
  /** The L1 penalty on leaf values. Default: 0. */
  alpha?: number;
  /** Another name for `alpha`. */
  reg_alpha?: number;
  /** Caps a leaf's size before `eta`; 0 is no cap. `count:poisson` defaults to 0.7. Default: 0. */
  max_delta_step?: number;
  /** The most bins for a numeric column. Default: 256. */
  max_bin?: number;
  /** A column with fewer categories than this splits off one category at a time. Default: 4. */
  max_cat_to_onehot?: number;
  /** Other category splits part fewer categories than this from the rest. Default: 64. */
  max_cat_threshold?: number;
  /** Makes predictions only rise (1) or only fall (-1) with a column. */
  monotone_constraints?: readonly number[] | Readonly<Record<string, number>> | string;
  /** Only columns of one list may share a path. */
  interaction_constraints?: readonly (readonly (number | string)[])[] | string;
  /**
   * Trees averaged in each round. With sampling, one round of many is a random forest. Default: 1.
   */
  num_parallel_tree?: number;
  /** Under `multi_output_tree`, one tree serves all outputs. Default: one_output_per_tree. */
  multi_strategy?: 'one_output_per_tree' | 'multi_output_tree';
  /** Such a tree's splits are searched on this many mixes of the outputs; 0 is all. Default: 0. */
  max_split_outputs?: number;
  /** The share of rows that each tree sees. Default: 1. */
  subsample?: number;
  /** `gradient_based` prefers rows with large gradients, and reweights them. Default: uniform. */
  sampling_method?: 'uniform' | 'gradient_based';
  /** The share of columns that each tree sees. Default: 1. */
  colsample_bytree?: number;
  /** The share of the tree's columns that each depth sees. Default: 1. */
  colsample_bylevel?: number;
  /** The share of the depth's columns that each node sees. Default: 1. */
  colsample_bynode?: number;
  /** Each column's odds in those samples. A column that an object leaves out weighs 1. */
  feature_weights?: readonly number[] | Readonly<Record<string, number>> | string;
  /**
   * `auto` is `hist`. `approx` bins the raw values again each round, and `exact` does not bin.
   * Default: auto.
   */
  tree_method?: 'auto' | 'hist' | 'approx' | 'exact';
  /** The steps that make each tree, in order. Overrides `tree_method`. */
  updater?: string | readonly string[];
  /**
   * `update` passes the trees of `model` through `updater` instead of adding trees. Default:
   * default.
   */
  process_type?: 'default' | 'update';
  /** Whether `refresh` refits leaves as well as covers and gains. Default: true. */
  refresh_leaf?: boolean;
  /** Where `exact` sends missing values. Default: learn. */
  default_direction?: 'learn' | 'left' | 'right';
  /** Under `exact`, missing values go left in a column that is at least this full. Default: 1. */
  opt_dense_col?: number;
  /** The order in which `gblinear` moves its weights. Default: cyclic. */
  feature_selector?: 'cyclic' | 'shuffle' | 'random' | 'greedy' | 'thrifty';
  /** How many weights `greedy` and `thrifty` move in a round; 0 is no limit. Default: 0. */
  top_k?: number;
  /** `gblinear` ignores a round that would move no weight by more than this. Default: 0. */
  tolerance?: number;
  /** The chance that a tree is left out of a round. Default: 0. */
  rate_drop?: number;
  /** The chance that a round leaves out no tree. Default: 0. */
  skip_drop?: number;
  /** Leaves out at least one tree in each round that is not skipped. Default: false. */
  one_drop?: boolean;
  /** `weighted` leaves out heavier trees more often. Default: uniform. */
  sample_type?: 'uniform' | 'weighted';
  /** A new tree weighs as much as each tree left out, or as all of them together. Default: tree. */
  normalize_type?: 'tree' | 'forest';
  /** For the `multi:` objectives. By default, the number of classes in the labels. */
  num_class?: number;
  /** Multiplies the weight of rows whose label is 1, or the positive class. Default: 1. */
  scale_pos_weight?: number;
  /**
   * The error at which `reg:pseudohubererror` and `mphe` turn from square to linear. Default: 1.
   */
  huber_slope?: number;
  /** The quantiles that `reg:quantileerror` predicts, one output each. Required there. */
  quantile_alpha?: number | readonly number[] | string;
  /** The expectiles that `reg:expectileerror` predicts, ascending. Required there. */
  expectile_alpha?: number | readonly number[] | string;
  /** Moves `reg:tweedie` from Poisson (1) towards gamma (2). Default: 1.5. */
  tweedie_variance_power?: number;
  /** The noise on log time in `survival:aft`. Default: normal. */
  aft_loss_distribution?: 'normal' | 'logistic' | 'extreme';
  /** The spread of that noise. Default: 1. */
  aft_loss_distribution_scale?: number;
  /** Pairs the top rows of a query with all others, or each row with random ones. Default: topk. */
  lambdarank_pair_method?: 'topk' | 'mean';
  /** How many top rows (32 by default) or random partners (1). */
  lambdarank_num_pair_per_sample?: number;
  /** Damps the gradients of queries with many pairs. Default: true. */
  lambdarank_normalization?: boolean;
  /** Divides a pair's gradient by its difference in margin. Default: true. */
  lambdarank_score_normalization?: boolean;
  /** Takes labels as clicks, and corrects for each row's place in its query. Default: false. */
  lambdarank_unbiased?: boolean;
  /** Higher values make that correction milder. Default: 1. */
  lambdarank_bias_norm?: number;
  /**
   * NDCG's gain is 2 to the power of the label, less 1; if false, the label itself. Default: true.
   */
  ndcg_exp_gain?: boolean;
  /** Training runs on the CPU. */
  device?: 'cpu';
}

/** Arguments of XGBoost's scikit-learn estimators. `autoTrain` does not take them. */
interface EstimatorParams {
  /** Another name for the `rounds` option. */
  n_estimators?: number;
  /** Another name for the `earlyStoppingRounds` option. */
  early_stopping_rounds?: number;
  /** Another name for the `missing` option. */
  missing?: number;
}

/** Accepted so that pasted parameters work. They cannot change a model here. */
type IgnoredParams = Partial<
  Record<
    | 'debug_synchronize'
    | 'enable_categorical'
    | 'extmem_single_page'
    | 'fail_on_invalid_gpu_id'
    | 'importance_type'
    | 'max_cached_hist_node'
    | 'max_row_perbatch'
    | 'n_jobs'
    | 'nthread'
    | 'num_feature'
    | 'num_target'
    | 'seed_per_iteration'
    | 'sparse_threshold'
    | 'use_cuda_async_pool'
    | 'use_rmm'
    | 'validate_parameters'
    | 'verbosity',
    unknown
  >
>;
