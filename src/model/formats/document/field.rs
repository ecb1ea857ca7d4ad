//! Typed access to a document, with errors that say where the fault is.

use super::Value;
use crate::error;
use crate::error::{Error, Result};

/// A value, and the key that it was found under.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub key: &'a str,
    pub value: &'a Value<'a>,
}

impl<'a> Field<'a> {
    /// `problem` completes a sentence about this field: "is not a list".
    pub fn invalid(self, problem: &str) -> Error {
        match self.key {
            "" => error!(InvalidModel, "The model file {problem}."),
            key => error!(InvalidModel, "The model file is invalid: \"{key}\" {problem}."),
        }
    }

    pub fn members(self) -> Result<impl Iterator<Item = Field<'a>>> {
        match self.value {
            Value::Object(members) => Ok(members.iter().map(|(key, value)| Field { key, value })),
            _ => Err(self.invalid("is not an object")),
        }
    }

    pub fn optional(self, key: &str) -> Option<Self> {
        self.members().ok()?.find(|member| member.key == key)
    }

    pub fn get(self, key: &str) -> Result<Self> {
        self.optional(key).ok_or_else(|| self.invalid(&format!("has no \"{key}\"")))
    }

    pub fn items(self) -> Result<impl ExactSizeIterator<Item = Field<'a>>> {
        match self.value {
            Value::List(items) => Ok(items.iter().map(move |value| Field { key: self.key, value })),
            _ => Err(self.invalid("is not a list")),
        }
    }

    pub fn text(self) -> Result<&'a str> {
        match self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.invalid("is not text")),
        }
    }

    pub fn texts(self) -> Result<Vec<String>> {
        self.items()?.map(|item| item.text().map(String::from)).collect()
    }

    /// A whole number from 0 to `limit`, which XGBoost's parameter blocks hold as text.
    pub fn count(self, limit: usize) -> Result<usize> {
        let count = match self.value {
            Value::Integer(count) => Some(*count),
            Value::Text(text) => text.parse().ok(),
            _ => None,
        };
        match count {
            Some(count) if (0..=limit as i64).contains(&count) => Ok(count as usize),
            Some(count) => Err(self.invalid(&format!("is {count}, outside 0 to {limit}"))),
            None => Err(self.invalid("is not a whole number")),
        }
    }

    pub fn expect_length(self, length: usize, expected: usize) -> Result<()> {
        if length == expected {
            return Ok(());
        }
        Err(self.invalid(&format!("has {length} entries where {expected} are needed")))
    }
}
