//! Fits a preparation, such that no row's label shapes that row's own columns.
//!
//! The training rows are dealt into parts. Each part is prepared by what was learned from the other
//! parts, and any other row by what was learned from them all.

mod plan;
mod ridge;
mod tally;
mod text;

use std::rc::Rc;

use async_trait::async_trait;

pub use plan::Plan;

use super::source::ROWS_PER_TASK;
use super::{Preparation, Step};
use crate::error::Result;
use crate::memory;
use crate::runtime::Job;
use crate::table::{Matrix, TypedRows};

pub const PARTS: usize = 5;
/// The part of a row that is not learned from.
pub const OUTSIDE: u8 = PARTS as u8;

/// Typed rows that can be read again and again. Where the blocks end must not matter.
#[async_trait(?Send)]
pub trait Blocks {
    fn count(&self) -> usize;
    /// A block, and how many rows come before it.
    async fn block(&self, index: usize) -> Result<(usize, Rc<TypedRows>)>;
}

/// What derived columns learn to predict: the label, or for classes whether a row is of each.
pub struct Channels {
    pub count: usize,
    /// Rows × channels.
    pub values: Vec<f32>,
    /// By row, with a mean of 1; or empty.
    pub weights: Vec<f32>,
}

impl Channels {
    fn of(&self, row: usize) -> &[f32] {
        &self.values[row * self.count..][..self.count]
    }

    fn weight(&self, row: usize) -> f64 {
        self.weights.get(row).map_or(1.0, |&weight| weight.into())
    }
}

/// A preparation for each part, and last the one for rows outside them.
pub struct CrossFit {
    by_part: Vec<Preparation>,
    /// Each row's part.
    parts: Vec<u8>,
}

impl CrossFit {
    /// `parts` has a number below [`PARTS`] for each row to learn from, and [`OUTSIDE`] for the others.
    pub async fn new(
        job: &Job,
        plan: &Plan,
        rows: &dyn Blocks,
        channels: &Channels,
        parts: Vec<u8>,
    ) -> Result<Self> {
        let blank = Preparation { input: plan.input.clone(), ..Preparation::default() };
        let mut fit = Self { by_part: vec![blank; PARTS + 1], parts };
        let mut tallies =
            tally::tally_all(job, &plan.steps, rows, channels, &fit.parts).await?.into_iter();
        for step in &plan.steps {
            let fitted = match step {
                Step::Statistics { columns, .. } => {
                    let tally = tallies.next().expect("each such step has a tally");
                    let step = |part| {
                        Ok(Step::Statistics {
                            columns: columns.clone(),
                            statistics: tally.without(part),
                        })
                    };
                    job.map(0..PARTS + 1, step).await?
                }
                &Step::Words { column, .. } => {
                    let scores = plan.corpus(column).fit(job, channels, &fit.parts).await?;
                    scores.into_iter().map(|scores| Step::Words { column, scores }).collect()
                }
                _ => vec![step.clone(); PARTS + 1],
            };
            fit.by_part.iter_mut().zip(fitted).for_each(|(it, step)| it.steps.push(step));
        }
        let linears = ridge::fit(job, &fit, &plan.linear_columns(), rows, channels).await?;
        fit.by_part.iter_mut().zip(linears).for_each(|(it, linear)| it.linear = Some(linear));
        Ok(fit)
    }

    /// For rows that were not learned from, as a model will meet them.
    pub fn whole(&self) -> &Preparation {
        &self.by_part[PARTS]
    }

    pub fn into_whole(mut self) -> Preparation {
        self.by_part.swap_remove(PARTS)
    }

    /// Prepares these rows of a block that starts at row `first`.
    pub async fn apply(
        &self,
        job: &Job,
        (first, block): (usize, &TypedRows),
        rows: &[usize],
    ) -> Result<Matrix> {
        let width = self.whole().width();
        let mut values = memory::filled(0.0, memory::cells(rows.len(), width)?)?;
        let tasks = rows.chunks(ROWS_PER_TASK).zip(values.chunks_mut(ROWS_PER_TASK * width));
        job.for_each(tasks, |(rows, values)| {
            for (&row, out) in rows.iter().zip(values.chunks_exact_mut(width)) {
                self.by_part[usize::from(self.parts[first + row])].apply_to_row(block, row, out);
            }
            Ok(())
        })
        .await?;
        Ok(Matrix::dense(rows.len(), width, values))
    }
}

/// Every so many rows make an even sample of at most `most`, whatever their order.
fn stride(rows: usize, most: usize) -> usize {
    rows.div_ceil(most.max(1)).max(1)
}
