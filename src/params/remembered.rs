//! The parameters that a model remembers, and what a later run takes over from them.

use serde_json::{Map, Value as Json};

use super::linear::{self, COORDINATE_DESCENT, SHOTGUN};
use super::resolve::{DART_SETTINGS, EXACT_SETTINGS, is_objective_setting};
use super::table::{PARAMETERS, Parameter};
use super::updaters::{chain, method_of};
use super::value::Value;
use super::{BoosterKind, Checked, FeatureSelector, LinearParams, Params, ProcessType};
use crate::error;
use crate::error::Result;
use crate::objective::ObjectiveSpec;
use crate::table::Schema;

/// By main name, in forms that both XGBoost's Python package and [`super::Given`] take.
pub type Remembered = Map<String, Json>;

/// They shape no tree, or say what one call is to do.
const FORGOTTEN: [&str; 5] = [
    "eval_metric",
    "disable_default_eval_metric",
    "boost_from_average",
    "process_type",
    "refresh_leaf",
];

/// A model holds these itself, and a data set its bins.
const NOT_INHERITED: [&str; 4] = ["objective", "num_class", "base_score", "max_bin"];

/// Their defaults follow the size of the hessians.
pub const IN_HESSIANS: [&str; 2] = ["min_child_weight", "lambda"];

impl Checked {
    /// Fills in what is not set from a model that was trained for `objective`.
    pub fn inherit(&mut self, remembered: &Remembered, objective: &ObjectiveSpec) -> Result<()> {
        let changes_objective = self.objective(objective).name() != objective.name();
        let was_dart = remembered.get("booster").is_some_and(|booster| booster == "dart");
        let has_no_dropout = was_dart && self.has("booster") && !self.is("booster", "dart");
        let was_linear = remembered.get("booster").is_some_and(|booster| booster == "gblinear");
        let has_method = self.has("updater") || (self.has("tree_method") && !was_linear);
        // Left at their defaults, they are free to follow the new rows' weights.
        let are_defaults = IN_HESSIANS
            .iter()
            .all(|&name| remembered.get(name).and_then(Json::as_f64) == Some(1.0));
        let leaves_hist = !self.is_hist_alone() && self.process_type() == ProcessType::Default;
        let stops_mixing = leaves_hist
            || (self.has("multi_strategy") && !self.has_vector_leaves())
            || !self.may_mix_outputs();
        let is_left_behind = |name: &str| match name {
            "max_delta_step" => changes_objective,
            "multi_strategy" => leaves_hist,
            "max_split_outputs" => stops_mixing,
            "tree_method" | "updater" | "default_direction" | "opt_dense_col" => has_method,
            _ if DART_SETTINGS.contains(&name) => has_no_dropout,
            _ if IN_HESSIANS.contains(&name) => are_defaults,
            _ => {
                NOT_INHERITED.contains(&name)
                    || FORGOTTEN.contains(&name)
                    || is_objective_setting(name)
            }
        };
        for Parameter { names, rule, .. } in PARAMETERS {
            let name = names[0];
            if let Some(json) =
                remembered.get(name).filter(|_| !self.has(name) && !is_left_behind(name))
            {
                let value = rule.read(name, &json.into());
                self.set(name, value.map_err(|fault| error!(InvalidModel, "The model's {fault}"))?);
            }
        }
        self.updaters = chain(self)?;
        Ok(())
    }

    /// Everything that shapes the trees, defaults included, so that equal training gives an equal
    /// record. `params` are these, resolved against `schema`. `earlier` is the starting model's.
    pub fn remembered(
        &self,
        params: &Params,
        (schema, max_bin): (&Schema, usize),
        earlier: Option<&Remembered>,
    ) -> Remembered {
        let settings = params.objective.file_block().unwrap_or_default().1;
        let updates = params.process_type == ProcessType::Update;
        let kept = |name: &str| earlier?.get(name).cloned();
        let value_of = |row: &Parameter| -> Option<Json> {
            let name = row.names[0];
            let from_text = |text: &str| row.rule.read(name, &Value::Text(text.into())).ok();
            let value = match name {
                _ if FORGOTTEN.contains(&name) => return None,
                _ if let BoosterKind::Linear(linear) = &params.booster
                    && let Some(json) =
                        self.remembered_of_linear(name, linear, &params.objective) =>
                {
                    return json;
                }
                _ if linear::OWN_SETTINGS.contains(&name) && !self.is_linear() => return None,
                _ if EXACT_SETTINGS.contains(&name) && !self.is_exact() && !updates => return None,
                _ if EXACT_SETTINGS.contains(&name) && updates => return kept(name),
                _ if DART_SETTINGS.contains(&name) && params.booster == BoosterKind::GbTree => {
                    return None;
                }
                "tree_method" | "updater" | "num_parallel_tree" | "max_bin" if updates => {
                    return kept(name);
                }
                "multi_strategy" if !self.has_vector_leaves() => return None,
                "max_split_outputs" if params.tree.max_split_outputs == 0 => return None,
                "base_score" if earlier.is_some() => return kept(name),
                "base_score" => return params.base_score.as_deref().map(one_or_each),
                "objective" => return Some(params.objective.name().into()),
                "seed" => return Some((params.seed as i64).into()),
                "max_bin" => return Some(max_bin.into()),
                "max_delta_step" => return Some(real(params.tree.max_delta_step)),
                "tree_method" => return Some(method_of(&params.updaters).0.into()),
                "updater" => {
                    return (!method_of(&params.updaters).1)
                        .then(|| params.updaters.join(",").into());
                }
                "feature_weights" => return weights(&params.tree.feature_weights, schema),
                "monotone_constraints" => {
                    return monotone(&params.tree.monotone_constraints, schema);
                }
                "interaction_constraints" => {
                    return interaction(&params.tree.interaction_constraints, schema);
                }
                _ if is_objective_setting(name) => {
                    let text = &settings.iter().find(|(key, _)| *key == name)?.1;
                    // The file's way to say that the pair method decides.
                    from_text(text).filter(|_| *text != u32::MAX.to_string())?
                }
                _ => self.given(name).cloned().or_else(|| from_text(row.default))?,
            };
            Some(json_of(&value))
        };
        PARAMETERS.iter().filter_map(|row| Some((row.names[0].into(), value_of(row)?))).collect()
    }

