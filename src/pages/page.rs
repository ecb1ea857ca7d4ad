//! The envelope of every page, in memory and in a store alike.
//!
//! | Bytes  | Field, little-endian                                                        |
//! |--------|-----------------------------------------------------------------------------|
//! | 0..4   | `WBPG`                                                                      |
//! | 4..8   | format version                                                              |
//! | 8..16  | XXH3 checksum of everything after it                                        |
//! | 16..24 | fingerprint of what gives the payload meaning: for a binned page, its cuts  |
//! | 24..28 | first row                                                                   |
//! | 28..32 | number of rows                                                              |

use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::{bail, memory};

const MAGIC: &[u8; 4] = b"WBPG";
const VERSION: u32 = 1;
const CHECKED_FROM: usize = 16;
pub(super) const HEADER_BYTES: usize = 32;

/// Clones share their bytes.
#[derive(Clone)]
pub struct Page {
    /// Pages that were read together are parts of one buffer.
    buffer: Arc<Vec<u8>>,
    span: Range<usize>,
}

pub(super) fn checksum(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

impl Page {
    /// A page whose payload is these parts, one after another.
    pub(super) fn new(fingerprint: u64, rows: Range<usize>, parts: &[&[u8]]) -> Result<Self> {
        let length = HEADER_BYTES + parts.iter().map(|part| part.len()).sum::<usize>();
        let mut bytes = memory::with_capacity(length)?;
        let rows = [rows.start, rows.len()].map(|number| (number as u32).to_le_bytes());
        let header = [
            MAGIC,
            &VERSION.to_le_bytes()[..],
            &[0; 8],
            &fingerprint.to_le_bytes(),
            rows.as_flattened(),
        ];
        header.iter().chain(parts).for_each(|part| bytes.extend_from_slice(part));
        let sum = checksum(&bytes[CHECKED_FROM..]);
        bytes[8..16].copy_from_slice(&sum.to_le_bytes());
        Ok(Self { buffer: Arc::new(bytes), span: 0..length })
    }

    /// A page from a store, which must pass [`Self::check`] before any other use.
    pub(super) fn within(record: &Arc<Vec<u8>>, span: Range<usize>) -> Self {
        Self { buffer: Arc::clone(record), span }
    }

    /// Checks that the page is whole, and is the one that was asked for.
    pub(super) fn check(&self, fingerprint: u64, rows: Range<usize>) -> Result<()> {
        let bytes = self.bytes();
        let fault = if bytes.len() < HEADER_BYTES || !bytes.starts_with(MAGIC) {
            "is not a page"
        } else if u32::from_le_bytes(self.field(4)) != VERSION {
            // A newer release's data set is refused by its record, before any page is read.
            "has a damaged header"
        } else if u64::from_le_bytes(self.field(8)) != checksum(&bytes[CHECKED_FROM..]) {
            "fails its checksum"
        } else if u64::from_le_bytes(self.field(16)) != fingerprint || self.rows() != rows {
            "belongs to other rows or other cuts"
        } else {
            return Ok(());
        };
        bail!(
            StorageCorrupt,
            "The cached page that starts at row {} {fault}. Build the data set again.",
            rows.start
        )
    }

    /// The rows of the data set that this page holds.
    pub fn rows(&self) -> Range<usize> {
        let first = u32::from_le_bytes(self.field(24)) as usize;
        first..first + u32::from_le_bytes(self.field(28)) as usize
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.buffer[self.span.clone()]
    }

    pub(super) fn payload(&self) -> &[u8] {
        &self.bytes()[HEADER_BYTES..]
    }

    fn field<const N: usize>(&self, at: usize) -> [u8; N] {
        bytemuck::pod_read_unaligned(&self.bytes()[at..at + N])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;

    fn stored() -> Vec<u8> {
        Page::new(7, 10..13, &[&[1], &[2, 3]]).unwrap().bytes().to_vec()
    }

    fn read_back(bytes: Vec<u8>) -> Page {
        Page::within(&Arc::new([&[9], &bytes[..], &[9]].concat()), 1..1 + bytes.len())
    }

    fn refusal(bytes: Vec<u8>, fingerprint: u64, rows: Range<usize>) -> Option<Code> {
        read_back(bytes).check(fingerprint, rows).err().map(|error| error.code)
    }

    #[test]
    fn a_stored_page_opens_only_with_its_own_cuts_and_rows() {
        assert_eq!(read_back(stored()).payload(), [1, 2, 3]);
        assert_eq!(refusal(stored(), 7, 10..13), None);
        assert_eq!(refusal(stored(), 8, 10..13), Some(Code::StorageCorrupt));
        assert_eq!(refusal(stored(), 7, 0..3), Some(Code::StorageCorrupt));
    }

    #[test]
    fn any_changed_or_lost_byte_is_noticed() {
        for at in 0..stored().len() {
            let mut bytes = stored();
            bytes[at] ^= 0x10;
            assert_eq!(refusal(bytes, 7, 10..13), Some(Code::StorageCorrupt));
            assert_eq!(refusal(stored()[..at].to_vec(), 7, 10..13), Some(Code::StorageCorrupt));
        }
    }
}
