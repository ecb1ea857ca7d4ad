//! The kernels that add rows to histograms. Training spends most of its time here.

use std::mem::MaybeUninit;

use super::lane_set::LaneSet;
use super::pair::{GradientPair, Sums};
use super::pool::{TileHistogram, plane_cells};
use crate::pages::{BYTE_CODES, BinnedPage, MAX_LANES, Member, Tile, TileKind};
use crate::tree::divide::highest_row;

/// Rows are gathered this many at a time. wasm cannot prefetch, but a loop that only gathers is
/// short enough for the processor to wait for many rows' cache misses at once.
const BLOCK_ROWS: usize = 128;
/// The loops take this many rows in a turn, because engines check their stack once in each.
const TURN: usize = 4;

/// Appends the gradients of some of a page's rows, in the order that [`accumulate_dense`] takes.
#[inline(never)]
pub fn gather_gradients(gathered: &mut Vec<GradientPair>, of_page: &[GradientPair], rows: &[u16]) {
    assert!(rows.is_empty() || highest_row(rows) < of_page.len(), "rows are in their page");
    gathered.reserve(rows.len());
    in_turns(&mut gathered.spare_capacity_mut()[..rows.len()], rows, |pair, &row| {
        // SAFETY: the assertion showed that the highest row has a gradient.
        pair.write(unsafe { *of_page.get_unchecked(usize::from(row)) });
    });
    // SAFETY: the loop wrote a pair for each row.
    unsafe { gathered.set_len(gathered.len() + rows.len()) };
}

/// Adds some of a page's rows to the histogram of a dense tile. `gradients` are those rows'.
pub fn accumulate_dense(
    histogram: &mut [Sums],
    page: BinnedPage,
    (tile, lanes): (&Tile, LaneSet),
    gradients: &[GradientPair],
    rows: &[u16],
) {
    let codes = page.dense(tile);
    let kernel = match (tile.kind, lanes.count()) {
        (TileKind::Narrow, 1) => narrow::<1>,
        (TileKind::Narrow, 2) => narrow::<2>,
        (TileKind::Narrow, 3) => narrow::<3>,
        (TileKind::Narrow, 4) => narrow::<4>,
        (TileKind::Narrow, 5) => narrow::<5>,
        (TileKind::Narrow, 6) => narrow::<6>,
        (TileKind::Narrow, 7) => narrow::<7>,
        (TileKind::Narrow, 8) => narrow::<8>,
        _ => wide,
    };
    if !rows.is_empty() && lanes.count() > 0 {
        kernel(histogram, (&tile.starts, lanes), codes, gradients, rows);
    }
}

/// Where a row's cell is in each lane.
type Cells = [*mut Sums; MAX_LANES];

/// Working out all of a row's addresses at once, unchecked, is a third faster than indexing.
#[inline(never)]
fn narrow<const LANES: usize>(
    histogram: &mut [Sums],
    (starts, chosen): (&[u32], LaneSet),
    codes: &[u8],
    gradients: &[GradientPair],
    rows: &[u16],
) {
    let (length, first_cell) = (histogram.len(), histogram.as_mut_ptr());
    let (mut lanes, mut bytes) = ([first_cell; MAX_LANES], [u16::MAX; MAX_LANES]);
    for ((first, byte), lane) in lanes.iter_mut().zip(&mut bytes).zip(chosen.iter()) {
        let start = starts[lane] as usize;
        assert!(start.saturating_add(BYTE_CODES) <= length, "the pool pads narrow tiles");
        (*first, *byte) = (first_cell.wrapping_add(start), u16::from_le_bytes([lane as u8, 0xff]));
    }
    assert_eq!(chosen.count(), LANES);
    let width = starts.len() - 1;
    assert!(highest_row(rows) * width + MAX_LANES <= codes.len(), "rows are in their page");

    let mut block = [MaybeUninit::<Cells>::uninit(); BLOCK_ROWS];
    for (rows, gradients) in rows.chunks(BLOCK_ROWS).zip(gradients.chunks(BLOCK_ROWS)) {
        let block = &mut block[..rows.len()];
        in_turns(
            block,
            rows,
            #[inline(always)]
            |cells, &row| {
                let codes = codes.as_ptr().wrapping_add(usize::from(row) * width).cast::<u64>();
                // SAFETY: the assertion on the highest row showed that every row has eight bytes to read.
                cells.write(cells_at(lanes, bytes, unsafe { codes.read_unaligned() }));
            },
        );
        in_turns(
            block,
            gradients,
            #[inline(always)]
            |cells, &pair| {
                // SAFETY: the loop above wrote the whole block.
                let (cells, sums) = (unsafe { cells.assume_init_ref() }, Sums::from(pair));
                for cell in std::array::from_fn::<_, LANES, _>(|lane| cells[lane]) {
                    // SAFETY: this is cell `start + code` of the histogram for a byte `code`, and the
                    // assertion on `starts` showed that all such cells exist.
                    unsafe { *cell += sums };
                }
            },
        );
    }
}

