//! Everything about a row that is not a feature.

use crate::error::Result;
use crate::memory;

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
    /// Each row's key in an ordered split. They are finite.
    pub order: Vec<f64>,
}

impl Targets {
    pub fn label_count(&self) -> usize {
        self.labels.len() / self.rows.max(1)
    }

    pub fn append(&mut self, more: &Self) -> Result<()> {
        self.rows += more.rows;
        memory::extend(&mut self.labels, &more.labels)?;
        memory::extend(&mut self.weights, &more.weights)?;
        memory::extend(&mut self.base_margins, &more.base_margins)?;
        memory::extend(&mut self.label_lower, &more.label_lower)?;
        memory::extend(&mut self.label_upper, &more.label_upper)?;
        memory::extend(&mut self.order, &more.order)?;
        memory::extend(&mut self.groups, &more.groups)
    }

    /// A copy of these rows alone.
    pub fn select(&self, rows: impl ExactSizeIterator<Item = usize> + Clone) -> Result<Self> {
        fn pick<T: Copy>(
            values: &[T],
            all: usize,
            rows: impl ExactSizeIterator<Item = usize>,
        ) -> Result<Vec<T>> {
            let width = values.len() / all.max(1);
            let mut picked = memory::with_capacity(rows.len() * width)?;
            rows.for_each(|row| picked.extend_from_slice(&values[row * width..][..width]));
            Ok(picked)
        }
        Ok(Self {
            rows: rows.len(),
            labels: pick(&self.labels, self.rows, rows.clone())?,
            weights: pick(&self.weights, self.rows, rows.clone())?,
            base_margins: pick(&self.base_margins, self.rows, rows.clone())?,
            label_lower: pick(&self.label_lower, self.rows, rows.clone())?,
            label_upper: pick(&self.label_upper, self.rows, rows.clone())?,
            groups: pick(&self.groups, self.rows, rows.clone())?,
            order: pick(&self.order, self.rows, rows)?,
        })
    }

    pub fn weight(&self, row: usize) -> f32 {
        self.weights.get(row).copied().unwrap_or(1.0)
    }
}
