//! From typed columns to the features that trees see: fitted on some rows, and applied to any.

mod attribution;
#[cfg(feature = "train")]
pub mod fit;
mod linear;
mod lookup;
mod offsets;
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
pub use lookup::{KEY_FACTOR, KeyPart, Lookup, extend_key};
pub use preparation::{Preparation, Start};
#[cfg(feature = "train")]
pub use source::PreparedSource;
pub use step::{DatePart, Step};
pub use table::{HeldRows, PreparedTable};
