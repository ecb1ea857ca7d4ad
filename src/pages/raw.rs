//! Pages of unbinned values, and the regrouping of a source's rows into them.
//!
//! A payload is little-endian 32-bit words: 0 and the values by row, or 1 and the compressed rows
//! as starts, columns and values.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::page::Page;
use crate::error::Result;
use crate::memory;
use crate::table::{Matrix, Values};

/// A page holds about this many values: 2 MiB of dense ones.
const PAGE_VALUES: usize = 1 << 19;
const MAX_ROWS: usize = 1 << 15;
const WORD: usize = 4;

/// What a raw page is tied to.
pub(super) fn fingerprint(columns: usize) -> u64 {
    columns as u64
}

pub(super) fn encode(matrix: &Matrix, first_row: usize) -> Result<Page> {
    let parts: &[&[u8]] = match &matrix.values {
        Values::Dense(values) => &[&0u32.to_le_bytes(), cast_slice(values)],
        Values::Sparse { starts, columns, values } => {
            &[&1u32.to_le_bytes(), cast_slice(starts), cast_slice(columns), cast_slice(values)]
        }
    };
    Page::new(fingerprint(matrix.columns), first_row..first_row + matrix.rows, parts)
}

/// The values of some of the page's rows, counted from its first.
pub(super) fn decode(page: &Page, columns: usize, rows: Range<usize>) -> Result<Matrix> {
    let (kind, body) = page.payload().split_at(WORD);
    if kind[0] == 0 {
        let values = words(body, rows.start * columns..rows.end * columns)?;
        return Ok(Matrix::dense(rows.len(), columns, values));
    }
    let mut starts: Vec<u32> = words(body, rows.start..rows.end + 1)?;
    let entries = starts[0] as usize..starts[rows.len()] as usize;
    starts.iter_mut().for_each(|start| *start -= entries.start as u32);
    let body = &body[(page.rows().len() + 1) * WORD..];
    let (indices, values) = body.split_at(body.len() / 2);
    let values = Values::Sparse {
        starts,
        columns: words(indices, entries.clone())?,
        values: words(values, entries)?,
    };
    Ok(Matrix { rows: rows.len(), columns, values })
}

fn words<T: Pod>(bytes: &[u8], range: Range<usize>) -> Result<Vec<T>> {
    let bytes = &bytes[range.start * WORD..range.end * WORD];
    if let Ok(aligned) = bytemuck::try_cast_slice(bytes) {
        return memory::copied(aligned);
    }
    let mut words = memory::filled(T::zeroed(), range.len())?;
    cast_slice_mut(&mut words).copy_from_slice(bytes);
    Ok(words)
}

/// Regroups rows into pages whose ends depend on the rows alone, never on the caller's batches.
#[derive(Default)]
pub(super) struct PageBuilder {
    open: Option<Matrix>,
}

impl PageBuilder {
    /// Returns the pages that these rows fill.
    pub fn push(&mut self, piece: Matrix) -> Result<Vec<Matrix>> {
        let is_dense = matches!(piece.values, Values::Dense(_));
        if is_dense && self.open.is_none() && piece.rows == room(&empty_like(&piece)) {
            return Ok(vec![piece]);
        }
        let mut full = Vec::new();
        let mut row = 0;
        while row < piece.rows {
            let page = self.open.get_or_insert_with(|| empty_like(&piece));
            row += append(page, &piece, row)?;
            if room(page) == 0 {
                full.extend(self.open.take());
            }
        }
        Ok(full)
    }

    pub fn finish(&mut self) -> Option<Matrix> {
        self.open.take()
    }
}

fn empty_like(piece: &Matrix) -> Matrix {
    let values = match piece.values {
        Values::Dense(_) => Values::Dense(Vec::new()),
        Values::Sparse { .. } => {
            Values::Sparse { starts: vec![0], columns: Vec::new(), values: Vec::new() }
        }
    };
    Matrix { rows: 0, columns: piece.columns, values }
}

/// The most rows that the page can still take.
fn room(page: &Matrix) -> usize {
    match &page.values {
        Values::Dense(_) => (PAGE_VALUES / page.columns.max(1)).clamp(1, MAX_ROWS) - page.rows,
        Values::Sparse { values, .. } if values.len() >= PAGE_VALUES / 2 => 0,
        Values::Sparse { .. } => MAX_ROWS - page.rows,
    }
}

/// Appends at least one of the piece's rows from `first` on, and returns how many.
fn append(page: &mut Matrix, piece: &Matrix, first: usize) -> Result<usize> {
    let room = room(page);
    let count = match (&mut page.values, &piece.values) {
        (Values::Dense(values), Values::Dense(more)) => {
            let count = room.min(piece.rows - first);
            memory::reserve(values, room * piece.columns)?;
            values.extend_from_slice(&more[first * piece.columns..][..count * piece.columns]);
            count
        }
        (
            Values::Sparse { starts, columns, values },
            Values::Sparse { starts: more_starts, columns: more_columns, values: more_values },
        ) => {
            let entries = more_starts[first] as usize..more_starts[first + 1] as usize;
            memory::extend(columns, &more_columns[entries.clone()])?;
            memory::extend(values, &more_values[entries])?;
            starts.push(values.len() as u32);
            1
        }
        _ => unreachable!("a RowSource keeps one layout"),
    };
    page.rows += count;
    Ok(count)
}
