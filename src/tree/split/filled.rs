//! Finds the bins that have rows without a look at each. Deep in a small table's tree, few have.

use bytemuck::{cast, cast_ref};
use wide::{i8x16, i32x4};

use super::screen::is_zero;
use crate::runtime::simd::pack_i16;
use crate::tree::sums::Sums;

/// Bins are told empty or filled this many at a time.
const PACK: usize = 16;

/// Visits each filled bin's index and sums, in order.
#[inline(always)]
pub(super) fn for_each_filled(bins: &[Sums], mut visit: impl FnMut(usize, Sums)) {
    for (first, block) in (0..).step_by(u64::BITS as usize).zip(bins.chunks(u64::BITS as usize)) {
        let mut filled = filled_bins(block);
        while filled != 0 {
            let at = filled.trailing_zeros() as usize;
            filled &= filled - 1;
            visit(first + at, block[at]);
        }
    }
}

/// A bit for each of up to 64 bins.
#[inline(always)]
fn filled_bins(bins: &[Sums]) -> u64 {
    let (packs, rest) = bins.as_chunks::<PACK>();
    let mut filled = 0;
    for bin in rest.iter().rev() {
        filled = filled << 1 | u64::from(!is_zero(bin.lanes()));
    }
    for pack in packs.iter().rev() {
        filled = filled << PACK | u64::from(filled_in_pack(pack));
    }
    filled
}

/// Narrowing with saturation leaves only zero as zero, and four rounds leave a byte of each bin.
#[inline(always)]
fn filled_in_pack(bins: &[Sums; PACK]) -> u16 {
    #[inline(always)]
    fn halve(a: i32x4, b: i32x4) -> i32x4 {
        cast(pack_i16(a, b))
    }
    #[inline(always)]
    fn eighth(&[a, b, c, d, e, f, g, h]: &[i32x4; 8]) -> i32x4 {
        halve(halve(halve(a, b), halve(c, d)), halve(halve(e, f), halve(g, h)))
    }
    let [low, high] = cast_ref::<_, [[i32x4; 8]; 2]>(bins);
    let bytes = i8x16::from_i16x16_saturate(cast([eighth(low), eighth(high)]));
    !(bytes.simd_eq(i8x16::splat(0)).to_bitmask() as u16)
}
