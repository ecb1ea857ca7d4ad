//! LightGBM's models, from `save_model`'s text or `dump_model`'s JSON.

mod categories;
mod file;
mod json;
mod objective;
mod text;
mod thresholds;

use std::sync::Arc;

use self::file::{File, Missing, Rule, SourceSplit, SourceTree};
use super::forest::{Forest, Shape, Test};
use super::{checked_columns, checked_outputs, invalid, numbered_classes};
use crate::bail;
use crate::error::Result;
use crate::model::Model;
use crate::model::formats::{Library, Origin};
use crate::table::{Column, Foreign, Rounding, Schema};
use crate::tree::Condition;

pub fn read(text: &str, warnings: &mut Vec<String>) -> Result<Model> {
    let file = if text.starts_with('{') { json::read(text)? } else { text::read(text)? };
    let (outputs, trees) = (checked_outputs(file.outputs)?, file.trees.len());
    if !trees.is_multiple_of(outputs) {
        bail!(InvalidModel, "its {trees} trees are not whole rounds of {outputs}");
    }
    let schema = read_columns(&file, warnings)?;
    let (objective, steepness) = objective::read(&file)?;

    // A random forest's trees mean nothing apart, so they are one round, in order of output.
    let parallel_trees = if file.averages { (trees / outputs).max(1) } else { 1 };
    let mut order = Vec::from_iter(0..trees);
    order.sort_by_key(|tree| (tree / (outputs * parallel_trees), tree % outputs));
    let (mut forest, scale) = (Forest::default(), steepness / parallel_trees as f64);
    for index in order {
        add_tree(&mut forest, &file.trees[index], index % outputs, scale, &schema)
            .map_err(|fault| fault.within(&format!("in tree {index}")))?;
    }
    Ok(Model {
        schema,
        classes: numbered_classes(&objective, outputs),
        base_score: objective.base_scores(&vec![0.0; outputs]),
        objective,
        ensemble: forest.into_ensemble(outputs, parallel_trees),
        origin: Some(Origin { library: Library::LightGbm, objective: file.objective }),
        ..Model::default()
    })
}

fn read_columns(file: &File, warnings: &mut Vec<String>) -> Result<Schema> {
    let mut splits = vec![Vec::new(); checked_columns(file.features.len())?];
    for split in file.trees.iter().flat_map(|tree| &tree.splits) {
        let absent =
            || invalid(format!("a tree splits on feature {}, which it lacks", split.column));
        splits.get_mut(split.column).ok_or_else(absent)?.push(&split.rule);
    }
    let names = || file.features.iter().map(|feature| &feature.name).enumerate();
    let named = names().any(|(index, name)| *name != format!("Column_{index}"));
    let column = |(index, name): (usize, &String)| Column {
        name: if named { name.clone() } else { format!("f{index}") },
        ..Column::default()
    };
    let mut columns = Vec::from_iter(names().map(column));
    categories::assign(file, &splits, &mut columns, warnings);
    for (column, rules) in columns.iter_mut().zip(&splits) {
        if let Some(rounding) = thresholds::rounding(column, rules)? {
            column.offset = rounding.offset;
            column.foreign = Some(Arc::new(Foreign::Rounded(rounding)));
        }
    }
    Ok(Schema { columns, named, ..Schema::default() })
}

fn add_tree(
    forest: &mut Forest,
    tree: &SourceTree,
    output: usize,
    scale: f64,
    schema: &Schema,
) -> Result<()> {
    let mut is_reached = vec![false; tree.splits.len()];
    let root = if tree.splits.is_empty() { -1 } else { 0 };
    forest.add_tree(output, root, |node: i32| {
        let broken = || invalid("its nodes do not form a tree");
        let Ok(index) = usize::try_from(node) else {
            let leaf = tree.leaves.get(!node as usize).ok_or_else(broken)?;
            return Ok(Shape::Leaf { value: leaf.value * scale, cover: leaf.rows });
        };
        if std::mem::replace(is_reached.get_mut(index).ok_or_else(broken)?, true) {
            return Err(broken());
        }
        Ok(shape_of(&tree.splits[index], schema))
    })
}

fn shape_of(split: &SourceSplit, schema: &Schema) -> Shape<i32> {
    let &SourceSplit { column, gain, children: [first, second], .. } = split;
    let test = |condition, missing_left| Test { column, condition, missing_left, gain: Some(gain) };
    match split.rule {
        // Members go to LightGBM's first child and to XGBoost's second.
        Rule::OneOf(ref codes) => {
            let test = test(Condition::Categories(codes.clone()), true);
            Shape::Split { test, left: second, right: first }
        }
        Rule::AtMost { bound, missing, default_left } => {
            let Some(Foreign::Rounded(Rounding { bounds, thresholds, .. })) =
                schema.columns[column].foreign.as_deref()
            else {
                unreachable!("a column with a bound has a rounding");
            };
            let threshold = thresholds[bounds.partition_point(|&other| other < bound)];
            let missing_left = if missing == Missing::AsZero { 0.0 <= bound } else { default_left };
            let test = test(Condition::Below(threshold), missing_left);
            Shape::Split { test, left: first, right: second }
        }
    }
}
