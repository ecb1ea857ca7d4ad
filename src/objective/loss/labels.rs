//! Which labels an objective or a metric can make sense of.

use crate::bail;
use crate::error::Result;
use crate::objective::{ObjectiveSpec, RankingLoss};
use crate::setting::Setting;
use crate::table::Targets;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelRule {
    Any,
    AboveMinusOne,
    NotNegative,
    Positive,
    Probability,
    /// Whole numbers from 0 up to this.
    WholeUpTo(usize),
}

impl LabelRule {
    pub const BINARY: Self = Self::WholeUpTo(1);

    /// The relevance grades of NDCG, whose exponential gain must fit 32 bits.
    pub fn grades(exponential_gain: bool) -> Self {
        if exponential_gain { Self::WholeUpTo(31) } else { Self::NotNegative }
    }

    /// `user` names the objective or metric in the error.
    pub fn check(self, labels: &[f32], user: &str) -> Result<()> {
        let Some(label) = labels.iter().find(|&&label| !self.allows(label)) else { return Ok(()) };
        let wanted = match self {
            Self::Any => "are numbers".into(),
            Self::AboveMinusOne => "are above -1".into(),
            Self::NotNegative => "are not negative".into(),
            Self::Positive => "are above 0".into(),
            Self::Probability => "lie between 0 and 1".into(),
            Self::WholeUpTo(1) => "are 0 or 1".into(),
            Self::WholeUpTo(last) => format!("are whole numbers from 0 to {last}"),
        };
        bail!(InvalidData, "{user} needs labels that {wanted}, but one is {}.", *label)
    }

    fn allows(self, label: f32) -> bool {
        match self {
            Self::Any => true,
            Self::AboveMinusOne => label > -1.0,
            Self::NotNegative => label >= 0.0,
            Self::Positive => label > 0.0,
            Self::Probability => (0.0..=1.0).contains(&label),
            Self::WholeUpTo(last) => label as usize <= last && label as u32 as f32 == label,
        }
    }
}

pub(super) fn check(spec: &ObjectiveSpec, targets: &Targets) -> Result<()> {
    use ObjectiveSpec::*;
    let name = spec.name();
    if let Aft { .. } = spec {
        return super::aft::check_bounds(targets);
    }
    if targets.labels.is_empty() {
        bail!(
            InvalidData,
            "{name} needs labels. Name their column with the {} option.",
            Setting::Label
        );
    }
    let count = targets.label_count();
    if count > 1
        && matches!(
            spec,
            Quantile { .. } | Expectile { .. } | Softprob { .. } | Softmax { .. } | Cox | Rank(_)
        )
    {
        bail!(InvalidData, "{name} takes one label column, but there are {count}.");
    }
    let rule = match spec {
        SquaredLogError => LabelRule::AboveMinusOne,
        Logistic { .. } | BinaryLogistic { .. } | LogitRaw { .. } => LabelRule::Probability,
        Hinge => LabelRule::BINARY,
        Poisson { .. } | Tweedie { .. } => LabelRule::NotNegative,
        Gamma { .. } => LabelRule::Positive,
        Softprob { classes } | Softmax { classes } => {
            LabelRule::WholeUpTo(classes.saturating_sub(1))
        }
        Rank(ranking) => match ranking.loss {
            RankingLoss::Pairwise => LabelRule::Any,
            RankingLoss::Ndcg => LabelRule::grades(ranking.exponential_gain),
            RankingLoss::Map => LabelRule::BINARY,
        },
        _ => LabelRule::Any,
    };
    rule.check(&targets.labels, name)
}
