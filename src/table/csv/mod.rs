//! CSV as UTF-8 bytes that arrive in any pieces, to chunks of whole rows.

mod chunk;
mod cursor;
mod layout;
mod options;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::limits::MAX_CSV_ROW_BYTES;
use crate::error::Result;
use crate::{bail, memory};
pub use chunk::{Chunk, Mends, Treatment};
use cursor::count_line_ends;
use layout::{CsvLayout, Head};
pub use options::{CsvOptions, Expected};

/// About a millisecond of parsing, with its cells still in cache when they are encoded.
const CHUNK_BYTES: usize = 128 << 10;
/// The layout is decided from this much, or from twice as much until that holds enough lines.
const HEAD_BYTES: usize = 64 << 10;
const HEAD_LINES: usize = 32;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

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
}

/// One pass over one file.
pub struct CsvReader {
    is_closed: bool,
    options: CsvOptions,
    known_names: FxHashSet<String>,
    chunk_bytes: usize,
    /// Of the first pass.
    first_layout: Option<Arc<CsvLayout>>,
    pass: Pass,
}

#[derive(Default)]
struct Pass {
    layout: Option<Arc<CsvLayout>>,
    /// What has arrived and is in no chunk yet.
    pending: Vec<u8>,
    lines_done: u64,
}

impl CsvReader {
    pub fn new(options: CsvOptions, expected: Expected) -> Self {
        Self {
            options,
            is_closed: false,
            known_names: expected.names.into_iter().collect(),
            chunk_bytes: CHUNK_BYTES,
            first_layout: None,
            pass: Pass::default(),
        }
    }

    /// Small chunks let a short input show whether rows are cut apart rightly.
    pub fn with_chunk_bytes(self, chunk_bytes: usize) -> Self {
        Self { chunk_bytes, ..self }
    }

    pub fn push(&mut self, bytes: Vec<u8>) {
        self.pass.pending.extend(bytes);
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    pub fn note(&mut self, _: Mends) {}

    /// The next chunks, or none if more input is needed. They do not depend on how the file's bytes are divided.
    pub fn chunks(&mut self) -> Result<Vec<Chunk>> {
        let is_last = self.is_closed;
        if self.pass.layout.is_none() && self.skip_lines(is_last)? {
            self.find_layout(is_last)?;
        }
        let Pass { layout: Some(layout), pending, lines_done } = &mut self.pass else {
            return Ok(Vec::new());
        };
        let (mut rest, mut chunks) = (&pending[..], Vec::new());
        while !rest.is_empty() {
            // A row that does not end within this much is too long, as parsing it will say.
            let most = self.chunk_bytes + MAX_CSV_ROW_BYTES + 2;
            let window = &rest[..rest.len().min(most)];
            let end = layout.syntax.row_end(window, self.chunk_bytes);
            let Some(end) = end.or((is_last || window.len() == most).then_some(window.len()))
            else {
                break;
            };
            let (bytes, line_ends) = (memory::copied(&rest[..end])?, count_line_ends(&rest[..end]));
            chunks.push(Chunk {
                layout: layout.clone(),
                bytes,
                first_line: *lines_done + 1,
                line_ends,
            });
            *lines_done += line_ends as u64;
            rest = &rest[end..];
        }
        pending.drain(..pending.len() - rest.len());
        Ok(chunks)
    }

    pub fn layout(&self) -> Option<FileLayout> {
        self.first_layout.as_ref().map(|layout| FileLayout {
            delimiter: layout.syntax.delimiter.into(),
            quote: layout.syntax.quote.map(char::from),
            encoding: "utf-8".into(),
            header: layout.header.is_named() && self.options.names.is_none(),
            skipped_lines: self.options.skip_lines.unwrap_or(0).into(),
        })
    }

    pub fn warnings(&self) -> Vec<String> {
        self.first_layout.as_ref().map_or(Vec::new(), |layout| layout.warnings.clone())
    }

    /// Drops the lines that the caller said to skip, and returns whether all are gone.
    fn skip_lines(&mut self, is_last: bool) -> Result<bool> {
        let Pass { pending, lines_done, .. } = &mut self.pass;
        let (wanted, mut at) = (self.options.skip_lines.unwrap_or(0).into(), 0);
        let lines = cursor::Syntax { delimiter: b',', quote: None };
        while *lines_done < wanted {
            let Some(length) = lines.row_end(&pending[at..], 0) else { break };
            (at, *lines_done) = (at + length, *lines_done + 1);
        }
        pending.drain(..at);
        if *lines_done < wanted && !is_last && pending.len() > MAX_CSV_ROW_BYTES {
            let line = *lines_done + 1;
            bail!(LimitExceeded, "Line {line} has more than {MAX_CSV_ROW_BYTES} bytes.");
        }
        Ok(*lines_done == wanted)
    }

    fn find_layout(&mut self, is_last: bool) -> Result<()> {
        let Pass { layout, pending, lines_done } = &mut self.pass;
        let Some(length) = head_length(pending, is_last) else { return Ok(()) };
        let start = if pending.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let text = pending[start..length].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        if text.contains('\0') {
            bail!(
                InvalidData,
                "The file holds zero bytes, so it is not text. If it is UTF-16, pass encoding: \
                 'utf-16le' to csv()."
            );
        }
        let head = Head {
            text,
            first_line: *lines_done + 1,
            is_whole_file: length == pending.len(),
            options: &self.options,
            known_names: &self.known_names,
        };
        let (found, data) = head.sniff()?;
        if data.at == text.len() && !head.is_whole_file && found.header.columns > 0 {
            bail!(LimitExceeded, "The file's first row has more than {MAX_CSV_ROW_BYTES} bytes.");
        }
        let first = self.first_layout.get_or_insert_with(|| Arc::new(found.clone()));
        if **first != found {
            bail!(SourceChanged, "The file's header changed between two readings.");
        }
        (*layout, *lines_done) = (Some(first.clone()), data.line - 1);
        pending.drain(..start + data.at);
        Ok(())
    }
}

/// How much of the file to decide its layout from; `None` until that much has arrived.
fn head_length(bytes: &[u8], is_last: bool) -> Option<usize> {
    let mut length = HEAD_BYTES;
    while length < bytes.len() {
        if count_line_ends(bytes[..length].trim_ascii()) >= HEAD_LINES || length > MAX_CSV_ROW_BYTES
        {
            return Some(length);
        }
        length *= 2;
    }
    (is_last && !bytes.is_empty()).then_some(bytes.len())
}
