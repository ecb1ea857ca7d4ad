//! Which rows are held out, and which of those judge which.
//!
//! The held-out rows fall into groups. Whatever is chosen by held-out loss, be it a round, a mix or a
//! calibration, is chosen for each group by the others, so that no reported score flatters itself.

use super::task::Task;
use crate::error::Result;
use crate::fit::splitter::{Fold, Splitter};
use crate::fit::{Folding, SplitMethod};
use crate::runtime::random::{Key, Purpose};
use crate::table::Targets;

/// Of ordered folds, the first have so few rows to learn from that they would mislead.
const LATEST_FOLDS: usize = 3;
/// Past this many rows one split tells members apart, and folds would only cost time.
const MOST_ROWS_FOR_FOLDS: usize = 60_000;
const MOST_HELD_OUT: f64 = 100_000.0;

pub(super) struct Holdout {
    /// The held-out rows that have weight, ascending, with their targets and groups.
    pub rows: Vec<u32>,
    pub targets: Targets,
    pub groups: Vec<u8>,
    pub group_count: usize,
    pub fold_count: usize,
    pub is_ordered: bool,
}

impl Holdout {
    pub fn split(
        task: &Task,
        folding: &Folding,
        splitter: &Splitter,
        usual: usize,
    ) -> Result<Vec<Fold>> {
        let rows = &task.targets.rows;
        if folding.count.is_none() && *rows > MOST_ROWS_FOR_FOLDS {
            return Ok(vec![splitter.hold_out((MOST_HELD_OUT / *rows as f64).min(0.2))?]);
        }
        let is_ordered = folding.split == Some(SplitMethod::Ordered);
        let units = splitter.unit_count()?;
        let count = folding.count.unwrap_or(usual.min(units - usize::from(is_ordered)).max(2));
        let first = if is_ordered && folding.count.is_none() {
            count.saturating_sub(LATEST_FOLDS)
        } else {
            0
        };
        (first..count).map(|index| splitter.fold(index, count)).collect()
    }

    /// A fold's rows are a group. Those of a lone fold are halved: the first half chooses the round.
    pub fn new(task: &Task, folds: &[Fold], split: Option<SplitMethod>, seed: u64) -> Result<Self> {
        let key = Key::new(seed).with(Purpose::Parts).with(Purpose::Folds);
        let half = |row: u32| {
            key.at(*task.targets.groups.get(row as usize).unwrap_or(&row) as usize).below(2) as u8
        };
        let mut grouped = Vec::new();
        for (fold, group) in folds.iter().zip(0..) {
            let weighted =
                fold.held_out.iter().filter(|&&row| task.targets.weight(row as usize) > 0.0);
            grouped.extend(
                weighted.map(|&row| (row, if folds.len() == 1 { half(row) } else { group })),
            );
        }
        grouped.sort_unstable();
        let (rows, groups): (Vec<u32>, Vec<u8>) = grouped.into_iter().unzip();
        let targets = task.targets.select(rows.iter().map(|&row| row as usize))?;
        Ok(Self {
            rows,
            targets,
            groups,
            group_count: folds.len().max(2),
            fold_count: folds.len(),
            is_ordered: split == Some(SplitMethod::Ordered),
        })
    }

    /// The places in [`Self::rows`] of the rows whose group is wanted.
    pub fn places(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.rows.len()).filter(|&place| is_wanted(self.groups[place].into())).collect()
    }

    /// The places that a fold's booster scores.
    pub fn scored_by(&self, fold: usize) -> Vec<usize> {
        self.places(|group| group == fold || self.fold_count == 1)
    }

    /// The places that had no say in anything that scored them.
    pub fn unbiased(&self) -> Vec<usize> {
        self.places(|group| group > 0 || self.fold_count > 1)
    }

    /// The places whose errors say most about new rows: of ordered folds, the latest.
    pub fn most_telling(&self) -> Vec<usize> {
        self.places(|group| {
            !self.is_ordered || self.fold_count == 1 || group + 1 == self.group_count
        })
    }

    /// A lone fold leaves rows unlearned, and ordered folds the very latest.
    pub fn needs_refit(&self) -> bool {
        self.is_ordered || self.fold_count == 1
    }

    pub fn rows_at(&self, places: &[usize]) -> Vec<u32> {
        places.iter().map(|&place| self.rows[place]).collect()
    }

    pub fn targets_at(&self, places: &[usize]) -> Result<Targets> {
        self.targets.select(places.iter().copied())
    }
}

/// The row-major values of some rows.
pub(super) fn gather(values: &[f32], width: usize, rows: &[usize]) -> Vec<f32> {
    rows.iter().flat_map(|row| &values[row * width..][..width]).copied().collect()
}

/// The reverse of [`gather`].
pub(super) fn scatter(values: &mut [f32], width: usize, rows: &[usize], own: &[f32]) {
    for (row, own) in rows.iter().zip(own.chunks_exact(width)) {
        values[row * width..][..width].copy_from_slice(own);
    }
}
