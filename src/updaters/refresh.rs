//! Recomputes an existing tree's statistics, and its leaves if asked, from the current rows.

use std::sync::Mutex;

use async_trait::async_trait;

use super::{Registration, TreeTask, Updater};
use crate::error::Result;
use crate::pages::Dataset;
use crate::runtime::Job;
use crate::tree::split::{Bounds, GainScorer};
use crate::tree::sums::{Sums, add_into};
use crate::tree::{Tree, TreeParams};

pub(super) const REGISTRATION: Registration = Registration {
    name: "refresh",
    can_modify_tree: true,
    reports_leaves: false,
    needs_raw_values: true,
    create: || Box::new(Refresh),
};

struct Refresh;

#[async_trait(?Send)]
impl Updater for Refresh {
    async fn update(
        &mut self,
        job: &Job,
        data: &Dataset,
        params: &TreeParams,
        trees: &mut [TreeTask<'_>],
    ) -> Result<()> {
        let totals: Vec<_> =
            trees.iter().map(|task| Mutex::new(vec![Sums::ZERO; task.tree.nodes.len()])).collect();
        let thresholds = trees.iter().flat_map(|task| task.tree.thresholds());
        data.scan(
            job,
            thresholds,
            (&mut vec![(); data.rows()], 1),
            usize::MAX,
            |matrix, rows, _| {
                for (task, totals) in trees.iter().zip(&totals) {
                    let mut sums = vec![Sums::ZERO; task.tree.nodes.len()];
                    for (row, &pair) in task.gradients.pairs()[rows.clone()].iter().enumerate() {
                        sums[task.tree.leaf(|column| matrix.get(row, column))] += pair.into();
                    }
                    add_into(&mut totals.lock().unwrap(), &sums);
                }
                Ok(())
            },
        )
        .await?;

        for (task, sums) in trees.iter_mut().zip(totals) {
            let scorer = GainScorer::new(params, task.gradients.magnitude().gradient());
            refresh(&mut task.tree, sums.into_inner().unwrap(), &scorer);
        }
        Ok(())
    }
}

/// `sums` holds those of the leaves.
fn refresh(tree: &mut Tree, mut sums: Vec<Sums>, scorer: &GainScorer) {
    for (index, _) in tree.breadth_first().into_iter().rev() {
        let node = &mut tree.nodes[index];
        if let Some(split) = &mut node.split {
            let (left, right) = (sums[split.left as usize], sums[split.right as usize]);
            sums[index] = left + right;
            let score = |sums: Sums| scorer.score(sums, Bounds::NONE);
            split.gain = scorer.recorded(score(left) + score(right) - score(sums[index]));
        }
        node.base_weight = scorer.weight(sums[index], Bounds::NONE);
        node.cover = sums[index].hessian() as f32;
        if node.split.is_none() && scorer.params.refresh_leaf {
            node.value = node.base_weight * scorer.params.eta;
        }
    }
}
