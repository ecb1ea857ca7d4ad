//! How a scored file is written: as its source is, so that it opens wherever that did.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, WriteOptions};
use crate::table::csv::{CsvStyle, CsvWriter, FileLayout};
use crate::table::text::{read_number, trim};
use crate::table::{Batch, Cell};

/// What is settled by the time that the header is written.
pub struct Format {
    pub style: CsvStyle,
    has_byte_order_mark: bool,
    /// The names of the source's columns that are copied.
    pub kept: Vec<String>,
    /// What the header has for each of those.
    headings: Vec<String>,
    pub added: Vec<String>,
}

impl Format {
    /// `first` holds the first rows, and `layout` is that of a source that is a CSV file.
    pub fn new<'a>(
        options: &WriteOptions,
        layout: Option<FileLayout>,
        first: impl Iterator<Item = &'a Block> + Clone,
        added: Vec<String>,
    ) -> Self {
        let batches = first.filter_map(|block| block.cells.as_ref());
        let looks = layout.as_ref().map(|it| it.appearance.clone()).unwrap_or_default();
        let kept = options.keep.clone().unwrap_or_else(|| {
            let of_file = looks.headings.iter().map(|(name, _)| name.clone());
            let mut seen = FxHashSet::default();
            let all = of_file.chain(batches.clone().flat_map(names_of));
            all.filter(|name| seen.insert(name.clone())).collect()
        });
        let written: FxHashMap<_, _> = looks.headings.iter().map(|(a, b)| (a, b)).collect();
        let heading = |name| written.get(name).copied().unwrap_or(name).clone();
        let decimal = options.decimal.or(looks.decimal).unwrap_or_else(|| match &layout {
            Some(layout) => shown_decimal(batches, layout.delimiter),
            None => '.',
        });
        let delimiter = options.delimiter.or(layout.as_ref().map(|it| it.delimiter));
        // Excel reads UTF-8 only after a mark.
        let is_marked =
            looks.has_byte_order_mark || layout.is_some_and(|it| it.encoding != "utf-8");
        Self {
            style: CsvStyle {
                delimiter: delimiter.unwrap_or(if decimal == ',' { ';' } else { ',' }),
                decimal,
                line_end: if looks.has_carriage_returns { "\r\n" } else { "\n" },
                guards_formulas: options.guard_formulas,
            },
            has_byte_order_mark: options.byte_order_mark.unwrap_or(is_marked),
            headings: kept.iter().map(heading).collect(),
            added: apart_from(&kept, added),
            kept,
        }
    }

    pub fn header(&self) -> CsvWriter {
        let mut out = CsvWriter::new(self.style);
        out.text.extend(self.has_byte_order_mark.then_some('\u{feff}'));
        self.headings.iter().chain(&self.added).for_each(|name| out.cell(Cell::Text(name)));
        out.end_row();
        out
    }
}

pub fn names_of(batch: &Batch) -> impl Iterator<Item = String> {
    (0..batch.header.columns).map(|column| batch.header.name(column).into())
}

/// The mark of most cells that can have only one. Without any, semicolons go with a comma.
fn shown_decimal<'a>(batches: impl Iterator<Item = &'a Batch>, delimiter: char) -> char {
    let mut lead_of_comma = 0;
    for Batch { grid, .. } in batches {
        for cell in (0..grid.columns).flat_map(|column| grid.column(column)) {
            let Cell::Text(text) = cell else { continue };
            let readings = read_number(trim(text));
            lead_of_comma += i64::from(readings.european.is_some());
            lead_of_comma -= i64::from(readings.american.is_some());
        }
    }
    if lead_of_comma > 0 || (lead_of_comma == 0 && delimiter == ';') { ',' } else { '.' }
}

/// A file that was scored before gets `prediction_2`, and its other new columns the same ending.
fn apart_from(taken: &[String], names: Vec<String>) -> Vec<String> {
    let taken: FxHashSet<&String> = taken.iter().collect();
    let (mut renamed, mut number) = (names.clone(), 1);
    while renamed.iter().any(|name| taken.contains(name)) {
        number += 1;
        renamed = names.iter().map(|name| format!("{name}_{number}")).collect();
    }
    renamed
}
