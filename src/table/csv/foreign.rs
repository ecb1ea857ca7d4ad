//! Files that are no CSV, each told what it is and what reads it.

use serde::de::IgnoredAny;

use crate::bail;
use crate::error::Result;
use crate::setting::Setting;

/// By the first bytes, once any gzip is unpacked.
pub fn check_signature(start: &[u8]) -> Result<()> {
    let what = match start {
        [b'P', b'K', 3, 4, ..] => format!(
            "an Excel workbook or a zip archive. Read a workbook with {}; unpack an archive first",
            Setting::WorkbookReader
        ),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => format!(
            "an old or encrypted Excel workbook. Save it as CSV, or as .xlsx for {}",
            Setting::WorkbookReader
        ),
        [b'P', b'A', b'R', b'1', ..b'\t' | 0x15, ..] => {
            format!("a Parquet file. Read it with {}", Setting::ParquetReader)
        }
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => {
            "an Arrow file. Open it with an Arrow library, and pass the table".into()
        }
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [0x28, 0xb5, 0x2f, 0xfd, ..]
        | [0x1f, 0x8b, ..]
        | [b'7', b'z', 0xbc, 0xaf, ..] => {
            "an archive other than plain gzip. Unpack it first".into()
        }
        _ if start.get(257..263).is_some_and(|mark| mark == b"ustar\0" || mark == b"ustar ") => {
            "a tar archive. Unpack it first".into()
        }
        [0x89, b'P', b'N', b'G', ..]
        | [0xff, 0xd8, 0xff, ..]
        | [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => {
            bail!(InvalidData, "The file is a picture, not a table.")
        }
        [b'%', b'P', b'D', b'F', b'-', ..] => {
            bail!(InvalidData, "The file is a PDF document, not a table.")
        }
        _ => return Ok(()),
    };
    bail!(InvalidData, "This is not CSV but {what}.")
}

/// Compressed data has a control character in every twelve bytes; text has a stray one at most.
pub fn check_is_text(head: &str) -> Result<()> {
    let controls = head.bytes().filter(|byte| matches!(byte, 0..=8 | 0x0e..=0x19)).count();
    if controls > 1 && 50 * controls > head.len() {
        bail!(InvalidData, "The file holds binary data, not text, so it is not a table.");
    }
    Ok(())
}

/// JSON and markup would otherwise be read as a few strange columns.
pub fn check_is_delimited(head: &str) -> Result<()> {
    let head = head.trim_start();
    let mut values = serde_json::Deserializer::from_str(head).into_iter::<IgnoredAny>();
    let is_json = head.starts_with(['{', '['])
        && values.find_map(|value| value.err()).is_none_or(|fault| fault.is_eof());
    if is_json {
        bail!(InvalidData, "This is not CSV but JSON. Read it with {}.", Setting::JsonReader);
    }
    let opens = |tag: &str| head.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag));
    if ["<!doctype", "<html", "<?xml", "<table"].into_iter().any(opens) {
        bail!(
            InvalidData,
            "The file is a web page or XML, not a table. If it was fetched, check its address."
        );
    }
    Ok(())
}
