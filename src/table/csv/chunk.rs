//! Whole rows of a file to a batch. Chunks are independent, so threads can share them.

use std::sync::Arc;

use super::cursor::Cursor;
use super::layout::Layout;
use super::mends::{Mend, Mends};
use super::rows::{Row, bare};
use crate::error::{Error, Result};
use crate::setting::Setting;
use crate::table::limits::MAX_CSV_ROW_BYTES;
use crate::table::text::read_plain_prefix;
use crate::table::{Batch, Grid, Numbers, Origin, RowValues, Texts, tag};
use crate::{error, memory};

/// What the parser makes of a column's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Skip,
    Text,
    /// A plain number, with this decimal mark if any, is read on the spot. The rest is text.
    Number(Option<u8>),
}

pub struct Chunk {
    pub(super) layout: Arc<Layout>,
    pub(super) keeps_empty_rows: bool,
    pub(super) is_strict: bool,
    pub(super) text: String,
    pub(super) first_line: u64,
    pub(super) line_ends: usize,
    /// Of the last chunk: what was found below its rows.
    pub(super) footer: Mends,
}

impl Chunk {
    /// Without `treatments`, every cell is text.
    pub fn parse(&self, treatments: Option<&[Treatment]>) -> Result<(Batch, Mends)> {
        let header = self.layout.header.clone();
        let columns = header.columns;
        let all_text = vec![Treatment::Text; if treatments.is_none() { columns } else { 0 }];
        // A row takes a line and, unless it is short, a byte for each cell.
        let likely_rows = self.line_ends.min(self.text.len() / columns.max(1)) + 1;
        let cells = memory::cells(likely_rows, columns)?;
        let mut parser = Parser {
            cursor: Cursor::new(&self.text, self.first_line, self.layout.syntax),
            chunk: self,
            treatments: treatments.unwrap_or(&all_text),
            values: memory::filled(0.0, cells)?,
            tags: memory::filled(tag::ABSENT, cells)?,
            texts: Texts::default(),
            lines: memory::with_capacity(likely_rows)?,
            mends: Mends::default(),
        };
        while !parser.cursor.rest().is_empty() {
            parser.read_row()?;
        }
        let Parser { values, tags, texts, lines, mut mends, .. } = parser;
        mends.merge(&self.footer);
        mends.check(self.is_strict)?;
        let rows = lines.len();
        let grid = Grid { tags, texts, ..Grid::of_numbers(rows, columns, Numbers::Double(values)) };
        let (given, origin) = (RowValues::default(), Origin::Lines(lines));
        Ok((Batch { header, rows, grid, sparse: None, given, origin }, mends))
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    chunk: &'a Chunk,
    treatments: &'a [Treatment],
    values: Vec<f64>,
    tags: Vec<u8>,
    texts: Texts,
    lines: Vec<u64>,
    mends: Mends,
}

/// How many cells a row has, and how many up to the last that is not empty.
#[derive(Clone, Copy, Default)]
struct Width {
    cells: usize,
    extent: usize,
}

impl<'a> Parser<'a> {
    #[inline(never)]
    fn read_row(&mut self) -> Result<()> {
        let start = self.cursor;
        let first = self.lines.len() * self.treatments.len();
        let end = first + self.treatments.len();
        if end > self.tags.len() {
            memory::reserve(&mut self.values, self.treatments.len())?;
            memory::reserve(&mut self.tags, self.treatments.len())?;
            self.values.resize(end, 0.0);
            self.tags.resize(end, tag::ABSENT);
        }
        let mut width = Width::default();
        self.cursor.start_row();
        loop {
            let treatment = self.treatments.get(width.cells).copied().unwrap_or(Treatment::Skip);
            width.cells += 1;
            if self.read_cell(treatment, first + width.cells - 1)? {
                width.extent = width.cells;
            }
            if !self.cursor.next_cell() {
                break;
            }
        }
        if self.is_row(start, width)? {
            self.lines.push(start.line);
        } else if width.extent > 0 {
            self.tags[first..end].fill(tag::ABSENT);
        }
        Ok(())
    }

