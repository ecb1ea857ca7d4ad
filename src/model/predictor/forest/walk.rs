//! The hot loops. They are plain, and their lanes are written out, since the predict build is
//! optimised for size and unrolls nothing.

use std::ops::Range;

use bytemuck::{cast, cast_slice_mut};
use wide::{f32x4, i32x4};

use super::{FlatNode, FlatTree, Forest, LEAF_THRESHOLD, NODE_SIZE, Place, TOP_LEVELS, Walk};
use crate::model::predictor::LANES;
use crate::model::predictor::keys::{KeyBlock, MISSING_LEFT};
use crate::runtime::simd::splat;
use crate::table::Matrix;

/// Down to here nearly every path goes on, so asking whether all rows have arrived does not pay.
const UNCHECKED_DEPTH: usize = 8;

impl Forest {
    /// Writes the leaf that each of `rows` reaches. `keys` holds the same rows.
    pub fn find_leaves(
        &self,
        tree: usize,
        keys: &KeyBlock,
        (matrix, rows): (&Matrix, Range<usize>),
        leaves: &mut [Place],
    ) {
        let tree = &self.trees[tree];
        let count = rows.len();
        match &tree.walk {
            Walk::Numbers => self.walk_block::<false>(tree, keys, count, cast_slice_mut(leaves)),
            Walk::Categories => self.walk_block::<true>(tree, keys, count, cast_slice_mut(leaves)),
            Walk::Plain(plain) => {
                for (leaf, row) in leaves.iter_mut().zip(rows) {
                    *leaf = Place::of(tree.root.index() + plain.leaf(|at| matrix.get(row, at)));
                }
            }
        }
    }

    /// The leaf that a lone row reaches in each tree. Here the lanes are trees, and not rows.
    pub fn leaves_of_row(&self, keys: &KeyBlock, matrix: &Matrix, row: usize) -> Vec<Place> {
        let mut leaves = match self.set_bits.is_empty() {
            true => self.walk_row::<false>(keys),
            false => self.walk_row::<true>(keys),
        };
        for (leaf, tree) in leaves.iter_mut().zip(&self.trees) {
            if let Walk::Plain(plain) = &tree.walk {
                *leaf = Place::of(tree.root.index() + plain.leaf(|at| matrix.get(row, at)));
            }
        }
        leaves.truncate(self.trees.len());
        leaves
    }

    #[inline(always)]
    pub fn value(&self, leaf: Place) -> f32 {
        Nodes(&self.nodes).at(leaf).value
    }

    /// Adds the values of what [`Self::find_leaves`] wrote to margins that are `stride` apart.
    #[inline(never)]
    pub fn add_values(&self, leaves: &[Place], margins: &mut [f32], stride: usize) {
        let (nodes, mut row) = (Nodes(&self.nodes), 0);
        if stride == 1 {
            for (at, sums) in leaves.as_chunks::<4>().0.iter().zip(margins.as_chunks_mut::<4>().0) {
                let [a, b, c, d] = *at;
                let values =
                    [nodes.at(a).value, nodes.at(b).value, nodes.at(c).value, nodes.at(d).value];
                *sums = cast(cast::<_, f32x4>(*sums) + cast::<_, f32x4>(values));
                row += 4;
            }
        }
        while row < leaves.len() {
            margins[row * stride] += nodes.at(leaves[row]).value;
            row += 1;
        }
    }

    pub fn original_index(&self, leaf: Place) -> u32 {
        self.original_indices[leaf.index()]
    }

    #[inline(never)]
    fn walk_block<const SETS: bool>(
        &self,
        tree: &FlatTree,
        keys: &KeyBlock,
        rows: usize,
        leaves: &mut [[Place; LANES]],
    ) {
        let leaves = &mut leaves[..rows.div_ceil(LANES)];
        let first_depth = if SETS {
            leaves.fill([tree.root; LANES]);
            0
        } else {
            self.walk_top(tree.root, keys, leaves);
            TOP_LEVELS
        };
        let (mut group, last_depth) = (0, tree.depth);
        while group < leaves.len() {
            let stepper = Stepper::new(self, keys.group(group));
            leaves[group] = stepper.descend::<SETS, false>(leaves[group], first_depth, last_depth);
            group += 1;
        }
    }

    #[inline(never)]
    fn walk_row<const SETS: bool>(&self, keys: &KeyBlock) -> Vec<Place> {
        let stepper = Stepper::new(self, keys.group(0));
        let mut leaves = Vec::with_capacity(self.trees.len().div_ceil(LANES));
        for trees in self.trees.chunks(LANES) {
            let (mut roots, mut depth) = ([trees[0].root; LANES], 0);
            for (root, tree) in roots.iter_mut().zip(trees) {
                (*root, depth) = (tree.root, depth.max(tree.depth));
            }
            leaves.push(stepper.descend::<SETS, true>(roots, 0, depth));
        }
        leaves.into_flattened()
    }

