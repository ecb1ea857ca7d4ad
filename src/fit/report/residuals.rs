//! How far labels lie from predictions, overall and by the size of the prediction.

use serde::Serialize;

use crate::error::Result;
use crate::memory;
use crate::objective::order;
use crate::runtime::Job;
use crate::table::Targets;

const MOST_BINS: usize = 10;
/// The mean of fewer rows is mostly noise, and tells too much about each.
const LEAST_BIN_ROWS: usize = 10;
const LEVELS: [f64; 9] = [0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99];
const BARS: usize = 20;

/// Rows with similar predictions.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Bin {
    rows: usize,
    predicted: f64,
    observed: f64,
}

/// A residual is the label less the prediction.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Residuals {
    mean: f64,
    quantiles: Vec<Quantile>,
    /// From the first quantile to the last.
    histogram: Vec<Bar>,
}

#[derive(Clone, Debug, Serialize)]
struct Quantile {
    level: f64,
    value: f64,
}

#[derive(Clone, Debug, Serialize)]
struct Bar {
    from: f64,
    to: f64,
    share: f64,
}

impl Residuals {
    pub async fn new(job: &Job, predictions: &[f32], targets: &Targets) -> Result<Self> {
        let mut residuals = memory::copied(&targets.labels)?;
        residuals.iter_mut().zip(predictions).for_each(|(label, prediction)| *label -= prediction);
        let ranked = descending(job, &residuals).await?;
        let ascending = ranked.iter().rev().map(|&entry| order::row(entry));
        let weighted =
            ascending.map(|row| (f64::from(residuals[row]), f64::from(targets.weight(row))));
        let total: f64 = weighted.clone().map(|(_, weight)| weight).sum();
        let (mut quantiles, mut passed, mut sum) = (Vec::new(), 0.0, 0.0);
        for (value, weight) in weighted.clone() {
            (passed, sum) = (passed + weight, sum + value * weight);
            let reached =
                LEVELS[quantiles.len()..].iter().take_while(|&level| level * total <= passed);
            quantiles.extend(reached.map(|&level| Quantile { level, value }));
        }
        let (least, most) = (quantiles[0].value, quantiles[quantiles.len() - 1].value);
        let bars = if least < most { BARS } else { 1 };
        let edge = |bar: usize| least + (most - least) * bar as f64 / bars as f64;
        let mut histogram: Vec<Bar> =
            (0..bars).map(|bar| Bar { from: edge(bar), to: edge(bar + 1), share: 0.0 }).collect();
        for (value, weight) in weighted.filter(|(value, _)| (least..=most).contains(value)) {
            let bar = ((value - least) / (most - least) * bars as f64) as usize;
            histogram[bar.min(bars - 1)].share += weight / total;
        }
        Ok(Self { mean: sum / total, quantiles, histogram })
    }
}

/// Bins of about equally many rows, by rising prediction. Equal predictions share a bin.
pub(super) async fn bins(
    job: &Job,
    predictions: &[f32],
    observed: impl Fn(usize) -> f32,
    targets: &Targets,
) -> Result<Vec<Bin>> {
    let mut ranked = descending(job, predictions).await?;
    ranked.retain(|&entry| targets.weight(order::row(entry)) > 0.0);
    let size = ranked.len().div_ceil(MOST_BINS).max(LEAST_BIN_ROWS);
    let (mut bins, mut rest) = (Vec::new(), &ranked[..]);
    while !rest.is_empty() {
        let last = rest[size.min(rest.len()) - 1];
        let end = rest.partition_point(|entry| *entry <= last || order::is_tie(entry, &last));
        let members;
        (members, rest) = rest.split_at(if rest.len() - end < size / 2 { rest.len() } else { end });
        let (mut total, mut bin) =
            (0.0, Bin { rows: members.len(), predicted: 0.0, observed: 0.0 });
        for row in members.iter().map(|&entry| order::row(entry)) {
            let weight = f64::from(targets.weight(row));
            total += weight;
            bin.predicted += weight * f64::from(predictions[row]);
            bin.observed += weight * f64::from(observed(row));
        }
        bins.push(Bin { predicted: bin.predicted / total, observed: bin.observed / total, ..bin });
        job.tick().await?;
    }
    bins.reverse();
    Ok(bins)
}

/// As [`order::descending`], with pauses.
pub(super) async fn descending(job: &Job, values: &[f32]) -> Result<Vec<u64>> {
    let mut entries = memory::with_capacity(values.len())?;
    entries.extend(values.iter().enumerate().map(|(row, &value)| order::entry(value, row)));
    order::sort_in_slices(job, &mut entries).await?;
    Ok(entries)
}
