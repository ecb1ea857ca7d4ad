//! One member of the ensemble: a booster for each fold, all with the same settings.

use serde::{Deserialize, Serialize};

use super::holdout::Holdout;
use super::pace::Pace;
use super::portfolio::Settings;
use super::table::View;
use super::task::Task;
use crate::boost::{Trainer, Training, Validation};
use crate::error::Result;
use crate::fit::stopping::EarlyStopping;
use crate::fit::{Folds, Spread};
use crate::model::{Ensemble, Model};
use crate::params::{Checked, Remembered};
use crate::prepare::Start;
use crate::table::Targets;

/// A smaller relative gain does not restart the count of rounds without one.
const LEAST_GAIN: f64 = 2e-5;
/// All the rows bear this many more rounds than a fold's share of them.
const MORE_ROUNDS: f64 = 1.1;
/// What a tree and a node take in a model's file, or a little more.
const TREE_BYTES: usize = 700;
const NODE_BYTES: usize = 38;
/// What each output adds to a node with vectors: a weight and, in every other node, a value.
const OUTPUT_BYTES: usize = 7;
/// Room for a few of the first member's trees.
pub(super) const LEAST_BYTES: usize = 4 * (TREE_BYTES + 63 * NODE_BYTES);

#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    pub settings: Settings,
    pub boosters: Vec<Booster>,
    /// The best round of the folds together, and the mean loss there.
    pub rounds: usize,
    pub loss: f64,
    /// Row-major, for [`Holdout::rows`].
    pub margins: Vec<f32>,
    /// How many rounds each fold ran, and whether they had to stop while the loss still fell.
    pub rounds_run: usize,
    pub was_cut_short: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Booster {
    pub ensemble: Ensemble,
    /// Its scale is 0 for a booster that starts from a constant.
    pub start: Start,
}

/// All that members are trained on.
pub(super) struct Ground<'a> {
    pub pace: &'a Pace<'a>,
    pub task: &'a Task,
    pub holdout: &'a Holdout,
    /// The user's, for the prepared columns.
    pub params: Checked,
    /// No booster grows past this size.
    pub most_bytes: usize,
}

impl Booster {
    fn of(model: &Model, view: &View, settings: &Settings, rounds: usize) -> Self {
        let mut ensemble = model.ensemble.clone();
        ensemble.truncate(rounds);
        let linear =
            view.start.as_ref().filter(|_| settings.starts_linear).map(|(start, _)| start.clone());
        Self {
            ensemble,
            start: linear.unwrap_or_else(|| Start { scale: 0.0, intercepts: model.base_margins() }),
        }
    }

    pub fn bytes(&self) -> usize {
        bytes_from(&self.ensemble, 0)
    }
}

fn bytes_from(ensemble: &Ensemble, first_tree: usize) -> usize {
    ensemble.trees[first_tree..].iter().map(|tree| TREE_BYTES + NODE_BYTES * tree.nodes.len()).sum()
}

/// A tree with vector leaves is at least this many times smaller than its outputs' trees apart.
pub(super) fn saving_by_joining(outputs: usize) -> f64 {
    ((NODE_BYTES * outputs) as f64 / (NODE_BYTES + OUTPUT_BYTES * outputs) as f64).max(1.0)
}

/// Tells when a growing booster has no room for another round.
#[derive(Default)]
pub(super) struct Size {
    trees: usize,
    bytes: usize,
}

impl Size {
    pub fn is_full(&mut self, ensemble: &Ensemble, most_bytes: usize) -> bool {
        let added = bytes_from(ensemble, std::mem::replace(&mut self.trees, ensemble.trees.len()));
        self.bytes += added;
        self.bytes + 2 * added > most_bytes
    }
}

