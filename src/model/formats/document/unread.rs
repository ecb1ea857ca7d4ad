//! JSON that Rust only keeps, for JavaScript to parse.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Value, json};

/// The text of an object that does not nest without end. [`super::part`] reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct Unread(pub String);

impl Unread {
    #[cfg(not(feature = "train"))]
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Default for Unread {
    fn default() -> Self {
        Self("{}".into())
    }
}

impl Serialize for Unread {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(&self.0).expect("it is JSON").serialize(out)
    }
}

impl<'de> Deserialize<'de> for Unread {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = <&[u8]>::deserialize(input)?;
        match (json::parse(text), str::from_utf8(text)) {
            (Ok(Value::Object(_)), Ok(text)) => Ok(Self(text.into())),
            _ => Err(Error::custom("an object is expected, and not too deep a one")),
        }
    }
}
