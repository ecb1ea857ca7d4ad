//! Areas under the ROC and precision-recall curves. Tied scores make one step.

use super::scored::Mean;
use super::{Parts, Scored};
use crate::error::Result;
use crate::memory;
use crate::objective::{LabelRule, order};

const STEPS_PER_TICK: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Curve {
    Roc,
    PrecisionRecall,
}

/// The weight of the positive and the negative rows down to some score.
#[derive(Clone, Copy, Default)]
struct Counts {
    positive: f64,
    negative: f64,
}

/// Walks a curve from the highest score down.
struct Sweep {
    curve: Curve,
    /// Not yet scaled by the totals.
    area: f64,
    step_start: Counts,
    counts: Counts,
    last_entry: u64,
}

impl Curve {
    /// Each output against the rest, averaged.
    pub async fn by_output(self, scored: &Scored<'_>) -> Result<f64> {
        let Scored { job, targets, outputs, link, .. } = *scored;
        let is_multiclass = link.is_over_classes();
        if !is_multiclass {
            LabelRule::Probability.check(&targets.labels, "AUC over all rows")?;
        }
        let predictions = predictions(scored).await?;
        let mut entries = memory::with_capacity(targets.rows)?;
        let mut mean = Mean::default();
        for output in 0..outputs {
            entries.clear();
            let scores = predictions[output..].iter().step_by(outputs);
            entries.extend(scores.enumerate().map(|(row, &score)| order::entry(score, row)));
            order::sort_in_slices(job, &mut entries).await?;
            let mut sweep = Sweep::new(self);
            for block in scored.row_blocks() {
                for &entry in &entries[block] {
                    let row = order::row(entry);
                    sweep.add(entry, label(scored, row, output), targets.weight(row));
                }
                job.tick().await?;
            }
            // XGBoost weighs classes by their share for ROC alone.
            let share =
                if is_multiclass && self == Self::Roc { sweep.counts.positive } else { 1.0 };
            mean.add(sweep.finish(), share);
        }
        Ok(mean.value())
    }

    pub async fn by_query(self, scored: &Scored<'_>) -> Result<f64> {
        scored.query_mean(false, &|labels, scores| self.of_query(labels, scores)).await
    }

    fn of_query(self, labels: &[f32], scores: &[f32]) -> Result<f64> {
        let ranked = order::descending(scores.iter().copied())?;
        if self == Self::Roc {
            return concordance(labels, &ranked);
        }
        let mut sweep = Sweep::new(self);
        ranked.into_iter().for_each(|entry| sweep.add(entry, labels[order::row(entry)], 1.0));
        Ok(sweep.finish())
    }
}

/// [`Curve::by_output`] for ROC without each part, to first order. This is DeLong's method: a row
/// takes with it the pairs that it is in, which one sweep counts.
pub(super) async fn roc_without_each(scored: &Scored<'_>, parts: &Parts) -> Result<Vec<f64>> {
    let Scored { job, targets, outputs, link, .. } = *scored;
    let is_multiclass = link.is_over_classes();
    let predictions = predictions(scored).await?;
    let mut entries = memory::with_capacity(targets.rows)?;
    let mut means = vec![Mean::default(); parts.count()];
    for output in 0..outputs {
        entries.clear();
        let scores = predictions[output..].iter().step_by(outputs);
        entries.extend(scores.enumerate().map(|(row, &score)| order::entry(score, row)));
        order::sort_in_slices(job, &mut entries).await?;
        let counts_of = |row: usize| {
            let (label, weight) = (label(scored, row, output), targets.weight(row));
            Counts { positive: (label * weight).into(), negative: ((1.0 - label) * weight).into() }
        };
        // By part: its rows, and for them the rows of the other class that score higher.
        let mut sums = vec![(Counts::default(), Counts::default()); parts.count()];
        let mut all = Counts::default();
        for (step, tied) in entries.chunk_by(order::is_tie).enumerate() {
            let (rows, before) = (tied.iter().map(|&entry| order::row(entry)), all);
            rows.clone().for_each(|row| all.add(counts_of(row)));
            for row in rows {
                let (own, (counts, higher)) = (counts_of(row), &mut sums[parts.of(row)]);
                counts.add(own);
                higher.positive += own.negative * before.positive.midpoint(all.positive);
                higher.negative += own.positive * before.negative.midpoint(all.negative);
            }
            if step % STEPS_PER_TICK == 0 {
                job.tick().await?;
            }
        }
        let right: f64 = sums.iter().map(|(_, higher)| higher.positive).sum();
        let area = right / (all.positive * all.negative);
        for (mean, (own, higher)) in means.iter_mut().zip(sums) {
            let (positive, negative) = (all.positive - own.positive, all.negative - own.negative);
            let by_positives =
                ((1.0 - area) * own.positive - higher.negative / all.negative) / positive;
            let by_negatives = (higher.positive / all.positive - area * own.negative) / negative;
            let without = if positive > 0.0 && negative > 0.0 {
                area - by_positives - by_negatives
            } else {
                f64::NAN
            };
            mean.add(without, if is_multiclass { positive } else { 1.0 });
        }
    }
    Ok(means.into_iter().map(Mean::value).collect())
}

