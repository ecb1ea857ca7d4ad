//! What a column's sampled cells say about its type, and about whether it only names rows.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::table::column::kind_of;
use crate::table::text::{self, trim};
use crate::table::{Cell, ColumnType};

/// With no more different numbers than this, a column may be a scale with words for its ends.
const FEW_NUMBERS: usize = 10;
/// Up to this many different words are strays among many numbers, however often they occur.
const MOST_STRAY_WORDS: usize = 3;
/// A text column is an id or free text if it has this many values, and 19 in 20 are distinct.
const LEAST_ID_VALUES: usize = 50;

#[derive(Default)]
pub struct Survey<'a> {
    rows: usize,
    /// Indexed by [`ColumnType`].
    counts: [usize; 6],
    zeros_and_ones: usize,
    /// The first few different values that are not words.
    typed: Vec<Cell<'a>>,
    /// How often each word occurs, spellings of "missing" apart.
    pub words: FxHashMap<&'a str, usize>,
    pub missing_words: FxHashMap<&'a str, usize>,
    /// Lists and objects.
    nested: usize,
}

impl<'a> Survey<'a> {
    pub fn of(cells: impl Iterator<Item = Cell<'a>>) -> Self {
        let mut survey = Self::default();
        for cell in cells {
            survey.rows += 1;
            let kind = match cell {
                Cell::Text(word) if survey.words.contains_key(trim(word)) => {
                    Some(ColumnType::Category)
                }
                _ => kind_of(cell).map(|(kind, _)| kind),
            };
            match (kind, cell) {
                (_, Cell::Other) => survey.nested += 1,
                (None, Cell::Text(word)) if !cell.is_empty() => {
                    *survey.missing_words.entry(trim(word)).or_default() += 1
                }
                (Some(ColumnType::Category), Cell::Text(word)) => {
                    *survey.words.entry(trim(word)).or_default() += 1
                }
                (Some(_), _) => survey.add_typed(cell),
                (None, _) => {}
            }
            kind.into_iter().for_each(|kind| survey.counts[kind as usize] += 1);
        }
        survey
    }

    fn add_typed(&mut self, cell: Cell<'a>) {
        self.zeros_and_ones +=
            usize::from(matches!(cell, Cell::Number(0.0 | 1.0) | Cell::Text("0" | "1")));
        if self.typed.len() <= 2 * FEW_NUMBERS && !self.typed.contains(&cell) {
            self.typed.push(cell);
        }
    }

    fn values(&self) -> usize {
        self.counts.iter().sum()
    }

    pub fn count(&self, kind: ColumnType) -> usize {
        self.counts[kind as usize]
    }

    /// Whether it has so few different numbers that they may be a scale.
    pub fn is_few(&self) -> bool {
        self.typed.len() <= FEW_NUMBERS
    }

    pub fn is_nested(&self) -> bool {
        self.nested > self.values()
    }

    /// The commonest type that is not text, and how many cells have it.
    fn commonest(&self) -> (ColumnType, usize) {
        use ColumnType::{Boolean, Date, Number, Time};
        let mut counts = self.counts;
        if counts[Boolean as usize] > 0 && counts[Number as usize] == self.zeros_and_ones {
            counts[Boolean as usize] += std::mem::take(&mut counts[Number as usize]);
        }
        let counted = [Boolean, Time, Date, Number].map(|kind| (kind, counts[kind as usize]));
        counted.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default()
    }

    /// `None` if there is no value. Strays do not change the type: they are mended when read.
    pub fn kind(&self) -> Option<ColumnType> {
        let ((kind, typed), values) = (self.commonest(), self.values());
        let is_few = self.is_few();
        let is_bound = |word: &str| kind == ColumnType::Number && text::read_bound(word).exist();
        // Among few numbers, a bound that recurs is a band like any other.
        let (bounds, words): (Vec<_>, Vec<_>) =
            self.words.iter().partition(|(word, count)| is_bound(word) && !(is_few && **count > 1));
        let strays = values - typed - bounds.into_iter().map(|(_, count)| count).sum::<usize>();
        let recurring = |has_digits: bool| -> usize {
            let alike = words
                .iter()
                .filter(|(word, _)| word.contains(|it: char| it.is_ascii_digit()) == has_digits);
            alike.map(|(_, count)| **count).filter(|&count| count > 1).sum()
        };
        let is_common = |count: usize| 20 * count > values;
        let has_bands = is_common(recurring(true))
            || (is_few && (recurring(true) > 0 || is_common(recurring(false))));
        let has_codes = words.iter().any(|(word, _)| text::has_leading_zero(word));
        let are_strays = !is_common(strays)
            || (!is_few && 5 * strays <= values)
            || (words.len() <= MOST_STRAY_WORDS
                && (2 * strays < values || self.typed.len() > 2 * FEW_NUMBERS));
        let is_typed = typed > 0 && are_strays && !has_bands && !has_codes;
        (values > 0).then_some(if is_typed { kind } else { ColumnType::Category })
    }

    /// Whether most cells are numbers or dates, although words keep the column from being one.
    pub fn is_mostly_typed(&self) -> bool {
        !self.is_few()
            && 2 * self.commonest().1 > self.values()
            && !self.words.keys().any(|word| text::has_leading_zero(word))
    }

    /// Whether many different texts have several words each, or are long in a script without spaces.
    pub fn is_free_text(&self) -> bool {
        let is_wordy = |text: &&&str| {
            let mut words =
                text.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
            words.nth(1).is_some() || text.chars().filter(|it| it.len_utf8() > 2).count() >= 5
        };
        self.words.len() >= LEAST_ID_VALUES
            && 2 * self.words.keys().filter(is_wordy).count() > self.words.len()
    }

    /// The share of rows whose value is not of the commonest type.
    pub fn stray_share(&self) -> f32 {
        (self.values() + self.nested - self.commonest().1) as f32 / self.rows.max(1) as f32
    }
}

fn spellings<'a>(cells: impl Iterator<Item = Cell<'a>>) -> impl Iterator<Item = Cow<'a, str>> {
    cells.filter(|cell| !cell.is_empty()).map(|cell| match cell {
        Cell::Text(text) => trim(text).into(),
        _ => cell.spelling(),
    })
}

/// Whether nearly every value of a text column is different.
pub fn is_mostly_distinct<'a>(cells: impl Iterator<Item = Cell<'a>>) -> bool {
    let mut values = 0;
    let distinct: FxHashSet<_> = spellings(cells).inspect(|_| values += 1).collect();
    values >= LEAST_ID_VALUES && 20 * distinct.len() >= 19 * values
}

/// Whether a column that is named or placed like an id has the values of one: all different, and no
/// fractions. An index may also start again where files were joined. Years are never ids.
pub fn has_id_values<'a>(cells: impl Iterator<Item = Cell<'a>>, is_index: bool) -> bool {
    let values: Vec<_> = spellings(cells).collect();
    let numbers: Vec<f64> = values.iter().filter_map(|it| it.parse().ok()).collect();
    let are_numbers = numbers.len() == values.len();
    if values.len() < 2 || (are_numbers && numbers.iter().any(|number| number.fract() != 0.0)) {
        return false;
    }
    if is_index && are_numbers && numbers.iter().all(|year| (1800.0..2200.0).contains(year)) {
        return false;
    }
    let steps = numbers.windows(2).filter(|pair| pair[1] == pair[0] + 1.0).count();
    (is_index && 10 * steps >= 9 * values.len())
        || values.iter().collect::<FxHashSet<_>>().len() == values.len()
}
