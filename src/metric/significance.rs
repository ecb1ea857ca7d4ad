//! The approximate median significance of the rows that are predicted highest.

use super::Scored;
use crate::error::Result;
use crate::memory;
use crate::objective::order;

/// Added to the background's weight, as in the Higgs boson challenge.
const REGULARISER: f64 = 10.0;

/// Of the top `share` of the rows. If that is none or all of them, of the best cut.
pub(super) async fn ams(scored: &Scored<'_>, share: f32) -> Result<f64> {
    let (targets, predict) = (scored.targets, scored.predictor());
    let mut ranking = memory::with_capacity(targets.rows)?;
    for rows in scored.row_blocks() {
        ranking.extend(
            predict(rows.clone())?.into_iter().zip(rows).map(|(it, row)| order::entry(it, row)),
        );
        scored.job.tick().await?;
    }
    order::sort_in_slices(scored.job, &mut ranking).await?;
    let top = (share * targets.rows as f32) as usize;
    let seeks_cut = top == 0 || top >= targets.rows;

    let (mut signal, mut background, mut best) = (0.0, 0.0, 0.0f64);
    for pair in ranking.windows(2).take(if seeks_cut { usize::MAX } else { top }) {
        let row = order::row(pair[0]);
        let side = if targets.labels[row] > 0.5 { &mut signal } else { &mut background };
        *side += f64::from(targets.weight(row));
        if seeks_cut && !order::is_tie(&pair[0], &pair[1]) {
            best = best.max(significance(signal, background));
        }
    }
    Ok(if seeks_cut { best } else { significance(signal, background) })
}

fn significance(signal: f64, background: f64) -> f64 {
    let background = background + REGULARISER;
    (2.0 * ((signal + background) * libm::log1p(signal / background) - signal)).max(0.0).sqrt()
}
