//! Converts models from and to the formats that the predict build does not know.

use js_sys::Array;
use wasm_bindgen::prelude::*;

use super::bytes::copy_out;
use super::values::to_js;
use crate::error::Result;
use crate::model::formats::{import, onnx};
use crate::model::{Format, Model};

#[wasm_bindgen(js_name = exportOnnx)]
pub fn export_onnx(model: &[u8], opset: u32) -> Result<Vec<u8>> {
    onnx::export(&Model::load(model)?, opset)
}

/// Another library's file as one of ours, and the warnings of the conversion.
#[wasm_bindgen(js_name = importModel)]
pub fn import_model(file: &[u8]) -> Result<Array> {
    let (model, warnings) = import::read(file)?;
    Ok(Array::of2(&copy_out(&model.save(Format::Ubjson))?.into(), &to_js(&warnings)))
}
