//! Which rows and columns a tree may see. Every draw is keyed, so threads and pages cannot move it.

use std::sync::Arc;

use super::split::interacting_columns;
use super::sums::{BLOCK_ROWS, GradientPair, Gradients, Sums};
use super::{SamplingMethod, TreeParams};
use crate::error::Result;
use crate::memory;
use crate::runtime::Job;
use crate::runtime::random::{Chance, Key, Purpose};

/// A row's size in gradient-based sampling is the root of `g² + HESSIAN_SHARE * h²` over its outputs.
const HESSIAN_SHARE: f64 = 0.1;
/// The threshold is found in a handful of steps; past these it is close enough.
const THRESHOLD_STEPS: usize = 32;
/// As in XGBoost, a column of weight 0 is still drawn when the others are too few.
const LEAST_FEATURE_WEIGHT: f32 = 1e-6;

/// The rows that one tree grows on, with their gradients.
pub struct RowSample<'a> {
    shared: Vec<&'a Gradients>,
    /// Replaces `shared` where sampling changed the values.
    own: Vec<Gradients>,
    rate: Chance,
    key: Key,
}

impl<'a> RowSample<'a> {
    pub async fn draw(
        job: &Job,
        shared: Vec<&'a Gradients>,
        params: &TreeParams,
        tree: Key,
    ) -> Result<Self> {
        let (rate, key) = (params.subsample.into(), tree.with(Purpose::Rows));
        if params.sampling_method == SamplingMethod::Uniform || rate >= 1.0 {
            return Ok(Self { shared, own: Vec::new(), rate: Chance::new(rate), key });
        }
        let own = sample_by_gradient(job, &shared, rate, key).await?;
        Ok(Self { shared, own, rate: Chance::new(1.0), key })
    }

    /// Every row that is not idle.
    pub fn whole(gradients: &'a [Gradients]) -> Self {
        let shared = gradients.iter().collect();
        Self { shared, own: Vec::new(), rate: Chance::new(1.0), key: Key::new(0) }
    }

    /// By output.
    pub fn gradients(&self) -> impl ExactSizeIterator<Item = &Gradients> {
        self.shared.iter().enumerate().map(|(at, &shared)| self.own.get(at).unwrap_or(shared))
    }

    pub fn pairs(&self) -> Vec<&[GradientPair]> {
        self.gradients().map(Gradients::pairs).collect()
    }

    /// The sums of the absolute values, over all outputs.
    pub fn magnitude(&self) -> Sums {
        self.gradients().map(Gradients::magnitude).sum()
    }

    pub fn keeps_all(&self) -> bool {
        self.rate.is_certain() && !self.gradients().all(Gradients::may_have_idle_rows)
    }

    /// Whether the draw keeps the row. One that is idle in every output is left out all the same.
    #[inline]
    pub fn draws(&self, row: usize) -> bool {
        self.key.at(row).hits(self.rate)
    }
}

/// Keeps a row with a probability that follows its size, and scales it up so that sums stay unbiased.
async fn sample_by_gradient(
    job: &Job,
    outputs: &[&Gradients],
    rate: f64,
    key: Key,
) -> Result<Vec<Gradients>> {
    let threshold = size_threshold(job, outputs, rate).await?;
    let mut all = Vec::new();
    for gradients in outputs {
        let mut sampled = memory::copied(gradients.pairs())?;
        job.for_each(sampled.chunks_mut(BLOCK_ROWS).enumerate(), |(block, pairs)| {
            for (row, pair) in (block * BLOCK_ROWS..).zip(pairs) {
                let probability = size(outputs, row) / threshold;
                if probability < 1.0 {
                    let is_kept = key.at(row).unit() < probability;
                    let factor = if is_kept { (1.0 / probability) as f32 } else { 0.0 };
                    (pair.gradient, pair.hessian) = (pair.gradient * factor, pair.hessian * factor);
                }
            }
            Ok(())
        })
        .await?;
        all.push(Gradients::new(job, sampled).await?);
    }
    Ok(all)
}

/// The size from which a row is always kept, such that the expected share of kept rows is `rate`.
async fn size_threshold(job: &Job, outputs: &[&Gradients], rate: f64) -> Result<f64> {
    let rows = outputs[0].pairs().len();
    let active =
        (0..rows).filter(|&row| outputs.iter().any(|it| !it.pairs()[row].is_idle())).count();
    let wanted = ((active as f64 * rate) as usize).max(1);
    let (mut threshold, mut certain_before) = (f64::INFINITY, usize::MAX);
    for _ in 0..THRESHOLD_STEPS {
        let tally = |(certain, rest), size| {
            if size >= threshold { (certain + 1, rest) } else { (certain, rest + size) }
        };
        let blocks = job.map((0..rows).step_by(BLOCK_ROWS), |first| {
            let block = first..rows.min(first + BLOCK_ROWS);
            Ok(block.map(|row| size(outputs, row)).fold((0, 0.0), tally))
        });
        let (certain, rest) = blocks
            .await?
            .into_iter()
            .fold((0usize, 0.0), |a, b: (usize, f64)| (a.0 + b.0, a.1 + b.1));
        if certain == certain_before || certain >= wanted {
            break;
        }
        (threshold, certain_before) = (rest / (wanted - certain) as f64, certain);
    }
    Ok(threshold)
}

