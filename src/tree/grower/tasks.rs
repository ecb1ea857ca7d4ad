//! Cuts a window's histogram work into tasks, and runs them.
//!
//! A task covers one tile, some nodes and some pages, so there is parallel work in tall, wide and
//! deep problems alike. Whoever adds a tile's last rows also subtracts and searches it, while it is
//! still in cache.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::build::Build;
use super::page_rows::{PageRows, are_scattered};
use crate::error::Result;
use crate::pages::{BinnedPage, Layout, MAX_PAGE_ROWS, Tile, TileKind};
use crate::runtime::{Job, SideTask, Stage, prefetch};
use crate::tree::partition::PagePartition;
use crate::tree::sums::{
    GradientPair, HistogramPool, LaneSet, TileHistogram, accumulate_dense, accumulate_sparse,
    add_into, plane_cells,
};

/// A task's nodes take turns on each stretch of rows, so their histograms should fit the second-level
/// cache together with the stretch's tile and gradients.
const GROUP_BYTES: usize = 560 << 10;
/// Rows that are in cache cost little to go through again, so there a histogram is cleared, filled
/// and searched before it leaves the first level.
const CACHED_GROUP_BYTES: usize = 32 << 10;
/// Work is counted in additions to a cell, each about a nanosecond.
const MIN_TASK_WORK: usize = 120_000;
const MAX_TASK_WORK: usize = 3_000_000;
/// Enough for the threads to finish at about the same time.
const TASKS_PER_THREAD: u64 = 24;
/// The work of clearing, subtracting and searching, for each cell.
const CELL_WORK: usize = 3;

/// One tree's view of the pages that are in memory.
pub(super) struct Window<'a> {
    pub pages: &'a [BinnedPage<'a>],
    pub partitions: &'a [PagePartition],
    pub rows: Vec<PageRows>,
    pub gradients: Vec<&'a [GradientPair]>,
    pub builds: &'a [Build<'a>],
    /// The tree's, by tile.
    pub lanes: &'a [LaneSet],
}

/// One tile of some builds.
struct Group<'a> {
    window: &'a Window<'a>,
    tile: usize,
    builds: Range<usize>,
    work: usize,
    unfinished_pages: AtomicUsize,
}

thread_local! {
    static GATHERED: RefCell<Vec<GradientPair>> = RefCell::default();
}

pub(super) async fn run(
    (job, side_task): (&Job, SideTask<'_>),
    layout: &Layout,
    pool: &HistogramPool,
    windows: &[Window<'_>],
    is_last: bool,
) -> Result<()> {
    let groups = groups(layout, windows, job.threads());
    let tasks = page_ranges(layout, &groups, job.threads());
    let (clock, search_microseconds) = (job.clock(), AtomicUsize::new(0));
    let threads = job.threads().min(tasks.len()).max(1);
    job.for_each_beside(side_task, tasks.into_iter(), |(group, pages)| {
        group.accumulate(&layout.tiles[group.tile], pool, pages.clone())?;
        if group.unfinished_pages.fetch_sub(pages.len(), Ordering::AcqRel) == pages.len() && is_last
        {
            let start = clock();
            for build in &group.window.builds[group.builds.clone()] {
                build.finish(layout, (group.tile, group.lanes_of(build)), pool)?;
            }
            search_microseconds.fetch_add(((clock() - start) * 1e3) as usize, Ordering::Relaxed);
        }
        Ok(())
    })
    .await?;
    let search_ms = search_microseconds.into_inner() as f64 / 1e3 / threads as f64;
    job.rebook(search_ms, Stage::Histograms, Stage::SplitSearch);
    Ok(())
}

fn groups<'a>(layout: &Layout, windows: &'a [Window<'a>], threads: usize) -> Vec<Group<'a>> {
    let tiles: usize = windows.iter().map(|window| window.tiles().count()).sum();
    let mut groups = Vec::new();
    for window in windows {
        let outputs = window.gradients.len();
        let rows_of =
            |build: &Build| window.partitions.iter().map(|page| build.rows(page).len()).sum();
        let rows: Vec<usize> = window.builds.iter().map(rows_of).collect();
        // Few tiles on few pages can keep the threads busy only if the nodes are shared out too.
        let wanted_groups = (threads * 4).div_ceil((tiles * window.pages.len().div_ceil(4)).max(1));
        let most = rows.len().div_ceil(if threads == 1 { 1 } else { wanted_groups });
        for index in window.tiles() {
            let tile = &layout.tiles[index];
            let is_cached = tile.kind != TileKind::Sparse && layout.fits_cache();
            let bytes = if is_cached { CACHED_GROUP_BYTES } else { GROUP_BYTES };
            let size = (bytes / HistogramPool::bytes(tile) / outputs).min(most).max(1);
            for (at, rows) in rows.chunks(size).enumerate() {
                let values = (rows.iter().sum::<usize>() as f64 * tile.values_per_row) as usize;
                groups.push(Group {
                    window,
                    tile: index,
                    builds: at * size..at * size + rows.len(),
                    work: (values + rows.len() * tile.cells() * CELL_WORK).saturating_mul(outputs),
                    unfinished_pages: AtomicUsize::new(window.pages.len()),
                });
            }
        }
    }
    groups
}

fn page_ranges<'a>(
    layout: &Layout,
    groups: &'a [Group<'a>],
    threads: usize,
) -> Vec<(&'a Group<'a>, Range<usize>)> {
    let total: u64 = groups.iter().map(|group| group.work as u64).sum();
    let share = if threads == 1 { u64::MAX } else { total / (TASKS_PER_THREAD * threads as u64) };
    let mut tasks = Vec::with_capacity(groups.len());
    for group in groups {
        let pages = group.window.pages.len();
        let page_work = (group.work / pages).max(1);
        // Threads that share a group each clear and merge a copy of its histograms.
        let least = MIN_TASK_WORK.max(
            group.builds.len()
                * group.window.gradients.len()
                * layout.tiles[group.tile].cells()
                * CELL_WORK
                * 2,
        );
        let count = (share.min(MAX_TASK_WORK as u64) as usize).max(least).div_ceil(page_work);
        for first in (0..pages).step_by(count) {
            tasks.push((group, first..pages.min(first + count)));
        }
    }
    tasks
}

impl Window<'_> {
    fn tiles(&self) -> impl Iterator<Item = usize> {
        (0..self.lanes.len()).filter(|&tile| self.lanes[tile].count() > 0)
    }
}

