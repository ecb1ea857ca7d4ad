//! Stand-ins for `memory.copy` and `memory.fill`, which scripts/bindgen calls in their place.
//!
//! With WebKit bug 303387 (Safari 26.2), a thread never learns that another has grown the memory.
//! Those two instructions then trap beyond the size that it knows, while loads and stores work.
//! `memory.size` gives the same stale size, so it tells when to use loads and stores instead.
//!
//! Short copies, such as those of structs, take that way in every browser, since it is quicker.

use std::arch::wasm32::{memory_size, u8x16_splat, v128};

use super::heap::WASM_PAGE_BYTES;

/// Sixteen bytes at any address.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Block(v128);

const BLOCK_BYTES: usize = size_of::<Block>();
/// The instruction is a call into the engine, which takes longer than a loop over this many.
const MOST_SHORT_BYTES: usize = 96;

#[inline(always)]
fn is_known(start: *const u8, bytes: usize) -> bool {
    start.addr().wrapping_add(bytes) / WASM_PAGE_BYTES < memory_size::<0>()
}

/// # Safety
/// As for [`std::ptr::copy`].
#[unsafe(no_mangle)]
unsafe extern "C" fn checked_memory_copy(to: *mut u8, from: *const u8, bytes: usize) {
    // SAFETY: both ways touch only the caller's two ranges.
    unsafe {
        if bytes > MOST_SHORT_BYTES && is_known(from.max(to), bytes) {
            std::ptr::copy(from, to, bytes);
        } else {
            copy_by_blocks(to, from, bytes);
        }
    }
}

/// # Safety
/// As for [`std::ptr::write_bytes`]. Only the low byte of `value` counts.
#[unsafe(no_mangle)]
unsafe extern "C" fn checked_memory_fill(to: *mut u8, value: u32, bytes: usize) {
    // SAFETY: both ways touch only the caller's range.
    unsafe {
        if is_known(to, bytes) {
            std::ptr::write_bytes(to, value as u8, bytes);
        } else {
            fill_by_blocks(to, value as u8, bytes);
        }
    }
}

/// The stores are volatile, or the compiler would turn these loops back into the instruction.
#[inline(never)]
unsafe fn copy_by_blocks(to: *mut u8, from: *const u8, bytes: usize) {
    let blocks = bytes / BLOCK_BYTES;
    let tail = blocks * BLOCK_BYTES..bytes;
    // SAFETY: the blocks and the tail lie within the first `bytes` of each range.
    let (copy_block, copy_byte) = unsafe {
        (
            |at| to.cast::<Block>().add(at).write_volatile(from.cast::<Block>().add(at).read()),
            |at| to.add(at).write_volatile(from.add(at).read()),
        )
    };
    // Where the ranges overlap, each byte is read before it is overwritten.
    if to.cast_const() <= from {
        (0..blocks).for_each(copy_block);
        tail.for_each(copy_byte);
    } else {
        tail.rev().for_each(copy_byte);
        (0..blocks).rev().for_each(copy_block);
    }
}

#[inline(never)]
unsafe fn fill_by_blocks(to: *mut u8, value: u8, bytes: usize) {
    let blocks = bytes / BLOCK_BYTES;
    // SAFETY: the blocks and the tail lie within the first `bytes` of the range.
    unsafe {
        for at in 0..blocks {
            to.cast::<Block>().add(at).write_volatile(Block(u8x16_splat(value)));
        }
        for at in blocks * BLOCK_BYTES..bytes {
            to.add(at).write_volatile(value);
        }
    }
}
