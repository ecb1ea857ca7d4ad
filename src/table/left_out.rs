//! The rows that training leaves out: those without a label, and totals.

use super::reading::Reading;
use super::{Batch, Origin};
use crate::error::Result;
use crate::note::Note;
use crate::{bail, error, memory};

/// Of one batch, ascending and as they were numbered.
pub struct Dropped {
    rows: Vec<usize>,
    /// Those of them that are totals.
    totals: Vec<usize>,
    origin: Origin,
}

impl Dropped {
    /// Takes them out of a bound batch.
    pub fn take(reading: &Reading, batch: &mut Batch) -> Result<Option<Self>> {
        let totals = reading.totals.rows_of(batch);
        let mut rows = [&reading.unlabelled(batch)[..], &totals].concat();
        if rows.is_empty() {
            return Ok(None);
        }
        rows.sort_unstable();
        rows.dedup();
        let kept = Vec::from_iter((0..batch.rows).filter(|row| rows.binary_search(row).is_err()));
        let whole = std::mem::replace(batch, batch.select(&kept)?);
        Ok(Some(Self { rows, totals, origin: whole.origin }))
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }
}

/// Of a source so far.
#[derive(Default)]
pub struct LeftOut {
    /// Ascending.
    pub positions: Vec<u32>,
    /// Of those without a label and of the totals: how many there are, and where the first is.
    kinds: [(usize, String); 2],
}

impl LeftOut {
    /// `start` is the position of the batch's first row.
    pub fn add(&mut self, dropped: &Dropped, start: usize, reading: &Reading) -> Result<()> {
        let Dropped { rows, totals, origin } = dropped;
        for &row in rows {
            let is_total = totals.binary_search(&row).is_ok();
            if reading.options().strict && is_total {
                bail!(InvalidData, "{} is a total of other rows. Remove it.", origin.place(row));
            } else if reading.options().strict {
                let fault =
                    error!(InvalidData, "the label is missing. Fill it in, or drop the row.");
                return Err(origin.locate(row, &reading.label_name(), fault));
            }
            let (count, first) = &mut self.kinds[usize::from(is_total)];
            if *count == 0 {
                *first = origin.place(row).to_lowercase();
            }
            *count += 1;
            memory::push(&mut self.positions, (start + row) as u32)?;
        }
        Ok(())
    }

    pub fn notes(&self) -> Vec<Note> {
        let facts = [["has no label", "have no label"], ["is a total", "are totals"]];
        let warnings =
            self.kinds.iter().zip(facts).filter_map(|((count, first), [one, many])| match count {
                0 => None,
                1 => Some(format!("1 row {one}, and was left out: {first}.")),
                _ => Some(format!("{count} rows {many}, and were left out. The first is {first}.")),
            });
        warnings.map(Note::new).collect()
    }
}
