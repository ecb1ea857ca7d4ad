//! One way to derive columns from a row.

use chrono::{DateTime, Datelike};
use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use super::statistics::{Statistics, key_of};
use super::words::WordScores;
use crate::table::{Schema, TypedRows, normal};

const HOUR_MS: f64 = 3_600_000.0;
const DAY_MS: f64 = 24.0 * HOUR_MS;

/// A `column` is one of the input's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Step {
    /// The column itself, less any offset.
    Copy {
        column: usize,
    },
    DatePart {
        column: usize,
        part: DatePart,
    },
    /// The days from the second date to the first.
    Gap {
        columns: [usize; 2],
    },
    /// 1 for one category, and 0 for the others.
    Is {
        column: usize,
        code: u32,
    },
    Statistics {
        columns: Vec<usize>,
        statistics: Statistics,
    },
    /// In characters.
    Length {
        column: usize,
    },
    Words {
        column: usize,
        scores: WordScores,
    },
    Lookup {
        columns: Vec<usize>,
        lookup: Lookup,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DatePart {
    /// With its fraction, in UTC.
    Hour,
    /// From 0 for Monday.
    Weekday,
    DayOfMonth,
    DayOfYear,
}

impl DatePart {
    pub fn of(self, milliseconds: f64) -> Option<f32> {
        let date = DateTime::from_timestamp_millis(milliseconds as i64)
            .filter(|_| milliseconds.is_finite())?
            .date_naive();
        Some(match self {
            Self::Hour => (milliseconds.rem_euclid(DAY_MS) / HOUR_MS) as f32,
            Self::Weekday => date.weekday().num_days_from_monday() as f32,
            Self::DayOfMonth => date.day() as f32,
            // Counted as in a leap year, so that a holiday has one number.
            Self::DayOfYear => {
                (date.ordinal() + u32::from(date.month() > 2 && !date.leap_year())) as f32
            }
        })
    }
}

impl Step {
    /// The input columns that it reads.
    pub fn sources(&self) -> &[usize] {
        match self {
            Self::Gap { columns } => columns,
            Self::Statistics { columns, .. } | Self::Lookup { columns, .. } => columns,
            Self::Copy { column }
            | Self::DatePart { column, .. }
            | Self::Is { column, .. }
            | Self::Length { column }
            | Self::Words { column, .. } => std::slice::from_ref(column),
        }
    }

    /// Whether it holds what it learned from the labels.
    #[cfg(feature = "train")]
    pub fn learns(&self) -> bool {
        matches!(self, Self::Statistics { .. } | Self::Words { .. })
    }

    /// How many columns it gives.
    pub fn width(&self) -> usize {
        match self {
            Self::Statistics { statistics, .. } => statistics.unseen.len(),
            Self::Words { scores, .. } => scores.intercepts.len(),
            Self::Lookup { lookup, .. } => lookup.unseen.len(),
            _ => 1,
        }
    }

    /// One for each of its columns.
    pub(super) fn names(&self, input: &Schema) -> Vec<String> {
        let sources: Vec<&str> =
            self.sources().iter().map(|&at| &*input.columns[at].name).collect();
        let of = sources.join(", ");
        match self {
            Self::Copy { column } => vec![input.columns[*column].prepared_name().into()],
            Self::DatePart { part, .. } => {
                vec![format!(
                    "{}({of})",
                    ["hour", "weekday", "day of month", "day of year"][*part as usize]
                )]
            }
            Self::Gap { .. } => vec![format!("days between({of})")],
            Self::Is { column, code } => {
                vec![format!("{of} is {}", input.columns[*column].categories[*code as usize])]
            }
            Self::Statistics { .. } => [format!("share({of})")]
                .into_iter()
                .chain(numbered("label mean", &of, self.width() - 1))
                .collect(),
            Self::Length { .. } => vec![format!("length({of})")],
            Self::Words { .. } => numbered("text score", &of, self.width()).collect(),
            Self::Lookup { lookup, .. } => numbered(&lookup.name, &of, self.width()).collect(),
        }
    }

    /// Writes its [`Self::width`] values for one row.
    pub fn apply(&self, input: &Schema, typed: &TypedRows, row: usize, out: &mut [f32]) {
        let value = match self {
            Self::Copy { column } => match input.columns[*column].offset {
                0.0 => typed.features.get(row, *column),
                offset => (typed.value(row, *column) - offset) as f32,
            },
            Self::DatePart { column, part } => {
                part.of(typed.value(row, *column)).unwrap_or(f32::NAN)
            }
            Self::Gap { columns: [later, earlier] } => {
                ((typed.value(row, *later) - typed.value(row, *earlier)) / DAY_MS) as f32
            }
            Self::Is { column, code } => match typed.features.get(row, *column) {
                found if found.is_nan() || found < 0.0 => f32::NAN,
                found => (found == *code as f32).into(),
            },
            Self::Length { column } => typed.text(row, *column).chars().count() as f32,
            Self::Statistics { columns, statistics } => {
                return out.copy_from_slice(statistics.record(key_of(
                    &typed.features,
                    row,
                    columns,
                )));
            }
            Self::Words { column, scores } => return scores.score(typed.text(row, *column), out),
            Self::Lookup { lookup, .. } => {
                return out.copy_from_slice(lookup.record(input, typed, row));
            }
        };
        out[0] = normal(value, None);
    }
}

/// `score(x)`, or for several channels `score 0(x)`, `score 1(x)` and so on.
pub(super) fn numbered(what: &str, of: &str, count: usize) -> impl Iterator<Item = String> {
    (0..count).map(move |channel| match count {
        1 => format!("{what}({of})"),
        _ => format!("{what} {channel}({of})"),
    })
}
