//! Between margins and predictions.

use super::ObjectiveSpec;
use super::math::{argmax, exp, logit, sigmoid, softmax};

/// A stored probability stays this far from 0 and 1, so that its logit is finite.
const PROBABILITY_MARGIN: f32 = 1e-6;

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
}

impl ObjectiveSpec {
    pub fn link(&self) -> Link {
        match self {
            Self::Logistic { .. } | Self::BinaryLogistic { .. } => Link::Sigmoid,
            Self::Poisson { .. } | Self::Gamma { .. } | Self::Tweedie { .. } => Link::Exp,
            Self::Cox | Self::Aft { .. } => Link::Exp,
            Self::Hinge => Link::Step,
            Self::Softprob { .. } => Link::Softmax,
            Self::Softmax { .. } => Link::ArgMax,
            Self::SquaredError { .. }
            | Self::SquaredLogError
            | Self::LogitRaw { .. }
            | Self::PseudoHuber { .. }
            | Self::AbsoluteError
            | Self::Quantile { .. }
            | Self::Rank(_) => Link::Identity,
        }
    }

    /// The margin that a stored `base_score` stands for. Not finite if the score is out of range.
    pub fn base_margin(&self, base_score: f32) -> f32 {
        match self.link() {
            Link::Sigmoid if !(0.0..=1.0).contains(&base_score) => f32::NAN,
            Link::Sigmoid => logit(base_score.clamp(PROBABILITY_MARGIN, 1.0 - PROBABILITY_MARGIN)),
            Link::Exp => libm::logf(base_score),
            _ => base_score,
        }
    }

    /// The inverse of [`Self::base_margin`].
    pub fn base_score(&self, margin: f32) -> f32 {
        match self.link() {
            Link::Sigmoid => sigmoid(margin),
            Link::Exp => exp(margin),
            _ => margin,
        }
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
        let mut places = Vec::from_iter(0..outputs);
        places.sort_by(|&a, &b| alphas[a].total_cmp(&alphas[b]));
        let mut sorted = vec![0.0; outputs];
        for row in predictions.chunks_exact_mut(outputs) {
            sorted.copy_from_slice(row);
            sorted.sort_by(f32::total_cmp);
            places.iter().zip(&sorted).for_each(|(&place, &value)| row[place] = value);
        }
    }
}

impl Link {
    /// Transforms whole rows in place. `ArgMax` gives the probabilities that it would choose among.
    pub fn apply(self, margins: &mut [f32], outputs: usize) {
        match self {
            Self::Identity => {}
            Self::Sigmoid => margins.iter_mut().for_each(|margin| *margin = sigmoid(*margin)),
            Self::Exp => margins.iter_mut().for_each(|margin| *margin = exp(*margin)),
            Self::Step => margins.iter_mut().for_each(|margin| *margin = (*margin > 0.0).into()),
            Self::Softmax | Self::ArgMax => margins.chunks_exact_mut(outputs).for_each(softmax),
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
    fn softmax_names_one_class_a_row() {
        let spec = ObjectiveSpec::Softmax { classes: 3 };
        assert_eq!(spec.transform(vec![0.0, 1.0, 2.0, 5.0, 5.0, 1.0], 3), [2.0, 0.0]);
    }
}
