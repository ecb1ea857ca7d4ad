//! What the caller adds to a file: the names that it lacks, and the round to stop at.

use std::sync::Arc;

use serde::Deserialize;

use super::columns::{Doubts, repeated};
use crate::error::Result;
use crate::model::{Booster, Model, walk};
use crate::objective::Link;
use crate::setting::Setting::{self, LoadCategories, LoadClasses, LoadFeatures};
use crate::table::{Class, ColumnType, LabelType};
use crate::tree::Condition;
use crate::{bail, error};

#[derive(Clone, Debug, Default, Deserialize)]
pub struct LoadOptions {
    /// A name for each column.
    pub features: Option<Vec<String>>,
    /// A column's name, and its category names by code.
    #[serde(default)]
    pub categories: Vec<(String, Vec<String>)>,
    /// Distinct labels of one type, by output.
    pub classes: Option<Vec<Class>>,
    /// The number that stood for a missing value in training.
    pub missing: Option<f32>,
    /// `None` predicts as the Python object that saved the file does, and warns if the two differ.
    pub rounds: Option<Rounds>,
    /// In place of the file's decision threshold.
    pub threshold: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Rounds {
    All,
    Best,
}

impl LoadOptions {
    /// Returns warnings. `is_estimator` says that a scikit-learn class saved the file.
    pub(super) fn apply(
        &self,
        model: &mut Model,
        doubts: &Doubts,
        is_estimator: bool,
    ) -> Result<Vec<String>> {
        let rereads = !self.categories.is_empty() || self.missing.is_some();
        if rereads || self.features.is_some() || self.classes.is_some() {
            if model.preparation.is_some() && (rereads || model.origin.is_none()) {
                bail!(
                    InvalidOption,
                    "This model derives columns from those that it was trained on, so {LoadFeatures}, {LoadCategories}, {LoadClasses} and {} cannot change them.",
                    Setting::Missing
                );
            }
            // It would speak of other columns or classes.
            model.report = None;
            model.intervals.take_if(|_| rereads);
        }
        if let Some(names) = &self.features {
            name_features(model, names)?;
        }
        for (column, names) in &self.categories {
            name_categories(model, column, names)?;
        }
        if let Some(classes) = &self.classes {
            name_classes(model, classes)?;
        }
        model.schema.missing = self.missing.or(model.schema.missing);
        if let Some(threshold) = self.threshold {
            model.set_threshold(threshold)?;
        }
        let mut warnings = Vec::from_iter(choose_rounds(model, self.rounds, is_estimator)?);
        for column in doubts.columns.iter().map(|&index| &model.schema.columns[index]) {
            if !self.categories.iter().any(|(name, _)| *name == column.name) {
                let state = if column.categories.is_empty() { "are" } else { "may be" };
                warnings.push(format!(
                    "The category names of \"{}\" {state} damaged: XGBoost cuts non-ASCII names from pandas short. Pass them in {LoadCategories}.",
                    column.name
                ));
            }
        }
        Ok(warnings)
    }
}

/// How many labels a classifier with this model's outputs has.
pub fn class_count(model: &Model) -> usize {
    model.objective.class_count().unwrap_or(2)
}

fn check_distinct(option: Setting, names: &[String]) -> Result<()> {
    match repeated(names) {
        Some(name) => bail!(InvalidOption, "\"{name}\" is repeated in {option}."),
        None => Ok(()),
    }
}

fn name_features(model: &mut Model, names: &[String]) -> Result<()> {
    let schema = match &mut model.preparation {
        Some(preparation) => {
            let input = Arc::get_mut(preparation).and_then(|it| Arc::get_mut(&mut it.input));
            input.expect("it was just parsed")
        }
        None => &mut model.schema,
    };
    let (given, count) = (names.len(), schema.columns.len());
    if given != count {
        bail!(
            InvalidOption,
            "There are {given} names in {LoadFeatures}, but the model has {count} features."
        );
    }
    check_distinct(LoadFeatures, names)?;
    for (column, name) in schema.columns.iter_mut().zip(names) {
        column.name.clone_from(name);
    }
    schema.named = true;
    Ok(())
}

fn name_categories(model: &mut Model, name: &str, categories: &[String]) -> Result<()> {
    check_distinct(LoadCategories, categories)?;
    let index = model.schema.columns.iter().position(|column| column.name == name);
    let index = index.ok_or_else(|| {
        error!(InvalidOption, "\"{name}\", in {LoadCategories}, is not a feature of the model.")
            .suggesting(name, model.schema.columns.iter().map(|column| &*column.name))
    })?;
    let splits = model.ensemble.trees.iter().flat_map(walk::splits);
    for (_, split) in splits.filter(|(_, split)| split.column as usize == index) {
        if let Condition::Categories(codes) = &split.condition
            && let Some(code) = codes.last().filter(|&&code| code as usize >= categories.len())
        {
            bail!(
                InvalidOption,
                "There is no name for code {code} of \"{name}\" in {LoadCategories}."
            );
        }
    }
    // Models trained on ordinal codes split them as numbers, which serves just as well.
    let column = &mut model.schema.columns[index];
    (column.kind, column.categories) = (ColumnType::Category, categories.to_vec());
    model.carried.name_types.retain(|(column, _)| *column != index);
    Ok(())
}

fn name_classes(model: &mut Model, classes: &[Class]) -> Result<()> {
    let is_probability = model.objective.link() == Link::Sigmoid;
    if !model.objective.is_classifier() && !is_probability {
        bail!(
            InvalidOption,
            "{} has no classes for {LoadClasses} to name.",
            model.objective.name()
        );
    }
    let (given, count) = (classes.len(), class_count(model));
    if given != count {
        bail!(
            InvalidOption,
            "There are {given} labels in {LoadClasses}, but the model has {count} classes."
        );
    }
    let texts = classes.iter().filter_map(|class| match class {
        Class::Text(text) => Some(text.clone()),
        _ => None,
    });
    model.schema.label_type = match classes[0] {
        Class::Boolean(_) => LabelType::Boolean,
        Class::Number(_) => LabelType::Number,
        Class::Text(_) => LabelType::Text(texts.collect()),
    };
    model.classes = classes.to_vec();
    Ok(())
}

/// Returns a warning.
fn choose_rounds(
    model: &mut Model,
    choice: Option<Rounds>,
    is_estimator: bool,
) -> Result<Option<String>> {
    let (rounds, option) = (model.rounds(), Setting::Rounds);
    let best = model.carried.attribute("best_iteration").and_then(|it| it.parse::<usize>().ok());
    // A linear model keeps no earlier rounds to go back to.
    let best =
        best.filter(|&best| best < rounds && !matches!(model.booster, Booster::Linear { .. }));
    match (choice, best.map(|best| best + 1)) {
        (Some(Rounds::Best), Some(best)) => model.truncate(best),
        (Some(Rounds::Best), None) => {
            bail!(
                InvalidOption,
                "{option} is 'best', but the file has no best_iteration to go back to."
            )
        }
        (None, Some(best)) if best < rounds => {
            let (action, other) = if is_estimator {
                model.truncate(best);
                ("It stops there, as the scikit-learn class that saved it does", "all")
            } else {
                ("All are used, as by Booster.predict", "best")
            };
            return Ok(Some(format!(
                "The model was best after {best} of its {rounds} rounds. {action}. Pass {option}: '{other}' to change that."
            )));
        }
        _ => {}
    }
    Ok(None)
}
