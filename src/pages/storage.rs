//! One data set's page store and memory limit, which all its runs of pages share.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::store::PageStore;

pub(super) struct Storage {
    pub store: Rc<dyn PageStore>,
    pub memory_limit: usize,
    /// Resident pages and reservations.
    bytes_in_memory: Arc<AtomicUsize>,
    pub bytes_stored: Cell<u64>,
    pub bytes_read: Cell<u64>,
    pub passes: Arc<AtomicU64>,
    pub next_series: Cell<u32>,
}

impl Storage {
    pub fn new(store: Rc<dyn PageStore>, memory_limit: usize) -> Rc<Self> {
        Rc::new(Self {
            store,
            memory_limit,
            bytes_in_memory: Arc::default(),
            bytes_stored: Cell::new(0),
            bytes_read: Cell::new(0),
            passes: Arc::default(),
            next_series: Cell::new(0),
        })
    }

    pub fn bytes_in_memory(&self) -> usize {
        self.bytes_in_memory.load(Relaxed)
    }

    pub fn free_bytes(&self) -> usize {
        self.memory_limit - self.bytes_in_memory()
    }

    pub fn reserve(&self, bytes: usize) -> Option<Reservation> {
        (bytes <= self.free_bytes()).then(|| {
            self.bytes_in_memory.fetch_add(bytes, Relaxed);
            Reservation { used: Arc::clone(&self.bytes_in_memory), bytes }
        })
    }
}

/// A share of the memory limit, given back when dropped.
pub struct Reservation {
    used: Arc<AtomicUsize>,
    bytes: usize,
}

impl Reservation {
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.used.fetch_sub(self.bytes, Relaxed);
    }
}
