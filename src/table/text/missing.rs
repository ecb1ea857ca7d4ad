//! What people and programs write where they have no value.

use super::is_one_of;

/// From spreadsheets, R, pandas, SAS, databases and statistical offices, in lower case.
#[rustfmt::skip]
const MISSING_WORDS: &[&str] = &[
    "na", "n/a", "n.a.", "n.a", "n. a.", "#n/a", "#na", "<na>", "#n/a n/a",
    "nan", "-nan", "nat", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan",
    "null", "(null)", "<null>", "[null]", "none", "nil", "undefined", "\\n", "(blank)", "(empty)",
    "missing", "unknown", "not available", "not applicable", "no data",
    "0000-00-00", "0000-00-00 00:00:00",
    "n.d.", "n.d", "n/d", "s/d", "k.a.", "k. a.", "n.v.t.", "н/д",
    "?", "??", "???", ":", ".", "..", "...", "…", "-", "--", "---", "–", "—", "−", "－",
];
/// What follows the `#` in the errors that have neither a slash nor a closing mark.
const BARE_ERRORS: [&str; 8] =
    ["NV", "NA", "YOK", "HIÁNYZIK", "NEDOSTUPNÝ", "NENÍ_K_DISPOZICI", "GETTING_DATA", "Error"];

/// Whether trimmed text means "no value" in a column that is not text.
pub fn is_missing_word(text: &str) -> bool {
    is_one_of(text, MISSING_WORDS)
}

/// Whether trimmed text is a failed formula, in any language: `#DIV/0!`, `#¿NOMBRE?`, `#Н/Д`,
/// LibreOffice's `Err:502`, or the `#####` of a narrow column.
pub fn is_spreadsheet_error(text: &str) -> bool {
    let Some(name) = text.strip_prefix('#') else {
        let code = ["Err:", "Fehler:", "Ошибка:"].iter().find_map(|word| text.strip_prefix(word));
        return code.is_some_and(|code| code.len() == 3 && code.parse::<u16>().is_ok());
    };
    if BARE_ERRORS.contains(&name) || (name.len() >= 2 && name.bytes().all(|byte| byte == b'#')) {
        return true;
    }
    let is_capital = |char: char| char.is_alphabetic() && !char.is_lowercase();
    let name = name.trim_start_matches(['¡', '¿']);
    let stem = name.strip_suffix(['!', '?']);
    let is_marked = stem.is_some() || name.contains('/');
    let stem = stem.unwrap_or(name);
    is_marked
        && stem.starts_with(is_capital)
        && stem.chars().all(|char| is_capital(char) || "/0_. ".contains(char))
}
