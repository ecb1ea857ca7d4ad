//! A CSV file as bytes that arrive in any pieces, to chunks of its table's rows.
//!
//! The bytes are unpacked and decoded. The head of the text gives the layout, and its tail is held
//! back until the end shows where the table stops. All between is cut at the ends of rows.

mod chunk;
mod cursor;
mod decode;
mod footer;
mod foreign;
mod formula;
mod gzip;
mod head;
mod header;
mod layout;
mod mends;
mod names;
mod options;
mod rows;
mod split;
mod syntax;
#[cfg(test)]
mod tests;
mod total;
mod writer;

use std::sync::Arc;

use super::limits::MAX_CSV_ROW_BYTES;
use super::text::name_key;
use crate::error;
use crate::error::Result;
use crate::note::Note;
use crate::setting::Setting;
use chunk::too_long;
pub use chunk::{Chunk, Treatment};
use cursor::Cursor;
use decode::TextDecoder;
use gzip::Unpacker;
use head::Head;
use layout::Layout;
use mends::Mend;
pub use mends::Mends;
pub use options::{CsvOptions, Expected};
use syntax::{Syntax, count_line_ends};
pub use writer::{CsvStyle, CsvWriter};

/// About a millisecond of parsing, with its cells still in cache when they are encoded.
const CHUNK_BYTES: usize = 128 << 10;
/// Short rows have more cells than bytes. This bounds a chunk, and with it the chunks of one call.
const MOST_CELLS: usize = 4 << 20;
/// The layout is decided from this much, or from twice as much until that holds enough lines.
const HEAD_BYTES: usize = 64 << 10;
const HEAD_LINES: usize = 32;
/// More than this many broken characters mean that the encoding is wrong.
const MOST_BAD_CHARACTERS: u64 = 100;

/// How a file was found to be written.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileLayout {
    pub delimiter: char,
    pub quote: Option<char>,
    pub encoding: String,
    pub header: bool,
    /// How many lines come before the table.
    pub skipped_lines: u64,
    #[serde(skip)]
    pub appearance: Appearance,
}

/// What reading has no use for, and a copy of the file keeps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Appearance {
    /// Each column's name, and what the header has for it, which may be blank or repeated.
    pub headings: Arc<[(String, String)]>,
    pub has_byte_order_mark: bool,
    pub has_carriage_returns: bool,
    /// The mark that the caller gave.
    pub decimal: Option<char>,
}

/// One pass over one file. Nothing that it gives depends on how the file's bytes are divided.
#[derive(Default)]
pub struct CsvReader {
    options: CsvOptions,
    expected: Expected,
    chunk_bytes: usize,
    unpacker: Unpacker,
    decoder: TextDecoder,
    bad_characters: u64,
    /// From `at` on, what is decoded and in no chunk yet.
    text: String,
    at: usize,
    lines_done: u64,
    layout: Option<Arc<Layout>>,
    /// How much is held back for the footer: as much as the layout was decided from.
    tail_bytes: usize,
    has_found_end: bool,
    /// Waits for the last chunk.
    footer: Mends,
    mends: Mends,
}

impl CsvReader {
    pub fn new(options: CsvOptions, expected: Expected) -> Self {
        Self { options, expected, chunk_bytes: CHUNK_BYTES, ..Self::default() }
    }

    /// Small chunks let a short input show whether rows are cut apart rightly.
    pub fn with_chunk_bytes(self, chunk_bytes: usize) -> Self {
        Self { chunk_bytes, ..self }
    }

    /// The file's next bytes, which may be gzipped and in any encoding.
    pub fn push(&mut self, bytes: Vec<u8>) {
        self.unpacker.push(bytes);
    }

    pub fn close(&mut self) {
        self.unpacker.close();
    }

    /// The next few MiB of rows; none if more input is needed, or after the end.
    pub fn chunks(&mut self) -> Result<Vec<Chunk>> {
        loop {
            if self.layout.is_none() && self.skip_lines()? {
                self.find_layout()?;
            }
            let chunks = self.cut();
            if !chunks.is_empty() || !self.decode_more()? {
                return Ok(chunks);
            }
        }
    }

