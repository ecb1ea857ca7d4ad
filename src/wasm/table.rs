//! A table on its way through a loaded model.

use wasm_bindgen::prelude::*;

use super::input::BatchReader;
use super::model::LoadedModel;
use super::values::to_js;
use crate::error::Result;
use crate::model::Check;
use crate::prepare::PreparedTable;
use crate::table::{ReadPurpose, Reading};

/// It lives apart from its model, since a row's getter may score another table meanwhile.
#[wasm_bindgen]
pub struct OpenTable {
    batches: BatchReader,
    rows: PreparedTable,
    check: Option<Check>,
}

#[wasm_bindgen]
impl LoadedModel {
    /// A table that is only checked may lack any column.
    #[wasm_bindgen(js_name = openTable)]
    pub fn open_table(&mut self, is_checked: bool) -> Result<OpenTable> {
        if let Some(table) = self.spare_table.take_if(|_| !is_checked) {
            return Ok(table);
        }
        let purpose = if is_checked { ReadPurpose::Check } else { ReadPurpose::Predict };
        let rows = PreparedTable::new(self.model.input(), self.model.preparation.clone(), purpose)?;
        Ok(OpenTable {
            batches: BatchReader::default(),
            rows,
            check: is_checked.then(Check::default),
        })
    }

    /// Takes a `Batch` of js/input/batch.ts, or `undefined` after the last.
    pub fn read(&self, table: &mut OpenTable, batch: &JsValue) -> Result<()> {
        let batch = (!batch.is_undefined()).then(|| table.batches.read(batch)).transpose()?;
        table.rows.push(self.model.input(), batch)
    }

    /// Takes hold of the next rows that are ready, and returns their count; 0 if there are none.
    #[wasm_bindgen(js_name = nextRows)]
    pub fn next_rows(&mut self, table: &mut OpenTable) -> Result<usize> {
        self.rows = table.rows.next_rows()?.unwrap_or_default();
        if let Some(check) = &mut table.check {
            check.add(self.model.input(), &self.rows);
        }
        Ok(self.rows.prepared.features.rows)
    }

    /// Returns the findings, if there are any.
    #[wasm_bindgen(js_name = closeTable)]
    pub fn close_table(&mut self, mut table: OpenTable) -> JsValue {
        let findings = |reading: &Reading| match &table.check {
            Some(check) => check.findings(self.model.input(), reading),
            None => reading.warnings_by_feature(),
        };
        let findings = table.rows.reading().map(findings).filter(|it| !it.is_empty());
        self.rows = Default::default();
        if table.check.is_none() {
            table.rows.reset();
            self.spare_table = Some(table);
        }
        findings.map_or(JsValue::UNDEFINED, |findings| to_js(&findings))
    }
}
