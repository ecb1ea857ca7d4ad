//! Learns how far from its prediction a row's label may be, from the errors on held-out rows.

use super::assemble::Sum;
use super::member::{Booster, Ground, Size};
use super::table::View;
use crate::boost::{Training, Validation};
use crate::error::Result;
use crate::fit::Folds;
use crate::fit::report::is_regression;
use crate::fit::stopping::EarlyStopping;
use crate::model::{Intervals, Model};
use crate::params::Given;
use crate::prepare::Start;
use crate::runtime::random::{Key, Purpose};
use crate::table::Targets;

/// Errors are noisy, so their size gets small and cautious trees.
const PARAMS: [(&str, &str); 7] = [
    ("objective", "reg:gamma"),
    ("eval_metric", "gamma-nloglik"),
    ("max_depth", "3"),
    ("eta", "0.15"),
    ("min_child_weight", "30"),
    ("max_delta_step", "1"),
    ("colsample_bynode", "0.5"),
];
const MOST_ROUNDS: usize = 80;
const PATIENCE: usize = 8;
/// An error counts as at least this share of the mean error, so that no range shrinks to nothing.
const LEAST_ERROR: f32 = 0.02;
const LEAST_ROWS: usize = 10;

pub(super) struct Ranges {
    spread: Model,
    /// For each held-out row: its spread, by a booster that did not learn from it, and its error over that.
    spreads: Vec<f32>,
    residuals: Vec<f32>,
    is_ordered: bool,
}

impl Ranges {
    /// `None` unless the model predicts one number. `margins` are the held-out rows'.
    pub async fn fit(
        ground: &Ground<'_>,
        whole: &View,
        margins: &[f32],
        (seed, most_bytes): (u64, usize),
    ) -> Result<Option<Self>> {
        let Ground { pace, task, holdout, .. } = *ground;
        let objective = &task.constant.objective;
        if !is_regression(objective) || task.outputs() > 1 || holdout.rows.len() < LEAST_ROWS {
            return Ok(None);
        }
        let predictions = objective.transform(margins.to_vec(), 1);
        let errors: Vec<f32> =
            holdout.targets.labels.iter().zip(predictions).map(|(label, it)| label - it).collect();
        let mean = errors.iter().map(|it| f64::from(it.abs())).sum::<f64>() / errors.len() as f64;
        let unit = (mean as f32).clamp(f32::MIN_POSITIVE, f32::MAX);
        let mut sizes = Targets {
            rows: task.targets.rows,
            labels: vec![1.0; task.targets.rows],
            ..Targets::default()
        };
        for (&row, error) in holdout.rows.iter().zip(&errors) {
            sizes.labels[row as usize] = (error.abs() / unit).clamp(LEAST_ERROR, f32::MAX);
        }

        // Of each two rows or groups in turn, one goes to each half.
        let key = Key::new(seed).with(Purpose::Parts).with(Purpose::Members);
        let groups = &holdout.targets.groups;
        let half = |unit: usize| (unit + key.at(unit / 2).below(2)) % 2;
        let parts_groups = groups.iter().any(|&it| half(it as usize) != half(groups[0] as usize));
        let half_of =
            |place: usize| half(if parts_groups { groups[place] as usize } else { place });
        let rows_of = |half| {
            Vec::from_iter(
                (0..errors.len()).filter(|&it| half_of(it) == half).map(|it| holdout.rows[it]),
            )
        };
        let params = Given::from_pairs(&PARAMS).check()?;
        let training = |half| Training {
            rows: Some(rows_of(1 - half)),
            validation: Some(Validation::HeldOut(rows_of(half))),
            rounds: Some(MOST_ROUNDS),
            ..whole.training(sizes.clone(), params.clone())
        };
        let mut halves = Folds::new(vec![training(0), training(1)]);
        halves.activate(pace.session, 2).await?;
        let (mut stopping, mut size) = (EarlyStopping::new(PATIENCE, 0.0), Size::default());
        let (mut spreads, mut best) = (Vec::new(), 0);
        for round in 1..=MOST_ROUNDS {
            halves.advance_to(pace.session, round).await?;
            if stopping.observe(round, halves.loss(round)) || round == 1 {
                let margin = |(place, &row): (usize, &u32)| {
                    halves.members()[half_of(place)].margins()[row as usize]
                };
                spreads = holdout
                    .rows
                    .iter()
                    .enumerate()
                    .map(|it| unit * libm::expf(margin(it)))
                    .collect();
                best = round;
            }
            let is_full = size.is_full(&halves.members()[0].model().ensemble, most_bytes / 2);
            if stopping.has_run_out(round) || is_full || pace.is_over() {
                break;
            }
        }

        let mut sum = Sum::new(vec![libm::logf(unit)], 1);
        for trainer in halves.members() {
            let start = Start { scale: 0.0, intercepts: trainer.model().base_margins() };
            let mut ensemble = trainer.model().ensemble.clone();
            ensemble.truncate(best);
            sum.add(Booster { ensemble, start }, 0.5);
        }
        let first = halves.members()[0].model();
        let base_score = first.objective.base_scores(&sum.start.intercepts);
        let spread = Model {
            ensemble: sum.ensemble,
            base_score,
            params: Default::default(),
            ..first.clone()
        };
        let residuals = errors.iter().zip(&spreads).map(|(error, spread)| error / spread).collect();
        Ok(Some(Self { spread, spreads, residuals, is_ordered: holdout.is_ordered }))
    }

    /// Ranges that suit the held-out rows at these places.
    pub fn intervals(&self, places: &[usize]) -> Intervals {
        // The latest errors lean as the label then drifted, which says nothing of where it goes next.
        let signs = if self.is_ordered { &[1.0, -1.0][..] } else { &[1.0] };
        let residuals = places
            .iter()
            .flat_map(|&place| signs.iter().map(move |sign| sign * self.residuals[place]));
        Intervals::new(self.spread.clone(), residuals.collect())
    }

    /// How many of the rows at `judged` lie within the ranges of others, and the sum of their widths.
    pub fn coverage(&self, others: &Intervals, judged: &[usize], coverage: f64) -> (usize, f64) {
        let [lower, upper] = others.bounds(coverage);
        let covered = judged
            .iter()
            .filter(|&&place| (lower..=upper).contains(&self.residuals[place]))
            .count();
        (
            covered,
            judged.iter().map(|&place| f64::from(self.spreads[place] * (upper - lower))).sum(),
        )
    }
}
