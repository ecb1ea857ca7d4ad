//! The rows as each fold sees them: prepared by what its own training rows say.

use std::rc::Rc;
use std::sync::Arc;

use super::prepared_rows::PreparedRows;
use super::task::Task;
use crate::boost::Training;
use crate::error::Result;
use crate::memory;
use crate::pages::{Dataset, DatasetOptions, Spool};
use crate::params::{Checked, Value};
use crate::prepare::fit::{Blocks, CrossFit, OUTSIDE, PARTS, Plan};
use crate::prepare::{Start, Step};
use crate::runtime::Job;
use crate::runtime::random::{Key, Purpose};
use crate::table::Targets;

/// Makes views of the user's rows.
pub(super) struct Table {
    pub data: Arc<Dataset>,
    /// `None` if the trees see the user's own columns.
    plan: Option<(Plan, Rc<Spool>)>,
    /// How many views may be in memory at once.
    views: usize,
    seed: u64,
}

pub(super) struct View {
    /// All rows. Its own targets are not to be relied on.
    pub data: Arc<Dataset>,
    /// The rows to learn from, ascending.
    pub train: Vec<u32>,
    /// The linear start that suits them, and every row's margins from it.
    pub start: Option<(Start, Vec<f32>)>,
}

impl View {
    /// `targets` are of all the rows, and their labels are numbers.
    pub fn training(&self, targets: Targets, params: Checked) -> Training {
        let rows = (self.train.len() < targets.rows).then(|| self.train.clone());
        Training { rows, ..Training::new(Arc::new(self.data.with_targets(targets)), params) }
    }
}

impl Table {
    pub async fn new(
        job: &Job,
        data: Arc<Dataset>,
        task: &Task,
        views: usize,
        seed: u64,
    ) -> Result<Self> {
        let mut plan = None;
        if let Some(spool) = data.spool().cloned() {
            let (input, tree) = (Arc::new(data.schema().clone()), &task.resolved.tree);
            let is_monotone =
                |column| tree.monotone_constraints.get(column).is_some_and(|&it| it != 0);
            let is_monotone: Vec<bool> = (0..input.columns.len()).map(is_monotone).collect();
            let rows = (&*spool as &dyn Blocks, spool.rows);
            let limits = (&is_monotone[..], tree.interaction_constraints.is_empty());
            plan = Some((Plan::new(job, input, rows, task.channels.count, limits).await?, spool));
        }
        Ok(Self { data, plan, views, seed })
    }

    /// Learns a preparation from all the rows, without the largest steps if it would not fit.
    pub async fn fit_whole(
        &mut self,
        job: &Job,
        task: &Task,
        most_bytes: Option<usize>,
    ) -> Result<Option<Rc<CrossFit>>> {
        let all: Vec<u32> = (0..task.targets.rows as u32).collect();
        let whole = self.fit(job, task, &all).await?;
        let (Some(fit), Some((plan, _)), Some(most_bytes)) = (&whole, &mut self.plan, most_bytes)
        else {
            return Ok(whole);
        };
        let bytes_of = |step: &Step| serde_json::to_vec(step).map_or(0, |it| it.len());
        let mut by_size: Vec<(usize, usize)> =
            fit.whole().steps.iter().map(bytes_of).zip(0..).collect();
        by_size.sort_unstable();
        let mut bytes = 0;
        let mut is_kept = vec![true; by_size.len()];
        for (size, at) in by_size.into_iter().skip(1) {
            bytes += size;
            is_kept[at] = bytes <= most_bytes || !plan.steps[at].learns();
        }
        if !is_kept.contains(&false) {
            return Ok(whole);
        }
        let mut is_kept = is_kept.into_iter();
        plan.steps.retain(|_| is_kept.next() == Some(true));
        self.fit(job, task, &all).await
    }

