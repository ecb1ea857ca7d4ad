//! Squared error that weighs the two sides of a label differently.
//!
//! The first margin is the lowest expectile. Each other sets the gap to the next, and so moves all
//! the expectiles from its own up.

use std::ops::Range;

use async_trait::async_trait;

use super::{EPSILON, Objective, mean_label, weighted};
use crate::error::Result;
use crate::objective::Link;
use crate::objective::math::sigmoid;
use crate::runtime::random::Key;
use crate::table::Targets;
use crate::tree::GradientPair;

pub(super) struct Expectile {
    /// Ascending.
    pub alphas: Vec<f32>,
}

#[async_trait]
impl Objective for Expectile {
    fn outputs(&self) -> usize {
        self.alphas.len()
    }

    /// As in XGBoost, one Newton step from the mean, which is close to the best constant.
    fn intercepts(&self, targets: &Targets) -> Result<Option<Vec<f32>>> {
        let (mean, mut highest) = (mean_label(targets, 0), f32::MIN);
        let intercept = |&alpha: &f32| {
            let (mut gradient, mut hessian) = (0.0, 0.0);
            for (row, &label) in targets.labels.iter().enumerate() {
                let weight = f64::from(side_weight(mean - label, alpha) * targets.weight(row));
                gradient += weight * f64::from(mean - label);
                hessian += weight;
            }
            highest = highest.max(mean - (gradient / hessian.max(EPSILON.into())) as f32);
            highest
        };
        Ok(Some(self.alphas.iter().map(intercept).collect()))
    }

    async fn gradients(
        &self,
        rows: Range<usize>,
        targets: &Targets,
        margins: &[f32],
        _key: Key,
        out: &mut [&mut [GradientPair]],
    ) -> Result<()> {
        let outputs = self.outputs();
        let margins = &margins[rows.start * outputs..rows.end * outputs];
        let mut predictions = margins.to_vec();
        Link::Gaps.apply(&mut predictions, outputs);
        for (at, row) in rows.enumerate() {
            let (mut gradient, mut hessian) = (0.0, 0.0);
            for output in (0..outputs).rev() {
                let error = predictions[at * outputs + output] - targets.labels[row];
                let weight = side_weight(error, self.alphas[output]);
                gradient += weight * error;
                hessian += weight;
                let slope = if output == 0 { 1.0 } else { sigmoid(margins[at * outputs + output]) };
                out[output][at] =
                    weighted(slope * gradient, slope * slope * hessian, targets.weight(row));
            }
        }
        Ok(())
    }
}

fn side_weight(error: f32, alpha: f32) -> f32 {
    if error >= 0.0 { 1.0 - alpha } else { alpha }
}
