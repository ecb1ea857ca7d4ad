//! Reuses histogram memory, since wasm's allocator is one lock and recently used memory is in cache.

use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::lane_set::LaneSet;
use super::pair::Sums;
use crate::error::Result;
use crate::memory;
use crate::pages::{BYTE_CODES, Tile, TileKind};
use crate::runtime::thread_index;

/// One node's sums for the cells of one tile, and some padding: such a plane for each output.
pub type TileHistogram = Vec<Sums>;

/// Buffers come in multiples of this many cells, so that tiles of about the same size share them.
const SIZE_STEP: usize = 64;

/// Threads beyond this many share shelves.
const SHELVES: usize = 16;

#[derive(Default)]
pub struct HistogramPool {
    /// Each thread's free buffers, by length. Another thread's would be in that one's cache.
    shelves: [Mutex<FxHashMap<usize, Vec<TileHistogram>>>; SHELVES],
}

impl HistogramPool {
    /// The size of one plane for this tile.
    pub fn bytes(tile: &Tile) -> usize {
        plane_cells(tile) * size_of::<Sums>()
    }

    pub fn zeroed(&self, tile: &Tile, lanes: LaneSet, outputs: usize) -> Result<TileHistogram> {
        let (own, length) = (thread_index(), memory::cells(plane_cells(tile), outputs)?);
        let take =
            |shelf: usize| self.shelves[shelf % SHELVES].lock().unwrap().get_mut(&length)?.pop();
        let Some(mut histogram) = (own..own + SHELVES).find_map(take) else {
            return memory::filled(Sums::ZERO, length);
        };
        lanes.cells(tile, outputs).for_each(|cells| bytemuck::fill_zeroes(&mut histogram[cells]));
        Ok(histogram)
    }

    pub fn release(&self, histogram: TileHistogram) {
        let mut shelf = self.shelves[thread_index() % SHELVES].lock().unwrap();
        shelf.entry(histogram.len()).or_default().push(histogram);
    }
}

/// A narrow tile is padded so that any byte is a valid index in any lane, with no bounds check.
pub fn plane_cells(tile: &Tile) -> usize {
    let last_lane = tile.lane_cells(tile.lanes() - 1);
    let reach = if tile.kind == TileKind::Narrow { last_lane.start + BYTE_CODES } else { 0 };
    reach.max(last_lane.end).next_multiple_of(SIZE_STEP)
}
