//! Sorting floats by their bits, in half the time of a comparison sort.

#[cfg(feature = "train")]
use crate::{error::Result, memory, runtime::Job};

/// Maps a float to an integer with the same order. Both zeros map to one integer.
#[inline(always)]
pub fn ordered_bits(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    bits ^ (((bits as i32 >> 31) as u32) | 1 << 31)
}

/// Whether these are the [`ordered_bits`] of a NaN. V8 tests the float itself with a branch,
/// which gaps make unpredictable.
#[cfg(feature = "train")]
#[inline(always)]
pub fn is_nan_key(key: u32) -> bool {
    !(ordered_bits(f32::NEG_INFINITY)..=ordered_bits(f32::INFINITY)).contains(&key)
}

pub fn from_ordered_bits(key: u32) -> f32 {
    f32::from_bits(key ^ (((!key as i32 >> 31) as u32) | 1 << 31))
}

/// Three digits cover a key, and a digit's counts fit the first-level cache.
const DIGIT_BITS: usize = 11;
const DIGIT_VALUES: usize = 1 << DIGIT_BITS;

type Counts = [u32; DIGIT_VALUES];

/// A stable sort, by three digits of the key in turn.
#[inline(never)]
pub fn sort_by_key<T: Copy>(items: &mut Vec<T>, key: impl Fn(T) -> u32) {
    let mut counts = [[0; DIGIT_VALUES]; 3];
    count(items, &key, &mut counts);
    let mut sorted = items.clone();
    for (place, slots) in counts.iter_mut().enumerate() {
        if into_slots(slots, items.len()) {
            scatter(items, |item| digit(key(item), place), slots, &mut sorted);
            std::mem::swap(items, &mut sorted);
        }
    }
}

/// [`sort_by_key`] for a list of any length, with pauses.
#[cfg(feature = "train")]
pub async fn sort_by_key_in_slices<T: Copy>(
    job: &Job,
    items: &mut Vec<T>,
    key: impl Fn(T) -> u32,
) -> Result<()> {
    /// Items between looks at the clock.
    const STRIDE: usize = 1 << 16;
    if items.len() < DIGIT_VALUES {
        items.sort_by_key(|&item| key(item));
        return Ok(());
    }
    let mut counts = Box::new([[0; DIGIT_VALUES]; 3]);
    for stride in items.chunks(STRIDE) {
        count(stride, &key, &mut counts);
        job.tick().await?;
    }
    let mut sorted = memory::copied(items)?;
    for (place, slots) in counts.iter_mut().enumerate() {
        if into_slots(slots, items.len()) {
            for stride in items.chunks(STRIDE) {
                scatter(stride, |item| digit(key(item), place), slots, &mut sorted);
                job.tick().await?;
            }
            std::mem::swap(items, &mut sorted);
        }
    }
    Ok(())
}

fn digit(key: u32, place: usize) -> usize {
    (key >> (DIGIT_BITS * place)) as usize % DIGIT_VALUES
}

fn count<T: Copy>(items: &[T], key: impl Fn(T) -> u32, counts: &mut [Counts; 3]) {
    for &item in items {
        for (place, counts) in counts.iter_mut().enumerate() {
            counts[digit(key(item), place)] += 1;
        }
    }
}

/// Turns each digit's count into its first slot. Returns whether the items differ in this digit.
fn into_slots(counts: &mut Counts, items: usize) -> bool {
    let differ = !counts.contains(&(items as u32));
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    differ
}

#[inline(never)]
fn scatter<T: Copy>(items: &[T], digit: impl Fn(T) -> usize, slots: &mut Counts, sorted: &mut [T]) {
    for &item in items {
        let slot = &mut slots[digit(item)];
        sorted[std::mem::replace(slot, *slot + 1) as usize] = item;
    }
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use super::*;
    use crate::runtime::random::Key;

    #[test]
    fn a_key_tells_whether_its_value_is_a_number() {
        let infinity = f32::INFINITY.to_bits();
        for bits in [0, infinity - 1, infinity, infinity + 1, f32::NAN.to_bits(), u32::MAX >> 1] {
            for value in [bits, bits | 1 << 31].map(f32::from_bits) {
                assert_eq!(is_nan_key(ordered_bits(value)), value.is_nan(), "{bits:x}");
            }
        }
    }

    #[test]
    fn agrees_with_a_comparison_sort() {
        let random = (0..3000).map(|i| f32::from_bits(Key::new(1).at(i).bits() as u32));
        let edges = [f32::NEG_INFINITY, f32::INFINITY, 0.0, f32::MIN_POSITIVE, -1.0, -1.0];
        let mut values: Vec<f32> = random.chain(edges).filter(|value| !value.is_nan()).collect();
        let mut keys: Vec<u32> = values.iter().copied().map(ordered_bits).collect();
        let mut in_slices = keys.clone();
        sort_by_key(&mut keys, |key| key);
        pollster::block_on(sort_by_key_in_slices(&Job::native(1), &mut in_slices, |key| key))
            .unwrap();
        assert_eq!(in_slices, keys);
        values.sort_by(f32::total_cmp);
        assert_eq!(keys.into_iter().map(from_ordered_bits).collect::<Vec<_>>(), values);
    }
}
