//! The few splits of a column that differ for one node: those that follow its filled bins.

use super::filled::for_each_filled;
use super::screen::is_zero;
use crate::tree::sums::Sums;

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

    /// The same, without a look at each empty bin.
    #[inline(always)]
    pub fn through_slice(&mut self, bins: &[Sums]) -> Sums {
        let (positions, lefts) = self.room_for(bins.len());
        let (mut count, mut left) = (1, Sums::ZERO);
        for_each_filled(
            bins,
            #[inline(always)]
            |bin, sums| {
                left += sums;
                (positions[count], lefts[count]) = (bin as u32 + 1, left);
                count += 1;
            },
        );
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
