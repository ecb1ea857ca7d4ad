//! What one booster is asked to do.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use super::classes::{classes_of, default_objective, numbered_labels};
use super::custom::{CustomMetric, CustomObjective};
use super::scale::hessian_unit;
use super::view::View;
use crate::error::Result;
use crate::memory;
use crate::model::Model;
use crate::pages::Dataset;
use crate::params::Checked;
use crate::table::{Class, LabelType, Targets};

#[derive(Clone)]
pub struct Training {
    pub data: Arc<Dataset>,
    /// The rows to train on, ascending. `None` is all of them.
    pub rows: Option<Vec<u32>>,
    pub validation: Option<Validation>,
    pub params: Checked,
    /// Rounds to add. `None` is 100, or all the model's under `process_type: update`.
    pub rounds: Option<usize>,
    /// The model to continue or update.
    pub model: Option<Model>,
    pub positive_class: Option<Class>,
    pub custom_objective: Option<Rc<dyn CustomObjective>>,
    pub custom_metric: Option<Rc<dyn CustomMetric>>,
    /// Whether each round's metrics are computed on the training rows too, which takes time.
    pub scores_training_rows: bool,
}

#[derive(Clone)]
pub enum Validation {
    Dataset(Arc<Dataset>),
    /// Rows of the training data set, ascending, that `Training::rows` leaves out.
    HeldOut(Vec<u32>),
}

impl Training {
    pub fn new(data: Arc<Dataset>, params: Checked) -> Self {
        Self {
            data,
            rows: None,
            validation: None,
            params,
            rounds: None,
            model: None,
            positive_class: None,
            custom_objective: None,
            custom_metric: None,
            scores_training_rows: false,
        }
    }

    /// The default of `min_child_weight` and `lambda` for these rows.
    pub fn hessian_unit(&self) -> Result<f64> {
        let (params, classes) = super::setup::resolve(self, &self.params, self.model.as_ref())?;
        let view = View::new(&self.data, self.rows.clone(), &classes, &params.objective)?;
        Ok(hessian_unit(&params.objective, view.targets()))
    }

    /// If the labels are classes, all rows' labels, weights, groups and keys, with classes numbered
    /// from 0.
    pub fn class_targets(&self) -> Result<Option<Cow<'_, Targets>>> {
        let (data, all) = (&self.data, self.data.targets());
        if all.label_count() != 1 {
            return Ok(None);
        }
        if data.schema().label_type != LabelType::Number {
            return Ok(Some(Cow::Borrowed(all)));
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
            return Ok(None);
        }
        let Some(labels) = numbered_labels(data, &classes, &objective)? else {
            return Ok(Some(Cow::Borrowed(all)));
        };
        let (weights, groups) = (memory::copied(&all.weights)?, memory::copied(&all.groups)?);
        let (rows, order) = (all.rows, memory::copied(&all.order)?);
        Ok(Some(Cow::Owned(Targets { rows, labels, weights, groups, order, ..Targets::default() })))
    }
}
