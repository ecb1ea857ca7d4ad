//! Grows trees level by level on unbinned values, trying a split between every two that differ.

mod level;
mod scan;

use std::sync::Arc;

use async_trait::async_trait;

use self::level::Level;
use super::{Registration, TreeTask, Updater};
use crate::error::Result;
use crate::memory::MIB;
use crate::pages::{ColumnCopy, Dataset, EntryOrder};
use crate::runtime::{Job, Stage};
use crate::setting::Setting;
use crate::tree::sampling::RowSample;
use crate::tree::split::GainScorer;
use crate::tree::{Tree, TreeParams};
use crate::{bail, error};

pub(super) const REGISTRATION: Registration = Registration {
    name: "grow_colmaker",
    can_modify_tree: false,
    reports_leaves: false,
    needs_raw_values: true,
    create: || Box::<Exact>::default(),
};

#[derive(Default)]
struct Exact {
    columns: Option<Arc<ColumnCopy>>,
}

#[async_trait(?Send)]
impl Updater for Exact {
    async fn update(
        &mut self,
        job: &Job,
        data: &Dataset,
        params: &TreeParams,
        trees: &mut [TreeTask<'_>],
    ) -> Result<()> {
        let columns = match &self.columns {
            Some(columns) => columns,
            None => self.columns.insert(sorted_columns(job, data).await?),
        };
        // Pruning applies gamma afterwards, so a weak split stays if a strong one lies below it.
        let params = &TreeParams { gamma: 0.0, ..params.clone() };
        let values = Vec::from_iter((0..data.schema().columns.len()).map(|it| columns.entries(it)));
        let stage = job.enter(Stage::SplitSearch);
        for task in trees {
            let sample = RowSample::draw(job, vec![task.gradients], params, task.key).await?;
            let scorer = GainScorer::new(params, sample.magnitude().gradient());
            let mut tree = Tree::default();
            let mut level = Level::root(&values, &sample, &scorer, task.key, &mut tree)?;
            while level.may_split() {
                let splits = scan::best_splits(job, &level).await?;
                level.descend(job, &splits, &mut tree).await?;
            }
            (task.tree, task.leaves) = (tree, None);
        }
        job.enter(stage);
        Ok(())
    }
}

async fn sorted_columns(job: &Job, data: &Dataset) -> Result<Arc<ColumnCopy>> {
    if let Some(name) = data.schema().first_with_categories() {
        bail!(
            InvalidData,
            "tree_method \"exact\" splits only numbers, but \"{name}\" holds categories. Use \
             \"hist\", or leave the column out of {}.",
            Setting::Features
        );
    }
    data.all_columns(job, EntryOrder::ByValue).await?.ok_or_else(|| {
        error!(
            LimitExceeded,
            "tree_method \"exact\" keeps every value in memory, which for these rows takes {} MiB. \
             Raise {}, or use \"hist\".",
            data.column_copy_bytes().div_ceil(MIB as u64),
            Setting::MemoryLimit
        )
    })
}
