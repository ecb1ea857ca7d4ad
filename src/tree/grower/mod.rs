//! Grows several trees together, one pass over the pages at a time.
//!
//! Each pass applies the splits that the last one found and finds the best splits of their
//! children. Data in memory is just the case where a pass has one window of pages.

mod growth;
mod leaves;
mod page_rows;
mod pass;
mod plan;
mod sample_copy;
mod symmetric;
mod tasks;

pub use leaves::RowLeaves;

use self::growth::Growth;
use self::plan::PassPlan;
use self::sample_copy::SampleCopier;
use super::partition::PagePartition;
use super::sampling::RowSample;
use super::split::{GainScorer, LevelGains};
use super::sums::{HistogramPool, Sums};
use super::{GrowPolicy, Tree, TreeParams};
use crate::error::Result;
use crate::memory::MIB;
use crate::pages::BinnedPages;
use crate::runtime::random::Key;
use crate::runtime::{Job, Stage};

/// The most memory for the gains of the symmetric trees that grow together.
const LEVEL_GAINS_BYTES: usize = 32 * MIB;

/// A tree to grow.
pub struct Seed<'a> {
    pub sample: RowSample<'a>,
    pub key: Key,
}

/// Keeps memory from one round to the next.
#[derive(Default)]
pub struct Grower {
    pool: HistogramPool,
    copier: SampleCopier,
}

/// One tree's rows: a partition for each page.
struct TreeRows<'a> {
    sample: &'a RowSample<'a>,
    pages: Vec<PagePartition>,
    total: Sums,
}

impl Grower {
    pub async fn grow(
        &mut self,
        job: &Job,
        pages: &BinnedPages,
        params: &TreeParams,
        seeds: &[Seed<'_>],
    ) -> Result<Vec<(Tree, RowLeaves)>> {
        let together = match params.grow_policy {
            GrowPolicy::Symmetric => LEVEL_GAINS_BYTES / LevelGains::bytes(pages.layout()).max(1),
            _ => seeds.len(),
        };
        let mut grown = Vec::with_capacity(seeds.len());
        for seeds in seeds.chunks(together.max(1)) {
            grown.extend(self.grow_together(job, pages, params, seeds).await?);
        }
        Ok(grown)
    }

    async fn grow_together(
        &mut self,
        job: &Job,
        pages: &BinnedPages,
        params: &TreeParams,
        seeds: &[Seed<'_>],
    ) -> Result<Vec<(Tree, RowLeaves)>> {
        let stage = job.enter(Stage::Partition);
        let mut rows =
            TreeRows::at_roots(job, pages, seeds.iter().map(|seed| &seed.sample)).await?;
        let scorer =
            |seed: &Seed| GainScorer::new(params, seed.sample.gradients().magnitude().gradient());
        let scorers: Vec<GainScorer> = seeds.iter().map(scorer).collect();
        let mut growths: Vec<Growth> = (0..seeds.len())
            .map(|tree| {
                Growth::new(pages.layout(), &scorers[tree], seeds[tree].key, rows[tree].total)
            })
            .collect();

        if let Some(copy) = self.copier.copy(job, pages, params, &rows).await? {
            let samples: Vec<RowSample> = copy.gradients.iter().map(RowSample::whole).collect();
            let mut copied_rows = TreeRows::at_roots(job, &copy.pages, samples.iter()).await?;
            self.run_passes(job, &copy.pages, &mut growths, &mut copied_rows).await?;
            pass::run(job, pages, &self.pool, &PassPlan::route_again(&growths), &mut rows).await?;
        } else {
            self.run_passes(job, pages, &mut growths, &mut rows).await?;
        }
        job.enter(stage);

        let finish = |(growth, rows): (Growth, TreeRows)| {
            let (tree, leaves) = growth.finish(&self.pool);
            (tree, RowLeaves::new(rows.pages, leaves))
        };
        Ok(growths.into_iter().zip(rows).map(finish).collect())
    }

    async fn run_passes(
        &self,
        job: &Job,
        pages: &BinnedPages,
        growths: &mut [Growth<'_>],
        rows: &mut [TreeRows<'_>],
    ) -> Result<()> {
        if growths[0].scorer.params.grow_policy == GrowPolicy::Symmetric {
            return symmetric::run_passes(job, pages, &self.pool, growths, rows).await;
        }
        while let Some(plan) = PassPlan::next(growths, pages) {
            let outcomes = pass::run(job, pages, &self.pool, &plan, rows).await?;
            drop(plan);
            for (growth, outcomes) in growths.iter_mut().zip(outcomes) {
                growth.absorb(outcomes, &self.pool);
            }
        }
        Ok(())
    }
}

impl<'a> TreeRows<'a> {
    async fn at_roots(
        job: &Job,
        pages: &BinnedPages,
        samples: impl Iterator<Item = &'a RowSample<'a>>,
    ) -> Result<Vec<Self>> {
        let mut trees = Vec::new();
        for sample in samples {
            let roots = job
                .map(pages.page_rows().into_iter(), |rows| PagePartition::new(rows, sample))
                .await?;
            let total = sample.gradients().total() - roots.iter().map(|root| root.1).sum();
            trees.push(Self {
                sample,
                pages: roots.into_iter().map(|root| root.0).collect(),
                total,
            });
        }
        Ok(trees)
    }
}
