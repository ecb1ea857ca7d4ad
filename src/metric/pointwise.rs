//! Metrics that are a mean of a loss on each row. Losses are f64, so huge labels do not overflow.

use libm::{lgamma, log, log1p, logf, pow};

use super::Scored;
use crate::error::Result;
use crate::objective::math::argmax;

/// XGBoost's floor under a probability or a rate, and its guard against a gamma label of 0.
const TINY: f32 = 1e-16;
const GAMMA_OFFSET: f64 = 1e-6;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Loss {
    Squared,
    SquaredLog,
    Absolute,
    Relative,
    /// With its slope.
    PseudoHuber(f32),
    /// With the quantile of each output.
    Pinball(Vec<f32>),
    /// With the expectile of each output.
    Expectile(Vec<f32>),
    Log,
    /// With the threshold above which a prediction is positive.
    Error(f32),
    Poisson,
    Gamma,
    GammaDeviance,
    /// With its variance power.
    Tweedie(f32),
    ClassLog,
    ClassError,
    /// `of_classes` where a row's predictions are the probabilities of its one label's classes.
    Brier {
        of_classes: bool,
    },
}

impl Loss {
    pub async fn evaluate(&self, scored: &Scored<'_>) -> Result<f64> {
        let (labels, count) = (&scored.targets.labels, scored.targets.label_count());
        let of_row = |row: usize, predictions: &[f32]| {
            self.of_row(predictions, &labels[row * count..][..count])
        };
        Ok(self.of_mean(scored.row_mean(of_row).await?))
    }

    #[inline]
    pub fn of_row(&self, predictions: &[f32], labels: &[f32]) -> f64 {
        if let [_] = predictions {
            return self.of_output(0, predictions, labels[0]);
        }
        let outputs = match self {
            Self::ClassLog | Self::ClassError | Self::Brier { of_classes: true } => 1,
            _ => predictions.len(),
        };
        let of_output = |output| self.of_output(output, predictions, labels[output % labels.len()]);
        (0..outputs).map(of_output).sum::<f64>() / outputs as f64
    }

    pub fn of_mean(&self, mean: f64) -> f64 {
        if matches!(self, Self::Squared | Self::SquaredLog) { mean.sqrt() } else { mean }
    }

    #[inline]
    fn of_output(&self, output: usize, predictions: &[f32], label: f32) -> f64 {
        let prediction = predictions[output];
        let (p, y) = (f64::from(prediction), f64::from(label));
        match self {
            Self::Squared | Self::Brier { of_classes: false } => square(y - p),
            Self::SquaredLog => square(log1p(y) - log1p(p)),
            Self::Absolute => (y - p).abs(),
            Self::Relative => ((y - p) / y).abs(),
            Self::PseudoHuber(slope) => {
                let slope = f64::from(*slope);
                square(slope) * ((1.0 + square((y - p) / slope)).sqrt() - 1.0)
            }
            Self::Pinball(alphas) => {
                (y - p) * (f64::from(alphas[output % alphas.len()]) - f64::from(y < p))
            }
            Self::Expectile(alphas) => {
                square(y - p) * (f64::from(alphas[output % alphas.len()]) - f64::from(y < p)).abs()
            }
            Self::Log if label == 0.0 || label == 1.0 => {
                surprise(if label == 1.0 { prediction } else { 1.0 - prediction })
            }
            Self::Log => y * surprise(prediction) + (1.0 - y) * surprise(1.0 - prediction),
            Self::Error(threshold) => {
                if prediction > *threshold {
                    1.0 - y
                } else {
                    y
                }
            }
            Self::Poisson => lgamma(y + 1.0) + p - y * log(p.max(TINY.into())),
            Self::Gamma => y / p + log(p),
            Self::GammaDeviance => {
                let ratio = (y + GAMMA_OFFSET) / (p + GAMMA_OFFSET);
                2.0 * (ratio - log(ratio) - 1.0)
            }
            // The limit at a power of 1, less the constant that diverges.
            Self::Tweedie(1.0) => p - y * log(p),
            Self::Tweedie(power) => {
                let power = f64::from(*power);
                pow(p, 1.0 - power) * (p / (2.0 - power) - y / (1.0 - power))
            }
            Self::ClassLog => surprise(predictions[label as usize]),
            Self::ClassError => (argmax(predictions) != label as usize).into(),
            Self::Brier { of_classes: true } => {
                let error = |(class, &p): (usize, &f32)| {
                    square(f64::from(class == label as usize) - f64::from(p))
                };
                let sum: f64 = predictions.iter().enumerate().map(error).sum();
                // Two classes score the same whether they share one margin or have one each.
                if predictions.len() == 2 { sum / 2.0 } else { sum }
            }
        }
    }
}

fn square(value: f64) -> f64 {
    value * value
}

fn surprise(probability: f32) -> f64 {
    (-logf(probability.max(TINY))).into()
}
