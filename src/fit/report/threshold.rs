//! Choosing the probability above which a row is of the second of two classes.

use serde::Deserialize;

use super::Scored;
use super::residuals::descending;
use crate::error::Result;
use crate::metric::{Decision, Outcomes};
use crate::objective::order;
use crate::runtime::Job;
use crate::setting::Setting;
use crate::table::Targets;
use crate::{bail, error, memory};

/// Precision or recall alone is best with almost no row chosen, or with all.
const GOALS: [&str; 3] = ["f1", "accuracy", "balanced-accuracy"];

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase", deny_unknown_fields)]
#[serde(expecting = "a metric's name, or the costs falsePositive and falseNegative")]
pub enum ThresholdGoal {
    Metric(String),
    Costs { false_positive: f64, false_negative: f64 },
}

impl ThresholdGoal {
    /// Refuses a bad goal, which is best done before training.
    pub fn check(&self) -> Result<()> {
        let setting = Setting::Threshold;
        match *self {
            Self::Metric(ref name) if !GOALS.contains(&name.as_str()) => {
                let goals = GOALS.join(", ");
                let message = format!("{setting} is chosen for {goals} or costs, not \"{name}\".");
                Err(error!(InvalidOption, "{message}").suggesting(name, GOALS))
            }
            Self::Costs { false_positive, false_negative }
                if ![false_positive, false_negative]
                    .iter()
                    .all(|it| it.is_finite() && *it > 0.0) =>
            {
                bail!(InvalidOption, "Both costs in {setting} must be finite and above 0.")
            }
            _ => Ok(()),
        }
    }
}

impl Scored<'_> {
    /// The best threshold for the class that a model of two classes speaks of. With it, whether each
    /// row is given that class by the best threshold of the `groups` that it is not in.
    pub async fn choose_threshold(
        &self,
        job: &Job,
        goal: &ThresholdGoal,
        groups: &[u8],
    ) -> Result<(f64, Vec<bool>)> {
        goal.check()?;
        let swapped = self.swapped()?;
        let (scored, outputs) = (self.or(&swapped), self.model.outputs());
        let mut all = memory::copied(scored.margins)?;
        scored.link().apply(&mut all, outputs);
        let probabilities = Vec::from_iter(all.into_iter().skip(outputs - 1).step_by(outputs));
        let ranked = descending(job, &probabilities).await?;
        let mut by_others = Vec::new();
        for group in 0..=groups.iter().copied().max().unwrap_or(0) {
            let mut others = memory::copied(&ranked)?;
            others.retain(|&entry| groups[order::row(entry)] != group);
            by_others.push(best(Cuts::new(&others, &probabilities, scored.targets), goal));
            job.tick().await?;
        }
        let is_chosen = |(&probability, &group): (&f32, &u8)| {
            f64::from(probability) > by_others[usize::from(group)]
        };
        let chosen = probabilities.iter().zip(groups).map(is_chosen).collect();
        Ok((best(Cuts::new(&ranked, &probabilities, scored.targets), goal), chosen))
    }
}

/// Of equally good thresholds, the nearest to what would be best for exact probabilities.
fn best(cuts: Option<Cuts>, goal: &ThresholdGoal) -> f64 {
    let (decision, costs) = match *goal {
        ThresholdGoal::Metric(ref name) => (Decision::named(name), (1.0, 1.0)),
        ThresholdGoal::Costs { false_positive, false_negative } => {
            (None, (false_positive, false_negative))
        }
    };
    let merit = |it: Outcomes| match decision {
        Some(decision) => decision.of(it),
        None => -(costs.0 * (it.chosen - it.hits) + costs.1 * (it.actual - it.hits)),
    };
    let ideal = costs.0 / (costs.0 + costs.1);
    let cuts = cuts.into_iter().flatten();
    let rated = cuts.map(|(threshold, it)| (merit(it), -(threshold - ideal).abs(), threshold));
    let best = rated
        .max_by(|first, second| first.0.total_cmp(&second.0).then(first.1.total_cmp(&second.1)));
    best.map_or(ideal, |(.., threshold)| threshold)
}

/// Each way to divide the rows by probability, from choosing none to choosing all: a threshold
/// midway between two probabilities, and what it leads to.
pub(super) struct Cuts<'a> {
    /// The rows not yet chosen, highest first; `None` after the last cut.
    rest: Option<&'a [u64]>,
    probabilities: &'a [f32],
    targets: &'a Targets,
    lowest_chosen: f64,
    outcomes: Outcomes,
}

impl<'a> Cuts<'a> {
    /// `None` unless there are rows of both classes.
    pub fn new(ranked: &'a [u64], probabilities: &'a [f32], targets: &'a Targets) -> Option<Self> {
        let mut outcomes = Outcomes::default();
        for row in ranked.iter().map(|&entry| order::row(entry)) {
            outcomes.all += f64::from(targets.weight(row));
            outcomes.actual += f64::from(targets.weight(row) * targets.labels[row]);
        }
        let cuts =
            Self { rest: Some(ranked), probabilities, targets, lowest_chosen: 1.0, outcomes };
        (outcomes.actual > 0.0 && outcomes.actual < outcomes.all).then_some(cuts)
    }
}

impl Iterator for Cuts<'_> {
    type Item = (f64, Outcomes);

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest.take()?;
        let Some(tied) = rest.chunk_by(order::is_tie).next() else {
            return Some((self.lowest_chosen / 2.0, self.outcomes));
        };
        let probability = f64::from(self.probabilities[order::row(tied[0])]);
        let cut = (self.lowest_chosen.midpoint(probability), self.outcomes);
        for row in tied.iter().map(|&entry| order::row(entry)) {
            self.outcomes.chosen += f64::from(self.targets.weight(row));
            self.outcomes.hits += f64::from(self.targets.weight(row) * self.targets.labels[row]);
        }
        (self.rest, self.lowest_chosen) = (Some(&rest[tied.len()..]), probability);
        Some(cut)
    }
}
