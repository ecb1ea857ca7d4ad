//! Notices percent signs and currencies, which reading a number rescales or drops.

use super::{Field, Role};
use crate::table::text::{trim, unit_name};
use crate::table::{Batch, Cell, ColumnType, quote};

/// By field.
#[derive(Default)]
pub struct UnitWatch(Vec<Units>);

#[derive(Default)]
struct Units {
    signs: Vec<&'static str>,
    /// Whether a number has no sign. 0 does not count: it is the same in any unit.
    has_bare: bool,
}

impl UnitWatch {
    pub fn watch(&mut self, fields: &[Field], batch: &Batch) {
        if batch.sparse.is_some() || batch.grid.tags.is_empty() {
            return;
        }
        self.0.resize_with(fields.len(), Units::default);
        for (field, units) in fields.iter().zip(&mut self.0) {
            let is_read = field.reader.kind == Some(ColumnType::Number)
                && !matches!(field.role, Role::Unused | Role::Order);
            let Some((grid, column)) = field.cells(batch).filter(|_| is_read) else { continue };
            let has_no_text = grid.texts.is_empty() || grid.has_only_numbers(column);
            for row in 0..grid.rows {
                if units.has_bare && has_no_text {
                    break;
                } else if units.has_bare && grid.number(row, column).is_some() {
                    continue;
                }
                let cell = grid.cell(row, column);
                let sign = if let Cell::Text(text) = cell { unit_name(trim(text)) } else { None };
                let is_value = || field.reader.read(cell).is_ok_and(|value| value.abs() > 0.0);
                match sign {
                    Some(sign) if !units.signs.contains(&sign) && is_value() => {
                        units.signs.push(sign)
                    }
                    None if !units.has_bare => units.has_bare = is_value(),
                    _ => {}
                }
            }
        }
    }

    pub fn has_percentages(&self, field: usize) -> bool {
        self.0.get(field).is_some_and(|units| units.signs.contains(&"%"))
    }

    pub fn warnings(&self, fields: &[Field]) -> Vec<String> {
        let warning = |(field, Units { signs, has_bare }): (&Field, &Units)| {
            let mixture = match signs[..] {
                [first, second, ..] => format!("{first} with {second}, and nothing is converted"),
                ["%"] if *has_bare => {
                    "percentages with plain numbers: 5% is 0.05, but 5 is 5".into()
                }
                _ => return None,
            };
            Some(format!("Column {} mixes {mixture}. Write it in one unit.", quote(&field.name)))
        };
        fields.iter().zip(&self.0).filter_map(warning).collect()
    }
}
