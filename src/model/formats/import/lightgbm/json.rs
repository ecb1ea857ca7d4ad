//! The JSON that `dump_model` gives, whose trees are nested objects.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::file::{Feature, File, Leaf, Missing, Rule, SourceSplit, SourceTree, Values};
use super::file::{check_version, linear_trees};
use crate::bail;
use crate::error::Result;
use crate::model::formats::import::{invalid, parse_json};

/// What the JSON has in place of infinity.
const INFINITE: f64 = 1e300;

#[derive(Deserialize)]
struct Dump {
    version: String,
    objective: Option<String>,
    num_tree_per_iteration: usize,
    #[serde(default)]
    average_output: bool,
    feature_names: Vec<String>,
    #[serde(default)]
    feature_infos: FxHashMap<String, Info>,
    tree_info: Vec<Tree>,
    pandas_categorical: Option<Vec<Vec<Value>>>,
}

#[derive(Deserialize)]
struct Info {
    min_value: f64,
    max_value: f64,
    /// The codes of a categorical feature.
    values: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct Tree {
    tree_structure: Node,
}

/// A leaf or a split. The parser limits their nesting.
#[derive(Deserialize)]
struct Node {
    leaf_value: Option<f64>,
    #[serde(default)]
    leaf_count: f64,
    leaf_const: Option<IgnoredAny>,
    split_feature: Option<usize>,
    #[serde(default)]
    split_gain: f64,
    threshold: Option<Value>,
    default_left: Option<bool>,
    missing_type: Option<String>,
    left_child: Option<Box<Node>>,
    right_child: Option<Box<Node>>,
}

pub fn read(text: &str) -> Result<File> {
    let dump: Dump =
        parse_json(text).map_err(|fault| match fault.message.contains("recursion") {
            true => invalid("its trees are too deep for JSON. Use the text that save_model writes"),
            false => fault,
        })?;
    check_version(&dump.version)?;
    let feature = |name: String| {
        let values = match dump.feature_infos.get(&name) {
            None => Values::Unknown,
            Some(it) if it.values.is_empty() => {
                Values::Numbers { least: it.min_value, most: it.max_value }
            }
            Some(it) => Values::Codes { most: it.max_value },
        };
        Feature { name, values }
    };
    let tree = |(index, Tree { tree_structure })| {
        let mut tree = SourceTree::default();
        add(tree_structure, &mut tree).map_err(|it| it.within(&format!("in tree {index}")))?;
        Ok(tree)
    };
    Ok(File {
        objective: dump.objective.unwrap_or_else(|| "custom".into()),
        outputs: dump.num_tree_per_iteration,
        averages: dump.average_output,
        features: dump.feature_names.into_iter().map(feature).collect(),
        trees: dump.tree_info.into_iter().enumerate().map(tree).collect::<Result<_>>()?,
        pandas_categories: dump.pandas_categorical.unwrap_or_default(),
        parameters: Vec::new(),
    })
}

/// Adds a node and all below it, and returns it as its parent refers to it.
fn add(node: Node, tree: &mut SourceTree) -> Result<i32> {
    if node.leaf_const.is_some() {
        return Err(linear_trees());
    }
    if let Some(value) = node.leaf_value {
        tree.leaves.push(Leaf { value, rows: node.leaf_count });
        return Ok(-(tree.leaves.len() as i32));
    }
    let rule = rule_of(&node)?;
    let (Some(column), Some(left), Some(right)) =
        (node.split_feature, node.left_child, node.right_child)
    else {
        bail!(InvalidModel, "a split lacks its feature or a child");
    };
    let index = tree.splits.len();
    tree.splits.push(SourceSplit { column, rule, gain: node.split_gain as f32, children: [0; 2] });
    tree.splits[index].children = [add(*left, tree)?, add(*right, tree)?];
    Ok(index as i32)
}

fn rule_of(node: &Node) -> Result<Rule> {
    if let Some(Value::String(codes)) = &node.threshold {
        let codes = codes.split("||").map(|code| code.parse().ok()).collect::<Option<_>>();
        return Rule::one_of(codes.ok_or_else(|| invalid("a category's code is not a number"))?);
    }
    let missing = match node.missing_type.as_deref() {
        Some("None") => Missing::AsZero,
        Some("Zero") => Missing::WithZero,
        Some("NaN") => Missing::Apart,
        _ => bail!(InvalidModel, "a node has no leaf_value and no known missing_type"),
    };
    let Some((bound, default_left)) =
        node.threshold.as_ref().and_then(Value::as_f64).zip(node.default_left)
    else {
        bail!(InvalidModel, "a split lacks its threshold or default_left");
    };
    let bound = if bound.abs() >= INFINITE { f64::INFINITY.copysign(bound) } else { bound };
    Rule::at_most(bound, missing, default_left)
}
