//! The best split of a column for all outputs at once, in a tree with vector leaves.
//!
//! It tries what the scans of one output try, in their order. As in XGBoost, the outputs' gains add
//! up, and `min_child_weight` applies to the mean of their hessians.

use wide::f64x2;

use super::categorical::going_right;
use super::{Bounds, Candidate, Rule, Search};
use crate::pages::quantiles::ColumnCuts;
use crate::tree::sums::{Sums, add_into, subtract_from};

/// `cells` has each bin's sums for every output, bin after bin.
pub fn best_in_column(
    outputs: &[Search],
    (column, cuts): (u32, &ColumnCuts),
    cells: &[Sums],
) -> Option<Candidate> {
    let bins = Vec::from_iter(cells.chunks_exact(outputs.len()).take(cuts.bins()));
    let mut scan = Scan::new(outputs, column, &bins);
    match cuts {
        ColumnCuts::Numeric(_) => scan.thresholds(),
        _ if bins.len() < outputs[0].scorer.params.max_cat_to_onehot => scan.one_against_the_rest(),
        _ => scan.in_order_of_weight(),
    }
}

struct Scan<'a> {
    outputs: &'a [Search<'a>],
    column: u32,
    bins: &'a [&'a [Sums]],
    totals: Vec<Sums>,
    /// The score of the node left whole.
    whole: f64,
    /// The best split's gain, position, side for missing values and left child.
    gain: f32,
    best: Option<(usize, bool)>,
    left: Vec<Sums>,
}

impl<'a> Scan<'a> {
    fn new(outputs: &'a [Search<'a>], column: u32, bins: &'a [&'a [Sums]]) -> Self {
        let whole = outputs.iter().map(|output| match output.scorer.clips_weights {
            true => output.scorer.unscaled(output.score),
            false => children_score(output, 0, output.total),
        });
        let (whole, totals) = (whole.sum(), outputs.iter().map(|output| output.total).collect());
        Self { outputs, column, bins, totals, whole, gain: 0.0, best: None, left: Vec::new() }
    }

    fn thresholds(&mut self) -> Option<Candidate> {
        let bins = 0..self.bins.len();
        if self.move_left(bins.clone().map(|bin| (bin, bin + 1))) != self.totals {
            self.move_right(bins.rev().map(|bin| (bin, bin)));
        }
        self.finish(Rule::BinsBelow)
    }

    fn one_against_the_rest(&mut self) -> Option<Candidate> {
        let mut present = vec![Sums::ZERO; self.outputs.len()];
        self.bins.iter().for_each(|bin| add_into(&mut present, bin));
        for (code, bin) in self.bins.iter().enumerate() {
            for (missing_left, mut left) in [(true, self.totals.clone()), (false, present.clone())]
            {
                subtract_from(&mut left, bin);
                self.offer(code, missing_left, &left);
            }
        }
        self.finish(|code| Rule::Categories(vec![code as u32]))
    }

    /// A category's weight is how far its weights go in the direction of the node's.
    fn in_order_of_weight(&mut self) -> Option<Candidate> {
        let scorer = self.outputs[0].scorer;
        let weight = |&sums: &Sums| scorer.weight(sums, Bounds::NONE);
        let own = Vec::from_iter(self.totals.iter().map(weight));
        let along = |bin: &&[Sums]| -> f64 {
            bin.iter().zip(&own).fold(0.0, |sum, (sums, own)| sum + f64::from(own * weight(sums)))
        };
        let (weights, count) = (Vec::from_iter(self.bins.iter().map(along)), self.bins.len());
        let mut order = Vec::from_iter(0..count as u32);
        order.sort_by(|&a, &b| weights[a as usize].total_cmp(&weights[b as usize]));

        let taken = 1..count.min(scorer.params.max_cat_threshold);
        self.move_right(taken.clone().map(|cut| (order[cut - 1] as usize, cut)));
        self.move_left(taken.map(|taken| (order[count - taken] as usize, count - taken)));
        self.finish(|cut| going_right(&order[..cut]))
    }

    /// Moves bins to an empty left child, offering a position after each. Returns that child.
    fn move_left(&mut self, steps: impl Iterator<Item = (usize, usize)>) -> Vec<Sums> {
        let (bins, mut left) = (self.bins, vec![Sums::ZERO; self.outputs.len()]);
        for (bin, position) in steps.filter(|&(bin, _)| is_filled(bins[bin])) {
            add_into(&mut left, bins[bin]);
            self.offer(position, false, &left);
        }
        left
    }

    /// Likewise to an empty right child, which leaves the missing values on the left.
    fn move_right(&mut self, steps: impl Iterator<Item = (usize, usize)>) {
        let (bins, mut left) = (self.bins, self.totals.clone());
        for (bin, position) in steps.filter(|&(bin, _)| is_filled(bins[bin])) {
            subtract_from(&mut left, bins[bin]);
            self.offer(position, true, &left);
        }
    }

    fn offer(&mut self, position: usize, missing_left: bool, left: &[Sums]) {
        let scorer = self.outputs[0].scorer;
        let (mut score, mut hessians) = (0.0, f64x2::ZERO);
        let direction = scorer.direction(self.column);
        for (output, &left) in self.outputs.iter().zip(left) {
            score += children_score(output, direction, left);
            hessians += f64x2::from_array([left.hessian(), (output.total - left).hessian()]);
        }
        let least = f64::from(scorer.params.min_child_weight) * left.len() as f64;
        let gain = scorer.scaled(score - self.whole);
        if gain > self.gain && gain.is_finite() && hessians.simd_ge(f64x2::splat(least)).all() {
            (self.gain, self.best) = (gain, Some((position, missing_left)));
            left.clone_into(&mut self.left);
        }
    }

    fn finish(&self, rule: impl FnOnce(usize) -> Rule) -> Option<Candidate> {
        let ((position, missing_left), left) = (self.best?, self.left[..].into());
        Some(Candidate {
            gain: self.gain,
            column: self.column,
            rule: rule(position),
            missing_left,
            left,
        })
    }
}

fn is_filled(bin: &[Sums]) -> bool {
    bin.iter().any(|&sums| sums != Sums::ZERO)
}

#[inline(always)]
fn children_score(
    &Search { scorer, total, bounds, .. }: &Search,
    direction: i8,
    left: Sums,
) -> f64 {
    let right = total - left;
    if scorer.clips_weights {
        let bounds =
            scorer.pooled_weight([left, right], bounds, direction).map_or(bounds, Bounds::only);
        return scorer.unscaled(scorer.score(left, bounds))
            + scorer.unscaled(scorer.score(right, bounds));
    }
    let gradients = f64x2::from_array([left.gradient(), right.gradient()]);
    let hessians = f64x2::from_array([left.hessian(), right.hessian()]);
    let shrunk = (gradients.abs() - f64::from(scorer.params.alpha)).fast_max(f64x2::ZERO);
    let scores = shrunk * shrunk / (hessians + f64::from(scorer.params.lambda));
    let [left, right] = (scores & hessians.simd_gt(f64x2::ZERO)).to_array();
    left + right
}
