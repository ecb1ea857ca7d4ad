//! Cross-entropy over several classes.

use std::ops::Range;

use async_trait::async_trait;

use super::{EPSILON, Objective, TINY};
use crate::error::Result;
use crate::objective::math::softmax;
use crate::runtime::random::Key;
use crate::table::Targets;
use crate::tree::GradientPair;

pub(super) struct Softmax {
    pub classes: usize,
}

#[async_trait]
impl Objective for Softmax {
    fn outputs(&self) -> usize {
        self.classes
    }

    /// The logarithm of each class's share, centred on 0.
    fn intercepts(&self, targets: &Targets) -> Result<Option<Vec<f32>>> {
        let mut weights = vec![0.0; self.classes];
        for (row, &label) in targets.labels.iter().enumerate() {
            weights[label as usize] += f64::from(targets.weight(row));
        }
        let total: f64 = weights.iter().sum();
        let log_share = |weight: &f64| libm::log(weight / total + f64::from(EPSILON));
        let centre = weights.iter().map(log_share).sum::<f64>() / self.classes as f64;
        Ok(Some(weights.iter().map(|weight| (log_share(weight) - centre) as f32).collect()))
    }

    async fn gradients(
        &self,
        rows: Range<usize>,
        targets: &Targets,
        margins: &[f32],
        _key: Key,
        out: &mut [&mut [GradientPair]],
    ) -> Result<()> {
        let mut probabilities = vec![0.0; self.classes];
        for (offset, row) in rows.enumerate() {
            probabilities.copy_from_slice(&margins[row * self.classes..][..self.classes]);
            softmax(&mut probabilities);
            let (label, weight) = (targets.labels[row] as usize, targets.weight(row));
            for (class, (&probability, pairs)) in probabilities.iter().zip(&mut *out).enumerate() {
                pairs[offset] = GradientPair {
                    gradient: (probability - f32::from(class == label)) * weight,
                    hessian: (2.0 * probability * (1.0 - probability) * weight).max(TINY),
                };
            }
        }
        Ok(())
    }
}
