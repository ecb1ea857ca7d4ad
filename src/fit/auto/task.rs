//! What is to be learned: the objective, the classes, and the labels in the forms that are needed.

use std::sync::Arc;

use super::calibration::Family;
use crate::boost::{Trainer, Training, numbered_labels};
use crate::error::Result;
use crate::metric::Metric;
use crate::model::Model;
use crate::objective::ObjectiveSpec;
use crate::pages::Dataset;
use crate::params::{BoosterKind, Checked, Params, Value};
use crate::prepare::fit::Channels;
use crate::runtime::Job;
use crate::setting::Setting;
use crate::table::Targets;
use crate::{bail, memory};

/// Derived columns learn to predict this many of the commonest classes, or of the first labels.
const MOST_CHANNELS: usize = 8;
/// From so many classes on, vector leaves are better, quicker and smaller. Below, they lose as often.
const MANY_CLASSES: usize = 10;
/// Their splits are searched on this many mixes of the classes.
const SPLIT_OUTPUTS: f64 = 5.0;

pub(super) struct Task {
    /// It has the user's classes and label schema, no trees, and the best constant as its intercept.
    pub constant: Model,
    /// Of all rows, with classes numbered and weights that average 1.
    pub targets: Targets,
    /// The user's, resolved against the user's columns.
    pub resolved: Params,
    /// The user's, with the objective, and the metric that is watched.
    pub params: Checked,
    pub metric: Metric,
    pub channels: Channels,
    /// Where margins can be rescaled.
    pub family: Option<Family>,
}

impl Task {
    /// `metric` is watched in place of the last `eval_metric`.
    pub async fn new(job: &Job, request: &Training, metric: Option<&str>) -> Result<Self> {
        if request.params.is_linear() || request.params.is_exact() {
            bail!(
                InvalidOption,
                "{} grows trees from bins, and adds a linear model where that helps. Remove gblinear or exact from params, or train one booster.",
                Setting::AutoTrain
            );
        }
        let (mut constant, targets) = constant_model(job, request).await?;
        let (objective, input) = (&constant.objective, request.data.schema());
        let given = request.params.with_values(vector_leaves(&request.params, objective))?;
        let resolved =
            given.resolve(input, objective, constant.classes.len(), targets.label_count())?;
        if resolved.booster != BoosterKind::GbTree {
            let call = Setting::AutoTrain;
            bail!(
                InvalidOption,
                "{call} averages boosters that stop early, which DART cannot. Remove params.booster, rate_drop and one_drop."
            );
        }
        let asked = metric.map(|name| Metric::parse(name, objective));
        let metric = asked
            .or(resolved.metrics.last().cloned().map(Ok))
            .unwrap_or_else(|| Metric::default_for(objective))?;
        let mut settled = vec![
            ("objective", Value::Text(objective.name().into())),
            ("eval_metric", Value::Text(metric.name().into())),
        ];
        settled.extend(
            objective.class_count().map(|count| ("num_class", Value::Number(count as f64))),
        );
        let params = given.with_values(settled)?;
        let family = Family::of(&constant).filter(|_| targets.base_margins.is_empty());
        if constant.classes.len() == 2 && request.positive_class.is_none() {
            let lead =
                |row| f64::from(targets.weight(row)) * (f64::from(targets.labels[row]) - 0.5);
            constant.speaks_of_first = (0..targets.rows).map(lead).sum::<f64>() > 0.0;
        }
        let channels = channels(&constant, &targets)?;
        Ok(Self { constant, targets, resolved, params, metric, channels, family })
    }

    pub fn outputs(&self) -> usize {
        self.constant.outputs()
    }

    pub fn has_classes(&self) -> bool {
        !self.constant.classes.is_empty()
    }

    /// The loss by which members can start from the linear scores, which takes one for each output.
    pub fn linear_start(&self) -> Option<Family> {
        self.family.filter(|_| self.channels.count == self.outputs())
    }

    /// The margins of these rows before any learning.
    pub fn constant_margins(&self, targets: &Targets) -> Vec<f32> {
        match targets.base_margins[..] {
            [] => self.constant.base_margins().repeat(targets.rows),
            _ => targets.base_margins.clone(),
        }
    }

