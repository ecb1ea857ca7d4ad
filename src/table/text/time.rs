//! Times of day and durations, as milliseconds.

use super::clock::Clock;
use super::scanner::Scanner;
use super::{is_one_of, narrow_with_digits};

const SECOND: f64 = 1000.0;
const MINUTE: f64 = 60.0 * SECOND;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;
/// Months and years are absent, because they have no one length.
const UNITS: [(f64, &[&str]); 6] = [
    (7.0 * DAY, &["w", "wk", "wks", "week", "weeks"]),
    (DAY, &["d", "day", "days"]),
    (HOUR, &["h", "hr", "hrs", "hour", "hours", "std"]),
    (MINUTE, &["m", "min", "mins", "minute", "minutes"]),
    (SECOND, &["s", "sec", "secs", "second", "seconds"]),
    (1.0, &["ms", "msec", "millisecond", "milliseconds"]),
];

/// Reads trimmed text: `9:30 PM`, `27:15:03.5`, `3 days 04:05:06`, `PT1H30M`, `2h 30m`, `45 min`.
/// Two parts are hours and minutes, but with a fraction, as in `1:23.45`, minutes and seconds.
pub fn read_time(text: &str) -> Option<f64> {
    // One letter says too little: `5m` may be metres or millions, `1990s` a decade, `3D` a film.
    let amount = text.strip_suffix(|last: char| last.is_alphabetic() && last != 'h');
    let is_bare = |amount: &str| !amount.contains(|it: char| it.is_alphabetic() || it == ':');
    read_known_time(text).filter(|_| !amount.is_some_and(is_bare))
}

/// As [`read_time`], for a column that is known to hold times, where `45m` is minutes.
pub fn read_known_time(text: &str) -> Option<f64> {
    let text = narrow_with_digits(text)?;
    let mut text = Scanner(&text);
    let sign = scan_sign(&mut text);
    let whole = |read: &dyn Fn(&mut Scanner) -> Option<f64>| {
        let mut text = text;
        read(&mut text).filter(|_| text.is_done())
    };
    (whole(&scan_clock).or_else(|| whole(&scan_amounts)).or_else(|| whole(&scan_iso)))
        .map(|length| sign * length)
        .or_else(|| whole(&|text| scan_days_and_clock(text, sign)))
}

fn scan_sign(text: &mut Scanner) -> f64 {
    if matches!(text.one_of(&['-', '−', '+']), Some('-' | '−')) { -1.0 } else { 1.0 }
}

fn scan_clock(text: &mut Scanner) -> Option<f64> {
    let clock = Clock::scan(text)?;
    if !clock.has_am_or_pm && !matches!(clock.minutes, Some((':' | 'h', _))) {
        return None;
    }
    text.eat_word(&["z", "utc", "h", "hrs", "uhr"]);
    let is_stopwatch = clock.seconds.is_none() && !clock.fraction.is_empty();
    if is_stopwatch && clock.has_am_or_pm {
        return None;
    }
    let seconds = clock.whole_seconds()? / if is_stopwatch { 60 } else { 1 };
    let fraction = match clock.fraction {
        "" => 0.0,
        digits => format!("0.{digits}e3").parse().ok()?,
    };
    Some(seconds as f64 * SECOND + fraction)
}

/// In pandas and Python the sign belongs to the days alone: `-1 days +23:30:00` is half an hour ago.
fn scan_days_and_clock(text: &mut Scanner, sign: f64) -> Option<f64> {
    let days = text.number(1, 9).filter(|_| text.eat_word(&["d", "day", "days"]))?;
    text.eat(',');
    text.skip_spaces();
    Some(sign * f64::from(days) * DAY + scan_sign(text) * scan_clock(text)?)
}

/// `2h 30m`, `1 hour, 5 minutes`: amounts of ever smaller units.
fn scan_amounts(text: &mut Scanner) -> Option<f64> {
    let (mut total, mut units) = (0.0, UNITS.iter());
    loop {
        let (amount, word) = (scan_amount(text)?, text.word());
        total += amount * units.find(|(_, names)| is_one_of(word, names))?.0;
        text.one_of(&['.', ',']);
        text.skip_spaces();
        if text.is_done() {
            return Some(total);
        }
    }
}

/// ISO 8601's `P1DT2H30M`. Before the `T`, an `M` would be months.
fn scan_iso(text: &mut Scanner) -> Option<f64> {
    let period = text.0.strip_prefix('P')?;
    let (days, time) = period.split_once('T').unwrap_or((period, ""));
    let length = |part: &str, letters: &str| match part {
        "" => Some(0.0),
        _ if part.contains(|it: char| it.is_alphabetic() && !letters.contains(it)) => None,
        _ => scan_amounts(&mut Scanner(part)),
    };
    text.0 = "";
    Some(length(days, "WD")? + length(time, "HMS")?)
}

fn scan_amount(text: &mut Scanner) -> Option<f64> {
    let amount = text.take(|char| char.is_ascii_digit() || matches!(char, '.' | ','));
    match amount.split_once(',') {
        // `1,500 ms` has two readings.
        Some((_, fraction)) if fraction.len() == 3 => None,
        Some((whole, fraction)) => format!("{whole}.{fraction}").parse().ok(),
        None => amount.parse().ok(),
    }
}

/// Whether a column's times of two parts are minutes and seconds, as where a race passes an hour:
/// `59:30` would be days beside `1:02:03`.
#[cfg(feature = "train")]
pub fn are_minutes_first<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let longest = |colons: usize| {
        let alike = texts.clone().filter(|text| text.matches(':').count() == colons);
        alike.filter_map(read_known_time).reduce(f64::max)
    };
    longest(1)
        .zip(longest(2))
        .is_some_and(|(two, three)| (DAY..60.0 * HOUR).contains(&two) && 2.0 * three < two)
}

/// As [`read_known_time`], for a column of which [`are_minutes_first`] holds.
pub fn read_minutes_first(text: &str) -> Option<f64> {
    let is_bare =
        text.matches(':').count() == 1 && text.bytes().all(|it| it == b':' || it.is_ascii_digit());
    read_known_time(text).map(|time| if is_bare { time / 60.0 } else { time })
}
