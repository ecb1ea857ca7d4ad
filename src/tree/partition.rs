//! Which of a page's rows are in which node.

use std::cell::RefCell;
use std::ops::Range;

use super::ByOutput;
use super::divide::{CodeSet, Divider};
use super::sampling::RowSample;
use super::sums::{GradientPair, Sums};
use crate::error::Result;
use crate::memory;
use crate::pages::{BinnedPage, Layout, MAX_PAGE_ROWS, PageLanes, TileKind};

/// One page's rows in an order that keeps each node's together. Rows that the tree grows on come
/// first, and those left out after them; both are routed, so that every row ends in a leaf.
///
/// ```text
/// root          0 1 3 4 6 | 2 5
/// after a split 1 4 . 0 3 6 | 5 . 2
/// ```
///
/// A split only reorders its node's rows, so the node's spans stay true after it.
pub struct PagePartition {
    pub first_row: usize,
    rows: Vec<u16>,
    /// By node: the kept rows, then those left out.
    spans: Vec<[Range<u16>; 2]>,
}

/// A split, ready to apply to binned pages.
#[derive(Clone)]
pub struct Routing {
    node: usize,
    tile: usize,
    lane: usize,
    goes_left: Sides,
}

/// Which of the lane's codes go left.
#[derive(Clone)]
enum Sides {
    Narrow(CodeSet),
    ByCode(Vec<bool>),
}

impl Routing {
    /// `goes_left` is by the column's code, as from [`super::split::Candidate::routes`].
    pub fn new(layout: &Layout, node: usize, column: usize, goes_left: Vec<bool>) -> Self {
        let (tile, member) = layout.place(column);
        let goes_left = match layout.tiles[tile].kind {
            TileKind::Narrow => {
                Sides::Narrow(CodeSet::of_digit(&goes_left[..member.codes], member.stride))
            }
            _ => Sides::ByCode(goes_left),
        };
        Self { node, tile, lane: member.lane, goes_left }
    }

    /// The same split of another node.
    pub fn for_node(&self, node: usize) -> Self {
        Self { node, ..self.clone() }
    }
}

/// A page, and its lanes if they may be copied out.
pub type PageCodes<'a> = (BinnedPage<'a>, Option<&'a PageLanes>);

struct Scratch {
    divider: Divider,
    goes_left: Box<[bool; MAX_PAGE_ROWS]>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> =
        RefCell::new(Scratch { divider: Divider::default(), goes_left: bytemuck::zeroed_box() });
}

impl PagePartition {
    /// Puts the page's rows in the root, and returns the sums of the ones that sampling left out.
    pub fn new(page_rows: Range<usize>, sample: &RowSample) -> Result<(Self, ByOutput<Sums>)> {
        let (first_row, count) = (page_rows.start, page_rows.len() as u16);
        let outputs =
            ByOutput::from_iter(sample.gradients().map(|it| &it.pairs()[page_rows.clone()]));
        let mut rows = memory::with_capacity(page_rows.len())?;
        rows.extend(0..count);
        let kept = SCRATCH.with_borrow_mut(|Scratch { divider, .. }| match outputs[..] {
            _ if sample.keeps_all() => rows.len(),
            [pairs] => divider
                .divide(&mut rows, |row| sample.draws(first_row + row) & !pairs[row].is_idle()),
            _ => divider.divide(&mut rows, |row| {
                sample.draws(first_row + row) && outputs.iter().any(|pairs| !pairs[row].is_idle())
            }),
        });
        let left_out = outputs.iter().map(|pairs| sum_of(pairs, &rows[kept..])).collect();
        Ok((Self { first_row, rows, spans: vec![[0..kept as u16, kept as u16..count]] }, left_out))
    }

    pub fn page_rows(&self) -> Range<usize> {
        self.first_row..self.first_row + self.rows.len()
    }

    /// The node's rows that the tree grows on, counted from the page's first.
    #[inline]
    pub fn kept(&self, node: usize) -> &[u16] {
        self.span(&self.spans[node][0])
    }

    /// The node's rows that were sampled out or idle.
    pub fn left_out(&self, node: usize) -> &[u16] {
        self.span(&self.spans[node][1])
    }

    /// Each split's children become the next two nodes, left first.
    #[inline(never)]
    pub fn split(&mut self, page: PageCodes, routings: &[Routing]) -> Result<()> {
        memory::reserve(&mut self.spans, routings.len() * 2)?;
        SCRATCH.with_borrow_mut(
            #[inline(always)]
            |scratch| {
                for routing in routings {
                    let [mut left, mut right] = [0, 1].map(|_| self.spans[routing.node].clone());
                    for (left, right) in
                        left.iter_mut().zip(&mut right).filter(|span| !Range::is_empty(span.0))
                    {
                        let rows = &mut self.rows[left.start.into()..left.end.into()];
                        right.start += route(page, routing, rows, scratch)? as u16;
                        left.end = right.start;
                    }
                    self.spans.extend([left, right]);
                }
                Ok(())
            },
        )
    }

    /// The sums of the kept rows that each split would send left, for each output. No row moves.
    pub fn left_sums(
        &self,
        page: PageCodes,
        routings: &[Routing],
        outputs: &[&[GradientPair]],
    ) -> Result<Vec<Sums>> {
        let (mut sums, mut rows) = (Vec::with_capacity(routings.len() * outputs.len()), Vec::new());
        for routing in routings {
            rows.clear();
            memory::extend(&mut rows, self.kept(routing.node))?;
            let left = match rows.is_empty() {
                true => 0,
                false => {
                    SCRATCH.with_borrow_mut(|scratch| route(page, routing, &mut rows, scratch))?
                }
            };
            sums.extend(
                outputs.iter().map(|pairs| sum_of(&pairs[self.page_rows()], &rows[..left])),
            );
        }
        Ok(sums)
    }

    #[inline]
    fn span(&self, span: &Range<u16>) -> &[u16] {
        &self.rows[span.start.into()..span.end.into()]
    }
}

pub(super) fn sum_of(pairs: &[GradientPair], rows: &[u16]) -> Sums {
    rows.iter().map(|&row| Sums::from(pairs[usize::from(row)])).sum()
}

/// Moves the rows that go left to the front, and returns how many they are.
#[inline(never)]
fn route(
    (page, copies): PageCodes,
    routing: &Routing,
    rows: &mut [u16],
    scratch: &mut Scratch,
) -> Result<usize> {
    let (tile, lane) = (&page.layout.tiles[routing.tile], routing.lane);
    Ok(match &routing.goes_left {
        Sides::Narrow(left) => {
            let codes = match copies {
                Some(copies) => (copies.codes(page, tile, lane)?, 1),
                None => (&page.dense(tile)[lane..], tile.lanes()),
            };
            scratch.divider.divide_by_code(rows, codes, left)
        }
        Sides::ByCode(goes_left) if tile.kind == TileKind::Wide => {
            let (codes, lanes) = (&page.dense(tile).as_chunks().0[lane..], tile.lanes());
            let code = |row: usize| usize::from(u16::from_le_bytes(codes[row * lanes]));
            scratch.divider.divide(rows, |row| goes_left[code(row)])
        }
        Sides::ByCode(goes_left) => {
            let cells = tile.lane_cells(lane);
            scratch.goes_left[..page.rows].fill(goes_left[cells.len()]);
            for entry in page.sparse(tile).iter().filter(|entry| cells.contains(&entry.cell())) {
                scratch.goes_left[entry.row()] = goes_left[entry.cell() - cells.start];
            }
            scratch.divider.divide(rows, |row| scratch.goes_left[row % MAX_PAGE_ROWS])
        }
    })
}
