//! The two losses that most training uses, four rows at a time.
//!
//! Only IEEE operations, unfused, so each lane has the bits of the scalar code in `pointwise`.

use bytemuck::{cast, cast_slice_mut};
use wide::{f32x4, u32x4};

use super::TINY;
use crate::objective::math::{LN_2, LOG2_E, ROUNDER, SERIES, SIGMOID_RANGE};
use crate::tree::GradientPair;

/// Rows of a single output. `weights` may be empty.
pub(super) struct Block<'a> {
    pub margins: &'a [f32],
    pub labels: &'a [f32],
    pub weights: &'a [f32],
    pub scale_pos_weight: f32,
}

impl Block<'_> {
    /// Fills all whole groups of four rows, and returns how many rows that is.
    #[inline(never)]
    pub fn squared_error(&self, out: &mut [GradientPair]) -> usize {
        self.fill(out, |margin, label| (margin - label, f32x4::ONE))
    }

    /// Like [`Self::squared_error`].
    #[inline(never)]
    pub fn logistic(&self, out: &mut [GradientPair]) -> usize {
        self.fill(
            out,
            #[inline(always)]
            |margin, label| {
                let range = f32x4::splat(SIGMOID_RANGE);
                let probability =
                    f32x4::ONE / (exp((-margin).fast_max(-range).fast_min(range)) + 1.0);
                let variance = probability * (f32x4::ONE - probability);
                (probability - label, variance.fast_max(f32x4::splat(TINY)))
            },
        )
    }

    #[inline(always)]
    fn fill(
        &self,
        out: &mut [GradientPair],
        derivatives: impl Fn(f32x4, f32x4) -> (f32x4, f32x4),
    ) -> usize {
        let out: &mut [[f32; 8]] = cast_slice_mut(out.as_chunks_mut::<4>().0);
        let filled = out.len() * 4;
        let rows = lanes(self.margins).zip(lanes(self.labels)).zip(out);
        if self.weights.is_empty() && self.scale_pos_weight == 1.0 {
            for ((margin, label), pairs) in rows {
                let (gradient, hessian) = derivatives(margin, label);
                *pairs = interleave(gradient, hessian);
            }
            return filled;
        }
        let mut weights = lanes(self.weights);
        for ((margin, label), pairs) in rows {
            let (gradient, hessian) = derivatives(margin, label);
            let weight = weights.next().unwrap_or(f32x4::ONE);
            let weight = label.simd_eq(f32x4::ONE).select(weight * self.scale_pos_weight, weight);
            *pairs = interleave(gradient * weight, hessian * weight);
        }
        filled
    }
}

#[inline]
fn lanes(values: &[f32]) -> impl Iterator<Item = f32x4> {
    values.as_chunks::<4>().0.iter().map(|&chunk| f32x4::from(chunk))
}

#[inline]
fn interleave(gradient: f32x4, hessian: f32x4) -> [f32; 8] {
    cast([gradient.interleave_low(hessian), gradient.interleave_high(hessian)])
}

/// `math::exp` for arguments within the sigmoid's range.
#[inline(always)]
fn exp(x: f32x4) -> f32x4 {
    let shifted = x * LOG2_E + ROUNDER;
    let k = shifted - ROUNDER;
    let (high, low) = (x - k * LN_2[0], k * LN_2[1]);
    let r = high - low;
    let series = SERIES[1..].iter().fold(f32x4::splat(SERIES[0]), |sum, &term| sum * r + term);
    let head = high + 1.0;
    let carried = (f32x4::ONE - head) + high;
    let power = head + (carried + (series * (r * r) - low));
    cast(cast::<_, u32x4>(power) + (cast::<_, u32x4>(shifted) << 23u32))
}
