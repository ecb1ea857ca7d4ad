//! Leaf weights and split gains.
//!
//! Weights and scores round to f32, as in XGBoost.

use super::constraints::Bounds;
use crate::tree::sums::Sums;
use crate::tree::{Node, Split, TreeParams};

/// Gradient sums up to this power of two, and down to its inverse, can be squared in f32.
const SAFE_EXPONENT: i32 = 40;

pub struct GainScorer<'a> {
    pub params: &'a TreeParams,
    /// A power of two that gradients are multiplied by, and gains by its square. It is 1 unless a
    /// gain would leave the range of f32, and being exact it changes no comparison.
    scale: f64,
    /// Whether weights can be cut short of their optimum, which the plain score assumes they reach.
    pub(super) clips_weights: bool,
}

impl<'a> GainScorer<'a> {
    /// `magnitude` is the sum of the absolute gradients.
    pub fn new(params: &'a TreeParams, magnitude: f64) -> Self {
        let exponent = libm::frexp(magnitude).1;
        let scale =
            if exponent.abs() > SAFE_EXPONENT { libm::ldexp(1.0, 20 - exponent) } else { 1.0 };
        let clips_weights = params.max_delta_step != 0.0 || !params.monotone_constraints.is_empty();
        Self { params, scale, clips_weights }
    }

    /// A node's output, before `eta`.
    #[inline(always)]
    pub fn weight(&self, sums: Sums, bounds: Bounds) -> f32 {
        if sums.hessian() <= 0.0 {
            return bounds.clamp(0.0);
        }
        let best = -self.shrunk_gradient(sums) / self.damped_hessian(sums);
        let most = f64::from(self.params.max_delta_step);
        bounds.clamp((if most == 0.0 { best } else { best.clamp(-most, most) }) as f32)
    }

    pub fn node(&self, split: Option<Split>, (weight, hessian): (f32, f64), is_root: bool) -> Node {
        let value = if split.is_some() { 0.0 } else { weight * self.params.eta };
        // XGBoost's files hold a weight with `eta` applied in leaves below the root.
        let base_weight = if split.is_some() || is_root { weight } else { value };
        Node { split, value, base_weight, cover: (hessian as f32).min(f32::MAX) }
    }

    /// The weight that two children share if their own are against the `direction`. A split of
    /// vector leaves may be so in some outputs.
    pub fn pooled_weight(
        &self,
        [left, right]: [Sums; 2],
        bounds: Bounds,
        direction: i8,
    ) -> Option<f32> {
        let is_against = direction != 0
            && f32::from(direction) * (self.weight(right, bounds) - self.weight(left, bounds))
                < 0.0;
        is_against.then(|| self.weight(Sums::from_lanes((left + right).lanes() * 0.5), bounds))
    }

    /// Twice the loss that the node's weight saves.
    #[inline(always)]
    pub fn score(&self, sums: Sums, bounds: Bounds) -> f32 {
        if sums.hessian() <= 0.0 {
            0.0
        } else if self.clips_weights {
            self.score_at(sums, self.weight(sums, bounds))
        } else {
            let gradient = self.shrunk_gradient(sums) * self.scale;
            (gradient * gradient) as f32 / self.damped_hessian(sums) as f32
        }
    }

    /// The children's scores together, or negative infinity for a split that is not allowed.
    #[inline]
    pub fn children_score(&self, column: u32, bounds: Bounds, left: Sums, right: Sums) -> f32 {
        let least = f64::from(self.params.min_child_weight);
        if left.hessian() < least || right.hessian() < least {
            return f32::NEG_INFINITY;
        }
        if self.pooled_weight([left, right], bounds, self.direction(column)).is_some() {
            return f32::NEG_INFINITY;
        }
        self.score(left, bounds) + self.score(right, bounds)
    }

    /// The column's monotone constraint.
    pub fn direction(&self, column: u32) -> i8 {
        self.params.monotone_constraints.get(column as usize).copied().unwrap_or(0)
    }

    /// Whether any split of the node could leave both children heavy enough.
    pub fn can_split(&self, mean_hessian: f64) -> bool {
        mean_hessian > 0.0 && mean_hessian >= 2.0 * f64::from(self.params.min_child_weight)
    }

    pub fn is_worth_a_split(&self, gain: f32) -> bool {
        let gain = self.unscaled(gain);
        gain > self.params.min_gain && gain >= self.params.gamma.into()
    }

    /// A gain as a model file records it.
    pub fn recorded(&self, gain: f32) -> f32 {
        (self.unscaled(gain) as f32).clamp(f32::MIN, f32::MAX)
    }

    pub fn scaled(&self, gain: f64) -> f32 {
        (gain * self.scale * self.scale) as f32
    }

    pub(super) fn unscaled(&self, score: f32) -> f64 {
        f64::from(score) / (self.scale * self.scale)
    }

    fn score_at(&self, sums: Sums, weight: f32) -> f32 {
        let weight = f64::from(weight);
        let penalty = f64::from(self.params.alpha) * weight.abs();
        self.scaled(
            -2.0 * (sums.gradient() * weight + penalty)
                - self.damped_hessian(sums) * weight * weight,
        )
    }

    #[inline]
    fn shrunk_gradient(&self, sums: Sums) -> f64 {
        let excess = sums.gradient().abs() - f64::from(self.params.alpha);
        if excess > 0.0 { excess.copysign(sums.gradient()) } else { 0.0 }
    }

    #[inline]
    fn damped_hessian(&self, sums: Sums) -> f64 {
        sums.hessian() + f64::from(self.params.lambda)
    }
}
