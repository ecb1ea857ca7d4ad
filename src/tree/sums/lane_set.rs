//! The lanes of a tile that a histogram needs. The cells of the others hold anything.

use std::ops::Range;

use super::pool::plane_cells;
use crate::pages::{Layout, Tile, TileKind};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LaneSet(u64);

impl LaneSet {
    /// For each tile, the lanes that hold these columns. A sparse tile is summed whole or not at all.
    pub fn by_tile<'a>(layout: &Layout, columns: impl IntoIterator<Item = &'a u32>) -> Vec<Self> {
        let mut sets = vec![Self::default(); layout.tiles.len()];
        for &column in columns {
            let (index, member) = layout.place(column as usize);
            sets[index].0 |= match &layout.tiles[index] {
                tile if tile.kind == TileKind::Sparse => u64::MAX >> (64 - tile.lanes()),
                _ => 1 << member.lane,
            };
        }
        sets
    }

    #[cfg(test)]
    pub(super) fn of(lanes: &[usize]) -> Self {
        Self(lanes.iter().map(|lane| 1 << lane).sum())
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(lane)
        })
    }

    /// The cells of each run of neighbouring lanes, in each output's plane.
    pub fn cells(self, tile: &Tile, outputs: usize) -> impl Iterator<Item = Range<usize>> {
        let (firsts, lasts) = (Self(self.0 & !(self.0 << 1)), Self(self.0 & !(self.0 >> 1)));
        (0..outputs).map(|output| output * plane_cells(tile)).flat_map(move |plane| {
            firsts.iter().zip(lasts.iter()).map(move |(first, last)| {
                plane + tile.lane_cells(first).start..plane + tile.lane_cells(last).end
            })
        })
    }
}