/// How far the row is of the output's class.
#[inline]
fn label(scored: &Scored<'_>, row: usize, output: usize) -> f32 {
    match scored.link {
        link if link.is_over_classes() => (scored.targets.labels[row] as usize == output).into(),
        _ => scored.targets.labels[row * scored.outputs + output],
    }
}

impl Counts {
    fn add(&mut self, more: Self) {
        self.positive += more.positive;
        self.negative += more.negative;
    }
}

async fn predictions(scored: &Scored<'_>) -> Result<Vec<f32>> {
    let Scored { job, outputs, spec, link, .. } = *scored;
    let mut values = memory::copied(scored.margins)?;
    let blocks = values.chunks_mut(scored.row_blocks()[0].len() * outputs);
    let transform = |block: &mut [f32]| {
        link.apply(block, outputs);
        spec.uncross(block, outputs);
        Ok(())
    };
    job.for_each(blocks, transform).await?;
    Ok(values)
}

impl Sweep {
    fn new(curve: Curve) -> Self {
        let none = Counts::default();
        Self { curve, area: 0.0, step_start: none, counts: none, last_entry: 0 }
    }

    #[inline]
    fn add(&mut self, entry: u64, label: f32, weight: f32) {
        if !order::is_tie(&entry, &self.last_entry) {
            self.end_step();
        }
        self.last_entry = entry;
        self.counts.positive += f64::from(label * weight);
        self.counts.negative += f64::from((1.0 - label) * weight);
    }

    #[inline]
    fn end_step(&mut self) {
        let (from, to) = (self.step_start, self.counts);
        self.area += match self.curve {
            Curve::Roc => (to.negative - from.negative) * (from.positive + to.positive) / 2.0,
            Curve::PrecisionRecall => precision_integral(from, to),
        };
        self.step_start = to;
    }

    fn finish(mut self) -> f64 {
        self.end_step();
        let Counts { positive, negative } = self.counts;
        match self.curve {
            _ if positive == 0.0 || negative == 0.0 => f64::NAN,
            Curve::Roc => self.area / (positive * negative),
            Curve::PrecisionRecall => self.area / positive,
        }
    }
}

/// The integral of precision over true positives, with false ones growing in proportion.
fn precision_integral(from: Counts, to: Counts) -> f64 {
    let gained = to.positive - from.positive;
    if gained == 0.0 {
        return 0.0;
    }
    let ratio = (to.negative - from.negative) / gained;
    let (slope, offset) = (1.0 + ratio, from.negative - ratio * from.positive);
    if offset == 0.0 {
        return gained / slope;
    }
    let growth = libm::log1p(slope * gained / (from.positive + from.negative));
    (gained - offset / slope * growth) / slope
}

/// The share of a query's pairs that the scores order as a stable sort by label does. This is
/// XGBoost's AUC for ranking; it has none for fewer than three rows.
fn concordance(labels: &[f32], ranked: &[u64]) -> Result<f64> {
    let rows = labels.len();
    if rows < 3 {
        return Ok(f64::NAN);
    }
    let mut places = memory::filled(0, rows)?;
    for (place, entry) in order::descending(labels.iter().copied())?.into_iter().enumerate() {
        places[order::row(entry)] = place + 1;
    }
    let pairs = |count: usize| count as f64 * (count - 1) as f64 / 2.0;
    // A Fenwick tree that counts, by place, the rows with higher scores.
    let mut passed = memory::filled(0u32, rows + 1)?;
    let mut agreeing = 0.0;
    for tied in ranked.chunk_by(order::is_tie) {
        agreeing += pairs(tied.len()) / 2.0;
        for mut node in tied.iter().map(|&entry| places[order::row(entry)]) {
            while node > 0 {
                agreeing += f64::from(passed[node]);
                node &= node - 1;
            }
        }
        for mut node in tied.iter().map(|&entry| places[order::row(entry)]) {
            while node <= rows {
                passed[node] += 1;
                node += node & node.wrapping_neg();
            }
        }
    }
    Ok(agreeing / pairs(rows))
}
