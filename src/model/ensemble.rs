//! What a model consists of.

use std::ops::Range;
use std::sync::Arc;

use super::Intervals;
use super::formats::Origin;
use crate::bail;
use crate::error::Result;
use crate::objective::ObjectiveSpec;
use crate::prepare::Preparation;
use crate::setting::Setting;
use crate::table::{Class, Schema};
use crate::tree::Tree;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub schema: Schema,
    /// A classifier's labels by output (the negative class first, of two); otherwise empty.
    pub classes: Vec<Class>,
    /// Of two classes, the positive one is chosen above this probability. `None` is a half.
    pub threshold: Option<f64>,
    pub objective: ObjectiveSpec,
    /// The intercept of each output, in the form that XGBoost stores.
    pub base_score: Vec<f32>,
    pub ensemble: Ensemble,
    pub booster: Booster,
    pub carried: Carried,
    /// How `schema`'s columns are derived from the user's, if they are.
    pub preparation: Option<Arc<Preparation>>,
    /// Of two classes, the threshold and the report are about the first, and not the second.
    pub speaks_of_first: bool,
    /// So many of the first rounds are several boosters in turn, which mean nothing apart.
    pub mixed_rounds: usize,
    pub intervals: Option<Intervals>,
    /// The library that it was converted from, if any.
    pub origin: Option<Origin>,
    /// How good it was found to be. Scoring has no use for it, so it stays JSON.
    pub report: Option<String>,
    /// XGBoost's parameters as it was trained with them, by main name. Empty if the file lacks them.
    pub params: SavedParams,
}

#[cfg(feature = "train")]
pub type SavedParams = serde_json::Map<String, serde_json::Value>;
/// Scoring only passes them on.
#[cfg(not(feature = "train"))]
pub type SavedParams = super::formats::document::Unread;

/// What stands behind the margins.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Booster {
    /// Each tree of the ensemble adds to one output.
    #[default]
    Trees,
    /// Each tree adds to every output. By tree; the values in the ensemble's nodes are unused.
    VectorLeaves(Vec<NodeVectors>),
    /// gblinear. `weights` is (columns + 1) × outputs, the biases last. The ensemble is empty.
    Linear { weights: Vec<f32>, rounds: usize },
}

/// The vector forms of a tree's `Node::value` and `Node::base_weight`: nodes × outputs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeVectors {
    pub values: Vec<f32>,
    pub base_weights: Vec<f32>,
}

/// What XGBoost's file said that scoring does not need, kept so that saving gives it back.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Carried {
    /// All but our own.
    pub attributes: Vec<(String, String)>,
    /// By ascending column, XGBoost's code for the type of its category names, where the names
    /// alone would suggest another. It refuses a data frame whose categories differ in type.
    pub name_types: Vec<(usize, u8)>,
    /// Under `lambdarank_unbiased`, XGBoost's `ti+` and `tj-` for each place in a query.
    pub position_bias: Vec<[f32; 2]>,
}

impl Carried {
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == key).map(|(_, text)| &**text)
    }
}

/// A margin is the intercept plus, in order and in f32, each tree's leaf times its weight.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "train", derive(serde::Serialize, serde::Deserialize))]
pub struct Ensemble {
    pub trees: Vec<Tree>,
    /// The output that each tree adds to.
    pub tree_outputs: Vec<u32>,
    /// DART's factor for each tree; empty for other boosters.
    pub tree_weights: Vec<f32>,
    /// How many trees there are after each round.
    pub round_ends: Vec<u32>,
    /// XGBoost's `num_parallel_tree`.
    pub parallel_trees: usize,
}

impl Model {
    /// The user's columns. Without a preparation, they are the trees' too.
    pub fn input(&self) -> &Schema {
        self.preparation.as_ref().map_or(&self.schema, |preparation| &preparation.input)
    }

    pub fn outputs(&self) -> usize {
        self.base_score.len()
    }

    pub fn rounds(&self) -> usize {
        match self.booster {
            Booster::Linear { rounds, .. } => rounds,
            _ => self.ensemble.rounds(),
        }
    }

