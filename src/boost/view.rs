//! Some of a data set's rows, as objectives and metrics see them.

use std::borrow::Cow;
use std::sync::Arc;

use super::classes::numbered_labels;
use crate::error::Result;
use crate::objective::ObjectiveSpec;
use crate::pages::Dataset;
use crate::table::{Class, Targets};
use crate::{bail, memory};

/// Classes are numbered, and rows of weight 0 are left out. Features are never copied.
pub(super) struct View {
    data: Arc<Dataset>,
    /// Ascending, or `None` for all.
    rows: Option<Vec<u32>>,
    /// `None` where the data set's own serve.
    targets: Option<Targets>,
}

impl View {
    pub fn new(
        data: &Arc<Dataset>,
        rows: Option<Vec<u32>>,
        classes: &[Class],
        objective: &ObjectiveSpec,
    ) -> Result<Self> {
        let all = data.targets();
        let mut rows =
            rows.or_else(|| all.weights.contains(&0.0).then(|| (0..all.rows as u32).collect()));
        if let Some(rows) = &mut rows {
            rows.retain(|&row| all.weight(row as usize) > 0.0);
            if rows.is_empty() {
                bail!(InvalidData, "No row with a weight above 0 is left to train on or to score.");
            }
        }
        let mut view = Self { data: Arc::clone(data), rows, targets: None };
        let labels = numbered_labels(data, classes, objective)?;
        if labels.is_some() || view.rows.is_some() {
            view.targets = Some(Targets {
                rows: view.rows.as_ref().map_or(all.rows, Vec::len),
                labels: view.gather(labels.as_ref().unwrap_or(&all.labels))?.into_owned(),
                weights: view.gather(&all.weights)?.into_owned(),
                base_margins: Vec::new(),
                label_lower: view.gather(&all.label_lower)?.into_owned(),
                label_upper: view.gather(&all.label_upper)?.into_owned(),
                groups: view.gather(&all.groups)?.into_owned(),
                order: Vec::new(),
            });
        }
        Ok(view)
    }

    pub fn targets(&self) -> &Targets {
        self.targets.as_ref().unwrap_or(self.data.targets())
    }

    /// Ascending, or `None` for all of the data set's.
    pub fn rows(&self) -> Option<&[u32]> {
        self.rows.as_deref()
    }

    /// This view's part of row-major values for all the data set's rows.
    #[inline(never)]
    pub fn gather<'a, T: Copy>(&self, values: &'a [T]) -> Result<Cow<'a, [T]>> {
        let Some(rows) = &self.rows else { return Ok(Cow::Borrowed(values)) };
        let width = values.len() / self.data.rows();
        let mut gathered = memory::with_capacity(rows.len() * width)?;
        if width == 1 {
            gathered.extend(rows.iter().map(|&row| values[row as usize]));
        } else {
            rows.iter().for_each(|&row| {
                gathered.extend_from_slice(&values[row as usize * width..][..width])
            });
        }
        Ok(Cow::Owned(gathered))
    }

    /// Moves a value for each of this view's rows to its place among all, with `blank` between.
    #[inline(never)]
    pub fn spread<T: Copy>(&self, values: &mut Vec<T>, blank: T) -> Result<()> {
        let Some(rows) = &self.rows else { return Ok(()) };
        memory::reserve(values, self.data.rows() - rows.len())?;
        values.resize(self.data.rows(), blank);
        for (at, &row) in rows.iter().enumerate().rev() {
            values[row as usize] = std::mem::replace(&mut values[at], blank);
        }
        Ok(())
    }
}
