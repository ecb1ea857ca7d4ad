//! Cells as the caller gave them, before any is given a meaning.

use std::borrow::Cow;

use super::text::trim;
use crate::error::Result;
use crate::memory;

/// One cell. A NaN number is missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A row object lacks this key.
    Absent,
    Number(f64),
    Boolean(bool),
    /// UTC milliseconds.
    Date(f64),
    /// Milliseconds of a duration, or since midnight.
    Time(f64),
    Text(&'a str),
    /// An object, array or function.
    Other,
}

impl<'a> Cell<'a> {
    pub fn is_empty(self) -> bool {
        match self {
            Self::Absent => true,
            Self::Number(value) | Self::Date(value) | Self::Time(value) => value.is_nan(),
            Self::Text(text) => trim(text).is_empty(),
            Self::Boolean(_) | Self::Other => false,
        }
    }

    /// The cell as a category's name, so that the number 7 and the text `7` are one category.
    pub fn spelling(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Boolean(truth) => if truth { "true" } else { "false" }.into(),
            Self::Number(value) | Self::Date(value) | Self::Time(value) => {
                spell_number(value).into()
            }
            Self::Absent | Self::Other => "".into(),
        }
    }
}

fn spell_number(value: f64) -> String {
    if value as i64 as f64 == value {
        (value as i64).to_string()
    } else {
        ryu::Buffer::new().format(value).into()
    }
}

/// What a [`Grid`] holds in a cell. Mirrors `Tag` in js/input/batch.ts.
pub mod tag {
    pub const ABSENT: u8 = 0;
    pub const NUMBER: u8 = 1;
    pub const BOOLEAN: u8 = 2;
    pub const DATE: u8 = 3;
    pub const TEXT: u8 = 4;
    pub const TIME: u8 = 6;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Numbers {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

impl Numbers {
    #[inline(always)]
    fn get(&self, index: usize) -> f64 {
        match self {
            Self::Single(values) => values[index].into(),
            Self::Double(values) => values[index],
        }
    }
}

/// A rectangle of cells. The one in row `r` and column `c` is at `r * row_step + c * column_step`.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    pub rows: usize,
    pub columns: usize,
    pub row_step: usize,
    pub column_step: usize,
    /// A number, 0 or 1, milliseconds, or an index into `texts`.
    pub values: Numbers,
    /// Empty if every cell is a number.
    pub tags: Vec<u8>,
    pub texts: Texts,
}

impl Grid {
    /// Row-major numbers.
    pub fn of_numbers(rows: usize, columns: usize, values: Numbers) -> Self {
        let (tags, texts) = Default::default();
        Self { rows, columns, row_step: columns, column_step: 1, values, tags, texts }
    }

    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        let index = row * self.row_step + column * self.column_step;
        let value = self.values.get(index);
        match self.tags.get(index).copied() {
            None | Some(tag::NUMBER) => Cell::Number(value),
            Some(tag::TEXT) => Cell::Text(self.texts.get(value as usize)),
            Some(tag::ABSENT) => Cell::Absent,
            Some(tag::BOOLEAN) => Cell::Boolean(value != 0.0),
            Some(tag::DATE) => Cell::Date(value),
            Some(tag::TIME) => Cell::Time(value),
            Some(_) => Cell::Other,
        }
    }

