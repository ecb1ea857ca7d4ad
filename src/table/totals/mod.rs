//! Finds the rows above or among a table's that sum up others, so that they are not learned from.
//!
//! A firm may be called Total, so a name is not enough. The sample shows in which columns such a
//! name goes with a sum. After that each row is judged alone, on any thread.

mod tally;
mod words;

use std::ops::Range;

pub use tally::{Tally, numbers_of};
use words::Heading;
pub use words::{MEAN_WORDS, SUM_WORDS, SURE_LABELS, names_a_total};

use super::sample::Sample;
use super::{Batch, Cell, Header, ReadOptions};

/// A total's name stands in one of this many columns at the left.
const NAME_COLUMNS: usize = 8;
/// This many columns of numbers are evidence enough, from among so many at the left.
const NUMBER_COLUMNS: (usize, usize) = (8, 64);

#[derive(Default)]
pub struct Totals {
    /// The columns that may name a total, each with the headings that were found to do so there.
    headed: Vec<(String, Vec<Heading>)>,
    /// If rows follow the sample: the magnitudes in some columns, for a later total to outweigh.
    magnitudes: Vec<(String, Tally)>,
}

/// A sampled column, read with each decimal mark.
struct Numbers {
    name: String,
    rows: Vec<[Option<f64>; 2]>,
}

impl Totals {
    /// Scoring finds none, since every row gets a prediction.
    pub fn find(sample: &Sample, header: &Header, options: &ReadOptions) -> Self {
        let mut totals = Self::default();
        let has_text = sample.batches.iter().any(|batch| !batch.grid.texts.is_empty());
        if !options.purpose.reads_labels() || !has_text {
            return totals;
        }
        let names = |most| (0..header.columns.min(most)).map(|it| header.name(it).into_owned());
        let (mut numbers, has_more) = (None, sample.is_complete());
        for name in names(NAME_COLUMNS) {
            if !sample.whole_column(&name).any(|cell| matches!(cell, Cell::Text(_))) {
                continue;
            }
            let headings = Vec::from_iter(sample.whole_column(&name).map(heading_of));
            let is_leftmost = totals.headed.is_empty();
            if !(headings.iter().any(Option::is_some) || (is_leftmost && has_more)) {
                continue;
            }
            let numbers = numbers.get_or_insert_with(|| {
                let columns = names(NUMBER_COLUMNS.1).filter_map(|it| Numbers::of(sample, it));
                Vec::from_iter(columns.take(NUMBER_COLUMNS.0))
            });
            if is_leftmost && has_more {
                totals.magnitudes = numbers.iter().map(|it| it.magnitudes(&headings)).collect();
            }
            totals.headed.push((name, proven_headings(&headings, numbers, has_more)));
        }
        totals
    }

    /// Those that [`Self::rows_of`] reads.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.headed.iter().map(|it| &it.0).chain(self.magnitudes.iter().map(|it| &it.0))
    }

    /// Ascending.
    pub fn rows_of(&self, batch: &Batch) -> Vec<usize> {
        let mut rows = Vec::new();
        for (name, proven) in self.headed.iter().filter(|_| !batch.grid.texts.is_empty()) {
            let Some(column) = batch.header.find(name) else { continue };
            let mut heading_in = batch.grid.reader(column, heading_of);
            rows.extend((0..batch.rows).filter(|&row| {
                heading_in(row)
                    .is_some_and(|it| proven.contains(&it) || self.outweighs_sample(batch, row))
            }));
        }
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    fn outweighs_sample(&self, batch: &Batch, row: usize) -> bool {
        let outweighs = |(name, sampled): &(String, Tally)| {
            let readings = numbers_of(batch.grid.cell(row, batch.header.find(name)?));
            // The lesser reading is also the one that the CSV parser may have made already.
            let least = readings.into_iter().flatten().map(f64::abs).reduce(f64::min)?;
            Some(sampled.with_value(least).outweighs())
        };
        let verdicts = Vec::from_iter(self.magnitudes.iter().filter_map(outweighs));
        let count = verdicts.iter().filter(|&&it| it).count();
        count > 0 && count >= verdicts.len().min(2)
    }
}

