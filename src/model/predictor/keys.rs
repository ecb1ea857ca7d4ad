//! Feature values as integers that a tree can compare without testing for NaN.
//!
//! A column gets one slot for each way in which trees read it: as a number or a category, with
//! missing values below or above all others.

use std::ops::Range;

use bytemuck::cast;
use wide::{f32x4, i32x4};

use super::LANES;
use crate::runtime::simd::splat;
use crate::table::{Matrix, Values};

pub const MISSING_LEFT: i32 = i32::MIN;
pub const MISSING_RIGHT: i32 = i32::MAX - 1;

/// Keys in a block, which should share the first-level cache with one tree.
const BLOCK_KEYS: usize = 4096;
/// Bounds on the groups of [`LANES`] rows in a block. Too few, and trees are fetched too often.
const BLOCK_GROUPS: Range<usize> = 4..16;
pub const MOST_BLOCK_ROWS: usize = BLOCK_GROUPS.end * LANES;
const NO_SLOT: u32 = u32::MAX;

/// Ordered like the numbers, with both zeros equal, strictly between the two missing keys.
#[inline(always)]
pub fn number_key(value: f32) -> i32 {
    let bits = (value + 0.0).to_bits() as i32;
    bits ^ (bits >> 31 & i32::MAX)
}

/// [`number_key`] or `missing`, for four values that are `stride` apart.
#[inline(always)]
fn number_keys(values: &[f32], stride: usize, missing: i32) -> i32x4 {
    let four = [values[0], values[stride], values[2 * stride], values[3 * stride]];
    let numbers = cast::<_, f32x4>(four) + f32x4::ZERO;
    let (bits, is_missing): (i32x4, i32x4) = (cast(numbers), cast(numbers.is_nan()));
    let keys = bits ^ (bits >> 31_i32 & splat(i32::MAX));
    (keys & !is_missing) | (splat(missing) & is_missing)
}

/// Codes count from one above the lowest key, which is left for negative values.
#[inline(always)]
fn category_key(value: f32) -> i32 {
    MISSING_LEFT + if value < 0.0 { 0 } else { (value as i32).min(i32::MAX - 1) + 1 }
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    column: u32,
    is_category: bool,
    missing: i32,
    /// The column's next slot, or [`NO_SLOT`].
    next: u32,
}

impl Slot {
    #[inline(always)]
    fn key(self, value: f32) -> i32 {
        let key = if self.is_category { category_key(value) } else { number_key(value) };
        if value.is_nan() { self.missing } else { key }
    }
}

#[derive(Debug)]
pub struct KeyLayout {
    slots: Vec<Slot>,
    /// By column.
    first_slots: Vec<u32>,
}

impl KeyLayout {
    pub fn new(columns: usize) -> Self {
        Self { slots: Vec::new(), first_slots: vec![NO_SLOT; columns] }
    }

    /// Finds or adds a slot.
    pub fn slot(&mut self, column: u32, is_category: bool, missing_left: bool) -> usize {
        let missing = if missing_left { MISSING_LEFT } else { MISSING_RIGHT };
        let found = self
            .slots_of(column)
            .find(|(_, slot)| slot.is_category == is_category && slot.missing == missing);
        found.map(|(index, _)| index).unwrap_or_else(|| {
            let index = self.slots.len();
            let next = std::mem::replace(&mut self.first_slots[column as usize], index as u32);
            self.slots.push(Slot { column, is_category, missing, next });
            index
        })
    }

    fn slots_of(&self, column: u32) -> impl Iterator<Item = (usize, Slot)> {
        let mut next = self.first_slots[column as usize];
        std::iter::from_fn(move || {
            let index = next as usize;
            let slot = *self.slots.get(index)?;
            next = slot.next;
            Some((index, slot))
        })
    }
}

/// The keys of a block of rows: for each group of [`LANES`] rows, for each slot, a key per row.
pub struct KeyBlock<'a> {
    layout: &'a KeyLayout,
    keys: Vec<[i32; LANES]>,
    /// Slots in a group; at least one, which leaves read.
    width: usize,
    /// The sparse rows whose entries are in `keys`.
    scattered: Range<usize>,
}

impl<'a> KeyBlock<'a> {
    pub fn new(layout: &'a KeyLayout, rows: usize) -> Self {
        let width = layout.slots.len().max(1);
        let groups = (BLOCK_KEYS / LANES / width).clamp(BLOCK_GROUPS.start, BLOCK_GROUPS.end);
        let mut keys = vec![[0; LANES]; groups.min(rows.div_ceil(LANES)).max(1) * width];
        for group in keys.chunks_exact_mut(width) {
            for (keys, slot) in group.iter_mut().zip(&layout.slots) {
                *keys = [slot.missing; LANES];
            }
        }
        Self { layout, keys, width, scattered: 0..0 }
    }

    /// In rows.
    pub fn capacity(&self) -> usize {
        self.keys.len() / self.width * LANES
    }

    #[inline(always)]
    pub fn group(&self, index: usize) -> &[[i32; LANES]] {
        &self.keys[index * self.width..][..self.width]
    }

    /// Every call must pass the same matrix.
    pub fn load(&mut self, matrix: &Matrix, rows: Range<usize>) {
        match &matrix.values {
            Values::Dense(values) => {
                let columns = matrix.columns;
                self.load_dense(&values[rows.start * columns..rows.end * columns], columns);
            }
            Values::Sparse { starts, columns, values } => {
                // Erasing the last block's entries costs less than refilling every slot.
                let previous = std::mem::replace(&mut self.scattered, rows.clone());
                self.scatter(previous, starts, columns, |_| f32::NAN);
                self.scatter(rows, starts, columns, |entry| values[entry]);
            }
        }
    }

    #[inline(never)]
    fn load_dense(&mut self, values: &[f32], columns: usize) {
        let groups = self.keys.chunks_exact_mut(self.width);
        for (group, values) in groups.zip(values.chunks(columns.max(1) * LANES)) {
            for (keys, slot) in group.iter_mut().zip(&self.layout.slots) {
                let column = &values[slot.column as usize..];
                if slot.is_category || values.len() < columns * LANES {
                    let values = column.iter().step_by(columns);
                    keys.iter_mut().zip(values).for_each(|(key, &value)| *key = slot.key(value));
                } else {
                    let low = number_keys(column, columns, slot.missing);
                    *keys = cast([low, number_keys(&column[4 * columns..], columns, slot.missing)]);
                }
            }
        }
    }

    fn scatter(
        &mut self,
        rows: Range<usize>,
        starts: &[u32],
        columns: &[u32],
        value_of: impl Fn(usize) -> f32,
    ) {
        for (place, row) in rows.enumerate() {
            let group = &mut self.keys[place / LANES * self.width..];
            let entries = starts[row] as usize..starts[row + 1] as usize;
            for (entry, &column) in entries.clone().zip(&columns[entries]) {
                for (index, slot) in self.layout.slots_of(column) {
                    group[index][place % LANES] = slot.key(value_of(entry));
                }
            }
        }
    }
}
