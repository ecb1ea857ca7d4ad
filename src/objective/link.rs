//! Between margins and predictions.

use serde::{Deserialize, Serialize};

use super::ObjectiveSpec;
use super::math::{argmax, exp, logit, sigmoid, softmax, softplus};
use crate::runtime::radix::{from_ordered_bits, ordered_bits};

/// A stored probability stays this far from 0 and 1, so that its logit is finite.
const PROBABILITY_MARGIN: f32 = 1e-6;
/// An expectile is at least this far above the one before it.
pub const LEAST_GAP: f32 = 1e-6;

/// The function from a row's margins to its prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Identity,
    Sigmoid,
    Exp,
    /// 1 for a margin above 0, otherwise 0.
    Step,
    Softmax,
    /// The index of the largest margin: one value to a row.
    ArgMax,
    /// The first margin is a value, and the softplus of each other is the gap to the next value.
    Gaps,
    Foreign(ForeignLink),
}

/// A link of LightGBM or CatBoost that XGBoost lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ForeignLink {
    /// A sigmoid for each class. The probabilities need not sum to 1.
    OneVsAll,
    SignedSquare,
    /// `log(1 + exp(margin))`.
    Softplus,
    /// The last margin is the log of a standard deviation, and gives the variance.
    MeanAndVariance,
}

const ONE_VS_ALL: Link = Link::Foreign(ForeignLink::OneVsAll);

impl ObjectiveSpec {
    pub fn link(&self) -> Link {
        match self {
            Self::Logistic { .. } | Self::BinaryLogistic { .. } => Link::Sigmoid,
            Self::Poisson { .. } | Self::Gamma { .. } | Self::Tweedie { .. } => Link::Exp,
            Self::Cox | Self::Aft { .. } => Link::Exp,
            Self::Hinge => Link::Step,
            Self::Foreign { link, .. } => Link::Foreign(*link),
            Self::Softprob { .. } => Link::Softmax,
            Self::Softmax { .. } => Link::ArgMax,
            Self::Expectile { alphas } if alphas.len() > 1 => Link::Gaps,
            Self::SquaredError { .. }
            | Self::SquaredLogError
            | Self::LogitRaw { .. }
            | Self::PseudoHuber { .. }
            | Self::AbsoluteError
            | Self::Quantile { .. }
            | Self::Expectile { .. }
            | Self::Rank(_) => Link::Identity,
        }
    }

    /// The margin that a stored `base_score` stands for. Not finite if the score is out of range.
    pub fn base_margin(&self, base_score: f32) -> f32 {
        match self.link() {
            Link::Sigmoid | ONE_VS_ALL if !(0.0..=1.0).contains(&base_score) => f32::NAN,
            Link::Sigmoid | ONE_VS_ALL => {
                logit(base_score.clamp(PROBABILITY_MARGIN, 1.0 - PROBABILITY_MARGIN))
            }
            Link::Exp => libm::logf(base_score),
            _ => base_score,
        }
    }

    /// The margins that the stored `base_score` of each output stands for.
    pub fn base_margins(&self, base_scores: &[f32]) -> Vec<f32> {
        let margin = |(output, &score): (usize, &f32)| match self.link() {
            Link::Gaps if output > 0 => {
                let gap = (score - base_scores[output - 1] - LEAST_GAP).max(LEAST_GAP);
                gap + libm::logf(-libm::expm1f(-gap))
            }
            _ => self.base_margin(score),
        };
        base_scores.iter().enumerate().map(margin).collect()
    }

    /// The inverse of [`Self::base_margins`].
    pub fn base_scores(&self, margins: &[f32]) -> Vec<f32> {
        let mut scores = margins.to_vec();
        if let link @ (Link::Sigmoid | ONE_VS_ALL | Link::Exp | Link::Gaps) = self.link() {
            link.apply(&mut scores, margins.len());
        }
        scores
    }

    /// Row-major margins to predictions, in the same buffer.
    pub fn transform(&self, mut margins: Vec<f32>, outputs: usize) -> Vec<f32> {
        let link = self.link();
        if link == Link::ArgMax {
            let rows = margins.len() / outputs;
            for row in 0..rows {
                margins[row] = argmax(&margins[row * outputs..][..outputs]) as f32;
            }
            margins.truncate(rows);
        } else {
            link.apply(&mut margins, outputs);
            self.uncross(&mut margins, outputs);
        }
        margins
    }

