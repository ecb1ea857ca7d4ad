//! Metrics of the classes that a model chooses. Many classes, or several labels, are averaged alike.

use super::Scored;
use super::sums::Formula;
use crate::objective::math::argmax;

const DEFAULT_THRESHOLD: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Accuracy,
    BalancedAccuracy,
    Precision,
    Recall,
    F1,
}

/// How one of two classes is chosen: if its probability is above the threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Choice {
    pub threshold: Option<f64>,
    pub of_first: bool,
}

/// The weight of the rows by whether they are of a class, and whether it was chosen for them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcomes {
    /// Both of the class and chosen for it.
    pub hits: f64,
    pub chosen: f64,
    pub actual: f64,
    pub all: f64,
}

impl Decision {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "accuracy" => Self::Accuracy,
            "balanced-accuracy" => Self::BalancedAccuracy,
            "precision" => Self::Precision,
            "recall" => Self::Recall,
            "f1" => Self::F1,
            _ => return None,
        })
    }

    /// For one class against the rest. A share of nothing is 0, as in scikit-learn.
    pub fn of(self, Outcomes { hits, chosen, actual, all }: Outcomes) -> f64 {
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        let rejections = all - actual - (chosen - hits);
        match self {
            Self::Accuracy => share(hits + rejections, all),
            Self::BalancedAccuracy if actual <= 0.0 || actual >= all => {
                Self::Accuracy.of(Outcomes { hits, chosen, actual, all })
            }
            Self::BalancedAccuracy => (hits / actual + rejections / (all - actual)) / 2.0,
            Self::Precision => share(hits, chosen),
            Self::Recall => share(hits, actual),
            Self::F1 => share(2.0 * hits, chosen + actual),
        }
    }
}

/// Its sums are the weight of all rows, then the hits, chosen and actual of each class or label.
pub(super) struct Decided<'a> {
    decision: Decision,
    choice: Choice,
    labels: &'a [f32],
    /// Of the classes or labels that are counted. Of two classes, only the positive is.
    count: usize,
    chooses_among_many: bool,
}

impl<'a> Decided<'a> {
    pub fn new(decision: Decision, choice: Choice, scored: &Scored<'a>) -> Self {
        let chooses_among_many = scored.link.is_over_classes() && scored.outputs > 2;
        Self {
            decision,
            choice,
            labels: &scored.targets.labels,
            count: if chooses_among_many { scored.outputs } else { scored.targets.label_count() },
            chooses_among_many,
        }
    }
}

impl Formula for Decided<'_> {
    fn width(&self) -> usize {
        1 + 3 * self.count
    }

    fn add(&self, row: usize, predictions: &[f32], weight: f64, sums: &mut [f64]) {
        sums[0] += weight;
        let (counts, _) = sums[1..].as_chunks_mut::<3>();
        if self.chooses_among_many {
            let (chosen, actual) = (argmax(predictions), self.labels[row] as usize);
            counts[actual][0] += f64::from(chosen == actual) * weight;
            counts[chosen][1] += weight;
            counts[actual][2] += weight;
            return;
        }
        let predictions = &predictions[predictions.len() - self.count..];
        let pairs = predictions.iter().zip(&self.labels[row * self.count..]);
        for ([hits, chosen, actual], (&prediction, &label)) in counts.iter_mut().zip(pairs) {
            let [prediction, label] = [prediction, label]
                .map(|it| f64::from(if self.choice.of_first { 1.0 - it } else { it }));
            let is_chosen =
                f64::from(prediction > self.choice.threshold.unwrap_or(DEFAULT_THRESHOLD));
            *hits += is_chosen * label * weight;
            *chosen += is_chosen * weight;
            *actual += label * weight;
        }
    }

    fn value(&self, sums: &[f64]) -> f64 {
        let (all, counts) = (sums[0], sums[1..].as_chunks::<3>().0);
        let each =
            counts.iter().map(|&[hits, chosen, actual]| Outcomes { hits, chosen, actual, all });
        let mean = |decision: Decision, is_counted: fn(&Outcomes) -> bool| {
            let counted = each.clone().filter(is_counted);
            counted.clone().map(|it| decision.of(it)).sum::<f64>() / counted.count() as f64
        };
        match self.decision {
            decision if !self.chooses_among_many => mean(decision, |_| true),
            Decision::Accuracy => each.map(|it| it.hits).sum::<f64>() / all,
            Decision::BalancedAccuracy => mean(Decision::Recall, |it| it.actual > 0.0),
            decision => mean(decision, |it| it.actual + it.chosen > 0.0),
        }
    }
}
