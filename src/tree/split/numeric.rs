//! The best threshold of a numeric column.
//!
//! Thresholds are tried from the lowest up with missing values going right, and then, if the node
//! has any, from the highest down with them going left. The first of the best wins.

use std::ops::Range;

use wide::f64x2;

use super::filled::for_each_filled;
use super::screen::{BLOCK, Ends, Screen, is_zero};
use super::{Candidate, Leader, Rule, Search};
use crate::pages::{Tile, TileKind};
use crate::tree::sums::Sums;

/// Covers the few f32 roundings between a score's estimate and the score, each at most 6e-8.
const ESTIMATE_ERROR: f64 = 1e-6;

/// What is known ahead of a node's cells in one column.
#[derive(Clone, Copy)]
pub struct Fill {
    /// Whether some rows may lack a value.
    pub has_gaps: bool,
    /// Whether most bins are likely to be empty. It cannot change the result.
    pub is_thin: bool,
}

impl Fill {
    /// `missing` is the cells that follow the column's bins. A sparse column has none.
    #[inline]
    pub fn of(tile: &Tile, rows: f64, (bins, missing): (&[Sums], &[Sums])) -> Self {
        let has_missing = missing.first().is_some_and(|cell| !is_zero(cell.lanes()));
        Self {
            has_gaps: has_missing || tile.kind == TileKind::Sparse,
            is_thin: 2.0 * rows * tile.values_per_row < (bins.len() * tile.lanes()) as f64,
        }
    }
}

pub(super) fn scan(
    search: &Search,
    column: u32,
    (bins, Fill { has_gaps, is_thin }): (&[Sums], Fill),
    bar: f32,
    ScanBuffers { contenders, filled }: &mut ScanBuffers,
) -> Option<Candidate> {
    if search.scorer.clips_weights {
        return scan_plainly(search, column, bins);
    }
    if !is_thin {
        return scan_quickly(search, column, (bins, has_gaps), bar, contenders);
    }
    let (codes, bins) = filled.of(bins);
    let mut best = scan_quickly(search, column, (bins, has_gaps), bar, contenders)?;
    if let Rule::BinsBelow(bin) = &mut best.rule {
        *bin = if best.missing_left { codes[*bin] } else { codes[*bin - 1] + 1 };
    }
    Some(best)
}

fn scan_plainly(search: &Search, column: u32, bins: &[Sums]) -> Option<Candidate> {
    let mut leader = Leader::new(search, column);
    if offer_upward(&mut leader, (bins, 0..bins.len()), Sums::ZERO) != search.total {
        offer_downward(&mut leader, (bins, 0..bins.len()), search.total);
    }
    leader.finish(Rule::BinsBelow)
}

/// Offers the threshold above each filled bin, and returns the last left child.
fn offer_upward(
    leader: &mut Leader<usize>,
    (bins, range): (&[Sums], Range<usize>),
    mut left: Sums,
) -> Sums {
    for bin in range.filter(|&bin| !is_zero(bins[bin].lanes())) {
        left += bins[bin];
        leader.offer(bin + 1, false, left);
    }
    left
}

/// Offers the threshold below each filled bin.
fn offer_downward(
    leader: &mut Leader<usize>,
    (bins, range): (&[Sums], Range<usize>),
    mut left: Sums,
) {
    for bin in range.rev().filter(|&bin| !is_zero(bins[bin].lanes())) {
        left = left - bins[bin];
        leader.offer(bin, true, left);
    }
}

/// Scratch space that one thread reuses from column to column.
#[derive(Default)]
pub struct ScanBuffers {
    contenders: Vec<Contender>,
    filled: FilledBins,
}

#[derive(Default)]
struct FilledBins {
    codes: Vec<usize>,
    sums: Vec<Sums>,
}

impl FilledBins {
    #[inline(never)]
    fn of(&mut self, bins: &[Sums]) -> (&[usize], &[Sums]) {
        if self.sums.len() < bins.len() {
            self.codes.resize(bins.len(), 0);
            self.sums.resize(bins.len(), Sums::ZERO);
        }
        let (codes, sums, mut count) =
            (&mut self.codes[..bins.len()], &mut self.sums[..bins.len()], 0);
        for_each_filled(
            bins,
            #[inline(always)]
            |code, bin| {
                (codes[count], sums[count]) = (code, bin);
                count += 1;
            },
        );
        (&codes[..count], &sums[..count])
    }
}

/// A block of bins from each end, either of which may hold the best threshold.
struct Contender {
    /// How far each is from its end.
    steps: Range<usize>,
    before: Ends,
    estimates: [f64; 2],
}

