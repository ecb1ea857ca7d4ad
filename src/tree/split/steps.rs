//! The few splits of a column that differ for one node: those that follow its filled bins.

use bytemuck::{cast, cast_ref};
use wide::{i8x16, i32x4};

use super::screen::is_zero;
use crate::runtime::simd::narrow;
use crate::tree::sums::Sums;

/// Bins are told empty or filled this many at a time.
const PACK: usize = 16;

/// The positions at which a node's left child changes, and its sums from there on. Each way to
/// fill them returns the sum of all bins.
#[derive(Default)]
pub(super) struct Steps {
    positions: Vec<u32>,
    lefts: Vec<Sums>,
    count: usize,
}

impl Steps {
    /// A position is the number of bins that go left.
    pub fn through(&mut self, bins: impl ExactSizeIterator<Item = Sums>) -> Sums {
        let (positions, lefts) = self.room_for(bins.len());
        let (mut count, mut left) = (1, Sums::ZERO);
        for (bin, position) in bins.zip(1..).filter(|(bin, _)| !is_zero(bin.lanes())) {
            left += bin;
            (positions[count], lefts[count]) = (position, left);
            count += 1;
        }
        self.end_at(count);
        left
    }

    /// The same, without a look at each empty bin. Deep in a small table's tree, most are.
    #[inline(always)]
    pub fn through_slice(&mut self, bins: &[Sums]) -> Sums {
        let (positions, lefts) = self.room_for(bins.len());
        let (mut count, mut left) = (1, Sums::ZERO);
        for first in (0..bins.len()).step_by(u64::BITS as usize) {
            let block = &bins[first..bins.len().min(first + u64::BITS as usize)];
            let mut filled = filled_bins(block);
            while filled != 0 {
                let at = filled.trailing_zeros() as usize;
                filled &= filled - 1;
                left += block[at];
                (positions[count], lefts[count]) = ((first + at + 1) as u32, left);
                count += 1;
            }
        }
        self.end_at(count);
        left
    }

    /// A position is the one category that goes right.
    pub fn all_but_one(&mut self, bins: &[Sums]) -> Sums {
        let (positions, lefts) = self.room_for(bins.len());
        let present: Sums = bins.iter().copied().sum();
        for (code, &bin) in bins.iter().enumerate() {
            (positions[code], lefts[code]) = (code as u32, present - bin);
        }
        self.end_at(bins.len());
        present
    }

    /// The positions and the sums, two at a time.
    #[inline(always)]
    pub fn pairs(&self) -> (&[[u32; 2]], &[[Sums; 2]]) {
        (self.positions[..self.count].as_chunks().0, self.lefts[..self.count].as_chunks().0)
    }

    /// The first step has no bin on the left.
    #[inline(always)]
    fn room_for(&mut self, bins: usize) -> (&mut [u32], &mut [Sums]) {
        let length = bins + 2;
        if self.positions.len() < length {
            self.positions.resize(length, 0);
            self.lefts.resize(length, Sums::ZERO);
        }
        (self.positions[0], self.lefts[0]) = (0, Sums::ZERO);
        (&mut self.positions[..length], &mut self.lefts[..length])
    }

    /// Completes the last pair with a repeat, which changes no gain.
    #[inline(always)]
    fn end_at(&mut self, count: usize) {
        let last = count.saturating_sub(1);
        (self.positions[count], self.lefts[count]) = (self.positions[last], self.lefts[last]);
        self.count = count.next_multiple_of(2);
    }
}

/// A bit for each of up to 64 bins.
#[inline(always)]
fn filled_bins(bins: &[Sums]) -> u64 {
    let (packs, rest) = bins.as_chunks::<PACK>();
    let mut filled = 0;
    for bin in rest.iter().rev() {
        filled = filled << 1 | u64::from(!is_zero(bin.lanes()));
    }
    for pack in packs.iter().rev() {
        filled = filled << PACK | u64::from(filled_in_pack(pack));
    }
    filled
}

/// Narrowing with saturation leaves only zero as zero, and four rounds leave a byte of each bin.
#[inline(always)]
fn filled_in_pack(bins: &[Sums; PACK]) -> u16 {
    #[inline(always)]
    fn halve(a: i32x4, b: i32x4) -> i32x4 {
        cast(narrow(a, b))
    }
    #[inline(always)]
    fn eighth(&[a, b, c, d, e, f, g, h]: &[i32x4; 8]) -> i32x4 {
        halve(halve(halve(a, b), halve(c, d)), halve(halve(e, f), halve(g, h)))
    }
    let [low, high] = cast_ref::<_, [[i32x4; 8]; 2]>(bins);
    let bytes = i8x16::from_i16x16_saturate(cast([eighth(low), eighth(high)]));
    !(bytes.simd_eq(i8x16::splat(0)).to_bitmask() as u16)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::random::Key;

    #[test]
    fn skipping_empty_bins_by_the_pack_finds_the_plain_steps() {
        let (mut plain, mut quick) = (Steps::default(), Steps::default());
        let values = [0.0, 1.0, -2.0, 0.1, f64::from_bits(1), f64::from_bits(1 << 16)];
        for length in 0..300 {
            let key = Key::new(length as u64);
            let value = |key: Key| values[key.below(values.len())];
            let bin = |key: Key| match key.below(1 + length % 7) {
                0 => Sums::new(value(key.at(0)), value(key.at(1))),
                _ => Sums::ZERO,
            };
            let bins: Vec<Sums> = (0..length).map(|at| bin(key.at(at))).collect();
            assert_eq!(quick.through_slice(&bins), plain.through(bins.iter().copied()));
            assert_eq!(quick.pairs(), plain.pairs());
        }
    }
}
