//! Grows trees on cuts that are found anew each round, weighted by the hessians.

use async_trait::async_trait;
use send_wrapper::SendWrapper;

use super::{Registration, TreeTask, Updater, hist};
use crate::error::Result;
use crate::pages::{BinnedPages, Dataset, Pages};
use crate::runtime::Job;
use crate::tree::TreeParams;
use crate::tree::grower::Grower;

pub(super) const REGISTRATION: Registration = Registration {
    name: "grow_histmaker",
    can_modify_tree: false,
    reports_leaves: true,
    needs_raw_values: true,
    create: || Box::<Approx>::default(),
};

#[derive(Default)]
struct Approx {
    grower: Grower,
    /// The last pages, which serve again if the cuts have not moved.
    pages: Option<SendWrapper<BinnedPages>>,
}

#[async_trait(?Send)]
impl Updater for Approx {
    async fn update(
        &mut self,
        job: &Job,
        data: &Dataset,
        params: &TreeParams,
        trees: &mut [TreeTask<'_>],
    ) -> Result<()> {
        for same_output in trees.chunk_by_mut(|a, b| std::ptr::eq(a.gradients, b.gradients)) {
            let pairs = same_output[0].gradients.pairs();
            let layout = data.sketch(job, |row| pairs[row].hessian).await?;
            let pages =
                match self.pages.take().filter(|pages| pages.layout().columns == layout.columns) {
                    Some(pages) => pages,
                    None => SendWrapper::new(data.bin(job, layout).await?),
                };
            let pages = &*self.pages.insert(pages);
            let resident = pages.resident();
            let pages = resident.as_ref().map_or(Pages::Stored(pages), Pages::Resident);
            hist::grow(job, (&mut self.grower, pages), params, same_output).await?;
        }
        Ok(())
    }
}
