//! Cells that were given a value other than as written, and what the user is told of them.

use super::column::ColumnReader;
use super::{Cell, ColumnType, Foreign, Origin, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mend {
    /// It is not of its column's type, and so missing.
    Unreadable,
    SpreadsheetError,
    UnknownCategory,
    /// `<0.5` is 0.5.
    Bound,
    /// `007` among numbers is 7.
    LeadingZero,
    /// It has only the reading that the rest of its column does not use.
    OtherConvention,
    /// `50` is 0.5, where training had `50%`.
    LacksPercent,
    /// `50%` is 50, where training had `50`.
    HasPercent,
}

impl Mend {
    /// What is wrong with such a cell, to follow its text.
    pub fn fault(self, kind: Option<ColumnType>) -> &'static str {
        match (self, kind) {
            (Self::Unreadable, Some(ColumnType::Number)) => "is not a number",
            (Self::Unreadable, Some(ColumnType::Boolean)) => "is not true or false",
            (Self::Unreadable, Some(ColumnType::Date)) => "is not a date",
            (Self::Unreadable, Some(ColumnType::Time)) => "is not a time",
            (Self::Unreadable, _) => "is not a plain value",
            (Self::SpreadsheetError, _) => "is a spreadsheet's error",
            (Self::UnknownCategory, _) => "is a category that training never saw",
            (Self::Bound, _) => "is a bound",
            (Self::LeadingZero, _) => "has a leading zero, as codes do, among numbers",
            (Self::OtherConvention, Some(ColumnType::Date)) => {
                "disagrees with the rest on whether the day or the month is first"
            }
            (Self::OtherConvention, _) => "disagrees with the rest on the decimal mark",
            (Self::LacksPercent, _) => {
                "has no percent sign, and is far beyond training's percentages"
            }
            (Self::HasPercent, _) => "has a percent sign, which training's numbers lacked",
        }
    }

    fn outcome(self) -> &'static str {
        match self {
            Self::Unreadable | Self::SpreadsheetError | Self::UnknownCategory => "missing",
            Self::Bound => "the bound itself",
            Self::LeadingZero => "numbers",
            Self::OtherConvention => "the one value that each can have",
            Self::LacksPercent => "percentages",
            Self::HasPercent => "the number before the sign",
        }
    }
}

/// The cells of one column that were mended in one way.
#[derive(Clone, Debug)]
pub struct Mended {
    pub mend: Mend,
    pub count: usize,
    /// Of the first, as [`Origin::place`] gives it.
    pub place: String,
    pub line: Option<u64>,
    /// The first few different texts.
    pub examples: Vec<String>,
}

impl Mended {
    /// "Line 4, column "rate": "tbd" is not a number."
    pub fn first(&self, column: &str, kind: Option<ColumnType>) -> String {
        let (place, fault) = (&self.place, self.mend.fault(kind));
        format!("{place}, column {}: {} {fault}.", quote(column), shown(&self.examples[0]))
    }

    pub fn warning(&self, column: &str, reader: &ColumnReader) -> String {
        let outcome = match reader.foreign.as_deref() {
            Some(Foreign::Hashed(_)) if self.mend == Mend::UnknownCategory => "unknown",
            _ => self.mend.outcome(),
        };
        let cells = if self.count == 1 { "cell was" } else { "cells were" };
        format!(
            "{} {} such {cells} read as {}.",
            self.first(column, reader.kind),
            self.count,
            outcome
        )
    }
}

/// A cell's text in a message. A list or an object has none.
pub fn shown(text: &str) -> String {
    if text.is_empty() { "a list or an object".into() } else { quote(text) }
}

#[derive(Clone, Debug, Default)]
pub struct MendLog(pub Vec<Mended>);

impl MendLog {
    pub fn add(&mut self, mend: Mend, cell: Cell, origin: &Origin, row: usize) {
        const EXAMPLES: usize = 5;
        let at = self.0.iter().position(|it| it.mend == mend).unwrap_or_else(|| {
            let line = if let Origin::Lines(lines) = origin { Some(lines[row]) } else { None };
            self.0.push(Mended {
                mend,
                count: 0,
                place: origin.place(row),
                line,
                examples: Vec::new(),
            });
            self.0.len() - 1
        });
        let Mended { count, examples, .. } = &mut self.0[at];
        *count += 1;
        if examples.len() < EXAMPLES
            && !examples.iter().any(|known| known == cell.spelling().trim())
        {
            examples.push(cell.spelling().trim().into());
        }
    }

    pub fn of(&self, mend: Mend) -> Option<&Mended> {
        self.0.iter().find(|mended| mended.mend == mend)
    }

    pub fn count(&self, mend: Mend) -> usize {
        self.of(mend).map_or(0, |mended| mended.count)
    }
}
