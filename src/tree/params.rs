//! The parameters that shape one tree. Names and defaults are XGBoost's.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrowPolicy {
    Depthwise,
    Lossguide,
    /// One split for each level. XGBoost has no such policy.
    Symmetric,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SamplingMethod {
    Uniform,
    GradientBased,
}

/// Where the exact method sends missing values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultDirection {
    Learn,
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TreeParams {
    pub eta: f32,
    /// 0 is no limit.
    pub max_depth: usize,
    /// 0 is no limit.
    pub max_leaves: usize,
    pub grow_policy: GrowPolicy,
    pub lambda: f32,
    pub alpha: f32,
    pub gamma: f32,
    pub min_child_weight: f32,
    pub max_delta_step: f32,
    pub max_cat_to_onehot: usize,
    pub max_cat_threshold: usize,
    pub subsample: f32,
    pub sampling_method: SamplingMethod,
    pub colsample_bytree: f32,
    pub colsample_bylevel: f32,
    pub colsample_bynode: f32,
    /// The odds of each column in those samples, or empty for equal odds.
    pub feature_weights: Vec<f32>,
    /// -1, 0 or 1 for each column, or empty.
    pub monotone_constraints: Vec<i8>,
    /// Groups of columns that may share a path, or empty for no constraint.
    pub interaction_constraints: Vec<Vec<u32>>,
    pub refresh_leaf: bool,
    pub default_direction: DefaultDirection,
    /// Under the exact method, missing values go left in a column that is at least this full.
    pub opt_dense_col: f32,
    /// How many outputs share each split: all under `multi_output_tree`, and otherwise 1.
    pub outputs_per_tree: usize,
    /// Splits are searched on this many mixes of those outputs, if they are more. 0 is no limit.
    pub max_split_outputs: usize,
    /// A split must gain more than this. Not a parameter: it follows the scale of the labels.
    pub min_gain: f64,
}

impl Default for TreeParams {
    fn default() -> Self {
        Self {
            eta: 0.3,
            max_depth: 6,
            max_leaves: 0,
            grow_policy: GrowPolicy::Depthwise,
            lambda: 1.0,
            alpha: 0.0,
            gamma: 0.0,
            min_child_weight: 1.0,
            max_delta_step: 0.0,
            max_cat_to_onehot: 4,
            max_cat_threshold: 64,
            subsample: 1.0,
            sampling_method: SamplingMethod::Uniform,
            colsample_bytree: 1.0,
            colsample_bylevel: 1.0,
            colsample_bynode: 1.0,
            feature_weights: Vec::new(),
            monotone_constraints: Vec::new(),
            interaction_constraints: Vec::new(),
            refresh_leaf: true,
            default_direction: DefaultDirection::Learn,
            opt_dense_col: 1.0,
            outputs_per_tree: 1,
            max_split_outputs: 0,
            min_gain: f64::from(1e-6f32),
        }
    }
}