/// Walks in from both ends at once, one in each SIMD lane. The lane from above has the missing
/// values on its left, so without any the two can stop where they meet. Blocks that pass the screen
/// are estimated, and only those that could then hold the best are scored exactly.
#[inline(never)]
fn scan_quickly(
    search: &Search,
    column: u32,
    (bins, has_gaps): (&[Sums], bool),
    bar: f32,
    contenders: &mut Vec<Contender>,
) -> Option<Candidate> {
    let (count, total) = (bins.len(), search.total);
    let mut needed = search.scorer.unscaled(search.score + bar) * (1.0 - ESTIMATE_ERROR);
    let (mut screen, mut ends) = (Screen::new(search, needed), Ends::new(total));
    let reach = if has_gaps { count } else { count.div_ceil(2) };
    contenders.clear();
    for first in (0..reach).step_by(BLOCK) {
        let (lower, upper, before) = (&bins[first..], &bins[..count - first], ends);
        if let (Some(lower), Some(upper)) = (lower.first_chunk(), upper.last_chunk())
            && !screen.passes(&mut ends, lower, upper)
        {
            continue;
        }
        let steps = first..count.min(first + BLOCK);
        ends = before;
        let estimates = estimate(search, &mut ends, &lower[..steps.len()], upper);
        let highest = if estimates[0] > estimates[1] { estimates[0] } else { estimates[1] };
        if highest >= needed {
            contenders.push(Contender { steps, before, estimates });
            if highest * (1.0 - ESTIMATE_ERROR) > needed {
                needed = highest * (1.0 - ESTIMATE_ERROR);
                screen.raise_to(needed);
            }
        }
    }

    let finalists = |end: usize| contenders.iter().filter(move |it| it.estimates[end] >= needed);
    let mut leader = Leader::new(search, column);
    for Contender { steps, before, .. } in finalists(0) {
        offer_upward(&mut leader, (bins, steps.clone()), before.passed(total)[0]);
    }
    if !has_gaps {
        // Their thresholds lie below their bins, so the lowest is above the bin before them.
        for Contender { steps, before, .. } in finalists(1).rev() {
            let range = (count - steps.end).saturating_sub(1)..count - steps.start;
            let right = before.passed(total)[1] + bins[range.clone()].iter().copied().sum();
            offer_upward(&mut leader, (bins, range), total - right);
        }
    } else {
        for Contender { steps, before, .. } in finalists(1) {
            let range = count - steps.end..count - steps.start;
            offer_downward(&mut leader, (bins, range), total - before.passed(total)[1]);
        }
    }
    leader.finish(Rule::BinsBelow)
}

/// Takes all of `lower` and as many from the end of `upper`, and returns each end's highest score.
#[inline(always)]
fn estimate(search: &Search, ends: &mut Ends, lower: &[Sums], upper: &[Sums]) -> [f64; 2] {
    let (params, splat) = (search.scorer.params, f64x2::splat);
    let (lambda, alpha) = (splat(params.lambda.into()), splat(params.alpha.into()));
    let least = splat(f64::from(params.min_child_weight).max(f64::MIN_POSITIVE));
    let halves = (splat(search.total.gradient() / 2.0), splat(search.total.hessian() / 2.0));
    let squared = |gradient: f64x2| {
        let shrunk = if params.alpha == 0.0 {
            gradient
        } else {
            (gradient.abs() - alpha).fast_max(f64x2::ZERO)
        };
        shrunk * shrunk
    };
    let mut highest = f64x2::ZERO;
    for (&low, &high) in lower.iter().zip(upper.iter().rev()) {
        let (gradients, hessians) = ends.step(low, high);
        let (near, far) = (halves.1 + hessians, halves.1 - hessians);
        let allowed = near.fast_min(far).simd_ge(least);
        let (near, far) = (near + lambda, far + lambda);
        let numerator = squared(halves.0 + gradients) * far + squared(halves.0 - gradients) * near;
        highest = highest.fast_max((numerator / (near * far)) & allowed);
    }
    highest.to_array()
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::super::{Bounds, GainScorer};
    use super::*;
    use crate::runtime::random::Key;
    use crate::tree::TreeParams;

    #[test]
    fn the_quick_scan_picks_what_the_plain_one_does() {
        let mut buffers = ScanBuffers::default();
        let mut found = 0;
        for case in 0..20_000 {
            let key = Key::new(case);
            let pick = |choice: usize, values: &[f32]| values[key.at(choice).below(values.len())];
            let params = TreeParams {
                lambda: pick(0, &[0.0, 1.0]),
                alpha: pick(1, &[0.0, 0.0, 1.5]),
                min_child_weight: pick(2, &[0.0, 1.0, 7.0]),
                ..TreeParams::default()
            };
            // Small whole numbers make ties common, and an offset makes f32 rounding matter.
            let (filled, offset, scale) = (
                pick(3, &[0.05, 0.5, 1.0]),
                pick(4, &[0.0, 0.0, 3000.0]),
                pick(5, &[1.0, 1.0, 2f32.powi(90)]),
            );
            let cell = |key: Key| {
                let rows =
                    if key.unit() < filled.into() { 1 + key.at(0).below(3) } else { 0 } as f64;
                Sums::new(
                    rows * (key.at(1).below(5) as f64 - 2.0 + f64::from(offset)) * f64::from(scale),
                    rows,
                )
            };
            let bins: Vec<Sums> =
                (0..1 + key.at(6).below(130)).map(|bin| cell(key.at(7).at(bin))).collect();
            let missing = cell(key.at(8));
            let total = bins.iter().copied().sum::<Sums>() + missing;
            let fill = Fill {
                has_gaps: missing != Sums::ZERO || key.at(9).below(2) == 0,
                is_thin: key.at(10).below(2) == 0,
            };
            let scorer = GainScorer::new(&params, f64::from(scale) * 1e6);
            let search = Search {
                scorer: &scorer,
                total,
                bounds: Bounds::NONE,
                score: scorer.score(total, Bounds::NONE),
            };

            let plain = scan_plainly(&search, 0, &bins);
            let bar = plain.as_ref().filter(|_| case % 2 == 0).map_or(0.0, |best| best.gain);
            assert_eq!(scan(&search, 0, (&bins, fill), bar, &mut buffers), plain, "case {case}");
            found += usize::from(plain.is_some());
        }
        assert!(found > 8000);
    }
}
