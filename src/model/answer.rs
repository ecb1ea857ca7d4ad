//! The last stage of a model: from margins to a value, a probability or a class.

use super::{Model, Output};
use crate::bail;
use crate::error::Result;
use crate::objective::math::argmax;
use crate::objective::{Link, ObjectiveSpec};
use crate::setting::Setting;
use crate::table::Class;

const DEFAULT_THRESHOLD: f64 = 0.5;

impl Model {
    /// False for regression, and for several yes-or-no labels.
    pub fn chooses_one_class(&self) -> bool {
        match self.objective.class_count() {
            Some(count) => self.classes.len() == count && count > 1,
            None => self.classes.len() == 2 && self.outputs() == 1,
        }
    }

    /// The threshold in force, if the model chooses between two classes by their probabilities.
    pub fn decision_threshold(&self) -> Option<f64> {
        let has_one = self.chooses_one_class()
            && self.classes.len() == 2
            && probability_link(&self.objective).is_some();
        has_one.then_some(self.threshold.unwrap_or(DEFAULT_THRESHOLD))
    }

    /// Of two classes, the one that the threshold and the report speak of.
    pub fn positive_class(&self) -> Option<&Class> {
        let has_two = self.chooses_one_class() && self.classes.len() == 2;
        has_two.then(|| &self.classes[usize::from(!self.speaks_of_first)])
    }

    pub fn set_threshold(&mut self, threshold: f64) -> Result<()> {
        self.threshold = Some(self.checked_threshold(threshold)?);
        Ok(())
    }

    fn checked_threshold(&self, threshold: f64) -> Result<f64> {
        let name = Setting::Threshold;
        if self.decision_threshold().is_none() {
            bail!(
                InvalidOption,
                "{name} needs a model that gives the probabilities of two classes."
            );
        }
        if !(0.0..=1.0).contains(&threshold) {
            bail!(InvalidOption, "{name} must be from 0 to 1.");
        }
        Ok(threshold)
    }

    /// What each value of [`Output::ClassProbabilities`] is the probability of: a class, one of
    /// several labels, or else its own index.
    pub(super) fn probability_names(&self) -> Vec<Class> {
        if self.chooses_one_class() {
            return self.classes.clone();
        }
        let outputs = self.outputs();
        let count = probability_link(&self.objective).map_or(0, |_| outputs.max(2));
        let name = |at: usize| match self.schema.label_names.get(at) {
            Some(name) if outputs > 1 => Class::Text(name.clone()),
            _ => Class::Number(at as f64),
        };
        (0..count).map(name).collect()
    }

    /// The prediction in a form whose mean makes sense, which that of class indices does not.
    pub(super) fn averaged_output(&self) -> Output {
        if self.objective.link() == Link::ArgMax { Output::Probability } else { Output::Value }
    }
}

/// How a row's margins become one [`Output`].
pub(super) enum Answer {
    Margins,
    Value(ObjectiveSpec),
    Probability(Link),
    /// Of both classes, from the one margin that they share.
    BothProbabilities,
    /// The index of the largest score.
    MostLikely(Link),
    /// 1 where the last score is above the threshold, otherwise 0.
    Above(Link, f64),
    /// 0 where the first class's probability is above the threshold, otherwise 1.
    FirstAbove(Link, f64),
}

impl Answer {
    pub fn new(model: &Model, output: Output) -> Result<Self> {
        let (objective, name) = (&model.objective, model.objective.name());
        Ok(match (output, probability_link(objective)) {
            (Output::Value, _) => Self::Value(objective.clone()),
            (Output::Probability | Output::ClassProbabilities, None) => {
                bail!(Unsupported, "{name} gives no probabilities.")
            }
            (Output::ClassProbabilities, _) if model.outputs() == 1 => Self::BothProbabilities,
            (Output::Probability | Output::ClassProbabilities, Some(link)) => {
                Self::Probability(link)
            }
            (Output::Class(_), link) if !model.chooses_one_class() => {
                let other = if link.is_some() { "probabilities" } else { "predict" };
                bail!(Unsupported, "This {name} model does not choose one class. Use {other}.")
            }
            (Output::Class(given), link) => {
                let link = link.unwrap_or(objective.link());
                let given = given.map(|it| model.checked_threshold(it)).transpose()?;
                let threshold = given.or(model.decision_threshold()).unwrap_or(DEFAULT_THRESHOLD);
                match model.classes.len() {
                    2 if model.speaks_of_first => Self::FirstAbove(link, threshold),
                    2 => Self::Above(link, threshold),
                    _ => Self::MostLikely(link),
                }
            }
            _ => Self::Margins,
        })
    }

