//! What the cells of a table or file mean. Inspecting a source gives a [`Reading`].

mod batch;
mod column;
mod convention;
#[cfg(feature = "train")]
pub mod csv;
mod dictionary;
mod foreign;
mod grid;
mod header;
#[cfg(feature = "train")]
mod inspection;
#[cfg(feature = "train")]
mod left_out;
pub mod limits;
mod mends;
mod options;
pub mod packed;
mod reader;
mod reading;
mod rows;
#[cfg(feature = "train")]
mod sample;
mod schema;
#[cfg(feature = "train")]
mod source;
#[cfg(feature = "train")]
mod source_reader;
mod targets;
#[cfg(all(test, feature = "train"))]
mod tests;
pub mod text;
#[cfg(feature = "train")]
mod totals;

pub(crate) use batch::quote;
pub use batch::{Batch, Origin, RowValues, SparseIndex, Stretch};
pub use column::{UNKNOWN, normal};
#[cfg(feature = "train")]
pub use csv::CsvOptions;
pub use dictionary::Dictionary;
pub use foreign::{Foreign, Hashes, Rounding};
pub use grid::{Cell, Grid, Numbers, Texts, tag};
pub use header::{Form, Header, Hint};
#[cfg(feature = "train")]
pub use inspection::{ColumnReport, Inspection, OwnedCell, as_read, inspect};
pub use options::{ReadOptions, ReadPurpose};
pub use reader::{Part, Reader, Step};
pub use reading::{Finding, Reading, Role, TypedRows};
pub use rows::{Matrix, Rows, Values};
pub use schema::{
    Class, Column, ColumnType, LabelType, Markers, Profile, RoleNames, Schema, Spelling,
};
#[cfg(feature = "train")]
pub use source::RowSource;
#[cfg(feature = "train")]
pub use source_reader::{Message, Messages, SourceReader};
pub use targets::Targets;
