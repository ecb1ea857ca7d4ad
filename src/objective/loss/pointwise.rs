//! Losses in which each margin answers to one label.

use std::ops::Range;

use async_trait::async_trait;

use super::kernels::Block;
use super::{EPSILON, Objective, TINY, mean_label, weighted};
use crate::error::Result;
use crate::objective::math::{exp, sigmoid};
use crate::objective::{Link, ObjectiveSpec, ObjectiveSpec::*};
use crate::runtime::random::Key;
use crate::table::Targets;
use crate::tree::GradientPair;

pub(super) struct Pointwise {
    spec: ObjectiveSpec,
    outputs: usize,
    scale_pos_weight: f32,
}

impl Pointwise {
    pub fn new(spec: &ObjectiveSpec, targets: &Targets) -> Self {
        let scale_pos_weight = match *spec {
            SquaredError { scale_pos_weight }
            | Logistic { scale_pos_weight }
            | BinaryLogistic { scale_pos_weight }
            | LogitRaw { scale_pos_weight }
            | Gamma { scale_pos_weight } => scale_pos_weight,
            _ => 1.0,
        };
        Self { spec: spec.clone(), outputs: targets.label_count(), scale_pos_weight }
    }

    /// The plain form of every loss, and the twin of the vector kernels.
    pub fn pair(&self, margin: f32, label: f32, weight: f32) -> GradientPair {
        let (gradient, hessian) = match self.spec {
            SquaredLogError => squared_log_error(margin, label),
            Logistic { .. } | BinaryLogistic { .. } | LogitRaw { .. } => {
                let probability = sigmoid(margin);
                (probability - label, (probability * (1.0 - probability)).max(TINY))
            }
            Hinge if (2.0 * label - 1.0) * margin < 1.0 => (1.0 - 2.0 * label, 1.0),
            Hinge => return GradientPair { gradient: 0.0, hessian: f32::MIN_POSITIVE },
            PseudoHuber { slope } => pseudo_huber(margin - label, slope),
            Poisson { max_delta_step } => (exp(margin) - label, exp(margin + max_delta_step)),
            Gamma { .. } => {
                let ratio = label / exp(margin);
                (1.0 - ratio, ratio)
            }
            Tweedie { variance_power } => tweedie(margin, label, variance_power),
            _ => (margin - label, 1.0),
        };
        let scale = if label == 1.0 { self.scale_pos_weight } else { 1.0 };
        weighted(gradient, hessian, weight * scale)
    }

    /// Hands a single output to a vector kernel, if it has one. Returns the rows done.
    fn vectorised(
        &self,
        rows: Range<usize>,
        targets: &Targets,
        margins: &[f32],
        out: &mut [GradientPair],
    ) -> usize {
        let block = Block {
            margins: &margins[rows.clone()],
            labels: &targets.labels[rows.clone()],
            weights: targets.weights.get(rows).unwrap_or_default(),
            scale_pos_weight: self.scale_pos_weight,
        };
        match self.spec {
            SquaredError { .. } => block.squared_error(out),
            Logistic { .. } | BinaryLogistic { .. } | LogitRaw { .. } => block.logistic(out),
            _ => 0,
        }
    }

    fn intercept(&self, output: usize, targets: &Targets) -> f32 {
        let mean = mean_label(targets, output);
        // Counts that are all 0 have no logarithm to start from.
        if mean == 0.0 && self.spec.link() == Link::Exp { EPSILON } else { mean }
    }
}

#[async_trait]
impl Objective for Pointwise {
    fn outputs(&self) -> usize {
        self.outputs
    }

    fn intercepts(&self, targets: &Targets) -> Result<Option<Vec<f32>>> {
        let has_no_closed_form = matches!(self.spec, SquaredLogError | Hinge | PseudoHuber { .. });
        if has_no_closed_form || self.scale_pos_weight != 1.0 {
            return Ok(None);
        }
        Ok(Some((0..self.outputs).map(|output| self.intercept(output, targets)).collect()))
    }

    async fn gradients(
        &self,
        rows: Range<usize>,
        targets: &Targets,
        margins: &[f32],
        _key: Key,
        out: &mut [&mut [GradientPair]],
    ) -> Result<()> {
        let done = match out {
            [only] => self.vectorised(rows.clone(), targets, margins, only),
            _ => 0,
        };
        for (output, pairs) in out.iter_mut().enumerate() {
            for (row, pair) in (rows.start + done..).zip(&mut pairs[done..]) {
                let margin = margins[row * self.outputs + output];
                let label = targets.labels[row * self.outputs + output];
                *pair = self.pair(margin, label, targets.weight(row));
            }
        }
        Ok(())
    }
}

fn squared_log_error(margin: f32, label: f32) -> (f32, f32) {
    let margin = margin.max(-1.0 + EPSILON);
    let (error, shifted) = (libm::log1pf(margin) - libm::log1pf(label), margin + 1.0);
    // XGBoost's floor alone would be far above the true hessian for predictions in the thousands.
    let floor = EPSILON.min(1.0 / (shifted * shifted));
    (error / shifted, ((1.0 - error) / (shifted * shifted)).max(floor))
}

/// In f64, where the square of any f32 error is finite.
fn pseudo_huber(error: f32, slope: f32) -> (f32, f32) {
    let scaled = f64::from(error) / f64::from(slope);
    let square = 1.0 + scaled * scaled;
    let root = square.sqrt();
    ((f64::from(error) / root) as f32, (1.0 / (square * root)) as f32)
}

fn tweedie(margin: f32, label: f32, power: f32) -> (f32, f32) {
    let (falling, rising) = (exp((1.0 - power) * margin), exp((2.0 - power) * margin));
    (rising - label * falling, (2.0 - power) * rising - label * (1.0 - power) * falling)
}
