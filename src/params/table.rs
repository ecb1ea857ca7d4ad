//! Every parameter name that wasmboost knows. Tests hold the docs and the TypeScript type to it.

use super::rule::Rule::{self, *};
use crate::setting::Setting;

pub struct Parameter {
    /// The name, then its aliases.
    pub names: &'static [&'static str],
    /// As the user could write it; empty where it depends on the data or on other parameters.
    pub default: &'static str,
    pub rule: Rule,
}

const fn row(names: &'static [&'static str], default: &'static str, rule: Rule) -> Parameter {
    Parameter { names, default, rule }
}

/// Past this, the label is an id or a quantity. Every class costs a tree in every round.
pub const MAX_CLASSES: usize = 4096;

const MOST: i64 = i32::MAX as i64;

pub static PARAMETERS: &[Parameter] = &[
    row(&["objective"], "", ObjectiveName),
    row(&["eval_metric"], "", MetricNames),
    row(&["disable_default_eval_metric"], "false", Flag),
    row(&["base_score"], "", Numbers),
    row(&["boost_from_average"], "true", Flag),
    row(&["seed", "random_state"], "0", Seed),
    row(&["booster"], "gbtree", Choice(&["gbtree", "dart", "gblinear"])),
    row(&["eta", "learning_rate"], "0.3", NotNegative),
    row(&["max_depth"], "6", Whole(0, MOST)),
    row(&["max_leaves"], "0", Whole(0, MOST)),
    row(&["grow_policy"], "depthwise", Choice(&["depthwise", "lossguide", "symmetric"])),
    row(&["min_child_weight"], "1", NotNegative),
    row(&["gamma", "min_split_loss"], "0", NotNegative),
    row(&["lambda", "reg_lambda"], "1", NotNegative),
    row(&["alpha", "reg_alpha"], "0", NotNegative),
    row(&["max_delta_step"], "0", NotNegative),
    row(&["max_bin"], "256", Whole(2, 65_535)),
    row(&["max_cat_to_onehot"], "4", Whole(1, MOST)),
    row(&["max_cat_threshold"], "64", Whole(1, MOST)),
    row(&["monotone_constraints"], "", Directions),
    row(&["interaction_constraints"], "", Groups),
    row(&["num_parallel_tree"], "1", Whole(1, 10_000)),
    row(
        &["multi_strategy"],
        "one_output_per_tree",
        Choice(&["one_output_per_tree", "multi_output_tree"]),
    ),
    row(&["max_split_outputs"], "0", Whole(0, MOST)),
    row(&["subsample"], "1", Share),
    row(&["sampling_method"], "uniform", Choice(&["uniform", "gradient_based"])),
    row(&["colsample_bytree"], "1", Share),
    row(&["colsample_bylevel"], "1", Share),
    row(&["colsample_bynode"], "1", Share),
    row(&["feature_weights"], "", ColumnWeights),
    row(&["tree_method"], "auto", Choice(&["auto", "hist", "approx", "exact"])),
    row(&["updater"], "", UpdaterNames),
    row(&["process_type"], "default", Choice(&["default", "update"])),
    row(&["refresh_leaf"], "true", Flag),
    row(&["default_direction"], "learn", Choice(&["learn", "left", "right"])),
    row(&["opt_dense_col"], "1", Probability),
    row(
        &["feature_selector"],
        "cyclic",
        Choice(&["cyclic", "shuffle", "random", "greedy", "thrifty"]),
    ),
    row(&["top_k"], "0", Whole(0, MOST)),
    row(&["tolerance"], "0", NotNegative),
    row(&["rate_drop"], "0", Probability),
    row(&["skip_drop"], "0", Probability),
    row(&["one_drop"], "false", Flag),
    row(&["sample_type"], "uniform", Choice(&["uniform", "weighted"])),
    row(&["normalize_type"], "tree", Choice(&["tree", "forest"])),
    row(&["num_class"], "", Whole(0, MAX_CLASSES as i64)),
    row(&["scale_pos_weight"], "1", NotNegative),
    row(&["huber_slope"], "1", Positive),
    row(&["quantile_alpha"], "", Probabilities),
    row(&["expectile_alpha"], "", Probabilities),
    row(&["tweedie_variance_power"], "1.5", Power),
    row(&["aft_loss_distribution"], "normal", Choice(&["normal", "logistic", "extreme"])),
    row(&["aft_loss_distribution_scale"], "1", Positive),
    row(&["lambdarank_pair_method"], "topk", Choice(&["topk", "mean"])),
    row(&["lambdarank_num_pair_per_sample"], "", Whole(1, u32::MAX as i64)),
    row(&["lambdarank_normalization"], "true", Flag),
    row(&["lambdarank_score_normalization"], "true", Flag),
    row(&["lambdarank_unbiased"], "false", Flag),
    row(&["lambdarank_bias_norm"], "1", NotNegative),
    row(&["ndcg_exp_gain"], "true", Flag),
];

