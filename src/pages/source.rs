//! A data set's binned pages, in memory or in its store.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use super::binner::Binner;
use super::cache::PageCache;
use super::feed::Feed;
use super::lanes::LaneCopies;
use super::layout::Layout;
use super::page::Page;
use super::resident::ResidentPages;
use super::storage::{Reservation, Storage};
use crate::error::Result;
use crate::runtime::{Job, Phase, Stage};

/// A data set's rows under one set of cuts. Whether they were binned from cached raw pages or from
/// a replay of the source, the first pass wrote the cache and every later one reads only that.
pub struct BinnedPages {
    layout: Arc<Layout>,
    pub(super) cache: PageCache,
    pub(super) in_use: Cell<bool>,
    lane_copies: RefCell<Weak<LaneCopies>>,
}

impl BinnedPages {
    pub(super) fn new(layout: Arc<Layout>, cache: PageCache) -> Self {
        Self { layout, cache, in_use: Cell::new(false), lane_copies: RefCell::default() }
    }

    /// Bins one pass of `feed`. `room` is the memory that the pages can count on by its end.
    pub(super) async fn bin(
        job: &Job,
        feed: &mut dyn Feed,
        layout: Layout,
        storage: &Rc<Storage>,
        room: usize,
    ) -> Result<Self> {
        let stage = job.enter(Stage::Bin);
        let resident_share = (room as f64 / layout.total_bytes() as f64).min(1.0);
        let cache = PageCache::new(storage, layout.fingerprint, resident_share);
        let mut binner = Binner::new(&layout, job.threads())?;
        while let Some(rows) = feed.next(job).await? {
            for page in binner.push(job, &rows).await? {
                cache.push(job, page).await?;
            }
            if job.progress().phase == Phase::Binning {
                job.report(|progress| progress.rows_done += rows.rows as u64);
            }
        }
        cache.flush(job).await?;
        job.enter(stage);
        Ok(Self::new(Arc::new(layout), cache))
    }

    /// Holds pages made by [`super::BinnedPage::select`], within memory that the caller reserved.
    pub fn of_selection(&self, pages: Vec<Page>) -> ResidentPages {
        let layout = Arc::clone(&self.layout);
        ResidentPages { layout, pages, lane_copies: None, passes: Arc::default() }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The pages, if all are in memory. Their lanes may be copied for as long as the result is held.
    pub fn resident(&self) -> Option<ResidentPages> {
        let bundles = 0..self.cache.bundles.borrow().len();
        let bundles: Vec<_> = bundles.map(|at| self.cache.resident(at)).collect::<Option<_>>()?;
        Some(ResidentPages {
            layout: Arc::clone(&self.layout),
            pages: bundles.concat(),
            lane_copies: self.hold_lane_copies(),
            passes: Arc::clone(&self.cache.storage.passes),
        })
    }

    /// Sets `bytes` of the memory limit aside, moving pages to the store if it must.
    pub async fn reserve(&self, job: &Job, bytes: usize) -> Result<Option<Reservation>> {
        let storage = &self.cache.storage;
        if bytes > storage.free_bytes() + self.cache.resident_bytes() {
            return Ok(None);
        }
        self.cache.make_room(job, bytes).await?;
        Ok(storage.reserve(bytes))
    }

    /// `None` unless they are worth making, and the limit has that room to spare.
    fn hold_lane_copies(&self) -> Option<Arc<LaneCopies>> {
        let held = self.lane_copies.borrow().upgrade();
        held.or_else(|| {
            let room = self.cache.storage.reserve(LaneCopies::bytes(&self.layout)?)?;
            let copies = Arc::new(LaneCopies::new(&self.layout, self.cache.pages(), room));
            self.lane_copies.replace(Arc::downgrade(&copies));
            Some(copies)
        })
    }
}
