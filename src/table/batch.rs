//! Consecutive rows of a table or file, with what an error needs in order to place a cell.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Grid;
use super::limits::MAX_COLUMNS;
use crate::error::{Error, Result};
use crate::{bail, error};

#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub header: Arc<Header>,
    pub rows: usize,
    /// For sparse rows, one column that holds the entries.
    pub grid: Grid,
    pub sparse: Option<SparseIndex>,
    pub given: RowValues,
    pub origin: Origin,
}

/// Row `r` owns the entries `starts[r]..starts[r + 1]`, whose `columns` are not yet checked.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseIndex {
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
}

/// Targets that came as arrays beside the table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowValues {
    pub label: Option<Grid>,
    pub weight: Option<Grid>,
    pub group: Option<Grid>,
    pub base_margin: Option<Grid>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// Stretches of the caller's tables, in order.
    Tables(Vec<Stretch>),
    /// The line that each row starts on.
    Lines(Vec<u64>),
}

/// From `start` on, rows come from the caller's `batch`, beginning with its row `first_row`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub start: usize,
    /// `None` where one table is the whole source.
    pub batch: Option<u64>,
    pub first_row: u64,
}

impl Origin {
    /// "Line 12", "Row 11" or "Batch 2, row 3". Lines count from 1, and the others from 0.
    pub fn place(&self, row: usize) -> String {
        match self {
            Self::Lines(lines) => format!("Line {}", lines[row]),
            Self::Tables(stretches) => {
                let stretch = stretches.iter().rfind(|stretch| stretch.start <= row);
                let row = stretch.map_or(0, |it| it.first_row + (row - it.start) as u64);
                match stretch.and_then(|stretch| stretch.batch) {
                    Some(batch) => format!("Batch {batch}, row {row}"),
                    None => format!("Row {row}"),
                }
            }
        }
    }

    /// "The file", "The table" or "Batch 2".
    #[cold]
    pub fn table(&self) -> String {
        match self {
            Self::Lines(_) => "The file".into(),
            Self::Tables(stretches) => match stretches.first().and_then(|first| first.batch) {
                Some(batch) => format!("Batch {batch}"),
                None => "The table".into(),
            },
        }
    }

    /// Puts the place of a cell in front of what is wrong with it.
    #[cold]
    pub fn locate(&self, row: usize, column: &str, fault: Error) -> Error {
        Error::new(
            fault.code,
            format_args!("{}, column {}: {fault}", self.place(row), quote(column)),
        )
    }
}

/// The kind of table that a batch came from. Mirrors `Batch.form` in js/input/batch.ts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Row objects. The header has the keys so far.
    Records,
    /// Row objects. The header has every key that will be read.
    AllRecords,
    Columns,
    Matrix,
}

#[derive(Debug, PartialEq)]
pub struct Header {
    pub form: Form,
    pub columns: usize,
    /// `None` where columns are known by position.
    names: Option<Vec<String>>,
    positions: FxHashMap<Box<str>, u32>,
    /// By column, or empty.
    pub hints: Vec<Option<Hint>>,
}

/// What a file's own schema or layout says of a column. Mirrors `Hint` in js/input/batch.ts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Hint {
    /// Its values were declared as categories.
    Category,
    /// It names the rows, as pandas' index and R's row names do.
    Index,
}

impl Header {
    pub fn new(form: Form, columns: usize, names: Option<Vec<String>>) -> Result<Self> {
        if columns > MAX_COLUMNS {
            bail!(LimitExceeded, "The table has {columns} columns; the limit is {MAX_COLUMNS}.");
        }
        let mut positions = FxHashMap::default();
        for (position, name) in names.iter().flatten().enumerate() {
            if positions.insert(name.as_str().into(), position as u32).is_some() {
                bail!(InvalidData, "Two columns are named {}. Rename one.", quote(name));
            }
        }
        Ok(Self { form, columns, names, positions, hints: Vec::new() })
    }

    pub fn is_named(&self) -> bool {
        self.names.is_some()
    }

    pub fn is_records(&self) -> bool {
        matches!(self.form, Form::Records | Form::AllRecords)
    }

    pub fn name(&self, column: usize) -> Cow<'_, str> {
        self.names.as_ref().map_or_else(|| format!("f{column}").into(), |it| (&it[column]).into())
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        if self.is_named() {
            return self.positions.get(name).map(|&position| position as usize);
        }
        let position = name.strip_prefix('f')?.parse().ok()?;
        (position < self.columns && self.name(position) == name).then_some(position)
    }

    /// The error for a column that `table` lacks. `role` completes "which is …".
    #[cold]
    pub fn lacks(&self, table: &str, name: &str, role: &str) -> Error {
        error!(
            InvalidData,
            "{table} has no column {}, which is {role}. {}",
            quote(name),
            self.hint(name)
        )
    }

    /// The column that `name` probably misspells.
    pub fn nearest(&self, name: &str) -> Option<&String> {
        self.names.iter().flatten().find(|other| is_near(name, other))
    }

    fn hint(&self, name: &str) -> String {
        const LISTED: usize = 12;
        let Some(names) = &self.names else {
            let last = self.columns.saturating_sub(1);
            return format!(
                "Its columns have no names, so they are f0 to f{last}. Name them with the names \
                 option of matrix() or the header option of csv()."
            );
        };
        if let Some(near) = self.nearest(name) {
            return format!("Did you mean {}?", quote(near));
        }
        let listed: Vec<String> = names.iter().take(LISTED).map(|name| quote(name)).collect();
        let rest = if names.len() > LISTED { " and more" } else { "" };
        format!("It has [{}]{rest}.", listed.join(", "))
    }
}

/// Whether two names differ only in case and punctuation, and in one short stretch.
fn is_near(name: &str, other: &str) -> bool {
    let fold = |text: &str| -> Vec<u8> {
        let kept = text.bytes().filter(|byte| !b" _-.".contains(byte));
        kept.map(|byte| byte.to_ascii_lowercase()).collect()
    };
    let (a, b) = (fold(name), fold(other));
    let prefix = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let tails = a[prefix..].iter().rev().zip(b[prefix..].iter().rev());
    let shared = prefix + tails.take_while(|(a, b)| a == b).count();
    a == b || (shared >= 3 && a.len().max(b.len()) - shared <= 2)
}

/// The user's text in a message: quoted, and cut if it is long.
pub fn quote(text: &str) -> String {
    const SHOWN: usize = 60;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
