//! CSV's grammar: cells, quotes and line ends.
//!
//! It is RFC 4180 with any line ending, with spaces allowed round a quoted cell, and with a quote
//! taken literally inside an unquoted one. Tests hold it to csv-core, which cannot serve here: that
//! accepts an unclosed quote, counts only `\n` as a line, and cannot hand over to a number parser.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2};

use crate::error::Result;
use crate::table::limits::MAX_CELL_BYTES;
use crate::{bail, error};

/// Both are ASCII, so text can be cut at either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Syntax {
    pub delimiter: u8,
    pub quote: Option<u8>,
}

impl Syntax {
    fn is_padding(self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t') && byte != self.delimiter
    }

    fn ends_cell(self, byte: u8) -> bool {
        byte == self.delimiter || matches!(byte, b'\n' | b'\r')
    }

    /// The first end of a row at or after `least`, in bytes that start with a row. It visits only
    /// quotes, so it is quick enough to run ahead of several parsing threads.
    pub fn row_end(self, bytes: &[u8], least: usize) -> Option<usize> {
        let line_end = |from: usize| Some(from + memchr2(b'\n', b'\r', bytes.get(from..)?)?);
        let (mut at, mut end) = (0, line_end(least)?);
        while let Some((quote, offset)) =
            self.quote.and_then(|quote| Some((quote, memchr(quote, &bytes[at..end])?)))
        {
            let before = bytes[..at + offset].iter().rfind(|&&byte| !self.is_padding(byte));
            at += offset + 1;
            if before.is_none_or(|&byte| self.ends_cell(byte)) {
                at = closing_quote(bytes, at, quote)? + 1;
            }
            if at > end {
                end = line_end(at)?;
            }
        }
        match bytes[end] {
            b'\r' => bytes.get(end + 1).map(|&next| end + 1 + usize::from(next == b'\n')),
            _ => Some(end + 1),
        }
    }
}

/// Passes over doubled quotes.
fn closing_quote(bytes: &[u8], mut at: usize, quote: u8) -> Option<usize> {
    loop {
        at += memchr(quote, &bytes[at..])?;
        if bytes.get(at + 1) != Some(&quote) {
            return Some(at);
        }
        at += 2;
    }
}

pub fn count_line_ends(bytes: &[u8]) -> usize {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    pub line: u64,
    pub syntax: Syntax,
}

impl<'a> Cursor<'a> {
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Whether a cell that starts here could end after `length` bytes.
    #[inline]
    pub fn ends_after(&self, length: usize) -> bool {
        self.rest().get(length).is_none_or(|&byte| self.syntax.ends_cell(byte))
    }

    /// Reads a cell, and stops at what ends it.
    pub fn cell(&mut self) -> Result<Cow<'a, str>> {
        let (rest, start) = (self.rest(), self.at);
        let padding = self.padding();
        if let Some(quote) = self.syntax.quote.filter(|quote| rest.get(padding) == Some(quote)) {
            return self.quoted_cell(start + padding + 1, quote);
        }
        let length =
            rest.iter().position(|&byte| self.syntax.ends_cell(byte)).unwrap_or(rest.len());
        if length > MAX_CELL_BYTES {
            bail!(
                LimitExceeded,
                "Line {} has a cell of more than {MAX_CELL_BYTES} bytes.",
                self.line
            );
        }
        self.at += length;
        Ok(self.text[start..self.at].into())
    }

    /// Steps over what ended a cell, and returns whether the row goes on.
    #[inline]
    pub fn next_cell(&mut self) -> bool {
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

    fn padding(&self) -> usize {
        self.rest().iter().take_while(|&&byte| self.syntax.is_padding(byte)).count()
    }

    fn quoted_cell(&mut self, start: usize, quote: u8) -> Result<Cow<'a, str>> {
        const FIX: &str =
            "If quotes are ordinary characters in this file, pass quote: false to csv().";
        let line = self.line;
        let end = closing_quote(self.text.as_bytes(), start, quote);
        if end.unwrap_or(self.text.len()) - start > MAX_CELL_BYTES {
            bail!(
                LimitExceeded,
                "Line {line} opens a quote that is not closed within {MAX_CELL_BYTES} bytes, the \
                 limit for a cell. {FIX}"
            );
        }
        let end = end.ok_or_else(|| {
            error!(InvalidData, "Line {line} opens a quote that is never closed. {FIX}")
        })?;
        self.at = end + 1;
        self.at += self.padding();
        if !self.ends_after(0) {
            bail!(
                InvalidData,
                "Line {line} opens a quoted cell that has text after its closing quote. A quote \
                 inside one must be doubled. {FIX}"
            );
        }
        let cell = &self.text[start..end];
        if !cell.bytes().any(|byte| matches!(byte, b'\r' | b'\n') || byte == quote) {
            return Ok(cell.into());
        }
        self.line += count_line_ends(cell.as_bytes()) as u64;
        Ok(unescape(cell, quote).into())
    }
}

/// Halves each doubled quote, and makes every line end a line feed.
fn unescape(cell: &str, quote: u8) -> String {
    let (mut text, mut rest) = (String::with_capacity(cell.len()), cell);
    while let Some(at) = rest.bytes().position(|byte| byte == quote || byte == b'\r') {
        let is_quote = rest.as_bytes()[at] == quote;
        let kept = if is_quote { char::from(quote) } else { '\n' };
        text.push_str(&rest[..at]);
        text.push(kept);
        rest = rest[at + 1..].strip_prefix(kept).unwrap_or(&rest[at + 1..]);
    }
    text + rest
}
