//! Predictions and metrics of a finished model on a data set.

use std::sync::Arc;

use super::alignment::Alignment;
use super::margins::Margins;
use super::view::View;
use crate::error::Result;
use crate::metric::Metric;
use crate::model::{Booster, Model, Output, Scorer};
use crate::pages::Dataset;
use crate::runtime::{Job, Phase, Stage};
use crate::tree::Tree;
use crate::{bail, memory};

/// One of the model's outputs after `rounds` rounds, or after all, laid out as XGBoost does.
pub async fn predict(
    job: &Job,
    model: &Model,
    data: &Arc<Dataset>,
    output: Output,
    rounds: Option<usize>,
) -> Result<Vec<f32>> {
    job.begin_phase(Phase::Predicting, None);
    refuse_unprepared(model, data)?;
    let alignment = Alignment::new(&model.schema, data)?;
    if model.booster != Booster::Trees || !matches!(output, Output::Value | Output::Margin) {
        return predict_afresh(job, model, (data, &alignment), output, rounds).await;
    }
    let rounds = model.checked_rounds(rounds)?;
    let margins = memory::copied(Margins::new(data, alignment).after(job, model, rounds).await?)?;
    Ok(if output == Output::Value {
        model.objective.transform(margins, model.outputs())
    } else {
        margins
    })
}

/// Only rows that were read by the model have its derived columns, and its start.
fn refuse_unprepared(model: &Model, data: &Dataset) -> Result<()> {
    let Some(preparation) = &model.preparation else { return Ok(()) };
    let (ours, theirs) = (model.schema.columns.iter(), data.schema().columns.iter());
    if !ours.map(|it| &it.name).eq(theirs.map(|it| &it.name))
        || (preparation.start.is_some() && data.targets().base_margins.is_empty())
    {
        bail!(
            InvalidData,
            "This model derives columns from the cells, which a data set does not keep. Pass the source itself."
        );
    }
    Ok(())
}

/// Each named metric, or the objective's own if none is named.
pub async fn evaluate(
    job: &Job,
    model: &Model,
    data: &Arc<Dataset>,
    metrics: &[String],
    rounds: Option<usize>,
) -> Result<Vec<(String, f64)>> {
    let metrics = match metrics {
        [] => vec![Metric::default_for(&model.objective)?],
        names => {
            names.iter().map(|name| Metric::parse(name, &model.objective)).collect::<Result<_>>()?
        }
    };
    let view = View::new(data, None, &model.classes, &model.objective)?;
    let margins = predict(job, model, data, Output::Margin, rounds).await?;
    score(job, model, &metrics, &view, &view.gather(&margins)?).await
}

/// `margins` are the view's.
pub(super) async fn score(
    job: &Job,
    model: &Model,
    metrics: &[Metric],
    view: &View,
    margins: &[f32],
) -> Result<Vec<(String, f64)>> {
    let stage = job.enter(Stage::Metrics);
    let mut scores = Vec::new();
    for metric in metrics {
        let value = (metric.clone().deciding_at(model.decision_threshold(), model.speaks_of_first))
            .evaluate(job, &model.objective, view.targets(), margins, model.outputs())
            .await?;
        scores.push((metric.name().to_owned(), value));
    }
    job.enter(stage);
    Ok(scores)
}

/// For outputs and boosters that the prediction cache does not hold.
async fn predict_afresh(
    job: &Job,
    model: &Model,
    (data, alignment): (&Dataset, &Alignment),
    output: Output,
    rounds: Option<usize>,
) -> Result<Vec<f32>> {
    if !alignment.is_identity(data) {
        bail!(
            InvalidData,
            "This prediction needs a data set whose columns and categories are in the model's order. Pass the source itself."
        );
    }
    if matches!(model.booster, Booster::Linear { .. }) {
        data.require_raw("A linear model")?;
    }
    let scorer = Scorer::new(model, output, rounds)?;
    let mut values = memory::filled(0.0, memory::cells(data.rows(), scorer.width())?)?;
    let (base_margins, outputs) =
        (&data.targets().base_margins[..], data.targets().base_margins.len() / data.rows());
    let thresholds = model.ensemble.trees.iter().flat_map(Tree::thresholds);
    data.scan(
        job,
        thresholds,
        (&mut values, scorer.width()),
        scorer.rows_per_task(),
        |matrix, rows, out| {
            let base_margins =
                (outputs > 0).then(|| &base_margins[rows.start * outputs..rows.end * outputs]);
            scorer.score(matrix, 0..matrix.rows, base_margins, out)
        },
    )
    .await?;
    Ok(values)
}
