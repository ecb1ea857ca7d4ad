//! Sums of the label by key and part, from which the statistics without any one part follow.

use rustc_hash::FxHashMap;

use super::{Blocks, Channels, OUTSIDE, PARTS};
use crate::error::Result;
use crate::memory;
use crate::prepare::Step;
use crate::prepare::statistics::{Statistics, key_of};
use crate::runtime::Job;
use crate::table::TypedRows;

/// A mean counts as if so many rows of the overall mean were among its own, within these limits.
const SMOOTHING: (f64, f64) = (1.0, 50.0);

pub(super) struct Tally<'a> {
    columns: &'a [usize],
    /// Of a record: the weight, and then the weighted sum of each channel.
    width: usize,
    /// By key and part, where its record starts. Most keys of a large column are in one part only.
    places: FxHashMap<(u32, u8), usize>,
    sums: Vec<f64>,
    /// By part, the weighted sum of all channels' squares.
    squares: [f64; PARTS],
    /// The entries of `places`, ascending, once all rows are in.
    sorted: Vec<((u32, u8), usize)>,
}

/// One for each step of statistics, in their order.
pub(super) async fn tally_all<'a>(
    job: &Job,
    steps: &'a [Step],
    rows: &dyn Blocks,
    channels: &Channels,
    parts: &[u8],
) -> Result<Vec<Tally<'a>>> {
    let tally = |step: &'a Step| {
        let Step::Statistics { columns, .. } = step else { return None };
        let (places, sums, squares, sorted) = Default::default();
        Some(Tally { columns, width: 1 + channels.count, places, sums, squares, sorted })
    };
    let mut tallies: Vec<Tally> = steps.iter().filter_map(tally).collect();
    for index in (0..rows.count()).filter(|_| steps.iter().any(|step| tally(step).is_some())) {
        let (first, block) = rows.block(index).await?;
        let block = &*block;
        job.for_each(tallies.iter_mut(), |tally| tally.add((first, block), channels, parts))
            .await?;
    }
    job.for_each(tallies.iter_mut(), |tally| {
        tally.sorted = std::mem::take(&mut tally.places).into_iter().collect();
        tally.sorted.sort_unstable();
        Ok(())
    })
    .await?;
    Ok(tallies)
}

impl Tally<'_> {
    fn add(
        &mut self,
        (first, block): (usize, &TypedRows),
        channels: &Channels,
        parts: &[u8],
    ) -> Result<()> {
        for row in 0..block.features.rows {
            let (part, weight) = (parts[first + row], channels.weight(first + row));
            let Some(key) = key_of(&block.features, row, self.columns)
                .filter(|_| part != OUTSIDE && weight > 0.0)
            else {
                continue;
            };
            let at = *self.places.entry((key, part)).or_insert(self.sums.len());
            if at == self.sums.len() {
                memory::reserve(&mut self.sums, self.width)?;
                self.sums.resize(at + self.width, 0.0);
            }
            self.sums[at] += weight;
            for (sum, &value) in self.sums[at + 1..].iter_mut().zip(channels.of(first + row)) {
                *sum += weight * f64::from(value);
                self.squares[usize::from(part)] += weight * f64::from(value) * f64::from(value);
            }
        }
        Ok(())
    }

    /// `part` may be [`PARTS`], to leave out none.
    pub fn without(&self, part: usize) -> Statistics {
        debug_assert!(part <= PARTS);
        let sum = |entries: &[((u32, u8), usize)], sums: &mut [f64]| {
            sums.fill(0.0);
            for (_, at) in entries.iter().filter(|((_, own), _)| usize::from(*own) != part) {
                sums.iter_mut().zip(&self.sums[*at..]).for_each(|(sum, more)| *sum += more);
            }
        };
        let (mut total, mut sums) = (vec![0.0; self.width], vec![0.0; self.width]);
        sum(&self.sorted, &mut total);
        let all = total[0].max(f64::MIN_POSITIVE);
        let mut variation = Variation::default();
        for entries in self.sorted.chunk_by(|a, b| a.0.0 == b.0.0) {
            sum(entries, &mut sums);
            variation.add(&sums);
        }
        let squares = (0..PARTS).filter(|&it| it != part).map(|it| self.squares[it]).sum();
        let smoothing = variation.smoothing(&total, squares);
        sums.fill(0.0);
        let record = |sums: &[f64]| {
            let means = (1..self.width)
                .map(|at| (sums[at] + smoothing * total[at] / all) / (sums[0] + smoothing));
            [sums[0] / all].into_iter().chain(means).map(|value| value as f32).collect::<Vec<_>>()
        };
        let mut statistics = Statistics { unseen: record(&sums), ..Statistics::default() };
        for entries in self.sorted.chunk_by(|a, b| a.0.0 == b.0.0) {
            sum(entries, &mut sums);
            if sums[0] > 0.0 {
                statistics.keys.push(entries[0].0.0);
                statistics.records.extend(record(&sums));
            }
        }
        statistics
    }
}

/// An analysis of variance by key.
#[derive(Default)]
struct Variation {
    keys: f64,
    squared_weights: f64,
    /// What the keys' means account for of the sum of squares.
    explained: f64,
}

impl Variation {
    fn add(&mut self, record: &[f64]) {
        if record[0] > 0.0 {
            self.keys += 1.0;
            self.squared_weights += record[0] * record[0];
            self.explained += explained(record);
        }
    }

    /// The variance within a key over that between keys, which makes a smoothed mean the best guess.
    fn smoothing(&self, total: &[f64], squares: f64) -> f64 {
        let within = (squares - self.explained) / (total[0] - self.keys);
        let beyond_chance = self.explained - explained(total) - (self.keys - 1.0) * within;
        let between = beyond_chance / (total[0] - self.squared_weights / total[0]);
        if between > 0.0 && within.is_finite() {
            (within / between).clamp(SMOOTHING.0, SMOOTHING.1)
        } else {
            SMOOTHING.1
        }
    }
}

fn explained(record: &[f64]) -> f64 {
    record[1..].iter().map(|sum| sum * sum).sum::<f64>() / record[0]
}
