//! The derivatives and intercepts that training needs.

pub mod aft;
pub mod cox;
mod kernels;
mod labels;
mod lambdarank;
pub mod order;
mod pointwise;
mod quantile;
pub mod queries;
mod softmax;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use labels::LabelRule;
pub use quantile::quantile;

use super::ObjectiveSpec;
use crate::error::Result;
use crate::memory;
use crate::runtime::random::Key;
use crate::table::Targets;
use crate::tree::GradientPair;

/// Margins in one task: well under a millisecond of work.
const BLOCK_CELLS: usize = 16_384;
/// XGBoost's floor under a hessian or a probability.
const TINY: f32 = 1e-16;
/// XGBoost's floor under a divisor.
const EPSILON: f32 = 1e-6;

/// A loss, bound to the [`Targets`] that it was built for. Every method takes those same targets.
pub trait Objective: Sync {
    /// Margins to a row.
    fn outputs(&self) -> usize {
        1
    }

    /// The best constant for each output, in the form that a model stores.
    fn base_score(&self, targets: &Targets) -> Result<Vec<f32>>;

    /// Ascending ranges that cover all rows, and whose gradients can be computed independently.
    fn blocks(&self, targets: &Targets) -> Vec<Range<usize>> {
        row_blocks(targets.rows, self.outputs())
    }

    /// Fills `out`, one slice to an output, with the weighted derivatives of one of the blocks.
    /// `margins` holds all rows, row-major. `key` is the round's.
    fn gradients(
        &self,
        rows: Range<usize>,
        targets: &Targets,
        margins: &[f32],
        key: Key,
        out: &mut [&mut [GradientPair]],
    ) -> Result<()>;

    /// If set, each leaf of this output is refitted to that quantile of its rows' residuals.
    fn leaf_quantile(&self, _output: usize) -> Option<f32> {
        None
    }
}

/// Checks that the labels suit the objective. Classes must already be numbered from 0.
pub fn build(spec: &ObjectiveSpec, targets: &Targets) -> Result<Box<dyn Objective>> {
    labels::check(spec, targets)?;
    Ok(match *spec {
        ObjectiveSpec::Softprob { classes } | ObjectiveSpec::Softmax { classes } => {
            Box::new(softmax::Softmax { classes })
        }
        ObjectiveSpec::Cox => Box::new(cox::Cox::new(targets)?),
        ObjectiveSpec::Aft { distribution, scale } => Box::new(aft::Aft::new(distribution, scale)),
        ObjectiveSpec::Rank(ranking) => Box::new(lambdarank::LambdaRank::new(ranking, targets)?),
        _ => Box::new(pointwise::Pointwise::new(spec, targets)),
    })
}

/// Cuts rows into blocks that depend on nothing but the shape of the margins.
pub fn row_blocks(rows: usize, outputs: usize) -> Vec<Range<usize>> {
    let length = BLOCK_CELLS.div_ceil(outputs.max(1));
    (0..rows).step_by(length).map(|start| start..rows.min(start + length)).collect()
}

/// One Newton step from a margin of 0, for each output.
fn newton_step(objective: &dyn Objective, targets: &Targets) -> Result<Vec<f32>> {
    let outputs = objective.outputs();
    let margins = memory::filled(0.0, memory::cells(targets.rows, outputs)?)?;
    let mut sums = vec![(0.0, 0.0); outputs];
    for rows in objective.blocks(targets) {
        let mut pairs = memory::filled(GradientPair::default(), rows.len() * outputs)?;
        let mut out: Vec<_> = pairs.chunks_mut(rows.len()).collect();
        objective.gradients(rows, targets, &margins, Key::new(0), &mut out)?;
        for ((gradient, hessian), pairs) in sums.iter_mut().zip(out) {
            for pair in pairs {
                *gradient += f64::from(pair.gradient);
                *hessian += f64::from(pair.hessian);
            }
        }
    }
    let step = |(gradient, hessian): (f64, f64)| (-gradient / hessian.max(EPSILON.into())) as f32;
    Ok(sums.into_iter().map(step).collect())
}

fn weighted(gradient: f32, hessian: f32, weight: f32) -> GradientPair {
    GradientPair { gradient: gradient * weight, hessian: hessian * weight }
}
