//! What the options ask of the threshold between two classes.

use serde::Deserialize;

use super::AutoOptions;
use super::task::Task;
use crate::bail;
use crate::boost::Training;
use crate::error::Result;
use crate::fit::report::ThresholdGoal;
use crate::metric::{Decision, Metric};
use crate::runtime::Job;
use crate::setting::Setting;

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum Threshold {
    Fixed(f64),
    Chosen(ThresholdGoal),
}

/// With two classes, a metric such as F1 is served by good probabilities and then a threshold, so
/// it is not the one that is watched. A bad threshold is refused here, before any training.
pub(super) async fn task_and_threshold(
    job: &Job,
    training: &Training,
    options: &AutoOptions,
) -> Result<(Task, Option<Threshold>)> {
    let asked = options.metric.as_deref();
    let of_metric = asked.map(of_metric).transpose()?.flatten();
    let mut task = Task::new(job, training, asked.filter(|_| of_metric.is_none())).await?;
    let has_threshold = task.constant.decision_threshold().is_some();
    if of_metric.is_some() && !has_threshold {
        task = Task::new(job, training, asked).await?;
    }
    let threshold = options.threshold.clone().or(of_metric.filter(|_| has_threshold));
    match &threshold {
        Some(Threshold::Fixed(threshold)) => task.constant.clone().set_threshold(*threshold)?,
        Some(Threshold::Chosen(goal)) if has_threshold => goal.check()?,
        Some(_) => bail!(
            InvalidOption,
            "{} needs a model that gives the probabilities of two classes.",
            Setting::Threshold
        ),
        None => {}
    }
    Ok((task, threshold))
}

/// `f1` asks for the best threshold, and `f1@0.3` names one.
fn of_metric(name: &str) -> Result<Option<Threshold>> {
    Metric::unbound(name)?;
    let (base, fixed) =
        name.split_once('@').map_or((name, None), |(base, at)| (base, at.parse().ok()));
    let chosen = || Threshold::Chosen(ThresholdGoal::Metric(base.into()));
    Ok(Decision::named(base).map(|_| fixed.map_or_else(chosen, Threshold::Fixed)))
}
