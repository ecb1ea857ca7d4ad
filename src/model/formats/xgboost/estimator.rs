//! What XGBoost's scikit-learn classes do beyond their booster, as far as their files tell.

use crate::model::Model;
use crate::model::formats::document::{Field, Value, json};

const KEY: &str = "scikit_learn";

/// Whether an estimator saved the model, which then predicts with its best round.
pub fn saved(model: &Model) -> bool {
    model.carried.attribute(KEY).is_some()
}

/// The estimator's `missing` argument, which only files before XGBoost 2.0 hold.
pub fn missing(model: &Model) -> Option<f32> {
    let settings = json::parse(model.carried.attribute(KEY)?.as_bytes()).ok()?;
    match *(Field { key: KEY, value: &settings }).optional("missing")?.value {
        Value::Integer(missing) => Some(missing as f32),
        Value::Float(missing) => Some(missing),
        _ => None,
    }
}
