//! What was untidy in a file, and what was done about it.

use std::collections::BTreeMap;

use crate::error;
use crate::error::{Error, Result};
use crate::note::Note;
use crate::setting::Setting;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mend {
    Title,
    Spaces,
    NoHeader,
    RowNames,
    HeaderLevel,
    SecondHeader,
    RepeatedHeader,
    Comment,
    BadBytes,
    Backslash,
    StrayQuote,
    ShortRow,
    LongRow,
    ExtraDelimiter,
    CutOff,
    Total,
    Footnote,
    /// This and the next are doubts: the file was read as it is written.
    PossibleTotal,
    PossibleRows,
}

impl Mend {
    /// What a line is or has, what became of it, and the setting that decides otherwise.
    fn words(self) -> (&'static str, &'static str, Option<Setting>) {
        const SKIPPED: &str = "It was skipped";
        match self {
            Self::Title => ("is a title above the table", SKIPPED, Some(Setting::SkipLines)),
            Self::Spaces => (
                "has only spaces between its cells",
                "They were taken as the delimiter",
                Some(Setting::Delimiter),
            ),
            Self::NoHeader => (
                "looks like data, not a header",
                "The columns are named f0, f1 and so on",
                Some(Setting::Header),
            ),
            Self::RowNames => (
                "has one name fewer than the rows have cells",
                "The first cell of each row was taken as its name",
                None,
            ),
            Self::HeaderLevel => {
                ("is another level of the header", "The columns are named from both", None)
            }
            Self::SecondHeader => ("holds units or descriptions, not data", SKIPPED, None),
            Self::RepeatedHeader => ("repeats the header", SKIPPED, None),
            Self::Comment => ("is a comment", SKIPPED, None),
            Self::BadBytes => (
                "has bytes that are no character in the file's encoding",
                "They were read as \u{fffd}",
                Some(Setting::Encoding),
            ),
            Self::Backslash => {
                ("has a backslash before a quote", "The two were read as a quote", None)
            }
            Self::StrayQuote => (
                "has a quote that neither opens nor closes a cell",
                "It was kept as text",
                Some(Setting::Quote),
            ),
            Self::ShortRow => {
                ("has fewer cells than the table has columns", "The rest are missing", None)
            }
            Self::LongRow => (
                "has more cells than the table has columns",
                "Those at its end were left out, so others may be in the wrong column",
                None,
            ),
            Self::ExtraDelimiter => {
                ("has empty cells beyond the last column", "They were left out", None)
            }
            Self::CutOff => (
                "ends in the middle of a row, so the file may be cut off",
                "The cells that it has were read",
                None,
            ),
            Self::Total => ("is a total of the rows above", SKIPPED, None),
            Self::Footnote => ("is a note below the table", SKIPPED, None),
            Self::PossibleTotal => {
                ("may be a total of the rows above", "It was kept; remove it if it is one", None)
            }
            Self::PossibleRows => (
                "opens a quote that takes in lines which look like rows",
                "They were read as one cell",
                Some(Setting::Quote),
            ),
        }
    }

    fn refusal(self, line: u64) -> Error {
        let (finding, _, setting) = self.words();
        let other = setting.map_or(String::new(), |setting| format!(", or set {setting}"));
        let strict = Setting::Strict;
        error!(InvalidData, "Line {line} {finding}. Change the file, turn {strict} off{other}.")
            .at_line(line)
    }
}

/// The first line and the count of each kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mends(BTreeMap<Mend, (u64, u64)>);

impl Mends {
    pub(super) fn add(&mut self, mend: Mend, line: u64) {
        self.add_many(mend, line, 1);
    }

    pub(super) fn add_many(&mut self, mend: Mend, line: u64, count: u64) {
        let (first, sum) = self.0.entry(mend).or_insert((line, 0));
        (*first, *sum) = (line.min(*first), *sum + count);
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (&mend, &(line, count)) in &other.0 {
            self.add_many(mend, line, count);
        }
    }

    /// A strict reading refuses the first.
    pub(super) fn check(&self, is_strict: bool) -> Result<()> {
        let refused = self.0.range(..Mend::PossibleTotal).filter(|_| is_strict);
        let first = refused.map(|(&mend, &(line, _))| (line, mend)).min();
        first.map_or(Ok(()), |(line, mend)| Err(mend.refusal(line)))
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = Note> {
        self.0.iter().map(|(mend, (line, count))| {
            let (finding, outcome, setting) = mend.words();
            let others = match count - 1 {
                0 => String::new(),
                more => format!(" The same goes for {more} more."),
            };
            let note = Note::new(format!("Line {line} {finding}. {outcome}.{others}"));
            match setting {
                Some(it) => note.advising(it, format_args!("If that is wrong, set {it}.")),
                None => note,
            }
        })
    }
}
