//! What XGBoost has no place for. It rides as JSON in the attribute "wasmboost", which XGBoost
//! keeps when it trains a model further and saves it again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::account::Account;
use super::columns::{Doubts, repeated};
use super::options;
use crate::error;
use crate::error::{Error, Result};
use crate::model::formats::Origin;
use crate::model::formats::document::{Field, Object, Value, json, part};
use crate::model::registry::{Change, Registry};
use crate::model::{Model, SavedParams, walk};
use crate::objective::{ForeignLink, ObjectiveSpec};
use crate::prepare::Preparation;
use crate::table::text::Convention;
use crate::table::{
    Class, Column, ColumnType, Foreign, LabelType, Markers, Profile, RoleNames, Schema, Spelling,
};

const KEY: &str = "wasmboost";
const DOMAIN: &str = "wasmboost.model";
/// A new version adds a file of it to `tests/models/fixtures`.
const VERSION: u32 = 3;

type Reader = fn(&str) -> Result<Attribute>;

/// Later versions only add members, so one reader serves all.
fn readers() -> Registry<Reader> {
    let changes = vec![Change::define("model", 1, (|text| parse(text)) as Reader)];
    Registry::default().with_built_in(DOMAIN, VERSION, changes)
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attribute {
    version: u32,
    /// With a preparation, the user's columns. The members that follow then speak of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    input_names: Vec<String>,
    /// Those that are not plain numbers.
    columns: Vec<ColumnEntry>,
    label: Label,
    classes: Vec<Class>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<json::Float>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    empty_columns: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bounds: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    base_margin: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    group: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    weight: Vec<String>,
    #[serde(default, skip_serializing_if = "Markers::is_empty")]
    missing_markers: Markers,
    /// For every column or none: its share of missing values, its least value and its greatest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    profiles: Vec<[f32; 3]>,
    /// The file has names only because some column has an offset, or is derived.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    by_position: bool,
    #[serde(default, skip_serializing_if = "SavedParams::is_empty")]
    params: SavedParams,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    first_is_positive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    mixed_rounds: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    account: Option<Account>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preparation: Option<Arc<Preparation>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<Origin>,
    /// In place of the link of the file's objective.
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<ForeignLink>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ColumnEntry {
    index: usize,
    #[serde(rename = "type")]
    kind: ColumnType,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    categories: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    convention: Option<Convention>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    year_first: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    minutes_first: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<f64>,
    /// Of the raw column, where the file's feature has another.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    foreign: Option<Arc<Foreign>>,
}

#[derive(Serialize, Deserialize)]
struct Label {
    names: Vec<String>,
    #[serde(rename = "type")]
    kind: String,
    /// Of a text label.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
}

pub fn read(attributes: Option<Field>, model: &mut Model, doubts: &mut Doubts) -> Result<()> {
    let Some(attributes) = attributes else { return Ok(()) };
    for attribute in attributes.members()?.filter(|attribute| attribute.key != KEY) {
        model.carried.attributes.push((attribute.key.into(), attribute.text()?.into()));
    }
    if let Some(ours) = attributes.optional(KEY) {
        let text = &json::escape_controls(ours.text()?);
        let Versioned { version } = parse(text)?;
        readers().reader(DOMAIN, "model", version)?(text)?.apply(model)?;
        doubts.columns.clear();
    }
    Ok(())
}

pub fn write(model: &Model) -> Value<'_> {
    let mut attributes = Object::default();
    for (key, text) in &model.carried.attributes {
        attributes.put(key, Value::text(&**text));
    }
    let ours = guard_backslashes(&json::to_string(&Attribute::of(model)));
    attributes.put(KEY, Value::text(ours)).done()
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    part::from_str(text).map_err(|fault| match fault.is_data() {
        true => invalid(&format!("has a wrong member: {fault}")),
        false => invalid("is not JSON"),
    })
}

/// `problem` completes a sentence about the attribute.
pub(super) fn invalid(problem: &str) -> Error {
    error!(InvalidModel, "The model file is invalid: \"{KEY}\" {problem}.")
}

impl Attribute {
    fn of(model: &Model) -> Self {
        let (schema, is_prepared) = (model.input(), model.preparation.is_some());
        let columns = || schema.columns.iter().enumerate();
        let is_plain = |it: &Column| {
            it.kind == ColumnType::Number
                && it.convention.is_none()
                && it.spelling == Spelling::Usual
                && it.offset == 0.0
                && it.foreign.is_none()
        };
        let profiles =
            schema.columns.iter().map(|it| it.profile.map(|it| [it.missing, it.least, it.most]));
        let entries =
            columns().filter(|(_, column)| !is_plain(column)).map(|(index, column)| ColumnEntry {
                index,
                kind: column.kind,
                categories: column.categories.clone(),
                convention: column.convention,
                year_first: column.spelling == Spelling::YearFirst,
                minutes_first: column.spelling == Spelling::MinutesFirst,
                unit: column.spelling.unit().map(String::from),
                offset: Some(column.offset).filter(|&offset| offset != 0.0),
                name: (column.prepared_name() != column.name).then(|| column.name.clone()),
                foreign: column.foreign.clone(),
            });
        let (kind, values) = match &model.schema.label_type {
            LabelType::Number => ("number", Vec::new()),
            LabelType::Boolean => ("boolean", Vec::new()),
            LabelType::Text(values) => ("text", values.clone()),
        };
        let attribute = Self {
            version: VERSION,
            input_names: columns().filter(|_| is_prepared).map(|(_, it)| it.name.clone()).collect(),
            columns: entries.collect(),
            label: Label {
                names: schema.label_names.clone(),
                kind: kind.into(),
                values,
                unit: schema.roles.label_unit.clone(),
            },
            classes: model.classes.clone(),
            threshold: model.threshold,
            missing: schema.missing.filter(|missing| !missing.is_nan()).map(json::Float),
            empty_columns: columns().filter(|(_, it)| it.is_empty).map(|(at, _)| at).collect(),
            bounds: schema.roles.bounds.clone(),
            base_margin: schema.roles.base_margins.clone(),
            group: schema.roles.group.clone(),
            weight: schema.roles.weight.clone(),
            missing_markers: schema.markers.clone(),
            profiles: profiles.collect::<Option<_>>().unwrap_or_default(),
            by_position: !schema.named && (schema.renames() || is_prepared),
            params: model.params.clone(),
            first_is_positive: model.speaks_of_first,
            mixed_rounds: Some(model.mixed_rounds).filter(|&rounds| rounds > 0),
            account: Account::of(model),
            preparation: model.preparation.clone(),
            origin: model.origin.clone(),
            link: match model.objective {
                ObjectiveSpec::Foreign { link, .. } => Some(link),
                _ => None,
            },
        };
        Self { version: attribute.earliest_version(), ..attribute }
    }

    /// A file of version 1 is saved as the bytes that it had, which checkpoints hold a hash of.
    fn earliest_version(&self) -> u32 {
        let is_old_column = |it: &ColumnEntry| {
            let is_usual = !it.year_first && !it.minutes_first && it.unit.is_none();
            is_usual && it.convention.is_none() && it.offset.is_none()
        };
        let is_fraction = |it: &Class| matches!(*it, Class::Number(n) if f64::from(n as i32) != n);
        let is_old = self.columns.iter().all(is_old_column)
            && !self.classes.iter().any(is_fraction)
            && self.threshold.is_none()
            && self.weight.is_empty()
            && self.label.unit.is_none()
            && self.missing_markers.is_empty()
            && self.profiles.is_empty()
            && self.params.is_empty()
            && !self.first_is_positive
            && self.mixed_rounds.is_none()
            && self.account.is_none()
            && self.preparation.is_none();
        match self.origin {
            Some(_) => VERSION,
            None if is_old => 1,
            None => 2,
        }
    }

    /// Checks the attribute against the model that the rest of the file holds, and completes that.
    fn apply(self, model: &mut Model) -> Result<()> {
        let mut schema = match self.preparation {
            None => std::mem::take(&mut model.schema),
            Some(_) => {
                let names = distinct(self.input_names)?.into_iter();
                let columns = names.map(|name| Column { name, ..Column::default() }).collect();
                Schema { columns, named: true, ..Schema::default() }
            }
        };
        for entry in self.columns {
            entry.apply(&mut schema)?;
        }
        for index in self.empty_columns {
            schema.columns.get_mut(index).ok_or_else(|| absent(index))?.is_empty = true;
        }

        let outputs = model.outputs();
        if let Some(link) = self.link {
            let foreign = ObjectiveSpec::Foreign { link, outputs };
            if foreign.name() != model.objective.name() {
                return Err(invalid("has a link that does not go with the objective"));
            }
            model.objective = foreign;
        }
        model.origin = self.origin;
        let (margins, classes) = (self.base_margin.len(), self.classes.len());
        if ![0, outputs].contains(&margins) {
            return Err(invalid(&format!("has {margins} base margins for {outputs} outputs")));
        }
        if ![0, outputs, options::class_count(model)].contains(&classes) {
            return Err(invalid(&format!("has {classes} classes for {outputs} outputs")));
        }
        if self.threshold.is_some_and(|threshold| !(0.0..=1.0).contains(&threshold)) {
            return Err(invalid("has a threshold outside 0 to 1"));
        }
        (model.classes, model.threshold) = (self.classes, self.threshold);
        model.speaks_of_first = self.first_is_positive && classes == 2;
        (model.params, model.mixed_rounds) = (self.params, self.mixed_rounds.unwrap_or(0));

        schema.missing = self.missing.map(|missing| missing.0);
        schema.markers = self.missing_markers;
        schema.named &= !self.by_position;
        for (column, [missing, least, most]) in schema.columns.iter_mut().zip(self.profiles) {
            column.profile = Some(Profile { missing, least, most });
        }
        let Self { bounds, base_margin: base_margins, group, weight, .. } = self;
        schema.roles =
            RoleNames { bounds, base_margins, group, weight, label_unit: self.label.unit };
        schema.label_names = self.label.names;
        schema.label_type = match &*self.label.kind {
            "number" => LabelType::Number,
            "boolean" => LabelType::Boolean,
            "text" => LabelType::Text(distinct(self.label.values)?),
            _ => return Err(invalid("has a label of an unknown type")),
        };
        match self.preparation {
            Some(preparation) => attach(preparation, schema, model)?,
            None => {
                // XGBoost may have trained the model further, on rows that have values there.
                for (_, split) in model.ensemble.trees.iter().flat_map(walk::splits) {
                    schema.columns[split.column as usize].is_empty = false;
                }
                model.schema = schema;
            }
        }
        self.account.map_or(Ok(()), |account| account.apply(model))
    }
}

impl ColumnEntry {
    fn apply(self, schema: &mut Schema) -> Result<()> {
        if self.kind != ColumnType::Category && !self.categories.is_empty() {
            return Err(invalid(&format!("gives categories to a {} column", self.kind.name())));
        }
        let column = schema.columns.get_mut(self.index).ok_or_else(|| absent(self.index))?;
        (column.kind, column.categories) = (self.kind, distinct(self.categories)?);
        column.spelling = Spelling::of(self.year_first, self.minutes_first, self.unit);
        (column.convention, column.foreign) = (self.convention, self.foreign);
        let offset = self.offset.filter(|_| self.kind != ColumnType::Category);
        if let Some(name) = self.name.filter(|_| offset.is_some() || column.zero_is_missing()) {
            (column.offset, column.name) = (offset.unwrap_or(0.0), name);
        }
        Ok(())
    }
}

fn absent(index: usize) -> Error {
    invalid(&format!("names column {index}, which the model lacks"))
}

fn distinct(names: Vec<String>) -> Result<Vec<String>> {
    match repeated(&names) {
        Some(name) => Err(invalid(&format!("repeats \"{name}\""))),
        None => Ok(names),
    }
}

/// The file's own features stay as the prepared columns.
fn attach(mut shared: Arc<Preparation>, input: Schema, model: &mut Model) -> Result<()> {
    let Schema { label_names, label_type, roles, .. } = &input;
    let schema = &mut model.schema;
    (schema.label_names, schema.label_type) = (label_names.clone(), label_type.clone());
    schema.roles = roles.clone();
    let preparation = Arc::get_mut(&mut shared).expect("it was just parsed");
    preparation.input = Arc::new(input);
    if let Some(part) = preparation.fault(model.schema.columns.len(), model.outputs()) {
        return Err(invalid(&format!("has a preparation whose {part} is wrong")));
    }
    model.preparation = Some(shared);
    Ok(())
}

/// XGBoost's JSON writer leaves a backslash before a "u" as it is, which would turn a name that
/// holds the six characters `\u00e9` into an escape. Spelling that "u" as an escape prevents it.
fn guard_backslashes(json: &str) -> String {
    let mut guarded = String::with_capacity(json.len());
    let mut backslashes = 0;
    for character in json.chars() {
        match character {
            'u' if backslashes > 0 && backslashes % 2 == 0 => guarded.push_str("\\u0075"),
            _ => guarded.push(character),
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    guarded
}
