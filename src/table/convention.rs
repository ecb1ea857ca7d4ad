//! Settles a column's decimal mark, or its order of day and month.
//!
//! The first of these that speaks decides: the caller's option, the column's own cells, the other
//! columns of the file, the model or the file before this one, and what is usual in such a file.

use chrono::{DateTime, Datelike};

use super::column::Snag;
use super::mends::Mend;
use super::text::Convention::{self, American, European};
use super::text::{Readings, read_date};

/// A convention that leads by this many cells has won, whatever follows.
const SAFE_LEAD: u32 = 8;
const YEAR_MS: f64 = 366.0 * 86_400_000.0;

/// What is known of one column's convention.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// It never changes within a file, so that every row is read alike.
    pub chosen: Option<Convention>,
    /// The model's, or else that of the file before.
    pub prior: Option<Convention>,
    /// Training saw only whole numbers, some in the thousands, so it says little about `1.250`.
    pub is_prior_weak: bool,
    /// The first cell that only habit could settle, for a warning.
    pub assumed: Option<String>,
    /// Cells that can be read by one convention alone, indexed by it.
    votes: [u32; 2],
    doubt: Option<Box<Doubt>>,
    /// The column has a number such as `980`, which is written with neither mark.
    has_bare_number: bool,
}

/// The cells that can be read either way.
#[derive(Clone, Debug)]
struct Doubt {
    first: String,
    /// As `01.02.2024` is, which is day first unless its column proves otherwise.
    is_dotted_date: bool,
    has_comma: bool,
    /// One ends in 0, as `12.050` does, which a writer that drops the zeros of `980.000` would not.
    has_last_zero: bool,
    /// By convention: whether each is the first of a month.
    are_months: [bool; 2],
    earliest: f64,
    latest: f64,
}

impl Choice {
    /// `None` if the text has no reading at all.
    pub fn read(&self, readings: Readings) -> Option<Result<f64, Snag>> {
        let any = readings.american.or(readings.european)?;
        Some(match self.chosen {
            _ if readings.american == readings.european => Ok(any),
            None => Err(Snag::Ambiguous),
            chosen => readings.by(chosen).ok_or(Snag::Mended(Mend::OtherConvention, any)),
        })
    }

    /// Whether some cell waits for the choice.
    pub fn is_open(&self) -> bool {
        self.chosen.is_none() && (self.doubt.is_some() || self.votes != [0; 2])
    }

    /// Forgets a file's evidence. Its choice stands behind the next file's, unless a model's does.
    pub fn start_file(&mut self, chosen: Option<Convention>) {
        let (prior, assumed) = (self.prior.or(self.chosen), self.assumed.take());
        *self =
            Self { chosen, prior, assumed, is_prior_weak: self.is_prior_weak, ..Self::default() };
    }

    /// Among a file's first rows a clear lead decides, so that one slip does not. Later any cell does.
    pub fn count(&mut self, text: &str, readings: Readings, is_early: bool) {
        match (readings.american, readings.european) {
            (Some(_), None) => self.votes[American as usize] += 1,
            (None, Some(_)) => self.votes[European as usize] += 1,
            (Some(american), Some(european)) if american != european => {
                self.add_doubt(text, [american, european]);
            }
            (value, _) => self.count_plain(value.unwrap_or(0.0), is_early),
        }
        if self.votes[0].abs_diff(self.votes[1]) >= if is_early { SAFE_LEAD } else { 1 } {
            self.chosen = self.majority();
        }
    }

    pub fn count_plain(&mut self, value: f64, is_early: bool) {
        self.has_bare_number |=
            is_early && (10.0..1000.0).contains(&value.abs()) && value.fract() == 0.0;
    }

    fn majority(&self) -> Option<Convention> {
        let [american, european] = self.votes;
        match american + european {
            0 => self.doubt.as_ref().filter(|doubt| doubt.is_dotted_date).map(|_| European),
            _ => Some(if american >= european { American } else { European }),
        }
    }

    fn add_doubt(&mut self, text: &str, values: [f64; 2]) {
        let doubt = self.doubt.get_or_insert_with(|| {
            Box::new(Doubt {
                first: text.into(),
                is_dotted_date: read_date(text).american.is_none() && read_date(text).exist(),
                has_comma: false,
                has_last_zero: false,
                are_months: [true; 2],
                earliest: values[0],
                latest: values[0],
            })
        });
        doubt.has_comma |= text.contains(',');
        doubt.has_last_zero |= text.ends_with('0');
        for (are_months, value) in doubt.are_months.iter_mut().zip(values) {
            *are_months &=
                DateTime::from_timestamp_millis(value as i64).is_some_and(|it| it.day() == 1);
        }
        (doubt.earliest, doubt.latest) =
            (doubt.earliest.min(values[0]), doubt.latest.max(values[0]));
    }

    /// The last resort for numbers, once the file has ended.
    pub fn assume_decimal(&mut self, delimiter: Option<char>) {
        let Some(doubt) = self.doubt.as_deref().filter(|_| self.chosen.is_none()) else { return };
        let points_group = self.has_bare_number && doubt.has_last_zero;
        let usual = match delimiter {
            Some(';') if self.prior.is_none() || (self.is_prior_weak && !doubt.has_comma) => {
                European
            }
            _ if self.prior.is_some() => return self.chosen = self.prior,
            _ if !doubt.has_comma && (delimiter == Some(',') || !points_group) => {
                return self.chosen = Some(American);
            }
            _ if !doubt.has_comma => European,
            _ if delimiter == Some(',') || self.has_bare_number => American,
            _ => return,
        };
        self.assume(usual);
    }

    /// The last resort for dates, once the file has ended.
    pub fn assume_date_order(&mut self, delimiter: Option<char>) {
        let Some(doubt) = self.doubt.as_deref().filter(|_| self.chosen.is_none()) else { return };
        // Within one year, the first of each month and the first days of January look alike.
        let spans_years = doubt.latest - doubt.earliest > YEAR_MS;
        match doubt.are_months {
            _ if self.prior.is_some() => self.chosen = self.prior,
            [true, false] if spans_years => self.assume(American),
            [false, true] if spans_years => self.assume(European),
            _ if delimiter == Some(';') => self.assume(European),
            _ => {}
        }
    }

    fn assume(&mut self, convention: Convention) {
        self.chosen = Some(convention);
        self.assumed = self.assumed.take().or_else(|| Some(self.doubt.as_ref()?.first.clone()));
    }
}

/// Settles each column by its own majority, and one without any by the others if they agree.
pub fn settle_together(choices: &mut [&mut Choice]) {
    let mut shown = choices.iter().filter_map(|choice| choice.chosen.or(choice.majority()));
    let common = shown.next().filter(|first| shown.all(|other| other == *first));
    // A file that is written as the model's was is read as that was, column by column.
    let is_news = choices.iter().any(|it| it.majority().is_some_and(|own| Some(own) != it.prior));
    for choice in choices {
        let by_others = common.map(|common| choice.prior.filter(|_| !is_news).unwrap_or(common));
        choice.chosen = choice.chosen.or(choice.majority()).or(by_others);
    }
}
