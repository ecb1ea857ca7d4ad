//! Lanes of resident pages, each copied out on its own.
//!
//! Dividing a node's rows reads one lane. In its tile that lane is spread over up to eight times
//! the cache lines, and the misses take longer than the work.

use std::sync::OnceLock;

use super::binned::BinnedPage;
use super::layout::{Layout, Tile};
use super::storage::Reservation;
use crate::error::Result;
use crate::memory;

/// With more lanes than this, dividing rows is too small a part of the work to spend memory on.
const MAX_ROW_BYTES: usize = 128;

pub(super) struct LaneCopies {
    pub pages: Vec<PageLanes>,
    _room: Reservation,
}

/// By the lane's byte in a row of all dense tiles. A lane is copied when it is first asked for.
pub struct PageLanes(Vec<OnceLock<Vec<u8>>>);

impl LaneCopies {
    /// The memory that copies of every lane would take, unless they are not worth making.
    pub(super) fn bytes(layout: &Layout) -> Option<usize> {
        let is_worthwhile =
            layout.rows > layout.page_rows && layout.dense_row_bytes <= MAX_ROW_BYTES;
        layout.rows.checked_mul(layout.dense_row_bytes).filter(|_| is_worthwhile)
    }

    pub(super) fn new(layout: &Layout, pages: usize, room: Reservation) -> Self {
        let page = |_| PageLanes(vec![OnceLock::new(); layout.dense_row_bytes]);
        Self { pages: (0..pages).map(page).collect(), _room: room }
    }
}

impl PageLanes {
    /// Each row's code in one lane of a narrow tile.
    #[inline(never)]
    pub fn codes(&self, page: BinnedPage, tile: &Tile, lane: usize) -> Result<&[u8]> {
        let slot = &self.0[tile.position + lane];
        if let Some(codes) = slot.get() {
            return Ok(codes);
        }
        let mut codes = memory::filled(0, page.rows)?;
        for (code, row) in codes.iter_mut().zip(page.dense(tile).chunks_exact(tile.lanes())) {
            *code = row[lane];
        }
        Ok(slot.get_or_init(|| codes))
    }
}
