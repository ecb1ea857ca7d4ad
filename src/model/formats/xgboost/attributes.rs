//! What XGBoost has no place for. It rides as JSON in the attribute "wasmboost", which XGBoost
//! keeps when it trains a model further and saves it again.

use super::columns::{Doubts, repeated};
use super::{MAX_INDEX, options};
use crate::error::Result;
use crate::model::formats::document::{Field, Object, Value, json};
use crate::model::registry::{Change, Registry};
use crate::model::{Model, walk};
use crate::table::{Class, Column, ColumnType, LabelType, RoleNames};

const KEY: &str = "wasmboost";
const DOMAIN: &str = "wasmboost.model";
const VERSION: u32 = 1;

type Reader = fn(Field, &mut Model) -> Result<()>;

/// A new version adds its reader here, and a file of it to `tests/models/fixtures`.
fn readers() -> Registry<Reader> {
    let changes = vec![Change::define("model", 1, read_version_1 as Reader)];
    Registry::default().with_built_in(DOMAIN, VERSION, changes)
}

pub fn read(attributes: Option<Field>, model: &mut Model, doubts: &mut Doubts) -> Result<()> {
    let Some(attributes) = attributes else { return Ok(()) };
    for attribute in attributes.members()?.filter(|attribute| attribute.key != KEY) {
        model.carried.attributes.push((attribute.key.into(), attribute.text()?.into()));
    }
    if let Some(ours) = attributes.optional(KEY) {
        let value =
            json::parse(ours.text()?.as_bytes()).map_err(|_| ours.invalid("is not JSON"))?;
        let ours = Field { value: &value, ..ours };
        let version = ours.get("version")?.count(MAX_INDEX)?;
        readers().reader(DOMAIN, "model", version as u32)?(ours, model)?;
        doubts.columns.clear();
    }
    Ok(())
}

fn read_version_1(ours: Field, model: &mut Model) -> Result<()> {
    let strings = |field: Field| -> Result<Vec<String>> {
        let names = field.texts()?;
        match repeated(&names) {
            Some(name) => Err(field.invalid(&format!("repeats \"{name}\""))),
            None => Ok(names),
        }
    };
    for entry in ours.get("columns")?.items()? {
        let (index, kind) = (entry.get("index")?, entry.get("type")?);
        let column = model.schema.columns.get_mut(index.count(MAX_INDEX)?);
        let column = column.ok_or_else(|| index.invalid("is not a column"))?;
        let known = ColumnType::named(kind.text()?);
        column.kind = known.ok_or_else(|| kind.invalid("is not a column type"))?;
        column.categories = entry.optional("categories").map_or(Ok(Vec::new()), strings)?;
        if column.kind != ColumnType::Category && !column.categories.is_empty() {
            return Err(kind.invalid("cannot have categories"));
        }
    }
    model.schema.missing = ours.optional("missing").map(Field::float).transpose()?;
    if let Some(indices) = ours.optional("emptyColumns") {
        read_empty_columns(indices, model)?;
    }
    let names = |key| ours.optional(key).map_or(Ok(Vec::new()), Field::texts);
    model.schema.roles = RoleNames {
        bounds: names("bounds")?,
        base_margins: names("baseMargin")?,
        group: names("group")?,
    };
    let margins = model.schema.roles.base_margins.len();
    if margins > 0 {
        ours.get("baseMargin")?.expect_length(margins, model.outputs())?;
    }
    let label = ours.get("label")?;
    model.schema.label_names = label.get("names")?.texts()?;
    model.schema.label_type = match label.get("type")?.text()? {
        "number" => LabelType::Number,
        "boolean" => LabelType::Boolean,
        "text" => LabelType::Text(strings(label.get("values")?)?),
        _ => return Err(label.invalid("has an unknown type")),
    };
    let classes = ours.get("classes")?;
    model.classes = read_classes(classes)?;
    if !model.classes.is_empty() && model.classes.len() != model.outputs() {
        classes.expect_length(model.classes.len(), options::class_count(model))?;
    }
    Ok(())
}

