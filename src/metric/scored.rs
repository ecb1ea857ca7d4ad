//! Means over rows and queries. Fixed blocks are added in order, so threads cannot change them.

use std::ops::Range;

use crate::error::Result;
use crate::memory;
use crate::objective::queries::Queries;
use crate::objective::{Link, ObjectiveSpec, row_blocks};
use crate::runtime::Job;
use crate::table::Targets;

/// What a metric is asked about.
pub(super) struct Scored<'a> {
    pub job: &'a Job,
    pub targets: &'a Targets,
    pub margins: &'a [f32],
    pub outputs: usize,
    pub spec: &'a ObjectiveSpec,
    pub link: Link,
}

/// A weighted mean in the making.
#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    sum: f64,
    weight: f64,
}

impl Mean {
    pub fn add(&mut self, value: f64, weight: f64) {
        self.sum += value * weight;
        self.weight += weight;
    }

    pub fn value(self) -> f64 {
        self.sum / self.weight
    }
}

type BlockMean<'a> = &'a (dyn Fn(Range<usize>, &[f32]) -> Result<Mean> + Sync);

impl Scored<'_> {
    /// Pools the means of `blocks`, each made from its rows and their predictions.
    async fn mean(&self, blocks: Vec<Range<usize>>, of_block: BlockMean<'_>) -> Result<f64> {
        let predict = self.predictor();
        let task = |rows: Range<usize>| of_block(rows.clone(), &predict(rows)?);
        let means = self.job.map(blocks.into_iter(), task).await?;
        let pool = |all: Mean, part: &Mean| Mean {
            sum: all.sum + part.sum,
            weight: all.weight + part.weight,
        };
        Ok(means.iter().fold(Mean::default(), pool).value())
    }

    /// Gives the predictions of some rows, on any thread.
    pub fn predictor(&self) -> impl Fn(Range<usize>) -> Result<Vec<f32>> + Sync {
        let Self { margins, outputs, spec, link, .. } = *self;
        move |rows| {
            let mut predictions =
                memory::copied(&margins[rows.start * outputs..rows.end * outputs])?;
            link.apply(&mut predictions, outputs);
            spec.uncross(&mut predictions, outputs);
            Ok(predictions)
        }
    }

    pub fn row_blocks(&self) -> Vec<Range<usize>> {
        row_blocks(self.targets.rows, self.outputs)
    }

    /// The weighted mean over rows of `loss(row, its predictions)`.
    pub async fn row_mean(&self, loss: impl Fn(usize, &[f32]) -> f64 + Sync) -> Result<f64> {
        let Self { targets, outputs, .. } = *self;
        let of_block = |rows: Range<usize>, predictions: &[f32]| {
            let mut mean = Mean::default();
            for (row, predictions) in rows.zip(predictions.chunks_exact(outputs)) {
                mean.add(loss(row, predictions), targets.weight(row).into());
            }
            Ok(mean)
        };
        self.mean(self.row_blocks(), &of_block).await
    }

    /// The mean over queries of `score(labels, predictions)`, leaving out those where it is NaN.
    pub async fn query_mean(&self, is_weighted: bool, score: QueryScore<'_>) -> Result<f64> {
        let targets = self.targets;
        let queries = Queries::new(targets)?;
        let of_block = |block: Range<usize>, predictions: &[f32]| {
            let mut mean = Mean::default();
            for rows in queries.within(block.clone()) {
                let predictions = &predictions[rows.start - block.start..][..rows.len()];
                let value = score(&targets.labels[rows.clone()], predictions)?;
                if !value.is_nan() {
                    mean.add(
                        value,
                        if is_weighted { targets.weight(rows.start).into() } else { 1.0 },
                    );
                }
            }
            Ok(mean)
        };
        self.mean(queries.blocks(), &of_block).await
    }
}

type QueryScore<'a> = &'a (dyn Fn(&[f32], &[f32]) -> Result<f64> + Sync);
