//! Where a table ends: notes and totals below it are not rows.

use super::MOST_CELLS;
use super::cursor::Cursor;
use super::layout::Layout;
use super::mends::{Mend, Mends};
use super::rows::{Body, Row};
use super::total::{Verdict, judge};

/// As in a sum, then a mean, then a count.
const MOST_TOTALS: usize = 4;
const NOTE_MARKS: [char; 9] = ['`', '*', '#', '©', '†', '‡', '※', '¹', '²'];
/// What a note starts with, in lower case, when a colon follows.
const NOTE_WORDS: &str = "source|sources|data source|note|notes|footnote|footnotes|nb|legend|key|\
    generated|exported|updated|last updated|quelle|anmerkung|hinweis|stand|fuente|fonte|nota|notas|\
    bron|källa|kilde|lähde|źródło|zdroj|kaynak|источник|примечание|注|资料来源|数据来源|出典|資料|출처|자료|주";

/// How much of the text is the table's. It holds the file's last rows, or with `is_whole` all.
pub fn table_length(start: Cursor, layout: &Layout, is_whole: bool, mends: &mut Mends) -> usize {
    let mut rows = Row::read_all(start, usize::MAX, true);
    rows.retain(|row| !layout.header_texts.iter().any(|text| text == row.text()));
    let notes = first_note(&rows, layout);
    let totals = first_total(&rows[..notes], layout, is_whole, mends);
    for (index, row) in rows.iter().enumerate().skip(totals) {
        mends.add(if index < notes { Mend::Total } else { Mend::Footnote }, row.line());
    }
    if totals < rows.len() {
        return rows[..totals].last().map_or(rows[0].start.at, |row| row.end.at);
    }
    let is_unfinished = |row: &&Row| {
        let is_short = row.cells.len() < layout.header.columns && !row.may_be_comment();
        let is_open = row.end.mend == Some(Mend::StrayQuote);
        (is_short || is_open) && row.end.line == row.start.line
    };
    if let Some(row) = rows.last().filter(is_unfinished) {
        mends.add(Mend::CutOff, row.line());
    }
    // Blank lines at the end are no rows, even of a single column.
    let is_blank = |it: char| it.is_ascii_whitespace() && it != char::from(start.syntax.delimiter);
    let mut end = Cursor { at: start.text.trim_end_matches(is_blank).len(), ..start };
    if end.at > 0 {
        end.skip_line();
    }
    end.at
}

/// A note is nothing like a row, and only notes follow it.
fn first_note(rows: &[Row], layout: &Layout) -> usize {
    let columns = layout.header.columns;
    let typed = layout.is_typed.iter().filter(|&&is_typed| is_typed).count();
    let values = |row: &Row| {
        row.filled()
            .filter(|&(at, _)| layout.is_typed.get(at) == Some(&true) && row.has_value(at))
            .count()
    };
    let is_sparse = |row: &Row| row.cells.len() != columns || 2 * row.filled().count() <= columns;
    let is_solid = |row: &Row| match typed {
        _ if is_marked(row) && (row.follows_blank || is_sparse(row)) => false,
        0 => !is_sparse(row) || columns == 1,
        _ => row.cells.len() >= columns && 2 * values(row) >= typed,
    };
    let Some(last) = rows.iter().rposition(is_solid).filter(|last| last + 1 < rows.len()) else {
        return rows.len();
    };
    let body = Body(rows[..=last].iter().rev().take(100).collect());
    let has_gaps = 4 * body.count(|row| row.follows_blank) > body.0.len();
    let has_marks = 4 * body.count(is_marked) > body.0.len();
    let is_lone = |row: &Row| row.filled().count() == 1;
    let has_lone_cells = body.count(is_lone) > 0;
    let is_apart = |row: &Row| row.follows_blank && !has_gaps;
    let is_note = |row: &Row| {
        let Some((column, cell)) = row.filled().next().filter(|it| row.has_word(it.0)) else {
            return false;
        };
        let words = |cell: &str| cell.split_whitespace().count();
        let is_misplaced = layout.is_typed.get(column) == Some(&true) && column == 0;
        let is_prose = words(cell) > 2 * body.cells(column).map(words).max().unwrap_or(0).max(1);
        let is_bare = row.cells.len() == 1 && words(cell) > 1 && row.end.line > row.start.line;
        let is_odd = is_lone(row) && !has_lone_cells && (is_bare || is_prose);
        match values(row) {
            _ if is_marked(row) && !has_marks => is_apart(row) || is_sparse(row),
            0 => is_apart(row) || is_odd || (is_misplaced && is_sparse(row)),
            _ => {
                is_apart(row) && is_sparse(row) && (is_prose || is_misplaced || cell.contains(':'))
            }
        }
    };
    // Under a note that stands apart comes whatever its author liked, such as a key to symbols.
    let apart = (last + 1..rows.len()).find(|&it| is_apart(&rows[it]) && is_note(&rows[it]));
    let end = apart.unwrap_or(rows.len());
    end - rows[last + 1..end].iter().rev().take_while(|row| is_note(row)).count()
}

fn is_marked(row: &Row) -> bool {
    let cell = row.cell(0);
    let opening = cell.split_once([':', '：']).map(|(word, _)| word.trim().to_lowercase());
    // Neither `#N/A` nor `#12` is a note.
    let has_mark = cell.starts_with(NOTE_MARKS) && (cell.contains(' ') || !cell.starts_with('#'));
    (has_mark && row.has_word(0))
        || opening.is_some_and(|word| NOTE_WORDS.split('|').any(|it| it == word))
}

fn first_total(rows: &[Row], layout: &Layout, is_whole: bool, mends: &mut Mends) -> usize {
    let mut verdict = Verdict::Row;
    for first in rows.len().saturating_sub(MOST_TOTALS).max(1)..rows.len() {
        let skipped = first.saturating_sub(MOST_CELLS / layout.header.columns.max(1));
        let body = Body(rows[skipped..first].iter().collect());
        let is_total = |row| {
            verdict = judge(row, &body, &layout.is_typed, is_whole && skipped == 0);
            verdict == Verdict::Total
        };
        if rows[first..].iter().all(is_total) {
            return first;
        }
    }
    if let Some(row) = rows.last().filter(|_| verdict == Verdict::Doubtful) {
        mends.add(Mend::PossibleTotal, row.line());
    }
    rows.len()
}
