//! Cross-validation and tuning, with a caller whose clock moves only when a round ends.

use std::cell::Cell;

use async_trait::async_trait;
use pollster::block_on;
use wasmboost::boost::{Trained, Training};
use wasmboost::error::Result;
use wasmboost::fit::{self, Caller, Event, Folding, Request, Session, TrialStatus, Tuning};
use wasmboost::runtime::Job;

use crate::fixtures::*;

#[derive(Default)]
struct Stopwatch {
    rounds: Cell<usize>,
    /// Events are counted from 1.
    stop_at: usize,
    events: Cell<usize>,
}

#[async_trait(?Send)]
impl Caller for Stopwatch {
    fn elapsed_ms(&self) -> f64 {
        self.rounds.get() as f64
    }

    async fn between_rounds(&self) -> Result<()> {
        self.rounds.update(|rounds| rounds + 1);
        Ok(())
    }

    async fn on_event(&self, _event: Event<'_>) -> Result<bool> {
        self.events.update(|events| events + 1);
        Ok(self.events.get() == self.stop_at)
    }
}

pub fn cross_validate(request: Request, caller: &dyn Caller) -> fit::CrossValidation {
    let session = Session { job: &Job::native(1), caller };
    block_on(fit::cross_validate(
        session,
        request,
        Folding { count: Some(3), ..Folding::default() },
    ))
    .unwrap()
}

pub fn tune(request: Request, trials: usize, caller: &dyn Caller) -> (Trained, Tuning) {
    let session = Session { job: &Job::native(1), caller };
    block_on(fit::tune(session, request, Folding::default(), Some(trials), None)).unwrap()
}

#[test]
fn each_row_is_predicted_by_a_model_of_the_other_folds() {
    let table = table(300, 4, 1);
    let request = training(&table.dataset(Route::default()), &[], 4);
    let result = cross_validate(request.clone().into(), &Stopwatch::default());
    for fold in 0..3 {
        let (held_out, rows): (Vec<u32>, _) =
            (0..300).partition(|&row| result.folds[row as usize] == fold);
        let model = run(Training { rows: Some(rows), ..request.clone() }, 1).unwrap().model;
        let margins = table.margins(&model, None);
        assert_eq!(held_out.len(), 100);
        assert!(
            held_out.iter().all(|&row| result.predictions[row as usize] == margins[row as usize])
        );
    }
}

#[test]
fn folds_stop_together_at_the_best_mean_or_when_told() {
    let data = table(200, 4, 2).dataset(Route::default());
    let request = |rounds| Request::from(training(&data, &[("eta", "0.8")], rounds));
    let early = cross_validate(Request { patience: Some(3), ..request(99) }, &Stopwatch::default());
    let metric = &early.metrics[0];
    assert_eq!(metric.history.len(), early.rounds + 3);
    assert!(metric.history.iter().all(|spread| spread.mean >= metric.spread.mean));
    let exact = cross_validate(request(early.rounds), &Stopwatch::default());
    assert_eq!(early.predictions, exact.predictions);

    let stopping = Stopwatch { stop_at: 2, ..Stopwatch::default() };
    assert_eq!(cross_validate(request(99), &stopping).rounds, 2);
    // The three folds take their first round in turn, and the later ones side by side.
    let timed = Request { time_limit_ms: Some(6.0), ..request(99) };
    assert_eq!(cross_validate(timed, &Stopwatch::default()).rounds, 4);
}

#[test]
fn a_search_drops_poor_trials_and_train_repeats_its_model() {
    let data = table(150, 2, 3).dataset(Route::default());
    let request = Request { patience: Some(3), ..training(&data, &[("lambda", "2")], 20).into() };
    let (trained, tuning) = tune(request.clone(), 6, &Stopwatch::default());
    let scores_of = |status| {
        tuning.trials.iter().filter(move |trial| trial.status == status).map(|trial| trial.score)
    };
    assert!(scores_of(TrialStatus::Dropped).count() > 0);
    assert_eq!(scores_of(TrialStatus::Complete).reduce(f64::min), Some(tuning.score));
    assert!(tuning.params.iter().all(|(name, _)| *name != "lambda"));
    let params = request.training.params.with(&tuning.params).unwrap();
    let repeated = Training { params, rounds: Some(trained.history.len()), ..request.training };
    assert!(run(repeated, 1).unwrap().model == trained.model);
}

#[test]
fn when_the_first_trial_cannot_finish_the_search_starts_again_at_a_quicker_pace() {
    let data = table(300, 4, 4).dataset(Route::default());
    let request = Request { time_limit_ms: Some(60.0), ..training(&data, &[], 2000).into() };
    let clock = Stopwatch::default();
    let (trained, Tuning { trials, .. }) = tune(request, 2, &clock);
    let paces = Vec::from_iter(trials.iter().map(|trial| (trial.params[0], trial.status)));
    assert_eq!(paces, [0.1, 0.3].map(|eta| (("eta", eta), TrialStatus::Interrupted)));
    assert!(trained.history.len() > trials[1].rounds && clock.elapsed_ms() <= 60.0);
}

#[test]
fn folds_side_by_side_give_what_one_thread_does() {
    let data = table(300, 5, 4).classes(3).dataset(Route::default());
    let params = [("objective", "multi:softprob"), ("subsample", "0.7"), ("max_depth", "2")];
    let [alone, two, many] = [1, 2, 8].map(|threads| {
        let session = Session { job: &Job::native(threads), caller: &fit::Unattended };
        let request = training(&data, &params, 25).into();
        block_on(fit::cross_validate(session, request, Folding::default())).unwrap().predictions
    });
    assert!(alone == two && alone == many);
}
