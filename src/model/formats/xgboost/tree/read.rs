//! From a file's arrays to a tree that is safe to walk.

use super::NO_CHILD;
use crate::error::Result;
use crate::memory;
use crate::model::formats::document::{Field, Numbers};
use crate::model::formats::xgboost::{MAX_INDEX, MAX_OUTPUTS};
use crate::model::{Model, NodeVectors, walk};
use crate::tree::{Condition, Node, Split, Tree};

/// From here on, f32 cannot tell codes apart.
pub const CODE_LIMIT: usize = 1 << 24;

/// Appends a tree to the model's ensemble, and returns its vectors if it has any.
pub fn read(field: Field, model: &mut Model) -> Result<Option<NodeVectors>> {
    // XGBoost places a tree by its id, and always writes them in order.
    if let Some(id) = field.optional("id")
        && id.count(MAX_INDEX)? != model.ensemble.trees.len()
    {
        return Err(id.invalid("is not the tree's place in the list"));
    }
    let shape = field.get("tree_param")?;
    let count = shape.get("num_nodes")?.count(MAX_INDEX)?;
    let (leaf_size, outputs) = (shape.get("size_leaf_vector")?, model.outputs());
    let width = leaf_size.count(MAX_OUTPUTS)?.max(1);
    if width > 1 && width != outputs {
        return Err(leaf_size.invalid(&format!("differs from the {outputs} outputs")));
    }
    let arrays = Arrays::find(field, count, width)?;
    let mut tree = Tree { nodes: memory::filled(Node::default(), count)? };
    arrays.link(&mut tree, model.schema.columns.len())?;
    arrays.read_code_sets(&mut tree)?;
    for (index, node) in tree.nodes.iter_mut().enumerate() {
        node.cover = arrays.covers.float(index);
        if width == 1 {
            node.base_weight = arrays.base_weights.float(index);
            if arrays.lefts.integer(index) == NO_CHILD {
                node.value = arrays.conditions.finite(index)?;
            }
        }
    }
    let vectors = if width > 1 { Some(arrays.read_vectors(&tree, width)?) } else { None };
    model.ensemble.trees.push(tree);
    Ok(vectors)
}

struct Arrays<'a> {
    tree: Field<'a>,
    lefts: Numbers<'a>,
    rights: Numbers<'a>,
    columns: Numbers<'a>,
    missing_left: Numbers<'a>,
    split_types: Numbers<'a>,
    conditions: Numbers<'a>,
    base_weights: Numbers<'a>,
    gains: Numbers<'a>,
    covers: Numbers<'a>,
}

impl<'a> Arrays<'a> {
    /// Checking the lengths shows `count` to be real before anything is allocated by it.
    fn find(tree: Field<'a>, count: usize, width: usize) -> Result<Self> {
        if count == 0 {
            return Err(tree.invalid("has a tree with no nodes"));
        }
        let integers = |key| tree.get(key)?.integers()?.of_length(count);
        let floats = |key, length| tree.get(key)?.floats()?.of_length(length);
        // Old files have no split types, and vector leaves no statistics before XGBoost 3.2.
        let or_zeros = |key| tree.optional(key).map_or(Ok(Numbers::ZEROS), |_| floats(key, count));
        Ok(Self {
            tree,
            lefts: integers("left_children")?,
            rights: integers("right_children")?,
            columns: integers("split_indices")?,
            missing_left: integers("default_left")?,
            split_types: or_zeros("split_type")?,
            conditions: floats("split_conditions", count)?,
            base_weights: floats("base_weights", count.saturating_mul(width))?,
            gains: or_zeros("loss_changes")?,
            covers: or_zeros("sum_hessian")?,
        })
    }

    /// Gives a split to each inner node that the root reaches, and checks that they form a tree.
    fn link(&self, tree: &mut Tree, columns: usize) -> Result<()> {
        let mut is_reached = memory::filled(false, tree.nodes.len())?;
        is_reached[0] = true;
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            if self.lefts.integer(node) == NO_CHILD {
                continue;
            }
            for children in [self.lefts, self.rights] {
                let child = children.index(node, is_reached.len())?;
                if std::mem::replace(&mut is_reached[child], true) {
                    return Err(children.invalid(node, "makes a cycle or shares a node"));
                }
                pending.push(child);
            }
            let threshold = self.conditions.float(node);
            let is_categorical = self.split_types.index(node, 2)? == 1;
            if threshold.is_nan() && !is_categorical {
                return Err(self.conditions.invalid(node, "is not a number"));
            }
            tree.nodes[node].split = Some(Split {
                column: self.columns.index(node, columns)? as u32,
                condition: match is_categorical {
                    true => Condition::Categories(Vec::new()),
                    false => Condition::Below(threshold),
                },
                missing_left: self.missing_left.integer(node) != 0,
                left: self.lefts.integer(node) as u32,
                right: self.rights.integer(node) as u32,
                gain: self.gains.float(node),
            });
        }
        Ok(())
    }

    /// Fills the sets that [`Self::link`] left empty.
    fn read_code_sets(&self, tree: &mut Tree) -> Result<()> {
        let first_unfilled = |tree: &Tree| {
            walk::splits(tree).find_map(|(node, split)| match &split.condition {
                Condition::Categories(codes) if codes.is_empty() => Some(node),
                _ => None,
            })
        };
        if first_unfilled(tree).is_none() {
            return Ok(());
        }
        let integers = |key| self.tree.get(key)?.integers();
        let (nodes, codes) = (integers("categories_nodes")?, integers("categories")?);
        let starts = integers("categories_segments")?.of_length(nodes.len())?;
        let sizes = integers("categories_sizes")?.of_length(nodes.len())?;
        let mut end = 0;
        for entry in 0..nodes.len() {
            let start = starts.index(entry, codes.len() + 1)?;
            // Sets that overlapped could take far more memory than the file.
            if start < end {
                return Err(starts.invalid(entry, "overlaps the set before"));
            }
            end = start + sizes.index(entry, codes.len() - start + 1)?;
            let node = nodes.index(entry, tree.nodes.len())?;
            if let Some(Split { condition: Condition::Categories(set), .. }) =
                &mut tree.nodes[node].split
            {
                for at in start..end {
                    let code = codes.index(at, CODE_LIMIT)? as u32;
                    if set.last().is_some_and(|&last| last >= code) {
                        return Err(codes.invalid(at, "is out of order"));
                    }
                    set.push(code);
                }
            }
        }
        match first_unfilled(tree) {
            Some(node) => Err(self.split_types.invalid(node, "has no categories")),
            None => Ok(()),
        }
    }

    /// From XGBoost 3.2 on, a leaf's right child is its row in `leaf_weights`. Before that, its
    /// values are its `base_weights`.
    fn read_vectors(&self, tree: &Tree, width: usize) -> Result<NodeVectors> {
        let leaf_weights = self.tree.optional("leaf_weights").map(Field::floats).transpose()?;
        let mut values = memory::filled(0.0, self.base_weights.len())?;
        for (node, _) in walk::preorder(tree) {
            if tree.nodes[node].split.is_none() {
                let (weights, row) = match leaf_weights {
                    Some(weights) => (weights, self.rights.index(node, weights.len() / width)?),
                    None => (self.base_weights, node),
                };
                for output in 0..width {
                    values[node * width + output] = weights.finite(row * width + output)?;
                }
            }
        }
        Ok(NodeVectors { values, base_weights: self.base_weights.to_finite()? })
    }
}
