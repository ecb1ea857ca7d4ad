//! Which of a table's first rows are not data, judged by the rows below them.

use rustc_hash::FxHashSet;

use super::rows::{Body, Row};
use crate::table::ColumnType;

/// Whether the first row is like the others. Where nothing tells, the answer is `otherwise`.
pub fn is_data(rows: &[Row], otherwise: bool) -> bool {
    let (row, body) = (&rows[0], Body::below(rows));
    let (mut values, mut familiar, mut new) = (Vec::new(), 0, 0);
    for (column, cell) in row.filled() {
        let is_date = |row: &Row| row.kind(column) == Some(ColumnType::Date);
        let is_typed = body.is_typed(column);
        let is_name = row.has_word(column) && !body.holds(column, cell);
        if is_typed && (is_name || (is_date(row) && body.count(is_date) == 0)) {
            return false;
        } else if row.has_value(column) && (is_typed || body.0.is_empty()) {
            values.push((column, cell));
        } else if body.holds(column, cell) {
            familiar += 1;
        } else if !is_typed && body.repeats(column) {
            new += 1;
        }
    }
    if values.is_empty() {
        return otherwise || (familiar > new && (familiar > 1 || body.0.len() > 4));
    }
    !are_numbered_columns(row, &values, &body, new > familiar)
}

/// As in `country,2023,2024`, or pandas' `,0,1,2`.
fn are_numbered_columns(row: &Row, values: &[(usize, &str)], body: &Body, has_name: bool) -> bool {
    let whole = |cell: &str| cell.parse::<i64>().ok();
    let Some(numbers) = values.iter().map(|it| whole(it.1)).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let is_year = |number: &i64| (1800..2200).contains(number);
    let below = || values.iter().flat_map(|&(column, _)| body.cells(column).map(whole));
    let is_ordered = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
    if numbers.iter().all(is_year) {
        let years = below().flatten().filter(is_year).count();
        return is_ordered && (numbers.len() > 1 || has_name) && 2 * years <= below().count();
    }
    let counts_up = numbers.len() > 1 && numbers.iter().copied().eq(0..numbers.len() as i64);
    let is_unlike = 2 * below().flatten().count() < below().count();
    (counts_up && (row.cell(0).is_empty() || is_unlike || numbers.len() > 5))
        || (is_ordered && numbers.len() > 4 && is_unlike)
}

/// Whether the first row, which follows a header, says more about the columns.
pub fn is_second_header(rows: &[Row]) -> bool {
    let row = &rows[0];
    if is_tool_row(row) {
        return true;
    }
    let mut body = Body::below(rows);
    body.0.retain(|row| !is_tool_row(row));
    let is_familiar = |(column, cell)| row.has_word(column) && body.holds(column, cell);
    !row.filled().any(is_familiar) && (has_units(row, &body) || has_questions(row, &body))
}

/// Qualtrics' ids, SurveyMonkey's kinds of answer, or a rule under the names.
fn is_tool_row(row: &Row) -> bool {
    let is_rule = |cell: &str| cell.len() > 2 && cell.bytes().all(|byte| b"-=+:".contains(&byte));
    row.cell(0).starts_with("{\"ImportId\"")
        || row.filled().any(|(_, cell)| cell == "Open-Ended Response")
        || row.filled().all(|(_, cell)| is_rule(cell))
}

/// Words where every other row has values. A row with a name and `absent` twice is still a row.
fn has_units(row: &Row, body: &Body) -> bool {
    let (mut words, mut values, mut is_named) = (Vec::new(), 0, false);
    for (column, cell) in row.filled() {
        if !body.is_typed(column) {
            is_named |= row.has_word(column) && !body.repeats(column) && !is_unit(cell, 0);
        } else if row.has_value(column) || is_failed_value(cell) {
            values += 1;
        } else if row.has_word(column) {
            let others = body.count(|row| row.has_word(column));
            words.extend((others <= 2.max(body.0.len() / 10)).then_some(cell));
        }
    }
    let are_distinct = words.iter().collect::<FxHashSet<_>>().len() > 1;
    let are_plain = are_distinct || !is_named || words.iter().all(|word| is_unit(word, 3));
    // The unit of a ratio is written `1`.
    words.len() > 3 * values && are_plain
}

/// A spreadsheet's `#DIV/0!`, or a bound such as `<0.5`.
fn is_failed_value(cell: &str) -> bool {
    let is_error = cell.len() > 2 && cell.starts_with('#') && !cell.contains(char::is_lowercase);
    is_error || (cell.starts_with(['<', '>', '≤', '≥']) && cell.ends_with(char::is_numeric))
}

fn is_unit(cell: &str, most_letters: usize) -> bool {
    cell.starts_with(['(', '['])
        || cell.contains(['/', '%', '°'])
        || cell.chars().count() <= most_letters
        || ["unit", "units"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Questions or long descriptions over short answers.
fn has_questions(row: &Row, body: &Body) -> bool {
    let asks = |cell: &str| cell.len() > 1 && cell.ends_with(['?', '？', ':']);
    let stands_out = |&(column, cell): &(usize, &str)| {
        let longest = body.cells(column).map(str::len).max().unwrap_or(usize::MAX);
        let is_long = cell.len() / 2 > longest && cell.contains(' ') && body.repeats(column);
        is_long || (asks(cell) && body.cells(column).count() > 0 && !body.cells(column).any(asks))
    };
    let (count, filled) = (row.filled().filter(stands_out).count(), row.filled().count());
    let has_value = row.filled().any(|(column, _)| row.has_value(column));
    // Beside a column of ids, one question is all that there can be.
    let is_lone_question = row.cells.len() == 2 && asks(row.cell(1)) && body.repeats(1);
    !has_value && 2 * count >= filled && (count > 1 || is_lone_question)
}

/// Whether each row starts with a name that the header has no cell for, as R writes them.
pub fn has_row_names(header: &Row, body: &Body) -> bool {
    let width = header.cells.len() + 1;
    let rows: Vec<_> = body.0.iter().filter(|row| row.cells.len() == width).collect();
    let names: FxHashSet<&str> = rows.iter().map(|row| row.cell(0)).collect();
    // An unquoted comma in `1,5` or `Lee, Ann` also makes a cell too many.
    let is_name = |(index, row): (usize, &&&Row)| {
        let syntax = row.start.syntax;
        let is_position = row.cell(0).parse().is_ok_and(|it: usize| it == index || it == index + 1);
        let is_quoted = row.text().bytes().next() == syntax.quote;
        is_quoted
            || is_position
            || syntax.delimiter != b','
            || (row.has_word(0)
                && !row.cell(0).contains(char::is_numeric)
                && !row.text().contains(", "))
    };
    10 * rows.len() >= 9 * body.0.len()
        && rows.iter().any(|row| row.extent() == width)
        && names.len() == rows.len()
        && rows.iter().enumerate().all(is_name)
}