fn heading_of(cell: Cell) -> Option<Heading> {
    if let Cell::Text(text) = cell { Heading::of(text) } else { None }
}

impl Numbers {
    /// `None` unless its first rows are mostly numbers.
    fn of(sample: &Sample, name: String) -> Option<Self> {
        let cells = || sample.whole_column(&name);
        let first = Vec::from_iter(cells().filter(|it| !it.is_empty()).take(50).map(numbers_of));
        let count = first.iter().filter(|it| **it != [None; 2]).count();
        let rows = (2 * count > first.len()).then(|| cells().map(numbers_of).collect())?;
        Some(Self { name, rows })
    }

    /// Of the rows in `range` that have no heading, by each decimal mark.
    fn tallies(&self, headings: &[Option<Heading>], range: Range<usize>) -> [Tally; 2] {
        let rows = range.filter(|&row| headings[row].is_none());
        [0, 1].map(|mark| Tally::new(0.0, &mut rows.clone().filter_map(|it| self.rows[it][mark])))
    }

    fn magnitudes(&self, headings: &[Option<Heading>]) -> (String, Tally) {
        let rows = self.rows.iter().zip(headings).filter(|it| it.1.is_none());
        let greatest = |readings: &[Option<f64>; 2]| {
            readings.iter().flatten().map(|it| it.abs()).reduce(f64::max)
        };
        (self.name.clone(), Tally::new(0.0, &mut rows.filter_map(|it| greatest(it.0))))
    }
}

/// The headings of one column that nearly always go with a sum or mean of the rows above, of those
/// below, or of all.
fn proven_headings(
    headings: &[Option<Heading>],
    numbers: &[Numbers],
    has_more: bool,
) -> Vec<Heading> {
    let tallies = |range: Range<usize>| {
        Vec::from_iter(numbers.iter().map(|column| column.tallies(headings, range.clone())))
    };
    let of_all = tallies(0..headings.len());
    // By heading: how many rows have it, and how many of those are borne out.
    let mut counts = [(0, 0); Heading::ALL.len()];
    let (mut start, mut above) = (0, Vec::new());
    let mut runs = headings.chunk_by(|a, b| a.is_some() == b.is_some()).peekable();
    while let Some(run) = runs.next() {
        let end = start + run.len();
        if run[0].is_none() {
            (above, start) = (tallies(start..end), end);
            continue;
        }
        let next_end = end + runs.peek().map_or(0, |next| next.len());
        let below = tallies(end..next_end);
        let is_cut = has_more && next_end == headings.len();
        for (row, &heading) in (start..).zip(run.iter().flatten()) {
            let sums_up = |others: &[[Tally; 2]], is_part: bool| {
                sums_up(heading, row, numbers, others, is_part)
            };
            let (all, borne_out) = &mut counts[heading as usize];
            *all += 1;
            *borne_out += usize::from(
                sums_up(&above, false) || sums_up(&below, is_cut) || sums_up(&of_all, has_more),
            );
        }
        start = end;
    }
    let is_proven = |heading: &Heading| {
        let (all, borne_out) = counts[*heading as usize];
        all > 0 && 4 * borne_out >= 3 * all
    };
    Heading::ALL.into_iter().filter(is_proven).collect()
}

/// `others` has a pair for each column of `numbers`. If it `is_part`, more rows go into the total.
fn sums_up(
    heading: Heading,
    row: usize,
    numbers: &[Numbers],
    others: &[[Tally; 2]],
    is_part: bool,
) -> bool {
    let (mut filled, mut sums, mut means) = (0, 0, 0);
    for (column, tallies) in numbers.iter().zip(others) {
        let values = column.rows[row].into_iter().zip(tallies);
        let mut tallies = values.filter_map(|(value, tally)| Some(tally.with_value(value?)));
        filled += usize::from(tallies.clone().count() > 0);
        if tallies.clone().any(|it| it.is_sum() || (is_part && it.outweighs())) {
            sums += 1;
        } else if tallies.any(|it| it.is_mean()) {
            means += 1;
        }
    }
    match heading {
        // One number is often near a mean by chance.
        Heading::Mean => filled > 1 && means == filled,
        _ => sums > 1 || (sums == 1 && 2 * (sums + means) >= filled),
    }
}
