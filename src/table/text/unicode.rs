//! One spelling for characters that have several.

use std::borrow::Cow;

/// Zero-width spaces, the soft hyphen and direction marks. Joiners are absent: they change words.
const INVISIBLE: [char; 6] = ['\u{ad}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'];

/// Writes full-width digits, letters, signs and spaces in their usual width.
pub fn narrow(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || text.chars().all(|char| narrow_char(char) == char) {
        return text.into();
    }
    text.chars().map(narrow_char).collect()
}

fn narrow_char(char: char) -> char {
    match char {
        '！'..='～' => char::from((char as u32 - '！' as u32) as u8 + b'!'),
        '\u{3000}' => ' ',
        '￡' => '£',
        '￥' => '¥',
        '￦' => '₩',
        _ => char,
    }
}

/// Narrow, decomposed and trimmed, with nothing invisible, and one space between words.
pub fn normalize(text: &str) -> Cow<'_, str> {
    let is_solid = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_graphic());
    if text.split(' ').all(is_solid) {
        return text.into();
    }
    let visible = text.chars().filter(|char| !INVISIBLE.contains(char));
    let decomposed = decompose(&String::from_iter(visible.map(narrow_char)));
    let normal = decomposed.split_whitespace().collect::<Vec<_>>().join(" ");
    if normal == text { text.into() } else { normal.into() }
}

/// Appends decomposed text in lower case, such that its capitals would give the same.
pub fn push_folded(folded: &mut String, text: &str) {
    if text.is_ascii() {
        return folded.extend(text.bytes().map(|byte| char::from(byte.to_ascii_lowercase())));
    }
    for char in text.chars().flat_map(char::to_lowercase) {
        match char {
            'ß' => folded.push_str("ss"),
            'ς' => folded.push('σ'),
            // Turkish pairs ı with I, and i with a dotted İ.
            'ı' => folded.push('i'),
            '\u{307}' if folded.ends_with('i') => {}
            _ => folded.push(char),
        }
    }
}

/// Normalized, and in lower case.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    push_folded(&mut folded, &normalize(text));
    folded
}

/// Into Unicode's form D, which is the same in every version for the characters that it has.
fn decompose(text: &str) -> String {
    #[cfg(target_arch = "wasm32")]
    return js_sys::JsString::from(text).normalize("NFD").into();
    #[cfg(not(target_arch = "wasm32"))]
    return unicode_normalization::UnicodeNormalization::nfd(text).collect();
}

/// A mark that decomposing takes off a letter or a kana.
pub fn is_accent(char: char) -> bool {
    matches!(char, '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}')
}

pub fn is_letter(char: char) -> bool {
    char.is_alphabetic() || is_accent(char)
}
