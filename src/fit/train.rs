//! Trains one model, with early stopping and checkpoints.

use super::request::Request;
use super::resume::{Checkpointing, Run};
use super::row_order;
use super::session::{Event, Session};
use super::stopping::EarlyStopping;
use crate::boost::{Trained, Trainer};
use crate::error::Result;
use crate::model::Model;
use crate::persist::Checkpoint;

/// Under early stopping the model is cut to its best round, and the history has them all.
pub async fn train(
    session: Session<'_>,
    request: Request,
    checkpointing: Option<Checkpointing<'_>>,
) -> Result<Trained> {
    let Session { job, caller } = session;
    let split = request.hold_out.and_then(|hold_out| hold_out.split);
    let disorder = row_order::check(job, &request.training.data, split).await?;
    let Run { request, split_seed, fingerprint, saved } = Run::new(request, checkpointing)?;
    let Request { training, patience, time_limit_ms, .. } = request;
    let start = patience.and_then(|_| training.model.clone());
    let mut trainer = Trainer::new(job, training).await?;
    session.begin(Some(trainer.data().rows() as u64 * trainer.rounds() as u64));

    let mut best = BestRound { stopping: None, start, weights: Vec::new() };
    if let Some(patience) = patience {
        let stopping = best.stopping.insert(EarlyStopping::watching(&trainer, patience)?);
        trainer.score_start(job).await?;
        stopping.observe_start(trainer.loss(0), trainer.rebuilds());
    }
    if let Some(saved) = saved {
        let weights = saved.restore(&mut trainer)?;
        (1..=trainer.history().len()).for_each(|round| best.observe(&trainer, round));
        best.weights = weights;
    }
    session.count_rounds(&trainer, trainer.history().len());
    caller.on_start().await?;

    while !best.is_final(&trainer) && !caller.wants_stop() {
        session.run_round(&mut trainer).await?;
        let round = trainer.history().len();
        best.observe(&trainer, round);
        if let Some(run) = fingerprint.filter(|_| !best.is_final(&trainer))
            && caller.wants_checkpoint()
        {
            let bytes = Checkpoint::save(&trainer, run, split_seed, &best.weights);
            caller.save_checkpoint(&bytes, trainer.model().rounds()).await?;
        }
        let event = Event::Round(&trainer.history()[round - 1]);
        if caller.on_event(event).await? || session.is_past(time_limit_ms) {
            break;
        }
    }
    session.report_share(1.0);
    let mut trained = best.finish(trainer);
    trained.warnings.extend(disorder);
    Ok(trained)
}

/// What it takes to go back to the best round.
struct BestRound {
    stopping: Option<EarlyStopping>,
    start: Option<Model>,
    /// DART's or a linear model's, which later rounds change.
    weights: Vec<f32>,
}

impl BestRound {
    fn observe(&mut self, trainer: &Trainer, round: usize) {
        if self.stopping.as_mut().is_some_and(|it| it.observe(round, trainer.loss(round))) {
            trainer.weights().clone_into(&mut self.weights);
        }
    }

    fn is_final(&self, trainer: &Trainer) -> bool {
        let rounds = trainer.history().len();
        trainer.is_done() || self.stopping.as_ref().is_some_and(|it| it.has_run_out(rounds))
    }

    fn finish(self, trainer: Trainer) -> Trained {
        let Some((round, _)) = self.stopping.and_then(|stopping| stopping.best()) else {
            return trainer.finish();
        };
        if round > 0 {
            return trainer.finish_at(round, self.weights);
        }
        let mut warnings = trainer.param_warnings().to_vec();
        warnings.push("No round scored better than the starting model, so it is unchanged.".into());
        let model = self.start.expect("only a starting model has a loss before the first round");
        Trained { model, history: trainer.history().to_vec(), warnings }
    }
}
