//! What training, cross-validation and tuning are all told.

use super::precision::check_labels;
use super::splits::HoldOut;
use crate::boost::Training;
use crate::error::Result;
use crate::model::Booster;
use crate::params::Value;

const XGBOOST_ETA: f64 = 0.3;

#[derive(Clone)]
pub struct Request {
    pub training: Training,
    /// Rows of the training data to validate on, in place of `training.validation`.
    pub hold_out: Option<HoldOut>,
    /// How many rounds may pass without a better validation score.
    pub patience: Option<usize>,
    /// Counted from the start of the call.
    pub time_limit_ms: Option<f64>,
}

impl From<Training> for Request {
    fn from(training: Training) -> Self {
        Self { training, hold_out: None, patience: None, time_limit_ms: None }
    }
}

impl Request {
    /// Takes over the starting model's parameters, and fixes the seed so that one draw serves the
    /// splits and every booster. Returns the seed, unless the labels cannot be learned under them.
    pub(super) fn settle_params(&mut self) -> Result<u64> {
        let params = &mut self.training.params;
        if let Some(model) = &self.training.model {
            if matches!(model.booster, Booster::Linear { .. }) && !params.has("booster") {
                *params = params.with_values([("booster", Value::Text("gblinear".into()))])?;
            }
            params.inherit(&model.params, &model.objective)?;
        }
        let seed = params.draw_seed()?;
        params.set_seed(seed);
        check_labels(&self.training, XGBOOST_ETA)?;
        Ok(seed)
    }
}
