//! The derivatives and intercepts that training needs.

pub mod aft;
pub mod cox;
mod expectile;
mod kernels;
mod labels;
mod lambdarank;
pub mod order;
mod pointwise;
mod position_bias;
mod quantile;
pub mod queries;
mod smoothed;
mod softmax;
#[cfg(test)]
mod tests;

use std::ops::Range;

use async_trait::async_trait;
use futures_util::FutureExt;
pub use labels::LabelRule;
pub use quantile::quantile;

pub use self::position_bias::PositionBias;
use self::smoothed::Smoothed;
use super::ObjectiveSpec;
use crate::error::Result;
use crate::memory;
use crate::runtime::Job;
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
#[async_trait]
pub trait Objective: Send + Sync {
    /// Margins to a row.
    fn outputs(&self) -> usize {
        1
    }

    /// The best constant for each output, in the form that a model stores, if a formula gives it.
    fn intercepts(&self, _targets: &Targets) -> Result<Option<Vec<f32>>> {
        Ok(None)
    }

    /// Ascending ranges that cover all rows, and whose gradients can be computed independently.
    fn blocks(&self, targets: &Targets) -> Vec<Range<usize>> {
        row_blocks(targets.rows, self.outputs())
    }

    /// Fills `out`, one slice to an output, with the weighted derivatives of one of the blocks.
    /// `margins` holds all rows, row-major. `key` is the round's. A long block takes breaks.
    async fn gradients(
        &self,
        rows: Range<usize>,
        targets: &Targets,
        margins: &[f32],
        key: Key,
        out: &mut [&mut [GradientPair]],
    ) -> Result<()>;

    /// Set for a loss whose gradients follow the size of all rows' errors.
    fn smoothed(&self) -> Option<&Smoothed> {
        None
    }

    /// Set for a loss that each round's gradients revise.
    fn position_bias(&mut self) -> Option<&mut PositionBias> {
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
        ObjectiveSpec::AbsoluteError => Box::new(Smoothed::absolute(targets.label_count())),
        ObjectiveSpec::Quantile { ref alphas } => Box::new(Smoothed::pinball(alphas)),
        ObjectiveSpec::Expectile { ref alphas } => {
            Box::new(expectile::Expectile { alphas: alphas.clone() })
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

/// Fills `out`, one list of the targets' length to an output, with every row's derivatives.
pub async fn fill_gradients(
    job: &Job,
    objective: &dyn Objective,
    (targets, margins): (&Targets, &[f32]),
    key: Key,
    out: &mut [Vec<GradientPair>],
) -> Result<()> {
    let scaled;
    let objective = match objective.smoothed() {
        Some(loss) => {
            scaled = loss.scaled_to(job, targets, margins).await?;
            &scaled
        }
        None => objective,
    };
    let mut rest: Vec<&mut [GradientPair]> = out.iter_mut().map(Vec::as_mut_slice).collect();
    let blocks = objective.blocks(targets).into_iter().map(|rows| {
        let mut out: Vec<_> =
            rest.iter_mut().filter_map(|rest| rest.split_off_mut(..rows.len())).collect();
        async move { objective.gradients(rows, targets, margins, key, &mut out).await }.boxed()
    });
    job.for_each_in_steps(blocks).await
}

/// XGBoost's start for each output: the best constant, or else one Newton step. That is from the
/// mean for absolute error, and from a margin of 0 for the others.
pub async fn base_score(
    job: &Job,
    (spec, objective): (&ObjectiveSpec, &dyn Objective),
    targets: &Targets,
) -> Result<Vec<f32>> {
    let outputs = objective.outputs();
    let origins = if *spec == ObjectiveSpec::AbsoluteError {
        (0..outputs).map(|column| mean_label(targets, column)).collect()
    } else if let Some(intercepts) = objective.intercepts(targets)? {
        return Ok(intercepts);
    } else {
        vec![0.0; outputs]
    };
    let mut margins = memory::filled(0.0, memory::cells(targets.rows, outputs)?)?;
    margins.chunks_exact_mut(outputs).for_each(|row| row.copy_from_slice(&origins));
    let blank = |_| memory::filled(GradientPair::default(), targets.rows);
    let mut by_output = (0..outputs).map(blank).collect::<Result<Vec<_>>>()?;
    fill_gradients(job, objective, (targets, &margins), Key::new(0), &mut by_output).await?;
    let step = |(pairs, origin): (&Vec<GradientPair>, f32)| {
        let gradient = pairs.iter().fold(0.0, |sum, pair| sum + f64::from(pair.gradient));
        let hessian = pairs.iter().fold(0.0, |sum, pair| sum + f64::from(pair.hessian));
        origin + (-gradient / hessian.max(EPSILON.into())) as f32
    };
    Ok(spec.transform(by_output.iter().zip(origins).map(step).collect(), outputs))
}

fn label_column(targets: &Targets, column: usize) -> impl Iterator<Item = f32> {
    targets.labels[column..].iter().step_by(targets.label_count()).copied()
}

fn mean_label(targets: &Targets, column: usize) -> f32 {
    let (mut sum, mut total) = (0.0, 0.0);
    for (row, label) in label_column(targets, column).enumerate() {
        let weight = f64::from(targets.weight(row));
        sum += weight * f64::from(label);
        total += weight;
    }
    (sum / total) as f32
}

fn weighted(gradient: f32, hessian: f32, weight: f32) -> GradientPair {
    GradientPair { gradient: gradient * weight, hessian: hessian * weight }
}
