//! Rounds gradients so that every sum of them is exact.
//!
//! If all values are multiples of a power of two `step`, and their magnitudes add up to less than
//! `2^53 * step`, then f64 holds every partial sum exactly. The order of additions cannot matter,
//! and neither can threads, pages or histogram subtraction. The step is about `2^-51` of the total,
//! so nearly every f32 gradient is on the grid already.

use bytemuck::cast;
use wide::f32x4;

use super::pair::{GradientPair, Sums};
use crate::error::Result;
use crate::runtime::Job;
use crate::{bail, memory};

/// Inexact sums are taken over blocks of this many rows and then in order, whatever the threads.
pub const BLOCK_ROWS: usize = 1 << 14;

/// Keeps a grid's constants within f32. It is a hundred times the largest f32.
const MAX_MAGNITUDE: f64 = 3e40;

/// One output's gradients for every row, on their grid.
pub struct Gradients {
    pairs: Vec<GradientPair>,
    magnitude: Sums,
    total: Sums,
    may_have_idle_rows: bool,
}

impl Gradients {
    pub async fn new(job: &Job, mut pairs: Vec<GradientPair>) -> Result<Self> {
        let magnitudes = job.map(pairs.chunks(BLOCK_ROWS), |block| Ok(magnitude_of(block))).await?;
        let magnitude: Sums = magnitudes.into_iter().sum();
        if !(0.0..MAX_MAGNITUDE).contains(&(magnitude.gradient() + magnitude.hessian())) {
            bail!(
                Diverged,
                "A gradient is no longer a finite number. Scale the labels or weights down, lower eta, or set max_delta_step."
            );
        }
        let grid = Rounding::for_magnitude(magnitude);
        let blocks =
            job.map(pairs.chunks_mut(BLOCK_ROWS), |block| Ok(grid.round_all(block))).await?;
        let total = blocks.iter().map(|block| block.0).sum();
        Ok(Self { pairs, magnitude, total, may_have_idle_rows: blocks.iter().any(|block| block.1) })
    }

    /// The gradients of some rows, which stay on this grid. Those not kept become idle.
    pub fn select(
        &self,
        count: usize,
        rows: impl Iterator<Item = usize>,
        keeps: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let mut pairs = memory::with_capacity(count)?;
        pairs.extend(rows.map(
            |row| {
                if keeps(row) { self.pairs[row] } else { GradientPair::default() }
            },
        ));
        let total = pairs.iter().copied().map(Sums::from).sum();
        Ok(Self { pairs, magnitude: self.magnitude, total, may_have_idle_rows: true })
    }

    pub fn pairs(&self) -> &[GradientPair] {
        &self.pairs
    }

    /// Hands the buffer back, for the next round.
    pub fn into_pairs(self) -> Vec<GradientPair> {
        self.pairs
    }

    pub fn total(&self) -> Sums {
        self.total
    }

    pub fn may_have_idle_rows(&self) -> bool {
        self.may_have_idle_rows
    }

    /// The sums of the absolute values.
    pub fn magnitude(&self) -> Sums {
        self.magnitude
    }
}

#[inline(never)]
fn magnitude_of(block: &[GradientPair]) -> Sums {
    let absolute = |pair: &GradientPair| Sums::from_lanes(Sums::from(*pair).lanes().abs());
    let (quads, rest) = block.as_chunks::<4>();
    let quad_sum = |[a, b, c, d]: &[GradientPair; 4]| {
        (absolute(a) + absolute(b)) + (absolute(c) + absolute(d))
    };
    quads.iter().map(quad_sum).chain(rest.iter().map(absolute)).sum()
}

/// The constants for two pairs at a time.
#[derive(Clone, Copy)]
struct Rounding {
    /// `2^23` steps. An f32 this large is on the grid, so adding it to a smaller one rounds that.
    shift: f32x4,
    /// One step for hessians, and none for gradients.
    floor: f32x4,
}

impl Rounding {
    fn for_magnitude(magnitude: Sums) -> Self {
        // The total is below 2^51 steps, which leaves room for what rounding adds.
        let steps =
            |total: f64, power: i32| libm::ldexp(1.0, libm::frexp(total).1 - 51 + power) as f32;
        let twice = |gradient, hessian| f32x4::from_array([gradient, hessian, gradient, hessian]);
        Self {
            shift: twice(steps(magnitude.gradient(), 23), steps(magnitude.hessian(), 23)),
            floor: twice(0.0, steps(magnitude.hessian(), 0)),
        }
    }

    /// Returns the sums of the rounded pairs, and whether a hessian may be zero.
    #[inline(never)]
    fn round_all(self, pairs: &mut [GradientPair]) -> (Sums, bool) {
        let (mut total, mut zeros) = (Sums::ZERO, f32x4::ZERO);
        let (twos, rest) = pairs.as_chunks_mut::<2>();
        for two in twos {
            let values = self.round(cast(*two));
            zeros |= values.simd_eq(f32x4::ZERO);
            *two = cast(values);
            total += Sums::from(two[0]) + Sums::from(two[1]);
        }
        for last in rest {
            let values = self.round(cast([*last; 2]));
            zeros |= values.simd_eq(f32x4::ZERO);
            [*last, _] = cast::<_, [GradientPair; 2]>(values);
            total += Sums::from(*last);
        }
        (total, zeros.to_bitmask() & 0b1010 != 0)
    }

    #[inline(always)]
    fn round(self, values: f32x4) -> f32x4 {
        let sizes = values.abs();
        let shift = self.shift & sizes.simd_lt(self.shift);
        // A hessian must not vanish: its row would get a gradient and no weight.
        let floor = self.floor & values.simd_gt(f32x4::ZERO);
        ((sizes + shift) - shift).fast_max(floor) | (values ^ sizes)
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use crate::error::Code;
    use crate::runtime::random::Key;

    fn on_grid(pairs: Vec<GradientPair>) -> Result<Gradients> {
        pollster::block_on(Gradients::new(&Job::native(2), pairs))
    }

    #[test]
    fn sums_do_not_depend_on_their_order() {
        let spread = |key: Key| libm::ldexpf(key.unit() as f32, key.at(0).below(80) as i32 - 40);
        let pair = |row| GradientPair {
            gradient: spread(Key::new(1).at(row)) - spread(Key::new(2).at(row)),
            hessian: spread(Key::new(3).at(row)),
        };
        let raw: Vec<_> = (0..50_000).map(pair).collect();
        let both_ways = |pairs: &[GradientPair]| {
            let sums = pairs.iter().copied().map(Sums::from);
            (sums.clone().sum::<Sums>(), sums.rev().sum::<Sums>())
        };
        let (forward, backward) = both_ways(&raw);
        assert_ne!(forward, backward);
        let gradients = on_grid(raw).unwrap();
        let (forward, backward) = both_ways(gradients.pairs());
        assert_eq!(forward, backward);
        assert!(gradients.pairs().iter().all(|pair| pair.hessian > 0.0));
    }

    #[test]
    fn small_gradients_survive_beside_a_huge_one() {
        let mut pairs = vec![GradientPair { gradient: 0.37, hessian: 1.0 }; 100_000];
        pairs[0].gradient = 1e12;
        assert!((on_grid(pairs).unwrap().pairs()[1].gradient - 0.37).abs() < 3e-4);
    }

    #[test]
    fn a_gradient_that_is_not_finite_is_an_error() {
        for gradient in [f32::NAN, f32::NEG_INFINITY] {
            let error = on_grid(vec![GradientPair { gradient, hessian: 1.0 }]).err().unwrap();
            assert_eq!(error.code, Code::Diverged);
        }
    }
}
