//! The kernels that divide a list of rows in two: first find each row's side, then move the rows.

use std::hint::black_box;

use bytemuck::cast;
use wide::{u8x16, u16x8};

use crate::pages::{BYTE_CODES, MAX_PAGE_ROWS};

/// Rows are moved this many at a time: one SIMD register of them.
const STEP: usize = 8;
/// Codes are gathered, and then looked up, this many at a time.
const BLOCK_ROWS: usize = 256;

/// A set of byte codes.
#[derive(Clone)]
pub struct CodeSet([u8x16; 2]);

impl CodeSet {
    /// The codes whose digit of weight `stride` is one of `digits`.
    pub fn of_digit(digits: &[bool], stride: usize) -> Self {
        let mut members = [0u8; BYTE_CODES];
        if stride == 1 {
            for cycle in members.chunks_mut(digits.len()) {
                cycle.iter_mut().zip(digits).for_each(|(member, &digit)| *member = digit.into());
            }
        } else {
            let runs = members.chunks_mut(stride).zip(digits.iter().cycle());
            runs.for_each(|(run, &digit)| run.fill(digit.into()));
        }
        let bits = |members: u8x16| members.simd_eq(u8x16::splat(1)).to_bitmask() as u16;
        Self(cast(cast::<_, [u8x16; 16]>(members).map(bits)))
    }

    /// A test that gives a bit for each of sixteen codes.
    #[inline(always)]
    fn test(&self) -> impl Fn(u8x16) -> u16 {
        // V8 would build constants anew at every use.
        let [low_five, sixteen, low_three, powers] = black_box([
            u8x16::splat(31),
            u8x16::splat(16),
            u8x16::splat(7),
            cast([0x8040_2010_0804_0201u64, 0]),
        ]);
        let [lower, upper] = self.0;
        move |codes| {
            let bytes = cast::<_, u8x16>(cast::<_, u16x8>(codes) >> 3u32) & low_five;
            let bits = lower.shuffle_zeroing(bytes) | upper.shuffle_zeroing(bytes ^ sixteen);
            let wanted = powers.shuffle(codes & low_three);
            (bits & wanted).simd_eq(wanted).to_bitmask() as u16
        }
    }
}

/// One thread's scratch space.
pub struct Divider {
    /// A bit for each row of the list: whether it goes left.
    sides: Box<[u8; MAX_PAGE_ROWS / STEP]>,
    codes: Box<[u8; BLOCK_ROWS]>,
    right_rows: Box<[u16; MAX_PAGE_ROWS + STEP]>,
}

impl Default for Divider {
    fn default() -> Self {
        Self {
            sides: bytemuck::zeroed_box(),
            codes: bytemuck::zeroed_box(),
            right_rows: bytemuck::zeroed_box(),
        }
    }
}

/// Both ways keep each side's order, put the left side first and return its length.
impl Divider {
    pub fn divide(&mut self, rows: &mut [u16], goes_left: impl Fn(usize) -> bool) -> usize {
        let sides_of = |step: &[u16]| {
            step.iter().rfold(0, |sides, &row| sides << 1 | u8::from(goes_left(row.into())))
        };
        let (steps, rest) = rows.as_chunks::<STEP>();
        steps.iter().zip(&mut *self.sides).for_each(|(step, sides)| *sides = sides_of(step));
        if !rest.is_empty() {
            self.sides[steps.len()] = sides_of(rest);
        }
        self.move_rows(rows)
    }

    /// A row goes left if `codes[row * stride]` is in the set.
    #[inline(never)]
    pub fn divide_by_code(
        &mut self,
        rows: &mut [u16],
        (codes, stride): (&[u8], usize),
        left: &CodeSet,
    ) -> usize {
        assert!(highest_row(rows) < codes.len().div_ceil(stride), "rows are in their page");
        let (gathered, goes_left) = (&mut *self.codes, left.test());
        for (block, sides) in rows.chunks(BLOCK_ROWS).zip(self.sides.chunks_mut(BLOCK_ROWS / STEP))
        {
            // SAFETY: the assertion showed that the highest row has a code.
            let code_at = |index: usize| unsafe { *codes.get_unchecked(index) };
            match stride {
                1 => gather(gathered, block, code_at),
                _ => gather(gathered, block, |row| code_at(row * stride)),
            }
            let sixteens = gathered.as_chunks::<16>().0.iter().take(block.len().div_ceil(16));
            for (&codes, sides) in sixteens.zip(sides.as_chunks_mut().0) {
                *sides = goes_left(cast(codes)).to_le_bytes();
            }
        }
        self.move_rows(rows)
    }

