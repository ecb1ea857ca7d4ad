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

    pub fn take(&mut self, accepts: fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(|c| !accepts(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    pub fn skip_spaces(&mut self) {
        self.0 = self.0.trim_start();
    }

    pub fn digits(&mut self) -> &'a str {
        self.take(|char| char.is_ascii_digit())
    }

    /// A whole number of `least` to `most` digits.
    pub fn number(&mut self, least: usize, most: usize) -> Option<u32> {
        let digits = self.digits();
        digits.parse().ok().filter(|_| (least..=most).contains(&digits.len()))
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
