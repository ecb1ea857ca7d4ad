use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn both(readings: Readings) -> (Option<f64>, Option<f64>) {
    (readings.american, readings.european)
}

#[test]
fn reads_numbers_as_people_write_them() {
    let cases = [
        ("12", 12.0),
        ("+1.5", 1.5),
        ("-.5", -0.5),
        ("1,5", 1.5),
        ("0,125", 0.125),
        ("1.5E-3", 0.0015),
        ("1,5e3", 1500.0),
        ("1,234,567.25", 1_234_567.25),
        ("1.234.567,25", 1_234_567.25),
        ("1\u{202f}234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567", 1_234_567.0),
        ("$1,234", 1234.0),
        ("-$5", -5.0),
        ("$-5", -5.0),
        ("($1,200.50)", -1200.5),
        ("12,50 €", 12.5),
        ("−3", -3.0),
        ("3-", -3.0),
        ("12.3 %", 0.123),
        ("-Infinity", f64::NEG_INFINITY),
    ];
    for (text, value) in cases {
        assert_eq!(read_number(text).by(None), Some(value), "{text}");
    }
    assert_eq!(both(read_number("1,234")), (Some(1234.0), Some(1.234)));
    assert_eq!(both(read_number("1.234")), (Some(1.234), Some(1234.0)));
}

#[test]
fn refuses_what_only_resembles_a_number() {
    let texts = [
        "", "-", "$", ".", ",", "--1", "$5%", "1,23,4", "1.2.3", "1 2", "0x10", "1e", "nan", "5kg",
        "1_000", "1,2.3",
    ];
    for text in texts {
        assert!(!read_number(text).exist(), "{text}");
    }
}

#[test]
fn reads_dates_in_utc() {
    const DAY: f64 = 1_706_659_200_000.0;
    const HOUR: f64 = 3_600_000.0;
    let cases = [
        ("2024-01-31", DAY),
        ("2024/1/31", DAY),
        ("31.01.2024", DAY),
        ("1/31/24", DAY),
        ("31-Jan-24", DAY),
        ("Jan 31 2024", DAY),
        ("Wednesday, January 31st, 2024", DAY),
        ("2024-01-31T09:30:00.250Z", DAY + 9.5 * HOUR + 250.0),
        ("2024-01-31 09:30+05:30", DAY + 4.0 * HOUR),
        ("2024-01-31 09:00:00-0100", DAY + 10.0 * HOUR),
        ("1/31/2024 12:30 AM", DAY + 0.5 * HOUR),
        ("1/31/2024, 1:00:00 pm", DAY + 13.0 * HOUR),
        ("Wed, 31 Jan 2024 02:00:00 GMT", DAY + 2.0 * HOUR),
        ("1969-12-31", -24.0 * HOUR),
        ("2000-02-29", 951_782_400_000.0),
        ("0001-01-01", -62_135_596_800_000.0),
    ];
    for (text, value) in cases {
        assert_eq!(read_date(text).by(None), Some(value), "{text}");
    }
    assert_eq!(
        both(read_date("01/02/2024")),
        (Some(DAY - 29.0 * 24.0 * HOUR), Some(DAY + 24.0 * HOUR))
    );
    for text in
        ["1900-02-29", "2024-13-01", "1.2.10", "1 2 2024", "2024-01-31 25:00", "2024-01-31x", "May"]
    {
        assert!(!read_date(text).exist(), "{text}");
    }
}

#[test]
fn a_column_without_votes_follows_a_table_that_agrees() {
    let votes = |texts: &[&str]| {
        let mut votes = Votes::default();
        texts.iter().for_each(|text| votes.count(read_number(text)));
        votes
    };
    assert_eq!(votes(&["1,234"]).winner(votes(&["2,5"])), Some(Convention::European));
    assert_eq!(votes(&["1,234"]).winner(votes(&["2,5", "2.5"])), None);
    assert_eq!(votes(&["2.5"]).winner(votes(&["2,5", "2,5", "2.5"])), Some(Convention::American));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2_000, ..Default::default() })]

    #[test]
    fn the_tight_paths_agree_with_the_general_one(
        text in "-?[0-9]{1,12}([.,][0-9]{0,12})?([eE][-+]?[0-9]{1,3})?",
    ) {
        let readings = number::read_any_number(&text);
        prop_assert_eq!(read_number(&text), readings);
        for (decimal, expected) in [(b'.', readings.american), (b',', readings.european)] {
            let tight = read_plain_prefix(text.as_bytes(), Some(decimal));
            if let Some((value, _)) = tight.filter(|&(_, length)| length == text.len()) {
                prop_assert_eq!(Some(value), expected);
            }
        }
    }

    #[test]
    fn the_tight_path_takes_every_printed_double(value in -1e9..1e9f64, places in 0..12usize) {
        for text in [format!("{value}"), format!("{value:.places$}"), format!("{value:e}")] {
            let expected = (text.parse().unwrap(), text.len());
            prop_assert_eq!(read_plain_prefix(text.as_bytes(), Some(b'.')), Some(expected));
        }
    }
}
