//! XGBoost's dialect of JSON, through serde_json. What is written is strict JSON too.

use std::borrow::Cow;
use std::{fmt, io};

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::ser::{CharEscape, CompactFormatter, Formatter};
use serde_json::value::RawValue;

use super::{MAX_NESTING, Number, Value, push};
use crate::error::{Error, Result};
use crate::{error, memory};

const OUT_OF_MEMORY: &str = "memory ran out";

pub fn parse(bytes: &[u8]) -> Result<Value<'static>> {
    let invalid = |problem: &dyn fmt::Display| -> Error {
        error!(InvalidModel, "The model file is not valid JSON: {problem}.")
    };
    let strict = to_strict(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))?;
    let text = std::str::from_utf8(&strict).map_err(|fault| {
        invalid(&format_args!("text is not UTF-8 at byte {}", fault.valid_up_to()))
    })?;
    Nested { depth: 0, is_in_list: false }.read(text).map_err(|fault| match fault {
        _ if fault.is_eof() || text.ends_with(['-', '+', '.', 'e', 'E']) => {
            invalid(&"it is cut short")
        }
        _ if fault.to_string().starts_with(OUT_OF_MEMORY) => super::too_large(),
        _ => invalid(&fault),
    })
}

/// XGBoost writes bare `NaN` and `Infinity`, and does not double a backslash before a "u", as in
/// "C:\users". No JSON parser takes all of those, so they are spelled anew, in a copy if there are any.
fn to_strict(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let (mut strict, mut copied) = (Vec::new(), 0);
    let mut append = |part: &[u8]| memory::extend(&mut strict, part);
    let (mut at, mut is_in_text) = (0, false);
    while let Some(gap) =
        bytes[at..].iter().position(|byte| matches!(byte, b'"' | b'\\' | b'N' | b'I'))
    {
        at += gap;
        let (length, replacement) = match (&bytes[at..], is_in_text) {
            ([b'"', ..], _) => {
                is_in_text = !is_in_text;
                (1, None)
            }
            ([b'\\', b'u', ..], true) => {
                escape_length(&bytes[at..]).map_or((1, Some("\\\\")), |length| (length, None))
            }
            ([b'\\', _, ..], true) => (2, None),
            (rest, false) if rest.starts_with(b"NaN") => (3, Some("null")),
            (rest, false) if rest.starts_with(b"Infinity") => (8, Some("1e999")),
            _ => (1, None),
        };
        if let Some(replacement) = replacement {
            append(&bytes[copied..at])?;
            append(replacement.as_bytes())?;
            copied = at + length;
        }
        at += length;
    }
    if copied == 0 {
        return Ok(bytes.into());
    }
    append(&bytes[copied..])?;
    Ok(strict.into())
}

/// JSON that was held in a string of XGBoost's. Since XGBoost does not double the backslash of a
/// `\u0001`, reading that string gave the control character itself.
pub fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\t' | '\n' | '\r' | ' '.. => escaped.push(character),
            _ => escaped.push_str(&format!("\\u{:04x}", u32::from(character))),
        }
    }
    escaped
}

/// The length of the `\uXXXX`, or the surrogate pair of them, that `bytes` begins with.
fn escape_length(bytes: &[u8]) -> Option<usize> {
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
    };
    match (unit(0)?, unit(6)) {
        (0xd800..0xdc00, Some(0xdc00..0xe000)) => Some(12),
        (0xd800..0xe000, _) => None,
        _ => Some(6),
    }
}

/// Reads a value that lies `depth` containers deep.
#[derive(Clone, Copy)]
struct Nested {
    depth: usize,
    /// Within a list, where the trees are, each value is taken as text first.
    is_in_list: bool,
}

