//! Messages whose advice can be told from the rest, so that a page can offer a control in its place.

use std::fmt::Arguments;

use serde::Serialize;

use crate::setting::Setting;

/// The part of a message that tells a programmer what to set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Advice {
    /// The setting's bare name, as the binding spells it.
    pub option: String,
    pub text: String,
}

impl Advice {
    /// Adds `text` to the end of `message`.
    pub fn append(message: &mut String, setting: Setting, text: Arguments) -> Self {
        let text = std::fmt::format(text);
        message.extend([" ", &text]);
        Self { option: format!("{setting:#}"), text }
    }
}

/// Something that reading mended, assumed or left out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
}

impl Note {
    pub fn new(message: String) -> Self {
        Self { message, column: None, advice: None }
    }

    pub fn about(self, column: &str) -> Self {
        Self { column: Some(column.into()), ..self }
    }

    pub fn advising(mut self, setting: Setting, text: Arguments) -> Self {
        self.advice = Some(Advice::append(&mut self.message, setting, text));
        self
    }
}
