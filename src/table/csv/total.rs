//! Whether one of a table's last rows sums up the others. A firm may be called Total, so a label
//! needs the numbers, or the gaps beside it, to bear it out.

use super::rows::{Body, Row};
use crate::table::Cell;
use crate::table::totals::{MEAN_WORDS, SUM_WORDS, SURE_LABELS, Tally, numbers_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Row,
    Doubtful,
    Total,
}

/// `body` has the rows above: all of them if it `is_whole`, or else the last few.
pub fn judge(row: &Row, body: &Body, is_typed: &[bool], is_whole: bool) -> Verdict {
    let columns = 0..is_typed.len();
    let label = row.filled().find(|&(column, _)| row.has_word(column));
    if columns.len() < 2 || label.is_some_and(|(column, cell)| body.holds(column, cell)) {
        return Verdict::Row;
    }
    let numbers: Vec<usize> =
        columns.clone().filter(|&it| is_typed[it] && row.has_value(it)).collect();
    let count = |test: &dyn Fn(&Tally) -> bool| {
        numbers.iter().filter(|&&it| tallies(row, body, it).iter().flatten().any(test)).count()
    };
    let sums = || count(&|it| if is_whole { it.is_sum() } else { it.outweighs() });
    let means = || count(&|it| is_whole && it.is_mean());
    let is_gap =
        |it: usize| row.cell(it).is_empty() && body.0.iter().all(|row| !row.cell(it).is_empty());

    let Some((column, label)) = label else {
        if !columns.clone().any(is_gap) {
            return Verdict::Row;
        }
        let sums = sums();
        let is_plain = sums > 1 || (sums == 1 && body.0.len() > 2);
        let is_total = is_plain && (2 * sums > numbers.len() || sums + means() >= numbers.len());
        return if is_total { Verdict::Total } else { Verdict::Row };
    };
    let label = label.trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase();
    let is_in = |list: &[&str], text: &str| list.contains(&text);
    let mentions = |list| label.split(|it: char| !it.is_alphanumeric()).any(|it| is_in(list, it));
    let is_bare = is_in(SUM_WORDS, &label) || is_in(MEAN_WORDS, &label);
    let is_out_of_place =
        || is_typed[column] || columns.clone().any(|it| !is_typed[it] && is_gap(it));
    let is_total = is_in(SURE_LABELS, &label)
        || (is_bare && (numbers.is_empty() && is_typed.contains(&true) || is_out_of_place()))
        || (mentions(SUM_WORDS) && sums() > 0 && (is_bare || sums() >= numbers.len().min(2)))
        || (mentions(MEAN_WORDS) && !numbers.is_empty() && means() == numbers.len());
    if is_total {
        Verdict::Total
    } else if label == "total" || (numbers.len() > 1 && body.0.len() > 2 && sums() == numbers.len())
    {
        Verdict::Doubtful
    } else {
        Verdict::Row
    }
}

/// With a decimal point and with a decimal comma.
fn tallies(row: &Row, body: &Body, column: usize) -> [Option<Tally>; 2] {
    [0, 1].map(|mark| {
        let read = |cell: &str| numbers_of(Cell::Text(cell))[mark];
        Some(Tally::new(read(row.cell(column))?, &mut body.cells(column).filter_map(read)))
    })
}
