//! What a column's sampled cells say about its type.

use rustc_hash::FxHashSet;

use crate::table::column::{ColumnReader, kind_of};
use crate::table::text::{self, Votes};
use crate::table::{Cell, ColumnType, quote};

/// Among typed values, up to this many different words are strays, however often they occur.
const MOST_STRAY_WORDS: usize = 3;
/// So are any words that make up no more than one value in this many.
const VALUES_PER_STRAY: usize = 20;
/// A text column is an id or free text if it has this many values, and 19 in 20 are distinct.
const LEAST_ID_VALUES: usize = 50;
/// How many values are sorted to see whether f32 keeps them apart.
const PRECISION_VALUES: usize = 1_000;

pub struct Survey {
    pub reader: ColumnReader,
    pub votes: Votes,
    /// Most values of this category column could be read as another type.
    pub is_mixed: bool,
}

/// Decides a column's type, unless it is `declared`.
pub fn survey<'a>(cells: impl Iterator<Item = Cell<'a>>, declared: Option<ColumnType>) -> Survey {
    let mut tally = Tally::default();
    if !matches!(declared, Some(ColumnType::Category | ColumnType::Boolean)) {
        cells.for_each(|cell| tally.count(cell));
    }
    let (kind, is_mixed) = declared.map_or_else(|| tally.verdict(), |kind| (Some(kind), false));
    let had_missing_words = kind.is_none() && tally.has_missing_words;
    let reader = ColumnReader {
        kind,
        is_guessed: declared.is_none(),
        had_missing_words,
        ..Default::default()
    };
    let votes = kind.map(|kind| tally.votes[kind as usize]).unwrap_or_default();
    Survey { reader, votes, is_mixed }
}

/// The arrays are indexed by [`ColumnType`].
#[derive(Default)]
struct Tally<'a> {
    counts: [usize; 4],
    votes: [Votes; 4],
    zeros_and_ones: usize,
    /// The first few different words.
    words: Vec<&'a str>,
    has_codes: bool,
    has_missing_words: bool,
}

impl<'a> Tally<'a> {
    fn count(&mut self, cell: Cell<'a>) {
        let Some((kind, readings)) = kind_of(cell) else {
            self.has_missing_words |= !cell.is_empty();
            return;
        };
        self.counts[kind as usize] += 1;
        self.votes[kind as usize].count(readings);
        match (kind, cell) {
            (ColumnType::Number, Cell::Number(0.0 | 1.0) | Cell::Text("0" | "1")) => {
                self.zeros_and_ones += 1;
            }
            (ColumnType::Category, Cell::Text(word)) => {
                self.has_codes |= text::has_leading_zero(word.trim());
                if self.words.len() <= MOST_STRAY_WORDS && !self.words.contains(&word.trim()) {
                    self.words.push(word.trim());
                }
            }
            _ => {}
        }
    }

    /// Strays do not change the type: they are refused when their row is read.
    fn verdict(&self) -> (Option<ColumnType>, bool) {
        use ColumnType::{Boolean, Category, Date, Number};

        let mut counts = self.counts;
        if counts[Boolean as usize] > 0 && counts[Number as usize] == self.zeros_and_ones {
            counts[Boolean as usize] += std::mem::take(&mut counts[Number as usize]);
        }
        let (values, words) = (counts.iter().sum::<usize>(), counts[Category as usize]);
        let are_strays = self.words.len() <= MOST_STRAY_WORDS || words * VALUES_PER_STRAY <= values;
        match [Boolean, Date, Number].into_iter().max_by_key(|&kind| counts[kind as usize]) {
            _ if values == 0 => (None, false),
            _ if self.has_codes || 2 * words >= values => (Some(Category), false),
            commonest if are_strays => (commonest, false),
            _ => (Some(Category), true),
        }
    }
}

/// Whether nearly every value of a text column is different.
pub fn is_id<'a>(cells: impl Iterator<Item = Cell<'a>>) -> bool {
    let (mut values, mut distinct) = (0, FxHashSet::default());
    for cell in cells.filter(|cell| !cell.is_empty()) {
        values += 1;
        distinct.insert(if let Cell::Text(text) = cell {
            text.trim().into()
        } else {
            cell.spelling()
        });
    }
    values >= LEAST_ID_VALUES && 20 * distinct.len() >= 19 * values
}

/// A warning if rounding to f32 leaves a column no more than half of its distinct values.
pub fn precision_warning<'a>(
    name: &str,
    reader: &ColumnReader,
    cells: impl Iterator<Item = Cell<'a>>,
) -> Option<String> {
    let values = cells.filter_map(|cell| reader.read(cell).ok()).filter(|value| !value.is_nan());
    let mut values: Vec<f64> = values.take(PRECISION_VALUES).collect();
    if values.iter().all(|&value| f64::from(value as f32) == value) {
        return None;
    }
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    let before = values.len();
    values.dedup_by_key(|value| *value as f32);
    (2 * values.len() <= before).then(|| {
        format!(
            "Column {} loses most of its detail as 32-bit floats: {before} different values \
             become {}. To keep it, subtract an offset, such as the smallest value, or rescale.",
            quote(name),
            values.len()
        )
    })
}
