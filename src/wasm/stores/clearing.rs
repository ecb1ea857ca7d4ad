//! Noticing that an IndexedDB database was deleted, or the site's data cleared.
//!
//! Requests that are under way at that moment fail in several ways, or are never answered.

use std::pin::pin;

use futures_util::future::{Either, LocalBoxFuture, select};
use js_sys::futures::JsFuture;
use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use web_sys::IdbDatabase;

use super::blob::Attempt;
use super::failure::{kind, property};
use super::indexed_db::PAGES;
use crate::error;
use crate::error::{Error, Result};
use crate::wasm::executor::spawn;

const CHECK_EVERY_MS: u32 = 1000;
pub const OPEN_MS: u32 = 15_000;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: u32);

    #[wasm_bindgen(catch, js_namespace = indexedDB)]
    fn databases() -> Attempt<Promise>;
}

/// The outcome of a request on `database`, however long it takes, unless the database goes.
pub async fn unless_cleared<T>(
    database: IdbDatabase,
    request: impl Future<Output = Attempt<T>>,
) -> Result<Attempt<T>> {
    let mut request = pin!(request);
    loop {
        match within(CHECK_EVERY_MS, &mut request).await {
            Some(Ok(value)) => return Ok(Ok(value)),
            // Only the browser aborts our transactions, and it does so before it closes.
            Some(Err(thrown)) if kind(&thrown) == "AbortError" => break,
            _ if is_gone(&database).await => break,
            Some(failure) => return Ok(failure),
            None => {}
        }
    }
    Err(cleared())
}

/// Chromium may never answer a request to open that meets a clearing, nor any later one by its name.
pub async fn opened_unless_cleared(
    mut opening: LocalBoxFuture<'static, Attempt<IdbDatabase>>,
) -> Result<Attempt<IdbDatabase>> {
    match within(OPEN_MS, &mut opening).await {
        Some(Err(thrown)) if kind(&thrown) == "AbortError" => Err(cleared()),
        Some(outcome) => Ok(outcome),
        None => {
            spawn(async move { opening.await.iter().for_each(IdbDatabase::close) });
            Err(error!(
                StorageCorrupt,
                "The data set's IndexedDB database does not answer, as happens when the site's \
                 data is cleared. Build the data set again."
            ))
        }
    }
}

fn cleared() -> Error {
    error!(
        StorageCorrupt,
        "The data set's IndexedDB database was deleted while in use. Build the data set again."
    )
}

/// `None` if `work` takes longer.
pub async fn within<T>(milliseconds: u32, work: impl Future<Output = T> + Unpin) -> Option<T> {
    let timer = Promise::new(&mut |resolve, _| set_timeout(&resolve, milliseconds));
    match select(work, JsFuture::from(timer)).await {
        Either::Left((value, _)) => Some(value),
        Either::Right(_) => None,
    }
}

async fn is_gone(database: &IdbDatabase) -> bool {
    is_listed(&database.name()).await == Some(false)
        || database.transaction_with_str(PAGES).is_err()
}

async fn is_listed(name: &str) -> Option<bool> {
    let all = within(CHECK_EVERY_MS, JsFuture::from(databases().ok()?)).await?.ok()?;
    Some(Array::from(&all).iter().any(|it| property(&it, "name").is_some_and(|it| it == name)))
}
