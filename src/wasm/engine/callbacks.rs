//! An objective and a metric that run on the caller's thread.

use async_trait::async_trait;
use js_sys::futures::JsFuture;
use js_sys::{Array, Float32Array, Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::boost::{CustomMetric, CustomObjective};
use crate::error::Result;
use crate::memory;
use crate::table::Targets;
use crate::wasm::bytes::{copy_in, floats_out};
use crate::wasm::from_js;

/// Takes values, labels and weights, and promises an answer that JavaScript has checked.
pub struct Callback(pub Function);

impl Callback {
    async fn call(&self, values: &[f32], targets: &Targets) -> Result<JsValue> {
        let (values, labels, weights) =
            (floats_out(values)?, floats_out(&targets.labels)?, floats_out(&targets.weights)?);
        let answer = self.0.call3(&JsValue::UNDEFINED, &values, &labels, &weights);
        JsFuture::from(Promise::from(answer.map_err(from_js)?)).await.map_err(from_js)
    }
}

#[async_trait(?Send)]
impl CustomObjective for Callback {
    async fn derivatives(
        &self,
        margins: &[f32],
        targets: &Targets,
    ) -> Result<(Vec<f32>, Vec<f32>)> {
        let pair: Array = self.call(margins, targets).await?.unchecked_into();
        Ok((floats_in(pair.get(0).unchecked_ref())?, floats_in(pair.get(1).unchecked_ref())?))
    }
}

pub struct NamedCallback {
    pub name: String,
    pub maximize: bool,
    pub callback: Callback,
}

#[async_trait(?Send)]
impl CustomMetric for NamedCallback {
    fn name(&self) -> &str {
        &self.name
    }

    fn maximize(&self) -> bool {
        self.maximize
    }

    async fn evaluate(&self, predictions: &[f32], targets: &Targets) -> Result<f64> {
        Ok(self.callback.call(predictions, targets).await?.as_f64().unwrap_or(f64::NAN))
    }
}

/// `array` has a buffer of its own.
fn floats_in(array: &Float32Array) -> Result<Vec<f32>> {
    let mut values = memory::filled(0.0, array.length() as usize)?;
    copy_in(&Uint8Array::new(&array.buffer()), bytemuck::cast_slice_mut(&mut values));
    Ok(values)
}