impl Nested {
    fn read(self, text: &str) -> serde_json::Result<Value<'static>> {
        let mut input = serde_json::Deserializer::from_str(text);
        let value = self.deserialize(&mut input)?;
        input.end().map(|()| value)
    }

    /// Reads JSON that serde_json has checked. Numbers are parsed from their text, so that f32 is
    /// rounded once and `1e999` is infinite, and a list of them needs no more than its commas.
    fn read_checked(self, text: &str) -> serde_json::Result<Value<'static>> {
        let is_flat = |list: &&str| !list.bytes().any(|byte| matches!(byte, b'"' | b'[' | b'{'));
        if let Some(list) = text.strip_prefix('[').filter(is_flat) {
            let words = list.trim_end_matches(']').trim_ascii().split_terminator(',');
            return collect(words.map(|word| self.deeper().read_checked(word.trim_ascii())));
        }
        let number = (text.parse().ok().map(Value::Integer))
            .or_else(|| text.parse::<f32>().ok().map(Value::Float));
        number.map_or_else(|| self.read(text), Ok)
    }

    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

fn collect<E: de::Error>(values: impl Iterator<Item = Parsed<E>>) -> Parsed<E> {
    let mut items = Vec::new();
    for value in values {
        push(&mut items, value?).map_err(|_| E::custom(OUT_OF_MEMORY))?;
    }
    Ok(pack(&items).unwrap_or(Value::List(items)))
}

impl<'de> DeserializeSeed<'de> for Nested {
    type Value = Value<'static>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Parsed<D::Error> {
        if self.depth > MAX_NESTING {
            return Err(de::Error::custom("it is nested too deeply"));
        }
        input.deserialize_any(self)
    }
}

type Parsed<E> = std::result::Result<Value<'static>, E>;

impl<'de> Visitor<'de> for Nested {
    type Value = Value<'static>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Parsed<E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Parsed<E> {
        Ok(Value::Boolean(value))
    }

    fn visit_i64<E>(self, value: i64) -> Parsed<E> {
        Ok(Value::Integer(value))
    }

    fn visit_u64<E>(self, value: u64) -> Parsed<E> {
        Ok(i64::try_from(value).map_or(Value::Float(value as f32), Value::Integer))
    }

    fn visit_f64<E>(self, value: f64) -> Parsed<E> {
        Ok(Value::Float(value as f32))
    }

    fn visit_str<E>(self, text: &str) -> Parsed<E> {
        Ok(Value::text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Parsed<A::Error> {
        let item = Self { is_in_list: true, ..self.deeper() };
        let texts = std::iter::from_fn(|| list.next_element::<&RawValue>().transpose());
        collect(texts.map(|raw| item.read_checked(raw?.get()).map_err(de::Error::custom)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Parsed<A::Error> {
        let mut members = Vec::new();
        while let Some(key) = object.next_key::<String>()? {
            let value = if self.is_in_list {
                let raw: &RawValue = object.next_value()?;
                self.deeper().read_checked(raw.get()).map_err(de::Error::custom)?
            } else {
                object.next_value_seed(self.deeper())?
            };
            push(&mut members, (key.into(), value))
                .map_err(|_| de::Error::custom(OUT_OF_MEMORY))?;
        }
        Ok(Value::Object(members))
    }
}

/// A tree's arrays at four bytes a number, so that a document is about as large as its text.
fn pack(items: &[Value]) -> Option<Value<'static>> {
    let number = if let Value::Float(_) = items.first()? { Number::F32 } else { Number::I32 };
    let mut bytes = memory::with_capacity(4 * items.len()).ok()?;
    for item in items {
        bytes.extend_from_slice(&match (item, number) {
            (Value::Float(value), Number::F32) => value.to_be_bytes(),
            (&Value::Integer(value), Number::I32) => i32::try_from(value).ok()?.to_be_bytes(),
            _ => return None,
        });
    }
    Some(Value::Packed(number, bytes.into()))
}

pub fn to_string(value: &impl Serialize) -> String {
    let mut out = serde_json::Serializer::with_formatter(Vec::new(), FewEscapes);
    value.serialize(&mut out).expect("keys are text, and memory takes every write");
    String::from_utf8(out.into_inner()).expect("serde_json writes UTF-8")
}

/// XGBoost refuses `\b` and `\f`.
struct FewEscapes;

impl Formatter for FewEscapes {
    fn write_char_escape<W>(&mut self, out: &mut W, escape: CharEscape) -> io::Result<()>
    where
        W: ?Sized + io::Write,
    {
        let escape = match escape {
            CharEscape::Backspace => CharEscape::AsciiControl(0x08),
            CharEscape::FormFeed => CharEscape::AsciiControl(0x0c),
            other => other,
        };
        CompactFormatter.write_char_escape(out, escape)
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Value::Null => out.serialize_unit(),
            Value::Boolean(value) => out.serialize_bool(*value),
            Value::Integer(value) => out.serialize_i64(*value),
            Value::Float(value) => Float(*value).serialize(out),
            Value::Text(text) => out.serialize_str(text),
            Value::List(items) => out.collect_seq(items),
            Value::Packed(number, bytes) => {
                out.collect_seq(bytes.chunks_exact(number.size()).map(|it| number.decode(it)))
            }
            Value::Object(members) => out.collect_map(members.iter().map(|(key, it)| (key, it))),
        }
    }
}

/// An f32 that may be infinite. [`super::part`] reads it.
#[derive(Clone, Copy)]
pub struct Float(pub f32);

impl Serialize for Float {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        // These overflow to infinity in XGBoost, JavaScript and Python alike.
        let overflow = match self.0 {
            f32::INFINITY => "1e999",
            f32::NEG_INFINITY => "-1e999",
            // Strict JSON has no NaN, and only a node's statistics can be one.
            value => return out.serialize_f32(if value.is_nan() { 0.0 } else { value }),
        };
        serde_json::from_str::<&RawValue>(overflow).expect("it is a number").serialize(out)
    }
}

impl<'de> Deserialize<'de> for Float {
    fn deserialize<D: Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
        let text = str::from_utf8(<&[u8]>::deserialize(input)?);
        let number = text.ok().and_then(|text| text.parse().ok());
        number.map(Self).ok_or_else(|| de::Error::custom("a number is expected"))
    }
}

