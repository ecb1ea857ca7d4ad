//! How good a model is, in summaries that can be saved with it.

mod assess;
mod classes;
mod constant;
mod estimate;
mod findings;
mod metrics;
mod residuals;
mod rows;
mod sample;
mod scored;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod threshold;

use serde::Serialize;

pub use assess::assess;
use classes::{ClassScore, Decisions, RocPoint};
pub use constant::best_constant;
pub use estimate::Estimate;
pub use findings::{Finding, FindingKind};
pub use metrics::{MetricScore, Metrics};
use residuals::{Bin, Residuals};
pub use rows::examine_rows;
pub use sample::Sample;
pub use scored::Scored;
pub(super) use scored::is_regression;
pub use threshold::ThresholdGoal;

use super::SplitMethod;
use crate::error::Result;
use crate::memory;
use crate::metric::Parts;
use crate::runtime::Job;
use crate::table::Class;

/// The ranges that a report judges.
pub const COVERAGES: [f64; 3] = [0.5, 0.8, 0.95];
/// What a shortened report keeps.
const FEW_COLUMNS: usize = 20;

/// How the scored rows were kept from the model.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SplitAccount {
    pub method: SplitKind,
    pub folds: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_by: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SplitKind {
    Stratified,
    Random,
    Ordered,
    /// The caller chose the rows.
    #[default]
    Given,
}

impl From<SplitMethod> for SplitKind {
    fn from(method: SplitMethod) -> Self {
        match method {
            SplitMethod::Stratified => Self::Stratified,
            SplitMethod::Random => Self::Random,
            SplitMethod::Ordered => Self::Ordered,
        }
    }
}

/// In JSON, what does not apply is absent, and a number that is undefined is null.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub rows: usize,
    /// The name of the objective's own metric.
    pub metric: String,
    /// Its value.
    pub loss: f64,
    pub metrics: Metrics,
    pub split: SplitAccount,
    #[serde(skip_serializing_if = "Option::is_none")]
    positive_class: Option<Class>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<Vec<ClassScore>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confusion: Option<Vec<Vec<f64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    roc: Option<Vec<RocPoint>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calibration: Option<Vec<Bin>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    residuals: Option<Residuals>,
    pub intervals: Vec<Coverage>,
    /// Largest first.
    pub importance: Vec<ColumnImportance>,
    /// The gravest first.
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub future: Option<Future>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    /// As asked for.
    pub coverage: f64,
    pub covered: f64,
    pub mean_width: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct ColumnImportance {
    pub column: String,
    /// The mean absolute SHAP value.
    pub value: f64,
    /// Of the sum over all columns.
    pub share: f64,
}

/// The latest rows, as scored by a fit on the earlier ones.
#[derive(Clone, Debug, Serialize)]
pub struct Future {
    pub by: String,
    pub rows: usize,
    pub loss: f64,
    pub metrics: Metrics,
}

impl Report {
    pub async fn new(job: &Job, scored: &Scored<'_>, split: SplitAccount) -> Result<Self> {
        let swapped = scored.swapped()?;
        let mut report = Self::of_second_class(job, &scored.or(&swapped), split).await?;
        if swapped.is_some() {
            report.classes.iter_mut().for_each(|classes| classes.reverse());
            report.confusion.iter_mut().for_each(|matrix| matrix.reverse());
            report.confusion.iter_mut().flatten().for_each(|chosen| chosen.reverse());
        }
        Ok(report)
    }

    async fn of_second_class(job: &Job, scored: &Scored<'_>, split: SplitAccount) -> Result<Self> {
        let Scored { model, targets, .. } = *scored;
        let parts = match split.method {
            SplitKind::Ordered => Parts::stretches(targets)?,
            _ => Parts::dealt(targets)?,
        };
        let metrics = Metrics::new(job, scored, &parts).await?;
        let (metric, loss) = (metrics.own().0.to_owned(), metrics.own().1.estimate.value);
        let mut report =
            Self { rows: targets.rows, metric, loss, metrics, split, ..Self::default() };
        if model.chooses_one_class() {
            report.add_classes(job, scored).await?;
        } else if is_regression(&model.objective) && model.outputs() == 1 {
            let predictions = model.objective.transform(memory::copied(scored.margins)?, 1);
            report.residuals = Some(Residuals::new(job, &predictions, targets).await?);
            let label = |row: usize| targets.labels[row];
            report.calibration = Some(residuals::bins(job, &predictions, label, targets).await?);
        }
        if let Some(finding) = findings::no_skill(&report.metrics) {
            report.add(finding);
        }
        Ok(report)
    }

    async fn add_classes(&mut self, job: &Job, scored: &Scored<'_>) -> Result<()> {
        let Scored { model, targets, .. } = *scored;
        let decisions = Decisions::new(job, scored).await?;
        let classes = decisions.by_class(&model.classes);
        if let Some(finding) = findings::rare_classes(&classes) {
            self.add(finding);
        }
        self.classes = Some(classes);
        self.confusion = decisions.confusion(model.classes.len());
        self.threshold = model.decision_threshold();
        if let [_, positive] = &model.classes[..] {
            self.positive_class = Some(positive.clone());
        }
        let probabilities = &decisions.probabilities;
        if self.threshold.is_some() {
            self.roc = classes::roc(job, probabilities, targets).await?;
            let label = |row: usize| targets.labels[row];
            self.calibration = Some(residuals::bins(job, probabilities, label, targets).await?);
        } else if model.classes.len() > 2 {
            let is_right = |row: usize| decisions.is_right(row).into();
            self.calibration = Some(residuals::bins(job, probabilities, is_right, targets).await?);
        }
        Ok(())
    }

    /// `covered` is the share of rows whose label lay within the range asked for with `coverage`.
    pub fn add_coverage(&mut self, coverage: f64, covered: f64, mean_width: f64) {
        self.intervals.push(Coverage { coverage, covered, mean_width });
    }

    pub fn add_importance(&mut self, mut mean_absolute_shap: Vec<(String, f64)>) {
        mean_absolute_shap.sort_by(|first, second| second.1.total_cmp(&first.1));
        let total: f64 = mean_absolute_shap.iter().map(|(_, value)| value).sum();
        let with_share = |(column, value): (String, f64)| ColumnImportance {
            column,
            value,
            share: if total > 0.0 { value / total } else { 0.0 },
        };
        self.importance = mean_absolute_shap.into_iter().map(with_share).collect();
    }

    /// `scored` has the latest rows, best in the order of their dates.
    pub async fn add_future(
        &mut self,
        job: &Job,
        date_column: &str,
        scored: &Scored<'_>,
    ) -> Result<()> {
        let (swapped, parts) = (scored.swapped()?, Parts::stretches(scored.targets)?);
        let metrics = Metrics::new(job, &scored.or(&swapped), &parts).await?;
        let (rows, loss) = (scored.targets.rows, metrics.own().1.estimate.value);
        let future = Future { by: date_column.into(), rows, loss, metrics };
        self.add(findings::future(&self.metrics, &future));
        self.future = Some(future);
        Ok(())
    }

    pub fn add(&mut self, finding: Finding) {
        let place = self.findings.partition_point(|known| known.kind <= finding.kind);
        self.findings.insert(place, finding);
    }

    /// Leaves out all that grows with the columns or the classes, and the curve.
    pub fn shorten(&mut self) {
        (self.roc, self.confusion, self.classes) = (None, None, None);
        self.importance.truncate(FEW_COLUMNS);
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is text")
    }
}