    /// Judges what was just read from `start`, and notes what was untidy in it.
    fn is_row(&mut self, start: Cursor<'a>, width: Width) -> Result<bool> {
        let Chunk { layout, keeps_empty_rows, .. } = self.chunk;
        let (columns, line) = (self.treatments.len(), start.line);
        let text = &start.text[start.at..self.cursor.at];
        if text.len() > MAX_CSV_ROW_BYTES {
            return Err(too_long(line));
        }
        if width.extent == 0 {
            return Ok(*keeps_empty_rows && columns > 0 && (width.cells > 1 || columns == 1));
        }
        let text = bare(text);
        if layout.header_texts.iter().any(|header| header == text) {
            return self.mend(Mend::RepeatedHeader, line).map(|()| false);
        }
        if self.is_comment(text, width) {
            return self.mend(Mend::Comment, line).map(|()| false);
        }
        if self.is_shuffled_header(text) {
            let fault = "repeats the header with its columns in another order";
            return Err(
                error!(InvalidData, "Line {line} {fault}. Read each file by itself.").at_line(line)
            );
        }
        if let Some(mend) = self.cursor.mend {
            self.mend(mend, line)?;
        } else if self.cursor.line > line + 1 && self.has_rows_inside(text) {
            self.mend(Mend::PossibleRows, line)?;
        }
        if width.extent > columns && !keeps_empty_rows {
            return Err(too_wide(line, width.cells, columns));
        } else if width.extent > columns {
            self.mend(Mend::LongRow, line)?;
        } else if width.cells > columns + layout.spare_cells {
            self.mend(Mend::ExtraDelimiter, line)?;
        } else if width.cells < columns {
            self.mend(Mend::ShortRow, line)?;
        }
        Ok(true)
    }

    fn mend(&mut self, mend: Mend, line: u64) -> Result<()> {
        self.mends.add(mend, line);
        self.mends.check(self.chunk.is_strict)
    }

    /// Not so `#N/A`, `#12` or `#ff0000` in the first cell of a row.
    #[inline]
    fn is_comment(&self, text: &str, width: Width) -> bool {
        let Some(rest) = text.strip_prefix('#') else { return false };
        let (layout, columns) = (&self.chunk.layout, self.treatments.len());
        let is_spaced = rest.is_empty() || rest.starts_with([' ', '#']);
        let is_misfit = width.cells < columns || width.extent > columns;
        // Excel writes `####` for a value that is too wide for its column.
        let starts_with_words = rest.starts_with(' ') && layout.is_typed.first() == Some(&true);
        starts_with_words || (is_misfit && (is_spaced || width.cells == 1))
    }

    /// Rows below such a line would have their cells in the wrong columns.
    #[inline]
    fn is_shuffled_header(&self, text: &str) -> bool {
        let layout = &self.chunk.layout;
        let Some(header) = layout.header_texts.first().filter(|it| it.len() == text.len()) else {
            return false;
        };
        let checksum = |text: &str| text.bytes().map(u64::from).sum::<u64>();
        let sorted = |text| {
            let row = Row::read_all(Cursor::new(text, 0, layout.syntax), 1, true).pop()?;
            let mut cells = row.cells;
            cells.sort();
            Some(cells)
        };
        checksum(header) == checksum(text)
            && layout.is_typed.contains(&true)
            && sorted(header) == sorted(text)
    }

    /// Two stray quotes, such as ditto marks, make a valid cell of everything between them.
    fn has_rows_inside(&self, text: &str) -> bool {
        let (delimiter, columns) = (self.chunk.layout.syntax.delimiter, self.treatments.len());
        let is_full = |line: &str| line.split(char::from(delimiter)).count() == columns;
        columns > 2 && text.lines().all(is_full)
    }

    /// Returns whether the cell holds anything.
    #[inline(always)]
    fn read_cell(&mut self, treatment: Treatment, index: usize) -> Result<bool> {
        if let Treatment::Number(decimal) = treatment
            && let decimal = decimal.filter(|&mark| mark != self.cursor.syntax.delimiter)
            && let Some((value, length)) = read_plain_prefix(self.cursor.rest(), decimal)
            && self.cursor.ends_after(length)
        {
            self.cursor.at += length;
            (self.tags[index], self.values[index]) = (tag::NUMBER, value);
            return Ok(true);
        }
        self.read_text(treatment, index)
    }

    #[inline(never)]
    fn read_text(&mut self, treatment: Treatment, index: usize) -> Result<bool> {
        let cell = self.cursor.cell()?;
        let is_filled = !cell.trim_start().is_empty();
        if is_filled && treatment != Treatment::Skip {
            (self.tags[index], self.values[index]) = (tag::TEXT, self.texts.push(&cell) as f64);
        }
        Ok(is_filled)
    }
}

#[cold]
pub fn too_long(line: u64) -> Error {
    error!(LimitExceeded, "Line {line} starts a row of more than {MAX_CSV_ROW_BYTES} bytes.")
        .at_line(line)
}

#[cold]
fn too_wide(line: u64, cells: usize, columns: usize) -> Error {
    let (delimiter, skip_lines) = (Setting::Delimiter, Setting::SkipLines);
    error!(
        InvalidData,
        "Line {line} has {cells} cells, but the table has {columns} columns. Put quotes round a \
         cell that holds the delimiter."
    )
    .advising(delimiter, format_args!("Or set {delimiter} or {skip_lines}."))
    .at_line(line)
}
