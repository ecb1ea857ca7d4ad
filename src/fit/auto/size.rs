//! How a limit on the model's file is shared among its parts.

use super::member::{LEAST_BYTES, saving_by_joining};
use crate::bail;
use crate::error::Result;
use crate::model::{Format, Model};
use crate::setting::Setting;

/// For the trees, where there is no limit. They compress to about a third.
const USUAL_BYTES: usize = 20_000_000;
const PREPARATION_SHARE: f64 = 0.4;
const RANGES_SHARE: f64 = 0.05;
/// A report, and the parameters, take no more than this.
const ACCOUNT_BYTES: usize = 24_000;

#[derive(Clone, Copy)]
pub(super) struct SizeLimit(pub Option<usize>);

impl SizeLimit {
    pub fn for_preparation(self) -> Option<usize> {
        self.share(PREPARATION_SHARE)
    }

    pub fn for_ranges(self) -> usize {
        self.share(RANGES_SHARE).unwrap_or(usize::MAX)
    }

    /// What is left beside a model that has none yet, counted as trees for one output each.
    pub fn for_trees(self, bare: &Model, has_vector_leaves: bool) -> Result<usize> {
        let Some(most) = self.0 else { return Ok(USUAL_BYTES) };
        let taken = bare.save(Format::Ubjson).len() + ACCOUNT_BYTES + self.for_ranges();
        let saving = if has_vector_leaves { saving_by_joining(bare.outputs()) } else { 1.0 };
        let room = (most.saturating_sub(taken) as f64 * saving) as usize;
        if room < LEAST_BYTES * bare.outputs() {
            let setting = Setting::MaxModelBytes;
            bail!(
                InvalidOption,
                "{setting} is {most}, which leaves no room for trees beside the {taken} bytes of the columns and the report."
            );
        }
        Ok(room)
    }

    fn share(self, share: f64) -> Option<usize> {
        self.0.map(|bytes| (bytes as f64 * share) as usize)
    }
}
