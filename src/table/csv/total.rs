//! Whether one of a table's last rows sums up the others. A firm may be called Total, so a label
//! needs the numbers, or the gaps beside it, to bear it out.

use super::rows::{Body, Row};
use crate::table::column::kind_of;
use crate::table::{Cell, ColumnType};

/// In lower case. No true row is called by one of these alone.
const SURE_LABELS: &str = "totals|grand total|sum total|total general|total général|total geral|\
    totale complessivo|summe|gesamt|gesamtsumme|gesamtergebnis|insgesamt|totaal|eindtotaal|totalt|\
    i alt|yhteensä|razem|ogółem|celkem|összesen|toplam|genel toplam|σύνολο|итого|всего|общий итог|\
    разом|усього|合计|总计|合計|總計|総計|합계|총계|المجموع|الإجمالي|סה\"כ|कुल|รวม|tổng cộng|jumlah";
/// These may also be part of a label.
const SUM_WORDS: &str = "total|totals|totale|totaux|subtotal|sum|suma|summa|soma|somme|summe|gesamt|итого|all|overall|計|계";
const MEAN_WORDS: &str =
    "average|avg|mean|mittelwert|durchschnitt|moyenne|media|média|promedio|среднее|平均|평균";
/// How far, as a share, rounding may put a sum from that of the rounded cells.
const SUM_TOLERANCE: f64 = 0.001;
const MEAN_TOLERANCE: f64 = 0.01;
/// A number that outweighs this many rows together is none of them.
const TELLING_ROWS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Row,
    Doubtful,
    Total,
}

/// Whether a cell anywhere in a table reads like `Total`, `Subtotal` or Excel's `North Total`.
pub fn names_a_total(cell: &str) -> bool {
    let label = cell.to_lowercase();
    SURE_LABELS.split('|').any(|it| it == label)
        || matches!(label.rsplit(' ').next(), Some("total" | "subtotal"))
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
        numbers.iter().filter(|&&it| Tally::both(row, body, it).iter().flatten().any(test)).count()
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
    let is_in = |list: &str, text: &str| list.split('|').any(|word| word == text);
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

/// A row's number beside those above it.
struct Tally {
    value: f64,
    sum: f64,
    count: usize,
    /// How many are not zero.
    terms: usize,
    largest: f64,
}

impl Tally {
    /// With a decimal point and with a decimal comma.
    fn both(row: &Row, body: &Body, column: usize) -> [Option<Self>; 2] {
        [false, true].map(|has_comma| {
            let read = |cell: &str| {
                let (kind, readings) = kind_of(Cell::Text(cell))?;
                let number = if has_comma { readings.european } else { readings.american };
                number.filter(|_| kind == ColumnType::Number)
            };
            let value = read(row.cell(column))?;
            let above: Vec<f64> = body.cells(column).filter_map(read).collect();
            let terms = above.iter().filter(|&&number| number != 0.0).count();
            let largest = above.iter().fold(0.0, |most, number| number.abs().max(most));
            Some(Self { value, sum: above.iter().sum(), count: above.len(), terms, largest })
        })
    }

    fn is_sum(&self) -> bool {
        let is_near = (self.value - self.sum).abs() <= SUM_TOLERANCE * self.sum.abs();
        is_near && self.terms > 1 && self.value != 0.0
    }

    fn is_mean(&self) -> bool {
        let mean = self.sum / self.count as f64;
        self.count > 1 && (self.value - mean).abs() <= MEAN_TOLERANCE * self.largest
    }

    /// As the sum of a longer column would.
    fn outweighs(&self) -> bool {
        let least = self.sum.abs() * (1.0 - SUM_TOLERANCE);
        self.terms >= TELLING_ROWS && self.value.abs() >= least.max(2.0 * self.largest)
    }
}
