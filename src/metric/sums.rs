//! Metrics that are a function of a few sums over rows.

use super::pointwise::Loss;
use super::{Parts, Scored};
use crate::error::Result;
use crate::memory;

pub(super) trait Formula {
    /// How many sums there are.
    fn width(&self) -> usize;

    fn add(&self, row: usize, predictions: &[f32], weight: f64, sums: &mut [f64]);

    fn value(&self, sums: &[f64]) -> f64;
}

impl Scored<'_> {
    /// The formula's sums for each part, in a row. Rows are added in their order.
    pub async fn sums(&self, formula: &dyn Formula, parts: &Parts) -> Result<Vec<f64>> {
        let (width, predict) = (formula.width(), self.predictor());
        let mut sums = memory::filled(0.0, memory::cells(parts.count(), width)?)?;
        for rows in self.row_blocks() {
            let predictions = predict(rows.clone())?;
            for (row, predictions) in rows.zip(predictions.chunks_exact(self.outputs)) {
                let sums = &mut sums[parts.of(row) * width..][..width];
                formula.add(row, predictions, self.targets.weight(row).into(), sums);
            }
            self.job.tick().await?;
        }
        Ok(sums)
    }
}

pub(super) struct MeanLoss<'a> {
    pub loss: &'a Loss,
    pub labels: &'a [f32],
    pub label_count: usize,
}

impl Formula for MeanLoss<'_> {
    fn width(&self) -> usize {
        2
    }

    fn add(&self, row: usize, predictions: &[f32], weight: f64, sums: &mut [f64]) {
        let labels = &self.labels[row * self.label_count..][..self.label_count];
        sums[0] += weight;
        sums[1] += weight * self.loss.of_row(predictions, labels);
    }

    fn value(&self, sums: &[f64]) -> f64 {
        self.loss.of_mean(sums[1] / sums[0])
    }
}

/// R², averaged over the outputs. Its sums are the weight of all rows, then for each output the
/// labels, their squares and the squared errors.
pub(super) struct Explained<'a> {
    pub labels: &'a [f32],
    pub outputs: usize,
}

impl Formula for Explained<'_> {
    fn width(&self) -> usize {
        1 + 3 * self.outputs
    }

    fn add(&self, row: usize, predictions: &[f32], weight: f64, sums: &mut [f64]) {
        sums[0] += weight;
        for (output, sums) in sums[1..].chunks_exact_mut(3).enumerate() {
            let label = f64::from(self.labels[row * self.outputs + output]);
            // Measured from the first row's, so that a large mean does not swallow the variance.
            let distance = label - f64::from(self.labels[output]);
            let error = label - f64::from(predictions[output]);
            sums[0] += weight * distance;
            sums[1] += weight * distance * distance;
            sums[2] += weight * error * error;
        }
    }

    fn value(&self, sums: &[f64]) -> f64 {
        let of_output = |own: &[f64]| {
            let spread = own[1] - own[0] * own[0] / sums[0];
            if spread > 0.0 { 1.0 - own[2] / spread } else { f64::NAN }
        };
        sums[1..].chunks_exact(3).map(of_output).sum::<f64>() / self.outputs as f64
    }
}
