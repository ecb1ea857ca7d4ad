//! Grows trees, one pass over the pages at a time.
//!
//! Each pass applies the splits that the last one found and finds the best splits of their
//! children. Data in memory is just the case where a pass has one window of pages.

mod build;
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
use super::sums::{Gradients, HistogramPool, Sums, subtract_from};
use super::{ByOutput, GrowPolicy, Tree, TreeParams};
use crate::error::Result;
use crate::memory::MIB;
use crate::pages::{BinnedPages, Pages, ResidentPages};
use crate::runtime::random::Key;
use crate::runtime::{Job, SideBySide, Stage};

/// The most memory for the gains of the symmetric trees that grow together.
const LEVEL_GAINS_BYTES: usize = 32 * MIB;

/// A tree to grow.
pub struct Seed<'a> {
    pub sample: RowSample<'a>,
    pub key: Key,
}

/// A seed's tree for each of its outputs, and where its rows are in them.
pub type Grown = (ByOutput<Tree>, RowLeaves);

/// Keeps memory from one round to the next.
#[derive(Default)]
pub struct Grower {
    pool: HistogramPool,
    copier: SampleCopier,
    side_by_side: SideBySide,
}

/// One tree's rows: a partition for each page.
struct TreeRows<'a> {
    sample: &'a RowSample<'a>,
    pages: Vec<PagePartition>,
    totals: ByOutput<Sums>,
}

impl Grower {
    pub async fn grow(
        &mut self,
        job: &Job,
        pages: Pages<'_>,
        params: &TreeParams,
        seeds: &[Seed<'_>],
    ) -> Result<Vec<Grown>> {
        match pages {
            Pages::Resident(pages) => self.grow_apart(job, pages, params, seeds).await,
            Pages::Stored(pages) => self.grow_in_shared_passes(job, pages, params, seeds).await,
        }
    }

    async fn grow_apart(
        &mut self,
        job: &Job,
        pages: &ResidentPages,
        params: &TreeParams,
        seeds: &[Seed<'_>],
    ) -> Result<Vec<Grown>> {
        let mut trees = Vec::from_iter(seeds.chunks(1).map(|seed| (seed, Vec::new())));
        let pool = &self.pool;
        let grow = async |job: &Job, (seed, grown): &mut (&[Seed], Vec<_>)| {
            *grown = grow_together(job, (Pages::Resident(pages), None), pool, params, seed).await?;
            Ok(())
        };
        self.side_by_side.run(job, &mut trees, grow).await?;
        Ok(trees.into_iter().flat_map(|(_, grown)| grown).collect())
    }

    async fn grow_in_shared_passes(
        &mut self,
        job: &Job,
        pages: &BinnedPages,
        params: &TreeParams,
        seeds: &[Seed<'_>],
    ) -> Result<Vec<Grown>> {
        let together = match params.grow_policy {
            GrowPolicy::Symmetric => LEVEL_GAINS_BYTES / LevelGains::bytes(pages.layout()).max(1),
            _ => seeds.len(),
        };
        let mut grown = Vec::with_capacity(seeds.len());
        for seeds in seeds.chunks(together.max(1)) {
            let pages = (Pages::Stored(pages), Some(&mut self.copier));
            grown.extend(grow_together(job, pages, &self.pool, params, seeds).await?);
        }
        Ok(grown)
    }
}

async fn grow_together(
    job: &Job,
    (pages, copier): (Pages<'_>, Option<&mut SampleCopier>),
    pool: &HistogramPool,
    params: &TreeParams,
    seeds: &[Seed<'_>],
) -> Result<Vec<Grown>> {
    let stage = job.enter(Stage::Partition);
    let mut rows = TreeRows::at_roots(job, pages, seeds.iter().map(|seed| &seed.sample)).await?;
    let scorer = |seed: &Seed| GainScorer::new(params, seed.sample.magnitude().gradient());
    let scorers: Vec<GainScorer> = seeds.iter().map(scorer).collect();
    let mut growths: Vec<Growth> = (0..seeds.len())
        .map(|tree| {
            Growth::new(pages.layout(), &scorers[tree], seeds[tree].key, &rows[tree].totals)
        })
        .collect();

    let copy = match (pages, copier) {
        (Pages::Stored(pages), Some(copier)) => copier.copy(job, pages, params, &rows).await?,
        _ => None,
    };
    if let Some(copy) = copy {
        let copied = Pages::Resident(&copy.pages);
        let samples: Vec<RowSample> =
            copy.gradients.iter().map(|it| RowSample::whole(it)).collect();
        let mut copied_rows = TreeRows::at_roots(job, copied, samples.iter()).await?;
        run_passes(job, copied, pool, &mut growths, &mut copied_rows).await?;
        pass::run(job, pages, pool, &PassPlan::route_again(&growths), &mut rows).await?;
    } else {
        run_passes(job, pages, pool, &mut growths, &mut rows).await?;
    }
    job.enter(stage);

    let finish = |(growth, rows): (Growth, TreeRows)| {
        let (tree, leaves) = growth.finish(pool);
        (tree, RowLeaves::new(rows.pages, leaves))
    };
    Ok(growths.into_iter().zip(rows).map(finish).collect())
}

async fn run_passes(
    job: &Job,
    pages: Pages<'_>,
    pool: &HistogramPool,
    growths: &mut [Growth<'_>],
    rows: &mut [TreeRows<'_>],
) -> Result<()> {
    if growths[0].scorer.params.grow_policy == GrowPolicy::Symmetric {
        return symmetric::run_passes(job, pages, pool, growths, rows).await;
    }
    while let Some(plan) = PassPlan::next(growths, pages) {
        let outcomes = pass::run(job, pages, pool, &plan, rows).await?;
        drop(plan);
        for (growth, outcomes) in growths.iter_mut().zip(outcomes) {
            growth.absorb(outcomes, pool);
        }
    }
    Ok(())
}

impl<'a> TreeRows<'a> {
    async fn at_roots(
        job: &Job,
        pages: Pages<'_>,
        samples: impl Iterator<Item = &'a RowSample<'a>>,
    ) -> Result<Vec<Self>> {
        let mut trees = Vec::new();
        for sample in samples {
            let roots = job
                .map(pages.page_rows().into_iter(), |rows| PagePartition::new(rows, sample))
                .await?;
            let mut totals = ByOutput::from_iter(sample.gradients().map(Gradients::total));
            roots.iter().for_each(|(_, left_out)| subtract_from(&mut totals, left_out));
            trees.push(Self {
                sample,
                pages: roots.into_iter().map(|root| root.0).collect(),
                totals,
            });
        }
        Ok(trees)
    }
}
