//! Any of a model's outputs for any range of rows, whatever its booster.

use std::ops::Range;

use serde::de::value::{self, StrDeserializer};
use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::explain::{Explainer, FoldedExplainer};
use super::linear::Linear;
use super::{Booster, Model, Predictor};
use crate::error::Result;
use crate::setting::Setting;
use crate::table::Matrix;
use crate::{bail, error, memory};

/// Steps down a tree that take a few milliseconds.
const STEPS_PER_TASK: usize = 1 << 21;
/// Leaf indices held at once while vector leaves are summed.
const LEAVES_AT_ONCE: usize = 1 << 16;

/// Each is laid out as by XGBoost's `Booster.predict`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Output {
    Value,
    Margin,
    /// One for each output, also where `Value` gives a margin or a class.
    Probability,
    /// As `Probability`, but two values where two classes share one margin.
    ClassProbabilities,
    /// The index of the chosen class, by this threshold or else by the model's.
    Class(Option<f64>),
    Leaf,
    /// How far from the prediction a label tends to be: see [`super::Intervals`].
    Spread,
    /// SHAP values of the user's columns: outputs × (columns + 1), the bias last.
    Contributions,
    /// SHAP interaction values: outputs × (columns + 1) × (columns + 1).
    Interactions,
}

impl Output {
    pub fn parse(name: &str) -> Result<Self> {
        Self::deserialize(StrDeserializer::<value::Error>::new(name))
            .map_err(|_| error!(InvalidOption, "There is no output \"{name}\"."))
    }
}

/// Owns what it needs of the model, and can be shared among threads.
pub struct Scorer {
    method: Method,
    answer: Answer,
    base_margins: Vec<f32>,
    takes_base_margins: bool,
    columns: usize,
    width: usize,
    /// Roughly, the steps down a tree that cost as much as one row.
    row_cost: usize,
}

enum Method {
    Trees(Predictor),
    /// By tree, nodes × outputs.
    Vectors(Predictor, Vec<Vec<f32>>),
    Linear(Linear),
    Leaves(Predictor),
    Shares(Explainer),
    FoldedShares(FoldedExplainer),
}

impl Scorer {
    /// Uses the first `rounds` rounds, or all.
    pub fn new(model: &Model, output: Output, rounds: Option<usize>) -> Result<Self> {
        if output == Output::Spread {
            let scorer = Self::new(&model.checked_intervals()?.spread, Output::Value, None)?;
            return Ok(Self { takes_base_margins: false, ..scorer });
        }
        let trees = match (model.checked_rounds(rounds)?, &model.booster) {
            (_, Booster::Linear { .. }) => 0,
            (rounds, _) => model.ensemble.trees_in(rounds),
        };
        let (columns, outputs) = (model.schema.columns.len(), model.outputs());
        let answer = Answer::new(model, output)?;
        let predictor = || Predictor::new(&model.ensemble, 0..trees, columns, outputs);
        let mut width = answer.width(outputs);
        let mut row_cost = 8 * trees + columns;
        let method = match (output, &model.booster) {
            (Output::Contributions | Output::Interactions, _) => {
                let explainer = Explainer::new(model, trees, output == Output::Interactions)?;
                (width, row_cost) = (explainer.width(), explainer.row_cost());
                match &model.preparation {
                    None => Method::Shares(explainer),
                    Some(preparation) => {
                        let explainer = FoldedExplainer::new(explainer, preparation)?;
                        row_cost = row_cost.saturating_add(width.saturating_mul(4));
                        width = explainer.width();
                        Method::FoldedShares(explainer)
                    }
                }
            }
            (Output::Leaf, Booster::Linear { .. }) => {
                bail!(Unsupported, "A linear model has no leaves.")
            }
            (Output::Leaf, _) => {
                width = trees;
                Method::Leaves(predictor())
            }
            (_, Booster::Trees) => Method::Trees(predictor()),
            (_, Booster::VectorLeaves(vectors)) => {
                let weighted = vectors[..trees].iter().enumerate().map(|(tree, vectors)| {
                    let weight = model.ensemble.tree_weight(tree);
                    vectors.values.iter().map(|value| value * weight).collect()
                });
                Method::Vectors(predictor(), weighted.collect())
            }
            (_, Booster::Linear { weights, .. }) => Method::Linear(Linear::new(weights, outputs)),
        };
        let (base_margins, takes_base_margins) = (model.base_margins(), true);
        Ok(Self { method, answer, base_margins, takes_base_margins, columns, width, row_cost })
    }

    /// Values for each row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// How many rows make a few milliseconds of work, and a few MiB of output at most.
    pub fn rows_per_task(&self) -> usize {
        let cost = self.row_cost.saturating_add(self.width.saturating_mul(2));
        (STEPS_PER_TASK / cost.max(1)).max(1)
    }

