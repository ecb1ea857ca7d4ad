//! The best threshold of a numeric column.
//!
//! Thresholds are tried from the lowest up with missing values going right, and then, if the node
//! has any, from the highest down with them going left. The first of the best wins.

use wide::f64x2;

use super::screen::{STRETCH, Screen, Stretch, is_zero, summarise};
use super::{Candidate, Leader, Rule, Search};
use crate::tree::sums::Sums;

/// Covers the few f32 roundings between a score's estimate and the score, each at most 6e-8.
const ESTIMATE_ERROR: f64 = 1e-6;

/// Bins are skipped, when empty, and summed this many at a time.
const RUN: usize = 4;

pub(super) fn scan(
    search: &Search,
    column: u32,
    bins: &[Sums],
    bar: f32,
    buffers: &mut ScanBuffers,
) -> Option<Candidate> {
    if search.scorer.clips_weights {
        scan_plainly(search, column, bins)
    } else {
        scan_quickly(search, column, bins, bar, buffers)
    }
}

fn scan_plainly(search: &Search, column: u32, bins: &[Sums]) -> Option<Candidate> {
    let mut leader = Leader::new(search, column);
    let mut left = Sums::ZERO;
    for (bin, &sums) in bins.iter().enumerate().filter(|(_, sums)| **sums != Sums::ZERO) {
        left += sums;
        leader.offer(bin + 1, false, left);
    }
    if left != search.total {
        let mut left = search.total;
        for (bin, &sums) in bins.iter().enumerate().rev().filter(|(_, sums)| **sums != Sums::ZERO) {
            left = left - sums;
            leader.offer(bin, true, left);
        }
    }
    leader.finish(Rule::BinsBelow)
}

/// Scratch space that one thread reuses from column to column.
#[derive(Default)]
pub struct ScanBuffers {
    stretches: Vec<Stretch>,
    runs: Vec<Run>,
}

/// Consecutive bins that are not all empty.
#[derive(Clone, Copy, Default)]
struct Run {
    /// The sums of all bins up to each of these, in two halves.
    gradients: [f64x2; 2],
    hessians: [f64x2; 2],
    /// The best estimates with missing values going right, and going left.
    estimates: [f64x2; 2],
    first_bin: usize,
}

/// Rules out whole stretches of bins by a bound, estimates the scores of the rest with SIMD, and
/// computes exactly only those that could be the best.
fn scan_quickly(
    search: &Search,
    column: u32,
    bins: &[Sums],
    bar: f32,
    buffers: &mut ScanBuffers,
) -> Option<Candidate> {
    let needed = search.scorer.unscaled(search.score + bar) * (1.0 - ESTIMATE_ERROR);
    let (stretches, present) = summarise(bins, &mut buffers.stretches);
    let (missing, screen) = (search.total - present, Screen::new(search, needed));
    if buffers.runs.len() < stretches.len() * STRETCH / RUN {
        buffers.runs.resize(stretches.len() * STRETCH / RUN, Run::default());
    }
    let mut count = 0;
    for (at, stretch) in stretches.iter().enumerate() {
        if screen.passes(stretch, Sums::ZERO)
            || (missing != Sums::ZERO && screen.passes(stretch, missing))
        {
            count += running_sums(bins, at * STRETCH, stretch.before, &mut buffers.runs[count..]);
        }
    }
    if count == 0 {
        return None;
    }
    let runs = &mut buffers.runs[..count];
    let mut highest = estimate(search, runs, Sums::ZERO, 0);
    if missing != Sums::ZERO {
        highest = highest.max(estimate(search, runs, missing, 1));
    }
    if highest < needed {
        return None;
    }

    let contends = |run: &&Run, side: usize| {
        run.estimates[side].simd_ge(f64x2::splat(highest * (1.0 - ESTIMATE_ERROR))).any()
    };
    let bins_of = |run: &Run| {
        (run.first_bin..bins.len().min(run.first_bin + RUN)).filter(|&bin| bins[bin] != Sums::ZERO)
    };
    let mut leader = Leader::new(search, column);
    for run in runs.iter().filter(|run| contends(run, 0)) {
        bins_of(run).for_each(|bin| leader.offer(bin + 1, false, run.through(bin)));
    }
    if missing != Sums::ZERO {
        // Going down, a threshold is just below a filled bin. The one below all bins parts missing
        // from present, which the forward scan has tried.
        for run in runs.iter().rev().filter(|run| contends(run, 1)) {
            for bin in bins_of(run).rev() {
                if let Some(above) = (bin + 1..bins.len()).find(|&bin| bins[bin] != Sums::ZERO) {
                    leader.offer(above, true, run.through(bin) + missing);
                }
            }
        }
    }
    leader.finish(Rule::BinsBelow)
}

