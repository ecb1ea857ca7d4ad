//! From checked parameters and the shape of the data to what training uses.

use super::value::Value;
use super::{
    BoosterKind, Checked, Dart, NormalizeType, Params, SampleType, constraints, linear, table,
};
use crate::bail;
use crate::error::Result;
use crate::metric::Metric;
use crate::objective::ObjectiveSpec;
use crate::table::Schema;
use crate::tree::{DefaultDirection, GrowPolicy, SamplingMethod, TreeParams};

pub const DART_SETTINGS: [&str; 5] =
    ["rate_drop", "skip_drop", "one_drop", "sample_type", "normalize_type"];
pub const EXACT_SETTINGS: [&str; 2] = ["default_direction", "opt_dense_col"];

pub fn params(
    given: &Checked,
    schema: &Schema,
    default: &ObjectiveSpec,
    classes: usize,
    label_count: usize,
) -> Result<Params> {
    let mut objective = objective(given, default);
    let outputs = fit_outputs(given, &mut objective, classes, label_count)?;
    let metrics = metrics(given, &objective)?;
    Ok(Params {
        tree: if given.is_linear() {
            TreeParams::default()
        } else {
            let outputs_per_tree = if given.has_vector_leaves() { outputs } else { 1 };
            TreeParams { outputs_per_tree, ..tree(given, schema, &objective)? }
        },
        booster: booster(given),
        updaters: given.updaters.clone(),
        process_type: given.process_type(),
        num_parallel_tree: given.count("num_parallel_tree"),
        base_score: base_score(given, &objective, outputs)?,
        seed: given.draw_seed()?,
        max_bin: given.max_bin(),
        warnings: unused_settings(given, &objective, &metrics),
        metrics,
        objective,
    })
}

/// The default objective keeps its own settings where none are given.
pub fn objective(given: &Checked, default: &ObjectiveSpec) -> ObjectiveSpec {
    let implied = given.class_count().filter(|_| default.class_count().is_none());
    let name = given.objective_name().or(implied.map(|_| "multi:softmax"));
    let named = name.filter(|&name| name != default.name()).and_then(ObjectiveSpec::named);
    configured(given, named.unwrap_or_else(|| default.clone()))
}

fn configured(given: &Checked, mut spec: ObjectiveSpec) -> ObjectiveSpec {
    for (name, value) in given.entries() {
        let is_set = spec.set(name, &value.text().map_or_else(|| value.to_string(), String::from));
        debug_assert!(is_set.is_some(), "{name} passed its rule");
    }
    spec
}

/// Gives a multiclass objective its class count, and returns the margins to a row.
fn fit_outputs(
    given: &Checked,
    objective: &mut ObjectiveSpec,
    found: usize,
    label_count: usize,
) -> Result<usize> {
    let name = objective.name();
    match (objective, given.class_count()) {
        (ObjectiveSpec::Softprob { classes } | ObjectiveSpec::Softmax { classes }, asked) => {
            if let Some(asked) = asked.filter(|&asked| found != 0 && asked != found) {
                bail!(
                    InvalidOption,
                    "params.num_class is {asked}, but the labels have {found} classes."
                );
            }
            *classes = asked.unwrap_or(found);
            if *classes < 2 {
                bail!(
                    InvalidData,
                    "{name} needs at least two classes, but the labels have {found}."
                );
            }
            Ok(*classes)
        }
        (_, Some(asked)) => {
            bail!(
                InvalidOption,
                "params.num_class is {asked}, but {name} is not a multi: objective."
            )
        }
        (spec, _) if spec.is_classifier() && found > 2 => {
            bail!(
                InvalidData,
                "{name} is for two classes, but the labels have {found}. Use multi:softprob."
            )
        }
        (ObjectiveSpec::Quantile { alphas }, _) if alphas.is_empty() => {
            bail!(InvalidOption, "{name} needs params.quantile_alpha, such as 0.5 or [0.1, 0.9].")
        }
        (ObjectiveSpec::Expectile { alphas }, _) if alphas.is_empty() || !alphas.is_sorted() => {
            bail!(
                InvalidOption,
                "{name} needs params.expectile_alpha in ascending order, such as 0.8 or [0.1, 0.9]."
            )
        }
        (ObjectiveSpec::Quantile { alphas } | ObjectiveSpec::Expectile { alphas }, _) => {
            Ok(alphas.len())
        }
        _ => Ok(label_count.max(1)),
    }
}

fn metrics(given: &Checked, objective: &ObjectiveSpec) -> Result<Vec<Metric>> {
    let mut metrics: Vec<Metric> = Vec::new();
    for name in given.list("eval_metric").iter().filter_map(Value::text) {
        let mut metric = Metric::unbound(name)?;
        // These objectives' settings serve their metrics under any objective.
        for owner in
            ["reg:pseudohubererror", "reg:quantileerror", "reg:expectileerror", "rank:ndcg"]
        {
            metric.adopt(&configured(given, ObjectiveSpec::named(owner).unwrap_or_default()));
        }
        metric.adopt(objective);
        metric.check(objective)?;
        if !metrics.contains(&metric) {
            metrics.push(metric);
        }
    }
    if metrics.is_empty() && !given.flag("disable_default_eval_metric") {
        metrics.push(Metric::default_for(objective)?);
    }
    Ok(metrics)
}