    /// Values for each row.
    pub fn width(&self, outputs: usize) -> usize {
        match self {
            Self::Value(objective) if objective.link() == Link::ArgMax => 1,
            Self::Margins | Self::Value(_) | Self::Probability(_) => outputs,
            Self::BothProbabilities => 2,
            Self::MostLikely(_) | Self::Above(..) | Self::FirstAbove(..) => 1,
        }
    }

    /// `scores` is rows × `outputs` of margins, and `out` is rows × [`Self::width`].
    pub fn give(&self, mut scores: Vec<f32>, outputs: usize, out: &mut [f32]) {
        match *self {
            Self::Margins => out.copy_from_slice(&scores),
            Self::Value(ref objective) => {
                out.copy_from_slice(&objective.transform(scores, outputs));
            }
            Self::Probability(link) => {
                link.apply(&mut scores, outputs);
                out.copy_from_slice(&scores);
            }
            Self::BothProbabilities => {
                Link::Sigmoid.apply(&mut scores, outputs);
                for (pair, positive) in out.chunks_exact_mut(2).zip(scores) {
                    pair.copy_from_slice(&[1.0 - positive, positive]);
                }
            }
            Self::MostLikely(link) | Self::Above(link, _) | Self::FirstAbove(link, _) => {
                link.apply(&mut scores, outputs);
                for (class, scores) in out.iter_mut().zip(scores.chunks_exact(outputs)) {
                    *class = match *self {
                        Self::Above(_, it) => (f64::from(scores[outputs - 1]) > it).into(),
                        Self::FirstAbove(_, it) => {
                            let first = if outputs == 1 { 1.0 - scores[0] } else { scores[0] };
                            (f64::from(first) <= it).into()
                        }
                        _ => argmax(scores) as f32,
                    };
                }
            }
        }
    }
}

fn probability_link(objective: &ObjectiveSpec) -> Option<Link> {
    match (objective.link(), objective) {
        (Link::Softmax | Link::ArgMax, _) => Some(Link::Softmax),
        (link, _) if link.is_over_classes() => Some(link),
        (Link::Sigmoid, _) | (_, ObjectiveSpec::LogitRaw { .. }) => Some(Link::Sigmoid),
        _ => None,
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    fn classifier(objective: ObjectiveSpec, outputs: usize) -> Model {
        let classes = (0..outputs.max(2)).map(|class| Class::Number(class as f64)).collect();
        Model { objective, classes, base_score: vec![0.5; outputs], ..Model::default() }
    }

    fn answers(model: &Model, output: Output, margins: &[f32]) -> Vec<f32> {
        let (answer, outputs) = (Answer::new(model, output).unwrap(), model.outputs());
        let mut out = vec![f32::NAN; margins.len() / outputs * answer.width(outputs)];
        answer.give(margins.to_vec(), outputs, &mut out);
        out
    }

    #[test]
    fn a_given_threshold_overrides_the_saved_one_which_overrides_a_half() {
        // The second class has the probabilities 0.27, 0.5 and 0.73.
        let one_margin = [-1.0, 0.0, 1.0];
        for (objective, margins) in [
            (ObjectiveSpec::named("binary:logistic").unwrap(), &one_margin[..]),
            (ObjectiveSpec::named("binary:logitraw").unwrap(), &one_margin),
            (ObjectiveSpec::Softmax { classes: 2 }, &[1.0, 0.0, 2.0, 2.0, 0.0, 1.0]),
        ] {
            let mut model = classifier(objective, margins.len() / 3);
            assert_eq!(answers(&model, Output::Class(None), margins), [0.0, 0.0, 1.0]);
            model.set_threshold(0.3).unwrap();
            assert_eq!(answers(&model, Output::Class(None), margins), [0.0, 1.0, 1.0]);
            assert_eq!(answers(&model, Output::Class(Some(0.2)), margins), [1.0; 3]);
            assert!(model.set_threshold(f64::NAN).is_err());
            model.speaks_of_first = true;
            assert_eq!(answers(&model, Output::Class(None), margins), [0.0, 0.0, 1.0]);
            assert_eq!(answers(&model, Output::Class(Some(0.6)), margins), [0.0, 1.0, 1.0]);
        }
    }

    #[test]
    fn only_two_classes_with_probabilities_have_a_threshold() {
        let mut hinge = classifier(ObjectiveSpec::Hinge, 1);
        let mut many = classifier(ObjectiveSpec::Softprob { classes: 3 }, 3);
        assert_eq!(answers(&hinge, Output::Class(None), &[-0.2, 0.2]), [0.0, 1.0]);
        assert_eq!(
            answers(&many, Output::Class(None), &[0.0, 1.0, 2.0, 5.0, 5.0, 1.0]),
            [2.0, 0.0]
        );
        assert!(hinge.set_threshold(0.3).is_err() && many.set_threshold(0.3).is_err());
    }
}
