//! The steps of an ordered split: one for each distinct key or, without keys, for each row.

use super::splitter::Fold;
use crate::error::Result;
use crate::setting::Setting;
use crate::table::Targets;
use crate::{bail, memory};

/// The ascending keys, each once.
pub(super) fn distinct(keys: &[f64]) -> Result<Vec<f64>> {
    let mut distinct = memory::copied(keys)?;
    distinct.sort_unstable_by(f64::total_cmp);
    distinct.dedup();
    Ok(distinct)
}

/// Each row's step, counted from the earliest. There must be at least `least` steps.
pub(super) fn of_rows(keys: &[f64], least: usize) -> Result<Vec<u32>> {
    let distinct = distinct(keys)?;
    if distinct.len() < least {
        bail!(
            InvalidData,
            "The split needs at least {least} different values in the column that {} names, but \
             it has {}.",
            Setting::SplitBy,
            distinct.len()
        );
    }
    let mut steps = memory::with_capacity(keys.len())?;
    steps.extend(keys.iter().map(|key| distinct.partition_point(|other| other < key) as u32));
    Ok(steps)
}

/// Takes the last `gap` steps before the held-out rows from the training rows.
pub(super) fn leave_gap(fold: &mut Fold, steps: &[u32], gap: usize) -> Result<()> {
    if gap == 0 {
        return Ok(());
    }
    let step = |row: &u32| *steps.get(*row as usize).unwrap_or(row) as usize;
    let before = fold.held_out.iter().map(step).min().unwrap_or(0);
    fold.train.retain(|row| step(row) < before.saturating_sub(gap));
    if fold.train.is_empty() {
        let unit = if steps.is_empty() { "rows" } else { "different values" };
        bail!(
            InvalidOption,
            "{} is {gap}, which leaves nothing to train on: {before} {unit} come before the \
             held-out rows.",
            Setting::SplitGap
        );
    }
    Ok(())
}

/// A cut in time may pass through groups. Those that were trained on are not scored.
pub(super) fn hold_out_new_groups(fold: &mut Fold, Targets { groups, .. }: &Targets) -> Result<()> {
    let Some(&last) = groups.iter().max() else { return Ok(()) };
    let group = |row: &u32| groups[*row as usize] as usize;
    let mut is_known = memory::filled(false, last as usize + 1)?;
    fold.train.iter().for_each(|row| is_known[group(row)] = true);
    fold.held_out.retain(|row| !is_known[group(row)]);
    if fold.held_out.is_empty() {
        bail!(
            InvalidData,
            "Every group of the later rows has earlier rows too, so none can be held out. To \
             forecast for the same groups, give {} and no groups.",
            Setting::SplitBy
        );
    }
    Ok(())
}
