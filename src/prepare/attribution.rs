//! Hands what is credited to a prepared column on to the user's columns.
//!
//! A derived column's sources share evenly. A linear score is a sum `S` of terms `t`, one for each
//! of the user's columns, and the natural share of each is `t / S`. That grows without bound where
//! terms cancel, so it is damped to `(t S + t²) / (S² + Σ t²)`, which also sums to 1.

use super::Preparation;
use super::linear::Term;
use crate::error::Result;
use crate::memory;

/// On both sides, the column after the last is the bias.
pub struct Attribution<'a> {
    preparation: &'a Preparation,
    /// By prepared column, up to the linear scores.
    sources: Vec<&'a [usize]>,
    /// Linear scores × the user's columns: the terms of the latest row, and their shares.
    terms: Vec<f64>,
    shares: Vec<f64>,
    /// The shares by the size of the weights, for no row in particular.
    usual_shares: Vec<f64>,
}

impl<'a> Attribution<'a> {
    pub fn new(preparation: &'a Preparation) -> Result<Self> {
        let steps = preparation.steps.iter();
        let cells = memory::cells(preparation.linear_width(), preparation.input.columns.len())?;
        let zeros = || memory::filled(0.0, cells);
        let mut attribution = Self {
            preparation,
            sources: steps.flat_map(|it| std::iter::repeat_n(it.sources(), it.width())).collect(),
            terms: zeros()?,
            shares: zeros()?,
            usual_shares: zeros()?,
        };
        attribution.weigh(&|_, weight| weight.abs());
        attribution.usual_shares.copy_from_slice(&attribution.shares);
        Ok(attribution)
    }

    /// From now on, the linear scores are shared out as in this prepared row.
    pub fn look_at(&mut self, row: &[f32]) {
        self.weigh(&|term, weight| weight * term.standardized(row));
    }

    fn weigh(&mut self, size_of: &dyn Fn(&Term, f32) -> f32) {
        let Some(linear) = &self.preparation.linear else { return };
        let (columns, scores) = (self.columns(), linear.intercepts.len());
        self.terms.fill(0.0);
        for (term, weights) in linear.terms.iter().zip(linear.weights.chunks_exact(scores)) {
            let sources = self.sources[term.column];
            for (terms, &weight) in self.terms.chunks_exact_mut(columns).zip(weights) {
                let each = f64::from(size_of(term, weight)) / sources.len() as f64;
                sources.iter().for_each(|&source| terms[source] += each);
            }
        }
        for (terms, first) in self.terms.chunks_exact(columns).zip((0..).step_by(columns)) {
            let sum: f64 = terms.iter().sum();
            let whole = sum * sum + terms.iter().map(|term| term * term).sum::<f64>();
            for (term, at) in terms.iter().zip(first..) {
                self.shares[at] =
                    if whole > 0.0 { term * (sum + term) / whole } else { self.usual_shares[at] };
            }
        }
    }

    fn columns(&self) -> usize {
        self.preparation.input.columns.len()
    }

    /// By the user's column, what it adds to the margin of the latest row through the linear start.
    pub fn start(&self, output: usize) -> impl Iterator<Item = f64> {
        let columns = self.columns();
        self.preparation.start.iter().flat_map(move |start| {
            let terms = &self.terms[output * columns..][..columns];
            terms.iter().map(|term| term * f64::from(start.scale))
        })
    }

    /// One amount for each of the user's columns and the bias, from one for each prepared column
    /// and perhaps the bias. Their sum stays the same.
    pub fn fold(&self, amounts: &[f64]) -> Vec<f64> {
        let columns = self.columns();
        let mut folded = vec![0.0; columns + 1];
        let (derived, rest) = amounts.split_at(self.sources.len());
        for (amount, sources) in derived.iter().zip(&self.sources) {
            sources.iter().for_each(|&source| folded[source] += amount / sources.len() as f64);
        }
        let mut by_score = self.shares.chunks_exact(columns);
        for amount in rest {
            match by_score.next().filter(|shares| shares.iter().any(|&share| share != 0.0)) {
                Some(shares) => {
                    folded.iter_mut().zip(shares).for_each(|(sum, share)| *sum += amount * share);
                }
                None => folded[columns] += amount,
            }
        }
        folded
    }
}
