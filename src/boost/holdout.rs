//! Validation on rows of the training data set itself.

use super::classes::{classes_of, default_objective, numbered_labels};
use super::folds::{SplitMethod, Splitter};
use super::{Training, Validation};
use crate::error::Result;
use crate::memory;
use crate::table::{LabelType, Targets};

/// Which rows to hold out: `fraction` of them, or else fold `fold` of `count`.
#[derive(Clone, Copy, Debug, Default)]
pub struct HoldOut {
    pub fraction: Option<f64>,
    pub fold: usize,
    pub count: usize,
    pub split: Option<SplitMethod>,
}

impl Training {
    /// Splits the data set's rows into those to train on and those to validate on.
    pub fn hold_out(&mut self, part: HoldOut, seed: u64) -> Result<()> {
        let all = self.data.targets();
        let (has_classes, numbered) = self.class_numbers()?;
        let renumbered = match numbered {
            Some(labels) => Some(Targets {
                rows: all.rows,
                labels,
                weights: memory::copied(&all.weights)?,
                groups: memory::copied(&all.groups)?,
                ..Targets::default()
            }),
            None => None,
        };
        let targets = renumbered.as_ref().unwrap_or(all);
        let splitter = Splitter { targets, has_classes, split: part.split, seed };
        let fold = match part.fraction {
            Some(fraction) => splitter.hold_out(fraction)?,
            None => splitter.fold(part.fold, part.count)?,
        };
        self.rows = Some(fold.train);
        self.validation = Some(Validation::HeldOut(fold.held_out));
        Ok(())
    }

    /// Whether the labels are classes and, unless they count from 0 already, their numbers.
    fn class_numbers(&self) -> Result<(bool, Option<Vec<f32>>)> {
        let data = &self.data;
        if data.targets().label_count() != 1 {
            return Ok((false, None));
        }
        if data.schema().label_type != LabelType::Number {
            return Ok((true, None));
        }
        let (objective, classes) = match &self.model {
            Some(model) => (self.params.objective(&model.objective), model.classes.clone()),
            None => {
                let objective = self.params.objective(&default_objective(data)?);
                let classes = classes_of(data, &objective, self.params.class_count(), None)?;
                (objective, classes)
            }
        };
        if classes.is_empty() {
            return Ok((false, None));
        }
        Ok((true, numbered_labels(data, &classes, &objective)?))
    }
}
