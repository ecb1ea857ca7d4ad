//! Which spellings are one category.

use std::borrow::Cow;

use super::is_one_of;
use super::unicode::{fold, is_letter, normalize, push_folded};

/// Two letters that are a word in any case, unlike `Mb` and `MB`.
const SHORT_WORDS: [&str; 10] = ["no", "ok", "on", "up", "ja", "si", "na", "mr", "dr", "да"];

/// One key for texts that differ only in spacing, Unicode form or the case of their words.
/// Case is kept where it may carry meaning: `m`, `mW`, `aB3x`.
pub fn category_key(text: &str) -> Cow<'_, str> {
    let text = normalize(text);
    if !text.chars().any(|char| char.is_uppercase() || matches!(char, 'ß' | 'ς' | 'ı')) {
        return text;
    }
    let is_gap = |char: char| !is_letter(char) && !char.is_ascii_digit();
    let has_word = text.split(is_gap).any(|token| shape_of(token) == Shape::Word);
    let mut key = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_gap) {
        match shape_of(piece.trim_end_matches(is_gap)) {
            Shape::Word => push_folded(&mut key, piece),
            Shape::Short if has_word => push_folded(&mut key, piece),
            _ => key.push_str(piece),
        }
    }
    if key == text { text } else { key.into() }
}

/// What a run of letters and digits looks like.
#[derive(PartialEq)]
enum Shape {
    Word,
    /// A code when it is alone, but part of a phrase in `Type A` or `St Louis`.
    Short,
    Code,
}

fn shape_of(token: &str) -> Shape {
    let word = token.trim_matches(|char: char| char.is_ascii_digit());
    if word.bytes().any(|byte| byte.is_ascii_digit()) || !is_cased_as_a_word(word) {
        return Shape::Code;
    }
    let letters = || word.chars().filter(|char| char.is_alphabetic());
    let is_word = match letters().count() {
        4.. => true,
        _ if word.len() < token.len() => false,
        3 => true,
        2 => {
            // `NY` is `ny`, but `AA`, `Aa` and `aa` are three genotypes.
            let is_one_case = letters().filter(|char| char.is_uppercase()).count() != 1;
            let bare = fold(&letters().collect::<String>());
            is_one_of(&bare, &SHORT_WORDS)
                || (is_one_case && letters().next() != letters().next_back())
        }
        1 => is_one_of(word, &["y", "n"]),
        _ => false,
    };
    if is_word { Shape::Word } else { Shape::Short }
}

/// All in capitals, or with two small letters after each inner capital, as in `McDonald`.
fn is_cased_as_a_word(word: &str) -> bool {
    let starts_syllable = |rest: &str| rest.chars().filter(|it| it.is_lowercase()).nth(1).is_some();
    let inner = word.strip_prefix(char::is_uppercase).unwrap_or(word);
    // ß often stays small among capitals.
    !word.chars().any(|char| char.is_lowercase() && char != 'ß')
        || inner.split(char::is_uppercase).skip(1).all(starts_syllable)
}

/// One key for all that a text may mean: any case, any word for yes or no, any way to print a
/// number. Texts with one [`category_key`] have one loose key.
pub fn loose_key(text: &str) -> String {
    let folded = fold(text);
    match folded.as_str() {
        "yes" | "y" | "t" => "true".into(),
        "no" | "n" | "f" => "false".into(),
        _ => exact_number(&folded).unwrap_or(folded),
    }
}

/// `-012.50` as `-125e-1`. It works on the digits, because a double would merge long ids.
fn exact_number(text: &str) -> Option<String> {
    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "+0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    // Programs print an exponent with its sign; `12e3` is more often a code.
    let exponent: i32 = exponent.parse().ok().filter(|_| exponent.starts_with(['-', '+']))?;
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let significant = digits.trim_end_matches('0');
    let exponent = i64::from(exponent) + whole.len() as i64 - significant.len() as i64;
    Some(match significant.trim_start_matches('0') {
        "" => "0".into(),
        digits => format!("{sign}{digits}e{exponent:+}"),
    })
}
