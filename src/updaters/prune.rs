//! Removes, from the leaves up, splits that gain less than `gamma` or lie below `max_depth`.

use async_trait::async_trait;

use super::{Registration, TreeTask, Updater};
use crate::error::Result;
use crate::pages::Dataset;
use crate::runtime::Job;
use crate::tree::{Tree, TreeParams};

pub(super) const REGISTRATION: Registration = Registration {
    name: "prune",
    can_modify_tree: true,
    reports_leaves: false,
    needs_raw_values: false,
    create: || Box::new(Prune),
};

struct Prune;

#[async_trait(?Send)]
impl Updater for Prune {
    async fn update(
        &mut self,
        _job: &Job,
        _data: &Dataset,
        params: &TreeParams,
        trees: &mut [TreeTask<'_>],
    ) -> Result<()> {
        for task in trees {
            prune(&mut task.tree, params);
            task.leaves = None;
        }
        Ok(())
    }
}

/// Removed nodes keep their places, so that leaf indices keep their meaning.
fn prune(tree: &mut Tree, params: &TreeParams) {
    for (index, depth) in tree.breadth_first().into_iter().rev() {
        let Some(split) = &tree.nodes[index].split else { continue };
        let ends_in_leaves = [split.left, split.right]
            .iter()
            .all(|&child| tree.nodes[child as usize].split.is_none());
        let is_weak = split.gain < params.gamma;
        if ends_in_leaves && (is_weak || (params.max_depth != 0 && depth >= params.max_depth)) {
            let node = &mut tree.nodes[index];
            (node.split, node.value) = (None, node.base_weight * params.eta);
        }
    }
}
