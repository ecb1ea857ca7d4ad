//! Lays another library's trees out as XGBoost needs them: a right child just after its left one.

use std::collections::VecDeque;

use crate::error::Result;
use crate::model::Ensemble;
use crate::tree::{Condition, Node, Split, Tree};
use crate::{bail, memory};

/// About as many as the largest file that may be saved holds.
const MAX_NODES: usize = 15_000_000;

/// What a node of the other library's, known there as a `Place`, is.
pub enum Shape<Place> {
    Leaf { value: f64, cover: f64 },
    Split { test: Test, left: Place, right: Place },
}

#[derive(Clone)]
pub struct Test {
    pub column: usize,
    pub condition: Condition,
    pub missing_left: bool,
    /// Without one, it is the fall in the variance of the leaves below, weighed by cover.
    pub gain: Option<f32>,
}

#[derive(Default)]
pub struct Forest {
    ensemble: Ensemble,
    nodes: usize,
}

impl Forest {
    pub fn add_tree<Place>(
        &mut self,
        output: usize,
        root: Place,
        mut shape_of: impl FnMut(Place) -> Result<Shape<Place>>,
    ) -> Result<()> {
        let (mut nodes, mut pending) = (Vec::new(), VecDeque::from([root]));
        while let Some(place) = pending.pop_front() {
            self.nodes += 1;
            if self.nodes > MAX_NODES {
                bail!(LimitExceeded, "its trees have more than {MAX_NODES} nodes");
            }
            let node = match shape_of(place)? {
                Shape::Leaf { value, cover } => leaf(value as f32, cover as f32)?,
                Shape::Split { test, left, right } => {
                    let first_child = (nodes.len() + 1 + pending.len()) as u32;
                    pending.extend([left, right]);
                    let split = Split {
                        column: test.column as u32,
                        condition: test.condition,
                        missing_left: test.missing_left,
                        left: first_child,
                        right: first_child + 1,
                        gain: test.gain.unwrap_or(f32::NAN),
                    };
                    Node { split: Some(split), ..Node::default() }
                }
            };
            memory::push(&mut nodes, node)?;
        }
        sum_upwards(&mut nodes);
        nodes.shrink_to_fit();
        self.ensemble.trees.push(Tree { nodes });
        self.ensemble.tree_outputs.push(output as u32);
        Ok(())
    }

    /// The trees, in rounds of `parallel_trees` for each output.
    pub fn into_ensemble(self, outputs: usize, parallel_trees: usize) -> Ensemble {
        let (trees, round) = (self.ensemble.trees.len(), outputs * parallel_trees);
        let round_ends = (1..=trees / round).map(|rounds| (rounds * round) as u32).collect();
        Ensemble { round_ends, parallel_trees, ..self.ensemble }
    }
}

fn leaf(value: f32, cover: f32) -> Result<Node> {
    if !value.is_finite() || !cover.is_finite() {
        bail!(InvalidModel, "a leaf's value or weight is not a finite 32-bit number");
    }
    Ok(Node { split: None, value, base_weight: value, cover })
}

/// Gives each inner node the cover and the mean of its leaves.
fn sum_upwards(nodes: &mut [Node]) {
    let bounded = |value: f64| (value as f32).clamp(f32::MIN, f32::MAX);
    for at in (0..nodes.len()).rev() {
        let Some(split) = &nodes[at].split else { continue };
        let [(left, left_cover), (right, right_cover)] = [split.left, split.right]
            .map(|child| &nodes[child as usize])
            .map(|child| (f64::from(child.base_weight), f64::from(child.cover)));
        let cover = left_cover + right_cover;
        let share = if cover > 0.0 { left_cover / cover } else { 0.5 };
        let node = &mut nodes[at];
        (node.cover, node.base_weight) = (bounded(cover), bounded(right + share * (left - right)));
        if let Some(split) = node.split.as_mut().filter(|split| !split.gain.is_finite()) {
            split.gain = bounded(share * right_cover * (left - right) * (left - right));
        }
    }
}