    /// Takes all rows through the [`TOP_LEVELS`], whose nodes are numbered as in a heap.
    #[inline(never)]
    fn walk_top(&self, root: Place, keys: &KeyBlock, places: &mut [[Place; LANES]]) {
        let top: &[FlatNode; 7] = self.nodes[root.index()..].first_chunk().expect("it is padded");
        let (top, last) = (*top, splat(Place::of(root.index() + 14).0 as i32));
        let mut group = 0;
        while group < places.len() {
            let stepper = Stepper::new(self, keys.group(group));
            places[group] = cast([stepper.top::<0>(&top, last), stepper.top::<1>(&top, last)]);
            group += 1;
        }
    }
}

#[derive(Clone, Copy)]
struct Nodes<'a>(&'a [FlatNode]);

impl<'a> Nodes<'a> {
    #[inline(always)]
    fn at(self, place: Place) -> &'a FlatNode {
        debug_assert!(place.index() < self.0.len());
        // SAFETY: places come only from this forest's roots and steps. The top levels are complete.
        // An inner node's `left` and the node after it were pushed with it. A leaf's `left` is
        // itself, and no key meets its threshold or its empty set.
        unsafe { &*self.0.as_ptr().byte_add(place.0 as usize) }
    }
}

/// Moves the rows of one group down.
struct Stepper<'a> {
    forest: &'a Forest,
    nodes: Nodes<'a>,
    keys: &'a [[i32; LANES]],
}

impl<'a> Stepper<'a> {
    #[inline(always)]
    fn new(forest: &'a Forest, keys: &'a [[i32; LANES]]) -> Self {
        assert!(forest.last_slot < keys.len());
        Self { forest, nodes: Nodes(&forest.nodes), keys }
    }

    #[inline(always)]
    fn keys_of(&self, node: &FlatNode) -> &[i32; LANES] {
        debug_assert!((node.slot_offset as usize) < size_of_val(self.keys));
        // SAFETY: this is the offset of a slot no later than `last_slot`, which `new` checked.
        unsafe { &*self.keys.as_ptr().byte_add(node.slot_offset as usize) }
    }

    #[inline(always)]
    fn is_leaf(&self, at: Place) -> bool {
        self.nodes.at(at).threshold == LEAF_THRESHOLD
    }

    /// Steps all lanes together. Each reads its own row, or with `ONE_ROW` the first.
    #[inline(always)]
    fn descend<const SETS: bool, const ONE_ROW: bool>(
        &self,
        mut at: [Place; LANES],
        mut depth: usize,
        last_depth: usize,
    ) -> [Place; LANES] {
        macro_rules! descend {
            ($($lane:literal)*) => {
                while depth < last_depth {
                    $(at[$lane] = self.step::<SETS>(at[$lane], if ONE_ROW { 0 } else { $lane });)*
                    depth += 1;
                    if depth >= UNCHECKED_DEPTH $(&& self.is_leaf(at[$lane]))* {
                        break;
                    }
                }
            };
        }
        descend!(0 1 2 3 4 5 6 7);
        at
    }

    #[inline(always)]
    fn step<const SETS: bool>(&self, at: Place, lane: usize) -> Place {
        let node = self.nodes.at(at);
        let key = self.keys_of(node)[lane];
        let mut right = u32::from(key >= node.threshold);
        if SETS {
            let (set, rank) = (self.forest.sets[at.index()], (key ^ MISSING_LEFT) as u32);
            let bit = set.start + if rank < set.last { rank } else { set.last };
            right |= u32::from(self.forest.set_bits[bit as usize / 8]) >> (bit % 8) & 1;
        }
        Place(node.left.0 + right * NODE_SIZE)
    }

    /// All ones for each of four rows that goes left.
    #[inline(always)]
    fn goes_left<const HALF: usize>(&self, node: &FlatNode) -> i32x4 {
        splat(node.threshold).simd_gt(cast::<_, [i32x4; 2]>(*self.keys_of(node))[HALF])
    }

    /// The places of four rows below the top levels, where `last` is the rightmost.
    #[inline(always)]
    fn top<const HALF: usize>(&self, top: &[FlatNode; 7], last: i32x4) -> i32x4 {
        macro_rules! either {
            ($is_left:expr, $left:literal, $right:literal) => {
                pick(
                    $is_left,
                    self.goes_left::<HALF>(&top[$left]),
                    self.goes_left::<HALF>(&top[$right]),
                )
            };
        }
        let first = self.goes_left::<HALF>(&top[0]);
        let second = either!(first, 1, 2);
        let third = pick(first, either!(second, 3, 4), either!(second, 5, 6));
        // A turn to the left is -1, and counts for 4, 2 or 1 nodes.
        let turns = first + first + second;
        last + ((turns + turns + third) << NODE_SIZE.ilog2())
    }
}

#[inline(always)]
fn pick(mask: i32x4, if_set: i32x4, if_clear: i32x4) -> i32x4 {
    if_clear ^ ((if_set ^ if_clear) & mask)
}
