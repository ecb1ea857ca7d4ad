//! The loaded model behind JavaScript's `Model`.

use js_sys::Float32Array;
use wasm_bindgen::prelude::*;

use super::input::TableReader;
use super::values::{options_from, to_js};
use crate::error::Result;
use crate::memory;
use crate::model::{Format, Importance, Model, Output, Scorer, choose_grid, with_column};
use crate::table::{Column, Matrix, Schema};

/// Enough for a page that predicts, classifies and explains in turn.
const KEPT_SCORERS: usize = 4;

/// Scoring takes three steps: `select` an output, `read` a batch, then `score` ranges of it.
#[wasm_bindgen]
pub struct LoadedModel {
    model: Model,
    warnings: Vec<String>,
    reader: TableReader,
    batch: Matrix,
    /// With the output and rounds that each was made for. The selected one is last.
    scorers: Vec<((Output, Option<usize>), Scorer)>,
}

#[wasm_bindgen]
impl LoadedModel {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8], options: JsValue) -> Result<Self> {
        let (model, warnings) = Model::load_with(bytes, &options_from(options)?)?;
        let reader = TableReader::new(&model.schema)?;
        Ok(Self { model, warnings, reader, batch: no_rows(), scorers: Vec::new() })
    }

    pub fn describe(&self) -> JsValue {
        to_js(&self.model.description())
    }

    /// What loading found worth telling the user.
    pub fn warnings(&self) -> JsValue {
        to_js(&self.warnings)
    }

    pub fn tree(&self, index: usize) -> JsValue {
        to_js(&self.model.flat_tree(index))
    }

    pub fn save(&self, json: bool) -> Vec<u8> {
        self.model.save(if json { Format::Json } else { Format::Ubjson })
    }

    pub fn importance(&self, measure: &str) -> Result<Vec<f64>> {
        self.model.importance(Importance::parse(measure)?)
    }

    /// `shares` is one row's contributions.
    #[wasm_bindgen(js_name = explainRow)]
    pub fn explain_row(&self, shares: &[f32], question: JsValue) -> Result<JsValue> {
        Ok(to_js(&self.model.explain_row(shares, &options_from(question)?)?))
    }

    /// At most `count` of a column's `sorted` values, to try in partial dependence.
    pub fn grid(&self, column: usize, sorted: &[f32], count: usize) -> Result<Vec<f32>> {
        choose_grid(&self.model.schema.columns[column], sorted, count)
    }

    /// Returns how many values a row gives.
    pub fn select(&mut self, output: JsValue, rounds: Option<usize>) -> Result<usize> {
        let request = (options_from(output)?, rounds);
        let entry = match self.scorers.iter().position(|(made_for, _)| *made_for == request) {
            Some(index) => self.scorers.remove(index),
            None => (request, Scorer::new(&self.model, request.0, rounds)?),
        };
        if self.scorers.len() == KEPT_SCORERS {
            self.scorers.remove(0);
        }
        let width = entry.1.width();
        self.scorers.push(entry);
        Ok(width)
    }

    pub fn read(&mut self, batch: &JsValue) -> Result<()> {
        self.release();
        self.batch = self.reader.read(batch)?;
        Ok(())
    }

    /// The values in a batch of the columns that were the base margins in training, row-major.
    pub fn margins(&self, batch: &JsValue) -> Result<Vec<f32>> {
        let mut schema = Schema { named: true, ..Schema::default() };
        for name in &self.model.schema.roles.base_margins {
            schema.columns.push(Column { name: name.clone(), ..Column::default() });
        }
        let (rows, width) = (TableReader::new(&schema)?.read(batch)?, schema.columns.len());
        Ok((0..rows.rows * width).map(|cell| rows.get(cell / width, cell % width)).collect())
    }

    /// Frees the batch.
    pub fn release(&mut self) {
        self.batch = no_rows();
    }

    /// One column of the batch.
    pub fn column(&self, column: usize) -> Vec<f32> {
        (0..self.batch.rows).map(|row| self.batch.get(row, column)).collect()
    }

    /// Gives every row of the batch the same value in one column.
    pub fn fill(&mut self, column: usize, value: f32) -> Result<()> {
        self.batch = with_column(&self.batch, column, value)?;
        Ok(())
    }

    /// Scores the rows from `start` up to `end` into `out`, from its element `offset` on.
    pub fn score(
        &self,
        start: usize,
        end: usize,
        base_margin: Option<Vec<f32>>,
        out: &Float32Array,
        offset: u32,
    ) -> Result<()> {
        let (_, scorer) = &self.scorers[self.scorers.len() - 1];
        let mut values = memory::filled(0.0, memory::cells(end - start, scorer.width())?)?;
        scorer.score(&self.batch, start..end, base_margin.as_deref(), &mut values)?;
        out.subarray(offset, offset + values.len() as u32).copy_from(&values);
        Ok(())
    }
}

fn no_rows() -> Matrix {
    Matrix::dense(0, 0, Vec::new())
}
