//! Where to cut each column into bins.

mod cuts;
mod sketch;
mod summary;
mod table;

pub use cuts::{BYTE_CODES, ColumnCuts};
pub use table::{ColumnBins, TableSketch};