fn tree(given: &Checked, schema: &Schema, objective: &ObjectiveSpec) -> Result<TreeParams> {
    Ok(TreeParams {
        eta: given.real("eta"),
        max_depth: given.count("max_depth"),
        max_leaves: given.count("max_leaves"),
        grow_policy: if given.is("grow_policy", "lossguide") {
            GrowPolicy::Lossguide
        } else if given.is("grow_policy", "symmetric") {
            GrowPolicy::Symmetric
        } else {
            GrowPolicy::Depthwise
        },
        lambda: given.real("lambda"),
        alpha: given.real("alpha"),
        gamma: given.real("gamma"),
        min_child_weight: given.real("min_child_weight"),
        max_delta_step: match objective {
            ObjectiveSpec::Poisson { max_delta_step } => *max_delta_step,
            _ => given.real("max_delta_step"),
        },
        max_cat_to_onehot: given.count("max_cat_to_onehot"),
        max_cat_threshold: given.count("max_cat_threshold"),
        subsample: given.real("subsample"),
        sampling_method: match given.is("sampling_method", "gradient_based") {
            true => SamplingMethod::GradientBased,
            false => SamplingMethod::Uniform,
        },
        colsample_bytree: given.real("colsample_bytree"),
        colsample_bylevel: given.real("colsample_bylevel"),
        colsample_bynode: given.real("colsample_bynode"),
        feature_weights: constraints::feature_weights(given, schema)?,
        monotone_constraints: constraints::monotone(given, schema)?,
        interaction_constraints: constraints::interaction(given, schema)?,
        max_split_outputs: given.count("max_split_outputs"),
        refresh_leaf: given.flag("refresh_leaf"),
        default_direction: match given.given("default_direction").and_then(Value::text) {
            Some("left") => DefaultDirection::Left,
            Some("right") => DefaultDirection::Right,
            _ => DefaultDirection::Learn,
        },
        opt_dense_col: given.real("opt_dense_col"),
        ..TreeParams::default()
    })
}

fn booster(given: &Checked) -> BoosterKind {
    if given.is_linear() {
        return BoosterKind::Linear(given.linear());
    }
    if !given.is("booster", "dart") && given.real("rate_drop") == 0.0 && !given.flag("one_drop") {
        return BoosterKind::GbTree;
    }
    BoosterKind::Dart(Dart {
        rate_drop: given.real("rate_drop"),
        skip_drop: given.real("skip_drop"),
        one_drop: given.flag("one_drop"),
        sample_type: match given.is("sample_type", "weighted") {
            true => SampleType::Weighted,
            false => SampleType::Uniform,
        },
        normalize_type: match given.is("normalize_type", "forest") {
            true => NormalizeType::Forest,
            false => NormalizeType::Tree,
        },
    })
}

fn base_score(
    given: &Checked,
    objective: &ObjectiveSpec,
    outputs: usize,
) -> Result<Option<Vec<f32>>> {
    let numbers = given.list("base_score").iter().filter_map(Value::number);
    let scores: Vec<f32> = numbers.map(|score| score as f32).collect();
    if let Some(score) = scores.iter().find(|&&score| !objective.base_margin(score).is_finite()) {
        let (score, name) = (*score, objective.name());
        bail!(InvalidOption, "params.base_score is {score}, which {name} cannot predict.");
    }
    Ok(match scores.len() {
        0 if given.flag("boost_from_average") => None,
        0 => Some(vec![0.5; outputs]),
        1 => Some(vec![scores[0]; outputs]),
        count if count == outputs => Some(scores),
        count => {
            bail!(InvalidOption, "params.base_score has {count} numbers for {outputs} outputs.")
        }
    })
}

fn has_setting(spec: &ObjectiveSpec, name: &str) -> bool {
    spec.file_block().is_some_and(|(_, entries)| entries.iter().any(|(key, _)| *key == name))
}

pub fn is_objective_setting(name: &str) -> bool {
    ObjectiveSpec::names().filter_map(ObjectiveSpec::named).any(|spec| has_setting(&spec, name))
}

/// Warns of each setting, not at its default, that belongs to another objective or booster.
fn unused_settings(given: &Checked, objective: &ObjectiveSpec, metrics: &[Metric]) -> Vec<String> {
    let reports = |prefix| metrics.iter().any(|metric| metric.name().starts_with(prefix));
    let unused_by = |name: &str| match name {
        "max_delta_step" if has_setting(objective, name) => None,
        _ if given.is_linear() && !linear::is_setting(name) => Some("the booster gblinear"),
        _ if linear::OWN_SETTINGS.contains(&name) => (!given.is_linear()).then_some("trees"),
        _ if EXACT_SETTINGS.contains(&name) => {
            (!given.is_exact()).then_some("trees without tree_method \"exact\"")
        }
        "grow_policy" | "max_leaves" if given.is_exact() => Some("tree_method \"exact\""),
        "max_split_outputs" => {
            (!given.has_vector_leaves()).then_some("trees without vector leaves")
        }
        "max_delta_step" | "num_class" => None,
        "huber_slope" if reports("mphe") => None,
        "quantile_alpha" if reports("quantile") => None,
        "expectile_alpha" if reports("expectile") => None,
        "ndcg_exp_gain" if reports("ndcg") => None,
        _ if DART_SETTINGS.contains(&name) => {
            (booster(given) == BoosterKind::GbTree).then_some("trees without rate_drop or one_drop")
        }
        _ if has_setting(objective, name) => None,
        _ => is_objective_setting(name).then(|| objective.name()),
    };
    let is_default = |name: &str, value: &Value| {
        let default =
            table::find(name).map(|row| row.rule.read(name, &Value::Text(row.default.into())));
        default == Some(Ok(value.clone()))
    };
    let changed = given.entries().iter().filter(|(name, value)| !is_default(name, value));
    changed
        .filter_map(|(name, _)| {
            Some(format!("params.{name} has no effect on {}.", unused_by(name)?))
        })
        .collect()
}