    /// As [`Self::cell`], but a list or an object is its JSON text, if that came with it.
    #[cfg(feature = "train")]
    pub fn written(&self, row: usize, column: usize) -> Cell<'_> {
        let value = self.values.get(row * self.row_step + column * self.column_step);
        match self.cell(row, column) {
            Cell::Other if value > 0.0 => Cell::Text(self.texts.get(value as usize - 1)),
            cell => cell,
        }
    }

    /// The cell's value if it is a number: the part of [`Self::cell`] that is small enough to inline.
    #[inline(always)]
    pub fn number(&self, row: usize, column: usize) -> Option<f64> {
        let index = row * self.row_step + column * self.column_step;
        self.tags.get(index).is_none_or(|&tag| tag == tag::NUMBER).then(|| self.values.get(index))
    }

    /// Whether all of a column's cells are known at a glance to be numbers.
    pub fn has_only_numbers(&self, column: usize) -> bool {
        let tags = || &self.tags[column * self.column_step..][..self.rows];
        self.tags.is_empty()
            || (self.row_step == 1
                && tags().iter().fold(0, |others, &tag| others | (tag ^ tag::NUMBER)) == 0)
    }

    /// What `read` makes of each row's cell in a column. Where texts are fewer than rows, each
    /// is read once.
    #[inline]
    pub fn reader<R: Copy>(
        &self,
        column: usize,
        read: impl Fn(Cell) -> R,
    ) -> impl FnMut(usize) -> R {
        let texts = self.texts.spans.len();
        let mut known = vec![None; if texts < self.rows { texts } else { 0 }];
        move |row| {
            let index = row * self.row_step + column * self.column_step;
            let read = || read(self.cell(row, column));
            let is_text = self.tags.get(index) == Some(&tag::TEXT);
            match known.get_mut(self.values.get(index) as usize).filter(|_| is_text) {
                Some(known) => *known.get_or_insert_with(read),
                None => read(),
            }
        }
    }

    /// A copy of these rows alone.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        let mut values = memory::with_capacity(memory::cells(rows.len(), self.columns)?)?;
        let mut tags = Vec::new();
        for row in rows {
            for index in (0..self.columns).map(|at| row * self.row_step + at * self.column_step) {
                values.push(self.values.get(index));
                tags.extend(self.tags.get(index));
            }
        }
        let numbers = Self::of_numbers(rows.len(), self.columns, Numbers::Double(values));
        Ok(Self { tags, texts: self.texts.clone(), ..numbers })
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.rows * self.columns * size_of::<f64>() + self.texts.bytes()
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = Cell<'_>> + Clone {
        (0..self.rows).map(move |row| self.cell(row, column))
    }
}

/// Many strings in one buffer.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Texts {
    buffer: String,
    spans: Vec<(u32, u32)>,
}

impl Texts {
    /// Splits JavaScript's text, in which each string is followed by one character.
    pub fn split(buffer: String, utf16_lengths: &[u32]) -> Self {
        let (is_ascii, mut start) = (buffer.is_ascii(), 0);
        let span = |&units: &u32| {
            let rest = buffer.get(start as usize..).unwrap_or("");
            let length = if is_ascii { units } else { utf8_length(rest, units) };
            let span = (start, start + length);
            start += length + 1;
            span
        };
        let spans = utf16_lengths.iter().map(span).collect();
        Self { buffer, spans }
    }

    pub fn repeated(text: &str, count: usize) -> Self {
        Self { buffer: text.into(), spans: vec![(0, text.len() as u32); count] }
    }

    /// Returns the index of `text`.
    pub fn push(&mut self, text: &str) -> usize {
        let start = self.buffer.len() as u32;
        self.buffer.push_str(text);
        self.spans.push((start, self.buffer.len() as u32));
        self.spans.len() - 1
    }

    pub fn bytes(&self) -> usize {
        self.buffer.len() + size_of_val(&self.spans[..])
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn get(&self, index: usize) -> &str {
        let (start, end) = self.spans[index];
        &self.buffer[start as usize..end as usize]
    }
}

/// How many bytes the first `units` UTF-16 units of `text` take.
fn utf8_length(text: &str, units: u32) -> u32 {
    let mut seen = 0;
    let end = text.char_indices().find(|(_, char)| {
        seen += char.len_utf16() as u32;
        seen > units
    });
    end.map_or(text.len(), |(offset, _)| offset) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By column: four numbers, then `a`, 0, `b` and `a`.
    fn grid() -> Grid {
        let values = Numbers::Double(vec![0.0, 1.0, 2.0, 3.0, 0.0, 0.0, 1.0, 0.0]);
        let tags = [[tag::NUMBER; 4], [tag::TEXT, tag::NUMBER, tag::TEXT, tag::TEXT]].concat();
        let texts = Texts::split("a\nb\n".into(), &[1, 1]);
        Grid { rows: 4, columns: 2, row_step: 1, column_step: 4, values, tags, texts }
    }

    #[test]
    fn a_reader_reads_each_text_once_and_takes_no_number_for_one() {
        let (grid, reads) = (grid(), std::cell::Cell::new(0));
        let reader = grid.reader(1, |cell| {
            reads.set(reads.get() + 1);
            cell.spelling().chars().next().unwrap()
        });
        assert_eq!((String::from_iter((0..4).map(reader)), reads.get()), ("a0ba".into(), 3));
    }

    #[test]
    fn a_column_with_text_is_not_only_numbers_in_either_order_of_cells() {
        assert_eq!([0, 1].map(|column| grid().has_only_numbers(column)), [true, false]);
        assert!(!grid().select(&[1, 2]).unwrap().has_only_numbers(1));
    }
}
