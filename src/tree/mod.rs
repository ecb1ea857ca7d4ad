//! A tree, and the parts that growing one takes.

#[cfg(feature = "train")]
mod divide;
#[cfg(feature = "train")]
pub mod grower;
mod nodes;
#[cfg(feature = "train")]
mod params;
#[cfg(feature = "train")]
pub mod partition;
#[cfg(feature = "train")]
pub mod sampling;
#[cfg(feature = "train")]
pub mod split;
#[cfg(feature = "train")]
pub mod sums;

pub use nodes::{Condition, Node, Split, Tree};
#[cfg(feature = "train")]
pub use params::{DefaultDirection, GrowPolicy, SamplingMethod, TreeParams};
#[cfg(feature = "train")]
pub use sums::GradientPair;

/// One for each output that a tree grows on: a single one, unless it has vector leaves.
#[cfg(feature = "train")]
pub type ByOutput<T> = smallvec::SmallVec<[T; 1]>;
