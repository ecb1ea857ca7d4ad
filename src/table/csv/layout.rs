//! How a file is laid out, from its first rows: the delimiter, where the table starts, its header.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, Syntax};
use crate::error::Result;
use crate::table::column::kind_of;
use crate::table::{Cell, ColumnType, CsvOptions, Form, Header, quote};

/// Of two that fit equally well the later wins, since a comma may also be a decimal mark.
const DELIMITERS: [u8; 4] = [b',', b'|', b';', b'\t'];
const SNIFFED_ROWS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct CsvLayout {
    pub syntax: Syntax,
    pub header: Arc<Header>,
    /// The header as the file spells it, if it has one of several columns.
    pub header_text: Option<Vec<u8>>,
    /// Empty cells that a row may have beyond the columns, from delimiters at the end of lines.
    pub spare_cells: usize,
    pub warnings: Vec<String>,
}

/// A row that is not blank.
struct Row<'a> {
    start: Cursor<'a>,
    end: Cursor<'a>,
    cells: Vec<String>,
}

impl Row<'_> {
    /// How many cells there are up to the last that is not empty.
    fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// The start of a file, after any lines that the caller said to skip.
pub struct Head<'a> {
    pub text: &'a str,
    pub first_line: u64,
    pub is_whole_file: bool,
    pub options: &'a CsvOptions,
    /// Columns that the caller or the model names. A row that has one of them is the header.
    pub known_names: &'a FxHashSet<String>,
}

impl<'a> Head<'a> {
    /// The layout, and where the first row of data starts.
    pub fn sniff(&self) -> Result<(CsvLayout, Cursor<'a>)> {
        let (start, rows) = self.choose_syntax();
        let (titles, has_header) = self.find_table(&rows);
        let mut warnings = Vec::new();
        if let Some(title) = rows[..titles].last() {
            let line = title.start.line;
            warnings.push(format!("The text down to line {line} was skipped as a title."));
        }
        let (first, body) = (rows.get(titles), &rows[rows.len().min(titles + 1)..]);
        let width = first.map_or(0, |row| row.cells.len());
        // Columns at the right edge with neither a name nor a value are stray delimiters.
        let extent = rows[titles..].iter().map(Row::extent).max().unwrap_or(0);
        let names = match first {
            Some(row) if has_header => {
                Some(unique_names(&row.cells[..width.min(extent)], &mut warnings))
            }
            _ => self.options.names.clone(),
        };
        if names.is_none() && self.options.header.is_none() {
            warnings.push(
                "The file's first row looks like data, so its columns are named f0, f1 and so on. \
                 If that row is a header, pass header: true to csv()."
                    .into(),
            );
        }
        let columns = names.as_ref().map_or(width, Vec::len);
        let spare_cells = width.max(usual_width(body).0).saturating_sub(columns);
        let header = Arc::new(Header::new(Form::Columns, columns, names)?);
        let data = first.map_or(start, |row| if has_header { row.end } else { row.start });
        let header_text = first
            .filter(|_| has_header && columns > 1)
            .map(|row| row.start.text.as_bytes()[row.start.at..row.end.at].trim_ascii().to_vec());
        Ok((CsvLayout { syntax: start.syntax, header, header_text, spare_cells, warnings }, data))
    }

    /// The delimiter that gives most rows one width of two cells or more, and those rows.
    fn choose_syntax(&self) -> (Cursor<'a>, Vec<Row<'a>>) {
        let quote = self.options.quote.map(|quote| quote as u8);
        let syntax = Syntax { delimiter: DELIMITERS[0], quote };
        let mut start = Cursor { text: self.text, at: 0, line: self.first_line, syntax };
        let declared = declared_delimiter(&mut start);
        let split = |delimiter| {
            let start = Cursor { syntax: Syntax { delimiter, quote }, ..start };
            (start, self.rows(start))
        };
        if let Some(delimiter) = self.options.delimiter.map(|it| it as u8).or(declared) {
            return split(delimiter);
        }
        let score = |(_, rows): &(Cursor, Vec<Row>)| {
            let wide = || rows.iter().filter(|row| row.cells.len() > 1);
            let has_name = wide().any(|row| self.has_known_name(row));
            let (_, agreeing) = usual_width(wide());
            (has_name, if has_name || 2 * agreeing >= rows.len() { agreeing } else { 0 })
        };
        let best = DELIMITERS.into_iter().map(split).max_by_key(score);
        best.filter(|best| score(best).1 > 0).unwrap_or_else(|| split(DELIMITERS[0]))
    }

