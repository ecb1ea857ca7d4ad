//! CatBoost's models, from `save_model(name, format="json")`.

mod columns;
mod file;
mod objective;
mod statistics;

use self::columns::Columns;
use self::file::{File, Node, Numbers, SymmetricTree};
use super::forest::{Forest, Shape};
use super::{checked_outputs, invalid, parse_json};
use crate::bail;
use crate::error::Result;
use crate::model::Model;

pub fn read(text: &str) -> Result<Model> {
    let file: File = parse_json(text)?;
    let trees = match (&file.oblivious_trees, &file.trees) {
        (Some(trees), None) => Vec::from_iter(trees.iter().map(SourceTree::Symmetric)),
        (None, Some(trees)) => Vec::from_iter(trees.iter().map(SourceTree::Nested)),
        _ => bail!(InvalidModel, "it must have either oblivious_trees or trees"),
    };
    let (scale, biases) = match &file.scale_and_bias {
        Some((scale, biases)) => (*scale, biases.as_ref().map_or(&[][..], Numbers::as_slice)),
        None => (1.0, &[][..]),
    };
    let outputs = checked_outputs(trees.first().map_or(biases.len(), SourceTree::outputs))?;
    if biases.len() > 1 && biases.len() != outputs {
        bail!(InvalidModel, "it has {} biases for {outputs} outputs", biases.len());
    }
    let mut model = objective::read(&file.model_info, outputs)?;
    let columns = Columns::read(&file, &model.schema, text.len())?;

    // XGBoost stores an intercept as a prediction. What that loses goes into the first leaves.
    let mut remainders = Vec::new();
    for &bias in biases.iter().chain(biases.is_empty().then_some(&0.0)).cycle().take(outputs) {
        let objective = &model.objective;
        let score = objective.base_scores(&[bias as f32])[0];
        if !objective.base_margin(score).is_finite() {
            bail!(InvalidModel, "its bias of {bias} does not suit the objective");
        }
        model.base_score.push(score);
        remainders.push(bias - f64::from(objective.base_margin(score)));
    }
    let mut forest = Forest::default();
    for (index, tree) in trees.iter().enumerate() {
        for (output, remainder) in remainders.iter_mut().enumerate() {
            let leaves = Leaves { output, outputs, scale, shift: std::mem::take(remainder) };
            tree.add_to(&mut forest, &columns, &leaves)
                .map_err(|fault| fault.within(&format!("in tree {index}")))?;
        }
    }
    model.ensemble = forest.into_ensemble(outputs, 1);
    (model.schema, model.preparation) = columns.into_schema();
    Ok(model)
}

/// It adds to every output, and becomes one tree for each.
enum SourceTree<'a> {
    Symmetric(&'a SymmetricTree),
    Nested(&'a Node),
}

/// How a leaf's values give that of one output.
struct Leaves {
    output: usize,
    outputs: usize,
    scale: f64,
    shift: f64,
}

impl Leaves {
    fn shape<Place>(&self, values: &[f64], cover: f64) -> Result<Shape<Place>> {
        if values.len() != self.outputs {
            bail!(InvalidModel, "a leaf has {} values for {} outputs", values.len(), self.outputs);
        }
        Ok(Shape::Leaf { value: values[self.output] * self.scale + self.shift, cover })
    }
}

impl SourceTree<'_> {
    fn outputs(&self) -> usize {
        match *self {
            Self::Symmetric(tree) => tree.leaf_values.len() / leaf_count(tree),
            Self::Nested(root) => std::iter::successors(Some(root), |node| node.left.as_deref())
                .find_map(|node| node.value.as_ref())
                .map_or(0, |value| value.as_slice().len()),
        }
    }

    fn add_to(&self, forest: &mut Forest, columns: &Columns, leaves: &Leaves) -> Result<()> {
        match *self {
            Self::Symmetric(tree) => add_symmetric(tree, forest, columns, leaves),
            Self::Nested(root) => forest.add_tree(leaves.output, root, |node| match node {
                Node { value: Some(value), weight, .. } => leaves.shape(value.as_slice(), *weight),
                Node { split: Some(split), left: Some(left), right: Some(right), .. } => {
                    Ok(Shape::Split { test: columns.test(split)?, left: &**left, right: &**right })
                }
                _ => Err(invalid("a node is neither a leaf nor a whole split")),
            }),
        }
    }
}

fn leaf_count(tree: &SymmetricTree) -> usize {
    2usize.saturating_pow(tree.splits.len() as u32)
}

/// The last split is the root, as it is for CatBoost's SHAP values.
fn add_symmetric(
    tree: &SymmetricTree,
    forest: &mut Forest,
    columns: &Columns,
    leaves: &Leaves,
) -> Result<()> {
    let (count, outputs, depth) = (leaf_count(tree), leaves.outputs, tree.splits.len());
    if count.checked_mul(outputs) != Some(tree.leaf_values.len())
        || ![0, count].contains(&tree.leaf_weights.len())
    {
        bail!(InvalidModel, "its leaves do not go with its {depth} splits");
    }
    // A node is its first leaf, and the number of splits that are still to come.
    forest.add_tree(leaves.output, (0, depth), |(first, splits): (usize, usize)| {
        let Some(next) = splits.checked_sub(1) else {
            let weight = tree.leaf_weights.get(first).copied().unwrap_or_default();
            return leaves.shape(&tree.leaf_values[first * outputs..][..outputs], weight);
        };
        let test = columns.test(&tree.splits[next])?;
        Ok(Shape::Split { test, left: (first, next), right: (first | 1 << next, next) })
    })
}
