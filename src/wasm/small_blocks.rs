//! Each thread's store of small freed blocks.
//!
//! The standard allocator is one lock. A round on a small table allocates hundreds of times, and
//! threads that take turns with that lock are slower together than one is alone.

use std::alloc::Layout;
use std::cell::Cell;

const SIZE_STEP: usize = 32;
const CLASSES: usize = 32;
const MOST_PER_CLASS: usize = 64;
const ALIGNMENT: usize = 16;

struct FreeList {
    count: Cell<usize>,
    blocks: [Cell<*mut u8>; MOST_PER_CLASS],
}

thread_local! {
    static FREE_LISTS: [FreeList; CLASSES] = const {
        [const { FreeList { count: Cell::new(0), blocks: [const { Cell::new(std::ptr::null_mut()) }; MOST_PER_CLASS] } }; CLASSES]
    };
}

// A thread's local storage is itself allocated, before it can be used, so it must not be small.
const _: () = assert!(size_of::<[FreeList; CLASSES]>() > SIZE_STEP * CLASSES);

/// Small blocks of about one size, any of which serves for another.
#[derive(Clone, Copy, PartialEq)]
pub struct Class(usize);

impl Class {
    #[inline]
    pub fn of(layout: Layout) -> Option<Self> {
        let class = layout.size().wrapping_sub(1) / SIZE_STEP;
        (class < CLASSES && layout.align() <= ALIGNMENT).then_some(Self(class))
    }

    #[inline]
    pub fn layout(self) -> Layout {
        Layout::from_size_align((self.0 + 1) * SIZE_STEP, ALIGNMENT).expect("it is small")
    }

    #[inline]
    pub fn take(self) -> Option<*mut u8> {
        FREE_LISTS.with(|lists| {
            let FreeList { count, blocks } = &lists[self.0];
            count.set(count.get().checked_sub(1)?);
            Some(blocks[count.get()].get())
        })
    }

    /// Returns whether there was room for it.
    #[inline]
    pub fn keep(self, block: *mut u8) -> bool {
        FREE_LISTS.with(|lists| {
            let FreeList { count, blocks } = &lists[self.0];
            let Some(place) = blocks.get(count.get()) else { return false };
            place.set(block);
            count.set(count.get() + 1);
            true
        })
    }
}
