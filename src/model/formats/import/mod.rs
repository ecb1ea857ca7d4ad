//! Converts the models of LightGBM and CatBoost, so that they predict as they do there.
//!
//! A file is untrusted. Converting takes time and memory in proportion to it, and what is returned
//! saves as a file that loads.

mod catboost;
mod forest;
mod lightgbm;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;

use std::fmt::Display;

use serde::Deserialize;

use super::Library;
use super::xgboost::{MAX_COLUMNS, MAX_OUTPUTS, numbered_classes, repeated};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::objective::{ForeignLink, ObjectiveSpec};
use crate::table::{Column, Schema};
use crate::{bail, error};

/// The model, and warnings for the user.
pub fn read(file: &[u8]) -> Result<(Model, Vec<String>)> {
    let Some(library) = Library::of(file) else {
        bail!(InvalidModel, "This is not a model of LightGBM or CatBoost.");
    };
    let mut warnings = Vec::new();
    let model = convert(library, file, &mut warnings).map_err(|fault| {
        let name = library.name();
        Error::new(fault.code, format_args!("This {name} model cannot be loaded: {fault}."))
    })?;
    if let (ObjectiveSpec::Foreign { link, .. }, Some(origin)) = (&model.objective, &model.origin)
        && *link != ForeignLink::OneVsAll
    {
        warnings.push(format!(
            "XGBoost has nothing like {}, so there the saved file gives margins in place of predictions.",
            origin.objective
        ));
    }
    Ok((model, warnings))
}

/// From here down, an error's message is a clause without a full stop.
fn convert(library: Library, file: &[u8], warnings: &mut Vec<String>) -> Result<Model> {
    let text = str::from_utf8(file).map_err(|_| invalid("its text is not UTF-8"))?;
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let model = match library {
        Library::LightGbm => lightgbm::read(text, warnings)?,
        Library::CatBoost => catboost::read(text)?,
    };
    check_names(&model.schema)?;
    check_names(model.input())?;
    Ok(model)
}

fn invalid(problem: impl Display) -> Error {
    error!(InvalidModel, "{problem}")
}

fn parse_json<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    let ends_in_number = text.ends_with(['-', '+', '.', 'e', 'E']);
    serde_json::from_str(text).map_err(|fault| match fault.is_eof() || ends_in_number {
        true => invalid("it is cut short"),
        false => invalid(fault),
    })
}

fn check_names(schema: &Schema) -> Result<()> {
    let names = Vec::from_iter(schema.columns.iter().map(|it| it.prepared_name().into_owned()));
    if let Some(name) = repeated(&names) {
        bail!(InvalidModel, "two features are named \"{name}\"");
    }
    for Column { name, categories, .. } in &schema.columns {
        if let Some(category) = repeated(categories) {
            bail!(InvalidModel, "two categories of \"{name}\" are spelled \"{category}\"");
        }
    }
    Ok(())
}

fn checked_columns(count: usize) -> Result<usize> {
    if !(1..=MAX_COLUMNS).contains(&count) {
        bail!(InvalidModel, "it has {count} features, and must have from 1 to {MAX_COLUMNS}");
    }
    Ok(count)
}

fn checked_outputs(count: usize) -> Result<usize> {
    if !(1..=MAX_OUTPUTS).contains(&count) {
        bail!(InvalidModel, "it has {count} outputs, and must have from 1 to {MAX_OUTPUTS}");
    }
    Ok(count)
}

/// One of XGBoost's objectives, with its default settings.
fn objective_named(name: &str) -> ObjectiveSpec {
    ObjectiveSpec::named(name).expect("importers name only objectives that exist")
}
