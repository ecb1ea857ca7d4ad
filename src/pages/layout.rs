//! How a data set's columns are grouped into tiles.
//!
//! A tile is a few columns whose histogram fits the first-level cache. It is the unit of a page's
//! layout, of histogram memory and of work for a thread.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use super::page::{HEADER_BYTES, checksum};
use crate::memory::MIB;
pub use crate::pages::quantiles::BYTE_CODES;
use crate::pages::quantiles::{ColumnBins, ColumnCuts};

/// Rows are numbered within their page in 16 bits.
pub const MAX_PAGE_ROWS: usize = 1 << 15;
const MIN_PAGE_ROWS: usize = 64;
const PAGE_BYTES: usize = 2 * MIB;
/// About what a core keeps in its own caches.
const CACHED_BYTES: usize = 3 * MIB / 2;

/// A shared lane's histogram is taken apart at every node, which only many rows pay for.
const ROWS_PER_SHARED_CODE: usize = 512;

/// The most lanes in a dense tile.
pub const MAX_LANES: usize = 8;
/// Splitting on a sparse column reads its whole tile.
const MAX_SPARSE_LANES: usize = 64;
/// At 16 bytes a cell this is 32 KiB. A column with more bins than this is a tile by itself.
const TILE_CELLS: usize = MAX_LANES * BYTE_CODES;

/// A sparse entry takes 4 bytes and about 3 times the work of a dense one.
const SPARSE_BELOW_ONE_IN: usize = 5;
const SPARSE_ENTRY_BYTES: usize = 4;
/// Follows the dense tiles, so that a row of any width can be loaded as eight bytes.
pub(super) const PADDING_BYTES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileKind {
    /// A byte for each row and lane.
    Narrow,
    /// Two bytes for each row and lane.
    Wide,
    /// An entry for each value that is present.
    Sparse,
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub kind: TileKind,
    pub members: Vec<Member>,
    /// Where each lane's cells start in the tile's histogram, and where the last one's end.
    pub starts: Vec<u32>,
    /// Values stored for each row, on average.
    pub values_per_row: f64,
    /// Dense: the bytes that a row has in the tiles before this. Sparse: how many come before it.
    pub(super) position: usize,
}

/// A column's place in its tile.
///
/// Columns with few codes share a narrow lane, as the digits of one number. With 12 months and 16
/// airlines, `month + 12 * airline` takes one byte and one addition to a histogram, not two.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub column: u32,
    pub lane: usize,
    /// What one step of this column's code adds to the lane's.
    pub stride: usize,
    /// Its bins and, if it is dense and has missing values, one code for those.
    pub codes: usize,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub rows: usize,
    /// The most that a page holds.
    pub page_rows: usize,
    pub columns: Vec<ColumnBins>,
    /// The dense tiles, then the sparse ones.
    pub tiles: Vec<Tile>,
    /// The tile of each column, and which of its members the column is.
    places: Vec<(u32, u32)>,
    pub(super) dense_tiles: usize,
    pub(super) dense_row_bytes: usize,
    pub(super) fingerprint: u64,
}

impl Member {
    /// This column's part of a code of its lane.
    pub fn code_in(&self, lane_code: usize) -> usize {
        lane_code / self.stride % self.codes
    }
}

impl Tile {
    pub fn lanes(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn cells(&self) -> usize {
        self.starts[self.lanes()] as usize
    }

    pub fn lane_cells(&self, lane: usize) -> Range<usize> {
        self.starts[lane] as usize..self.starts[lane + 1] as usize
    }

    pub(super) fn row_bytes(&self) -> usize {
        match self.kind {
            TileKind::Narrow => self.lanes(),
            TileKind::Wide => self.lanes() * 2,
            TileKind::Sparse => 0,
        }
    }
}

impl Layout {
    /// Stored pages rely on this arrangement: changing it needs a new page format version.
    pub fn new(rows: usize, columns: Vec<ColumnBins>) -> Self {
        let kinds = [TileKind::Narrow, TileKind::Wide, TileKind::Sparse];
        let mut tiles: Vec<Tile> =
            kinds.into_iter().flat_map(|kind| tiles_of(kind, rows, &columns)).collect();
        let dense_tiles = tiles.partition_point(|tile| tile.kind != TileKind::Sparse);
        let mut places = vec![(0, 0); columns.len()];
        let mut dense_row_bytes = 0;
        for (index, tile) in tiles.iter_mut().enumerate() {
            tile.position = index.checked_sub(dense_tiles).unwrap_or(dense_row_bytes);
            dense_row_bytes += tile.row_bytes();
            for (at, member) in tile.members.iter().enumerate() {
                places[member.column as usize] = (index as u32, at as u32);
            }
        }
        let fingerprint = fingerprint_of(&columns);
        let mut layout = Self {
            rows,
            page_rows: 0,
            columns,
            tiles,
            places,
            dense_tiles,
            dense_row_bytes,
            fingerprint,
        };
        let fitting = (PAGE_BYTES as f64 / layout.row_bytes()) as usize;
        layout.page_rows = 1 << fitting.clamp(MIN_PAGE_ROWS, MAX_PAGE_ROWS).ilog2();
        layout
    }

