//! One store that serves as several, for a call that makes many data sets.

use std::cell::Cell;
use std::rc::Rc;

use super::{PageKey, PageStore, Pending};

/// A data set counts its series from 0, and takes a new one each time that it is binned.
const SERIES_PER_SHARE: u32 = 1 << 24;

pub struct Shares {
    store: Rc<dyn PageStore>,
    taken: Cell<u32>,
}

struct Share {
    store: Rc<dyn PageStore>,
    first_series: u32,
}

impl Shares {
    pub fn new(store: Rc<dyn PageStore>) -> Self {
        Self { store, taken: Cell::default() }
    }

    /// A store that shares no page with the others, of which there may be 256.
    pub fn take(&self) -> Rc<dyn PageStore> {
        let first_series = self.taken.replace(self.taken.get() + 1) * SERIES_PER_SHARE;
        Rc::new(Share { store: Rc::clone(&self.store), first_series })
    }
}

impl Share {
    fn key(&self, key: PageKey) -> PageKey {
        PageKey { series: self.first_series + key.series, ..key }
    }
}

impl PageStore for Share {
    fn name(&self) -> &'static str {
        self.store.name()
    }

    fn write(&self, key: PageKey, bytes: &[u8]) -> Pending<()> {
        self.store.write(self.key(key), bytes)
    }

    fn read(&self, key: PageKey, buffer: Vec<u8>) -> Pending<Vec<u8>> {
        self.store.read(self.key(key), buffer)
    }

    fn remove(&self, series: u32) -> Pending<()> {
        self.store.remove(self.first_series + series)
    }
}
