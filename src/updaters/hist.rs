//! Grows trees on the bins that the data set was built with.

use async_trait::async_trait;

use super::{Registration, TreeTask, Updater, projection};
use crate::error::Result;
use crate::pages::{Dataset, Pages, ResidentPages};
use crate::runtime::Job;
use crate::tree::TreeParams;
use crate::tree::grower::{Grower, Seed};
use crate::tree::sampling::RowSample;

pub(super) const REGISTRATION: Registration = Registration {
    name: "grow_quantile_histmaker",
    can_modify_tree: false,
    reports_leaves: true,
    needs_raw_values: false,
    create: || Box::<Hist>::default(),
};

#[derive(Default)]
struct Hist {
    grower: Grower,
    resident: Option<ResidentPages>,
}

pub(super) async fn grow(
    job: &Job,
    (grower, pages): (&mut Grower, Pages<'_>),
    params: &TreeParams,
    trees: &mut [TreeTask<'_>],
) -> Result<()> {
    let width = params.outputs_per_tree;
    let is_mixed = (1..width).contains(&params.max_split_outputs);
    let outputs = Vec::from_iter(trees.iter().map(|task| task.gradients));
    let keys = || trees.iter().step_by(width).map(|task| task.key);
    let mut mixes = Vec::new();
    for (outputs, key) in outputs.chunks(width).zip(keys()).filter(|_| is_mixed) {
        mixes.push(projection::mix(job, outputs, params.max_split_outputs, key).await?);
    }
    let mut seeds = Vec::new();
    for (at, (outputs, key)) in outputs.chunks(width).zip(keys()).enumerate() {
        let gradients = mixes.get(at).map_or_else(|| outputs.to_vec(), |it| it.iter().collect());
        seeds.push(Seed { sample: RowSample::draw(job, gradients, params, key).await?, key });
    }

    let grown = grower.grow(job, pages, params, &seeds).await?;
    for ((tasks, outputs), (mut trees, leaves)) in
        trees.chunks_mut(width).zip(outputs.chunks(width)).zip(grown)
    {
        if is_mixed {
            trees = projection::fill(job, (&trees[0], &leaves), outputs, params).await?.into();
        }
        for (task, tree) in tasks.iter_mut().zip(trees) {
            (task.tree, task.leaves) = (tree, Some(leaves.clone()));
        }
    }
    Ok(())
}

#[async_trait(?Send)]
impl Updater for Hist {
    async fn update(
        &mut self,
        job: &Job,
        data: &Dataset,
        params: &TreeParams,
        trees: &mut [TreeTask<'_>],
    ) -> Result<()> {
        if self.resident.is_none() {
            self.resident = data.binned(job).await?.resident();
        }
        let pages = match &self.resident {
            Some(resident) => Pages::Resident(resident),
            None => Pages::Stored(data.binned(job).await?),
        };
        grow(job, (&mut self.grower, pages), params, trees).await
    }

    fn runs_on_any_thread(&self) -> bool {
        self.resident.is_some()
    }
}
