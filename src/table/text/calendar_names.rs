//! The names of months, weekdays and time zones.

use std::borrow::Cow;

use super::unicode::{fold, is_accent};

/// English, then what differs in German, Dutch, French, Spanish, Italian, Portuguese, the
/// Scandinavian languages, Polish and Russian. Accents are left off, that of й too.
#[rustfmt::skip]
const MONTHS: [&[&str]; 12] = [
    &["january", "januari", "janner", "janvier", "enero", "gennaio", "janeiro", "styczen",
        "stycznia", "январь", "января"],
    &["february", "februari", "fevrier", "febrero", "febbraio", "fevereiro", "luty", "lutego",
        "февраль", "февраля"],
    &["march", "marz", "maerz", "mrz", "maart", "mrt", "mars", "marzo", "marco", "marts", "marzec",
        "marca", "марта"],
    &["april", "avril", "abril", "aprile", "kwiecien", "kwietnia", "апрель", "апреля"],
    &["may", "mai", "mei", "mayo", "maggio", "maio", "maja", "маи", "мая"],
    &["june", "juin", "junio", "giugno", "junho", "czerwiec", "czerwca", "июнь", "июня"],
    &["july", "juillet", "julio", "luglio", "julho", "lipiec", "lipca", "июль", "июля"],
    &["august", "augustus", "aout", "agosto", "augusti", "sierpien", "sierpnia", "августа"],
    &["september", "septembre", "septiembre", "settembre", "setembro", "wrzesien", "wrzesnia",
        "сентябрь", "сентября"],
    &["october", "oktober", "octobre", "octubre", "ottobre", "outubro", "pazdziernika", "октябрь",
        "октября"],
    &["november", "novembre", "noviembre", "novembro", "listopada", "ноябрь", "ноября"],
    &["december", "dezember", "decembre", "diciembre", "dicembre", "dezembro", "desember",
        "grudzien", "grudnia", "декабрь", "декабря"],
];
#[rustfmt::skip]
const WEEKDAYS: &[&str] = &[
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
    "montag", "dienstag", "mittwoch", "donnerstag", "freitag", "samstag", "sonntag",
    "lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche",
    "lunes", "martes", "miercoles", "jueves", "viernes", "sabado", "domingo",
    "lunedi", "martedi", "mercoledi", "giovedi", "venerdi", "sabato", "domenica",
];
/// Hours ahead of UTC. `CST` and `IST` each name several zones, and `CDT` comes with `CST`.
#[rustfmt::skip]
const ZONES: &[(&str, i8)] = &[
    ("z", 0), ("utc", 0), ("gmt", 0), ("ut", 0), ("bst", 1), ("wet", 0), ("west", 1),
    ("cet", 1), ("cest", 2), ("mez", 1), ("mesz", 2), ("eet", 2), ("eest", 3), ("sast", 2),
    ("est", -5), ("edt", -4), ("mst", -7), ("mdt", -6), ("pst", -8), ("pdt", -7),
    ("akst", -9), ("akdt", -8), ("hst", -10), ("hkt", 8), ("sgt", 8), ("jst", 9), ("kst", 9),
    ("awst", 8), ("aest", 10), ("aedt", 11), ("nzst", 12), ("nzdt", 13),
];

/// From 1 to 12.
pub fn month_named(word: &str) -> Option<u32> {
    let word = without_accents(word)?;
    let months = || (1..).zip(MONTHS);
    let english = months().find(|(_, names)| abbreviates(&word, names[0]));
    let other = || {
        let mut found = months().filter(|(_, names)| names.iter().any(|it| abbreviates(&word, it)));
        found.next().filter(|_| found.next().is_none())
    };
    english.or_else(other).map(|(month, _)| month)
}

pub fn is_weekday(word: &str) -> bool {
    without_accents(word).is_some_and(|word| WEEKDAYS.iter().any(|name| abbreviates(&word, name)))
}

/// Minutes ahead of UTC.
pub fn zone_named(word: &str) -> Option<i32> {
    let zone = ZONES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    zone.map(|&(_, hours)| 60 * i32::from(hours))
}

/// A name may be cut short, down to three letters.
fn without_accents(word: &str) -> Option<Cow<'_, str>> {
    let bare: Cow<str> =
        if word.is_ascii() { word.into() } else { fold(word).replace(is_accent, "").into() };
    bare.chars().nth(2).is_some().then_some(bare)
}

fn abbreviates(word: &str, name: &str) -> bool {
    name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}
