//! From one request to those that train on some of its rows and validate on others.

use serde::{Deserialize, Serialize};

use super::splitter::{Fold, SplitMethod, Splitter};
use crate::boost::{Training, Validation};
use crate::error::Result;
use crate::runtime::Job;
use crate::table::Targets;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HoldOut {
    pub fraction: f64,
    pub split: Option<SplitMethod>,
    /// For an ordered split: how many steps to leave out before the held-out rows.
    pub gap: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Folding {
    /// `None` leaves it to the kind of fit.
    pub count: Option<usize>,
    pub split: Option<SplitMethod>,
    /// The column that the rows' keys came from, for a report.
    pub by: Option<String>,
    /// As in [`HoldOut`].
    pub gap: usize,
}

impl HoldOut {
    pub(super) fn apply(self, training: &Training, seed: u64) -> Result<Training> {
        let classes = training.class_targets()?;
        let splitter = splitter(training, classes.as_deref(), (self.split, self.gap), seed);
        Ok(on_fold(training, splitter.hold_out(self.fraction)?))
    }
}

impl Folding {
    /// One request for each of `count` folds.
    pub(super) async fn apply(
        &self,
        job: &Job,
        training: &Training,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Training>> {
        let classes = training.class_targets()?;
        let splitter = splitter(training, classes.as_deref(), (self.split, self.gap), seed);
        let mut folds = Vec::new();
        // A count of 0 is for the splitter to refuse.
        for index in 0..count.max(1) {
            job.tick().await?;
            folds.push(on_fold(training, splitter.fold(index, count)?));
        }
        Ok(folds)
    }
}

fn splitter<'a>(
    training: &'a Training,
    classes: Option<&'a Targets>,
    (split, gap): (Option<SplitMethod>, usize),
    seed: u64,
) -> Splitter<'a> {
    let targets = classes.unwrap_or(training.data.targets());
    Splitter { targets, has_classes: classes.is_some(), split, gap, seed }
}

fn on_fold(training: &Training, Fold { train, held_out }: Fold) -> Training {
    let validation = Some(Validation::HeldOut(held_out));
    Training { rows: Some(train), validation, ..training.clone() }
}