/// Names that cannot change a model here.
pub static IGNORED: &[&str] = &[
    "debug_synchronize",
    "enable_categorical",
    "extmem_single_page",
    "fail_on_invalid_gpu_id",
    "importance_type",
    "max_cached_hist_node",
    "max_row_perbatch",
    "n_jobs",
    "nthread",
    "num_feature",
    "num_target",
    "seed_per_iteration",
    "sparse_threshold",
    "use_cuda_async_pool",
    "use_rmm",
    "validate_parameters",
    "verbosity",
];

/// Names that are accepted at XGBoost's default alone.
pub static FIXED: &[(&str, &str)] = &[("device", "cpu")];

/// Names and values that XGBoost has and wasmboost does not, with what to do instead.
pub static UNSUPPORTED: &[(&[&str], &str)] = &[
    (
        &["gpu_hist", "grow_gpu_hist", "grow_gpu_approx", "gpu_id"],
        "wasmboost trains on the CPU: use tree_method \"hist\".",
    ),
    (&["sync"], "It is for distributed training: leave it out."),
];

/// Names from scikit-learn, LightGBM and XGBoost's other interfaces for what is an option here.
pub static OPTIONS: &[(&[&str], Setting)] = &[
    (
        &["n_estimators", "num_boost_round", "num_round", "nrounds", "num_iterations", "rounds"],
        Setting::Rounds,
    ),
    (&["early_stopping_rounds"], Setting::EarlyStopping),
    (&["missing"], Setting::Missing),
    (&["feature_types", "categorical_feature"], Setting::Types),
    (&["callbacks"], Setting::OnRound),
];

/// Their names for what is a parameter here.
pub static ELSEWHERE: &[(&[&str], &str)] = &[
    (&["class_weight", "is_unbalance"], "scale_pos_weight, or give the rows weights"),
    (&["num_leaves", "max_leaf_nodes"], "max_leaves, with grow_policy \"lossguide\""),
    (&["min_data_in_leaf", "min_child_samples", "min_samples_leaf"], "min_child_weight"),
    (&["feature_fraction"], "colsample_bytree"),
    (&["bagging_fraction"], "subsample"),
    (&["lambda_l1"], "alpha"),
    (&["lambda_l2", "l2_regularization"], "lambda"),
    (&["metric", "metrics"], "eval_metric"),
];

pub fn find(name: &str) -> Option<&'static Parameter> {
    PARAMETERS.iter().find(|parameter| parameter.names.contains(&name))
}

pub fn advice<T: Copy>(table: &[(&[&str], T)], name: &str) -> Option<T> {
    table.iter().find(|(names, _)| names.contains(&name)).map(|(_, advice)| *advice)
}

/// The option that `name` stands for, in another library's spelling or in ours.
pub fn option_for(name: &str) -> Option<Setting> {
    let ours = || OPTIONS.iter().map(|row| row.1).find(|option| option.to_string() == name);
    advice(OPTIONS, name).or_else(ours)
}
