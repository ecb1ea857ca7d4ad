//! The nodes of one depth, and which of them each row is in.

use super::scan::Found;
use crate::error::Result;
use crate::memory;
use crate::pages::Entry;
use crate::runtime::Job;
use crate::runtime::random::{Key, Purpose};
use crate::tree::sampling::{Columns, RowSample, node_columns, tree_columns};
use crate::tree::split::{Bounds, GainScorer, Search};
use crate::tree::sums::{GradientPair, Sums};
use crate::tree::{Condition, Node, Split, Tree};

/// The place of a row that is not sampled, or has reached its leaf.
const NOWHERE: u32 = u32::MAX;

pub(super) struct Level<'a> {
    /// By column, ascending.
    pub values: &'a [&'a [Entry]],
    pub pairs: &'a [GradientPair],
    pub scorer: &'a GainScorer<'a>,
    /// Those that the tree may split on.
    pub columns: Columns,
    pub nodes: Vec<OpenNode<'a>>,
    /// By row, an index into `nodes`.
    pub places: Vec<u32>,
    depth: usize,
    key: Key,
}

/// A leaf that may yet be split.
pub(super) struct OpenNode<'a> {
    pub search: Search<'a>,
    /// Those that it may split on.
    pub columns: Columns,
    /// In the tree.
    index: usize,
    key: Key,
    /// The columns split on above it.
    path: Vec<u32>,
}

/// What a node's children inherit.
struct Lineage {
    /// Of the child's own weight, and of its children's.
    bounds: [Bounds; 2],
    key: Key,
    path: Vec<u32>,
}

impl<'a> Level<'a> {
    /// Gives the empty `tree` its root.
    pub fn root(
        values: &'a [&'a [Entry]],
        sample: &'a RowSample<'a>,
        scorer: &'a GainScorer<'a>,
        key: Key,
        tree: &mut Tree,
    ) -> Result<Self> {
        let pairs = sample.pairs()[0];
        let (mut places, mut total) = (memory::filled(NOWHERE, pairs.len())?, Sums::ZERO);
        for (row, &pair) in
            pairs.iter().enumerate().filter(|&(row, it)| sample.draws(row) && !it.is_idle())
        {
            places[row] = 0;
            total += pair.into();
        }
        let columns = tree_columns(scorer.params, values.len(), key);
        let mut level =
            Self { values, pairs, scorer, columns, nodes: Vec::new(), places, depth: 0, key };
        let (bounds, key) = ([Bounds::NONE; 2], key.with(Purpose::NodeColumns));
        level.open(total, Lineage { bounds, key, path: Vec::new() }, tree);
        Ok(level)
    }

    pub fn may_split(&self) -> bool {
        let most = self.scorer.params.max_depth;
        !self.nodes.is_empty() && (most == 0 || self.depth < most)
    }

    /// Enters the nodes' splits in the tree, and becomes the level of their children.
    pub async fn descend(
        &mut self,
        job: &Job,
        splits: &[Option<Found>],
        tree: &mut Tree,
    ) -> Result<()> {
        self.depth += 1;
        let parents = std::mem::take(&mut self.nodes);
        let mut left_places = vec![NOWHERE; parents.len()];
        for ((parent, found), left_place) in parents.iter().zip(splits).zip(&mut left_places) {
            if let Some(found) = found {
                *left_place = self.nodes.len() as u32;
                self.split(parent, found, tree);
            }
        }

        // Every row goes the way of missing values, until its column shows a value.
        let if_missing = |&place: &u32| match splits.get(place as usize) {
            Some(Some(found)) => left_places[place as usize] + u32::from(!found.missing_left),
            _ => NOWHERE,
        };
        let mut places = memory::with_capacity(self.places.len())?;
        places.extend(self.places.iter().map(if_missing));
        let mut columns = Vec::from_iter(splits.iter().flatten().map(|found| found.column));
        columns.sort_unstable();
        columns.dedup();
        for column in columns {
            for entry in self.values[column as usize] {
                let place = self.places[entry.row as usize] as usize;
                if let Some(Some(found)) = splits.get(place)
                    && found.column == column
                {
                    places[entry.row as usize] =
                        left_places[place] + u32::from(entry.value >= found.threshold);
                }
            }
            job.tick().await?;
        }
        self.places = places;
        Ok(())
    }

    fn split(&mut self, parent: &OpenNode, found: &Found, tree: &mut Tree) {
        let (scorer, Search { total, bounds, .. }) = (self.scorer, parent.search);
        let left = tree.nodes.len() as u32;
        let node = &mut tree.nodes[parent.index];
        node.value = 0.0;
        node.split = Some(Split {
            column: found.column,
            condition: Condition::Below(found.threshold),
            missing_left: found.missing_left,
            left,
            right: left + 1,
            gain: scorer.recorded(found.gain),
        });
        let sums = [found.left, total - found.left];
        let weights = sums.map(|sums| scorer.weight(sums, bounds));
        let below = bounds.split(scorer.direction(found.column), weights);
        let mut path = parent.path.clone();
        if !path.contains(&found.column) {
            path.push(found.column);
        }
        for side in 0..2 {
            let (bounds, key) = ([bounds, below[side]], parent.key.at(side));
            self.open(sums[side], Lineage { bounds, key, path: path.clone() }, tree);
        }
    }

    fn open(&mut self, total: Sums, Lineage { bounds, key, path }: Lineage, tree: &mut Tree) {
        let (scorer, [own_bounds, bounds]) = (self.scorer, bounds);
        let search = Search { scorer, total, bounds, score: scorer.score(total, own_bounds) };
        let columns =
            node_columns(scorer.params, (&self.columns, self.key), (self.depth, key), &path);
        self.nodes.push(OpenNode { search, columns, index: tree.nodes.len(), key, path });
        let weight = scorer.weight(total, own_bounds);
        let cover = (total.hessian() as f32).min(f32::MAX);
        let value = weight * scorer.params.eta;
        tree.nodes.push(Node { split: None, value, base_weight: weight, cover });
    }
}
