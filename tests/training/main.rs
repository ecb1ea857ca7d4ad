//! Training through the crate's own interfaces, on seeded data.

#![cfg(not(target_arch = "wasm32"))]

mod continuing;
mod exact;
mod fixtures;
mod growing;
mod limits;
mod linear;
mod one_answer;
mod paging;
mod prediction_cache;
mod reference;
#[path = "../persist/saver.rs"]
mod saver;
mod scales;
mod selection;
mod symmetric;
