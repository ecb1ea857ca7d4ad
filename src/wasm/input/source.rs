//! A source that JavaScript feeds, one message of js/input/pieces.ts at a time.

use async_trait::async_trait;
use js_sys::futures::JsFuture;
use js_sys::{Array, Date, Object, Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use super::batch::{BatchReader, copy_in};
use super::options::read_options;
use crate::error::Result;
use crate::memory;
use crate::runtime::Job;
use crate::table::{Cell, Message, Messages, RowSource, Rows, Schema, SourceReader};
use crate::wasm::from_js;
use crate::wasm::values::Fields;

#[wasm_bindgen]
extern "C" {
    type Feed;

    #[wasm_bindgen(method)]
    fn next(this: &Feed) -> Promise;
    #[wasm_bindgen(method)]
    fn replay(this: &Feed) -> Promise;
    #[wasm_bindgen(method, getter, js_name = canReplay)]
    fn can_replay(this: &Feed) -> bool;

    type Payload;

    #[wasm_bindgen(method, getter)]
    fn bytes(this: &Payload) -> Option<Uint8Array>;
    #[wasm_bindgen(method, getter)]
    fn batches(this: &Payload) -> Array;
}

struct JsMessages {
    feed: Feed,
    batches: BatchReader,
}

#[async_trait(?Send)]
impl Messages for JsMessages {
    async fn next(&mut self) -> Result<Option<Message>> {
        let payload = JsFuture::from(self.feed.next()).await.map_err(from_js)?;
        if payload.is_undefined() {
            return Ok(None);
        }
        let payload: Payload = payload.unchecked_into();
        if let Some(bytes) = payload.bytes() {
            return Ok(Some(Message::Csv(copy_in!(bytes))));
        }
        let batches = payload.batches().into_iter().map(|batch| self.batches.read(&batch));
        Ok(Some(Message::Batches(batches.collect::<Result<_>>()?)))
    }

    fn can_replay(&self) -> bool {
        self.feed.can_replay()
    }

    async fn replay(&mut self) -> Result<()> {
        JsFuture::from(self.feed.replay()).await.map(drop).map_err(from_js)
    }
}

pub struct JsRowSource(SourceReader<JsMessages>);

impl JsRowSource {
    /// `reader` has `next(): Promise<message | undefined>`, `replay(): Promise<void>` and
    /// `canReplay`. `options` are those that `openSource` returned.
    pub fn new(reader: JsValue, options: &Fields, reference: Option<Schema>) -> Result<Self> {
        let messages =
            JsMessages { feed: reader.unchecked_into(), batches: BatchReader::default() };
        SourceReader::new(messages, read_options(options), reference).map(Self)
    }

    /// The kept columns of the rows that `next` returned last, as `{ name: values[] }`.
    pub fn kept(&self) -> JsValue {
        let entry = |name: &str, values: Array| Array::of2(&name.into(), &values);
        let entries: Array =
            self.0.kept().map(|(name, cells)| entry(name, cells.map(to_js).collect())).collect();
        // Unlike assignment, this makes `__proto__` an ordinary key. Pairs cannot make it throw.
        Object::from_entries(&entries).unwrap_or_default().into()
    }
}

fn to_js(cell: Cell) -> JsValue {
    match cell {
        Cell::Text(text) => text.into(),
        Cell::Boolean(truth) => truth.into(),
        Cell::Number(value) if !value.is_nan() => value.into(),
        Cell::Date(value) if !value.is_nan() => Date::new(&value.into()).into(),
        _ => JsValue::NULL,
    }
}

#[async_trait(?Send)]
impl RowSource for JsRowSource {
    async fn next(&mut self, job: &Job) -> Result<Option<Rows>> {
        self.0.next(job).await
    }

    fn can_replay(&self) -> bool {
        self.0.can_replay()
    }

    async fn replay(&mut self) -> Result<()> {
        self.0.replay().await
    }

    fn schema(&self) -> Schema {
        self.0.schema()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }
}
