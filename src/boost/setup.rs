//! Turns a request to train into a model to start from and the means to extend it.

use std::borrow::Cow;
use std::sync::Arc;

use send_wrapper::SendWrapper;

use super::alignment::Alignment;
use super::classes::{classes_of, default_objective};
use super::limits::check_round;
use super::linear;
use super::loss::Loss;
use super::margins::Margins;
use super::round::RoundBuilder;
use super::scale::Scale;
use super::training::Training;
use super::view::View;
use crate::bail;
use crate::error::Result;
use crate::model::{Booster, Ensemble, Model};
use crate::objective::{self, ObjectiveSpec};
use crate::pages::Dataset;
use crate::params::{BoosterKind, Checked, Params, ProcessType};
use crate::runtime::Job;
use crate::setting::Setting;
use crate::table::{Class, LabelType, Schema, Targets};

/// XGBoost's intercept under a custom objective.
const CUSTOM_BASE_SCORE: f32 = 0.5;

/// Takes the model, the rows and the custom objective out of `training`.
pub(super) async fn prepare(job: &Job, training: &mut Training) -> Result<(Model, RoundBuilder)> {
    let data = Arc::clone(&training.data);
    let mut earlier = training.model.take().map(Model::into_trainable).transpose()?;
    earlier.iter_mut().for_each(Model::part_outputs);
    let (unscaled, classes) = resolve(training, &training.params, earlier.as_ref())?;
    job.tick().await?;
    let view = View::new(&data, training.rows.take(), &classes, &unscaled.objective)?;
    job.tick().await?;
    let scale = Scale::new(&data, &view, &unscaled.objective)?;
    let has_slope =
        earlier.as_ref().is_some_and(|model| model.objective.name() == unscaled.objective.name());
    let given = match training.params.is_linear() {
        true => Cow::Borrowed(&training.params),
        false => scale.defaults(&training.params, has_slope)?,
    };
    let mut params = match &given {
        Cow::Borrowed(_) => unscaled.clone(),
        Cow::Owned(scaled) => resolve(training, scaled, earlier.as_ref())?.0,
    };
    params.tree.min_gain *= scale.gain_floor_factor();

    job.tick().await?;
    let (loss, outputs) = match training.custom_objective.take() {
        Some(custom) => (
            Loss::Custom(SendWrapper::new(custom)),
            custom_outputs(&params.objective, view.targets()),
        ),
        None => {
            let objective = objective::build(&params.objective, view.targets())?;
            let outputs = objective.outputs();
            (Loss::BuiltIn(objective), outputs)
        }
    };
    let adds_trees = params.process_type == ProcessType::Default;
    check_round(&data, outputs, if adds_trees { params.num_parallel_tree } else { 1 })?;
    job.tick().await?;

    let is_new = earlier.is_none();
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
                (None, Loss::BuiltIn(objective)) => {
                    let loss = (&params.objective, &**objective);
                    let estimate = objective::base_score(job, loss, view.targets()).await?;
                    params.base_score = scale.better_start(&estimate)?;
                    params.base_score.clone().unwrap_or(estimate)
                }
                (None, Loss::Custom(_)) => vec![CUSTOM_BASE_SCORE; outputs],
            },
            booster: match given.is_linear() {
                true => linear::blank(data.schema().columns.len(), outputs)?,
                false => Booster::Trees,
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
    let columns =
        if model.schema.named { named_schema(&data, Some(&model)) } else { &model.schema };
    model.params =
        given.remembered(&params, (columns, data.max_bin()), (!is_new).then_some(&model.params));
    let originals = take_originals(&mut model, &params)?;
    Ok((model, RoundBuilder::new(params, loss, view, Margins::new(&data, alignment), originals)?))
}

pub(super) fn resolve(
    training: &Training,
    given: &Checked,
    earlier: Option<&Model>,
) -> Result<(Params, Vec<Class>)> {
    let data = &*training.data;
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
            check_booster(model, given)?;
            check_continuation(model, &objective, training.positive_class.as_ref())?;
            model.classes.clone()
        }
        None => {
            classes_of(data, &objective, given.class_count(), training.positive_class.as_ref())?
        }
    };
    let mut params = given.resolve(
        named_schema(data, earlier),
        &default,
        classes.len(),
        targets.label_count(),
    )?;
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
    if earlier.is_some_and(|model| model.params.is_empty()) && !given.has("eta") {
        let eta =
            if let BoosterKind::Linear(own) = params.booster { own.eta } else { params.tree.eta };
        params.warnings.push(format!(
            "The model's file does not say what it was trained with, so eta is {eta} and other \
             parameters have their defaults. Give those that it had as params."
        ));
    }
    Ok((params, classes))
}

/// The data's columns. Where they have no names they are the model's, by position.
fn named_schema<'a>(data: &'a Dataset, model: Option<&'a Model>) -> &'a Schema {
    let borrows_names = |model: &&Model| model.schema.named && !data.schema().named;
    model.filter(borrows_names).map_or(data.schema(), |model| &model.schema)
}

fn check_booster(model: &Model, given: &Checked) -> Result<()> {
    match (matches!(model.booster, Booster::Linear { .. }), given.is_linear()) {
        (true, false) => {
            bail!(InvalidOption, "The model is linear, so only gblinear can continue it.")
        }
        (false, true) => {
            bail!(InvalidOption, "The model has trees, which gblinear cannot continue.")
        }
        _ => Ok(()),
    }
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
    objective
        .alphas()
        .map(<[f32]>::len)
        .or(objective.class_count())
        .unwrap_or(targets.label_count().max(1))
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
    if !matches!(model.booster, Booster::Linear { .. }) {
        ensemble.parallel_trees = params.num_parallel_tree;
    }
    Ok(None)
}
