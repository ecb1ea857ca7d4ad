//! Fits one scale, and an intercept for each output, that turn scores into good margins.

use crate::model::Model;
use crate::objective::ObjectiveSpec;
use crate::prepare::Start;
use crate::table::Targets;

/// The losses under which margins can be rescaled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Squared,
    Logistic,
    Softmax,
}

const STEPS: usize = 12;
const HALVINGS: usize = 6;
/// Two or three numbers need no more values than this, and the fit must not hold up the engine.
const MOST_VALUES: usize = 16_000;

/// The loss, and by output and then for the scale its first and second derivatives.
struct Slope {
    loss: f64,
    derivatives: Vec<(f64, f64)>,
}

impl Family {
    pub fn of(model: &Model) -> Option<Self> {
        match model.objective {
            ObjectiveSpec::SquaredError { scale_pos_weight: 1.0 } => Some(Self::Squared),
            ObjectiveSpec::BinaryLogistic { scale_pos_weight: 1.0 } => Some(Self::Logistic),
            ObjectiveSpec::Softprob { .. } | ObjectiveSpec::Softmax { .. } => Some(Self::Softmax),
            _ => None,
        }
    }

    /// By Newton's method from `start`, one coordinate at a time in effect, since centred scores
    /// leave the coordinates nearly independent. `scores` are row-major. The scale is not negative.
    pub fn fit(self, scores: &[f32], targets: &Targets, start: &Start) -> Start {
        let outputs = start.intercepts.len();
        let rows: Vec<usize> =
            (0..targets.rows).step_by(scores.len().div_ceil(MOST_VALUES).max(1)).collect();
        let mean = |output| {
            rows.iter().map(|row| f64::from(scores[row * outputs + output])).sum::<f64>()
                / rows.len().max(1) as f64
        };
        let centres: Vec<f64> = (0..outputs).map(mean).collect();
        let slope_at = |point: &[f64]| self.slope(point, &centres, scores, (targets, &rows));

        let scale = f64::from(start.scale);
        let centred = start
            .intercepts
            .iter()
            .zip(&centres)
            .map(|(&it, centre)| f64::from(it) + scale * centre);
        let mut point: Vec<f64> = centred.chain([scale]).collect();
        let mut slope = slope_at(&point);
        for _ in 0..STEPS {
            let better = (0..HALVINGS).find_map(|halvings| {
                let step = |(at, (first, second)): (&f64, &(f64, f64))| {
                    at - first / second.max(1e-300) / f64::from(1 << halvings)
                };
                let mut next: Vec<f64> = point.iter().zip(&slope.derivatives).map(step).collect();
                next[outputs] = next[outputs].max(0.0);
                Some((slope_at(&next), next)).filter(|(it, _)| it.loss < slope.loss * (1.0 - 1e-6))
            });
            let Some(better) = better else { break };
            (slope, point) = better;
        }
        let intercepts =
            point.iter().zip(&centres).map(|(at, centre)| (at - point[outputs] * centre) as f32);
        Start { scale: point[outputs] as f32, intercepts: intercepts.collect() }
    }

    fn slope(
        self,
        point: &[f64],
        centres: &[f64],
        scores: &[f32],
        (targets, rows): (&Targets, &[usize]),
    ) -> Slope {
        let outputs = centres.len();
        let mut slope = Slope { loss: 0.0, derivatives: vec![(0.0, 0.0); outputs + 1] };
        let (mut centred, mut means) = (vec![0.0; outputs], vec![0.0; outputs]);
        // A little doubt of every label keeps the scale finite where the scores part the classes.
        let doubt = 1.0 / (rows.len() + 2) as f64;
        for &row in rows {
            let weight = f64::from(targets.weight(row));
            for output in 0..outputs {
                centred[output] = f64::from(scores[row * outputs + output]) - centres[output];
                means[output] = point[output] + point[outputs] * centred[output];
            }
            self.link(&mut means);
            let expected: f64 = means.iter().zip(&centred).map(|(mean, score)| mean * score).sum();
            for (output, (&mean, &score)) in means.iter().zip(&centred).enumerate() {
                let (label, curvature, loss) = match self {
                    Self::Squared => {
                        let label = f64::from(targets.labels[row * outputs + output]);
                        (label, 1.0, (mean - label) * (mean - label))
                    }
                    Self::Logistic => {
                        let label = f64::from(targets.labels[row * outputs + output])
                            * (1.0 - 2.0 * doubt)
                            + doubt;
                        (
                            label,
                            mean * (1.0 - mean),
                            -label * libm::log(mean) - (1.0 - label) * libm::log(1.0 - mean),
                        )
                    }
                    Self::Softmax => {
                        let label = f64::from(targets.labels[row] as usize == output)
                            * (1.0 - doubt)
                            + doubt / outputs as f64;
                        (label, mean, -label * libm::log(mean))
                    }
                };
                let spread = if self == Self::Softmax { score - expected } else { score };
                slope.loss += weight * loss;
                for (at, by, squared) in [(output, 1.0, 1.0), (outputs, score, spread * spread)] {
                    slope.derivatives[at].0 += weight * (mean - label) * by;
                    slope.derivatives[at].1 += weight * curvature * squared;
                }
            }
        }
        slope
    }

    /// From margins to means, which as probabilities stay inside 0 and 1.
    fn link(self, margins: &mut [f64]) {
        const LEAST: f64 = 1e-12;
        match self {
            Self::Squared => {}
            Self::Logistic => margins
                .iter_mut()
                .for_each(|it| *it = (1.0 / (1.0 + libm::exp(-*it))).clamp(LEAST, 1.0 - LEAST)),
            Self::Softmax => {
                let most = margins.iter().copied().fold(f64::MIN, f64::max);
                margins.iter_mut().for_each(|it| *it = libm::exp(*it - most));
                let sum: f64 = margins.iter().sum();
                margins.iter_mut().for_each(|it| *it = (*it / sum).max(LEAST));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::random::Key;

    #[test]
    fn finds_the_scale_and_intercept_that_made_the_labels() {
        let scores: Vec<f32> = (0..16_000).map(|row| Key::new(1).at(row).unit() as f32).collect();
        let margin = |row: usize| 5.0 * scores[row] - 3.0;
        let drawn = |row| {
            f32::from(Key::new(2).at(row).unit() < f64::from(1.0 / (1.0 + (-margin(row)).exp())))
        };
        let halves: Vec<f32> =
            scores.iter().flat_map(|score| [-score / 2.0, score / 2.0]).collect();
        for (family, scores, label) in [
            (Family::Squared, &scores, &margin as &dyn Fn(usize) -> f32),
            (Family::Logistic, &scores, &drawn),
            (Family::Softmax, &halves, &drawn),
        ] {
            let targets = Targets {
                rows: 16_000,
                labels: (0..16_000).map(label).collect(),
                ..Targets::default()
            };
            let intercepts = vec![0.0; scores.len() / targets.rows];
            let Start { scale, intercepts } =
                family.fit(scores, &targets, &Start { scale: 0.0, intercepts });
            let intercept =
                intercepts.iter().rev().copied().reduce(|last, first| last - first).unwrap();
            assert!(
                (scale - 5.0).abs() < 0.25 && (intercept + 3.0).abs() < 0.15,
                "{scale} {intercept}"
            );
        }
    }
}
