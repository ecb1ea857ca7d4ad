//! One pass over a cache, in row order.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::FutureExt;

use super::cache::PageCache;
use super::page::Page;
use super::store::Pending;
use crate::error::Result;
use crate::memory::{self, MIB};
use crate::runtime::{Job, Stage};

/// Stored pages are handed out a window at a time, while the next is being read. A window is half
/// the memory limit, within these bounds.
const MIN_WINDOW_BYTES: usize = MIB / 2;
const MAX_WINDOW_BYTES: usize = 12 * MIB;

/// What a pass does to the set of resident pages.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Residency {
    /// Stored pages that now find room stay in memory.
    Grow,
    /// Free memory is left to others.
    Keep,
    /// It is the last pass, and frees each page's memory as it hands the page out.
    Release,
}

pub(super) struct Cursor<'a> {
    cache: &'a PageCache,
    residency: Residency,
    /// The next bundle to hand out.
    next: usize,
    /// That bundle and some after it.
    reads: VecDeque<Read>,
    /// The buffers that were read into. Each is used again once its pages are gone.
    buffers: Vec<Arc<Vec<u8>>>,
}

enum Read {
    Resident(Vec<Page>),
    Stored(Pending<Vec<u8>>),
}

impl<'a> Cursor<'a> {
    pub fn new(cache: &'a PageCache, residency: Residency) -> Self {
        Self { cache, residency, next: 0, reads: VecDeque::new(), buffers: Vec::new() }
    }

    /// The next pages: as many as can be in memory together, in at most `most_bundles`. Empty at
    /// the end.
    pub async fn next_window(&mut self, job: &Job, most_bundles: usize) -> Result<Vec<Page>> {
        let stage = job.enter(Stage::Storage);
        self.read_ahead()?;
        let (first, count) = (self.next, self.reads.len().min(most_bundles));
        let reads: Vec<Read> = self.reads.drain(..count).collect();
        self.next += count;
        let (mut pages, mut unchecked) = (Vec::new(), Vec::new());
        for (index, read) in (first..).zip(reads) {
            match read {
                Read::Resident(resident) => pages.extend(resident),
                Read::Stored(record) => {
                    let record = self.receive(job, record).await?;
                    let mut start = 0;
                    for extent in &self.cache.bundles.borrow()[index].extents {
                        unchecked.push((pages.len(), extent.rows.clone()));
                        pages.push(Page::within(&record, start..start + extent.bytes));
                        start += extent.bytes;
                    }
                }
            }
        }
        let fingerprint = self.cache.fingerprint;
        let check = |(page, rows): (usize, _)| Ok(pages[page].check(fingerprint, rows));
        // Of several damaged pages the first is named, whatever the threads.
        job.map(unchecked.into_iter(), check).await?.into_iter().collect::<Result<()>>()?;
        self.settle(first, &pages);
        job.enter(stage);
        Ok(pages)
    }

    async fn receive(&mut self, job: &Job, mut record: Pending<Vec<u8>>) -> Result<Arc<Vec<u8>>> {
        let record = match (&mut record).now_or_never() {
            Some(record) => record?,
            None => {
                self.read_ahead()?;
                record.await?
            }
        };
        self.cache.storage.bytes_read.update(|read| read + record.len() as u64);
        job.report(|progress| progress.bytes_paged += record.len() as u64);
        let record = Arc::new(record);
        self.buffers.push(Arc::clone(&record));
        Ok(record)
    }

    /// Lets the bundles from `first` on, which have these pages, enter or leave memory.
    fn settle(&self, first: usize, mut pages: &[Page]) {
        for bundle in &mut self.cache.bundles.borrow_mut()[first..self.next] {
            let own;
            (own, pages) = pages.split_at(bundle.extents.len());
            if self.residency == Residency::Release {
                bundle.resident = None;
            } else if self.residency == Residency::Grow && bundle.resident.is_none() {
                let room = self.cache.storage.reserve(bundle.bytes());
                bundle.resident = room.map(|room| (own.to_vec(), room));
            }
        }
    }

    /// Starts on the next window. Some stores read it at once, on this thread.
    pub fn read_ahead(&mut self) -> Result<()> {
        let (cache, mut in_flight) = (self.cache, 0);
        let window_bytes =
            (cache.storage.memory_limit / 2).clamp(MIN_WINDOW_BYTES, MAX_WINDOW_BYTES);
        for (index, bundle) in cache.bundles.borrow().iter().enumerate().skip(self.next) {
            if in_flight >= window_bytes {
                break;
            }
            if index - self.next == self.reads.len() {
                let read = match cache.resident(index) {
                    Some(pages) => Read::Resident(pages),
                    None => Read::Stored(
                        cache.storage.store.read(cache.key(index), self.buffer(bundle.bytes())?),
                    ),
                };
                self.reads.push_back(read);
            }
            in_flight += if bundle.resident.is_some() { 0 } else { bundle.bytes() };
        }
        Ok(())
    }

    /// Clearing a new buffer takes about as long as reading a file into it.
    fn buffer(&mut self, bytes: usize) -> Result<Vec<u8>> {
        let free = self.buffers.iter().position(|buffer| Arc::strong_count(buffer) == 1);
        match free.and_then(|at| Arc::into_inner(self.buffers.swap_remove(at))) {
            Some(buffer) if buffer.len() == bytes => Ok(buffer),
            _ => memory::filled(0, bytes),
        }
    }
}
