//! Amounts with a unit of measure: `40.5 kg`, `120km/h`, `$15/hr`.

use super::{is_one_of, trim};

/// Longer text after a number is a remark, and no unit.
const MAX_UNIT_BYTES: usize = 16;
/// These change the number before them, or make it a rank.
#[cfg(feature = "train")]
#[rustfmt::skip]
const NO_UNITS: &[&str] = &[
    "k", "mn", "bn", "mio", "mrd", "thousand", "million", "billion", "lakh", "lakhs", "crore", "cr",
    "万", "億", "亿", "st", "nd", "rd", "th",
];

/// For each kind of quantity, the size and the names of its units. An ounce is taken as a weight.
const QUANTITIES: [&[(f64, &[&str])]; 4] = [
    &[
        (1.0, &["mg"]),
        (1e3, &["g", "gr", "gram"]),
        (1e6, &["kg", "kilo", "kilogram"]),
        (28_349.523_125, &["oz", "ounce"]),
        (453_592.37, &["lb", "pound"]),
    ],
    &[
        (1.0, &["mm"]),
        (10.0, &["cm"]),
        (1e3, &["m", "meter", "metre"]),
        (1e6, &["km"]),
        (25.4, &["in", "inch", "inches"]),
        (304.8, &["ft", "foot", "feet"]),
        (1_609_344.0, &["mi", "mile"]),
    ],
    &[(1.0, &["ml", "cc"]), (10.0, &["cl"]), (100.0, &["dl"]), (1e3, &["l", "liter", "litre"])],
    &[(1.0, &["mo", "month"]), (12.0, &["yr", "year"])],
];

/// The text before the unit, and the unit. The first is not checked to be a number.
pub fn split_measure(text: &str) -> Option<(&str, &str)> {
    let starts_unit = |&(at, char): &(usize, char)| {
        let rest = &text[at + char.len_utf8()..];
        match char {
            'e' | 'E' => !rest.starts_with(|it: char| it.is_ascii_digit() || "+-".contains(it)),
            '/' => rest.trim_start().starts_with(char::is_alphabetic),
            _ => char.is_alphabetic() || "°℃℉".contains(char),
        }
    };
    let (amount, unit) = text.split_at(text.char_indices().find(starts_unit)?.0);
    let (amount, unit) = (trim(amount), unit.strip_suffix('.').unwrap_or(unit));
    (amount.ends_with(|it: char| it.is_ascii_digit()) && unit.len() <= MAX_UNIT_BYTES)
        .then_some((amount, unit))
}

/// What an amount in `from` must be multiplied and then divided by, to be one in `to`.
pub fn conversion(from: &str, to: &str) -> Option<(f64, f64)> {
    if singular(from).eq_ignore_ascii_case(singular(to)) {
        return Some((1.0, 1.0));
    }
    let ((quantity, from), (other, to)) = (find(from)?, find(to)?);
    (quantity == other).then_some(if from == to { (1.0, 1.0) } else { (from, to) })
}

/// Whether numbers that all have this after them are amounts, unlike `12B`, `5k` or `2x4`.
#[cfg(feature = "train")]
pub fn may_be_unit(unit: &str) -> bool {
    let is_letter = unit.len() == 1 && !["g", "m", "l", "L", "t", "V", "W"].contains(&unit);
    let name = unit.split('/').next().unwrap_or(unit).trim_end_matches(['2', '3']);
    !is_letter
        && !is_one_of(unit, NO_UNITS)
        && !name.contains(|it: char| it.is_ascii_digit())
        && !name.eq_ignore_ascii_case("x")
}

/// Whether it is a unit even among plain numbers, where `5m` may be millions and `2b` a flat.
#[cfg(feature = "train")]
pub fn is_sure_unit(unit: &str) -> bool {
    unit.contains(['/', '°']) || (unit != "m" && find(unit).is_some())
}

/// Its quantity and its size. A lone capital is something else, as in `5M` and `4G`, but for `L`.
fn find(unit: &str) -> Option<(usize, f64)> {
    let is_named = |names: &[&str]| is_one_of(unit, names) || is_one_of(singular(unit), names);
    let size_among =
        |units: &[(f64, &[&str])]| units.iter().find(|it| is_named(it.1)).map(|it| it.0);
    let mut quantities = QUANTITIES.iter().enumerate().filter(|_| !matches!(unit, "M" | "G"));
    quantities.find_map(|(quantity, units)| Some((quantity, size_among(units)?)))
}

/// `ms` is no plural of `m`.
fn singular(unit: &str) -> &str {
    unit.strip_suffix(['s', 'S']).filter(|stem| stem.len() > 1).unwrap_or(unit)
}
