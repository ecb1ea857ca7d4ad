//! Fits the linear score: ridge regression on the other prepared columns, by its normal equations.
//! Their sums are kept by part, so one pass gives the fit without each.

use super::{Blocks, Channels, CrossFit, OUTSIDE, PARTS, stride};
use crate::error::Result;
use crate::memory;
use crate::prepare::linear::{Linear, Term};
use crate::runtime::Job;
use crate::table::Values;

/// The sums cost the square of this for each row. A wider table gets no linear score.
const MOST_TERMS: usize = 400;
/// Rows times terms squared, and rows, at most.
const MOST_WORK: usize = 400_000_000;
const MOST_ROWS: usize = 40_000;
/// In rows. It keeps a score that has few rows for each term from following their noise.
const PENALTY_PER_TERM: f64 = 0.5;

/// The linear scores without each part in turn, and last those without none; or none at all.
pub(super) async fn fit(
    job: &Job,
    fit: &CrossFit,
    columns: &[usize],
    rows: &dyn Blocks,
    channels: &Channels,
) -> Result<Vec<Linear>> {
    if columns.is_empty() || columns.len() > MOST_TERMS {
        return Ok(Vec::new());
    }
    let every = stride(fit.parts.len(), MOST_ROWS.min(MOST_WORK / columns.len().pow(2)));
    let (mut sampled, mut values) = (Vec::new(), Vec::new());
    for index in 0..rows.count() {
        let (first, block) = rows.block(index).await?;
        let is_sampled =
            |row: &usize| (first + row).is_multiple_of(every) && fit.parts[first + row] != OUTSIDE;
        let own: Vec<usize> = (0..block.features.rows).filter(is_sampled).collect();
        if let Values::Dense(more) = fit.apply(job, (first, &block), &own).await?.values {
            memory::extend(&mut values, &more)?;
        }
        sampled.extend(own.into_iter().map(|row| first + row));
    }
    let width = fit.whole().width();
    let terms = job
        .map(columns.iter(), |&column| {
            Ok(term(column, values.iter().skip(column).step_by(width).copied()))
        })
        .await?;
    let terms: Vec<Term> = terms.into_iter().flatten().collect();

    let mut sums = vec![Sums::new(terms.len(), channels.count); PARTS];
    let rows_per_slice = (20_000_000 / (terms.len() + 1).pow(2)).max(1);
    for (rows, values) in sampled.chunks(rows_per_slice).zip(values.chunks(rows_per_slice * width))
    {
        job.for_each(sums.iter_mut().zip(0..PARTS as u8), |(sums, part)| {
            let own = rows
                .iter()
                .zip(values.chunks_exact(width))
                .filter(|(row, _)| fit.parts[**row] == part);
            own.for_each(|(&row, values)| {
                sums.add(&terms, values, channels.of(row), channels.weight(row))
            });
            Ok(())
        })
        .await?;
    }
    job.map(0..PARTS + 1, |left_out| {
        let mut total = Sums::new(terms.len(), channels.count);
        for (_, part) in sums.iter().enumerate().filter(|(part, _)| *part != left_out) {
            total.products.iter_mut().zip(&part.products).for_each(|(sum, more)| *sum += more);
        }
        Ok(total.solve(&terms))
    })
    .await
}

/// `None` for a column that does not vary.
fn term(column: usize, values: impl Iterator<Item = f32> + Clone) -> Option<Term> {
    let values = values.filter(|value| value.is_finite());
    let count = values.clone().count() as f64;
    let mean = values.clone().map(f64::from).sum::<f64>() / count;
    let squares: f64 =
        values.clone().map(|value| (f64::from(value) - mean) * (f64::from(value) - mean)).sum();
    let (least, most) = (values.clone().reduce(f32::min)?, values.reduce(f32::max)?);
    let (mean, deviation) = (mean as f32, (squares / count).sqrt() as f32);
    (deviation.is_normal() && (most - least).is_finite()).then_some(Term {
        column,
        mean,
        deviation,
        least,
        most,
    })
}

/// For the terms and a constant 1: a row for each, of its products with those and with each channel.
#[derive(Clone)]
struct Sums {
    size: usize,
    channels: usize,
    products: Vec<f64>,
    /// Scratch for one row's terms, constant and channels.
    row: Vec<f64>,
}

impl Sums {
    fn new(terms: usize, channels: usize) -> Self {
        let size = terms + 1;
        Self { size, channels, products: vec![0.0; size * (size + channels)], row: Vec::new() }
    }

    /// Only the upper triangle is filled.
    fn add(&mut self, terms: &[Term], values: &[f32], labels: &[f32], weight: f64) {
        self.row.clear();
        let all = terms
            .iter()
            .map(|term| term.standardized(values))
            .chain([1.0])
            .chain(labels.iter().copied());
        self.row.extend(all.map(f64::from));
        for (at, products) in self.products.chunks_exact_mut(self.row.len()).enumerate() {
            let own = weight * self.row[at];
            products[at..]
                .iter_mut()
                .zip(&self.row[at..])
                .for_each(|(sum, other)| *sum += own * other);
        }
    }

    /// By elimination, which needs no pivoting since the penalty makes the matrix positive definite.
    fn solve(mut self, terms: &[Term]) -> Linear {
        let (size, width) = (self.size, self.size + self.channels);
        for at in 0..size {
            self.products[at * width + at] +=
                if at < terms.len() { PENALTY_PER_TERM * terms.len() as f64 } else { 1e-9 };
        }
        for pivot in 0..size {
            let (above, below) = self.products.split_at_mut((pivot + 1) * width);
            let pivot_row = &above[pivot * width..];
            for (row, at) in below.chunks_exact_mut(width).zip(pivot + 1..) {
                let factor = pivot_row[at] / pivot_row[pivot];
                row[at..]
                    .iter_mut()
                    .zip(&pivot_row[at..])
                    .for_each(|(value, above)| *value -= factor * above);
            }
        }
        let mut solution = vec![0.0; size * self.channels];
        for (at, row) in self.products.chunks_exact(width).enumerate().rev() {
            for channel in 0..self.channels {
                let known: f64 = (at + 1..size)
                    .map(|later| row[later] * solution[later * self.channels + channel])
                    .sum();
                solution[at * self.channels + channel] = (row[size + channel] - known) / row[at];
            }
        }
        let finite = |value: f64| Some(value as f32).filter(|it| it.is_finite()).unwrap_or(0.0);
        let mut weights: Vec<f32> = solution.into_iter().map(finite).collect();
        let intercepts = weights.split_off(terms.len() * self.channels);
        Linear { terms: terms.to_vec(), weights, intercepts }
    }
}
