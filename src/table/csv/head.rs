//! The start of a file, and the row where its table starts.

use rustc_hash::FxHashSet;

use super::CsvOptions;

use super::header::is_data;

use super::rows::{Body, Row, usual_width};
use super::split::Split;
use crate::table::text::name_key;

/// How many rows below the first that looks like a table's its header may be found by name.
const NAMED_HEADER_REACH: usize = 10;
/// The most rows of a preamble that is as wide as a table.
pub const PREAMBLE_ROWS: usize = 40;

/// The start of a file, after any lines that the caller said to skip.
pub struct Head<'a> {
    pub text: &'a str,
    pub first_line: u64,
    pub is_whole_file: bool,
    pub options: &'a CsvOptions,
    /// The keys of the columns that the caller or the model names.
    pub known_names: &'a FxHashSet<String>,
}

impl Head<'_> {
    pub fn is_known(&self, name: &str) -> bool {
        !self.known_names.is_empty() && self.known_names.contains(&name_key(name))
    }

    pub fn has_name(&self, row: &Row) -> bool {
        row.filled().any(|(_, cell)| self.is_known(cell))
    }

    /// Whether the caller calls columns `f0`, `f1` and so on, as for a file without a header.
    fn expects_no_header(&self) -> bool {
        let is_position =
            |key: &String| key.strip_prefix('f').is_some_and(|it| it.parse::<u32>().is_ok());
        !self.known_names.is_empty() && self.known_names.iter().all(is_position)
    }

    /// How many rows are titles, and whether the next is a header. There must be a row.
    pub fn find_table(&self, split: &Split) -> (usize, bool) {
        let CsvOptions { header, skip_lines, .. } = *self.options;
        let rows = &split.rows[..];
        let is_data = |index: usize| is_data(&rows[index..], self.expects_no_header());
        let is_header =
            |index| header.unwrap_or_else(|| self.has_name(&rows[index]) || !is_data(index));
        if skip_lines.is_some() {
            return (0, is_header(0));
        }
        let voters = split.voters();
        let (width, _) = usual_width(voters.iter().copied());
        let usual = voters.iter().filter(|row| row.cells.len() == width);
        let full = usual.map(|row| row.extent()).max().unwrap_or(0);
        let is_title = |index: usize| {
            let row = &rows[index];
            let has_peer = || rows[index + 1..].iter().any(|it| it.cells.len() == row.cells.len());
            (row.may_be_comment() && row.text().len() > 1 && row.cells.len() == 1)
                || (row.extent() > width
                    && (row.may_be_comment() || 2 * width < row.extent() || !has_peer()))
                || (row.extent() < full && row.extent() <= (full / 2).max(2))
        };
        let is_prose = |index: usize| {
            let row = &rows[index];
            is_title(index) && (row.may_be_comment() || (row.extent() == 1 && row.has_word(0)))
        };
        let prose = (0..rows.len()).position(|index| !is_prose(index)).unwrap_or(0);
        if header == Some(false) {
            return (prose, false);
        }
        let first = (0..rows.len()).position(|index| !is_title(index)).unwrap_or(0);
        let first = after_preamble(rows, first, width).unwrap_or(first);
        // A known name may also stand in a title, or be a value further down.
        let named = (0..rows.len().min(first + NAMED_HEADER_REACH))
            .filter(|&index| self.has_name(&rows[index]) && (index == 0 || !is_data(index)));
        let named: Vec<usize> = named.collect();
        let is_whole =
            |index: &&usize| !is_title(**index) && rows[**index].cells.len() >= width.min(full);
        let whole = named.iter().filter(is_whole).min_by_key(|&&index| index < first);
        // A title that merely mentions a name does not outrank a header below it.
        let is_lone = |index: &&usize| rows[**index].filled().count() == 1 && full > 2;
        if let Some(&index) = whole.or(named.last().filter(|it| !is_lone(it))) {
            return (index, true);
        }
        // What stands right above data is its header, if a poor one, or else more data.
        let could_head = |index: usize| {
            let row = &rows[index];
            let has_mark = split.start.syntax.delimiter == b' ' && row.cell(0) == "#";
            match row.may_be_comment() {
                true => {
                    row.cells.len() == width + usize::from(has_mark) && !self.expects_no_header()
                }
                false => index >= prose || full <= 2,
            }
        };
        match first {
            _ if !is_data(first) => (first, true),
            1.. if could_head(first - 1) && !is_data(first - 1) => (first - 1, true),
            _ => (prose, is_header(prose)),
        }
    }
}

/// Where a header and its data follow comments, or follow a blank line under a shorter block.
fn after_preamble(rows: &[Row], first: usize, width: usize) -> Option<usize> {
    let starts_table = |&index: &usize| {
        let (row, above) = (&rows[index], &rows[first..index]);
        let is_apart = (row.follows_blank && 2 * above.len() <= rows.len() - first + 2)
            || (above.iter().all(Row::may_be_comment) && !row.may_be_comment());
        if !is_apart || row.cells.len() != width || row.cells == rows[first].cells {
            return false;
        }
        let is_unbroken = rows.get(index + 2).is_none_or(|next| !next.follows_blank)
            && rows.get(index + 1).is_some_and(|next| !next.follows_blank);
        let body = Body::below(&rows[index..]);
        let typed: Vec<usize> = (0..width).filter(|&column| body.is_typed(column)).collect();
        let words = typed.iter().filter(|&&column| row.has_word(column)).count();
        let has_years = words == 0 && !is_data(&rows[index..], true);
        is_unbroken && !typed.is_empty() && (words == typed.len() || has_years)
    };
    let comments = rows[first..].iter().take_while(|row| row.may_be_comment()).count();
    (first + 1..rows.len().min(first + comments + PREAMBLE_ROWS)).find(starts_table)
}
