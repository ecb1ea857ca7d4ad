//! One tree while it grows: its nodes, and the order in which their splits are accepted.
//!
//! A node is *expanded* when its rows are divided and its children searched, and *accepted* when
//! its split enters the tree. Expanding ahead of accepting lets a `lossguide` tree try many leaves
//! in one pass and still come out as if it had grown one leaf at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, Mutex};

use crate::pages::Layout;
use crate::runtime::random::{Key, Purpose};
use crate::tree::partition::Routing;
use crate::tree::sampling::{Columns, node_columns, tree_columns};
use crate::tree::split::{Bounds, Candidate, GainScorer, Rule, Search};
use crate::tree::sums::{HistogramPool, LaneSet, Sums, TileHistogram};
use crate::tree::{ByOutput, Condition, GrowPolicy, Split, Tree};

/// A node's histogram, by tile. A tile that the tree does not use stays empty.
pub(super) type Histogram = Vec<Mutex<Option<TileHistogram>>>;

/// A node of the growing tree, numbered as in the partitions.
pub(super) struct GrowingNode {
    pub outputs: ByOutput<NodeOutput>,
    pub depth: usize,
    key: Key,
    /// The columns split on above it, if there are interaction constraints.
    path: Vec<u32>,
    /// A split that is worth making.
    best: Option<Candidate>,
    /// Kept so that one child's can be found by subtraction.
    pub histogram: Option<Histogram>,
    /// The right child follows it.
    pub left_child: Option<usize>,
    /// Its index in the tree, once its parent is accepted.
    node: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct NodeOutput {
    pub sums: Sums,
    /// The bounds of its own weight, which are its parent's, and those of its children's.
    own_bounds: Bounds,
    bounds: Bounds,
}

/// What a pass learned about a node.
pub(super) struct Outcome {
    pub id: usize,
    pub best: Option<Candidate>,
    pub histogram: Option<Histogram>,
}

/// Sorts the next split to accept last: by gain under `lossguide`, then the oldest.
type Turn = (u32, Reverse<usize>, usize);

pub(super) struct Growth<'a> {
    layout: &'a Layout,
    pub scorer: &'a GainScorer<'a>,
    key: Key,
    pub columns: Columns,
    /// Those columns, by tile.
    pub lanes: Arc<[LaneSet]>,
    pub growing: Vec<GrowingNode>,
    pub root_is_searched: bool,
    /// The expanded nodes, in order.
    expanded: Vec<usize>,
    /// The leaves of the tree that have a split to offer.
    frontier: BinaryHeap<Turn>,
    /// The tree's nodes so far: each one's place in `growing`, and its split.
    accepted: Vec<(usize, Option<Split>)>,
}

impl<'a> Growth<'a> {
    pub fn new(layout: &'a Layout, scorer: &'a GainScorer<'a>, key: Key, totals: &[Sums]) -> Self {
        let columns = tree_columns(scorer.params, layout.columns.len(), key);
        let unbounded = |&sums| NodeOutput { sums, own_bounds: Bounds::NONE, bounds: Bounds::NONE };
        let root = GrowingNode {
            node: Some(0),
            ..GrowingNode::new(
                totals.iter().map(unbounded).collect(),
                key.with(Purpose::NodeColumns),
            )
        };
        Self {
            layout,
            scorer,
            key,
            lanes: LaneSet::by_tile(layout, &*columns).into(),
            columns,
            accepted: vec![(0, None)],
            growing: vec![root],
            root_is_searched: false,
            expanded: Vec::new(),
            frontier: BinaryHeap::new(),
        }
    }

    /// How many more splits the tree may accept.
    pub fn splits_left(&self) -> usize {
        match self.scorer.params.max_leaves {
            0 => usize::MAX,
            most => most.saturating_sub(self.accepted.len().div_ceil(2)),
        }
    }

    /// The nodes to expand, most urgent first: those that would be accepted if no child of theirs
    /// had a better split.
    pub fn wanted(&self) -> Vec<usize> {
        let mut frontier = self.frontier.clone();
        let mut order = self.accepted.len();
        let mut wanted = Vec::new();
        for _ in 0..self.splits_left() {
            let Some((_, _, id)) = frontier.pop() else { break };
            match self.growing[id].left_child {
                None => wanted.push(id),
                Some(left) => frontier.extend(
                    [0, 1].into_iter().filter_map(|side| self.turn(left + side, order + side)),
                ),
            }
            order += 2;
        }
        wanted
    }

