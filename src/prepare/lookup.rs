//! CatBoost's category statistics: a table whose key is a hash of some of a row's cells.

use serde::{Deserialize, Serialize};

use crate::table::{Schema, TypedRows, packed};

/// Odd, so that it has an inverse.
pub const KEY_FACTOR: u64 = 0x4906_ba49_4954_cb65;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lookup {
    /// What its columns are called, before the names of their sources.
    pub name: String,
    pub parts: Vec<KeyPart>,
    /// Ascending.
    #[serde(with = "packed")]
    pub keys: Vec<u64>,
    #[serde(with = "packed")]
    pub records: Vec<f32>,
    /// The record of any other key.
    #[serde(with = "packed")]
    pub unseen: Vec<f32>,
}

/// The hash of a column's category or, with one of the two tests, whether the column passes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyPart {
    pub column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is: Option<u32>,
    /// The bits of an f32, which JSON then holds exactly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub above: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub missing_is_above: bool,
}

impl Lookup {
    pub fn record(&self, input: &Schema, typed: &TypedRows, row: usize) -> &[f32] {
        let key = self.parts.iter().fold(0, |key, part| {
            let value = typed.value(row, part.column);
            let hash = input.columns[part.column].hashes().map_or(0, |it| it.hash_of(value));
            let above = |bits| value as f32 > f32::from_bits(bits);
            let part = match (part.is, part.above) {
                (Some(wanted), _) => (hash == wanted).into(),
                (_, Some(bits)) => (above(bits) || value.is_nan() && part.missing_is_above).into(),
                _ => hash,
            };
            extend_key(key, part)
        });
        let width = self.unseen.len();
        self.keys
            .binary_search(&key)
            .map_or(&self.unseen, |at| &self.records[at * width..][..width])
    }
}

/// A key starts as 0. CatBoost widens each part as a signed number.
pub fn extend_key(key: u64, part: u32) -> u64 {
    KEY_FACTOR.wrapping_mul(key.wrapping_add(KEY_FACTOR.wrapping_mul(part as i32 as u64)))
}
