//! The bins of one column.

use super::summary::Summary;

/// The number of codes in a byte.
pub const BYTE_CODES: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnCuts {
    /// Ascending data values. A value's bin is the number of them at or below it.
    Numeric(Vec<f32>),
    /// A code is its own bin.
    Categories(usize),
}

impl ColumnCuts {
    /// With at most `max_bins` distinct values each gets a bin, and the cuts are XGBoost's.
    /// Otherwise the bins weigh about the same, and a heavy value gets one to itself.
    pub(super) fn from_summary(summary: &Summary, max_bins: usize) -> Self {
        if summary.points.len() <= max_bins {
            return Self::Numeric(summary.points.iter().skip(1).map(|point| point.value).collect());
        }
        // Isolating a heavy value can take an extra bin, so aim lower until the cuts fit.
        let mut shares = max_bins;
        loop {
            let mut cuts = cut_into_shares(summary, shares);
            let excess = (cuts.len() + 1).saturating_sub(max_bins);
            if excess == 0 || shares <= 2 {
                cuts.truncate(max_bins - 1);
                return Self::Numeric(cuts);
            }
            shares = shares.saturating_sub(excess.div_ceil(2)).max(2);
        }
    }

    /// The number of bins for present values.
    pub fn bins(&self) -> usize {
        match self {
            Self::Numeric(cuts) => cuts.len() + 1,
            Self::Categories(count) => *count,
        }
    }

    /// A missing value gets the code after the last bin.
    pub fn code(&self, value: f32) -> usize {
        match self {
            _ if value.is_nan() => self.bins(),
            Self::Numeric(cuts) => cuts.partition_point(|&cut| cut <= value),
            Self::Categories(_) => value as usize,
        }
    }

    /// The lowest value with this code. As a threshold, it sends the lower bins left.
    #[inline(always)]
    pub fn lower_edge(&self, code: usize) -> f32 {
        match self {
            _ if code == self.bins() => f32::NAN,
            Self::Numeric(cuts) => code.checked_sub(1).map_or(f32::NEG_INFINITY, |cut| cuts[cut]),
            Self::Categories(_) => code as f32,
        }
    }

    /// Whether a row's bin tells on which side of `threshold` its value lies.
    pub fn resolves(&self, threshold: f32) -> bool {
        matches!(self, Self::Categories(_)) || self.lower_edge(self.code(threshold)) == threshold
    }
}

fn cut_into_shares(summary: &Summary, shares: usize) -> Vec<f32> {
    let step = summary.step(shares);
    let mut cuts = Vec::with_capacity(shares);
    let mut filled = 0.0;
    let mut previous = None;
    for point in &summary.points {
        let size = (point.weight / step).min(1.0);
        let is_heavy = size == 1.0;
        let share = (filled + size / 2.0) as usize;
        if previous.is_some_and(|(last, was_heavy)| share > last || is_heavy || was_heavy) {
            cuts.push(point.value);
        }
        previous = Some((share, is_heavy));
        filled += size;
    }
    cuts
}

#[cfg(test)]
mod tests {
    use super::super::summary::Point;
    use super::*;

    fn cuts_of(points: impl IntoIterator<Item = (f32, f64)>, max_bins: usize) -> ColumnCuts {
        let points = points.into_iter().map(|(value, weight)| Point { value, weight }).collect();
        ColumnCuts::from_summary(&Summary { points }, max_bins)
    }

    #[test]
    fn few_values_are_cut_at_all_but_the_lowest() {
        let cuts = cuts_of([(1.0, 9.0), (2.0, 1.0), (4.0, 1.0)], 3);
        assert_eq!(cuts, ColumnCuts::Numeric(vec![2.0, 4.0]));
        let values = [f32::NEG_INFINITY, 1.9, 2.0, 4.0, f32::INFINITY, f32::NAN];
        assert_eq!(values.map(|value| cuts.code(value)), [0, 0, 1, 2, 2, 3]);
        let thresholds = [f32::NEG_INFINITY, 1.0, 2.0, 3.0, 4.0, 8.0];
        assert_eq!(thresholds.map(|at| cuts.resolves(at)), [true, false, true, false, true, false]);
    }

    #[test]
    fn many_values_are_cut_into_equal_shares() {
        let cuts = cuts_of((0..1000).map(|i| (i as f32, 1.0)), 4);
        assert_eq!(cuts, ColumnCuts::Numeric(vec![250.0, 500.0, 750.0]));
    }

    #[test]
    fn a_heavy_value_gets_its_own_bin_and_leaves_the_rest_to_the_others() {
        let points = || (-333..700).map(|i| (i as f32, if i == 0 { 1e6 } else { 1.0 }));
        let cuts = cuts_of(points(), 16);
        assert!((15..=16).contains(&cuts.bins()));
        assert!(cuts.resolves(0.0) && cuts.resolves(1.0));
        assert_eq!(cuts_of(points(), 2).bins(), 2);
    }
}
