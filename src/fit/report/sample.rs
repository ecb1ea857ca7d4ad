//! Some of a data set's rows, for what would cost too much on all.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Mutex;

use async_trait::async_trait;

use super::rows::sample_size;
use super::{Finding, examine_rows};
use crate::error::{Code, Result};
use crate::memory;
use crate::model::{Model, Output, Scorer};
use crate::pages::Dataset;
use crate::prepare::fit::Blocks;
use crate::runtime::Job;
use crate::runtime::random::{Key, Purpose};
use crate::table::{Matrix, Schema, Targets, TypedRows};

/// These give a column's mean absolute SHAP value to about 10% and 2%.
const LEAST_SHAP_ROWS: usize = 64;
const MOST_SHAP_ROWS: usize = 2_000;

/// In a keyed order, so that its first rows are a fair sample too.
pub struct Sample {
    /// Where each is in the targets that it was drawn from.
    rows: Vec<usize>,
    typed: Rc<TypedRows>,
}

impl Sample {
    /// `place` finds a row of `targets` in `data`. Without raw pages, a value stands for its bin.
    pub async fn draw(
        job: &Job,
        data: &Dataset,
        targets: &Targets,
        place: impl Fn(usize) -> usize,
    ) -> Result<Self> {
        let (key, columns) = (Key::new(1).with(Purpose::Rows), data.schema().columns.len());
        let weighted = (0..targets.rows).filter(|&row| targets.weight(row) > 0.0);
        let share = sample_size(columns) as f64 / weighted.clone().count() as f64;
        let mut rows = Vec::from_iter(weighted.filter(|&row| key.at(row).unit() < share));
        rows.sort_by_key(|&row| key.at(row).bits());
        let mut places = Vec::from_iter(rows.iter().map(|&row| place(row)).zip(0..));
        places.sort_unstable();

        let values = Mutex::new(memory::filled(f32::NAN, memory::cells(rows.len(), columns)?)?);
        let copy = |matrix: &Matrix, block: Range<usize>, _: &mut [()]| {
            let first = places.partition_point(|&(place, _)| place < block.start);
            for &(place, at) in places[first..].iter().take_while(|it| it.0 < block.end) {
                let mut values = values.lock().unwrap();
                for (column, value) in values[at * columns..][..columns].iter_mut().enumerate() {
                    *value = matrix.get(place - block.start, column);
                }
            }
            Ok(())
        };
        data.scan(job, std::iter::empty(), (&mut vec![(); data.rows()], 1), usize::MAX, copy)
            .await?;
        let features = Matrix::dense(rows.len(), columns, values.into_inner().unwrap());
        let targets = targets.select(rows.iter().copied())?;
        Ok(Self { rows, typed: Rc::new(TypedRows { features, targets, ..TypedRows::default() }) })
    }

    /// As [`examine_rows`]. `fold` takes a row of the targets that these were drawn from.
    pub async fn examine(
        &self,
        job: &Job,
        schema: &Schema,
        has_classes: bool,
        fold: impl Fn(usize) -> i32,
    ) -> Result<Vec<Finding>> {
        let folds = Vec::from_iter(self.rows.iter().map(|&row| fold(row)));
        examine_rows(job, schema, self, &self.typed.targets, has_classes, &folds).await
    }

    /// By the user's column, averaged over the outputs, from as many rows as fit in `tasks` of a few
    /// milliseconds. Empty for a model that has no SHAP values.
    pub async fn mean_absolute_shap(
        &self,
        job: &Job,
        model: &Model,
        rounds: Option<usize>,
        tasks: usize,
    ) -> Result<Vec<(String, f64)>> {
        let scorer = match Scorer::new(model, Output::Contributions, rounds) {
            Err(error) if matches!(error.code, Code::Unsupported | Code::LimitExceeded) => {
                return Ok(Vec::new());
            }
            scorer => scorer?,
        };
        let (TypedRows { features, targets, .. }, columns) = (&*self.typed, &model.input().columns);
        let step = scorer.rows_per_task().min(MOST_SHAP_ROWS);
        let rows = (step * tasks).clamp(LEAST_SHAP_ROWS, MOST_SHAP_ROWS).min(features.rows);
        let sum = |first: usize| {
            let block = first..rows.min(first + step);
            let mut shares = memory::filled(0.0, block.len() * scorer.width())?;
            scorer.score(features, block, None, &mut shares)?;
            let mut sums = memory::filled(0.0, columns.len())?;
            for (at, shares) in shares.chunks_exact(columns.len() + 1).enumerate() {
                let weight = f64::from(targets.weight(first + at / model.outputs()));
                sums.iter_mut()
                    .zip(shares)
                    .for_each(|(sum, share)| *sum += weight * f64::from(share.abs()));
            }
            Ok(sums)
        };
        let sums = job.map((0..rows).step_by(step), sum).await?;
        let weight: f64 = (0..rows).map(|row| f64::from(targets.weight(row))).sum();
        let mean =
            |at: usize| sums.iter().map(|it| it[at]).sum::<f64>() / weight / model.outputs() as f64;
        Ok(columns.iter().enumerate().map(|(at, column)| (column.name.clone(), mean(at))).collect())
    }
}

#[async_trait(?Send)]
impl Blocks for Sample {
    fn count(&self) -> usize {
        1
    }

    async fn block(&self, _: usize) -> Result<(usize, Rc<TypedRows>)> {
        Ok((0, Rc::clone(&self.typed)))
    }
}
