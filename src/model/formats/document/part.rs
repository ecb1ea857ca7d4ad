//! Fills types that derive `Deserialize` from JSON, which serde_json checks and cuts into parts.
//!
//! `serde_json::from_str` would copy its scanner into the code of every type, and needs a second
//! parser of floats to read them exactly. Those were a tenth of the predict download.

use std::fmt;
use std::str::FromStr;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, Error as _, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};
use serde_json::value::RawValue;
use serde_json::{Error, Result};

use super::MAX_NESTING;

pub fn from_str<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    let text = serde_json::from_str::<&RawValue>(json)?.get();
    T::deserialize(&Part { key: "it", text, depth: 0 })
}

/// One well-formed value. Asked for bytes, it gives its own text.
struct Part<'a> {
    /// Of the nearest member, in its quotes.
    key: &'a str,
    text: &'a str,
    depth: usize,
}

/// All types share this code, so none of it is inlined.
impl<'a> Part<'a> {
    #[inline(never)]
    fn is_not(&self, expected: &str) -> Error {
        Error::custom(format_args!("{} is not {expected}", self.key))
    }

    #[inline(never)]
    fn parse<T: FromStr>(&self, expected: &str) -> Result<T> {
        self.text.parse().map_err(|_| self.is_not(expected))
    }

    #[inline(never)]
    fn finite<T: FromStr + Copy + Into<f64>>(&self) -> Result<T> {
        let number = self.text.parse().ok().filter(|&number: &T| number.into().is_finite());
        number.ok_or_else(|| self.is_not("a finite number"))
    }

    #[inline(never)]
    fn string(&self) -> Result<String> {
        serde_json::from_str(self.text).map_err(|_| self.is_not("text"))
    }

    #[inline(never)]
    fn items(&self) -> Result<Children<'a>> {
        let items: Vec<&RawValue> =
            serde_json::from_str(self.text).map_err(|_| self.is_not("a list"))?;
        self.children(items.iter().map(|item| (self.key, item.get())).collect())
    }

    #[inline(never)]
    fn members(&self) -> Result<Children<'a>> {
        let members = serde_json::Deserializer::from_str(self.text).deserialize_map(Members);
        self.children(members.map_err(|_| self.is_not("an object"))?)
    }

    /// A variant is an object of one member, or a bare name if it holds nothing.
    #[inline(never)]
    fn variant(&self) -> Result<Children<'a>> {
        match self.text.starts_with('"') {
            true => self.children(vec![(self.text, "null")]),
            false => self.members(),
        }
    }

    fn children(&self, rest: Vec<(&'a str, &'a str)>) -> Result<Children<'a>> {
        if self.depth == MAX_NESTING {
            return Err(Error::custom("it is nested too deeply"));
        }
        Ok(Children { rest: rest.into_iter(), current: Self { depth: self.depth + 1, ..*self } })
    }
}

/// Cuts an object into the texts of its keys and values.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(&'a str, &'a str)>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> std::result::Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            members.push((key.get(), value.get()));
        }
        Ok(members)
    }
}

/// The items of a list, or the members of an object.
struct Children<'a> {
    rest: std::vec::IntoIter<(&'a str, &'a str)>,
    current: Part<'a>,
}

impl<'a> Children<'a> {
    #[inline(never)]
    fn next(&mut self) -> Option<&Part<'a>> {
        (self.current.key, self.current.text) = self.rest.next()?;
        Some(&self.current)
    }

    #[inline(never)]
    fn next_name(&mut self) -> Option<Result<String>> {
        self.next().map(|part| Part { text: part.key, ..*part }.string())
    }
}

impl<'a> SeqAccess<'a> for Children<'a> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.next().map(|part| seed.deserialize(part)).transpose()
    }
}

impl<'a> MapAccess<'a> for Children<'a> {
    type Error = Error;

    #[inline(never)]
    fn next_key_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.next_name().map(|name| seed.deserialize(name?.into_deserializer())).transpose()
    }

    fn next_value_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<T::Value> {
        seed.deserialize(&self.current)
    }
}

