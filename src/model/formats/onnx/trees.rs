//! The trees as the attributes of ONNX's two tree operators.

use super::proto::{Attribute, Tensor};
use crate::model::{Model, walk};
use crate::tree::{Condition, Node, Tree};

/// Values of `TreeEnsemble`'s `nodes_modes`.
const BRANCH_LT: i32 = 1;
const BRANCH_MEMBER: i32 = 6;

/// Calls `add(tree, output, value of each node)`, once for each output of a tree with vector leaves.
fn for_each_tree(model: &Model, mut add: impl FnMut(&Tree, i64, &[f32])) {
    for (index, tree) in model.ensemble.trees.iter().enumerate() {
        for output in model.outputs_of(index) {
            add(tree, output as i64, &model.node_values(index, output));
        }
    }
    // Neither operator accepts an empty ensemble.
    if model.ensemble.trees.is_empty() {
        add(&Tree { nodes: vec![Node::default()] }, 0, &[0.0]);
    }
}

/// `TreeEnsembleRegressor` lists every node, with ids that count from 0 in each tree.
#[derive(Default)]
struct Regressor {
    trees: i64,
    tree_ids: Vec<i64>,
    node_ids: Vec<i64>,
    columns: Vec<i64>,
    modes: Vec<String>,
    operands: Vec<f32>,
    true_ids: Vec<i64>,
    false_ids: Vec<i64>,
    missing_is_true: Vec<i64>,
    leaf_tree_ids: Vec<i64>,
    leaf_ids: Vec<i64>,
    leaf_outputs: Vec<i64>,
    leaf_values: Vec<f32>,
}

#[derive(Default)]
struct Test {
    column: i64,
    operand: f32,
    if_true: i64,
    if_false: i64,
    missing_is_true: bool,
}

pub fn regressor_attributes(model: &Model) -> Vec<Attribute> {
    let mut all = Regressor::default();
    for_each_tree(model, |tree, output, values| all.push_tree(tree, output, values));
    vec![
        Attribute::int("n_targets", model.outputs() as i64),
        Attribute::ints("nodes_treeids", all.tree_ids),
        Attribute::ints("nodes_nodeids", all.node_ids),
        Attribute::ints("nodes_featureids", all.columns),
        Attribute::strings("nodes_modes", all.modes),
        Attribute::floats("nodes_values", all.operands),
        Attribute::ints("nodes_truenodeids", all.true_ids),
        Attribute::ints("nodes_falsenodeids", all.false_ids),
        Attribute::ints("nodes_missing_value_tracks_true", all.missing_is_true),
        Attribute::ints("target_treeids", all.leaf_tree_ids),
        Attribute::ints("target_nodeids", all.leaf_ids),
        Attribute::ints("target_ids", all.leaf_outputs),
        Attribute::floats("target_weights", all.leaf_values),
    ]
}

impl Regressor {
    /// There is no test for a set, so one becomes a chain of equalities that share the right child.
    fn push_tree(&mut self, tree: &Tree, output: i64, values: &[f32]) {
        let ids = number_nodes(tree, 0, |node| match node.split.as_ref().map(|s| &s.condition) {
            Some(Condition::Categories(codes)) => codes.len() as i64,
            _ => 1,
        });
        for (node, _) in walk::preorder(tree) {
            let Some(split) = &tree.nodes[node].split else {
                self.push_leaf(ids[node], output, values[node]);
                continue;
            };
            let (left, right) = (ids[split.left as usize], ids[split.right as usize]);
            let test = |operand, if_true, if_false, missing_is_true| Test {
                column: split.column.into(),
                operand,
                if_true,
                if_false,
                missing_is_true,
            };
            match &split.condition {
                Condition::Below(threshold) => {
                    let test = test(*threshold, left, right, split.missing_left);
                    self.push_node(ids[node], "BRANCH_LT", test);
                }
                Condition::Categories(codes) => {
                    for (id, code) in (ids[node]..).zip(codes) {
                        let next = if Some(code) == codes.last() { left } else { id + 1 };
                        let test = test(*code as f32, right, next, !split.missing_left);
                        self.push_node(id, "BRANCH_EQ", test);
                    }
                }
            }
        }
        self.trees += 1;
    }

    fn push_node(&mut self, id: i64, mode: &str, test: Test) {
        self.tree_ids.push(self.trees);
        self.node_ids.push(id);
        self.modes.push(mode.into());
        self.columns.push(test.column);
        self.operands.push(test.operand);
        self.true_ids.push(test.if_true);
        self.false_ids.push(test.if_false);
        self.missing_is_true.push(test.missing_is_true.into());
    }

    fn push_leaf(&mut self, id: i64, output: i64, value: f32) {
        self.push_node(id, "LEAF", Test::default());
        self.leaf_tree_ids.push(self.trees);
        self.leaf_ids.push(id);
        self.leaf_outputs.push(output);
        self.leaf_values.push(value);
    }
}

