//! The split that gains most over all the nodes of a level, for symmetric trees.
//!
//! A column's splits are numbered by *position*: how many of its bins go left. A node's gain only
//! changes after a bin that it has rows in, so it adds just those changes, and one running sum at
//! the end gives the level's gain at every position.
//!
//! ```text
//! position        0  1  2  3  4
//! a node's gain   0  5  5  5  2    it has rows in bins 0 and 3
//! what it adds    0 +5  .  . -3
//! ```
//!
//! Gains are counted in whole steps, so the order in which threads add nodes cannot matter.

use std::cell::RefCell;
use std::sync::Mutex;

use wide::f64x2;

use super::categorical::{going_right, sorted_codes};
use super::node_gain::{Lefts, NodeGain};
use super::steps::Steps;
use super::{Bounds, Candidate, GainScorer, Rule};
use crate::error::Result;
use crate::memory;
use crate::pages::Layout;
use crate::pages::quantiles::ColumnCuts;
use crate::tree::ByOutput;
use crate::tree::sums::Sums;

/// With `G` the sum of the absolute gradients, no gain is above `G² / (min_child_weight + lambda)`.
/// Where that is no bound, gains are told apart up to this many times `G² / H`, which is about the
/// whole loss. A step is `2^-52` of the bound.
const MOST_TIMES_THE_LOSS: f64 = (1 << 24) as f64;

/// The sums of one tree's gains, emptied at the end of each level.
pub struct LevelGains<'a> {
    scorer: &'a GainScorer<'a>,
    layout: &'a Layout,
    /// A power of two. Added to a gain no larger, it leaves the gain's steps in the low bits.
    ceiling: f64,
    columns: Vec<Mutex<ColumnGains>>,
}

#[derive(Default)]
struct ColumnGains {
    /// The changes by position, from nodes without missing values.
    either_side: Vec<u64>,
    /// Those from the other nodes, with missing values going right and left. Empty without any.
    by_side: Vec<[u64; 2]>,
    /// The categories in the order that they go left, if they are split into sets.
    order: Vec<u32>,
}

thread_local! {
    static STEPS: RefCell<Steps> = RefCell::default();
}

impl<'a> LevelGains<'a> {
    /// The most memory that one takes.
    pub fn bytes(layout: &Layout) -> usize {
        layout.columns.iter().map(|column| (column.cuts.bins() + 1) * size_of::<[u64; 3]>()).sum()
    }

    /// `magnitude` is the sums of the tree's absolute gradients and hessians.
    pub fn new(layout: &'a Layout, scorer: &'a GainScorer<'a>, magnitude: Sums) -> Self {
        let least = f64::from(scorer.params.min_child_weight) + f64::from(scorer.params.lambda);
        let divisor = least.max(magnitude.hessian() / MOST_TIMES_THE_LOSS);
        let most = magnitude.gradient() * magnitude.gradient() / divisor;
        let columns = layout.columns.iter().map(|_| Mutex::default()).collect();
        Self { scorer, layout, ceiling: libm::ldexp(1.0, libm::frexp(most).1), columns }
    }

    /// Whether the column's splits are cuts through an order of its categories.
    pub fn needs_order(&self, column: u32) -> bool {
        matches!(self.layout.cuts(column as usize), ColumnCuts::Categories(count)
            if *count >= self.scorer.params.max_cat_to_onehot)
    }

    pub fn orders_categories(&self) -> bool {
        (0..self.columns.len() as u32).any(|column| self.needs_order(column))
    }

    /// Orders the categories by their weights at the root, which are those of any whole level. Of
    /// several outputs, it goes by the one that they tell most about.
    pub fn set_order(&self, column: u32, root_cells: impl Iterator<Item = Vec<Sums>>) {
        let count = self.layout.cuts(column as usize).bins();
        let scored = root_cells.map(|cells| {
            let scores = cells[..count].iter().map(|&bin| self.scorer.score(bin, Bounds::NONE));
            (scores.sum::<f32>(), cells)
        });
        let (_, cells) = scored.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a tree has an output");
        let bins = &cells[..count];
        let mut order = sorted_codes(self.scorer, bins);
        order.reverse();
        self.columns[column as usize].lock().unwrap().order = order;
    }