    /// Learns a preparation from these rows. The rows of a group stay in one part.
    async fn fit(&self, job: &Job, task: &Task, train: &[u32]) -> Result<Option<Rc<CrossFit>>> {
        let Some((plan, spool)) = &self.plan else { return Ok(None) };
        let (key, groups) = (Key::new(self.seed).with(Purpose::Parts), &task.targets.groups);
        let mut parts = memory::filled(OUTSIDE, task.targets.rows)?;
        for row in train.iter().map(|&row| row as usize) {
            parts[row] =
                key.at(groups.get(row).map_or(row, |&group| group as usize)).below(PARTS) as u8;
        }
        Ok(Some(Rc::new(CrossFit::new(job, plan, &**spool, &task.channels, parts).await?)))
    }

    pub async fn view(&self, job: &Job, task: &Task, train: Vec<u32>) -> Result<View> {
        let fit = self.fit(job, task, &train).await?;
        self.view_by(job, task, train, fit).await
    }

    /// `fit` must have learned from `train` alone.
    pub async fn view_by(
        &self,
        job: &Job,
        task: &Task,
        train: Vec<u32>,
        fit: Option<Rc<CrossFit>>,
    ) -> Result<View> {
        let (Some(fit), Some((_, spool))) = (fit, &self.plan) else {
            return Ok(View { data: Arc::clone(&self.data), train, start: None });
        };
        let options = DatasetOptions {
            memory_limit: spool.options.memory_limit / self.views,
            ..spool.options
        };
        let source = PreparedRows::new(Rc::clone(spool), fit, task, options.memory_limit);
        let scores = source.linear_scores();
        let data =
            Arc::new(Dataset::build(job, Box::new(source), spool.shares.take(), options).await?);
        let (scores, outputs) = (scores.take(), task.outputs());
        let Some(family) = task.linear_start().filter(|_| !scores.is_empty()) else {
            return Ok(View { data, train, start: None });
        };
        let rows = train.iter().map(|&row| row as usize);
        let own: Vec<f32> =
            rows.clone().flat_map(|row| &scores[row * outputs..][..outputs]).copied().collect();
        let constant = Start { scale: 0.0, intercepts: task.constant.base_margins() };
        let start = family.fit(&own, &task.targets.select(rows)?, &constant);
        let margins = start.margins(&scores).collect();
        Ok(View { data, train, start: Some((start, margins)) })
    }

    /// The user's parameters, with their constraints moved to the prepared columns.
    pub fn params(&self, task: &Task) -> Result<Checked> {
        let (Some((plan, _)), tree) = (&self.plan, &task.resolved.tree) else {
            return Ok(task.params.clone());
        };
        let sources: Vec<usize> = plan
            .steps
            .iter()
            .flat_map(|step| std::iter::repeat_n(step.sources()[0], step.width()))
            .collect();
        let number = |value: usize| Value::Number(value as f64);
        let mut values = Vec::new();
        if tree.monotone_constraints.iter().any(|&direction| direction != 0) {
            // A monotone column is only copied, and is in no derived one.
            let names = plan.blank().schema().columns.into_iter().map(|column| column.name);
            let directions = sources.iter().map(|&source| tree.monotone_constraints[source]);
            let named = names.zip(directions).map(|(name, it)| (name, Value::Number(it.into())));
            values.push(("monotone_constraints", Value::Map(named.collect())));
        } else if task.params.has("monotone_constraints") {
            values.push(("monotone_constraints", Value::List(Vec::new())));
        }
        if !tree.feature_weights.is_empty() {
            // A derived column weighs what its source does, and a linear score the mean.
            let mean = tree.feature_weights.iter().sum::<f32>() / tree.feature_weights.len() as f32;
            let names = plan.blank().schema().columns.into_iter().map(|column| column.name);
            let weight =
                |&source: &usize| tree.feature_weights[source] / mean.max(f32::MIN_POSITIVE);
            let weights = sources.iter().map(|source| Value::Number(weight(source).into()));
            values.push(("feature_weights", Value::Map(names.zip(weights).collect())));
        }
        if !tree.interaction_constraints.is_empty() {
            let widened = |group: &Vec<u32>| {
                let members =
                    (0..sources.len()).filter(|&at| group.contains(&(sources[at] as u32)));
                Value::List(members.map(number).collect())
            };
            values.push((
                "interaction_constraints",
                Value::List(tree.interaction_constraints.iter().map(widened).collect()),
            ));
        }
        task.params.with_values(values)
    }
}
