use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::error::Code;
use crate::table::limits::MAX_CELL_BYTES;

fn plain() -> CsvReader {
    let (delimiter, header, skip_lines) = (Some(','), Some(false), Some(0));
    reader(CsvOptions { delimiter, header, skip_lines, ..Default::default() }, Expected::default())
}

fn by_csv_core(mut text: &[u8]) -> Vec<String> {
    let mut reader = csv_core::Reader::new();
    let (mut rows, mut row, mut buffer) = (Vec::new(), Vec::new(), [0; 256]);
    loop {
        let (outcome, read, written) = reader.read_field(text, &mut buffer);
        text = &text[read..];
        row.extend_from_slice(&buffer[..written]);
        match outcome {
            csv_core::ReadFieldResult::End => return rows,
            csv_core::ReadFieldResult::Field { record_end: false } => row.push(b'|'),
            csv_core::ReadFieldResult::Field { record_end: true } => {
                rows.push(String::from_utf8(std::mem::take(&mut row)).unwrap());
            }
            _ => {}
        }
    }
}

fn well_formed_file() -> impl Strategy<Value = String> {
    let cell = "[aé😀][a \"é\\\\]{0,4}|\"[aé]([a,\n é😀\\\\]|\"\"){0,6}\"";
    let row = (prop::collection::vec(cell, 3), "\n|\r\n|\r|\n\n");
    prop::collection::vec(row, 1..12)
        .prop_map(|rows| rows.into_iter().map(|(cells, end)| cells.join(",") + &end).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn cells_are_those_of_csv_core(text in well_formed_file(), chunk in 1..40usize) {
        let table = read_by(plain().with_chunk_bytes(chunk), text.as_bytes(), usize::MAX).unwrap();
        prop_assert_eq!(table.rows, by_csv_core(text.as_bytes()));
    }

    #[test]
    fn any_text_reads_the_same_in_chunks(text in "[a1,,;\"\" \n\n\ré#\\\\]{0,60}", keeps_empty_rows: bool) {
        let expected = Expected { keeps_empty_rows, ..Expected::default() };
        read_with(text, &CsvOptions::default(), &expected).ok();
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 24, ..Default::default() })]

    /// The filler outlasts the head and the tail, so that the text is cut while more is arriving.
    #[test]
    fn a_piece_may_end_anywhere(text in "[a,,\"\" \n\r\\\\]{0,60}", piece in 50..500usize, chunk in 1..40usize) {
        let filler = format!("{},b,c\n", "a".repeat(1_000)).repeat(HEAD_BYTES / 900);
        let file = format!("{filler}{text}\n{filler}\"z\",b,c\n{filler}");
        let scoring = || reader(CsvOptions::default(), Expected { keeps_empty_rows: true, ..Default::default() });
        let cut = read_by(scoring().with_chunk_bytes(chunk), file.as_bytes(), piece);
        prop_assert_eq!(cut, read_by(scoring(), file.as_bytes(), usize::MAX));
    }
}

#[test]
fn lines_are_counted_through_quotes_and_blank_rows() {
    let text = b"a,b\r\n\r\n \"x\r\ny\" ,c\r,\nd,e";
    let table = read_by(plain().with_chunk_bytes(1), text, 1).unwrap();
    assert_eq!(table.places, ["Line 1", "Line 3", "Line 6"]);
    assert_eq!(table.rows[1], "x\ny|c");
}

#[test]
fn quotes_are_read_as_they_were_meant() {
    let cases = [
        (r#""bolt, 2\" long""#, r#"bolt, 2" long"#, Some("backslash")),
        (r#""say \"hi\", then go""#, r#"say "hi", then go"#, Some("backslash")),
        (r#""size 3\"""#, r#"size 3""#, Some("backslash")),
        (r#""C:\dir\""#, r"C:\dir\", None),
        (r#""a \""b"" c""#, r#"a \"b" c"#, None),
        (r#"5" nail"#, r#"5" nail"#, None),
        (r#""5" nail"#, r#""5" nail"#, Some("neither opens")),
        (r#""open"#, r#""open"#, Some("neither opens")),
        (r#""the "best", by far""#, r#"the "best", by far"#, Some("neither opens")),
    ];
    let filler = "rod,1\n".repeat(HEAD_BYTES / 5);
    for (written, meant, finding) in cases {
        for (above, below) in [("", "\"rod\",3\n"), ("", "rod,3\n"), (&filler, "\"rod\",3\n")] {
            let table = read(format!("item,y\n{above}{written},2\n{below}")).unwrap();
            let last = &table.rows[table.rows.len() - 2..];
            assert_eq!(last, [format!("{meant}|2"), "rod|3".into()]);
            assert_eq!(table.warnings.len(), finding.iter().len(), "{written}");
            assert!(finding.is_none_or(|finding| table.warnings[0].contains(finding)));
        }
    }
}

#[test]
fn a_backslash_before_a_closing_quote_is_settled_by_the_widths() {
    let table = read("item,y\n\"3\\\", wide\",1\nrod,2\nbar,3\n").unwrap();
    assert_eq!(table.rows[0], "3\", wide|1");
}

#[test]
fn single_quotes_are_found_round_the_names() {
    assert_eq!(read("'item','y'\n'a, b',1\n'c',2\n").unwrap().rows, ["a, b|1", "c|2"]);
    assert_eq!(read("item,y\n'tis,1\nboys',2\n").unwrap().rows, ["'tis|1", "boys'|2"]);
}

#[test]
fn ditto_marks_that_pair_up_are_named() {
    let table = read("a,b,y\nx,u,1\nx,\",2\nx,\",3\n").unwrap();
    assert!(table.warnings[0].starts_with("Line 3 opens a quote that takes in lines"));
}

#[test]
fn an_endless_cell_is_refused_without_waiting_for_the_end() {
    for start in ["\"", ""] {
        let mut reader = plain();
        reader.push(format!("{}1,{start}", "1,2\n".repeat(50)).into());
        let mut more = || {
            reader.push(vec![b'x'; MAX_CELL_BYTES]);
            reader.chunks().unwrap()
        };
        let error = (0..10).find_map(|_| more().first()?.parse(None).err()).unwrap();
        assert_eq!((error.code, error.line), (Code::LimitExceeded, Some(51)));
    }
}

#[test]
fn short_rows_of_a_wide_table_come_a_bounded_number_at_a_time() {
    let names: Vec<String> = (0..2_000).map(|column| format!("c{column}")).collect();
    let mut reader =
        reader(CsvOptions { skip_lines: Some(0), ..Default::default() }, expecting(&["c0"]));
    reader.push(format!("{}\n{}", names.join(","), "1,2\n".repeat(20_000)).into());
    reader.close();
    let lines: usize = reader.chunks().unwrap().iter().map(|chunk| chunk.line_ends).sum();
    assert!((1..=2 * MOST_CELLS / names.len()).contains(&lines));
}
