//! Columns of another library's model, where that library sees more in a cell than an f32 holds.

use serde::{Deserialize, Serialize};

use super::text::{read_true_or_false, trim};
use super::{Cell, packed};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Foreign {
    Rounded(Rounding),
    Hashed(Hashes),
}

/// LightGBM compares doubles. This rounds each to an f32 on the same side of every threshold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rounding {
    /// Ascending. A value up to a bound becomes an f32 below the threshold of the same index.
    #[serde(with = "packed")]
    pub bounds: Vec<f64>,
    #[serde(with = "packed")]
    pub thresholds: Vec<f32>,
    /// The column's own.
    pub offset: f64,
    pub zero_is_missing: bool,
}

impl Rounding {
    /// LightGBM takes all up to this size for zero.
    pub const ZERO: f64 = 1e-35_f32 as f64;

    pub fn apply(&self, value: f64) -> f32 {
        if self.zero_is_missing && value.abs() <= Self::ZERO {
            return f32::NAN;
        }
        let next = self.bounds.partition_point(|&bound| bound < value);
        let nearest = (value - self.offset) as f32;
        match (self.thresholds.get(next.wrapping_sub(1)), self.thresholds.get(next)) {
            (Some(&below), _) if nearest < below => below,
            (_, Some(&above)) if nearest >= above => above.next_down(),
            _ => nearest,
        }
    }

    /// Whether a value that is an f32 already stays as it is.
    pub fn keeps_singles(&self) -> bool {
        self.offset == 0.0 && !self.zero_is_missing
    }
}

/// CatBoost knows a category by a hash of its text. A known one is read as its index here, and any
/// other as a negative number that holds its hash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hashes {
    /// Ascending.
    #[serde(with = "packed")]
    pub known: Vec<u32>,
    /// Training saw no others.
    pub is_complete: bool,
}

impl Hashes {
    /// The cell's value, and whether it is a category that training is known not to have seen.
    ///
    /// CatBoost takes only strings and integers, so Python had to spell all else. Of the spellings
    /// that it may have chosen, the first that the model knows counts.
    pub fn read(&self, cell: Cell) -> (f64, bool) {
        let (spelling, is_empty) = (cell.spelling(), cell.is_empty());
        let is_text = matches!(cell, Cell::Text(_));
        let text = trim(&spelling);
        let others: &[&str] = match read_true_or_false(text) {
            _ if is_empty => &["", "nan", "None", "<NA>"],
            Some(true) => &["1", "True", "true"],
            Some(false) => &["0", "False", "false"],
            None => &[text],
        };
        let first = hash(if is_text { &spelling } else { others[0] });
        let code = |hash| self.known.binary_search(&hash).ok();
        let found = code(first)
            .or_else(|| others.iter().find_map(|other| code(hash(other))))
            .or_else(|| match text.strip_suffix(".0") {
                Some(whole) => code(hash(whole)),
                None => code(hash(&format!("{text}.0"))),
            });
        match found {
            Some(code) => (code as f64, false),
            None => (-1.0 - f64::from(first), self.is_complete && !is_empty),
        }
    }

    /// The hash that a value of [`Self::read`] stands for.
    pub fn hash_of(&self, value: f64) -> u32 {
        match self.known.get(value as usize) {
            Some(&hash) if value >= 0.0 => hash,
            _ if value.is_nan() => self.hash_of(self.read(Cell::Absent).0),
            _ => (-1.0 - value) as u32,
        }
    }
}

/// The lower half of CityHash64, in its version 1.0.2.
fn hash(text: &str) -> u32 {
    naive_cityhash::cityhash64(text.as_bytes()) as u32
}
