//! A trained model: scoring it, explaining it, and its files.

mod answer;
mod check;
mod class;
#[cfg(feature = "train")]
pub mod csv;
mod describe;
mod ensemble;
#[cfg(feature = "train")]
mod exercise;
mod explain;
pub mod formats;
mod intervals;
mod linear;
mod predictor;
#[cfg(all(test, feature = "train", not(target_arch = "wasm32")))]
mod prepared_tests;
pub mod registry;
mod scorer;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod testing;
#[cfg(feature = "train")]
mod vector_leaves;
mod walk;

pub use check::Check;
pub use ensemble::{Booster, Carried, Ensemble, Model, NodeVectors, SavedParams};
#[cfg(feature = "train")]
#[doc(hidden)]
pub use exercise::exercise;
pub use explain::{Importance, RowQuestion, choose_grid};
pub use formats::xgboost::{Format, LoadOptions, MAX_OUTPUTS, Rounds};
pub use intervals::Intervals;
#[cfg(feature = "train")]
pub(crate) use linear::Linear;
pub use predictor::Predictor;
pub use scorer::{Output, Scorer};
