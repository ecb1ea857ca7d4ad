//! A mergeable weighted quantile sketch of one column.
//!
//! Values are sorted a block at a time and carried up levels like the digits of a binary counter.
//! Each level holds at most `capacity` points and adds at most `1 / (2 * capacity)` to the rank
//! error. The result depends only on the order of the values, not on how they were handed over.

use super::summary::{Point, Summary};
use crate::runtime::radix::{from_ordered_bits, is_nan_key, ordered_bits, sort_by_key};

const POINTS_PER_BIN: usize = 4;
const MIN_CAPACITY: usize = 1024;
/// Longer blocks mean fewer merges. They are as long as all columns' together allow, within these
/// multiples of the capacity.
const BLOCK_TO_CAPACITY: (usize, usize) = (4, 16);
const TABLE_BLOCK_VALUES: usize = 1 << 22;

#[derive(Clone, Debug)]
pub struct Sketch {
    capacity: usize,
    block_values: usize,
    keys: Vec<u32>,
    /// One for each key, or empty in a column without weights.
    weights: Vec<f32>,
    levels: Vec<Option<Summary>>,
    /// The least and the greatest of the blocks that were carried, since thinning may drop them.
    extreme_keys: (u32, u32),
}

impl Sketch {
    /// For one of that many columns.
    pub fn new(max_bin: usize, columns: usize) -> Self {
        let capacity = (max_bin * POINTS_PER_BIN).max(MIN_CAPACITY);
        let fitting = TABLE_BLOCK_VALUES / capacity / columns.max(1);
        let block_values =
            capacity << fitting.clamp(BLOCK_TO_CAPACITY.0, BLOCK_TO_CAPACITY.1).ilog2();
        Self {
            capacity,
            block_values,
            keys: Vec::new(),
            weights: Vec::new(),
            levels: Vec::new(),
            extreme_keys: (u32::MAX, 0),
        }
    }

    /// Either every value of a sketch has a weight, above zero, or none has.
    #[inline]
    pub fn push(&mut self, value: f32, weight: Option<f32>) {
        self.keys.push(ordered_bits(value));
        self.weights.extend(weight);
        if self.keys.len() == self.block_values {
            self.carry();
        }
    }

    /// Pushes the values of one column of these rows, with no weights. Returns how many were present.
    #[inline(never)]
    pub fn push_column(&mut self, mut values: &[f32], stride: usize) -> usize {
        let mut present = 0;
        while !values.is_empty() {
            let before = self.keys.len();
            let count = values.len().div_ceil(stride).min(self.block_values - before);
            self.keys.resize(before + count, 0);
            let (keys, mut filled) = (&mut self.keys[before..], 0);
            for key in (0..count).map(|row| ordered_bits(values[row * stride])) {
                keys[filled] = key;
                filled += usize::from(!is_nan_key(key));
            }
            self.keys.truncate(before + filled);
            if self.keys.len() == self.block_values {
                self.carry();
            }
            present += filled;
            values = values.get(count * stride..).unwrap_or_default();
        }
        present
    }

    /// The least value and the greatest; NaN if there are none.
    pub fn range(&self) -> (f32, f32) {
        let (least, most) = self.extremes();
        (from_ordered_bits(least), from_ordered_bits(most))
    }

    fn extremes(&self) -> (u32, u32) {
        self.keys
            .iter()
            .fold(self.extreme_keys, |(least, most), &key| (key.min(least), key.max(most)))
    }

    /// Exact if the column has at most `capacity` distinct values.
    pub fn finish(mut self) -> Summary {
        let rest = self.take_block(usize::MAX);
        self.levels.iter().flatten().fold(rest, |merged, level| merged.merge(level))
    }

    #[cold]
    fn carry(&mut self) {
        let mut carried = self.take_block(self.capacity);
        for level in &mut self.levels {
            let Some(held) = level.take() else {
                *level = Some(carried);
                return;
            };
            carried = held.merge(&carried).thin(self.capacity);
        }
        self.levels.push(Some(carried));
    }

    /// Thinned to `limit` points.
    #[inline(never)]
    fn take_block(&mut self, limit: usize) -> Summary {
        let point =
            |key, weight: f32| Point { value: from_ordered_bits(key), weight: weight.into() };
        self.extreme_keys = self.extremes();
        if self.weights.is_empty() {
            sort_by_key(&mut self.keys, |key| key);
            let summary = evenly_spaced(&self.keys, limit).unwrap_or_else(|| {
                Summary::from_sorted(self.keys.iter().map(|&key| point(key, 1.0))).thin(limit)
            });
            self.keys.clear();
            return summary;
        }
        let mut pairs: Vec<(u32, f32)> = self.keys.drain(..).zip(self.weights.drain(..)).collect();
        sort_by_key(&mut pairs, |pair| pair.0);
        Summary::from_sorted(pairs.into_iter().map(|(key, weight)| point(key, weight))).thin(limit)
    }
}

