//! What the caller says of a file, and what the reading expects of it.

use serde::Deserialize;

use crate::table::text::Convention::{self, American, European};

/// What is not given is detected, except that no `quote` means none.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CsvOptions {
    pub delimiter: Option<char>,
    pub quote: Option<char>,
    pub header: Option<bool>,
    pub names: Option<Vec<String>>,
    pub skip_lines: Option<u32>,
    /// A label of the Encoding Standard.
    pub encoding: Option<String>,
    /// The encoding that a server claims, which the bytes may overrule.
    pub charset: Option<String>,
    pub decimal: Option<char>,
    /// `dmy` or `mdy`.
    pub date_order: Option<String>,
}

impl CsvOptions {
    pub fn decimal(&self) -> Option<Convention> {
        self.decimal.map(|mark| if mark == ',' { European } else { American })
    }

    pub fn date_order(&self) -> Option<Convention> {
        self.date_order.as_ref().map(|order| if order == "dmy" { European } else { American })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Expected {
    /// Columns that the options or the model name. They help to find the header.
    pub names: Vec<String>,
    /// In scoring, where outputs must line up with the file, empty and overlong rows stay.
    pub keeps_empty_rows: bool,
    /// Refuse what would otherwise be mended.
    pub is_strict: bool,
}
