//! The report on a finished model.

use std::rc::Rc;
use std::sync::Arc;

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use super::data::DataHandle;
use super::job::JobHandle;
use crate::fit::report::assess;
use crate::model::Model;
use crate::wasm::executor::promise;

#[wasm_bindgen]
impl DataHandle {
    /// The report as JSON, which is how a model keeps its own.
    #[wasm_bindgen(unchecked_return_type = "Promise<string>")]
    pub fn assess(
        &self,
        job: &JobHandle,
        model: Vec<u8>,
        metrics: Vec<String>,
        rounds: Option<usize>,
    ) -> Promise {
        let (job, data) = (Rc::clone(&job.job), Arc::clone(&self.0));
        promise(async move {
            let report = assess(&job, &Model::load(&model)?, &data, &metrics, rounds).await?;
            Ok(JsValue::from(report.to_json()))
        })
    }
}
