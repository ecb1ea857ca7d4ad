//! Turns a request to train into a model to start from and the means to extend it.

use std::rc::Rc;

use super::alignment::Alignment;
use super::classes::{classes_of, default_objective};
use super::loss::Loss;
use super::margins::Margins;
use super::round::RoundBuilder;
use super::training::Training;
use super::view::View;
use crate::bail;
use crate::error::Result;
use crate::memory::MIB;
use crate::model::{Ensemble, Model};
use crate::objective::{self, ObjectiveSpec};
use crate::pages::Dataset;
use crate::params::{Params, ProcessType};
use crate::runtime::Job;
use crate::setting::Setting;
use crate::table::{Class, LabelType, Schema, Targets};

/// XGBoost's intercept under a custom objective.
const CUSTOM_BASE_SCORE: f32 = 0.5;
/// Labels that vary less than this would have their splits stopped by the usual floor on gains.
const SMALL_VARIANCE: f64 = 1e-4;
/// All that wasm can address, less room for histograms, pages in flight and stacks.
const USABLE_BYTES: u64 = (4096 - 256) * MIB as u64;

/// Takes the model, the rows and the custom objective out of `training`.
pub(super) async fn prepare(job: &Job, training: &mut Training) -> Result<(Model, RoundBuilder)> {
    let data = Rc::clone(&training.data);
    let earlier = training.model.take().map(Model::into_trainable).transpose()?;
    let (mut params, classes) = resolve(training, earlier.as_ref())?;
    job.tick().await?;
    let view = View::new(&data, training.rows.take(), &classes, &params.objective)?;
    params.tree.min_gain *= gain_floor_factor(&params.objective, view.targets());

    job.tick().await?;
    let (loss, outputs) = match training.custom_objective.take() {
        Some(custom) => (Loss::Custom(custom), custom_outputs(&params.objective, view.targets())),
        None => {
            let objective = objective::build(&params.objective, view.targets())?;
            let outputs = objective.outputs();
            (Loss::BuiltIn(objective), outputs)
        }
    };
    check_fit(&data, outputs)?;
    job.tick().await?;

    let mut model = match earlier {
        Some(model) if model.outputs() != outputs => {
            bail!(
                InvalidOption,
                "The model has {} outputs, but these labels and params need {outputs}.",
                model.outputs()
            )
        }
        Some(model) => model,
        None => Model {
            // The classes hold the names of text labels.
            schema: Schema {
                label_type: label_type_of(&classes, data.schema()),
                ..data.schema().clone()
            },
            classes,
            base_score: match (params.base_score.clone(), &loss) {
                (Some(given), _) => given,
                (None, Loss::BuiltIn(objective)) => objective.base_score(view.targets())?,
                (None, Loss::Custom(_)) => vec![CUSTOM_BASE_SCORE; outputs],
            },
            ..Model::default()
        },
    };
    model.objective = params.objective.clone();
    let alignment = Alignment::for_training(&mut model, &data)?;
    model.schema.roles = data.schema().roles.clone();
    if !matches!(model.objective, ObjectiveSpec::Rank(_)) {
        // Here a group only keeps rows together in a split, so later rows can do without it.
        model.schema.roles.group.clear();
    }
    let originals = take_originals(&mut model, &params)?;
    Ok((model, RoundBuilder::new(params, loss, view, Margins::new(&data, alignment), originals)?))
}

fn resolve(training: &Training, earlier: Option<&Model>) -> Result<(Params, Vec<Class>)> {
    let (data, given) = (&*training.data, &training.params);
    let targets = data.targets();
    if targets.labels.is_empty() && targets.label_lower.is_empty() {
        bail!(
            InvalidOption,
            "Training needs labels. Name their column with the {} option.",
            Setting::Label
        );
    }
    let default = match earlier {
        Some(model) => model.objective.clone(),
        None if training.custom_objective.is_some()
            && data.schema().label_type == LabelType::Number =>
        {
            ObjectiveSpec::default()
        }
        None => default_objective(data)?,
    };
    let objective = given.objective(&default);
    let classes = match earlier {
        Some(model) => {
            check_continuation(model, &objective, training.positive_class.as_ref())?;
            model.classes.clone()
        }
        None => {
            classes_of(data, &objective, given.class_count(), training.positive_class.as_ref())?
        }
    };
    let mut params =
        given.resolve(data.schema(), &default, classes.len(), targets.label_count())?;
    if let Some(max_bin) = params.max_bin.filter(|&max_bin| max_bin != data.max_bin()) {
        bail!(
            InvalidOption,
            "params.max_bin is {max_bin}, but the data set was built with {} {}.",
            Setting::MaxBin,
            data.max_bin()
        );
    }
    if earlier
        .zip(params.base_score.as_ref())
        .is_some_and(|(model, given)| model.base_score != *given)
    {
        params.warnings.push("params.base_score has no effect: the model keeps its own.".into());
    }
    Ok((params, classes))
}

