//! Feature values as the learner and the predictor see them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Targets;
use crate::error::Result;
use crate::memory;

/// Consecutive encoded rows: at least one, and a few MiB at most.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    pub features: Matrix,
    pub targets: Targets,
}

/// Rows of f32 values. NaN is missing, and a category is its code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Values {
    /// Row-major.
    Dense(Vec<f32>),
    /// Compressed rows: row `r` owns the entries `starts[r]..starts[r + 1]`, whose columns ascend
    /// and whose values are never NaN. An absent entry is missing.
    Sparse { starts: Vec<u32>, columns: Vec<u32>, values: Vec<f32> },
}

impl Rows {
    /// Those of some of the rows, if the source has any.
    pub fn base_margins(&self, rows: Range<usize>) -> Option<&[f32]> {
        let width = self.targets.base_margins.len() / self.features.rows;
        (width > 0).then(|| &self.targets.base_margins[rows.start * width..rows.end * width])
    }
}

impl Default for Matrix {
    fn default() -> Self {
        Self::dense(0, 0, Vec::new())
    }
}

impl Matrix {
    pub fn dense(rows: usize, columns: usize, values: Vec<f32>) -> Self {
        debug_assert_eq!(values.len(), rows * columns);
        Self { rows, columns, values: Values::Dense(values) }
    }

    /// Changes a value. An absent entry of sparse rows stays absent.
    pub fn set(&mut self, row: usize, column: usize, value: f32) {
        match &mut self.values {
            Values::Dense(values) => values[row * self.columns + column] = value,
            Values::Sparse { starts, columns, values } => {
                let start = starts[row] as usize;
                if let Ok(entry) =
                    columns[start..starts[row + 1] as usize].binary_search(&(column as u32))
                {
                    values[start + entry] = value;
                }
            }
        }
    }

    /// The same rows with `value` throughout `column`.
    pub fn with_column(&self, column: usize, value: f32) -> Result<Self> {
        let values = match &self.values {
            Values::Dense(values) => {
                let mut values = memory::copied(values)?;
                values.chunks_exact_mut(self.columns).for_each(|row| row[column] = value);
                Values::Dense(values)
            }
            Values::Sparse { starts: old_starts, columns: old_columns, values: old_values } => {
                let mut starts = vec![0];
                let mut columns = memory::with_capacity(old_columns.len() + self.rows)?;
                let mut values = memory::with_capacity(old_columns.len() + self.rows)?;
                for bounds in old_starts.windows(2) {
                    let entries = bounds[0] as usize..bounds[1] as usize;
                    let old =
                        || old_columns[entries.clone()].iter().zip(&old_values[entries.clone()]);
                    let column = column as u32;
                    let row = (old().filter(|entry| *entry.0 < column))
                        .chain((!value.is_nan()).then_some((&column, &value)))
                        .chain(old().filter(|entry| *entry.0 > column));
                    for (&column, &value) in row {
                        columns.push(column);
                        values.push(value);
                    }
                    starts.push(values.len() as u32);
                }
                Values::Sparse { starts, columns, values }
            }
        };
        Ok(Self { values, ..*self })
    }

    pub fn get(&self, row: usize, column: usize) -> f32 {
        match &self.values {
            Values::Dense(values) => values[row * self.columns + column],
            Values::Sparse { starts, columns, values } => {
                let start = starts[row] as usize;
                columns[start..starts[row + 1] as usize]
                    .binary_search(&(column as u32))
                    .map_or(f32::NAN, |entry| values[start + entry])
            }
        }
    }
}
