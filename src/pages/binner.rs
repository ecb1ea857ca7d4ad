//! Turns raw rows into binned pages.

use std::ops::Range;

use bytemuck::cast;
use wide::{i8x16, i32x4};

use super::binned::{BinnedPage, SparseEntry};
use super::layout::{BYTE_CODES, Layout, Member, Tile, TileKind};
use super::page::Page;
use crate::error::Result;
use crate::memory;
use crate::runtime::Job;
use crate::runtime::radix::{is_nan_key, ordered_bits};
use crate::runtime::simd::pack_i16;
use crate::table::{Matrix, Values};

const TASK_ROWS: usize = 2048;
const BLOCK_ROWS: usize = 128;
/// Threads divide rows page by page, so a table of few pages is cut into even ones for up to this
/// many threads. Shorter pages than these cost more at each node than the threads save.
const MOST_SHARING_THREADS: usize = 8;
const LEAST_SHARED_ROWS: usize = 2048;

pub(super) struct Binner<'a> {
    layout: &'a Layout,
    /// By dense tile, one for each member; none for a wide one.
    tables: Vec<Vec<SearchTable<'a>>>,
    /// The rows of the page being filled, of which those before `next_row` are done.
    page: Range<usize>,
    next_row: usize,
    page_rows: usize,
    dense: Vec<u8>,
    sparse: Vec<Vec<SparseEntry>>,
}

/// A value of a sparse tile before it is binned.
#[derive(Clone, Copy)]
struct RawEntry {
    row: u16,
    lane: u16,
    value: f32,
}

impl<'a> Binner<'a> {
    pub fn new(layout: &'a Layout, threads: usize) -> Result<Self> {
        let dense_tiles = &layout.tiles[..layout.dense_tiles];
        let table = |tile: &'a Tile| {
            let members = if tile.kind == TileKind::Narrow { &tile.members[..] } else { &[] };
            members.iter().map(|member| SearchTable::new(layout, member)).collect()
        };
        let page_rows = page_rows(layout, threads);
        let page = 0..page_rows.min(layout.rows);
        Ok(Self {
            layout,
            tables: dense_tiles.iter().map(table).collect(),
            dense: memory::filled(0, page.len() * layout.dense_row_bytes)?,
            sparse: vec![Vec::new(); layout.sparse_tiles().len()],
            page,
            next_row: 0,
            page_rows,
        })
    }

    /// Bins the next rows, and returns the pages that they complete.
    pub async fn push(&mut self, job: &Job, matrix: &Matrix) -> Result<Vec<Page>> {
        let mut pages = Vec::new();
        let mut first = 0;
        while first < matrix.rows {
            let rows = first..matrix.rows.min(first + self.page.end - self.next_row);
            self.bin_dense_tiles(job, matrix, rows.clone()).await?;
            self.bin_sparse_tiles(job, matrix, rows.clone()).await?;
            self.next_row += rows.len();
            first = rows.end;
            if self.next_row == self.page.end {
                pages.push(self.close_page()?);
            }
        }
        Ok(pages)
    }

    fn close_page(&mut self) -> Result<Page> {
        let page = BinnedPage::assemble(self.layout, self.page.clone(), &self.dense, &self.sparse)?;
        self.page = self.next_row..self.layout.rows.min(self.next_row + self.page_rows);
        self.dense.truncate(self.page.len() * self.layout.dense_row_bytes);
        self.dense.fill(0);
        self.sparse.iter_mut().for_each(Vec::clear);
        Ok(page)
    }

    async fn bin_dense_tiles(
        &mut self,
        job: &Job,
        matrix: &Matrix,
        rows: Range<usize>,
    ) -> Result<()> {
        let (layout, done) = (self.layout, self.next_row - self.page.start);
        let mut rest = &mut self.dense[..];
        let mut tasks = Vec::new();
        for (tile, tables) in layout.tiles.iter().zip(&self.tables) {
            let width = tile.row_bytes();
            let codes;
            (codes, rest) = rest.split_at_mut(width * self.page.len());
            let blocks = codes[done * width..][..rows.len() * width].chunks_mut(TASK_ROWS * width);
            let firsts = rows.clone().step_by(TASK_ROWS);
            tasks.extend(firsts.zip(blocks).map(|(first, codes)| (tile, tables, first, codes)));
        }
        job.for_each(tasks.into_iter(), |(tile, tables, first, codes)| {
            match &matrix.values {
                Values::Dense(values) if !tables.is_empty() => {
                    let blocks =
                        values[first * matrix.columns..].chunks(BLOCK_ROWS * matrix.columns);
                    for (codes, values) in codes.chunks_mut(BLOCK_ROWS * tile.lanes()).zip(blocks) {
                        for table in tables {
                            table.bin((values, matrix.columns), (codes, tile.lanes()));
                        }
                    }
                }
                _ => bin_plainly(layout, tile, matrix, first, codes),
            }
            Ok(())
        })
        .await
    }

    async fn bin_sparse_tiles(
        &mut self,
        job: &Job,
        matrix: &Matrix,
        rows: Range<usize>,
    ) -> Result<()> {
        let (layout, done) = (self.layout, self.next_row - self.page.start);
        let per_task = self.sparse.len().div_ceil(job.threads()).max(1);
        job.for_each(self.sparse.chunks_mut(per_task).enumerate(), |(task, lists)| {
            let first_tile = layout.dense_tiles + task * per_task;
            let tiles = &layout.tiles[first_tile..][..lists.len()];
            // Values wait for their tile's turn, since all columns' cuts would not stay in cache.
            let mut waiting: Vec<Vec<RawEntry>> = vec![Vec::new(); lists.len()];
            let mut push = |row: usize, column: u32, value: f32| {
                let (tile, lane) = layout.place_by_index(column as usize);
                if let Some(list) =
                    waiting.get_mut(tile.wrapping_sub(first_tile)).filter(|_| !value.is_nan())
                {
                    let (row, lane) = ((done + row - rows.start) as u16, lane as u16);
                    list.push(RawEntry { row, lane, value });
                }
            };
            for row in rows.clone() {
                if let Values::Sparse { starts, columns, values } = &matrix.values {
                    let entries = starts[row] as usize..starts[row + 1] as usize;
                    entries.for_each(|entry| push(row, columns[entry], values[entry]));
                } else {
                    let columns =
                        tiles.iter().flat_map(|tile| &tile.members).map(|member| member.column);
                    columns.for_each(|column| push(row, column, matrix.get(row, column as usize)));
                }
            }
            for ((list, tile), waiting) in lists.iter_mut().zip(tiles).zip(waiting) {
                list.extend(waiting.into_iter().map(|RawEntry { row, lane, value }| {
                    let lane = usize::from(lane);
                    let code = layout.cuts(tile.members[lane].column as usize).code(value);
                    SparseEntry::new(row.into(), tile.starts[lane] as usize + code)
                }));
            }
            Ok(())
        })
        .await
    }
}

