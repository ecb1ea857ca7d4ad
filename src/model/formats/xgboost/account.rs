//! The part of our attribute that holds only for the very trees that it was saved with. XGBoost
//! keeps an attribute when it adds, drops or refreshes trees, so this part names them by a checksum.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh32::xxh32;

use super::attributes::invalid;
use super::ranges::StoredRanges;
use crate::error::Result;
use crate::model::formats::document::Unread;
use crate::model::{Model, walk};

#[derive(Serialize, Deserialize)]
pub struct Account {
    checksum: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranges: Option<StoredRanges>,
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<Unread>,
}

impl Account {
    pub fn of(model: &Model) -> Option<Self> {
        let ranges = model.intervals.as_ref().map(StoredRanges::of);
        let report = model.report.clone().map(Unread);
        (ranges.is_some() || report.is_some()).then(|| Self {
            checksum: checksum(model),
            ranges,
            report,
        })
    }

    pub fn apply(self, model: &mut Model) -> Result<()> {
        if self.checksum != checksum(model) {
            return Ok(());
        }
        if let Some(ranges) = self.ranges {
            let ranges = ranges.restore(model).ok_or_else(|| invalid("has damaged ranges"))?;
            model.intervals = Some(ranges);
        }
        model.report = self.report.map(|report| report.0);
        Ok(())
    }
}

/// Of the leaves' values. Adding 0 makes one value of 0 and -0.
fn checksum(model: &Model) -> u32 {
    model.ensemble.trees.iter().fold(0, |seed, tree| {
        let nodes = walk::preorder(tree).map(|(at, _)| &tree.nodes[at]);
        let leaves = nodes.filter(|node| node.split.is_none());
        xxh32(&Vec::from_iter(leaves.flat_map(|leaf| (leaf.value + 0.0).to_le_bytes())), seed)
    })
}
