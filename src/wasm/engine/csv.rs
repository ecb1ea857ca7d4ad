//! A source on its way into a CSV file, beside a model's columns.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use super::data::SourceHandle;
use super::job::JobHandle;
use crate::error;
use crate::error::Result;
use crate::model::Model;
use crate::model::csv::CsvStream;
use crate::prepare::PreparedSource;
use crate::runtime::Phase;
use crate::wasm::bytes::copy_out;
use crate::wasm::executor::promise;
use crate::wasm::input::JsMessages;
use crate::wasm::values::{options_from, to_js};

/// Empty while a step has the stream, and after its end or a failure.
#[wasm_bindgen]
pub struct CsvHandle(Rc<Cell<Option<CsvStream<JsMessages>>>>);

#[wasm_bindgen]
impl CsvHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(
        job: &JobHandle,
        mut source: SourceHandle,
        model: &[u8],
        options: JsValue,
    ) -> Result<Self> {
        let model = Model::load(model)?;
        source.read_like(model.clone());
        job.job.begin_phase(Phase::Predicting, None);
        let source = source.prepared(PreparedSource::by_reference)?;
        let stream = CsvStream::new(source, model, options_from(options)?)?;
        Ok(Self(Rc::new(Cell::new(Some(stream)))))
    }

    /// The file's next bytes or, at the end, its summary.
    #[wasm_bindgen(unchecked_return_type = "Promise<unknown>")]
    pub fn next(&self, job: &JobHandle) -> Promise {
        let (job, slot) = (Rc::clone(&job.job), Rc::clone(&self.0));
        promise(async move {
            let mut stream =
                slot.take().ok_or_else(|| error!(Busy, "The file is being written."))?;
            let Some(text) = stream.next(&job).await? else { return Ok(to_js(&stream.finish())) };
            slot.set(Some(stream));
            Ok(JsValue::from(copy_out(text.as_bytes())?))
        })
    }
}
