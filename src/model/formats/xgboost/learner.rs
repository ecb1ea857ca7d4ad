//! The top of the document: the shape of the model, its objective and its intercepts.

use super::columns::{self, Doubts};
use super::{MAX_COLUMNS, MAX_OUTPUTS, attributes, booster, parameter};
use crate::error::Result;
use crate::model::Model;
use crate::model::formats::document::{Field, Object, Value, json};
use crate::objective::ObjectiveSpec;
use crate::table::Class;

/// The release whose files we write.
const VERSION: [u32; 3] = [3, 2, 0];
const BIAS_KEYS: [&str; 2] = ["ti+", "tj-"];

pub fn read(file: Field, doubts: &mut Doubts) -> Result<Model> {
    // `Booster.__getstate__` wraps the model together with its training parameters.
    let file = file.optional("Model").unwrap_or(file);
    doubts.applies = release(file).is_none_or(|release| release < [3, 4]);
    let learner = file.get("learner")?;
    let shape = learner.get("learner_model_param")?;
    let column_count = shape.get("num_feature")?.count(MAX_COLUMNS)?;
    let targets = shape.optional("num_target").map_or(Ok(1), |count| count.count(MAX_OUTPUTS))?;
    let outputs = shape.get("num_class")?.count(MAX_OUTPUTS)?.max(targets).max(1);

    let objective = read_objective(learner.get("objective")?, outputs)?;
    let mut model = Model {
        base_score: read_base_score(shape.get("base_score")?, &objective, outputs)?,
        classes: numbered_classes(&objective, outputs),
        objective,
        ..Model::default()
    };
    model.carried.position_bias = read_position_bias(learner.get("objective")?)?;
    model.schema = columns::read(learner, column_count)?;
    let recoder = booster::read(learner.get("gradient_booster")?, &mut model)?;
    columns::read_recoder(recoder, &mut model, doubts)?;
    attributes::read(learner.optional("attributes"), &mut model, doubts)?;
    Ok(model)
}

/// Whether wasmboost has saved the model before.
pub fn is_ours(file: Field) -> bool {
    ["learner", "attributes", "wasmboost"].into_iter().try_fold(file, Field::optional).is_some()
}

/// The major and minor version of the XGBoost that wrote the file.
fn release(file: Field) -> Option<[i64; 2]> {
    let version = file.optional("version")?.integers().ok()?.of_length(VERSION.len()).ok()?;
    Some([version.integer(0), version.integer(1)])
}

fn read_objective(field: Field, outputs: usize) -> Result<ObjectiveSpec> {
    let settings = (field.members()?.filter_map(|block| block.members().ok()).flatten())
        .filter_map(|setting| Some((setting.key, setting.text().ok()?)));
    let objective = ObjectiveSpec::from_file(field.get("name")?.text()?, settings)?;
    match objective.class_count() {
        Some(classes) if classes != outputs => {
            Err(field.invalid(&format!("has {classes} classes, but there are {outputs} outputs")))
        }
        _ => Ok(objective),
    }
}

fn read_position_bias(objective: Field) -> Result<Vec<[f32; 2]>> {
    let [Some(drawn), Some(repelled)] = BIAS_KEYS.map(|key| objective.optional(key)) else {
        return Ok(Vec::new());
    };
    let drawn = drawn.floats()?;
    let repelled = repelled.floats()?.of_length(drawn.len())?;
    // XGBoost's estimates can overflow, which leaves its trees sound.
    let factors = |place| [drawn, repelled].map(|it| it.finite(place).unwrap_or(1.0));
    Ok((0..drawn.len()).map(factors).collect())
}

/// Text: a list with a number for each output, or before XGBoost 3.1 one number for all.
fn read_base_score(field: Field, objective: &ObjectiveSpec, outputs: usize) -> Result<Vec<f32>> {
    let text = field.text()?;
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let mut scores = Vec::new();
    for number in list.split(',') {
        let score = number.trim_ascii().parse::<f32>().ok();
        let score = score.filter(|&score| objective.base_margin(score).is_finite());
        scores
            .push(score.ok_or_else(|| field.invalid("is not a number that suits the objective"))?);
    }
    if let [score] = scores[..] {
        scores.resize(outputs, score);
    }
    field.expect_length(scores.len(), outputs).map(|()| scores)
}

/// XGBoost knows classes only as 0, 1, ….
pub fn numbered_classes(objective: &ObjectiveSpec, outputs: usize) -> Vec<Class> {
    let is_binary = objective.is_classifier() && outputs == 1;
    let count = objective.class_count().unwrap_or(if is_binary { 2 } else { 0 });
    (0..count).map(|class| Class::Number(class as f64)).collect()
}

pub fn write(model: &Model) -> Value<'_> {
    let classes = model.objective.class_count();
    let shape = Object::default()
        .put("base_score", Value::text(json::to_string(&Value::floats(&model.base_score))))
        // The intercept is settled, and XGBoost must not estimate another for a model of no rounds.
        .put("boost_from_average", parameter(0))
        .put("num_class", parameter(classes.unwrap_or(0)))
        .put("num_feature", parameter(model.schema.columns.len()))
        .put("num_target", parameter(if classes.is_some() { 1 } else { model.outputs() }))
        .done();
    let learner = Object::default()
        .put("attributes", attributes::write(model))
        .put("feature_names", columns::write_names(&model.schema))
        .put("feature_types", columns::write_types(&model.schema))
        .put("gradient_booster", booster::write(model, columns::write_recoder(model)))
        .put("learner_model_param", shape)
        .put("objective", write_objective(&model.objective, &model.carried.position_bias))
        .done();
    Object::default().put("learner", learner).put("version", Value::counts(&VERSION)).done()
}

fn write_objective(objective: &ObjectiveSpec, bias: &[[f32; 2]]) -> Value<'static> {
    let mut object = Object::default();
    object.put("name", Value::text(objective.name()));
    if let Some((name, settings)) = objective.file_block() {
        let mut block = Object::default();
        for (key, text) in settings {
            block.put(key, Value::text(text));
        }
        object.put(name, block.done());
    }
    if matches!(objective, ObjectiveSpec::Rank(ranking) if ranking.unbiased) {
        for (side, key) in BIAS_KEYS.into_iter().enumerate() {
            object.put(key, Value::floats(&Vec::from_iter(bias.iter().map(|it| it[side]))));
        }
    }
    object.done()
}
