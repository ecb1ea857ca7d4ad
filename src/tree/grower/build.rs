//! The nodes that a pass sums, and what becomes of a tile's histogram once it has all their rows.

use std::cell::RefCell;
use std::sync::Mutex;

use super::growth::{Histogram, Outcome};
use super::plan::NodeRequest;
use crate::error::Result;
use crate::pages::{Layout, Member, Tile};
use crate::tree::ByOutput;
use crate::tree::partition::PagePartition;
use crate::tree::split::{Candidate, Fill, LevelGains, NodeGain, ScanBuffers, Search, vector};
use crate::tree::sums::{
    HistogramPool, LaneSet, Sums, TileHistogram, column_cells, plane_cells, subtract_from,
};

/// A node whose histogram comes from its rows, and the sibling whose histogram follows from that.
pub(super) struct Build<'a> {
    pub node: Target<'a>,
    /// Starts with the parent's histogram.
    pub sibling: Option<Target<'a>>,
    /// Whether the node's histogram holds its rows already.
    pub is_summed: bool,
    /// By tile, if it needs fewer lanes than its tree.
    pub own_lanes: Option<Vec<LaneSet>>,
}

pub(super) struct Target<'a> {
    pub request: &'a NodeRequest<'a>,
    /// Estimated from the first window.
    pub rows: f64,
    pub histogram: Histogram,
    pub keeps: bool,
    pub best: Mutex<Option<Candidate>>,
}

/// A complete histogram, for some lanes of its tile.
#[derive(Clone, Copy)]
struct Summed<'a> {
    layout: &'a Layout,
    tile: &'a Tile,
    lanes: LaneSet,
    histogram: &'a [Sums],
}

thread_local! {
    static SCAN_BUFFERS: RefCell<(ScanBuffers, Vec<Sums>)> = RefCell::default();
}

impl<'a> Build<'a> {
    pub fn of(node: Target<'a>) -> Self {
        Self { node, sibling: None, is_summed: false, own_lanes: None }
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target<'a>> {
        std::iter::once(&self.node).chain(&self.sibling)
    }

    /// The rows of a page that it adds.
    #[inline]
    pub fn rows<'p>(&self, page: &'p PagePartition) -> &'p [u16] {
        if self.is_summed { &[] } else { page.kept(self.node.request.id) }
    }

    pub fn into_outcomes(self) -> impl Iterator<Item = Outcome> {
        [Some(self.node), self.sibling].into_iter().flatten().map(|target| Outcome {
            id: target.request.id,
            best: target.best.into_inner().unwrap(),
            histogram: target.keeps.then_some(target.histogram),
        })
    }

    pub fn finish(
        &self,
        layout: &Layout,
        (tile, lanes): (usize, LaneSet),
        pool: &HistogramPool,
    ) -> Result<()> {
        let histogram = self.node.take(tile).expect("every page was added");
        if let Some(sibling) = &self.sibling {
            let mut difference =
                sibling.take(tile).expect("a kept histogram has all the tree's tiles");
            let outputs = histogram.len() / plane_cells(&layout.tiles[tile]);
            for cells in lanes.cells(&layout.tiles[tile], outputs) {
                subtract_from(&mut difference[cells.clone()], &histogram[cells]);
            }
            sibling.finish(layout, (tile, lanes), difference, pool)?;
        }
        self.node.finish(layout, (tile, lanes), histogram, pool)
    }
}

impl Target<'_> {
    pub fn take(&self, tile: usize) -> Option<TileHistogram> {
        self.histogram[tile].lock().unwrap().take()
    }

    fn finish(
        &self,
        layout: &Layout,
        (tile, lanes): (usize, LaneSet),
        histogram: TileHistogram,
        pool: &HistogramPool,
    ) -> Result<()> {
        let summed = Summed { layout, tile: &layout.tiles[tile], lanes, histogram: &histogram };
        match (self.request.search.as_deref(), self.request.level) {
            (None, _) => {}
            (Some(outputs), Some(level)) => self.add_gains(outputs, level, summed)?,
            (Some([only]), None) => self.search(only, summed),
            (Some(outputs), None) => self.search_all(outputs, summed),
        }
        if self.keeps {
            *self.histogram[tile].lock().unwrap() = Some(histogram);
        } else {
            pool.release(histogram);
        }
        Ok(())
    }

    /// Columns of few bins come last in a tile. Taken first, they raise the bar at little cost.
    fn members<'s>(&self, summed: Summed<'s>) -> impl Iterator<Item = &'s Member> {
        let allowed = self.request.columns.as_deref();
        summed.members().rev().filter(move |member| {
            allowed.is_none_or(|allowed| allowed.binary_search(&member.column).is_ok())
        })
    }

    fn add_gains(&self, outputs: &[Search], level: &LevelGains, summed: Summed) -> Result<()> {
        let nodes = ByOutput::from_iter(outputs.iter().map(NodeGain::new));
        SCAN_BUFFERS.with_borrow_mut(|(_, unshared)| {
            for member in
                summed.members().filter(|it| self.request.id == 0 && level.needs_order(it.column))
            {
                let cells =
                    (0..nodes.len()).map(|output| summed.cells(member, output, unshared).to_vec());
                level.set_order(member.column, cells);
            }
            for member in self.members(summed) {
                for (output, node) in nodes.iter().enumerate() {
                    level.add(node, member.column, summed.cells(member, output, unshared))?;
                }
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn search(&self, search: &Search, summed: Summed) {
        let mut bar = self.best.lock().unwrap().as_ref().map_or(0.0, |best| best.gain);
        SCAN_BUFFERS.with_borrow_mut(|(buffers, unshared)| {
            for member in self.members(summed) {
                let cuts = summed.layout.cuts(member.column as usize);
                let cells = summed.cells(member, 0, unshared);
                let cells = (cells, Fill::of(summed.tile, self.rows, cells.split_at(cuts.bins())));
                if let Some(found) =
                    search.best_in_column((member.column, cuts), cells, bar, buffers)
                {
                    bar = found.gain;
                    self.offer(found);
                }
            }
        });
    }

    fn search_all(&self, outputs: &[Search], summed: Summed) {
        let (mut by_bin, mut unshared) = (Vec::new(), Vec::new());
        for member in self.members(summed) {
            by_bin.resize(member.codes * outputs.len(), Sums::ZERO);
            for output in 0..outputs.len() {
                let places = by_bin.iter_mut().skip(output).step_by(outputs.len());
                places
                    .zip(summed.cells(member, output, &mut unshared))
                    .for_each(|(to, &it)| *to = it);
            }
            let column = (member.column, summed.layout.cuts(member.column as usize));
            if let Some(found) = vector::best_in_column(outputs, column, &by_bin) {
                self.offer(found);
            }
        }
    }

    fn offer(&self, found: Candidate) {
        let mut best = self.best.lock().unwrap();
        if found.beats(best.as_ref()) {
            *best = Some(found);
        }
    }
}

impl<'a> Summed<'a> {
    fn members(self) -> impl DoubleEndedIterator<Item = &'a Member> {
        self.tile.members.iter().filter(move |member| self.lanes.contains(member.lane))
    }

    #[inline]
    fn cells<'s>(
        &'s self,
        member: &Member,
        output: usize,
        scratch: &'s mut Vec<Sums>,
    ) -> &'s [Sums] {
        let plane = &self.histogram[output * plane_cells(self.tile)..];
        column_cells(&plane[self.tile.lane_cells(member.lane)], member, scratch)
    }
}
