//! What a column's name says.

use super::unicode::{fold, is_letter, normalize};

/// Whole names of ids and row numbers, by their [`name_key`].
#[rustfmt::skip]
const ID_NAMES: &[&str] = &[
    "", "#", "№", "n°", "nº", "no", "nr", "index", "idx", "key", "pk", "uid", "pid", "uniquekey",
    "row", "rowname", "rownames", "rownum", "rowindex", "rowidx", "recordindex", "obs", "serial",
    "sno", "slno", "srno", "lfdnr", "level0", "unnamed0", "unnamed0_1",
    "序号", "编号", "編號", "番号",
];
const ID_WORDS: [&str; 5] = ["id", "uuid", "guid", "identifier", "identifiant"];
/// `has_id` and `id_count` say something about an id.
const MEASURE_WORDS: [&str; 8] = ["has", "is", "count", "length", "age", "type", "per", "of"];
/// What gets numbered in order to tell one from another, unlike a week or an atom.
#[rustfmt::skip]
const NUMBERED_THINGS: &[&str] = &[
    "account", "applicant", "application", "booking", "case", "claim", "client", "contract",
    "cust", "customer", "emp", "employee", "entry", "invoice", "item", "listing", "loan", "member",
    "movie", "object", "order", "participant", "passenger", "patient", "person", "phone", "player",
    "policy", "product", "receipt", "record", "ref", "reference", "registration", "respondent",
    "row", "sample", "serial", "session", "student", "subject", "ticket", "tracking",
    "transaction", "trip", "unique", "user",
];
const NUMBER_WORDS: [&str; 8] = ["id", "guid", "number", "no", "nr", "nbr", "key", "#"];

/// One key for `Monthly Charges`, `monthly_charges`, `MonthlyCharges` and `Monthly.Charges`.
pub fn name_key(name: &str) -> String {
    let is_separator = |char: char| " _.-,:;/?'’\"()[]".contains(char);
    let is_digit = |char: char| char.is_ascii_digit();
    let folded = fold(name);
    let mut key = String::with_capacity(folded.len());
    // At either end these are signs, not separators: `-1`, `.5`, `Rh-`.
    key.extend(folded.chars().next().filter(|first| matches!(first, '-' | '.')));
    for word in folded.split(is_separator) {
        if key.ends_with(is_digit) && word.starts_with(is_digit) {
            key.push('_');
        }
        key.push_str(word);
    }
    key.extend(folded.ends_with('-').then_some('-'));
    key
}

/// Whether a column is named like an id or a row number. Its values must still show that it is one.
pub fn is_id_name(name: &str) -> bool {
    let (key, words) = (name_key(name), words_of(name));
    let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let is_thing = |stem: Option<&str>| stem.is_some_and(|stem| NUMBERED_THINGS.contains(&stem));
    ID_NAMES.contains(&key.as_str())
        || name == "...1"
        || name.starts_with("__index_level_")
        || (has_any(&ID_WORDS) && !has_any(&MEASURE_WORDS))
        || NUMBER_WORDS.iter().any(|word| is_thing(key.strip_suffix(word)))
        || is_thing(key.strip_prefix("id"))
        || ["uuid", "kundennr", "kundennummer"].iter().any(|ending| key.ends_with(ending))
}

/// In lower case. `IDClient_no2` has `id`, `client` and `no`.
fn words_of(name: &str) -> Vec<String> {
    let chars: Vec<char> = normalize(name).chars().collect();
    let mut spaced = String::new();
    for (at, &char) in chars.iter().enumerate() {
        let is_small = |at: usize| chars.get(at).is_some_and(|char| char.is_lowercase());
        if char.is_uppercase() && (is_small(at.wrapping_sub(1)) || is_small(at + 1)) {
            spaced.push(' ');
        }
        spaced.push(if is_letter(char) { char } else { ' ' });
    }
    spaced.split_whitespace().map(fold).collect()
}