    /// Sorts each row's quantiles, so that the k-th smallest is that of the k-th smallest alpha.
    pub fn uncross(&self, predictions: &mut [f32], outputs: usize) {
        let Self::Quantile { alphas } = self else { return };
        if outputs < 2 || alphas.len() != outputs {
            return;
        }
        let (places, mut sorted) = (ascending_places(alphas), Vec::new());
        for row in predictions.chunks_exact_mut(outputs) {
            sort_with_places(row, &mut sorted);
            for (&place, &value) in places.iter().zip(&sorted) {
                row[place] = from_ordered_bits((value >> 32) as u32);
            }
        }
    }
}

/// Where the smallest value is, then the next, and so on.
pub fn ascending_places(values: &[f32]) -> Vec<usize> {
    let mut keys = Vec::new();
    sort_with_places(values, &mut keys);
    keys.into_iter().map(|key| key as u32 as usize).collect()
}

/// Each value is the upper half of a key, and its place the lower: scoring sorts such keys anyway.
fn sort_with_places(values: &[f32], keys: &mut Vec<u64>) {
    keys.clear();
    keys.extend(values.iter().zip(0..).map(|(&it, at)| u64::from(ordered_bits(it)) << 32 | at));
    keys.sort_unstable();
}

impl Link {
    /// Whether each output is one of several classes.
    pub fn is_over_classes(self) -> bool {
        matches!(self, Self::Softmax | Self::ArgMax | ONE_VS_ALL)
    }

    /// Transforms whole rows in place. `ArgMax` gives the probabilities that it would choose among.
    pub fn apply(self, margins: &mut [f32], outputs: usize) {
        match self {
            Self::Identity => {}
            Self::Sigmoid | ONE_VS_ALL => {
                margins.iter_mut().for_each(|margin| *margin = sigmoid(*margin))
            }
            Self::Exp => margins.iter_mut().for_each(|margin| *margin = exp(*margin)),
            Self::Step => margins.iter_mut().for_each(|margin| *margin = (*margin > 0.0).into()),
            Self::Softmax | Self::ArgMax => margins.chunks_exact_mut(outputs).for_each(softmax),
            Self::Gaps => {
                for row in margins.chunks_exact_mut(outputs) {
                    (1..outputs)
                        .for_each(|at| row[at] = row[at - 1] + (LEAST_GAP + softplus(row[at])));
                }
            }
            Self::Foreign(ForeignLink::SignedSquare) => {
                margins.iter_mut().for_each(|margin| *margin *= margin.abs());
            }
            Self::Foreign(ForeignLink::Softplus) => margins.iter_mut().for_each(|margin| {
                *margin = softplus(*margin);
            }),
            Self::Foreign(ForeignLink::MeanAndVariance) => {
                let lasts = margins.iter_mut().skip(outputs - 1).step_by(outputs);
                lasts.for_each(|margin| *margin = exp(2.0 * *margin));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_score_is_the_prediction_of_its_margin() {
        for name in ["reg:squarederror", "binary:logistic", "count:poisson", "survival:aft"] {
            let spec = ObjectiveSpec::named(name).unwrap();
            let prediction = spec.transform(vec![spec.base_margin(0.3)], 1)[0];
            assert!((prediction - 0.3).abs() < 1e-6, "{name} gives {prediction}");
        }
    }

    #[test]
    fn quantiles_come_out_in_the_order_of_their_alphas() {
        let spec = ObjectiveSpec::Quantile { alphas: vec![0.5, 0.9, 0.1] };
        let predictions = spec.transform(vec![1.0, 2.0, 3.0, 5.0, 6.0, 4.0], 3);
        assert_eq!(predictions, [2.0, 3.0, 1.0, 5.0, 6.0, 4.0]);
    }

    #[test]
    fn expectiles_start_at_their_base_scores() {
        let (spec, scores) =
            (ObjectiveSpec::Expectile { alphas: vec![0.1, 0.5, 0.9] }, [-2.0, -1.9, 300.0]);
        let predictions = spec.transform(spec.base_margins(&scores), 3);
        assert!(predictions.iter().zip(scores).all(|(ours, score)| (ours - score).abs() < 1e-4));
    }

    #[test]
    fn softmax_names_one_class_a_row() {
        let spec = ObjectiveSpec::Softmax { classes: 3 };
        assert_eq!(spec.transform(vec![0.0, 1.0, 2.0, 5.0, 5.0, 1.0], 3), [2.0, 0.0]);
    }
}
