//! Dates and times as UTC milliseconds. A time without a zone is UTC, wherever it is read.
//! A month, quarter or week is its first day.

use std::ops::Range;

use chrono::{NaiveDate, NaiveTime, Weekday};

use super::calendar_names::{is_weekday, month_named};
use super::clock::{Clock, scan_zone};
use super::scanner::Scanner;
use super::{Readings, is_one_of, narrow_with_digits};

/// Two-digit years from this one on are in the 1900s, as POSIX has it.
const PIVOT_YEAR: u32 = 69;
/// With no day beside them, other numbers are parts of codes: `4711-03`, `1080Q2`.
const LIKELY_YEARS: Range<u32> = 1700..2200;
const DAY_SECONDS: i64 = 86_400;

/// Reads trimmed text: `2024-01-31T09:30:00+01:00`, `1/31/24 9:30 AM`, `31 Jan 2024`, `2024-Q1`.
/// With dots the day comes first, unless it cannot.
pub fn read_date(text: &str) -> Readings {
    let Some(stamp) = Stamp::read(text) else {
        return Readings::default();
    };
    let readings = stamp.readings();
    match stamp.day {
        Day::Numbers { gap: '.', .. } if readings.is_ambiguous() => {
            Readings { american: None, ..readings }
        }
        _ => readings,
    }
}

/// As [`read_date`], for a column whose order is known: `01.02.2024` has both readings.
pub fn read_known_date(text: &str) -> Readings {
    Stamp::read(text).map(|stamp| stamp.readings()).unwrap_or_default()
}

/// Reads a date in a column for which [`is_year_first`] holds.
pub fn read_year_first_date(text: &str) -> Option<f64> {
    let stamp = Stamp::read(text)?;
    stamp.year_first().or_else(|| stamp.readings().by(None))
}

/// Whether a column's dates such as `23-11-28` start with the year, which one alone seldom shows.
/// They do if all can, and either some must, or the last number varies as a day does.
pub fn is_year_first<'a>(texts: impl IntoIterator<Item = &'a str>) -> bool {
    const LEAST_DAYS: u32 = 5;
    /// Monthly data that is day first has no other days than these.
    const MONTH_ENDS: u128 = 1 << 1 | 0b1111 << 28;

    let (mut firsts, mut lasts, mut is_forced) = (0u128, 0u128, false);
    for stamp in texts.into_iter().filter_map(Stamp::read) {
        let Day::Numbers { first, last, .. } = stamp.day else { continue };
        if stamp.year_first().is_none() {
            return false;
        }
        is_forced |= !stamp.readings().exist();
        firsts |= 1 << first.value;
        lasts |= 1 << last.value;
    }
    let (years, days) = (firsts.count_ones(), lasts.count_ones());
    is_forced || (days >= LEAST_DAYS && days > years && firsts & !MONTH_ENDS != 0)
}

struct Stamp {
    day: Day,
    /// Milliseconds to add to the day's midnight in UTC.
    time: i64,
}

#[derive(Clone, Copy)]
enum Day {
    Certain(NaiveDate),
    /// `01/02/2024` or `01-02-24`, whose order the column decides.
    Numbers {
        first: Number,
        second: Number,
        last: Number,
        gap: char,
    },
}

#[derive(Clone, Copy)]
enum Part<'a> {
    Digits(Number),
    Word(&'a str),
}

#[derive(Clone, Copy)]
struct Number {
    value: u32,
    digits: usize,
}

impl Number {
    fn year(self) -> Option<u32> {
        match self.digits {
            4 => Some(self.value),
            2 => Some(self.value + if self.value < PIVOT_YEAR { 2000 } else { 1900 }),
            _ => None,
        }
    }

    fn likely_year(self) -> Option<u32> {
        Some(self.value).filter(|year| LIKELY_YEARS.contains(year))
    }
}

impl Stamp {
    fn read(text: &str) -> Option<Self> {
        Self::read_iso(text).or_else(|| Self::read_any(text))
    }

    /// Most dates start as `2024-01-31`, and need no search for their form.
    fn read_iso(text: &str) -> Option<Self> {
        let [_, _, _, _, b'-', _, _, b'-', ..] = text.as_bytes() else { return None };
        let text = &mut Scanner(text);
        let year = text.number(4, 4).filter(|_| text.eat('-'))?;
        let month = text.number(2, 2).filter(|_| text.eat('-'))?;
        let day = Day::Certain(date(year, month, text.number(2, 2)?)?);
        let time = if text.is_done() { 0 } else { scan_time(text)? };
        text.is_done().then_some(Self { day, time })
    }

