//! Numbers as people write them: `-1.5e3`, `1.234,5`, `($1,200)`, `12 %`.

use super::unicode::narrow;
use super::{Readings, is_one_of, trim};

const CURRENCY_SIGNS: &str = "$£€¥₹₩₽₺₪₱₫₴₦₸฿";
/// Case matters, and names that are more often something else, such as `R` and `ALL`, are absent.
#[rustfmt::skip]
const CURRENCY_NAMES: &[&str] = &[
    "AED", "ARS", "AUD", "BDT", "BGN", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK",
    "EGP", "EUR", "GBP", "HKD", "HUF", "IDR", "ILS", "INR", "ISK", "JPY", "KES", "KRW", "MXN",
    "MYR", "NGN", "NOK", "NZD", "PHP", "PKR", "PLN", "RMB", "RON", "RUB", "SAR", "SEK", "SGD",
    "THB", "TRY", "TWD", "UAH", "USD", "VND", "ZAR",
    "A$", "AU$", "C$", "CA$", "HK$", "MX$", "NT$", "NZ$", "R$", "S$", "US$", "CN¥", "JP¥",
    "Euro", "euro", "euros", "Fr", "Ft", "kr", "Kr", "Kč", "lei", "Rp", "Rs", "TL", "zł",
    "грн", "лв", "руб", "円", "元", "원",
];
/// What may stand between groups of digits, besides the mark that is not the decimal one.
const GROUP_SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
/// Longer text is no number. A double's digits, written out in full, fit.
const MAX_LENGTH: usize = 400;

/// Reads trimmed text. A percentage is its hundredth part.
pub fn read_number(text: &str) -> Readings {
    // Most numbers are plain, and only three decimals could also be a group of thousands.
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let whole = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match &digits[whole..] {
        _ if whole == 0 || text.len() > MAX_LENGTH => read_any_number(text),
        [] => Readings::certain(text.parse::<f64>().ok()),
        [b'.', decimals @ ..] if decimals.len() != 3 && decimals.iter().all(u8::is_ascii_digit) => {
            Readings { american: text.parse::<f64>().ok(), european: None }
        }
        _ => read_any_number(text),
    }
}

pub(super) fn read_any_number(text: &str) -> Readings {
    let text = narrow(text);
    // Excel's accounting format shows zero as a dash beside the currency.
    if split_unit(&text).is_some_and(|(_, rest)| trim(rest) == "-") {
        return Readings::certain(Some(0.0));
    }
    let Some(Affixed { digits, is_negative, unit, is_american }) = strip_affixes(&text) else {
        return Readings::default();
    };
    let read = |decimal, group| {
        let value = read_digits(digits, decimal, group, unit == Some("%"))?;
        Some(if is_negative { -value } else { value })
    };
    let readings = Readings { american: read('.', ','), european: read(',', '.') };
    if is_american && readings.is_ambiguous() {
        return Readings { european: None, ..readings };
    }
    readings
}

/// The number in `<0.5`, `> 100` or `≥3`.
pub fn read_bound(text: &str) -> Readings {
    let Some(rest) = text.strip_prefix(['<', '>', '≤', '≥', '≦', '≧', '＜', '＞']) else {
        return Readings::default();
    };
    read_number(trim(rest.strip_prefix(['=', '＝']).unwrap_or(rest)))
}

/// Whether text is a code such as `007`, whose zeros a number would lose.
pub fn has_leading_zero(text: &str) -> bool {
    let is_digit = |char| matches!(char, '0'..='9' | '０'..='９');
    text.strip_prefix(['0', '０'])
        .is_some_and(|rest| !rest.is_empty() && rest.chars().all(is_digit))
}

/// The percent sign, or the currency's sign or name, of a text that is a number.
#[cfg(feature = "train")]
pub fn unit_name(text: &str) -> Option<&'static str> {
    strip_affixes(&narrow(text))?.unit
}

struct Affixed<'a> {
    digits: &'a str,
    is_negative: bool,
    unit: Option<&'static str>,
    /// A leading dollar or pound sign goes with a decimal point.
    is_american: bool,
}

