//! The files that a model is read from and written to.

pub(super) mod document;
#[cfg(feature = "train")]
pub mod import;
mod library;
#[cfg(feature = "train")]
pub mod onnx;
pub(super) mod xgboost;

pub use library::{Library, Origin};
