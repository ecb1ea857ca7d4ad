//! Runs trials in stages, and drops those that fall behind in one.

use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::space::{Point, Space};
use super::{Trial, TrialStatus};
use crate::bail;
use crate::boost::Training;
use crate::error::Result;
use crate::fit::folds::Folds;
use crate::fit::stopping::EarlyStopping;

/// A trial passes a stage if it is in this best share of all that have run it.
const PASSING_SHARE: f64 = 0.4;
/// New trials start from this many of the best.
const LEADERS: usize = 4;
/// With one validation set, trials are compared after these rounds.
const EARLY_ROUNDS: [usize; 2] = [30, 90];
/// A smaller relative gain does not restart the count of rounds without one.
const LEAST_GAIN: f64 = 1e-4;
/// A loss that was at its best this recently is still falling.
const RECENT_ROUNDS: usize = 3;

/// How much of the work a set of parameters is given.
#[derive(Clone, Copy)]
struct Stage {
    folds: usize,
    rounds: usize,
}

/// The best round of a stage.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Outcome {
    /// The mean over the folds; infinite if it was never defined.
    pub loss: f64,
    pub rounds: usize,
    /// Whether time ran out first.
    pub is_cut_short: bool,
    /// Whether it did so while the loss was still falling.
    pub is_improving: bool,
}

/// All that training told of a trial. Its parameters follow from the seed and the earlier results,
/// so a list of these brings a new search to where an earlier one was.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct TrialResult {
    metric: String,
    maximize: bool,
    /// In each heat that it ran.
    heat_losses: Vec<f64>,
    outcome: Outcome,
    reached_end: bool,
    round_ms: f64,
    elapsed_ms: f64,
}

/// A trial that reached every fold.
pub(super) struct Contender {
    pub trial: Trial,
    pub outcome: Outcome,
    /// What one round of one fold cost.
    pub round_ms: f64,
    point: Point,
}

