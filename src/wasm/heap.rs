//! The allocator: it grows wasm memory in large steps, and reuses small blocks.
//!
//! The standard allocator asks for 64 KiB at a time. Each request can cost a garbage collection,
//! and with shared memory an interruption of every thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;

use super::small_blocks::Class;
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

// SAFETY: every block comes from `System` and goes back to it with one layout: its class's, which
// is at least as large and as aligned as the caller's, or else the caller's own.
unsafe impl GlobalAlloc for SteppedHeap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let class = Class::of(layout);
        class.and_then(Class::take).unwrap_or_else(|| {
            // SAFETY: as for the trait.
            with_headroom(|| unsafe { System.alloc(class.map_or(layout, Class::layout)) })
        })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as for the trait, under which the new layout is valid.
        unsafe {
            let wanted = Layout::from_size_align_unchecked(bytes, layout.align());
            match [layout, wanted].map(Class::of) {
                [None, None] => with_headroom(|| System.realloc(block, layout, bytes)),
                [old, new] if old == new => block,
                _ => {
                    let moved = self.alloc(wanted);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, bytes.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let class = Class::of(layout);
        if !class.is_some_and(|class| class.keep(block)) {
            // SAFETY: as for the trait.
            unsafe { System.dealloc(block, class.map_or(layout, Class::layout)) }
        }
    }
}
