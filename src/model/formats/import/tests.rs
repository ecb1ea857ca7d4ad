//! Damaged files. The tests in `tests/models` compare sound ones with the libraries themselves.

use super::read;
use crate::error::Code;
use crate::model::exercise;

const TEXT: &str = include_str!("../../../../tests/models/fixtures/small-lightgbm.txt");
const DUMP: &str = include_str!("../../../../tests/models/fixtures/small-lightgbm.json");
const CATBOOST: &str = include_str!("../../../../tests/models/fixtures/small-catboost.json");

#[test]
fn a_file_that_ends_within_its_trees_is_cut_short() {
    for (file, end) in [(TEXT, "of trees"), (DUMP, "]]}"), (CATBOOST, "]]}")] {
        for length in (20..file.rfind(end).unwrap()).filter(|&at| file.is_char_boundary(at)) {
            let error = read(&file.as_bytes()[..length]).unwrap_err();
            assert!(error.message.contains("cut short"), "{length}: {error}");
        }
    }
}

#[test]
fn any_number_in_any_place_is_refused_or_safe() {
    let numbers = [
        "",
        "0",
        "1",
        "2",
        "-1",
        "-9",
        "4294967295",
        "18446744073709551615",
        "3e38",
        "1e300",
        "nan",
    ];
    let (mut loaded, mut refused) = (0, 0);
    for file in [TEXT, DUMP, CATBOOST] {
        let is_digit = |char: char| char.is_ascii_digit() || matches!(char, '-' | '.');
        for old in file.split(|char| !is_digit(char)).filter(|it| !it.is_empty()) {
            let (before, rest) = file.split_at(old.as_ptr().addr() - file.as_ptr().addr());
            for new in numbers {
                match read([before, new, &rest[old.len()..]].concat().as_bytes()) {
                    Ok((model, _)) => {
                        exercise(&model);
                        loaded += 1;
                    }
                    Err(_) => refused += 1,
                }
            }
        }
    }
    assert!(loaded > 300 && refused > 300, "{loaded} loaded, and {refused} did not");
}

#[test]
fn a_refusal_names_its_cause() {
    use Code::{InvalidModel, Unsupported, UnsupportedVersion};
    let far_code = format!("cat_boundaries=0 524289\ncat_threshold={}1", "0 ".repeat(1 << 19));
    let deep = format!("\"left_child\": {}", "{\"left_child\": ".repeat(200));
    for (file, old, new, code, words) in [
        (TEXT, "v4", "v5", UnsupportedVersion, "\"v5\""),
        (TEXT, "binary", "novel", Unsupported, "objective \"novel\""),
        (
            TEXT,
            "right_child=1",
            "right_child=0",
            InvalidModel,
            "in tree 0: its nodes do not form a tree",
        ),
        (
            TEXT,
            "num_leaves=2",
            "num_leaves=999999999",
            InvalidModel,
            "in tree 1: leaf_value has 2 entries",
        ),
        (TEXT, "tree_sizes=0 0", "tree_sizes=0 0 0", InvalidModel, "tree_sizes has 3 entries"),
        (TEXT, "decision_type=8 1", "decision_type=1 1", InvalidModel, "no categories of its own"),
        (TEXT, "cat_boundaries=0 1\ncat_threshold=5", &far_code, Unsupported, "code 16777216"),
        (TEXT, "split_feature=2", "split_feature=0", Unsupported, "same zero_as_missing"),
        (TEXT, "dose town", "dose dose", InvalidModel, "two features are named \"dose\""),
        (DUMP, "[1.5, 2]", "[\"2\", 2.0]", InvalidModel, "are spelled \"2\""),
        (DUMP, "\"left_child\": ", &deep, InvalidModel, "too deep for JSON"),
        (
            CATBOOST,
            "\"split_index\": 2",
            "\"split_index\": 3",
            InvalidModel,
            "split 3 is not among",
        ),
        (CATBOOST, "\"OnlineCtr\"", "\"EstimatedFeature\"", Unsupported, "text or embedding"),
        (CATBOOST, "[1, 2, 3, 4]", "[1, 2, 3, 4, 5]", InvalidModel, "its 2 splits"),
        (CATBOOST, "{\"town\"", "{\"city\"", InvalidModel, "lacks a CTR's table"),
        (CATBOOST, "[\"no\", \"yes\"]", "[\"no\", \"no\"]", InvalidModel, "each class once"),
    ] {
        let file = file.replacen(old, new, 1);
        let error = read(file.as_bytes()).unwrap_err();
        assert!(error.code == code && error.message.contains(words), "{words}: {error}");
    }
}

#[test]
fn statistics_may_not_outgrow_their_file() {
    let keys = Vec::from_iter((0..5_000).map(|key| format!("\"{key}\", 1")));
    let ctr = |prior| {
        format!(
            r#"{{"identifier": "both", "ctr_type": "Counter", "target_border_idx": 0, "borders": [],
            "prior_numerator": {prior}, "prior_denomerator": 1, "shift": 0, "scale": 1,
            "elements": [{{"combination_element": "cat_feature_value", "cat_feature_index": 0}}]}},"#
        )
    };
    let ctrs = format!("\"ctrs\": [{}", String::from_iter((1..1_000).map(ctr)));
    let file = CATBOOST.replace("\"5\", 4", &keys.join(",")).replace("\"ctrs\": [", &ctrs);
    assert_eq!(read(file.as_bytes()).unwrap_err().code, Code::LimitExceeded);
}
