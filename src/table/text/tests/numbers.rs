use super::*;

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
        ("∞", f64::INFINITY),
        ("－１２．５", -12.5),
        ("５０％", 0.5),
        ("￥１２００", 1200.0),
        ("1200円", 1200.0),
        ("R$ 5", 5.0),
        ("-R$ 1.234,50", -1234.5),
        ("US$5", 5.0),
        ("5 zł", 5.0),
        ("CHF 1'200.50", 1200.5),
        ("12 EUR", 12.0),
        ("EUR -12", -12.0),
        ("USD.50", 0.5),
        ("Rs.500", 500.0),
        ("1 200 kr.", 1200.0),
        ("5,-", 5.0),
        ("kr 1.200,-", 1200.0),
        ("-5,- €", -5.0),
        ("Fr. 5.–", 5.0),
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
        "",
        "-",
        "$",
        ".",
        ",",
        "--1",
        "$5%",
        "1,23,4",
        "1.2.3",
        "1 2",
        "0x10",
        "1e",
        "nan",
        "5kg",
        "1_000",
        "1,2.3",
        "=\"12\"",
        "EUR",
        "kr.",
        "ABC 123",
        "R5",
        "5 EUR USD",
        "EUROPE 5",
        ",-",
        "5 ft",
    ];
    for text in texts {
        assert!(!read_number(text).exist(), "{text}");
    }
}

#[test]
fn a_unit_may_be_a_name() {
    let cases = [("12 EUR", "EUR"), ("-R$ 5", "R$"), ("5 kr.", "kr"), ("￥5", "¥"), ("(5%)", "%")];
    for (text, unit) in cases {
        assert_eq!(unit_name(text), Some(unit), "{text}");
    }
    assert_eq!(unit_name("1,5"), None);
}

#[test]
fn reads_bounds() {
    let cases = [("<0.5", 0.5), ("> 100", 100.0), ("≤2", 2.0), (">=3", 3.0), ("＜０,５", 0.5)];
    for (text, value) in cases {
        assert_eq!(read_bound(text).by(None), Some(value), "{text}");
    }
    for text in ["5", "<", "<=50K", "<NA>", "<<5", "<5>", "=5"] {
        assert!(!read_bound(text).exist(), "{text}");
    }
}

#[test]
fn a_code_has_a_leading_zero() {
    assert!(has_leading_zero("007") && has_leading_zero("００７"));
    assert!(!has_leading_zero("0") && !has_leading_zero("0.5") && !has_leading_zero("70"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_tight_paths_agree_with_the_general_one(
        text in "-?[0-9]{1,22}([.,][0-9]{0,22})?([eE][-+]?[0-9]{0,5})?",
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
    fn the_tight_path_takes_every_printed_double(
        value in -1e9..1e9f64,
        places in 0..12usize,
        rest in "([,/:é\n][0-9é]{0,9})?",
    ) {
        for text in [format!("{value}"), format!("{value:.places$}"), format!("{value:e}")] {
            let expected = (text.parse().unwrap(), text.len());
            let line = text + &rest;
            prop_assert_eq!(read_plain_prefix(line.as_bytes(), Some(b'.')), Some(expected));
        }
    }
}
