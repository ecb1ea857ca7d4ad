//! How a file is laid out: what the parser of every chunk goes by.

use std::sync::Arc;

use super::cursor::Cursor;
use super::head::Head;
use super::header::{has_row_names, is_second_header};
use super::mends::{Mend, Mends};
use super::names::{has_groups, has_repeats, join_levels, unique_names};
use super::rows::{Body, Row, usual_width};
use super::split::Split;
use super::syntax::Syntax;
use crate::error;
use crate::error::Result;
use crate::setting::Setting;
use crate::table::{Form, Header, Hint, quote};

/// Below the names, as a logger writes units and then statistics.
const MOST_SECOND_HEADERS: usize = 8;

#[derive(Debug)]
pub struct Layout {
    pub syntax: Syntax,
    pub header: Arc<Header>,
    pub has_header: bool,
    /// How many lines come before the table.
    pub skipped_lines: u64,
    /// The header's rows as the file spells them, unless a row of data could look the same.
    pub header_texts: Vec<String>,
    /// Empty cells that a row may have beyond the columns, from delimiters at the end of lines.
    pub spare_cells: usize,
    /// By column: whether the first rows have more numbers and dates than words.
    pub is_typed: Vec<bool>,
    /// See [`super::Appearance`].
    pub headings: Arc<[(String, String)]>,
    pub has_carriage_returns: bool,
    /// The names that stand for blank or repeated ones.
    renamed: Vec<String>,
}

/// What the rows above the data say.
#[derive(Default)]
struct Heading {
    /// They end where the data starts.
    rows: std::ops::Range<usize>,
    names: Vec<String>,
    has_index: bool,
}

impl Layout {
    /// Also returns where the data starts.
    pub fn sniff<'a>(head: &Head<'a>, mends: &mut Mends) -> Result<(Self, Cursor<'a>)> {
        let split = Split::of(head);
        let (rows, syntax) = (&split.rows[..], split.start.syntax);
        let (first, has_header) =
            if rows.is_empty() { (0, false) } else { head.find_table(&split) };
        let heading = match has_header {
            true => Heading::read(head, rows, first, mends),
            false => Heading { rows: first..first, ..Heading::default() },
        };
        let (titles, table) = rows.split_at(heading.rows.start);
        let (header_rows, data) = table.split_at(heading.rows.len());
        titles.iter().for_each(|row| mends.add(Mend::Title, row.line()));
        let line = table.first().map_or(split.start.line, Row::line);
        if syntax.delimiter == b' ' && head.options.delimiter.is_none() {
            mends.add(Mend::Spaces, line);
        }
        if !has_header && head.options.header.is_none() && !rows.is_empty() {
            mends.add(Mend::NoHeader, line);
        }

        let (usual, _) = usual_width(data);
        let first_width = data.first().map_or(0, |row| row.cells.len());
        let width = if has_header { heading.names.len() } else { first_width.max(usual) };
        // Columns at the right edge with neither a name nor a value are stray delimiters.
        let named = heading.names.iter().rposition(|name| !name.is_empty()).map_or(0, |it| it + 1);
        let extent = data.iter().map(Row::extent).fold(named, usize::max);
        let written = &heading.names[..heading.names.len().min(extent)];
        let names =
            if has_header { Some(unique_names(written)) } else { head.options.names.clone() };
        let columns = names.as_ref().map_or(width, Vec::len);
        if !has_header && !data.is_empty() && data.iter().all(|row| row.cells.len() < columns) {
            return Err(too_many_names(line, width, columns));
        }
        let pairs = names.iter().flatten().zip(written).skip(heading.has_index.into());
        let renamed = pairs.filter(|(name, cell)| name != cell).map(|(name, _)| quote(name));
        let renamed = renamed.take(10).collect();
        let headings = names.iter().flatten().cloned().zip(written.iter().cloned()).collect();
        let mut header = Header::new(Form::Columns, columns, names)?;
        if heading.has_index {
            header.hints = (0..columns).map(|it| (it == 0).then_some(Hint::Index)).collect();
        }

        let body = Body(data.iter().filter(|row| row.cells.len() == usual).take(100).collect());
        let has_words = |row: &&Row| columns > 1 && row.filled().any(|it| row.has_word(it.0));
        let layout = Self {
            syntax,
            header: Arc::new(header),
            has_header,
            skipped_lines: line - 1,
            header_texts: header_rows.iter().filter(has_words).map(|it| it.text().into()).collect(),
            spare_cells: width.max(usual).saturating_sub(columns),
            is_typed: (0..columns).map(|column| body.is_typed(column)).collect(),
            headings,
            has_carriage_returns: table
                .first()
                .is_some_and(|row| row.start.text[..row.end.at].ends_with("\r\n")),
            renamed,
        };
        // Empty rows at the start of the data belong to it.
        let start = rows[..heading.rows.end].last().filter(|_| has_header).map(|row| row.end);
        let start = start.or(data.first().filter(|_| first > 0).map(|row| row.start));
        Ok((layout, start.unwrap_or(split.start)))
    }

    pub fn warning(&self) -> Option<String> {
        let names = self.renamed.join(", ");
        (!names.is_empty())
            .then(|| format!("Columns with a blank or repeated name were given one: {names}."))
    }
}

