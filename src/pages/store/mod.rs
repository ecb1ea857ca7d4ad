//! Where pages go when they do not fit in memory.

mod log;
mod overlay;
mod shares;

use std::cell::RefCell;
use std::collections::BTreeMap;

use futures_util::future::{LocalBoxFuture, ready};

use crate::error;
use crate::error::{Error, Result};
use crate::setting::Setting;

pub use log::{File, PageLog};
pub use overlay::Overlay;
pub use shares::Shares;

/// Names a record within one data set's store. To a store it is a page; the cache may put several
/// in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageKey {
    /// The run of pages that it belongs to: the raw ones, or those binned with one set of cuts.
    pub series: u32,
    pub index: u32,
}

/// A store operation. It is under way before its first poll, so that several can overlap with
/// work, and it may be dropped unfinished.
pub type Pending<T> = LocalBoxFuture<'static, Result<T>>;

/// The pages of one data set, as opaque bytes.
pub trait PageStore {
    /// What users call this kind of store.
    fn name(&self) -> &'static str;

    /// Stores a copy of `bytes`, replacing any page of that key.
    fn write(&self, key: PageKey, bytes: &[u8]) -> Pending<()>;

    /// Fills `buffer` with the page and hands it back. A page that is gone, or whose length is not
    /// the buffer's, is `StorageCorrupt`.
    fn read(&self, key: PageKey, buffer: Vec<u8>) -> Pending<Vec<u8>>;

    /// Removes every page of a series, if it has any. Await it before writing that series again.
    fn remove(&self, series: u32) -> Pending<()>;
}

/// The error of a page that cannot be read back.
pub fn gone() -> Error {
    error!(
        StorageCorrupt,
        "Some rows are gone from the cache, or damaged: the storage may have been cleared. Build \
         the data set again."
    )
}

/// The error of a store that is full.
pub fn no_room(page_bytes: usize) -> Error {
    error!(
        QuotaExceeded,
        "The cache has no room for another page of {page_bytes} bytes. Free some storage, raise {} \
         or use fewer rows.",
        Setting::MemoryLimit
    )
}

/// Keeps pages in wasm memory, for native tests.
#[derive(Default)]
pub struct MemoryStore(RefCell<BTreeMap<PageKey, Vec<u8>>>);

impl PageStore for MemoryStore {
    fn name(&self) -> &'static str {
        "memory"
    }

    fn write(&self, key: PageKey, bytes: &[u8]) -> Pending<()> {
        let stored =
            crate::memory::copied(bytes).map(|copy| drop(self.0.borrow_mut().insert(key, copy)));
        Box::pin(ready(stored))
    }

    fn read(&self, key: PageKey, mut buffer: Vec<u8>) -> Pending<Vec<u8>> {
        Box::pin(ready(match self.0.borrow().get(&key) {
            Some(bytes) if bytes.len() == buffer.len() => {
                buffer.copy_from_slice(bytes);
                Ok(buffer)
            }
            _ => Err(gone()),
        }))
    }

    fn remove(&self, series: u32) -> Pending<()> {
        self.0.borrow_mut().retain(|key, _| key.series != series);
        Box::pin(ready(Ok(())))
    }
}