    /// The watched metric, with its sign set so that lower is better.
    pub async fn loss(&self, job: &Job, targets: &Targets, margins: &[f32]) -> Result<f64> {
        let score = self
            .metric
            .evaluate(job, &self.constant.objective, targets, margins, self.outputs())
            .await?;
        Ok(if self.metric.maximize() { -score } else { score })
    }
}

/// The parameters that ask for vector leaves, where they pay and the user's allow them.
fn vector_leaves(given: &Checked, objective: &ObjectiveSpec) -> Vec<(&'static str, Value)> {
    let has_many_classes = objective.class_count().is_some_and(|count| count >= MANY_CLASSES);
    if !has_many_classes || given.has("multi_strategy") || !given.is_hist_alone() {
        return Vec::new();
    }
    let mixes = (given.may_mix_outputs() && !given.has("max_split_outputs"))
        .then_some(("max_split_outputs", Value::Number(SPLIT_OUTPUTS)));
    [("multi_strategy", Value::Text("multi_output_tree".into()))].into_iter().chain(mixes).collect()
}

/// Sets up a booster as `train` would, on the labels alone, to learn what it makes of them.
async fn constant_model(job: &Job, request: &Training) -> Result<(Model, Targets)> {
    let mut targets = request.data.targets().clone();
    let total: f64 = targets.weights.iter().copied().map(f64::from).sum();
    let weighted = targets.weights.iter().filter(|&&weight| weight > 0.0).count();
    targets.weights.iter_mut().for_each(|it| {
        *it = (f64::from(*it) * weighted as f64 / total.max(f64::MIN_POSITIVE)) as f32
    });
    let data = Arc::new(Dataset::without_pages(
        request.data.schema().clone(),
        targets,
        request.data.max_bin(),
    ));
    // Of the growers, only the usual one does not look for raw pages when it is set up.
    let no_pages = [("tree_method", Value::Text("hist".into()))];
    let training = Training {
        positive_class: request.positive_class.clone(),
        rounds: Some(0),
        ..Training::new(Arc::clone(&data), request.params.with_values(no_pages)?)
    };
    let model = Trainer::new(job, training).await?.finish().model;
    let mut targets = data.targets().clone();
    if let Some(labels) = numbered_labels(&data, &model.classes, &model.objective)? {
        targets.labels = labels;
    }
    let mut labels = (0..targets.labels.len())
        .filter(|&row| targets.weight(row) > 0.0)
        .map(|row| targets.labels[row]);
    if targets.label_count() == 1 && labels.next().is_some_and(|first| labels.all(|it| it == first))
    {
        bail!(InvalidData, "Every row has the same label, so there is nothing to learn.");
    }
    Ok((model, targets))
}

fn channels(model: &Model, targets: &Targets) -> Result<Channels> {
    let (width, weights) = (targets.label_count(), targets.weights.clone());
    let Some(classes) = model.objective.class_count() else {
        // A survival time is censored, so its mean says little.
        let count =
            if model.objective == ObjectiveSpec::Cox { 0 } else { width.min(MOST_CHANNELS) };
        let mut values = memory::with_capacity(targets.rows * count)?;
        targets.labels.chunks_exact(width.max(1)).for_each(|row| values.extend(&row[..count]));
        return Ok(Channels { count, values, weights });
    };
    let mut sizes = vec![0usize; classes];
    targets.labels.iter().for_each(|&label| sizes[label as usize] += 1);
    let mut commonest: Vec<usize> = (0..classes).collect();
    commonest.sort_by_key(|&class| std::cmp::Reverse(sizes[class]));
    commonest.truncate(MOST_CHANNELS);
    commonest.sort_unstable();
    let mut values = memory::with_capacity(targets.rows * commonest.len())?;
    for &label in &targets.labels {
        values.extend(commonest.iter().map(|&class| f32::from(label as usize == class)));
    }
    Ok(Channels { count: commonest.len(), values, weights })
}
