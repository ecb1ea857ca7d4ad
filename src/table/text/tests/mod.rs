mod dates;
mod numbers;
mod words;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2_000, ..Default::default() }
}

fn both(readings: Readings) -> (Option<f64>, Option<f64>) {
    (readings.american, readings.european)
}

/// Random characters seldom get far into a reader, so these are edits of texts that do.
fn near_miss() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    const TEXTS: &[&str] = &[
        "", "-R$ 1.234,50", "5,- kr.", "≤０.５％", "1e+05", "#¡VALOR!", "Err:502", "2015-W05-3",
        "Q1 2015", "2012-13", "23-11-28", "2024年1月31日 午後3:04", "20141013T000000.5+0100",
        "Mon Jan 5 10:00:00 UTC 2024", "5 de März de 2024 9 p.m.", "-1 days +23:30:00", "PT1H30.5M",
        "2h 30m", "1:23.45", "İß McDonald_ID",
    ];
    let insertion = prop_oneof!["[0-9]{0,11}", "[-+.,:/' TQWe年€ß\u{301}\u{200b}]{0,2}", "(?s)."];
    let edits = prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, insertion), 0..4);
    (prop::sample::select(TEXTS), edits).prop_map(|(text, edits)| {
        let mut chars: Vec<char> = text.chars().collect();
        for (at, removed, insertion) in edits {
            let at = at.index(chars.len() + 1);
            chars.splice(at..chars.len().min(at + removed), insertion.chars());
        }
        chars.into_iter().collect()
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_panics_or_has_two_types(text in near_miss()) {
        let (number, date, time) = (read_number(&text), read_date(&text), read_time(&text));
        let types = [number.exist(), date.exist(), time.is_some(), is_spreadsheet_error(&text)];
        prop_assert!(types.iter().filter(|&&is| is).count() <= 1, "{types:?}");
        prop_assert_eq!(date.exist(), read_known_date(&text).exist());
        prop_assert!(time.is_none_or(f64::is_finite));
        prop_assert!(!is_year_first([text.as_str()]) || read_year_first_date(&text).is_some());
        prop_assert!(!(number.exist() && read_bound(&text).exist()));
    }

    #[test]
    fn a_category_key_loses_nothing_that_the_looser_keys_keep(text in near_miss()) {
        let key = category_key(&text);
        prop_assert_eq!(loose_key(&key), loose_key(&text));
        prop_assert_eq!(name_key(&key), name_key(&text));
        prop_assert_eq!(is_id_name(&format!("{text} ")), is_id_name(&text));
    }
}
