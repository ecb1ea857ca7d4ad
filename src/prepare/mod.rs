//! From typed columns to the features that trees see: fitted on some rows, and applied to any.

mod offsets;
#[cfg(feature = "train")]
mod source;
mod table;

#[cfg(feature = "train")]
pub use source::PreparedSource;
pub use table::PreparedTable;
