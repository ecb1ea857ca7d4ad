//! The round loop and what surrounds it.

mod adaptive;
mod alignment;
mod booster;
mod classes;
mod custom;
mod dart;
pub mod folds;
mod holdout;
mod loss;
mod margins;
pub mod periodic;
mod scoring;
mod setup;
pub mod status;
mod stopping;
mod trainer;
mod view;

pub use custom::{CustomMetric, CustomObjective};
pub use folds::SplitMethod;
pub use holdout::HoldOut;
pub use scoring::{evaluate, predict};
pub use setup::{Training, Validation};
pub use stopping::{RoundReport, Scores};
pub use trainer::{Snapshot, Trained, Trainer};
