//! Partial dependence is the mean prediction of rows that are all given one value in one column.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::error::Result;
use crate::table::{Column, ColumnType, UNKNOWN};
use crate::{bail, error};

/// At most `count` of a column's `sorted` values: frequent categories, or else quantiles.
/// Missing values come last.
pub fn choose_grid(column: &Column, sorted: &[f64], count: usize) -> Result<Vec<f64>> {
    if column.kind == ColumnType::Text {
        bail!(InvalidOption, "\"{}\" holds free text. Pass a grid of texts to try.", column.name);
    }
    if column.hashes().is_some() && column.categories.is_empty() {
        bail!(InvalidOption, "The model has no names for \"{}\". Pass a grid.", column.name);
    }
    let values = &sorted[..sorted.partition_point(|value| !value.is_nan())];
    let is_unknown = |&code: &f64| code <= UNKNOWN && !column.categories.is_empty();
    let values = &values[values.partition_point(is_unknown)..];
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
        let rank = |(index, run): (usize, &[f64])| (run.len(), Reverse(index));
        let mut ranks: BinaryHeap<_> = runs().enumerate().map(rank).collect();
        let lowest = (0..count).filter_map(|_| ranks.pop()).last();
        let frequent = runs().enumerate().filter(|&run| Some(rank(run)) >= lowest);
        return Ok(frequent.map(|(_, run)| run[0]).collect());
    }
    let middle = |at: usize| ((at as f64 + 0.5) / count as f64 * values.len() as f64) as usize;
    let mut grid: Vec<f64> = (0..count).map(|at| values[middle(at)]).collect();
    grid.dedup();
    Ok(grid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_has_all_values_or_quantiles_or_the_frequent_categories() {
        let grid = |kind, count| {
            let values = [1.0, 2.0, 3.0, 3.0, 4.0, 4.0, 5.0, 5.0, 5.0, f64::NAN];
            choose_grid(&Column { kind, ..Column::default() }, &values, count).unwrap()
        };
        assert_eq!(grid(ColumnType::Number, 5), [1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_eq!(grid(ColumnType::Number, 3), [2.0, 4.0, 5.0]);
        assert_eq!(grid(ColumnType::Category, 2), [3.0, 5.0]);
    }
}
