//! Consecutive rows of a table or file, with what an error needs in order to place a cell.

use std::sync::Arc;

use super::{Grid, Header};
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub header: Arc<Header>,
    pub rows: usize,
    /// For sparse rows, one column that holds the entries.
    pub grid: Grid,
    pub sparse: Option<SparseIndex>,
    pub given: RowValues,
    pub origin: Origin,
}

/// Row `r` owns the entries `starts[r]..starts[r + 1]`, whose `columns` are not yet checked.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseIndex {
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
}

/// Targets that came as arrays beside the table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowValues {
    pub label: Option<Grid>,
    pub weight: Option<Grid>,
    pub group: Option<Grid>,
    pub base_margin: Option<Grid>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// Stretches of the caller's tables, in order.
    Tables(Vec<Stretch>),
    /// The line that each row starts on.
    Lines(Vec<u64>),
}

/// From `start` on, rows come from the caller's `batch`, beginning with its row `first_row`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub start: usize,
    /// `None` where one table is the whole source.
    pub batch: Option<u64>,
    pub first_row: u64,
}

impl Batch {
    /// A copy of these rows alone.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        let select = |grid: &Option<Grid>| grid.as_ref().map(|it| it.select(rows)).transpose();
        let RowValues { label, weight, group, base_margin } = &self.given;
        let given = RowValues {
            label: select(label)?,
            weight: select(weight)?,
            group: select(group)?,
            base_margin: select(base_margin)?,
        };
        let (grid, sparse) = match &self.sparse {
            None => (self.grid.select(rows)?, None),
            Some(SparseIndex { starts, columns }) => {
                let (mut entries, mut kept_starts) = (Vec::new(), vec![0]);
                for &row in rows {
                    entries.extend(starts[row] as usize..starts[row + 1] as usize);
                    kept_starts.push(entries.len() as u32);
                }
                let columns = entries.iter().map(|&entry| columns[entry]).collect();
                (self.grid.select(&entries)?, Some(SparseIndex { starts: kept_starts, columns }))
            }
        };
        let (header, origin) = (self.header.clone(), self.origin.select(rows));
        Ok(Self { header, rows: rows.len(), grid, sparse, given, origin })
    }
}

impl Origin {
    /// "Line 12", "Row 11" or "Batch 2, row 3". Lines count from 1, and the others from 0.
    pub fn place(&self, row: usize) -> String {
        match self {
            Self::Lines(lines) => format!("Line {}", lines[row]),
            Self::Tables(stretches) => match stretch_from(stretches, row) {
                Stretch { batch: Some(batch), first_row, .. } => {
                    format!("Batch {batch}, row {first_row}")
                }
                Stretch { first_row, .. } => format!("Row {first_row}"),
            },
        }
    }

    /// "The file", "The table" or "Batch 2".
    #[cold]
    pub fn table(&self) -> String {
        match self {
            Self::Lines(_) => "The file".into(),
            Self::Tables(stretches) => match stretches.first().and_then(|first| first.batch) {
                Some(batch) => format!("Batch {batch}"),
                None => "The table".into(),
            },
        }
    }

    /// Puts the place of a cell in front of what is wrong with it.
    #[cold]
    pub fn locate(&self, row: usize, column: &str, fault: Error) -> Error {
        let place = self.place(row);
        let located = fault.within(&format!("{place}, column {}", quote(column))).in_column(column);
        match self {
            Self::Lines(lines) => located.at_line(lines[row]),
            Self::Tables(_) => located,
        }
    }

    fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Lines(lines) => Self::Lines(rows.iter().map(|&row| lines[row]).collect()),
            Self::Tables(stretches) => {
                let own = |(start, &row)| Stretch { start, ..stretch_from(stretches, row) };
                Self::Tables(rows.iter().enumerate().map(own).collect())
            }
        }
    }
}

/// The stretch that would start at this row.
fn stretch_from(stretches: &[Stretch], row: usize) -> Stretch {
    let around = stretches[stretches.partition_point(|it| it.start <= row) - 1];
    Stretch { start: row, first_row: around.first_row + (row - around.start) as u64, ..around }
}

/// The user's text in a message: quoted, and cut if it is long.
pub fn quote(text: &str) -> String {
    const SHOWN: usize = 60;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
