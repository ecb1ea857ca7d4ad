use serde_json::{Value as Json, json};

use super::table::PARAMETERS;
use super::*;
use crate::error::{Code, Result};
use crate::table::{Column, ColumnType, Schema};

fn schema() -> Schema {
    let column = |name: &str, kind| Column { name: name.into(), kind, ..Column::default() };
    let numbers = ["age", "net income", "2020"].map(|name| column(name, ColumnType::Number));
    let columns = [&numbers[..], &[column("city", ColumnType::Category)]].concat();
    Schema { columns, named: true, ..Schema::default() }
}

fn resolve_from(default: &ObjectiveSpec, classes: usize, params: Json) -> Result<Params> {
    Given((&params).into()).check()?.resolve(&schema(), default, classes, 1)
}

fn resolve(params: Json) -> Result<Params> {
    resolve_from(&ObjectiveSpec::default(), 0, params)
}

#[test]
fn the_listed_defaults_are_the_real_ones() {
    assert_eq!(resolve(json!({})).unwrap().tree, TreeParams::default());
    for objective in
        ["reg:pseudohubererror", "reg:tweedie", "survival:aft", "rank:ndcg", "reg:gamma"]
    {
        let mut params = json!({ "objective": objective, "booster": "dart", "max_bin": 256 });
        let unset = resolve(params.clone()).unwrap();
        for row in
            PARAMETERS.iter().filter(|row| !row.default.is_empty() && row.names != ["booster"])
        {
            params[row.names[0]] = row.default.into();
        }
        assert_eq!(resolve(params).unwrap(), unset);
    }
}

#[test]
fn python_spellings_mean_the_same() {
    let plain = resolve(json!({
        "eta": 0.1, "lambda": 2, "seed": -7, "max_depth": 3, "refresh_leaf": false,
        "monotone_constraints": [1, -1, 0, 0], "interaction_constraints": [[0, 1], [2]],
        "eval_metric": ["mae"], "updater": ["grow_histmaker", "prune"], "base_score": 0.5,
    }));
    let pasted = resolve(json!({
        "learning_rate": "1e-1", "reg_lambda": "2", "random_state": "-7", "max_depth": 3.0,
        "refresh_leaf": "False", "monotone_constraints": "(1,-1)", "base_score": "[5E-1]",
        "interaction_constraints": "[['age', \"net income\"], [2]]", "eval_metric": "mae",
        "updater": "grow_histmaker,prune", "objective": "reg:linear", "gamma": null, "n_jobs": -1,
        "n_estimators": null, "device": "cpu", "lambdarank_unbiased": 0, "eta": 0.1,
    }));
    assert_eq!(pasted.unwrap(), plain.unwrap());
    let by_name = resolve(json!({
        "monotone_constraints": { "2020": 1 }, "interaction_constraints": [["2020", 3]],
    }));
    let tree = by_name.unwrap().tree;
    assert_eq!(tree.monotone_constraints, [0, 0, 1, 0]);
    assert_eq!(tree.interaction_constraints, [[2, 3]]);
}

#[test]
fn a_continued_model_lends_its_objective_and_settings() {
    let model = ObjectiveSpec::Poisson { max_delta_step: 0.2 };
    for params in [json!({}), json!({ "objective": "count:poisson" })] {
        let params = resolve_from(&model, 0, params).unwrap();
        assert_eq!((params.objective, params.tree.max_delta_step), (model.clone(), 0.2));
    }
    assert_eq!(resolve(json!({ "objective": "count:poisson" })).unwrap().tree.max_delta_step, 0.7);
}

