//! Pages in one file that only grows.

use rustc_hash::FxHashMap;

use super::{PageKey, gone, no_room};
use crate::error::Result;

/// A record is its page's index and length, as little-endian u32, and then the page.
const HEADER: usize = 8;

/// A file with synchronous access at any offset. Reads and writes may be short.
pub trait File {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize>;

    fn write_at(&self, bytes: &[u8], offset: u64) -> Result<usize>;
}

/// One series of pages. Of two records with one index, the later counts.
pub struct PageLog {
    file: Box<dyn File>,
    /// Each page's offset and length.
    places: FxHashMap<u32, (u64, usize)>,
    end: u64,
}

impl PageLog {
    /// Finds the pages that `file` already holds.
    pub fn open(file: Box<dyn File>) -> Result<Self> {
        let mut log = Self { file, places: FxHashMap::default(), end: 0 };
        let mut header = [[0; 4]; 2];
        while log.fill(header.as_flattened_mut(), log.end)? {
            let [index, length] = header.map(u32::from_le_bytes);
            // A file that was cut while being written has a hole of zeros, which would be read as
            // millions of empty pages.
            if log.repeats_empty_page(index, length as usize) {
                break;
            }
            log.record(index, length as usize);
        }
        Ok(log)
    }

    pub fn write(&mut self, key: PageKey, bytes: &[u8]) -> Result<()> {
        if self.repeats_empty_page(key.index, bytes.len()) {
            return Ok(());
        }
        let header = [key.index, bytes.len() as u32].map(u32::to_le_bytes);
        self.write_all(header.as_flattened(), self.end)?;
        self.write_all(bytes, self.end + HEADER as u64)?;
        self.record(key.index, bytes.len());
        Ok(())
    }

    pub fn read(&self, key: PageKey, mut buffer: Vec<u8>) -> Result<Vec<u8>> {
        match self.places.get(&key.index) {
            Some(&(offset, length)) if length == buffer.len() => {
                if self.fill(&mut buffer, offset)? { Ok(buffer) } else { Err(gone()) }
            }
            _ => Err(gone()),
        }
    }

    /// No such record is ever written.
    fn repeats_empty_page(&self, index: u32, length: usize) -> bool {
        length == 0 && matches!(self.places.get(&index), Some((_, 0)))
    }

    fn record(&mut self, index: u32, length: usize) {
        let offset = self.end + HEADER as u64;
        self.places.insert(index, (offset, length));
        self.end = offset + length as u64;
    }

    /// False if the file ends first.
    fn fill(&self, buffer: &mut [u8], offset: u64) -> Result<bool> {
        let mut done = 0;
        while done < buffer.len() {
            match self.file.read_at(&mut buffer[done..], offset + done as u64)? {
                0 => return Ok(false),
                count => done += count,
            }
        }
        Ok(true)
    }

    fn write_all(&self, bytes: &[u8], offset: u64) -> Result<()> {
        let mut done = 0;
        while done < bytes.len() {
            // A full disk can show as a write of nothing, or as an error code in place of a count.
            match self.file.write_at(&bytes[done..], offset + done as u64)? {
                count if count > 0 && count <= bytes.len() - done => done += count,
                _ => return Err(no_room(bytes.len())),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::rc::Rc;

    use super::*;
    use crate::error::Code;

    /// Moves three bytes at a time, and holds a hundred.
    #[derive(Clone, Default)]
    struct SmallFile(Rc<RefCell<Vec<u8>>>);

    impl File for SmallFile {
        fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
            let held = self.0.borrow();
            let rest = held.get(offset as usize..).unwrap_or_default();
            let count = rest.len().min(buffer.len()).min(3);
            buffer[..count].copy_from_slice(&rest[..count]);
            Ok(count)
        }

        fn write_at(&self, bytes: &[u8], offset: u64) -> Result<usize> {
            let count = bytes.len().min(3).min(100 - offset as usize);
            let mut held = self.0.borrow_mut();
            held.truncate(offset as usize);
            held.extend(&bytes[..count]);
            Ok(count)
        }
    }

    fn key(index: u32) -> PageKey {
        PageKey { series: 0, index }
    }

    fn open(file: &SmallFile) -> PageLog {
        PageLog::open(Box::new(file.clone())).unwrap()
    }

    #[test]
    fn a_reopened_log_finds_the_latest_version_of_each_page() {
        let file = SmallFile::default();
        let mut log = open(&file);
        for (index, bytes) in [(4, &b"first"[..]), (1, b""), (1, b""), (4, b"second!")] {
            log.write(key(index), bytes).unwrap();
        }
        let log = open(&file);
        assert_eq!(log.read(key(4), vec![0; 7]).unwrap(), b"second!");
        assert_eq!(log.read(key(1), vec![]).unwrap(), b"");
    }

    #[test]
    fn a_page_that_was_cut_short_is_corrupt() {
        let file = SmallFile::default();
        open(&file).write(key(0), b"a whole page").unwrap();
        file.0.borrow_mut().pop();
        assert_eq!(open(&file).read(key(0), vec![0; 12]).unwrap_err().code, Code::StorageCorrupt);
    }

    #[test]
    fn a_hole_of_zeros_is_not_read_to_its_end() {
        let log = open(&SmallFile(Rc::new(RefCell::new(vec![0; 80]))));
        assert_eq!(log.end, HEADER as u64);
        assert_eq!(log.read(key(0), vec![0; 12]).unwrap_err().code, Code::StorageCorrupt);
    }

    #[test]
    fn a_full_file_keeps_its_earlier_pages() {
        let mut log = open(&SmallFile::default());
        log.write(key(0), &[7; 50]).unwrap();
        assert_eq!(log.write(key(1), &[8; 50]).unwrap_err().code, Code::QuotaExceeded);
        assert_eq!(log.read(key(0), vec![0; 50]).unwrap(), [7; 50]);
    }
}
