//! Universal Binary JSON (<https://ubjson.org>), written as XGBoost writes it.

use std::borrow::Cow;

use super::{MAX_NESTING, Number, Value, push};
use crate::error;
use crate::error::{Error, Result};

pub fn parse(bytes: &[u8]) -> Result<Value<'_>> {
    let mut reader = Reader { bytes, at: 0 };
    let value = reader.value(0)?;
    if reader.at < bytes.len() {
        return Err(reader.invalid("more bytes follow the model"));
    }
    Ok(value)
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    fn invalid(&self, problem: &str) -> Error {
        error!(InvalidModel, "The model file is not valid UBJSON: {problem} at byte {}.", self.at)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.at..].get(..length);
        let taken = taken.ok_or_else(|| self.invalid("it is cut short"))?;
        self.at += length;
        Ok(taken)
    }

    fn skip(&mut self, marker: u8) -> bool {
        let found = self.bytes.get(self.at) == Some(&marker);
        self.at += usize::from(found);
        found
    }

    fn number_type(&mut self) -> Result<Number> {
        Number::from_marker(self.take(1)?[0]).ok_or_else(|| self.invalid("a type is unknown"))
    }

    fn number(&mut self) -> Result<Value<'a>> {
        let number = self.number_type()?;
        Ok(number.decode(self.take(number.size())?))
    }

    /// A count of things that each take at least `size` of the remaining bytes.
    fn length(&mut self, size: usize) -> Result<usize> {
        match self.number()? {
            Value::Integer(length @ 0..) => usize::try_from(length)
                .ok()
                .filter(|&length| length <= (self.bytes.len() - self.at) / size)
                .ok_or_else(|| self.invalid("it is cut short, or a length is too large")),
            _ => Err(self.invalid("a length is not a count")),
        }
    }

    fn text(&mut self) -> Result<Cow<'a, str>> {
        let length = self.length(1)?;
        let text = std::str::from_utf8(self.take(length)?);
        text.map(Cow::Borrowed).map_err(|_| self.invalid("text is not UTF-8"))
    }

    fn value(&mut self, depth: usize) -> Result<Value<'a>> {
        if depth > MAX_NESTING {
            return Err(self.invalid("it is nested too deeply"));
        }
        Ok(match self.take(1)?[0] {
            b'Z' => Value::Null,
            b'T' => Value::Boolean(true),
            b'F' => Value::Boolean(false),
            b'C' => Value::Integer(self.take(1)?[0].into()),
            b'S' => Value::Text(self.text()?),
            b'[' if self.skip(b'$') => self.packed()?,
            b'[' => Value::List(self.sequence(b']', |reader| reader.value(depth + 1))?),
            b'{' => Value::Object(
                self.sequence(b'}', |reader| Ok((reader.text()?, reader.value(depth + 1)?)))?,
            ),
            _ => {
                self.at -= 1;
                self.number()?
            }
        })
    }

    fn packed(&mut self) -> Result<Value<'a>> {
        let number = self.number_type()?;
        if self.take(1)? != b"#" {
            return Err(self.invalid("a typed list has no length"));
        }
        let length = self.length(number.size())?;
        Ok(Value::Packed(number, self.take(length * number.size())?.into()))
    }

    /// Items up to a count, if one comes first, or else up to `end`.
    fn sequence<T>(&mut self, end: u8, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let length = if self.skip(b'#') { Some(self.length(1)?) } else { None };
        let mut items = Vec::new();
        while length.map_or_else(|| !self.skip(end), |length| items.len() < length) {
            push(&mut items, item(self)?)?;
        }
        Ok(items)
    }
}

pub fn write(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.push(b'Z'),
        Value::Boolean(value) => out.push(if *value { b'T' } else { b'F' }),
        Value::Integer(value) => {
            let number = match value.unsigned_abs() {
                0..0x7f => Number::I8,
                0x7f..0x7fff => Number::I16,
                0x7fff..0x7fff_ffff => Number::I32,
                _ => Number::I64,
            };
            out.push(number as u8);
            out.extend_from_slice(&value.to_be_bytes()[8 - number.size()..]);
        }
        Value::Float(value) => {
            out.push(Number::F32 as u8);
            out.extend_from_slice(&value.to_be_bytes());
        }
        Value::Text(text) => {
            out.push(b'S');
            write_text(text, out);
        }
        Value::List(items) => {
            out.extend_from_slice(b"[#");
            write_length(items.len(), out);
            items.iter().for_each(|item| write(item, out));
        }
        Value::Packed(number, bytes) => {
            out.extend_from_slice(&[b'[', b'$', *number as u8, b'#']);
            write_length(bytes.len() / number.size(), out);
            out.extend_from_slice(bytes);
        }
        Value::Object(members) => {
            out.push(b'{');
            for (key, value) in members {
                write_text(key, out);
                write(value, out);
            }
            out.push(b'}');
        }
    }
}

/// XGBoost reads no shorter type of length.
fn write_length(length: usize, out: &mut Vec<u8>) {
    out.push(Number::I64 as u8);
    out.extend_from_slice(&(length as u64).to_be_bytes());
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    write_length(text.len(), out);
    out.extend_from_slice(text.as_bytes());
}
