//! Columns that go back to the caller: ids beside predictions, and previews.

use crate::table::column::ColumnReader;
use crate::table::{Batch, Cell, ColumnType};

/// Beyond this, a double no longer holds every whole number.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub struct KeptColumn {
    pub name: String,
    /// Types the text of a file. A table's cells go back as they came.
    pub reader: Option<ColumnReader>,
}

impl KeptColumn {
    pub fn cells<'a>(&'a self, batch: &'a Batch) -> impl Iterator<Item = Cell<'a>> {
        let column = batch.header.find(&self.name);
        (0..batch.rows).map(move |row| {
            let cell = column.map_or(Cell::Absent, |column| batch.grid.cell(row, column));
            match (&self.reader, cell) {
                (Some(reader), Cell::Text(text)) => typed(reader, text),
                _ => cell,
            }
        })
    }
}

/// Text that does not fit the column's type, or that a number would round, stays text.
fn typed<'a>(reader: &ColumnReader, text: &'a str) -> Cell<'a> {
    match (reader.kind, reader.read(Cell::Text(text))) {
        (_, Ok(value)) if value.is_nan() => Cell::Absent,
        (Some(ColumnType::Boolean), Ok(value)) => Cell::Boolean(value != 0.0),
        (Some(ColumnType::Date), Ok(value)) => Cell::Date(value),
        (Some(ColumnType::Number), Ok(value))
            if value.abs() <= MAX_SAFE_INTEGER || text.contains(['.', 'e', 'E', 'n', 'N']) =>
        {
            Cell::Number(value)
        }
        _ => Cell::Text(text.trim()),
    }
}
