//! How some rows differ from those that a model was trained on.

use crate::prepare::HeldRows;
use crate::table::{Column, ColumnType, Finding, Reading, Schema, UNKNOWN, quote};

/// By feature: how many values are missing, and how many lie beyond all that training saw.
#[derive(Default)]
pub struct Check(Vec<(usize, usize)>);

impl Check {
    pub fn add(&mut self, schema: &Schema, rows: &HeldRows) {
        self.0.resize(schema.columns.len(), (0, 0));
        for (feature, (column, (gaps, outside))) in
            schema.columns.iter().zip(&mut self.0).enumerate()
        {
            let is_category = column.kind == ColumnType::Category;
            let is_ordered =
                matches!(column.kind, ColumnType::Number | ColumnType::Date | ColumnType::Time);
            let seen = column.profile.filter(|_| is_ordered && !column.is_empty);
            for value in (0..rows.prepared.features.rows).map(|row| rows.value(row, feature)) {
                *gaps += usize::from(value.is_nan() || (is_category && value == UNKNOWN));
                let value = (value as f32).clamp(f32::MIN, f32::MAX);
                *outside += usize::from(seen.is_some_and(|it| value < it.least || value > it.most));
            }
        }
    }

    /// One for each feature about which there is anything to say.
    pub fn findings(&self, schema: &Schema, reading: &Reading) -> Vec<Finding> {
        let complete = |((mut finding, column), &(gaps, outside)): ((Finding, &Column), _)| {
            let is_whole = column.profile.is_some_and(|profile| profile.missing == 0.0);
            let explained = finding.unknown + finding.unreadable + finding.absent;
            finding.new_gaps = if is_whole { usize::saturating_sub(gaps, explained) } else { 0 };
            finding.out_of_range = outside;
            let is_partly_absent = finding.message.is_empty();
            for (count, what) in [
                (if is_partly_absent { finding.absent } else { 0 }, "is absent"),
                (finding.new_gaps, "is empty, as it never was in training,"),
                (outside, "lies outside the range of training"),
            ] {
                if count > 0 {
                    let rows = if count == 1 { "row" } else { "rows" };
                    finding.message +=
                        &format!(" {} {what} in {count} {rows}.", quote(&column.name));
                }
            }
            finding.message = finding.message.trim_start().into();
            finding
        };
        let findings = reading.findings().zip(&schema.columns).zip(&self.0).map(complete);
        findings.filter(|finding| !finding.message.is_empty()).collect()
    }
}
