//! One pass over the pages: divide each window's rows, then add them to histograms.

use std::cell::RefCell;
use std::sync::Mutex;

use super::TreeRows;
use super::build::{Build, Target};
use super::growth::{Histogram, Outcome};
use super::page_rows::{GATHERED_PAIRS, PageRows};
use super::plan::{NodeRequest, PassPlan, TreePlan};
use super::tasks::{self, Window};
use crate::error::Result;
use crate::pages::{BinnedPage, Layout, Pages};
use crate::runtime::{Job, Stage};
use crate::tree::partition::{PagePartition, Routing};
use crate::tree::sums::{HistogramPool, LaneSet, Sums, add_into};

/// Returns each tree's outcomes.
pub(super) async fn run(
    job: &Job,
    pages: Pages<'_>,
    pool: &HistogramPool,
    plan: &PassPlan<'_>,
    trees: &mut [TreeRows<'_>],
) -> Result<Vec<Vec<Outcome>>> {
    let (layout, page_count) = (pages.layout(), trees[0].pages.len());
    let lanes = pages.lanes();
    let mut reader = pages.reader()?;
    let mut builds = None;
    let mut first = 0;
    while first < page_count {
        let held = reader.next_pages(job).await?;
        let window: Vec<BinnedPage> =
            held.iter().map(|page| BinnedPage::new(layout, page)).collect();
        let range = first..first + window.len();
        first = range.end;

        job.enter(Stage::Partition);
        let mut splits = Vec::new();
        for (tree, plan) in
            trees.iter_mut().zip(&plan.trees).filter(|(_, plan)| !plan.routings.is_empty())
        {
            splits.extend(
                range
                    .clone()
                    .zip(&mut tree.pages[range.clone()])
                    .zip(&window)
                    .map(|((index, rows), &page)| (rows, (page, lanes.get(index)), &plan.routings)),
            );
        }
        job.for_each(splits.into_iter(), |(rows, page, routings)| rows.split(page, routings))
            .await?;

        job.enter(Stage::Histograms);
        let partitions: Vec<&[PagePartition]> =
            trees.iter().map(|tree| &tree.pages[range.clone()]).collect();
        let builds =
            builds.get_or_insert_with(|| choose_builds(plan, pages, &partitions, page_count));
        let (mut views, mut room) = (Vec::new(), GATHERED_PAIRS);
        for (((tree, partitions), builds), plan) in
            trees.iter().zip(partitions).zip(&*builds).zip(&plan.trees)
        {
            let gradients = tree.sample.pairs();
            let rows =
                PageRows::of_each(job, layout, (partitions, &gradients), builds, &mut room).await?;
            views.push(Window {
                pages: &window,
                partitions,
                rows,
                gradients,
                builds,
                lanes: &plan.lanes,
            });
        }
        let reader = RefCell::new(&mut reader);
        let read_ahead = || reader.borrow_mut().read_ahead();
        tasks::run((job, &read_ahead), layout, pool, &views, first == page_count).await?;
    }
    let outcomes = |builds: Vec<Build>| builds.into_iter().flat_map(Build::into_outcomes).collect();
    Ok(builds.into_iter().flatten().map(outcomes).collect())
}

/// The sums that each tree's splits would send left, for each output. Without any splits, no page is read.
pub(super) async fn left_sums(
    job: &Job,
    pages: Pages<'_>,
    routings: &[Vec<Routing>],
    trees: &[TreeRows<'_>],
) -> Result<Vec<Vec<Sums>>> {
    let mut sums: Vec<_> =
        routings.iter().map(|tree| vec![Sums::ZERO; tree.len() * trees[0].totals.len()]).collect();
    if routings.iter().all(Vec::is_empty) {
        return Ok(sums);
    }
    job.enter(Stage::Partition);
    let lanes = pages.lanes();
    let mut reader = pages.reader()?;
    let mut first = 0;
    while first < trees[0].pages.len() {
        let (held, layout) = (reader.next_pages(job).await?, pages.layout());
        let window: Vec<_> = held.iter().map(|page| BinnedPage::new(layout, page)).collect();
        let of_page = |task: usize| {
            let (tree, at) = (task / window.len(), task % window.len());
            let (page, gradients) = (first + at, trees[tree].sample.pairs());
            let codes = (window[at], lanes.get(page));
            Ok((tree, trees[tree].pages[page].left_sums(codes, &routings[tree], &gradients)?))
        };
        for (tree, more) in job.map(0..trees.len() * window.len(), of_page).await? {
            add_into(&mut sums[tree], &more);
        }
        first += window.len();
    }
    Ok(sums)
}

/// Chooses, by the rows of the first window, which child of each split is built from its rows and
/// which histograms are worth keeping. Neither choice can change the result.
fn choose_builds<'a>(
    plan: &'a PassPlan<'a>,
    pages: Pages,
    partitions: &[&[PagePartition]],
    page_count: usize,
) -> Vec<Vec<Build<'a>>> {
    let layout = pages.layout();
    // A kept histogram must have all the tree's columns, and one that is not needs only its node's.
    let may_skip_columns = pages.is_resident() && layout.sparse_tiles().is_empty();
    // Subtracting costs about one addition for each cell, so it pays from this many rows.
    let cells: usize = layout.tiles.iter().map(|tile| tile.cells()).sum();
    let values_per_row: f64 = layout.tiles.iter().map(|tile| tile.values_per_row).sum();
    let rows_worth_keeping = cells as f64 / values_per_row / 2.0;
    let mut may_keep = plan.may_keep;

    let mut trees = Vec::new();
    for (tree, pages) in plan.trees.iter().zip(partitions) {
        let rows_of =
            |node: &NodeRequest| pages.iter().map(|page| page.kept(node.id).len()).sum::<usize>();
        let mut target = |request: &'a NodeRequest<'a>, histogram: Option<Histogram>| {
            let rows = rows_of(request) as f64 * page_count as f64 / pages.len() as f64;
            let drawn = request.columns.as_ref().filter(|_| may_skip_columns);
            let share = drawn.map_or(1.0, |drawn| drawn.len() as f64 / tree.columns as f64);
            let keeps = request.is_ancestor
                && request.search.is_some()
                && rows * share * share * share >= rows_worth_keeping
                && may_keep > 0;
            may_keep -= usize::from(keeps && histogram.is_none());
            let histogram = histogram
                .unwrap_or_else(|| layout.tiles.iter().map(|_| Mutex::default()).collect());
            Target { request, rows, histogram, keeps, best: Mutex::default() }
        };
        let mut builds = Vec::new();
        for siblings in &tree.sibling_sets {
            match (siblings.parent.take(), &siblings.nodes[..]) {
                (Some(parent), [left, right]) => {
                    let (small, large) =
                        if rows_of(left) <= rows_of(right) { (left, right) } else { (right, left) };
                    let sibling = Some(target(large, Some(parent)));
                    builds.push(Build { sibling, ..Build::of(target(small, None)) });
                }
                (Some(own), [node]) => {
                    builds.push(Build { is_summed: true, ..Build::of(target(node, Some(own))) });
                }
                (_, nodes) => {
                    let searched = nodes.iter().filter(|node| node.search.is_some());
                    builds.extend(searched.map(|node| Build::of(target(node, None))));
                }
            }
        }
        builds.iter_mut().for_each(|build| build.own_lanes = own_lanes(layout, tree, build));
        trees.push(builds);
    }
    trees
}

/// The lanes that the build needs, by tile, if they may be fewer than its tree's.
fn own_lanes(layout: &Layout, tree: &TreePlan, build: &Build) -> Option<Vec<LaneSet>> {
    let mut drawn = [&[][..]; 2];
    for (drawn, target) in drawn.iter_mut().zip(build.targets()) {
        let NodeRequest { id, columns, level, .. } = target.request;
        let sets_order = *id == 0 && level.is_some_and(|level| level.orders_categories());
        let is_fewer = |columns: &&[u32]| columns.len() < tree.columns;
        *drawn = columns.as_deref().filter(is_fewer).filter(|_| !target.keeps && !sets_order)?;
    }
    Some(LaneSet::by_tile(layout, drawn.into_iter().flatten()))
}
