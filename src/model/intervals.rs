//! Conformal ranges round a prediction, which widen where the model is less sure.

use super::Model;
use crate::error;
use crate::error::Result;
use crate::objective::ObjectiveSpec;
use crate::setting::Setting;

#[derive(Clone, Debug, PartialEq)]
pub struct Intervals {
    /// Predicts the size of a row's error from the same prepared columns. It is always positive.
    pub spread: Box<Model>,
    /// Ascending: evenly spaced order statistics, from the least to the greatest, of held-out rows'
    /// label less prediction, over their spread.
    pub residuals: Vec<f32>,
    /// How many rows those stand for.
    pub rows: usize,
}

impl Model {
    pub fn checked_intervals(&self) -> Result<&Intervals> {
        self.intervals.as_ref().ok_or_else(|| {
            error!(
                Unsupported,
                "This model has no ranges. {} gives them to a regression of one label on enough rows, and they last until its trees change.",
                Setting::AutoTrain
            )
        })
    }

    /// A row's lower and upper end, by [`Intervals::bounds`] and within what a label can be.
    pub fn range(&self, prediction: f32, spread: f32, bounds: [f32; 2]) -> [f32; 2] {
        use ObjectiveSpec::{Gamma, Logistic, Poisson, SquaredLogError, Tweedie};
        let (least, most) = match self.objective {
            Poisson { .. } | Tweedie { .. } | Gamma { .. } => (0.0, f32::INFINITY),
            Logistic { .. } => (0.0, 1.0),
            SquaredLogError => (-1.0, f32::INFINITY),
            _ => (f32::NEG_INFINITY, f32::INFINITY),
        };
        bounds.map(|times| (prediction + times * spread).max(least).min(most))
    }
}

impl Intervals {
    const MOST_KEPT: usize = 401;

    pub fn new(spread: Model, mut residuals: Vec<f32>) -> Self {
        residuals.sort_unstable_by(f32::total_cmp);
        let (rows, kept) = (residuals.len(), residuals.len().min(Self::MOST_KEPT));
        let rank = |at: usize| (at as u64 * (rows as u64 - 1) / (kept as u64 - 1).max(1)) as usize;
        let residuals = (0..kept).map(|at| residuals[rank(at)]).collect();
        Self { spread: Box::new(spread), residuals, rows }
    }

    /// The multiples of a row's spread that bound this share of new rows, with as many on each side.
    pub fn bounds(&self, coverage: f64) -> [f32; 2] {
        let last = (self.residuals.len() - 1) as f64;
        // A new row is as likely to fall in any of the gaps round and between the held-out ones.
        let at = |share: f64| {
            let rank = share * (self.rows as f64 + 1.0) - 1.0;
            let place = (rank / (self.rows as f64 - 1.0).max(1.0) * last).clamp(0.0, last);
            let (below, above) =
                (self.residuals[place.floor() as usize], self.residuals[place.ceil() as usize]);
            below + (above - below) * place.fract() as f32
        };
        [at((1.0 - coverage) / 2.0), at((1.0 + coverage) / 2.0)]
    }
}
