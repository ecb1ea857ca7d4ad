//! What the columns and labels of a data set or model mean.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::text::Convention;
use super::{Foreign, Hashes};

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
    pub markers: Markers,
    /// Ascending: the whole numbers among the labels that f32 rounds, so that classes come back as
    /// written, and labels that it merges.
    pub exact_labels: Vec<f64>,
}

impl Schema {
    /// The name of the first column that holds categories.
    pub fn first_with_categories(&self) -> Option<&str> {
        let column = self.columns.iter().find(|column| !column.categories.is_empty())?;
        Some(&column.name)
    }

    /// Whether some column has a [`Column::prepared_name`] that is not its own.
    pub fn renames(&self) -> bool {
        self.columns.iter().any(|column| column.offset != 0.0 || column.zero_is_missing())
    }

    /// One warning for them all, since a sparse matrix may have thousands.
    #[cfg(feature = "train")]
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
    /// How training's text wrote it, where that is not plain: a decimal comma, or a date's order.
    pub convention: Option<Convention>,
    pub spelling: Spelling,
    /// What `prepare` takes off each value before it is rounded to f32.
    pub offset: f64,
    /// Absent in another library's model, and in format version 1.
    pub profile: Option<Profile>,
    pub foreign: Option<Arc<Foreign>>,
}

impl Column {
    pub fn hashes(&self) -> Option<&Hashes> {
        if let Foreign::Hashed(hashes) = self.foreign.as_deref()? { Some(hashes) } else { None }
    }

    pub fn zero_is_missing(&self) -> bool {
        matches!(self.foreign.as_deref(), Some(Foreign::Rounded(it)) if it.zero_is_missing)
    }

    /// Its name in a model file. Where values change it is another, so that XGBoost refuses raw rows.
    pub fn prepared_name(&self) -> Cow<'_, str> {
        match self.offset {
            0.0 if self.zero_is_missing() => format!("nonzero({})", self.name).into(),
            0.0 => self.name.as_str().into(),
            offset => {
                format!("{} {} {}", self.name, if offset > 0.0 { '-' } else { '+' }, offset.abs())
                    .into()
            }
        }
    }
}

/// What a whole column shows about its cells, and no one of them could.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    #[default]
    Usual,
    /// Dates such as `23-11-28` start with the year.
    YearFirst,
    /// Times such as `59:30` start with the minutes.
    MinutesFirst,
    /// Some numbers are percentages.
    Percent,
    /// Numbers are in this unit of measure, whether or not they say so.
    Unit(String),
}

impl Spelling {
    /// From the parts that files keep.
    pub fn of(is_year_first: bool, is_minutes_first: bool, unit: Option<String>) -> Self {
        match unit {
            _ if is_year_first => Self::YearFirst,
            _ if is_minutes_first => Self::MinutesFirst,
            Some(unit) if unit == "%" => Self::Percent,
            Some(unit) => Self::Unit(unit),
            None => Self::Usual,
        }
    }

    pub fn unit(&self) -> Option<&str> {
        match self {
            Self::Percent => Some("%"),
            Self::Unit(unit) => Some(unit),
            _ => None,
        }
    }
}

/// What training saw in a column, by which later rows are checked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The share of rows without a value.
    pub missing: f32,
    /// As the trees see them, and finite.
    pub least: f32,
    pub most: f32,
}

impl Profile {
    /// Of a model that has learned from both.
    pub fn joined(self, other: Self) -> Self {
        Self {
            missing: self.missing.max(other.missing),
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }
}

/// Words and numbers that the user declared to mean "missing".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Markers {
    pub everywhere: Vec<String>,
    #[serde(rename = "byColumn")]
    pub by_column: Vec<(String, Vec<String>)>,
}

impl Markers {
    pub fn is_empty(&self) -> bool {
        self.everywhere.is_empty() && self.by_column.is_empty()
    }
}

/// The columns that held the other targets; none for a role that came as values, or not at all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RoleNames {
    /// The lower bound's and the upper bound's.
    pub bounds: Vec<String>,
    pub base_margins: Vec<String>,
    /// One at most.
    pub group: Vec<String>,
    /// One at most.
    pub weight: Vec<String>,
    /// The unit of measure of a lone label.
    pub label_unit: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ColumnType {
    #[default]
    Number,
    Category,
    Boolean,
    Date,
    /// A time of day or a duration, in milliseconds.
    Time,
    /// Free text, which only preparation can learn from.
    Text,
}

impl ColumnType {
    /// As users and model files spell it.
    pub fn name(self) -> &'static str {
        ["number", "category", "boolean", "date", "time", "text"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Number, Self::Category, Self::Boolean, Self::Date, Self::Time, Self::Text];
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
