//! Errors as they cross the boundary, in both directions.

use js_sys::Object;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::values::to_js;
use crate::error::{Error, Failure, UnknownName};
use crate::note::Advice;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Details<'a> {
    code: &'a str,
    line: Option<u64>,
    column: &'a Option<String>,
    unknown_name: &'a Option<UnknownName>,
    advice: &'a Option<Advice>,
}

/// Lets an export return our `Result`. `fromWasm` in js/common/errors.ts gives the value its class.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let thrown = js_sys::Error::new(&error.message);
        thrown.set_name("WasmboostError");
        let Failure { code, line, column, unknown_name, advice, .. } = &*error;
        let (code, line) = (code.name(), *line);
        let details = to_js(&Details { code, line, column, unknown_name, advice });
        Object::assign(&thrown, details.unchecked_ref()).into()
    }
}

/// What our own JavaScript threw or rejected with. The caller's thread keeps the original of an
/// error that began there, so Rust needs only enough of it to unwind.
#[cfg(feature = "train")]
pub fn from_js(thrown: JsValue) -> Error {
    use crate::error::Code;

    let text = |key: &str| js_sys::Reflect::get(&thrown, &key.into()).ok()?.as_string();
    let code = match text("code").as_deref() {
        Some("ABORTED") => Code::Aborted,
        Some("INVALID_DATA") => Code::InvalidData,
        Some("OUT_OF_MEMORY") => Code::OutOfMemory,
        Some("QUOTA_EXCEEDED") => Code::QuotaExceeded,
        Some("STORAGE_CORRUPT") => Code::StorageCorrupt,
        Some("STORAGE_FAILED") => Code::StorageFailed,
        _ => Code::CallbackFailed,
    };
    Error::new(code, format_args!("{}", text("message").unwrap_or_default()))
}
