//! Where a data set's rows come from.

use async_trait::async_trait;

use super::{Finding, Rows, Schema};
use crate::error::Result;
use crate::runtime::Job;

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

    /// By column, if any has no use for as many bins as are allowed: how many it has use for.
    fn useful_bins(&self) -> Vec<usize> {
        Vec::new()
    }

    /// The warnings in the form that scoring passes on.
    fn findings(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// The ascending positions in the source of the rows that were left out, as totals or unlabelled.
    fn unlabelled_rows(&self) -> Vec<u32> {
        Vec::new()
    }
}
