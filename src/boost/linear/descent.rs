//! One round of coordinate descent. Sums go by fixed blocks of a column, so neither threads nor
//! pages can change them.

use std::sync::Arc;

use crate::error::Result;
use crate::pages::{ColumnCopy, Dataset, Entry};
use crate::runtime::Job;
use crate::tree::GradientPair;
use crate::tree::sums::{BLOCK_ROWS, Sums};

/// As in XGBoost, a weight with less curvature than this stays where it is.
const LEAST_HESSIAN: f64 = 1e-5;

#[derive(Clone, Copy)]
pub(super) struct Coordinate {
    pub column: usize,
    pub output: usize,
}

pub(super) struct Descent<'a> {
    pub job: &'a Job,
    pub data: &'a Dataset,
    /// All the columns, or those that were needed last.
    pub columns: Option<Arc<ColumnCopy>>,
    /// (columns + 1) × outputs, the biases last.
    pub weights: Vec<f32>,
    /// By output and row. The gradients follow each move, to first order.
    pub pairs: Vec<Vec<GradientPair>>,
    pub eta: f64,
    /// The penalties, times the weight of the rows.
    pub lambda: f64,
    pub alpha: f64,
}

impl Descent<'_> {
    pub fn column_count(&self) -> usize {
        self.data.schema().columns.len()
    }

    pub fn outputs(&self) -> usize {
        self.pairs.len()
    }

    /// Biases are not penalised.
    pub async fn move_biases(&mut self) -> Result<()> {
        let first = self.column_count() * self.outputs();
        for (bias, pairs) in self.weights[first..].iter_mut().zip(&mut self.pairs) {
            let sums: Sums = pairs.iter().copied().map(Sums::from).sum();
            let best = -sums.gradient() / sums.hessian();
            let change = if best.is_finite() { (self.eta * best) as f32 } else { 0.0 };
            *bias += change;
            pairs.iter_mut().for_each(|pair| pair.gradient += pair.hessian * change);
            self.job.tick().await?;
        }
        Ok(())
    }

    /// Moves each of these weights in turn.
    pub async fn move_each(&mut self, coordinates: &[Coordinate]) -> Result<()> {
        for (at, &Coordinate { column, output }) in coordinates.iter().enumerate() {
            let runs = coordinates[at..].chunk_by(|first, second| first.column == second.column);
            let copy = self.fetch(column, runs.map(|run| run[0].column)).await?;
            let entries = copy.entries(column);
            let change = (self.eta * self.best_change(coordinates[at], entries).await?) as f32;
            if change != 0.0 {
                let place = column * self.outputs() + output;
                self.weights[place] += change;
                shift_gradients(self.job, entries, &mut self.pairs[output], change).await?;
            }
        }
        Ok(())
    }

    /// By column, how far the output's weight is from its best, were it the only one to move.
    pub async fn distances(&mut self, output: usize) -> Result<Vec<f32>> {
        let (count, mut distances) = (self.column_count(), Vec::new());
        for column in 0..count {
            let copy = self.fetch(column, column..count).await?;
            let change = self.best_change(Coordinate { column, output }, copy.entries(column));
            distances.push(change.await?.abs() as f32);
        }
        Ok(distances)
    }

    /// A copy that has `column`. If there is none, it reads the first columns that are `coming`.
    async fn fetch(
        &mut self,
        column: usize,
        coming: impl Iterator<Item = usize>,
    ) -> Result<Arc<ColumnCopy>> {
        let copy = match self.columns.take().filter(|copy| copy.has(column)) {
            Some(copy) => copy,
            None => Arc::new(self.data.first_columns(self.job, coming).await?),
        };
        Ok(Arc::clone(self.columns.insert(copy)))
    }

    /// The Newton step under both penalties. It stops at 0 rather than crossing it.
    async fn best_change(&self, at: Coordinate, entries: &[Entry]) -> Result<f64> {
        let pairs = &self.pairs[at.output];
        let blocks = self.job.map(entries.chunks(BLOCK_ROWS), |it| Ok(derivatives(it, pairs)));
        let sums: Sums = blocks.await?.into_iter().sum();
        self.job.tick().await?;
        if sums.hessian() < LEAST_HESSIAN {
            return Ok(0.0);
        }
        let weight = f64::from(self.weights[at.column * self.outputs() + at.output]);
        let gradient = sums.gradient() + self.lambda * weight;
        let hessian = sums.hessian() + self.lambda;
        Ok(match weight >= gradient / hessian {
            true => (-(gradient + self.alpha) / hessian).max(-weight),
            false => (-(gradient - self.alpha) / hessian).min(-weight),
        })
    }
}

/// Of the loss, by the column's weight.
#[inline(never)]
fn derivatives(entries: &[Entry], pairs: &[GradientPair]) -> Sums {
    let term = |&Entry { row, value }: &Entry| {
        let (sums, value) = (Sums::from(pairs[row as usize]), f64::from(value));
        Sums::from_lanes(sums.lanes() * Sums::new(value, value * value).lanes())
    };
    entries.iter().map(term).sum()
}

async fn shift_gradients(
    job: &Job,
    entries: &[Entry],
    mut pairs: &mut [GradientPair],
    change: f32,
) -> Result<()> {
    let mut first_row = 0;
    let blocks = entries.chunks(BLOCK_ROWS).map(|block| {
        let end = block[block.len() - 1].row as usize + 1;
        let own = pairs.split_off_mut(..end - first_row).expect("the rows ascend");
        (block, own, std::mem::replace(&mut first_row, end))
    });
    job.for_each(blocks, |(block, pairs, first_row)| {
        for &Entry { row, value } in block {
            let pair = &mut pairs[row as usize - first_row];
            pair.gradient += pair.hessian * value * change;
        }
        Ok(())
    })
    .await
}
