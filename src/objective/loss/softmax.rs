//! Cross-entropy over several classes.

use std::ops::Range;

use async_trait::async_trait;

use super::kernels::Block;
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
        let (mut probabilities, mut row) = (vec![0.0; self.classes], rows.start);
        while row < rows.end {
            let block = Block {
                margins: &margins[row * self.classes..rows.end * self.classes],
                labels: &targets.labels[row..rows.end],
                weights: targets.weights.get(row..rows.end).unwrap_or_default(),
                scale_pos_weight: 1.0,
            };
            row += block.softmax(out, row - rows.start);
            for row in row..rows.end.min(row + 4) {
                probabilities.copy_from_slice(&margins[row * self.classes..][..self.classes]);
                let pairs = pairs(&mut probabilities, targets.labels[row], targets.weight(row));
                out.iter_mut().zip(pairs).for_each(|(out, pair)| out[row - rows.start] = pair);
            }
            row += 4;
        }
        Ok(())
    }
}

/// One row's derivatives, and the twin of the vector kernel. `margins` become probabilities.
pub(super) fn pairs(
    margins: &mut [f32],
    label: f32,
    weight: f32,
) -> impl Iterator<Item = GradientPair> {
    softmax(margins);
    margins.iter().enumerate().map(move |(class, &probability)| GradientPair {
        gradient: (probability - f32::from(class == label as usize)) * weight,
        hessian: (2.0 * probability * (1.0 - probability) * weight).max(TINY),
    })
}
