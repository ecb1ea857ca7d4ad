//! What the histogram tasks of all tiles need to know about one page's rows, worked out once.

use super::build::Build;
use crate::error::Result;
use crate::memory::{self, MIB};
use crate::pages::Layout;
use crate::runtime::{Job, prefetch};
use crate::tree::ByOutput;
use crate::tree::partition::PagePartition;
use crate::tree::sums::{GradientPair, gather_gradients};

/// The most gradients that a window gathers ahead. The tasks gather the others tile by tile.
pub(super) const GATHERED_PAIRS: usize = 32 * MIB / size_of::<GradientPair>();
/// With one row in this many, most of a page's cache lines are read.
const SCATTERED_ONE_IN: usize = 8;

#[derive(Default)]
pub(super) struct PageRows {
    /// Each row's build. Sparse tiles are read entry by entry, and need these.
    pub marks: Vec<u16>,
    /// The gradients of each build's rows, one build after another. Read in order, they take a
    /// fraction of the cache misses that they would in their page.
    gathered: ByOutput<Vec<GradientPair>>,
    /// Where each build's gradients start, if they are gathered.
    starts: Vec<u16>,
}

impl PageRows {
    /// Takes what it gathers out of `room`.
    pub async fn of_each(
        job: &Job,
        layout: &Layout,
        (pages, outputs): (&[PagePartition], &[&[GradientPair]]),
        builds: &[Build<'_>],
        room: &mut usize,
    ) -> Result<Vec<Self>> {
        let needs_marks = !layout.sparse_tiles().is_empty() && !builds.is_empty();
        let shares_gradients = layout.tiles.len() - layout.sparse_tiles().len() > 1;
        let mut to_gather = Vec::new();
        for page in pages {
            let rows = builds.iter().map(|build| build.rows(page).len());
            let is_in_order = rows.clone().any(|rows| rows == page.page_rows().len());
            let count = if shares_gradients && !is_in_order { rows.sum() } else { 0 };
            let count = if count <= *room / outputs.len() { count } else { 0 };
            *room -= count * outputs.len();
            to_gather.push(count);
        }
        if !needs_marks && to_gather.iter().all(|&count| count == 0) {
            return Ok(pages.iter().map(|_| Self::default()).collect());
        }
        job.map(pages.iter().zip(to_gather), |(page, count)| {
            let marks = if needs_marks { marks(page, builds)? } else { Vec::new() };
            let (mut gathered, mut starts) = (ByOutput::new(), Vec::new());
            for pairs in outputs.iter().filter(|_| count > 0) {
                let mut own = memory::with_capacity(count)?;
                starts.clear();
                if are_scattered(layout, page, builds) {
                    prefetch(&pairs[page.page_rows()]);
                }
                for build in builds {
                    starts.push(own.len() as u16);
                    gather_gradients(&mut own, &pairs[page.page_rows()], build.rows(page));
                }
                gathered.push(own);
            }
            Ok(Self { marks, gathered, starts })
        })
        .await
    }

    pub fn are_gathered(&self) -> bool {
        !self.starts.is_empty()
    }

    /// The gradients of a build's rows, out of one output's `of_page`.
    #[inline]
    pub fn gradients<'a>(
        &'a self,
        (build, rows): (usize, &[u16]),
        (output, of_page): (usize, &'a [GradientPair]),
        scratch: &'a mut Vec<GradientPair>,
    ) -> &'a [GradientPair] {
        if let Some(&start) = self.starts.get(build) {
            return &self.gathered[output][start.into()..][..rows.len()];
        }
        // A node's rows ascend, so all of them are the page as it stands.
        if rows.len() == of_page.len() {
            return of_page;
        }
        scratch.clear();
        gather_gradients(scratch, of_page, rows);
        scratch
    }
}

/// Whether these builds would fetch most of a page from memory, out of order.
pub(super) fn are_scattered(layout: &Layout, page: &PagePartition, builds: &[Build]) -> bool {
    let rows = || builds.iter().map(|build| build.rows(page).len()).sum::<usize>();
    builds.len() > 1 && !layout.fits_cache() && rows() * SCATTERED_ONE_IN >= page.page_rows().len()
}

#[inline(never)]
fn marks(page: &PagePartition, builds: &[Build]) -> Result<Vec<u16>> {
    let mut marks = memory::filled(u16::MAX, page.page_rows().len())?;
    for (mark, build) in (0..).zip(builds) {
        build.rows(page).iter().for_each(|&row| marks[usize::from(row)] = mark);
    }
    Ok(marks)
}
