//! What one node gains by a split, in f64 and for two splits at a time.

use wide::f64x2;

use super::Search;
use crate::tree::sums::Sums;

/// The left child's sums under two splits.
#[derive(Clone, Copy)]
pub(super) struct Lefts {
    gradients: f64x2,
    hessians: f64x2,
}

impl Lefts {
    #[inline(always)]
    pub fn of([a, b]: [Sums; 2]) -> Self {
        Self {
            gradients: f64x2::from_array([a.gradient(), b.gradient()]),
            hessians: f64x2::from_array([a.hessian(), b.hessian()]),
        }
    }
}

/// A node's constants. Gains are unscaled, and 0 for a split that the node would not take.
pub struct NodeGain {
    pub(super) total: Sums,
    /// Whether [`Self::unclipped`] applies.
    pub(super) is_unclipped: bool,
    lambda: f64,
    alpha: f64,
    least_hessian: f64,
    least_gain: f64,
    /// The range of the children's weights.
    weights: [f64; 2],
    /// The score of the node left whole.
    score: f64,
    /// Both children's hessians, each with lambda, and the gradient over that.
    damped: f64,
    mean: f64,
}

impl NodeGain {
    pub fn new(search: &Search) -> Self {
        let (params, total) = (search.scorer.params, search.total);
        let most = if params.max_delta_step == 0.0 { f32::INFINITY } else { params.max_delta_step };
        let weights = [-most, most].map(|weight| f64::from(search.bounds.clamp(weight)));
        let damped = total.hessian() + 2.0 * f64::from(params.lambda);
        let mut node = Self {
            total,
            is_unclipped: params.alpha == 0.0 && weights.iter().all(|end| end.is_infinite()),
            lambda: params.lambda.into(),
            alpha: params.alpha.into(),
            least_hessian: f64::from(params.min_child_weight).max(f64::MIN_POSITIVE),
            least_gain: params.min_gain.next_up().max(params.gamma.into()),
            weights,
            score: 0.0,
            damped,
            mean: total.gradient() / damped,
        };
        let whole = Lefts::of([total; 2]);
        node.score = node.weight_and_score(whole.gradients, whole.hessians).1.to_array()[0];
        node
    }

    /// The gain of one split, exactly as a scan counted it.
    pub fn of(&self, left: Sums, direction: i8) -> f64 {
        let lefts = Lefts::of([left; 2]);
        let gains = match self.is_unclipped && direction == 0 {
            true => self.unclipped(lefts),
            false => self.clipped(lefts, direction),
        };
        gains.to_array()[0]
    }

    /// With `a` and `b` the children's hessians plus lambda, their scores add up to
    /// `G * mean + (g - mean * a)² * (a + b) / (a * b)` for the left gradient `g`: one division.
    #[inline(always)]
    pub(super) fn unclipped(&self, left: Lefts) -> f64x2 {
        let right_hessians = self.total.hessian() - left.hessians;
        let (a, b) = (left.hessians + self.lambda, right_hessians + self.lambda);
        let distance = left.gradients - a * self.mean;
        let gains = distance * distance * self.damped / (a * b)
            + (self.total.gradient() * self.mean - self.score);
        self.if_taken(gains, left.hessians.fast_min(right_hessians))
    }

    /// The general case, under the column's monotone constraint.
    #[inline(always)]
    pub(super) fn clipped(&self, left: Lefts, direction: i8) -> f64x2 {
        let right_hessians = self.total.hessian() - left.hessians;
        let (left_weight, left_score) = self.weight_and_score(left.gradients, left.hessians);
        let (right_weight, right_score) =
            self.weight_and_score(self.total.gradient() - left.gradients, right_hessians);
        let in_order = ((right_weight - left_weight) * f64::from(direction)).simd_ge(f64x2::ZERO);
        let gains = left_score + right_score - self.score;
        self.if_taken(gains, left.hessians.fast_min(right_hessians)) & in_order
    }

    #[inline(always)]
    fn weight_and_score(&self, gradients: f64x2, hessians: f64x2) -> (f64x2, f64x2) {
        let [lowest, highest] = [f64x2::splat(self.weights[0]), f64x2::splat(self.weights[1])];
        let (alpha, damped) = (f64x2::splat(self.alpha), hessians + self.lambda);
        let pull = gradients.fast_max(-alpha).fast_min(alpha) - gradients;
        let weight = (pull / damped).fast_max(lowest).fast_min(highest);
        let linear = gradients * weight + alpha * weight.abs();
        (weight, -(linear + linear + damped * weight * weight))
    }

    #[inline(always)]
    fn if_taken(&self, gains: f64x2, lighter_hessians: f64x2) -> f64x2 {
        gains
            & gains.simd_ge(f64x2::splat(self.least_gain))
            & lighter_hessians.simd_ge(f64x2::splat(self.least_hessian))
    }
}