fn check_continuation(
    model: &Model,
    objective: &ObjectiveSpec,
    positive: Option<&Class>,
) -> Result<()> {
    let both_multiclass =
        model.objective.class_count().is_some() && objective.class_count().is_some();
    if model.objective.link() != objective.link() && !both_multiclass {
        bail!(
            InvalidOption,
            "The model was trained for {}, and its margins mean something else under {}.",
            model.objective.name(),
            objective.name()
        );
    }
    match (positive, &model.classes[..]) {
        (None, _) => Ok(()),
        (Some(positive), [_, own]) if own.to_string() == positive.to_string() => Ok(()),
        (Some(positive), _) => bail!(
            InvalidOption,
            "{} is {positive}, which is not the model's positive class.",
            Setting::PositiveClass
        ),
    }
}

/// Without the offsets or queries that training has, validation would score something else.
pub(super) fn check_validation(
    training: &Targets,
    validation: &Targets,
    objective: &ObjectiveSpec,
) -> Result<()> {
    let ranks = matches!(objective, ObjectiveSpec::Rank(_));
    let absent = if !training.base_margins.is_empty() && validation.base_margins.is_empty() {
        Setting::BaseMargin
    } else if ranks && !training.groups.is_empty() && validation.groups.is_empty() {
        Setting::Group
    } else {
        return Ok(());
    };
    bail!(
        InvalidOption,
        "The training rows have a {absent} and the validation rows have none. Name a column that both have, \
         or pass a validation Dataset that was built with {absent}."
    )
}

fn label_type_of(classes: &[Class], schema: &Schema) -> LabelType {
    match schema.label_type {
        LabelType::Text(_) => LabelType::Text(classes.iter().map(Class::to_string).collect()),
        ref other => other.clone(),
    }
}

fn custom_outputs(objective: &ObjectiveSpec, targets: &Targets) -> usize {
    match objective {
        ObjectiveSpec::Quantile { alphas } => alphas.len(),
        _ => objective.class_count().unwrap_or(targets.label_count().max(1)),
    }
}

/// Under squared error a gain is in the labels' unit squared, so the floor follows tiny labels down.
fn gain_floor_factor(objective: &ObjectiveSpec, targets: &Targets) -> f64 {
    if !matches!(objective, ObjectiveSpec::SquaredError { .. }) {
        return 1.0;
    }
    let (labels, count) =
        (targets.labels.iter().map(|&label| f64::from(label)), targets.labels.len() as f64);
    let mean = labels.clone().sum::<f64>() / count;
    let variance = labels.map(|label| (label - mean) * (label - mean)).sum::<f64>() / count;
    if variance > 0.0 && variance < SMALL_VARIANCE { variance } else { 1.0 }
}

/// Refuses, before any work, per-row state that wasm's address space cannot hold.
fn check_fit(data: &Dataset, outputs: usize) -> Result<()> {
    // A margin, a gradient pair and a place in a partition for each output; a label and a weight.
    let row_bytes = 14 * outputs as u64 + 8;
    let (state, pages) = (row_bytes * data.rows() as u64, data.stats().bytes_in_memory as u64);
    if state + pages > USABLE_BYTES {
        let [state, pages, usable] = [state, pages, USABLE_BYTES].map(|bytes| bytes / MIB as u64);
        bail!(
            OutOfMemory,
            "{} rows with {outputs} outputs need {state} MiB of training state, beside {pages} MiB of pages, \
             and WebAssembly has {usable} MiB for both. Use fewer rows or a lower {}.",
            data.rows(),
            Setting::MemoryLimit
        );
    }
    Ok(())
}

/// Updating empties the model, and then puts its trees back one round at a time.
fn take_originals(model: &mut Model, params: &Params) -> Result<Option<Ensemble>> {
    let ensemble = &mut model.ensemble;
    if params.process_type == ProcessType::Update {
        if ensemble.trees.is_empty() {
            bail!(
                InvalidOption,
                "process_type update needs trees to update. Pass them as the {} option.",
                Setting::StartingModel
            );
        }
        let empty = Ensemble { parallel_trees: ensemble.parallel_trees, ..Ensemble::default() };
        return Ok(Some(std::mem::replace(ensemble, empty)));
    }
    ensemble.parallel_trees = params.num_parallel_tree;
    Ok(None)
}
