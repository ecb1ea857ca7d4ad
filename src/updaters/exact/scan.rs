//! Finds the best split of every node of a level in one walk along each sorted column.

use std::sync::Mutex;

use futures_util::FutureExt;

use super::level::{Level, OpenNode};
use crate::error::Result;
use crate::pages::Entry;
use crate::runtime::{Job, end_step};
use crate::tree::DefaultDirection;
use crate::tree::split::Search;
use crate::tree::sums::Sums;

/// A few milliseconds of work.
const ENTRIES_PER_STEP: usize = 1 << 16;
/// Each column in the works has a tally for every node.
const COLUMNS_AT_ONCE: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Found {
    /// In the units of the scorer.
    pub gain: f32,
    pub column: u32,
    pub threshold: f32,
    pub missing_left: bool,
    /// The sums of the left child.
    pub left: Sums,
}

/// One node's part in a walk.
#[derive(Clone, Copy)]
struct Tally {
    /// Of the node's rows so far.
    sums: Sums,
    /// The last one's value, or NaN before the first.
    last: f32,
    best: Option<Found>,
}

/// A walk from the highest value down leaves missing values on the left, and one up on the right.
struct Walk<'a> {
    level: &'a Level<'a>,
    column: u32,
    missing_left: bool,
}

/// By node, the best split that is worth making. Ties go to the lowest column.
pub(super) async fn best_splits(job: &Job, level: &Level<'_>) -> Result<Vec<Option<Found>>> {
    let leaders = Mutex::new(vec![None; level.nodes.len()]);
    let search = async |column: u32| {
        let tallies = scan(level, column).await;
        let mut leaders = leaders.lock().unwrap();
        for (leader, tally) in leaders.iter_mut().zip(tallies) {
            let leads = |found: &Found| {
                leader.is_none_or(|it: Found| (found.gain, it.column) > (it.gain, found.column))
            };
            *leader = tally.and_then(|tally| tally.best).filter(leads).or(*leader);
        }
        Ok(())
    };
    for columns in level.columns.chunks(COLUMNS_AT_ONCE) {
        job.for_each_in_steps(columns.iter().map(|&column| search(column).boxed())).await?;
    }
    let worthy = |best: Option<Found>| best.filter(|it| level.scorer.is_worth_a_split(it.gain));
    Ok(leaders.into_inner().unwrap().into_iter().map(worthy).collect())
}

/// By node; `None` for those that may not split on the column.
async fn scan(level: &Level<'_>, column: u32) -> Vec<Option<Tally>> {
    let blank = Tally { sums: Sums::ZERO, last: f32::NAN, best: None };
    let start = |node: &OpenNode| {
        let is_allowed = node.columns.binary_search(&column).is_ok();
        (is_allowed && level.scorer.can_split(node.search.total.hessian())).then_some(blank)
    };
    let mut tallies = Vec::from_iter(level.nodes.iter().map(start));
    let entries = level.values[column as usize];
    if entries.is_empty() || tallies.iter().all(Option::is_none) {
        return tallies;
    }
    let params = level.scorer.params;
    let density = entries.len() as f64 / level.places.len() as f64;
    let sides: &[bool] = match params.default_direction {
        DefaultDirection::Right => &[false],
        DefaultDirection::Learn if density < params.opt_dense_col.into() => &[false, true],
        _ => &[true],
    };
    for &missing_left in sides {
        let walk = Walk { level, column, missing_left };
        for step in (0..entries.len()).step_by(ENTRIES_PER_STEP) {
            if step > 0 {
                end_step().await;
            }
            match missing_left {
                true => walk.add(entries.iter().rev().skip(step), &mut tallies),
                false => walk.add(entries.iter().skip(step), &mut tallies),
            }
        }
        walk.finish(&mut tallies);
    }
    tallies
}

impl Walk<'_> {
    /// Takes one step's share of `entries`.
    #[inline(never)]
    fn add<'a>(&self, entries: impl Iterator<Item = &'a Entry>, tallies: &mut [Option<Tally>]) {
        let Level { places, pairs, nodes, .. } = self.level;
        for &Entry { row, value } in entries.take(ENTRIES_PER_STEP) {
            let place = places[row as usize] as usize;
            let Some(Some(tally)) = tallies.get_mut(place) else { continue };
            if value != tally.last && !tally.last.is_nan() {
                let (search, last) = (&nodes[place].search, tally.last);
                let left = if self.missing_left { search.total - tally.sums } else { tally.sums };
                let threshold = || between(value.min(last), value.max(last));
                self.offer(search, tally, (left, self.missing_left), threshold);
            }
            tally.sums += pairs[row as usize].into();
            tally.last = value;
        }
    }

    /// Offers to part missing values from all others, and readies the tallies for another walk.
    fn finish(&self, tallies: &mut [Option<Tally>]) {
        for (OpenNode { search, .. }, tally) in self.level.nodes.iter().zip(tallies) {
            let Some(tally) = tally else { continue };
            if tally.sums != search.total && !tally.last.is_nan() {
                self.offer(search, tally, (search.total - tally.sums, true), || f32::NEG_INFINITY);
            }
            (tally.sums, tally.last) = (Sums::ZERO, f32::NAN);
        }
    }

    /// The first of equal gains stays.
    #[inline]
    fn offer(
        &self,
        search: &Search,
        tally: &mut Tally,
        (left, missing_left): (Sums, bool),
        threshold: impl FnOnce() -> f32,
    ) {
        let (column, right) = (self.column, search.total - left);
        let gain = search.scorer.children_score(column, search.bounds, left, right) - search.score;
        let is_best = gain > tally.best.map_or(0.0, |best| best.gain) && gain.is_finite();
        if is_best && left.hessian() != 0.0 && right.hessian() != 0.0 {
            tally.best = Some(Found { gain, column, threshold: threshold(), missing_left, left });
        }
    }
}

/// Halfway, unless rounding or an infinity would then not part the two.
fn between(lower: f32, upper: f32) -> f32 {
    let middle = (lower + upper) * 0.5;
    if lower < middle && middle <= upper { middle } else { upper }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_parts_any_two_values() {
        let values =
            [f32::NEG_INFINITY, f32::MIN, -1.0, 0.0, 1e-45, 1.0, 1f32.next_up(), 3e38, f32::MAX];
        for (at, &lower) in values.iter().enumerate() {
            for &upper in values[at + 1..].iter().chain(&[f32::INFINITY]) {
                let threshold = between(lower, upper);
                assert!(lower < threshold && threshold <= upper, "{lower}, {upper}");
            }
        }
        assert_eq!(between(1.0, 2.0), 1.5);
    }
}
