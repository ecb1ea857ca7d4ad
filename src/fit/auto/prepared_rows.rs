//! A spool's rows on their way into a data set.

use std::cell::RefCell;
use std::iter::repeat_n;
use std::rc::Rc;

use async_trait::async_trait;

use super::task::Task;
use crate::error::Result;
use crate::memory;
use crate::pages::Spool;
use crate::prepare::Step;
use crate::prepare::fit::{Blocks, CrossFit};
use crate::runtime::Job;
use crate::table::{Matrix, RowSource, Rows, Schema, Targets};

/// Prepared rows are made this many values at a time.
const VALUES_AT_ONCE: usize = 1 << 19;
/// Finer bins for derived columns cost time, and let trees tell the parts of a cross-fit apart.
const NOISY_BINS: usize = 32;
const SCORE_BINS: usize = 64;

pub(super) struct PreparedRows {
    spool: Rc<Spool>,
    fit: Rc<CrossFit>,
    /// With classes numbered.
    targets: Targets,
    scores: Rc<RefCell<Vec<f32>>>,
    /// Whether to prepare the rows twice, as a raw copy would be too large.
    is_replayed: bool,
    has_linear_start: bool,
    block: usize,
    /// The block's rows that are done.
    within: usize,
}

impl PreparedRows {
    pub fn new(spool: Rc<Spool>, fit: Rc<CrossFit>, task: &Task, memory_limit: usize) -> Self {
        let is_replayed = memory_limit / 2 / fit.whole().width() < size_of::<f32>() * spool.rows;
        let (targets, has_linear_start) = (task.targets.clone(), task.linear_start().is_some());
        Self {
            spool,
            fit,
            targets,
            scores: Rc::default(),
            is_replayed,
            has_linear_start,
            block: 0,
            within: 0,
        }
    }

    /// It fills, row by row, as the rows are read.
    pub fn linear_scores(&self) -> Rc<RefCell<Vec<f32>>> {
        Rc::clone(&self.scores)
    }

    fn keep_scores(&self, features: &Matrix) -> Result<()> {
        let (count, mut scores) = (self.fit.whole().linear_width(), self.scores.borrow_mut());
        memory::reserve(&mut scores, features.rows * count)?;
        for row in 0..features.rows {
            scores.extend(
                (features.columns - count..features.columns)
                    .map(|column| features.get(row, column)),
            );
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl RowSource for PreparedRows {
    async fn next(&mut self, job: &Job) -> Result<Option<Rows>> {
        if self.block == self.spool.count() {
            return Ok(None);
        }
        let (first, block) = self.spool.block(self.block).await?;
        let most = VALUES_AT_ONCE.div_ceil(self.fit.whole().width());
        let (start, end) = (self.within, block.features.rows.min(self.within + most));
        (self.block, self.within) =
            if end == block.features.rows { (self.block + 1, 0) } else { (self.block, end) };
        let features = self.fit.apply(job, (first, &block), &Vec::from_iter(start..end)).await?;
        self.keep_scores(&features)?;
        Ok(Some(Rows { features, targets: self.targets.select(first + start..first + end)? }))
    }

    fn can_replay(&self) -> bool {
        self.is_replayed
    }

    async fn replay(&mut self) -> Result<()> {
        (self.block, self.within) = (0, 0);
        self.scores.borrow_mut().clear();
        Ok(())
    }

    fn schema(&self) -> Schema {
        self.fit.whole().schema()
    }

    fn useful_bins(&self) -> Vec<usize> {
        let bins = |step: &Step| match step {
            Step::Statistics { .. } | Step::Length { .. } => NOISY_BINS,
            Step::Words { .. } => SCORE_BINS,
            _ => usize::MAX,
        };
        let preparation = self.fit.whole();
        let of_steps = preparation.steps.iter().flat_map(|step| repeat_n(bins(step), step.width()));
        // Trees that may split on the linear scores lean on them, and miss what a line cannot show.
        let linear = if self.has_linear_start { 1 } else { SCORE_BINS };
        of_steps.chain(repeat_n(linear, preparation.linear_width())).collect()
    }

    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}
