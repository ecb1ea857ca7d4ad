//! What a metric would be without each part of the rows. Its standard error follows from that.

use std::ops::Range;

use super::auc::Curve;
use super::kind::Kind;
use super::sums::Formula;
use super::{Metric, Scored};
use crate::error::Result;
use crate::memory;
use crate::objective::ObjectiveSpec;
use crate::runtime::Job;
use crate::runtime::random::{Key, Purpose};
use crate::table::Targets;

/// From so many parts, a standard error is itself right to about 3%.
const MOST_PARTS: usize = 512;
/// Few enough that a stretch outlasts what neighbouring rows have in common, and that a metric can
/// be computed afresh without each.
const FEW_PARTS: usize = 20;
/// A metric that is computed afresh gets about this many margins, so that it takes milliseconds.
const MOST_RECOMPUTED_CELLS: usize = 1 << 15;

/// Sets of rows that count as independent of each other. A group is never divided.
pub struct Parts {
    /// Empty where there is one part.
    by_row: Vec<u16>,
    count: usize,
}

impl Parts {
    pub(super) const WHOLE: Self = Self { by_row: Vec::new(), count: 1 };

    /// Deals rows, or groups, in turn. Each hand starts at a keyed place, so no period lines up.
    pub fn dealt(targets: &Targets) -> Result<Self> {
        let key = Key::new(0).with(Purpose::Folds);
        Self::new(targets, MOST_PARTS, |unit, _, count| {
            (unit + key.at(unit / count).below(count)) % count
        })
    }

    /// Consecutive stretches, for rows in the order of time.
    pub fn stretches(targets: &Targets) -> Result<Self> {
        Self::new(targets, FEW_PARTS, |unit, units, count| {
            (unit as u64 * count as u64 / units as u64) as usize
        })
    }

    /// `place(unit, units, parts)` gives the part of a group or, without groups, of a row.
    fn new(
        targets: &Targets,
        most: usize,
        place: impl Fn(usize, usize, usize) -> usize,
    ) -> Result<Self> {
        // Some of a data set's rows have only some of its groups.
        let ids = targets.groups.iter().max().map_or(0, |&last| last as usize + 1);
        let (mut units_by_id, mut groups) = (memory::filled(None, ids)?, 0);
        for &id in &targets.groups {
            units_by_id[id as usize].get_or_insert_with(|| {
                groups += 1;
                groups - 1
            });
        }
        let units = if groups > 0 { groups } else { targets.rows };
        let count = units.clamp(1, most);
        let unit = |row| targets.groups.get(row).and_then(|&id| units_by_id[id as usize]);
        let mut by_row = memory::with_capacity(targets.rows)?;
        by_row.extend(
            (0..targets.rows).map(|row| place(unit(row).unwrap_or(row), units, count) as u16),
        );
        Ok(Self { by_row, count })
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn of(&self, row: usize) -> usize {
        self.by_row.get(row).map_or(0, |&part| part.into())
    }
}

impl Metric {
    /// The metric without each part, or without each of fewer, larger parts. Only the spread of the
    /// values has meaning. Two calls on the same rows give values that pair up.
    pub async fn without_each(
        &self,
        job: &Job,
        spec: &ObjectiveSpec,
        (targets, parts): (&Targets, &Parts),
        margins: &[f32],
        outputs: usize,
    ) -> Result<Vec<f64>> {
        self.check_labels(spec, targets, outputs)?;
        let scored = Scored { job, targets, margins, outputs, spec, link: self.link(spec) };
        if let Some(formula) = self.formula(&scored) {
            return Ok(without_each_sum(&*formula, &scored.sums(&*formula, parts).await?));
        }
        if self.kind == Kind::Area(Curve::Roc) && !matches!(spec, ObjectiveSpec::Rank(_)) {
            return super::auc::roc_without_each(&scored, parts).await;
        }
        self.recompute_without_each(&scored, parts).await
    }

    async fn recompute_without_each(&self, scored: &Scored<'_>, parts: &Parts) -> Result<Vec<f64>> {
        let Scored { job, spec, targets, margins, outputs, .. } = *scored;
        let share = (MOST_RECOMPUTED_CELLS as f64 / margins.len() as f64).min(1.0);
        let key = Key::new(0).with(Purpose::Rows);
        let unit = |row: usize| targets.groups.get(row).map_or(row, |&group| group as usize);
        let mut sample = Vec::new();
        for row in (0..targets.rows).filter(|&row| key.at(unit(row)).unit() < share) {
            memory::push(&mut sample, row)?;
        }
        let count = parts.count.min(FEW_PARTS);
        let mut values = Vec::new();
        for part in 0..count {
            let mut rows = memory::copied(&sample)?;
            rows.retain(|&row| parts.of(row) % count != part);
            let rest = Targets {
                rows: rows.len(),
                labels: gather(&targets.labels, targets.rows, &rows)?,
                weights: gather(&targets.weights, targets.rows, &rows)?,
                base_margins: Vec::new(),
                label_lower: gather(&targets.label_lower, targets.rows, &rows)?,
                label_upper: gather(&targets.label_upper, targets.rows, &rows)?,
                groups: gather(&targets.groups, targets.rows, &rows)?,
                order: Vec::new(),
            };
            let margins = gather(margins, targets.rows, &rows)?;
            values.push(self.evaluate(job, spec, &rest, &margins, outputs).await?);
        }
        // A sample's values are spread wider than those of all rows would be.
        let mean = values.iter().sum::<f64>() / count as f64;
        Ok(values.iter().map(|value| mean + (value - mean) * share.sqrt()).collect())
    }
}

/// Adds up the parts on either side, since taking one from the total would leave rounding errors
/// where a count should be 0.
fn without_each_sum(formula: &dyn Formula, sums: &[f64]) -> Vec<f64> {
    let width = formula.width();
    let part = |index: usize| -> Range<usize> { index * width..(index + 1) * width };
    let mut after = vec![0.0; sums.len()];
    for at in (0..sums.len() - width).rev() {
        after[at] = after[at + width] + sums[at + width];
    }
    let mut before = vec![0.0; width];
    let without = |index: usize| {
        let others = &mut after[part(index)];
        for ((other, before), own) in others.iter_mut().zip(&mut before).zip(&sums[part(index)]) {
            *other += *before;
            *before += own;
        }
        formula.value(others)
    };
    (0..sums.len() / width).map(without).collect()
}

/// Some rows of row-major values for `all` rows.
fn gather<T: Copy>(values: &[T], all: usize, rows: &[usize]) -> Result<Vec<T>> {
    let width = values.len() / all;
    let mut gathered = memory::with_capacity(rows.len() * width)?;
    gathered.extend(rows.iter().flat_map(|row| &values[row * width..][..width]));
    Ok(gathered)
}
