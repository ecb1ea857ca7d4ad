//! The quantile of some labels, for intercepts.

use super::order;
use crate::error::Result;

/// The `alpha` quantile of `values`, which may be reordered; NaN if there are none.
///
/// As in XGBoost, it interpolates only when `weights` is empty.
pub fn quantile(values: &mut [f32], weights: &[f32], alpha: f32) -> Result<f32> {
    if values.is_empty() {
        return Ok(f32::NAN);
    }
    if weights.is_empty() {
        return Ok(interpolated(values, alpha.into()));
    }
    let total: f64 = weights.iter().copied().map(f64::from).sum();
    // Compared in f32, so that a tenth of ten equal weights is one of them and not a little more.
    let target = (total * f64::from(alpha)) as f32;
    let (mut passed, mut row) = (0.0, 0);
    for entry in order::ascending(values.iter().copied())? {
        row = order::row(entry);
        passed += f64::from(weights[row]);
        if passed as f32 >= target {
            break;
        }
    }
    Ok(values[row])
}

fn interpolated(values: &mut [f32], alpha: f64) -> f32 {
    let count = values.len() as f64;
    let position = (alpha * (count + 1.0)).clamp(1.0, count) - 1.0;
    let index = position as usize;
    let (_, &mut below, higher) = values.select_nth_unstable_by(index, f32::total_cmp);
    let above = higher.iter().copied().min_by(f32::total_cmp).unwrap_or(below);
    (f64::from(below) + (position - index as f64) * (f64::from(above) - f64::from(below))) as f32
}
