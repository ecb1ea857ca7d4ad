//! What the training rows of a category, or of a pair of categories, had as their labels.

use serde::{Deserialize, Serialize};

use crate::table::packed;
use crate::table::{Matrix, UNKNOWN};

/// A record is a key's share of all rows, and then its smoothed mean of each label channel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    /// Ascending.
    #[serde(with = "packed")]
    pub keys: Vec<u32>,
    #[serde(with = "packed")]
    pub records: Vec<f32>,
    /// The record of any other key.
    pub unseen: Vec<f32>,
}

impl Statistics {
    pub fn record(&self, key: Option<u32>) -> &[f32] {
        let width = self.unseen.len();
        match key.and_then(|key| self.keys.binary_search(&key).ok()) {
            Some(at) => &self.records[at * width..][..width],
            None => &self.unseen,
        }
    }
}

/// A row's key in these columns, of which missing is one more value; `None` with an unknown one.
pub fn key_of(matrix: &Matrix, row: usize, columns: &[usize]) -> Option<u32> {
    // A large odd factor spreads the first code over all bits, so that pairs seldom meet.
    const SPREAD: u32 = 0x9e37_79b1;
    columns.iter().try_fold(0u32, |key, &column| {
        let value = matrix.get(row, column);
        let code = if value.is_nan() { 0 } else { (value as u32).wrapping_add(1) };
        (f64::from(value) != UNKNOWN).then(|| key.wrapping_mul(SPREAD).wrapping_add(code))
    })
}
