//! The document that a model file holds, in XGBoost's dialects of JSON and UBJSON.

mod field;
pub mod json;
mod numbers;
pub mod part;
pub mod ubjson;
mod unread;

use std::borrow::Cow;

pub use field::Field;
pub use numbers::Numbers;
pub use unread::Unread;

use crate::error;
use crate::error::{Error, Result};

/// Real files nest 9 deep.
const MAX_NESTING: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f32),
    Text(Cow<'a, str>),
    List(Vec<Value<'a>>),
    /// A list of numbers of one type, big-endian, as UBJSON stores it.
    Packed(Number, Cow<'a, [u8]>),
    Object(Vec<(Cow<'a, str>, Value<'a>)>),
}

/// A type of number, by its UBJSON marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Number {
    I8 = b'i',
    U8 = b'U',
    I16 = b'I',
    I32 = b'l',
    I64 = b'L',
    F32 = b'd',
    F64 = b'D',
}

impl Number {
    fn from_marker(marker: u8) -> Option<Self> {
        [Self::I8, Self::U8, Self::I16, Self::I32, Self::I64, Self::F32, Self::F64]
            .into_iter()
            .find(|number| *number as u8 == marker)
    }

    fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    /// `bytes` holds exactly one number.
    fn decode(self, bytes: &[u8]) -> Value<'static> {
        let bits = bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let spare = 64 - 8 * bytes.len();
        match self {
            Self::U8 => Value::Integer(bits as i64),
            Self::F32 => Value::Float(f32::from_bits(bits as u32)),
            Self::F64 => Value::Float(f64::from_bits(bits) as f32),
            _ => Value::Integer((bits << spare) as i64 >> spare),
        }
    }
}

impl<'a> Value<'a> {
    /// Reads either format.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        match bytes {
            [b'{', b'L' | b'l' | b'I' | b'i' | b'U' | b'#', ..] => ubjson::parse(bytes),
            _ => json::parse(bytes),
        }
    }

    pub fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text(text.into())
    }

    pub fn count(count: usize) -> Self {
        Self::Integer(count as i64)
    }

    pub fn integers(number: Number, values: &[i64]) -> Self {
        let mut bytes = Vec::with_capacity(values.len() * number.size());
        for value in values {
            // A copy of no fixed length would be a call into the wasm engine.
            match number.size() {
                1 => bytes.push(*value as u8),
                4 => bytes.extend_from_slice(&(*value as i32).to_be_bytes()),
                size => bytes.extend_from_slice(&value.to_be_bytes()[8 - size..]),
            }
        }
        Self::Packed(number, bytes.into())
    }

    pub fn floats(values: &[f32]) -> Self {
        let bytes: Vec<[u8; 4]> = values.iter().map(|value| value.to_be_bytes()).collect();
        Self::Packed(Number::F32, bytes.into_flattened().into())
    }

    pub fn counts(counts: &[u32]) -> Self {
        Self::List(counts.iter().map(|&count| Self::Integer(count.into())).collect())
    }
}

/// Builds a [`Value::Object`].
#[derive(Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Value<'a>)>);

impl<'a> Object<'a> {
    pub fn put(&mut self, key: &'a str, value: Value<'a>) -> &mut Self {
        self.0.push((key.into(), value));
        self
    }

    pub fn done(&mut self) -> Value<'a> {
        Value::Object(std::mem::take(&mut self.0))
    }
}

/// Appends to a list whose length a file decides.
fn push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    list.try_reserve(1).map_err(|_| too_large())?;
    list.push(item);
    Ok(())
}

fn too_large() -> Error {
    error!(OutOfMemory, "The model file is too large to read.")
}
