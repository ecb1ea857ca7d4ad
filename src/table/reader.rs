//! Applies a reading to batches in their order. Every source and every table passes through here.
//!
//! A batch is held back while one of its cells could be read in two ways, until a later row or the
//! end of the file settles which.

use std::collections::VecDeque;

use super::Batch;
#[cfg(feature = "train")]
use super::left_out::{Dropped, LeftOut};
use super::limits::SAMPLE_ROWS;
use super::reading::{Conventions, Dialect, Draft, Reading, TypedRows};
use crate::error::{Error, Result};
use crate::memory::MIB;

/// Past this, a source is scouted if it can be read again, and otherwise settled as it stands.
const MOST_HELD_BYTES: usize = 64 * MIB;
/// An endless source without labels must end somewhere.
#[cfg(feature = "train")]
const MOST_LEADING_UNLABELLED: usize = 1_000_000;

/// One of a source's files. Tables count as one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub index: usize,
    pub dialect: Dialect,
}

impl Part {
    /// A fault in the first file reads as that of a lone file does.
    pub fn name(self, fault: Error) -> Error {
        if self.index > 0 { fault.within(&format!("File {}", self.index + 1)) } else { fault }
    }
}

/// A batch without the rows that training leaves out, which may be half encoded.
pub struct Staged {
    batch: Batch,
    draft: Option<Draft>,
    #[cfg(feature = "train")]
    dropped: Option<Dropped>,
}

enum Incoming {
    Raw(Batch),
    Staged(Staged),
}

#[expect(clippy::large_enum_variant, reason = "it is matched at once, and never stored")]
pub enum Step {
    Rows(TypedRows),
    NeedsInput,
    /// Scouting is over. Read the source from its start again, after [`Reader::rewind`].
    NeedsReplay,
    Ended,
}

pub struct Reader {
    pub reading: Reading,
    can_replay: bool,
    /// By part, the conventions that an earlier pass settled.
    settled: Vec<Conventions>,
    pass: Pass,
}

#[derive(Default)]
struct Pass {
    incoming: VecDeque<(Part, Incoming)>,
    /// Batches of the current part whose votes were counted.
    held: VecDeque<Staged>,
    held_bytes: usize,
    part: Option<Part>,
    rows_voted: usize,
    is_open: bool,
    /// Batches are looked at and dropped, in search of evidence.
    is_scouting: bool,
    is_closed: bool,
    /// Rows of the source that were handed on or left out.
    rows_done: usize,
    /// How many of those are still to come again, after scouting.
    rows_to_skip: usize,
    #[cfg(feature = "train")]
    left_out: LeftOut,
}

impl Reader {
    pub fn new(reading: Reading, can_replay: bool) -> Self {
        Self { reading, can_replay, settled: Vec::new(), pass: Pass::default() }
    }

    pub fn push(&mut self, part: Part, batch: Batch) {
        self.pass.incoming.push_back((part, Incoming::Raw(batch)));
    }

    pub fn push_staged(&mut self, part: Part, staged: Staged) {
        self.pass.incoming.push_back((part, Incoming::Staged(staged)));
    }

    pub fn close(&mut self) {
        self.pass.is_closed = true;
    }

    /// Whether the reading is bound to this file, so that its batches can be staged on any thread.
    pub fn is_within(&self, part: Part) -> bool {
        let pass = &self.pass;
        pass.incoming.is_empty()
            && pass.rows_to_skip == 0
            && pass.part.is_some_and(|it| it.index == part.index)
    }

    /// Readies it for another table, whose reading has begun.
    pub fn reset(&mut self) {
        self.settled.clear();
        self.pass = Pass::default();
    }

    /// Goes back to the first row. After scouting, the rows that were handed on are passed over.
    #[cfg(feature = "train")]
    pub fn rewind(&mut self) {
        self.remember_conventions();
        let pass = std::mem::take(&mut self.pass);
        if pass.is_scouting {
            (self.pass.rows_done, self.pass.rows_to_skip) = (pass.rows_done, pass.rows_done);
            self.pass.left_out = pass.left_out;
        }
    }

    /// Does a batch's worth of work, or less. `None` is for the caller to pause and ask again.
    pub fn step(&mut self) -> Result<Option<Step>> {
        let pass = &mut self.pass;
        if !pass.is_open {
            if pass.is_scouting {
                return Ok(Some(Step::NeedsReplay));
            }
            if let Some(staged) = pass.held.pop_front() {
                let part = pass.part.unwrap_or_default();
                return Ok(self.hand_on(staged).map_err(|it| part.name(it))?.map(Step::Rows));
            }
        }
        let next_part = pass.incoming.front().map(|(part, _)| part.index);
        let is_part_over =
            next_part.map_or(pass.is_closed, |next| pass.part.is_some_and(|it| it.index != next));
        if pass.is_open && is_part_over {
            self.settle_finally();
        } else if let Some((part, incoming)) = pass.incoming.pop_front() {
            self.take_in(part, incoming).map_err(|it| part.name(it))?;
        } else if pass.is_closed {
            #[cfg(feature = "train")]
            self.check_labelled(0)?;
            return self.reading.check_whole().map(|()| Some(Step::Ended));
        } else {
            return Ok(Some(Step::NeedsInput));
        }
        Ok(None)
    }

