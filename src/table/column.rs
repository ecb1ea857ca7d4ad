//! What a cell means in its column. Training and prediction both read cells here and nowhere else.

use std::sync::Arc;

use xxhash_rust::xxh32::xxh32;

use super::convention::Choice;
use super::dictionary::Dictionary;
use super::limits::{MAX_CATEGORIES, MAX_CELL_BYTES, MAX_PREPARED_CATEGORIES};
use super::mends::Mend;
use super::text::{self, Convention, Readings, trim};
use super::{Cell, Column, ColumnType, Foreign, Profile, Spelling, quote};
use crate::bail;
use crate::error::Result;
use crate::setting::Setting;

/// Text digits in a date column are milliseconds from here on (1973). Fewer could be anything.
const LEAST_TEXT_TIMESTAMP: f64 = 1e11;
/// Among percentages, a plain number this many times training's greatest has lost its sign.
const FAR_BEYOND: f64 = 2.0;
/// Plain numbers that go beyond this are no fractions, so that `50%` among them is 50.
const LARGEST_FRACTION: f64 = 2.0;

#[derive(Clone, Debug, Default)]
pub struct ColumnReader {
    /// `None` until the first real value settles it.
    pub kind: Option<ColumnType>,
    /// Nobody declared the type, so a value of another one is a stray.
    pub is_guessed: bool,
    pub decimal: Choice,
    pub date_order: Choice,
    pub dictionary: Dictionary,
    pub unseen: Unseen,
    /// Tells the words that are missing here, although the column is categorical.
    pub is_no_name: Option<fn(&str) -> bool>,
    /// The file declared its categories, so the empty text is one of them.
    pub names_blanks: bool,
    pub spelling: Spelling,
    /// The greatest magnitude that training saw, by which 50 and 0.5 are told apart as percentages.
    pub reach: Option<f64>,
    /// Preparation follows, which takes many more categories, and tells [`UNKNOWN`] from missing.
    pub is_prepared: bool,
    /// A time counts as its milliseconds, although the column holds numbers.
    pub takes_times: bool,
    /// Training saw no value here, so a cell that cannot be read changes nothing and is missing.
    pub was_empty: bool,
    /// The number that stands for a missing value, as in XGBoost.
    pub missing: Option<f32>,
    /// What else the user declared to be missing.
    pub marker_words: Vec<String>,
    pub marker_numbers: Vec<f64>,
    pub foreign: Option<Arc<Foreign>>,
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

/// Why a cell cannot simply be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Snag {
    /// The reader must change first: see [`ColumnReader::learn`].
    New,
    /// Its value depends on a convention that is not settled.
    Ambiguous,
    /// It has this value, of which the user should hear.
    Mended(Mend, f64),
}

/// In place of a category's code, where preparation follows.
pub const UNKNOWN: f64 = -1.0;

type Outcome = std::result::Result<f64, Snag>;

const UNREADABLE: Snag = Snag::Mended(Mend::Unreadable, f64::NAN);

impl ColumnReader {
    /// Reads by a model's or data set's column.
    pub fn of(column: &Column) -> Self {
        let (decimal, date_order) = Self::choices_of(column);
        let magnitude = |value: f32| (f64::from(value) + column.offset).abs();
        let reach = |it: Profile| magnitude(it.least).max(magnitude(it.most));
        Self {
            kind: Some(column.kind),
            decimal,
            date_order,
            dictionary: Dictionary::of(&column.categories),
            names_blanks: column.categories.iter().any(String::is_empty),
            spelling: column.spelling.clone(),
            reach: column.profile.map(reach).filter(|&reach| reach > 0.0),
            was_empty: column.is_empty,
            foreign: column.foreign.clone(),
            ..Self::default()
        }
    }

    /// The decimal mark and the date order, still open, with training's to fall back on.
    pub fn choices_of(column: &Column) -> (Choice, Choice) {
        let (mut decimal, mut date_order) = (Choice::default(), Choice::default());
        match (column.kind, column.convention, column.profile) {
            (ColumnType::Date, order, _) => date_order.prior = order,
            (_, None, Some(Profile { least, most, .. })) => {
                decimal.prior = Some(Convention::American);
                decimal.is_prior_weak =
                    most >= 1000.0 && least.fract() == 0.0 && most.fract() == 0.0;
            }
            (_, mark, _) => decimal.prior = mark,
        }
        (decimal, date_order)
    }