    /// What a linear model records for `name`, where that is not what trees would.
    fn remembered_of_linear(
        &self,
        name: &str,
        linear: &LinearParams,
        objective: &ObjectiveSpec,
    ) -> Option<Option<Json>> {
        // XGBoost's shotgun takes only these selectors, and no `top_k`.
        let is_shotgun =
            matches!(linear.selector, FeatureSelector::Cyclic | FeatureSelector::Shuffle)
                && !self.list("updater").iter().any(|it| it.text() == Some(COORDINATE_DESCENT));
        Some(match name {
            "booster" => Some("gblinear".into()),
            "updater" => Some(if is_shotgun { SHOTGUN } else { COORDINATE_DESCENT }.into()),
            "eta" => Some(real(linear.eta)),
            "lambda" => Some(real(linear.lambda)),
            "top_k" if is_shotgun => None,
            "max_delta_step" if let ObjectiveSpec::Poisson { max_delta_step } = objective => {
                Some(real(*max_delta_step))
            }
            _ if linear::is_setting(name) => return None,
            _ => None,
        })
    }
}

fn json_of(value: &Value) -> Json {
    match value {
        Value::Flag(flag) => (*flag).into(),
        Value::Number(number) if number.fract() == 0.0 && *number <= u32::MAX.into() => {
            (*number as u32).into()
        }
        Value::Number(number) => real(*number as f32),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(json_of).collect(),
        Value::Null | Value::Map(_) => unreachable!("only rules by column give these"),
    }
}

/// By way of its shortest decimal, so that 0.1 comes back as 0.1.
fn real(number: f32) -> Json {
    serde_json::from_str(&number.to_string()).expect("parameters are finite")
}

fn one_or_each(scores: &[f32]) -> Json {
    match scores.iter().all(|&score| score == scores[0]) {
        true => real(scores[0]),
        false => scores.iter().copied().map(real).collect(),
    }
}

/// By name where there are names, which holds whatever the order of later rows' columns.
fn monotone(directions: &[i8], schema: &Schema) -> Option<Json> {
    let constrained =
        schema.columns.iter().zip(directions).filter(|(_, direction)| **direction != 0);
    let by_name: Remembered =
        constrained.map(|(column, &sign)| (column.name.clone(), sign.into())).collect();
    if schema.named && !by_name.is_empty() {
        return Some(by_name.into());
    }
    let signs = Vec::from_iter(directions.iter().map(i8::to_string));
    (!signs.is_empty()).then(|| format!("({})", signs.join(",")).into())
}

fn weights(weights: &[f32], schema: &Schema) -> Option<Json> {
    let (names, numbers) = (schema.columns.iter(), weights.iter().copied().map(real));
    (!weights.is_empty()).then(|| match schema.named {
        true => Json::Object(names.map(|column| column.name.clone()).zip(numbers).collect()),
        false => numbers.collect(),
    })
}

fn interaction(groups: &[Vec<u32>], schema: &Schema) -> Option<Json> {
    let name = |&column: &u32| schema.columns[column as usize].name.as_str();
    (!groups.is_empty()).then(|| match schema.named {
        true => groups.iter().map(|group| Json::from_iter(group.iter().map(name))).collect(),
        false => format!("{groups:?}").into(),
    })
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Flag(*flag),
            Json::Number(number) => Self::Number(number.as_f64().unwrap_or(f64::NAN)),
            Json::String(text) => Self::Text(text.clone()),
            Json::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Json::Object(map) => {
                Self::Map(map.iter().map(|(key, it)| (key.clone(), it.into())).collect())
            }
        }
    }
}
