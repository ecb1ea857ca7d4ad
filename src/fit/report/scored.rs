//! What a report is made from.

use std::borrow::Cow;

use crate::error::Result;
use crate::memory;
use crate::metric::Metric;
use crate::model::Model;
use crate::objective::{Link, ObjectiveSpec};
use crate::table::Targets;

/// A margin whose probability is beyond any threshold.
const CERTAIN: f32 = 80.0;

/// A model's margins for rows that it did not learn from.
#[derive(Clone, Copy)]
pub struct Scored<'a> {
    pub model: &'a Model,
    /// With classes numbered as in the model.
    pub targets: &'a Targets,
    /// Row-major.
    pub margins: &'a [f32],
    /// The margins of a guess that knows no feature, laid out alike.
    pub constant: &'a [f32],
    /// Measured besides those that suit the objective.
    pub metrics: &'a [Metric],
    /// Whether each row is given the class that the model speaks of, where the model's threshold
    /// was fitted to these rows and so must not judge them.
    pub chosen: Option<&'a [bool]>,
}

/// Scored rows with their two classes swapped, so that the one spoken of is the second.
pub(super) struct Swapped {
    /// Without its trees.
    model: Model,
    targets: Targets,
    margins: Vec<f32>,
    constant: Vec<f32>,
}

impl<'a> Scored<'a> {
    pub fn new(
        model: &'a Model,
        targets: &'a Targets,
        margins: &'a [f32],
        constant: &'a [f32],
    ) -> Self {
        Self { model, targets, margins, constant, metrics: &[], chosen: None }
    }

    /// Margins that give the chosen classes at any threshold. The class spoken of must be the second.
    pub(super) fn deciding_margins(&self) -> Result<Cow<'a, [f32]>> {
        let Some(chosen) = self.chosen else { return Ok(Cow::Borrowed(self.margins)) };
        let mut margins = memory::filled(0.0, self.margins.len())?;
        for (margins, &is_chosen) in margins.chunks_exact_mut(self.model.outputs()).zip(chosen) {
            margins[margins.len() - 1] = if is_chosen { CERTAIN } else { -CERTAIN };
        }
        Ok(Cow::Owned(margins))
    }

    /// `None` unless the model speaks of its first class.
    pub(super) fn swapped(&self) -> Result<Option<Swapped>> {
        let Self { model, targets, .. } = *self;
        let subtracted_from = |minuend: f32, values: &[f32]| -> Result<Vec<f32>> {
            let mut values = memory::copied(values)?;
            values.iter_mut().for_each(|value| *value = minuend - *value);
            Ok(values)
        };
        let swap = || {
            Ok(Swapped {
                model: Model {
                    classes: model.classes.iter().rev().cloned().collect(),
                    threshold: model.threshold,
                    objective: model.objective.clone(),
                    base_score: model.base_score.clone(),
                    ..Model::default()
                },
                targets: Targets {
                    rows: targets.rows,
                    labels: subtracted_from(1.0, &targets.labels)?,
                    weights: memory::copied(&targets.weights)?,
                    groups: memory::copied(&targets.groups)?,
                    ..Targets::default()
                },
                margins: subtracted_from(0.0, self.margins)?,
                constant: subtracted_from(0.0, self.constant)?,
            })
        };
        (model.speaks_of_first && model.classes.len() == 2).then(swap).transpose()
    }

    pub(super) fn or<'b>(&'b self, swapped: &'b Option<Swapped>) -> Scored<'b> {
        let Some(Swapped { model, targets, margins, constant }) = swapped else { return *self };
        Scored { model, targets, margins, constant, ..*self }
    }

    /// From margins to predictions, which for classes are probabilities if the objective has any.
    pub(super) fn link(&self) -> Link {
        match self.model.objective {
            ObjectiveSpec::LogitRaw { .. } => Link::Sigmoid,
            _ => self.model.objective.link(),
        }
    }
}

/// Whether each prediction is a best guess of a number, so that its error has a meaning.
pub(in crate::fit) fn is_regression(objective: &ObjectiveSpec) -> bool {
    use ObjectiveSpec::{Aft, Cox, Quantile, Rank};
    !objective.is_classifier() && !matches!(objective, Quantile { .. } | Cox | Aft { .. } | Rank(_))
}
