//! Keeps apart large values that lie close together, which f32 would merge: a minute of
//! timestamps, or `20240315` and `20240316`.

use crate::table::{Rows, Schema, TypedRows, normal};

/// The features that have an offset, ascending, each with the number to take off.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offsets(pub Vec<(usize, f64)>);

impl Offsets {
    /// A foreign column has lost its offset already, when it was read.
    pub fn of(schema: &Schema) -> Self {
        let own = schema.columns.iter().enumerate().filter(|(_, it)| it.foreign.is_none());
        let offsets = own.map(|(feature, column)| (feature, column.offset));
        Self(offsets.filter(|&(_, offset)| offset != 0.0).collect())
    }

    pub fn apply(&self, mut typed: TypedRows) -> Rows {
        for &(feature, offset) in &self.0 {
            for row in 0..typed.features.rows {
                let value = typed.value(row, feature);
                typed.features.set(row, feature, normal((value - offset) as f32, None));
            }
        }
        Rows { features: typed.features, targets: typed.targets }
    }
}

/// The offset for a column that starts with these values, if one lets `max_bin` bins tell more of
/// them apart. With `has_more`, rows follow that were not seen.
#[cfg(feature = "train")]
pub fn fit(
    values: impl Iterator<Item = f64> + Clone,
    max_bin: usize,
    has_more: bool,
    is_date: bool,
) -> Option<f64> {
    const DAY_MS: f64 = 86_400_000.0;
    /// From here on, f32 skips whole numbers.
    const WHOLE_LIMIT: f64 = (1 << f32::MANTISSA_DIGITS) as f64;

    let values = values.filter(|value| value.is_finite());
    let mut singles = rustc_hash::FxHashSet::default();
    if values
        .clone()
        .any(|value| singles.insert((value as f32).to_bits()) && singles.len() >= max_bin)
    {
        return None;
    }
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    // 0.1 + 0.2 and 0.3 differ only by the noise of arithmetic.
    values.dedup_by(|next, kept| {
        next == kept || (next.fract() != 0.0 && *next - *kept < 1e-14 * next.abs())
    });
    let (&least, &median, &most) = (values.first()?, &values[values.len() / 2], values.last()?);
    let apart =
        |offset: f64| values.chunk_by(|a, b| (a - offset) as f32 == (b - offset) as f32).count();
    // A chance pair among many values is not worth a derived column.
    let gains = 20 * apart(median).min(max_bin).saturating_sub(apart(0.0)) >= apart(0.0);

    // The first rows of a sorted file may all be of one day or one id, with neighbours still to come.
    let step = f64::from((median as f32).abs().next_up() - (median as f32).abs());
    let is_narrow = median.abs() >= WHOLE_LIMIT && most - least < step * max_bin as f64;
    let are_days = is_date && values.iter().all(|value| value % DAY_MS == 0.0);
    (gains || (has_more && is_narrow && !are_days))
        .then_some(median)
        .filter(|&offset| offset != 0.0)
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use super::*;

    fn offset_of(values: impl IntoIterator<Item = f64>, has_more: bool) -> Option<f64> {
        fit(values.into_iter().collect::<Vec<_>>().into_iter(), 256, has_more, false)
    }

    #[test]
    fn only_values_that_bins_could_keep_apart_get_an_offset() {
        assert_eq!(offset_of([20_240_315.0, 20_240_316.0], false), Some(20_240_316.0));
        assert_eq!(
            offset_of((0..60).map(|at| 1.7e12 + f64::from(at) * 1e3), false),
            Some(1.7e12 + 3e4)
        );
        assert_eq!(offset_of((0..9_000).map(|at| 1.7e12 + f64::from(at) * 6e4), false), None);
        assert_eq!(offset_of([0.1 + 0.2, 0.3, 0.7, f64::INFINITY, f64::NAN], true), None);
        assert_eq!(offset_of([], true), None);
    }

    #[test]
    fn a_large_value_whose_neighbours_may_follow_gets_one() {
        assert_eq!(offset_of([20_240_316.0], true), Some(20_240_316.0));
        assert_eq!(offset_of([20_240_316.0], false), None);
        assert_eq!(fit([19_000.0 * 86_400_000.0].into_iter(), 256, true, true), None);
    }
}
