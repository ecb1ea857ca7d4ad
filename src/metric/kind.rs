//! The metrics by name, and what each can be applied to.

use super::auc::Curve;
use super::decisions::{Choice, Decision};
use super::pointwise::Loss;
use super::ranking::{Measure, TopK};
use crate::error;
use crate::error::Result;
use crate::objective::aft::Aft;
use crate::objective::{Distribution, LabelRule, ObjectiveSpec, PairMethod, RankingLoss};

pub(super) const NAMES: [&str; 31] = [
    "rmse",
    "rmsle",
    "mae",
    "mape",
    "mphe",
    "quantile",
    "expectile",
    "logloss",
    "error",
    "mlogloss",
    "merror",
    "auc",
    "aucpr",
    "ams",
    "poisson-nloglik",
    "gamma-nloglik",
    "gamma-deviance",
    "tweedie-nloglik",
    "cox-nloglik",
    "aft-nloglik",
    "interval-regression-accuracy",
    "ndcg",
    "map",
    "pre",
    "accuracy",
    "balanced-accuracy",
    "precision",
    "recall",
    "f1",
    "brier",
    "r2",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Loss(Loss),
    Area(Curve),
    Ranking(TopK),
    /// Of this share of the rows.
    Significance(f32),
    Cox,
    Aft(Aft),
    IntervalAccuracy,
    Decision(Decision, Choice),
    /// R².
    Explained,
}

impl Kind {
    pub fn parse(name: &str) -> Result<Self> {
        if let Some(ranking) = TopK::parse(name) {
            return Ok(Self::Ranking(ranking));
        }
        let (base, argument) =
            name.split_once('@').map_or((name, None), |(base, at)| (base, Some(at)));
        let number = argument.and_then(|text| text.parse::<f32>().ok());
        let malformed = |example: &str| {
            error!(InvalidOption, "The metric \"{name}\" should look like {example}.")
        };
        if let Some(decision) = Decision::named(base) {
            let read = |text: &str| {
                let threshold = text.parse().ok().filter(|it| (0.0..=1.0).contains(it));
                threshold
                    .ok_or_else(|| malformed(&format!("{base}@0.3, with a threshold from 0 to 1")))
            };
            let threshold = argument.map(read).transpose()?;
            return Ok(Self::Decision(decision, Choice { threshold, of_first: false }));
        }
        let kind = match base {
            "error" if argument.is_some() => {
                let threshold = number.filter(|threshold| threshold.is_finite());
                return Ok(Self::Loss(Loss::Error(
                    threshold.ok_or_else(|| malformed("error@0.7"))?,
                )));
            }
            "tweedie-nloglik" => {
                let power = number.filter(|power| (1.0..2.0).contains(power));
                let example = "tweedie-nloglik@1.5, with a power from 1 up to 2";
                return Ok(Self::Loss(Loss::Tweedie(power.ok_or_else(|| malformed(example))?)));
            }
            "ams" => {
                let share = number.filter(|share| (0.0..=1.0).contains(share));
                let example = "ams@0.15, with a share of the rows from 0 to 1";
                return Ok(Self::Significance(share.ok_or_else(|| malformed(example))?));
            }
            "ndcg" | "map" | "pre" => return Err(malformed("ndcg, ndcg@10 or ndcg@10-")),
            "rmse" => Self::Loss(Loss::Squared),
            "rmsle" => Self::Loss(Loss::SquaredLog),
            "mae" => Self::Loss(Loss::Absolute),
            "mape" => Self::Loss(Loss::Relative),
            "mphe" => Self::Loss(Loss::PseudoHuber(1.0)),
            "quantile" => Self::Loss(Loss::Pinball(Vec::new())),
            "expectile" => Self::Loss(Loss::Expectile(Vec::new())),
            "logloss" => Self::Loss(Loss::Log),
            "error" => Self::Loss(Loss::Error(0.5)),
            "mlogloss" => Self::Loss(Loss::ClassLog),
            "merror" => Self::Loss(Loss::ClassError),
            "poisson-nloglik" => Self::Loss(Loss::Poisson),
            "gamma-nloglik" => Self::Loss(Loss::Gamma),
            "gamma-deviance" => Self::Loss(Loss::GammaDeviance),
            "brier" => Self::Loss(Loss::Brier { of_classes: false }),
            "r2" => Self::Explained,
            "auc" => Self::Area(Curve::Roc),
            "aucpr" => Self::Area(Curve::PrecisionRecall),
            "cox-nloglik" => Self::Cox,
            "aft-nloglik" => Self::Aft(Aft::new(Distribution::Normal, 1.0)),
            "interval-regression-accuracy" => Self::IntervalAccuracy,
            _ => {
                return Err(
                    error!(InvalidOption, "Unknown metric \"{name}\".").suggesting(base, NAMES)
                );
            }
        };
        if argument.is_some() { Err(malformed(base)) } else { Ok(kind) }
    }

