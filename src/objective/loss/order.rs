//! Sorting rows by an f32. A row and its score share one u64, so ties keep the order of the rows.

use crate::error::Result;
use crate::memory;
use crate::runtime::{Job, radix};

/// An entry that sorts before those of lower scores. 0 and -0 are one score.
#[inline]
pub fn entry(score: f32, row: usize) -> u64 {
    let bits = (score + 0.0).to_bits();
    let key = if bits >> 31 == 0 { bits ^ 0x7fff_ffff } else { bits };
    u64::from(key) << 32 | row as u64
}

#[inline]
pub fn row(entry: u64) -> usize {
    entry as u32 as usize
}

#[inline]
pub fn is_tie(first: &u64, second: &u64) -> bool {
    first >> 32 == second >> 32
}

/// Sorts entries that are in the order of their rows, pausing as it goes.
pub async fn sort_in_slices(job: &Job, entries: &mut Vec<u64>) -> Result<()> {
    radix::sort_by_key_in_slices(job, entries, |entry| (entry >> 32) as u32).await
}

/// The entries of `scores`, highest first.
pub fn descending(scores: impl ExactSizeIterator<Item = f32>) -> Result<Vec<u64>> {
    let mut entries = memory::with_capacity(scores.len())?;
    entries.extend(scores.enumerate().map(|(row, score)| entry(score, row)));
    entries.sort_unstable();
    Ok(entries)
}

pub fn ascending(scores: impl ExactSizeIterator<Item = f32>) -> Result<Vec<u64>> {
    descending(scores.map(|score| -score))
}
