//! Finds the features that `pandas_categorical` has the names for.
//!
//! It lists the pandas columns of categories in their order, but does not say which they were. They
//! need not be the categorical features: an ordered one is split as a number, and a column of whole
//! numbers may be declared categorical. So lists are aligned with features by the values that
//! training saw, and a feature gets a list only if every best alignment agrees.

use serde_json::Value;

use super::file::{File, Rule, Values};
use crate::setting::Setting;
use crate::table::{Cell, Column, ColumnType};

/// Bounds the tables of an alignment, which have a cell for each list and each spare feature.
const MAX_CELLS: usize = 1 << 22;

/// Gives the columns their types and names. `splits` has the rules of each.
pub fn assign(
    file: &File,
    splits: &[Vec<&Rule>],
    columns: &mut [Column],
    warnings: &mut Vec<String>,
) {
    let declared = file.parameters.iter().filter(|(key, _)| key == "categorical_feature");
    for index in declared.flat_map(|it| it.1.split(',')).filter_map(|it| it.parse::<usize>().ok()) {
        columns.get_mut(index).into_iter().for_each(|it| it.kind = ColumnType::Category);
    }
    for ((column, feature), rules) in columns.iter_mut().zip(&file.features).zip(splits) {
        let has_sets = rules.iter().any(|rule| matches!(rule, Rule::OneOf(_)));
        column.kind = match feature.values {
            _ if has_sets => ColumnType::Category,
            Values::Codes { .. } => ColumnType::Category,
            Values::Numbers { .. } => ColumnType::Number,
            Values::Unknown => column.kind,
        };
    }
    let lists = &file.pandas_categories;
    let fit =
        |list: usize, at: usize| fit(lists[list].len(), file.features[at].values, columns[at].kind);
    let Some(places) = best_places(lists.len(), columns.len(), fit) else {
        return warnings.push(format!(
            "The file's pandas_categorical does not fit its features, which therefore take codes. Pass the names in {}.",
            Setting::LoadCategories
        ));
    };
    for (list, places) in lists.iter().zip(places) {
        if let [only] = places[..] {
            let column = &mut columns[only];
            (column.kind, column.categories) =
                (ColumnType::Category, list.iter().map(name_of).collect());
            continue;
        }
        for &at in places.iter().filter(|&&at| splits[at].is_empty()) {
            // No tree reads it, so it may as well take names and numbers alike.
            columns[at].is_empty = true;
        }
        if places.iter().any(|&at| !splits[at].is_empty()) {
            let name = |at: usize| &columns[places[at]].name;
            warnings.push(format!(
                "The file does not say whether the categories that begin with \"{}\" are those of \"{}\" or of \"{}\", so both take codes. Pass the names in {}.",
                list.first().map(name_of).unwrap_or_default(),
                name(0),
                name(1),
                Setting::LoadCategories
            ));
        }
    }
}

/// How well a feature suits a list of so many names; `None` if it cannot have been that column.
fn fit(names: usize, values: Values, kind: ColumnType) -> Option<u32> {
    // Being categorical counts for more than having every code.
    const CATEGORICAL: u32 = 3;
    let last = names as f64 - 1.0;
    let evidence = match values {
        Values::Unknown => u32::from(names <= 1),
        Values::Codes { most } if most <= last => u32::from(most == last),
        Values::Numbers { least, most }
            if least >= 0.0 && most <= last && least.fract() == 0.0 && most.fract() == 0.0 =>
        {
            u32::from(most == last)
        }
        _ => return None,
    };
    Some(evidence + if kind == ColumnType::Category { CATEGORICAL } else { 0 })
}

/// For each list, the features that it has in the alignments of the greatest total fit.
fn best_places(
    lists: usize,
    features: usize,
    fit: impl Fn(usize, usize) -> Option<u32>,
) -> Option<Vec<Vec<usize>>> {
    // A list's feature is its own index plus the number of features skipped so far.
    let skips = features.checked_sub(lists)? + 1;
    lists.checked_mul(skips).filter(|&cells| cells <= MAX_CELLS)?;
    let before = best_totals(lists, skips, |list, skipped| fit(list, list + skipped));
    let after = best_totals(lists, skips, |list, skipped| {
        fit(lists - 1 - list, features - 1 - list - skipped)
    });
    let best = before[lists][skips - 1]?;
    let places = |list: usize| {
        let total = |skipped: usize| {
            let rest = after[lists - 1 - list][skips - 1 - skipped]?;
            Some(before[list][skipped]? + fit(list, list + skipped)? + rest)
        };
        (0..skips).filter(|&skipped| total(skipped) == Some(best)).map(|it| list + it).collect()
    };
    Some((0..lists).map(places).collect())
}

/// At `[n][s]`, the best total of the first `n` lists that skips at most `s` features.
fn best_totals(
    lists: usize,
    skips: usize,
    fit: impl Fn(usize, usize) -> Option<u32>,
) -> Vec<Vec<Option<u32>>> {
    let mut totals = vec![vec![Some(0); skips]];
    for list in 0..lists {
        let mut best = None;
        let row = totals[list].iter().enumerate().map(|(skipped, earlier)| {
            best = best.max(earlier.zip(fit(list, skipped)).map(|(sum, fit)| sum + fit));
            best
        });
        totals.push(row.collect());
    }
    totals
}

/// As a cell that holds the value is spelled.
fn name_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => {
            Cell::Number(number.as_f64().unwrap_or_default()).spelling().into()
        }
        _ => value.to_string(),
    }
}
