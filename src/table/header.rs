//! The columns of a batch.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::limits::MAX_COLUMNS;
use super::quote;
use crate::error::{Error, Result};
use crate::setting::Setting;
use crate::{bail, error};

/// The kind of table that a batch came from. Mirrors `Batch.form` in js/input/batch.ts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Row objects. The header has the keys so far.
    Records,
    /// Row objects. The header has every key that will be read.
    AllRecords,
    Columns,
    Matrix,
}

#[derive(Debug, PartialEq)]
pub struct Header {
    pub form: Form,
    pub columns: usize,
    /// `None` where columns are known by position.
    names: Option<Vec<String>>,
    positions: FxHashMap<Box<str>, u32>,
    /// By column, or empty.
    pub hints: Vec<Option<Hint>>,
}

/// What a file's own schema or layout says of a column. Mirrors `Hint` in js/input/batch.ts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Its values were declared as categories.
    Category,
    /// It names the rows, as pandas' index and R's row names do.
    Index,
}

impl Header {
    pub fn new(form: Form, columns: usize, names: Option<Vec<String>>) -> Result<Self> {
        if columns > MAX_COLUMNS {
            bail!(LimitExceeded, "The table has {columns} columns; the limit is {MAX_COLUMNS}.");
        }
        let mut positions = FxHashMap::default();
        for (position, name) in names.iter().flatten().enumerate() {
            if positions.insert(name.as_str().into(), position as u32).is_some() {
                bail!(InvalidData, "Two columns are named {}. Rename one.", quote(name));
            }
        }
        Ok(Self { form, columns, names, positions, hints: Vec::new() })
    }

    pub fn is_named(&self) -> bool {
        self.names.is_some()
    }

    pub fn is_records(&self) -> bool {
        matches!(self.form, Form::Records | Form::AllRecords)
    }

    pub fn name(&self, column: usize) -> Cow<'_, str> {
        self.names.as_ref().map_or_else(|| format!("f{column}").into(), |it| (&it[column]).into())
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        if self.is_named() {
            return self.positions.get(name).map(|&position| position as usize);
        }
        let position = name.strip_prefix('f')?.parse().ok()?;
        (position < self.columns && self.name(position) == name).then_some(position)
    }

    /// Gives each of `names` that is no column's the name of the one column that differs from it
    /// only in case and punctuation, unless that `is_taken`.
    #[cfg(feature = "train")]
    pub fn respell<'a>(
        &self,
        names: impl Iterator<Item = &'a mut String>,
        is_taken: impl Fn(&str) -> bool,
    ) {
        use super::text::name_key;
        let absent = Vec::from_iter(names.filter(|name| self.find(name).is_none()));
        if absent.is_empty() {
            return;
        }
        let mut by_key = FxHashMap::<String, Vec<&String>>::default();
        for name in self.names.iter().flatten() {
            by_key.entry(name_key(name)).or_default().push(name);
        }
        for name in absent {
            if let Some(&[column]) = by_key.get(&name_key(name)).map(Vec::as_slice)
                && !is_taken(column)
            {
                name.clone_from(column);
            }
        }
    }

    pub fn hint(&self, column: usize) -> Option<Hint> {
        self.hints.get(column).copied().flatten()
    }

    /// The error for a column that `table` lacks. `role` completes "which is …".
    pub fn lacks(&self, table: &str, name: &str, role: &str) -> Error {
        const LISTED: usize = 12;
        let lack = format!("{table} has no column {}, which is {role}.", quote(name));
        let Some(names) = &self.names else {
            let last = self.columns.saturating_sub(1);
            let (in_matrix, in_file) = (Setting::MatrixNames, Setting::Header);
            let fault =
                error!(InvalidData, "{lack} Its columns have no names, so they are f0 to f{last}.");
            let advice = format_args!("Name them with {in_matrix} or {in_file}.");
            return fault.in_column(name).advising(in_file, advice);
        };
        let listed: Vec<String> = names.iter().take(LISTED).map(|name| quote(name)).collect();
        let rest = if names.len() > LISTED { " and more" } else { "" };
        let fault = error!(InvalidData, "{lack} It has [{}]{rest}.", listed.join(", "));
        fault.in_column(name).suggesting(name, names)
    }
}