    /// Adds the node's children, and returns them.
    pub fn expand(&mut self, id: usize) -> [usize; 2] {
        let (parent, scorer) = (&self.growing[id], self.scorer);
        let best = parent.best();
        let (mut outputs, direction) =
            ([ByOutput::new(), ByOutput::new()], scorer.direction(best.column));
        for (output, &left) in parent.outputs.iter().zip(&best.left) {
            outputs
                .iter_mut()
                .zip(output.split(scorer, direction, left))
                .for_each(|(side, it)| side.push(it));
        }
        let mut path = parent.path.clone();
        if !scorer.params.interaction_constraints.is_empty() && !path.contains(&best.column) {
            path.push(best.column);
        }
        let children = [0, 1].map(|side| GrowingNode {
            depth: parent.depth + 1,
            path: path.clone(),
            ..GrowingNode::new(std::mem::take(&mut outputs[side]), parent.key.at(side))
        });
        let left = self.growing.len();
        self.growing[id].left_child = Some(left);
        self.growing.extend(children);
        self.expanded.push(id);
        [left, left + 1]
    }

    /// Expands and accepts at once, for a tree whose splits are chosen elsewhere.
    pub fn split_now(&mut self, id: usize, split: Candidate) {
        self.growing[id].best = Some(split);
        let [left, _] = self.expand(id);
        self.accept(id, left);
    }

    pub fn routing(&self, id: usize) -> Routing {
        self.growing[id].best().routing(self.layout, id)
    }

    pub fn all_routings(&self) -> Vec<Routing> {
        self.expanded.iter().map(|&id| self.routing(id)).collect()
    }

    /// Whether nodes at this depth may be split.
    pub fn may_split_at(&self, depth: usize) -> bool {
        self.scorer.params.max_depth == 0 || depth < self.scorer.params.max_depth
    }

