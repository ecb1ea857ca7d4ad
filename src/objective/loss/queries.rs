//! Ranking queries, and the discounted gain that objectives and metrics share.

use std::ops::Range;

use super::order;
use crate::error::Result;
use crate::table::Targets;
use crate::{bail, memory};

/// Ranking compares pairs of rows, so its blocks are shorter than those of other losses.
const BLOCK_ROWS: usize = 2_048;

/// The rows of each query. Without groups, all rows are one query.
pub struct Queries {
    /// Where each query starts, then the row count.
    starts: Vec<u32>,
}

impl Queries {
    pub fn new(targets: &Targets) -> Result<Self> {
        let ids = targets.groups.iter().max().map_or(0, |&last| last as usize + 1);
        let mut is_seen = memory::filled(false, ids)?;
        let mut starts = memory::with_capacity(ids.min(targets.rows) + 2)?;
        let mut start = 0;
        for run in targets.groups.chunk_by(|first, second| first == second) {
            if std::mem::replace(&mut is_seen[run[0] as usize], true) {
                bail!(
                    InvalidData,
                    "The rows of a ranking query must be consecutive, but a query comes back \
                     after others. Sort the rows by their group."
                );
            }
            starts.push(start);
            start += run.len() as u32;
        }
        if starts.is_empty() && targets.rows > 0 {
            starts.push(0);
        }
        starts.push(targets.rows as u32);
        Ok(Self { starts })
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.starts.windows(2).map(|bounds| bounds[0] as usize..bounds[1] as usize)
    }

    /// The queries of one of the blocks.
    pub fn within(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.starts.partition_point(|&start| (start as usize) < rows.start);
        self.all().skip(first).take_while(move |query| query.end <= rows.end)
    }

    /// Ranges of rows that keep queries whole.
    pub fn blocks(&self) -> Vec<Range<usize>> {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for query in self.all() {
            match blocks.last_mut() {
                Some(block) if block.len() < BLOCK_ROWS => block.end = query.end,
                _ => blocks.push(query),
            }
        }
        blocks
    }
}

pub fn gain(label: f32, exponential: bool) -> f64 {
    if exponential { ((1u64 << label as u32) - 1) as f64 } else { label.into() }
}

/// Ranks start at 0.
pub fn discount(rank: usize) -> f64 {
    1.0 / libm::log2(rank as f64 + 2.0)
}

/// The discounted gain of the `top` rows of a query when it is ranked by `scores`.
pub fn discounted_gain(
    labels: &[f32],
    scores: &[f32],
    top: usize,
    exponential: bool,
) -> Result<f64> {
    let ranked = order::descending(scores.iter().copied())?;
    let gains = ranked.iter().take(top).map(|&entry| gain(labels[order::row(entry)], exponential));
    Ok(gains.enumerate().map(|(rank, gain)| gain * discount(rank)).sum())
}
