//! The report on any model, for rows of the caller's choice.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{COVERAGES, Report, Sample, Scored, SplitAccount, best_constant};
use crate::boost::{self, CountedRows};
use crate::error::Result;
use crate::memory;
use crate::metric::Metric;
use crate::model::{Model, Output};
use crate::pages::Dataset;
use crate::runtime::Job;
use crate::table::Targets;

/// Under a second of one thread's time.
const SHAP_TASKS: usize = 200;

/// `metrics` are measured besides those that suit the objective.
pub async fn assess(
    job: &Job,
    model: &Model,
    data: &Arc<Dataset>,
    metrics: &[String],
    rounds: Option<usize>,
) -> Result<Report> {
    let (objective, outputs) = (&model.objective, model.outputs());
    let metrics: Vec<_> =
        metrics.iter().map(|name| Metric::parse(name, objective)).collect::<Result<_>>()?;
    let counted = CountedRows::new(model, data)?;
    let targets = counted.targets();
    let margins = boost::predict(job, model, data, Output::Margin, rounds).await?;
    let margins = &*counted.gather(&margins)?;
    // Rows without fitting labels get the refusal that `evaluate` gives.
    Metric::default_for(objective)?.check_labels(objective, targets, outputs)?;

    // A prepared start comes from the features, which a constant does not know.
    let has_start = model.preparation.as_ref().is_some_and(|it| it.start.is_some());
    let offsets = counted.gather(if has_start { &[] } else { &data.targets().base_margins })?;
    let constant = &best_constant(job, (objective, outputs), targets, &offsets).await?;
    let scored = Scored { metrics: &metrics, ..Scored::new(model, targets, margins, constant) };
    let group_by = data.schema().roles.group.first().cloned();
    let split = SplitAccount { group_by, ..SplitAccount::default() };
    let mut report = Report::new(job, &scored, split).await?;
    add_coverage(job, &mut report, &scored, (data, &counted)).await?;

    let aligned = boost::aligned(model, data)?;
    let sample = Sample::draw(job, data, targets, |row| counted.place(row)).await?;
    // A data set may have more columns than the model.
    let (ours, theirs) = (&model.schema.columns, &aligned.schema.columns);
    let names = FxHashSet::from_iter(ours.iter().map(|column| column.name.as_str()));
    let is_used = |name: &str| ours.len() == theirs.len() || names.contains(name);
    let mut importance = sample.mean_absolute_shap(job, &aligned, rounds, SHAP_TASKS).await?;
    importance.retain(|(name, _)| is_used(name));
    report.add_importance(importance);
    // Derived columns are made to tell the label, and the user's were examined in training.
    if model.preparation.is_none() {
        let findings =
            sample.examine(job, &aligned.schema, model.chooses_one_class(), |_| 0).await?;
        let of_used = findings.into_iter().filter(|it| it.column.as_deref().is_some_and(is_used));
        of_used.for_each(|finding| report.add(finding));
    }
    Ok(report)
}

async fn add_coverage(
    job: &Job,
    report: &mut Report,
    scored: &Scored<'_>,
    (data, counted): (&Dataset, &CountedRows),
) -> Result<()> {
    let Scored { model, targets, margins, .. } = *scored;
    let Some(intervals) = &model.intervals else { return Ok(()) };
    // Base margins are the main model's.
    let bare =
        Arc::new(data.with_targets(Targets { base_margins: Vec::new(), ..data.targets().clone() }));
    let spreads = boost::predict(job, &intervals.spread, &bare, Output::Value, None).await?;
    let spreads = counted.gather(&spreads)?;
    let predictions = model.objective.transform(memory::copied(margins)?, 1);
    for coverage in COVERAGES {
        let bounds = intervals.bounds(coverage);
        let (mut total, mut covered, mut width) = (0.0, 0.0, 0.0);
        for (row, label) in targets.labels.iter().enumerate() {
            let [lower, upper] = model.range(predictions[row], spreads[row], bounds);
            let weight = f64::from(targets.weight(row));
            total += weight;
            covered += weight * f64::from((lower..=upper).contains(label));
            width += weight * f64::from(upper - lower);
        }
        report.add_coverage(coverage, covered / total, width / total);
        job.tick().await?;
    }
    Ok(())
}