fn page_rows(layout: &Layout, threads: usize) -> usize {
    let fewest = layout.rows.div_ceil(layout.page_rows);
    if fewest > MOST_SHARING_THREADS {
        return layout.page_rows;
    }
    let even = fewest.next_multiple_of(threads.min(MOST_SHARING_THREADS));
    layout.rows.div_ceil(even.min(layout.rows / LEAST_SHARED_ROWS).max(fewest))
}

/// Like [`SearchTable::bin`], adds to codes that start as zeros.
#[inline(never)]
fn bin_plainly(layout: &Layout, tile: &Tile, matrix: &Matrix, first_row: usize, codes: &mut [u8]) {
    for (row, codes) in (first_row..).zip(codes.chunks_exact_mut(tile.row_bytes())) {
        for &Member { column, lane, stride, .. } in &tile.members {
            let code = layout.cuts(column as usize).code(matrix.get(row, column as usize));
            match tile.kind {
                TileKind::Wide => codes.as_chunks_mut().0[lane] = (code as u16).to_le_bytes(),
                _ => codes[lane] += (code * stride) as u8,
            }
        }
    }
}

/// The lower edges of a narrow column's codes, in two levels of sixteen. Missing
/// sorts above infinity and unused codes above that, so that one fixed search without branches
/// serves them all.
struct SearchTable<'a> {
    member: &'a Member,
    /// For each high digit of a code, where the low digits begin. Then where the high digits do.
    edges: [Edges; DIGITS + 1],
}

/// The keys at which the digits from 1 up begin, and one above every key.
type Edges = [i32x4; DIGITS / 4];

const DIGITS: usize = BYTE_CODES.isqrt();
const UNUSED_KEY: i32 = i32::MAX;

#[inline(always)]
fn search_key(value: f32) -> i32 {
    let key = ordered_bits(value);
    if is_nan_key(key) { UNUSED_KEY - 1 } else { (key ^ 1 << 31) as i32 }
}

impl<'a> SearchTable<'a> {
    fn new(layout: &Layout, member: &'a Member) -> Self {
        let mut edges = [[UNUSED_KEY; DIGITS]; DIGITS + 1];
        for code in 1..member.codes {
            let key = search_key(layout.cuts(member.column as usize).lower_edge(code));
            match (code / DIGITS, code % DIGITS) {
                (high, 0) => edges[DIGITS][high - 1] = key,
                (high, low) => edges[high][low - 1] = key,
            }
        }
        Self { member, edges: cast(edges) }
    }

    /// Takes up to [`BLOCK_ROWS`] rows. Each step of a search waits for the last, so a step is
    /// taken for all rows before the next.
    #[inline(never)]
    fn bin(&self, (values, columns): (&[f32], usize), (codes, lanes): (&mut [u8], usize)) {
        let Member { column, lane, stride, .. } = *self.member;
        let (mut keys, mut highs) = ([0; BLOCK_ROWS], [0; BLOCK_ROWS]);
        let keys = &mut keys[..codes.len() / lanes];
        for (row, key) in keys.iter_mut().enumerate() {
            *key = search_key(values[row * columns + column as usize]);
        }
        let top = self.edges[DIGITS];
        for (high, &key) in highs.iter_mut().zip(&*keys) {
            *high = digit_of(key, &top);
        }
        for (row, (&high, &key)) in highs.iter().zip(&*keys).enumerate() {
            let code = high * DIGITS + digit_of(key, &self.edges[high % DIGITS]);
            codes[row * lanes + lane] += (code * stride) as u8;
        }
    }
}

#[inline(always)]
fn digit_of(key: i32, &[a, b, c, d]: &Edges) -> usize {
    let key = i32x4::splat(key);
    let low = pack_i16(a.simd_gt(key), b.simd_gt(key));
    let high = pack_i16(c.simd_gt(key), d.simd_gt(key));
    i8x16::from_i16x16_saturate(cast([low, high])).to_bitmask().trailing_zeros() as usize
}
