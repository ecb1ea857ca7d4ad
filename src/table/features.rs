//! From a batch's cells to the rows of a [`Matrix`].

use std::sync::Arc;

use super::column::{ColumnReader, Unseen, normal, settle_conventions};
use super::text::Votes;
use super::{
    Batch, Cell, ColumnType, Form, Header, Matrix, Numbers, Origin, Schema, SparseIndex, Values,
};
use crate::error::Result;
use crate::{bail, error, memory};

pub struct FeatureEncoder {
    pub names: Vec<String>,
    pub readers: Vec<ColumnReader>,
    /// See [`Schema::named`].
    pub named: bool,
    pub missing: Option<f32>,
    /// With a model's columns, what becomes of a name that it lacks.
    unseen: Option<Unseen>,
    header: Option<Arc<Header>>,
    /// Each feature's column under `header`.
    sources: Vec<Option<usize>>,
    /// The reverse, for sparse rows. It is made when they first need it.
    features_by_column: Vec<Option<u32>>,
}

/// What can be encoded without changing a reader, and so on any thread.
#[derive(Default)]
pub struct Draft {
    values: Vec<f32>,
    /// Features that stopped early, with the row of the cell that they refused.
    unfinished: Vec<(usize, usize)>,
}

impl FeatureEncoder {
    pub fn new(
        names: Vec<String>,
        readers: Vec<ColumnReader>,
        named: bool,
        missing: Option<f32>,
    ) -> Self {
        let (sources, features_by_column) = Default::default();
        Self {
            names,
            readers,
            named,
            missing,
            unseen: None,
            header: None,
            sources,
            features_by_column,
        }
    }

    pub fn by_schema(schema: &Schema, missing: Option<f32>, unseen: Unseen) -> Result<Self> {
        let mut readers = memory::with_capacity(schema.columns.len())?;
        readers.extend(schema.columns.iter().map(|column| ColumnReader::of(column, missing)));
        if unseen == Unseen::Added {
            // Learning on, a column that was a number column by default takes its first value's type.
            for reader in readers.iter_mut().filter(|reader| reader.was_empty) {
                reader.kind = reader.kind.filter(|&kind| kind != ColumnType::Number);
            }
        }
        let names = schema.columns.iter().map(|column| column.name.clone()).collect();
        Ok(Self { unseen: Some(unseen), ..Self::new(names, readers, schema.named, missing) })
    }

    #[cfg(feature = "train")]
    pub fn sources(&self) -> &[Option<usize>] {
        &self.sources
    }

    /// Finds the features among a batch's columns. Those of an unnamed table that are `taken` have
    /// another role.
    pub fn bind(&mut self, batch: &Batch, taken: &[usize]) -> Result<()> {
        let header = &batch.header;
        if self.header.as_ref().is_some_and(|bound| Arc::ptr_eq(bound, header) || bound == header) {
            return Ok(());
        }
        self.header = None;
        self.features_by_column.clear();
        self.sources = self.names.iter().map(|name| header.find(name)).collect();
        let absent = self.sources.iter().position(Option::is_none);
        if !header.is_named() && (absent.is_some() || !self.named) {
            let free = (0..header.columns).filter(|column| !taken.contains(column));
            self.sources = free.map(Some).collect();
            let (found, needed) = (self.sources.len(), self.names.len());
            if found != needed {
                let table = batch.origin.table();
                bail!(InvalidData, "{table} has {found} unnamed columns, but {needed} are needed.");
            }
        } else if let Some(feature) = absent.filter(|_| !header.is_records()) {
            return Err(header.lacks(&batch.origin.table(), &self.names[feature], self.role()));
        }
        self.expect_codes(header.form == Form::Matrix);
        self.header = Some(header.clone());
        Ok(())
    }

