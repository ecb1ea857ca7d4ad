//! From constraints and weights by position or name to those by column.

use super::Checked;
use super::value::Value;
use crate::error::Result;
use crate::table::{ColumnType, Schema};
use crate::{bail, error};

const MONOTONE: &str = "monotone_constraints";
const INTERACTION: &str = "interaction_constraints";
const WEIGHTS: &str = "feature_weights";

pub fn monotone(params: &Checked, schema: &Schema) -> Result<Vec<i8>> {
    let columns = schema.columns.len();
    let direction = |value: &Value| value.whole().unwrap_or(0) as i8;
    let mut directions: Vec<i8> = params.list(MONOTONE).iter().map(direction).collect();
    if directions.len() > columns {
        let given = directions.len();
        bail!(InvalidOption, "params.{MONOTONE} has {given} entries for {columns} features.");
    }
    if let Some(Value::Map(entries)) = params.given(MONOTONE) {
        for (name, value) in entries {
            directions.resize(columns, 0);
            directions[index_of(name, schema, MONOTONE)?] = direction(value);
        }
    } else if !directions.is_empty() {
        directions.resize(columns, 0);
    }
    for (column, &direction) in schema.columns.iter().zip(&directions) {
        if direction != 0 && column.kind == ColumnType::Category {
            let name = &column.name;
            bail!(
                InvalidOption,
                "params.{MONOTONE} constrains \"{name}\", whose categories have no order."
            );
        }
    }
    Ok(directions)
}

pub fn interaction(params: &Checked, schema: &Schema) -> Result<Vec<Vec<u32>>> {
    let columns = schema.columns.len();
    let column = |value: &Value| match (value.text(), value.whole()) {
        (Some(name), _) => Ok(index_of(name, schema, INTERACTION)? as u32),
        (_, Some(index)) if index < columns as i64 => Ok(index as u32),
        _ => bail!(
            InvalidOption,
            "params.{INTERACTION} names feature {value}, but there are {columns}, counted from 0."
        ),
    };
    let group = |group: &Value| group.items().iter().flatten().map(column).collect();
    params.list(INTERACTION).iter().map(group).collect()
}

/// A column that an object leaves out weighs 1.
pub fn feature_weights(params: &Checked, schema: &Schema) -> Result<Vec<f32>> {
    let columns = schema.columns.len();
    let weight = |value: &Value| value.number().unwrap_or(0.0) as f32;
    let mut weights = Vec::from_iter(params.list(WEIGHTS).iter().map(weight));
    if !weights.is_empty() && weights.len() != columns {
        let given = weights.len();
        bail!(InvalidOption, "params.{WEIGHTS} has {given} entries for {columns} features.");
    }
    if let Some(Value::Map(entries)) = params.given(WEIGHTS) {
        for (name, value) in entries {
            weights.resize(columns, 1.0);
            weights[index_of(name, schema, WEIGHTS)?] = weight(value);
        }
    }
    Ok(weights)
}

fn index_of(name: &str, schema: &Schema, parameter: &str) -> Result<usize> {
    let names = || schema.columns.iter().map(|column| column.name.as_str());
    names().position(|column| column == name).ok_or_else(|| {
        error!(InvalidOption, "params.{parameter} names \"{name}\", which is not a feature.")
            .suggesting(name, names())
    })
}
