//! Stable sorts for lists that are short, or seldom sorted.
//!
//! Each use of a slice's own sort adds about 7 KB of wasm. These share one, which is slower.

use std::cmp::Ordering;

pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (at, from) in
        swaps(items.len(), &|a, b| compare(&items[a], &items[b])).into_iter().enumerate()
    {
        items.swap(at, from);
    }
}

pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

/// For each place in turn, the one to swap it with.
#[inline(never)]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| compare(a, b));
    for at in 0..count {
        // An item that lay before `at` has been swapped away, to where its old place now points.
        while sources[at] < at {
            sources[at] = sources[sources[at]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::random::Key;

    #[test]
    fn agrees_with_a_slice_on_ties() {
        for count in 0..200 {
            let draw = |at| (Key::new(count as u64).at(at).below(20), at);
            let mut items = Vec::from_iter((0..count).map(draw));
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