#[test]
fn outputs_follow_classes_and_quantiles() {
    let params =
        resolve_from(&ObjectiveSpec::default(), 3, json!({ "num_class": 3, "base_score": 1 }));
    let Params { objective, base_score, .. } = params.unwrap();
    assert_eq!(
        (objective, base_score),
        (ObjectiveSpec::Softmax { classes: 3 }, Some(vec![1.0; 3]))
    );
    let params = resolve(json!({ "objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9] }));
    assert_eq!(params.unwrap().objective, ObjectiveSpec::Quantile { alphas: vec![0.1, 0.9] });
}

#[test]
fn raw_values_are_needed_by_approx_and_refresh() {
    let needs_raw = |pairs: &[(&str, &str)]| Given::from_pairs(pairs).check().unwrap().needs_raw();
    assert!(needs_raw(&[("tree_method", "approx")]));
    assert!(needs_raw(&[("process_type", "update"), ("updater", "refresh")]));
    assert!(!needs_raw(&[("tree_method", "approx"), ("updater", "grow_quantile_histmaker,prune")]));
}

#[test]
fn random_seeds_differ() {
    let seed = || resolve(json!({ "seed": "random" })).unwrap().seed;
    assert_ne!([seed(), seed()], [seed(), seed()]);
}

#[test]
fn settings_without_effect_get_a_warning() {
    let params = resolve(json!({
        "top_k": 2, "tweedie_variance_power": 1.2, "huber_slope": 2, "eval_metric": "mphe",
        "skip_drop": 0.5, "scale_pos_weight": 3,
    }));
    let expected = [
        "params.top_k has no effect on trees.",
        "params.skip_drop has no effect on trees without rate_drop or one_drop.",
        "params.tweedie_variance_power has no effect on reg:squarederror.",
    ];
    assert_eq!(params.unwrap().warnings, expected);
    let linear = resolve(json!({ "booster": "gblinear", "max_depth": 3, "alpha": 1, "top_k": 2 }));
    assert_eq!(
        linear.unwrap().warnings,
        ["params.max_depth has no effect on the booster gblinear."]
    );
    let exact = resolve(json!({ "tree_method": "exact", "max_leaves": 3, "opt_dense_col": 0.5 }));
    assert_eq!(
        exact.unwrap().warnings,
        ["params.max_leaves has no effect on tree_method \"exact\"."]
    );
}

#[test]
fn mistakes_are_named() {
    for (params, cause) in [
        (json!([1]), "must be an object"),
        (json!({ "max_dept": 3 }), "Unknown parameter \"max_dept\""),
        (json!({ "n_estimators": 50 }), "the Rounds option"),
        (json!({ "eta": "fast" }), "params.eta must be a number from 0 to 3.4e38, but is \"fast\""),
        (json!({ "eta": 1e39 }), "a number from 0"),
        (json!({ "eta": 0.1, "learning_rate": 0.2 }), "one parameter"),
        (json!({ "max_depth": 2.5 }), "whole number"),
        (json!({ "max_depth": 3e9 }), "from 0 to 2147483647"),
        (json!({ "num_class": 20000 }), "from 0 to 4096"),
        (json!({ "max_bin": 65536 }), "from 2 to 65535"),
        (json!({ "subsample": 1e-60 }), "above 0"),
        (json!({ "objective": "reg:quantileerror" }), "quantile_alpha"),
        (json!({ "objective": "reg:gamma", "base_score": 0 }), "cannot predict"),
        (json!({ "objective": "reg:logistic", "num_class": 2 }), "not a multi:"),
        (json!({ "base_score": [1, 2] }), "2 numbers for 1 outputs"),
        (json!({ "updater": "prune" }), "needs trees"),
        (json!({ "booster": "gblinear", "updater": "prune" }), "prune is for trees"),
        (json!({ "booster": "gbtree", "updater": "shotgun" }), "is for the booster gblinear"),
        (json!({ "feature_weights": [1, 2] }), "2 entries for 4"),
        (json!({ "feature_weights": { "age": -1 } }), "a number from 0 for each column"),
        (json!({ "eval_metric": "ams" }), "ams@0.15"),
        (json!({ "process_type": "update" }), "grows none"),
        (json!({ "monotone_constraints": "(1,0" }), "-1, 0 or 1"),
        (json!({ "monotone_constraints": [0, 0, 0, 0, 1] }), "5 entries for 4"),
        (json!({ "monotone_constraints": { "city": 1 } }), "no order"),
        (json!({ "monotone_constraints": { "aeg": 1 } }), "names \"aeg\", which is not a feature"),
        (json!({ "interaction_constraints": [0, 1] }), "list of lists"),
        (json!({ "interaction_constraints": [[4]] }), "feature 4"),
    ] {
        let error = resolve(params).unwrap_err();
        assert!(error.code == Code::InvalidOption && error.message.contains(cause), "{error}");
    }
}

#[test]
fn a_misspelt_name_comes_with_those_that_it_could_be() {
    for (params, given, meant) in [
        (json!({ "minChildWeight": null }), "minChildWeight", "min_child_weight"),
        (json!({ "objective": "binary:logisitc" }), "binary:logisitc", "binary:logistic"),
        (json!({ "eval_metric": ["rmse", "acu"] }), "acu", "auc"),
    ] {
        let unknown = resolve(params).unwrap_err().unknown_name.clone().unwrap();
        assert!(unknown.given == given && unknown.known.contains(&meant.into()), "{unknown:?}");
    }
}

#[test]
fn what_xgboost_alone_can_do_is_refused_by_name() {
    for (name, value) in [("device", "cuda"), ("updater", "grow_gpu_hist")] {
        let error = Given::from_pairs(&[(name, value)]).check().unwrap_err();
        assert_eq!(error.code, Code::Unsupported);
        assert!(error.message.contains(&format!("params.{name} \"{value}\"")), "{error}");
    }
}
