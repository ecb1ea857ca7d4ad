//! A list of numbers in a document, read in place whether it is packed or not.

use super::{Field, Value};
use crate::error::{Error, Result};
use crate::memory;

#[derive(Clone, Copy)]
pub struct Numbers<'a>(Field<'a>);

impl<'a> Field<'a> {
    pub fn integers(self) -> Result<Numbers<'a>> {
        self.numbers(false)
    }

    pub fn floats(self) -> Result<Numbers<'a>> {
        self.numbers(true)
    }

    fn numbers(self, allows_floats: bool) -> Result<Numbers<'a>> {
        let fits = |value: &Value| match value {
            Value::Integer(_) | Value::Boolean(_) => true,
            // Null is what `JSON.stringify` makes of NaN.
            Value::Float(_) | Value::Null => allows_floats,
            _ => false,
        };
        match self.value {
            Value::Packed(number, _) if allows_floats || !number.is_float() => Ok(Numbers(self)),
            Value::List(items) if items.iter().all(fits) => Ok(Numbers(self)),
            _ if allows_floats => Err(self.invalid("is not a list of numbers")),
            _ => Err(self.invalid("is not a list of whole numbers")),
        }
    }
}

impl Numbers<'_> {
    /// Reads as 0 at any index.
    pub const ZEROS: Self = Self(Field { key: "", value: &Value::Null });

    pub fn len(self) -> usize {
        match self.0.value {
            Value::Packed(number, bytes) => bytes.len() / number.size(),
            Value::List(items) => items.len(),
            _ => 0,
        }
    }

    pub fn of_length(self, expected: usize) -> Result<Self> {
        self.0.expect_length(self.len(), expected).map(|()| self)
    }

    /// `problem` completes a sentence about one entry.
    pub fn invalid(self, at: usize, problem: &str) -> Error {
        self.0.invalid(&format!("has an entry at {at} that {problem}"))
    }

    pub fn integer(self, at: usize) -> i64 {
        self.get(at).0
    }

    pub fn float(self, at: usize) -> f32 {
        self.get(at).1
    }

    /// An entry that must be an index below `limit`.
    pub fn index(self, at: usize, limit: usize) -> Result<usize> {
        let index = self.integer(at);
        if (0..limit as i64).contains(&index) {
            return Ok(index as usize);
        }
        Err(self.invalid(at, &format!("is {index}, outside 0 to {}", limit as i64 - 1)))
    }

    pub fn finite(self, at: usize) -> Result<f32> {
        let value = self.float(at);
        if value.is_finite() { Ok(value) } else { Err(self.invalid(at, "is not finite")) }
    }

    pub fn to_finite(self) -> Result<Vec<f32>> {
        let mut values = memory::filled(0.0, self.len())?;
        for (at, value) in values.iter_mut().enumerate() {
            *value = self.finite(at)?;
        }
        Ok(values)
    }

    /// An entry as both types.
    fn get(self, at: usize) -> (i64, f32) {
        let both = |value: &Value| match *value {
            Value::Integer(value) => (value, value as f32),
            Value::Boolean(value) => (value.into(), u8::from(value).into()),
            Value::Float(value) => (value as i64, value),
            _ => (0, f32::NAN),
        };
        match self.0.value {
            Value::Packed(number, bytes) => {
                both(&number.decode(&bytes[at * number.size()..][..number.size()]))
            }
            Value::List(items) => both(&items[at]),
            _ => (0, 0.0),
        }
    }
}
