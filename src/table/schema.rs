//! What the columns and labels of a data set or model mean.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// The features, in the order of a [`super::Matrix`].
    pub columns: Vec<Column>,
    /// False where columns are known by position alone, and their names are `f0`, `f1`, ….
    pub named: bool,
    /// The columns that held the labels; empty if labels came as values, or not at all.
    pub label_names: Vec<String>,
    pub label_type: LabelType,
    pub roles: RoleNames,
    /// A number that stands for a missing value in the features.
    pub missing: Option<f32>,
}

#[cfg(feature = "train")]
impl Schema {
    /// One warning for them all, since a sparse matrix may have thousands.
    pub fn empty_columns_warning(&self) -> Option<String> {
        let mut empty = self.columns.iter().filter(|column| column.is_empty);
        let first = super::quote(&empty.next()?.name);
        Some(match empty.count() {
            0 => format!("Column {first} has no values, so nothing is learned from it."),
            more => format!(
                "Column {first} and {more} more have no values, so nothing is learned from them."
            ),
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    pub name: String,
    pub kind: ColumnType,
    /// Category names by code. A foreign model's category column may have none: values are codes.
    pub categories: Vec<String>,
    /// It had no value at all, so no tree splits on it and its type binds nobody.
    pub is_empty: bool,
}

/// The columns that held the other targets; none for a role that came as values, or not at all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoleNames {
    /// The lower bound's and the upper bound's.
    pub bounds: Vec<String>,
    pub base_margins: Vec<String>,
    /// One at most.
    pub group: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ColumnType {
    #[default]
    Number,
    Category,
    Boolean,
    Date,
}

impl ColumnType {
    /// As users and model files spell it.
    pub fn name(self) -> &'static str {
        ["number", "category", "boolean", "date"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Number, Self::Category, Self::Boolean, Self::Date];
        all.into_iter().find(|kind| kind.name() == name)
    }
}

/// How to read the numbers in `Targets::labels`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum LabelType {
    /// The labels themselves.
    #[default]
    Number,
    /// 0 for false and 1 for true.
    Boolean,
    /// Indices into these names, which are in order of first appearance.
    Text(Vec<String>),
}

/// One of a classifier's labels, as the user wrote it.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Class {
    Boolean(bool),
    Number(f64),
    Text(String),
}