fn read_empty_columns(indices: Field, model: &mut Model) -> Result<()> {
    let columns = &mut model.schema.columns;
    for index in indices.items()? {
        let column = columns.get_mut(index.count(MAX_INDEX)?);
        column.ok_or_else(|| index.invalid("is not a column"))?.is_empty = true;
    }
    // XGBoost may have trained the model further, on rows that have values there.
    for (_, split) in model.ensemble.trees.iter().flat_map(walk::splits) {
        if let Some(column) = columns.get_mut(split.column as usize) {
            column.is_empty = false;
        }
    }
    Ok(())
}

pub fn read_classes(field: Field) -> Result<Vec<Class>> {
    let mut classes = Vec::new();
    for item in field.items()? {
        classes.push(read_class(item)?);
    }
    Ok(classes)
}

fn read_class(field: Field) -> Result<Class> {
    Ok(match field.value {
        Value::Boolean(value) => Class::Boolean(*value),
        Value::Integer(value) => Class::Number(*value as f64),
        Value::Text(text) => Class::Text(text.as_ref().into()),
        _ => {
            let number = field.get("number")?.text()?.parse::<f64>().ok();
            let number = number.filter(|number: &f64| !number.is_nan());
            Class::Number(number.ok_or_else(|| field.invalid("holds a bad number"))?)
        }
    })
}

pub fn write(model: &Model) -> Value<'_> {
    let mut attributes = Object::default();
    for (key, text) in &model.carried.attributes {
        attributes.put(key, Value::text(&**text));
    }
    attributes.put(KEY, Value::text(guard_backslashes(&json::to_string(&describe(model))))).done()
}

fn describe(model: &Model) -> Value<'_> {
    let schema = &model.schema;
    let (mut columns, mut empty) = (Vec::new(), Vec::new());
    for (index, column) in schema.columns.iter().enumerate() {
        if column.is_empty {
            empty.push(Value::count(index));
        }
        if column.kind != ColumnType::Number {
            columns.push(write_column(column, "index", Value::count(index)));
        }
    }
    let mut label = Object::default();
    label.put("names", Value::texts(&schema.label_names));
    match &schema.label_type {
        LabelType::Number => label.put("type", Value::text("number")),
        LabelType::Boolean => label.put("type", Value::text("boolean")),
        LabelType::Text(values) => {
            label.put("type", Value::text("text")).put("values", Value::texts(values))
        }
    };
    let mut ours = Object::default();
    ours.put("version", Value::Integer(VERSION.into()))
        .put("columns", Value::List(columns))
        .put("label", label.done())
        .put("classes", write_classes(model));
    if let Some(missing) = schema.missing.filter(|missing| !missing.is_nan()) {
        ours.put("missing", Value::Float(missing));
    }
    if !empty.is_empty() {
        ours.put("emptyColumns", Value::List(empty));
    }
    let RoleNames { bounds, base_margins, group } = &schema.roles;
    for (key, names) in [("bounds", bounds), ("baseMargin", base_margins), ("group", group)] {
        if !names.is_empty() {
            ours.put(key, Value::texts(names));
        }
    }
    ours.done()
}

/// A column's type and categories, after the member that says which column it is.
pub fn write_column<'a>(column: &'a Column, key: &'a str, identity: Value<'a>) -> Value<'a> {
    let mut object = Object::default();
    object.put(key, identity).put("type", Value::text(column.kind.name()));
    if !column.categories.is_empty() {
        object.put("categories", Value::texts(&column.categories));
    }
    object.done()
}

pub fn write_classes(model: &Model) -> Value<'_> {
    Value::list(model.classes.len(), &|index| write_class(&model.classes[index]))
}

/// A fraction goes as text, since the document's own are f32.
fn write_class(class: &Class) -> Value<'_> {
    match class {
        Class::Boolean(value) => Value::Boolean(*value),
        Class::Text(text) => Value::text(&**text),
        &Class::Number(number) if number as i64 as f64 == number => Value::Integer(number as i64),
        &Class::Number(number) => {
            let text = String::from(ryu::Buffer::new().format(number));
            Object::default().put("number", Value::text(text)).done()
        }
    }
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
