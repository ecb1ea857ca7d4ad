//! The model's threshold and its report, from rows that had no say in what scored them.

use super::future::Later;
use super::holdout::gather;
use super::member::Ground;
use super::ranges::Ranges;
use super::table::{Table, View};
use super::threshold::Threshold;
use super::{Effort, Folding};
use crate::bail;
use crate::error::Result;
use crate::fit::SplitMethod;
use crate::fit::report::{
    COVERAGES, Finding, FindingKind, Report, Sample, Scored, SplitAccount, best_constant,
    examine_rows,
};
use crate::memory;
use crate::metric::Metric;
use crate::model::{Format, Model};
use crate::setting::Setting;
use crate::table::ColumnType;

/// SHAP values get a task for so many of the table's cells, within these limits, so that they stay
/// a few percent of the call. More effort gives more of them.
const CELLS_PER_SHAP_TASK: usize = 2_048;
const SHAP_TASKS: (usize, usize) = (8, 100);
const MORE_SHAP_TASKS: usize = 4;

pub(super) struct Account<'a> {
    pub ground: &'a Ground<'a>,
    pub table: &'a Table,
    pub whole: &'a View,
    pub folding: &'a Folding,
    /// For the held-out rows.
    pub margins: &'a [f32],
    pub constant: &'a [f32],
    pub ranges: Option<&'a Ranges>,
    pub later: Option<Later>,
    pub threshold: Option<Threshold>,
    pub effort: Option<Effort>,
    /// Whether the search was ended before its work was done.
    pub was_cut_short: bool,
    /// Whether time ran out before a refit that the split called for.
    pub missed_refit: bool,
}

