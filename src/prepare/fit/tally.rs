//! Sums of the label by key and part, from which the statistics without any one part follow.

use rustc_hash::FxHashMap;

use super::{Blocks, Channels, OUTSIDE, PARTS};
use crate::error::Result;
use crate::memory;
use crate::prepare::Step;
use crate::prepare::statistics::{Statistics, key_of};
use crate::runtime::Job;
use crate::table::TypedRows;

/// A mean counts as if this many rows of the overall mean were among its own.
const SMOOTHING: f64 = 8.0;

pub(super) struct Tally<'a> {
    columns: &'a [usize],
    /// Of a record: the weight, and then the weighted sum of each channel.
    width: usize,
    /// By key and part, where its record starts. Most keys of a large column are in one part only.
    places: FxHashMap<(u32, u8), usize>,
    sums: Vec<f64>,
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
        let (places, sums, sorted) = Default::default();
        Some(Tally { columns, width: 1 + channels.count, places, sums, sorted })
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
        let record = |sums: &[f64]| {
            let means = (1..self.width)
                .map(|at| (sums[at] + SMOOTHING * total[at] / all) / (sums[0] + SMOOTHING));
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
