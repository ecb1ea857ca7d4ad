//! A figure with its uncertainty, from what it would be without each part of the rows.

use serde::Serialize;

/// Of the normal distribution: 2.5% lies above it.
const NORMAL_QUANTILE: f64 = 1.959_964;

/// `low` to `high` is a 95% range.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Estimate {
    pub value: f64,
    pub standard_error: f64,
    pub low: f64,
    pub high: f64,
}

/// The values that a figure can take. Near an end its range is lopsided.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    Any,
    Positive,
    AtMostOne,
    /// From 0 to 1. At either end nothing varies, so the range is that of so many trials.
    Share {
        trials: f64,
    },
}

impl Estimate {
    pub(super) fn new(value: f64, without_each: &[f64], scale: Scale) -> Self {
        let parts = without_each.len() as f64;
        // Measured from the first, so that equal values have no spread at all.
        let distances = without_each.iter().map(|it| it - without_each[0]);
        let mean = distances.clone().sum::<f64>() / parts;
        let squares: f64 = distances.map(|it| (it - mean) * (it - mean)).sum();
        let standard_error =
            if parts > 1.0 { (squares * (parts - 1.0) / parts).sqrt() } else { f64::NAN };
        let quantile = student_quantile(parts - 1.0);
        let reach = quantile * standard_error;
        let around_positive = |value: f64| {
            let factor = libm::exp(reach / value);
            (value / factor, value * factor)
        };
        let (low, high) = match scale {
            Scale::Positive if value > 0.0 => around_positive(value),
            Scale::AtMostOne if value < 1.0 => {
                let (least, most) = around_positive(1.0 - value);
                (1.0 - most, 1.0 - least)
            }
            Scale::Share { trials } if value == 0.0 || value == 1.0 => {
                wilson(value, trials, NORMAL_QUANTILE)
            }
            Scale::Share { .. } if reach > 0.0 => {
                wilson(value, value * (1.0 - value) / (standard_error * standard_error), quantile)
            }
            _ => (value - reach, value + reach),
        };
        Self { value, standard_error, low, high }
    }
}

/// Wilson's range for the share of successes in some trials.
fn wilson(share: f64, trials: f64, quantile: f64) -> (f64, f64) {
    let added = quantile * quantile;
    let middle = (share * trials + added / 2.0) / (trials + added);
    let reach = quantile * (share * (1.0 - share) * trials + added / 4.0).sqrt() / (trials + added);
    ((middle - reach).clamp(0.0, share), (middle + reach).clamp(share, 1.0))
}

/// Student's counterpart of [`NORMAL_QUANTILE`]: from a table, then by its series in 1 / `freedom`.
fn student_quantile(freedom: f64) -> f64 {
    match [f64::NAN, 12.706, 4.303, 3.182, 2.776].get(freedom as usize) {
        Some(&quantile) => quantile,
        None => NORMAL_QUANTILE + (2.3723 + (2.8225 + 2.5558 / freedom) / freedom) / freedom,
    }
}