impl Run {
    fn through(&self, bin: usize) -> Sums {
        let (half, lane) = ((bin - self.first_bin) / 2, (bin - self.first_bin) % 2);
        Sums::new(self.gradients[half].to_array()[lane], self.hessians[half].to_array()[lane])
    }
}

/// Writes the runs of the stretch that starts at `first_bin`, and returns how many they are.
#[inline(always)]
fn running_sums(bins: &[Sums], first_bin: usize, mut before: Sums, runs: &mut [Run]) -> usize {
    let mut count = 0;
    for first_bin in (first_bin..bins.len().min(first_bin + STRETCH)).step_by(RUN) {
        let [a, b, c, d] = match bins[first_bin..].first_chunk() {
            Some(&whole) => whole,
            None => std::array::from_fn(|at| bins.get(first_bin + at).copied().unwrap_or_default()),
        };
        if is_zero(a.lanes() | b.lanes() | c.lanes() | d.lanes()) {
            continue;
        }
        // Sums are exact in any order, and this one has a single addition between runs.
        let (ab, cd) = (a + b, c + d);
        let through = [before + a, before + ab, before + (ab + c), before + (ab + cd)];
        let halves = |part: fn(Sums) -> f64| {
            [0, 2].map(|at| f64x2::from_array([part(through[at]), part(through[at + 1])]))
        };
        let run = &mut runs[count];
        (run.gradients, run.hessians, run.first_bin) =
            (halves(Sums::gradient), halves(Sums::hessian), first_bin);
        (count, before) = (count + 1, through[RUN - 1]);
    }
    count
}

/// Fills one side's estimates, with `extra` added to the left child, and returns the highest.
fn estimate(search: &Search, runs: &mut [Run], extra: Sums, side: usize) -> f64 {
    let params = search.scorer.params;
    let splat = f64x2::splat;
    let (lambda, alpha) = (splat(params.lambda.into()), splat(params.alpha.into()));
    let least = splat(f64::from(params.min_child_weight).max(f64::MIN_POSITIVE));
    let rest = search.total - extra;
    let squared = |gradient: f64x2| {
        let shrunk = if params.alpha == 0.0 {
            gradient
        } else {
            (gradient.abs() - alpha).fast_max(f64x2::ZERO)
        };
        shrunk * shrunk
    };
    let score = |gradients: f64x2, hessians: f64x2| {
        let (left, right) = (splat(extra.hessian()) + hessians, splat(rest.hessian()) - hessians);
        let allowed = left.fast_min(right).simd_ge(least);
        let (left, right) = (left + lambda, right + lambda);
        let numerator = squared(splat(extra.gradient()) + gradients) * right
            + squared(splat(rest.gradient()) - gradients) * left;
        (numerator / (left * right)) & allowed
    };
    let mut highest = f64x2::ZERO;
    for run in runs {
        run.estimates[side] = score(run.gradients[0], run.hessians[0])
            .fast_max(score(run.gradients[1], run.hessians[1]));
        highest = highest.fast_max(run.estimates[side]);
    }
    let [a, b] = highest.to_array();
    a.max(b)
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
            let total = bins.iter().copied().sum::<Sums>() + cell(key.at(8));
            let scorer = GainScorer::new(&params, f64::from(scale) * 1e6);
            let search = Search {
                scorer: &scorer,
                total,
                bounds: Bounds::NONE,
                score: scorer.score(total, Bounds::NONE),
            };

            let plain = scan_plainly(&search, 0, &bins);
            let bar = plain.as_ref().filter(|_| case % 2 == 0).map_or(0.0, |best| best.gain);
            assert_eq!(scan_quickly(&search, 0, &bins, bar, &mut buffers), plain, "case {case}");
            found += usize::from(plain.is_some());
        }
        assert!(found > 8000);
    }
}