    /// A line that breaks the grammar counts as one cell: it may be a title.
    fn rows(&self, mut cursor: Cursor<'a>) -> Vec<Row<'a>> {
        let mut rows = Vec::new();
        while rows.len() < SNIFFED_ROWS && !cursor.rest().is_empty() {
            let start = cursor;
            let cells = read_cells(&mut cursor).unwrap_or_else(|_| {
                cursor = start;
                cursor.skip_line();
                vec![self.text[start.at..cursor.at].into()]
            });
            let row = Row { start, end: cursor, cells };
            let may_be_cut = cursor.rest().is_empty() && !self.is_whole_file && !rows.is_empty();
            if row.extent() > 0 && !may_be_cut {
                rows.push(row);
            }
        }
        rows
    }

    fn has_known_name(&self, row: &Row) -> bool {
        row.cells.iter().any(|cell| self.known_names.contains(cell))
    }

    /// How many rows are titles, and whether the next is a header.
    fn find_table(&self, rows: &[Row]) -> (usize, bool) {
        let CsvOptions { header, skip_lines, .. } = *self.options;
        let is_header = |index: usize| {
            header.unwrap_or_else(|| self.has_known_name(&rows[index]) || !is_data(&rows[index..]))
        };
        if rows.is_empty() || header == Some(false) || skip_lines.is_some() {
            return (0, !rows.is_empty() && is_header(0));
        }
        let (width, _) = usual_width(rows);
        let full = rows.iter().filter(|row| row.cells.len() == width).map(Row::extent).max();
        let full = full.unwrap_or(0);
        let is_title = |row: &Row| {
            row.extent() > width || (row.extent() < full && row.extent() <= (full / 2).max(2))
        };
        let first = rows.iter().position(|row| !is_title(row)).unwrap_or(0);
        // A known name may also stand in a title, or be a value further down.
        let named = rows.iter().take(first + NAMED_HEADER_REACH).enumerate();
        let mut named = named.filter(|(index, row)| {
            self.has_known_name(row) && (*index == 0 || !is_data(&rows[*index..]))
        });
        let whole =
            named.clone().find(|(_, row)| !is_title(row) && row.cells.len() >= width.min(full));
        if let Some((index, _)) = whole.or_else(|| named.next_back()) {
            return (index, true);
        }
        match first {
            _ if !is_data(&rows[first..]) => (first, true),
            // What stands right above data is its header, if a poor one, or else more data.
            1.. if !is_data(&rows[first - 1..]) => (first - 1, true),
            _ => (0, is_header(0)),
        }
    }
}

/// How many rows below the first that looks like a table's its header may be found by name.
const NAMED_HEADER_REACH: usize = 10;

/// Steps over Excel's `sep=;` line, if there is one.
fn declared_delimiter(cursor: &mut Cursor) -> Option<u8> {
    let line = cursor.text.split(['\r', '\n']).next()?.trim_matches('"');
    let (key, [delimiter, ..]) = line.as_bytes().split_at_checked(4)? else { return None };
    let is_plausible = *delimiter == b'\t' || b",;|:^~ ".contains(delimiter);
    (key.eq_ignore_ascii_case(b"sep=") && is_plausible).then(|| {
        cursor.skip_line();
        *delimiter
    })
}

fn read_cells(cursor: &mut Cursor) -> Result<Vec<String>> {
    let mut cells = vec![cursor.cell()?.trim().to_owned()];
    while cursor.next_cell() {
        cells.push(cursor.cell()?.trim().to_owned());
    }
    Ok(cells)
}

/// The commonest number of cells, the larger of equals, and how many rows have it.
fn usual_width<'a, 'b: 'a>(rows: impl IntoIterator<Item = &'a Row<'b>>) -> (usize, usize) {
    let widths: Vec<usize> = rows.into_iter().map(|row| row.cells.len()).collect();
    let count = |width: usize| widths.iter().filter(|&&other| other == width).count();
    let (count, width) = widths.iter().map(|&it| (count(it), it)).max().unwrap_or_default();
    (width, count)
}

/// Whether the first row has numbers or dates, and no word, above those of the other rows.
fn is_data(rows: &[Row]) -> bool {
    let is_typed = |cell: &String| kind_of(Cell::Text(cell)).map(|it| it.0 != ColumnType::Category);
    let mut typed = Vec::new();
    for (column, cell) in rows[0].cells.iter().enumerate() {
        let below = rows[1..].iter().filter_map(|row| is_typed(row.cells.get(column)?));
        let lead: isize = below.map(|is_typed| if is_typed { 1 } else { -1 }).sum();
        match is_typed(cell) {
            Some(false) if lead > 0 => return false,
            Some(true) if lead > 0 || rows.len() == 1 => typed.push(cell.parse::<u32>().ok()),
            _ => {}
        }
    }
    // As in `country,2023,2024`.
    let are_years = typed.len() > 1
        && typed.iter().all(|year| matches!(year, Some(1800..2200)))
        && typed.is_sorted_by(|a, b| a < b);
    !typed.is_empty() && !are_years
}

/// A blank name becomes `column_3`, counting from 1, and a second `age` becomes `age_2`.
fn unique_names(cells: &[String], warnings: &mut Vec<String>) -> Vec<String> {
    let written: FxHashSet<&String> = cells.iter().collect();
    let mut uses = FxHashMap::<Box<str>, u32>::default();
    let mut renamed = Vec::new();
    let mut name_column = |(column, cell): (usize, &String)| {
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
                renamed.push(quote(&name));
                return name;
            }
        }
    };
    let names = cells.iter().enumerate().map(&mut name_column).collect();
    if !renamed.is_empty() {
        let renamed = renamed[..renamed.len().min(10)].join(", ");
        warnings.push(format!("Columns with a blank or repeated name were given one: {renamed}."));
    }
    names
}