    /// `None` if the node is too light to split.
    pub fn search(&self, id: usize) -> Option<Vec<Search<'a>>> {
        let (node, scorer) = (&self.growing[id], self.scorer);
        let search = |&NodeOutput { sums, own_bounds, bounds }| Search {
            scorer,
            total: sums,
            bounds,
            score: scorer.score(sums, own_bounds),
        };
        let mean_hessian = node.hessian() / node.outputs.len() as f64;
        scorer.can_split(mean_hessian).then(|| node.outputs.iter().map(search).collect())
    }

    /// The columns that the node may split on, or `None` for all.
    pub fn columns_of(&self, id: usize) -> Option<Columns> {
        let node = &self.growing[id];
        let columns = self.draw_columns(node.depth, node.key, &node.path);
        (columns.len() < self.layout.columns.len()).then_some(columns)
    }

    /// The columns that a level of a symmetric tree may split on, or `None` if there is no room
    /// for that level.
    pub fn level_columns(&self, depth: usize, path: &[u32]) -> Option<Columns> {
        (self.may_split_at(depth) && self.splits_left() > 0)
            .then(|| self.draw_columns(depth, self.growing[0].key.at(depth), path))
    }

    fn draw_columns(&self, depth: usize, node_key: Key, path: &[u32]) -> Columns {
        node_columns(self.scorer.params, (&self.columns, self.key), (depth, node_key), path)
    }

    /// Takes a pass's findings, and accepts every split whose turn has come.
    pub fn absorb(&mut self, outcomes: Vec<Outcome>, pool: &HistogramPool) {
        for Outcome { id, best, histogram } in outcomes {
            let total = self.growing[id].hessian();
            let is_sound = |best: &Candidate| {
                let left: f64 = best.left.iter().map(|sums| sums.hessian()).sum();
                left != 0.0 && left != total
            };
            self.growing[id].best =
                best.filter(|best| is_sound(best) && self.scorer.is_worth_a_split(best.gain));
            match self.growing[id].best {
                Some(_) => self.growing[id].histogram = histogram,
                None => release(histogram, pool),
            }
            if id == 0 {
                self.frontier.extend(self.turn(0, 0));
            }
        }
        while let Some(&(_, _, id)) = self.frontier.peek()
            && let Some(left) = self.growing[id].left_child
            && self.splits_left() > 0
        {
            self.frontier.pop();
            self.accept(id, left);
        }
    }

    /// The tree of each output, all with the same splits, and each leaf's index in them and among
    /// the growing nodes.
    pub fn finish(mut self, pool: &HistogramPool) -> (ByOutput<Tree>, Vec<(usize, usize)>) {
        self.growing.iter_mut().for_each(|node| release(node.histogram.take(), pool));
        let tree = |output: usize| {
            let node = |(id, split): &(usize, Option<Split>)| {
                let NodeOutput { sums, own_bounds, .. } = self.growing[*id].outputs[output];
                let weight = self.scorer.weight(sums, own_bounds);
                self.scorer.node(split.clone(), (weight, self.growing[*id].hessian()), *id == 0)
            };
            Tree { nodes: self.accepted.iter().map(node).collect() }
        };
        let leaves = self.accepted.iter().enumerate().filter(|(_, (_, split))| split.is_none());
        let trees = (0..self.growing[0].outputs.len()).map(tree);
        (trees.collect(), leaves.map(|(node, &(id, _))| (node, id)).collect())
    }

    fn turn(&self, id: usize, order: usize) -> Option<Turn> {
        let gain = self.growing[id].best.as_ref()?.gain;
        let by_gain = self.scorer.params.grow_policy == GrowPolicy::Lossguide;
        Some((if by_gain { gain.to_bits() } else { 0 }, Reverse(order), id))
    }

    fn accept(&mut self, id: usize, left_child: usize) {
        let first = self.accepted.len();
        let best = self.growing[id].best();
        let cuts = self.layout.cuts(best.column as usize);
        // No finite threshold has every possible value below it, but negative infinity has none.
        // So "present left, missing right" is stored as its mirror image.
        let mirrored = best.rule == Rule::BinsBelow(cuts.bins());
        let split = Split {
            column: best.column,
            condition: match &best.rule {
                Rule::BinsBelow(bin) => {
                    Condition::Below(cuts.lower_edge(if mirrored { 0 } else { *bin }))
                }
                Rule::Categories(codes) => Condition::Categories(codes.clone()),
            },
            missing_left: best.missing_left != mirrored,
            left: first as u32,
            right: first as u32 + 1,
            gain: self.scorer.recorded(best.gain),
        };
        self.accepted[self.growing[id].node.expect("the frontier is in the tree")].1 = Some(split);

        for place in 0..2 {
            let side = place ^ usize::from(mirrored);
            self.growing[left_child + side].node = Some(first + place);
            self.accepted.push((left_child + side, None));
            self.frontier.extend(self.turn(left_child + side, first + side));
        }
    }
}

impl GrowingNode {
    fn new(outputs: ByOutput<NodeOutput>, key: Key) -> Self {
        Self {
            outputs,
            depth: 0,
            key,
            path: Vec::new(),
            best: None,
            histogram: None,
            left_child: None,
            node: None,
        }
    }

    fn best(&self) -> &Candidate {
        self.best.as_ref().expect("only nodes with a split are expanded")
    }

    /// Over all outputs.
    fn hessian(&self) -> f64 {
        self.outputs.iter().map(|output| output.sums.hessian()).sum()
    }
}

impl NodeOutput {
    fn split(self, scorer: &GainScorer, direction: i8, left: Sums) -> [Self; 2] {
        let sums = [left, self.sums - left];
        let own_bounds =
            scorer.pooled_weight(sums, self.bounds, direction).map_or(self.bounds, Bounds::only);
        let bounds = self.bounds.split(direction, sums.map(|sums| scorer.weight(sums, own_bounds)));
        [0, 1].map(|side| Self { sums: sums[side], own_bounds, bounds: bounds[side] })
    }
}

pub(super) fn release(histogram: Option<Histogram>, pool: &HistogramPool) {
    let tiles = histogram.into_iter().flatten().filter_map(|tile| tile.into_inner().unwrap());
    tiles.for_each(|tile| pool.release(tile));
}
