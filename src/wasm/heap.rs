//! Grows wasm memory in large steps.
//!
//! The standard allocator asks for 64 KiB at a time. Each request can cost a garbage collection,
//! and with shared memory an interruption of every thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;

use crate::memory::MIB;

pub const WASM_PAGE_BYTES: usize = 1 << 16;
const MAX_STEP_BYTES: usize = 8 * MIB;

#[global_allocator]
static HEAP: SteppedHeap = SteppedHeap;

struct SteppedHeap;

/// If `allocate` had to grow the memory, grows it by a quarter more and leaves that free.
#[inline]
fn with_headroom(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let pages = memory_size::<0>();
    let block = allocate();
    if memory_size::<0>() != pages {
        add_free_space((pages / 4 * WASM_PAGE_BYTES).clamp(MIB, MAX_STEP_BYTES));
    }
    block
}

#[cold]
fn add_free_space(bytes: usize) {
    let Ok(layout) = Layout::array::<u8>(bytes) else { return };
    // SAFETY: the layout is not empty, and the block is freed once, with that layout.
    unsafe {
        let block = std::hint::black_box(System.alloc(layout));
        if !block.is_null() {
            System.dealloc(block, layout);
        }
    }
}

// SAFETY: every block comes from `System` and goes back to it, with the caller's own arguments.
unsafe impl GlobalAlloc for SteppedHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for the trait.
        with_headroom(|| unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as for the trait.
        with_headroom(|| unsafe { System.realloc(block, layout, bytes) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for the trait.
        unsafe { System.dealloc(block, layout) }
    }
}
