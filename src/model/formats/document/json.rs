//! JSON: read as leniently as XGBoost writes it, and written so that strict parsers read it too.

use std::borrow::Cow;

use super::{MAX_NESTING, Value, push};
use crate::error;
use crate::error::{Error, Result};

pub fn parse(bytes: &[u8]) -> Result<Value<'_>> {
    let text = std::str::from_utf8(bytes).map_err(|fault| {
        let at = fault.valid_up_to();
        error!(InvalidModel, "The model file is not valid JSON: text is not UTF-8 at byte {at}.")
    })?;
    let mut reader = Reader { length: text.len(), rest: text };
    reader.skip("\u{feff}");
    let value = reader.value(0)?;
    if !reader.rest.trim_ascii().is_empty() {
        return Err(reader.invalid("more text follows the model"));
    }
    Ok(value)
}

struct Reader<'a> {
    length: usize,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn invalid(&self, problem: &str) -> Error {
        let problem = if self.rest.is_empty() { "it is cut short" } else { problem };
        let at = self.length - self.rest.len();
        error!(InvalidModel, "The model file is not valid JSON: {problem} at byte {at}.")
    }

    /// Passes over white space, and over `token` if that is next.
    fn skip(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.skip(token) { Ok(()) } else { Err(self.invalid(&format!("{token} is expected"))) }
    }

    /// The text before the first byte that `ends` it, which must be at the start of a character.
    fn take_until(&mut self, ends: fn(u8) -> bool) -> &'a str {
        let length = self.rest.bytes().position(ends).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at_checked(length).unwrap_or_default();
        self.rest = rest;
        taken
    }

    fn value(&mut self, depth: usize) -> Result<Value<'a>> {
        if depth > MAX_NESTING {
            Err(self.invalid("it is nested too deeply"))
        } else if self.skip("{") {
            let member = |reader: &mut Self| {
                reader.expect("\"")?;
                let key = reader.text()?;
                reader.expect(":")?;
                Ok((key, reader.value(depth + 1)?))
            };
            self.sequence("}", member).map(Value::Object)
        } else if self.skip("[") {
            self.sequence("]", |reader| reader.value(depth + 1)).map(Value::List)
        } else if self.skip("\"") {
            self.text().map(Value::Text)
        } else {
            self.word()
        }
    }

    fn sequence<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.skip(end) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            push(&mut items, item(self)?)?;
        }
        Ok(items)
    }

    /// A literal or a number, `NaN` and `Infinity` included.
    fn word(&mut self) -> Result<Value<'a>> {
        match self.take_until(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(&byte)) {
            "null" => Ok(Value::Null),
            "true" => Ok(Value::Boolean(true)),
            "false" => Ok(Value::Boolean(false)),
            word => (word.parse().ok().map(Value::Integer))
                .or_else(|| word.parse::<f32>().ok().map(Value::Float))
                .ok_or_else(|| self.invalid("a value is expected")),
        }
    }

    /// The rest of a string whose opening quote was read.
    fn text(&mut self) -> Result<Cow<'a, str>> {
        let is_special = |byte| byte == b'"' || byte == b'\\';
        let mut text = Cow::Borrowed(self.take_until(is_special));
        while self.skip("\\") {
            let escaped = self.escape()?;
            text.to_mut().push(escaped);
            text.to_mut().push_str(self.take_until(is_special));
        }
        self.expect("\"").map(|()| text)
    }

    fn escape(&mut self) -> Result<char> {
        let mut characters = self.rest.chars();
        let escaped = match characters.next() {
            Some(literal @ ('"' | '\\' | '/')) => literal,
            Some('b') => '\u{8}',
            Some('f') => '\u{c}',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            // XGBoost does not double a backslash before a "u", as in "C:\users".
            Some('u') => return Ok(self.code_point().unwrap_or('\\')),
            _ => return Err(self.invalid("an escape is unknown")),
        };
        self.rest = characters.as_str();
        Ok(escaped)
    }

    /// Reads `uXXXX`, or a surrogate pair of them.
    fn code_point(&mut self) -> Option<char> {
        let unit = |prefix: &str, text: &'a str| {
            let (digits, rest) = text.strip_prefix(prefix)?.split_at_checked(4)?;
            let add = |unit, digit: char| Some(unit * 16 + digit.to_digit(16)?);
            Some((digits.chars().try_fold(0, add)?, rest))
        };
        let (mut code, mut rest) = unit("u", self.rest)?;
        if let (0xd800..0xdc00, Some((low @ 0xdc00..0xe000, after))) = (code, unit("\\u", rest)) {
            (code, rest) = (0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00), after);
        }
        char::from_u32(code).inspect(|_| self.rest = rest)
    }
}

pub fn to_string(value: &Value) -> String {
    let mut text = String::new();
    write(value, &mut text);
    text
}

fn write(value: &Value, out: &mut String) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Boolean(value) => out.push_str(if *value { "true" } else { "false" }),
        Value::Integer(value) => out.push_str(&value.to_string()),
        Value::Float(value) => write_float(*value, out),
        Value::Text(text) => write_text(text, out),
        Value::List(items) => write_sequence(['[', ']'], items.iter(), out, write),
        Value::Packed(number, bytes) => {
            write_sequence(['[', ']'], bytes.chunks_exact(number.size()), out, |bytes, out| {
                write(&number.decode(bytes), out);
            });
        }
        Value::Object(members) => {
            write_sequence(['{', '}'], members.iter(), out, |(key, value), out| {
                write_text(key, out);
                out.push(':');
                write(value, out);
            });
        }
    }
}

fn write_sequence<T>(
    [open, close]: [char; 2],
    items: impl Iterator<Item = T>,
    out: &mut String,
    write_item: impl Fn(T, &mut String),
) {
    out.push(open);
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push(',');
        }
        write_item(item, out);
    }
    out.push(close);
}

/// Always with a point or an exponent, or XGBoost would take it for an integer.
fn write_float(value: f32, out: &mut String) {
    let mut buffer = ryu::Buffer::new();
    out.push_str(match value {
        // These overflow to infinity in XGBoost, JavaScript and Python alike.
        f32::INFINITY => "1e999",
        f32::NEG_INFINITY => "-1e999",
        _ => buffer.format(value),
    });
}

/// XGBoost decodes no `\u` escape, so all that JSON allows is written as it is.
fn write_text(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\0'..' ' => out.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => out.push(character),
        }
    }
    out.push('"');
}
