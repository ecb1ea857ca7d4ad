//! The round loop. The caller drives it, so that it can report, stop or checkpoint between rounds.

use serde::{Deserialize, Serialize};

use super::alignment::Alignment;
use super::booster::RoundBuilder;
use super::custom::CustomMetric;
use super::loss::Loss;
use super::margins::Margins;
use super::scoring::score;
use super::setup::{self, Training, Validation};
use super::stopping::{EarlyStopping, RoundReport, Scores};
use super::view::View;
use crate::error::Result;
use crate::metric::Metric;
use crate::model::{Ensemble, Model};
use crate::runtime::{Job, Phase};
use crate::{bail, memory};

const DEFAULT_ROUNDS: usize = 100;

pub struct Trainer {
    model: Model,
    booster: RoundBuilder,
    /// The validation rows, and their margins if they are another data set's.
    validation: Option<(View, Option<Margins>)>,
    custom_metric: Option<Box<dyn CustomMetric>>,
    scores_training_rows: bool,
    stopping: Option<EarlyStopping>,
    rounds: usize,
    history: Vec<RoundReport>,
    /// DART's weights as they were in the best round.
    best_tree_weights: Vec<f32>,
}

/// What it takes, beside the model so far, to resume a run. Scores may be NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    seed: [u32; 2],
    history: Vec<RoundReport>,
    best_tree_weights: Vec<f32>,
}

pub struct Trained {
    /// Cut to its best round, under early stopping.
    pub model: Model,
    /// Every round that was run, those after the best included.
    pub history: Vec<RoundReport>,
    pub warnings: Vec<String>,
}

impl Snapshot {
    pub(super) fn seed(&self) -> u64 {
        bytemuck::cast(self.seed)
    }
}

impl Trainer {
    pub fn new(mut training: Training) -> Result<Self> {
        let (model, booster) = setup::prepare(&mut training)?;
        let view_of = |data, rows| View::new(data, rows, &model.classes, &model.objective);
        let validation = match training.validation {
            None => None,
            Some(Validation::HeldOut(rows)) => Some((view_of(&training.data, Some(rows))?, None)),
            Some(Validation::Dataset(data)) => {
                setup::check_validation(training.data.targets(), data.targets(), &model.objective)?;
                let margins = Margins::new(&data, Alignment::new(&model.schema, &data)?);
                Some((view_of(&data, None)?, Some(margins)))
            }
        };
        let custom_direction = training.custom_metric.as_ref().map(|metric| metric.maximize());
        let direction = custom_direction.or(booster.params.metrics.last().map(Metric::maximize));
        let stopping =
            match (training.early_stopping_rounds, direction.filter(|_| validation.is_some())) {
                (None, _) => None,
                (Some(patience), Some(maximize)) => Some(EarlyStopping::new(patience, maximize)),
                (Some(_), None) => bail!(
                    InvalidOption,
                    "earlyStoppingRounds needs validation and a metric to watch."
                ),
            };
        let available = booster.originals.as_ref().map(|originals| originals.rounds());
        let rounds = training.rounds.or(available).unwrap_or(DEFAULT_ROUNDS);
        if let Some(available) = available.filter(|&available| available < rounds) {
            bail!(
                InvalidOption,
                "rounds is {rounds}, but the model has only {available} to update."
            );
        }

        let mut trainer = Self {
            model,
            booster,
            validation,
            custom_metric: training.custom_metric,
            scores_training_rows: training.scores_training_rows,
            stopping,
            rounds,
            history: Vec::new(),
            best_tree_weights: Vec::new(),
        };
        if let Some((model, snapshot)) = training.resume {
            trainer.model.ensemble = model.ensemble;
            snapshot.history.into_iter().for_each(|report| trainer.record(report));
            trainer.best_tree_weights = snapshot.best_tree_weights;
        }
        Ok(trainer)
    }

    /// Whether the rounds are used up, or early stopping has ended the run.
    pub fn is_done(&self) -> bool {
        self.history.len() >= self.rounds
            || self.stopping.as_ref().is_some_and(EarlyStopping::has_run_out)
    }

    /// Trains and scores one round. If it fails or is dropped, [`Self::finish`] still gives the
    /// rounds before it.
    pub async fn round(&mut self, job: &Job) -> Result<RoundReport> {
        if self.history.len() >= self.rounds {
            bail!(InvalidOption, "All {} rounds have been run.", self.rounds);
        }
        self.report_progress(job);
        let reweighted = self.booster.add_round(job, &mut self.model).await?;
        if let Some((_, Some(margins))) = self.validation.as_mut().filter(|_| reweighted) {
            margins.forget();
        }
        let report = self.score_round(job).await?;
        self.record(report.clone());
        self.report_progress(job);
        job.tick().await?;
        Ok(report)
    }