impl Group<'_> {
    fn lanes_of(&self, build: &Build) -> LaneSet {
        build.own_lanes.as_deref().unwrap_or(self.window.lanes)[self.tile]
    }

    #[inline(never)]
    fn accumulate(&self, tile: &Tile, pool: &HistogramPool, pages: Range<usize>) -> Result<()> {
        let (window, outputs) = (self.window, self.window.gradients.len());
        let builds = &window.builds[self.builds.clone()];
        let mut histograms = Vec::with_capacity(builds.len());
        for build in builds {
            let zeroed = || pool.zeroed(tile, self.lanes_of(build), outputs);
            histograms.push(build.node.take(self.tile).map_or_else(zeroed, Ok)?);
        }
        // Short pages are taken several at a time, or a histogram would leave the cache hardly used.
        let together = MAX_PAGE_ROWS / window.pages[pages.start].rows.max(1);
        for first in pages.clone().step_by(together) {
            let stretch = first..pages.end.min(first + together);
            match tile.kind {
                TileKind::Sparse => self.add_entries(tile, stretch, &mut histograms),
                _ => self.add_rows(tile, stretch, &mut histograms),
            }
        }
        for (build, histogram) in builds.iter().zip(histograms) {
            match &mut *build.node.histogram[self.tile].lock().unwrap() {
                Some(other) => {
                    for cells in self.lanes_of(build).cells(tile, outputs) {
                        add_into(&mut other[cells.clone()], &histogram[cells]);
                    }
                    pool.release(histogram);
                }
                empty => *empty = Some(histogram),
            }
        }
        Ok(())
    }

    fn add_entries(&self, tile: &Tile, pages: Range<usize>, histograms: &mut [TileHistogram]) {
        for index in pages {
            let page = self.window.pages[index];
            let marks = (&self.window.rows[index].marks[..], self.builds.start);
            for (output, pairs) in self.window.gradients.iter().enumerate() {
                let pairs = &pairs[page.first_row..][..page.rows];
                accumulate_sparse(histograms, page, (tile, output), pairs, marks);
            }
        }
    }

    fn add_rows(&self, tile: &Tile, pages: Range<usize>, histograms: &mut [TileHistogram]) {
        let (window, mut scratch) = (self.window, GATHERED.take());
        let builds = &window.builds[self.builds.clone()];
        for index in pages.clone() {
            let (page, rows) = (window.pages[index], &window.rows[index]);
            if are_scattered(page.layout, &window.partitions[index], builds) {
                prefetch(page.dense(tile));
                for pairs in window.gradients.iter().filter(|_| !rows.are_gathered()) {
                    prefetch(&pairs[page.first_row..][..page.rows]);
                }
            }
        }
        for ((at, build), histogram) in self.builds.clone().zip(builds).zip(histograms) {
            let planes = histogram.chunks_mut(plane_cells(tile));
            for ((output, pairs), plane) in window.gradients.iter().enumerate().zip(planes) {
                for index in pages.clone() {
                    let (page, rows) = (window.pages[index], build.rows(&window.partitions[index]));
                    let of_page = (output, &pairs[page.first_row..][..page.rows]);
                    let pairs = window.rows[index].gradients((at, rows), of_page, &mut scratch);
                    accumulate_dense(plane, page, (tile, self.lanes_of(build)), pairs, rows);
                }
            }
        }
        GATHERED.set(scratch);
    }
}
