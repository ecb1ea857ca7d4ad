use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use async_trait::async_trait;

use super::*;
use crate::error::Result;
use crate::runtime::Job;

/// Makes its messages afresh for each pass.
struct Script<F> {
    make: F,
    left: std::vec::IntoIter<Message>,
}

#[async_trait(?Send)]
impl<F: Fn() -> Vec<Message>> Messages for Script<F> {
    async fn next(&mut self) -> Result<Option<Message>> {
        Ok(self.left.next())
    }

    fn can_replay(&self) -> bool {
        true
    }

    async fn replay(&mut self) -> Result<()> {
        self.left = (self.make)().into_iter();
        Ok(())
    }
}

#[derive(Debug, PartialEq)]
struct Outcome {
    schema: Schema,
    /// Bits, so that NaN equals NaN.
    values: Vec<u32>,
    labels: Vec<f32>,
    warnings: Vec<String>,
}

fn bits(values: &Values) -> impl Iterator<Item = u32> {
    let Values::Dense(values) = values else { panic!("the rows are sparse") };
    values.iter().map(|value| value.to_bits())
}

/// Reads twice, and checks that the replay gives the same rows.
fn read(threads: usize, make: impl Fn() -> Vec<Message>) -> Result<Outcome> {
    let options = ReadOptions { labels: vec!["y".into()], ..Default::default() };
    let mut reader = SourceReader::new(Script { left: make().into_iter(), make }, options, None)?;
    let job = Job::native(threads);
    let mut passes: [(Vec<u32>, Vec<f32>); 2] = Default::default();
    let mut warnings = None;
    for (values, labels) in &mut passes {
        while let Some(rows) = pollster::block_on(reader.next(&job))? {
            values.extend(bits(&rows.features.values));
            labels.extend(rows.targets.labels);
        }
        warnings.get_or_insert_with(|| reader.warnings());
        pollster::block_on(reader.replay())?;
    }
    let [(values, labels), again] = passes;
    assert!(values == again.0 && labels == again.1);
    Ok(Outcome { schema: reader.schema(), values, labels, warnings: warnings.unwrap() })
}

const NAMES: [&str; 6] = ["x", "city", "late", "late_text", "id", "y"];
const ROWS: usize = 12_000;

/// Two columns have their first value after the sample, and a city and a class first occur there.
fn table() -> Vec<[String; 6]> {
    let row = |row: usize| {
        let is_late = row > 11_000;
        [
            format!("{}", row as f64 / 8.0 - 99.0),
            ["oslo", "rome", "NA", "lima"][row % (3 + usize::from(is_late))].into(),
            if is_late { format!("{row}") } else { String::new() },
            if is_late { ["a", "NA"][row % 2] } else { "NA" }.into(),
            format!("id{row}"),
            ["yes", "no", "maybe"][row % (2 + usize::from(is_late))].into(),
        ]
    };
    (0..ROWS).map(row).collect()
}

fn batch(rows: &[[String; 6]], first_row: usize) -> Batch {
    let mut texts = Texts::default();
    let values = rows.iter().flatten().map(|cell| texts.push(cell) as f64).collect();
    let numbers = Grid::of_numbers(rows.len(), NAMES.len(), Numbers::Double(values));
    let names = Some(NAMES.map(String::from).into());
    Batch {
        header: Arc::new(Header::new(Form::Columns, NAMES.len(), names).unwrap()),
        rows: rows.len(),
        grid: Grid { tags: vec![tag::TEXT; rows.len() * NAMES.len()], texts, ..numbers },
        sparse: None,
        given: RowValues::default(),
        origin: Origin::Tables(vec![Stretch {
            start: 0,
            batch: None,
            first_row: first_row as u64,
        }]),
    }
}

fn in_batches(table: &[[String; 6]], size: usize) -> Result<Outcome> {
    let message = |(index, rows)| Message::Batches(vec![batch(rows, index * size)]);
    read(1, || table.chunks(size).enumerate().map(message).collect())
}

fn as_file(table: &[[String; 6]], piece: usize, threads: usize) -> Result<Outcome> {
    let lines = [NAMES.join(",")].into_iter().chain(table.iter().map(|row| row.join(",")));
    let text = lines.collect::<Vec<_>>().join("\n");
    read(threads, || file(&text, piece))
}