/// Takes off at most one sign and one unit, in whichever order and on whichever side they are.
fn strip_affixes(text: &str) -> Option<Affixed<'_>> {
    let is_infinity = || {
        text.as_bytes().windows(3).any(|it| it.eq_ignore_ascii_case(b"inf") || it == "∞".as_bytes())
    };
    if text.len() > MAX_LENGTH || !(text.bytes().any(|it| it.is_ascii_digit()) || is_infinity()) {
        return None;
    }
    let mut number = Affixed { digits: text, is_negative: false, unit: None, is_american: false };
    let (mut signs, mut units) = (0, 0);
    while signs <= 1 && units <= 1 {
        let text = number.digits;
        let is_digit = |end: Option<&u8>| end.is_some_and(u8::is_ascii_digit);
        if is_digit(text.as_bytes().first()) && is_digit(text.as_bytes().last()) {
            return Some(number);
        }
        let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
        let minus = || text.strip_prefix(MINUS_SIGNS).or_else(|| text.strip_suffix('-'));
        let rest = if let Some(rest) = strip_dash_for_cents(text) {
            rest
        } else if let Some(rest) = bracketed().or_else(minus) {
            (signs, number.is_negative) = (signs + 1, true);
            rest
        } else if let Some(rest) = text.strip_prefix('+') {
            signs += 1;
            rest
        } else if let Some((unit, rest)) = split_unit(text) {
            (units, number.unit) = (units + 1, Some(unit));
            number.is_american = text.starts_with(['$', '£']);
            rest
        } else {
            return Some(number);
        };
        number.digits = trim(rest);
    }
    None
}

/// The dash of `5,-` and `5.–` stands for no cents. The mark stays, and tells the convention.
fn strip_dash_for_cents(text: &str) -> Option<&str> {
    let rest = text.trim_end_matches(['-', '–', '—']);
    (rest.len() < text.len() && rest.ends_with([',', '.'])).then_some(rest)
}

/// The unit at either end, and the rest. A name may end in a point, as in `Rs. 500` and `5 kr.`
fn split_unit(text: &str) -> Option<(&'static str, &str)> {
    let is_sign = |char: char| char == '$' || (!char.is_ascii() && CURRENCY_SIGNS.contains(char));
    let is_in_unit = |char: char| char.is_alphabetic() || is_sign(char);
    let sign = |char: Option<char>| CURRENCY_SIGNS.matches(char.filter(|&it| is_sign(it))?).next();
    let name = |word: &str| match word {
        "" => None,
        _ => CURRENCY_NAMES.iter().copied().find(|&name| name == word),
    };

    if let Some(sign) = sign(text.chars().next()) {
        return Some((sign, &text[sign.len()..]));
    }
    let rest = text.trim_start_matches(is_in_unit);
    if let Some(name) = name(&text[..text.len() - rest.len()]) {
        let is_abbreviation = name.ends_with(char::is_lowercase);
        return Some((name, rest.strip_prefix('.').filter(|_| is_abbreviation).unwrap_or(rest)));
    }
    let undotted = text.strip_suffix('.').unwrap_or(text);
    let rest = undotted.trim_end_matches(is_in_unit);
    if let Some(name) = name(&undotted[rest.len()..]) {
        return Some((name, rest));
    }
    let sign = if text.ends_with('%') { "%" } else { sign(text.chars().next_back())? };
    Some((sign, &text[..text.len() - sign.len()]))
}

/// Rewrites the digits in the plain form, so that the value is rounded only once.
fn read_digits(text: &str, decimal: char, group: char, is_percent: bool) -> Option<f64> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == decimal) {
        return is_one_of(text, &["inf", "infinity", "∞"]).then_some(f64::INFINITY);
    }
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let is_separator = |char: char| char == group || GROUP_SEPARATORS.contains(&char);
    let separator = whole.chars().find(|&char| is_separator(char));
    if separator.is_some_and(|separator| !is_grouped(whole, separator)) || fraction.contains('.') {
        return None;
    }
    if separator.is_none() && !is_percent && (decimal == '.' || whole.len() == text.len()) {
        return text.parse::<f64>().ok();
    }
    let mut plain: String = whole.chars().filter(|&char| Some(char) != separator).collect();
    if whole.len() < text.len() {
        plain.push('.');
        plain.push_str(fraction);
    }
    if is_percent {
        plain.push_str("e-2");
    }
    plain.parse::<f64>().ok()
}

