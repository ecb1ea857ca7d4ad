//! Binned pages that are all in memory, and so can be read on any thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::lanes::{LaneCopies, PageLanes};
use super::layout::Layout;
use super::page::Page;

pub struct ResidentPages {
    pub(super) layout: Arc<Layout>,
    pub(super) pages: Vec<Page>,
    pub(super) lane_copies: Option<Arc<LaneCopies>>,
    /// The count that the data set reports.
    pub(super) passes: Arc<AtomicU64>,
}

impl ResidentPages {
    pub(super) fn start_pass(&self) -> &[Page] {
        self.passes.fetch_add(1, Ordering::Relaxed);
        &self.pages
    }

    pub(super) fn lanes(&self) -> &[PageLanes] {
        self.lane_copies.as_ref().map_or(&[], |copies| &copies.pages)
    }
}