    /// Has no branch on a row's side, which would often be mispredicted: it writes whole registers
    /// to both sides, and advances each by its share.
    #[inline(never)]
    fn move_rows(&mut self, rows: &mut [u16]) -> usize {
        let (sides, right_rows) = (&*self.sides, &mut *self.right_rows);
        let (mut left, mut at) = (0, 0);
        while let Some(&step) = rows[at..].first_chunk::<STEP>() {
            let (step, lefts): (u8x16, u8) = (cast(step), sides[at / STEP % sides.len()]);
            let pack = |set: u8| cast::<_, [u16; STEP]>(step.shuffle(cast(PACK[usize::from(set)])));
            rows[left..left + STEP].copy_from_slice(&pack(lefts));
            right_rows[(at - left) % MAX_PAGE_ROWS..][..STEP].copy_from_slice(&pack(!lefts));
            left += lefts.count_ones() as usize;
            at += STEP;
        }
        for at in at..rows.len() {
            let row = rows[at];
            rows[left] = row;
            right_rows[(at - left) % MAX_PAGE_ROWS] = row;
            left += usize::from(sides[at / STEP % sides.len()] >> (at % STEP) & 1);
        }
        let right = &mut rows[left..];
        right.copy_from_slice(&right_rows[..right.len()]);
        left
    }
}

/// The highest of the rows, for one bounds check that stands for all.
#[inline(always)]
pub fn highest_row(rows: &[u16]) -> usize {
    let (eights, rest) = rows.as_chunks::<8>();
    let highest = eights.iter().fold(u16x8::ZERO, |highest, &eight| highest.max(eight.into()));
    highest.to_array().iter().chain(rest).fold(0, |last, &row| row.max(last)).into()
}

#[inline(always)]
fn gather(codes: &mut [u8; BLOCK_ROWS], rows: &[u16], code_of: impl Fn(usize) -> u8) {
    let (steps, rest) = rows.as_chunks::<STEP>();
    for (step, codes) in steps.iter().zip(codes.as_chunks_mut::<STEP>().0) {
        for at in 0..STEP {
            codes[at] = code_of(step[at].into());
        }
    }
    for (&row, code) in rest.iter().zip(&mut codes[steps.len() * STEP..]) {
        *code = code_of(row.into());
    }
}

/// For each set of eight bits, the shuffle that moves those of eight rows to the front.
static PACK: [[u8; 2 * STEP]; 1 << STEP] = {
    let mut shuffles = [[0; 2 * STEP]; 1 << STEP];
    let mut at = 0;
    while at < STEP << STEP {
        let (set, row) = (at / STEP, at % STEP);
        if set >> row & 1 == 1 {
            let place = (set & ((1 << row) - 1)).count_ones() as usize;
            (shuffles[set][2 * place], shuffles[set][2 * place + 1]) =
                (2 * row as u8, 2 * row as u8 + 1);
        }
        at += 1;
    }
    shuffles
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::random::Key;

    #[test]
    #[should_panic(expected = "rows are in their page")]
    fn a_row_beyond_the_codes_is_refused() {
        let set = CodeSet::of_digit(&[true], 1);
        Divider::default().divide_by_code(&mut [2, 0], (&[0; 6], 3), &set);
    }

    #[test]
    fn the_highest_row_is_found_wherever_it_stands() {
        for at in 0..19 {
            let mut rows = [7; 19];
            rows[at] = 40_000;
            assert_eq!(highest_row(&rows), 40_000);
        }
    }

    #[test]
    fn both_kernels_agree_with_the_standard_partition() {
        let mut divider = Divider::default();
        let codes: Vec<u8> =
            (0..MAX_PAGE_ROWS * 3).map(|at| Key::new(0).at(at).bits() as u8).collect();
        for count in (0..70).chain([255, 257, MAX_PAGE_ROWS]) {
            for share in [0.0, 0.1, 0.5, 1.0] {
                let is_member = |code: usize| Key::new(count as u64).at(code).unit() < share;
                let goes_left = |row: usize| is_member(codes[row * 3].into());
                let rows: Vec<u16> = (0..count).map(|row| row as u16).collect();
                let (left, right): (Vec<u16>, Vec<u16>) =
                    rows.iter().partition(|&&row| goes_left(row.into()));
                let expected = (left.len(), [left, right].concat());

                let (mut by_row, mut by_code) = (rows.clone(), rows);
                let set = CodeSet::of_digit(&std::array::from_fn::<_, BYTE_CODES, _>(is_member), 1);
                let (lane, mut in_lane) =
                    (Vec::from_iter(codes.iter().copied().step_by(3)), by_row.clone());
                assert_eq!(
                    (divider.divide_by_code(&mut in_lane, (&lane, 1), &set), in_lane),
                    expected
                );
                assert_eq!((divider.divide(&mut by_row, goes_left), by_row), expected);
                assert_eq!(
                    (divider.divide_by_code(&mut by_code, (&codes, 3), &set), by_code),
                    expected
                );
            }
        }
    }
}