/// Ids from `first` in preorder, where a node uses up `size` of them.
fn number_nodes(tree: &Tree, first: usize, size: impl Fn(&Node) -> i64) -> Vec<i64> {
    let mut ids = vec![0; tree.nodes.len()];
    let mut next = first as i64;
    for (node, _) in walk::preorder(tree) {
        ids[node] = next;
        next += size(&tree.nodes[node]);
    }
    ids
}

/// `TreeEnsemble` lists inner nodes and leaves apart, each numbered across all trees.
#[derive(Default)]
struct Ensemble {
    shifts: Vec<f32>,
    roots: Vec<i64>,
    columns: Vec<i64>,
    modes: Vec<i32>,
    thresholds: Vec<f32>,
    /// For the true branch, then the false one.
    child_ids: [Vec<i64>; 2],
    child_is_leaf: [Vec<i64>; 2],
    missing_is_true: Vec<i64>,
    /// The sets in node order, each ended by NaN.
    members: Vec<f32>,
    leaf_outputs: Vec<i64>,
    leaf_values: Vec<f32>,
}

/// What to add to each column before `TreeEnsemble` sees it: 1 where a tree tests a set, else 0.
/// In a large set, onnxruntime-web takes NaN for 0, so no set may hold 0.
pub fn code_shifts(model: &Model) -> Vec<f32> {
    let mut shifts = vec![0.0; model.schema.columns.len()];
    for (_, split) in model.ensemble.trees.iter().flat_map(walk::splits) {
        if let Condition::Categories(_) = split.condition {
            shifts[split.column as usize] = 1.0;
        }
    }
    shifts
}

pub fn ensemble_attributes(model: &Model, shifts: &[f32]) -> Vec<Attribute> {
    let mut all = Ensemble { shifts: shifts.to_vec(), ..Ensemble::default() };
    for_each_tree(model, |tree, output, values| all.push_tree(tree, output, values));
    let ([true_ids, false_ids], [true_leaves, false_leaves]) = (all.child_ids, all.child_is_leaf);
    let mut attributes = vec![
        Attribute::int("n_targets", model.outputs() as i64),
        Attribute::ints("tree_roots", all.roots),
        Attribute::ints("nodes_featureids", all.columns),
        Attribute::tensor("nodes_modes", Tensor::bytes(all.modes)),
        Attribute::tensor("nodes_splits", Tensor::floats(all.thresholds)),
        Attribute::ints("nodes_truenodeids", true_ids),
        Attribute::ints("nodes_trueleafs", true_leaves),
        Attribute::ints("nodes_falsenodeids", false_ids),
        Attribute::ints("nodes_falseleafs", false_leaves),
        Attribute::ints("nodes_missing_value_tracks_true", all.missing_is_true),
        Attribute::ints("leaf_targetids", all.leaf_outputs),
        Attribute::tensor("leaf_weights", Tensor::floats(all.leaf_values)),
    ];
    if !all.members.is_empty() {
        attributes.push(Attribute::tensor("membership_values", Tensor::floats(all.members)));
    }
    attributes
}

impl Ensemble {
    fn push_tree(&mut self, tree: &Tree, output: i64, values: &[f32]) {
        let inner_ids = number_nodes(tree, self.modes.len(), |node| node.split.is_some().into());
        let leaf_ids =
            number_nodes(tree, self.leaf_values.len(), |node| node.split.is_none().into());
        let child = |node: u32| match tree.nodes[node as usize].split {
            Some(_) => (inner_ids[node as usize], false),
            None => (leaf_ids[node as usize], true),
        };
        self.roots.push(self.modes.len() as i64);
        if tree.nodes[0].split.is_none() {
            // A root cannot be a leaf, so both branches of a dummy test lead to it.
            self.push_node(0, (BRANCH_LT, 0.0), [child(0); 2], false);
        }
        for (node, _) in walk::preorder(tree) {
            let Some(split) = &tree.nodes[node].split else {
                self.leaf_outputs.push(output);
                self.leaf_values.push(values[node]);
                continue;
            };
            let (left, right) = (child(split.left), child(split.right));
            let shift = self.shifts[split.column as usize];
            match &split.condition {
                Condition::Below(threshold) => {
                    let test = (
                        BRANCH_LT,
                        if shift > 0.0 { threshold.ceil() + shift } else { *threshold },
                    );
                    self.push_node(split.column, test, [left, right], split.missing_left);
                }
                Condition::Categories(codes) => {
                    self.members
                        .extend(codes.iter().map(|&code| code as f32 + shift).chain([f32::NAN]));
                    let test = (BRANCH_MEMBER, 0.0);
                    self.push_node(split.column, test, [right, left], !split.missing_left);
                }
            }
        }
    }

    fn push_node(
        &mut self,
        column: u32,
        (mode, threshold): (i32, f32),
        children: [(i64, bool); 2],
        missing_is_true: bool,
    ) {
        self.columns.push(column.into());
        self.modes.push(mode);
        self.thresholds.push(threshold);
        self.missing_is_true.push(missing_is_true.into());
        for (branch, (id, is_leaf)) in children.into_iter().enumerate() {
            self.child_ids[branch].push(id);
            self.child_is_leaf[branch].push(is_leaf.into());
        }
    }
}
