//! The payload of a binned page.
//!
//! Each dense tile comes first, as its rows one after another, with a code for each lane. Then come
//! padding, the end of each sparse tile's entries as u32, and those entries in row order.
//! All numbers are little-endian.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};

use super::layout::{Layout, PADDING_BYTES, Tile, TileKind};
use super::page::Page;
use crate::error::Result;
use crate::memory;
use crate::table::{Matrix, Values};

/// A value that is present: its row in the page and its cell in the tile's histogram.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SparseEntry {
    row: [u8; 2],
    cell: [u8; 2],
}

impl SparseEntry {
    pub(super) fn new(row: usize, cell: usize) -> Self {
        Self { row: (row as u16).to_le_bytes(), cell: (cell as u16).to_le_bytes() }
    }

    #[inline]
    pub fn row(self) -> usize {
        u16::from_le_bytes(self.row).into()
    }

    #[inline]
    pub fn cell(self) -> usize {
        u16::from_le_bytes(self.cell).into()
    }
}

/// A page read through its layout.
#[derive(Clone, Copy)]
pub struct BinnedPage<'a> {
    pub layout: &'a Layout,
    pub first_row: usize,
    pub rows: usize,
    payload: &'a [u8],
}

impl<'a> BinnedPage<'a> {
    pub fn new(layout: &'a Layout, page: &'a Page) -> Self {
        Self {
            layout,
            first_row: page.rows().start,
            rows: page.rows().len(),
            payload: page.payload(),
        }
    }

    /// Puts a page together from the bytes of the dense tiles and each sparse tile's entries.
    pub(super) fn assemble(
        layout: &Layout,
        rows: Range<usize>,
        dense: &[u8],
        sparse: &[Vec<SparseEntry>],
    ) -> Result<Page> {
        let mut end = 0;
        let end_of = |entries: &Vec<SparseEntry>| {
            end += entries.len() as u32;
            end.to_le_bytes()
        };
        let ends: Vec<_> = sparse.iter().map(end_of).collect();
        let mut parts = vec![dense, &[0; PADDING_BYTES], ends.as_flattened()];
        parts.extend(sparse.iter().map(|entries| cast_slice(entries)));
        Page::new(layout.fingerprint, rows, &parts)
    }

    /// The codes of a dense tile, and eight bytes of no meaning after them.
    pub fn dense(&self, tile: &Tile) -> &'a [u8] {
        &self.payload[tile.position * self.rows..][..tile.row_bytes() * self.rows + PADDING_BYTES]
    }

    /// The entries of a sparse tile.
    pub fn sparse(&self, tile: &Tile) -> &'a [SparseEntry] {
        let rest = &self.payload[self.layout.dense_row_bytes * self.rows + PADDING_BYTES..];
        let (table, body) = rest.split_at(self.layout.sparse_tiles().len() * size_of::<u32>());
        let end_of = |tile: usize| u32::from_le_bytes(table.as_chunks().0[tile]) as usize;
        &cast_slice(body)[tile.position.checked_sub(1).map_or(0, end_of)..end_of(tile.position)]
    }

    /// Gives each value as the lower edge of its bin. At any threshold that the cuts
    /// resolve, such a row goes the way that the raw one does.
    pub fn decode(&self, rows: Range<usize>) -> Result<Matrix> {
        let columns = self.layout.columns.len();
        if self.layout.sparse_tiles().len() <= self.layout.dense_tiles {
            let mut values = memory::filled(f32::NAN, rows.len() * columns)?;
            self.for_each_value(rows.clone(), |row, column, value| {
                values[row * columns + column as usize] = value
            });
            return Ok(Matrix::dense(rows.len(), columns, values));
        }
        let mut entries = Vec::new();
        self.for_each_value(rows.clone(), |row, column, value| entries.push((row, column, value)));
        entries.sort_unstable_by_key(|&(row, column, _)| (row, column));
        let values = Values::Sparse {
            starts: (0..=rows.len())
                .map(|row| entries.partition_point(|entry| entry.0 < row) as u32)
                .collect(),
            columns: entries.iter().map(|entry| entry.1).collect(),
            values: entries.iter().map(|entry| entry.2).collect(),
        };
        Ok(Matrix { rows: rows.len(), columns, values })
    }

    /// A page of only these rows, which ascend, numbered from `first_row`.
    pub fn select(&self, rows: &[u16], first_row: usize) -> Result<Page> {
        let mut dense = memory::with_capacity(rows.len() * self.layout.dense_row_bytes)?;
        for tile in &self.layout.tiles[..self.layout.dense_tiles] {
            let (codes, width) = (self.dense(tile), tile.row_bytes());
            rows.iter().for_each(|&row| {
                dense.extend_from_slice(&codes[usize::from(row) * width..][..width])
            });
        }
        let renumbered = |entry: &SparseEntry| {
            rows.binary_search(&(entry.row() as u16))
                .ok()
                .map(|row| SparseEntry::new(row, entry.cell()))
        };
        let select_entries = |tile| self.sparse(tile).iter().filter_map(renumbered).collect();
        let sparse: Vec<_> = self.layout.sparse_tiles().iter().map(select_entries).collect();
        Self::assemble(self.layout, first_row..first_row + rows.len(), &dense, &sparse)
    }

    /// Visits the values that are present, with rows counted from the start of `rows`.
    fn for_each_value(&self, rows: Range<usize>, mut visit: impl FnMut(usize, u32, f32)) {
        for tile in &self.layout.tiles[..self.layout.dense_tiles] {
            let (codes, lanes) = (self.dense(tile), tile.lanes());
            for member in &tile.members {
                let cuts = self.layout.cuts(member.column as usize);
                let shares_lane = tile.lane_cells(member.lane).len() != member.codes;
                for row in rows.clone() {
                    let at = row * lanes + member.lane;
                    let code = match tile.kind {
                        TileKind::Wide => u16::from_le_bytes(codes.as_chunks().0[at]).into(),
                        _ if shares_lane => member.code_in(codes[at].into()),
                        _ => codes[at].into(),
                    };
                    if code < cuts.bins() {
                        visit(row - rows.start, member.column, cuts.lower_edge(code));
                    }
                }
            }
        }
        for tile in self.layout.sparse_tiles() {
            let entries = self.sparse(tile);
            let entries = &entries[entries.partition_point(|entry| entry.row() < rows.start)..];
            for entry in entries.iter().take_while(|entry| entry.row() < rows.end) {
                let lane = tile.starts.partition_point(|&start| start as usize <= entry.cell()) - 1;
                let (column, code) =
                    (tile.members[lane].column, entry.cell() - tile.starts[lane] as usize);
                let value = self.layout.cuts(column as usize).lower_edge(code);
                visit(entry.row() - rows.start, column, value);
            }
        }
    }
}
