//! A file's raw pieces to its plain bytes, a bounded amount at a time.

use std::collections::VecDeque;
use std::io::{self, Write};

use flate2::write::MultiGzDecoder;

use crate::error;
use crate::error::Result;

const SIGNATURE: [u8; 2] = [0x1f, 0x8b];
/// About the most that one step gives, however well the file is compressed.
const STEP_BYTES: usize = 2 << 20;

#[derive(Default)]
enum Packing {
    #[default]
    Unknown,
    Plain,
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
    Ended,
}

#[derive(Default)]
pub struct Unpacker {
    pieces: VecDeque<Vec<u8>>,
    /// How much of the first piece is used.
    used: usize,
    is_closed: bool,
    packing: Packing,
}

impl Unpacker {
    pub fn push(&mut self, bytes: Vec<u8>) {
        self.pieces.extend((!bytes.is_empty()).then_some(bytes));
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.packing, Packing::Ended)
    }

    /// `None` if more input is needed, or after the end.
    pub fn next(&mut self) -> Result<Option<Vec<u8>>> {
        if matches!(self.packing, Packing::Unknown) {
            let start: Vec<u8> = self.pieces.iter().flatten().copied().take(2).collect();
            if start == SIGNATURE {
                self.packing = Packing::Gzip(Box::new(MultiGzDecoder::new(Vec::new())));
            } else if start.len() == SIGNATURE.len() || self.is_closed {
                self.packing = Packing::Plain;
            }
        }
        self.step()
            .map_err(|cause| error!(InvalidData, "The gzip file is damaged or cut short: {cause}."))
    }

    fn step(&mut self) -> io::Result<Option<Vec<u8>>> {
        let rest = self.pieces.front().map_or(&[][..], |piece| &piece[self.used..]);
        let (used, bytes) = match &mut self.packing {
            Packing::Unknown | Packing::Ended => return Ok(None),
            _ if rest.is_empty() => return self.is_closed.then(|| self.finish()).transpose(),
            Packing::Plain if self.used == 0 && rest.len() <= 2 * STEP_BYTES => {
                return Ok(self.pieces.pop_front());
            }
            Packing::Plain => {
                let length = rest.len().min(STEP_BYTES);
                (length, rest[..length].to_vec())
            }
            Packing::Gzip(decoder) => {
                let mut used = 0;
                while used < rest.len() && decoder.get_ref().len() < STEP_BYTES {
                    match decoder.write(&rest[used..])? {
                        0 => return Err(io::ErrorKind::InvalidData.into()),
                        taken => used += taken,
                    }
                }
                (used, std::mem::take(decoder.get_mut()))
            }
        };
        self.used += used;
        if used == rest.len() {
            self.pieces.pop_front();
            self.used = 0;
        }
        Ok(Some(bytes))
    }

    fn finish(&mut self) -> io::Result<Vec<u8>> {
        match std::mem::replace(&mut self.packing, Packing::Ended) {
            Packing::Gzip(decoder) => decoder.finish(),
            _ => Ok(Vec::new()),
        }
    }
}
