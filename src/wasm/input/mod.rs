//! Rows from JavaScript.

mod batch;
#[cfg(feature = "train")]
mod messages;

pub use batch::BatchReader;
#[cfg(feature = "train")]
pub use messages::JsMessages;
