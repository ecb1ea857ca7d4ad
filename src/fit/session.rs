//! A fit's dealings with whoever asked for it: time, progress, events and checkpoints.

use async_trait::async_trait;
use serde::Serialize;

use super::folds::Spread;
use super::tune::Trial;
use crate::boost::{RoundReport, Trainer};
use crate::error::Result;
use crate::runtime::{Job, Phase, SideBySide};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Event<'a> {
    Round(&'a RoundReport),
    /// Every fold has finished this round.
    FoldsRound {
        round: usize,
        metrics: Vec<(&'a str, Spread)>,
    },
    Trial {
        trial: &'a Trial,
        best: &'a Trial,
        finished: usize,
        metric: &'a str,
    },
}

/// An error from any of these ends the fit.
#[async_trait(?Send)]
pub trait Caller {
    /// Time since the call began.
    fn elapsed_ms(&self) -> f64;

    /// Whether to finish as soon as there is a result.
    fn wants_stop(&self) -> bool {
        false
    }

    /// The rows and the parameters are accepted, and the first round is next.
    async fn on_start(&self) -> Result<()> {
        Ok(())
    }

    /// No page is being read, so other calls may take a turn with the data sets.
    async fn between_rounds(&self) -> Result<()> {
        Ok(())
    }

    /// Returns whether to stop after this round or trial.
    async fn on_event(&self, _event: Event<'_>) -> Result<bool> {
        Ok(false)
    }

    fn wants_checkpoint(&self) -> bool {
        false
    }

    /// `round` counts the rounds of the model in it.
    async fn save_checkpoint(&self, _bytes: &[u8], _round: usize) -> Result<()> {
        Ok(())
    }
}

/// A caller who only waits for the result, and for whom no time passes.
pub struct Unattended;

impl Caller for Unattended {
    fn elapsed_ms(&self) -> f64 {
        0.0
    }
}

#[derive(Clone, Copy)]
pub struct Session<'a> {
    pub job: &'a Job,
    pub caller: &'a dyn Caller,
}

impl Session<'_> {
    /// Progress counts a row once for each round of each booster.
    pub(super) fn begin(self, rows_total: Option<u64>) {
        self.job.begin_phase(Phase::Training, rows_total);
    }

    /// Runs one round, and returns how long it took.
    pub(super) async fn run_round(self, trainer: &mut Trainer) -> Result<f64> {
        let start = self.caller.elapsed_ms();
        trainer.run_round(self.job).await?;
        self.count_rounds(trainer, 1);
        self.rest_after(start).await
    }

    /// Runs one round of each, and returns how long that took.
    pub(super) async fn run_rounds(
        self,
        side_by_side: &mut SideBySide,
        trainers: &mut [&mut Trainer],
    ) -> Result<f64> {
        if !trainers.iter().all(|trainer| trainer.runs_on_any_thread()) {
            let mut spent_ms = 0.0;
            for trainer in trainers {
                spent_ms += self.run_round(trainer).await?;
            }
            return Ok(spent_ms);
        }
        let start = self.caller.elapsed_ms();
        side_by_side.run(self.job, trainers, async |job, it| it.run_round(job).await).await?;
        trainers.iter().for_each(|trainer| self.count_rounds(trainer, 1));
        self.rest_after(start).await
    }

    /// Returns the time from `start` until the rest.
    async fn rest_after(self, start: f64) -> Result<f64> {
        let spent_ms = self.caller.elapsed_ms() - start;
        self.job.tick().await?;
        self.caller.between_rounds().await?;
        Ok(spent_ms)
    }

    pub(super) fn count_rounds(self, trainer: &Trainer, rounds: usize) {
        self.job.report(|progress| {
            progress.rows_done += trainer.data().rows() as u64 * rounds as u64;
            progress.round = trainer.model().rounds();
        });
    }

    /// For work whose size in rows is not known ahead.
    pub(super) fn report_share(self, share: f64) {
        self.job.report(|progress| progress.share_done = Some(share));
    }

    pub(super) fn is_past(self, limit_ms: Option<f64>) -> bool {
        limit_ms.is_some_and(|limit| self.caller.elapsed_ms() >= limit)
    }
}
