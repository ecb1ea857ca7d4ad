//! Cells to the text of a CSV file.

use std::borrow::Cow;

use chrono::{DateTime, Datelike};

use super::formula::is_formula;
use crate::table::Cell;

const DAY_MS: i64 = 86_400_000;
/// A double that needs more characters than this, and is exactly an f32, was one in its file.
const LONGEST_MEANT_NUMBER: usize = 14;

/// How a file is to be written.
#[derive(Clone, Copy, Debug)]
pub struct CsvStyle {
    pub delimiter: char,
    pub decimal: char,
    pub line_end: &'static str,
    /// Whether text that a spreadsheet would run gets an apostrophe before it.
    pub guards_formulas: bool,
}

/// Writes some consecutive rows.
pub struct CsvWriter {
    style: CsvStyle,
    /// In the current row.
    cells: usize,
    row_start: usize,
    pub text: String,
    /// How many cells got an apostrophe.
    pub guarded: usize,
}

impl CsvWriter {
    pub fn new(style: CsvStyle) -> Self {
        Self { style, cells: 0, row_start: 0, text: String::new(), guarded: 0 }
    }

    pub fn cell(&mut self, cell: Cell) {
        match cell {
            Cell::Text(text) if self.style.guards_formulas && is_formula(text) => {
                self.guarded += 1;
                self.field(&format!("'{text}"));
            }
            _ => self.field(&self.spell(cell)),
        }
    }

    /// With the fewest digits that give it back. NaN is an empty cell.
    pub fn single(&mut self, value: f32) {
        let mut buffer = ryu::Buffer::new();
        self.field(&self.marked(if value.is_nan() { "" } else { buffer.format(value) }));
    }

    pub fn end_row(&mut self) {
        // A lone empty cell would make a blank line, which is no row.
        if self.cells == 1 && self.text.len() == self.row_start {
            self.text.push_str("\"\"");
        }
        self.text.push_str(self.style.line_end);
        (self.cells, self.row_start) = (0, self.text.len());
    }

    /// Text stays as it is, and dates are written as in ISO 8601.
    pub fn spell<'a>(&self, cell: Cell<'a>) -> Cow<'a, str> {
        match cell {
            Cell::Text(text) => text.into(),
            _ if cell.is_empty() => "".into(),
            Cell::Number(value) => self.marked(&spell_number(value)).into_owned().into(),
            Cell::Date(value) => {
                spell_date(value as i64).map_or_else(|| cell.spelling(), Cow::from)
            }
            Cell::Time(value) => {
                let sign = if value < 0.0 { "-" } else { "" };
                format!("{sign}{}", spell_clock(value.abs())).into()
            }
            _ => cell.spelling(),
        }
    }

    fn marked<'a>(&self, number: &'a str) -> Cow<'a, str> {
        match (number.strip_suffix(".0").unwrap_or(number), self.style.decimal) {
            (number, ',') => number.replace('.', ",").into(),
            (number, _) => number.into(),
        }
    }

    fn field(&mut self, text: &str) {
        let delimiter = self.style.delimiter;
        if self.cells > 0 {
            self.text.push(delimiter);
        }
        self.cells += 1;
        let is_special = |byte| matches!(byte, b'"' | b'\r' | b'\n') || byte == delimiter as u8;
        // Readers take a run of spaces for one delimiter.
        if text.bytes().any(is_special) || (text.is_empty() && delimiter == ' ') {
            self.text.extend(["\"", &text.replace('"', "\"\""), "\""]);
        } else {
            self.text.push_str(text);
        }
    }
}

fn spell_number(value: f64) -> Cow<'static, str> {
    let text = Cell::Number(value).spelling();
    let is_widened = text.len() > LONGEST_MEANT_NUMBER && f64::from(value as f32) == value;
    if is_widened && text.contains('.') {
        return ryu::Buffer::new().format(value as f32).to_owned().into();
    }
    text
}

fn spell_date(milliseconds: i64) -> Option<String> {
    let date = DateTime::from_timestamp_millis(milliseconds)?;
    let day = format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day());
    Some(match milliseconds.rem_euclid(DAY_MS) {
        0 => day,
        time => format!("{day}T{}Z", spell_clock(time as f64)),
    })
}

/// As in `09:30:00` and `27:15:03.5`, to the microsecond.
fn spell_clock(milliseconds: f64) -> String {
    let micros = (milliseconds * 1e3).round() as u64;
    let (seconds, fraction) = (micros / 1_000_000, micros % 1_000_000);
    let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
    let text = format!("{hours:02}:{minutes:02}:{:02}.{fraction:06}", seconds % 60);
    text.trim_end_matches('0').trim_end_matches('.').into()
}