    pub fn adopt(&mut self, spec: &ObjectiveSpec) {
        match (self, spec) {
            (Self::Loss(Loss::PseudoHuber(own)), ObjectiveSpec::PseudoHuber { slope }) => {
                *own = *slope
            }
            (Self::Loss(Loss::Pinball(own)), ObjectiveSpec::Quantile { alphas })
            | (Self::Loss(Loss::Expectile(own)), ObjectiveSpec::Expectile { alphas }) => {
                own.clone_from(alphas)
            }
            (Self::Loss(Loss::Brier { of_classes }), _) => {
                *of_classes = spec.class_count().is_some()
            }
            (Self::Aft(own), ObjectiveSpec::Aft { distribution, scale }) => {
                *own = Aft::new(*distribution, *scale);
            }
            (Self::Ranking(own), ObjectiveSpec::Rank(ranking)) => {
                own.exponential_gain = ranking.exponential_gain;
            }
            _ => {}
        }
    }

    /// Why the metric cannot judge that objective, if it cannot.
    pub fn objection(&self, spec: &ObjectiveSpec) -> Option<&'static str> {
        let is_multiclass = spec.class_count().is_some();
        let levels = spec.alphas().map_or(1, <[f32]>::len);
        match self {
            Self::Loss(Loss::ClassLog | Loss::ClassError) => {
                (!is_multiclass).then_some("it is for multi: objectives. Try logloss or error")
            }
            Self::Decision(_, Choice { threshold: Some(_), .. })
                if spec.class_count().is_some_and(|count| count > 2) =>
            {
                Some("a threshold needs two classes")
            }
            Self::Area(_) | Self::Decision(..) | Self::Loss(Loss::Brier { .. })
                if is_multiclass =>
            {
                None
            }
            _ if is_multiclass => Some("use mlogloss, merror, auc, aucpr, accuracy, f1 or brier"),
            Self::Decision(..) if matches!(spec, ObjectiveSpec::Rank(_)) => {
                Some("it is for classes. The precision of a ranking is pre")
            }
            Self::Loss(Loss::Pinball(alphas)) => (alphas.len() != levels)
                .then_some("it needs one quantile_alpha for each prediction of a row"),
            Self::Loss(Loss::Expectile(alphas)) => (alphas.len() != levels)
                .then_some("it needs one expectile_alpha for each prediction of a row"),
            _ if levels > 1 => Some(
                "several quantiles or expectiles are scored by the metric quantile or expectile",
            ),
            Self::Aft(_) | Self::IntervalAccuracy => {
                (!matches!(spec, ObjectiveSpec::Aft { .. })).then_some("it is for survival:aft")
            }
            Self::Cox => (*spec != ObjectiveSpec::Cox).then_some("it is for survival:cox"),
            _ => None,
        }
    }

    pub fn label_rule(&self, spec: &ObjectiveSpec) -> LabelRule {
        if let Some(classes) = spec.class_count() {
            return LabelRule::WholeUpTo(classes.saturating_sub(1));
        }
        match self {
            Self::Area(Curve::Roc) if matches!(spec, ObjectiveSpec::Rank(_)) => LabelRule::Any,
            Self::Area(_)
            | Self::Significance(_)
            | Self::Loss(Loss::Log | Loss::Error(_) | Loss::Brier { .. })
            | Self::Decision(..) => LabelRule::Probability,
            Self::Ranking(TopK { measure: Measure::Ndcg, exponential_gain, .. }) => {
                LabelRule::grades(*exponential_gain)
            }
            Self::Ranking(_) => LabelRule::BINARY,
            _ => LabelRule::Any,
        }
    }
}

pub(super) fn default_name(spec: &ObjectiveSpec) -> String {
    use ObjectiveSpec::*;
    let name = match spec {
        SquaredError { .. } | Logistic { .. } => "rmse",
        SquaredLogError => "rmsle",
        BinaryLogistic { .. } | LogitRaw { .. } => "logloss",
        Hinge => "error",
        PseudoHuber { .. } => "mphe",
        AbsoluteError => "mae",
        Quantile { .. } => "quantile",
        Expectile { .. } => "expectile",
        Poisson { .. } => "poisson-nloglik",
        Gamma { .. } => "gamma-deviance",
        Tweedie { variance_power } => return format!("tweedie-nloglik@{}", *variance_power),
        Softprob { .. } | Softmax { .. } => "mlogloss",
        Foreign { .. } if spec.is_classifier() => "mlogloss",
        Foreign { .. } => "rmse",
        Cox => "cox-nloglik",
        Aft { .. } => "aft-nloglik",
        Rank(ranking) => {
            let measure = if ranking.loss == RankingLoss::Map { "map" } else { "ndcg" };
            match ranking.pair_method {
                PairMethod::TopK => return format!("{measure}@{}", ranking.pairs()),
                PairMethod::Mean => measure,
            }
        }
    };
    name.into()
}
