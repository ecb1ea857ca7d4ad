use serde_json::{Value as Json, json};

use super::*;
use crate::error::Code;
use crate::model::testing::{Dice, chain, score};
use crate::model::{Output, exercise};
use crate::table::Matrix;

const FORMATS: [Format; 2] = [Format::Ubjson, Format::Json];

#[test]
fn loading_gives_back_the_model_that_was_saved() {
    for seed in 0..200 {
        let model = Dice::new(seed).foreign_model();
        for format in FORMATS {
            let bytes = model.save(format);
            let (loaded, warnings) = Model::load_with(&bytes, &LoadOptions::default()).unwrap();
            assert_eq!(loaded, model, "seed {seed}");
            assert_eq!(loaded.save(format), bytes);
            assert_eq!(warnings, [""; 0]);
        }
    }
}

fn refusal(bytes: &[u8]) -> String {
    let error = Model::load(bytes).unwrap_err();
    assert_eq!(error.code, Code::InvalidModel, "{error}");
    error.to_string()
}

/// Whatever loads must be safe to use in every way.
fn load_and_use(bytes: &[u8]) {
    if let Ok(model) = Model::load(bytes) {
        exercise(&model);
    }
}

#[test]
fn every_truncation_is_refused() {
    for format in FORMATS {
        let bytes = chain(2).save(format);
        for length in 1..bytes.len() {
            let message = refusal(&bytes[..length]);
            assert!(message.contains("cut short"), "{length}: {message}");
        }
    }
}

#[test]
fn damaged_bytes_never_panic() {
    for seed in 0..40 {
        let mut dice = Dice::new(seed);
        let bytes = dice.foreign_model().save(dice.pick(&FORMATS));
        for _ in 0..25 {
            let mut damaged = bytes.clone();
            let at = dice.below(bytes.len());
            match dice.below(4) {
                0 => drop(damaged.remove(at)),
                1 => damaged[at] ^= 1 << dice.below(8),
                _ => damaged[at] = dice.pick(b"\0\x01\x7f\xff019-[{\"\\LU#$"),
            }
            load_and_use(&damaged);
        }
    }
}

/// Walks down at random, and replaces, removes or repeats what it comes to.
fn damage(value: &mut Json, dice: &mut Dice) {
    match value {
        Json::Object(members) if !members.is_empty() && dice.below(30) > 0 => {
            // In proportion to size, or the trees would seldom be hit.
            let share = |member: &Json| member.to_string().len().isqrt();
            let keys = members.iter().flat_map(|(key, member)| vec![key.clone(); share(member)]);
            let key = dice.pick(&keys.collect::<Vec<_>>());
            match dice.below(30) {
                0 => drop(members.remove(&key)),
                _ => damage(&mut members[&key], dice),
            }
        }
        Json::Array(items) if !items.is_empty() && dice.below(30) > 0 => {
            let at = dice.below(items.len());
            match dice.below(20) {
                0 => drop(items.remove(at)),
                1 => items.push(items[at].clone()),
                _ => damage(&mut items[at], dice),
            }
        }
        _ => {
            let number = dice.pick(&[i64::MIN, -2, -1, 0, 1, 2, 3, 7, 1 << 24, 1 << 31, i64::MAX]);
            *value = match (&value, dice.below(10)) {
                (_, 0) => dice.pick(&[json!(null), json!([]), json!({}), json!(0.5), json!("x")]),
                (Json::String(_), _) => json!(number.to_string()),
                _ => json!(number),
            };
        }
    }
}

/// serde_json refuses numbers that overflow.
fn to_json(model: &Model) -> Json {
    let text = String::from_utf8(model.save(Format::Json)).unwrap();
    serde_json::from_str(&text.replace("1e999", "1e99")).unwrap()
}

#[test]
fn inconsistent_documents_never_panic() {
    for seed in 0..30 {
        let mut dice = Dice::new(seed);
        let document = to_json(&dice.foreign_model());
        for _ in 0..25 {
            let mut damaged = document.clone();
            damage(&mut damaged, &mut dice);
            load_and_use(damaged.to_string().as_bytes());
        }
    }
}

