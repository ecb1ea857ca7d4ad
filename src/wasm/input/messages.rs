//! A source that JavaScript feeds, one message of js/input/pieces.ts at a time.

use async_trait::async_trait;
use js_sys::futures::JsFuture;
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use super::batch::{BatchReader, copy_in};
use crate::error::Result;
use crate::memory;
use crate::table::{Message, Messages};
use crate::wasm::from_js;
use crate::wasm::values::options_from;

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
    fn file(this: &Payload) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &Payload) -> Option<Uint8Array>;
    #[wasm_bindgen(method, getter)]
    fn batches(this: &Payload) -> Array;
}

pub struct JsMessages {
    feed: Feed,
    batches: BatchReader,
}

impl JsMessages {
    /// `feed` has `next(): Promise<message | undefined>`, `replay(): Promise<void>` and `canReplay`.
    pub fn new(feed: JsValue) -> Self {
        Self { feed: feed.unchecked_into(), batches: BatchReader::default() }
    }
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
            return Ok(Some(Message::Bytes(copy_in!(bytes))));
        }
        if !payload.file().is_undefined() {
            return Ok(Some(Message::File(options_from(payload.file())?)));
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
