//! Reads cells from text that holds whole rows.

use std::borrow::Cow;

use memchr::memchr2;

use super::mends::Mend;
use super::syntax::{Quoting, Syntax, count_line_ends};
use crate::error;
use crate::error::{Error, Result};
use crate::table::limits::MAX_CELL_BYTES;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    pub line: u64,
    pub syntax: Syntax,
    /// What the quotes of the current row needed.
    pub mend: Option<Mend>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, line: u64, syntax: Syntax) -> Self {
        Self { text, at: 0, line, syntax, mend: None }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline]
    pub fn start_row(&mut self) {
        self.mend = None;
        if self.syntax.is_aligned {
            self.skip_delimiters();
        }
    }

    /// Whether a cell that starts here could end after `length` bytes.
    #[inline(always)]
    pub fn ends_after(&self, length: usize) -> bool {
        self.rest().get(length).is_none_or(|&byte| self.syntax.ends_cell(byte))
    }

    /// Reads a cell, and stops at what ends it.
    pub fn cell(&mut self) -> Result<Cow<'a, str>> {
        let (rest, start) = (self.rest(), self.at);
        let padding = self.padding();
        if let Some(quote) = self.syntax.quote.filter(|quote| rest.get(padding) == Some(quote))
            && let Some(cell) = self.quoted_cell(start + padding + 1, quote)?
        {
            return Ok(cell);
        }
        let length =
            rest.iter().position(|&byte| self.syntax.ends_cell(byte)).unwrap_or(rest.len());
        if length > MAX_CELL_BYTES {
            return Err(self.too_long());
        }
        self.at += length;
        Ok(self.text[start..self.at].into())
    }

    /// Steps over what ended a cell, and returns whether the row goes on.
    #[inline(always)]
    pub fn next_cell(&mut self) -> bool {
        if self.syntax.is_aligned {
            self.skip_delimiters();
            if !self.ends_after(0) {
                return true;
            }
        }
        let (length, goes_on) = match self.rest() {
            [] => return false,
            [b'\r', b'\n', ..] => (2, false),
            [byte, ..] => (1, *byte == self.syntax.delimiter),
        };
        self.at += length;
        self.line += u64::from(!goes_on);
        goes_on
    }

    /// Goes to the start of the next line, with no regard for quotes.
    pub fn skip_line(&mut self) {
        self.at += memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
        self.next_cell();
    }

    fn skip_delimiters(&mut self) {
        self.at += self.rest().iter().take_while(|&&byte| self.syntax.is_delimiter(byte)).count();
    }

    fn padding(&self) -> usize {
        self.rest().iter().take_while(|&&byte| self.syntax.is_padding(byte)).count()
    }

    /// `None` if the quote is a stray one.
    fn quoted_cell(&mut self, start: usize, quote: u8) -> Result<Option<Cow<'a, str>>> {
        let quoting = self.syntax.quoting(&self.text.as_bytes()[start..], quote, true);
        let (length, mend) = match quoting {
            Ok(Quoting::Doubled(length)) => (length, None),
            Ok(Quoting::Backslashed(length)) => (length, Some(Mend::Backslash)),
            Ok(Quoting::Loose(length)) => (length, Some(Mend::StrayQuote)),
            Ok(Quoting::Stray) | Err(_) => {
                self.mend = Some(Mend::StrayQuote);
                return Ok(None);
            }
        };
        if length > MAX_CELL_BYTES {
            return Err(self.too_long());
        }
        self.mend = mend.or(self.mend);
        self.at = start + length + 1;
        self.at += self.padding();
        let cell = &self.text[start..start + length];
        if !cell.bytes().any(|byte| matches!(byte, b'\r' | b'\n') || byte == quote) {
            return Ok(Some(cell.into()));
        }
        self.line += count_line_ends(cell) as u64;
        Ok(Some(unescape(cell, quote.into(), mend == Some(Mend::Backslash)).into()))
    }

    #[cold]
    fn too_long(&self) -> Error {
        let line = self.line;
        error!(LimitExceeded, "Line {line} has a cell of more than {MAX_CELL_BYTES} bytes.")
            .at_line(line)
    }
}

/// Takes the escape off each quote, and makes every line end a line feed.
fn unescape(cell: &str, quote: char, has_backslashes: bool) -> String {
    let (mut text, mut rest) = (String::with_capacity(cell.len()), cell);
    let is_special =
        |byte: u8| byte == quote as u8 || byte == b'\r' || (has_backslashes && byte == b'\\');
    while let Some(at) = rest.bytes().position(is_special) {
        let after = &rest[at + 1..];
        let kept = match rest.as_bytes()[at] {
            b'\r' => '\n',
            b'\\' if !after.starts_with(quote) => '\\',
            _ => quote,
        };
        text.push_str(&rest[..at]);
        text.push(kept);
        rest = after.strip_prefix(kept).unwrap_or(after);
    }
    text + rest
}
