//! The SHAP values of a model with derived columns, in terms of the user's columns.

use std::ops::Range;
use std::sync::Arc;

use super::Explainer;
use super::tree_shap::{BLOCK_ROWS, Shares};
use crate::error::Result;
use crate::memory;
use crate::prepare::{Attribution, Preparation};
use crate::table::Matrix;

/// Values for the prepared columns that are held at once, unless one row has more.
const VALUES_AT_ONCE: usize = 1 << 20;

pub struct FoldedExplainer {
    prepared: Explainer,
    preparation: Arc<Preparation>,
    shares: Shares,
    width: usize,
}

impl FoldedExplainer {
    pub fn new(prepared: Explainer, preparation: &Arc<Preparation>) -> Result<Self> {
        let shares = Shares { side: preparation.input.columns.len() + 1, ..prepared.shares };
        let width = shares.width(prepared.means.len())?;
        Ok(Self { prepared, preparation: Arc::clone(preparation), shares, width })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// As [`Explainer::explain`]. `matrix` holds prepared rows.
    pub fn explain(
        &self,
        matrix: &Matrix,
        rows: Range<usize>,
        base_margins: &[f32],
        out: &mut [f32],
    ) -> Result<()> {
        let (outputs, wide) = (self.prepared.means.len(), self.prepared.width);
        let step = (VALUES_AT_ONCE / wide).clamp(1, BLOCK_ROWS);
        let mut attribution = Attribution::new(&self.preparation)?;
        let mut outs = out.chunks_exact_mut(self.width / outputs);
        for (first, margins) in rows.step_by(step).zip(base_margins.chunks(step * outputs)) {
            let block = first..first + margins.len() / outputs;
            let mut values = memory::filled(0.0, block.len() * wide)?;
            self.prepared.explain(matrix, block.clone(), margins, &mut values)?;
            for (row, values) in block.zip(values.chunks_exact(wide)) {
                attribution.look_at(&Vec::from_iter(
                    (0..matrix.columns).map(|column| matrix.get(row, column)),
                ));
                for (output, values) in values.chunks_exact(wide / outputs).enumerate() {
                    let out = outs.next().expect("each row and output has its place");
                    self.fold(&attribution, output, values, out);
                }
            }
        }
        Ok(())
    }

    fn fold(&self, attribution: &Attribution, output: usize, values: &[f32], out: &mut [f32]) {
        let Shares { side, pairs } = self.shares;
        let lines = values.chunks_exact(self.prepared.shares.side);
        let lines = lines.map(|line| Vec::from_iter(line.iter().copied().map(f64::from)));
        let mut lines = Vec::from_iter(lines.map(|line| attribution.fold(&line)));
        // Interactions are symmetric, so folding their other axis may swap the two.
        if pairs {
            let across = |at: usize| Vec::from_iter(lines.iter().map(|line| line[at]));
            lines = (0..side).map(|at| attribution.fold(&across(at))).collect();
        }
        let mut folded = lines.concat();
        // So far the bias holds the whole of the linear start.
        for (column, term) in attribution.start(output).enumerate() {
            folded[self.shares.own(column)] += term;
            folded[self.shares.own(side - 1)] -= term;
        }
        out.iter_mut().zip(folded).for_each(|(out, value)| *out = value as f32);
    }
}
