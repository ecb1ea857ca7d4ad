//! Everything about a row that is not a feature.

/// An empty vector means "not given". Labels are finite; weights are finite and not negative.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    pub rows: usize,
    /// Row-major, `labels.len() / rows` to a row.
    pub labels: Vec<f32>,
    /// One to a row. For ranking, a query weighs what its first row does.
    pub weights: Vec<f32>,
    /// Row-major, `base_margins.len() / rows` to a row.
    pub base_margins: Vec<f32>,
    pub label_lower: Vec<f32>,
    pub label_upper: Vec<f32>,
    /// Each row's group, numbered in order of first appearance.
    pub groups: Vec<u32>,
}

impl Targets {
    pub fn label_count(&self) -> usize {
        self.labels.len() / self.rows.max(1)
    }

    pub fn weight(&self, row: usize) -> f32 {
        self.weights.get(row).copied().unwrap_or(1.0)
    }
}
