//! Why a model predicts what it does: SHAP values, importance and partial dependence.

mod dependence;
mod folded;
mod importance;
mod quadrature;
mod row;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod tree_shap;

use std::ops::Range;

pub use dependence::choose_grid;
pub use folded::FoldedExplainer;
pub use importance::Importance;
pub use row::RowQuestion;

use self::quadrature::Quadrature;
use self::tree_shap::{BLOCK_ROWS, Shares, Walker, left_share};
use super::linear::Linear;
use super::{Booster, Model, walk};
use crate::bail;
use crate::error::Result;
use crate::table::Matrix;
use crate::tree::Tree;

/// The walk recurses, and its memory grows with the square of the depth.
const MAX_DEPTH: usize = 512;

/// Exact SHAP values or SHAP interaction values, with a node's cover as its weight.
pub struct Explainer {
    trees: Vec<ExplainedTree>,
    linear: Option<Linear>,
    /// Index `n` has `n` points, if a tree needs it.
    quadratures: Vec<Quadrature>,
    /// By output: the sum of the trees' mean values.
    means: Vec<f64>,
    depth: usize,
    shares: Shares,
    width: usize,
}

struct ExplainedTree {
    tree: Tree,
    points: usize,
    /// Each output that the tree adds to, with the weighted value of each node.
    values: Vec<(usize, Vec<f32>)>,
}

impl Explainer {
    pub fn new(model: &Model, trees: usize, pairs: bool) -> Result<Self> {
        let (side, outputs) = (model.schema.columns.len() + 1, model.outputs());
        let shares = Shares { side, pairs };
        let mut explainer = Self {
            trees: Vec::new(),
            linear: match &model.booster {
                Booster::Linear { weights, .. } => Some(Linear::new(weights, outputs)),
                _ => None,
            },
            quadratures: Vec::new(),
            means: vec![0.0; outputs],
            depth: 0,
            shares,
            width: shares.width(outputs)?,
        };
        // For each column, the last tree seen to split on it.
        let mut users = vec![usize::MAX; side];
        (0..trees).try_for_each(|index| explainer.push(model, index, &mut users))?;
        Ok(explainer)
    }

    fn push(&mut self, model: &Model, index: usize, users: &mut [usize]) -> Result<()> {
        let tree = &model.ensemble.trees[index];
        let depth = walk::preorder(tree).map(|(_, depth)| depth).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            bail!(LimitExceeded, "Tree {index} is {depth} deep. SHAP values allow {MAX_DEPTH}.");
        }
        if depth > 0 && tree.nodes.iter().all(|node| node.cover == 0.0) {
            bail!(Unsupported, "SHAP values need sum_hessian, which tree {index} does not have.");
        }
        let columns = walk::splits(tree)
            .filter(|(_, split)| {
                std::mem::replace(&mut users[split.column as usize], index) != index
            })
            .count();
        // A path with d columns gives a polynomial of degree d - 1, and n points are exact to 2n - 1.
        let points = depth.min(columns).div_ceil(2);
        if self.quadratures.len() <= points {
            self.quadratures.resize_with(points + 1, Quadrature::default);
        }
        if self.quadratures[points].len() != points {
            self.quadratures[points] = Quadrature::new(points);
        }
        let mut values = Vec::new();
        for output in model.outputs_of(index) {
            let by_node = model.node_values(index, output);
            self.means[output] += mean_value(tree, 0, &by_node);
            values.push((output, by_node));
        }
        self.depth = self.depth.max(depth);
        self.trees.push(ExplainedTree { tree: tree.clone(), points, values });
        Ok(())
    }

    /// Values for each row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// In steps down a tree.
    pub fn row_cost(&self) -> usize {
        let per_node = |tree: &ExplainedTree| (2 + tree.points) * tree.values.len();
        let cost =
            self.trees.iter().map(|tree| tree.tree.nodes.len().saturating_mul(per_node(tree)));
        cost.fold(0, usize::saturating_add).saturating_mul(if self.shares.pairs { 4 } else { 1 })
    }

    /// `base_margins` is `rows` × outputs, and `out` is `rows` × [`Self::width`].
    pub fn explain(
        &self,
        matrix: &Matrix,
        rows: Range<usize>,
        base_margins: &[f32],
        out: &mut [f32],
    ) -> Result<()> {
        out.fill(0.0);
        let per_output = self.width / self.means.len();
        let starts = base_margins.iter().zip(self.means.iter().cycle());
        for (shares, (&base, mean)) in out.chunks_exact_mut(per_output).zip(starts) {
            shares[per_output - 1] = (f64::from(base) + mean) as f32;
        }
        if let Some(linear) = &self.linear {
            for (row, out) in rows.zip(out.chunks_exact_mut(self.width)) {
                linear.terms(matrix, row, &mut |column, output, term| {
                    out[output * per_output + self.shares.own(column)] += term;
                });
            }
            return Ok(());
        }
        let points = self.quadratures.len().saturating_sub(1);
        let mut walker = Walker::new(matrix, self.shares, self.depth, points)?;
        let blocks = out.chunks_mut(self.width.saturating_mul(BLOCK_ROWS));
        for (start, out) in rows.step_by(BLOCK_ROWS).zip(blocks) {
            let rows = start..start + out.len() / self.width;
            for ExplainedTree { tree, points, values } in &self.trees {
                for (output, values) in values {
                    let out = (&mut out[output * per_output..], self.width);
                    walker.add_tree(tree, values, &self.quadratures[*points], rows.clone(), out);
                }
            }
        }
        Ok(())
    }
}

fn mean_value(tree: &Tree, node: usize, values: &[f32]) -> f64 {
    let Some(split) = &tree.nodes[node].split else { return values[node].into() };
    let share = left_share(tree, split);
    share * mean_value(tree, split.left as usize, values)
        + (1.0 - share) * mean_value(tree, split.right as usize, values)
}
