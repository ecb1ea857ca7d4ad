//! Cox's proportional hazards. A label above 0 is the time of an event; any other is minus the
//! time at which the row was last seen without one.

use std::ops::Range;

use async_trait::async_trait;

use super::{Objective, order};
use crate::error::Result;
use crate::memory;
use crate::runtime::random::Key;
use crate::table::Targets;
use crate::tree::GradientPair;

pub(super) struct Cox {
    by_time: Vec<u64>,
}

/// A row's hazard, and the total of all rows that last at least as long (Breslow's risk set).
#[derive(Clone, Copy, Default)]
pub struct Risk {
    pub own: f64,
    pub total: f64,
}

/// The risk of each entry of `by_time`, relative to the largest hazard so that none overflows.
pub fn risks(by_time: &[u64], margins: &[f32]) -> Result<Vec<Risk>> {
    let largest = f64::from(margins.iter().copied().fold(f32::NEG_INFINITY, f32::max));
    let mut risks = memory::filled(Risk::default(), by_time.len())?;
    let (mut end, mut total) = (by_time.len(), 0.0);
    for tied in by_time.chunk_by(order::is_tie).rev() {
        let tied_risks = &mut risks[end - tied.len()..end];
        for (risk, &entry) in tied_risks.iter_mut().zip(tied) {
            let relative = f64::from(margins[order::row(entry)]) - largest;
            risk.own = libm::exp(relative.max(LOWEST_LOG_HAZARD));
            total += risk.own;
        }
        tied_risks.iter_mut().for_each(|risk| risk.total = total);
        end -= tied.len();
    }
    Ok(risks)
}

/// Keeps the square of a hazard a normal f64.
const LOWEST_LOG_HAZARD: f64 = -300.0;

impl Cox {
    pub fn new(targets: &Targets) -> Result<Self> {
        Ok(Self { by_time: order::ascending(targets.labels.iter().map(|label| label.abs()))? })
    }
}

#[async_trait]
impl Objective for Cox {
    /// Every row is in the risk set of others, so there is one block.
    fn blocks(&self, targets: &Targets) -> Vec<Range<usize>> {
        std::iter::once(0..targets.rows).collect()
    }

    async fn gradients(
        &self,
        _rows: Range<usize>,
        targets: &Targets,
        margins: &[f32],
        _key: Key,
        out: &mut [&mut [GradientPair]],
    ) -> Result<()> {
        // Sums over the events so far of 1 / total and of its square.
        let (mut inverse, mut inverse_square) = (0.0, 0.0);
        for (&entry, risk) in self.by_time.iter().zip(risks(&self.by_time, margins)?) {
            let row = order::row(entry);
            let is_event = targets.labels[row] > 0.0;
            if is_event {
                inverse += 1.0 / risk.total;
                inverse_square += 1.0 / (risk.total * risk.total);
            }
            let (expected, weight) = (risk.own * inverse, f64::from(targets.weight(row)));
            let hessian = (expected - risk.own * risk.own * inverse_square).max(0.0);
            out[0][row] = GradientPair {
                gradient: ((expected - f64::from(is_event)) * weight) as f32,
                hessian: (hessian * weight) as f32,
            };
        }
        Ok(())
    }
}
