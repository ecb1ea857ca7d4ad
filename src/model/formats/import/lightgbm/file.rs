//! What both of LightGBM's formats hold.

use crate::error::{Error, Result};
use crate::table::Rounding;
use crate::{bail, error};

/// From here on, f32 cannot tell codes apart.
const CODE_LIMIT: u64 = 1 << f32::MANTISSA_DIGITS;

#[derive(Default)]
pub struct File {
    /// A name, and then any settings: `binary sigmoid:1`.
    pub objective: String,
    pub outputs: usize,
    /// It is a random forest.
    pub averages: bool,
    pub features: Vec<Feature>,
    pub trees: Vec<SourceTree>,
    /// The categories of each pandas column that had any, without a word on which column that was.
    pub pandas_categories: Vec<Vec<serde_json::Value>>,
    /// Of training. JSON has none.
    pub parameters: Vec<(String, String)>,
}

pub struct Feature {
    pub name: String,
    pub values: Values,
}

/// What training saw in a feature.
#[derive(Clone, Copy)]
pub enum Values {
    /// Too little to split on.
    Unknown,
    Numbers {
        least: f64,
        most: f64,
    },
    Codes {
        most: f64,
    },
}

#[derive(Default)]
pub struct SourceTree {
    pub splits: Vec<SourceSplit>,
    pub leaves: Vec<Leaf>,
}

pub struct SourceSplit {
    pub column: usize,
    pub rule: Rule,
    pub gain: f32,
    /// Another split, or if negative the leaf `!child`.
    pub children: [i32; 2],
}

pub struct Leaf {
    pub value: f64,
    /// LightGBM's SHAP values go by these, and not by hessians.
    pub rows: f64,
}

/// What goes to the first child.
pub enum Rule {
    AtMost {
        bound: f64,
        missing: Missing,
        default_left: bool,
    },
    /// Ascending, and at least one.
    OneOf(Vec<u32>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    /// NaN is compared as 0.
    AsZero,
    /// Both NaN and 0 go the default way.
    WithZero,
    Apart,
}

impl Rule {
    pub fn at_most(bound: f64, missing: Missing, default_left: bool) -> Result<Self> {
        // All that is near enough to zero is compared as zero, so no bound parts such values.
        let bound = match bound {
            _ if bound.is_nan() => bail!(InvalidModel, "a threshold is not a number"),
            _ if bound.abs() > Rounding::ZERO => bound,
            0.0.. => Rounding::ZERO,
            _ => (-Rounding::ZERO).next_down(),
        };
        Ok(Self::AtMost { bound, missing, default_left })
    }

    pub fn one_of(codes: Vec<u64>) -> Result<Self> {
        match codes.last() {
            Some(&last) if last >= CODE_LIMIT => bail!(
                Unsupported,
                "it has the category code {last}, and codes must be below {CODE_LIMIT}. Number the categories from 0, as pandas does, and train it again"
            ),
            Some(_) if codes.is_sorted_by(|a, b| a < b) => {
                Ok(Self::OneOf(codes.into_iter().map(|code| code as u32).collect()))
            }
            _ => bail!(InvalidModel, "a set of categories is empty or out of order"),
        }
    }
}

pub fn check_version(version: &str) -> Result<()> {
    if !matches!(version, "v2" | "v3" | "v4") {
        bail!(UnsupportedVersion, "its format is \"{version}\", and only v2 to v4 are known");
    }
    Ok(())
}

pub fn linear_trees() -> Error {
    error!(
        Unsupported,
        "it has linear trees, whose leaves XGBoost cannot hold. Train it without linear_tree"
    )
}
