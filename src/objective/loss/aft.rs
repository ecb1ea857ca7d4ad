//! Accelerated failure time: ln(time) = margin + scale × noise, with time known within bounds.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::ops::Range;

use async_trait::async_trait;

use libm::{erfc, exp, expm1, log};

use super::{Objective, TINY, row_blocks, weighted};
use crate::bail;
use crate::error::Result;
use crate::objective::Distribution;
use crate::runtime::random::Key;
use crate::setting::Setting;
use crate::table::Targets;
use crate::tree::GradientPair;

/// XGBoost's bound on both derivatives, and its floor under a likelihood.
const LARGEST_DERIVATIVE: f64 = 15.0;
const LEAST_LIKELIHOOD: f64 = 1e-12;
/// A censored row costs as much as about this many rows of a simpler loss.
const ROW_COST: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aft {
    noise: Distribution,
    scale: f64,
}

pub fn check_bounds(targets: &Targets) -> Result<()> {
    if targets.label_lower.is_empty() || targets.label_upper.is_empty() {
        bail!(
            InvalidData,
            "survival:aft needs the {} and {} options.",
            Setting::LabelLower,
            Setting::LabelUpper
        );
    }
    for (&lower, &upper) in targets.label_lower.iter().zip(&targets.label_upper) {
        if !(lower <= upper && lower < f32::INFINITY && upper > 0.0) {
            let (lower, upper) = (lower, upper);
            bail!(
                InvalidData,
                "A row's survival time is bounded by {lower} and {upper}. {} must be \
                 finite and at most {}, which must be above 0.",
                Setting::LabelLower,
                Setting::LabelUpper
            );
        }
    }
    Ok(())
}

impl Aft {
    pub fn new(noise: Distribution, scale: f32) -> Self {
        Self { noise, scale: scale.into() }
    }

    /// The negative log-likelihood of one row.
    pub fn loss(&self, margin: f32, lower: f32, upper: f32) -> f64 {
        let [low, high] = self.standardised(margin, lower, upper);
        let likelihood = if lower == upper {
            self.noise.density(low) / (self.scale * f64::from(lower))
        } else {
            self.noise.mass(low, high)
        };
        -log(likelihood.max(LEAST_LIKELIHOOD))
    }

    fn derivatives(&self, margin: f32, lower: f32, upper: f32) -> (f32, f32) {
        let [low, high] = self.standardised(margin, lower, upper);
        let censored = (lower != upper).then(|| self.noise.interval_shape(low, high)).flatten();
        // An interval too far out to hold any mass acts as its nearer bound does.
        let nearer = if low > 0.0 { low } else { high };
        let (slope, curvature) = censored.unwrap_or_else(|| self.noise.point_shape(nearer));
        let gradient = (slope / self.scale).clamp(-LARGEST_DERIVATIVE, LARGEST_DERIVATIVE);
        let hessian = curvature / (self.scale * self.scale);
        (gradient as f32, hessian.clamp(TINY.into(), LARGEST_DERIVATIVE) as f32)
    }

    /// The noise that would put the time at each bound. An open end is infinite.
    fn standardised(&self, margin: f32, lower: f32, upper: f32) -> [f64; 2] {
        [lower.max(0.0), upper].map(|time| (log(time.into()) - f64::from(margin)) / self.scale)
    }
}

impl Distribution {
    fn density(self, z: f64) -> f64 {
        match self {
            _ if z.is_infinite() => 0.0,
            Self::Normal => exp(-0.5 * z * z) / TAU.sqrt(),
            Self::Logistic => {
                let tail = exp(-z.abs());
                tail / ((1.0 + tail) * (1.0 + tail))
            }
            Self::Extreme => exp(z - exp(z)),
        }
    }

    fn below(self, z: f64) -> f64 {
        match self {
            Self::Normal => 0.5 * erfc(-z * FRAC_1_SQRT_2),
            Self::Logistic => 1.0 / (1.0 + exp(-z)),
            Self::Extreme => -expm1(-exp(z)),
        }
    }

    fn above(self, z: f64) -> f64 {
        if self == Self::Extreme { exp(-exp(z)) } else { self.below(-z) }
    }

    /// The probability of an interval, from the tail in which the difference does not cancel.
    fn mass(self, low: f64, high: f64) -> f64 {
        if low > 0.0 {
            self.above(low) - self.above(high)
        } else {
            self.below(high) - self.below(low)
        }
    }

    /// The first derivative of the log density, and minus the second.
    fn point_shape(self, z: f64) -> (f64, f64) {
        match self {
            Self::Normal => (-z, 1.0),
            Self::Logistic => (1.0 - 2.0 * self.below(z), 2.0 * self.density(z)),
            Self::Extreme => (1.0 - exp(z), exp(z)),
        }
    }

    /// The same for the log probability of an interval, unless that underflows.
    fn interval_shape(self, low: f64, high: f64) -> Option<(f64, f64)> {
        let mass = self.mass(low, high);
        let [low, high] = [low, high].map(|z| match self.density(z) {
            0.0 => (0.0, 0.0),
            density => (density / mass, density / mass * self.point_shape(z).0),
        });
        let slope = high.0 - low.0;
        mass.is_normal().then_some((slope, slope * slope - (high.1 - low.1)))
    }
}

#[async_trait]
impl Objective for Aft {
    fn intercepts(&self, _targets: &Targets) -> Result<Option<Vec<f32>>> {
        Ok(Some(vec![0.5]))
    }

    fn blocks(&self, targets: &Targets) -> Vec<Range<usize>> {
        row_blocks(targets.rows, ROW_COST)
    }

    async fn gradients(
        &self,
        rows: Range<usize>,
        targets: &Targets,
        margins: &[f32],
        _key: Key,
        out: &mut [&mut [GradientPair]],
    ) -> Result<()> {
        for (row, pair) in rows.zip(out[0].iter_mut()) {
            let (lower, upper) = (targets.label_lower[row], targets.label_upper[row]);
            let (gradient, hessian) = self.derivatives(margins[row], lower, upper);
            *pair = weighted(gradient, hessian, targets.weight(row));
        }
        Ok(())
    }
}
