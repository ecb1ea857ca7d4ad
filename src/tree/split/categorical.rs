//! The best split of a category column.

use super::{Bounds, Candidate, GainScorer, Leader, Rule, Search};
use crate::runtime::radix::ordered_bits;
use crate::tree::sums::Sums;

#[inline(never)]
pub(super) fn scan(search: &Search, column: u32, bins: &[Sums]) -> Option<Candidate> {
    if bins.len() < search.scorer.params.max_cat_to_onehot {
        one_against_the_rest(search, column, bins)
    } else {
        in_order_of_weight(search, column, bins)
    }
}

fn one_against_the_rest(search: &Search, column: u32, bins: &[Sums]) -> Option<Candidate> {
    let present: Sums = bins.iter().copied().sum();
    let mut leader = Leader::new(search, column);
    for (code, &bin) in (0..).zip(bins) {
        leader.offer(code, true, search.total - bin);
        leader.offer(code, false, present - bin);
    }
    leader.finish(|code| Rule::Categories(vec![code]))
}

/// The best partition is a cut through the categories sorted by weight. The categories before the
/// cut go right, and it stays within `max_cat_threshold` of either end.
fn in_order_of_weight(search: &Search, column: u32, bins: &[Sums]) -> Option<Candidate> {
    let order = sorted_codes(search.scorer, bins);
    let reach = bins.len().min(search.scorer.params.max_cat_threshold);
    let mut leader = Leader::new(search, column);
    let mut left = search.total;
    for cut in 1..reach {
        let bin = bins[order[cut - 1] as usize];
        if bin != Sums::ZERO {
            left = left - bin;
            leader.offer(cut, true, left);
        }
    }
    let mut left = Sums::ZERO;
    for cut in (1..reach).map(|taken| bins.len() - taken) {
        let bin = bins[order[cut] as usize];
        if bin != Sums::ZERO {
            left += bin;
            leader.offer(cut, false, left);
        }
    }
    leader.finish(|cut| going_right(&order[..cut]))
}

pub(super) fn going_right(codes: &[u32]) -> Rule {
    let mut codes = codes.to_vec();
    codes.sort_unstable();
    Rule::Categories(codes)
}

/// By weight, then by code. Deep in a tree most weights are zero, and those need no sorting.
pub(super) fn sorted_codes(scorer: &GainScorer, bins: &[Sums]) -> Vec<u32> {
    let mut order = Vec::with_capacity(bins.len());
    let mut weighted: Vec<u64> = Vec::with_capacity(bins.len());
    for (code, &bin) in (0..).zip(bins) {
        let weight = scorer.weight(bin, Bounds::NONE);
        if weight == 0.0 {
            order.push(code);
        } else {
            weighted.push(u64::from(ordered_bits(weight)) << 32 | u64::from(code));
        }
    }
    weighted.sort_unstable();
    let (negative, positive) =
        weighted.split_at(weighted.partition_point(|key| key >> 32 < ordered_bits(0.0).into()));
    order.splice(0..0, negative.iter().map(|&key| key as u32));
    order.extend(positive.iter().map(|&key| key as u32));
    order
}
