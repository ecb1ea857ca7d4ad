//! What a reading has learned by the end of its source, and what it asks of later batches.

use std::sync::Arc;

use super::Reading;
use super::field::{Field, Place, Role};
use super::infer::{FREE_TEXT, NESTED};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::setting::Setting;
use crate::table::csv::Treatment;
use crate::table::text::Convention;
use crate::table::{
    Batch, Cell, Column, ColumnType, Foreign, LabelType, ReadPurpose, RoleNames, Schema, Spelling,
    as_read, quote,
};
use crate::{bail, error};

impl Reading {
    /// What a model or a data set keeps.
    pub fn schema(&self) -> Schema {
        let column = |(feature, Field { name, reader, .. }): (usize, &Field)| Column {
            name: name.clone(),
            kind: reader.kind.unwrap_or_default(),
            categories: reader.dictionary.names().to_vec(),
            convention: reader.convention(),
            spelling: match reader.spelling {
                Spelling::Usual if self.inference.units.has_percentages(feature) => {
                    Spelling::Percent
                }
                _ => reader.spelling.clone(),
            },
            offset: match reader.foreign.as_deref() {
                Some(Foreign::Rounded(rounding)) => rounding.offset,
                _ => 0.0,
            },
            foreign: reader.foreign.clone(),
            ..Column::default()
        };
        let names = |role| -> Vec<String> {
            let named =
                self.with_role(role).filter(|field| !matches!(field.place, Place::Given(_)));
            named.map(|field| field.name.clone()).collect()
        };
        let label = self.with_role(Role::Label).next().map(|field| &field.reader);
        Schema {
            columns: self.features().iter().enumerate().map(column).collect(),
            named: self.named,
            label_names: names(Role::Label),
            label_type: match label.map(|reader| (reader.kind, &reader.dictionary)) {
                Some((Some(ColumnType::Boolean), _)) => LabelType::Boolean,
                Some((Some(ColumnType::Category), classes)) => {
                    LabelType::Text(classes.names().to_vec())
                }
                _ => LabelType::Number,
            },
            roles: RoleNames {
                bounds: [names(Role::LabelLower), names(Role::LabelUpper)].concat(),
                base_margins: names(Role::BaseMargin),
                group: names(Role::Group),
                weight: names(Role::Weight),
                label_unit: label.and_then(|reader| reader.spelling.unit()).map(String::from),
            },
            missing: self.missing,
            markers: self.markers.clone(),
            exact_labels: self.inference.labels.rounded(),
        }
    }

    pub fn notes(&self) -> Vec<Note> {
        let inference = &self.inference;
        let left_out = inference.left_out.iter().map(|&(ref name, reason)| {
            let fact = format!("Column {} was left out: {reason}.", quote(name));
            let (auto, features, types) = (Setting::AutoTrain, Setting::Features, Setting::Types);
            let note = match reason {
                NESTED => Note::new(fact + " Give each of their parts a column."),
                FREE_TEXT => {
                    Note::new(fact).advising(auto, format_args!("To learn from it, use {auto}."))
                }
                _ => Note::new(fact).advising(
                    features,
                    format_args!("To use it, name it in {features} or {types}."),
                ),
            };
            note.about(name)
        });
        let is_late_text = |it: &&Field| {
            it.reader.is_no_name.is_some() && it.reader.kind == Some(ColumnType::Category)
        };
        let late_text = self.features().iter().filter(is_late_text).map(|field| {
            let fact = format!(
                "Column {} began with nothing but spellings of missing, such as NA, so those are \
                 missing in it.",
                quote(&field.name)
            );
            let advice = format_args!("If they are categories, declare it in {}.", Setting::Types);
            Note::new(fact).about(&field.name).advising(Setting::Types, advice)
        });
        let is_feature = |name: &String| self.features().iter().any(|it| it.name == *name);
        let used = self.fields.iter().filter(|field| match field.role {
            Role::Order => !is_feature(&field.name),
            role => role != Role::Unused,
        });
        left_out
            .chain(inference.notes.iter().cloned())
            .chain(late_text)
            .chain(used.flat_map(|field| self.field_notes(field)))
            .chain(inference.units.warnings(&self.fields).into_iter().map(Note::new))
            .chain(inference.labels.note())
            .collect()
    }

