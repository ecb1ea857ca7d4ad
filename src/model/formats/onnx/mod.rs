//! Export to ONNX: a tree operator gives the margins, and standard operators transform them.
//!
//! The tree operators' own `post_transform` is not used, since onnxruntime ignores it at times.

mod operators;
mod proto;
mod trees;

use prost::Message;

use self::operators::{ENSEMBLE, ML, Operator, REGRESSOR, STANDARD};
use self::proto::{Attribute, Tensor, ValueInfo};
use super::document::json;
use crate::error::Result;
use crate::model::describe::features_of;
use crate::model::registry::Registry;
use crate::model::{Booster, Model};
use crate::objective::{ForeignLink, LEAST_GAP, Link, ObjectiveSpec, ascending_places};
use crate::prepare::Start;
use crate::{bail, error};

const INPUT: &str = "input";
const BASE_MARGIN: &str = "base_margin";
const MARGIN: &str = "margin";
const PREDICTION: &str = "prediction";

/// `opset` is that of `ai.onnx.ml`.
pub fn export(model: &Model, opset: u32) -> Result<Vec<u8>> {
    // The standard opset and the file version of an ONNX release that had it.
    let (standard_opset, ir_version) = match opset {
        1 => (11, 6),
        3 => (16, 8),
        5 => (21, 10),
        _ => bail!(InvalidOption, "opset is {opset}, but must be 1, 3 or 5."),
    };
    let mut builder = Builder {
        registry: operators::registry(),
        opsets: [(STANDARD, standard_opset), (ML, opset)],
        graph: proto::Graph { name: "wasmboost".into(), ..Default::default() },
    };
    let rows = builder.add_missing_marker(model)?;
    match &model.booster {
        Booster::Linear { weights, .. } => builder.add_linear(model, weights, rows)?,
        _ => builder.add_trees(model, rows)?,
    }
    let link = model.objective.link();
    match &model.objective {
        ObjectiveSpec::Quantile { alphas }
            if alphas.len() > 1 && alphas.len() == model.outputs() =>
        {
            builder.add_quantile_sort(alphas)?;
        }
        _ => builder.add_link(link, model.outputs())?,
    }

    let Builder { mut graph, opsets, .. } = builder;
    graph.input = vec![ValueInfo::rows_of(INPUT, model.schema.columns.len())];
    if takes_base_margin(model) {
        graph.input.push(ValueInfo::rows_of(BASE_MARGIN, model.outputs()));
    }
    graph.output = vec![
        ValueInfo::rows_of(PREDICTION, if link == Link::ArgMax { 1 } else { model.outputs() }),
        ValueInfo::rows_of(MARGIN, model.outputs()),
    ];
    let import = |(domain, version): (&str, u32)| proto::OperatorSet {
        domain: domain.into(),
        version: version.into(),
    };
    let file = proto::Model {
        ir_version,
        producer_name: "wasmboost".into(),
        graph,
        opset_import: opsets.map(import).into(),
        metadata_props: metadata(model),
    };
    Ok(file.encode_to_vec())
}

/// A model that was trained on base margins needs them in place of its intercepts.
fn takes_base_margin(model: &Model) -> bool {
    !model.schema.roles.base_margins.is_empty()
}

fn start_of(model: &Model) -> Option<&Start> {
    model.preparation.as_ref()?.start.as_ref()
}

fn metadata(model: &Model) -> Vec<proto::Entry> {
    let entries = [
        ("features", json::to_string(&features_of(&model.schema))),
        ("classes", json::to_string(&model.classes)),
        ("objective", model.objective.name().into()),
    ];
    entries.map(|(key, value)| proto::Entry { key: key.into(), value }).into()
}

