//! CSV's grammar: where quoted cells and rows end.
//!
//! It is RFC 4180 with any line ending and with spaces allowed round a quoted cell. A cell that
//! breaks those rules is read as its writer most likely meant it. Tests hold the rest to csv-core,
//! which cannot serve here: it lets a stray quote swallow rows, counts only `\n` as a line, and
//! cannot hand over to a number parser.

use memchr::{memchr, memchr_iter, memchr2, memchr3_iter};

use crate::table::limits::MAX_CSV_ROW_BYTES;

/// How many undoubled quotes a cell may hold, which bounds the search for its end.
const MOST_LOOSE_QUOTES: usize = 64;

/// The delimiter and quote are ASCII, so text can be cut at either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Syntax {
    pub delimiter: u8,
    pub quote: Option<u8>,
    /// Any run of spaces and tabs is one delimiter.
    pub is_aligned: bool,
    /// Where `\"` could end a cell or stand for a quote, it stands for a quote.
    pub prefers_backslash: bool,
}

/// What a quote at the start of a cell turns out to be, with the length of what it encloses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// `"a ""b"" c"`
    Doubled(usize),
    /// `"a \"b\" c"`
    Backslashed(usize),
    /// `"a "b" c"`
    Loose(usize),
    /// `"a" b`, or `"a`
    Stray,
}

/// The answer lies in bytes that have not arrived.
#[derive(Debug)]
pub struct Undecided;

type Search = Result<Option<usize>, Undecided>;

impl Syntax {
    pub fn new(delimiter: u8, quote: Option<u8>) -> Self {
        Self { delimiter, quote, is_aligned: false, prefers_backslash: false }
    }

    #[inline]
    pub fn is_delimiter(self, byte: u8) -> bool {
        byte == self.delimiter || (byte == b'\t' && self.is_aligned)
    }

    pub fn is_padding(self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t') && !self.is_delimiter(byte)
    }

    #[inline]
    pub fn ends_cell(self, byte: u8) -> bool {
        self.is_delimiter(byte) || matches!(byte, b'\n' | b'\r')
    }

    /// The first end of a row at or after `least`, in bytes that start with a row; `None` if there
    /// is none yet. It visits only quotes, so it can run ahead of several parsing threads.
    #[inline(never)]
    pub fn row_end(self, bytes: &[u8], least: usize, is_whole: bool) -> Option<usize> {
        let line_end = |from: usize| Some(from + memchr2(b'\n', b'\r', bytes.get(from..)?)?);
        let (mut at, mut end) = (0, line_end(least)?);
        while let Some(offset) = self.quote.and_then(|quote| memchr(quote, &bytes[at..end])) {
            let before = bytes[..at + offset].iter().rfind(|&&byte| !self.is_padding(byte));
            at += offset + 1;
            if before.is_none_or(|&byte| self.ends_cell(byte)) {
                at += match self.quoting(&bytes[at..], bytes[at - 1], is_whole).ok()? {
                    Quoting::Doubled(it) | Quoting::Backslashed(it) | Quoting::Loose(it) => it + 1,
                    Quoting::Stray => 0,
                };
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

    /// `bytes` follow the opening quote. Cutting them at the end of any later row leaves the answer
    /// as it is, so a chunk is parsed just as it was cut.
    #[inline]
    pub fn quoting(self, bytes: &[u8], quote: u8, is_whole: bool) -> Result<Quoting, Undecided> {
        let is_whole = is_whole || bytes.len() >= MAX_CSV_ROW_BYTES;
        let bytes = &bytes[..bytes.len().min(MAX_CSV_ROW_BYTES)];
        let cell = QuotedCell { syntax: self, bytes, quote, is_whole };
        if self.prefers_backslash
            && let Some(length) = cell.backslashed()?
        {
            return Ok(Quoting::Backslashed(length));
        }
        if let Some(length) = cell.escaped_by(quote)? {
            return Ok(Quoting::Doubled(length));
        }
        if let Some(length) = cell.backslashed()? {
            return Ok(Quoting::Backslashed(length));
        }
        Ok(cell.loose()?.map_or(Quoting::Stray, Quoting::Loose))
    }
}

/// The ways to look for a closing quote.
struct QuotedCell<'a> {
    syntax: Syntax,
    bytes: &'a [u8],
    quote: u8,
    is_whole: bool,
}

impl QuotedCell<'_> {
    #[inline]
    fn escaped_by(&self, escape: u8) -> Search {
        let mut at = 0;
        while let Some(offset) = self.bytes.get(at..).and_then(|it| memchr2(self.quote, escape, it))
        {
            at += offset;
            if self.bytes[at] == self.quote && self.bytes.get(at + 1) != Some(&self.quote) {
                return self.closing_at(at);
            }
            at += 2;
        }
        self.at_end(None)
    }

    fn backslashed(&self) -> Search {
        let has_escape =
            |&end: &usize| self.bytes[..end].windows(2).any(|it| it == [b'\\', self.quote]);
        Ok(self.escaped_by(b'\\')?.filter(has_escape))
    }

    /// On the same line and before the next quoted cell; at best after whole pairs of quotes.
    fn loose(&self) -> Search {
        let mut unpaired = None;
        for (inner, at) in memchr3_iter(self.quote, b'\n', b'\r', self.bytes).enumerate() {
            let opens = self.bytes[..at].last().is_some_and(|&it| self.syntax.is_delimiter(it));
            if self.bytes[at] != self.quote || opens || inner > MOST_LOOSE_QUOTES {
                return Ok(unpaired);
            }
            match self.closing_at(at)? {
                Some(at) if inner % 2 == 0 => return Ok(Some(at)),
                closing => unpaired = unpaired.or(closing),
            }
        }
        self.at_end(unpaired)
    }

    #[inline]
    fn closing_at(&self, at: usize) -> Search {
        match self.bytes[at + 1..].iter().find(|&&byte| !self.syntax.is_padding(byte)) {
            Some(&next) => Ok(self.syntax.ends_cell(next).then_some(at)),
            None => self.at_end(Some(at)),
        }
    }

    fn at_end(&self, answer: Option<usize>) -> Search {
        if self.is_whole { Ok(answer) } else { Err(Undecided) }
    }
}

#[inline(never)]
pub fn count_line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    let lone_returns = memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', bytes).count() + lone_returns.count()
}
