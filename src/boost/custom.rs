//! An objective or a metric that the caller computes.

use async_trait::async_trait;

use crate::error::Result;
use crate::table::Targets;

#[async_trait(?Send)]
pub trait CustomObjective {
    /// The gradients and the hessians, each laid out as the row-major `margins` are.
    async fn derivatives(&self, margins: &[f32], targets: &Targets)
    -> Result<(Vec<f32>, Vec<f32>)>;
}

#[async_trait(?Send)]
pub trait CustomMetric {
    fn name(&self) -> &str;

    fn maximize(&self) -> bool;

    /// `predictions` are margins under a custom objective, as in XGBoost.
    async fn evaluate(&self, predictions: &[f32], targets: &Targets) -> Result<f64>;
}
