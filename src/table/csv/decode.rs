//! A file's bytes to text. Each decision is made from a fixed stretch of the file, so none depends
//! on how the bytes arrive.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{CsvOptions, foreign};
use crate::error;
use crate::error::Result;
use crate::setting::Setting;
use crate::table::quote;

/// What shows a signature, a byte-order mark or UTF-16.
const START_BYTES: usize = 1 << 10;
/// The encoding is told from this much, counted from the first byte beyond ASCII.
const EVIDENCE_BYTES: usize = 256 << 10;
/// The detector is slow, so it gets only this much of the lines that are not ASCII.
const DETECTED_BYTES: usize = 32 << 10;
/// The ASCII before the first other byte that the detector looks at.
const CONTEXT_BYTES: usize = 2;
/// Each call of a decoder touches all its spare room, so that is kept small.
const PART_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct TextDecoder {
    has_started: bool,
    /// `None` while the file has been ASCII.
    decoder: Option<encoding_rs::Decoder>,
    /// What waits for a decision.
    held: Vec<u8>,
    /// Whether nothing but the detector speaks for an encoding other than Unicode's.
    pub is_guess: bool,
    pub has_byte_order_mark: bool,
}

impl TextDecoder {
    pub fn encoding(&self) -> &'static Encoding {
        self.decoder.as_ref().map_or(UTF_8, encoding_rs::Decoder::encoding)
    }

    /// Appends to `text`, and returns where in it U+FFFD stands for bytes that are no character.
    pub fn decode(
        &mut self,
        mut bytes: Vec<u8>,
        is_last: bool,
        options: &CsvOptions,
        text: &mut String,
    ) -> Result<Vec<usize>> {
        if !self.held.is_empty() {
            self.held.append(&mut bytes);
            bytes = std::mem::take(&mut self.held);
        }
        if !self.has_started && (is_last || bytes.len() >= START_BYTES) {
            let start = &bytes[..bytes.len().min(START_BYTES)];
            foreign::check_signature(start)?;
            self.decoder = from_start(start, options)?.map(Encoding::new_decoder_with_bom_removal);
            self.has_byte_order_mark = Encoding::for_bom(start).is_some();
            self.has_started = true;
        }
        let mut rest = &bytes[..];
        if self.has_started && self.decoder.is_none() {
            rest = self.pass_ascii(rest, is_last, options, text);
        }
        let Some(decoder) = &mut self.decoder else {
            self.held = if rest.len() == bytes.len() { bytes } else { rest.to_vec() };
            return Ok(Vec::new());
        };
        let (mut faults, mut part) = (Vec::new(), String::with_capacity(PART_BYTES));
        text.reserve(rest.len());
        loop {
            let (result, read) =
                decoder.decode_to_string_without_replacement(rest, &mut part, is_last);
            rest = &rest[read..];
            text.push_str(&part);
            part.clear();
            match result {
                DecoderResult::InputEmpty => return Ok(faults),
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) => {
                    faults.push(text.len());
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
        }
    }

    /// Passes on leading ASCII, chooses an encoding if enough follows, and returns what follows.
    fn pass_ascii<'a>(
        &mut self,
        bytes: &'a [u8],
        is_last: bool,
        options: &CsvOptions,
        text: &mut String,
    ) -> &'a [u8] {
        let length = Encoding::ascii_valid_up_to(bytes).saturating_sub(CONTEXT_BYTES);
        let (ascii, rest) = bytes.split_at(length);
        text.push_str(&UTF_8.decode_without_bom_handling(ascii).0);
        if is_last || rest.len() >= EVIDENCE_BYTES {
            let evidence = &rest[..rest.len().min(EVIDENCE_BYTES)];
            let claimed = claimed(options);
            let encoding = from_evidence(evidence, claimed);
            self.is_guess = encoding != UTF_8 && Some(encoding) != claimed;
            self.decoder = Some(encoding.new_decoder_without_bom_handling());
        }
        rest
    }
}

fn claimed(options: &CsvOptions) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(options.charset.as_ref()?.as_bytes())
}

/// By a byte-order mark, the caller's word, or the zero bytes that ASCII has in UTF-16.
fn from_start(start: &[u8], options: &CsvOptions) -> Result<Option<&'static Encoding>> {
    let named = options.encoding.as_ref().map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            error!(InvalidOption, "{} is no known value for {}.", quote(label), Setting::Encoding)
        })
    });
    let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
    let zeros = |first| start.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    let leads = |more: usize, fewer: usize| more > 4 * fewer && 32 * more > start.len();
    let wide = [(UTF_16LE, 1), (UTF_16BE, 0)]
        .into_iter()
        .find_map(|(encoding, high)| leads(zeros(high), zeros(1 - high)).then_some(encoding));
    let escaped = claimed(options).filter(|&encoding| encoding == encoding_rs::ISO_2022_JP);
    Ok(marked.or(named.transpose()?).or(wide).or(escaped))
}

/// Servers often claim UTF-8 or Latin-1 for any text, so a claim holds only if the bytes allow it.
fn from_evidence(bytes: &[u8], claimed: Option<&'static Encoding>) -> &'static Encoding {
    if is_mostly_utf8(bytes) {
        return UTF_8;
    }
    let lines = bytes.split_inclusive(|byte| b"\r\n".contains(byte)).filter(|it| !it.is_ascii());
    let sample: Vec<u8> = lines.flatten().copied().take(DETECTED_BYTES).collect();
    let fits = |encoding: &&'static Encoding| {
        let mut text = String::with_capacity(4 * sample.len());
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let (result, _) = decoder.decode_to_string_without_replacement(&sample, &mut text, false);
        let is_misfit = *encoding == WINDOWS_1252 && !could_be_latin(&sample);
        encoding.is_ascii_compatible() && result == DecoderResult::InputEmpty && !is_misfit
    };
    claimed.filter(fits).unwrap_or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&without_signs(&sample), false);
        detector.guess(None, Utf8Detection::Deny)
    })
}

/// The detector knows prose, and would take the sign in `£5` or `m³` for a Polish letter.
fn without_signs(bytes: &[u8]) -> Vec<u8> {
    let is_sign = |at: usize| {
        let before = at.checked_sub(1).map_or(b' ', |at| bytes[at]);
        let after = bytes.get(at + 1).copied().unwrap_or(b' ');
        let is_edge = |byte: u8| byte < b'A' || b"[]_|".contains(&byte);
        match bytes[at] {
            0xb2 | 0xb3 if before == b'm' => is_edge(after),
            0xb0 | 0xb5 => is_edge(before) && after.is_ascii(),
            0x80..=0xbf | 0xd7 => is_edge(before) && is_edge(after),
            _ => false,
        }
    };
    (0..bytes.len()).map(|at| if is_sign(at) { b' ' } else { bytes[at] }).collect()
}

/// A few broken characters, such as those cut by a field's length, do not make another encoding.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut whole, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        whole += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    whole >= 2 * broken
}

/// Latin text has a letter beyond ASCII here and there; other scripts have them side by side.
fn could_be_latin(bytes: &[u8]) -> bool {
    let runs = bytes.split(u8::is_ascii).map(<[u8]>::len);
    let (apart, together) = runs.fold((0, 0), |(apart, together), run| match run {
        0..=2 => (apart + run, together),
        _ => (apart, together + run),
    });
    apart >= together
}
