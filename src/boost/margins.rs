//! A model's margins on a data set, by way of the prediction cache.
//!
//! A cache key is a hash of the intercepts and of every tree up to a round, with its weight. Any
//! change to those, by pruning, refreshing, DART or another model, makes another key.

use std::sync::Arc;

use bytemuck::cast_slice;
use xxhash_rust::xxh3::xxh3_128;

use super::alignment::Alignment;
use super::linear;
use crate::error::Result;
use crate::model::{Booster, Ensemble, Model, Predictor};
use crate::pages::{Dataset, MarginCache};
use crate::runtime::{Job, Stage};
use crate::setting::Setting;
use crate::tree::{Condition, Tree};
use crate::{bail, memory};

/// A copy is cached after every so many rounds of training, for looking back at earlier rounds.
const ROUNDS_BETWEEN_COPIES: usize = 16;

/// A few milliseconds of work.
const TREE_VISITS_PER_TASK: usize = 1 << 18;

/// Follows one model, which may grow, on one data set.
pub(super) struct Margins {
    pub data: Arc<Dataset>,
    pub alignment: Alignment,
    /// Row-major, for all rows, after the rounds that `key` stands for.
    values: Vec<f32>,
    /// `None` while `values` mean nothing.
    state: Option<(usize, u128)>,
}

impl Margins {
    pub fn new(data: &Arc<Dataset>, alignment: Alignment) -> Self {
        Self { data: Arc::clone(data), alignment, values: Vec::new(), state: None }
    }

    /// The margins after `rounds` rounds. The trees that were applied before must be unchanged,
    /// or [`Self::forget`] must have been called.
    pub async fn after(&mut self, job: &Job, model: &Model, rounds: usize) -> Result<&[f32]> {
        if let Booster::Linear { weights, .. } = &model.booster {
            return self.of_linear(job, model, weights).await;
        }
        let (from, key) = match self.state.take().filter(|state| state.0 <= rounds) {
            Some(state) => state,
            None => self.start_from_cache(model, rounds)?,
        };
        let ensemble = &model.ensemble;
        let trees = self
            .alignment
            .ensemble_to_data(ensemble, ensemble.trees_in(from)..ensemble.trees_in(rounds));
        add_trees(job, &self.data, &trees, &mut self.values).await?;
        self.arrive(ensemble, (from, key), rounds)?;
        Ok(&self.values)
    }

    /// A linear model has only its last round.
    async fn of_linear(&mut self, job: &Job, model: &Model, weights: &[f32]) -> Result<&[f32]> {
        let key = first_key(model, &self.alignment) ^ xxh3_128(cast_slice(weights));
        if self.state.take().is_none_or(|state| state.1 != key) {
            self.values = intercepts(model, &self.data)?;
            linear::add_terms(job, weights, (&self.data, &self.alignment), &mut self.values)
                .await?;
        }
        self.state = Some((model.rounds(), key));
        Ok(&self.values)
    }

    /// The margins of all trees but the `dropped` ones, which ascend.
    pub async fn without(&mut self, job: &Job, model: &Model, dropped: &[usize]) -> Result<&[f32]> {
        let ensemble = &model.ensemble;
        let Some(&first) = dropped.first() else {
            return self.after(job, model, ensemble.rounds()).await;
        };
        let whole_rounds = ensemble.round_ends.partition_point(|&end| end as usize <= first);
        self.after(job, model, whole_rounds).await?;
        self.state = None;
        let rest = (ensemble.trees_in(whole_rounds)..ensemble.trees.len())
            .filter(|tree| dropped.binary_search(tree).is_err());
        add_trees(
            job,
            &self.data,
            &self.alignment.ensemble_to_data(ensemble, rest),
            &mut self.values,
        )
        .await?;
        Ok(&self.values)
    }

    pub fn are_after(&self, rounds: usize) -> bool {
        self.state.is_some_and(|state| state.0 == rounds)
    }

    /// What the last call returned.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Hands out the margins after `rounds` rounds, if that is what they are, for the caller to
    /// add the next round to and give back through [`Self::put_back`].
    pub fn take(&mut self, rounds: usize) -> Option<(Vec<f32>, u128)> {
        let (_, key) = self.state.take_if(|state| state.0 == rounds)?;
        Some((std::mem::take(&mut self.values), key))
    }

    pub fn put_back(&mut self, ensemble: &Ensemble, (values, key): (Vec<f32>, u128)) -> Result<()> {
        self.values = values;
        self.arrive(ensemble, (ensemble.rounds() - 1, key), ensemble.rounds())
    }

    pub fn forget(&mut self) {
        self.state = None;
    }