    /// What a model must keep of the conventions. A decimal point goes without saying, so that
    /// plain text and numbers give the same model.
    pub fn convention(&self) -> Option<Convention> {
        let first = |choice: &Choice| choice.prior.or(choice.chosen);
        match self.kind? {
            ColumnType::Number => first(&self.decimal).filter(|&it| it == Convention::European),
            ColumnType::Date => first(&self.date_order),
            _ => None,
        }
    }

    pub fn add_marker(&mut self, marker: &str) {
        match marker.parse::<f64>() {
            Ok(number) if !number.is_nan() => self.marker_numbers.push(number),
            _ => self.marker_words.push(trim(marker).into()),
        }
    }

    /// Whether a number is its own value, but for [`Self::missing`].
    #[inline]
    pub fn takes_numbers(&self) -> bool {
        self.kind == Some(ColumnType::Number)
            && self.marker_numbers.is_empty()
            && !matches!((&self.spelling, self.reach), (Spelling::Percent, Some(_)))
    }

    /// A value as the trees take it.
    #[inline(always)]
    pub fn single(&self, value: f64, missing: Option<f32>) -> f32 {
        let single = normal(value as f32, missing);
        match self.foreign.as_deref() {
            Some(Foreign::Rounded(it)) if !single.is_nan() => normal(it.apply(value), None),
            _ => single,
        }
    }

    /// Whether [`Self::single`] leaves every f32 as it is.
    pub fn keeps_singles(&self) -> bool {
        !matches!(self.foreign.as_deref(), Some(Foreign::Rounded(it)) if !it.keeps_singles())
    }

    /// The cell as a number; NaN if it is missing. It changes nothing, so any thread may call it.
    pub fn read(&self, cell: Cell) -> Outcome {
        use ColumnType::{Boolean, Category, Date, Number, Time};
        match (self.kind, cell) {
            (_, Cell::Other) => Err(UNREADABLE),
            (Some(Category), Cell::Text("")) if self.names_blanks => self.read_category(cell),
            _ if cell.is_empty() || self.is_marked(cell) => Ok(f64::NAN),
            (None, _) => Err(Snag::New),
            (Some(Category), _) => self.read_category(cell),
            (Some(ColumnType::Text), _) => Ok(text_key(&cell.spelling())),
            (Some(kind), Cell::Text(text)) => self.read_text(kind, trim(text)),
            (Some(Number), Cell::Number(value)) => self.scale_plain(value),
            (Some(Date), Cell::Date(value)) | (Some(Time), Cell::Time(value)) => Ok(value),
            (Some(Boolean), Cell::Boolean(truth)) => Ok(truth.into()),
            (Some(Boolean), Cell::Number(value)) if value == 0.0 || value == 1.0 => Ok(value),
            _ if self.is_guessed => Err(UNREADABLE),
            (Some(Number), Cell::Boolean(truth)) => Ok(truth.into()),
            (Some(Number), Cell::Date(value) | Cell::Time(value))
            | (Some(Date | Time), Cell::Number(value)) => Ok(value),
            _ => Err(UNREADABLE),
        }
    }

    /// Like [`Self::read`], and takes in a first value or a new category.
    pub fn learn(&mut self, cell: Cell) -> Result<(f64, Option<Mend>)> {
        match (self.read(cell), self.kind) {
            (Ok(value), _) => Ok((value, None)),
            _ if self.was_empty && self.unseen != Unseen::Added => Ok((f64::NAN, None)),
            (Err(Snag::New), Some(_)) => self.learn_category(cell),
            (Err(Snag::New), None) => {
                self.kind = kind_of(cell).map(|(kind, _)| kind);
                if self.kind.is_some() {
                    return self.learn(cell);
                }
                // Rows so far had this word as missing, so it must stay so if text follows.
                self.is_no_name = Some(is_missing_text);
                Ok((f64::NAN, None))
            }
            (Err(Snag::Mended(mend, value)), _) => Ok((value, Some(mend))),
            (Err(Snag::Ambiguous), kind) => {
                let (doubt, setting) = match kind {
                    Some(ColumnType::Date) => ("the day or the month first", Setting::DateOrder),
                    _ => ("a decimal point or a decimal comma", Setting::Decimal),
                };
                let fault = crate::error!(
                    InvalidData,
                    "{} can be read with {doubt}, and nothing in the source settles it.",
                    quote(trim(&cell.spelling()))
                );
                Err(fault.advising(
                    setting,
                    format_args!("Set {setting}, or pass values that are not text."),
                ))
            }
        }
    }

