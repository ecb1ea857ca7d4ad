//! Sends blocks of rows through trees without branching on their values.
//!
//! Rows first become integer keys ([`keys`]), which settle where missing values go. A step down a
//! tree ([`forest`]) is then one comparison and one addition, and eight rows take it together, so
//! that the processor overlaps their loads. The top levels of a tree are tested in SIMD.

mod forest;
mod keys;

use std::ops::Range;

use self::forest::{Forest, Place};
use self::keys::{KeyBlock, KeyLayout, MOST_BLOCK_ROWS};
use super::Ensemble;
use crate::table::Matrix;

/// Rows that walk a tree in step.
const LANES: usize = 8;

/// Some of an ensemble's trees, laid out for speed.
#[derive(Debug)]
pub struct Predictor {
    forest: Forest,
    layout: KeyLayout,
    tree_outputs: Vec<u32>,
    outputs: usize,
}

impl Predictor {
    /// Takes time in proportion to the nodes of `trees`, plus `columns`.
    pub fn new(ensemble: &Ensemble, trees: Range<usize>, columns: usize, outputs: usize) -> Self {
        let mut layout = KeyLayout::new(columns);
        let mut forest = Forest::default();
        for tree in trees.clone() {
            forest.push(&ensemble.trees[tree], ensemble.tree_weight(tree), &mut layout);
        }
        Self { forest, layout, tree_outputs: ensemble.tree_outputs[trees].to_vec(), outputs }
    }

    pub fn trees(&self) -> usize {
        self.tree_outputs.len()
    }

    /// Adds each tree's leaf, in order, to `margins`: `rows` × outputs, row-major.
    pub fn add_margins(&self, matrix: &Matrix, rows: Range<usize>, margins: &mut [f32]) {
        assert_eq!(margins.len(), rows.len() * self.outputs);
        if rows.len() == 1 {
            for (leaf, &output) in self.lone_row(matrix, rows).into_iter().zip(&self.tree_outputs) {
                margins[output as usize] += self.forest.value(leaf);
            }
            return;
        }
        self.visit(matrix, rows, &mut |tree, first_row, leaves| {
            let first = first_row * self.outputs + self.tree_outputs[tree] as usize;
            self.forest.add_values(leaves, &mut margins[first..], self.outputs);
        });
    }

    /// Writes the index in its tree of each leaf reached: `rows` × trees, row-major.
    pub fn leaves(&self, matrix: &Matrix, rows: Range<usize>, leaves: &mut [u32]) {
        let trees = self.trees();
        assert_eq!(leaves.len(), rows.len() * trees);
        if rows.len() == 1 {
            for (index, leaf) in leaves.iter_mut().zip(self.lone_row(matrix, rows)) {
                *index = self.forest.original_index(leaf);
            }
            return;
        }
        self.visit(matrix, rows, &mut |tree, first_row, reached| {
            for (row, &leaf) in reached.iter().enumerate() {
                leaves[(first_row + row) * trees + tree] = self.forest.original_index(leaf);
            }
        });
    }

    /// The leaf that it reaches in each tree.
    fn lone_row(&self, matrix: &Matrix, row: Range<usize>) -> Vec<Place> {
        let mut keys = KeyBlock::new(&self.layout, 1);
        keys.load(matrix, row.clone());
        self.forest.leaves_of_row(&keys, matrix, row.start)
    }

    /// Calls `reached(tree, first row, leaves)` for runs of rows, counted from `rows.start`.
    /// Each row meets the trees in order.
    fn visit(
        &self,
        matrix: &Matrix,
        rows: Range<usize>,
        reached: &mut dyn FnMut(usize, usize, &[Place]),
    ) {
        let mut keys = KeyBlock::new(&self.layout, rows.len());
        let mut leaves = [Place::default(); MOST_BLOCK_ROWS];
        for start in rows.clone().step_by(keys.capacity()) {
            let block = start..rows.end.min(start + keys.capacity());
            keys.load(matrix, block.clone());
            for tree in 0..self.trees() {
                self.forest.find_leaves(tree, &keys, (matrix, block.clone()), &mut leaves);
                reached(tree, start - rows.start, &leaves[..block.len()]);
            }
        }
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use crate::model::testing::{Dice, sparse};
    use crate::tree::Condition;

    fn assert_agrees_with_plain_walk(ensemble: &Ensemble, matrix: &Matrix, outputs: usize) {
        let trees = ensemble.trees.len() / 3..ensemble.trees.len();
        let rows = matrix.rows / 5..matrix.rows;
        let mut expected_margins = vec![0.5; rows.len() * outputs];
        let mut expected_leaves = Vec::new();
        for (row, margins) in rows.clone().zip(expected_margins.chunks_mut(outputs)) {
            for index in trees.clone() {
                let tree = &ensemble.trees[index];
                let leaf = tree.leaf(|column| matrix.get(row, column));
                margins[ensemble.tree_outputs[index] as usize] +=
                    tree.nodes[leaf].value * ensemble.tree_weight(index);
                expected_leaves.push(leaf as u32);
            }
        }
        let predictor = Predictor::new(ensemble, trees, matrix.columns, outputs);
        for matrix in [matrix, &sparse(matrix)] {
            let mut margins = vec![0.5; expected_margins.len()];
            predictor.add_margins(matrix, rows.clone(), &mut margins);
            assert_eq!(margins, expected_margins);
            let mut leaves = vec![0; expected_leaves.len()];
            predictor.leaves(matrix, rows.clone(), &mut leaves);
            assert_eq!(leaves, expected_leaves);
        }
    }

    #[test]
    fn agrees_with_the_plain_walk() {
        for seed in 0..300 {
            let mut dice = Dice::new(seed);
            let model = dice.model();
            let rows = dice.pick(&[0, 1, 2, 7, 9, 80, 400]);
            let matrix = dice.matrix(rows, model.schema.columns.len());
            assert_agrees_with_plain_walk(&model.ensemble, &matrix, model.outputs());
        }
    }

    #[test]
    fn huge_category_codes_take_little_memory() {
        for seed in 0..20 {
            let mut dice = Dice::new(seed);
            let mut model = dice.model();
            let nodes = model.ensemble.trees.iter_mut().flat_map(|tree| &mut tree.nodes);
            for split in nodes.filter_map(|node| node.split.as_mut()) {
                if let Condition::Categories(codes) = &mut split.condition {
                    codes.push(1 << 30);
                }
            }
            for rows in [1, 50] {
                let matrix = dice.matrix(rows, model.schema.columns.len());
                assert_agrees_with_plain_walk(&model.ensemble, &matrix, model.outputs());
            }
        }
    }
}