/// Groups of three, as in `1,234,567`, or of two before the last, as in India's `12,34,567`.
fn is_grouped(whole: &str, separator: char) -> bool {
    let fits = |width: usize| {
        let mut groups = whole.split(separator);
        let (first, last) = (groups.next().unwrap_or(""), groups.next_back().unwrap_or(""));
        (1..=width).contains(&first.len()) && last.len() == 3 && groups.all(|g| g.len() == width)
    };
    let is_digits = whole.chars().all(|char| char.is_ascii_digit() || char == separator);
    is_digits && !whole.starts_with('0') && (fits(3) || (separator == ',' && fits(2)))
}

/// The tight path for CSV: the number that `bytes` start with, and its length. It gives up on
/// anything but `-123.45` and, if `decimal` is a point, exponents. [`read_number`] is its twin.
#[cfg(feature = "train")]
#[inline(always)]
pub fn read_plain_prefix(bytes: &[u8], decimal: Option<u8>) -> Option<(f64, usize)> {
    /// Up to this many digits, they and the power of ten are exact, so one division rounds right.
    const EXACT_DIGITS: usize = 15;
    const POWERS_OF_TEN: [f64; EXACT_DIGITS + 1] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

    let start = usize::from(*bytes.first()? == b'-');
    let (mut mantissa, mut end) = take_digits(bytes, start, 0);
    let (whole, mut places) = (end - start, 0);
    if whole == 0 || (whole > 1 && bytes[start] == b'0') {
        return None;
    }
    if decimal.is_some() && bytes.get(end).copied() == decimal {
        let fraction = end + 1;
        (mantissa, end) = take_decimals(bytes, fraction, mantissa);
        places = end - fraction;
    }
    if whole + places > EXACT_DIGITS || matches!(bytes.get(end), Some(b'e' | b'E')) {
        let (magnitude, length) = read_long(&bytes[start..], end - start)?;
        let value = f64::from_bits(magnitude.to_bits() | (start as u64) << 63);
        return (decimal == Some(b'.')).then_some((value, start + length));
    }
    // Signs are random in real columns, so a branch on this one would often be mispredicted.
    let magnitude = mantissa as i64 as f64 / POWERS_OF_TEN[places];
    Some((f64::from_bits(magnitude.to_bits() | (start as u64) << 63), end))
}

/// Finishes an unsigned number that has many digits, or an exponent at `end`.
#[cfg(feature = "train")]
fn read_long(bytes: &[u8], mut end: usize) -> Option<(f64, usize)> {
    const EXPONENT_DIGITS: usize = 4;

    if let Some(b'e' | b'E') = bytes.get(end) {
        let sign = bytes.get(end + 1).copied();
        let first = end + 1 + usize::from(matches!(sign, Some(b'-' | b'+')));
        end = take_digits(bytes, first, 0).1;
        if !(1..=EXPONENT_DIGITS).contains(&(end - first)) {
            return None;
        }
    }
    if end >= MAX_LENGTH {
        return None;
    }
    Some((str::from_utf8(&bytes[..end]).ok()?.parse().ok()?, end))
}

#[cfg(feature = "train")]
#[inline(always)]
fn take_digits(bytes: &[u8], mut at: usize, mut value: u64) -> (u64, usize) {
    while let Some(digit @ 0..10) = bytes.get(at).map(|byte| byte.wrapping_sub(b'0')) {
        value = value.wrapping_mul(10).wrapping_add(digit.into());
        at += 1;
    }
    (value, at)
}

/// [`take_digits`] for a run whose length varies from cell to cell: up to seven need no branch.
#[cfg(feature = "train")]
#[inline(always)]
fn take_decimals(bytes: &[u8], at: usize, value: u64) -> (u64, usize) {
    const POWERS_OF_TEN: [u64; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);

    let word = bytes[at..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word));
    let digits = word ^ each(b'0');
    // Adding 6 carries anything above 9 into its byte's upper half.
    let count =
        ((digits | digits.wrapping_add(each(6))) & each(0xf0)).trailing_zeros() as usize / 8;
    if !(1..8).contains(&count) {
        return take_digits(bytes, at, value);
    }
    // Neighbouring digits join into twos, fours and eights.
    let ones = digits << (64 - 8 * count);
    let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    let eight = (fours * 10_000 + (fours >> 32)) & 0xffff_ffff;
    (value.wrapping_mul(POWERS_OF_TEN[count]).wrapping_add(eight), at + count)
}
