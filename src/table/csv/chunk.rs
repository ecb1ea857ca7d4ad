//! Whole rows of a file to a batch. Chunks are independent, so threads can share them.

use std::sync::Arc;

use super::BYTE_ORDER_MARK;
use super::cursor::Cursor;
use super::layout::CsvLayout;
use crate::error::Result;
use crate::table::limits::MAX_CSV_ROW_BYTES;
use crate::table::text::read_plain_prefix;
use crate::table::{Batch, Grid, Numbers, Origin, RowValues, Texts, tag};
use crate::{bail, memory};

/// What the parser makes of a column's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Skip,
    Text,
    /// A plain number, with this decimal mark if any, is read on the spot. The rest is text.
    Number(Option<u8>),
}

/// What parsing a chunk mended.
#[derive(Debug, Default, PartialEq)]
pub struct Mends;

pub struct Chunk {
    pub(super) layout: Arc<CsvLayout>,
    pub(super) bytes: Vec<u8>,
    pub(super) first_line: u64,
    pub(super) line_ends: usize,
}

impl Chunk {
    /// Without `treatments`, every cell is text.
    pub fn parse(&self, treatments: Option<&[Treatment]>) -> Result<(Batch, Mends)> {
        let CsvLayout { syntax, header, .. } = &*self.layout;
        let columns = header.columns;
        let all_text = vec![Treatment::Text; if treatments.is_none() { columns } else { 0 }];
        let text = match std::str::from_utf8(&self.bytes) {
            Ok(text) => text.into(),
            Err(_) => String::from_utf8_lossy(&self.bytes),
        };
        // A row takes a line, and a byte for each cell. One more is room for a short one.
        let most_rows = self.line_ends.min(text.len() / columns.max(1)) + 2;
        let cells = memory::cells(most_rows, columns)?;
        let mut parser = Parser {
            cursor: Cursor { text: &text, at: 0, line: self.first_line, syntax: *syntax },
            layout: &self.layout,
            treatments: treatments.unwrap_or(&all_text),
            values: memory::filled(0.0, cells)?,
            tags: memory::filled(tag::ABSENT, cells)?,
            texts: Texts::default(),
            lines: memory::with_capacity(most_rows)?,
        };
        while !parser.cursor.rest().is_empty() {
            parser.read_row()?;
        }
        let Parser { values, tags, texts, lines, .. } = parser;
        let rows = lines.len();
        let grid = Grid { tags, texts, ..Grid::of_numbers(rows, columns, Numbers::Double(values)) };
        let (given, origin) = (RowValues::default(), Origin::Lines(lines));
        Ok((Batch { header: header.clone(), rows, grid, sparse: None, given, origin }, Mends))
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    layout: &'a CsvLayout,
    treatments: &'a [Treatment],
    values: Vec<f64>,
    tags: Vec<u8>,
    texts: Texts,
    lines: Vec<u64>,
}

impl Parser<'_> {
    /// A blank row writes no cell, and is not counted.
    fn read_row(&mut self) -> Result<()> {
        let Cursor { at: start, line, .. } = self.cursor;
        let columns = self.treatments.len();
        let first = self.lines.len() * columns;
        // How many cells there are, and how many up to the last that is not empty.
        let (mut cells, mut extent) = (0, 0);
        loop {
            let treatment = self.treatments.get(cells).copied().unwrap_or(Treatment::Skip);
            cells += 1;
            if self.read_cell(treatment, first + cells - 1)? {
                extent = cells;
            }
            if !self.cursor.next_cell() {
                break;
            }
        }
        if self.cursor.at - start > MAX_CSV_ROW_BYTES {
            bail!(
                LimitExceeded,
                "Line {line} starts a row of more than {MAX_CSV_ROW_BYTES} bytes."
            );
        }
        if extent == 0 {
            return Ok(());
        }
        let row = &self.cursor.text.as_bytes()[start..self.cursor.at];
        let row = row.strip_prefix(BYTE_ORDER_MARK).unwrap_or(row).trim_ascii();
        if self.layout.header_text.as_deref() == Some(row) {
            bail!(
                InvalidData,
                "Line {line} repeats the header, as when files are joined. Remove it; or if the \
                 file has no header, pass header: false to csv()."
            );
        }
        if extent > columns || cells < columns || cells > columns + self.layout.spare_cells {
            let fix = match cells > columns {
                true => "Put quotes round a cell that holds the delimiter",
                false => "Write an empty cell for a missing value, and remove any footer",
            };
            let noun = if cells == 1 { "cell" } else { "cells" };
            bail!(
                InvalidData,
                "Line {line} has {cells} {noun}, but the table has {columns} columns. {fix}; or \
                 set the delimiter or skipLines option of csv()."
            );
        }
        self.lines.push(line);
        Ok(())
    }

    /// Returns whether the cell holds anything.
    #[inline]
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
        let cell = self.cursor.cell()?;
        let is_filled = !cell.trim_start().is_empty();
        if is_filled && treatment != Treatment::Skip {
            (self.tags[index], self.values[index]) = (tag::TEXT, self.texts.push(&cell) as f64);
        }
        Ok(is_filled)
    }
}