    /// Refuses row objects in which every feature is absent: they are meant for another model.
    pub fn check_some_key_matches(&self, sample: &[Batch]) -> Result<()> {
        let has_key = |batch: &Batch| {
            let mut columns = self.names.iter().filter_map(|name| batch.header.find(name));
            !batch.header.is_records()
                || columns.any(|column| batch.grid.column(column).any(|cell| cell != Cell::Absent))
        };
        match self.names.first() {
            Some(name) if !sample.iter().any(has_key) => Err(error!(
                InvalidData,
                "No key of the row objects is a feature. Expected a key such as {}, which is {}.",
                super::quote(name),
                self.role()
            )),
            _ => Ok(()),
        }
    }

    /// The first half of encoding a bound batch. It may take the batch's numbers.
    pub fn draft(&self, batch: &mut Batch) -> Result<Draft> {
        if batch.sparse.is_some() {
            return Ok(Draft::default());
        }
        if let Some(mut values) = self.take_ready_rows(batch) {
            values.iter_mut().for_each(|value| *value = normal(*value, self.missing));
            return Ok(Draft { values, unfinished: Vec::new() });
        }
        let width = self.readers.len();
        let mut values = memory::filled(f32::NAN, memory::cells(batch.rows, width)?)?;
        let mut unfinished = Vec::new();
        for (feature, (reader, source)) in self.readers.iter().zip(&self.sources).enumerate() {
            let Some(column) = *source else { continue };
            let takes_numbers = reader.kind == Some(ColumnType::Number);
            for row in 0..batch.rows {
                if takes_numbers && let Some(number) = batch.grid.number(row, column) {
                    values[row * width + feature] = normal(number as f32, reader.missing);
                    continue;
                }
                let Ok(value) = reader.feature(batch.grid.cell(row, column)) else {
                    unfinished.push((feature, row));
                    break;
                };
                values[row * width + feature] = value;
            }
        }
        Ok(Draft { values, unfinished })
    }

    /// The second half, which must see the batches in order, since codes follow first appearance.
    pub fn finish(&mut self, batch: &Batch, draft: Draft) -> Result<Matrix> {
        if let Some(index) = &batch.sparse {
            return self.encode_sparse(batch, index);
        }
        let Draft { mut values, unfinished } = draft;
        let width = self.readers.len();
        // The earliest row's fault is reported, wherever the batches are cut.
        let (mut end, mut fault) = (batch.rows, None);
        for (feature, start) in unfinished {
            let Some(column) = self.sources[feature] else { continue };
            for row in start..end {
                match self.readers[feature].learn_feature(batch.grid.cell(row, column)) {
                    Ok(value) => values[row * width + feature] = value,
                    Err(error) => {
                        fault = Some(batch.origin.locate(row, &self.names[feature], error));
                        end = row;
                        break;
                    }
                }
            }
        }
        fault.map_or_else(|| Ok(Matrix::dense(batch.rows, width, values)), Err)
    }

