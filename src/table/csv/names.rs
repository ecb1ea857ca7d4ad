//! A name for each column, from one header row or two.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::Row;

/// Whether `upper` names groups of columns, each once for all its columns or again for each.
pub fn has_groups(upper: &Row, lower: &Row) -> bool {
    let continues = |column: usize| {
        upper.cell(column) == upper.cell(column - 1) || upper.cell(column).is_empty()
    };
    lower.filled().any(|(column, _)| column > 0 && continues(column))
}

pub fn has_repeats(row: &Row) -> bool {
    let mut seen = FxHashSet::default();
    !row.filled().all(|(_, cell)| seen.insert(cell))
}

/// `price` over `min` and `max` gives `price_min` and `price_max`. A name that is enough by itself
/// stays as it is, and so does one that the caller uses.
pub fn join_levels(upper: &Row, lower: &Row, is_known: impl Fn(&str) -> bool) -> Vec<String> {
    let mut group = "";
    let levels: Vec<(&str, &str)> = (0..upper.cells.len().max(lower.cells.len()))
        .map(|column| {
            if !upper.cell(column).is_empty() || lower.cell(column).is_empty() {
                group = upper.cell(column);
            }
            (group, lower.cell(column))
        })
        .collect();
    let groups = count_uses(levels.iter().map(|level| level.0));
    let members = count_uses(levels.iter().map(|level| level.1));
    let are_enough = !has_repeats(lower) && !has_repeats(upper);
    let name = |&(group, member): &(&str, &str)| {
        let (is_alone, is_unique) = (groups[group] == 1, members[member] == 1);
        match () {
            _ if member.is_empty() || (is_alone && is_known(group)) => group.into(),
            _ if group.is_empty() || (is_unique && (are_enough || is_known(member))) => {
                member.into()
            }
            _ if is_alone => group.into(),
            _ => format!("{group}_{member}"),
        }
    };
    levels.iter().map(name).collect()
}

fn count_uses<'a>(names: impl Iterator<Item = &'a str>) -> FxHashMap<&'a str, usize> {
    let mut uses = FxHashMap::default();
    names.for_each(|name| *uses.entry(name).or_default() += 1);
    uses
}

/// A blank name becomes `column_3`, counting from 1, and a second `age` becomes `age_2`.
pub fn unique_names(cells: &[String]) -> Vec<String> {
    let written: FxHashSet<&String> = cells.iter().collect();
    let mut uses = FxHashMap::<Box<str>, u32>::default();
    let name_column = |(column, cell): (usize, &String)| {
        let base = if cell.is_empty() { format!("column_{}", column + 1) } else { cell.clone() };
        loop {
            let count = uses.entry(base.as_str().into()).or_insert(0);
            *count += 1;
            let name = if *count == 1 { base.clone() } else { format!("{base}_{count}") };
            if name == *cell {
                return name;
            }
            if !written.contains(&name) && (*count == 1 || !uses.contains_key(name.as_str())) {
                uses.entry(name.as_str().into()).or_insert(1);
                return name;
            }
        }
    };
    cells.iter().enumerate().map(name_column).collect()
}
