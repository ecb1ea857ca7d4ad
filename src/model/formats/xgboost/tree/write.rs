//! From a tree to a file's arrays.

use super::NO_CHILD;
use crate::model::formats::document::{Number, Object, Value};
use crate::model::formats::xgboost::parameter;
use crate::model::{Booster, Model, walk};
use crate::tree::{Condition, Split, Tree};

/// The parent of the root, and the column of a pruned node.
const NOTHING: i64 = i32::MAX as i64;
/// What XGBoost writes where a node has no threshold.
const NO_THRESHOLD: f32 = 1e-45;
/// The parent of a node that the root does not reach, until it is written as 0.
const PRUNED: i64 = -2;

pub fn write(model: &Model, index: usize) -> Value<'static> {
    let (tree, outputs) = (&model.ensemble.trees[index], model.outputs());
    let (nodes, count) = (&tree.nodes, tree.nodes.len());
    let vectors = match &model.booster {
        Booster::VectorLeaves(vectors) => Some(&vectors[index]),
        _ => None,
    };
    let parents = parents(tree, if vectors.is_some() { -1 } else { NOTHING });
    let is_pruned = |node: usize| parents[node] == PRUNED;
    let split = |node: usize| nodes[node].split.as_ref().filter(|_| !is_pruned(node));
    // An integer for each node: from its split, or else a constant for a leaf or a pruned one.
    let integers = |number, [leaf, pruned]: [i64; 2], of_split: fn(&Split) -> u32| {
        let values = (0..count).map(|node| match split(node) {
            Some(split) => of_split(split).into(),
            None if is_pruned(node) => pruned,
            None => leaf,
        });
        Value::integers(number, &values.collect::<Vec<_>>())
    };
    let written_parents: Vec<i64> =
        parents.iter().map(|&parent| if parent == PRUNED { 0 } else { parent }).collect();
    let width = if vectors.is_some() { outputs } else { 1 };
    let base_weight =
        |at: usize| vectors.map_or_else(|| nodes[at].base_weight, |it| it.base_weights[at]);
    let condition = |node| match split(node).map(|split| &split.condition) {
        Some(Condition::Below(threshold)) => *threshold,
        None if vectors.is_none() => nodes[node].value,
        _ => NO_THRESHOLD,
    };
    // A vector leaf's right child is its row of `leaf_weights`.
    let (mut rights, mut leaf_weights) = (vec![NO_CHILD; count], Vec::new());
    for (node, right) in rights.iter_mut().enumerate() {
        if let Some(split) = split(node) {
            *right = split.right.into();
        } else if let Some(vectors) = vectors {
            *right = (leaf_weights.len() / outputs) as i64;
            leaf_weights.extend_from_slice(&vectors.values[node * outputs..][..outputs]);
        }
    }

    let mut object = Object::default();
    object.put("base_weights", floats(count * width, base_weight));
    put_code_sets(&mut object, count, |node| split(node).map_or(&[], codes));
    object.put("default_left", integers(Number::U8, [0, 1], |split| split.missing_left.into()));
    object.put("id", Value::count(index));
    if vectors.is_some() {
        object.put("leaf_weights", Value::floats(&leaf_weights));
    }
    object
        .put("left_children", integers(Number::I32, [NO_CHILD; 2], |split| split.left))
        .put("loss_changes", floats(count, |node| split(node).map_or(0.0, |it| it.gain)))
        .put("parents", Value::integers(Number::I32, &written_parents))
        .put("right_children", Value::integers(Number::I32, &rights))
        .put("split_conditions", floats(count, condition))
        .put("split_indices", integers(Number::I32, [0, NOTHING], |split| split.column))
        .put("split_type", integers(Number::U8, [0; 2], |split| (!codes(split).is_empty()).into()))
        .put("sum_hessian", floats(count, |node| nodes[node].cover));
    let shape = Object::default()
        .put("num_deleted", parameter((0..count).filter(|&node| is_pruned(node)).count()))
        .put("num_feature", parameter(model.schema.columns.len()))
        .put("num_nodes", parameter(count))
        .put("size_leaf_vector", parameter(width))
        .done();
    object.put("tree_param", shape).done()
}

fn floats(length: usize, value: impl Fn(usize) -> f32) -> Value<'static> {
    Value::floats(&(0..length).map(value).collect::<Vec<_>>())
}

fn parents(tree: &Tree, of_root: i64) -> Vec<i64> {
    let mut parents = vec![PRUNED; tree.nodes.len()];
    parents[0] = of_root;
    for (node, split) in walk::splits(tree) {
        parents[split.left as usize] = node as i64;
        parents[split.right as usize] = node as i64;
    }
    parents
}

fn codes(split: &Split) -> &[u32] {
    match &split.condition {
        Condition::Categories(codes) => codes,
        Condition::Below(_) => &[],
    }
}

fn put_code_sets<'a>(object: &mut Object, count: usize, set_of: impl Fn(usize) -> &'a [u32]) {
    let [mut codes, mut nodes, mut starts, mut sizes] = [const { Vec::new() }; 4];
    for node in (0..count).filter(|&node| !set_of(node).is_empty()) {
        nodes.push(node as i64);
        starts.push(codes.len() as i64);
        sizes.push(set_of(node).len() as i64);
        codes.extend(set_of(node).iter().copied().map(i64::from));
    }
    object
        .put("categories", Value::integers(Number::I32, &codes))
        .put("categories_nodes", Value::integers(Number::I32, &nodes))
        .put("categories_segments", Value::integers(Number::I64, &starts))
        .put("categories_sizes", Value::integers(Number::I64, &sizes));
}
