//! XGBoost's `params`: [`Given`] by the user, [`Checked`] before any data is read, and resolved
//! against the data into [`Params`].

mod constraints;
mod given;
mod linear;
#[cfg(test)]
mod listings;
mod remembered;
mod resolve;
mod rule;
mod table;
#[cfg(test)]
mod tests;
mod updaters;
mod value;

pub use given::{Checked, Given};
pub use linear::{FeatureSelector, LinearParams};
pub use remembered::{IN_HESSIANS, Remembered};
pub use table::MAX_CLASSES;
pub use value::Value;

use crate::metric::Metric;
use crate::objective::ObjectiveSpec;
use crate::tree::TreeParams;

#[derive(Clone, Debug, PartialEq)]
pub struct Params {
    pub tree: TreeParams,
    pub objective: ObjectiveSpec,
    /// Empty only under `disable_default_eval_metric`.
    pub metrics: Vec<Metric>,
    pub booster: BoosterKind,
    /// In XGBoost's spelling. The first grows trees, unless the process type is `Update`. Empty for
    /// a linear model.
    pub updaters: Vec<String>,
    pub process_type: ProcessType,
    pub num_parallel_tree: usize,
    /// One to an output, in the form that a model stores; `None` asks for an estimate.
    pub base_score: Option<Vec<f32>>,
    pub seed: u64,
    pub max_bin: Option<usize>,
    /// Settings that were given and have no effect.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoosterKind {
    GbTree,
    Dart(Dart),
    Linear(LinearParams),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dart {
    pub rate_drop: f32,
    pub skip_drop: f32,
    pub one_drop: bool,
    pub sample_type: SampleType,
    pub normalize_type: NormalizeType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleType {
    Uniform,
    Weighted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NormalizeType {
    Tree,
    Forest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessType {
    Default,
    Update,
}
