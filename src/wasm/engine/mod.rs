//! What the engine's worker calls. js/protocol/messages.ts has the shapes of the plain values.

mod assess;
mod callbacks;
mod caller;
mod cells;
mod csv;
mod data;
mod fit;
mod job;
mod params;
mod scoring;
mod store;

use wasm_bindgen::prelude::*;

/// Makes a panic on any thread an exception with its message, in place of a bare `unreachable`.
#[wasm_bindgen(js_name = reportPanics)]
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
