//! The two ways for raw rows to reach the binner.

use std::collections::VecDeque;

use async_trait::async_trait;
use bytemuck::cast_slice;

use super::cursor::Cursor;
use super::page::{Page, checksum};
use super::raw::{self, PageBuilder};
use crate::bail;
use crate::error::Result;
use crate::runtime::{Job, Stage};
use crate::table::{Matrix, RowSource, Targets, Values};

/// One pass over a data set's raw rows, a page at a time.
#[async_trait(?Send)]
pub(super) trait Feed {
    async fn next(&mut self, job: &Job) -> Result<Option<Matrix>>;
}

/// Rows from cached raw pages.
pub(super) struct CachedFeed<'a> {
    cursor: Cursor<'a>,
    columns: usize,
    window: VecDeque<Page>,
}

impl<'a> CachedFeed<'a> {
    pub fn new(cursor: Cursor<'a>, columns: usize) -> Self {
        Self { cursor, columns, window: VecDeque::new() }
    }
}

#[async_trait(?Send)]
impl Feed for CachedFeed<'_> {
    async fn next(&mut self, job: &Job) -> Result<Option<Matrix>> {
        if self.window.is_empty() {
            // One bundle at a time, a last pass frees memory as fast as the binner takes it.
            self.window = self.cursor.next_window(job, 1).await?.into();
        }
        job.tick().await?;
        let page = self.window.pop_front();
        page.map(|page| raw::decode(&page, self.columns, 0..page.rows().len())).transpose()
    }
}

/// Rows straight from the caller's source. The first pass keeps the targets and a hash of each
/// page; a replay must match them.
pub(super) struct SourceFeed {
    source: Box<dyn RowSource>,
    builder: PageBuilder,
    full_pages: VecDeque<Matrix>,
    exhausted: bool,
    targets: Targets,
    page_hashes: Vec<u64>,
    /// The rows read and the pages handed out, once this is a replay.
    replayed: Option<(usize, usize)>,
}

/// Keeps byte counts of per-row state far from overflow; memory runs out long before.
const MAX_ROWS: usize = 1 << 28;
/// A page is hashed in blocks, which threads share.
const HASH_BLOCK_BYTES: usize = 128 << 10;

impl SourceFeed {
    pub fn new(source: Box<dyn RowSource>) -> Self {
        Self {
            source,
            builder: PageBuilder::default(),
            full_pages: VecDeque::new(),
            exhausted: false,
            targets: Targets::default(),
            page_hashes: Vec::new(),
            replayed: None,
        }
    }

    pub fn source(&self) -> &dyn RowSource {
        &*self.source
    }

    /// Those of at least the rows that were handed out.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    pub async fn replay(&mut self) -> Result<()> {
        (self.exhausted, self.replayed) = (false, Some((0, 0)));
        self.source.replay().await
    }

    /// The targets, and a hash of them and of all feature values.
    pub fn finish(mut self) -> (Targets, u64) {
        // Stored checkpoints hold hashes in which absent keys have no part.
        let [others @ .., order] = target_columns(&self.targets);
        for column in others.into_iter().chain((!order.is_empty()).then_some(order)) {
            self.page_hashes.push(checksum(cast_slice(column)));
        }
        self.targets.labels.shrink_to_fit();
        self.targets.weights.shrink_to_fit();
        (self.targets, checksum(cast_slice(&self.page_hashes)))
    }

    async fn pull(&mut self, job: &Job) -> Result<()> {
        let Some(rows) = self.source.next(job).await? else {
            self.exhausted = true;
            self.full_pages.extend(self.builder.finish());
            return Ok(());
        };
        match &mut self.replayed {
            None => append_targets(&mut self.targets, &rows.targets, rows.features.rows)?,
            Some((first, _)) => {
                if !holds_at(&self.targets, *first, &rows.targets, rows.features.rows) {
                    return changed();
                }
                *first += rows.features.rows;
            }
        }
        self.full_pages.extend(self.builder.push(rows.features)?);
        job.tick().await
    }
}

#[async_trait(?Send)]
impl Feed for SourceFeed {
    async fn next(&mut self, job: &Job) -> Result<Option<Matrix>> {
        let stage = job.enter(Stage::Ingest);
        while self.full_pages.is_empty() && !self.exhausted {
            self.pull(job).await?;
        }
        let page = self.full_pages.pop_front();
        let hash = match &page {
            Some(page) => Some(hash_of(job, page).await?),
            None => None,
        };
        match &mut self.replayed {
            None => self.page_hashes.extend(hash),
            Some((_, pages)) if self.page_hashes.get(*pages) == hash.as_ref() => *pages += 1,
            Some(_) => return changed(),
        }
        job.enter(stage);
        Ok(page)
    }
}

fn changed<T>() -> Result<T> {
    bail!(
        SourceChanged,
        "The source yielded other rows when it was read again. A function source must yield the same rows every time; \
         pass the iterator itself to have it read once."
    )
}

async fn hash_of(job: &Job, page: &Matrix) -> Result<u64> {
    let parts: &[&[u8]] = match &page.values {
        Values::Dense(values) => &[cast_slice(values)],
        Values::Sparse { starts, columns, values } => {
            &[cast_slice(starts), cast_slice(columns), cast_slice(values)]
        }
    };
    let blocks: Vec<&[u8]> = parts.iter().flat_map(|part| part.chunks(HASH_BLOCK_BYTES)).collect();
    let mut hashes = job.map(blocks.into_iter(), |block| Ok(checksum(block))).await?;
    hashes.push(page.rows as u64);
    Ok(checksum(cast_slice(&hashes)))
}

fn target_columns(targets: &Targets) -> [&[u32]; 7] {
    let Targets { rows: _, labels, weights, base_margins, label_lower, label_upper, groups, order } =
        targets;
    let bits = cast_slice::<f32, u32>;
    let (lower, upper) = (bits(label_lower), bits(label_upper));
    [bits(labels), bits(weights), bits(base_margins), lower, upper, groups, cast_slice(order)]
}

fn holds_at(all: &Targets, first: usize, piece: &Targets, rows: usize) -> bool {
    first + rows <= all.rows
        && target_columns(all).into_iter().zip(target_columns(piece)).all(|(column, piece)| {
            let width = column.len() / all.rows;
            column[first * width..(first + rows) * width] == *piece
        })
}

fn append_targets(all: &mut Targets, piece: &Targets, rows: usize) -> Result<()> {
    if all.rows + rows > MAX_ROWS {
        bail!(
            LimitExceeded,
            "The source has more than {MAX_ROWS} rows, the most that a data set can hold."
        );
    }
    let before = all.rows;
    all.append(piece)?;
    all.rows = before + rows;
    Ok(())
}
