//! Hours, minutes and seconds, and the time zone that may follow them.

use super::calendar_names::zone_named;
use super::scanner::Scanner;

/// `9`, `9:30`, `27:15:03.5`, `9.30 pm` or `9h30`, as written.
pub struct Clock<'a> {
    /// On the 24-hour clock, if the text says am or pm.
    pub hours: u32,
    /// With the mark before them.
    pub minutes: Option<(char, u32)>,
    pub seconds: Option<u32>,
    /// The digits after the last decimal mark.
    pub fraction: &'a str,
    pub has_am_or_pm: bool,
}

impl<'a> Clock<'a> {
    pub fn scan(text: &mut Scanner<'a>) -> Option<Self> {
        // Chinese, Japanese and Korean put the word first.
        let is_pm = if text.0.is_ascii() { None } else { text.attempt(is_afternoon) };
        text.skip_spaces();
        let hours = text.number(1, 6)?;
        let minutes = text.attempt(|it| Some((it.one_of(&[':', '.', 'h'])?, it.number(2, 2)?)));
        let seconds = minutes
            .and_then(|(mark, _)| text.attempt(|it| it.one_of(&[mark]).and(it.number(2, 2))));
        let fraction = if minutes.is_some() { fraction(text) } else { "" };
        let is_pm = is_pm.or_else(|| text.attempt(is_afternoon));
        let hours = match (is_pm, hours) {
            (None, _) => hours,
            (Some(false), 0..=12) => hours % 12,
            // Some programs write `13:00 PM`.
            (Some(true), 1..=12) => hours % 12 + 12,
            (Some(true), 13..=23) if minutes.is_some() => hours,
            _ => return None,
        };
        Some(Self { hours, minutes, seconds, fraction, has_am_or_pm: is_pm.is_some() })
    }

    /// ISO 8601's `0930` and `093000.25`.
    pub fn scan_compact(text: &mut Scanner<'a>) -> Option<Self> {
        let digits = Some(text.digits()).filter(|digits| matches!(digits.len(), 4 | 6))?;
        let pair = |at: usize| digits.get(at..at + 2)?.parse().ok();
        let (hours, minutes, seconds) = (pair(0)?, Some((':', pair(2)?)), pair(4));
        let fraction = if seconds.is_some() { fraction(text) } else { "" };
        Some(Self { hours, minutes, seconds, fraction, has_am_or_pm: false })
    }

    /// Without the fraction. The 60th second is a leap second.
    pub fn whole_seconds(&self) -> Option<i64> {
        let minutes = i64::from(self.minutes.map_or(0, |(_, minutes)| minutes));
        let seconds = i64::from(self.seconds.unwrap_or(0));
        (minutes < 60 && seconds <= 60)
            .then_some((i64::from(self.hours) * 60 + minutes) * 60 + seconds)
    }
}

fn fraction<'a>(text: &mut Scanner<'a>) -> &'a str {
    if text.one_of(&['.', ',']).is_some() { text.digits() } else { "" }
}

fn is_afternoon(text: &mut Scanner) -> Option<bool> {
    const WORDS: [[&str; 4]; 2] = [["am", "午前", "上午", "오전"], ["pm", "午後", "下午", "오후"]];

    text.skip_spaces();
    // Nearly every call ends here.
    if !text.0.starts_with(|it: char| "aApP".contains(it) || !it.is_ascii()) {
        return None;
    }
    let dotted = |text: &mut Scanner, letter| {
        let is_found = text.eat_word(&[letter]) && text.eat('.') && text.eat_word(&["m"]);
        is_found.then(|| text.eat('.'))
    };
    [(false, "a"), (true, "p")].into_iter().find_map(|(is_pm, letter)| {
        let is_found = text.eat_word(&WORDS[usize::from(is_pm)])
            || text.attempt(|ahead| dotted(ahead, letter)).is_some();
        is_found.then_some(is_pm)
    })
}

/// Minutes ahead of UTC, which are 0 if no zone follows.
pub fn scan_zone(text: &mut Scanner) -> Option<i32> {
    if text.is_done() {
        return Some(0);
    }
    let named = text.attempt(|ahead| zone_named(ahead.word())).unwrap_or(0);
    text.skip_spaces();
    let Some(sign) = text.one_of(&['-', '+']) else {
        return Some(named);
    };
    let (hours, minutes): (u32, u32) = match text.digits() {
        both if both.len() == 4 => (both[..2].parse().ok()?, both[2..].parse().ok()?),
        hours => (hours.parse().ok()?, if text.eat(':') { text.number(2, 2)? } else { 0 }),
    };
    // A name after the offset adds nothing: Go's `CET`, Java's `[Europe/Oslo]`, JavaScript's `(…)`.
    text.skip_spaces();
    text.take(|char| char.is_ascii_uppercase());
    if text.0.starts_with(['(', '[']) && text.0.ends_with([')', ']']) {
        text.0 = "";
    }
    let sign = if sign == '-' { -1 } else { 1 };
    (named == 0 && hours < 24 && minutes < 60).then(|| sign * (hours * 60 + minutes) as i32)
}