#[test]
fn a_refusal_says_what_is_wrong() {
    let shape = "/learner/learner_model_param";
    let body = "/learner/gradient_booster/model";
    let tree = "/learner/gradient_booster/model/trees/0";
    let faults = [
        (tree, "left_children/2", json!(0), "has an entry at 2 that makes a cycle"),
        (tree, "right_children/0", json!(1), "shares a node. See tree 0."),
        (
            tree,
            "right_children/0",
            json!(5),
            "\"right_children\" has an entry at 0 that is 5, outside 0 to 4",
        ),
        (tree, "right_children/0", json!(-1), "is -1, outside 0 to 4"),
        (tree, "split_indices/0", json!(2), "\"split_indices\" has an entry at 0"),
        (tree, "split_type/0", json!(1), "has no categories"),
        (tree, "split_conditions/0", json!(null), "at 0 that is not a number"),
        (tree, "split_conditions/1", json!(1e99), "at 1 that is not finite"),
        (tree, "sum_hessian", json!([1.0]), "\"sum_hessian\" has 1 entries where 5"),
        (tree, "tree_param/num_nodes", json!("2000000000"), "where 2000000000 are needed"),
        (tree, "id", json!(1), "not the tree's place"),
        (body, "gbtree_model_param/num_trees", json!("2000000000"), "\"trees\" has 1 entries"),
        (body, "tree_info/0", json!(1), "\"tree_info\" has an entry at 0"),
        (body, "iteration_indptr", json!([0, 1, 0, 1]), "does not rise"),
        (shape, "num_feature", json!("2000000000"), "outside 0 to 1048576"),
        (shape, "num_class", json!("-1"), "outside 0 to 65536"),
        (shape, "base_score", json!("[1,2]"), "\"base_score\" has 2 entries"),
        (shape, "base_score", json!("NaN"), "suits the objective"),
        ("/learner", "feature_names", json!(["a", "a"]), "repeats \"a\""),
        ("/learner", "attributes/wasmboost", json!("{"), "\"wasmboost\" is not JSON"),
    ];
    for (parent, path, value, expected) in faults {
        let mut document = to_json(&chain(2));
        *document.pointer_mut(&format!("{parent}/{path}")).unwrap() = value;
        let message = refusal(document.to_string().as_bytes());
        assert!(message.contains(expected), "{path}: {message}");
    }
}

#[test]
fn deep_nesting_and_absurd_lengths_are_refused() {
    let key = b"{L\0\0\0\0\0\0\0\x01a";
    assert!(refusal(&[b"{\"a\":", &[b'['; 100_000][..]].concat()).contains("cut short"));
    let closed = [&b"{\"a\":"[..], &[b'['; 10_000], &[b']'; 10_000], b"}"].concat();
    assert!(refusal(&closed).contains("nested too deeply"));
    assert!(refusal(&b"{\"a\":".repeat(100_000)).contains("nested too deeply"));
    assert!(refusal(&[key, &[b'['; 100_000][..]].concat()).contains("nested too deeply"));
    for start in [&b"[$d#L"[..], b"[#L", b"SL", b"{#L"] {
        let message = refusal(&[key, start, &(i64::MAX / 2).to_be_bytes()].concat());
        assert!(message.contains("too large"), "{message}");
    }
}

#[test]
fn a_tree_of_any_depth_loads_and_predicts() {
    let model = Model::load(&chain(30_000).save(Format::Ubjson)).unwrap();
    let matrix = Matrix::dense(1, 30_000, vec![0.0; 30_000]);
    assert_eq!(score(&model, Output::Leaf, &matrix), [60_000.0]);
}

#[test]
fn a_newer_format_version_is_refused() {
    let mut document = to_json(&chain(1));
    document["learner"]["attributes"]["wasmboost"] = json!("{\"version\":1000}");
    let error = Model::load(document.to_string().as_bytes()).unwrap_err();
    assert_eq!(error.code, Code::UnsupportedVersion);
}

#[test]
fn our_attribute_is_checked_against_the_model() {
    let faults = [
        ("columns", json!([{ "index": 1, "type": "date" }]), "names column 1"),
        ("columns", json!([{ "index": 0, "type": "colour" }]), "unknown variant `colour`"),
        ("columns", json!([{ "index": 0, "type": "date", "categories": ["a"] }]), "a date column"),
        ("emptyColumns", json!([7]), "names column 7"),
        ("baseMargin", json!(["a", "b"]), "2 base margins for 1 outputs"),
        ("classes", json!([1, 2, 3]), "3 classes for 1 outputs"),
        ("label", json!({ "names": [], "type": "text", "values": ["a", "a"] }), "repeats \"a\""),
        ("threshold", json!(1.5), "outside 0 to 1"),
    ];
    for (key, value, expected) in faults {
        let mut document = to_json(&chain(1));
        let text = &mut document["learner"]["attributes"]["wasmboost"];
        let mut ours: Json = serde_json::from_str(text.as_str().unwrap()).unwrap();
        ours[key] = value;
        *text = json!(ours.to_string());
        let message = refusal(document.to_string().as_bytes());
        assert!(message.contains(expected), "{key}: {message}");
    }
}

#[test]
fn training_further_forgets_the_best_round() {
    for seed in 0..30 {
        let mut model = Dice::new(seed).foreign_model();
        let note = (String::from("note"), String::from("kept"));
        model.carried.attributes = vec![("best_iteration".into(), "0".into()), note.clone()];
        assert_eq!(model.into_trainable().unwrap().carried.attributes, [note]);
    }
}
