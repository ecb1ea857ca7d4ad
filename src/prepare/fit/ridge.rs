//! Fits the linear score: ridge regression on the other prepared columns, by its normal equations.
//! Their sums are kept by part, so one pass gives the fit without each.
//!
//! A column of many values also gets a term for each stretch of its range, so that its line can bend.

use super::{Blocks, Channels, CrossFit, OUTSIDE, PARTS, stride};
use crate::error::Result;
use crate::memory;
use crate::prepare::Step;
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
/// A bend's penalty is one of these multiples of that: the one that suits held-out parts best.
const STIFFNESSES: [f64; 4] = [0.2, 3.0, 50.0, 1_000.0];
/// Stretches for one column, and for all together, at most; and rows for each, at least.
const MOST_STRETCHES: (usize, usize) = (8, 120);
const STRETCH_ROWS: usize = 60;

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
    let is_curved = |step: &Step| !matches!(step, Step::Is { .. } | Step::Statistics { .. });
    let steps = fit.whole().steps.iter();
    let is_curved =
        Vec::from_iter(steps.flat_map(|step| std::iter::repeat_n(is_curved(step), step.width())));
    let bent = Vec::from_iter(columns.iter().copied().filter(|&column| is_curved[column]));
    let stretches = (MOST_STRETCHES.1 / bent.len().max(1)).min(MOST_STRETCHES.0);
    let most_terms = columns.len() + stretches * bent.len();
    let every = stride(fit.parts.len(), MOST_ROWS.min(MOST_WORK / most_terms.pow(2)));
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
    let mut terms: Vec<Term> = terms.into_iter().flatten().collect();
    let straight = terms.len();
    let bends = |column: &usize| {
        Ok(bends(*column, values.iter().skip(*column).step_by(width).copied(), stretches))
    };
    terms.extend(job.map(bent.iter(), bends).await?.into_iter().flatten());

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
    let solve = |left_out: usize, stiffness: f64| {
        let mut total = Sums::new(terms.len(), channels.count);
        for (_, part) in sums.iter().enumerate().filter(|(part, _)| *part != left_out) {
            total.products.iter_mut().zip(&part.products).for_each(|(sum, more)| *sum += more);
        }
        let penalty =
            |at| PENALTY_PER_TERM * straight as f64 * if at < straight { 1.0 } else { stiffness };
        total.solve(penalty)
    };
    let tried = &STIFFNESSES[..if terms.len() > straight { STIFFNESSES.len() } else { 1 }];
    let loss = |&stiffness: &f64| {
        Ok((0..PARTS).map(|part| sums[part].loss(&solve(part, stiffness))).sum::<f64>())
    };
    let losses = job.map(tried.iter(), loss).await?;
    let best = (0..tried.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap_or(0);
    job.map(0..PARTS + 1, |left_out| {
        let finite = |value: f64| Some(value as f32).filter(|it| it.is_finite()).unwrap_or(0.0);
        let mut weights: Vec<f32> = solve(left_out, tried[best]).into_iter().map(finite).collect();
        let intercepts = weights.split_off(terms.len() * channels.count);
        Ok(Linear { terms: terms.clone(), weights, intercepts })
    })
    .await
}

/// A term for each stretch between quantiles, flat outside it.
fn bends(column: usize, values: impl Iterator<Item = f32>, most: usize) -> Vec<Term> {
    let mut values = Vec::from_iter(values.filter(|value| value.is_finite()));
    values.sort_unstable_by(f32::total_cmp);
    let count = most.min(values.len() / STRETCH_ROWS);
    if count < 2 {
        return Vec::new();
    }
    let mut knots = Vec::from_iter((0..=count).map(|at| values[at * (values.len() - 1) / count]));
    knots.dedup();
    let stretch =
        |ends: &[f32]| term(column, values.iter().map(|value| value.clamp(ends[0], ends[1])));
    knots.windows(2).filter(|_| knots.len() > 2).filter_map(stretch).collect()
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

    /// The squared error of a solution on these rows, less a constant.
    fn loss(&self, solution: &[f64]) -> f64 {
        let mut loss = 0.0;
        for (at, row) in self.products.chunks_exact(self.size + self.channels).enumerate() {
            for channel in 0..self.channels {
                let of = |term: usize| solution[term * self.channels + channel];
                let later: f64 = (at + 1..self.size).map(|later| row[later] * of(later)).sum();
                loss += of(at) * (row[at] * of(at) + 2.0 * (later - row[self.size + channel]));
            }
        }
        loss
    }

    /// The weights by term and channel, and then the intercepts.
    /// By elimination, which needs no pivoting since the penalty makes the matrix positive definite.
    fn solve(mut self, penalty: impl Fn(usize) -> f64) -> Vec<f64> {
        let (size, width) = (self.size, self.size + self.channels);
        for at in 0..size {
            self.products[at * width + at] += if at + 1 < size { penalty(at) } else { 1e-9 };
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
        solution
    }
}
