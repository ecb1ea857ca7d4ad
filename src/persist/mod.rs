//! What outlives the engine: named data sets and checkpoints, as versioned records.

mod checkpoint;
mod dataset;
mod record;
mod schema;

pub use checkpoint::{Checkpoint, Fingerprint};
pub use dataset::{open_dataset, save_dataset, verify_dataset};
