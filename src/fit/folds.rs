//! Boosters that advance together, each validated on rows of its own.

use serde::Serialize;

use super::session::Session;
use super::stopping::EarlyStopping;
use crate::boost::{Trainer, Training};
use crate::error::Result;
use crate::memory;
use crate::runtime::SideBySide;

/// Rounds are counted from 1; round 0 is the starting model, if there is one.
pub struct Folds {
    /// Those that have yet to be set up.
    waiting: std::vec::IntoIter<Training>,
    trainers: Vec<Trainer>,
    /// How many of the trainers, from the first, take part.
    active: usize,
    training_ms: f64,
    side_by_side: SideBySide,
}

/// A score over the folds in which it is defined.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub mean: f64,
    /// Divides by the number of folds, as `xgboost.cv` does.
    pub std: f64,
}

/// Each row as seen by the booster that held it out.
#[derive(Clone)]
pub struct OutOfFold {
    /// Row-major. NaN for a row that no fold held out.
    pub margins: Vec<f32>,
    /// -1 for such a row.
    pub folds: Vec<i32>,
}

impl Spread {
    pub fn of(scores: &[f64]) -> Self {
        let defined = || scores.iter().filter(|score| !score.is_nan());
        let count = defined().count() as f64;
        let mean = defined().sum::<f64>() / count;
        let squares: f64 = defined().map(|score| (score - mean) * (score - mean)).sum();
        Self { mean, std: (squares / count).sqrt() }
    }
}

impl Folds {
    /// No fold takes part, or takes memory for its rows' state, before [`Self::activate`].
    pub fn new(folds: Vec<Training>) -> Self {
        Self {
            waiting: folds.into_iter(),
            trainers: Vec::new(),
            active: 0,
            training_ms: 0.0,
            side_by_side: SideBySide::default(),
        }
    }

    /// Makes the first `count` folds those that take part. The others keep their rounds.
    pub async fn activate(&mut self, session: Session<'_>, count: usize) -> Result<()> {
        for training in self.waiting.by_ref().take(count.saturating_sub(self.trainers.len())) {
            self.trainers.push(Trainer::new(session.job, training).await?);
        }
        self.active = count.min(self.trainers.len());
        Ok(())
    }

    /// The folds that take part.
    pub fn members(&self) -> &[Trainer] {
        &self.trainers[..self.active]
    }

    pub fn into_members(mut self) -> Vec<Trainer> {
        self.trainers.truncate(self.active);
        self.trainers
    }

    /// Makes the starting model a candidate.
    pub(super) async fn observe_start(
        &mut self,
        session: Session<'_>,
        stopping: &mut EarlyStopping,
    ) -> Result<()> {
        for trainer in &mut self.trainers[..self.active] {
            trainer.score_start(session.job).await?;
        }
        stopping.observe_start(self.loss(0), self.members()[0].rebuilds());
        Ok(())
    }

    pub fn have_reached(&self, round: usize) -> bool {
        self.members().iter().all(|trainer| trainer.history().len() >= round)
    }

    pub async fn advance_to(&mut self, session: Session<'_>, round: usize) -> Result<()> {
        while !self.have_reached(round) {
            let active = self.trainers[..self.active].iter_mut();
            let mut behind = Vec::from_iter(active.filter(|it| it.history().len() < round));
            self.training_ms += session.run_rounds(&mut self.side_by_side, &mut behind).await?;
        }
        Ok(())
    }

    /// Each fold's score. `metric` is a place among [`Trainer::metrics`].
    pub fn scores(&self, round: usize, metric: usize) -> Vec<f64> {
        self.members().iter().map(|trainer| trainer.validation_scores(round)[metric].1).collect()
    }

    /// The mean of [`Trainer::loss`].
    pub fn loss(&self, round: usize) -> f64 {
        Spread::of(&Vec::from_iter(self.members().iter().map(|trainer| trainer.loss(round)))).mean
    }

    /// What one round of one fold has cost.
    pub fn round_ms(&self) -> f64 {
        let rounds: usize = self.trainers.iter().map(|trainer| trainer.history().len()).sum();
        self.training_ms / rounds as f64
    }

    /// As of the round that was scored last. The folds must be of one data set's rows.
    pub fn out_of_fold(&self) -> Result<OutOfFold> {
        let first = &self.members()[0];
        let (rows, outputs) = (first.data().rows(), first.model().outputs());
        let mut margins = memory::filled(f32::NAN, memory::cells(rows, outputs)?)?;
        let mut folds = memory::filled(-1, rows)?;
        for (fold, trainer) in (0..).zip(self.members()) {
            for (row, own) in trainer.held_out_margins() {
                margins[row * outputs..][..outputs].copy_from_slice(own);
                folds[row] = fold;
            }
        }
        Ok(OutOfFold { margins, folds })
    }
}
