//! Finds a reading's fields among a batch's columns.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Reading;
use super::field::{Field, Place, Role};
use crate::bail;
use crate::error::Result;
use crate::setting::Setting;
use crate::table::column::Unseen;
use crate::table::text::name_key;
use crate::table::{Batch, Form, Header, ReadPurpose};

#[derive(Default)]
pub(super) struct Binding {
    pub header: Option<Arc<Header>>,
    /// Each column's feature. It is made when sparse rows first need it.
    pub features_by_column: Vec<Option<u32>>,
}

impl Reading {
    /// Prepares for a batch, and refuses one that does not go with the others.
    pub fn bind(&mut self, batch: &Batch) -> Result<()> {
        self.check_given_widths(batch)?;
        let header = &batch.header;
        if self.is_bound_to(header) {
            return Ok(());
        }
        self.binding = Binding::default();
        for field in self.fields.iter_mut().filter(|it| !matches!(it.place, Place::Given(_))) {
            field.place = header.find(&field.name).map_or(Place::Absent, Place::Column);
        }
        let lacks_feature = self.features().iter().any(|field| field.place == Place::Absent);
        if header.is_named() {
            match_loosely(&mut self.fields, header);
        } else if lacks_feature || !self.named {
            self.bind_by_position(batch)?;
        }
        self.refuse_absent_columns(batch)?;
        self.expect_codes(header.form == Form::Matrix);
        self.binding.header = Some(header.clone());
        Ok(())
    }

    /// The features are the columns that have no other role.
    fn bind_by_position(&mut self, batch: &Batch) -> Result<()> {
        let (features, others) = self.fields.split_at_mut(self.feature_count);
        let listed = self.options.ignore.iter().chain(&self.options.keep);
        let taken: Vec<usize> = (others.iter().filter_map(Field::own_column))
            .chain(listed.filter_map(|name| batch.header.find(name)))
            .collect();
        let free = (0..batch.header.columns).filter(|column| !taken.contains(column));
        let (found, needed) = (free.clone().count(), features.len());
        if found != needed {
            let table = batch.origin.table();
            bail!(InvalidData, "{table} has {found} unnamed columns, but {needed} are needed.");
        }
        features
            .iter_mut()
            .zip(free)
            .for_each(|(field, column)| field.place = Place::Column(column));
        Ok(())
    }

    /// A row object may lack any key. Other tables must have every column.
    fn refuse_absent_columns(&self, batch: &Batch) -> Result<()> {
        let Batch { header, origin, .. } = batch;
        if header.is_records() || self.options.purpose == ReadPurpose::Check {
            return Ok(());
        }
        if let Some(name) = self.options.keep.iter().find(|name| header.find(name).is_none()) {
            return Err(header.lacks(&origin.table(), name, &format!("in {}", Setting::Keep)));
        }
        let is_lacking =
            |field: &&Field| field.place == Place::Absent && field.role != Role::Unused;
        match self.fields.iter().find(is_lacking) {
            Some(field) => {
                Err(header.lacks(&origin.table(), &field.name, &self.describe(field.role)))
            }
            None => Ok(()),
        }
    }

    /// Completes "which is …".
    pub(super) fn describe(&self, role: Role) -> String {
        match role {
            Role::Feature if self.named => "a feature".into(),
            Role::Feature => "a feature known by position, as in row arrays or a matrix".into(),
            Role::Order => "the one to order the rows by".into(),
            _ => format!("the {}", role.setting()),
        }
    }

    /// A matrix cannot spell names such as "Oslo", so there a number is taken as a code.
    fn expect_codes(&mut self, is_matrix: bool) {
        let Some(unseen) = self.unseen else { return };
        for Field { reader, .. } in &mut self.fields[..self.feature_count] {
            let names = reader.dictionary.names();
            let is_word = |name: &String| name.parse::<f64>().is_err();
            let takes_codes = names.is_empty() || (is_matrix && names.iter().all(is_word));
            reader.unseen = if takes_codes && !reader.was_empty { Unseen::Code } else { unseen };
        }
    }
}

/// Gives an absent field the one spare column whose name differs only in case and punctuation.
fn match_loosely(fields: &mut [Field], header: &Header) {
    if fields.iter().all(|field| field.place != Place::Absent) {
        return;
    }
    let taken: FxHashSet<usize> = fields.iter().filter_map(Field::own_column).collect();
    // By key: the fields that lack a column, and the columns that lack a field.
    let mut pairs = FxHashMap::<String, [Vec<usize>; 2]>::default();
    for (index, field) in fields.iter().enumerate().filter(|(_, it)| it.place == Place::Absent) {
        pairs.entry(name_key(&field.name)).or_default()[0].push(index);
    }
    for column in (0..header.columns).filter(|column| !taken.contains(column)) {
        if let Some([_, columns]) = pairs.get_mut(&name_key(&header.name(column))) {
            columns.push(column);
        }
    }
    for [lacking, columns] in pairs.values() {
        if let ([field], [column]) = (&lacking[..], &columns[..]) {
            fields[*field].place = Place::Column(*column);
        }
    }
}