    /// Whether the user declared the cell to be missing.
    #[inline]
    pub fn is_marked(&self, cell: Cell) -> bool {
        let has_numbers = self.missing.is_some() || !self.marker_numbers.is_empty();
        let number = match cell {
            Cell::Text(text) if self.is_marker_word(text) => return true,
            Cell::Text(text) if has_numbers => {
                let readings = text::read_number(self.amount(trim(text)).0);
                readings.by(self.decimal.chosen).or(readings.american)
            }
            Cell::Number(value) => Some(value),
            _ => None,
        };
        // A marker is also found once a Float32Array has rounded it.
        let is =
            |number: f64, &marker: &f64| number == marker || number == f64::from(marker as f32);
        number.is_some_and(|number| {
            Some(number as f32) == self.missing
                || self.marker_numbers.iter().any(|it| is(number, it))
        })
    }

    fn is_marker_word(&self, text: &str) -> bool {
        self.marker_words.iter().any(|word| word.eq_ignore_ascii_case(trim(text)))
    }

    fn read_text(&self, kind: ColumnType, text: &str) -> Outcome {
        let read = match kind {
            ColumnType::Boolean => text::read_boolean(text).map(|truth| Ok(truth.into())),
            ColumnType::Date => self.read_date(text),
            ColumnType::Time if self.spelling == Spelling::MinutesFirst => {
                text::read_minutes_first(text).map(Ok)
            }
            ColumnType::Time => {
                text::read_known_time(text).or_else(|| self.milliseconds(text, 0.0)).map(Ok)
            }
            _ => self.read_number(text),
        };
        read.unwrap_or_else(|| match text {
            _ if text::is_spreadsheet_error(text) => {
                Err(Snag::Mended(Mend::SpreadsheetError, f64::NAN))
            }
            _ if text::is_missing_word(text) => Ok(f64::NAN),
            _ => Err(UNREADABLE),
        })
    }

    fn read_number(&self, text: &str) -> Option<Outcome> {
        let mend = |mend| move |value| Err(Snag::Mended(mend, value));
        let (amount, (times, over)) = self.amount(text);
        let convert = |outcome: Outcome| match outcome {
            Err(Snag::Mended(mend, value)) => Err(Snag::Mended(mend, value * times / over)),
            _ => outcome.map(|value| value * times / over),
        };
        if let Some(number) = self.decimal.read(text::read_number(amount)).map(convert) {
            return Some(match self.is_guessed && text::has_leading_zero(text) {
                true => number.and_then(mend(Mend::LeadingZero)),
                false => number.and_then(|value| self.scale_written(value, text)),
            });
        }
        if let Some(bound) = self.decimal.read(text::read_bound(amount)).map(convert) {
            return Some(bound.and_then(mend(Mend::Bound)));
        }
        if self.takes_times
            && let Some(time) = text::read_time(text)
        {
            return Some(Ok(time));
        }
        // A lone letter could stand for anything.
        let is_truth = !self.is_guessed && text.len() > 1;
        text::read_boolean(text).filter(|_| is_truth).map(|truth| Ok(truth.into()))
    }

