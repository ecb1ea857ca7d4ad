//! The only place that knows JavaScript: thin exports and the browser's page stores.

#[cfg(all(feature = "train", target_feature = "atomics"))]
mod bulk;
#[cfg(feature = "train")]
mod bytes;
#[cfg(feature = "train")]
mod engine;
mod errors;
#[cfg(feature = "train")]
pub mod executor;
#[cfg(feature = "train")]
mod formats;
#[cfg(feature = "train")]
mod heap;
pub mod input;
#[cfg(not(feature = "train"))]
mod model;
mod setting_names;
#[cfg(feature = "train")]
mod small_blocks;
#[cfg(feature = "train")]
pub mod stores;
#[cfg(not(feature = "train"))]
mod table;
pub mod values;

#[cfg(feature = "train")]
pub use errors::from_js;
#[cfg(feature = "threads")]
pub use wasm_bindgen_rayon::init_thread_pool;
