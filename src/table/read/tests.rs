use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::table::{
    ColumnType, CsvOptions, Form, Grid, Header, LabelType, Numbers, Origin, RowValues, Stretch,
    TableEncoder, Texts, Values, tag,
};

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
    let csv = CsvOptions { quote: Some('"'), ..Default::default() };
    let options = ReadOptions { labels: vec!["y".into()], csv, ..Default::default() };
    let mut reader = SourceReader::new(Script { left: make().into_iter(), make }, options, None)?;
    let job = Job::native(threads);
    let mut passes: [(Vec<u32>, Vec<f32>); 2] = Default::default();
    for (values, labels) in &mut passes {
        while let Some(rows) = pollster::block_on(reader.next(&job))? {
            values.extend(bits(&rows.features.values));
            labels.extend(rows.targets.labels);
        }
        pollster::block_on(reader.replay())?;
    }
    let [(values, labels), again] = passes;
    assert!(values == again.0 && labels == again.1);
    Ok(Outcome { schema: reader.schema(), values, labels, warnings: reader.warnings() })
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
    read(threads, || text.as_bytes().chunks(piece).map(|it| Message::Csv(it.into())).collect())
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
    let matrix = TableEncoder::new(&schema).unwrap().encode(batch(&table, 0)).unwrap();
    assert!(bits(&matrix.values).eq(values));
}

#[test]
fn the_first_fault_is_reported_on_any_number_of_threads() {
    let mut table = table();
    table[11_500][2] = "oops".into();
    table[11_900][0] = "worse".into();
    for threads in [1, 3] {
        let message = as_file(&table, usize::MAX, threads).unwrap_err().to_string();
        assert!(message.starts_with("Line 11502, column \"late\": \"oops\""), "{message}");
    }
    let message = in_batches(&table, 700).unwrap_err().to_string();
    assert!(message.starts_with("Row 11500, column \"late\""), "{message}");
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
