//! gblinear: each round takes one Newton step in every weight, a weight at a time.

mod descent;
mod selection;

use std::sync::Arc;

use self::descent::Descent;
use super::alignment::Alignment;
use super::view::View;
use crate::error::Result;
use crate::model::{Booster, Linear, Model};
use crate::pages::{ColumnCopy, Dataset, EntryOrder};
use crate::params::{FeatureSelector, LinearParams};
use crate::runtime::random::Key;
use crate::runtime::{Job, Stage};
use crate::setting::Setting;
use crate::tree::sums::Gradients;
use crate::{bail, memory};

const PURPOSE: &str = "A linear model";

pub(super) struct LinearBooster {
    params: LinearParams,
    /// Of the training rows. The penalties are for each unit of it.
    total_weight: f64,
    /// Every column, if the memory limit has room.
    columns: Option<Arc<ColumnCopy>>,
    /// Whether it is known that no later round will change the model.
    has_converged: bool,
}

impl LinearBooster {
    pub fn new(params: LinearParams, data: &Dataset, view: &View) -> Result<Self> {
        data.require_raw(PURPOSE)?;
        if let Some(name) = data.schema().first_with_categories() {
            bail!(
                InvalidData,
                "gblinear takes only numbers, but \"{name}\" holds categories. Give each a column \
                 of 0 and 1, or leave the column out of {}.",
                Setting::Features
            );
        }
        let targets = view.targets();
        let total_weight = (0..targets.rows).map(|row| f64::from(targets.weight(row))).sum();
        Ok(Self { params, total_weight, columns: None, has_converged: false })
    }

    /// After an error the model is as it was.
    pub async fn add_round(
        &mut self,
        job: &Job,
        (model, data): (&mut Model, &Dataset),
        gradients: &[Gradients],
        key: Key,
    ) -> Result<()> {
        let Booster::Linear { weights, rounds } = &mut model.booster else {
            unreachable!("the model was set up for this booster")
        };
        if !self.has_converged {
            let stepped = self.step(job, (weights, data), gradients, key).await?;
            let moves = |(new, old): (&f32, &f32)| (new - old).abs() > self.params.tolerance;
            if stepped.iter().zip(&*weights).any(moves) {
                *weights = stepped;
            } else {
                use FeatureSelector::{Random, Shuffle};
                self.has_converged = !matches!(self.params.selector, Shuffle | Random);
            }
        }
        *rounds += 1;
        Ok(())
    }

    async fn step(
        &mut self,
        job: &Job,
        (weights, data): (&[f32], &Dataset),
        gradients: &[Gradients],
        key: Key,
    ) -> Result<Vec<f32>> {
        if self.columns.is_none() {
            self.columns = data.all_columns(job, EntryOrder::ByRow).await?;
        }
        let mut descent = Descent {
            job,
            data,
            columns: self.columns.clone(),
            weights: memory::copied(weights)?,
            pairs: gradients.iter().map(|it| memory::copied(it.pairs())).collect::<Result<_>>()?,
            eta: self.params.eta.into(),
            lambda: f64::from(self.params.lambda) * self.total_weight,
            alpha: f64::from(self.params.alpha) * self.total_weight,
        };
        descent.move_biases().await?;
        selection::move_weights(&mut descent, &self.params, key).await?;
        if !descent.weights.iter().all(|weight| weight.is_finite()) {
            bail!(
                Diverged,
                "A weight is too large for a 32-bit float. Lower eta, raise lambda or scale the columns."
            );
        }
        Ok(descent.weights)
    }
}

/// A model of no rounds.
pub(super) fn blank(columns: usize, outputs: usize) -> Result<Booster> {
    let weights = memory::filled(0.0, memory::cells(columns + 1, outputs)?)?;
    Ok(Booster::Linear { weights, rounds: 0 })
}

/// Adds the terms of a model with these weights to the margins of all the data set's rows.
pub(super) async fn add_terms(
    job: &Job,
    weights: &[f32],
    (data, alignment): (&Dataset, &Alignment),
    margins: &mut [f32],
) -> Result<()> {
    data.require_raw(PURPOSE)?;
    if !alignment.is_identity(data) {
        bail!(
            InvalidData,
            "{PURPOSE} needs a data set with just its own columns, in its order. Pass the source \
             itself, or build the data set with the training data as its reference."
        );
    }
    let stage = job.enter(Stage::Predict);
    let outputs = margins.len() / data.rows();
    let linear = Linear::new(weights, outputs);
    let columns = &data.schema().columns;
    data.scan(job, std::iter::empty(), (margins, outputs), usize::MAX, |matrix, _, margins| {
        linear.add_margins(matrix, 0..matrix.rows, margins);
        // Even a weight of 0 makes NaN of an infinity.
        let Some(at) = margins.iter().position(|margin| !margin.is_finite()) else { return Ok(()) };
        match (0..columns.len()).find(|&column| matrix.get(at / outputs, column).is_infinite()) {
            Some(column) => bail!(
                InvalidData,
                "gblinear takes only finite numbers, but \"{}\" has an infinity.",
                columns[column].name
            ),
            None => Ok(()),
        }
    })
    .await?;
    job.enter(stage);
    Ok(())
}
