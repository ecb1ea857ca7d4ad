//! The metrics that suit a model, each beside that of a constant guess.

use serde::{Serialize, Serializer};

use super::Scored;
use super::estimate::{Estimate, Scale};
use super::is_regression;
use crate::error::Result;
use crate::metric::{Metric, Parts};
use crate::objective::ObjectiveSpec;
use crate::runtime::Job;
use crate::runtime::random::{Key, Purpose};
use crate::table::Targets;
use crate::{bail, memory};

const OF_DECISIONS: [&str; 5] = ["accuracy", "balanced-accuracy", "precision", "recall", "f1"];

/// By name, the objective's own first.
#[derive(Clone, Debug, Default)]
pub struct Metrics(Vec<(String, MetricScore)>);

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MetricScore {
    #[serde(flatten)]
    pub estimate: Estimate,
    pub higher_is_better: bool,
    pub constant: Estimate,
    /// By how much the model is better. Both are scored on the same rows, so much of their luck cancels.
    pub gain: Estimate,
    /// The gain as a share of a perfect model's. NaN for a likelihood, which has no perfect value.
    pub skill: f64,
}

impl Metrics {
    pub(super) async fn new(job: &Job, scored: &Scored<'_>, parts: &Parts) -> Result<Self> {
        if !(0..scored.targets.rows).any(|row| scored.targets.weight(row) > 0.0) {
            bail!(InvalidData, "No row with a weight above 0 is left to score.");
        }
        let objective = &scored.model.objective;
        let mut metrics = vec![Metric::default_for(objective)?];
        metrics.extend(scored.metrics.iter().cloned());
        for name in everyday_names(scored) {
            metrics.push(Metric::parse(name, objective)?);
        }
        // Tied rows would be ranked as the file has them, which is often the best first.
        let shuffled = matches!(objective, ObjectiveSpec::Rank(_))
            .then(|| shuffled(scored.constant))
            .transpose()?;
        let scored =
            &Scored { constant: shuffled.as_deref().unwrap_or(scored.constant), ..*scored };
        let deciding = scored.deciding_margins()?;
        let decided = &Scored { margins: &deciding, ..*scored };
        let mut scores = Self::default();
        for metric in metrics {
            if scores.get(metric.name()).is_none() {
                let metric = metric.deciding_at(scored.model.decision_threshold(), false);
                let scored = if OF_DECISIONS.contains(&metric.name()) { decided } else { scored };
                let score = MetricScore::new(job, scored, parts, &metric).await?;
                scores.0.push((metric.name().into(), score));
            }
        }
        Ok(scores)
    }

    pub fn get(&self, name: &str) -> Option<&MetricScore> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, score)| score)
    }

    pub(super) fn own(&self) -> (&str, &MetricScore) {
        (&self.0[0].0, &self.0[0].1)
    }
}

impl Serialize for Metrics {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(name, score)| (name, score)))
    }
}

/// As many margins, in no order.
fn shuffled(margins: &[f32]) -> Result<Vec<f32>> {
    let (mut drawn, key) =
        (memory::with_capacity(margins.len())?, Key::new(0).with(Purpose::RankingPairs));
    drawn.extend((0..margins.len()).map(|at| key.at(at).unit() as f32));
    Ok(drawn)
}

fn everyday_names(scored: &Scored) -> Vec<&'static str> {
    match scored.model.objective {
        _ if is_regression(&scored.model.objective) => vec!["rmse", "mae", "r2"],
        ObjectiveSpec::Hinge => OF_DECISIONS.into(),
        ObjectiveSpec::Softprob { .. } | ObjectiveSpec::Softmax { .. } => {
            [&["auc", "brier"][..], &OF_DECISIONS].concat()
        }
        ObjectiveSpec::BinaryLogistic { .. } | ObjectiveSpec::LogitRaw { .. } => {
            [&["auc", "aucpr", "brier"][..], &OF_DECISIONS].concat()
        }
        _ => Vec::new(),
    }
}

impl MetricScore {
    async fn new(job: &Job, scored: &Scored<'_>, parts: &Parts, metric: &Metric) -> Result<Self> {
        let Scored { model, targets, .. } = *scored;
        let (spec, outputs) = (&model.objective, model.outputs());
        let measure = async |margins: &[f32]| -> Result<(f64, Vec<f64>)> {
            Ok((
                metric.evaluate(job, spec, targets, margins, outputs).await?,
                metric.without_each(job, spec, (targets, parts), margins, outputs).await?,
            ))
        };
        let (ours, ours_without) = measure(scored.margins).await?;
        let (guess, guess_without) = measure(scored.constant).await?;
        let gain_of =
            |ours: f64, guess: f64| if metric.maximize() { ours - guess } else { guess - ours };
        let gains: Vec<f64> = ours_without
            .iter()
            .zip(&guess_without)
            .map(|(&it, &guess)| gain_of(it, guess))
            .collect();
        let scale = match metric.bounds() {
            (Some(_), Some(_)) => Scale::Share { trials: trials(metric, targets) },
            (Some(_), None) => Scale::Positive,
            (None, Some(_)) => Scale::AtMostOne,
            (None, None) => Scale::Any,
        };
        let perfect = if metric.maximize() { metric.bounds().1 } else { metric.bounds().0 };
        let most_gain = perfect.map(|perfect| gain_of(perfect, guess)).filter(|&most| most > 0.0);
        Ok(Self {
            estimate: Estimate::new(ours, &ours_without, scale),
            higher_is_better: metric.maximize(),
            constant: Estimate::new(guess, &guess_without, scale),
            gain: Estimate::new(gain_of(ours, guess), &gains, Scale::Any),
            skill: most_gain.map_or(f64::NAN, |most| gain_of(ours, guess) / most),
        })
    }
}

/// How many rows a flawless score rests on: all, or those outside the largest class.
fn trials(metric: &Metric, targets: &Targets) -> f64 {
    let count = |label: f32| targets.labels.iter().filter(|&&it| it == label).count();
    let weighs_rows_alike =
        ["accuracy", "error", "merror"].iter().any(|it| metric.name().starts_with(it));
    match weighs_rows_alike || targets.labels.len() != targets.rows {
        true => targets.rows as f64,
        false => (targets.rows - count(0.0).max(count(1.0))) as f64,
    }
}
