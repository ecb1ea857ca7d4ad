//! Whole tables, read and prepared by a model's schema on the caller's thread.

use super::offsets::Offsets;
use crate::error::Result;
use crate::table::{Batch, Part, ReadOptions, ReadPurpose, Reader, Reading, Rows, Schema, Step};

/// Takes one table after another: its batches, and then `None`.
pub struct PreparedTable {
    reader: Reader,
    offsets: Offsets,
    has_begun: bool,
}

impl PreparedTable {
    pub fn new(schema: &Schema, purpose: ReadPurpose) -> Result<Self> {
        let options = ReadOptions { purpose, ..ReadOptions::default() };
        let reader = Reader::new(Reading::by_schema(schema, options)?, false);
        Ok(Self { reader, offsets: Offsets::of(schema), has_begun: false })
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
    pub fn next_rows(&mut self) -> Result<Option<Rows>> {
        while self.has_begun {
            match self.reader.step()? {
                Some(Step::Rows(typed)) => return Ok(Some(self.offsets.apply(typed))),
                Some(_) => break,
                None => {}
            }
        }
        Ok(None)
    }

    /// The reading of the latest table, unless that had no rows.
    pub fn reading(&self) -> Option<&Reading> {
        self.has_begun.then_some(&self.reader.reading)
    }
}
