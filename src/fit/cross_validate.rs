//! Scores every row by a model that did not train on it.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::folds::{Folds, OutOfFold, Spread};
use super::request::Request;
use super::row_order;
use super::session::{Event, Session};
use super::splits::Folding;
use super::stopping::EarlyStopping;
use crate::boost::class_of;
use crate::error::Result;
use crate::memory;
use crate::pages::Dataset;
use crate::table::Class;

const DEFAULT_FOLDS: usize = 5;

/// Its rows are the source's, with those that were left out for want of a label.
pub struct CrossValidation {
    /// The round that the scores and predictions are of: under early stopping the best, which is 0
    /// if none beat the starting model.
    pub rounds: usize,
    pub metrics: Vec<MetricSummary>,
    /// Row-major. NaN for a row that no fold held out.
    pub predictions: Vec<f32>,
    /// The fold that held out each row, or -1.
    pub folds: Vec<i32>,
    /// Row-major, and NaN where there is none. A classifier's are places in `label_values`.
    pub labels: Vec<f32>,
    /// A classifier's different labels, as the user wrote them.
    pub label_values: Vec<Class>,
    pub classes: Vec<Class>,
    pub warnings: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct MetricSummary {
    pub name: String,
    pub spread: Spread,
    /// Each fold's score.
    pub folds: Vec<f64>,
    /// For every round that was run.
    pub history: Vec<Spread>,
}

/// Early stopping watches the mean over the folds. At least one round is run.
pub async fn cross_validate(
    session: Session<'_>,
    mut request: Request,
    folding: Folding,
) -> Result<CrossValidation> {
    let (seed, count) = (request.settle_params()?, folding.count.unwrap_or(DEFAULT_FOLDS));
    let data = &request.training.data;
    let disorder = row_order::check(session.job, data, folding.split).await?;
    let mut folds = Folds::new(folding.apply(session.job, &request.training, count, seed).await?);
    folds.activate(session, count).await?;
    let (rounds, out_of_fold) = run_rounds(session, &request, &mut folds).await?;
    session.report_share(1.0);

    let first = &folds.members()[0];
    let summary = |(metric, (name, _)): (usize, (&str, bool))| {
        let spread = |round| Spread::of(&folds.scores(round, metric));
        let history = (1..=first.history().len()).map(spread).collect();
        let (name, folds) = (name.to_owned(), folds.scores(rounds, metric));
        MetricSummary { name, spread: spread(rounds), folds, history }
    };
    let metrics: Vec<_> = first.metrics().into_iter().enumerate().map(summary).collect();
    let mut warnings = first.warnings();
    warnings.extend(metrics.iter().filter_map(undefined_folds).chain(disorder));

    let (OutOfFold { margins, folds }, model) = (out_of_fold, first.model());
    let mut predictions = model.objective.transform(margins, model.outputs());
    // A class or a step would hide that the margin is NaN.
    let width = predictions.len() / folds.len();
    for (row, _) in predictions.chunks_exact_mut(width).zip(&folds).filter(|(_, fold)| **fold < 0) {
        row.fill(f32::NAN);
    }
    let mut labels = memory::copied(&data.targets().labels)?;
    let classes = model.classes.clone();
    let label_values = if classes.is_empty() { Vec::new() } else { take_values(&mut labels, data) };
    Ok(CrossValidation {
        predictions: by_source_row(predictions, f32::NAN, data)?,
        folds: by_source_row(folds, -1, data)?,
        labels: by_source_row(labels, f32::NAN, data)?,
        rounds,
        metrics,
        label_values,
        classes,
        warnings,
    })
}

/// Replaces each label by its place in the result. Classes would not serve: a label may be a
/// probability, or of a class that only rows without weight have.
fn take_values(labels: &mut [f32], data: &Dataset) -> Vec<Class> {
    let (mut places, mut values) = (FxHashMap::default(), Vec::new());
    for label in labels {
        *label = *places.entry(label.to_bits()).or_insert_with(|| {
            values.push(class_of(*label, data.schema()));
            (values.len() - 1) as f32
        });
    }
    values
}

/// Row-major values of a data set's rows, with `filler` for the rows that reading left out.
fn by_source_row<T: Copy>(values: Vec<T>, filler: T, data: &Dataset) -> Result<Vec<T>> {
    let (width, left_out) = (values.len() / data.rows(), &data.unlabelled_rows);
    if left_out.is_empty() || width == 0 {
        return Ok(values);
    }
    let mut all = memory::filled(filler, memory::cells(data.rows() + left_out.len(), width)?)?;
    let kept = (0..).zip(all.chunks_exact_mut(width));
    let kept = kept.filter(|(row, _)| left_out.binary_search(row).is_err());
    kept.zip(values.chunks_exact(width)).for_each(|((_, row), own)| row.copy_from_slice(own));
    Ok(all)
}

/// Returns the round to report. Its margins are kept as it ends, since DART changes earlier trees.
async fn run_rounds(
    session: Session<'_>,
    request: &Request,
    folds: &mut Folds,
) -> Result<(usize, OutOfFold)> {
    let first = &folds.members()[0];
    let (rounds, rows) = (first.rounds().max(1), first.data().rows() as u64);
    session.begin(Some((rows * folds.members().len() as u64).saturating_mul(rounds as u64)));
    let mut stopping = request.patience.map(|it| EarlyStopping::watching(first, it)).transpose()?;
    let (mut at_start, mut at_best) = (None, None);
    if let Some(stopping) = stopping.as_mut().filter(|_| request.training.model.is_some()) {
        folds.observe_start(session, stopping).await?;
        at_start = Some(folds.out_of_fold()?);
    }
    session.caller.on_start().await?;

    for round in 1..=rounds {
        folds.advance_to(session, round).await?;
        if stopping.as_mut().is_some_and(|it| it.observe(round, folds.loss(round))) {
            at_best = Some(folds.out_of_fold()?);
        }
        let names = folds.members()[0].metrics().into_iter().enumerate();
        let metrics = names.map(|(at, (name, _))| (name, Spread::of(&folds.scores(round, at))));
        let event = Event::FoldsRound { round, metrics: metrics.collect() };
        if session.caller.on_event(event).await?
            || stopping.as_ref().is_some_and(|it| it.has_run_out(round))
            || session.caller.wants_stop()
            || session.is_past(request.time_limit_ms)
        {
            break;
        }
    }
    let best = stopping.and_then(|stopping| stopping.best());
    match best.and_then(|(round, _)| Some((round, if round == 0 { at_start? } else { at_best? }))) {
        Some(best) => Ok(best),
        None => Ok((folds.members()[0].history().len(), folds.out_of_fold()?)),
    }
}

fn undefined_folds(MetricSummary { name, folds, .. }: &MetricSummary) -> Option<String> {
    let (count, all) = (folds.iter().filter(|score| score.is_nan()).count(), folds.len());
    (count > 0).then(|| {
        format!("{name} is undefined in {count} of {all} folds, which its mean leaves out.")
    })
}
