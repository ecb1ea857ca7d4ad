//! Exact path-dependent TreeSHAP in one pass over a tree's edges, for many rows at once.
//!
//! Take a leaf of value `v`. For each column `j` on its path, let `z` be the share of cover that
//! passes all of the path's tests on `j`, and `o` be 1 if the row passes them, else 0. Shapley's
//! weights are beta integrals, so the leaf gives column `i`
//!
//! ```text
//! v ∫₀¹ gᵢ(t) ∏ⱼ fⱼ(t) dt,   where f = z + (o - z) t  and  g = (o - z) / f,
//! ```
//!
//! and each of the pairs (i, j) and (j, i) half of the same with `gᵢ gⱼ`. The integrand is a
//! polynomial, so a few quadrature points give it exactly. On the way down, each edge updates the
//! product at those points. On the way up, `v ∏ f` is summed over the leaves below an edge, and
//! multiplied by the change that the edge made to `g`; along a path these changes add up to `g`.
//!
//! That costs nodes × points for a row, with no branch on its values, so rows fill SIMD lanes.

use std::ops::Range;

use wide::f32x4;

use super::quadrature::Point;
use crate::error::Result;
use crate::memory;
use crate::runtime::simd::splat_f32;
use crate::table::{Matrix, Values};
use crate::tree::{Condition, Split, Tree};

pub const BLOCK_ROWS: usize = 64;

/// One number for each row of a block.
type Lanes = [f32x4; BLOCK_ROWS / 4];
const ZEROS: Lanes = [f32x4::ZERO; BLOCK_ROWS / 4];
const ONES: Lanes = [f32x4::ONE; BLOCK_ROWS / 4];

/// Where one output's values lie within a row of results.
#[derive(Clone, Copy)]
pub struct Shares {
    /// The columns, and one for the bias.
    pub side: usize,
    pub pairs: bool,
}

impl Shares {
    /// Values for each row.
    pub fn width(self, outputs: usize) -> Result<usize> {
        memory::cells(outputs, memory::cells(self.side, if self.pairs { self.side } else { 1 })?)
    }

    /// The place of a column's contribution: on the diagonal, among pairs.
    pub fn own(self, column: usize) -> usize {
        if self.pairs { column * (self.side + 1) } else { column }
    }
}

/// The share of a node's cover that goes left. Even, where no training row came.
pub fn left_share(tree: &Tree, split: &Split) -> f64 {
    let cover = |child: u32| f64::from(tree.nodes[child as usize].cover);
    let share = cover(split.left) / (cover(split.left) + cover(split.right));
    if (0.0..=1.0).contains(&share) { share } else { 0.5 }
}

/// The edge into the node at one depth of the current path.
#[derive(Clone)]
struct Edge {
    column: usize,
    /// `z` of its column.
    cover: f32,
    /// `o` of its column.
    passes: Lanes,
    /// 1 for rows that go left at the node.
    goes_left: Lanes,
    /// By quadrature point.
    terms: Vec<Terms>,
}

#[derive(Clone)]
struct Terms {
    /// `∏ f` down to the node.
    product: Lanes,
    /// The change that the edge makes to `g`.
    change: Lanes,
    /// `v ∏ f`, summed over the leaves below.
    sum: Lanes,
}

pub struct Walker<'a> {
    matrix: &'a Matrix,
    shares: Shares,
    /// By depth. The root's stands for "no test yet": all cover and all rows pass.
    path: Vec<Edge>,
}

/// What stays the same throughout one tree.
struct Pass<'a> {
    tree: &'a Tree,
    values: &'a [f32],
    points: &'a [Point],
    rows: Range<usize>,
    /// SIMD vectors that hold the rows.
    vectors: usize,
    out: &'a mut [f32],
    stride: usize,
}

impl<'a> Walker<'a> {
    pub fn new(matrix: &'a Matrix, shares: Shares, depth: usize, points: usize) -> Result<Self> {
        let edge = |_| {
            let terms = memory::filled(Terms { product: ONES, change: ZEROS, sum: ZEROS }, points)?;
            Ok(Edge { column: usize::MAX, cover: 1.0, passes: ONES, goes_left: ZEROS, terms })
        };
        Ok(Self { matrix, shares, path: (0..=depth).map(edge).collect::<Result<_>>()? })
    }

    /// Adds the shares of at most [`BLOCK_ROWS`] rows to `out`, where rows are `stride` apart.
    pub fn add_tree(
        &mut self,
        tree: &Tree,
        values: &[f32],
        points: &[Point],
        rows: Range<usize>,
        (out, stride): (&mut [f32], usize),
    ) {
        let vectors = rows.len().div_ceil(4);
        self.visit(&mut Pass { tree, values, points, rows, vectors, out, stride }, 0, 0);
    }

    /// Given the products at `depth`, leaves the sums there.
    fn visit(&mut self, pass: &mut Pass, node: usize, depth: usize) {
        let tree = pass.tree;
        let split = tree.nodes[node].split.as_ref();
        let value = splat_f32(if split.is_some() { 0.0 } else { pass.values[node] });
        for Terms { product, sum, .. } in &mut self.path[depth].terms[..pass.points.len()] {
            for vector in 0..pass.vectors.min(sum.len()) {
                sum[vector] = product[vector] * value;
            }
        }
        let Some(split) = split else { return };
        self.route(pass, split, depth);
        let share = left_share(tree, split);
        for (child, is_left, share) in
            [(split.left, true, share), (split.right, false, 1.0 - share)]
        {
            self.descend(pass, depth, split.column as usize, is_left, share as f32);
            self.visit(pass, child as usize, depth + 1);
            self.ascend(pass, depth);
        }
    }

