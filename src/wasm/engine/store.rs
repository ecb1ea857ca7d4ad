//! A page store, whose place and lifetime the worker's JavaScript decides.

use std::rc::Rc;

use js_sys::futures::JsFuture;
use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;

use super::job::JobHandle;
use crate::error::Result;
use crate::persist::verify_dataset;
use crate::wasm::executor::promise;
use crate::wasm::from_js;
use crate::wasm::stores::{Cache, LazyStore};

#[wasm_bindgen]
pub struct StoreHandle(pub(super) Rc<LazyStore>);

#[wasm_bindgen]
impl StoreHandle {
    /// `claim` is called before the first page moves, and promises the store's place.
    #[wasm_bindgen(constructor)]
    pub fn new(cache: &str, claim: Function, writable: bool) -> Result<Self> {
        let place = async move {
            let claimed: Promise = claim.call0(&JsValue::UNDEFINED).map_err(from_js)?.into();
            Ok(JsFuture::from(claimed).await.map_err(from_js)?.as_string().unwrap_or_default())
        };
        Ok(Self(Rc::new(Cache::named(cache)?.store(place, writable))))
    }

    /// Rejects unless the store holds the whole data set that `record` describes.
    pub fn verify(&self, job: &JobHandle, record: Vec<u8>) -> Promise {
        let (job, store) = (Rc::clone(&job.job), Rc::clone(&self.0));
        promise(async move {
            verify_dataset(&job, &record, store).await?;
            Ok(JsValue::UNDEFINED)
        })
    }

    pub fn close(&self) -> Promise {
        let store = Rc::clone(&self.0);
        promise(async move {
            store.close().await;
            Ok(JsValue::UNDEFINED)
        })
    }
}

/// An id that no other tab's store has.
#[wasm_bindgen(js_name = randomId)]
pub fn random_id() -> String {
    format!("{:016x}{:016x}", random(), random())
}

fn random() -> u64 {
    getrandom::u64().expect("every worker has crypto.getRandomValues")
}
