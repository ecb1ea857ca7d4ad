//! Any bytes as a CSV file: reading never panics, and does not depend on where the bytes are cut.
//! The first byte chooses the options.

#![no_main]

use async_trait::async_trait;
use wasmboost::error::Result;
use wasmboost::runtime::Job;
use wasmboost::table::csv::{CsvOptions, CsvReader, Expected, Treatment};
use wasmboost::table::{Message, Messages, ReadOptions, SourceReader};

struct File(std::array::IntoIter<Message, 2>);

#[async_trait(?Send)]
impl Messages for File {
    async fn next(&mut self) -> Result<Option<Message>> {
        Ok(self.0.next())
    }

    fn can_replay(&self) -> bool {
        false
    }

    async fn replay(&mut self) -> Result<()> {
        unreachable!("the file is read once")
    }
}

/// Every cell with its place, and then the warnings. Parsing numbers as well runs the tight path.
fn read(reader: CsvReader, bytes: &[u8], step: usize) -> Result<Vec<String>> {
    let (mut reader, mut found) = (reader.with_chunk_bytes(step), Vec::new());
    for piece in bytes.chunks(step).map(Some).chain([None]) {
        match piece {
            Some(piece) => reader.push(piece.into()),
            None => reader.close(),
        }
        while let chunks = reader.chunks()?
            && !chunks.is_empty()
        {
            for chunk in chunks {
                let (batch, mends) = chunk.parse(None)?;
                let columns = batch.grid.columns;
                let numbers = chunk.parse(Some(&vec![Treatment::Number(Some(b'.')); columns]))?;
                assert_eq!((&numbers.0.origin, &numbers.1), (&batch.origin, &mends));
                reader.note(mends);
                for row in 0..batch.rows {
                    found.push(batch.origin.place(row));
                    found.extend((0..columns).map(|at| batch.grid.cell(row, at).spelling().into()));
                }
            }
        }
    }
    found.extend(reader.notes().into_iter().map(|note| note.message));
    Ok(found)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((flags, bytes)) = input.split_first() else { return };
    let flag = |bit: u8| flags >> bit & 1 == 1;
    let options = CsvOptions {
        quote: (!flag(0)).then_some('"'),
        delimiter: flag(1).then_some(' '),
        header: flag(2).then_some(flag(3)),
        skip_lines: flag(4).then_some(1),
        ..CsvOptions::default()
    };
    let names = flag(5).then(|| "y".into()).into_iter().collect();
    let expected = Expected { names, keeps_empty_rows: flag(6), is_strict: flag(7) };
    // Of two faults, one in the bytes and one in a row, either may be met first.
    let by = |step| read(CsvReader::new(options.clone(), expected.clone()), bytes, step).ok();
    assert_eq!(by(3), by(1 << 20));

    let file = File([Message::File(Some(options)), Message::Bytes(bytes.into())].into_iter());
    let mut reader = SourceReader::new(file, ReadOptions::default(), None).unwrap();
    let job = Job::native(1);
    while let Ok(Some(_)) = pollster::block_on(reader.next(&job)) {}
});
