//! A data set as the worker holds it.

use std::rc::Rc;
use std::sync::Arc;

use js_sys::Promise;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::cells::inspection_to_js;
use super::job::JobHandle;
use super::store::StoreHandle;
use crate::error::Result;
use crate::model::Model;
use crate::pages::store::Overlay;
use crate::pages::{Dataset, DatasetOptions};
use crate::persist::{open_dataset, save_dataset};
use crate::prepare::{Preparation, PreparedSource};
use crate::table::{
    Column, ColumnType, Finding, ReadOptions, ReadPurpose, Schema, SourceReader, inspect,
};
use crate::wasm::bytes::copy_out;
use crate::wasm::executor::promise;
use crate::wasm::input::JsMessages;
use crate::wasm::values::{options_from, to_js};

#[derive(Serialize)]
struct Description<'a> {
    rows: usize,
    columns: Vec<ColumnDescription<'a>>,
    warnings: &'a [String],
    findings: &'a [Finding],
}

#[derive(Serialize)]
struct ColumnDescription<'a> {
    name: &'a str,
    r#type: ColumnType,
    missing: usize,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    categories: &'a [String],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paging {
    options: DatasetOptions,
    prefers_copy: bool,
    preparing: Preparing,
}

/// What may stand between a column and the trees.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Preparing {
    Nothing,
    Offsets,
    Everything,
}

/// Rows that have yet to be read, and the schema to read them by, if there is one.
#[wasm_bindgen]
pub struct SourceHandle {
    reader: JsValue,
    options: JsValue,
    reference: Option<Schema>,
    /// That of the model that they are read by, and the columns that it gives.
    preparation: Option<(Arc<Preparation>, Vec<Column>)>,
}

#[wasm_bindgen]
impl SourceHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(reader: JsValue, options: JsValue) -> Self {
        Self { reader, options, reference: None, preparation: None }
    }

    #[wasm_bindgen(js_name = readLikeData)]
    pub fn read_like_data(&mut self, data: &DataHandle) {
        self.reference = Some(data.0.schema().clone());
    }

    #[wasm_bindgen(js_name = readLikeModel)]
    pub fn read_like_model(&mut self, model: &[u8]) -> Result<()> {
        let mut model = Model::load(model)?;
        // Before the rows are read for nothing.
        if options_from::<ReadOptions>(self.options.clone())?.purpose == ReadPurpose::Continue {
            model = model.into_trainable()?;
        }
        self.read_like(model);
        Ok(())
    }

    pub fn inspect(self, job: &JobHandle) -> Promise {
        let job = Rc::clone(&job.job);
        promise(async move { Ok(inspection_to_js(&inspect(&job, self.open()?).await?)) })
    }
}

impl SourceHandle {
    pub(super) fn read_like(&mut self, model: Model) {
        self.reference = Some(model.input().clone());
        self.preparation = model.preparation.map(|it| (it, model.schema.columns));
    }

    /// By the model's preparation if there is one, and `otherwise` if not.
    pub(super) fn prepared(
        self,
        otherwise: impl FnOnce(SourceReader<JsMessages>) -> PreparedSource<JsMessages>,
    ) -> Result<PreparedSource<JsMessages>> {
        Ok(match (self.preparation.clone(), self.open()?) {
            (Some((it, columns)), reader) => PreparedSource::by_preparation(reader, it, columns),
            (None, reader) => otherwise(reader),
        })
    }

    fn open(self) -> Result<SourceReader<JsMessages>> {
        let mut options: ReadOptions = options_from(self.options)?;
        options.prepares |= self.preparation.is_some();
        SourceReader::new(JsMessages::new(self.reader), options, self.reference)
    }
}

#[wasm_bindgen]
pub struct DataHandle(pub(super) Arc<Dataset>);

#[wasm_bindgen]
impl DataHandle {
    #[wasm_bindgen(unchecked_return_type = "Promise<DataHandle>")]
    pub fn build(
        job: &JobHandle,
        source: SourceHandle,
        store: &StoreHandle,
        paging: JsValue,
    ) -> Promise {
        let (job, store) = (Rc::clone(&job.job), Rc::clone(&store.0));
        promise(async move {
            let Paging { options, prefers_copy, preparing } = options_from(paging)?;
            let source = match preparing {
                Preparing::Nothing => source.prepared(PreparedSource::by_reference)?,
                _ => {
                    source.prepared(|it| PreparedSource::new(it, options.max_bin, prefers_copy))?
                }
            };
            Ok(Self(Arc::new(match preparing {
                Preparing::Everything => Dataset::spooled(&job, source, store, options).await?,
                _ => Dataset::build(&job, Box::new(source), store, options).await?,
            })))
        })
    }

    /// Opens what [`Self::save`] left in `saved`. Pages that are binned again go to `scratch`.
    #[wasm_bindgen(unchecked_return_type = "Promise<DataHandle>")]
    pub fn open(
        job: &JobHandle,
        record: Vec<u8>,
        saved: &StoreHandle,
        scratch: &StoreHandle,
        memory_limit: usize,
    ) -> Promise {
        let job = Rc::clone(&job.job);
        let store = Rc::new(Overlay::new(saved.0.clone(), scratch.0.clone()));
        promise(async move {
            Ok(Self(Arc::new(open_dataset(&job, &record, store, memory_limit).await?)))
        })
    }

    /// Writes everything to the store that it was built on, and returns its record.
    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array>")]
    pub fn save(&self, job: &JobHandle, store: &StoreHandle) -> Promise {
        let (job, data, store) = (Rc::clone(&job.job), Arc::clone(&self.0), Rc::clone(&store.0));
        promise(async move { copy_out(&save_dataset(&job, &data, &*store).await?) })
    }

    pub fn describe(&self) -> JsValue {
        let columns = self.0.schema().columns.iter().zip(self.0.missing_counts());
        let columns = columns.map(|(column, &missing)| ColumnDescription {
            name: &column.name,
            r#type: column.kind,
            missing,
            categories: &column.categories,
        });
        let (rows, warnings) = (self.0.rows(), self.0.warnings());
        to_js(&Description {
            rows,
            columns: columns.collect(),
            warnings,
            findings: &self.0.findings,
        })
    }

    pub fn stats(&self) -> JsValue {
        to_js(&self.0.stats())
    }
}
