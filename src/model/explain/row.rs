//! One row's SHAP values for one class or output.

use serde::{Deserialize, Serialize};

use crate::bail;
use crate::error::Result;
use crate::model::Model;
use crate::objective::math::argmax;
use crate::table::Class;

/// What to explain. With neither, the likeliest of many classes, the second of two, or output 0.
#[derive(Default, Deserialize)]
pub struct RowQuestion {
    pub class: Option<Class>,
    pub output: Option<usize>,
}

#[derive(Serialize)]
pub struct RowExplanation<'a> {
    output: usize,
    /// The class that a higher margin favours.
    #[serde(skip_serializing_if = "Option::is_none")]
    class: Option<&'a Class>,
    bias: f32,
    margin: f64,
    /// By column.
    shares: Vec<f32>,
}

impl Model {
    /// `shares` is one row of `Output::Contributions`.
    pub fn explain_row(
        &self,
        shares: &[f32],
        question: &RowQuestion,
    ) -> Result<RowExplanation<'_>> {
        let (columns, outputs) = (self.input().columns.len(), self.outputs());
        let sum = |shares: &[f32]| shares.iter().copied().map(f64::from).sum::<f64>();
        let classes = if self.chooses_one_class() { &self.classes[..] } else { &[] };
        // An index of a class, if there are any; otherwise of an output.
        let chosen = match (&question.class, question.output) {
            (Some(_), Some(_)) => bail!(InvalidOption, "Give either class or output, not both."),
            (Some(class), None) => match classes.iter().position(|known| known == class) {
                Some(index) => index,
                None => bail!(InvalidOption, "class must be one of the model's classes."),
            },
            (None, Some(output)) if output >= outputs => {
                bail!(InvalidOption, "output must be from 0 to {}, but is {output}.", outputs - 1)
            }
            (None, _) if classes.len() > outputs => 1,
            (None, Some(output)) => output,
            (None, None) if classes.is_empty() => 0,
            (None, None) => {
                let margins = shares.chunks_exact(columns + 1).map(|shares| sum(shares) as f32);
                argmax(&margins.collect::<Vec<_>>())
            }
        };
        let output = chosen.min(outputs - 1);
        let mut shares = shares[output * (columns + 1)..][..=columns].to_vec();
        // With one margin for two classes, what speaks for one speaks against the other.
        if classes.len() > outputs && chosen == 0 {
            shares.iter_mut().for_each(|share| *share = 0.0 - *share);
        }
        let (margin, bias) = (sum(&shares), shares[columns]);
        shares.truncate(columns);
        Ok(RowExplanation { output, class: classes.get(chosen), bias, margin, shares })
    }
}
