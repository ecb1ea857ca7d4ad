//! What is minimised, and how a margin becomes a prediction.

mod link;
#[cfg(feature = "train")]
mod loss;
pub mod math;
mod spec;

pub use link::{ForeignLink, LEAST_GAP, Link, ascending_places};
#[cfg(feature = "train")]
pub use loss::{
    LabelRule, Objective, PositionBias, aft, base_score, build, cox, fill_gradients, order,
    quantile, queries, row_blocks,
};
pub use spec::{Distribution, ObjectiveSpec, PairMethod, Ranking, RankingLoss};
