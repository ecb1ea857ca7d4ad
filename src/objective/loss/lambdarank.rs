//! LambdaMART: a logistic loss on pairs of rows, weighted by what swapping them would change.

use std::ops::Range;

use async_trait::async_trait;

use super::position_bias::{Costs, PositionBias};
use super::queries::{Queries, discount, discounted_gain, gain};
use super::{Objective, TINY, order, weighted};
use crate::error::Result;
use crate::objective::math::sigmoid;
use crate::objective::{PairMethod, Ranking, RankingLoss};
use crate::runtime::end_step;
use crate::runtime::random::{Key, Purpose};
use crate::setting::Setting;
use crate::table::Targets;
use crate::tree::GradientPair;
use crate::{bail, memory};

/// One thread does a whole query, and this many pairs take it about a second.
const MOST_PAIRS: u64 = 100_000_000;
/// A few milliseconds of work.
const PAIRS_PER_STEP: usize = 1 << 16;
/// Keeps the division by a pair's difference in margin finite.
const SCORE_SOFTENING: f64 = 0.01;
/// With random pairs, so many places in a query have a bias.
const BIASED_PLACES: usize = 32;

pub(super) struct LambdaRank {
    settings: Ranking,
    queries: Queries,
    /// Makes the query weights average 1.
    weight_scale: f64,
    /// By rank, for NDCG.
    discounts: Vec<f64>,
    bias: Option<PositionBias>,
}

/// A row of a query. Queries are held best margin first, so a row's index is its rank.
#[derive(Clone, Copy)]
struct Ranked {
    offset: usize,
    label: f32,
    margin: f32,
    /// NDCG: the row's gain over the ideal total. MAP: the relevant rows down to this one.
    merit: f64,
    /// MAP: the sum of 1 / position over those rows.
    reciprocals: f64,
    sum: GradientPair,
}

/// What a block of queries keeps count of.
struct Tally {
    /// Since the last break.
    pairs: usize,
    costs: Costs,
}

impl Tally {
    fn is_tired_after(&mut self, pairs: usize) -> bool {
        self.pairs += pairs;
        let is_tired = self.pairs >= PAIRS_PER_STEP;
        self.pairs %= PAIRS_PER_STEP;
        is_tired
    }
}

impl Ranking {
    /// Top rows that are paired with all others, or random partners to a row.
    pub fn pairs(&self) -> usize {
        let default = if self.pair_method == PairMethod::TopK { 32 } else { 1 };
        self.pairs_per_sample.unwrap_or(default) as usize
    }
}

impl LambdaRank {
    pub fn new(settings: Ranking, targets: &Targets) -> Result<Self> {
        let queries = Queries::new(targets)?;
        let longest = queries.all().map(|rows| rows.len()).max().unwrap_or(0);
        let partners = match settings.pair_method {
            PairMethod::TopK => settings.pairs().min(longest),
            PairMethod::Mean => settings.pairs(),
        };
        if longest as u64 * partners as u64 > MOST_PAIRS {
            bail!(
                LimitExceeded,
                "A query of {longest} rows would make more than {MOST_PAIRS} pairs. Name each \
                 row's query with the {} option, or lower lambdarank_num_pair_per_sample.",
                Setting::Group
            );
        }
        let total: f64 = queries.all().map(|rows| f64::from(targets.weight(rows.start))).sum();
        let weight_scale = queries.all().len() as f64 / total;
        let mut discounts = memory::with_capacity(longest)?;
        discounts.extend((0..longest).map(discount));
        let places = match settings.pair_method {
            PairMethod::TopK => partners,
            PairMethod::Mean => BIASED_PLACES.min(longest),
        };
        let bias = settings.unbiased.then(|| PositionBias::new(places, settings.bias_norm));
        Ok(Self { settings, queries, weight_scale, discounts, bias })
    }

    fn rank(&self, labels: &[f32], margins: &[f32]) -> Result<Vec<Ranked>> {
        let Ranking { loss, pair_method, exponential_gain, .. } = self.settings;
        let top = if pair_method == PairMethod::TopK { self.settings.pairs() } else { usize::MAX };
        let ideal = match loss {
            RankingLoss::Ndcg => discounted_gain(labels, labels, top, exponential_gain)?,
            _ => 0.0,
        };
        let mut query = memory::with_capacity(labels.len())?;
        let (mut merit, mut reciprocals) = (0.0, 0.0);
        for (rank, entry) in order::descending(margins.iter().copied())?.into_iter().enumerate() {
            let offset = order::row(entry);
            let (label, margin) = (labels[offset], margins[offset]);
            if loss == RankingLoss::Map {
                merit += f64::from(label);
                reciprocals += f64::from(label) / (rank + 1) as f64;
            } else if ideal > 0.0 {
                merit = gain(label, exponential_gain) / ideal;
            }
            let sum = GradientPair::default();
            query.push(Ranked { offset, label, margin, merit, reciprocals, sum });
        }
        Ok(query)
    }

