//! CatBoost's JSON export, as it is written. An empty list may be `null`.

use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Deserialize)]
pub struct File<'a> {
    pub features_info: Features,
    /// By a [`Ctr::identifier`].
    #[serde(borrow, default, deserialize_with = "or_empty")]
    pub ctr_data: FxHashMap<String, CtrTable<'a>>,
    #[serde(default)]
    pub model_info: Value,
    pub oblivious_trees: Option<Vec<SymmetricTree>>,
    pub trees: Option<Vec<Node>>,
    pub scale_and_bias: Option<(f64, Option<Numbers>)>,
}

#[derive(Deserialize)]
pub struct Features {
    #[serde(default)]
    pub float_features: Vec<Feature>,
    #[serde(default)]
    pub categorical_features: Vec<Feature>,
    #[serde(default)]
    pub ctrs: Vec<Ctr>,
    /// Only a model that was saved with its `pool` has these.
    #[serde(default, deserialize_with = "or_empty")]
    pub cat_features_hash: Vec<CategoryName>,
    pub text_features: Option<IgnoredAny>,
    pub embedding_features: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Feature {
    #[serde(default)]
    pub feature_id: String,
    /// Among the features of its kind.
    pub feature_index: usize,
    pub flat_feature_index: usize,
    #[serde(default, deserialize_with = "or_empty")]
    pub borders: Vec<f32>,
    #[serde(default)]
    pub has_nans: bool,
    #[serde(default)]
    pub nan_value_treatment: String,
    /// The hashes of the categories that one-hot splits test for.
    #[serde(default, deserialize_with = "or_empty")]
    pub values: Vec<i32>,
}

#[derive(Deserialize)]
pub struct CategoryName {
    pub hash: u32,
    pub value: String,
}

/// A statistic of the training rows that have the same [`Self::elements`].
#[derive(Deserialize)]
pub struct Ctr {
    pub identifier: String,
    pub elements: Vec<Element>,
    pub ctr_type: CtrType,
    pub target_border_idx: usize,
    pub prior_numerator: f32,
    #[serde(rename = "prior_denomerator")]
    pub prior_denominator: f32,
    pub shift: f32,
    pub scale: f32,
    #[serde(deserialize_with = "or_empty")]
    pub borders: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum CtrType {
    Borders,
    Buckets,
    #[serde(rename = "BinarizedTargetMeanValue", alias = "FloatTargetMeanValue")]
    Mean,
    #[serde(alias = "FeatureFreq")]
    Counter,
}

#[derive(PartialEq, Deserialize)]
#[serde(tag = "combination_element")]
pub enum Element {
    #[serde(rename = "cat_feature_value")]
    Category { cat_feature_index: usize },
    #[serde(rename = "float_feature")]
    Above { float_feature_index: usize, border: f32 },
    #[serde(rename = "cat_feature_exact_value")]
    Is { cat_feature_index: usize, value: i32 },
}

#[derive(Deserialize)]
pub struct CtrTable<'a> {
    /// Runs of [`Self::hash_stride`] entries: a key as text, and then its counts.
    #[serde(borrow)]
    pub hash_map: Vec<&'a RawValue>,
    pub hash_stride: usize,
    pub counter_denominator: f64,
}

#[derive(Deserialize)]
pub struct SymmetricTree {
    /// The first decides the lowest bit of a leaf's index.
    #[serde(deserialize_with = "or_empty")]
    pub splits: Vec<SourceSplit>,
    /// Leaves × outputs.
    pub leaf_values: Vec<f64>,
    #[serde(default)]
    pub leaf_weights: Vec<f64>,
}

/// A leaf or a split, of a tree that is not symmetric. The parser limits their nesting.
#[derive(Deserialize)]
pub struct Node {
    pub value: Option<Numbers>,
    #[serde(default)]
    pub weight: f64,
    pub split: Option<SourceSplit>,
    pub left: Option<Box<Node>>,
    pub right: Option<Box<Node>>,
}

#[derive(Deserialize)]
pub struct SourceSplit {
    /// Counts the borders of all float features, then all one-hot values, then the borders of all CTRs.
    pub split_index: usize,
    pub split_type: String,
    pub border: Option<f32>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Numbers {
    One(f64),
    Many(Vec<f64>),
}

impl Numbers {
    pub fn as_slice(&self) -> &[f64] {
        match self {
            Self::One(number) => std::slice::from_ref(number),
            Self::Many(numbers) => numbers,
        }
    }
}

impl Feature {
    pub fn missing_is_above(&self) -> bool {
        self.has_nans && self.nan_value_treatment == "AsTrue"
    }
}

fn or_empty<'a, T: Default + Deserialize<'a>, D: Deserializer<'a>>(
    input: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}