    /// The error for a source whose first `rows` all lack a label.
    pub fn lacks_labels(&self, rows: usize) -> Error {
        let fault = error!(
            InvalidData,
            "The label is missing in all of the first {rows} rows: {} has no value that can be read.",
            quote(&self.label_name())
        );
        let is_number = |it: &Field| it.reader.kind == Some(ColumnType::Number);
        if self.unseen.is_none() || !self.with_role(Role::Label).all(is_number) {
            return fault;
        }
        let classes = Setting::LoadClasses;
        let advice = format_args!(
            "If its cells name classes that the model only numbers, give them in {classes}."
        );
        fault.advising(classes, advice)
    }

    /// Ends the handing on of f64 values, except for these features.
    pub fn keep_precise(&mut self, is_wanted: impl Fn(usize) -> bool) {
        for (feature, field) in self.fields[..self.feature_count].iter_mut().enumerate() {
            field.is_precise = is_wanted(feature) || field.is_prepared_date();
        }
    }

    /// The columns to hand back for the batch that was applied last: typed for a preview, where a
    /// cell that does not fit stays as it is, and otherwise as they were written.
    pub fn kept<'a>(&'a self, batch: &'a Batch) -> Vec<(String, Vec<Cell<'a>>)> {
        let cells = |column: Option<usize>| {
            (0..batch.rows)
                .map(move |row| column.map_or(Cell::Absent, |at| batch.grid.cell(row, at)))
        };
        let written = |name: String, column| (name, cells(column).collect());
        let header = &batch.header;
        if self.options.purpose == ReadPurpose::Preview {
            let typed = |it: &'a Field| {
                cells(it.column()).map(|cell| as_read(&it.reader, cell).unwrap_or(cell))
            };
            self.fields.iter().map(|field| (field.name.clone(), typed(field).collect())).collect()
        } else if self.options.keeps_all {
            (0..header.columns)
                .map(|column| written(header.name(column).into(), Some(column)))
                .collect()
        } else {
            self.options.keep.iter().map(|name| written(name.clone(), header.find(name))).collect()
        }
    }

    /// How the CSV parser should treat each column of the bound header.
    pub fn treatments(&self) -> Vec<Treatment> {
        let Some(header) = &self.binding.header else { return Vec::new() };
        if self.options.keeps_all {
            return vec![Treatment::Text; header.columns];
        }
        let mut treatments = vec![Treatment::Skip; header.columns];
        for (field, column) in self.fields.iter().filter_map(|it| Some((it, it.column()?))) {
            let is_first_use = treatments[column] == Treatment::Skip;
            treatments[column] = match (field.reader.kind, field.reader.decimal.chosen) {
                (Some(ColumnType::Number), mark) if is_first_use && field.role != Role::Unused => {
                    Treatment::Number(
                        mark.map(|it| if it == Convention::European { b',' } else { b'.' }),
                    )
                }
                _ => Treatment::Text,
            };
        }
        for column in self.totals.columns().filter_map(|name| header.find(name)) {
            if treatments[column] == Treatment::Skip {
                treatments[column] = Treatment::Text;
            }
        }
        for column in self.options.keep.iter().filter_map(|name| header.find(name)) {
            treatments[column] = Treatment::Text;
        }
        treatments
    }

    /// Where every column is a feature, one that the first rows lacked cannot be passed over.
    pub fn refuse_new_columns(&self, batch: &Batch) -> Result<()> {
        let header = &batch.header;
        let Some(first) = self.inference.all_columns.as_ref().filter(|it| !Arc::ptr_eq(it, header))
        else {
            return Ok(());
        };
        if !header.is_named() && !first.is_named() && header.columns == first.columns {
            return Ok(());
        }
        let (features, ignore) = (Setting::Features, Setting::Ignore);
        for column in 0..header.columns {
            let name = header.name(column);
            if first.find(&name).is_some()
                || self.options.ignore.iter().any(|ignored| *ignored == name)
                || self.fields.iter().any(|field| field.column() == Some(column))
            {
                continue;
            }
            let name = quote(&name);
            if !header.is_records() {
                let table = batch.origin.table();
                bail!(
                    InvalidData,
                    "{table} has a column {name} that the rows before it lack. Drop it, or list it in {ignore}."
                );
            }
            if let Some(row) = batch.grid.column(column).position(|cell| cell != Cell::Absent) {
                bail!(
                    InvalidData,
                    "{} has a key {name} that none of the first rows has, and those set the columns. List it in {features} or {ignore}.",
                    batch.origin.place(row)
                );
            }
        }
        Ok(())
    }
}
