//! Finds the unit of a column such as `40.5 kg`, `38 kg`, `900 g`.

use rustc_hash::FxHashMap;

use super::survey::Survey;
use crate::table::text::{conversion, is_sure_unit, may_be_unit, split_measure, trim};
use crate::table::{Cell, ColumnType};

/// The unit, and a survey of the amounts, if they make a column of numbers. `survey` is of `cells`.
pub fn find<'a>(
    survey: &Survey<'a>,
    cells: impl Iterator<Item = Cell<'a>>,
) -> Option<(String, Survey<'a>)> {
    let mut counts = FxHashMap::<&str, usize>::default();
    for (word, count) in &survey.words {
        if let Some((_, unit)) = split_measure(word) {
            *counts.entry(unit).or_default() += count;
        }
    }
    let (&own, _) = counts.iter().max_by_key(|&(unit, count)| (count, std::cmp::Reverse(unit)))?;
    let is_alike = |unit: &str| conversion(unit, own).is_some();
    let alike: usize = counts.iter().filter(|it| is_alike(it.0)).map(|it| it.1).sum();
    // As categories, amounts in a unit that cannot be converted would at least not be lost.
    let is_one_quantity = 100 * alike >= 99 * counts.values().sum::<usize>();
    let is_borne_out = is_sure_unit(own) || alike >= 19 * survey.count(ColumnType::Number);
    if !(may_be_unit(own) && is_one_quantity && is_borne_out) {
        return None;
    }
    let amount = |cell| match cell {
        Cell::Text(text) => split_measure(trim(text))
            .filter(|it| is_alike(it.1))
            .map_or(cell, |it| Cell::Text(it.0)),
        _ => cell,
    };
    let amounts = Survey::of(cells.map(amount));
    (amounts.kind() == Some(ColumnType::Number)).then(|| (own.into(), amounts))
}
