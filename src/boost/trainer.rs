//! One booster, which grows and is scored a round at a time.

use std::rc::Rc;

use send_wrapper::SendWrapper;
use serde::{Deserialize, Serialize};

use super::alignment::Alignment;
use super::custom::CustomMetric;
use super::loss::Loss;
use super::margins::Margins;
use super::round::RoundBuilder;
use super::scoring::score;
use super::setup;
use super::training::{Training, Validation};
use super::view::View;
use crate::error::Result;
use crate::model::{Booster, Ensemble, Model};
use crate::pages::Dataset;
use crate::runtime::{Job, Sharing};
use crate::setting::Setting;
use crate::{bail, memory};

const DEFAULT_ROUNDS: usize = 100;

/// Metrics by name, in the order that they were asked for. A score may be NaN.
pub type Scores = Vec<(String, f64)>;

/// Checkpoints store these.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoundReport {
    /// The rounds that the model has now.
    pub round: usize,
    pub train: Scores,
    pub validation: Scores,
}

pub struct Trained {
    pub model: Model,
    /// Every round that was run, those that the model was cut back from included.
    pub history: Vec<RoundReport>,
    pub warnings: Vec<String>,
}

/// Where a method takes a round, it is one of this run, counted from 1; 0 is the starting model.
pub struct Trainer {
    model: Model,
    builder: RoundBuilder,
    sharing: Sharing,
    /// The validation rows, and their margins if they are another data set's.
    validation: Option<(View, Option<Margins>)>,
    custom_metric: Option<SendWrapper<Rc<dyn CustomMetric>>>,
    scores_training_rows: bool,
    rounds: usize,
    /// `None` while there is a starting model that has not been scored.
    starting_scores: Option<Scores>,
    history: Vec<RoundReport>,
}

impl Trainer {
    pub async fn new(job: &Job, mut training: Training) -> Result<Self> {
        let starting_scores = training.model.is_none().then(Scores::new);
        let (model, builder) = setup::prepare(job, &mut training).await?;
        job.tick().await?;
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
        let available = builder.originals.as_ref().map(|originals| originals.rounds());
        let rounds = training.rounds.or(available).unwrap_or(DEFAULT_ROUNDS);
        if let Some(available) = available.filter(|&available| available < rounds) {
            bail!(
                InvalidOption,
                "{} is {rounds}, but the model has only {available} to update.",
                Setting::Rounds
            );
        }
        Ok(Self {
            model,
            builder,
            sharing: Sharing::default(),
            validation,
            custom_metric: training.custom_metric.map(SendWrapper::new),
            scores_training_rows: training.scores_training_rows,
            rounds,
            starting_scores,
            history: Vec::new(),
        })
    }

    /// Takes over the rounds of an interrupted run of the same request.
    pub fn restore(&mut self, model: Model, history: Vec<RoundReport>) {
        self.model.ensemble = model.ensemble;
        self.model.booster = model.booster;
        self.model.base_score = model.base_score;
        self.model.carried.position_bias = model.carried.position_bias;
        self.history = history;
        self.builder.margins.forget();
        self.forget_validation_margins();
    }

    /// Scores the starting model on the validation rows, if there is one. Call it before any round.
    pub async fn score_start(&mut self, job: &Job) -> Result<()> {
        if self.starting_scores.is_some() {
            return Ok(());
        }
        self.swap_originals();
        let scores = self.score_validation(job).await;
        self.swap_originals();
        self.starting_scores = Some(scores?);
        Ok(())
    }

    /// Trains and scores one round.
    pub async fn run_round(&mut self, job: &Job) -> Result<()> {
        if self.is_done() {
            bail!(InvalidOption, "All {} rounds have been run.", self.rounds);
        }
        if self.sharing.run(job, self.builder.add_round(job, &mut self.model)).await? {
            self.forget_validation_margins();
        }
        let mut report = RoundReport { round: self.model.rounds(), ..RoundReport::default() };
        if self.scores_training_rows {
            self.builder.margins.after(job, &self.model, report.round).await?;
            report.train = self.score(job, &self.builder.view, &self.builder.margins).await?;
        }
        report.validation = self.score_validation(job).await?;
        self.history.push(report);
        Ok(())
    }

    /// Whether its next round needs neither a store nor the caller.
    pub fn runs_on_any_thread(&self) -> bool {
        let has_other_rows = matches!(self.validation, Some((_, Some(_))));
        !has_other_rows
            && self.custom_metric.is_none()
            && self.builder.runs_on_any_thread(&self.model)
    }

    /// How many rounds it was asked for.
    pub fn rounds(&self) -> usize {
        self.rounds
    }

    pub fn is_done(&self) -> bool {
        self.history.len() >= self.rounds
    }

    pub fn validates(&self) -> bool {
        self.validation.is_some()
    }

    /// Whether it puts the starting model's rounds back one by one, rather than adding to them.
    pub fn rebuilds(&self) -> bool {
        self.builder.originals.is_some()
    }

    pub fn data(&self) -> &Dataset {
        &self.builder.margins.data
    }

    pub fn seed(&self) -> u64 {
        self.builder.params.seed
    }

