//! Feature names and types, and the recoder (`cats`), where XGBoost 3.1 and later keep category names.

use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::memory;
use crate::model::formats::document::{Field, Number, Numbers, Object, Value};
use crate::model::{Model, walk};
use crate::table::{Column, ColumnType, Schema};
use crate::tree::Condition;

/// XGBoost's codes for the type of a column's category names. It has none for text.
const TEXT: u8 = 0;
const INT64: u8 = 15;
const FIRST_INTEGER_TYPE: u8 = 9;
/// How each integer type is packed, signed and unsigned in turn.
const INTEGER_TYPES: [Number; 8] = {
    use Number::*;
    [I8, U8, I16, I16, I32, I32, I64, I64]
};

/// Columns whose category names may be wrong. From pandas, XGBoost before 3.4 cuts names by their
/// length in characters rather than bytes, which damages the first that is not ASCII and all after it.
#[derive(Default)]
pub struct Doubts {
    /// The file is from such a release.
    pub applies: bool,
    pub columns: Vec<usize>,
}

pub fn read(learner: Field, count: usize) -> Result<Schema> {
    let list = |key| {
        let Some(field) = learner.optional(key) else { return Ok(Vec::new()) };
        let texts = field.texts()?;
        if !texts.is_empty() {
            field.expect_length(texts.len(), count)?;
        }
        Ok::<_, crate::error::Error>(texts)
    };
    let (names, types) = (list("feature_names")?, list("feature_types")?);
    if let Some(name) = repeated(&names) {
        return Err(learner.get("feature_names")?.invalid(&format!("repeats \"{name}\"")));
    }
    let mut columns = memory::with_capacity(count)?;
    columns.extend((0..count).map(|index| Column {
        name: names.get(index).map_or_else(|| format!("f{index}"), String::clone),
        kind: match types.get(index).map(String::as_str) {
            Some("c") => ColumnType::Category,
            Some("i") => ColumnType::Boolean,
            _ => ColumnType::Number,
        },
        ..Column::default()
    }));
    Ok(Schema { columns, named: !names.is_empty(), ..Schema::default() })
}

/// A name that occurs twice.
pub fn repeated(names: &[String]) -> Option<&str> {
    let mut seen = FxHashSet::default();
    names.iter().map(String::as_str).find(|name| !seen.insert(*name))
}

pub fn read_recoder(recoder: Option<Field>, model: &mut Model, doubts: &mut Doubts) -> Result<()> {
    let columns = &mut model.schema.columns;
    for (_, split) in model.ensemble.trees.iter().flat_map(walk::splits) {
        if let Condition::Categories(_) = split.condition {
            columns[split.column as usize].kind = ColumnType::Category;
        }
    }
    let Some(recoder) = recoder else { return Ok(()) };
    let entries = recoder.get("enc")?;
    if entries.items()?.len() > 0 {
        entries.expect_length(entries.items()?.len(), columns.len())?;
    }
    for (index, (entry, column)) in entries.items()?.zip(columns).enumerate() {
        let values = entry.get("values")?.integers()?;
        let (mut names, name_type) = match entry.optional("type") {
            Some(field) => read_integer_names(field, values)?,
            None => (read_text_names(entry.get("offsets")?.integers()?, values)?, TEXT),
        };
        let is_ascii = || (0..values.len()).all(|at| (values.integer(at) as u8).is_ascii());
        if name_type == TEXT && (doubts.applies || names.is_empty()) && !is_ascii() {
            doubts.columns.push(index);
            // Without names a column takes only codes, so that no name is scored as another.
            if repeated(&names).is_some() || looks_cut_by_characters(&names) {
                names.clear();
            }
        } else if let Some(name) = repeated(&names) {
            return Err(entries.invalid(&format!("repeats the category \"{name}\"")));
        }
        if name_type != natural_type(&names) && !names.is_empty() {
            model.carried.name_types.push((index, name_type));
        }
        if values.len() > 0 || !names.is_empty() {
            (column.kind, column.categories) = (ColumnType::Category, names);
        }
    }
    Ok(())
}

/// No names at all if they are visibly damaged: see [`Doubts`].
fn read_text_names(offsets: Numbers, bytes: Numbers) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for code in 1..offsets.len() {
        let end = offsets.index(code, bytes.len() + 1)?;
        let name = (offsets.index(code - 1, end + 1)?..end).map(|at| bytes.integer(at) as u8);
        let Ok(name) = String::from_utf8(name.collect()) else { return Ok(Vec::new()) };
        names.push(name);
    }
    Ok(names)
}

/// Whether the names ascend, as pandas orders them, once their lengths are taken as characters.
fn looks_cut_by_characters(names: &[String]) -> bool {
    let characters: Vec<char> = names.concat().chars().collect();
    let mut rest = &characters[..];
    names.iter().map_while(|name| rest.split_off(..name.len())).is_sorted()
}

