//! Whole tables, read and prepared by a model's schema on the caller's thread.

use std::sync::Arc;

use super::Preparation;
use super::offsets::Offsets;
use crate::error::Result;
use crate::memory;
use crate::table::{
    Batch, Part, ReadOptions, ReadPurpose, Reader, Reading, Rows, Schema, Step, Texts, TypedRows,
};

/// Takes one table after another: its batches, and then `None`.
pub struct PreparedTable {
    reader: Reader,
    offsets: Offsets,
    preparation: Option<Arc<Preparation>>,
    has_begun: bool,
}

/// Some consecutive rows of a table.
#[derive(Default)]
pub struct HeldRows {
    pub prepared: Rows,
    /// As they were read, if columns were derived from them.
    pub(super) derived_from: Option<(TypedRows, Arc<Preparation>)>,
}

impl HeldRows {
    /// A value of the user's column, less any offset.
    pub fn value(&self, row: usize, column: usize) -> f64 {
        match &self.derived_from {
            Some((typed, it)) => typed.value(row, column) - it.input.columns[column].offset,
            None => self.prepared.features.get(row, column).into(),
        }
    }

    /// Gives every row one [`Self::value`] in the user's column, or this text if it holds free text.
    pub fn fill(&mut self, column: usize, value: f64, text: &str) -> Result<()> {
        let Some((typed, preparation)) = &mut self.derived_from else {
            self.prepared.features = self.prepared.features.with_column(column, value as f32)?;
            return Ok(());
        };
        let (rows, value) = (typed.features.rows, value + preparation.input.columns[column].offset);
        typed.features = typed.features.with_column(column, value as f32)?;
        typed.precise.retain(|precise| precise.0 != column);
        let place = typed.precise.partition_point(|precise| precise.0 < column);
        typed.precise.insert(place, (column, memory::filled(value, rows)?));
        for (_, texts) in typed.texts.iter_mut().filter(|texts| texts.0 == column) {
            *texts = Texts::repeated(if value.is_nan() { "" } else { text.trim() }, rows);
        }
        self.prepared = preparation.apply(typed)?;
        Ok(())
    }
}

impl PreparedTable {
    /// `schema` is of the user's columns.
    pub fn new(
        schema: &Schema,
        preparation: Option<Arc<Preparation>>,
        purpose: ReadPurpose,
    ) -> Result<Self> {
        let options =
            ReadOptions { purpose, prepares: preparation.is_some(), ..ReadOptions::default() };
        let reader = Reader::new(Reading::by_schema(schema, options)?, false);
        Ok(Self { reader, offsets: Offsets::of(schema), preparation, has_begun: false })
    }

    /// Drops what is left of a table, which may have failed half-way.
    pub fn reset(&mut self) {
        self.reader.reset();
        self.has_begun = false;
    }

    /// `schema` is the one that it was made with.
    pub fn push(&mut self, schema: &Schema, batch: Option<Batch>) -> Result<()> {
        let Some(batch) = batch else {
            self.reader.close();
            return Ok(());
        };
        if !std::mem::replace(&mut self.has_begun, true) {
            self.reader.reading.begin(schema, &batch, &batch.header)?;
        }
        self.reader.push(Part::default(), batch);
        Ok(())
    }

    /// The next rows that are ready. There may be none until later batches have settled them.
    pub fn next_rows(&mut self) -> Result<Option<HeldRows>> {
        while self.has_begun {
            match self.reader.step()? {
                Some(Step::Rows(typed)) => return self.prepare(typed).map(Some),
                Some(_) => break,
                None => {}
            }
        }
        Ok(None)
    }

    fn prepare(&self, typed: TypedRows) -> Result<HeldRows> {
        Ok(match self.preparation.clone() {
            Some(it) => HeldRows { prepared: it.apply(&typed)?, derived_from: Some((typed, it)) },
            None => HeldRows { prepared: self.offsets.apply(typed), derived_from: None },
        })
    }

    /// The reading of the latest table, unless that had no rows.
    pub fn reading(&self) -> Option<&Reading> {
        self.has_begun.then_some(&self.reader.reading)
    }
}
