//! One linear score for each label channel, over all the other prepared columns.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    pub terms: Vec<Term>,
    /// Terms × channels.
    pub weights: Vec<f32>,
    /// By channel: the score of a row whose every term is at its mean.
    pub intercepts: Vec<f32>,
}

/// A prepared column as the score takes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub column: usize,
    pub mean: f32,
    pub deviation: f32,
    /// The range of training. A line is not trusted beyond it.
    pub least: f32,
    pub most: f32,
}

impl Term {
    /// In standard deviations from the mean, which is also where a missing value is put.
    #[inline]
    pub fn standardized(&self, row: &[f32]) -> f32 {
        let value = row[self.column];
        if value.is_nan() {
            0.0
        } else {
            (value.max(self.least).min(self.most) - self.mean) / self.deviation
        }
    }
}

impl Linear {
    pub fn score(&self, row: &[f32], scores: &mut [f32]) {
        scores.copy_from_slice(&self.intercepts);
        for (term, weights) in self.terms.iter().zip(self.weights.chunks_exact(scores.len())) {
            let value = term.standardized(row);
            scores.iter_mut().zip(weights).for_each(|(score, weight)| *score += weight * value);
        }
    }
}
