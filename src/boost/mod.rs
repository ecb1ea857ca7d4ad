//! The rounds of one booster, its prediction cache, and periodic tasks.

mod adaptive;
mod alignment;
mod classes;
mod custom;
mod dart;
mod loss;
mod margins;
pub mod periodic;
mod round;
mod scoring;
mod setup;
pub mod status;
mod trainer;
mod training;
mod view;

pub use classes::numbered_labels;
pub use custom::{CustomMetric, CustomObjective};
pub use scoring::{evaluate, predict};
pub use trainer::{RoundReport, Scores, Trained, Trainer};
pub use training::{Training, Validation};