    /// Takes what parsing a chunk mended.
    pub fn note(&mut self, mends: Mends) {
        self.mends.merge(&mends);
    }

    pub fn layout(&self) -> Option<FileLayout> {
        self.layout.as_ref().map(|layout| FileLayout {
            delimiter: layout.syntax.delimiter.into(),
            quote: layout.syntax.quote.map(char::from),
            encoding: self.encoding(),
            header: layout.has_header,
            skipped_lines: layout.skipped_lines,
            appearance: Appearance {
                headings: layout.headings.clone(),
                has_byte_order_mark: self.decoder.has_byte_order_mark,
                has_carriage_returns: layout.has_carriage_returns,
                decimal: self.options.decimal,
            },
        })
    }

    pub fn notes(&self) -> Vec<Note> {
        let guess = self.decoder.is_guess.then(|| {
            let (encoding, setting) = (self.encoding(), Setting::Encoding);
            Note::new(format!("The file is not UTF-8, and was read as {encoding}."))
                .advising(setting, format_args!("If its text looks wrong, set {setting}."))
        });
        let names = self.layout.as_ref().and_then(|layout| layout.warning()).map(Note::new);
        guess.into_iter().chain(names).chain(self.mends.notes()).collect()
    }

    fn encoding(&self) -> String {
        self.decoder.encoding().name().to_ascii_lowercase()
    }

    fn pending(&self) -> &str {
        &self.text[self.at..]
    }

    /// Returns whether there was any.
    fn decode_more(&mut self) -> Result<bool> {
        let Some(bytes) = self.unpacker.next()? else { return Ok(false) };
        self.text.drain(..std::mem::take(&mut self.at));
        let is_last = self.unpacker.has_ended();
        let faults = self.decoder.decode(bytes, is_last, &self.options, &mut self.text)?;
        let (mut line, mut from) = (self.lines_done + 1, 0);
        for at in faults {
            (line, from) = (line + count_line_ends(&self.text[from..at]) as u64, at);
            self.note_bad_character(line)?;
        }
        Ok(true)
    }

    fn note_bad_character(&mut self, line: u64) -> Result<()> {
        self.bad_characters += 1;
        if self.bad_characters > MOST_BAD_CHARACTERS && !self.expected.keeps_empty_rows {
            foreign::check_is_text(&self.text)?;
            let (encoding, setting) = (self.encoding(), Setting::Encoding);
            let fault = error!(InvalidData, "Line {line} and others are not valid {encoding}.")
                .advising(setting, format_args!("If the file has another encoding, set {setting}; if it has several, save it again in one."));
            return Err(fault.at_line(line));
        }
        self.mends.add(Mend::BadBytes, line);
        self.mends.check(self.expected.is_strict)
    }

