//! All that reading a source finds, for a person to look at.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;

use super::column::{ColumnReader, Snag};
use super::csv::FileLayout;
use super::reading::{Field, Reading};
use super::text::{Convention, trim};
use super::{Batch, Cell, ColumnType, Messages, Role, SourceReader};
use crate::error::Result;
use crate::note::Note;
use crate::runtime::Job;

const PREVIEW_ROWS: usize = 20;
const EXAMPLES: usize = 5;
/// Different values are counted up to this many in all columns together, and so many in each.
const MOST_COUNTED: (usize, usize) = (4_000_000, 100_000);
/// Beyond this, a double no longer holds every whole number.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Serialize)]
pub struct Inspection {
    /// Those that would be trained on.
    pub rows: usize,
    /// In the source's order.
    pub columns: Vec<ColumnReport>,
    pub notes: Vec<Note>,
    pub layout: Option<FileLayout>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ColumnReport {
    pub name: String,
    pub r#type: ColumnType,
    pub role: Role,
    pub reason: Option<String>,
    pub missing: usize,
    pub distinct: usize,
    pub decimal: Option<char>,
    pub date_order: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip)]
    pub examples: Vec<OwnedCell>,
    #[serde(skip)]
    pub first_cells: Vec<OwnedCell>,
}

/// A cell that outlives its batch.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnedCell {
    Plain(Cell<'static>),
    Text(String),
}

impl OwnedCell {
    fn of(cell: Cell) -> Self {
        Self::Plain(match cell {
            Cell::Text(text) => return Self::Text(text.into()),
            Cell::Number(value) => Cell::Number(value),
            Cell::Boolean(truth) => Cell::Boolean(truth),
            Cell::Date(value) => Cell::Date(value),
            Cell::Time(value) => Cell::Time(value),
            Cell::Absent | Cell::Other => Cell::Absent,
        })
    }

    pub fn cell(&self) -> Cell<'_> {
        match self {
            Self::Plain(cell) => *cell,
            Self::Text(text) => Cell::Text(text),
        }
    }
}

#[derive(Default)]
struct Tally {
    /// Its column in the first batch that had it.
    position: Option<usize>,
    missing: usize,
    hashes: FxHashSet<u64>,
    examples: Vec<OwnedCell>,
    first_cells: Vec<OwnedCell>,
}

/// Reads the whole source, whose purpose must be [`super::ReadPurpose::Inspect`].
pub async fn inspect(job: &Job, mut source: SourceReader<impl Messages>) -> Result<Inspection> {
    let (mut tallies, mut rows) = (Vec::new(), 0);
    while let Some(typed) = source.next(job).await? {
        let Some((reading, batch)) = source.reading().zip(typed.batch) else { continue };
        tallies.resize_with(reading.fields.len(), Tally::default);
        let most = (MOST_COUNTED.0 / tallies.len().max(1)).clamp(EXAMPLES, MOST_COUNTED.1);
        job.for_each(reading.fields.iter().zip(&mut tallies), |(field, tally)| {
            tally.add(field, &batch, most);
            Ok(())
        })
        .await?;
        rows += batch.rows;
        job.report(|progress| progress.rows_done = rows as u64);
    }
    let reading = source.reading().expect("a source without rows is refused");
    let mut found: Vec<_> =
        reading.fields.iter().zip(tallies).filter(|it| it.1.position.is_some()).collect();
    // A feature that has a second role is listed once.
    found.sort_by_key(|(_, tally)| tally.position);
    found.dedup_by_key(|(field, _)| &field.name);
    let columns = found.into_iter().map(|(field, tally)| report(reading, field, tally)).collect();
    Ok(Inspection { rows, columns, notes: source.notes(), layout: source.layout() })
}

impl Tally {
    fn add(&mut self, field: &Field, batch: &Batch, most_distinct: usize) {
        self.position = self.position.or(field.column());
        let cells = field.cells(batch);
        for row in 0..batch.rows {
            let cell = cells.map_or(Cell::Absent, |(grid, column)| grid.cell(row, column));
            let cell = as_read(&field.reader, cell).unwrap_or(Cell::Absent);
            if self.first_cells.len() < PREVIEW_ROWS {
                self.first_cells.push(OwnedCell::of(cell));
            }
            if cell == Cell::Absent {
                self.missing += 1;
            } else if self.hashes.len() < most_distinct
                && self.hashes.insert(FxBuildHasher.hash_one(cell.spelling()))
                && self.examples.len() < EXAMPLES
            {
                self.examples.push(OwnedCell::of(cell));
            }
        }
    }
}

fn report(reading: &Reading, field: &Field, tally: Tally) -> ColumnReport {
    let Field { name, role, reader, .. } = field;
    let left_out = reading.inference.left_out.iter().find(|(column, _)| column == name);
    let is_european = |chosen: Option<Convention>, kind| {
        chosen.filter(|_| reader.kind == Some(kind)).map(|it| it == Convention::European)
    };
    ColumnReport {
        name: name.clone(),
        r#type: reader.kind.unwrap_or_default(),
        role: *role,
        reason: match left_out {
            Some((_, reason)) => Some((*reason).into()),
            None if *role == Role::Feature => None,
            None if *role != Role::Unused => Some(format!("it is the {}", role.setting())),
            None if reading.options().ignore.contains(name) => {
                Some(format!("it is listed in {}", role.setting()))
            }
            None => Some(format!("it is not listed in {}", Role::Feature.setting())),
        },
        missing: tally.missing,
        distinct: tally.hashes.len(),
        decimal: is_european(reader.decimal.chosen, ColumnType::Number)
            .map(|is| if is { ',' } else { '.' }),
        date_order: is_european(reader.date_order.chosen, ColumnType::Date)
            .map(|is| if is { "dmy" } else { "mdy" }),
        unit: reader.spelling.unit().map(String::from),
        examples: tally.examples,
        first_cells: tally.first_cells,
    }
}

/// The cell in its column's type, or `None` if it does not fit. A whole number that a double would
/// round stays text.
pub fn as_read<'a>(reader: &'a ColumnReader, cell: Cell<'a>) -> Option<Cell<'a>> {
    let trimmed = if let Cell::Text(text) = cell { Cell::Text(trim(text)) } else { cell };
    let value = match reader.read(cell) {
        Ok(value) if value.is_nan() => return Some(Cell::Absent),
        Ok(value) | Err(Snag::Mended(_, value)) => Some(value).filter(|it| !it.is_nan())?,
        Err(Snag::New | Snag::Ambiguous) => return Some(trimmed),
    };
    Some(match (reader.kind?, trimmed) {
        (ColumnType::Category, _) => {
            reader.dictionary.names().get(value as usize).map_or(trimmed, |it| Cell::Text(it))
        }
        (ColumnType::Text, _) => trimmed,
        (ColumnType::Boolean, _) => Cell::Boolean(value != 0.0),
        (ColumnType::Date, _) => Cell::Date(value),
        (ColumnType::Time, _) => Cell::Time(value),
        (_, Cell::Text(text))
            if value.abs() > MAX_SAFE_INTEGER && !text.contains(['.', 'e', 'E', 'n', 'N']) =>
        {
            trimmed
        }
        _ => Cell::Number(value),
    })
}