impl Account<'_> {
    /// Gives the finished model its threshold and its report.
    pub async fn settle(&self, model: &mut Model, most_bytes: Option<usize>) -> Result<()> {
        let mut report = self.score(model).await?;
        self.add_coverage(&mut report);
        self.add_importance(&mut report, model).await?;
        self.examine(model).await?.into_iter().chain(self.notes()).for_each(|it| report.add(it));
        model.report = Some(report.to_json());
        let Some(most_bytes) = most_bytes else { return Ok(()) };
        if model.save(Format::Ubjson).len() > most_bytes {
            report.shorten();
            model.report = Some(report.to_json());
        }
        match model.save(Format::Ubjson).len() {
            bytes if bytes <= most_bytes => Ok(()),
            bytes => bail!(
                InvalidOption,
                "{} is {most_bytes}, but the smallest model that was found takes {bytes} bytes.",
                Setting::MaxModelBytes
            ),
        }
    }

    async fn score(&self, model: &mut Model) -> Result<Report> {
        let Ground { pace, task, holdout, .. } = *self.ground;
        let (job, outputs) = (pace.session.job, task.outputs());
        let places = Some(holdout.unbiased()).filter(|places| !places.is_empty());
        let places = places.unwrap_or_else(|| holdout.places(|_| true));
        let mut chosen = None;
        match &self.threshold {
            Some(Threshold::Fixed(threshold)) => model.set_threshold(*threshold)?,
            Some(Threshold::Chosen(goal)) => {
                let all = Scored::new(model, &holdout.targets, self.margins, &[]);
                let (threshold, by_others) =
                    all.choose_threshold(job, goal, &holdout.groups).await?;
                chosen = Some(Vec::from_iter(places.iter().map(|&place| by_others[place])));
                model.set_threshold(threshold)?;
            }
            None => {}
        }

        let (shape, all) = ((&model.objective, outputs), &task.targets);
        let rows = Vec::from_iter(places.iter().map(|&place| holdout.rows[place] as usize));
        // Under other losses a booster's start need not be the best constant.
        let constant = match task.family {
            Some(_) => gather(self.constant, outputs, &places),
            None => {
                gather(&best_constant(job, shape, all, &all.base_margins).await?, outputs, &rows)
            }
        };
        // With the user's own weights, of which the confusion matrix holds sums.
        let mut targets = holdout.targets_at(&places)?;
        let weights = &self.table.data.targets().weights;
        targets.weights = rows.iter().filter_map(|&row| weights.get(row)).copied().collect();
        let margins = gather(self.margins, outputs, &places);
        let metrics: Vec<Metric> =
            task.resolved.metrics.iter().chain([&task.metric]).cloned().collect();
        let (metrics, chosen) = (&metrics[..], chosen.as_deref());
        let scored =
            Scored { metrics, chosen, ..Scored::new(model, &targets, &margins, &constant) };
        let mut report = Report::new(job, &scored, self.split()).await?;
        if let Some(Later { by, targets, margins, constant }) = &self.later {
            let scored = Scored { metrics, ..Scored::new(model, targets, margins, constant) };
            report.add_future(job, by, &scored).await?;
        }
        Ok(report)
    }

    fn split(&self) -> SplitAccount {
        let Ground { task, holdout, .. } = *self.ground;
        let usual = if task.has_classes() { SplitMethod::Stratified } else { SplitMethod::Random };
        SplitAccount {
            method: self.folding.split.unwrap_or(usual).into(),
            folds: holdout.fold_count,
            group_by: self.table.data.schema().roles.group.first().cloned(),
            by: self.folding.by.clone().filter(|_| holdout.is_ordered),
            gap: (self.folding.gap > 0).then_some(self.folding.gap as f64),
        }
    }

    /// Each group is judged by the ranges of the others. In order of time, only the latest is.
    fn add_coverage(&self, report: &mut Report) {
        let (Some(ranges), holdout) = (self.ranges, self.ground.holdout) else { return };
        let judges_last_alone = holdout.is_ordered || holdout.fold_count == 1;
        let first = if judges_last_alone { holdout.group_count - 1 } else { 0 };
        let (mut rows, mut sums) = (0.0, COVERAGES.map(|_| (0.0, 0.0)));
        for group in first..holdout.group_count {
            let (own, others) =
                (holdout.places(|it| it == group), holdout.places(|it| it != group));
            if others.is_empty() {
                continue;
            }
            let intervals = ranges.intervals(&others);
            for (sum, coverage) in sums.iter_mut().zip(COVERAGES) {
                let (covered, widths) = ranges.coverage(&intervals, &own, coverage);
                *sum = (sum.0 + covered as f64, sum.1 + widths);
            }
            rows += own.len() as f64;
        }
        for ((covered, widths), coverage) in sums.into_iter().zip(COVERAGES) {
            report.add_coverage(coverage, covered / rows, widths / rows);
        }
    }

    async fn add_importance(&self, report: &mut Report, model: &Model) -> Result<()> {
        let Ground { pace, task, .. } = *self.ground;
        let cells = task.targets.rows.saturating_mul(model.schema.columns.len());
        let tasks = (cells / CELLS_PER_SHAP_TASK).clamp(SHAP_TASKS.0, SHAP_TASKS.1);
        let tasks = match self.effort {
            _ if pace.is_over() => 0,
            Some(Effort::Quick) | None => tasks,
            Some(_) => tasks * MORE_SHAP_TASKS,
        };
        let job = pace.session.job;
        let sample = Sample::draw(job, &self.whole.data, &task.targets, |row| row).await?;
        report.add_importance(sample.mean_absolute_shap(job, model, None, tasks).await?);
        Ok(())
    }

    async fn examine(&self, model: &Model) -> Result<Vec<Finding>> {
        let Ground { pace, task, holdout, .. } = *self.ground;
        let (job, data, has_classes) =
            (pace.session.job, &self.table.data, model.chooses_one_class());
        let mut folds = memory::filled(-1, task.targets.rows)?;
        for (&row, &group) in holdout.rows.iter().zip(&holdout.groups) {
            folds[row as usize] = if holdout.fold_count == 1 { 0 } else { group.into() };
        }
        let mut findings = match data.spool() {
            Some(spool) => {
                examine_rows(job, data.schema(), &**spool, &task.targets, has_classes, &folds)
                    .await?
            }
            None => {
                let sample = Sample::draw(job, data, &task.targets, |row| row).await?;
                sample.examine(job, data.schema(), has_classes, |row| folds[row]).await?
            }
        };
        // A forecast is for the same shops and customers.
        findings.retain(|finding| !holdout.is_ordered || finding.kind != FindingKind::RepeatedIds);
        // And it is expected to follow a trend.
        findings.retain(|finding| finding.column.is_none() || finding.column != self.folding.by);
        Ok(findings)
    }

    fn notes(&self) -> impl Iterator<Item = Finding> {
        let data = &self.table.data;
        let could_derive = (data.schema().columns.iter())
            .any(|column| matches!(column.kind, ColumnType::Date | ColumnType::Category));
        let notes = [
            (
                self.missed_refit,
                "There was no time to refit the model, so it has not learned from the last held-out rows. In an ordered split those are the latest.",
            ),
            (self.was_cut_short, "The search was ended early. More time may give a better model."),
            (
                data.spool().is_none() && could_derive,
                "No columns were derived from the dates and categories. With them the model may be better.",
            ),
        ];
        notes
            .into_iter()
            .filter(|note| note.0)
            .map(|note| Finding::new(FindingKind::Note, note.1.into()))
    }
}
