//! Which classes a model chooses, and what other thresholds would choose.

use serde::Serialize;

use super::Scored;
use super::threshold::Cuts;
use crate::error::Result;
use crate::memory;
use crate::metric::{Decision, Outcomes};
use crate::objective::math::argmax;
use crate::objective::row_blocks;
use crate::runtime::Job;
use crate::table::{Class, Targets};

/// A larger confusion matrix would outweigh many a model, and nobody could read it.
const MOST_CONFUSED_CLASSES: usize = 100;
/// Two points of a ROC curve are at least this far apart along both axes together: 101 at most.
const ROC_STEP: f64 = 0.02;

#[derive(Clone, Debug, Serialize)]
pub(super) struct ClassScore {
    pub class: Class,
    pub rows: usize,
    precision: f64,
    recall: f64,
    f1: f64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RocPoint {
    threshold: f64,
    false_positive_rate: f64,
    true_positive_rate: f64,
    precision: f64,
}

pub(super) struct Decisions<'a> {
    targets: &'a Targets,
    chosen: Vec<u32>,
    /// Of the second of two classes, or of the chosen one of many.
    pub probabilities: Vec<f32>,
}

impl<'a> Decisions<'a> {
    pub async fn new(job: &Job, scored: &Scored<'a>) -> Result<Self> {
        let Scored { model, targets, margins, .. } = *scored;
        // A hinge has no threshold, but predicts 0 or 1.
        let (outputs, threshold) = (model.outputs(), model.decision_threshold().unwrap_or(0.5));
        let mut chosen = memory::with_capacity(targets.rows)?;
        let mut probabilities = memory::with_capacity(targets.rows)?;
        for rows in row_blocks(targets.rows, outputs) {
            let mut block = memory::copied(&margins[rows.start * outputs..rows.end * outputs])?;
            scored.link().apply(&mut block, outputs);
            for row in block.chunks_exact(outputs) {
                let output = if outputs > 2 { argmax(row) } else { outputs - 1 };
                let is_above = f64::from(row[output]) > threshold;
                chosen.push(if outputs > 2 { output as u32 } else { is_above.into() });
                probabilities.push(row[output]);
            }
            job.tick().await?;
        }
        if let Some(given) = scored.chosen {
            chosen.iter_mut().zip(given).for_each(|(class, &is_second)| *class = is_second.into());
        }
        Ok(Self { targets, chosen, probabilities })
    }

    pub fn is_right(&self, row: usize) -> bool {
        self.chosen[row] as f32 == self.targets.labels[row]
    }

    /// Calls `visit(actual, chosen, weight)`. A label between 0 and 1 is partly of either class.
    fn for_each(&self, mut visit: impl FnMut(usize, usize, f64)) {
        for (row, (&label, &chosen)) in self.targets.labels.iter().zip(&self.chosen).enumerate() {
            let (weight, fraction) =
                (f64::from(self.targets.weight(row)), f64::from(label.fract()));
            visit(label as usize, chosen as usize, weight * (1.0 - fraction));
            if fraction > 0.0 {
                visit(1, chosen as usize, weight * fraction);
            }
        }
    }

    pub fn by_class(&self, classes: &[Class]) -> Vec<ClassScore> {
        let mut counts = vec![(0, Outcomes::default()); classes.len()];
        self.for_each(|actual, chosen, weight| {
            counts[actual].0 += usize::from(weight > 0.0);
            counts[actual].1.hits += f64::from(actual == chosen) * weight;
            counts[actual].1.actual += weight;
            counts[chosen].1.chosen += weight;
        });
        let score = |(class, (rows, outcomes)): (&Class, _)| ClassScore {
            class: class.clone(),
            rows,
            precision: Decision::Precision.of(outcomes),
            recall: Decision::Recall.of(outcomes),
            f1: Decision::F1.of(outcomes),
        };
        classes.iter().zip(counts).map(score).collect()
    }

    /// The weight of the rows by their class, then by the chosen one.
    pub fn confusion(&self, classes: usize) -> Option<Vec<Vec<f64>>> {
        (classes <= MOST_CONFUSED_CLASSES).then(|| {
            let mut matrix = vec![vec![0.0; classes]; classes];
            self.for_each(|actual, chosen, weight| matrix[actual][chosen] += weight);
            matrix
        })
    }
}

/// From choosing no row to choosing all. Rows of one class have no curve.
pub(super) async fn roc(
    job: &Job,
    probabilities: &[f32],
    targets: &Targets,
) -> Result<Option<Vec<RocPoint>>> {
    let ranked = super::residuals::descending(job, probabilities).await?;
    let Some(cuts) = Cuts::new(&ranked, probabilities, targets) else { return Ok(None) };
    let (mut points, mut cuts, mut due) = (Vec::new(), cuts.peekable(), 0.0);
    while let Some((threshold, outcomes)) = cuts.next() {
        let Outcomes { hits, chosen, actual, all } = outcomes;
        let true_positive_rate = (hits / actual).min(1.0);
        let false_positive_rate = ((chosen - hits) / (all - actual)).clamp(0.0, 1.0);
        if true_positive_rate + false_positive_rate >= due || cuts.peek().is_none() {
            due = true_positive_rate + false_positive_rate + ROC_STEP;
            let precision = Decision::Precision.of(outcomes);
            points.push(RocPoint { threshold, false_positive_rate, true_positive_rate, precision });
        }
    }
    Ok(Some(points))
}