    /// Adds what the node gains by each of the column's splits.
    pub fn add(&self, node: &NodeGain, column: u32, cells: &[Sums]) -> Result<()> {
        let cuts = self.layout.cuts(column as usize);
        let (bins, direction) = (&cells[..cuts.bins()], self.scorer.direction(column));
        let gains = &mut *self.columns[column as usize].lock().unwrap();
        STEPS.with_borrow_mut(|steps| {
            let present = match cuts {
                ColumnCuts::Numeric(_) => steps.through_slice(bins),
                _ if gains.order.is_empty() => steps.all_but_one(bins),
                _ => steps.through(gains.order.iter().map(|&code| bins[code as usize])),
            };
            let missing = node.total - present;
            if gains.either_side.is_empty() {
                gains.either_side = memory::filled(0, bins.len() + 1)?;
            }
            if missing == Sums::ZERO {
                let changes = &mut gains.either_side[..];
                self.scan((node, direction), steps, Sums::ZERO, |at, change| {
                    changes[at] = changes[at].wrapping_add(change);
                });
                return Ok(());
            }
            if gains.by_side.is_empty() {
                gains.by_side = memory::filled([0; 2], bins.len() + 1)?;
            }
            let changes = &mut gains.by_side[..];
            for (side, extra) in [Sums::ZERO, missing].into_iter().enumerate() {
                self.scan((node, direction), steps, extra, |at, change| {
                    changes[at][side] = changes[at][side].wrapping_add(change);
                });
            }
            Ok(())
        })
    }

    /// The level's best split, without the sums and gain, which are each node's own. Ties go to the
    /// lowest column, then the lowest position, then missing values going right.
    pub fn take_best(&self, columns: &[u32]) -> Option<Candidate> {
        let (mut highest, mut best) = (0, None);
        for &column in columns {
            let gains = &mut *self.columns[column as usize].lock().unwrap();
            let bins = self.layout.cuts(column as usize).bins();
            let reach = match gains.order.is_empty() {
                true => usize::MAX,
                false => self.scorer.params.max_cat_threshold,
            };
            let mut offer = |total: u64, position: usize, missing_left: bool| {
                if total > highest && position.min(bins - position) < reach {
                    (highest, best) = (total, Some((column, position, missing_left)));
                }
            };
            let changes = gains.either_side[..bins.min(gains.either_side.len())].iter().enumerate();
            let (mut right, mut left) = (0u64, 0u64);
            if gains.by_side.is_empty() {
                for (position, &change) in changes {
                    right = right.wrapping_add(change);
                    offer(right, position, false);
                }
            } else {
                for ((position, &change), own) in changes.zip(&gains.by_side) {
                    right = right.wrapping_add(change).wrapping_add(own[0]);
                    left = left.wrapping_add(change).wrapping_add(own[1]);
                    offer(right, position, false);
                    offer(left, position, true);
                }
            }
            gains.either_side.fill(0);
            gains.by_side.fill([0; 2]);
        }
        let (column, position, missing_left) = best?;
        let rule = self.rule(column, position);
        Some(Candidate { gain: 0.0, column, rule, missing_left, left: ByOutput::new() })
    }

    fn rule(&self, column: u32, position: usize) -> Rule {
        let order = &self.columns[column as usize].lock().unwrap().order;
        match self.layout.cuts(column as usize) {
            ColumnCuts::Numeric(_) => Rule::BinsBelow(position),
            _ if order.is_empty() => Rule::Categories(vec![position as u32]),
            _ => going_right(&order[position..]),
        }
    }

    /// Reports each change in the node's gain, with `extra` added to the left child.
    #[inline(always)]
    fn scan(
        &self,
        (node, direction): (&NodeGain, i8),
        steps: &Steps,
        extra: Sums,
        add: impl FnMut(usize, u64),
    ) {
        if node.is_unclipped && direction == 0 {
            self.scan_with(
                steps,
                extra,
                #[inline(always)]
                |lefts| node.unclipped(lefts),
                add,
            );
        } else {
            self.scan_with(
                steps,
                extra,
                #[inline(always)]
                |lefts| node.clipped(lefts, direction),
                add,
            );
        }
    }

    #[inline(always)]
    fn scan_with(
        &self,
        steps: &Steps,
        extra: Sums,
        gains: impl Fn(Lefts) -> f64x2,
        mut add: impl FnMut(usize, u64),
    ) {
        let ceiling = f64x2::splat(self.ceiling);
        let mut before = self.ceiling.to_bits();
        let (positions, lefts) = steps.pairs();
        for (at, &[a, b]) in positions.iter().zip(lefts) {
            let counted = gains(Lefts::of([a + extra, b + extra])).fast_min(ceiling) + ceiling;
            let [first, second]: [u64; 2] = bytemuck::cast(counted);
            add(at[0] as usize, first.wrapping_sub(before));
            add(at[1] as usize, second.wrapping_sub(first));
            before = second;
        }
    }
}
