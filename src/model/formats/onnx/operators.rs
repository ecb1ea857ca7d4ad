//! The signatures of the operators that an export uses, by domain and opset.

use super::proto::AttributeType::{self, Floats, Int, Ints, String, Strings, Tensor};
use super::proto::Node;
use crate::bail;
use crate::error::Result;
use crate::model::registry::{Change, Registry};

pub const STANDARD: &str = "";
pub const ML: &str = "ai.onnx.ml";
pub const REGRESSOR: &str = "TreeEnsembleRegressor";
pub const ENSEMBLE: &str = "TreeEnsemble";

type Attributes = &'static [(&'static str, AttributeType)];

#[derive(Clone, Debug)]
pub struct Operator {
    inputs: usize,
    required: Attributes,
    optional: Vec<(&'static str, AttributeType)>,
}

const REGRESSOR_1: Attributes = &[
    ("aggregate_function", String),
    ("base_values", Floats),
    ("n_targets", Int),
    ("nodes_falsenodeids", Ints),
    ("nodes_featureids", Ints),
    ("nodes_hitrates", Floats),
    ("nodes_missing_value_tracks_true", Ints),
    ("nodes_modes", Strings),
    ("nodes_nodeids", Ints),
    ("nodes_treeids", Ints),
    ("nodes_truenodeids", Ints),
    ("nodes_values", Floats),
    ("post_transform", String),
    ("target_ids", Ints),
    ("target_nodeids", Ints),
    ("target_treeids", Ints),
    ("target_weights", Floats),
];
const REGRESSOR_3_ADDS: Attributes = &[
    ("base_values_as_tensor", Tensor),
    ("nodes_hitrates_as_tensor", Tensor),
    ("nodes_values_as_tensor", Tensor),
    ("target_weights_as_tensor", Tensor),
];
const ENSEMBLE_5_REQUIRES: Attributes = &[
    ("leaf_targetids", Ints),
    ("leaf_weights", Tensor),
    ("nodes_falseleafs", Ints),
    ("nodes_falsenodeids", Ints),
    ("nodes_featureids", Ints),
    ("nodes_modes", Tensor),
    ("nodes_splits", Tensor),
    ("nodes_trueleafs", Ints),
    ("nodes_truenodeids", Ints),
    ("tree_roots", Ints),
];
const ENSEMBLE_5_ALLOWS: Attributes = &[
    ("aggregate_function", Int),
    ("membership_values", Tensor),
    ("n_targets", Int),
    ("nodes_hitrates", Tensor),
    ("nodes_missing_value_tracks_true", Ints),
    ("post_transform", Int),
];

/// A standard operator is listed from the opset where its inputs or attributes last changed.
pub fn registry() -> Registry<Operator> {
    let define = |name, since, inputs, required, optional: &[_]| {
        Change::define(name, since, Operator { inputs, required, optional: optional.to_vec() })
    };
    let standard = vec![
        define("Abs", 6, 1, &[], &[]),
        define("Add", 7, 2, &[], &[]),
        define("ArgMax", 1, 1, &[], &[("axis", Int), ("keepdims", Int)]),
        define(
            "ArgMax",
            12,
            1,
            &[],
            &[("axis", Int), ("keepdims", Int), ("select_last_index", Int)],
        ),
        define("Cast", 6, 1, &[("to", Int)], &[]),
        define("Cast", 19, 1, &[("to", Int)], &[("saturate", Int)]),
        define("CumSum", 11, 2, &[], &[]),
        define("Equal", 11, 2, &[], &[]),
        define("Exp", 6, 1, &[], &[]),
        define("Gather", 1, 2, &[], &[("axis", Int)]),
        define("Greater", 7, 2, &[], &[]),
        define("Identity", 1, 1, &[], &[]),
        define("IsNaN", 9, 1, &[], &[]),
        define("MatMul", 1, 2, &[], &[]),
        define("Mul", 7, 2, &[], &[]),
        define("Sigmoid", 6, 1, &[], &[]),
        define("Softmax", 1, 1, &[], &[("axis", Int)]),
        define("Softplus", 1, 1, &[], &[]),
        define("TopK", 11, 2, &[], &[("axis", Int), ("largest", Int), ("sorted", Int)]),
        define("Where", 9, 3, &[], &[]),
    ];
    let ml = vec![
        define(REGRESSOR, 1, 1, &[], REGRESSOR_1),
        define(REGRESSOR, 3, 1, &[], &[REGRESSOR_1, REGRESSOR_3_ADDS].concat()),
        Change::remove(REGRESSOR, 5),
        define(ENSEMBLE, 5, 1, ENSEMBLE_5_REQUIRES, ENSEMBLE_5_ALLOWS),
    ];
    Registry::default().with_built_in(STANDARD, 21, standard).with_built_in(ML, 5, ml)
}

impl Operator {
    pub fn allows(&self, name: &str) -> bool {
        self.attribute_type(name).is_some()
    }

    fn attribute_type(&self, name: &str) -> Option<AttributeType> {
        let mut attributes = self.required.iter().chain(&self.optional);
        attributes.find(|(known, _)| *known == name).map(|&(_, kind)| kind)
    }

    pub fn check(&self, node: &Node) -> Result<()> {
        let operator = &node.op_type;
        if node.input.len() != self.inputs {
            bail!(Unsupported, "ONNX's {operator} takes {} inputs.", self.inputs);
        }
        for attribute in &node.attribute {
            let name = &attribute.name;
            if self.attribute_type(name).map(|kind| kind as i32) != Some(attribute.r#type) {
                bail!(Unsupported, "ONNX's {operator} has no {name} of that type at this opset.");
            }
        }
        for (name, _) in self.required {
            if !node.attribute.iter().any(|attribute| attribute.name == *name) {
                bail!(Unsupported, "ONNX's {operator} needs {name}.");
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::proto::{self, Attribute};
    use super::*;

    #[test]
    fn each_opset_has_its_tree_operator() {
        let opsets = |name| [1, 3, 5].map(|opset| registry().find(ML, name, opset).is_some());
        assert_eq!(opsets(REGRESSOR), [true, true, false]);
        assert_eq!(opsets(ENSEMBLE), [false, false, true]);
    }

    #[test]
    fn a_node_that_breaks_its_schema_is_refused() {
        let registry = registry();
        let passes = |name, opset, inputs, attribute: &[Attribute]| {
            let (input, attribute) = (vec!["x".into(); inputs], attribute.to_vec());
            let node = Node { input, attribute, ..Node::default() };
            registry.find(ML, name, opset).unwrap().check(&node).is_ok()
        };
        let newer = [Attribute::tensor("base_values_as_tensor", proto::Tensor::floats(vec![0.0]))];
        assert!(passes(REGRESSOR, 3, 1, &newer));
        assert!(!passes(REGRESSOR, 1, 1, &newer));
        assert!(!passes(REGRESSOR, 3, 2, &newer));
        assert!(!passes(REGRESSOR, 3, 1, &[Attribute::int("base_values", 0)]));
        assert!(!passes(ENSEMBLE, 5, 1, &[]));
    }
}
