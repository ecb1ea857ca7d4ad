//! A finished model on a data set, or on a source as it streams by.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;

use super::cells::columns_to_js;
use super::data::{DataHandle, SourceHandle};
use super::job::JobHandle;
use crate::error::Result;
use crate::model::{Model, Output, Scorer};
use crate::prepare::PreparedSource;
use crate::runtime::{Job, Phase, Stage};
use crate::table::Rows;
use crate::wasm::bytes::floats_out;
use crate::wasm::executor::promise;
use crate::wasm::input::JsMessages;
use crate::wasm::values::to_js;
use crate::{boost, error, memory};

#[wasm_bindgen]
impl DataHandle {
    #[wasm_bindgen(unchecked_return_type = "Promise<Float32Array>")]
    pub fn predict(
        &self,
        job: &JobHandle,
        model: Vec<u8>,
        output: String,
        rounds: Option<usize>,
    ) -> Promise {
        let (job, data) = (Rc::clone(&job.job), Arc::clone(&self.0));
        promise(async move {
            let (model, output) = (Model::load(&model)?, Output::parse(&output)?);
            floats_out(&boost::predict(&job, &model, &data, output, rounds).await?)
        })
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<[string, number][]>")]
    pub fn evaluate(
        &self,
        job: &JobHandle,
        model: Vec<u8>,
        metrics: Vec<String>,
        rounds: Option<usize>,
    ) -> Promise {
        let (job, data) = (Rc::clone(&job.job), Arc::clone(&self.0));
        promise(async move {
            Ok(to_js(&boost::evaluate(&job, &Model::load(&model)?, &data, &metrics, rounds).await?))
        })
    }
}

/// One pass over a source that keeps nothing.
#[wasm_bindgen]
pub struct ScanHandle(Rc<Scan>);

struct Scan {
    /// Absent while a step has it, and after a failure.
    source: Cell<Option<PreparedSource<JsMessages>>>,
    scorer: Option<Scorer>,
}

#[wasm_bindgen]
impl ScanHandle {
    /// A scan for the kept columns alone.
    pub fn preview(source: SourceHandle) -> Result<Self> {
        Self::new(source, None)
    }

    pub fn score(
        job: &JobHandle,
        mut source: SourceHandle,
        model: &[u8],
        output: &str,
        rounds: Option<usize>,
    ) -> Result<Self> {
        let model = Model::load(model)?;
        let scorer = Scorer::new(&model, Output::parse(output)?, rounds)?;
        source.read_like(model);
        job.job.begin_phase(Phase::Predicting, None);
        Self::new(source, Some(scorer))
    }

    /// The next rows' count, predictions and kept columns, or `undefined` at the end.
    #[wasm_bindgen(
        unchecked_return_type = "Promise<[number, Float32Array, [string, unknown[]][]] | undefined>"
    )]
    pub fn next(&self, job: &JobHandle) -> Promise {
        let (job, scan) = (Rc::clone(&job.job), Rc::clone(&self.0));
        promise(async move {
            let mut source = scan.source.take().ok_or_else(|| error!(Busy, "The scan is busy."))?;
            let mut scanned = JsValue::UNDEFINED;
            if let Some((held, cells)) = source.next_with_cells(&job).await? {
                let rows = held.prepared;
                let values = match &scan.scorer {
                    Some(scorer) => score(&job, scorer, &rows).await?,
                    None => Vec::new(),
                };
                let kept = source.reader.reading().zip(cells.as_ref());
                let kept = columns_to_js(kept.into_iter().flat_map(|(it, cells)| it.kept(cells)));
                let count = rows.features.rows;
                job.report(|progress| progress.rows_done += count as u64);
                scanned = Array::of3(&count.into(), &floats_out(&values)?.into(), &kept).into();
            }
            scan.source.set(Some(source));
            Ok(scanned)
        })
    }

    /// What the rows so far gave cause to warn of.
    pub fn findings(&self) -> JsValue {
        let source = self.0.source.take();
        let findings = source.as_ref().map(|source| source.reader.findings());
        self.0.source.set(source);
        to_js(&findings.unwrap_or_default())
    }

    fn new(source: SourceHandle, scorer: Option<Scorer>) -> Result<Self> {
        let source = source.prepared(PreparedSource::by_reference)?;
        Ok(Self(Rc::new(Scan { source: Cell::new(Some(source)), scorer })))
    }
}

async fn score(job: &Job, scorer: &Scorer, batch: &Rows) -> Result<Vec<f32>> {
    let (rows, width) = (batch.features.rows, scorer.width());
    let mut values = memory::filled(0.0, memory::cells(rows, width)?)?;
    if values.is_empty() {
        return Ok(values);
    }
    let stage = job.enter(Stage::Predict);
    let task_rows = scorer.rows_per_task().min(rows.div_ceil(job.threads()));
    job.for_each(values.chunks_mut(task_rows * width).enumerate(), |(task, out)| {
        let (first, end) = (task * task_rows, task * task_rows + out.len() / width);
        scorer.score(&batch.features, first..end, batch.base_margins(first..end), out)
    })
    .await?;
    job.enter(stage);
    Ok(values)
}
