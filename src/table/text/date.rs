//! Dates and times as UTC milliseconds. A time without a zone is UTC, wherever it is read.

use super::{Readings, is_one_of};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Two-digit years from this one on are in the 1900s, as POSIX has it.
const PIVOT_YEAR: i64 = 69;
const DAY_MS: i64 = 86_400_000;

/// Reads trimmed text: `2024-01-31T09:30:00+01:00`, `31.01.2024`, `1/31/24 9:30 AM`, `31 Jan 2024`.
pub fn read_date(text: &str) -> Readings {
    let mut scanner = Scanner(text);
    let read = scanner.days().and_then(|days| Some((days, scanner.time()?)));
    let Some(([month_first, day_first], time)) = read.filter(|_| scanner.0.is_empty()) else {
        return Readings::default();
    };
    let instant = |days: Option<i64>| days.map(|days| (days * DAY_MS) as f64 + time);
    if month_first == day_first {
        return Readings::certain(instant(day_first));
    }
    Readings { american: instant(month_first), european: instant(day_first) }
}

#[derive(Clone, Copy)]
enum Part {
    Number { value: i64, digits: usize },
    Month(i64),
}

/// The text that is left.
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    /// Days since 1970, if the month comes before the day and if it comes after.
    fn days(&mut self) -> Option<[Option<i64>; 2]> {
        use Part::{Month, Number};

        self.skip_weekday();
        let (first, gap) = (self.part()?, self.gap()?);
        let (second, second_gap) = (self.part()?, self.gap()?);
        let both = |year, month, day| Some([days_since_1970(year, month, day); 2]);
        match (first, second, self.part()?) {
            (Number { value: year, digits: 4 }, Month(month), Number { value: day, .. }) => {
                both(year, month, day)
            }
            (Number { value: day, .. }, Month(month), year)
            | (Month(month), Number { value: day, .. }, year) => both(full_year(year)?, month, day),
            _ if gap != second_gap || gap == ' ' => None,
            (
                Number { value: year, digits: 4 },
                Number { value: month, .. },
                Number { value, .. },
            ) => both(year, month, value),
            (Number { value: a, digits }, Number { value: b, digits: more }, year) => {
                // `1.2.10` is more often a version, and `24-01-02` may start with its year.
                let is_short = matches!(year, Number { digits: 2, .. });
                if is_short && (gap == '-' || (gap == '.' && digits + more < 4)) {
                    return None;
                }
                let year = full_year(year)?;
                Some([days_since_1970(year, a, b), days_since_1970(year, b, a)])
            }
            _ => None,
        }
    }

    /// Milliseconds to add to the date's midnight in UTC.
    fn time(&mut self) -> Option<f64> {
        if self.0.is_empty() {
            return Some(0.0);
        }
        self.take(|char| matches!(char, 'T' | ',') || char.is_whitespace());
        let hours = self.digits(1, 2)?;
        let minutes = self.eat(':').then(|| self.digits(2, 2))??;
        let seconds = if self.eat(':') { self.digits(2, 2)? } else { 0 };
        let mut milliseconds = 0;
        if self.eat('.') || self.eat(',') {
            let fraction = self.take(|char| char.is_ascii_digit()).bytes().chain(*b"000");
            milliseconds =
                fraction.take(3).fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0'));
        }
        let hours = self.on_24_hour_clock(hours)?;
        let minutes_in_utc = hours * 60 + minutes - self.zone_minutes()?;
        (hours < 24 && minutes < 60 && seconds <= 60)
            .then_some(((minutes_in_utc * 60 + seconds) * 1000 + milliseconds) as f64)
    }

    fn on_24_hour_clock(&mut self, hours: i64) -> Option<i64> {
        match ["am", "pm"].into_iter().position(|half| self.eat_word(&[half])) {
            Some(half) => (1..=12).contains(&hours).then_some(hours % 12 + 12 * half as i64),
            None => Some(hours),
        }
    }

    fn zone_minutes(&mut self) -> Option<i64> {
        self.eat_word(&["z", "utc", "gmt"]);
        self.take(char::is_whitespace);
        let Some(sign) = ['-', '+'].into_iter().position(|sign| self.eat(sign)) else {
            return Some(0);
        };
        let (hours, minutes): (i64, i64) = match self.take(|char| char.is_ascii_digit()) {
            both if both.len() == 4 => (both[..2].parse().ok()?, both[2..].parse().ok()?),
            hours => (hours.parse().ok()?, if self.eat(':') { self.digits(2, 2)? } else { 0 }),
        };
        (hours < 24 && minutes < 60).then(|| (2 * sign as i64 - 1) * (hours * 60 + minutes))
    }

    fn skip_weekday(&mut self) {
        let mut ahead = Self(self.0);
        if index_of_name(ahead.take(|char| char.is_ascii_alphabetic()), &WEEKDAYS).is_some() {
            ahead.gap();
            *self = ahead;
        }
    }

    fn part(&mut self) -> Option<Part> {
        let word = self.take(|char| char.is_ascii_alphabetic());
        if !word.is_empty() {
            return index_of_name(word, &MONTHS).map(|month| Part::Month(month as i64 + 1));
        }
        let before = self.0.len();
        let part = Part::Number { value: self.digits(1, 4)?, digits: before - self.0.len() };
        self.eat_word(&["st", "nd", "rd", "th"]);
        Some(part)
    }

    /// What stands between two parts; a comma counts as a space.
    fn gap(&mut self) -> Option<char> {
        let mark = ['-', '/', '.'].into_iter().find(|&mark| self.eat(mark));
        let spaces = self.take(|char| char == ',' || char.is_whitespace());
        mark.or((!spaces.is_empty()).then_some(' '))
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<i64> {
        let digits = self.take(|char| char.is_ascii_digit());
        digits.parse().ok().filter(|_| (least..=most).contains(&digits.len()))
    }

    fn eat_word(&mut self, words: &[&str]) -> bool {
        let mut ahead = Self(self.0.trim_start());
        let found = is_one_of(ahead.take(|char| char.is_ascii_alphabetic()), words);
        if found {
            *self = ahead;
        }
        found
    }

    fn eat(&mut self, char: char) -> bool {
        self.0.strip_prefix(char).map(|rest| self.0 = rest).is_some()
    }

    fn take(&mut self, accepts: fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(|c| !accepts(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }
}

/// A name may be cut short, down to three letters.
fn index_of_name(word: &str, names: &[&str]) -> Option<usize> {
    let starts_so = |name: &&str| name.get(..word.len()).is_some_and(|it| is_one_of(it, &[word]));
    names.iter().position(starts_so).filter(|_| word.len() >= 3)
}

fn full_year(part: Part) -> Option<i64> {
    match part {
        Part::Number { value, digits: 4 } => Some(value),
        Part::Number { value, digits: 2 } => {
            Some(value + if value < PIVOT_YEAR { 2000 } else { 1900 })
        }
        _ => None,
    }
}

fn days_since_1970(year: i64, month: i64, day: i64) -> Option<i64> {
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let lengths = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let months_before = usize::try_from(month - 1).ok()?;
    let days_before =
        |year: i64| 365 * year + (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    let in_year = lengths.iter().take(months_before).sum::<i64>() + day - 1;
    (1..=*lengths.get(months_before)?)
        .contains(&day)
        .then(|| days_before(year) - days_before(1970) + in_year)
}
