use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::error::Code;
use crate::table::Batch;
use crate::table::limits::MAX_CELL_BYTES;

/// Each row's place and cells.
type Table = Vec<(String, Vec<String>)>;

fn parse(text: &[u8], options: &CsvOptions, piece: usize, chunk: usize) -> Result<Table> {
    let mut reader = CsvReader::new(options.clone(), Expected::default()).with_chunk_bytes(chunk);
    let mut rows = Vec::new();
    for bytes in text.chunks(piece).map(Some).chain([None]) {
        for chunk in feed(&mut reader, bytes.unwrap_or_default(), bytes.is_none())? {
            let Batch { grid, origin, .. } = chunk.parse(None)?.0;
            let cells =
                |row| (0..grid.columns).map(|at| grid.cell(row, at).spelling().into()).collect();
            rows.extend((0..grid.rows).map(|row| (origin.place(row), cells(row))));
        }
    }
    Ok(rows)
}

fn plain() -> CsvOptions {
    CsvOptions { delimiter: Some(','), quote: Some('"'), header: Some(false), ..Default::default() }
}

fn by_csv_core(mut text: &[u8]) -> Vec<Vec<String>> {
    let mut reader = csv_core::Reader::new();
    let (mut rows, mut row, mut cell, mut buffer) = (Vec::new(), Vec::new(), Vec::new(), [0; 256]);
    loop {
        let (outcome, read, written) = reader.read_field(text, &mut buffer);
        text = &text[read..];
        cell.extend_from_slice(&buffer[..written]);
        match outcome {
            csv_core::ReadFieldResult::End => return rows,
            csv_core::ReadFieldResult::Field { record_end } => {
                row.push(String::from_utf8(std::mem::take(&mut cell)).unwrap());
                rows.extend(record_end.then(|| std::mem::take(&mut row)));
            }
            _ => {}
        }
    }
}

fn well_formed_file() -> impl Strategy<Value = String> {
    let cell = "[aé😀][a \"é]{0,4}|\"[aé]([a,\n é😀]|\"\"){0,6}\"";
    let row = (prop::collection::vec(cell, 3), "\n|\r\n|\r|\n\n");
    prop::collection::vec(row, 1..12)
        .prop_map(|rows| rows.into_iter().map(|(cells, end)| cells.join(",") + &end).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn cells_are_those_of_csv_core(text in well_formed_file(), chunk in 1..40usize) {
        let rows = parse(text.as_bytes(), &plain(), usize::MAX, chunk).unwrap();
        let cells: Vec<_> = rows.into_iter().map(|(_, cells)| cells).collect();
        prop_assert_eq!(cells, by_csv_core(text.as_bytes()));
    }

    #[test]
    fn any_text_reads_the_same_in_chunks(text in "[a1,,;\"\" \n\n\ré]{0,60}", chunk in 1..20usize) {
        let options = CsvOptions { quote: Some('"'), ..Default::default() };
        let read = |chunk| parse(text.as_bytes(), &options, usize::MAX, chunk);
        prop_assert_eq!(read(chunk), read(CHUNK_BYTES));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 24, ..Default::default() })]

    /// The filler outlasts the head, so that the rest is cut while it is still arriving.
    #[test]
    fn a_piece_may_end_anywhere(text in well_formed_file(), piece in 1..8usize, chunk in 1..40usize) {
        let filler = format!("{},b,c\n", "a".repeat(1_000)).repeat(HEAD_BYTES / 1_000 + 1);
        let mut reader = CsvReader::new(plain(), Expected::default()).with_chunk_bytes(chunk);
        let mut whole = CsvReader::new(plain(), Expected::default()).with_chunk_bytes(chunk);
        let mut chunks = feed(&mut reader, filler.as_bytes(), false).unwrap();
        for bytes in text.as_bytes().chunks(piece) {
            chunks.extend(feed(&mut reader, bytes, false).unwrap());
        }
        chunks.extend(feed(&mut reader, &[], true).unwrap());
        let batches = |chunks: Vec<Chunk>| chunks.iter().map(|it| it.parse(None).unwrap()).collect::<Vec<_>>();
        prop_assert_eq!(batches(chunks), batches(feed(&mut whole, (filler + &text).as_bytes(), true).unwrap()));
    }
}

#[test]
fn lines_are_counted_through_quotes_and_blank_rows() {
    let text = b"a,b\r\n\r\n \"x\r\ny\" ,c\r,\nd,e";
    let rows = parse(text, &plain(), 1, 1).unwrap();
    let places: Vec<_> = rows.iter().map(|(place, _)| place.as_str()).collect();
    assert_eq!(places, ["Line 1", "Line 3", "Line 6"]);
    assert_eq!(rows[1].1, ["x\ny", "c"]);
}

#[test]
fn an_endless_cell_is_refused_without_waiting_for_the_end() {
    for (start, cause) in [("\"", "not closed"), ("", "a cell of more than")] {
        let mut reader = CsvReader::new(plain(), Expected::default());
        feed(&mut reader, format!("{}1,{start}", "1,2\n".repeat(50)).as_bytes(), false).unwrap();
        let mut more = || feed(&mut reader, &[b'x'; MAX_CELL_BYTES], false).unwrap();
        let error = (0..6).find_map(|_| more().first()?.parse(None).err()).unwrap();
        assert_eq!(error.code, Code::LimitExceeded);
        assert!(error.message.starts_with("Line 51") && error.message.contains(cause), "{error}");
    }
}

fn feed(reader: &mut CsvReader, bytes: &[u8], is_last: bool) -> Result<Vec<Chunk>> {
    reader.push(bytes.into());
    if is_last {
        reader.close();
    }
    reader.chunks()
}