    /// The intercept of each output as a margin.
    pub fn base_margins(&self) -> Vec<f32> {
        let margins = self.objective.base_margins(&self.base_score);
        match self.booster {
            // XGBoost gives every output of a linear model the first intercept.
            Booster::Linear { .. } => vec![margins[0]; margins.len()],
            _ => margins,
        }
    }

    /// The outputs that a tree adds to.
    pub(crate) fn outputs_of(&self, tree: usize) -> Range<usize> {
        let own = self.ensemble.tree_outputs[tree] as usize;
        if let Booster::VectorLeaves(_) = self.booster { 0..self.outputs() } else { own..own + 1 }
    }

    /// What each node of a tree, as a leaf, adds to one of [`Self::outputs_of`].
    pub(crate) fn node_values(&self, tree: usize, output: usize) -> Vec<f32> {
        let (nodes, weight) = (&self.ensemble.trees[tree].nodes, self.ensemble.tree_weight(tree));
        let value = |node: usize| match &self.booster {
            Booster::VectorLeaves(vectors) => vectors[tree].values[node * self.outputs() + output],
            _ => nodes[node].value,
        };
        (0..nodes.len()).map(|node| value(node) * weight).collect()
    }

    /// How many of the first rounds to score with, given the caller's wish.
    pub fn checked_rounds(&self, rounds: Option<usize>) -> Result<usize> {
        let (all, name) = (self.rounds(), Setting::Rounds);
        match rounds.filter(|&rounds| rounds != all) {
            None => Ok(all),
            Some(rounds) if rounds > all => {
                bail!(
                    InvalidOption,
                    "{name} must be from 0 to {all} for this model, but is {rounds}."
                )
            }
            Some(_) if matches!(self.booster, Booster::Linear { .. }) => {
                bail!(
                    InvalidOption,
                    "{name} cannot be used: a linear model keeps only its last round."
                )
            }
            Some(rounds) if rounds < self.mixed_rounds => bail!(
                InvalidOption,
                "{name} cannot be {rounds}: the first {} rounds are a mix of boosters, and only whole do they predict. For a smaller model, give {} a {}.",
                self.mixed_rounds,
                Setting::AutoTrain,
                Setting::MaxModelBytes
            ),
            Some(rounds) => Ok(rounds),
        }
    }

    /// Keeps the first `rounds` rounds of trees.
    pub fn truncate(&mut self, rounds: usize) {
        if rounds < self.rounds() {
            (self.report, self.intervals) = (None, None);
        }
        self.ensemble.truncate(rounds);
        if let Booster::VectorLeaves(vectors) = &mut self.booster {
            vectors.truncate(self.ensemble.trees.len());
        }
    }

    /// Readies the model to be continued, refreshed or pruned, or says why it cannot be.
    pub fn into_trainable(mut self) -> Result<Self> {
        let has_link = matches!(self.objective, ObjectiveSpec::Foreign { .. });
        if let Some(Origin { library, objective }) = &self.origin
            && (has_link || self.preparation.is_some())
        {
            let part = if has_link { objective } else { "categories" };
            let library = library.name();
            bail!(
                Unsupported,
                "Only {library} can train this model further, because of its {part}."
            );
        }
        if self.preparation.is_some() {
            bail!(
                Unsupported,
                "This model's derived columns were learned from its training labels, so it cannot be trained further. Run {} again on all the rows.",
                Setting::AutoTrain
            );
        }
        // They would describe the run before this one.
        self.carried.attributes.retain(|(key, _)| !key.starts_with("best_"));
        (self.report, self.intervals) = (None, None);
        Ok(self)
    }
}

impl Ensemble {
    pub fn rounds(&self) -> usize {
        self.round_ends.len()
    }

    /// The number of trees in the first `rounds` rounds.
    pub fn trees_in(&self, rounds: usize) -> usize {
        rounds.checked_sub(1).map_or(0, |last| self.round_ends[last] as usize)
    }

    pub fn tree_weight(&self, tree: usize) -> f32 {
        self.tree_weights.get(tree).copied().unwrap_or(1.0)
    }

    pub fn truncate(&mut self, rounds: usize) {
        let trees = self.trees_in(rounds);
        self.trees.truncate(trees);
        self.tree_outputs.truncate(trees);
        self.tree_weights.truncate(trees);
        self.round_ends.truncate(rounds);
    }
}
