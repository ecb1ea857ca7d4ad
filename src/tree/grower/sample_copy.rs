//! Copies a paged data set's sampled rows into memory, when they fit.
//!
//! A tree then costs two passes over the store, to copy and to route, whatever its depth. Sums are
//! exact, so it is the same tree.

use super::TreeRows;
use crate::error::Result;
use crate::pages::{BinnedPage, BinnedPages, Pages, Reservation, ResidentPages};
use crate::runtime::Job;
use crate::tree::TreeParams;
use crate::tree::sums::{GradientPair, Gradients};

/// Samples vary a little in size from round to round.
const HEADROOM: f64 = 1.02;

#[derive(Default)]
pub(super) struct SampleCopier {
    /// Held from round to round, or the data set's own pages would move in and out.
    room: Option<Reservation>,
}

pub(super) struct SampleCopy {
    pub pages: ResidentPages,
    /// For each tree and output. A row that only another tree keeps is idle.
    pub gradients: Vec<Vec<Gradients>>,
}

impl SampleCopier {
    pub async fn copy(
        &mut self,
        job: &Job,
        pages: &BinnedPages,
        params: &TreeParams,
        trees: &[TreeRows<'_>],
    ) -> Result<Option<SampleCopy>> {
        if params.subsample >= 1.0 || params.max_depth == 1 {
            return Ok(None);
        }
        let kept = job.map(0..trees[0].pages.len(), |page| Ok(kept_by_any(trees, page))).await?;
        let count: usize = kept.iter().map(Vec::len).sum();
        let row_bytes = pages.layout().row_bytes()
            + (trees.len() * params.outputs_per_tree * size_of::<GradientPair>()) as f64;
        let bytes = count as f64 * row_bytes;
        if self.room.as_ref().is_none_or(|room| (room.bytes() as f64) < bytes) {
            self.room = None;
            self.room = pages.reserve(job, (bytes * HEADROOM) as usize).await?;
        }
        if self.room.is_none() {
            return Ok(None);
        }

        let layout = pages.layout();
        let mut copies = Vec::new();
        let mut first_row = 0;
        let mut reader = Pages::Stored(pages).reader()?;
        while copies.len() < kept.len() {
            let window = reader.next_pages(job).await?;
            let tasks = window.iter().zip(&kept[copies.len()..]).map(|(page, rows)| {
                first_row += rows.len();
                (BinnedPage::new(layout, page), rows, first_row - rows.len())
            });
            copies.extend(
                job.map(tasks, |(page, rows, first_row)| page.select(rows, first_row)).await?,
            );
        }
        let gradients = job.map(trees.iter(), |tree| {
            let pages = tree.pages.iter().zip(&kept);
            let rows = pages
                .flat_map(|(page, rows)| rows.iter().map(|&row| page.first_row + usize::from(row)));
            let select =
                |all: &Gradients| all.select(count, rows.clone(), |row| tree.sample.draws(row));
            tree.sample.gradients().map(select).collect()
        });
        Ok(Some(SampleCopy { gradients: gradients.await?, pages: pages.of_selection(copies) }))
    }
}

fn kept_by_any(trees: &[TreeRows], page: usize) -> Vec<u16> {
    let mut rows: Vec<u16> =
        trees.iter().flat_map(|tree| tree.pages[page].kept(0)).copied().collect();
    rows.sort();
    rows.dedup();
    rows
}
