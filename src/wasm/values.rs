//! Options and reports across the boundary. Never bulk data.

use js_sys::{Array, Reflect};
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

pub struct Fields(pub JsValue);

impl Fields {
    /// `None` if the field is absent or `undefined`.
    pub fn get(&self, name: &str) -> Option<JsValue> {
        Reflect::get(&self.0, &name.into()).ok().filter(|value| !value.is_undefined())
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.as_f64()
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.number(name).map(|number| number as usize)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.as_bool()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name)?.as_string()
    }

    pub fn texts(&self, name: &str) -> Option<Vec<String>> {
        let items: Array = self.get(name)?.unchecked_into();
        Some(items.iter().filter_map(|item| item.as_string()).collect())
    }

    /// The value that goes with the field's text.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text(name)?;
        choices.iter().find(|(known, _)| *known == text).map(|&(_, value)| value)
    }
}