impl Ground<'_> {
    /// Each fold keeps the round that is best for the other folds. At least one round is run.
    pub async fn train(&self, views: &[View], settings: Settings) -> Result<Member> {
        let (pace, session, outputs, holdout) =
            (self.pace, self.pace.session, self.task.outputs(), self.holdout);
        let mut trainings = Vec::new();
        for (fold, view) in views.iter().enumerate() {
            let watched = holdout.rows_at(&holdout.places(|group| group == fold));
            let validation = Some(Validation::HeldOut(watched));
            trainings.push(Training {
                validation,
                ..self.training(view, &settings, fold, settings.most_rounds)?
            });
        }
        let mut folds = Folds::new(trainings);
        folds.activate(session, views.len()).await?;

        let places: Vec<_> = (0..views.len()).map(|fold| holdout.scored_by(fold)).collect();
        let stopping = || EarlyStopping::new(settings.patience(), LEAST_GAIN);
        let (mut together, mut by_others) =
            (stopping(), Vec::from_iter(views.iter().map(|_| stopping())));
        let (mut margins, mut size, mut round) =
            (vec![0.0; holdout.rows.len() * outputs], Size::default(), 0);
        loop {
            round += 1;
            folds.advance_to(session, round).await?;
            together.observe(round, folds.loss(round));
            for (fold, trainer) in folds.members().iter().enumerate() {
                let others = folds
                    .members()
                    .iter()
                    .enumerate()
                    .filter(|(other, _)| *other != fold || views.len() == 1);
                let loss =
                    Spread::of(&Vec::from_iter(others.map(|(_, other)| other.loss(round)))).mean;
                // Where the metric is undefined, the latest round is kept.
                if by_others[fold].observe(round, loss) || by_others[fold].best().is_none() {
                    for &place in &places[fold] {
                        let own =
                            &trainer.margins()[holdout.rows[place] as usize * outputs..][..outputs];
                        margins[place * outputs..][..outputs].copy_from_slice(own);
                    }
                }
            }
            pace.report_round(round as f64 * settings.eta);
            let is_full = size.is_full(&folds.members()[0].model().ensemble, self.most_bytes);
            let is_undefined = together.best().is_none() && round >= settings.patience();
            if together.has_run_out(round)
                || round == settings.most_rounds
                || is_full
                || is_undefined
                || pace.is_late()
            {
                break;
            }
        }
        let best_round =
            |stopping: &EarlyStopping| stopping.best().map_or(round, |(round, _)| round);
        let booster = |((trainer, view), stopping): ((&Trainer, &View), _)| {
            Booster::of(trainer.model(), view, &settings, best_round(stopping))
        };
        let boosters = folds.members().iter().zip(views).zip(&by_others).map(booster).collect();
        let loss = together.best().map_or(f64::INFINITY, |(_, loss)| loss);
        Ok(Member {
            boosters,
            rounds: best_round(&together),
            loss,
            margins,
            rounds_run: round,
            was_cut_short: !together.has_run_out(round),
            settings,
        })
    }

    /// One booster like the member's, on a view that may hold rows out or none. `None` if time ran out.
    pub async fn refit(&self, view: &View, member: &Member) -> Result<Option<(Booster, Trainer)>> {
        let pace = self.pace;
        let rounds = (member.rounds as f64 * MORE_ROUNDS).ceil() as usize;
        let training = self.training(view, &member.settings, self.holdout.fold_count, rounds)?;
        let (mut trainer, mut size) =
            (Trainer::new(pace.session.job, training).await?, Size::default());
        let most_bytes = member.refit_bytes().min(self.most_bytes);
        loop {
            if pace.is_over() {
                return Ok(None);
            }
            pace.session.run_round(&mut trainer).await?;
            if trainer.is_done() || size.is_full(&trainer.model().ensemble, most_bytes) {
                let booster =
                    Booster::of(trainer.model(), view, &member.settings, trainer.model().rounds());
                return Ok(Some((booster, trainer)));
            }
        }
    }

    /// The member's parameters, as a model keeps them.
    pub fn remembered(&self, member: &Member, view: &View) -> Result<Remembered> {
        let (params, task) = (member.settings.params(&self.params, 0)?, self.task);
        let (schema, classes) = (view.data.schema(), task.constant.classes.len());
        let resolved = params.resolve(
            schema,
            &task.constant.objective,
            classes,
            task.targets.label_count(),
        )?;
        Ok(params.remembered(&resolved, (schema, view.data.max_bin()), None))
    }

    fn training(
        &self,
        view: &View,
        settings: &Settings,
        fold: usize,
        rounds: usize,
    ) -> Result<Training> {
        let base_margins = match &view.start {
            Some((_, margins)) if settings.starts_linear => margins.clone(),
            _ => self.task.targets.base_margins.clone(),
        };
        let targets = Targets { base_margins, ..self.task.targets.clone() };
        Ok(Training {
            rounds: Some(rounds),
            ..view.training(targets, settings.params(&self.params, fold)?)
        })
    }
}

impl Member {
    pub fn bagged_bytes(&self) -> usize {
        self.boosters.iter().map(Booster::bytes).sum()
    }

    /// The most that one booster on all the rows may take in place of them.
    pub fn refit_bytes(&self) -> usize {
        let largest = self.boosters.iter().map(Booster::bytes).max().unwrap_or(0);
        largest + largest / 4
    }
}
