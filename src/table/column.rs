//! What a cell means in its column. Training and prediction both read cells here and nowhere else.

use super::batch::quote;
use super::dictionary::Dictionary;
use super::limits::{MAX_CATEGORIES, MAX_CELL_BYTES};
use super::text::trim;
use super::text::{self, Convention, Readings, Votes};
use super::{Cell, Column, ColumnType};
use crate::error;
use crate::error::{Error, Result};

/// Text digits in a date column are milliseconds from here on (1973). Fewer could be anything.
const LEAST_TEXT_TIMESTAMP: f64 = 1e11;

#[derive(Clone, Debug, Default)]
pub struct ColumnReader {
    /// `None` until the first real value settles it.
    pub kind: Option<ColumnType>,
    /// Nobody declared the type, so a value of another one is a sign that it is wrong.
    pub is_guessed: bool,
    /// How the column's text writes numbers, and dates, where that is known.
    pub decimal: Option<Convention>,
    pub date_order: Option<Convention>,
    /// With no convention, whether `1.234` might be a thousand and more.
    pub doubts_points: bool,
    pub dictionary: Dictionary,
    pub unseen: Unseen,
    /// Rows with `NA` and the like were read as missing before the column turned out to be text.
    pub had_missing_words: bool,
    /// Training saw no value here, so a cell that cannot be read changes nothing and is missing.
    pub was_empty: bool,
    /// The number that stands for a missing value.
    pub missing: Option<f32>,
}

/// What becomes of a category that is not in the dictionary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unseen {
    #[default]
    Added,
    Missing,
    /// A number is a code as in XGBoost. A word is missing, or refused if there are no names.
    Code,
}

/// Why a cell has no value yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The reader must change first: see [`ColumnReader::learn`].
    New,
    WrongType,
    Ambiguous,
    /// It is written by the other convention.
    Inconsistent,
    LeadingZero,
}

type Reading = std::result::Result<f64, Refusal>;

impl ColumnReader {
    /// Reads by a model's or data set's column.
    pub fn of(column: &Column, missing: Option<f32>) -> Self {
        Self {
            kind: Some(column.kind),
            dictionary: Dictionary::of(&column.categories),
            was_empty: column.is_empty,
            missing,
            ..Self::default()
        }
    }

    /// A feature's value; NaN if it is missing.
    #[inline]
    pub fn feature(&self, cell: Cell) -> std::result::Result<f32, Refusal> {
        match (self.kind, cell) {
            (Some(ColumnType::Number), Cell::Number(value)) => {
                Ok(normal(value as f32, self.missing))
            }
            _ if self.missing.is_some() && self.is_the_missing_number(cell) => Ok(f32::NAN),
            _ => self.read(cell).map(|value| normal(value as f32, None)),
        }
    }

    /// Like [`Self::feature`], and takes in a first value or a new category.
    pub fn learn_feature(&mut self, cell: Cell) -> Result<f32> {
        match self.feature(cell) {
            Ok(value) => Ok(value),
            Err(_) => self.learn(cell).map(|value| normal(value as f32, None)),
        }
    }

    /// Like [`Self::read`], and takes in a first value or a new category.
    pub fn learn(&mut self, cell: Cell) -> Result<f64> {
        match (self.read(cell), self.kind) {
            (Ok(value), _) => Ok(value),
            _ if self.was_empty && self.unseen != Unseen::Added => Ok(f64::NAN),
            (Err(Refusal::New), Some(_)) => self.add_category(&cell.spelling()),
            (Err(Refusal::New), None) => {
                self.kind = kind_of(cell).map(|(kind, _)| kind);
                self.had_missing_words |= self.kind.is_none();
                if self.kind.is_some() { self.learn(cell) } else { Ok(f64::NAN) }
            }
            (Err(refusal), _) => Err(self.explain(refusal, cell)),
        }
    }

