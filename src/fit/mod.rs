//! What users ask for: to train, to cross-validate and to tune.

mod auto;
mod cross_validate;
mod folds;
mod precision;
pub mod report;
mod request;
mod resume;
mod row_order;
mod session;
mod splits;
mod splitter;
mod steps;
mod stopping;
mod train;
mod tune;

pub use auto::{AutoOptions, Effort, auto_train};
pub use cross_validate::{CrossValidation, MetricSummary, cross_validate};
pub use folds::{Folds, OutOfFold, Spread};
pub use request::Request;
pub use resume::Checkpointing;
pub use session::{Caller, Event, Session, Unattended};
pub use splits::{Folding, HoldOut};
pub use splitter::SplitMethod;
pub use train::train;
pub use tune::{Trial, TrialStatus, Tuning, tune};
