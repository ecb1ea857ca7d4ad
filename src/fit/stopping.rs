//! Early stopping, on one booster's loss or on the mean of several.

use crate::bail;
use crate::boost::Trainer;
use crate::error::Result;
use crate::setting::Setting;

/// Lower losses are better, and NaN never counts. Rounds are those of this run, counted from 1;
/// round 0 is the model that it started from.
pub(super) struct EarlyStopping {
    patience: usize,
    /// The share by which a loss must beat the best.
    least_gain: f64,
    best: Option<(usize, f64)>,
    /// The loss of a model that the run rebuilds from its first round on. It may win in the end,
    /// but to count patience from it would end the run long before it could be matched.
    rebuilt: Option<f64>,
}

impl EarlyStopping {
    pub fn new(patience: usize, least_gain: f64) -> Self {
        Self { patience: patience.max(1), least_gain, best: None, rebuilt: None }
    }

    /// Stops on any gain in what `trainer` watches.
    pub fn watching(trainer: &Trainer, patience: usize) -> Result<Self> {
        if !trainer.validates() || trainer.metrics().is_empty() {
            bail!(
                InvalidOption,
                "{} needs {} and a metric to watch.",
                Setting::EarlyStopping,
                Setting::Validation
            );
        }
        Ok(Self::new(patience, 0.0))
    }

    /// Makes the starting model a candidate. Its loss is NaN if there is none.
    pub fn observe_start(&mut self, loss: f64, is_rebuilt: bool) {
        if is_rebuilt {
            self.rebuilt = Some(loss).filter(|loss| !loss.is_nan());
        } else {
            self.observe(0, loss);
        }
    }

    /// Returns whether this round is the best so far.
    pub fn observe(&mut self, round: usize, loss: f64) -> bool {
        let margin = if loss.is_finite() { self.least_gain * loss.abs() } else { 0.0 };
        let is_best = !loss.is_nan() && self.best.is_none_or(|(_, best)| loss + margin < best);
        if is_best {
            self.best = Some((round, loss));
        }
        is_best
    }

    /// The round to keep, and its loss.
    pub fn best(&self) -> Option<(usize, f64)> {
        let is_unbeaten = |start: &f64| self.best.is_none_or(|(_, best)| *start <= best);
        self.rebuilt.filter(is_unbeaten).map(|start| (0, start)).or(self.best)
    }

    pub fn has_run_out(&self, rounds: usize) -> bool {
        self.best.is_some_and(|(best, _)| rounds - best >= self.patience)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watch(mut stopping: EarlyStopping, losses: &[f64]) -> (Option<usize>, bool) {
        for (round, &loss) in (1..).zip(losses) {
            stopping.observe(round, loss);
        }
        (stopping.best().map(|best| best.0), stopping.has_run_out(losses.len()))
    }

    #[test]
    fn only_a_loss_that_is_lower_by_the_least_gain_counts() {
        let strict = || EarlyStopping::new(2, 0.0);
        assert_eq!(watch(strict(), &[3.0, 2.0, 2.0]), (Some(2), false));
        assert_eq!(watch(strict(), &[3.0, 2.0, 2.0, f64::NAN]), (Some(2), true));
        assert_eq!(watch(strict(), &[f64::NAN; 5]), (None, false));
        assert_eq!(watch(EarlyStopping::new(2, 0.1), &[-3.0, -3.1, -3.2]), (Some(1), true));
    }

    #[test]
    fn the_starting_model_is_a_candidate() {
        let from = |is_rebuilt| {
            let mut stopping = EarlyStopping::new(2, 0.0);
            stopping.observe_start(1.0, is_rebuilt);
            stopping
        };
        assert_eq!(watch(from(false), &[3.0, 2.0]), (Some(0), true));
        assert_eq!(watch(from(true), &[3.0, 2.0]), (Some(0), false));
        assert_eq!(watch(from(true), &[3.0, 2.0, 0.5]), (Some(3), false));
    }
}
