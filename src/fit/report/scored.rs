//! What a report is made from.

use super::{ThresholdGoal, choose_threshold};
use crate::error::Result;
use crate::metric::Metric;
use crate::model::Model;
use crate::objective::{Link, ObjectiveSpec};
use crate::setting::Setting;
use crate::table::Targets;
use crate::{bail, memory};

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
    /// What the user asked to improve.
    pub metric: Option<&'a Metric>,
}

/// Scored rows with their two classes swapped, so that the one spoken of is the second.
pub(super) struct Swapped {
    /// Without its trees.
    model: Model,
    targets: Targets,
    margins: Vec<f32>,
    constant: Vec<f32>,
}

impl Scored<'_> {
    /// For the probability of the class that the model speaks of.
    pub fn best_threshold(&self, goal: &ThresholdGoal) -> Result<f64> {
        if self.model.decision_threshold().is_none() {
            bail!(InvalidOption, "{} needs the probabilities of two classes.", Setting::Threshold);
        }
        let swapped = self.swapped()?;
        let scored = self.or(&swapped);
        let (mut probabilities, outputs) = (memory::copied(scored.margins)?, self.model.outputs());
        scored.link().apply(&mut probabilities, outputs);
        let of_second =
            Vec::from_iter(probabilities.into_iter().skip(outputs - 1).step_by(outputs));
        choose_threshold(&of_second, scored.targets, goal)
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

    pub(super) fn or<'a>(&'a self, swapped: &'a Option<Swapped>) -> Scored<'a> {
        let Some(Swapped { model, targets, margins, constant }) = swapped else { return *self };
        Scored { model, targets, margins, constant, metric: self.metric }
    }

    /// Whether each prediction is a best guess of a number, so that its error has a meaning.
    pub(super) fn is_regression(&self) -> bool {
        use ObjectiveSpec::{Aft, Cox, Quantile, Rank};
        let objective = &self.model.objective;
        !objective.is_classifier()
            && !matches!(objective, Quantile { .. } | Cox | Aft { .. } | Rank(_))
    }

    /// From margins to predictions, which for classes are probabilities if the objective has any.
    pub(super) fn link(&self) -> Link {
        match self.model.objective {
            ObjectiveSpec::LogitRaw { .. } => Link::Sigmoid,
            _ => self.model.objective.link(),
        }
    }
}
