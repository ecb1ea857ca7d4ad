//! A model and its trees as JSON, which is how JavaScript and ONNX metadata come to know them.

use super::formats::document::{Object, Value, json};
use super::formats::xgboost::{write_classes, write_column};
use super::scorer::probability_link;
use super::{Booster, Model, walk};
use crate::tree::Condition;

impl Model {
    /// `Description` in `js/api/model/model.ts`.
    pub fn describe(&self, warnings: &[String]) -> String {
        let description = Object::default()
            .put("features", features(self))
            .put("classes", write_classes(self))
            .put("labelNames", Value::texts(&self.schema.label_names))
            .put("marginNames", Value::texts(&self.schema.roles.base_margins))
            .put("objective", Value::text(self.objective.name()))
            .put("outputs", Value::count(self.outputs()))
            .put("rounds", Value::count(self.rounds()))
            .put("treeCount", Value::count(self.ensemble.trees.len()))
            .put("hasProbabilities", Value::Boolean(probability_link(&self.objective).is_some()))
            .put("warnings", Value::texts(warnings))
            .done();
        json::to_string(&description)
    }

    /// `FlatTree` in `js/api/model/trees.ts`. Nodes are a list, since a file decides their depth.
    pub fn describe_tree(&self, index: usize) -> String {
        let ensemble = &self.ensemble;
        let mut nodes = Vec::new();
        for (id, _) in walk::preorder(&ensemble.trees[index]) {
            nodes.push(self.describe_node(index, id));
        }
        let output = match self.booster {
            Booster::VectorLeaves(_) => Value::Null,
            _ => Value::count(ensemble.tree_outputs[index] as usize),
        };
        let round = ensemble.round_ends.partition_point(|&end| end as usize <= index);
        let description = Object::default()
            .put("round", Value::count(round))
            .put("output", output)
            .put("weight", Value::Float(ensemble.tree_weight(index)))
            .put("nodes", Value::List(nodes))
            .done();
        json::to_string(&description)
    }

    fn describe_node(&self, tree: usize, id: usize) -> Value<'static> {
        // Strict JSON has no NaN.
        let statistic = |value: f32| Value::Float(if value.is_nan() { 0.0 } else { value });
        let node = &self.ensemble.trees[tree].nodes[id];
        let mut object = Object::default();
        object.put("id", Value::count(id)).put("cover", statistic(node.cover));
        match (&node.split, &self.booster) {
            (None, Booster::VectorLeaves(vectors)) => {
                let values = &vectors[tree].values[id * self.outputs()..][..self.outputs()];
                object.put("value", Value::float_list(values))
            }
            (None, _) => object.put("value", Value::Float(node.value)),
            (Some(split), _) => {
                let condition = match &split.condition {
                    Condition::Below(threshold) => Value::Float(*threshold),
                    Condition::Categories(codes) => Value::counts(codes),
                };
                object
                    .put("gain", statistic(split.gain))
                    .put("column", Value::count(split.column as usize))
                    .put("missingLeft", Value::Boolean(split.missing_left))
                    .put("left", Value::count(split.left as usize))
                    .put("right", Value::count(split.right as usize))
                    .put("condition", condition)
            }
        }
        .done()
    }
}

pub(super) fn features(model: &Model) -> Value<'_> {
    let columns = &model.schema.columns;
    Value::list(columns.len(), &|at| {
        write_column(&columns[at], "name", Value::text(&*columns[at].name))
    })
}
