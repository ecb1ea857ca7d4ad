//! What a job tells its host about itself.

use serde::Serialize;

/// The part of a call that is running, as users see it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    #[default]
    Reading,
    Binning,
    Training,
    Predicting,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub phase: Phase,
    /// Rows handled in this phase; in training, rows times finished rounds.
    pub rows_done: u64,
    /// Where `rows_done` will end, if that is known.
    pub rows_total: Option<u64>,
    /// How much of the whole call is done, where rows cannot tell.
    pub share_done: Option<f64>,
    /// Rounds that the model has so far.
    pub round: usize,
    /// Bytes read from and written to page stores.
    pub bytes_paged: u64,
}

/// The part of the algorithm that is running, as the benchmark sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    Ingest,
    Sketch,
    Bin,
    Gradients,
    Histograms,
    SplitSearch,
    Partition,
    Predict,
    Metrics,
    Storage,
    #[default]
    Other,
}

impl Stage {
    /// Indexed by `stage as usize`.
    pub const NAMES: [&str; 11] = [
        "ingest",
        "sketch",
        "bin",
        "gradients",
        "histograms",
        "splitSearch",
        "partition",
        "predict",
        "metrics",
        "storage",
        "other",
    ];
}

/// Wall time in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StageTimes {
    pub by_stage: [f64; Stage::NAMES.len()],
    /// The part of the total that was spent in sections which threads can share.
    pub parallel: f64,
}
