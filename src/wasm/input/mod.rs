//! Rows from JavaScript.

mod batch;
#[cfg(feature = "train")]
mod options;
#[cfg(feature = "train")]
mod source;

use wasm_bindgen::JsValue;

use crate::error::Result;
use crate::table::{Matrix, Schema, TableEncoder};
use batch::BatchReader;
#[cfg(feature = "train")]
pub use source::JsRowSource;

/// Reads the batches of `packTable` (js/input/pack.ts) by a model's schema.
pub struct TableReader {
    batches: BatchReader,
    encoder: TableEncoder,
}

impl TableReader {
    pub fn new(schema: &Schema) -> Result<Self> {
        Ok(Self { batches: BatchReader::default(), encoder: TableEncoder::new(schema)? })
    }

    pub fn read(&mut self, batch: &JsValue) -> Result<Matrix> {
        self.encoder.encode(self.batches.read(batch)?)
    }
}