struct Builder {
    registry: Registry<Operator>,
    opsets: [(&'static str, u32); 2],
    graph: proto::Graph,
}

impl Builder {
    /// The operator of that name at our opsets, and its domain.
    fn operator(&self, name: &str) -> Option<(&Operator, &'static str)> {
        self.opsets
            .iter()
            .find_map(|&(domain, opset)| Some((self.registry.find(domain, name, opset)?, domain)))
    }

    fn add(
        &mut self,
        name: &str,
        inputs: &[&str],
        output: &str,
        with: Vec<Attribute>,
    ) -> Result<()> {
        let (operator, domain) = (self.operator(name))
            .ok_or_else(|| error!(Unsupported, "ONNX has no {name} at this opset."))?;
        let node = proto::Node {
            input: inputs.iter().map(|&input| input.into()).collect(),
            output: vec![output.into()],
            op_type: name.into(),
            attribute: with,
            domain: domain.into(),
        };
        operator.check(&node)?;
        self.graph.node.push(node);
        Ok(())
    }

    fn add_constant(&mut self, name: &str, tensor: Tensor) {
        self.graph.initializer.push(Tensor { name: name.into(), ..tensor });
    }

    /// Turns the number that stood for "missing" in training into NaN. Returns the rows' name.
    fn add_missing_marker(&mut self, model: &Model) -> Result<&'static str> {
        let markers = model.schema.columns.iter().map(|column| match model.schema.missing {
            _ if column.zero_is_missing() && column.offset == 0.0 => 0.0,
            // A code is not the caller's own number, so it is never the marker.
            Some(marker) if column.categories.is_empty() => marker,
            _ => f32::NAN,
        });
        if markers.clone().all(f32::is_nan) {
            return Ok(INPUT);
        }
        self.add_constant("markers", Tensor::floats(markers.collect()));
        self.add_constant("nan", Tensor::floats(vec![f32::NAN]));
        self.add("Equal", &[INPUT, "markers"], "is_marked", vec![])?;
        self.add("Where", &["is_marked", "nan", INPUT], "rows", vec![])?;
        Ok("rows")
    }

    fn add_trees(&mut self, model: &Model, mut rows: &str) -> Result<()> {
        let (name, mut attributes) = if self.operator(REGRESSOR).is_some() {
            (REGRESSOR, trees::regressor_attributes(model))
        } else {
            let shifts = trees::code_shifts(model);
            let attributes = trees::ensemble_attributes(model, &shifts);
            if shifts.contains(&1.0) {
                self.add_constant("shifts", Tensor::floats(shifts));
                self.add("Add", &[rows, "shifts"], "shifted", vec![])?;
                rows = "shifted";
            }
            (ENSEMBLE, attributes)
        };
        let adds_intercepts = self.operator(name).is_some_and(|(it, _)| it.allows("base_values"));
        if adds_intercepts && !takes_base_margin(model) && start_of(model).is_none() {
            attributes.push(Attribute::floats("base_values", model.base_margins()));
            return self.add(name, &[rows], MARGIN, attributes);
        }
        self.add(name, &[rows], "sum", attributes)?;
        self.add_intercepts(model)
    }

    fn add_linear(&mut self, model: &Model, weights: &[f32], rows: &str) -> Result<()> {
        let (columns, outputs) = (model.schema.columns.len(), model.outputs());
        let (weights, biases) = weights.split_at(columns * outputs);
        let dims = vec![columns as i64, outputs as i64];
        self.add_constant("weights", Tensor { dims, ..Tensor::floats(weights.to_vec()) });
        self.add_constant("nothing", Tensor::floats(vec![0.0]));
        self.add("IsNaN", &[rows], "is_missing", vec![])?;
        self.add("Where", &["is_missing", "nothing", rows], "present", vec![])?;
        self.add("MatMul", &["present", "weights"], "product", vec![])?;
        self.add_constant("biases", Tensor::floats(biases.to_vec()));
        self.add("Add", &["product", "biases"], "sum", vec![])?;
        self.add_intercepts(model)
    }

    fn add_intercepts(&mut self, model: &Model) -> Result<()> {
        let sum = start_of(model).map_or(Ok("sum"), |start| self.add_start(model, start.scale))?;
        if takes_base_margin(model) {
            return self.add("Add", &[sum, BASE_MARGIN], MARGIN, vec![]);
        }
        let intercepts = start_of(model).map_or(model.base_margins(), |it| it.intercepts.clone());
        self.add_constant("intercepts", Tensor::floats(intercepts));
        self.add("Add", &[sum, "intercepts"], MARGIN, vec![])
    }

    /// Adds the last columns, which are the linear scores, to the sum. Returns the result's name.
    fn add_start(&mut self, model: &Model, scale: f32) -> Result<&'static str> {
        let (columns, outputs) = (model.schema.columns.len() as i64, model.outputs() as i64);
        self.add_constant("last", Tensor::integers((columns - outputs..columns).collect()));
        self.add_constant("scale", Tensor::floats(vec![scale]));
        self.add("Gather", &[INPUT, "last"], "scores", vec![Attribute::int("axis", 1)])?;
        self.add("Mul", &["scores", "scale"], "start", vec![])?;
        self.add("Add", &["sum", "start"], "started", vec![])?;
        Ok("started")
    }