    /// The text without a unit that the column takes, and the [`text::conversion`] to its own.
    pub fn amount<'a>(&self, text: &'a str) -> (&'a str, (f64, f64)) {
        let converted = match &self.spelling {
            Spelling::Unit(own) => text::split_measure(text)
                .and_then(|(amount, unit)| Some((amount, text::conversion(unit, own)?))),
            _ => None,
        };
        converted.unwrap_or((text, (1.0, 1.0)))
    }

    /// Puts a number without a percent sign on the scale of training's.
    fn scale_plain(&self, value: f64) -> Outcome {
        let is_far = |reach| (FAR_BEYOND * reach..f64::INFINITY).contains(&value.abs());
        match self.spelling == Spelling::Percent && self.reach.is_some_and(is_far) {
            true => Err(Snag::Mended(Mend::LacksPercent, value / 100.0)),
            false => Ok(value),
        }
    }

    /// The same for any number that was read from `text`.
    fn scale_written(&self, value: f64, text: &str) -> Outcome {
        let Some(reach) = self.reach else { return Ok(value) };
        if !text.contains(['%', '％']) {
            return self.scale_plain(value);
        }
        // Rounded once, as the plain number in training was.
        let plain = self.decimal.read(text::read_number(trim(&text.replace(['%', '％'], ""))));
        match plain {
            Some(Ok(plain))
                if self.spelling == Spelling::Usual
                    && reach > LARGEST_FRACTION
                    && plain != 0.0
                    && plain.abs() <= 10.0 * reach =>
            {
                Err(Snag::Mended(Mend::HasPercent, plain))
            }
            _ => Ok(value),
        }
    }

    pub fn date_readings(&self, text: &str) -> Readings {
        match (self.spelling == Spelling::YearFirst)
            .then(|| text::read_year_first_date(text))
            .flatten()
        {
            None => text::read_known_date(text),
            date => Readings { american: date, european: date },
        }
    }

    fn read_date(&self, text: &str) -> Option<Outcome> {
        let date = self.date_order.read(self.date_readings(text));
        date.or_else(|| self.milliseconds(text, LEAST_TEXT_TIMESTAMP).map(Ok))
    }

    fn milliseconds(&self, text: &str, least: f64) -> Option<f64> {
        text.parse().ok().filter(|value: &f64| !self.is_guessed && value.abs() >= least)
    }

    fn read_category(&self, cell: Cell) -> Outcome {
        if let Some(Foreign::Hashed(hashes)) = self.foreign.as_deref() {
            return match hashes.read(cell) {
                (value, true) => Err(Snag::Mended(Mend::UnknownCategory, value)),
                (value, false) => Ok(value),
            };
        }
        let spelling = cell.spelling();
        match (self.dictionary.code(&spelling), self.unseen, cell) {
            (_, Unseen::Code, Cell::Number(code)) => Ok(code),
            (Some(code), ..) => Ok(code.into()),
            _ if self.is_no_name.is_some_and(|is_no_name| is_no_name(trim(&spelling))) => {
                Ok(f64::NAN)
            }
            _ => Err(Snag::New),
        }
    }

    fn learn_category(&mut self, cell: Cell) -> Result<(f64, Option<Mend>)> {
        let name = cell.spelling();
        if self.unseen == Unseen::Code && self.dictionary.names().is_empty() {
            if let Ok(code) = self.read_text(ColumnType::Number, trim(&name)) {
                return Ok((code, None));
            }
            bail!(
                InvalidData,
                "{} is not a code, and the model has no names for this column's categories. Give \
                 them in {}.",
                quote(trim(&name)),
                Setting::LoadCategories
            );
        }
        if let Some(code) = self.dictionary.find(&name) {
            return Ok((code.into(), None));
        }
        if self.unseen != Unseen::Added {
            let is_unknown = !is_missing_text(trim(&name));
            let value = if is_unknown && self.is_prepared { UNKNOWN } else { f64::NAN };
            return Ok((value, is_unknown.then_some(Mend::UnknownCategory)));
        }
        if self.is_prepared && self.dictionary.names().len() >= MAX_PREPARED_CATEGORIES {
            return Ok((UNKNOWN, None));
        }
        if name.len() > MAX_CELL_BYTES {
            bail!(LimitExceeded, "a category's name may have {MAX_CELL_BYTES} bytes at most.");
        }
        if !self.is_prepared && self.dictionary.names().len() >= MAX_CATEGORIES {
            bail!(
                LimitExceeded,
                "a column may have {MAX_CATEGORIES} categories at most. If it holds ids or free \
                 text, list it in {}.",
                Setting::Ignore
            );
        }
        Ok((self.dictionary.add(&name).into(), None))
    }
}

/// Stands for a whole text, in the 24 bits that an f32 holds. Saved models depend on this hash.
fn text_key(text: &str) -> f64 {
    f64::from(xxh32(text::category_key(trim(text)).as_bytes(), 0) >> 8)
}

/// Whether text stands for "no value" among numbers or dates.
pub fn is_missing_text(text: &str) -> bool {
    text::is_missing_word(text) || text::is_spreadsheet_error(text)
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
        Cell::Time(_) => return plain(ColumnType::Time),
        Cell::Text(text) => trim(text),
    };
    let number = text::read_number(text);
    if number.exist() && !text::has_leading_zero(text) {
        return Some((ColumnType::Number, number));
    }
    match text::read_date(text) {
        date if date.exist() => Some((ColumnType::Date, date)),
        _ if is_missing_text(text) => None,
        _ if text::read_time(text).is_some() => plain(ColumnType::Time),
        _ if text::read_true_or_false(text).is_some() => plain(ColumnType::Boolean),
        _ => plain(ColumnType::Category),
    }
}

/// One zero and one NaN, so that equal tables have equal bits.
#[inline(always)]
pub fn normal(value: f32, missing: Option<f32>) -> f32 {
    if value.is_nan() | (value == missing.unwrap_or(f32::NAN)) { f32::NAN } else { value + 0.0 }
}
