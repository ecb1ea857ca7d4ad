//! Refuses labels whose differences would be lost in f32, which labels and predictions both are.

use crate::boost::Training;
use crate::error;
use crate::error::Result;
use crate::objective::ObjectiveSpec;
use crate::setting::Setting;
use crate::table::{LabelType, Schema, Targets};

/// Below this, it is the `eta` that keeps a model from learning, and not the labels.
const LEAST_ETA: f64 = 0.01;

/// `usual_eta` holds unless the parameters give one.
pub(super) fn check_labels(training: &Training, usual_eta: f64) -> Result<()> {
    let (schema, targets) = (training.data.schema(), training.data.targets());
    if schema.label_type != LabelType::Number || training.custom_objective.is_some() {
        return Ok(());
    }
    let given_eta = training.params.spelled().into_iter().find(|(name, _)| *name == "eta");
    let eta = given_eta.and_then(|(_, eta)| eta.parse().ok()).unwrap_or(usual_eta);
    let default = training.model.as_ref().map(|it| it.objective.clone()).unwrap_or_default();
    match training.params.objective(&default) {
        ObjectiveSpec::Rank(_) | ObjectiveSpec::Cox => Ok(()),
        objective if objective.is_classifier() => check_classes(schema),
        _ => (0..targets.label_count()).try_for_each(|it| check_spread(schema, targets, it, eta)),
    }
}

/// Pairs of different labels that are one f32.
fn merged(schema: &Schema) -> impl Iterator<Item = &[f64]> {
    schema.exact_labels.windows(2).filter(|pair| pair[0] as f32 == pair[1] as f32)
}

fn check_classes(schema: &Schema) -> Result<()> {
    let Some(&[one, other]) = merged(schema).find(|pair| pair.iter().all(|it| it.fract() == 0.0))
    else {
        return Ok(());
    };
    let types = Setting::Types;
    Err(error!(InvalidData, "The classes {one} and {other} are one value as 32-bit floats.")
        .advising(types, format_args!("Give the label column the type 'category' in {types}.")))
}

/// A leaf of under half a step from one f32 to the next leaves a margin as it is, so no error below
/// `step / (2 * eta)` is ever reduced. That must not be half of the labels' deviation.
fn check_spread(schema: &Schema, targets: &Targets, output: usize, eta: f64) -> Result<()> {
    let labels = targets.labels[output..].iter().step_by(targets.label_count());
    let (first, rows) = (targets.labels[output], targets.rows as f64);
    let (sum, squares) = labels.fold((0.0, 0.0), |(sum, squares), &label| {
        let distance = f64::from(label) - f64::from(first);
        (sum + distance, squares + distance * distance)
    });
    let deviation = (squares / rows - (sum / rows) * (sum / rows)).max(0.0).sqrt();
    let step = f64::from(first.abs()) - f64::from(first.abs().next_down());
    let varies = squares > 0.0 || merged(schema).any(|pair| pair[0] as f32 == first);
    if !varies || deviation * eta.clamp(LEAST_ETA, 1.0) >= step {
        return Ok(());
    }
    let (step, types) = (step as f32, Setting::Types);
    let fault = error!(
        InvalidData,
        "The labels all lie close to {first}, where predictions, being 32-bit floats, move in \
         steps of {step}. Subtract {first} from the labels, and add it to the predictions."
    );
    let advice =
        format_args!("If they are classes, give their column the type 'category' in {types}.");
    let fault =
        schema.label_names.get(output).into_iter().fold(fault, |fault, it| fault.in_column(it));
    Err(fault.advising(types, advice))
}