/// Writes methods of `Deserializer`, each from its further arguments and its body.
macro_rules! methods {
    ($part:ident, $visitor:ident; $($($name:ident $arguments:tt)|+ => $body:expr;)*) => {
        $($(methods!($part, $visitor, $name $arguments, $body);)+)*
    };
    ($part:ident, $visitor:ident, $name:ident($($argument:ty),*), $body:expr) => {
        #[inline(never)]
        fn $name<V: Visitor<'a>>($part, $(_: $argument,)* $visitor: V) -> Result<V::Value> {
            $body
        }
    };
}

impl<'a> Deserializer<'a> for &Part<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.text.as_bytes()[0] {
            b'{' => self.deserialize_map(visitor),
            b'[' => self.deserialize_seq(visitor),
            b'"' => self.deserialize_string(visitor),
            b't' | b'f' => self.deserialize_bool(visitor),
            b'n' => visitor.visit_unit(),
            _ => match self.text.parse() {
                Ok(integer) => visitor.visit_i64(integer),
                Err(_) => self.deserialize_f64(visitor),
            },
        }
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, length: usize, visitor: V) -> Result<V::Value> {
        match self.items()? {
            items if items.rest.len() == length => visitor.visit_seq(items),
            _ => Err(self.is_not("a list of the right length")),
        }
    }

    // Each calls one method of the visitor, so that no code is made for the others.
    methods! { self, visitor;
        deserialize_bool() => visitor.visit_bool(self.parse("true or false")?);
        deserialize_u32() | deserialize_u64() => visitor.visit_u64(self.parse("a count")?);
        deserialize_f32() => visitor.visit_f32(self.finite()?);
        deserialize_f64() => visitor.visit_f64(self.finite()?);
        deserialize_string() => visitor.visit_string(self.string()?);
        deserialize_bytes() => visitor.visit_borrowed_bytes(self.text.as_bytes());
        deserialize_unit() | deserialize_ignored_any() => visitor.visit_unit();
        deserialize_newtype_struct(&str) => visitor.visit_newtype_struct(self);
        deserialize_seq() => visitor.visit_seq(self.items()?);
        deserialize_map() | deserialize_struct(&str, &[&str]) => visitor.visit_map(self.members()?);
        deserialize_enum(&str, &[&str]) =>
            visitor.visit_enum(MapAccessDeserializer::new(self.variant()?));
        deserialize_option() =>
            if self.text == "null" { visitor.visit_none() } else { visitor.visit_some(self) };
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>> i8 i16 i32 i64 u8 u16 char str byte_buf unit_struct tuple_struct identifier
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    enum Shape {
        Dot,
        Ring(f32),
        Box { sides: [u32; 2], name: Option<String> },
    }

    #[test]
    fn agrees_with_serde_json() {
        let json = r#" [ "Dot", {"Ring": 7.038531e-26}, {"Ring": 2},
            {"Box": {"n\u0061me": "\"é\"", "other": [{}], "sides": [1, 2]}},
            {"Box": {"sides": [0, 4294967295], "name": null}} ] "#;
        let shapes: Vec<Shape> = from_str(json).unwrap();
        assert_eq!(shapes[1], Shape::Ring(7.038531e-26));
        assert_eq!(shapes[2..], serde_json::from_str::<Vec<Shape>>(json).unwrap()[2..]);
        let any = r#"{"a": [1, -2, 0.5, true, null, "x"], "b": {}}"#;
        let expected: serde_json::Value = serde_json::from_str(any).unwrap();
        assert_eq!(from_str::<serde_json::Value>(any).unwrap(), expected);
    }

    #[test]
    fn a_fault_names_its_member() {
        for (json, fault) in [
            (r#"{"Ring": 1e39}"#, r#""Ring" is not a finite number"#),
            (r#"{"Box": {"sides": 3}}"#, r#""sides" is not a list"#),
            (r#"{"Box": {"sides": [1, -1]}}"#, r#""sides" is not a count"#),
            (r#"{"Box": {"sides": [1, 2, 3]}}"#, "the right length"),
            (r#"{"Box": {}}"#, "missing field `sides`"),
            (r#""Ring""#, r#""Ring" is not a finite number"#),
            ("{}", "expected enum"),
        ] {
            let found = from_str::<Shape>(json).unwrap_err().to_string();
            assert!(found.contains(fault), "{found}");
        }
        let deep = "[".repeat(10_000) + &"]".repeat(10_000);
        assert!(from_str::<serde_json::Value>(&deep).is_err());
    }
}
