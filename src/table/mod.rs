//! From the caller's tables to typed columns.

mod batch;
mod column;
#[cfg(feature = "train")]
pub mod csv;
mod dictionary;
mod features;
mod grid;
pub mod limits;
#[cfg(feature = "train")]
mod options;
#[cfg(feature = "train")]
mod read;
mod rows;
mod schema;
#[cfg(feature = "train")]
mod source;
#[cfg(feature = "train")]
mod targets;
pub mod text;

use batch::quote;
pub use batch::{Batch, Form, Header, Hint, Origin, RowValues, SparseIndex, Stretch};
#[cfg(feature = "train")]
pub use csv::CsvOptions;
pub use features::TableEncoder;
pub use grid::{Cell, Grid, Numbers, Texts, tag};
#[cfg(feature = "train")]
pub use options::{ReadOptions, ReadPurpose};
#[cfg(feature = "train")]
pub use read::{Message, Messages, SourceReader};
pub use rows::{Matrix, Values};
pub use schema::{Class, Column, ColumnType, LabelType, RoleNames, Schema};
#[cfg(feature = "train")]
pub use source::{RowSource, Rows};
#[cfg(feature = "train")]
pub use targets::Targets;
