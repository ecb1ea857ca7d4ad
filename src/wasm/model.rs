//! The loaded model behind JavaScript's `Model`.

use wasm_bindgen::prelude::*;

use super::table::OpenTable;
use super::values::{options_from, to_js};
use crate::error::Result;
use crate::memory;
use crate::model::formats::Library;
use crate::model::{Format, Importance, Model, Output, Scorer, choose_grid};
use crate::prepare::HeldRows;

/// Enough for a page that predicts, classifies, explains and gives ranges in turn.
const KEPT_SCORERS: usize = 5;

/// Whether a file that begins with these bytes must be converted first.
#[wasm_bindgen(js_name = isForeign)]
pub fn is_foreign(start: &[u8]) -> bool {
    Library::of(start).is_some()
}

#[wasm_bindgen]
extern "C" {
    /// js-sys copies only into a whole array, and making a subarray is a twentieth of scoring a row.
    #[wasm_bindgen(js_name = Float32Array, typescript_type = "Float32Array")]
    pub type Results;

    #[wasm_bindgen(method, js_class = "Float32Array")]
    fn set(this: &Results, values: &[f32], offset: u32);
}

/// Scoring takes three steps: `select` an output, take hold of rows, then `score` ranges of them.
#[wasm_bindgen]
pub struct LoadedModel {
    pub(super) model: Model,
    warnings: Vec<String>,
    /// Kept from the last table, since building its dictionaries costs more than reading a row.
    pub(super) spare_table: Option<OpenTable>,
    pub(super) rows: HeldRows,
    /// With the output and rounds that each was made for. The selected one is last.
    scorers: Vec<((Output, Option<usize>), Scorer)>,
}

#[wasm_bindgen]
impl LoadedModel {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8], options: JsValue) -> Result<Self> {
        let (model, warnings) = Model::load_with(bytes, &options_from(options)?)?;
        Ok(Self {
            model,
            warnings,
            spare_table: None,
            rows: HeldRows::default(),
            scorers: Vec::new(),
        })
    }

    pub fn describe(&self) -> JsValue {
        to_js(&self.model.description())
    }

    /// What loading found worth telling the user.
    pub fn warnings(&self) -> JsValue {
        to_js(&self.warnings)
    }

    #[wasm_bindgen(js_name = preparedNames)]
    pub fn prepared_names(&self) -> Vec<String> {
        self.model.prepared_names()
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
    pub fn grid(&self, column: usize, sorted: &[f64], count: usize) -> Result<Vec<f64>> {
        choose_grid(&self.model.input().columns[column], sorted, count)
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

    /// One of the user's columns, less any offset, of the rows that are held.
    pub fn column(&self, column: usize) -> Vec<f64> {
        (0..self.rows.prepared.features.rows).map(|row| self.rows.value(row, column)).collect()
    }

    /// The column of the rows that are held that has one of the [`Self::prepared_names`].
    #[wasm_bindgen(js_name = preparedColumn)]
    pub fn prepared_column(&self, column: usize) -> Vec<f32> {
        let rows = &self.rows.prepared;
        (0..rows.features.rows).map(|row| self.model.prepared_value(rows, row, column)).collect()
    }

    /// Gives all rows that are held the same value, and any free text, in one of the user's columns.
    pub fn fill(&mut self, column: usize, value: f64, text: &str) -> Result<()> {
        self.rows.fill(column, value, text)
    }

    /// Turns predictions into the lower ends of their ranges, and spreads into the upper ends.
    pub fn widen(&self, predictions: &mut [f32], spreads: &mut [f32], coverage: f64) -> Result<()> {
        let bounds = self.model.checked_intervals()?.bounds(coverage);
        for (prediction, spread) in predictions.iter_mut().zip(spreads) {
            [*prediction, *spread] = self.model.range(*prediction, *spread, bounds);
        }
        Ok(())
    }

    /// Scores the rows from `start` up to `end` into `out`, from its element `offset` on.
    pub fn score(&self, start: usize, end: usize, out: &Results, offset: u32) -> Result<()> {
        let (_, scorer) = &self.scorers[self.scorers.len() - 1];
        let mut values = memory::filled(0.0, memory::cells(end - start, scorer.width())?)?;
        scorer.score(
            &self.rows.prepared.features,
            start..end,
            self.rows.prepared.base_margins(start..end),
            &mut values,
        )?;
        out.set(&values, offset);
        Ok(())
    }
}
