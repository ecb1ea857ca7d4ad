//! Unbinned values by column, copied out of the raw pages for the methods that go a column at a time.

use std::sync::Arc;

use super::Dataset;
use super::cursor::Residency;
use super::feed::{CachedFeed, Feed};
use super::storage::Reservation;
use crate::error::Result;
use crate::memory;
use crate::runtime::{Job, radix};
use crate::table::{Matrix, Values};

const PURPOSE: &str = "Training by columns";
/// However low the memory limit, a pass copies as much as this many full columns.
const LEAST_WINDOW_COLUMNS: u64 = 4;

/// A value that is present.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub row: u32,
    pub value: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryOrder {
    ByRow,
    /// Ascending, and equal values by row.
    ByValue,
}

/// All of a data set's columns, or some.
pub struct ColumnCopy {
    columns: Vec<Option<Vec<Entry>>>,
    _room: Option<Reservation>,
}

impl ColumnCopy {
    pub fn has(&self, column: usize) -> bool {
        self.columns[column].is_some()
    }

    pub fn entries(&self, column: usize) -> &[Entry] {
        self.columns[column].as_deref().expect("the column was asked for")
    }

    #[inline(never)]
    fn append(&mut self, page: &Matrix, first_row: usize) {
        let mut push = |row: usize, column: usize, value: f32| {
            if let Some(entries) = self.columns[column].as_mut().filter(|_| !value.is_nan()) {
                entries.push(Entry { row: (first_row + row) as u32, value });
            }
        };
        for row in 0..page.rows {
            match &page.values {
                Values::Dense(values) => {
                    let values = values[row * page.columns..][..page.columns].iter();
                    values.enumerate().for_each(|(column, &value)| push(row, column, value));
                }
                Values::Sparse { starts, columns, values } => {
                    let entries = starts[row] as usize..starts[row + 1] as usize;
                    entries.for_each(|at| push(row, columns[at] as usize, values[at]));
                }
            }
        }
    }
}

impl Dataset {
    /// What a copy of all the columns takes.
    pub fn column_copy_bytes(&self) -> u64 {
        (0..self.schema.columns.len()).map(|column| self.bytes_of(column)).sum()
    }

    /// Every column, if the memory limit has room for that. Boosters on the same rows share one copy.
    pub async fn all_columns(
        &self,
        job: &Job,
        order: EntryOrder,
    ) -> Result<Option<Arc<ColumnCopy>>> {
        let shared = &self.raw_pages(PURPOSE)?.column_copies;
        if let Some(copy) = shared.borrow()[order as usize].upgrade() {
            return Ok(Some(copy));
        }
        let Some(room) = self.set_aside(job, self.column_copy_bytes()).await? else {
            return Ok(None);
        };
        let all = Vec::from_iter(0..self.schema.columns.len());
        let mut copy = self.copy_columns(job, &all, Some(room)).await?;
        for entries in copy.columns.iter_mut().flatten().filter(|_| order == EntryOrder::ByValue) {
            radix::sort_by_key_in_slices(job, entries, |it| radix::ordered_bits(it.value)).await?;
            job.tick().await?;
        }
        let copy = Arc::new(copy);
        shared.borrow_mut()[order as usize] = Arc::downgrade(&copy);
        Ok(Some(copy))
    }

    /// As many of the first `wanted` columns as half the memory limit holds, by row. It costs a pass.
    pub async fn first_columns(
        &self,
        job: &Job,
        wanted: impl Iterator<Item = usize>,
    ) -> Result<ColumnCopy> {
        let least = LEAST_WINDOW_COLUMNS * (self.rows() * size_of::<Entry>()) as u64;
        let most = least.max(self.storage.memory_limit as u64 / 2);
        let (mut chosen, mut bytes) = (Vec::new(), 0);
        for column in wanted {
            if bytes + self.bytes_of(column) > most {
                break;
            }
            bytes += self.bytes_of(column);
            chosen.push(column);
        }
        let room = self.set_aside(job, bytes).await?;
        self.copy_columns(job, &chosen, room).await
    }

    fn present(&self, column: usize) -> usize {
        self.rows() - self.missing_counts[column]
    }

    fn bytes_of(&self, column: usize) -> u64 {
        self.present(column) as u64 * size_of::<Entry>() as u64
    }

    /// Takes `bytes` of the memory limit, moving pages to the store if it must.
    async fn set_aside(&self, job: &Job, bytes: u64) -> Result<Option<Reservation>> {
        if bytes > self.storage.memory_limit as u64 {
            return Ok(None);
        }
        if let Some(binned) = self.binned.get() {
            binned.cache.make_room(job, bytes as usize).await?;
        }
        self.raw_pages(PURPOSE)?.make_room(job, bytes as usize).await?;
        Ok(self.storage.reserve(bytes as usize))
    }

    async fn copy_columns(
        &self,
        job: &Job,
        wanted: &[usize],
        room: Option<Reservation>,
    ) -> Result<ColumnCopy> {
        let count = self.schema.columns.len();
        let mut copy = ColumnCopy { columns: vec![None; count], _room: room };
        for &column in wanted {
            copy.columns[column] = Some(memory::with_capacity(self.present(column))?);
        }
        let mut feed = CachedFeed::new(self.raw_pages(PURPOSE)?.cursor(Residency::Keep), count);
        let mut first_row = 0;
        while let Some(page) = feed.next(job).await? {
            copy.append(&page, first_row);
            first_row += page.rows;
        }
        Ok(copy)
    }
}
