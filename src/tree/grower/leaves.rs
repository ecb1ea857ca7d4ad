//! The leaf that each training row reached.

use std::sync::Arc;

use crate::error::Result;
use crate::runtime::{Job, prefetch};
use crate::tree::partition::{PagePartition, sum_of};
use crate::tree::sums::Sums;
use crate::tree::{GradientPair, Tree};

#[derive(Clone)]
pub struct RowLeaves {
    pages: Arc<[PagePartition]>,
    /// Each leaf's index in the tree, and in the partitions.
    leaves: Vec<(usize, usize)>,
}

impl RowLeaves {
    pub(super) fn new(pages: Vec<PagePartition>, leaves: Vec<(usize, usize)>) -> Self {
        Self { pages: pages.into(), leaves }
    }

    /// Each leaf's sums of these gradients, over the rows that the tree grew on.
    pub fn sums(&self, pairs: &[GradientPair]) -> impl Iterator<Item = (usize, Sums)> {
        self.leaves.iter().map(move |&(leaf, node)| {
            let of_page = |page: &PagePartition| sum_of(&pairs[page.page_rows()], page.kept(node));
            (leaf, self.pages.iter().map(of_page).sum())
        })
    }

    /// Adds `weight` times its leaf's value to one output of every row, without walking the tree.
    pub async fn add_to_margins(
        &self,
        job: &Job,
        (tree, weight): (&Tree, f32),
        mut margins: &mut [f32],
        (output, outputs): (usize, usize),
    ) -> Result<()> {
        let tasks = self.pages.iter().map(|page| {
            let margins = margins
                .split_off_mut(..page.page_rows().len() * outputs)
                .expect("a margin for every row");
            (page, &mut margins[output..])
        });
        let values: Vec<_> = self
            .leaves
            .iter()
            .map(|&(leaf, node)| (node, tree.nodes[leaf].value * weight))
            .collect();
        job.for_each(tasks, |(page, margins)| {
            add_values(page, &values, margins, outputs);
            Ok(())
        })
        .await
    }
}

#[inline(never)]
fn add_values(page: &PagePartition, values: &[(usize, f32)], margins: &mut [f32], stride: usize) {
    prefetch(margins);
    for &(node, value) in values {
        for rows in [page.kept(node), page.left_out(node)] {
            rows.iter().for_each(|&row| margins[usize::from(row) * stride] += value);
        }
    }
}
