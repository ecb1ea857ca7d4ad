//! Searches for good parameters by validation, and then fits the best to all the rows.

mod budget;
mod search;
mod space;

use serde::Serialize;

use super::request::Request;
use super::resume::Checkpointing;
use super::row_order;
use super::session::{Event, Session};
use super::splits::{Folding, HoldOut};
use crate::boost::{Trained, Trainer, Training};
use crate::error::Result;
use crate::params::Checked;
use crate::persist::{Checkpoint, Fingerprint};
use crate::table::ColumnType;
use budget::Budget;
use search::{Search, TrialResult};
use space::Space;

const DEFAULT_ROUNDS: usize = 2000;
const DEFAULT_PATIENCE: usize = 20;
const HELD_OUT_FRACTION: f64 = 0.2;

/// What a trial costs, where the request leaves that open.
#[derive(Clone, Copy)]
struct Pace {
    folds: usize,
    eta: f64,
}

/// For a time limit in which even the first trial cannot finish.
const HURRIED: Pace = Pace { folds: 1, eta: 0.3 };

impl Pace {
    /// Small tables need folds to tell trials apart; large ones need long steps to finish a trial.
    fn for_rows(rows: usize) -> Self {
        match rows {
            ..=5_000 => Self { folds: 5, eta: 0.1 },
            5_001..=30_000 => Self { folds: 3, eta: 0.1 },
            30_001..=100_000 => Self { folds: 1, eta: 0.1 },
            _ => Self { folds: 1, eta: 0.2 },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    /// What the search chose, and the seed if it was drawn.
    pub params: Vec<(&'static str, f64)>,
    /// The watched metric in the best round, averaged over the folds that the trial reached.
    pub score: f64,
    pub rounds: usize,
    pub status: TrialStatus,
    pub elapsed_ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum TrialStatus {
    Complete,
    /// It fell behind in an early stage.
    Dropped,
    /// It ran out of time.
    Interrupted,
}

#[derive(Serialize)]
pub struct Tuning {
    /// What the final fit set beside the request's own parameters.
    pub params: Vec<(&'static str, f64)>,
    pub metric: String,
    /// The best trial's.
    pub score: f64,
    pub trials: Vec<Trial>,
}

/// Without a time limit, the result is the same on every machine, and after any interruption.
pub async fn tune(
    session: Session<'_>,
    mut request: Request,
    folding: Folding,
    most_trials: Option<usize>,
    checkpointing: Option<Checkpointing<'_>>,
) -> Result<(Trained, Tuning)> {
    let given = request.training.params.clone();
    checkpointing.unwrap_or_default().restore_seed(&mut request.training.params)?;
    let seed = request.settle_params()?;
    let split = request.hold_out.map_or(folding.split, |hold_out| hold_out.split);
    let disorder = row_order::check(session.job, &request.training.data, split).await?;
    let rounds = *request.training.rounds.get_or_insert(DEFAULT_ROUNDS);
    let refines = !request.training.params.has("eta");
    let mut budget = Budget::new(session, (request.time_limit_ms, most_trials), rounds, refines);
    session.begin(None);
    budget.report_progress();

    let options = (request.hold_out, &folding, request.time_limit_ms.is_some());
    let fingerprint = checkpointing
        .map(|_| Fingerprint::of(&request.training, &given, request.patience).searching(&options));
    let saved = checkpointing.unwrap_or_default().found(fingerprint)?;
    let plan = SearchPlan { request: &request, given, folding, seed, fingerprint };
    let (search, trials) = run_trials(&plan, &mut budget, saved).await?;
    let best = search.best().expect("the first trial reaches the last stage");
    let left_ms = if session.caller.wants_stop() { 0.0 } else { budget.left_ms() };
    let fit = budget.plan_fit(best, left_ms);
    let mut params = best.trial.params.clone();
    for (_, eta) in params.iter_mut().filter(|(name, _)| *name == "eta") {
        *eta /= fit.eta_divisor as f64;
    }
    let training = Training {
        params: request.training.params.with(&params)?,
        rounds: Some(fit.rounds),
        validation: None,
        ..request.training
    };
    let mut trained = fit_in_time(&budget, training).await?;
    trained.warnings.extend(disorder);
    session.report_share(1.0);
    let (metric, score) = (search.metric.clone(), best.trial.score);
    Ok((trained, Tuning { params, metric, score, trials }))
}

struct SearchPlan<'a> {
    request: &'a Request,
    /// The user's own parameters, which are not searched.
    given: Checked,
    folding: Folding,
    seed: u64,
    /// Present if the search can be saved.
    fingerprint: Option<Fingerprint>,
}

impl SearchPlan<'_> {
    /// The request's own folds, validation and `eta` come before those of `pace`.
    async fn search(&self, budget: &Budget<'_>, pace: Pace) -> Result<Search> {
        let Self { request: Request { training, hold_out, patience, .. }, seed, .. } = *self;
        let Folding { count, split, gap, .. } = self.folding;
        let count = count.unwrap_or(pace.folds);
        let fifth = (count == 1).then_some(HoldOut { fraction: HELD_OUT_FRACTION, split, gap });
        let folds = match hold_out.or(fifth) {
            _ if training.validation.is_some() => vec![training.clone()],
            Some(hold_out) => vec![hold_out.apply(training, seed)?],
            None => self.folding.apply(budget.session.job, training, count, seed).await?,
        };
        let mut common = Vec::new();
        common.extend(self.given.has_random_seed().then_some(("seed", seed as f64)));
        common.extend(budget.refines.then_some(("eta", pace.eta)));
        let columns = &training.data.schema().columns;
        let has_categories = columns.iter().any(|column| column.kind == ColumnType::Category);
        let space = Space::new(&self.given, has_categories, training.hessian_unit()?, seed);
        let patience = patience.unwrap_or(DEFAULT_PATIENCE);
        Ok(Search::new(folds, (space, common), (budget.most_rounds, patience)))
    }
}

/// The trials that have `results` already are not run, nor told to the caller, again.
async fn run_trials(
    plan: &SearchPlan<'_>,
    budget: &mut Budget<'_>,
    mut results: Vec<TrialResult>,
) -> Result<(Search, Vec<Trial>)> {
    let (pace, caller) = (Pace::for_rows(plan.request.training.data.rows()), budget.session.caller);
    let (mut search, mut trials) = (plan.search(budget, pace).await?, Vec::new());
    if !results.is_empty() {
        caller.on_start().await?;
    }
    while let Some(point) = search.propose() {
        let is_new = trials.len() == results.len();
        if is_new {
            results.push(search.run(budget, &point).await?);
        }
        trials.push(search.record(point, &results[trials.len()]));
        let finished = trials.len();
        budget.finished_trials = finished;
        budget.report_progress();
        // A trial that was stopped is not the one that a resumed call would have run.
        if let Some(fingerprint) = plan.fingerprint.filter(|_| is_new && !caller.wants_stop())
            && caller.wants_checkpoint()
        {
            let bytes = Checkpoint::save_search(&results, fingerprint, plan.seed);
            caller.save_checkpoint(&bytes, trials.iter().map(|trial| trial.rounds).sum()).await?;
        }
        let best = search.best().expect("the first trial reaches the last stage");
        let (trial, metric) = (&trials[finished - 1], &search.metric);
        let event = Event::Trial { trial, best: &best.trial, finished, metric };
        let is_stopped = is_new && caller.on_event(event).await?;
        let is_over = finished == results.len() && budget.is_over(Some(best));
        if is_stopped || is_over || !budget.has_trials_left() {
            break;
        }
        if finished == 1 && best.outcome.is_cut_short {
            let hurried = plan.search(budget, HURRIED).await?;
            if hurried.folds.len() < search.folds.len() || budget.refines {
                search = hurried;
            }
        }
    }
    Ok((search, trials))
}

/// One round is run however late it is.
async fn fit_in_time(budget: &Budget<'_>, training: Training) -> Result<Trained> {
    let mut trainer = Trainer::new(budget.session.job, training).await?;
    while !trainer.is_done() && (trainer.history().is_empty() || budget.left_ms() > 0.0) {
        budget.report_progress();
        budget.session.run_round(&mut trainer).await?;
    }
    Ok(trainer.finish())
}