    /// The cell as a number; NaN if it is missing.
    pub fn read(&self, cell: Cell) -> Reading {
        use ColumnType::{Boolean, Category, Date, Number};

        match (self.kind, cell) {
            (_, Cell::Other) => Err(Refusal::WrongType),
            _ if cell.is_empty() => Ok(f64::NAN),
            (None, _) => Err(Refusal::New),
            (Some(Category), _) => self.read_category(cell),
            (Some(kind), Cell::Text(text)) => self.read_text(kind, trim(text)),
            (Some(Number), Cell::Number(value)) | (Some(Date), Cell::Date(value)) => Ok(value),
            (Some(Boolean), Cell::Boolean(truth)) => Ok(truth.into()),
            (Some(Boolean), Cell::Number(value)) if value == 0.0 || value == 1.0 => Ok(value),
            _ if self.is_guessed => Err(Refusal::WrongType),
            (Some(Number), Cell::Boolean(truth)) => Ok(truth.into()),
            (Some(Number), Cell::Date(value)) | (Some(Date), Cell::Number(value)) => Ok(value),
            _ => Err(Refusal::WrongType),
        }
    }

    /// Counts what a cell says about the column's convention.
    pub fn vote(&self, cell: Cell, votes: &mut Votes) {
        match (self.kind, cell) {
            (Some(ColumnType::Number), Cell::Text(text)) => {
                votes.count(text::read_number(trim(text)))
            }
            (Some(ColumnType::Date), Cell::Text(text)) => votes.count(text::read_date(trim(text))),
            _ => {}
        }
    }

    fn read_text(&self, kind: ColumnType, text: &str) -> Reading {
        let reading = match kind {
            ColumnType::Boolean => {
                text::read_boolean(text).map(f64::from).ok_or(Refusal::WrongType)
            }
            ColumnType::Date => self.read_date(text),
            _ => self.read_number(text),
        };
        reading.or_else(|why| if text::is_missing_word(text) { Ok(f64::NAN) } else { Err(why) })
    }

    fn read_number(&self, text: &str) -> Reading {
        if self.is_guessed && text::has_leading_zero(text) {
            return Err(Refusal::LeadingZero);
        }
        let readings = text::read_number(text);
        match (choose(readings, self.decimal), readings.american) {
            (Err(Refusal::Ambiguous), Some(value)) if !self.doubts_points && text.contains('.') => {
                Ok(value)
            }
            (Err(Refusal::WrongType), _) if !self.is_guessed => {
                text::read_true_or_false(text).map(f64::from).ok_or(Refusal::WrongType)
            }
            (reading, _) => reading,
        }
    }

    fn read_date(&self, text: &str) -> Reading {
        choose(text::read_date(text), self.date_order).or_else(|why| {
            let number = text.parse::<f64>().ok();
            number
                .filter(|ms: &f64| !self.is_guessed && ms.abs() >= LEAST_TEXT_TIMESTAMP)
                .ok_or(why)
        })
    }

    fn read_category(&self, cell: Cell) -> Reading {
        let spelling = cell.spelling();
        if let Some(code) = self.dictionary.code(&spelling) {
            return Ok(code.into());
        }
        match (self.unseen, cell) {
            (Unseen::Added, _)
                if !(self.had_missing_words && text::is_missing_word(trim(&spelling))) =>
            {
                Err(Refusal::New)
            }
            (Unseen::Code, Cell::Number(code)) => Ok(code),
            (Unseen::Code, _) if self.dictionary.names().is_empty() => {
                self.read_text(ColumnType::Number, trim(&spelling))
            }
            _ => Ok(f64::NAN),
        }
    }

    fn is_the_missing_number(&self, cell: Cell) -> bool {
        let number = match cell {
            Cell::Number(value) => Some(value),
            Cell::Text(text) => self.read_number(trim(text)).ok(),
            _ => None,
        };
        number.is_some_and(|number| Some(number as f32) == self.missing)
    }

    fn add_category(&mut self, name: &str) -> Result<f64> {
        if name.len() > MAX_CELL_BYTES {
            return Err(error!(
                LimitExceeded,
                "a category's name may have {MAX_CELL_BYTES} bytes at most."
            ));
        }
        if self.dictionary.names().len() >= MAX_CATEGORIES {
            return Err(error!(
                LimitExceeded,
                "a column may have {MAX_CATEGORIES} categories at most. If it holds ids or free \
                 text, list it in the ignore option."
            ));
        }
        Ok(self.dictionary.add(name).into())
    }