    /// Drops the lines that the caller said to skip, and returns whether all are gone.
    fn skip_lines(&mut self) -> Result<bool> {
        let wanted = self.options.skip_lines.unwrap_or(0).into();
        while self.lines_done < wanted {
            match Syntax::new(b',', None).row_end(self.pending().as_bytes(), 0, false) {
                Some(length) => {
                    (self.at, self.lines_done) = (self.at + length, self.lines_done + 1)
                }
                None if self.pending().len() > MAX_CSV_ROW_BYTES => {
                    return Err(too_long(self.lines_done + 1));
                }
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    fn find_layout(&mut self) -> Result<()> {
        let pending = &self.text[self.at..];
        let Some(text) = head_of(pending, self.unpacker.has_ended()) else { return Ok(()) };
        foreign::check_is_text(text)?;
        if self.options.delimiter.is_none() {
            foreign::check_is_delimited(text)?;
        }
        let keys = self.expected.names.iter().map(|name| name_key(name));
        let head = Head {
            text,
            first_line: self.lines_done + 1,
            is_whole_file: text.len() == pending.len(),
            options: &self.options,
            known_names: &keys.filter(|key| !key.is_empty()).collect(),
        };
        let (layout, data) = Layout::sniff(&head, &mut self.mends)?;
        if data.at == text.len() && !head.is_whole_file {
            return Err(too_long(layout.skipped_lines + 1));
        }
        self.mends.check(self.expected.is_strict)?;
        (self.at, self.lines_done) = (self.at + data.at, data.line - 1);
        (self.layout, self.tail_bytes) = (Some(Arc::new(layout)), text.len().max(HEAD_BYTES));
        Ok(())
    }

    /// Leaves only the table's rows in the text.
    fn find_end(&mut self, layout: &Layout) {
        // DOS ends a file with Ctrl-Z, and some loggers pad one with zeros.
        let pending = self.text[self.at..].trim_end_matches(['\0', '\x1a']);
        let start = match self.pending().len().saturating_sub(self.tail_bytes) {
            0 => 0,
            least => {
                layout.syntax.row_end(pending.as_bytes(), least, true).unwrap_or(pending.len())
            }
        };
        let line = self.lines_done + count_line_ends(&pending[..start]) as u64 + 1;
        let tail = Cursor::new(&pending[start..], line, layout.syntax);
        let length = footer::table_length(tail, layout, start == 0, &mut self.footer);
        self.text.truncate(self.at + start + length);
        self.has_found_end = true;
    }

    fn cut(&mut self) -> Vec<Chunk> {
        let Some(layout) = self.layout.clone() else { return Vec::new() };
        if self.unpacker.has_ended() && !self.has_found_end {
            self.find_end(&layout);
        }
        let (mut chunks, mut cells) = (Vec::new(), 0);
        while cells < MOST_CELLS
            && let Some((length, line_ends)) = self.next_cut(&layout)
        {
            let text = self.pending()[..length].to_owned();
            let first_line = self.lines_done + 1;
            (self.at, self.lines_done) = (self.at + length, self.lines_done + line_ends as u64);
            cells = cells.saturating_add(line_ends.saturating_mul(layout.header.columns));
            let Expected { keeps_empty_rows, is_strict, .. } = self.expected;
            let is_last = self.pending().is_empty();
            let footer = if is_last { std::mem::take(&mut self.footer) } else { Mends::default() };
            let layout = layout.clone();
            chunks.push(Chunk {
                layout,
                keeps_empty_rows,
                is_strict,
                text,
                first_line,
                line_ends,
                footer,
            });
        }
        chunks
    }

    /// The length of the next chunk, and how many lines end in it.
    fn next_cut(&self, layout: &Layout) -> Option<(usize, usize)> {
        let (pending, mut least) = (self.pending(), self.chunk_bytes);
        let held = if self.has_found_end { 0 } else { self.tail_bytes + 1 };
        let ready = pending.len().checked_sub(held)?;
        if pending.is_empty() && self.footer == Mends::default() {
            return None;
        }
        loop {
            let length = match layout.syntax.row_end(pending.as_bytes(), least, self.has_found_end)
            {
                Some(length) => length,
                None if self.has_found_end => ready,
                // A row that has not ended by now is too long, as parsing it will say.
                None if ready > least + 2 * MAX_CSV_ROW_BYTES => floor(pending, ready).len(),
                None => return None,
            };
            let line_ends = count_line_ends(&pending[..length]);
            if least == 0 || line_ends.saturating_mul(layout.header.columns) <= MOST_CELLS {
                return (length <= ready).then_some((length, line_ends));
            }
            least /= 2;
        }
    }
}

/// What the layout is decided from; `None` until that much has arrived.
fn head_of(text: &str, is_last: bool) -> Option<&str> {
    let mut length = HEAD_BYTES;
    while length < text.len() {
        let head = floor(text, length);
        if count_line_ends(head.trim_ascii()) >= HEAD_LINES || length > MAX_CSV_ROW_BYTES {
            return Some(head);
        }
        length *= 2;
    }
    (is_last && !text.is_empty()).then_some(text)
}

/// The whole characters among the first `length` bytes.
fn floor(text: &str, length: usize) -> &str {
    (0..=length).rev().find_map(|end| text.get(..end)).unwrap_or("")
}
