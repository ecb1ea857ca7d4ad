//! Metrics of times to an event.

use super::Scored;
use super::scored::Mean;
use crate::error::Result;
use crate::memory;
use crate::objective::aft::Aft;
use crate::objective::{cox, order};

/// The negative partial log-likelihood, averaged over events. XGBoost's ignores weights.
pub(super) async fn cox(scored: &Scored<'_>) -> Result<f64> {
    let labels = &scored.targets.labels;
    let mut by_time = memory::with_capacity(labels.len())?;
    by_time.extend(labels.iter().enumerate().map(|(row, label)| order::entry(-label.abs(), row)));
    order::sort_in_slices(scored.job, &mut by_time).await?;
    let risks = cox::risks(&by_time, scored.margins)?;
    let mut mean = Mean::default();
    for block in scored.row_blocks() {
        for index in block.filter(|&index| labels[order::row(by_time[index])] > 0.0) {
            mean.add(libm::log(risks[index].total / risks[index].own), 1.0);
        }
        scored.job.tick().await?;
    }
    Ok(mean.value())
}

pub(super) async fn aft(scored: &Scored<'_>, aft: &Aft) -> Result<f64> {
    let Scored { targets, margins, .. } = *scored;
    let loss =
        |row: usize| aft.loss(margins[row], targets.label_lower[row], targets.label_upper[row]);
    scored.row_mean(|row, _| loss(row)).await
}

pub(super) async fn interval_accuracy(scored: &Scored<'_>) -> Result<f64> {
    let targets = scored.targets;
    let bounds = |row: usize| targets.label_lower[row]..=targets.label_upper[row];
    scored.row_mean(|row, time| bounds(row).contains(&time[0]).into()).await
}
