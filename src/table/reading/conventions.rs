//! Settles the decimal marks and date orders of all a reading's columns, file by file.

use std::ops::Range;

use super::{Field, Reading};
use crate::table::column::{ColumnReader, kind_of};
use crate::table::convention::{Choice, settle_together};
use crate::table::text::{self, Convention, Readings, trim};
use crate::table::{Batch, Cell, ColumnType, Schema};

/// What a file says about all its cells. A table has the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    pub delimiter: Option<char>,
    pub decimal: Option<Convention>,
    pub date_order: Option<Convention>,
}

/// Each field's decimal mark and date order in one file.
pub type Conventions = Vec<[Option<Convention>; 2]>;

impl Reading {
    /// `known` is what an earlier pass over this file settled.
    pub fn start_file(&mut self, dialect: Dialect, known: Option<&Conventions>) {
        for (index, Field { reader, .. }) in self.fields.iter_mut().enumerate() {
            let [decimal, order] =
                known.map_or([dialect.decimal, dialect.date_order], |it| it[index]);
            reader.decimal.start_file(decimal);
            reader.date_order.start_file(order);
        }
    }

    pub fn conventions(&self) -> Conventions {
        self.fields
            .iter()
            .map(|it| [it.reader.decimal.chosen, it.reader.date_order.chosen])
            .collect()
    }

    /// One table's conventions must not stand in for the next one's.
    pub(super) fn forget_conventions(&mut self, schema: &Schema) {
        for (field, column) in self.fields.iter_mut().zip(&schema.columns) {
            (field.reader.decimal, field.reader.date_order) = ColumnReader::choices_of(column);
        }
    }

    /// Counts what these rows of a bound batch say. `is_early` is for a file's first rows.
    pub fn vote(&mut self, batch: &Batch, rows: Range<usize>, is_early: bool) {
        for field in &mut self.fields {
            let Some((grid, column)) = field.cells(batch).filter(|it| !it.0.texts.is_empty())
            else {
                continue;
            };
            // Plain numbers have a say only among the first rows.
            if !is_early && grid.has_only_numbers(column) {
                continue;
            }
            for row in rows.clone() {
                if !vote(&mut field.reader, grid.cell(row, column), is_early) {
                    break;
                }
            }
        }
    }

    /// Whether some cell that was counted cannot be read yet.
    pub fn is_open(&self) -> bool {
        self.fields.iter().any(|it| it.reader.decimal.is_open() || it.reader.date_order.is_open())
    }

    /// Settles what the votes so far allow.
    pub fn settle(&mut self) {
        for kind in [ColumnType::Number, ColumnType::Date] {
            let Some(pick) = choice_for(kind) else { continue };
            let readers = self.fields.iter_mut().map(|field| &mut field.reader);
            let readers = readers.filter(|reader| reader.kind.is_none_or(|own| own == kind));
            settle_together(&mut readers.map(pick).collect::<Vec<_>>());
        }
    }

    /// Settles all that can be, when no more evidence will come.
    pub fn settle_finally(&mut self, dialect: Dialect) {
        self.settle();
        for Field { reader, .. } in &mut self.fields {
            reader.decimal.assume_decimal(dialect.delimiter);
            reader.date_order.assume_date_order(dialect.delimiter);
        }
    }
}

fn choice_for(kind: ColumnType) -> Option<fn(&mut ColumnReader) -> &mut Choice> {
    match kind {
        ColumnType::Number => Some(|reader| &mut reader.decimal),
        ColumnType::Date => Some(|reader| &mut reader.date_order),
        _ => None,
    }
}

/// Returns whether later cells of the column could still matter.
fn vote(reader: &mut ColumnReader, cell: Cell, is_early: bool) -> bool {
    let kind = reader.kind.or_else(|| kind_of(cell).map(|(kind, _)| kind));
    let readings = |reader: &ColumnReader, text| match kind {
        _ if reader.is_marked(cell) => Readings::default(),
        Some(ColumnType::Date) => reader.date_readings(text),
        _ => {
            let (amount, _) = reader.amount(text);
            Some(text::read_number(amount))
                .filter(|it| it.exist())
                .unwrap_or_else(|| text::read_bound(amount))
        }
    };
    let Some(pick) = kind.and_then(choice_for).filter(|pick| pick(reader).chosen.is_none()) else {
        return reader.kind.is_none();
    };
    match cell {
        Cell::Text(text) => {
            let readings = readings(reader, trim(text));
            let (amount, _) = reader.amount(trim(text));
            pick(reader).count(amount, readings, is_early);
        }
        Cell::Number(value) => pick(reader).count_plain(value, is_early),
        _ => {}
    }
    true
}