    /// The model with every round so far.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn history(&self) -> &[RoundReport] {
        &self.history
    }

    /// Each metric's name and whether higher is better. Early stopping watches the last.
    pub fn metrics(&self) -> Vec<(&str, bool)> {
        let built_in =
            self.booster.params.metrics.iter().map(|metric| (metric.name(), metric.maximize()));
        built_in
            .chain(self.custom_metric.iter().map(|metric| (metric.name(), metric.maximize())))
            .collect()
    }

    /// The rows that were held out, less those of weight 0, and the last round's predictions of them.
    pub fn held_out(&self) -> Result<(&[u32], Vec<f32>)> {
        let (Some((view, None)), [_, ..]) = (&self.validation, &self.history[..]) else {
            return Ok((&[], Vec::new()));
        };
        let margins = view.gather(self.booster.margins.values())?.into_owned();
        let predictions = self.model.objective.transform(margins, self.model.outputs());
        Ok((view.rows().unwrap_or_default(), predictions))
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            seed: bytemuck::cast(self.booster.params.seed),
            history: self.history.clone(),
            best_tree_weights: self.best_tree_weights.clone(),
        }
    }

    pub fn finish(mut self) -> Trained {
        let warnings = self.warnings();
        if let Some(best) = self.stopping.as_ref().and_then(EarlyStopping::best_round) {
            self.model.truncate(best);
            self.model.ensemble.tree_weights = self.best_tree_weights;
        } else if let Some(originals) = &self.booster.originals {
            // An update that was stopped must not cost the model its later rounds.
            append_rounds(&mut self.model.ensemble, originals, self.rounds);
        }
        Trained { model: self.model, history: self.history, warnings }
    }

    async fn score_round(&mut self, job: &Job) -> Result<RoundReport> {
        let round = self.model.rounds();
        if self.scores_training_rows || matches!(self.validation, Some((_, None))) {
            self.booster.margins.after(job, &self.model, round).await?;
        }
        if let Some((_, Some(margins))) = &mut self.validation {
            margins.after(job, &self.model, round).await?;
        }
        let mut report = RoundReport { round, ..RoundReport::default() };
        if self.scores_training_rows {
            report.train = self.score(job, &self.booster.view, &self.booster.margins).await?;
        }
        if let Some((view, own)) = &self.validation {
            report.validation =
                self.score(job, view, own.as_ref().unwrap_or(&self.booster.margins)).await?;
        }
        Ok(report)
    }

    async fn score(&self, job: &Job, view: &View, margins: &Margins) -> Result<Scores> {
        let margins = view.gather(margins.values())?;
        let mut scores =
            score(job, &self.model, &self.booster.params.metrics, view, &margins).await?;
        if let Some(metric) = &self.custom_metric {
            let mut predictions = memory::copied(&margins)?;
            if matches!(self.booster.loss, Loss::BuiltIn(_)) {
                predictions = self.model.objective.transform(predictions, self.model.outputs());
            }
            scores.push((
                metric.name().to_owned(),
                metric.evaluate(&predictions, view.targets()).await?,
            ));
        }
        Ok(scores)
    }

    fn record(&mut self, report: RoundReport) {
        if self.stopping.as_mut().is_some_and(|stopping| stopping.observe(&report)) {
            self.best_tree_weights.clone_from(&self.model.ensemble.tree_weights);
        }
        self.history.push(report);
    }

    pub fn report_progress(&self, job: &Job) {
        let rows = self.booster.margins.data.rows() as u64;
        job.begin_phase(Phase::Training, Some(rows * self.rounds as u64));
        job.report(|progress| {
            progress.rows_done = rows * self.history.len() as u64;
            progress.round = self.model.rounds();
        });
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = self.booster.params.warnings.clone();
        if self.booster.may_break_monotonicity() {
            warnings.push("monotone_constraints may not hold: leaves that are refitted after a tree is grown ignore them.".into());
        }
        if let Some(originals) = self
            .booster
            .originals
            .as_ref()
            .filter(|originals| self.history.len() < originals.rounds())
        {
            warnings.push(format!(
                "Only the first {} of the model's {} rounds were updated.",
                self.history.len(),
                originals.rounds()
            ));
        }
        let Some(last) = self.history.last() else { return warnings };
        for (set, scores) in [("training", &last.train), ("validation", &last.validation)] {
            for (name, _) in scores.iter().filter(|score| score.1.is_nan()) {
                warnings.push(format!("The metric {name} is undefined on the {set} rows, as when they hold only one class."));
            }
        }
        if self.model.ensemble.trees.iter().all(|tree| tree.nodes[0].split.is_none()) {
            let tree = &self.booster.params.tree;
            warnings.push(format!(
                "No tree found a split, so the model predicts one value for every row. Either the features or the labels \
                 are constant, or min_child_weight ({}) or gamma ({}) is too high for {} rows.",
            tree.min_child_weight,
            tree.gamma,
                self.booster.view.targets().rows
            ));
        }
        warnings
    }
}

/// Fills `ensemble` up to `rounds` rounds with those of `originals`, of which it has a prefix's shape.
fn append_rounds(ensemble: &mut Ensemble, originals: &Ensemble, rounds: usize) {
    let trees = ensemble.trees.len()..originals.trees_in(rounds);
    ensemble.trees.extend_from_slice(&originals.trees[trees.clone()]);
    ensemble.tree_outputs.extend_from_slice(&originals.tree_outputs[trees.clone()]);
    ensemble.tree_weights.extend_from_slice(originals.tree_weights.get(trees).unwrap_or_default());
    ensemble.round_ends = originals.round_ends[..rounds].to_vec();
}