    /// Fills `out`, which is `rows` × [`Self::width`]. `base_margin`, which is `rows` × outputs,
    /// replaces the intercepts. A row's result does not depend on the rows beside it.
    pub fn score(
        &self,
        matrix: &Matrix,
        rows: Range<usize>,
        base_margin: Option<&[f32]>,
        out: &mut [f32],
    ) -> Result<()> {
        assert_eq!(out.len(), rows.len() * self.width);
        let (given, columns) = (matrix.columns, self.columns);
        if given != columns {
            bail!(InvalidData, "The rows have {given} columns, but the model has {columns}.");
        }
        let mut margins = self.starting_margins(rows.len(), base_margin)?;
        match &self.method {
            Method::Trees(predictor) => predictor.add_margins(matrix, rows, &mut margins),
            Method::Vectors(predictor, values) => {
                self.add_vectors(predictor, values, matrix, rows, &mut margins)?;
            }
            Method::Linear(linear) => linear.add_margins(matrix, rows, &mut margins),
            Method::Leaves(predictor) => {
                predictor.leaves(matrix, rows, bytemuck::cast_slice_mut(out));
                out.iter_mut().for_each(|leaf| *leaf = leaf.to_bits() as f32);
                return Ok(());
            }
            Method::Shares(explainer) => return explainer.explain(matrix, rows, &margins, out),
            Method::FoldedShares(it) => return it.explain(matrix, rows, &margins, out),
        }
        self.answer.give(margins, self.base_margins.len(), out);
        Ok(())
    }

    fn starting_margins(&self, rows: usize, base_margin: Option<&[f32]>) -> Result<Vec<f32>> {
        let outputs = self.base_margins.len();
        let length = memory::cells(rows, outputs)?;
        if let Some(given) = base_margin.filter(|_| self.takes_base_margins) {
            if given.len() != length {
                bail!(InvalidData, "{} needs {outputs} values for each row.", Setting::BaseMargin);
            }
            return memory::copied(given);
        }
        let mut margins = memory::with_capacity(length)?;
        margins.extend(self.base_margins.iter().cycle().take(length));
        Ok(margins)
    }

    fn add_vectors(
        &self,
        predictor: &Predictor,
        values: &[Vec<f32>],
        matrix: &Matrix,
        rows: Range<usize>,
        margins: &mut [f32],
    ) -> Result<()> {
        let (trees, outputs) = (values.len(), self.base_margins.len());
        let step = (LEAVES_AT_ONCE / trees.max(1)).max(1);
        for (start, margins) in rows.step_by(step).zip(margins.chunks_mut(step * outputs)) {
            let count = margins.len() / outputs;
            let mut leaves = memory::filled(0, count * trees)?;
            predictor.leaves(matrix, start..start + count, &mut leaves);
            for (row, margins) in margins.chunks_exact_mut(outputs).enumerate() {
                for (values, &leaf) in values.iter().zip(&leaves[row * trees..]) {
                    let leaf = &values[leaf as usize * outputs..];
                    margins.iter_mut().zip(leaf).for_each(|(margin, value)| *margin += value);
                }
            }
        }
        Ok(())
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use crate::model::testing::{Dice, plain_margin, score, sparse};

    #[test]
    fn margins_of_every_booster_agree_with_the_plain_sum() {
        for seed in 0..100 {
            let mut dice = Dice::new(seed);
            let model = dice.foreign_model();
            let matrix = dice.finite_matrix(30, model.schema.columns.len());
            for matrix in [sparse(&matrix), matrix] {
                let margins = score(&model, Output::Margin, &matrix);
                for (cell, &margin) in margins.iter().enumerate() {
                    let (row, output) = (cell / model.outputs(), cell % model.outputs());
                    assert_eq!(margin, plain_margin(&model, &matrix, row, output), "seed {seed}");
                }
            }
        }
    }

    #[test]
    fn fewer_rounds_score_as_the_truncated_model() {
        let models = (0..100).map(|seed| Dice::new(seed).foreign_model());
        for mut model in models.filter(|model| model.ensemble.rounds() > 1) {
            let matrix = Dice::new(0).matrix(5, model.schema.columns.len());
            assert!(Scorer::new(&model, Output::Value, Some(model.rounds() + 1)).is_err());
            let outputs = [Output::Value, Output::Leaf, Output::Contributions];
            let scorers = outputs.map(|output| Scorer::new(&model, output, Some(1)).unwrap());
            model.truncate(1);
            for (scorer, output) in scorers.iter().zip(outputs) {
                let mut values = vec![0.0; 5 * scorer.width()];
                scorer.score(&matrix, 0..5, None, &mut values).unwrap();
                assert_eq!(values, score(&model, output, &matrix));
            }
        }
    }
}
