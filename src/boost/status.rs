//! Turns a job's progress into the `Status` that users see.

use serde::Serialize;

use crate::runtime::{Phase, Progress};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub phase: Phase,
    pub round: usize,
    pub rows: f64,
    pub fraction: Option<f64>,
    pub rows_per_second: f64,
    pub elapsed_ms: f64,
    pub remaining_ms: Option<f64>,
    pub memory_bytes: f64,
    pub bytes_paged: f64,
}

/// Measures the speed of each phase from the progress that it is shown.
pub struct Meter {
    began_ms: f64,
    seen_ms: f64,
    seen: Option<Progress>,
    phase_began_ms: f64,
    /// Rows of this phase that an earlier run did.
    rows_before: u64,
    pub memory_bytes: u64,
}

impl Meter {
    pub fn new(now_ms: f64) -> Self {
        Self {
            began_ms: now_ms,
            seen_ms: now_ms,
            seen: None,
            phase_began_ms: now_ms,
            rows_before: 0,
            memory_bytes: 0,
        }
    }

    /// Returns whether the phase is new. It began, as far as can be told, at the last look.
    pub fn observe(&mut self, progress: Progress, now_ms: f64) -> bool {
        let is_new = self.seen.is_none_or(|seen| seen.phase != progress.phase);
        if is_new {
            self.phase_began_ms = self.seen_ms;
            self.rows_before = 0;
        }
        (self.seen, self.seen_ms) = (Some(progress), now_ms);
        is_new
    }

    /// Leaves the rows done so far out of the speed, as when a checkpoint has brought them.
    pub fn measure_from_here(&mut self) {
        self.rows_before = self.seen.map_or(0, |seen| seen.rows_done);
        self.phase_began_ms = self.seen_ms;
    }

    pub fn status(&self) -> Status {
        let Progress { phase, rows_done, rows_total, share_done, round, bytes_paged } =
            self.seen.unwrap_or_default();
        let rows = rows_done.saturating_sub(self.rows_before) as f64;
        let spent_ms = self.seen_ms - self.phase_began_ms;
        let rows_per_ms = if spent_ms > 0.0 { rows / spent_ms } else { 0.0 };
        let rows_left = rows_total.map(|total| total.saturating_sub(rows_done) as f64);
        let elapsed_ms = self.seen_ms - self.began_ms;
        let (fraction, remaining_ms) = match share_done {
            Some(share) => (Some(share), (share > 0.0).then(|| elapsed_ms * (1.0 / share - 1.0))),
            None => (
                rows_total.zip(rows_left).map(|(all, left)| 1.0 - left / all.max(1) as f64),
                rows_left.filter(|_| rows_per_ms > 0.0).map(|left| left / rows_per_ms),
            ),
        };
        Status {
            phase,
            round,
            rows: rows_done as f64,
            fraction,
            rows_per_second: rows_per_ms * 1e3,
            elapsed_ms,
            remaining_ms,
            memory_bytes: self.memory_bytes as f64,
            bytes_paged: bytes_paged as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn progress(phase: Phase, rows_done: u64, rows_total: Option<u64>) -> Progress {
        Progress { phase, rows_done, rows_total, ..Progress::default() }
    }

    #[test]
    fn each_phase_has_its_own_speed() {
        let mut meter = Meter::new(1000.0);
        assert!(meter.observe(progress(Phase::Reading, 100, None), 1500.0));
        assert!(!meter.observe(progress(Phase::Reading, 400, None), 2000.0));
        assert_eq!((meter.status().rows_per_second, meter.status().remaining_ms), (400.0, None));

        assert!(meter.observe(progress(Phase::Binning, 100, Some(400)), 2100.0));
        let status = meter.status();
        assert_eq!((status.rows_per_second, status.remaining_ms), (1000.0, Some(300.0)));
        assert_eq!((status.fraction, status.elapsed_ms), (Some(0.25), 1100.0));
    }

    #[test]
    fn resumed_rounds_do_not_count_as_speed() {
        let mut meter = Meter::new(0.0);
        meter.observe(progress(Phase::Training, 900, Some(1000)), 10.0);
        meter.measure_from_here();
        assert_eq!(meter.status().remaining_ms, None);
        meter.observe(progress(Phase::Training, 950, Some(1000)), 110.0);
        assert_eq!(meter.status().remaining_ms, Some(100.0));
    }
}
