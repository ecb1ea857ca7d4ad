//! How well predictions fit labels.

mod auc;
mod decisions;
mod jackknife;
mod kind;
mod pointwise;
mod ranking;
mod scored;
mod significance;
mod sums;
mod survival;
#[cfg(test)]
mod tests;

use decisions::{Choice, Decided};
pub use decisions::{Decision, Outcomes};
pub use jackknife::Parts;
use kind::Kind;
use pointwise::Loss;
use scored::Scored;
use sums::{Explained, Formula, MeanLoss};

use crate::bail;
use crate::error::Result;
use crate::objective::{Link, ObjectiveSpec, aft};
use crate::runtime::Job;
use crate::setting::Setting;
use crate::table::Targets;

#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    name: String,
    kind: Kind,
}

impl Metric {
    /// The metrics' names, without what may follow an `@`.
    pub fn names() -> impl Iterator<Item = &'static str> {
        kind::NAMES.into_iter()
    }

    /// Reads XGBoost's spelling, such as `auc` or `ndcg@5-`, and checks it against the objective.
    pub fn parse(name: &str, spec: &ObjectiveSpec) -> Result<Self> {
        let mut metric = Self::unbound(name)?;
        metric.adopt(spec);
        metric.check(spec)?;
        Ok(metric)
    }

    /// Like [`Self::parse`], before the objective is known.
    pub fn unbound(name: &str) -> Result<Self> {
        Ok(Self { name: name.into(), kind: Kind::parse(name)? })
    }

    /// Takes the settings that this metric shares with that objective, such as `huber_slope`.
    pub fn adopt(&mut self, spec: &ObjectiveSpec) {
        self.kind.adopt(spec);
    }

    /// Takes a model's threshold, unless the metric's name has its own. `of_first` if the first of two
    /// classes is the positive one.
    pub fn deciding_at(mut self, threshold: Option<f64>, of_first: bool) -> Self {
        if let Kind::Decision(_, own) = &mut self.kind {
            *own = Choice { threshold: own.threshold.or(threshold), of_first };
        }
        self
    }

    /// Whether the metric can judge that objective's predictions.
    pub fn check(&self, spec: &ObjectiveSpec) -> Result<()> {
        match self.kind.objection(spec) {
            Some(why) => {
                bail!(
                    InvalidOption,
                    "The metric {} does not suit {}: {why}.",
                    self.name,
                    spec.name()
                )
            }
            None => Ok(()),
        }
    }

    /// The metric that XGBoost reports when none is named.
    pub fn default_for(spec: &ObjectiveSpec) -> Result<Self> {
        Self::parse(&kind::default_name(spec), spec)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn maximize(&self) -> bool {
        matches!(
            self.kind,
            Kind::Area(_)
                | Kind::Significance(_)
                | Kind::Ranking(_)
                | Kind::IntervalAccuracy
                | Kind::Decision(..)
                | Kind::Explained
        )
    }

    /// The least and the most that the metric can be, whatever the labels.
    pub fn bounds(&self) -> (Option<f64>, Option<f64>) {
        match self.kind {
            Kind::Explained => (None, Some(1.0)),
            Kind::Significance(_) => (Some(0.0), None),
            _ if self.maximize() => (Some(0.0), Some(1.0)),
            Kind::Loss(Loss::Error(_) | Loss::ClassError) => (Some(0.0), Some(1.0)),
            Kind::Loss(Loss::Poisson | Loss::Gamma | Loss::Tweedie(_))
            | Kind::Cox
            | Kind::Aft(_) => (None, None),
            _ => (Some(0.0), None),
        }
    }

    /// Scores row-major `margins`. NaN where the metric is undefined, as AUC is for one class.
    pub async fn evaluate(
        &self,
        job: &Job,
        spec: &ObjectiveSpec,
        targets: &Targets,
        margins: &[f32],
        outputs: usize,
    ) -> Result<f64> {
        if targets.rows == 0 {
            return Ok(f64::NAN);
        }
        self.check_labels(spec, targets, outputs)?;
        let scored = Scored { job, targets, margins, outputs, spec, link: self.link(spec) };
        match &self.kind {
            Kind::Loss(loss) => loss.evaluate(&scored).await,
            Kind::Area(curve) => match spec {
                ObjectiveSpec::Rank(_) if !targets.groups.is_empty() => {
                    curve.by_query(&scored).await
                }
                _ => curve.by_output(&scored).await,
            },
            Kind::Ranking(ranking) => ranking.evaluate(&scored).await,
            Kind::Significance(share) => significance::ams(&scored, *share).await,
            Kind::Cox => survival::cox(&scored).await,
            Kind::Aft(aft) => survival::aft(&scored, aft).await,
            Kind::IntervalAccuracy => survival::interval_accuracy(&scored).await,
            Kind::Decision(..) | Kind::Explained => {
                let formula = self.formula(&scored).expect("these are made of sums");
                Ok(formula.value(&scored.sums(&*formula, &Parts::WHOLE).await?))
            }
        }
    }

    /// Metrics of probabilities get them from raw margins too. XGBoost's `error` does not.
    fn link(&self, spec: &ObjectiveSpec) -> Link {
        match (spec, &self.kind) {
            (
                ObjectiveSpec::LogitRaw { .. },
                Kind::Loss(Loss::Log | Loss::Brier { .. }) | Kind::Decision(..),
            ) => Link::Sigmoid,
            _ => spec.link(),
        }
    }

    fn formula<'a>(&'a self, scored: &Scored<'a>) -> Option<Box<dyn Formula + 'a>> {
        let (labels, label_count) = (&scored.targets.labels, scored.targets.label_count());
        Some(match self.kind {
            Kind::Loss(ref loss) => Box::new(MeanLoss { loss, labels, label_count }),
            Kind::Decision(decision, choice) => Box::new(Decided::new(decision, choice, scored)),
            Kind::Explained => Box::new(Explained { labels, outputs: scored.outputs }),
            _ => return None,
        })
    }

    pub fn check_labels(
        &self,
        spec: &ObjectiveSpec,
        targets: &Targets,
        outputs: usize,
    ) -> Result<()> {
        let (name, count) = (&self.name, targets.label_count());
        if matches!(self.kind, Kind::Aft(_) | Kind::IntervalAccuracy) {
            return aft::check_bounds(targets);
        }
        if count == 0 {
            bail!(
                InvalidData,
                "The metric {name} needs labels. Name them with the {} option.",
                Setting::Label
            );
        }
        let shares_label = spec.class_count().is_some() || spec.alphas().is_some();
        let wanted = if shares_label { 1 } else { outputs };
        if count != wanted {
            bail!(InvalidData, "The model is scored on {wanted} label columns, not {count}.");
        }
        if outputs > 1 && matches!(self.kind, Kind::Ranking(_) | Kind::Significance(_) | Kind::Cox)
        {
            bail!(InvalidOption, "The metric {name} needs one prediction a row, not {outputs}.");
        }
        self.kind.label_rule(spec).check(&targets.labels, &format!("The metric {name}"))
    }
}
