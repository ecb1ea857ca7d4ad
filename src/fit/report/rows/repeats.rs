//! Values, or whole rows, that are in more than one fold.

use rustc_hash::FxHashMap;

use crate::runtime::random::Key;

/// Past this, half of the values are let go. Which ones depends on the value alone, so each that
/// stays is counted in full.
const MOST_VALUES: usize = 1 << 14;
/// Fewer copies than this share of the rows barely move a score.
const LEAST_COPIED_SHARE: f64 = 0.01;
/// Copies must be this many times as common as in columns that are independent of each other.
const TIMES_CHANCE: f64 = 10.0;
/// With fewer values a column is a kind of thing, such as a region, whatever its name.
const LEAST_IDS: usize = 20;
const LEAST_STRADDLING_SHARE: f64 = 0.05;
/// Chance must lead one to expect this many changes of label within values, and there must be
/// at most this share of them.
const LEAST_EXPECTED_CHANGES: f64 = 30.0;
const MOST_CHANGES: f64 = 0.1;

#[derive(Default)]
pub(super) struct Repeats {
    values: FxHashMap<u64, Seen>,
    /// A value is kept if its key starts with this many zeros.
    halvings: u32,
}

struct Seen {
    rows: u32,
    scored_rows: u32,
    first_fold: i32,
    straddles: bool,
    last_label: Key,
    label_changes: u32,
}

impl Repeats {
    pub fn add(&mut self, value: Key, fold: i32, label: Key) {
        if value.bits().leading_zeros() < self.halvings {
            return;
        }
        let seen = self.values.entry(value.bits()).or_insert(Seen {
            rows: 0,
            scored_rows: 0,
            first_fold: fold,
            straddles: false,
            last_label: label,
            label_changes: 0,
        });
        seen.rows += 1;
        seen.scored_rows += u32::from(fold >= 0);
        seen.straddles |= fold != seen.first_fold;
        seen.label_changes += u32::from(std::mem::replace(&mut seen.last_label, label) != label);
        if self.values.len() > MOST_VALUES {
            self.halvings += 1;
            self.values.retain(|key, _| key.leading_zeros() >= self.halvings);
        }
    }

    /// The share of scored rows with a copy in another fold, unless a few columns of a few values
    /// explain it. `chance_copies` is how many copies a row would have by chance.
    pub fn unlikely_share(&self, chance_copies: f64) -> Option<f64> {
        let share = self.straddling_share();
        (share >= LEAST_COPIED_SHARE && share >= TIMES_CHANCE * chance_copies).then_some(share)
    }

    /// The share of scored rows whose value is in another fold too, if the values could be ids.
    pub fn straddling_ids(&self) -> Option<f64> {
        let share = self.straddling_share();
        (self.values.len() >= LEAST_IDS && share >= LEAST_STRADDLING_SHARE).then_some(share)
    }

    /// Whether rows of one value nearly always have one label, as those of one patient do.
    pub fn share_labels(&self, same_by_chance: f64) -> bool {
        let expected = self.total(|seen| seen.rows - 1) * (1.0 - same_by_chance);
        expected >= LEAST_EXPECTED_CHANGES
            && self.total(|seen| seen.label_changes) <= MOST_CHANGES * expected
    }

    fn straddling_share(&self) -> f64 {
        self.total(|seen| seen.scored_rows * u32::from(seen.straddles))
            / self.total(|seen| seen.scored_rows)
    }

    fn total(&self, count: impl Fn(&Seen) -> u32) -> f64 {
        self.values.values().map(|seen| u64::from(count(seen))).sum::<u64>() as f64
    }
}
