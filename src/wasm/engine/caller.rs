//! The worker's side of a fit, as Rust calls back to it.

use async_trait::async_trait;
use js_sys::futures::JsFuture;
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use super::job::{JobHandle, now};
use crate::error::Result;
use crate::fit::{Caller, Event, Session};
use crate::wasm::bytes::copy_out;
use crate::wasm::from_js;
use crate::wasm::values::to_js;

#[wasm_bindgen]
extern "C" {
    /// The `Run` of js/worker/run.ts.
    pub type RunLink;

    #[wasm_bindgen(method, getter, js_name = isStopped)]
    fn is_stopped(this: &RunLink) -> bool;

    #[wasm_bindgen(method, getter, js_name = hasListener)]
    fn has_listener(this: &RunLink) -> bool;

    #[wasm_bindgen(method)]
    fn start(this: &RunLink) -> Promise;

    #[wasm_bindgen(method, js_name = giveWay)]
    fn give_way(this: &RunLink) -> Option<Promise>;

    #[wasm_bindgen(method)]
    fn tell(this: &RunLink, event: JsValue) -> Promise;

    #[wasm_bindgen(method, js_name = saveCheckpoint)]
    fn save_checkpoint(this: &RunLink, bytes: Uint8Array, round: usize) -> Promise;
}

pub(super) struct WorkerCaller {
    pub job: JobHandle,
    pub link: RunLink,
    /// When the call began, by this thread's clock.
    pub began_ms: f64,
}

impl WorkerCaller {
    pub fn session(&self) -> Session<'_> {
        Session { job: &self.job.job, caller: self }
    }
}

#[async_trait(?Send)]
impl Caller for WorkerCaller {
    fn elapsed_ms(&self) -> f64 {
        now() - self.began_ms
    }

    fn wants_stop(&self) -> bool {
        self.link.is_stopped()
    }

    async fn on_start(&self) -> Result<()> {
        self.job.tick(false);
        self.job.host.meter.borrow_mut().measure_from_here();
        settled(self.link.start()).await.map(drop)
    }

    async fn between_rounds(&self) -> Result<()> {
        self.job.tick(false);
        let Some(turn) = self.link.give_way() else { return Ok(()) };
        settled(turn).await.map(drop)
    }

    async fn on_event(&self, event: Event<'_>) -> Result<bool> {
        Ok(self.link.has_listener() && settled(self.link.tell(to_js(&event))).await?.is_truthy())
    }

    fn wants_checkpoint(&self) -> bool {
        self.job.host.checkpoint_is_due.take()
    }

    async fn save_checkpoint(&self, bytes: &[u8], round: usize) -> Result<()> {
        settled(self.link.save_checkpoint(copy_out(bytes)?, round)).await.map(drop)
    }
}

async fn settled(promise: Promise) -> Result<JsValue> {
    JsFuture::from(promise).await.map_err(from_js)
}
