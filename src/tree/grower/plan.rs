//! Decides what the next pass does, within the memory allowed for histograms.

use std::cell::RefCell;
use std::sync::Arc;

use super::growth::{Growth, Histogram};
use crate::memory::MIB;
use crate::pages::Pages;
use crate::tree::GrowPolicy;
use crate::tree::partition::Routing;
use crate::tree::sampling::Columns;
use crate::tree::split::{LevelGains, Search};
use crate::tree::sums::{HistogramPool, LaneSet};

/// The most memory that histograms take, except that a pass always has room for one split's.
const HISTOGRAM_BYTES: usize = 128 * MIB;
/// Rows are marked with their node's place in the pass in 16 bits.
pub(super) const MAX_SPLITS_PER_PASS: usize = 1 << 14;
/// Where passes are cheap, a `lossguide` pass expands one in this many of the leaves still allowed,
/// so that few expansions turn out to be in vain.
const LOOKAHEAD_ONE_IN: usize = 4;

pub(super) struct PassPlan<'a> {
    pub trees: Vec<TreePlan<'a>>,
    /// How many more histograms can outlive the pass.
    pub may_keep: usize,
}

pub(super) struct TreePlan<'a> {
    pub routings: Vec<Routing>,
    /// How many columns the tree has, and their lanes by tile.
    pub columns: usize,
    pub lanes: Arc<[LaneSet]>,
    pub sibling_sets: Vec<Siblings<'a>>,
}

/// Nodes that need histograms: the two children of a split, or one node. That is the root, or a
/// leaf that a symmetric tree searches again, which is its own parent.
pub(super) struct Siblings<'a> {
    pub nodes: Vec<NodeRequest<'a>>,
    pub parent: RefCell<Option<Histogram>>,
}

pub(super) struct NodeRequest<'a> {
    pub id: usize,
    /// `None` if the node is too light to split.
    pub search: Option<Vec<Search<'a>>>,
    pub columns: Option<Columns>,
    /// Whether its histogram could serve again, as for its children's.
    pub is_ancestor: bool,
    /// Where its gains are added, if its level shares one split.
    pub level: Option<&'a LevelGains<'a>>,
}

impl<'a> PassPlan<'a> {
    /// `None` when every tree is complete.
    pub fn next(growths: &mut [Growth<'a>], pages: Pages<'_>) -> Option<Self> {
        let (may_keep, mut may_build) = Self::room(growths, pages);
        let next = |growth| TreePlan::next(growth, pages.is_resident(), &mut may_build);
        Some(Self { trees: growths.iter_mut().map(next).collect(), may_keep })
            .filter(Self::has_work)
    }

    /// How many more histograms the next pass may keep, and how many it may build.
    pub fn room(growths: &[Growth], pages: Pages<'_>) -> (usize, usize) {
        let layout = pages.layout();
        let histogram_bytes: usize = layout.tiles.iter().map(HistogramPool::bytes).sum();
        let capacity =
            HISTOGRAM_BYTES / histogram_bytes.max(1) / growths[0].scorer.params.outputs_per_tree;
        let kept = growths
            .iter()
            .flat_map(|growth| &growth.growing)
            .filter(|node| node.histogram.is_some())
            .count();
        // With one window, a histogram is built and searched a tile at a time and never exists whole.
        if pages.is_resident() {
            (capacity.saturating_sub(kept), usize::MAX)
        } else {
            ((capacity / 2).saturating_sub(kept), capacity.saturating_sub(kept).max(1))
        }
    }

    pub fn has_work(&self) -> bool {
        self.trees.iter().any(|tree| !tree.routings.is_empty() || !tree.sibling_sets.is_empty())
    }

    /// Sends other rows through all the splits made so far.
    pub fn route_again(growths: &[Growth]) -> Self {
        let trees = growths
            .iter()
            .map(|growth| TreePlan { routings: growth.all_routings(), ..TreePlan::new(growth) });
        Self { trees: trees.collect(), may_keep: 0 }
    }
}

impl<'a> TreePlan<'a> {
    pub fn new(growth: &Growth) -> Self {
        let (columns, lanes) = (growth.columns.len(), Arc::clone(&growth.lanes));
        Self { routings: Vec::new(), columns, lanes, sibling_sets: Vec::new() }
    }

    fn next(growth: &mut Growth<'a>, is_resident: bool, may_build: &mut usize) -> Self {
        let mut plan = Self::new(growth);
        if !growth.root_is_searched && *may_build > 0 {
            growth.root_is_searched = true;
            if growth.splits_left() > 0 {
                plan.add_nodes(growth, &[0], None, may_build);
            }
        }

        let looks_ahead = is_resident && growth.scorer.params.grow_policy == GrowPolicy::Lossguide;
        let width =
            if looks_ahead { growth.splits_left().div_ceil(LOOKAHEAD_ONE_IN) } else { usize::MAX };
        for id in growth.wanted().into_iter().take(width.min(MAX_SPLITS_PER_PASS)) {
            let searches_children =
                growth.splits_left() > 1 && growth.may_split_at(growth.growing[id].depth + 1);
            if searches_children && *may_build == 0 {
                break;
            }
            let children = growth.expand(id);
            plan.routings.push(growth.routing(id));
            if searches_children {
                let parent = growth.growing[id].histogram.take();
                plan.add_nodes(growth, &children, parent, may_build);
            }
        }
        plan
    }

    fn add_nodes(
        &mut self,
        growth: &Growth<'a>,
        growing: &[usize],
        parent: Option<Histogram>,
        may_build: &mut usize,
    ) {
        let request = |&id: &usize| NodeRequest {
            id,
            search: growth.search(id),
            columns: growth.columns_of(id),
            is_ancestor: growth.may_split_at(growth.growing[id].depth + 1),
            level: None,
        };
        self.add_siblings(growing.iter().map(request).collect(), parent, may_build);
    }

    pub fn add_siblings(
        &mut self,
        nodes: Vec<NodeRequest<'a>>,
        parent: Option<Histogram>,
        may_build: &mut usize,
    ) {
        if nodes.iter().any(|node| node.search.is_some()) {
            *may_build = may_build.saturating_sub(if parent.is_some() { 1 } else { nodes.len() });
            self.sibling_sets.push(Siblings { nodes, parent: RefCell::new(parent) });
        }
    }
}
