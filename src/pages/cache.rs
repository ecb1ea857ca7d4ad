//! A series of pages, in memory or in the store.
//!
//! Training reads pages in a cycle, where evicting the least recently used would never hit. So
//! pages that find room stay in memory, and the others are read on every pass.
//!
//! Pages move in bundles of a few, each one record of the store. IndexedDB spends as long on
//! opening a record as on reading a megabyte of it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Weak;
use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};

use super::columns::ColumnCopy;
use super::cursor::{Cursor, Residency};
use super::page::Page;
use super::storage::{Reservation, Storage};
use super::store::{PageKey, Pending};
use crate::error::Result;
use crate::memory::{self, MIB};
use crate::runtime::{Job, Stage};

/// A bundle closes at this size, or at that share of a small memory limit.
const BUNDLE_BYTES: usize = 7 * MIB;
const BUNDLES_IN_LIMIT: usize = 8;
const WRITES_IN_FLIGHT: usize = 3;

pub(super) struct PageCache {
    pub storage: Rc<Storage>,
    pub fingerprint: u64,
    pub bundles: RefCell<Vec<Bundle>>,
    /// Of raw pages, the copies by column that some booster holds, one for each order.
    pub column_copies: RefCell<[Weak<ColumnCopy>; 2]>,
    series: u32,
    /// Pages that wait for their bundle to close.
    open: RefCell<Vec<Page>>,
    /// The share of the pages that may stay in memory as they are pushed.
    resident_share: f64,
    writes: RefCell<VecDeque<Pending<()>>>,
    /// Whether the stored pages outlive this cache, as those of a named data set do.
    persistent: Cell<bool>,
}

pub(super) struct Bundle {
    pub extents: Vec<Extent>,
    pub resident: Option<(Vec<Page>, Reservation)>,
    stored: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Extent {
    pub rows: Range<usize>,
    pub bytes: usize,
}

/// What it takes to find a series of pages in its store again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CacheIndex {
    series: u32,
    bundles: Vec<Vec<Extent>>,
}

impl Bundle {
    pub fn bytes(&self) -> usize {
        self.extents.iter().map(|extent| extent.bytes).sum()
    }
}

impl PageCache {
    pub fn new(storage: &Rc<Storage>, fingerprint: u64, resident_share: f64) -> Self {
        Self {
            storage: Rc::clone(storage),
            fingerprint,
            bundles: RefCell::default(),
            column_copies: RefCell::default(),
            series: storage.next_series.replace(storage.next_series.get() + 1),
            open: RefCell::default(),
            resident_share,
            writes: RefCell::default(),
            persistent: Cell::new(false),
        }
    }

    pub fn restore(storage: &Rc<Storage>, fingerprint: u64, index: CacheIndex) -> Self {
        let mut cache = Self::new(storage, fingerprint, 1.0);
        (cache.series, cache.persistent) = (index.series, Cell::new(true));
        storage.next_series.update(|next| next.max(index.series + 1));
        for extents in index.bundles {
            let bundle = Bundle { extents, resident: None, stored: true };
            storage.bytes_stored.update(|stored| stored + bundle.bytes() as u64);
            cache.bundles.get_mut().push(bundle);
        }
        cache
    }

    pub fn pages(&self) -> usize {
        self.bundles.borrow().iter().map(|bundle| bundle.extents.len()).sum()
    }

    pub fn page_rows(&self) -> Vec<Range<usize>> {
        let bundles = self.bundles.borrow();
        bundles.iter().flat_map(|bundle| &bundle.extents).map(|it| it.rows.clone()).collect()
    }

    pub fn resident_bytes(&self) -> usize {
        let bundles = self.bundles.borrow();
        bundles.iter().filter_map(|bundle| Some(bundle.resident.as_ref()?.1.bytes())).sum()
    }

    /// Appends a page. It can be read once [`Self::flush`] has been called.
    pub async fn push(&self, job: &Job, page: Page) -> Result<()> {
        self.open.borrow_mut().push(page);
        let bytes: usize = self.open.borrow().iter().map(|page| page.bytes().len()).sum();
        if bytes >= BUNDLE_BYTES.min(self.storage.memory_limit / BUNDLES_IN_LIMIT) {
            self.close_bundle(job)?;
        }
        self.settle_writes(job, WRITES_IN_FLIGHT).await
    }

    /// Waits until every page is in its place.
    pub async fn flush(&self, job: &Job) -> Result<()> {
        if !self.open.borrow().is_empty() {
            self.close_bundle(job)?;
        }
        self.settle_writes(job, 0).await
    }

    /// Moves pages to the store, last first, until `bytes` of the limit are free or none is left.
    pub async fn make_room(&self, job: &Job, bytes: usize) -> Result<()> {
        let count = self.bundles.borrow().len();
        for index in (0..count).rev() {
            if self.storage.free_bytes() >= bytes {
                break;
            }
            // Pages leave memory only once they are safely stored, so a failed write loses nothing.
            self.store_copy(job, index).await?;
            self.bundles.borrow_mut()[index].resident = None;
        }
        Ok(())
    }

    /// Stores every page, and leaves them in the store when this cache is dropped.
    pub async fn persist(&self, job: &Job) -> Result<CacheIndex> {
        let count = self.bundles.borrow().len();
        for index in 0..count {
            self.store_copy(job, index).await?;
        }
        self.persistent.set(true);
        let bundles = self.bundles.borrow().iter().map(|bundle| bundle.extents.clone()).collect();
        Ok(CacheIndex { series: self.series, bundles })
    }