impl Heading {
    /// `rows[first]` is known to be part of it.
    fn read(head: &Head, rows: &[Row], first: usize, mends: &mut Mends) -> Self {
        let row = &rows[first];
        let mut names: Vec<String> = row.cells.iter().map(|cell| cell.to_string()).collect();
        // As in `# x y z`.
        if row.start.syntax.delimiter == b' ' && names[0] == "#" {
            names.drain(..usize::from(names.len() > usual_width(&rows[first + 1..]).0));
        }
        let mut heading = Self { rows: first..first + 1, names, has_index: false };
        let body = Body::below(&rows[first..]);
        if heading.names.len() == row.cells.len() && has_row_names(row, &body) {
            heading.names.insert(0, String::new());
            mends.add(Mend::RowNames, row.line());
        } else {
            heading.read_levels(head, rows, mends);
        }
        heading.has_index |= heading.names.len() > 1 && heading.names[0].is_empty();
        heading
    }

    fn read_levels(&mut self, head: &Head, rows: &[Row], mends: &mut Mends) {
        let first = self.rows.start;
        let (row, is_known) = (&rows[first], |name: &str| head.is_known(name));
        let above = rows[..first].last().filter(|above| {
            let is_level = above.cells.len() == row.cells.len() && above.filled().count() > 1;
            is_level && !row.follows_blank && has_repeats(row) && has_groups(above, row)
        });
        if let Some(above) = above {
            (self.rows.start, self.names) = (first - 1, join_levels(above, row, is_known));
            mends.add(Mend::HeaderLevel, row.line());
        }
        for next in first + 1..rows.len().min(first + 1 + MOST_SECOND_HEADERS) {
            let lower = &rows[next];
            let is_rule = lower.text().starts_with("---");
            let is_lone = lower.extent() == 1 && lower.has_word(0) && !is_rule;
            let is_first = self.rows.len() == 1;
            // Some statistics offices go on with notes, each named in the column of years.
            let goes_on = !is_first && lower.has_word(0) && Body::below(&rows[next..]).is_typed(0);
            if is_lone && (2..=3).contains(&self.rows.len()) && lower.cells.len() == row.cells.len()
            {
                // Under several levels, pandas gives the name of the index a row of its own.
                self.names[0] = lower.cell(0).into();
                mends.add(Mend::HeaderLevel, lower.line());
            } else if !goes_on && (is_lone || !is_second_header(&rows[next..])) {
                return;
            } else if is_first && has_groups(row, lower) {
                self.names = join_levels(row, lower, is_known);
                mends.add(Mend::HeaderLevel, lower.line());
            } else {
                mends.add(Mend::SecondHeader, lower.line());
            }
            self.rows.end = next + 1;
        }
    }
}

fn too_many_names(line: u64, cells: usize, names: usize) -> error::Error {
    let (header, delimiter) = (Setting::Header, Setting::Delimiter);
    error!(
        InvalidData,
        "Line {line} has {cells} cells, but {header} has {names} names. Give one name for each \
         column, or set {delimiter}."
    )
    .at_line(line)
}