#[cfg(test)]
mod tests {
    use super::super::Field;
    use super::*;

    #[test]
    fn numbers_are_read_as_xgboost_writes_them_and_rounded_once() {
        let list = "[NaN, Infinity,-Infinity,1e999,7.038531E-26,\n3 ]";
        let value = parse(list.as_bytes()).unwrap();
        let within = parse(format!("[{list},[ ]]").as_bytes());
        assert_eq!(within, Ok(Value::List(vec![value.clone(), Value::List(Vec::new())])));
        let numbers = Field { key: "", value: &value }.floats().unwrap();
        let rest = [1, 2, 3, 4, 5].map(|at| numbers.float(at));
        assert!(numbers.float(0).is_nan());
        assert_eq!(rest, [f32::INFINITY, f32::NEG_INFINITY, f32::INFINITY, 7.038531e-26, 3.0]);
    }

    #[test]
    fn text_keeps_what_only_looks_like_a_token_or_an_escape() {
        let value = parse(br#"["NaN \" Infinity","C:\users\\u","\u00e9\ud83d\ude00\ud83d"]"#);
        let texts = Field { key: "", value: &value.unwrap() }.texts().unwrap();
        assert_eq!(texts, ["NaN \" Infinity", "C:\\users\\u", "é😀\\ud83d"]);
    }

    #[test]
    fn what_is_written_suits_xgboost_and_strict_parsers() {
        let floats = Value::floats(&[1.0, f32::NEG_INFINITY, f32::NAN]);
        let value = Value::List(vec![floats, Value::text("é\u{8}\u{c}\n")]);
        assert_eq!(to_string(&value), r#"[[1.0,-1e999,0.0],"é\u0008\u000c\n"]"#);
    }
}
