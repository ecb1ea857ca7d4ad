//! Finding a node's best split in its histogram.

mod categorical;
mod constraints;
mod filled;
mod gain;
mod level;
mod node_gain;
mod numeric;
mod screen;
mod steps;
pub mod vector;

pub use constraints::{Bounds, interacting_columns};
pub use gain::GainScorer;
pub use level::LevelGains;
pub use node_gain::NodeGain;
pub use numeric::{Fill, ScanBuffers};

use super::ByOutput;
use super::partition::Routing;
use super::sums::Sums;
use crate::pages::Layout;
use crate::pages::quantiles::ColumnCuts;

/// A way to split a node.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// In the units of the [`GainScorer`].
    pub gain: f32,
    pub column: u32,
    pub rule: Rule,
    pub missing_left: bool,
    /// The sums of the left child.
    pub left: ByOutput<Sums>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// The bins below this one go left.
    BinsBelow(usize),
    /// These categories, ascending, go right.
    Categories(Vec<u32>),
}

impl Candidate {
    /// Ties go to the lowest column, so the order in which threads report cannot matter.
    pub fn beats(&self, best: Option<&Self>) -> bool {
        best.is_none_or(|best| {
            self.gain > best.gain || (self.gain == best.gain && self.column < best.column)
        })
    }

    /// Whether each code of the column goes left, that for missing values last.
    pub fn routes(&self, bins: usize) -> Vec<bool> {
        let mut routes = vec![true; bins + 1];
        match &self.rule {
            Rule::BinsBelow(bin) => routes[*bin..].fill(false),
            Rule::Categories(codes) => codes.iter().for_each(|&code| routes[code as usize] = false),
        }
        routes[bins] = self.missing_left;
        routes
    }

    pub fn routing(&self, layout: &Layout, node: usize) -> Routing {
        let column = self.column as usize;
        Routing::new(layout, node, column, self.routes(layout.cuts(column).bins()))
    }
}

/// One output of a node whose splits are being compared.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub scorer: &'a GainScorer<'a>,
    pub total: Sums,
    pub bounds: Bounds,
    /// The score of the node left whole.
    pub score: f32,
}

impl Search<'_> {
    /// The column's best split, if it gains at least `bar` and more than nothing.
    pub fn best_in_column(
        &self,
        (column, cuts): (u32, &ColumnCuts),
        (cells, fill): (&[Sums], Fill),
        bar: f32,
        buffers: &mut ScanBuffers,
    ) -> Option<Candidate> {
        let bins = &cells[..cuts.bins()];
        let best = match cuts {
            ColumnCuts::Categories(_) => categorical::scan(self, column, bins),
            ColumnCuts::Numeric(_) => numeric::scan(self, column, (bins, fill), bar, buffers),
        };
        best.filter(|best| best.gain >= bar)
    }
}

/// Keeps the first of the best positions that a scan offers.
struct Leader<'a, P> {
    search: &'a Search<'a>,
    column: u32,
    gain: f32,
    best: Option<(P, bool, Sums)>,
}

impl<'a, P> Leader<'a, P> {
    fn new(search: &'a Search<'a>, column: u32) -> Self {
        Self { search, column, gain: 0.0, best: None }
    }

    #[inline]
    fn offer(&mut self, position: P, missing_left: bool, left: Sums) {
        let Search { scorer, total, bounds, score } = *self.search;
        let gain = scorer.children_score(self.column, bounds, left, total - left) - score;
        if gain > self.gain && gain.is_finite() {
            (self.gain, self.best) = (gain, Some((position, missing_left, left)));
        }
    }

    fn finish(self, rule: impl FnOnce(P) -> Rule) -> Option<Candidate> {
        let (position, missing_left, left) = self.best?;
        Some(Candidate {
            gain: self.gain,
            column: self.column,
            rule: rule(position),
            missing_left,
            left: [left].into(),
        })
    }
}
