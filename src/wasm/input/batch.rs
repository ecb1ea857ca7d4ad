//! Copies a `Batch` of js/input/batch.ts into wasm memory.

use std::sync::Arc;

use js_sys::{Array, Float32Array, Float64Array, Uint8Array, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::memory;
use crate::table::{
    Batch, Form, Grid, Header, Hint, Numbers, Origin, RowValues, SparseIndex, Stretch, Texts,
};

#[wasm_bindgen]
extern "C" {
    /// A batch or a grid. They share the names of some fields.
    type Fields;

    #[wasm_bindgen(method, getter)]
    fn rows(this: &Fields) -> usize;
    #[wasm_bindgen(method, getter)]
    fn columns(this: &Fields) -> usize;
    #[wasm_bindgen(method, getter)]
    fn names(this: &Fields) -> Option<Array>;
    #[wasm_bindgen(method, getter)]
    fn hints(this: &Fields) -> Option<Array>;
    #[wasm_bindgen(method, getter)]
    fn form(this: &Fields) -> String;
    #[wasm_bindgen(method, getter)]
    fn grid(this: &Fields) -> Fields;
    #[wasm_bindgen(method, getter)]
    fn starts(this: &Fields) -> Option<Uint32Array>;
    #[wasm_bindgen(method, getter)]
    fn indices(this: &Fields) -> Uint32Array;
    #[wasm_bindgen(method, getter)]
    fn label(this: &Fields) -> Option<Fields>;
    #[wasm_bindgen(method, getter)]
    fn weight(this: &Fields) -> Option<Fields>;
    #[wasm_bindgen(method, getter)]
    fn group(this: &Fields) -> Option<Fields>;
    #[wasm_bindgen(method, getter, js_name = baseMargin)]
    fn base_margin(this: &Fields) -> Option<Fields>;
    #[wasm_bindgen(method, getter)]
    fn origins(this: &Fields) -> Vec<f64>;

    #[wasm_bindgen(method, getter)]
    fn values(this: &Fields) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn tags(this: &Fields) -> Option<Uint8Array>;
    #[wasm_bindgen(method, getter)]
    fn text(this: &Fields) -> Option<String>;
    #[wasm_bindgen(method, getter, js_name = textLengths)]
    fn text_lengths(this: &Fields) -> Vec<u32>;
}

/// A typed array as a vector, allocated fallibly.
macro_rules! copy_in {
    ($array:expr) => {{
        let length = $array.length() as usize;
        let mut values = memory::with_capacity(length)?;
        $array.copy_to_uninit(&mut values.spare_capacity_mut()[..length]);
        // SAFETY: the copy has written that many.
        unsafe { values.set_len(length) };
        values
    }};
}
#[cfg(feature = "train")]
pub(super) use copy_in;

/// Remembers the last header, since reading names costs more than reading one row.
#[derive(Default)]
pub struct BatchReader {
    last: Option<(Option<Array>, Arc<Header>)>,
}

impl BatchReader {
    pub fn read(&mut self, batch: &JsValue) -> Result<Batch> {
        let batch: &Fields = batch.unchecked_ref();
        let optional = |grid: Option<Fields>| grid.as_ref().map(read_grid).transpose();
        let sparse = match batch.starts() {
            Some(starts) => {
                let indices = batch.indices();
                Some(SparseIndex { starts: copy_in!(starts), columns: copy_in!(indices) })
            }
            None => None,
        };
        let stretch = |triple: &[f64]| Stretch {
            start: triple[0] as usize,
            batch: (triple[1] >= 0.0).then_some(triple[1] as u64),
            first_row: triple[2] as u64,
        };
        Ok(Batch {
            header: self.header(batch)?,
            rows: batch.rows(),
            grid: read_grid(&batch.grid())?,
            sparse,
            given: RowValues {
                label: optional(batch.label())?,
                weight: optional(batch.weight())?,
                group: optional(batch.group())?,
                base_margin: optional(batch.base_margin())?,
            },
            origin: Origin::Tables(batch.origins().chunks_exact(3).map(stretch).collect()),
        })
    }

    fn header(&mut self, batch: &Fields) -> Result<Arc<Header>> {
        let (names, columns) = (batch.names(), batch.columns());
        let form = match batch.form().as_str() {
            "records" => Form::Records,
            "allRecords" => Form::AllRecords,
            "columns" => Form::Columns,
            _ => Form::Matrix,
        };
        if let Some((last_names, header)) = &self.last
            && (header.form, header.columns) == (form, columns)
            && *last_names == names
        {
            return Ok(header.clone());
        }
        let texts =
            |names: &Array| names.iter().map(|it| it.as_string().unwrap_or_default()).collect();
        let mut header = Header::new(form, columns, names.as_ref().map(texts))?;
        let hint = |hint: JsValue| match hint.as_string()?.as_str() {
            "category" => Some(Hint::Category),
            _ => Some(Hint::Index),
        };
        header.hints = batch.hints().iter().flat_map(Array::iter).map(hint).collect();
        let same = self.last.take().map(|(_, last)| last).filter(|last| **last == header);
        Ok(self.last.insert((names, same.unwrap_or_else(|| Arc::new(header)))).1.clone())
    }
}

fn read_grid(grid: &Fields) -> Result<Grid> {
    let (rows, columns) = (grid.rows(), grid.columns());
    let values = match grid.values().dyn_into::<Float32Array>() {
        Ok(singles) => Numbers::Single(copy_in!(singles)),
        Err(doubles) => Numbers::Double(copy_in!(doubles.unchecked_ref::<Float64Array>())),
    };
    let Some(tags) = grid.tags() else { return Ok(Grid::of_numbers(rows, columns, values)) };
    let texts =
        grid.text().map(|text| Texts::split(text, &grid.text_lengths())).unwrap_or_default();
    Ok(Grid { rows, columns, row_step: 1, column_step: rows, values, tags: copy_in!(tags), texts })
}
