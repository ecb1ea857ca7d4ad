//! A tree with vector leaves is trained as one tree for each output, all with the same splits.

use super::{Booster, Ensemble, Model, NodeVectors};
use crate::tree::{Node, Tree};

impl Model {
    /// Joins the trees of the outputs, unless some differ in their splits. Predictions stay the same.
    pub fn join_outputs(&mut self) {
        let (outputs, ensemble) = (self.outputs(), &self.ensemble);
        let joins = |first: usize| {
            (0..outputs).all(|output| {
                ensemble.tree_outputs.get(first + output) == Some(&(output as u32))
                    && ensemble.tree_weight(first + output) == ensemble.tree_weight(first)
                    && splits(&ensemble.trees[first + output]).eq(splits(&ensemble.trees[first]))
            })
        };
        let firsts = (0..ensemble.trees.len()).step_by(outputs);
        if outputs == 1
            || firsts.len() == 0
            || self.booster != Booster::Trees
            || !firsts.clone().all(joins)
        {
            return;
        }
        let vectors = |trees: &[Tree]| {
            let nodes = (0..trees[0].nodes.len())
                .flat_map(|node| trees.iter().map(move |it| &it.nodes[node]));
            let (values, base_weights) = nodes.map(|node| (node.value, node.base_weight)).unzip();
            NodeVectors { values, base_weights }
        };
        let shape = |first: usize| {
            let bare = |node: &Node| Node { value: 0.0, base_weight: 0.0, ..node.clone() };
            Tree { nodes: ensemble.trees[first].nodes.iter().map(bare).collect() }
        };
        self.booster = Booster::VectorLeaves(ensemble.trees.chunks(outputs).map(vectors).collect());
        self.ensemble = Ensemble {
            tree_outputs: vec![0; firsts.len()],
            trees: firsts.map(shape).collect(),
            tree_weights: ensemble.tree_weights.iter().copied().step_by(outputs).collect(),
            round_ends: ensemble.round_ends.iter().map(|end| end / outputs as u32).collect(),
            parallel_trees: ensemble.parallel_trees,
        };
    }

    /// The reverse of [`Self::join_outputs`].
    pub fn part_outputs(&mut self) {
        let Booster::VectorLeaves(vectors) = &self.booster else { return };
        let (outputs, ensemble) = (self.outputs(), &self.ensemble);
        let places = (0..ensemble.trees.len() * outputs).map(|at| (at / outputs, at % outputs));
        let tree = |(tree, output): (usize, usize)| {
            let NodeVectors { values, base_weights } = &vectors[tree];
            let nodes = ensemble.trees[tree].nodes.iter().zip((output..).step_by(outputs));
            let own = |(node, at): (&Node, usize)| Node {
                value: values[at],
                base_weight: base_weights[at],
                ..node.clone()
            };
            Tree { nodes: nodes.map(own).collect() }
        };
        self.ensemble = Ensemble {
            trees: places.clone().map(tree).collect(),
            tree_outputs: places.clone().map(|(_, output)| output as u32).collect(),
            tree_weights: places
                .filter_map(|(tree, _)| ensemble.tree_weights.get(tree).copied())
                .collect(),
            round_ends: ensemble.round_ends.iter().map(|end| end * outputs as u32).collect(),
            parallel_trees: ensemble.parallel_trees,
        };
        self.booster = Booster::Trees;
    }
}

fn splits(tree: &Tree) -> impl Iterator<Item = impl PartialEq> {
    tree.nodes.iter().map(|node| (&node.split, node.cover))
}
