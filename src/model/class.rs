//! A class in files, options and reports: a bare string, number or boolean.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde::{Serialize, Serializer};

use crate::table::Class;

impl Serialize for Class {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Boolean(value) => out.serialize_bool(value),
            Self::Text(ref text) => out.serialize_str(text),
            // So that Python reads an int.
            Self::Number(number) if f64::from(number as i32) == number => {
                out.serialize_i32(number as i32)
            }
            Self::Number(number) => out.serialize_f64(number),
        }
    }
}

impl<'de> Deserialize<'de> for Class {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ClassVisitor)
    }
}

struct ClassVisitor;

impl<'de> Visitor<'de> for ClassVisitor {
    type Value = Class;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a class")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Class, E> {
        Ok(Class::Boolean(value))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Class, E> {
        Ok(Class::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Class, E> {
        Ok(Class::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Class, E> {
        Ok(Class::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Class, E> {
        Ok(Class::Text(text.into()))
    }

    /// Version 1 of our attribute spells a fraction `{"number":"0.5"}`.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Class, A::Error> {
        let entry = map.next_entry::<String, String>()?;
        let number = entry.and_then(|(_, text)| text.parse::<f64>().ok());
        let number = number.filter(|number| number.is_finite());
        number.map(Class::Number).ok_or_else(|| Error::custom("a class holds a bad number"))
    }
}