    fn explain(&self, refusal: Refusal, cell: Cell) -> Error {
        use ColumnType::{Boolean, Category, Date};
        const AS_TEXT: &str = "give the column the type 'category' in the types option";

        let value = quote(trim(&cell.spelling()));
        let (doubt, fix) = match self.kind {
            Some(Date) => {
                ("the day or the month first", "dateOrder option of csv(), or pass Date objects")
            }
            _ => ("a decimal point or a decimal comma", "decimal option of csv(), or pass numbers"),
        };
        let message = match (refusal, self.kind) {
            _ if cell == Cell::Other => "the value is an object, not a number, text, boolean or \
                date. Convert it, or list the column in the ignore option."
                .into(),
            (Refusal::Ambiguous, _) => format!("{value} can be read with {doubt}. Set the {fix}."),
            (Refusal::Inconsistent, _) => {
                format!("{value} disagrees with the rest on {doubt}. Correct it, or set the {fix}.")
            }
            (Refusal::LeadingZero, _) => format!(
                "{value} has a leading zero, as codes do, but the rows before it hold numbers. \
                 Choose 'category' or 'number' for the column in the types option."
            ),
            (_, Some(Category)) => format!(
                "{value} is not a code, and the model has no names for this column's categories. \
                 Give them in the categories option of Model.load."
            ),
            (_, kind) => {
                let kind = match kind {
                    Some(Boolean) => "true or false",
                    Some(Date) => "a date",
                    _ => "a number",
                };
                match self.is_guessed {
                    true => {
                        format!("{value} is not {kind}, unlike the rest. Correct it, or {AS_TEXT}.")
                    }
                    false => format!("{value} is not {kind}."),
                }
            }
        };
        error!(InvalidData, "{message}")
    }
}

fn choose(readings: Readings, convention: Option<Convention>) -> Reading {
    readings.by(convention).ok_or(match convention {
        _ if !readings.exist() => Refusal::WrongType,
        Some(_) => Refusal::Inconsistent,
        None => Refusal::Ambiguous,
    })
}

/// The type that a cell suggests, and how it reads as that. `None` for any spelling of "missing".
pub fn kind_of(cell: Cell) -> Option<(ColumnType, Readings)> {
    let plain = |kind| Some((kind, Readings::default()));
    let text = match cell {
        _ if cell.is_empty() => return None,
        Cell::Absent | Cell::Other => return None,
        Cell::Number(_) => return plain(ColumnType::Number),
        Cell::Boolean(_) => return plain(ColumnType::Boolean),
        Cell::Date(_) => return plain(ColumnType::Date),
        Cell::Text(text) => trim(text),
    };
    let number = text::read_number(text);
    if number.exist() && !text::has_leading_zero(text) {
        return Some((ColumnType::Number, number));
    }
    match text::read_date(text) {
        date if date.exist() => Some((ColumnType::Date, date)),
        _ if text::is_missing_word(text) => None,
        _ if text::read_true_or_false(text).is_some() => plain(ColumnType::Boolean),
        _ => plain(ColumnType::Category),
    }
}

/// One zero and one NaN, so that equal tables have equal bits.
#[inline]
pub fn normal(value: f32, missing: Option<f32>) -> f32 {
    if value.is_nan() | (value == missing.unwrap_or(f32::NAN)) { f32::NAN } else { value + 0.0 }
}

/// Gives each column the conventions that its own votes or the table's call for.
pub fn settle_conventions<'a>(columns: impl Iterator<Item = (&'a mut ColumnReader, Votes)>) {
    let is_date = |reader: &ColumnReader| usize::from(reader.kind == Some(ColumnType::Date));
    let columns: Vec<_> = columns.collect();
    let mut table = [Votes::default(); 2];
    for (reader, votes) in &columns {
        table[is_date(reader)].add(*votes);
    }
    for (reader, votes) in columns {
        let mut own = [Votes::default(); 2];
        own[is_date(reader)] = votes;
        (reader.decimal, reader.date_order) = (own[0].winner(table[0]), own[1].winner(table[1]));
    }
}