    pub fn cuts(&self, column: usize) -> &ColumnCuts {
        &self.columns[column].cuts
    }

    /// The index of the column's tile, and its place there.
    pub fn place(&self, column: usize) -> (usize, &Member) {
        let (tile, member) = self.place_by_index(column);
        (tile, &self.tiles[tile].members[member])
    }

    /// The same by the member's index, which in a sparse tile is its lane.
    pub(super) fn place_by_index(&self, column: usize) -> (usize, usize) {
        let (tile, member) = self.places[column];
        (tile as usize, member as usize)
    }

    pub fn sparse_tiles(&self) -> &[Tile] {
        &self.tiles[self.dense_tiles..]
    }

    /// The size of all pages together, rounded up.
    pub fn total_bytes(&self) -> u64 {
        let page_overhead =
            HEADER_BYTES + PADDING_BYTES + self.sparse_tiles().len() * size_of::<u32>() + 1;
        (self.row_bytes() * self.rows as f64) as u64
            + (self.rows.div_ceil(self.page_rows) * page_overhead) as u64
    }

    /// Whether the dense tiles and eight bytes of gradients a row stay in cache from pass to pass.
    pub fn fits_cache(&self) -> bool {
        self.rows.saturating_mul(self.dense_row_bytes + 8) <= CACHED_BYTES
    }

    /// The size of an average row.
    pub fn row_bytes(&self) -> f64 {
        let entries: f64 = self.sparse_tiles().iter().map(|tile| tile.values_per_row).sum();
        self.dense_row_bytes as f64 + entries * SPARSE_ENTRY_BYTES as f64
    }
}

/// How the column is stored, and how many codes it has there.
fn kind_of(column: &ColumnBins, rows: usize) -> (TileKind, usize) {
    match column.cuts.bins() + usize::from(column.present < rows) {
        _ if column.present < rows.div_ceil(SPARSE_BELOW_ONE_IN) => {
            (TileKind::Sparse, column.cuts.bins())
        }
        codes @ ..=BYTE_CODES => (TileKind::Narrow, codes),
        codes => (TileKind::Wide, codes),
    }
}

/// The columns of each lane of that kind, with their codes.
fn lanes_of(kind: TileKind, rows: usize, columns: &[ColumnBins]) -> Vec<Vec<(u32, usize)>> {
    let kinds = (0..).zip(columns).map(|(column, profile)| (column, kind_of(profile, rows)));
    let mut waiting: VecDeque<_> =
        kinds.filter(|(_, of)| of.0 == kind).map(|(column, of)| (column, of.1)).collect();
    let most_codes =
        if kind == TileKind::Narrow { BYTE_CODES.min(rows / ROWS_PER_SHARED_CODE) } else { 0 };
    // The column with the most codes opens a lane, and those with the fewest fill it up.
    waiting.make_contiguous().sort_by_key(|&(_, codes)| Reverse(codes.min(most_codes)));
    let mut lanes = Vec::new();
    while let Some(first) = waiting.pop_front() {
        let (mut lane, mut codes) = (vec![first], first.1);
        while let Some(&next) =
            waiting.back().filter(|next| codes.saturating_mul(next.1) <= most_codes)
        {
            waiting.pop_back();
            lane.push(next);
            codes *= next.1;
        }
        lanes.push(lane);
    }
    lanes
}

fn tiles_of(kind: TileKind, rows: usize, columns: &[ColumnBins]) -> Vec<Tile> {
    let is_sparse = kind == TileKind::Sparse;
    let lanes = lanes_of(kind, rows, columns);
    // Even tiles, such as 7 + 7 + 7 + 7 and not 8 + 8 + 8 + 4, make even tasks.
    let fewest_tiles = lanes.len().div_ceil(if is_sparse { MAX_SPARSE_LANES } else { MAX_LANES });
    let most_lanes = lanes.len().div_ceil(fewest_tiles.max(1));
    let mut tiles: Vec<Tile> = Vec::new();
    for lane in lanes {
        let cells: usize = lane.iter().map(|&(_, codes)| codes).product();
        if !tiles
            .last()
            .is_some_and(|tile| tile.lanes() < most_lanes && tile.cells() + cells <= TILE_CELLS)
        {
            tiles.push(Tile {
                kind,
                members: Vec::new(),
                starts: vec![0],
                values_per_row: 0.0,
                position: 0,
            });
        }
        let last = tiles.len() - 1;
        let tile = &mut tiles[last];
        let mut stride = 1;
        for &(column, codes) in &lane {
            tile.members.push(Member { column, lane: tile.lanes(), stride, codes });
            stride *= codes;
        }
        tile.starts.push((tile.cells() + cells) as u32);
        tile.values_per_row +=
            if is_sparse { columns[lane[0].0 as usize].present as f64 / rows as f64 } else { 1.0 };
    }
    tiles
}

fn fingerprint_of(columns: &[ColumnBins]) -> u64 {
    let mut words = Vec::new();
    for column in columns {
        words.extend_from_slice(&[column.present as u32, column.cuts.bins() as u32]);
        if let ColumnCuts::Numeric(cuts) = &column.cuts {
            words.extend_from_slice(bytemuck::cast_slice(cuts));
        }
    }
    checksum(bytemuck::cast_slice(&words))
}
