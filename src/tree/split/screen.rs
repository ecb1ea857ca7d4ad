//! Rules out blocks of thresholds that cannot reach a score, without a division.
//!
//! Take a child's sums `(g, h)` less half of the node's `(G, H)`, and let `c = H + 2 * lambda`.
//! The children's scores add up to `G² / c + (g - h * G / c)² * c / (c² / 4 - h²)`, whichever child
//! it is, and alpha can only lower that. So they reach `G² / c + n * c` only if
//!
//! ```text
//! (g - h * G / c)² + n * h²  >=  n * c² / 4
//! ```

use wide::f64x2;

use super::Search;
use crate::tree::sums::Sums;

pub(super) const BLOCK: usize = 8;

/// Covers the rounding of that test, which tells little where a child has next to no weight.
const SLACK: f64 = 1e-11;

/// The sums of the bins passed from below and from above, less half of the node's. That is exact.
#[derive(Clone, Copy)]
pub(super) struct Ends([Sums; 2]);

impl Ends {
    pub fn new(total: Sums) -> Self {
        Self([Sums::ZERO - half(total); 2])
    }

    pub fn passed(self, total: Sums) -> [Sums; 2] {
        self.0.map(|end| end + half(total))
    }

    /// Passes a bin at each end, and returns both ends' `g` and both ends' `h`.
    #[inline(always)]
    pub fn step(&mut self, low: Sums, high: Sums) -> (f64x2, f64x2) {
        self.0 = [self.0[0] + low, self.0[1] + high];
        let [a, b] = self.0;
        (
            f64x2::from_array([a.gradient(), b.gradient()]),
            f64x2::from_array([a.hessian(), b.hessian()]),
        )
    }
}

#[inline(always)]
fn half(sums: Sums) -> Sums {
    Sums::from_lanes(sums.lanes() * 0.5)
}

pub(super) struct Screen {
    c: f64,
    /// `G² / c`.
    base: f64,
    /// `G / c`.
    mean: f64x2,
    n: f64x2,
    limit: f64x2,
}

impl Screen {
    #[inline(always)]
    pub fn new(search: &Search, score: f64) -> Self {
        let c = search.total.hessian() + 2.0 * f64::from(search.scorer.params.lambda);
        let (mean, zero) = (search.total.gradient() / c, f64x2::ZERO);
        let base = mean * search.total.gradient();
        let mut screen = Self { c, base, mean: f64x2::splat(mean), n: zero, limit: zero };
        screen.raise_to(score);
        screen
    }

    #[inline(always)]
    pub fn raise_to(&mut self, score: f64) {
        self.n = f64x2::splat((score - self.base) / self.c).fast_max(f64x2::ZERO);
        self.limit = self.n * (self.c * self.c / 4.0 * (1.0 - SLACK));
    }

    /// Passes a block at each end, and tells whether a threshold in either might reach the score.
    #[inline(always)]
    pub fn passes(&self, ends: &mut Ends, lower: &[Sums; BLOCK], upper: &[Sums; BLOCK]) -> bool {
        let mut highest = f64x2::ZERO;
        for at in 0..BLOCK {
            let (g, h) = ends.step(lower[at], upper[BLOCK - 1 - at]);
            let distance = g - h * self.mean;
            highest = highest.fast_max(distance * distance + h * h * self.n);
        }
        !is_zero(highest.simd_ge(self.limit))
    }
}

/// An empty cell is positive zero, since exact sums that cancel never give negative zero.
#[inline(always)]
pub(super) fn is_zero(lanes: f64x2) -> bool {
    #[cfg(target_feature = "simd128")]
    return !std::arch::wasm32::v128_any_true(bytemuck::cast(lanes));
    #[cfg(not(target_feature = "simd128"))]
    return bytemuck::cast::<f64x2, u128>(lanes) == 0;
}
