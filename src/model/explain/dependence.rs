//! Partial dependence is the mean prediction of rows that are all given one value in one column.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::error::Result;
use crate::table::{Column, ColumnType, Matrix, Values};
use crate::{error, memory};

/// At most `count` of a column's `sorted` values: frequent categories, or else quantiles.
/// Missing values come last.
pub fn choose_grid(column: &Column, sorted: &[f32], count: usize) -> Result<Vec<f32>> {
    let values = &sorted[..sorted.partition_point(|value| !value.is_nan())];
    if values.is_empty() {
        let name = &column.name;
        let fault = error!(InvalidData, "The table has no value of \"{name}\". Pass a grid.");
        return Err(fault.in_column(name));
    }
    let runs = || values.chunk_by(|a, b| a == b);
    if runs().count() <= count {
        return Ok(runs().map(|run| run[0]).collect());
    }
    if column.kind == ColumnType::Category {
        let rank = |(index, run): (usize, &[f32])| (run.len(), Reverse(index));
        let mut ranks: BinaryHeap<_> = runs().enumerate().map(rank).collect();
        let lowest = (0..count).filter_map(|_| ranks.pop()).last();
        let frequent = runs().enumerate().filter(|&run| Some(rank(run)) >= lowest);
        return Ok(frequent.map(|(_, run)| run[0]).collect());
    }
    let middle = |at: usize| ((at as f64 + 0.5) / count as f64 * values.len() as f64) as usize;
    let mut grid: Vec<f32> = (0..count).map(|at| values[middle(at)]).collect();
    grid.dedup();
    Ok(grid)
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_has_all_values_or_quantiles_or_the_frequent_categories() {
        let grid = |kind, count| {
            let values = [1.0, 2.0, 3.0, 3.0, 4.0, 4.0, 5.0, 5.0, 5.0, f32::NAN];
            choose_grid(&Column { kind, ..Column::default() }, &values, count).unwrap()
        };
        assert_eq!(grid(ColumnType::Number, 5), [1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_eq!(grid(ColumnType::Number, 3), [2.0, 4.0, 5.0]);
        assert_eq!(grid(ColumnType::Category, 2), [3.0, 5.0]);
    }
}