    /// Caches a copy of the current margins, unless they are large.
    pub fn cache_copy(&self) -> Result<()> {
        let mut cache = self.data.margins();
        if let Some((_, key)) = self.state.filter(|state| !cache.contains(state.1))
            && MarginCache::has_room_for_copies_of(&self.values)
        {
            cache.insert(key, memory::copied(&self.values)?);
        }
        Ok(())
    }

    fn arrive(
        &mut self,
        ensemble: &Ensemble,
        (from, key): (usize, u128),
        rounds: usize,
    ) -> Result<()> {
        self.state =
            Some((rounds, (from..rounds).fold(key, |key, round| key_after(key, ensemble, round))));
        if rounds > from && rounds.is_multiple_of(ROUNDS_BETWEEN_COPIES) {
            self.cache_copy()
        } else {
            Ok(())
        }
    }

    /// Loads the nearest cached round at or below `rounds`, or else the intercepts.
    fn start_from_cache(&mut self, model: &Model, rounds: usize) -> Result<(usize, u128)> {
        let mut keys = vec![first_key(model, &self.alignment)];
        (0..rounds).for_each(|round| keys.push(key_after(keys[round], &model.ensemble, round)));
        self.values = Vec::new();
        let cached = {
            let mut cache = self.data.margins();
            let found =
                (0..=rounds).rev().find_map(|round| Some((round, cache.take(keys[round])?)));
            cache.make_room();
            found
        };
        let round;
        (round, self.values) = match cached {
            Some(cached) => cached,
            None => (0, intercepts(model, &self.data)?),
        };
        self.state = (round > 0).then_some((round, keys[round]));
        self.cache_copy()?;
        self.state = None;
        Ok((round, keys[round]))
    }
}

/// Whatever was reached is what the next call is most likely to ask for.
impl Drop for Margins {
    fn drop(&mut self) {
        if let Some((_, key)) = self.state {
            self.data.margins().insert(key, std::mem::take(&mut self.values));
        }
    }
}

fn intercepts(model: &Model, data: &Dataset) -> Result<Vec<f32>> {
    let (given, outputs) = (&data.targets().base_margins, model.outputs());
    let cells = memory::cells(data.rows(), outputs)?;
    if given.is_empty() {
        let mut margins = memory::with_capacity(cells)?;
        margins.extend(model.base_margins());
        while margins.len() < cells {
            margins.extend_from_within(..margins.len().min(cells - margins.len()));
        }
        return Ok(margins);
    }
    if given.len() != cells {
        bail!(
            InvalidData,
            "{} has {} values for each row, but the model has {outputs} outputs.",
            Setting::BaseMargin,
            given.len() / data.rows()
        );
    }
    memory::copied(given)
}

/// `trees` are aligned with the data.
async fn add_trees(job: &Job, data: &Dataset, trees: &Ensemble, margins: &mut [f32]) -> Result<()> {
    if trees.trees.is_empty() {
        return Ok(());
    }
    let stage = job.enter(Stage::Predict);
    let outputs = margins.len() / data.rows();
    let predictor =
        Predictor::new(trees, 0..trees.trees.len(), data.schema().columns.len(), outputs);
    data.scan(
        job,
        trees.trees.iter().flat_map(Tree::thresholds),
        (margins, outputs),
        TREE_VISITS_PER_TASK / trees.trees.len(),
        |matrix, _, margins| {
            predictor.add_margins(matrix, 0..matrix.rows, margins);
            Ok(())
        },
    )
    .await?;
    data.margins().tree_visits += data.rows() as u64 * trees.trees.len() as u64;
    job.enter(stage);
    Ok(())
}

fn first_key(model: &Model, alignment: &Alignment) -> u128 {
    let mut words: Vec<u32> = cast_slice(&model.base_margins()).to_vec();
    alignment.describe(|more| words.extend_from_slice(more));
    xxh3_128(cast_slice(&words))
}

fn key_after(before: u128, ensemble: &Ensemble, round: usize) -> u128 {
    let mut words: Vec<u32> = bytemuck::cast::<u128, [u32; 4]>(before).to_vec();
    for index in ensemble.trees_in(round)..ensemble.trees_in(round + 1) {
        let nodes = &ensemble.trees[index].nodes;
        words.extend([ensemble.tree_outputs[index], ensemble.tree_weight(index).to_bits()]);
        for (node, _) in ensemble.trees[index].breadth_first() {
            let Some(split) = &nodes[node].split else {
                words.extend([u32::MAX, nodes[node].value.to_bits()]);
                continue;
            };
            words.extend([split.column, split.missing_left.into()]);
            match &split.condition {
                Condition::Below(threshold) => words.extend([0, threshold.to_bits()]),
                Condition::Categories(codes) => {
                    words.extend([codes.len() as u32].iter().chain(codes))
                }
            }
        }
    }
    xxh3_128(cast_slice(&words))
}
