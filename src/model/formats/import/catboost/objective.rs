//! A model's loss and classes, from the metadata that CatBoost keeps with it.

use serde::Deserialize;
use serde_json::Value;

use crate::bail;
use crate::error::Result;
use crate::model::Model;
use crate::model::formats::import::{invalid, numbered_classes, objective_named, parse_json};
use crate::model::formats::xgboost::repeated;
use crate::model::formats::{Library, Origin};
use crate::objective::{ForeignLink, ObjectiveSpec};
use crate::table::{Class, LabelType};

#[derive(Deserialize)]
struct ClassParams {
    /// Empty where the labels are their own names.
    class_names: Vec<Class>,
    /// By output.
    class_to_label: Vec<f64>,
}

/// A model that has all but its columns, intercepts and trees.
pub fn read(info: &Value, outputs: usize) -> Result<Model> {
    // A sum of models has only its loss, as text.
    let loss = match info["loss_function"].as_str() {
        Some(text) => parse_json(text)?,
        None => info["params"]["loss_function"].clone(),
    };
    let name = loss["type"].as_str().unwrap_or("unknown");
    let classes = info.get("class_params").or(info.get("multiclass_params"));
    let mut objective = objective_of(name, outputs, classes.is_some());
    let settings = [("alpha", "quantile_alpha"), ("variance_power", "tweedie_variance_power")];
    objective.set("quantile_alpha", "0.5");
    for (theirs, ours) in settings {
        if loss["params"][theirs].as_str().is_some_and(|it| objective.set(ours, it).is_none()) {
            bail!(InvalidModel, "its {theirs} is not a number");
        }
    }
    let mut model = Model {
        classes: numbered_classes(&objective, outputs),
        objective,
        base_score: vec![0.0; outputs],
        origin: Some(Origin { library: Library::CatBoost, objective: name.into() }),
        ..Model::default()
    };
    if let Some(classes) = classes.filter(|_| !model.classes.is_empty()) {
        name_classes(&mut model, &ClassParams::deserialize(classes).map_err(invalid)?)?;
    }
    if let Some(text) = info["binclass_probability_threshold"].as_str().filter(|_| outputs == 1) {
        let threshold = text.parse().ok().filter(|it| (0.0..=1.0).contains(it));
        let threshold = threshold.ok_or_else(|| invalid("its threshold is not from 0 to 1"))?;
        model.threshold = model.decision_threshold().map(|_| threshold);
    }
    model.base_score.clear();
    Ok(model)
}

/// It gives what `predict` does, or for a classifier `predict_proba`.
fn objective_of(loss: &str, outputs: usize, has_classes: bool) -> ObjectiveSpec {
    let foreign = |link| ObjectiveSpec::Foreign { link, outputs };
    match loss {
        "Logloss" | "CrossEntropy" | "Focal" | "MultiLogloss" | "MultiCrossEntropy" => {
            objective_named("binary:logistic")
        }
        "MultiClass" => ObjectiveSpec::Softprob { classes: outputs },
        "MultiClassOneVsAll" => foreign(ForeignLink::OneVsAll),
        "Poisson" => objective_named("count:poisson"),
        "Tweedie" => objective_named("reg:tweedie"),
        "RMSEWithUncertainty" => foreign(ForeignLink::MeanAndVariance),
        "MAE" | "MAPE" => objective_named("reg:absoluteerror"),
        // MultiQuantile is not among these, since CatBoost lets its quantiles cross.
        "Quantile" => objective_named("reg:quantileerror"),
        "YetiRank" | "YetiRankPairwise" | "LambdaMart" | "StochasticRank" => {
            objective_named("rank:ndcg")
        }
        "PairLogit" | "PairLogitPairwise" | "QuerySoftMax" | "QueryCrossEntropy"
        | "StochasticFilter" => objective_named("rank:pairwise"),
        // A loss of the user's own.
        _ if has_classes && outputs == 1 => objective_named("binary:logistic"),
        _ if has_classes => ObjectiveSpec::Softprob { classes: outputs },
        _ => ObjectiveSpec::default(),
    }
}

fn name_classes(
    model: &mut Model,
    ClassParams { class_names, class_to_label }: &ClassParams,
) -> Result<()> {
    let damaged = || invalid("its class_params do not name each class once");
    if class_to_label.len() != model.classes.len()
        || !class_to_label.is_sorted_by(|a, b| *a + 1.0 <= *b)
    {
        return Err(damaged());
    }
    for (class, &label) in model.classes.iter_mut().zip(class_to_label) {
        *class = match class_names.is_empty() {
            true => Class::Number(label),
            false => class_names
                .get(label as usize)
                .filter(|_| label >= 0.0)
                .ok_or_else(damaged)?
                .clone(),
        };
    }
    let text =
        |class: &Class| if let Class::Text(text) = class { Some(text.clone()) } else { None };
    let texts = Vec::from_iter(model.classes.iter().filter_map(text));
    model.schema.label_type = match model.classes[0] {
        _ if repeated(&texts).is_some() => return Err(damaged()),
        Class::Boolean(_) => LabelType::Boolean,
        Class::Number(_) => LabelType::Number,
        Class::Text(_) => LabelType::Text(texts),
    };
    Ok(())
}