pub(super) struct Search {
    pub folds: Vec<Training>,
    /// The watched metric's name, once a trial has run.
    pub metric: String,
    space: Space,
    /// What every trial sets beside its own point.
    common: Vec<(&'static str, f64)>,
    patience: usize,
    /// Best first.
    contenders: Vec<Contender>,
    /// The stages before the last, each with the losses seen in it.
    heats: Vec<(Stage, Vec<f64>)>,
    last: Stage,
}

impl Search {
    pub fn new(
        folds: Vec<Training>,
        (space, common): (Space, Vec<(&'static str, f64)>),
        (rounds, patience): (usize, usize),
    ) -> Self {
        let last = Stage { folds: folds.len(), rounds };
        let heats: Vec<Stage> = match folds.len() {
            1 => {
                let early = EARLY_ROUNDS.into_iter().filter(|&early| early < rounds);
                early.map(|rounds| Stage { rounds, ..last }).collect()
            }
            count => vec![Stage { folds: count.div_ceil(3), rounds }],
        };
        let heats = heats.into_iter().map(|stage| (stage, Vec::new())).collect();
        let (metric, contenders) = Default::default();
        Self { folds, metric, space, common, patience, contenders, heats, last }
    }

    pub fn best(&self) -> Option<&Contender> {
        self.contenders.first()
    }

    /// What to try next, unless all has been tried.
    pub fn propose(&mut self) -> Option<Point> {
        let leaders = Vec::from_iter(self.contenders.iter().take(LEADERS).map(|it| &it.point));
        self.space.propose(&leaders)
    }

    pub async fn run(&self, budget: &Budget<'_>, point: &Point) -> Result<TrialResult> {
        let (start, params) = (budget.elapsed_ms(), self.params_at(point));
        let with_params =
            |fold: &Training| Ok(Training { params: fold.params.with(&params)?, ..fold.clone() });
        let mut folds = Folds::new(self.folds.iter().map(with_params).collect::<Result<_>>()?);

        folds.activate(budget.session, 1).await?;
        let Some((metric, maximize)) = folds.members()[0].metrics().pop() else {
            bail!(InvalidOption, "Tuning needs a metric to improve.");
        };
        let (metric, mut heat_losses) = (metric.to_owned(), Vec::new());
        if budget.finished_trials == 0 {
            budget.session.caller.on_start().await?;
        }
        let (outcome, reached_end) = self.race(budget, &mut folds, &mut heat_losses).await?;
        if self.best().is_none() && outcome.loss == f64::INFINITY {
            bail!(
                InvalidData,
                "{metric} is undefined on the held-out rows, so trials cannot be compared. Name \
                 another eval_metric."
            );
        }
        let (round_ms, elapsed_ms) = (folds.round_ms(), budget.elapsed_ms() - start);
        Ok(TrialResult {
            metric,
            maximize,
            heat_losses,
            outcome,
            reached_end,
            round_ms,
            elapsed_ms,
        })
    }

    /// Takes in the result of the point that was proposed last.
    pub fn record(&mut self, point: Point, result: &TrialResult) -> Trial {
        let TrialResult { maximize, outcome, reached_end, round_ms, elapsed_ms, .. } = *result;
        self.metric.clone_from(&result.metric);
        for ((_, losses), &loss) in self.heats.iter_mut().zip(&result.heat_losses) {
            losses.push(loss);
        }
        let trial = Trial {
            params: self.params_at(&point),
            score: if maximize { -outcome.loss } else { outcome.loss },
            rounds: outcome.rounds,
            status: match (outcome.is_cut_short, reached_end) {
                (true, _) => TrialStatus::Interrupted,
                (false, true) => TrialStatus::Complete,
                (false, false) => TrialStatus::Dropped,
            },
            elapsed_ms,
        };
        if reached_end {
            let place = self.contenders.partition_point(|it| it.outcome.loss <= outcome.loss);
            let trial = trial.clone();
            self.contenders.insert(place, Contender { trial, outcome, round_ms, point });
        }
        trial
    }

    fn params_at(&self, point: &Point) -> Vec<(&'static str, f64)> {
        [self.common.clone(), self.space.params_at(point)].concat()
    }

    /// Also returns whether the trial reached the last stage.
    async fn race(
        &self,
        budget: &Budget<'_>,
        folds: &mut Folds,
        heat_losses: &mut Vec<f64>,
    ) -> Result<(Outcome, bool)> {
        // The first trial runs the last stage first, so that there is a result whenever time ends.
        let first = match self.best() {
            None => Some(self.run_stage(budget, folds, self.last).await?),
            Some(_) => None,
        };
        if let Some(outcome) = first.filter(|outcome| outcome.is_cut_short) {
            return Ok((outcome, true));
        }
        for (stage, others) in &self.heats {
            let outcome = self.run_stage(budget, folds, *stage).await?;
            heat_losses.push(outcome.loss);
            let rank = others.iter().filter(|&&loss| loss < outcome.loss).count();
            let passes = (rank as f64) < (PASSING_SHARE * (others.len() + 1) as f64).max(2.0);
            let is_over = budget.is_over(self.best());
            if first.is_none() && (is_over || !passes) {
                return Ok((Outcome { is_cut_short: is_over, ..outcome }, false));
            }
        }
        match first {
            Some(outcome) => Ok((outcome, true)),
            None => Ok((self.run_stage(budget, folds, self.last).await?, true)),
        }
    }

    /// Trains until the mean loss stops falling, reusing the rounds of earlier stages.
    async fn run_stage(
        &self,
        budget: &Budget<'_>,
        folds: &mut Folds,
        stage: Stage,
    ) -> Result<Outcome> {
        let (session, end_ms) = (budget.session, budget.stage_end_ms());
        folds.activate(session, stage.folds).await?;
        let mut stopping = EarlyStopping::new(self.patience, LEAST_GAIN);
        // Patience then runs out on a metric that is never defined, too.
        stopping.observe(0, f64::INFINITY);
        folds.observe_start(session, &mut stopping).await?;
        let mut cut_at = None;
        for round in 1..=stage.rounds {
            let is_late = || budget.elapsed_ms() >= end_ms || budget.is_over(self.best());
            if round > 1 && !folds.have_reached(round) && is_late() {
                cut_at = Some(round);
                break;
            }
            budget.report_progress();
            folds.advance_to(session, round).await?;
            stopping.observe(round, folds.loss(round));
            if stopping.has_run_out(round) {
                break;
            }
        }
        let (rounds, loss) = stopping.best().expect("round 0 was observed");
        let is_improving = cut_at.is_some_and(|round| round - rounds <= RECENT_ROUNDS);
        Ok(Outcome { loss, rounds, is_cut_short: cut_at.is_some(), is_improving })
    }
}
