//! Notices a column whose numbers are in several units, which reading them drops or rescales.

use rustc_hash::FxHashMap;

use crate::table::column::ColumnReader;
use crate::table::text::trim;
use crate::table::text::unit_of;
use crate::table::{Cell, Grid, quote};

#[derive(Default)]
pub struct UnitWatch {
    /// By the column's name.
    columns: FxHashMap<String, Units>,
}

#[derive(Default)]
struct Units {
    signs: Vec<char>,
    /// Whether a number has no sign. 0 does not count: it is the same in any unit.
    has_bare: bool,
}

impl UnitWatch {
    pub fn watch(&mut self, name: &str, reader: &ColumnReader, (grid, column): (&Grid, usize)) {
        let units = self.columns.entry(name.into()).or_default();
        for row in 0..grid.rows {
            if units.has_bare && grid.texts.is_empty() {
                return;
            } else if units.has_bare && grid.number(row, column).is_some() {
                continue;
            }
            let cell = grid.cell(row, column);
            let sign = if let Cell::Text(text) = cell { unit_of(trim(text)) } else { None };
            match sign {
                Some(sign) if !units.signs.contains(&sign) => units.signs.push(sign),
                None if !units.has_bare => {
                    units.has_bare = reader.read(cell).is_ok_and(|value| value.abs() > 0.0);
                }
                _ => {}
            }
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let warning = |(name, Units { signs, has_bare }): (&String, &Units)| {
            let mixture = match signs[..] {
                [first, second, ..] => format!("{first} with {second}, and nothing is converted"),
                ['%'] if *has_bare => {
                    "percentages with plain numbers: 5% is 0.05, but 5 is 5".into()
                }
                _ => return None,
            };
            Some(format!("Column {} mixes {mixture}. Write it in one unit.", quote(name)))
        };
        let mut warnings: Vec<String> = self.columns.iter().filter_map(warning).collect();
        warnings.sort();
        warnings
    }
}