    fn role(&self) -> &'static str {
        if self.named {
            "a feature"
        } else {
            "a feature known by position, as in row arrays or a matrix"
        }
    }

    /// A matrix cannot spell names such as "Oslo", so there a number is taken as a code.
    fn expect_codes(&mut self, is_matrix: bool) {
        let Some(unseen) = self.unseen else { return };
        for reader in &mut self.readers {
            let names = reader.dictionary.names();
            let is_word = |name: &String| name.parse::<f64>().ok().is_none();
            let takes_codes = names.is_empty() || (is_matrix && names.iter().all(is_word));
            reader.unseen = if takes_codes && !reader.was_empty { Unseen::Code } else { unseen };
        }
    }

    /// The batch's own buffer, if it is laid out as the matrix will be.
    fn take_ready_rows(&self, batch: &mut Batch) -> Option<Vec<f32>> {
        let grid = &mut batch.grid;
        let Numbers::Single(values) = &mut grid.values else { return None };
        let is_ready = |(feature, reader): (usize, &ColumnReader)| {
            reader.kind == Some(ColumnType::Number) && self.sources[feature] == Some(feature)
        };
        (grid.columns == self.readers.len() && self.readers.iter().enumerate().all(is_ready))
            .then(|| std::mem::take(values))
    }

    fn invert_sources(&self, columns: usize) -> Result<Vec<Option<u32>>> {
        let mut features = memory::filled(None, columns)?;
        for (feature, source) in self.sources.iter().enumerate() {
            if let Some(column) = *source {
                features[column] = Some(feature as u32);
            }
        }
        Ok(features)
    }

    fn encode_sparse(&mut self, batch: &Batch, index: &SparseIndex) -> Result<Matrix> {
        if self.features_by_column.is_empty() {
            self.features_by_column = self.invert_sources(batch.header.columns)?;
        }
        let mut starts = memory::with_capacity(batch.rows + 1)?;
        let mut columns = memory::with_capacity(index.columns.len())?;
        let mut values = memory::with_capacity(index.columns.len())?;
        // Each entry of a row, with its feature in the upper half.
        let mut order: Vec<u64> = Vec::new();
        starts.push(0);
        for (row, bounds) in index.starts.windows(2).enumerate() {
            order.clear();
            for entry in bounds[0]..bounds[1] {
                let feature = self.features_by_column.get(index.columns[entry as usize] as usize);
                let feature = feature.ok_or_else(|| bad_index(batch, row))?;
                order.extend(feature.map(|feature| u64::from(feature) << 32 | u64::from(entry)));
            }
            if !order.is_sorted() {
                order.sort_unstable();
            }
            for (position, key) in order.iter().enumerate() {
                let (feature, entry) = ((key >> 32) as usize, *key as u32 as usize);
                let value = match position > 0 && order[position - 1] >> 32 == key >> 32 {
                    true => Err(error!(InvalidData, "the row has two entries. Sum or drop one.")),
                    false => self.readers[feature].learn_feature(batch.grid.cell(entry, 0)),
                };
                let value =
                    value.map_err(|it| batch.origin.locate(row, &self.names[feature], it))?;
                if !value.is_nan() {
                    columns.push(feature as u32);
                    values.push(value);
                }
            }
            starts.push(values.len() as u32);
        }
        let values = Values::Sparse { starts, columns, values };
        Ok(Matrix { rows: batch.rows, columns: self.readers.len(), values })
    }
}

fn bad_index(batch: &Batch, row: usize) -> crate::error::Error {
    let (place, last) = (batch.origin.place(row), batch.header.columns - 1);
    error!(InvalidData, "{place} has an index that is not a whole number from 0 to {last}.")
}

/// Reads whole tables by a model's schema, on the caller's thread.
pub struct TableEncoder {
    features: FeatureEncoder,
    /// By feature, over the table's batches so far. Empty until it has shown any text.
    votes: Vec<Votes>,
}

impl TableEncoder {
    pub fn new(schema: &Schema) -> Result<Self> {
        let features = FeatureEncoder::by_schema(schema, schema.missing, Unseen::Missing)?;
        Ok(Self { features, votes: Vec::new() })
    }

    /// A batch that starts at row 0 begins a new table.
    pub fn encode(&mut self, mut batch: Batch) -> Result<Matrix> {
        self.features.bind(&batch, &[])?;
        if matches!(&batch.origin, Origin::Tables(it) if it.iter().all(|it| it.first_row == 0)) {
            self.votes.clear();
            self.features.check_some_key_matches(std::slice::from_ref(&batch))?;
        }
        if !batch.grid.texts.is_empty() && batch.sparse.is_none() {
            self.find_conventions(&batch);
        }
        let draft = self.features.draft(&mut batch)?;
        self.features.finish(&batch, draft)
    }

    fn find_conventions(&mut self, batch: &Batch) {
        let FeatureEncoder { readers, sources, .. } = &mut self.features;
        self.votes.resize(readers.len(), Votes::default());
        for ((reader, source), votes) in readers.iter().zip(sources).zip(&mut self.votes) {
            let cells = source.iter().flat_map(|&column| batch.grid.column(column));
            cells.for_each(|cell| reader.vote(cell, votes));
        }
        settle_conventions(readers.iter_mut().zip(self.votes.iter().copied()));
    }
}
