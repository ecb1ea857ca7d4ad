//! A model and its trees as plain data, which is how JavaScript and ONNX metadata come to know them.

use serde::{Serialize, Serializer};

use super::formats::Origin;
use super::formats::document::json;
use super::{Booster, Model, Output, walk};
use crate::table::{Class, ColumnType, Rows, Schema};
use crate::tree::Condition;

/// `Description` in `js/api/model/description.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description<'a> {
    features: Vec<Feature<'a>>,
    derives_columns: bool,
    classes: &'a [Class],
    positive_class: Option<&'a Class>,
    label_names: &'a [String],
    margin_names: &'a [String],
    objective: &'static str,
    origin: Option<&'a Origin>,
    params: String,
    outputs: usize,
    rounds: usize,
    tree_count: usize,
    threshold: Option<f64>,
    probability_names: Vec<Class>,
    averaged_output: Output,
    report: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Feature<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    kind: ColumnType,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    categories: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hashed: bool,
}

/// `FlatTree` in `js/api/model/trees.ts`. Nodes are a list, since a file decides their depth.
#[derive(Serialize)]
pub struct FlatTree<'a> {
    round: usize,
    /// `None` for vector leaves.
    output: Option<u32>,
    weight: Decimal,
    /// One for each output.
    intercepts: Vec<f32>,
    nodes: Vec<FlatNode<'a>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum FlatNode<'a> {
    Leaf {
        id: usize,
        cover: Decimal,
        value: OneOrMany<Vec<Decimal>>,
    },
    Split {
        id: usize,
        cover: Decimal,
        gain: Decimal,
        column: u32,
        missing_left: bool,
        left: u32,
        right: u32,
        /// A threshold, or category codes.
        condition: OneOrMany<&'a [u32]>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum OneOrMany<T> {
    One(Decimal),
    Many(T),
}

/// An f32 as the shortest decimal that rounds to it: 0.1, and not 0.10000000149.
struct Decimal(f32);

impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let value = if self.0.is_nan() { 0.0 } else { self.0 };
        out.serialize_f64(ryu::Buffer::new().format(value).parse().unwrap_or(value.into()))
    }
}

pub fn features_of(schema: &Schema) -> Vec<Feature<'_>> {
    let features = schema.columns.iter().map(|column| Feature {
        name: &column.name,
        kind: column.kind,
        categories: &column.categories,
        offset: Some(column.offset).filter(|&offset| offset != 0.0),
        hashed: column.hashes().is_some(),
    });
    features.collect()
}

impl Model {
    pub fn description(&self) -> Description<'_> {
        Description {
            features: features_of(self.input()),
            derives_columns: self.preparation.is_some(),
            classes: &self.classes,
            positive_class: self.positive_class(),
            label_names: &self.schema.label_names,
            margin_names: &self.schema.roles.base_margins,
            objective: self.objective.name(),
            origin: self.origin.as_ref(),
            params: json::to_string(&self.params),
            outputs: self.outputs(),
            rounds: self.rounds(),
            tree_count: self.ensemble.trees.len(),
            threshold: self.decision_threshold(),
            probability_names: self.probability_names(),
            averaged_output: self.averaged_output(),
            report: self.report.as_deref(),
        }
    }

    /// The features' names in the model's file, and then those of any start's margins.
    pub fn prepared_names(&self) -> Vec<String> {
        let names = self.schema.columns.iter().map(|column| column.prepared_name().into());
        names.chain(self.preparation.iter().flat_map(|it| it.start_names())).collect()
    }

    /// A row's value under one of the [`Self::prepared_names`].
    pub fn prepared_value(&self, rows: &Rows, row: usize, column: usize) -> f32 {
        match column.checked_sub(rows.features.columns) {
            None => rows.features.get(row, column),
            Some(output) => {
                *rows.targets.base_margins.get(row * self.outputs() + output).unwrap_or(&f32::NAN)
            }
        }
    }

    pub fn flat_tree(&self, index: usize) -> FlatTree<'_> {
        let ensemble = &self.ensemble;
        let has_vectors = matches!(self.booster, Booster::VectorLeaves(_));
        let nodes = walk::preorder(&ensemble.trees[index]);
        FlatTree {
            round: ensemble.round_ends.partition_point(|&end| end as usize <= index),
            output: (!has_vectors).then_some(ensemble.tree_outputs[index]),
            weight: Decimal(ensemble.tree_weight(index)),
            intercepts: self.base_margins(),
            nodes: nodes.map(|(id, _)| self.flat_node(index, id)).collect(),
        }
    }

    fn flat_node(&self, tree: usize, id: usize) -> FlatNode<'_> {
        let node = &self.ensemble.trees[tree].nodes[id];
        let cover = Decimal(node.cover);
        let Some(split) = &node.split else {
            let value = match &self.booster {
                Booster::VectorLeaves(vectors) => {
                    let values = &vectors[tree].values[id * self.outputs()..][..self.outputs()];
                    OneOrMany::Many(values.iter().copied().map(Decimal).collect())
                }
                _ => OneOrMany::One(Decimal(node.value)),
            };
            return FlatNode::Leaf { id, cover, value };
        };
        FlatNode::Split {
            id,
            cover,
            gain: Decimal(split.gain),
            column: split.column,
            missing_left: split.missing_left,
            left: split.left,
            right: split.right,
            condition: match &split.condition {
                Condition::Below(threshold) => OneOrMany::One(Decimal(*threshold)),
                Condition::Categories(codes) => OneOrMany::Many(codes),
            },
        }
    }
}