    fn route(&mut self, pass: &Pass, split: &Split, depth: usize) {
        let lanes: &mut [f32] = bytemuck::cast_slice_mut(&mut self.path[depth].goes_left);
        let (lanes, column) = (&mut lanes[..pass.rows.len()], split.column as usize);
        if let (Values::Dense(values), &Condition::Below(threshold)) =
            (&self.matrix.values, &split.condition)
        {
            // Which way a row goes is a coin toss, so the commonest case has no branch on it.
            let columns = self.matrix.columns;
            for (lane, row) in lanes.iter_mut().zip(pass.rows.clone()) {
                *lane = values[row * columns + column];
            }
            let (threshold, missing) = (splat_f32(threshold), splat_f32(split.missing_left.into()));
            for values in &mut self.path[depth].goes_left[..pass.vectors] {
                *values = (values.simd_lt(threshold) & f32x4::ONE) | (values.is_nan() & missing);
            }
            return;
        }
        for (lane, row) in lanes.iter_mut().zip(pass.rows.clone()) {
            *lane = split.goes_left(self.matrix.get(row, column)).into();
        }
    }

    /// Sets up the edge below `depth`, which takes `share` of the cover.
    #[inline(never)]
    fn descend(&mut self, pass: &Pass, depth: usize, column: usize, is_left: bool, share: f32) {
        let (above, below) = self.path.split_at_mut(depth + 1);
        let (parent, edge) = (&above[depth], &mut below[0]);
        let earlier = above.iter().rfind(|edge| edge.column == column).unwrap_or(&above[0]);
        let vectors = pass.vectors.min(ZEROS.len());
        let (before, after) = (earlier.cover, earlier.cover * share);
        (edge.column, edge.cover) = (column, after);
        for vector in 0..vectors {
            let left = parent.goes_left[vector];
            edge.passes[vector] =
                earlier.passes[vector] * if is_left { left } else { f32x4::ONE - left };
        }
        for ((point, parent), terms) in pass.points.iter().zip(&parent.terms).zip(&mut edge.terms) {
            // A row still passes, fails here, or failed earlier. Each case has its own constants.
            let (f_before, f_after) =
                (before * point.rest + point.at, after * point.rest + point.at);
            let g_before = (1.0 - before) / f_before;
            let [pass_ratio, fail_ratio, share, pass_change, fail_change] = [
                splat_f32(f_after / f_before),
                splat_f32(after * point.rest / f_before),
                splat_f32(share),
                splat_f32((1.0 - after) / f_after - g_before),
                splat_f32(-1.0 / point.rest - g_before),
            ];
            for vector in 0..vectors {
                let (passed, passes) = (earlier.passes[vector], edge.passes[vector]);
                let fails = passed - passes;
                let ratio =
                    passes * pass_ratio + fails * fail_ratio + (f32x4::ONE - passed) * share;
                terms.product[vector] = parent.product[vector] * ratio;
                terms.change[vector] = passes * pass_change + fails * fail_change;
            }
        }
    }

    /// Credits the column of the edge below `depth`, and passes its sums up.
    #[inline(never)]
    fn ascend(&mut self, pass: &mut Pass, depth: usize) {
        let (above, below) = self.path.split_at_mut(depth + 1);
        let edge = &mut below[0];
        let vectors = pass.vectors.min(ZEROS.len());
        let mut credit = ZEROS;
        let parents = &mut above[depth].terms;
        for ((point, parent), terms) in pass.points.iter().zip(parents).zip(&mut edge.terms) {
            let weight = splat_f32(point.weight);
            for (vector, credit) in credit[..vectors].iter_mut().enumerate() {
                parent.sum[vector] += terms.sum[vector];
                // From here on `sum` holds this point's part of the credit, which pairs reuse.
                terms.sum[vector] *= terms.change[vector] * weight;
                *credit += terms.sum[vector];
            }
        }
        pass.add(self.shares.own(edge.column), &credit, 1.0);
        if self.shares.pairs {
            for other in above[1..].iter().filter(|other| other.column != edge.column) {
                credit_pair(pass, self.shares, edge, other);
            }
        }
    }
}

/// Moves the interaction of two edges of a path off the diagonal, so that rows keep their sums.
fn credit_pair(pass: &mut Pass, shares: Shares, edge: &Edge, other: &Edge) {
    let mut credit = ZEROS;
    for (terms, others) in edge.terms[..pass.points.len()].iter().zip(&other.terms) {
        for (vector, credit) in credit[..pass.vectors].iter_mut().enumerate() {
            *credit += terms.sum[vector] * others.change[vector];
        }
    }
    for (first, second) in [(edge.column, other.column), (other.column, edge.column)] {
        pass.add(first * shares.side + second, &credit, 0.5);
        pass.add(shares.own(first), &credit, -0.5);
    }
}

impl Pass<'_> {
    fn add(&mut self, place: usize, credit: &Lanes, factor: f32) {
        let credits: &[f32] = bytemuck::cast_slice(credit);
        for (row, credit) in credits[..self.rows.len()].iter().enumerate() {
            self.out[row * self.stride + place] += credit * factor;
        }
    }
}
