//! Grows symmetric trees: each level has one split, which every leaf takes if it gains by it.
//!
//! A level's passes add up its leaves' gains. Once the split is chosen, each leaf's own share is
//! read from its histogram or, if that was not kept, summed from its rows.

use std::collections::VecDeque;

use super::growth::{Growth, NodeOutput, release};
use super::plan::{MAX_SPLITS_PER_PASS, NodeRequest, PassPlan, TreePlan};
use super::{TreeRows, pass};
use crate::error::Result;
use crate::pages::{Layout, Pages};
use crate::runtime::Job;
use crate::tree::ByOutput;
use crate::tree::partition::Routing;
use crate::tree::sampling::Columns;
use crate::tree::split::{Candidate, LevelGains, NodeGain};
use crate::tree::sums::{HistogramPool, Sums, column_cells, plane_cells};

/// One tree's current level.
struct Level {
    depth: usize,
    /// The columns that it may split on. `None` if the tree is complete.
    columns: Option<Columns>,
    /// The columns of the levels above.
    path: Vec<u32>,
    /// The leaves of the level above, split or not, that no pass has taken yet.
    waiting: VecDeque<usize>,
    /// The leaves that have been searched.
    leaves: Vec<usize>,
}

pub(super) async fn run_passes(
    job: &Job,
    pages: Pages<'_>,
    pool: &HistogramPool,
    growths: &mut [Growth<'_>],
    rows: &mut [TreeRows<'_>],
) -> Result<()> {
    let layout = pages.layout();
    let gains: Vec<LevelGains> = (growths.iter().zip(&*rows))
        .map(|(growth, rows)| LevelGains::new(layout, growth.scorer, rows.sample.magnitude()))
        .collect();
    let mut levels: Vec<Level> = growths.iter().map(Level::root).collect();
    loop {
        while levels.iter().any(|level| !level.waiting.is_empty()) {
            let (may_keep, mut may_build) = PassPlan::room(growths, pages);
            let trees = (levels.iter_mut().zip(&mut *growths).zip(&gains))
                .map(|((level, growth), gains)| level.plan(growth, gains, pages, &mut may_build));
            let plan = PassPlan { trees: trees.collect(), may_keep };
            if !plan.has_work() {
                continue;
            }
            let outcomes = pass::run(job, pages, pool, &plan, rows).await?;
            for (growth, outcomes) in growths.iter_mut().zip(outcomes) {
                outcomes.into_iter().for_each(|it| growth.growing[it.id].histogram = it.histogram);
            }
        }

        let best = |(level, gains): (&Level, &LevelGains)| {
            Ok(level.columns.as_ref().and_then(|columns| gains.take_best(columns)))
        };
        let splits = job.map(levels.iter().zip(&gains), best).await?;
        if splits.iter().all(Option::is_none) {
            return Ok(());
        }
        let unknown: Vec<Vec<Routing>> = (levels.iter().zip(&*growths).zip(&splits))
            .map(|((level, growth), split)| level.without_histograms(growth, layout, split))
            .collect();
        let measured = pass::left_sums(job, pages, &unknown, rows).await?;
        for (((level, growth), split), measured) in
            levels.iter_mut().zip(&mut *growths).zip(splits).zip(measured)
        {
            match split {
                Some(split) => level.descend(growth, layout, &split, measured),
                None => level.columns = None,
            }
            if level.columns.is_none() {
                growth.growing.iter_mut().for_each(|node| release(node.histogram.take(), pool));
            }
        }
    }
}

impl Level {
    fn root(growth: &Growth) -> Self {
        Self {
            depth: 0,
            columns: growth.level_columns(0, &[]),
            path: Vec::new(),
            waiting: VecDeque::from([0]),
            leaves: Vec::new(),
        }
    }

    /// Takes as many of the waiting nodes as there is room for.
    fn plan<'a, 'g: 'a>(
        &mut self,
        growth: &mut Growth<'g>,
        gains: &'a LevelGains<'a>,
        pages: Pages<'_>,
        may_build: &mut usize,
    ) -> TreePlan<'a> {
        let mut plan = TreePlan::new(growth);
        // A histogram that is kept saves paged data the pass that would sum the node's rows.
        let is_ancestor = growth.may_split_at(self.depth + 1) || !pages.is_resident();
        for _ in 0..MAX_SPLITS_PER_PASS {
            if self.columns.is_some() && *may_build == 0 {
                break;
            }
            let Some(id) = self.waiting.pop_front() else { break };
            let leaves = match growth.growing[id].left_child {
                Some(left) => {
                    plan.routings.push(growth.routing(id));
                    left..left + 2
                }
                None => id..id + 1,
            };
            if self.columns.is_some() {
                let parent = growth.growing[id].histogram.take();
                let request = |id| NodeRequest {
                    id,
                    search: growth.search(id),
                    columns: self.columns.clone(),
                    is_ancestor,
                    level: Some(gains),
                };
                let nodes: Vec<NodeRequest> = leaves.map(request).collect();
                self.leaves.extend(nodes.iter().filter(|it| it.search.is_some()).map(|it| it.id));
                plan.add_siblings(nodes, parent, may_build);
            }
        }
        plan
    }

    fn without_histograms(
        &self,
        growth: &Growth,
        layout: &Layout,
        split: &Option<Candidate>,
    ) -> Vec<Routing> {
        let Some(split) = split else { return Vec::new() };
        let routing = split.routing(layout, 0);
        let leaves = self.leaves.iter().filter(|&&id| growth.growing[id].histogram.is_none());
        leaves.map(|&id| routing.for_node(id)).collect()
    }

    /// Splits the leaves that gain by it. `measured` is the left sums of those without histograms.
    fn descend(
        &mut self,
        growth: &mut Growth,
        layout: &Layout,
        split: &Candidate,
        measured: Vec<Sums>,
    ) {
        let (tile, member) = layout.place(split.column as usize);
        let routes = split.routes(layout.cuts(split.column as usize).bins());
        let (mut measured, mut scratch) = (measured.into_iter(), Vec::new());
        let mut takers = Vec::with_capacity(self.leaves.len());
        for &id in &self.leaves {
            let node = &growth.growing[id];
            let left: ByOutput<Sums> = match &node.histogram {
                None => measured.by_ref().take(node.outputs.len()).collect(),
                Some(histogram) => {
                    let histogram = histogram[tile].lock().unwrap();
                    let histogram = histogram.as_ref().expect("it has all the tree's tiles");
                    let planes = histogram.chunks(plane_cells(&layout.tiles[tile]));
                    let left = |(plane, output): (&[Sums], &NodeOutput)| {
                        let lane = &plane[layout.tiles[tile].lane_cells(member.lane)];
                        left_of(column_cells(lane, member, &mut scratch), &routes, output.sums)
                    };
                    planes.zip(&node.outputs).map(left).collect()
                }
            };
            let searches = growth.search(id).expect("the leaf was searched");
            let direction = growth.scorer.direction(split.column);
            let gains =
                searches.iter().zip(&left).map(|(it, &left)| NodeGain::new(it).of(left, direction));
            let gain: f64 = gains.sum();
            if gain > 0.0 {
                takers.push((id, gain, left));
            }
        }
        if takers.len() > growth.splits_left() {
            takers.sort_by(|a, b| b.1.total_cmp(&a.1));
            takers.truncate(growth.splits_left());
            takers.sort_by_key(|taker| taker.0);
        }
        let has_grown = !takers.is_empty();
        for (id, gain, left) in takers {
            let gain = growth.scorer.scaled(gain);
            growth.split_now(id, Candidate { gain, left, ..split.clone() });
        }

        self.depth += 1;
        self.path.push(split.column);
        self.columns = growth.level_columns(self.depth, &self.path).filter(|_| has_grown);
        self.waiting.extend(self.leaves.drain(..));
    }
}

/// `routes` is as from [`Candidate::routes`]. A sparse column has no cell for missing values.
fn left_of(cells: &[Sums], routes: &[bool], total: Sums) -> Sums {
    let (&missing_left, routes) = routes.split_last().expect("a route for missing values");
    let away_from_missing = cells.iter().zip(routes).filter(|(_, left)| **left != missing_left);
    let away: Sums = away_from_missing.map(|(&cell, _)| cell).sum();
    if missing_left { total - away } else { away }
}