    /// How much the metric would change if two rows of different labels swapped ranks.
    fn swap_effect(&self, query: &[Ranked], upper: usize, lower: usize) -> f64 {
        let (first, second) = (&query[upper], &query[lower]);
        match self.settings.loss {
            RankingLoss::Pairwise => 1.0,
            RankingLoss::Ndcg => {
                (first.merit - second.merit).abs() * (self.discounts[upper] - self.discounts[lower])
            }
            RankingLoss::Map => {
                let precision_above = (first.merit + f64::from(second.label)) / (upper + 1) as f64;
                let precision_below = second.merit / (lower + 1) as f64;
                let between = query[lower - 1].reciprocals - first.reciprocals;
                (precision_above - precision_below + between).abs() / query[query.len() - 1].merit
            }
        }
    }

    /// Pushes two rows towards their right order, and returns the total force.
    fn add_pair(&self, query: &mut [Ranked], upper: usize, lower: usize, tally: &mut Tally) -> f64 {
        let (better, worse) = match query[upper].label - query[lower].label {
            0.0 => return 0.0,
            0.0.. => (upper, lower),
            _ => (lower, upper),
        };
        let lead = query[better].margin - query[worse].margin;
        let mut effect = self.swap_effect(query, upper, lower);
        if self.settings.score_normalization && query[0].margin != query[query.len() - 1].margin {
            effect /= f64::from(lead.abs()) + SCORE_SOFTENING;
        }
        let probability = f64::from(sigmoid(lead));
        if let Some(bias) = &self.bias {
            let loss = -libm::log((1.0 - probability).max(TINY.into())) * effect;
            effect /=
                bias.weigh([better, worse].map(|it| query[it].offset), loss, &mut tally.costs);
        }
        let force = ((1.0 - probability) * effect) as f32;
        let variance = (probability * (1.0 - probability)).max(TINY.into());
        for (rank, gradient) in [(better, -force), (worse, force)] {
            query[rank].sum.gradient += gradient;
            query[rank].sum.hessian += (2.0 * variance * effect) as f32;
        }
        2.0 * f64::from(force)
    }

    /// Returns the factor that normalises the query.
    async fn add_top_pairs(&self, query: &mut [Ranked], tally: &mut Tally) -> f64 {
        let mut force = 0.0;
        for upper in 0..self.settings.pairs().min(query.len()) {
            for first in (upper + 1..query.len()).step_by(PAIRS_PER_STEP) {
                let lowers = first..query.len().min(first + PAIRS_PER_STEP);
                force = lowers
                    .clone()
                    .fold(force, |sum, it| sum + self.add_pair(query, upper, it, tally));
                if tally.is_tired_after(lowers.len()) {
                    end_step().await;
                }
            }
        }
        if force > 0.0 { libm::log2(1.0 + force) / force } else { 1.0 }
    }

    /// Pairs each row with random rows of other labels. Returns the factor that normalises.
    async fn add_random_pairs(
        &self,
        query: &mut [Ranked],
        key: Key,
        tally: &mut Tally,
    ) -> Result<f64> {
        let by_label = order::descending(query.iter().map(|row| row.label))?;
        let mut start = 0;
        for peers in by_label.chunk_by(order::is_tie) {
            if peers.len() == by_label.len() {
                break;
            }
            for rank in peers.iter().copied().map(order::row) {
                for draw in 0..self.settings.pairs() {
                    let drawn = key.at(rank).at(draw).below(by_label.len() - peers.len());
                    let position = if drawn < start { drawn } else { drawn + peers.len() };
                    let partner = order::row(by_label[position]);
                    self.add_pair(query, rank.min(partner), rank.max(partner), tally);
                    if tally.is_tired_after(1) {
                        end_step().await;
                    }
                }
            }
            start += peers.len();
        }
        Ok(1.0 / self.settings.pairs() as f64)
    }
}

#[async_trait]
impl Objective for LambdaRank {
    fn blocks(&self, _targets: &Targets) -> Vec<Range<usize>> {
        self.queries.blocks()
    }

    async fn gradients(
        &self,
        block: Range<usize>,
        targets: &Targets,
        margins: &[f32],
        key: Key,
        out: &mut [&mut [GradientPair]],
    ) -> Result<()> {
        let costs = self.bias.as_ref().map(PositionBias::no_costs).unwrap_or_default();
        let (key, tally) = (key.with(Purpose::RankingPairs), &mut Tally { pairs: 0, costs });
        for rows in self.queries.within(block.clone()) {
            let mut query = self.rank(&targets.labels[rows.clone()], &margins[rows.clone()])?;
            let normaliser = match self.settings.pair_method {
                PairMethod::TopK => self.add_top_pairs(&mut query, tally).await,
                PairMethod::Mean => {
                    self.add_random_pairs(&mut query, key.at(rows.start), tally).await?
                }
            };
            let normaliser = if self.settings.normalization { normaliser } else { 1.0 };
            let weight = f64::from(targets.weight(rows.start)) * self.weight_scale;
            for Ranked { offset, sum, .. } in query {
                out[0][rows.start - block.start + offset] =
                    weighted(sum.gradient, sum.hessian, (normaliser * weight) as f32);
            }
        }
        if let Some(bias) = &self.bias {
            bias.book(block.start, std::mem::take(&mut tally.costs));
        }
        Ok(())
    }

    fn position_bias(&mut self) -> Option<&mut PositionBias> {
        self.bias.as_mut()
    }
}
