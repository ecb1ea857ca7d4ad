//! Pages in IndexedDB. Each data set has a database of its own, which one request deletes.

use futures_util::future::{LocalBoxFuture, ready};
use js_sys::futures::JsFuture;
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    Event, IdbDatabase, IdbFactory, IdbKeyRange, IdbObjectStore, IdbRequest, IdbTransactionMode,
};

use super::blob::{Attempt, blob_of, read_into};
use super::clearing::{opened_unless_cleared, unless_cleared};
use super::failure::{absent, failed, property, write_failed};
use crate::error::Result;
use crate::pages::store::{PageKey, PageStore, Pending, gone};
use crate::wasm::bytes::copy_out;
use crate::wasm::executor::started;

const NAME: &str = "indexeddb";
pub(super) const PAGES: &str = "pages";

/// A Blob becomes a file, which reads about twice as fast as a large buffer but costs more to open.
const SMALLEST_BLOB: usize = 64 << 10;

type Underway<T> = LocalBoxFuture<'static, Attempt<T>>;

pub struct IndexedDbStore {
    database: IdbDatabase,
    takes_blobs: bool,
    _on_deleted: Closure<dyn Fn()>,
}

impl IndexedDbStore {
    pub async fn open(name: &str, writable: bool) -> Result<Self> {
        let factory = property(&js_sys::global(), "indexedDB").ok_or_else(|| absent(NAME))?;
        let name = name.to_owned();
        let opening = started(async move { connect(&factory.unchecked_into(), &name).await });
        let database = opened_unless_cleared(opening).await?.map_err(|e| failed(NAME, &e))?;

        // An open connection would block whoever is deleting the database, without limit.
        let connection = database.clone();
        let on_deleted = Closure::<dyn Fn()>::new(move || connection.close());
        database.set_onversionchange(Some(on_deleted.as_ref().unchecked_ref()));

        let mut store = Self { database, takes_blobs: false, _on_deleted: on_deleted };
        if writable {
            let probe = unless_cleared(store.database.clone(), store.probe_blobs()).await;
            store.takes_blobs = matches!(probe, Ok(Ok(true)));
        }
        Ok(store)
    }

    /// Safari's private windows, for one, refuse Blobs. Only a real write tells.
    async fn probe_blobs(&self) -> Attempt<bool> {
        let (key, blob) = (JsValue::from("probe"), blob_of(&Uint8Array::new_with_length(1))?);
        self.change(|pages| pages.put_with_key(&blob, &key)).await?;
        let read_back = read_into(self.get(&key).await?, &mut [0]).await;
        self.change(|pages| pages.delete(&key)).await?;
        read_back
    }

    fn get(&self, key: &JsValue) -> impl Future<Output = Attempt<JsValue>> + use<> {
        let transaction = self.database.transaction_with_str(PAGES);
        let request = transaction.and_then(|it| it.object_store(PAGES)?.get(key)).map(outcome);
        async move { request?.await }
    }

    /// Settles with the transaction, not the request: a full quota shows only as an abort.
    fn change(&self, request: impl FnOnce(&IdbObjectStore) -> Attempt<IdbRequest>) -> Underway<()> {
        let mode = IdbTransactionMode::Readwrite;
        let begun = self.database.transaction_with_str_and_mode(PAGES, mode).and_then(|it| {
            request(&it.object_store(PAGES)?)?;
            let ended = first_event(|handler| {
                it.set_oncomplete(handler);
                it.set_onabort(handler);
            });
            Ok((it, ended))
        });
        Box::pin(async move {
            let (transaction, ended) = begun?;
            if ended.await? == "complete" { Ok(()) } else { Err(transaction.error().into()) }
        })
    }
}

impl PageStore for IndexedDbStore {
    fn name(&self) -> &'static str {
        NAME
    }

    fn write(&self, key: PageKey, bytes: &[u8]) -> Pending<()> {
        let copy = match copy_out(bytes) {
            Ok(copy) => copy,
            Err(error) => return Box::pin(ready(Err(error))),
        };
        let length = bytes.len();
        let written = self.change(|pages| {
            let as_blob = self.takes_blobs && length >= SMALLEST_BLOB;
            let value = if as_blob { blob_of(&copy)? } else { copy.buffer().into() };
            pages.put_with_key(&value, &stored_key(key))
        });
        let written = unless_cleared(self.database.clone(), written);
        Box::pin(
            async move { written.await?.map_err(|thrown| write_failed(NAME, &thrown, length)) },
        )
    }

    fn read(&self, key: PageKey, mut buffer: Vec<u8>) -> Pending<Vec<u8>> {
        let value = self.get(&stored_key(key));
        let filled =
            started(
                async move { Ok(read_into(value.await?, &mut buffer).await?.then_some(buffer)) },
            );
        let filled = unless_cleared(self.database.clone(), filled);
        Box::pin(
            async move { filled.await?.map_err(|thrown| failed(NAME, &thrown))?.ok_or_else(gone) },
        )
    }

    fn remove(&self, series: u32) -> Pending<()> {
        let [first, last] = [0, u32::MAX].map(|index| stored_key(PageKey { series, index }));
        let removed = self.change(|pages| pages.delete(&IdbKeyRange::bound(&first, &last)?.into()));
        let removed = unless_cleared(self.database.clone(), removed);
        Box::pin(async move { removed.await?.map_err(|thrown| failed(NAME, &thrown)) })
    }
}

impl Drop for IndexedDbStore {
    fn drop(&mut self) {
        self.database.set_onversionchange(None);
        self.database.close();
    }
}

/// The schema never changes, so no other connection can block this: pages carry their own version.
async fn connect(factory: &IdbFactory, name: &str) -> Attempt<IdbDatabase> {
    let request = factory.open_with_u32(name, 1)?;
    let opening = request.clone();
    let create = Closure::<dyn Fn() -> Attempt<()>>::new(move || {
        opening.result()?.unchecked_into::<IdbDatabase>().create_object_store(PAGES).map(drop)
    });
    request.set_onupgradeneeded(Some(create.as_ref().unchecked_ref()));
    Ok(outcome(request.into()).await?.unchecked_into())
}

fn outcome(request: IdbRequest) -> impl Future<Output = Attempt<JsValue>> {
    let ended = first_event(|handler| {
        request.set_onsuccess(handler);
        request.set_onerror(handler);
    });
    async move {
        if ended.await? == "success" { request.result() } else { Err(request.error()?.into()) }
    }
}

/// The type of the first event to reach the handler that `listen` installs.
fn first_event(listen: impl Fn(Option<&js_sys::Function>)) -> Underway<String> {
    let event = Promise::new(&mut |resolve, _| listen(Some(&resolve)));
    Box::pin(async move { Ok(JsFuture::from(event).await?.unchecked_into::<Event>().type_()) })
}

fn stored_key(key: PageKey) -> JsValue {
    Array::of2(&key.series.into(), &key.index.into()).into()
}