    /// The ascending positions of the rows that were left out, as totals or for want of a label.
    #[cfg(feature = "train")]
    pub fn unlabelled_rows(&self) -> &[u32] {
        &self.pass.left_out.positions
    }

    #[cfg(feature = "train")]
    pub fn left_out_notes(&self) -> Vec<crate::note::Note> {
        self.pass.left_out.notes()
    }

    fn take_in(&mut self, part: Part, incoming: Incoming) -> Result<()> {
        let staged = match incoming {
            Incoming::Staged(staged) => staged,
            Incoming::Raw(batch) => {
                let skipped = self.pass.rows_to_skip.min(batch.rows);
                self.pass.rows_to_skip -= skipped;
                if skipped == batch.rows {
                    return Ok(());
                }
                #[cfg(feature = "train")]
                let batch = match skipped {
                    0 => batch,
                    _ => batch.select(&Vec::from_iter(skipped..batch.rows))?,
                };
                self.reading.bind(&batch)?;
                #[cfg(feature = "train")]
                self.reading.refuse_new_columns(&batch)?;
                Staged::new(&self.reading, batch)?
            }
        };
        if self.pass.part.is_none_or(|current| current.index != part.index) {
            self.remember_conventions();
            self.reading.start_file(part.dialect, self.settled.get(part.index));
            (self.pass.part, self.pass.rows_voted) = (Some(part), 0);
        }
        self.vote(&staged.batch);
        self.hold(staged);
        Ok(())
    }

    /// The first rows of a file decide together, wherever its batches are cut.
    fn vote(&mut self, batch: &Batch) {
        let early = SAMPLE_ROWS.saturating_sub(self.pass.rows_voted).min(batch.rows);
        self.pass.rows_voted += batch.rows;
        self.reading.vote(batch, 0..early, true);
        if early > 0 && self.pass.rows_voted >= SAMPLE_ROWS {
            self.reading.settle();
        }
        self.reading.vote(batch, early..batch.rows, false);
        self.pass.is_open = self.reading.is_open();
    }

    fn hold(&mut self, staged: Staged) {
        let pass = &mut self.pass;
        if pass.is_scouting {
            return;
        }
        pass.held_bytes =
            if pass.is_open { pass.held_bytes + staged.batch.grid.bytes() } else { 0 };
        pass.held.push_back(staged);
        if pass.held_bytes > MOST_HELD_BYTES && self.can_replay {
            pass.held.clear();
            pass.is_scouting = true;
        } else if pass.held_bytes > MOST_HELD_BYTES {
            self.settle_finally();
        }
    }

    fn settle_finally(&mut self) {
        self.reading.settle_finally(self.pass.part.unwrap_or_default().dialect);
        (self.pass.is_open, self.pass.held_bytes) = (false, 0);
    }

    fn remember_conventions(&mut self) {
        if let Some(Part { index, .. }) = self.pass.part {
            let conventions = self.reading.conventions();
            // A file without rows leaves a gap, whose filling is never used.
            self.settled.resize(self.settled.len().max(index + 1), conventions.clone());
            self.settled[index] = conventions;
        }
    }

    fn hand_on(&mut self, staged: Staged) -> Result<Option<TypedRows>> {
        let (batch, draft, pass) = (staged.batch, staged.draft, &mut self.pass);
        #[cfg(feature = "train")]
        if let Some(dropped) = &staged.dropped {
            pass.left_out.add(dropped, pass.rows_done, &self.reading)?;
            pass.rows_done += dropped.count();
        }
        pass.rows_done += batch.rows;
        if batch.rows == 0 {
            #[cfg(feature = "train")]
            self.check_labelled(MOST_LEADING_UNLABELLED)?;
            return Ok(None);
        }
        self.reading.bind(&batch)?;
        let rows = self.reading.apply(batch, draft)?;
        if self.pass.rows_done >= SAMPLE_ROWS {
            self.reading.check_some_key()?;
        }
        Ok(Some(rows))
    }

    #[cfg(feature = "train")]
    fn check_labelled(&self, allowed: usize) -> Result<()> {
        let rows = self.pass.rows_done;
        match rows > allowed && rows == self.pass.left_out.positions.len() {
            true => Err(self.reading.lacks_labels(rows)),
            false => Ok(()),
        }
    }
}

impl Staged {
    #[cfg(feature = "train")]
    fn new(reading: &Reading, mut batch: Batch) -> Result<Self> {
        Ok(Self { dropped: Dropped::take(reading, &mut batch)?, batch, draft: None })
    }

    #[cfg(not(feature = "train"))]
    fn new(_: &Reading, batch: Batch) -> Result<Self> {
        Ok(Self { batch, draft: None })
    }

    /// All the work that any thread can do on a batch of the file that the reading is bound to.
    pub fn drafted(reading: &Reading, batch: Batch) -> Result<Self> {
        let mut staged = Self::new(reading, batch)?;
        staged.draft = Some(reading.draft(&mut staged.batch)?);
        Ok(staged)
    }
}
