//! Partial dependence is the mean prediction of rows that are all given one value in one column.

use crate::error::Result;
use crate::memory;
use crate::table::{Matrix, Values};

/// The same rows with `value` throughout `column`.
pub fn with_column(matrix: &Matrix, column: usize, value: f32) -> Result<Matrix> {
    let values = match &matrix.values {
        Values::Dense(values) => {
            let mut values = memory::copied(values)?;
            values.chunks_exact_mut(matrix.columns).for_each(|row| row[column] = value);
            Values::Dense(values)
        }
        Values::Sparse { starts: old_starts, columns: old_columns, values: old_values } => {
            let mut starts = vec![0];
            let mut columns = memory::with_capacity(old_columns.len() + matrix.rows)?;
            let mut values = memory::with_capacity(old_columns.len() + matrix.rows)?;
            for bounds in old_starts.windows(2) {
                let entries = bounds[0] as usize..bounds[1] as usize;
                let old = || old_columns[entries.clone()].iter().zip(&old_values[entries.clone()]);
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
    Ok(Matrix { values, ..*matrix })
}
