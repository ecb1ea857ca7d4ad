//! The rows at either end of a file, held whole so that each can be compared with its neighbours.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::Cursor;
use crate::error::Result;
use crate::table::column::kind_of;
use crate::table::{Cell, ColumnType};

/// A row that is not blank.
pub struct Row<'a> {
    pub start: Cursor<'a>,
    pub end: Cursor<'a>,
    /// Trimmed.
    pub cells: Vec<Cow<'a, str>>,
    pub follows_blank: bool,
    kinds: OnceCell<Vec<Option<ColumnType>>>,
}

impl<'a> Row<'a> {
    /// Up to `most` rows. Unless the text `is_whole`, one that may go on beyond it is left out.
    pub fn read_all(mut cursor: Cursor<'a>, most: usize, is_whole: bool) -> Vec<Self> {
        let (mut rows, mut follows_blank) = (Vec::new(), false);
        while rows.len() < most && !cursor.rest().is_empty() {
            let start = cursor;
            if !is_whole && rows.len() > 1 && start.syntax.row_end(start.rest(), 0, false).is_none()
            {
                break;
            }
            // Whoever parses the row will report its fault.
            let cells = read_cells(&mut cursor).unwrap_or_else(|_| {
                cursor = start;
                cursor.skip_line();
                vec![start.text[start.at..cursor.at].into()]
            });
            let row = Self { start, end: cursor, cells, follows_blank, kinds: OnceCell::new() };
            follows_blank = row.extent() == 0;
            rows.extend((!follows_blank).then_some(row));
        }
        rows
    }

    pub fn line(&self) -> u64 {
        self.start.line
    }

    /// As the file spells it.
    pub fn text(&self) -> &'a str {
        bare(&self.start.text[self.start.at..self.end.at])
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// The cells that are not empty, each with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.cells.iter().map(|cell| &**cell).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    /// How many cells there are up to the last that is not empty.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn kind(&self, column: usize) -> Option<ColumnType> {
        let kinds = self.kinds.get_or_init(|| self.cells.iter().map(|it| kind(it)).collect());
        kinds.get(column).copied().flatten()
    }

    pub fn has_word(&self, column: usize) -> bool {
        self.kind(column) == Some(ColumnType::Category)
    }

    /// Whether the cell is a number, a date or a truth value.
    pub fn has_value(&self, column: usize) -> bool {
        self.kind(column).is_some_and(|kind| kind != ColumnType::Category)
    }

    /// It may also be a header, or a row that starts with `#1`.
    pub fn may_be_comment(&self) -> bool {
        self.text().starts_with('#')
    }
}

/// A row's text without its line end, or the byte-order mark of a file that was joined on.
#[inline]
pub fn bare(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text).trim_ascii()
}

/// A code such as `007` is no word.
pub fn kind(cell: &str) -> Option<ColumnType> {
    let is_code = !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit());
    if is_code { Some(ColumnType::Number) } else { kind_of(Cell::Text(cell)).map(|it| it.0) }
}

fn read_cells<'a>(cursor: &mut Cursor<'a>) -> Result<Vec<Cow<'a, str>>> {
    let mut cells = Vec::new();
    cursor.start_row();
    loop {
        cells.push(match cursor.cell()? {
            Cow::Borrowed(cell) => cell.trim().into(),
            Cow::Owned(cell) => cell.trim().to_owned().into(),
        });
        if !cursor.next_cell() {
            return Ok(cells);
        }
    }
}

/// The commonest number of cells, the larger of equals, and how many rows have it.
pub fn usual_width<'r, 'a: 'r>(rows: impl IntoIterator<Item = &'r Row<'a>>) -> (usize, usize) {
    let mut counts = FxHashMap::<usize, usize>::default();
    for row in rows {
        *counts.entry(row.cells.len()).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).unwrap_or_default()
}

/// Rows taken as data, to judge another row by.
pub struct Body<'r, 'a>(pub Vec<&'r Row<'a>>);

impl<'r, 'a> Body<'r, 'a> {
    /// The rows after the first, but for its copies.
    pub fn below(rows: &'r [Row<'a>]) -> Self {
        const MOST_ROWS: usize = 100;
        let others = rows[1..].iter().filter(|row| row.text() != rows[0].text());
        Self(others.take(MOST_ROWS).collect())
    }

    /// The cells of a column that are not empty.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &'r str> + Clone {
        self.0.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    pub fn count(&self, test: impl Fn(&Row) -> bool) -> usize {
        self.0.iter().filter(|row| test(row)).count()
    }

    /// Whether a column has more values than words.
    pub fn is_typed(&self, column: usize) -> bool {
        self.count(|row| row.has_value(column)) > self.count(|row| row.has_word(column))
    }

    pub fn holds(&self, column: usize, cell: &str) -> bool {
        self.cells(column).any(|other| other == cell)
    }

    /// Whether a column draws on so few texts that one more row would likely repeat one.
    pub fn repeats(&self, column: usize) -> bool {
        let distinct = self.cells(column).collect::<FxHashSet<_>>().len();
        distinct > 0 && 2 * distinct <= self.cells(column).count()
    }
}