    /// Starts a pass.
    pub fn cursor(&self, residency: Residency) -> Cursor<'_> {
        self.storage.passes.fetch_add(1, Ordering::Relaxed);
        Cursor::new(self, residency)
    }

    pub fn key(&self, bundle: usize) -> PageKey {
        PageKey { series: self.series, index: bundle as u32 }
    }

    pub fn resident(&self, bundle: usize) -> Option<Vec<Page>> {
        self.bundles.borrow()[bundle].resident.as_ref().map(|(pages, _)| pages.clone())
    }

    fn close_bundle(&self, job: &Job) -> Result<()> {
        let (pages, index) = (self.open.take(), self.bundles.borrow().len());
        let extent = |page: &Page| Extent { rows: page.rows(), bytes: page.bytes().len() };
        let mut bundle =
            Bundle { extents: pages.iter().map(extent).collect(), resident: None, stored: false };
        // Resident pages are spread evenly, so that work on them overlaps the reading of the others.
        let resident_among = |bundles: usize| (bundles as f64 * self.resident_share).ceil();
        let may_stay = resident_among(index + 1) > resident_among(index);
        match may_stay.then(|| self.storage.reserve(bundle.bytes())).flatten() {
            Some(room) => bundle.resident = Some((pages, room)),
            None => {
                self.writes.borrow_mut().push_back(self.write(index, &pages)?);
                self.mark_stored(job, &mut bundle);
            }
        }
        self.bundles.borrow_mut().push(bundle);
        Ok(())
    }

    async fn store_copy(&self, job: &Job, index: usize) -> Result<()> {
        let stored = self.bundles.borrow()[index].stored;
        if let Some(pages) = self.resident(index).filter(|_| !stored) {
            self.write(index, &pages)?.await?;
            self.mark_stored(job, &mut self.bundles.borrow_mut()[index]);
        }
        job.tick().await
    }

    fn write(&self, index: usize, pages: &[Page]) -> Result<Pending<()>> {
        let mut record = memory::with_capacity(pages.iter().map(|page| page.bytes().len()).sum())?;
        pages.iter().for_each(|page| record.extend_from_slice(page.bytes()));
        Ok(self.storage.store.write(self.key(index), &record))
    }

    fn mark_stored(&self, job: &Job, bundle: &mut Bundle) {
        bundle.stored = true;
        self.storage.bytes_stored.update(|stored| stored + bundle.bytes() as u64);
        job.report(|progress| progress.bytes_paged += bundle.bytes() as u64);
    }

    async fn settle_writes(&self, job: &Job, may_remain: usize) -> Result<()> {
        while self.writes.borrow().len() > may_remain {
            let Some(write) = self.writes.borrow_mut().pop_front() else { break };
            let stage = job.enter(Stage::Storage);
            write.await?;
            job.enter(stage);
        }
        Ok(())
    }
}

impl Drop for PageCache {
    fn drop(&mut self) {
        let stored = self.bundles.get_mut().iter().filter(|bundle| bundle.stored);
        let bytes: u64 = stored.map(|bundle| bundle.bytes() as u64).sum();
        if bytes > 0 && !self.persistent.get() {
            self.storage.bytes_stored.update(|stored| stored - bytes);
            drop(self.storage.store.remove(self.series));
        }
    }
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use super::*;
    use crate::pages::store::MemoryStore;

    const PAGES: usize = 100;
    const PAGE_BYTES: usize = 100_000;

    fn payloads(cache: &PageCache, residency: Residency) -> Vec<(usize, u8)> {
        let (job, mut cursor, mut seen) = (Job::native(2), cache.cursor(residency), Vec::new());
        while let window @ [_, ..] = &block_on(cursor.next_window(&job, usize::MAX)).unwrap()[..] {
            seen.extend(window.iter().map(|page| (page.rows().start, page.payload()[99])));
        }
        seen
    }

    #[test]
    fn bundles_give_back_every_page_in_order_wherever_they_are() {
        let (job, limit) = (Job::native(1), 22 * PAGE_BYTES);
        let storage = Storage::new(Rc::new(MemoryStore::default()), limit);
        let cache = PageCache::new(&storage, 7, 0.125);
        for row in 0..PAGES {
            let page = Page::new(7, row..row + 1, &[&vec![row as u8; PAGE_BYTES]]).unwrap();
            block_on(cache.push(&job, page)).unwrap();
        }
        block_on(cache.flush(&job)).unwrap();
        assert_eq!(cache.bundles.borrow().len(), PAGES.div_ceil(3));
        let expected: Vec<_> = (0..PAGES).map(|row| (row, row as u8)).collect();
        let resident_pages = |cache: &PageCache| cache.resident_bytes() / PAGE_BYTES;

        assert_eq!(
            (payloads(&cache, Residency::Keep), resident_pages(&cache)),
            (expected.clone(), 15)
        );
        assert_eq!(
            (payloads(&cache, Residency::Grow), resident_pages(&cache)),
            (expected.clone(), 21)
        );
        block_on(cache.make_room(&job, limit / 2)).unwrap();
        assert_eq!(resident_pages(&cache), 9);
        let index = block_on(cache.persist(&job)).unwrap();
        assert_eq!(
            (payloads(&cache, Residency::Release), resident_pages(&cache)),
            (expected.clone(), 0)
        );
        drop(cache);
        assert_eq!(payloads(&PageCache::restore(&storage, 7, index), Residency::Grow), expected);
    }
}
