//! Which text a spreadsheet would run as a formula when it opens a CSV file.

use crate::table::text::{read_known_time, read_number};

/// `=1+1`, `-A1`, `+2*3` and `@SUM(A1)` are. `-$5.00`, `+44 20 7946 0958` and `@alice` are not.
pub fn is_formula(text: &str) -> bool {
    let text = text.trim();
    let mut rest = text.chars();
    // East Asian spreadsheets take the wide forms too.
    match rest.next() {
        Some('=' | '＝') => rest.any(|it| it.is_alphanumeric() || it == '"'),
        Some('@' | '＠') => has_call(text),
        Some('+' | '-' | '＋' | '－') => {
            let is_value = read_number(text).exist() || read_known_time(text).is_some();
            !is_value && (has_call(text) || computes(rest))
        }
        _ => false,
    }
}

/// A function, as in `SUM(`, or a link to another program, as in `cmd|`.
fn has_call(text: &str) -> bool {
    let is_name = |before: &str| {
        before.trim_end_matches(|it: char| it.is_ascii_digit()).ends_with(char::is_alphabetic)
    };
    text.match_indices(['(', '（']).any(|(at, _)| is_name(&text[..at]))
        || text.split_once('|').is_some_and(|(_, after)| after.contains('!'))
}

/// Whether what follows a sign has a name where a value is due, or does arithmetic. A hyphen or
/// slash between digits does not count, since telephone numbers have them.
fn computes(text: impl Iterator<Item = char>) -> bool {
    let (mut is_value_due, mut has_operator) = (true, false);
    for char in text {
        match char {
            '+' | '*' | '^' | '&' | '=' | '<' | '>' => {
                (is_value_due, has_operator) = (true, has_operator || !is_value_due);
            }
            '-' | '/' | ':' | ',' | ';' => is_value_due = true,
            '0'..='9' if has_operator => return true,
            '0'..='9' => is_value_due = false,
            _ if is_value_due && char.is_alphabetic() => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::is_formula;

    #[test]
    fn formulas_are_told_from_text_that_starts_like_one() {
        #[rustfmt::skip]
        let formulas = [
            "=1+1", " =A1", "\t=\"\"", "＝SUM(A1)", "+SUM(A1:A9)", "-A1", "-$A$1", "- item", "-2+3",
            "+2*3", "-1-A1", "-(LOG10(5))", "-1:1 INDIRECT(B1)", "@SUM(1)", "-2+3+cmd|' /C calc'!A0",
            "@cmd|' /C calc'!A0",
        ];
        #[rustfmt::skip]
        let inert = [
            "", "a=1", "=", "===", "-", "--", "+/-", "-5", "-1e+5", "-$5.00", "-14.384,86", "-11%",
            "-USD 5", "-inf", "-5 kg", "-5°C", "-3 days", "-01:30", "+44 20 7946 0958",
            "+1 (555) 010-0100", "+49 30/123456", "+44 20 7946 0958 (mobile)", "+47 1234, +47 5678",
            "@alice", "@alice thanks (again)!",
        ];
        formulas.iter().for_each(|text| assert!(is_formula(text), "{text}"));
        inert.iter().for_each(|text| assert!(!is_formula(text), "{text}"));
    }
}
