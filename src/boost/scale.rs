//! Defaults that follow the scale of the weights or labels, where XGBoost's would learn nothing.

use std::borrow::Cow;

use super::view::View;
use crate::error::Result;
use crate::memory;
use crate::objective::{ObjectiveSpec, quantile};
use crate::pages::Dataset;
use crate::params::{Checked, IN_HESSIANS};
use crate::table::Targets;

/// Labels that vary less than this would have their splits stopped by the usual floor on gains.
const SMALL_VARIANCE: f64 = 1e-4;
/// With labels spread wider than this, few rows are where a `huber_slope` of 1 has any curvature.
const WIDE_SPREAD: f32 = 8.0;
/// Huber's usual 1.345 standard deviations, in median absolute deviations.
const SLOPE_IN_SPREADS: f32 = 2.0;
/// A leaf of rows far beyond the slope has almost no hessian, and its Newton step must be capped.
/// Uncapped, 60,000 labels with a spread of 1.6 slopes ended with 15 times the error.
const STEP_IN_SLOPES: f32 = 4.0;
/// Squared log error is concave well above a label, so its start is below nearly all of them.
const LOW_QUANTILE: f32 = 0.01;

/// The sizes that defaults depend on, measured on the training rows.
pub(super) struct Scale<'a> {
    objective: &'a ObjectiveSpec,
    targets: &'a Targets,
    /// Under pseudo-Huber loss, each output's median and median absolute deviation.
    spreads: Vec<(f32, f32)>,
}

impl<'a> Scale<'a> {
    pub fn new(data: &Dataset, view: &'a View, objective: &'a ObjectiveSpec) -> Result<Self> {
        let (targets, mut spreads) = (view.targets(), Vec::new());
        if let ObjectiveSpec::PseudoHuber { .. } = objective {
            let (offsets, outputs) =
                (view.gather(&data.targets().base_margins)?, targets.label_count());
            for output in 0..outputs {
                let residual = |at: usize| targets.labels[at] - offsets.get(at).unwrap_or(&0.0);
                spreads.push(spread(targets, |row| residual(row * outputs + output))?);
            }
        }
        Ok(Self { objective, targets, spreads })
    }

    /// `given`, with the defaults that this scale defeats set. A model that is continued under the
    /// same objective `has_slope` already.
    pub fn defaults<'b>(&self, given: &'b Checked, has_slope: bool) -> Result<Cow<'b, Checked>> {
        let unit = hessian_unit(self.objective, self.targets);
        let mut defaults = Vec::from_iter(
            IN_HESSIANS.map(|name| (name, unit)).into_iter().filter(|_| unit != 1.0),
        );
        let widest = self.spreads.iter().map(|spread| spread.1).fold(0.0, f32::max);
        if widest > 1.0 && !has_slope && !given.has("huber_slope") {
            let slope = (widest > WIDE_SPREAD).then(|| (SLOPE_IN_SPREADS * widest).min(f32::MAX));
            let step = (STEP_IN_SLOPES * slope.unwrap_or(widest)).min(f32::MAX);
            defaults.extend(slope.map(|slope| ("huber_slope", slope.into())));
            defaults.push(("max_delta_step", step.into()));
        }
        defaults.retain(|(name, _)| !given.has(name));
        Ok(if defaults.is_empty() {
            Cow::Borrowed(given)
        } else {
            Cow::Owned(given.with(&defaults)?)
        })
    }

    /// A start in place of XGBoost's `estimate`, one Newton step from 0, if that is far off.
    pub fn better_start(&self, estimate: &[f32]) -> Result<Option<Vec<f32>>> {
        let targets = self.targets;
        match self.objective {
            ObjectiveSpec::PseudoHuber { .. } => {
                let is_far = |(&(median, spread), start): (&(f32, f32), &f32)| {
                    (start - median).abs() > SLOPE_IN_SPREADS * spread.max(1.0)
                };
                let medians = self.spreads.iter().map(|spread| spread.0);
                Ok(self.spreads.iter().zip(estimate).any(is_far).then(|| medians.collect()))
            }
            ObjectiveSpec::SquaredLogError
                if is_too_light(label_curvature(self.objective, targets), targets) =>
            {
                let low = |output: usize| {
                    let label = |row| targets.labels[row * estimate.len() + output];
                    quantile(&mut by_row(targets, label)?, &targets.weights, LOW_QUANTILE)
                };
                (0..estimate.len()).map(low).collect::<Result<_>>().map(Some)
            }
            _ => Ok(None),
        }
    }

    /// A gain is in the weights' unit and, under these losses, in the labels' unit squared.
    pub fn gain_floor_factor(&self) -> f64 {
        use ObjectiveSpec::*;
        let weight = mean_weight(self.objective, self.targets);
        let weight = if is_too_light(weight, self.targets) { weight } else { 1.0 };
        if !matches!(
            self.objective,
            SquaredError { .. }
                | PseudoHuber { .. }
                | SquaredLogError
                | AbsoluteError
                | Quantile { .. }
                | Expectile { .. }
        ) {
            return weight;
        }
        let labels = self.targets.labels.iter().map(|&label| f64::from(label));
        let count = labels.len() as f64;
        let mean = labels.clone().sum::<f64>() / count;
        let variance = labels.map(|label| (label - mean) * (label - mean)).sum::<f64>() / count;
        weight * if variance > 0.0 && variance < SMALL_VARIANCE { variance } else { 1.0 }
    }
}

/// What stands in for a hessian of 1: that itself, unless the weights or labels make all far smaller.
pub(super) fn hessian_unit(objective: &ObjectiveSpec, targets: &Targets) -> f64 {
    let unit = mean_weight(objective, targets) * label_curvature(objective, targets);
    if is_too_light(unit, targets) { unit } else { 1.0 }
}

/// Whether all the rows together count for less than the square root of their number.
fn is_too_light(per_row: f64, targets: &Targets) -> bool {
    per_row * per_row * (targets.rows as f64) < 1.0
}

fn mean_weight(objective: &ObjectiveSpec, targets: &Targets) -> f64 {
    // Ranking makes its weights average 1.
    if targets.weights.is_empty() || matches!(objective, ObjectiveSpec::Rank(_)) {
        return 1.0;
    }
    targets.weights.iter().copied().map(f64::from).sum::<f64>() / targets.rows as f64
}

/// The hessian of squared log error falls with the square of a typical label.
fn label_curvature(objective: &ObjectiveSpec, targets: &Targets) -> f64 {
    if *objective != ObjectiveSpec::SquaredLogError {
        return 1.0;
    }
    let logs: f64 =
        targets.labels.iter().map(|&label| f64::from(libm::log1pf(label.max(0.0)))).sum();
    libm::exp(-2.0 * logs / targets.labels.len().max(1) as f64)
}

/// The median, and the median distance from it of the values that differ from it.
fn spread(targets: &Targets, value: impl Fn(usize) -> f32) -> Result<(f32, f32)> {
    let median = quantile(&mut by_row(targets, &value)?, &targets.weights, 0.5)?;
    let mut distances = by_row(targets, |row| (value(row) - median).abs())?;
    distances.retain(|&distance| distance > 0.0);
    Ok((median, quantile(&mut distances, &[], 0.5)?.max(0.0)))
}

fn by_row(targets: &Targets, value: impl Fn(usize) -> f32) -> Result<Vec<f32>> {
    let mut values = memory::with_capacity(targets.rows)?;
    values.extend((0..targets.rows).map(value));
    Ok(values)
}
