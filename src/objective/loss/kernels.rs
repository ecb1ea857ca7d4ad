//! The three losses that most training uses, four rows at a time.
//!
//! Only IEEE operations, unfused, so each lane has the bits of the scalar code in `pointwise` and
//! `softmax`.

use std::hint::black_box;

use bytemuck::{cast, cast_slice_mut};
use wide::{f32x4, u32x4};

use super::TINY;
use crate::objective::math::{LN_2, LOG2_E, ROUNDER, SERIES, SIGMOID_RANGE};
use crate::tree::GradientPair;

/// `margins` are row-major, and `weights` may be empty.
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
        let constants = Constants::new();
        let Constants { one, range, tiny, .. } = constants;
        self.fill(
            out,
            #[inline(always)]
            |margin, label| {
                let power = constants.exp((-margin).fast_max(-range).fast_min(range));
                let probability = one / (power + one);
                (probability - label, (probability * (one - probability)).fast_max(tiny))
            },
        )
    }

    /// Fills groups of four rows from the first on, up to one whose margins are too far apart for
    /// [`Constants::exp`]. Returns how many rows that is.
    #[inline(never)]
    pub fn softmax(&self, out: &mut [&mut [GradientPair]], first: usize) -> usize {
        let (classes, constants) = (out.len(), Constants::new());
        let Constants { one, range, tiny, .. } = constants;
        let (mut powers, mut weights) = (vec![f32x4::ZERO; classes], lanes(self.weights));
        let mut done = 0;
        for (rows, labels) in self.margins.chunks_exact(4 * classes).zip(lanes(self.labels)) {
            for (class, margins) in powers.iter_mut().enumerate() {
                *margins = f32x4::from_array([0, 1, 2, 3].map(|row| rows[row * classes + class]));
            }
            let largest = powers.iter().fold(powers[0], |most, &margins| most.fast_max(margins));
            if !powers.iter().all(|&margins| (largest - margins).simd_le(range).all()) {
                break;
            }
            let mut totals = [0.0; 4];
            for power in &mut powers {
                *power = constants.exp(*power - largest);
                let parts = totals.iter_mut().zip(power.to_array());
                parts.for_each(|(total, part)| *total += f64::from(part));
            }
            let (total, weight) =
                (f32x4::from_array(totals.map(|it| it as f32)), weights.next().unwrap_or(one));
            for (class, (&power, pairs)) in powers.iter().zip(&mut *out).enumerate() {
                let probability = power / total;
                let gradient = probability - (labels.simd_eq(f32x4::splat(class as f32)) & one);
                let hessian = (probability + probability) * (one - probability) * weight;
                let four: [GradientPair; 4] =
                    cast(interleave(gradient * weight, hessian.fast_max(tiny)));
                pairs[first + done..][..4].copy_from_slice(&four);
            }
            done += 4;
        }
        done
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

#[derive(Clone, Copy)]
struct Constants {
    one: f32x4,
    range: f32x4,
    tiny: f32x4,
    log2_e: f32x4,
    rounder: f32x4,
    ln_2: [f32x4; 2],
    series: [f32x4; SERIES.len()],
}

impl Constants {
    /// Hidden from the compiler. V8 would build each anew, in three instructions, at every use.
    #[inline(always)]
    fn new() -> Self {
        black_box(Self {
            one: f32x4::ONE,
            range: SIGMOID_RANGE.into(),
            tiny: TINY.into(),
            log2_e: LOG2_E.into(),
            rounder: ROUNDER.into(),
            ln_2: LN_2.map(f32x4::splat),
            series: SERIES.map(f32x4::splat),
        })
    }

    /// `math::exp` for arguments within the sigmoid's range.
    #[inline(always)]
    fn exp(&self, x: f32x4) -> f32x4 {
        let shifted = x * self.log2_e + self.rounder;
        let k = shifted - self.rounder;
        let (high, low) = (x - k * self.ln_2[0], k * self.ln_2[1]);
        let r = high - low;
        let series = self.series[1..].iter().fold(self.series[0], |sum, &term| sum * r + term);
        let head = high + self.one;
        let carried = (self.one - head) + high;
        let power = head + (carried + (series * (r * r) - low));
        cast(cast::<_, u32x4>(power) + (cast::<_, u32x4>(shifted) << 23u32))
    }
}