    fn read_any(text: &str) -> Option<Self> {
        let text = narrow_with_digits(text)?;
        let whole = |mut text: Scanner| Self::scan(&mut text).filter(|_| text.is_done());
        let mut text = Scanner(&text);
        whole(text).or_else(|| {
            let weekday = Some(text.word()).filter(|word| !word.is_empty())?;
            scan_gap(&mut text);
            whole(text).filter(|_| is_weekday(weekday))
        })
    }

    fn scan(text: &mut Scanner) -> Option<Self> {
        use Part::{Digits, Word};

        let at = |day, time| Some(Self { day: Day::Certain(day), time });
        let Some(first) = text.attempt(scan_part) else {
            // Without a time, `20240315` is a number.
            let digits = text.number(8, 8).filter(|_| !text.is_done())?;
            return at(date(digits / 10_000, digits / 100 % 100, digits % 100)?, scan_time(text)?);
        };
        let (gap, second, second_gap) = (scan_gap(text), scan_part(text)?, scan_gap(text));
        if text.is_done() {
            let is_closed = second_gap == if gap == Some('年') { Some('月') } else { None };
            return at(month(first, gap, second).filter(|_| is_closed)?, 0);
        }
        // C's `Jan 5 10:00:00 2024` has its year last.
        if let (Word(name), Digits(day)) = (first, second)
            && let Some((time, year)) = text.attempt(|it| Some((scan_time(it)?, it.number(4, 4)?)))
        {
            return at(date(year, month_named(name)?, day.value)?, time);
        }
        let Digits(last) = scan_part(text)? else { return None };
        let day = match (first, second) {
            (Digits(year), Word("W" | "w")) => return at(scan_week(year, last, text)?, 0),
            (Digits(first), Digits(second)) => numbers([first, second, last], [gap?, second_gap?])?,
            _ => Day::Certain(named(first, second, second_gap, last)?),
        };
        // What closes `2024年1月31日`, `2024. 1. 31.` and `31 января 2024 г.`
        match (gap, second) {
            (Some('年'), _) => _ = text.one_of(&['日', '일']),
            (Some('.'), _) | (_, Word(_)) => {
                text.eat_word(&["г", "r"]);
                text.eat('.');
            }
            _ => {}
        }
        Some(Self { day, time: if text.is_done() { 0 } else { scan_time(text)? } })
    }

    fn readings(&self) -> Readings {
        match self.day {
            Day::Certain(day) => Readings::certain(Some(self.on(day))),
            Day::Numbers { first, second, last, .. } => {
                let read = |month: Number, day: Number| {
                    Some(self.on(date(last.year()?, month.value, day.value)?))
                };
                Readings { american: read(first, second), european: read(second, first) }
            }
        }
    }

    fn year_first(&self) -> Option<f64> {
        let Day::Numbers { first, second, last, .. } = self.day else { return None };
        Some(self.on(date(first.year()?, second.value, last.value)?))
    }

    fn on(&self, day: NaiveDate) -> f64 {
        (day.and_time(NaiveTime::MIN).and_utc().timestamp_millis() + self.time) as f64
    }
}

fn date(year: u32, month: u32, day: u32) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(year as i32, month, day)
}

/// A date of three numbers.
fn numbers([first, second, last]: [Number; 3], gaps: [char; 2]) -> Option<Day> {
    let [gap, second_gap] = gaps;
    let is_marked = gap == second_gap && matches!(gap, '-' | '/' | '.');
    if first.digits == 4 && (is_marked || gaps == ['年', '月']) {
        return date(first.value, second.value, last.value).map(Day::Certain);
    }
    let is_version = gap == '.' && last.digits <= 2 && first.digits + second.digits < 4;
    (is_marked && !is_version).then_some(Day::Numbers { first, second, last, gap })
}

/// A date of three parts, one of them a word: `31 Jan 2024`, `2015M01`, `Q1 2015`.
fn named(first: Part, second: Part, last_gap: Option<char>, last: Number) -> Option<NaiveDate> {
    use Part::{Digits, Word};

    let is_quarter = |word| is_one_of(word, &["q", "qtr"]);
    let quarter = |year, number: Number| date(year, (3 * number.value).checked_sub(2)?, 1);
    match (first, second) {
        (Digits(year), Word("M" | "m")) => date(year.likely_year()?, last.value, 1),
        (Digits(year @ Number { digits: 4, .. }), Word(word)) if is_quarter(word) => {
            quarter(year.likely_year()?, last)
        }
        (Digits(number), Word(word)) | (Word(word), Digits(number)) if is_quarter(word) => {
            quarter(if last_gap == Some('\'') { last.year() } else { last.likely_year() }?, number)
        }
        (Digits(Number { value: year, digits: 4 }), Word(name)) => {
            date(year, month_named(name)?, last.value)
        }
        (Digits(day), Word(name)) | (Word(name), Digits(day)) => {
            date(last.year()?, month_named(name)?, day.value)
        }
        _ => None,
    }
}

