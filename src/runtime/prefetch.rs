//! Brings memory into the cache. wasm has no instruction for that.

use std::hint::black_box;

use bytemuck::{NoUninit, cast_slice};

const LINE_BYTES: usize = 64;
/// Processors read ahead only within a page of memory, but in several pages at once.
const LINES_PER_PAGE: usize = 64;
const PAGES_AT_ONCE: usize = 8;

/// Reads a byte of each cache line. In order, that takes less time than the misses of scattered reads.
#[inline(never)]
pub fn prefetch(values: &[impl NoUninit]) {
    let lines = cast_slice::<_, u8>(values).as_chunks::<LINE_BYTES>().0;
    let (groups, rest) = lines.as_chunks::<{ PAGES_AT_ONCE * LINES_PER_PAGE }>();
    let mut seen = rest.iter().fold(0, |seen, line| seen | line[0]);
    for group in groups {
        for line in 0..LINES_PER_PAGE {
            (0..PAGES_AT_ONCE).for_each(|page| seen |= group[page * LINES_PER_PAGE + line][0]);
        }
    }
    black_box(seen);
}
