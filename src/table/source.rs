//! Where a data set's rows come from.

use async_trait::async_trait;

use super::{Matrix, Schema, Targets};
use crate::error::Result;
use crate::runtime::Job;

/// Consecutive encoded rows: at least one, and a few MiB at most.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    pub features: Matrix,
    pub targets: Targets,
}

/// Encoded rows in pieces. Every piece has the same columns, layout and kinds of target, and the
/// values do not depend on where the pieces are cut.
#[async_trait(?Send)]
pub trait RowSource {
    async fn next(&mut self, job: &Job) -> Result<Option<Rows>>;

    fn can_replay(&self) -> bool;

    /// Goes back to the first row after a whole pass, keeping the types and codes that it found.
    async fn replay(&mut self) -> Result<()>;

    /// Final once `next` has returned `None`.
    fn schema(&self) -> Schema;

    /// What the user should know about how the rows were read.
    fn warnings(&self) -> Vec<String>;
}
