//! The time that is left, and the share of the whole call that is done.

use std::cell::Cell;

use crate::fit::Session;

/// The share of a time limit that may go on reading and preparing the rows.
const PREPARING_SHARE: f64 = 0.3;
/// The share that is kept for refitting, ranges and the report.
const FINISHING_SHARE: f64 = 0.2;
/// The same where every member of the mix must be refitted.
const REFITTING_SHARE: f64 = 0.5;
/// The same for saving the model and handing it over.
const HANDOVER_SHARE: f64 = 0.05;
/// A member is taken to be half done when its rounds times `eta` come to this.
const HALF_WAY: f64 = 15.0;

pub(super) struct Pace<'a> {
    pub session: Session<'a>,
    limit_ms: Option<f64>,
    finishing_share: Cell<f64>,
    /// The shares of the call at which the current stage begins and ends.
    stage: Cell<(f64, f64)>,
}

impl<'a> Pace<'a> {
    pub fn new(session: Session<'a>, limit_ms: Option<f64>) -> Self {
        session.begin(None);
        session.job.keep_phase();
        session.report_share(0.0);
        Self {
            session,
            limit_ms,
            finishing_share: Cell::new(FINISHING_SHARE),
            stage: Cell::default(),
        }
    }

    pub fn keep_time_to_refit(&self) {
        self.finishing_share.set(REFITTING_SHARE);
    }

    /// Whether more folds would leave too little time to train them.
    pub fn is_short(&self) -> bool {
        self.has_used(PREPARING_SHARE)
    }

    /// Whether the members that there are must do.
    pub fn is_late(&self) -> bool {
        self.has_used(1.0 - self.finishing_share.get())
    }

    /// Whether even finishing touches must be left out.
    pub fn is_over(&self) -> bool {
        self.has_used(1.0 - 2.0 * HANDOVER_SHARE)
    }

    fn has_used(&self, share: f64) -> bool {
        self.session.caller.wants_stop()
            || self.session.is_past(self.limit_ms.map(|limit| limit * share))
    }

    /// Ends a stage, and begins one that will bring the call to `until`.
    pub fn begin_stage(&self, until: f64) {
        let from = self.stage.get().1;
        self.stage.set((from, until.max(from)));
        self.report(from);
    }

    /// How long a member will run is not known, so its share only nears its stage's end.
    pub fn report_round(&self, distance: f64) {
        let (from, until) = self.stage.get();
        self.report(from + (until - from) * distance / (distance + HALF_WAY));
    }

    fn report(&self, share: f64) {
        let by_time = self
            .limit_ms
            .map(|limit| (self.session.caller.elapsed_ms() / limit).min(1.0 - HANDOVER_SHARE));
        self.session.report_share(by_time.unwrap_or(share));
    }
}