fn read_integer_names(type_field: Field, values: Numbers) -> Result<(Vec<String>, u8)> {
    let name_type = type_field.count(u8::MAX.into())? as u8;
    let packing = packing(name_type).ok_or_else(|| type_field.invalid("is not an integer type"))?;
    let names = (0..values.len()).map(|at| integer_name(values.integer(at), name_type, packing));
    Ok((names.collect(), name_type))
}

/// Unsigned names are stored as signed ones of the same width.
fn integer_name(value: i64, name_type: u8, packing: Number) -> String {
    let spare = 64 - 8 * packing.size();
    match name_type % 2 {
        0 => format!("{}", (value as u64) << spare >> spare),
        _ => format!("{}", value << spare >> spare),
    }
}

fn packing(name_type: u8) -> Option<Number> {
    INTEGER_TYPES.get(usize::from(name_type.checked_sub(FIRST_INTEGER_TYPE)?)).copied()
}

/// pandas reads a column of whole numbers as int64, so that is how XGBoost will meet them.
fn natural_type(names: &[String]) -> u8 {
    if integer_values(names, INT64).is_some() { INT64 } else { TEXT }
}

/// `None` unless there are names, and the type holds them all: continued training may have added some.
fn integer_values(names: &[String], name_type: u8) -> Option<Vec<i64>> {
    let packing = packing(name_type).filter(|_| !names.is_empty())?;
    let value = |name: &String| {
        name.parse().ok().filter(|&value| integer_name(value, name_type, packing) == *name)
    };
    names.iter().map(value).collect()
}

pub fn write_names(schema: &Schema) -> Value<'_> {
    let count = if schema.named || schema.renames() { schema.columns.len() } else { 0 };
    Value::List(schema.columns[..count].iter().map(|it| Value::text(it.prepared_name())).collect())
}

pub fn write_types(schema: &Schema) -> Value<'static> {
    let is_typed = schema.columns.iter().any(|column| column.kind != ColumnType::Number);
    let count = if schema.named || is_typed { schema.columns.len() } else { 0 };
    let types = schema.columns[..count].iter().map(|column| {
        Value::text(match column.kind {
            ColumnType::Category => "c",
            ColumnType::Boolean => "i",
            _ => "float",
        })
    });
    Value::List(types.collect())
}

pub fn write_recoder(model: &Model) -> Value<'static> {
    let (mut entries, mut segments, mut order) = (Vec::new(), Vec::new(), Vec::new());
    if model.schema.columns.iter().any(|column| !column.categories.is_empty()) {
        segments.push(0);
        let mut name_types = model.carried.name_types.iter().peekable();
        for (index, column) in model.schema.columns.iter().enumerate() {
            let carried = name_types.next_if(|(column, _)| *column == index);
            let (entry, sorted) = write_entry(&column.categories, carried.map_or(INT64, |it| it.1));
            entries.push(entry);
            order.extend(sorted.into_iter().map(|code| code as i64));
            segments.push(order.len() as i64);
        }
    }
    Object::default()
        .put("enc", Value::List(entries))
        .put("feature_segments", Value::integers(Number::I32, &segments))
        .put("sorted_idx", Value::integers(Number::I32, &order))
        .done()
}

/// One column's names, as text unless they fit `name_type`, and its codes in order of their names.
fn write_entry(names: &[String], name_type: u8) -> (Value<'static>, Vec<usize>) {
    let mut entry = Object::default();
    if let (Some(values), Some(packing)) = (integer_values(names, name_type), packing(name_type)) {
        entry.put("type", Value::count(name_type.into()));
        entry.put("values", Value::integers(packing, &values));
        return (entry.done(), codes_in_order(values));
    }
    let mut bytes = Vec::new();
    let mut offsets = vec![0; usize::from(!names.is_empty())];
    for name in names {
        bytes.extend_from_slice(name.as_bytes());
        offsets.push(bytes.len() as i64);
    }
    entry.put("offsets", Value::integers(Number::I32, &offsets));
    entry.put("values", Value::Packed(Number::I8, bytes.into()));
    // XGBoost searches this order, and to it bytes are signed.
    let signed = |name: &String| name.bytes().map(u8::cast_signed).collect::<Vec<_>>();
    (entry.done(), codes_in_order(names.iter().map(signed)))
}

/// A heap, since each use of a slice's sort adds 3 KB to the predict download.
fn codes_in_order(keys: impl IntoIterator<Item: Ord>) -> Vec<usize> {
    let heap: BinaryHeap<_> = keys.into_iter().zip(0..).collect();
    heap.into_sorted_vec().into_iter().map(|(_, code)| code).collect()
}
