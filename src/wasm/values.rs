//! Options and reports across the boundary. Never bulk data.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::error;
use crate::error::Result;

pub fn to_js(report: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    report.serialize(&serializer).expect("reports hold only what JavaScript can")
}

/// Reads an object from our own JavaScript, which has checked the type and range of each value.
pub fn options_from<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|fault| error!(InvalidOption, "{fault}"))
}