/// Visits the pairs of two slices of one length.
#[inline(always)]
fn in_turns<A, B>(firsts: &mut [A], seconds: &[B], visit: impl Fn(&mut A, &B)) {
    let (first_turns, first_rest) = firsts.as_chunks_mut::<TURN>();
    let (second_turns, second_rest) = seconds.as_chunks::<TURN>();
    for ([a, b, c, d], [e, f, g, h]) in first_turns.iter_mut().zip(second_turns) {
        visit(a, e);
        visit(b, f);
        visit(c, g);
        visit(d, h);
    }
    for (first, second) in first_rest.iter_mut().zip(second_rest) {
        visit(first, second);
    }
}

/// Each lane's cell for its byte of `codes`. Which byte that is stands in the low half of `bytes`.
#[cfg(not(target_feature = "simd128"))]
fn cells_at(lanes: Cells, bytes: [u16; MAX_LANES], codes: u64) -> Cells {
    let code = |lane: usize| codes.to_le_bytes()[usize::from(bytes[lane]) % MAX_LANES];
    std::array::from_fn(|lane| lanes[lane].wrapping_add(code(lane).into()))
}

/// The same in six instructions, where portable SIMD code compiles to thirty.
#[cfg(target_feature = "simd128")]
#[inline(always)]
fn cells_at(lanes: Cells, bytes: [u16; MAX_LANES], codes: u64) -> Cells {
    use std::arch::wasm32::*;
    let [low, high]: [v128; 2] = bytemuck::cast(lanes.map(<*mut Sums>::expose_provenance));
    let codes = u8x16_swizzle(u64x2(codes, 0), bytemuck::cast(bytes));
    let offsets = u16x8_shl(codes, size_of::<Sums>().ilog2());
    let addresses = [
        u32x4_add(low, u32x4_extend_low_u16x8(offsets)),
        u32x4_add(high, u32x4_extend_high_u16x8(offsets)),
    ];
    bytemuck::cast::<_, [usize; MAX_LANES]>(addresses).map(std::ptr::with_exposed_provenance_mut)
}

#[inline(never)]
fn wide(
    histogram: &mut [Sums],
    (starts, chosen): (&[u32], LaneSet),
    codes: &[u8],
    gradients: &[GradientPair],
    rows: &[u16],
) {
    let (lanes, codes) = (starts.len() - 1, codes.as_chunks::<2>().0);
    for (&row, &pair) in rows.iter().zip(gradients) {
        let (row, sums) = (usize::from(row), Sums::from(pair));
        let codes = &codes[row * lanes..][..lanes];
        for lane in chosen.iter() {
            histogram[starts[lane] as usize + usize::from(u16::from_le_bytes(codes[lane]))] += sums;
        }
    }
}

/// Adds a page's entries of a sparse tile to several nodes' histograms at once. A row goes to
/// `histograms[marks[row] - first_mark]`, or nowhere if there is no such histogram.
#[inline(never)]
pub fn accumulate_sparse(
    histograms: &mut [TileHistogram],
    page: BinnedPage,
    (tile, output): (&Tile, usize),
    gradients: &[GradientPair],
    (marks, first_mark): (&[u16], usize),
) {
    let plane = output * plane_cells(tile);
    for entry in page.sparse(tile) {
        if let Some(histogram) =
            histograms.get_mut(usize::from(marks[entry.row()]).wrapping_sub(first_mark))
        {
            histogram[plane + entry.cell()] += gradients[entry.row()].into();
        }
    }
}

/// Both have one length.
pub fn add_into(histogram: &mut [Sums], more: &[Sums]) {
    in_turns(histogram, more, |cell, &more| *cell += more);
}

/// Turns a parent's histogram into that of the sibling of `child`.
pub fn subtract_from(parent: &mut [Sums], child: &[Sums]) {
    in_turns(parent, child, |cell, &child| *cell = *cell - child);
}

/// One column's sums by code, out of those of a lane that it may share.
pub fn column_cells<'a>(
    lane: &'a [Sums],
    member: &Member,
    scratch: &'a mut Vec<Sums>,
) -> &'a [Sums] {
    if lane.len() == member.codes {
        return lane;
    }
    scratch.clear();
    scratch.resize(member.codes, Sums::ZERO);
    for cycle in lane.chunks_exact(member.stride * member.codes) {
        for (sums, same_code) in scratch.iter_mut().zip(cycle.chunks_exact(member.stride)) {
            *sums += same_code.iter().copied().sum();
        }
    }
    scratch
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add_last_code(cells: usize, row: u16) -> Vec<Sums> {
        let mut histogram = vec![Sums::ZERO; cells];
        narrow::<2>(
            &mut histogram,
            (&[0, 3, 5], LaneSet::of(&[0, 1])),
            &[255; 10],
            &[GradientPair { gradient: 1.0, hessian: 2.0 }],
            &[row],
        );
        histogram
    }

    #[test]
    fn any_code_stays_inside_a_padded_histogram() {
        assert_eq!(add_last_code(259, 1)[258], Sums::new(1.0, 2.0));
    }

    #[test]
    #[should_panic(expected = "pads narrow tiles")]
    fn a_histogram_without_padding_is_refused() {
        add_last_code(258, 1);
    }

    #[test]
    #[should_panic(expected = "rows are in their page")]
    fn a_row_beyond_the_gradients_is_refused() {
        gather_gradients(&mut Vec::new(), &[GradientPair::default(); 2], &[2, 0]);
    }

    #[test]
    #[should_panic(expected = "rows are in their page")]
    fn a_row_beyond_the_codes_is_refused() {
        add_last_code(259, 2);
    }
}
