//! Takes dates and times apart, from the left.

use super::is_one_of;
use super::unicode::is_letter;

/// The text that is left.
#[derive(Clone, Copy)]
pub struct Scanner<'a>(pub &'a str);

impl<'a> Scanner<'a> {
    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }

    /// Moves on only if `read` finds something.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub fn take(&mut self, accepts: impl Fn(char) -> bool) -> &'a str {
        self.take_bytes(self.0.find(|char| !accepts(char)).unwrap_or(self.0.len()))
    }

    fn take_bytes(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    pub fn skip_spaces(&mut self) {
        if !self.0.as_bytes().first().is_none_or(u8::is_ascii_graphic) {
            self.0 = self.0.trim_start();
        }
    }

    pub fn digits(&mut self) -> &'a str {
        self.take_bytes(self.0.bytes().take_while(u8::is_ascii_digit).count())
    }

    /// A whole number of `least` to `most` digits, which is at most nine.
    pub fn number(&mut self, least: usize, most: usize) -> Option<u32> {
        let digits = self.digits();
        let value = || digits.bytes().fold(0, |sum, digit| 10 * sum + u32::from(digit - b'0'));
        (least..=most).contains(&digits.len()).then(value)
    }

    /// The letters after any spaces.
    pub fn word(&mut self) -> &'a str {
        self.skip_spaces();
        self.take(is_letter)
    }

    pub fn eat_word(&mut self, words: &[&str]) -> bool {
        self.attempt(|ahead| is_one_of(ahead.word(), words).then_some(())).is_some()
    }

    pub fn eat(&mut self, char: char) -> bool {
        self.one_of(&[char]).is_some()
    }

    pub fn one_of(&mut self, chars: &[char]) -> Option<char> {
        let first = self.0.chars().next().filter(|first| chars.contains(first))?;
        self.0 = &self.0[first.len_utf8()..];
        Some(first)
    }
}