    /// Gives the k-th smallest margin to the k-th smallest alpha, so that quantiles never cross.
    fn add_quantile_sort(&mut self, alphas: &[f32]) -> Result<()> {
        let order = ascending_places(alphas);
        let mut ranks = vec![0; alphas.len()];
        order.into_iter().zip(0..).for_each(|(output, rank)| ranks[output] = rank);
        self.add_constant("count", Tensor::integers(vec![alphas.len() as i64]));
        self.add_constant("ranks", Tensor::integers(ranks));
        let along_row = Attribute::int("axis", 1);
        let ascending = vec![along_row.clone(), Attribute::int("largest", 0)];
        self.add("TopK", &[MARGIN, "count"], "sorted", ascending)?;
        // TopK must name its second output, the indices, though nothing reads them.
        self.graph.node.last_mut().expect("one was just added").output.push("order".into());
        self.add("Gather", &["sorted", "ranks"], PREDICTION, vec![along_row])
    }

    /// Turns all margins but the first into gaps, and takes their running sum.
    fn add_gaps(&mut self, outputs: usize) -> Result<()> {
        let is_first = (0..outputs).map(|output| f32::from(output == 0));
        self.add_constant("first", Tensor::floats(is_first.collect()));
        self.add_constant("zero", Tensor::floats(vec![0.0]));
        self.add_constant("least_gap", Tensor::floats(vec![LEAST_GAP]));
        self.add_constant("row_axis", Tensor { dims: Vec::new(), ..Tensor::integers(vec![1]) });
        self.add("Greater", &["first", "zero"], "is_first", vec![])?;
        self.add("Softplus", &[MARGIN], "softened", vec![])?;
        self.add("Add", &["softened", "least_gap"], "gaps", vec![])?;
        self.add("Where", &["is_first", MARGIN, "gaps"], "steps", vec![])?;
        self.add("CumSum", &["steps", "row_axis"], PREDICTION, vec![])
    }

    fn add_variance(&mut self, outputs: usize) -> Result<()> {
        self.add_constant("places", Tensor::integers((1..=outputs as i64).collect()));
        self.add_constant("count", Tensor::integers(vec![outputs as i64]));
        self.add("Equal", &["places", "count"], "is_last", vec![])?;
        self.add("Add", &[MARGIN, MARGIN], "twice", vec![])?;
        self.add("Exp", &["twice"], "variance", vec![])?;
        self.add("Where", &["is_last", "variance", MARGIN], PREDICTION, vec![])
    }

    fn add_link(&mut self, link: Link, outputs: usize) -> Result<()> {
        let along_row = || vec![Attribute::int("axis", 1)];
        match link {
            Link::Identity => return self.add("Identity", &[MARGIN], PREDICTION, vec![]),
            Link::Sigmoid | Link::Foreign(ForeignLink::OneVsAll) => {
                return self.add("Sigmoid", &[MARGIN], PREDICTION, vec![]);
            }
            Link::Exp => return self.add("Exp", &[MARGIN], PREDICTION, vec![]),
            Link::Softmax => return self.add("Softmax", &[MARGIN], PREDICTION, along_row()),
            Link::Gaps => return self.add_gaps(outputs),
            Link::Foreign(ForeignLink::Softplus) => {
                return self.add("Softplus", &[MARGIN], PREDICTION, vec![]);
            }
            Link::Foreign(ForeignLink::SignedSquare) => {
                self.add("Abs", &[MARGIN], "size", vec![])?;
                return self.add("Mul", &[MARGIN, "size"], PREDICTION, vec![]);
            }
            Link::Foreign(ForeignLink::MeanAndVariance) => return self.add_variance(outputs),
            Link::ArgMax => self.add("ArgMax", &[MARGIN], "class", along_row())?,
            Link::Step => {
                self.add_constant("zero", Tensor::floats(vec![0.0]));
                self.add("Greater", &[MARGIN, "zero"], "class", vec![])?;
            }
        }
        self.add("Cast", &["class"], PREDICTION, vec![Attribute::int("to", proto::FLOAT.into())])
    }
}
