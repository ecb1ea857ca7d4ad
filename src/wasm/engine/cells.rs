//! Cells on their way back to JavaScript.

use js_sys::{Array, Date};
use wasm_bindgen::prelude::*;

use crate::table::{Cell, ColumnReport, Inspection, OwnedCell};
use crate::wasm::values::to_js;

/// Pairs of a name and an array, since an object would reorder names such as `2024`.
pub fn columns_to_js<'a>(columns: impl Iterator<Item = (String, Vec<Cell<'a>>)>) -> Array {
    columns.map(|(name, cells)| Array::of2(&name.into(), &cells_to_js(cells.into_iter()))).collect()
}

/// `Inspected` in js/protocol/reading.ts.
pub fn inspection_to_js(inspection: &Inspection) -> JsValue {
    let owned = |cells: &[OwnedCell]| cells_to_js(cells.iter().map(OwnedCell::cell));
    let cells = |it: &ColumnReport| Array::of2(&owned(&it.examples), &owned(&it.first_cells));
    let cells: Array = inspection.columns.iter().map(cells).collect();
    Array::of2(&to_js(inspection), &cells).into()
}

fn cells_to_js<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Array {
    let convert = |cell| match cell {
        Cell::Text(text) => JsValue::from(text),
        Cell::Boolean(truth) => truth.into(),
        Cell::Number(value) | Cell::Time(value) if !value.is_nan() => value.into(),
        Cell::Date(value) if !value.is_nan() => Date::new(&value.into()).into(),
        _ => JsValue::NULL,
    };
    cells.map(convert).collect()
}
