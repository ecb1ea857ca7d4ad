//! One tree, which a file holds as parallel arrays with an entry per node.

mod read;
mod write;

pub use read::{CODE_LIMIT, read};
pub use write::write;

const NO_CHILD: i64 = -1;
