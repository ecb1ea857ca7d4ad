//! The time and the trials that a search may use, and what they leave for the final fit.

use super::search::Contender;
use crate::fit::Session;

const DEFAULT_TRIALS: usize = 30;
/// The final fit divides `eta` by the first of these that there is time for.
const REFINEMENTS: [usize; 2] = [4, 2];
/// All the rows bear this many more rounds than a fold's share of them.
const MORE_ROUNDS: f64 = 1.1;
/// A round on all the rows is allowed this many times the cost of a round on a fold.
const ROUND_ALLOWANCE: f64 = 1.6;
/// The most of the time limit for the final fit, and for one stage of a trial.
const FIT_SHARE: f64 = 0.35;
const STAGE_SHARE: f64 = 0.15;
/// Time for saving the model and handing it over.
const HANDOVER_SHARE: f64 = 0.02;

pub(super) struct Budget<'a> {
    pub session: Session<'a>,
    /// Infinite without a limit.
    limit_ms: f64,
    most_trials: usize,
    pub finished_trials: usize,
    pub most_rounds: usize,
    /// Whether the final fit may change `eta`.
    pub refines: bool,
}

pub(super) struct FinalFit {
    pub rounds: usize,
    pub eta_divisor: usize,
}

impl<'a> Budget<'a> {
    pub fn new(
        session: Session<'a>,
        (limit_ms, trials): (Option<f64>, Option<usize>),
        most_rounds: usize,
        refines: bool,
    ) -> Self {
        let most_trials = trials.unwrap_or(limit_ms.map_or(DEFAULT_TRIALS, |_| usize::MAX));
        let limit_ms = limit_ms.unwrap_or(f64::INFINITY);
        Self { session, limit_ms, most_trials, finished_trials: 0, most_rounds, refines }
    }

    pub fn elapsed_ms(&self) -> f64 {
        self.session.caller.elapsed_ms()
    }

    pub fn left_ms(&self) -> f64 {
        self.limit_ms * (1.0 - HANDOVER_SHARE) - self.elapsed_ms()
    }

    /// When a stage that begins now must end. On a large table, trials are thus compared by what
    /// they reach in equal time.
    pub fn stage_end_ms(&self) -> f64 {
        self.elapsed_ms() + STAGE_SHARE * self.limit_ms
    }

    pub fn has_trials_left(&self) -> bool {
        self.finished_trials < self.most_trials
    }

    /// Whether the search must make way for the final fit.
    pub fn is_over(&self, best: Option<&Contender>) -> bool {
        let fit_ms = |best| fit_cost_ms(best, self.plan_fit(best, f64::INFINITY).rounds);
        let reserved_ms = best.map_or(f64::INFINITY, fit_ms).min(FIT_SHARE * self.limit_ms);
        self.left_ms() < reserved_ms || self.session.caller.wants_stop()
    }

    /// Takes smaller steps and more of them where time allows, which nearly always predicts better.
    pub fn plan_fit(&self, best: &Contender, left_ms: f64) -> FinalFit {
        let rounds_for = |factor: usize| {
            (best.outcome.rounds as f64 * MORE_ROUNDS * factor as f64).ceil() as usize
        };
        let fits = |&factor: &usize| {
            let rounds = rounds_for(factor);
            rounds <= self.most_rounds && fit_cost_ms(best, rounds) <= left_ms
        };
        let factor = REFINEMENTS.into_iter().find(fits).unwrap_or(1);
        // A trial that was still improving gains more from going further than from smaller steps.
        let further = if best.outcome.is_improving { factor.min(2) } else { 1 };
        let eta_divisor = if self.refines { factor / further } else { 1 };
        FinalFit { rounds: rounds_for(further * eta_divisor).min(self.most_rounds), eta_divisor }
    }

    /// The final fit counts as one more trial.
    pub fn report_progress(&self) {
        let tried = self.finished_trials as f64 / (self.most_trials as f64 + 1.0);
        self.session.report_share((self.elapsed_ms() / self.limit_ms).max(tried).min(1.0));
    }
}

fn fit_cost_ms(best: &Contender, rounds: usize) -> f64 {
    rounds as f64 * best.round_ms * ROUND_ALLOWANCE
}
