//! What one cell's text means: a number, a date, a time, no value, or the same as another text.

mod calendar_names;
mod clock;
mod column_name;
mod date;
mod keys;
mod measure;
mod missing;
mod number;
mod scanner;
#[cfg(all(test, feature = "train"))]
mod tests;
mod time;
mod unicode;

use std::borrow::Cow;

pub use column_name::{is_id_name, name_key};
pub use date::{is_year_first, read_date, read_known_date, read_year_first_date};
pub use keys::{category_key, loose_key};
pub use measure::{conversion, split_measure};
#[cfg(feature = "train")]
pub use measure::{is_sure_unit, may_be_unit};
pub use missing::{is_missing_word, is_spreadsheet_error};
pub use number::{has_leading_zero, read_bound, read_number};
#[cfg(feature = "train")]
pub use number::{read_plain_prefix, unit_name};
#[cfg(feature = "train")]
pub use time::are_minutes_first;
pub use time::{read_known_time, read_minutes_first, read_time};

/// The spellings that make a column boolean.
pub fn read_true_or_false(text: &str) -> Option<bool> {
    [false, true].into_iter().find(|&truth| is_one_of(text, &[["false"], ["true"]][truth as usize]))
}

/// The spellings that a boolean column accepts.
pub fn read_boolean(text: &str) -> Option<bool> {
    const WORDS: [[&str; 6]; 2] =
        [["false", "f", "no", "n", "0", "0.0"], ["true", "t", "yes", "y", "1", "1.0"]];
    [false, true].into_iter().find(|&truth| is_one_of(text, &WORDS[truth as usize]))
}

/// `str::trim` for loops over cells, few of which have anything to trim.
#[inline]
pub fn trim(text: &str) -> &str {
    let is_solid = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    let bytes = text.as_bytes();
    if is_solid(bytes.first()) && is_solid(bytes.last()) { text } else { text.trim() }
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The text in narrow characters, if it could be a date or a time. Most words end here.
fn narrow_with_digits(text: &str) -> Option<Cow<'_, str>> {
    /// JavaScript's dates are the longest, with the zone's name in full.
    const MAX_LENGTH: usize = 128;

    let text = (text.len() <= MAX_LENGTH).then(|| unicode::narrow(text))?;
    text.bytes().any(|byte| byte.is_ascii_digit()).then_some(text)
}

/// One of the two ways to write numbers, or dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Convention {
    /// A decimal point; the month before the day.
    American,
    /// A decimal comma; the day before the month.
    European,
}

/// What a text means by each [`Convention`]: `1,5` has one reading, and `1,500` has two.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Readings {
    pub american: Option<f64>,
    pub european: Option<f64>,
}

impl Readings {
    fn certain(value: Option<f64>) -> Self {
        Self { american: value, european: value }
    }

    pub fn exist(self) -> bool {
        self.american.or(self.european).is_some()
    }

    pub fn is_ambiguous(self) -> bool {
        self.american.zip(self.european).is_some_and(|(american, european)| american != european)
    }

    /// With no convention, the value if there is only one.
    pub fn by(self, convention: Option<Convention>) -> Option<f64> {
        match convention {
            Some(Convention::American) => self.american,
            Some(Convention::European) => self.european,
            None => self.american.or(self.european).filter(|_| !self.is_ambiguous()),
        }
    }
}
