//! The rounds of one booster, its prediction cache, and periodic tasks.

mod alignment;
mod assessing;
mod classes;
mod custom;
mod dart;
mod limits;
mod linear;
mod loss;
mod margins;
mod monotone;
pub mod periodic;
mod round;
mod scale;
mod scoring;
mod setup;
pub mod status;
mod trainer;
mod training;
mod view;

pub use assessing::{CountedRows, aligned};
pub use classes::{class_of, numbered_labels};
pub use custom::{CustomMetric, CustomObjective};
pub use scoring::{evaluate, predict};
pub use trainer::{RoundReport, Scores, Trained, Trainer};
pub use training::{Training, Validation};