    /// The model with every round so far.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn history(&self) -> &[RoundReport] {
        &self.history
    }

    /// Each metric's name and whether higher is better. The last is the one that is watched.
    pub fn metrics(&self) -> Vec<(&str, bool)> {
        let built_in =
            self.builder.params.metrics.iter().map(|metric| (metric.name(), metric.maximize()));
        built_in
            .chain(self.custom_metric.iter().map(|metric| (metric.name(), metric.maximize())))
            .collect()
    }

    pub fn validation_scores(&self, round: usize) -> &[(String, f64)] {
        match round.checked_sub(1) {
            Some(index) => &self.history[index].validation,
            None => self.starting_scores.as_deref().unwrap_or_default(),
        }
    }

    /// The watched validation score, with its sign set so that lower is better. NaN without one.
    pub fn loss(&self, round: usize) -> f64 {
        let score = self.validation_scores(round).last().map_or(f64::NAN, |score| score.1);
        if self.metrics().last().is_some_and(|metric| metric.1) { -score } else { score }
    }

    /// Of all the data set's rows, row-major, as they were last scored.
    pub fn margins(&self) -> &[f32] {
        self.builder.margins.values()
    }

    /// The rows that were held out, less those of weight 0, with their margins as last scored.
    pub fn held_out_margins(&self) -> impl Iterator<Item = (usize, &[f32])> {
        let rows = match &self.validation {
            Some((view, None)) => view.rows().unwrap_or_default(),
            _ => &[],
        };
        let (margins, outputs) = (self.builder.margins.values(), self.model.outputs());
        rows.iter().map(move |&row| (row as usize, &margins[row as usize * outputs..][..outputs]))
    }

    pub fn finish(mut self) -> Trained {
        let warnings = self.warnings();
        if let Some(originals) = &self.builder.originals {
            // An update that was stopped must not cost the model its later rounds.
            append_rounds(&mut self.model.ensemble, originals, self.rounds);
        }
        self.into_trained(warnings)
    }

    /// What later rounds may change: the weights of DART's trees, or of a linear model's columns.
    pub fn weights(&self) -> &[f32] {
        match &self.model.booster {
            Booster::Linear { weights, .. } => weights,
            _ => &self.model.ensemble.tree_weights,
        }
    }

    /// Cuts the model back to `round`, when [`Self::weights`] were `weights`.
    pub fn finish_at(mut self, round: usize, weights: Vec<f32>) -> Trained {
        let (warnings, rounds) = (self.warnings(), self.history[round - 1].round);
        if let Booster::Linear { .. } = self.model.booster {
            self.model.booster = Booster::Linear { weights, rounds };
        } else {
            self.model.truncate(rounds);
            self.model.ensemble.tree_weights = weights;
        }
        self.into_trained(warnings)
    }

    pub fn param_warnings(&self) -> &[String] {
        &self.builder.params.warnings
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.param_warnings().to_vec();
        let (done, originals) = (self.history.len(), self.builder.originals.as_ref());
        if let Some(all) = originals.map(Ensemble::rounds).filter(|&all| done < all) {
            warnings
                .push(format!("Only the first {done} of the model's {all} rounds were updated."));
        }
        let Some(last) = self.history.last() else { return warnings };
        for (set, scores) in [("training", &last.train), ("validation", &last.validation)] {
            for (name, _) in scores.iter().filter(|score| score.1.is_nan()) {
                warnings.push(format!(
                    "The metric {name} is undefined on the {set} rows, as when they hold only one \
                     class."
                ));
            }
        }
        let trees = &self.model.ensemble.trees;
        if !trees.is_empty() && trees.iter().all(|tree| tree.nodes[0].split.is_none()) {
            warnings.push(self.no_split_warning());
        }
        warnings
    }

    fn into_trained(mut self, warnings: Vec<String>) -> Trained {
        if self.builder.params.tree.outputs_per_tree > 1 {
            self.model.join_outputs();
        }
        Trained { model: self.model, history: self.history, warnings }
    }

    fn no_split_warning(&self) -> String {
        let (tree, rows) = (&self.builder.params.tree, self.builder.view.targets().rows);
        let weight = self.model.ensemble.trees[0].nodes[0].cover;
        format!(
            "No tree found a split, so the model predicts one value for every row. Either the \
             features or the labels are constant, or min_child_weight ({}) or gamma ({}) is too \
             high for {rows} rows whose weighted hessians sum to {weight}.",
            tree.min_child_weight, tree.gamma
        )
    }

    fn swap_originals(&mut self) {
        if let Some(originals) = &mut self.builder.originals {
            std::mem::swap(originals, &mut self.model.ensemble);
        }
    }

    fn forget_validation_margins(&mut self) {
        if let Some((_, Some(margins))) = &mut self.validation {
            margins.forget();
        }
    }

    async fn score_validation(&mut self, job: &Job) -> Result<Scores> {
        if let Some((_, own)) = &mut self.validation {
            let margins = own.as_mut().unwrap_or(&mut self.builder.margins);
            margins.after(job, &self.model, self.model.rounds()).await?;
        }
        let Some((view, own)) = &self.validation else { return Ok(Scores::new()) };
        self.score(job, view, own.as_ref().unwrap_or(&self.builder.margins)).await
    }

    async fn score(&self, job: &Job, view: &View, margins: &Margins) -> Result<Scores> {
        let margins = view.gather(margins.values())?;
        let mut scores =
            score(job, &self.model, &self.builder.params.metrics, view, &margins).await?;
        if let Some(metric) = &self.custom_metric {
            let mut predictions = memory::copied(&margins)?;
            if matches!(self.builder.loss, Loss::BuiltIn(_)) {
                predictions = self.model.objective.transform(predictions, self.model.outputs());
            }
            let value = metric.evaluate(&predictions, view.targets()).await?;
            scores.push((metric.name().to_owned(), value));
        }
        Ok(scores)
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