fn file(text: &str, piece: usize) -> Vec<Message> {
    let start = Message::File(Some(CsvOptions { quote: Some('"'), ..Default::default() }));
    let pieces = text.as_bytes().chunks(piece).map(|bytes| Message::Bytes(bytes.into()));
    [start].into_iter().chain(pieces).collect()
}

#[test]
fn late_values_settle_their_columns() {
    let Outcome { schema, warnings, .. } = in_batches(&table(), ROWS).unwrap();
    let columns: Vec<_> = schema
        .columns
        .iter()
        .map(|it| (it.name.as_str(), it.kind, it.categories.join(" ")))
        .collect();
    let expected = [
        ("x", ColumnType::Number, ""),
        ("city", ColumnType::Category, "oslo rome NA lima"),
        ("late", ColumnType::Number, ""),
        ("late_text", ColumnType::Category, "a"),
    ];
    assert_eq!(columns, expected.map(|(name, kind, names)| (name, kind, names.into())));
    assert_eq!(schema.label_type, LabelType::Text(["yes", "no", "maybe"].map(String::from).into()));
    assert!(warnings[0].contains("\"id\" was left out") && warnings[1].contains("\"late_text\""));
}

#[test]
fn prediction_reads_every_cell_as_training_did() {
    let table = table();
    let Outcome { schema, values, .. } = in_batches(&table, 5_000).unwrap();
    let options = ReadOptions { purpose: ReadPurpose::Predict, ..Default::default() };
    let (mut reading, batch) = (Reading::by_schema(&schema, options).unwrap(), batch(&table, 0));
    reading.begin(&schema, &batch, &batch.header).unwrap();
    let mut reader = Reader::new(reading, false);
    reader.push(Part::default(), batch);
    let Some(Step::Rows(rows)) = std::iter::repeat_with(|| reader.step().unwrap()).flatten().next()
    else {
        panic!("the rows were held back")
    };
    assert!(bits(&rows.features.values).eq(values));
}

#[test]
fn the_first_stray_is_named_on_any_number_of_threads() {
    let mut table = table();
    table[11_500][2] = "oops".into();
    table[11_900][2] = "worse".into();
    let told = |outcome: Result<Outcome>| outcome.unwrap().warnings.join("\n");
    for threads in [1, 3] {
        let told = told(as_file(&table, usize::MAX, threads));
        assert!(
            told.contains("Line 11502, column \"late\": \"oops\" is not a number. 2 such"),
            "{told}"
        );
    }
    assert!(told(in_batches(&table, 700)).contains("Row 11500, column \"late\""));
}

/// The first feature's first values.
fn first_values(outcome: &Outcome, count: usize) -> Vec<f32> {
    let values = outcome.values.iter().step_by(outcome.schema.columns.len());
    values.take(count).map(|&bits| f32::from_bits(bits)).collect()
}

#[test]
fn a_cell_far_down_settles_those_before_it() {
    // The note makes the open rows too many to hold, so that the file is scouted and read again.
    for (note, plain_rows) in
        [(String::new(), 0), ("n".repeat(4_000), 0), ("n".repeat(4_000), 11_000)]
    {
        let plain = "7,a,1\n".repeat(plain_rows);
        let text =
            format!("x,note,y\n{plain}{}\"2,5\",a,2\n", format!("1.234,{note},1\n").repeat(18_000));
        let outcome = read(2, || file(&text, 1 << 20)).unwrap();
        let expected = [vec![7.0; plain_rows], vec![1234.0; 18_000], vec![2.5]].concat();
        assert!(first_values(&outcome, usize::MAX) == expected);
    }
}

#[test]
fn each_file_has_its_own_decimal_mark_and_falls_back_on_the_one_before() {
    let texts = ["x;y\n1,5;1\n1.234;2\n", "x,y\n1.234,1\n2.5,2\n", "y,X\n1,1.234\n"];
    let outcome = read(1, || texts.iter().flat_map(|text| file(text, 99)).collect()).unwrap();
    assert_eq!(first_values(&outcome, 9), [1.5, 1234.0, 1.234, 2.5, 1234.0]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3, ..Default::default() })]

    #[test]
    fn rows_do_not_depend_on_how_they_arrive(
        small in 1..20usize,
        large in 20..ROWS,
        piece in 1_000..300_000usize,
        threads in 1..4usize,
    ) {
        let table = table();
        let expected = in_batches(&table, large).unwrap();
        prop_assert!(in_batches(&table, small).unwrap() == expected);
        prop_assert!(as_file(&table, piece, threads).unwrap() == expected);
    }
}
