//! Any bytes as a CSV file: reading never panics, and does not depend on where chunks are cut.

#![no_main]

use async_trait::async_trait;
use wasmboost::table::csv::{CsvReader, Treatment};
use wasmboost::table::{CsvOptions, Message, Messages, ReadOptions, RowSource, SourceReader};
use wasmboost::error::Result;
use wasmboost::runtime::Job;

struct File(Option<Vec<u8>>);

#[async_trait(?Send)]
impl Messages for File {
    async fn next(&mut self) -> Result<Option<Message>> {
        Ok(self.0.take().map(Message::Csv))
    }

    fn can_replay(&self) -> bool {
        false
    }

    async fn replay(&mut self) -> Result<()> {
        unreachable!("the file is read once")
    }
}

/// Every cell with its place. Parsing with `Treatment::Number` as well runs the tight path.
fn cells(text: &[u8], options: &CsvOptions, chunk_bytes: usize) -> Result<Vec<String>> {
    let mut reader =
        CsvReader::new(options.clone(), Default::default()).with_chunk_bytes(chunk_bytes);
    let mut cells = Vec::new();
    for chunk in reader.push(text, true)? {
        let batch = chunk.parse(None)?;
        let numbers =
            chunk.parse(Some(&vec![Treatment::Number(Some(b'.')); batch.grid.columns]))?;
        assert_eq!(numbers.origin, batch.origin);
        for row in 0..batch.rows {
            cells.push(batch.origin.place(row));
            cells.extend(
                (0..batch.grid.columns).map(|at| batch.grid.cell(row, at).spelling().into()),
            );
        }
    }
    Ok(cells)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let csv = CsvOptions { quote: Some('"'), ..CsvOptions::default() };
    assert_eq!(cells(text.as_bytes(), &csv, 3), cells(text.as_bytes(), &csv, 1 << 20));

    let options = ReadOptions { csv, ..ReadOptions::default() };
    let mut reader = SourceReader::new(File(Some(text.into())), options, None).unwrap();
    let job = Job::native(1);
    while let Ok(Some(_)) = pollster::block_on(reader.next(&job)) {}
});