/// A date of two parts. `Jan 20`, `20-Jan` and `Mar-5` are days with no year, and `2015.01` is a
/// number.
fn month(first: Part, gap: Option<char>, second: Part) -> Option<NaiveDate> {
    use Part::{Digits, Word};

    let (year, month) = match (first, gap, second) {
        (Word(name), Some('-' | '/' | '\''), Digits(year @ Number { digits: 2, .. })) => {
            (year.year()?, month_named(name)?)
        }
        (Word(name), _, Digits(year)) | (Digits(year), _, Word(name)) => {
            (year.likely_year()?, month_named(name)?)
        }
        (Digits(year), Some('-' | '/' | '年'), Digits(Number { value, digits: ..=2 })) => {
            // `2011-12` reads as December, so `2012-13` must be a date too, or a column of school
            // years would lose some. They stay in order.
            let year = year.likely_year()?;
            let is_school_year = value == (year + 1) % 100 && !(1..=12).contains(&value);
            (year, if is_school_year { 1 } else { value })
        }
        (Digits(Number { value, digits: ..=2 }), Some('-' | '/'), Digits(year)) => {
            (year.likely_year()?, value)
        }
        _ => return None,
    };
    date(year, month, 1)
}

/// ISO 8601's `2015-W05`, `2015-W05-3` and `2015W053`.
fn scan_week(year: Number, week: Number, text: &mut Scanner) -> Option<NaiveDate> {
    let (week, day) = match week.digits {
        3 => (week.value / 10, week.value % 10),
        _ => (week.value, if text.eat('-') { text.number(1, 1)? } else { 1 }),
    };
    let day = Weekday::try_from((day as u8).checked_sub(1)?).ok()?;
    NaiveDate::from_isoywd_opt(year.likely_year()? as i32, week, day)
}

/// Milliseconds from midnight in UTC.
fn scan_time(text: &mut Scanner) -> Option<i64> {
    let is_iso = text.take(|char| matches!(char, 'T' | ',' | ':') || char.is_whitespace()) == "T";
    if text.0.starts_with(char::is_alphabetic) {
        text.eat_word(&["at", "um", "à"]);
    }
    let compact = if is_iso { text.attempt(Clock::scan_compact) } else { None };
    let clock = compact.or_else(|| Clock::scan(text))?;
    let is_time = is_iso || clock.minutes.is_some() || clock.has_am_or_pm;
    let seconds =
        clock.whole_seconds().filter(|&seconds| clock.hours < 24 || seconds == DAY_SECONDS);
    let digits = clock.fraction.bytes().chain(*b"000").take(3);
    let milliseconds = digits.fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0'));
    Some((seconds.filter(|_| is_time)? - 60 * i64::from(scan_zone(text)?)) * 1000 + milliseconds)
}

fn scan_part<'a>(text: &mut Scanner<'a>) -> Option<Part<'a>> {
    let before = text.0.len();
    let part = if text.0.as_bytes().first()?.is_ascii_digit() {
        Part::Digits(Number { value: text.number(1, 4)?, digits: before - text.0.len() })
    } else {
        let word = Some(text.word()).filter(|word| !word.is_empty())?;
        // French Excel writes `janv.-20`.
        text.0 = text.0.strip_prefix('.').filter(|it| it.starts_with('-')).unwrap_or(text.0);
        Part::Word(word)
    };
    let mut ahead = *text;
    ahead.skip_spaces();
    if ahead.0.starts_with(|next: char| next.is_ascii_alphabetic() || next == 'º') {
        text.eat_word(&["st", "nd", "rd", "th", "er", "º"]);
        text.eat_word(&["of", "de", "del"]);
    }
    Some(part)
}

/// What stands between two parts, if anything. A comma counts as a space.
fn scan_gap(text: &mut Scanner) -> Option<char> {
    let mark = text.one_of(&['-', '/', '.', '年', '月', '년', '월']);
    let spaces = text.take(|char| char == ',' || char.is_whitespace());
    match text.one_of(&['\'', '’']).or(mark) {
        Some('’') => Some('\''),
        Some('년') => Some('年'),
        Some('월') => Some('月'),
        mark => mark.or((!spaces.is_empty()).then_some(' ')),
    }
}
