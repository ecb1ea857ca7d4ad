//! What a row that sums up others is called.

/// In lower case. A last row that is called by one of these alone is no true row.
#[rustfmt::skip]
pub const SURE_LABELS: &[&str] = &[
    "totals", "grand total", "sum total", "total general", "total général", "total geral",
    "totale complessivo", "summe", "gesamt", "gesamtsumme", "gesamtergebnis", "insgesamt",
    "totaal", "eindtotaal", "totalt", "i alt", "yhteensä", "razem", "ogółem", "celkem",
    "összesen", "toplam", "genel toplam", "σύνολο", "итого", "всего", "общий итог", "разом",
    "усього", "合计", "总计", "合計", "總計", "総計", "합계", "총계", "المجموع", "الإجمالي", "סה\"כ",
    "कुल", "รวม", "tổng cộng", "jumlah",
];
/// These may also be part of a label.
#[rustfmt::skip]
pub const SUM_WORDS: &[&str] = &[
    "total", "totals", "totale", "totaux", "subtotal", "sum", "suma", "summa", "soma",
    "somme", "summe", "gesamt", "итого", "all", "overall", "計", "계",
];
#[rustfmt::skip]
pub const MEAN_WORDS: &[&str] = &[
    "average", "avg", "mean", "mittelwert", "durchschnitt", "moyenne", "media", "média",
    "promedio", "среднее", "平均", "평균",
];
/// At either end of a label.
const PART_WORDS: &[&str] =
    &["total", "subtotal", "summe", "ergebnis", "итого", "итог", "合計", "集計", "汇总"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    /// `Total` or `Summe`, and nothing else.
    Sum,
    /// Excel's `North Total`, or `Total (4 shops)`.
    SumOfPart,
    Mean,
}

impl Heading {
    pub const ALL: [Self; 3] = [Self::Sum, Self::SumOfPart, Self::Mean];

    /// It is asked of every row, so it allocates nothing for ASCII.
    pub fn of(cell: &str) -> Option<Self> {
        const LONGEST: usize = 80;
        let has_letters =
            || cell.bytes().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
        if cell.len() > LONGEST || !has_letters() {
            return None;
        }
        let lowered = (!cell.is_ascii()).then(|| cell.to_lowercase());
        let label = lowered.as_deref().unwrap_or(cell).trim_ascii().trim_end_matches(':');
        let is_in = |list: &[&str], text: &str| list.iter().any(|it| it.eq_ignore_ascii_case(text));
        let mut words = label.split_ascii_whitespace();
        let mut ends = [words.next(), words.next_back()].into_iter().flatten();
        match () {
            () if is_in(SURE_LABELS, label) || is_in(SUM_WORDS, label) => Some(Self::Sum),
            () if is_in(MEAN_WORDS, label) => Some(Self::Mean),
            () => ends.any(|word| is_in(PART_WORDS, word)).then_some(Self::SumOfPart),
        }
    }
}

/// Whether a cell reads so much like a total that it is worth a warning, whatever its numbers.
pub fn names_a_total(cell: &str) -> bool {
    let label = cell.to_lowercase();
    SURE_LABELS.contains(&label.as_str())
        || matches!(label.rsplit(' ').next(), Some("total" | "subtotal"))
}