fn size(outputs: &[&Gradients], row: usize) -> f64 {
    let square = |sums: Sums| {
        sums.gradient() * sums.gradient() + HESSIAN_SHARE * sums.hessian() * sums.hessian()
    };
    outputs.iter().map(|output| square(output.pairs()[row].into())).sum::<f64>().sqrt()
}

/// Ascending column indices.
pub type Columns = Arc<[u32]>;

/// Those of `count` columns that the tree with this key may split on.
pub fn tree_columns(params: &TreeParams, count: usize, tree: Key) -> Columns {
    let (all, key) = ((0..count as u32).collect(), tree.with(Purpose::TreeColumns));
    sample_columns(&all, params.colsample_bytree, &params.feature_weights, key)
}

/// Those of a tree's columns that a node may split on, below splits on the columns of `path`.
pub fn node_columns(
    params: &TreeParams,
    (columns, tree): (&Columns, Key),
    (depth, node): (usize, Key),
    path: &[u32],
) -> Columns {
    let (weights, level_key) =
        (&params.feature_weights, tree.with(Purpose::LevelColumns).at(depth));
    let level = sample_columns(columns, params.colsample_bylevel, weights, level_key);
    let own =
        sample_columns(&level, params.colsample_bynode, weights, node.with(Purpose::NodeColumns));
    match interacting_columns(&params.interaction_constraints, path) {
        Some(allowed) => allowed.into_iter().filter(|it| own.binary_search(it).is_ok()).collect(),
        None => own,
    }
}

/// A share of the columns, and at least one. `weights` are by column, or empty.
fn sample_columns(columns: &Columns, rate: f32, weights: &[f32], key: Key) -> Columns {
    if rate >= 1.0 {
        return Arc::clone(columns);
    }
    let mut wanted = ((rate * columns.len() as f32) as usize).max(1);
    if !weights.is_empty() {
        // Each column waits an exponential time at its own rate, and the first to arrive are drawn.
        let wait = |column: u32| {
            let weight = weights[column as usize].max(LEAST_FEATURE_WEIGHT);
            -libm::log1p(-key.at(column as usize).unit()) / f64::from(weight)
        };
        let mut drawn = columns.to_vec();
        drawn.sort_by_cached_key(|&column| wait(column).abs().to_bits());
        drawn.truncate(wanted);
        drawn.sort_unstable();
        return drawn.into();
    }
    let takes = |&(at, _): &(usize, &u32)| {
        let takes = key.at(at).below(columns.len() - at) < wanted;
        wanted -= usize::from(takes);
        takes
    };
    columns.iter().enumerate().filter(takes).map(|(_, &column)| column).collect()
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use pollster::block_on;

    use super::*;

    #[test]
    fn every_column_is_drawn_equally_often() {
        let all: Columns = (0..10).collect();
        let mut counts = [0; 10];
        for draw in 0..5000 {
            let columns = sample_columns(&all, 0.35, &[], Key::new(draw));
            assert_eq!(columns.len(), 3);
            columns.iter().for_each(|&column| counts[column as usize] += 1);
        }
        assert!(counts.iter().all(|count| (1400..1600).contains(count)), "{counts:?}");
        assert_eq!(sample_columns(&all, 0.01, &[], Key::new(0)).len(), 1);
    }

    #[test]
    fn weighted_columns_are_drawn_in_proportion() {
        let (all, mut counts): (Columns, _) = ((0..4).collect(), [0i32; 4]);
        for draw in 0..4000 {
            counts
                [sample_columns(&all, 0.25, &[1.0, 0.0, 5.0, 2.0], Key::new(draw))[0] as usize] +=
                1;
        }
        let is_near = |(count, expected): (&i32, i32)| (count - expected).abs() <= expected / 10;
        assert!(counts.iter().zip([500, 0, 2500, 1000]).all(is_near), "{counts:?}");
    }

    #[test]
    fn both_methods_keep_the_asked_share_and_gradient_based_keeps_the_sum() {
        let job = Job::native(2);
        let pair = |row| GradientPair {
            gradient: if row % 20 == 0 { 50.0 } else { (row % 3) as f32 },
            hessian: 1.0,
        };
        let gradients = block_on(Gradients::new(&job, (0..60_000).map(pair).collect())).unwrap();
        for (sampling_method, share_of_sum) in
            [(SamplingMethod::Uniform, 0.25), (SamplingMethod::GradientBased, 1.0)]
        {
            let params = TreeParams { subsample: 0.25, sampling_method, ..TreeParams::default() };
            let sample =
                block_on(RowSample::draw(&job, [&gradients].into(), &params, Key::new(5))).unwrap();
            let rows = sample.pairs()[0].iter().enumerate();
            let kept: Vec<f64> = rows
                .filter(|&(row, &pair)| sample.draws(row) && !pair.is_idle())
                .map(|(_, pair)| pair.gradient.into())
                .collect();
            assert!((14_600..15_400).contains(&kept.len()), "{}", kept.len());
            let share = kept.iter().sum::<f64>() / gradients.magnitude().gradient();
            assert!((share - share_of_sum).abs() < 0.02, "{share}");
        }
    }
}
