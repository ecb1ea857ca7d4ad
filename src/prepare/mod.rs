//! From typed columns to the features that trees see: fitted on some rows, and applied to any.

mod attribution;
#[cfg(feature = "train")]
pub mod fit;
mod linear;
mod offsets;
pub mod packed;
mod preparation;
mod soundness;
#[cfg(feature = "train")]
mod source;
mod statistics;
mod step;
mod table;
mod words;

pub use attribution::Attribution;
pub use linear::Linear;
pub use preparation::{Preparation, Start};
#[cfg(feature = "train")]
pub use source::PreparedSource;
pub use step::{DatePart, Step};
pub use table::{HeldRows, PreparedTable};
