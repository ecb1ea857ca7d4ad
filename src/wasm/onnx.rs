//! Exports a model to ONNX.

use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::model::Model;
use crate::model::formats::onnx;

#[wasm_bindgen(js_name = exportOnnx)]
pub fn export_onnx(model: &[u8], opset: u32) -> Result<Vec<u8>> {
    onnx::export(&Model::load(model)?, opset)
}