/// What [`Summary::thin`] makes of sorted keys, if none is repeated enough to be heavy.
fn evenly_spaced(sorted: &[u32], limit: usize) -> Option<Summary> {
    let step = sorted.len() / limit;
    if step < 2 || step * limit != sorted.len() {
        return None;
    }
    let mut points = Vec::with_capacity(limit);
    for start in (0..sorted.len()).step_by(step) {
        // A key that is there `step` times is at two marks, half a step apart.
        let mark = start + step / 2;
        if sorted[mark] == sorted[start] || sorted.get(start + step) == Some(&sorted[mark]) {
            return None;
        }
        points.push(Point { value: from_ordered_bits(sorted[mark - 1]), weight: step as f64 });
    }
    Some(Summary { points })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::random::Key;

    const VALUES: usize = 150_000;

    fn sketch_of(values: &[(f32, f32)]) -> Sketch {
        let mut sketch = Sketch::new(256, 1000);
        values.iter().for_each(|&(value, weight)| sketch.push(value, Some(weight)));
        sketch
    }

    /// The largest gap between the true and the summarised rank, as a share of the total weight.
    fn rank_error(values: &[(f32, f32)], summary: &Summary) -> f64 {
        let exact = values.iter().map(|&(value, weight)| (value, f64::from(weight)));
        let summarised = summary.points.iter().map(|point| (point.value, -point.weight));
        let mut steps: Vec<_> = exact.chain(summarised).collect();
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut gap, mut widest) = (0.0f64, 0.0f64);
        for equal in steps.chunk_by(|a, b| a.0 == b.0) {
            gap += equal.iter().map(|step| step.1).sum::<f64>();
            widest = widest.max(gap.abs());
        }
        widest / values.iter().map(|value| f64::from(value.1)).sum::<f64>()
    }

    fn shapes() -> [Vec<(f32, f32)>; 4] {
        let unit = |stream, i| Key::new(stream).at(i).unit() as f32;
        let shape = |make: &dyn Fn(usize) -> (f32, f32)| (0..VALUES).map(make).collect();
        [
            shape(&|i| (unit(0, i), 1.0)),
            shape(&|i| (i as f32, 1.0 + i as f32)),
            shape(&|i| (unit(1, i), 1.0 / (1e-4 + unit(2, i)))),
            shape(&|i| (if i % 10 == 0 { -unit(3, i) } else { 0.0 }, 0.5)),
        ]
    }

    #[test]
    fn rank_error_and_size_stay_within_their_bounds() {
        for values in shapes() {
            let sketch = sketch_of(&values);
            let levels = sketch.levels.len();
            assert_eq!(levels, 6);
            assert!(sketch.levels.iter().flatten().all(|level| level.points.len() <= 1024));
            assert!(rank_error(&values, &sketch.finish()) <= levels as f64 / 2048.0);
        }
    }

    #[test]
    fn the_quick_way_without_weights_agrees_with_weights_of_one() {
        for values in shapes() {
            // Rounding makes repeats, some light and some heavy.
            let values: Vec<_> = values.into_iter().map(|it| ((it.0 * 9e3).round(), 1.0)).collect();
            let (mut singly, mut by_rows) = (Sketch::new(256, 2), Sketch::new(256, 2));
            values.iter().for_each(|&(value, _)| singly.push(value, Some(1.0)));
            for part in values.chunks(7001) {
                let rows: Vec<f32> =
                    part.iter().flat_map(|it| [0.0, it.0, 0.0, f32::NAN]).collect();
                assert_eq!(by_rows.push_column(&rows[1..], 2), part.len());
            }
            let summary = singly.finish();
            assert_eq!(by_rows.finish(), summary);
            assert!(rank_error(&values, &summary) <= 4.0 / 2048.0);
        }
    }

    #[test]
    fn merged_halves_keep_the_bound() {
        for values in shapes() {
            let (first, second) = values.split_at(VALUES / 3);
            let merged = sketch_of(first).finish().merge(&sketch_of(second).finish());
            assert!(rank_error(&values, &merged) <= 5.0 / 2048.0);
        }
    }

    #[test]
    fn few_distinct_values_are_counted_exactly() {
        let mut sketch = Sketch::new(256, 1);
        (0..30_000).for_each(|i| sketch.push((i % 1000) as f32, None));
        let expected: Vec<_> = (0..1000).map(|i| Point { value: i as f32, weight: 30.0 }).collect();
        assert_eq!(sketch.finish().points, expected);
    }
}
