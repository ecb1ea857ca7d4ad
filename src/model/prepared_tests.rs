//! Models with derived columns, ranges and a report: their files and their explanations.

use std::sync::Arc;

use serde_json::{Value, json};

use super::testing::Dice;
use super::{Format, Importance, Intervals, Model, Output, Scorer, exercise};
use crate::error::Code;
use crate::objective::ObjectiveSpec;
use crate::prepare::Preparation;
use crate::table::{Column, ColumnType, Matrix, Rows, Schema, Texts, TypedRows};

const ROWS: usize = 5;
/// The user's columns, of which nothing is derived from the last.
const COLUMNS: usize = 5;

fn input() -> Schema {
    let column = |name: &str, kind| Column { name: name.into(), kind, ..Column::default() };
    let categories = vec!["a".into(), "b".into()];
    let columns = vec![
        Column { offset: 1e9, ..column("x", ColumnType::Number) },
        column("day", ColumnType::Date),
        Column { categories, ..column("kind", ColumnType::Category) },
        column("note", ColumnType::Text),
        column("unused", ColumnType::Number),
    ];
    Schema { columns, named: true, ..Schema::default() }
}

/// Random trees over a step of every kind, and a linear start.
fn model(seed: u64) -> Model {
    let mut dice = Dice::new(seed);
    let mut model = dice.model();
    let outputs = model.outputs();
    let term =
        |column| json!({ "column": column, "mean": 0.5, "deviation": 2, "least": -9, "most": 9 });
    let weights = Vec::from_iter((0..3 * outputs).map(|_| dice.pick(&[-1.5, -0.25, 0.0, 1.0])));
    let recipe = json!({
        "steps": [
            { "copy": { "column": 0 } },
            { "datePart": { "column": 1, "part": "weekday" } },
            { "statistics": { "columns": [2, 3], "statistics": {
                "keys": "AAAAAA==", "records": "AACAPwAAAEA=", "unseen": [0, 0.5] } } },
            { "is": { "column": 2, "code": 1 } },
            { "length": { "column": 3 } },
            { "gap": { "columns": [1, 0] } },
            { "words": { "column": 3, "scores": {
                "vocabulary": { "hashes": "AQAAAA==", "rarities": "Ag==" },
                "weights": "AwA=", "scale": 1, "intercepts": [0.5] } } },
        ],
        "linear": { "terms": ([0, 3, 5].map(term)), "weights": weights, "intercepts": vec![0.25; outputs] },
        "start": { "scale": 0.75, "intercepts": model.base_score },
    });
    let Schema { label_names, label_type, .. } = model.schema;
    let input = Arc::new(Schema { label_names, label_type, ..input() });
    let preparation = Preparation { input, ..serde_json::from_value(recipe).unwrap() };
    // The trees' columns become the last ones, which take in the linear scores.
    let shift = (preparation.width() - model.schema.columns.len()) as u32;
    let nodes = model.ensemble.trees.iter_mut().flat_map(|tree| &mut tree.nodes);
    nodes.filter_map(|node| node.split.as_mut()).for_each(|split| split.column += shift);
    model.schema = preparation.schema();
    model.preparation = Some(Arc::new(preparation));
    model.carried.name_types.clear();
    model.mixed_rounds = model.rounds();
    model.report = Some(r#"{"rows":5,"loss":null,"metric":"é\\u\""}"#.into());
    if outputs == 1 {
        let mut spread = Model { base_score: vec![2.0], ..model.clone() };
        spread.objective = ObjectiveSpec::named("reg:gamma").unwrap();
        spread.ensemble.tree_weights.clear();
        spread.preparation = None;
        model.intervals = Some(Intervals::new(spread, vec![0.5, -1.0, 2.0]));
    }
    model
}

fn rows(model: &Model) -> Rows {
    let mut texts = Texts::default();
    ["", "a", "two words", "日本語", "b"].iter().for_each(|text| _ = texts.push(text));
    let row = |at: usize| [1e9 + 64.0 * at as f32, at as f32 * 9e7, at as f32 - 1.0, 0.0, 1.0];
    let mut cells = Vec::from_iter((0..ROWS).flat_map(row));
    cells[..COLUMNS].fill(f32::NAN);
    let features = Matrix::dense(ROWS, COLUMNS, cells);
    let typed = TypedRows { features, texts: vec![(3, texts)], ..TypedRows::default() };
    model.preparation.as_ref().unwrap().apply(&typed).unwrap()
}

fn score(model: &Model, output: Output) -> Vec<f32> {
    let (scorer, rows) = (Scorer::new(model, output, None).unwrap(), rows(model));
    let mut values = vec![0.0; ROWS * scorer.width()];
    scorer.score(&rows.features, 0..ROWS, rows.base_margins(0..ROWS), &mut values).unwrap();
    values
}

fn assert_sums(parts: &[f32], wholes: &[f32]) {
    assert_eq!(parts.len(), wholes.len() * (COLUMNS + 1));
    for (parts, whole) in parts.chunks(COLUMNS + 1).zip(wholes) {
        assert!((parts.iter().sum::<f32>() - whole).abs() < 1e-3, "{parts:?} against {whole}");
    }
}

/// Loads the model's file after a change to its attribute.
fn edited(model: &Model, edit: impl FnOnce(&mut Value)) -> crate::error::Result<Model> {
    let text = String::from_utf8(model.save(Format::Json)).unwrap().replace("1e999", "1e38");
    let mut file: Value = serde_json::from_str(&text).unwrap();
    let place = &mut file["learner"]["attributes"]["wasmboost"];
    let mut attribute = serde_json::from_str(place.as_str().unwrap()).unwrap();
    edit(&mut attribute);
    *place = attribute.to_string().into();
    Model::load(file.to_string().as_bytes())
}

/// The JSON pointer of everything within.
fn places(value: &Value, own: String) -> Vec<String> {
    let within: Vec<(String, &Value)> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect()
        }
        Value::Object(members) => members.iter().map(|(key, it)| (key.clone(), it)).collect(),
        _ => Vec::new(),
    };
    let deeper = within.into_iter().flat_map(|(key, it)| places(it, format!("{own}/{key}")));
    deeper.chain([own.clone()]).collect()
}

fn model_with_ranges() -> Model {
    (0..).map(model).find(|it| it.intervals.is_some() && it.rounds() > 1).unwrap()
}

#[test]
fn a_file_keeps_every_stage() {
    for model in (0..30).map(model) {
        let loaded = Model::load(&model.save(Format::Json)).unwrap();
        assert_eq!(loaded.preparation, model.preparation);
        assert_eq!(loaded.mixed_rounds, model.mixed_rounds);
        let report =
            |it: &Model| serde_json::from_str::<Value>(it.report.as_ref().unwrap()).unwrap();
        assert_eq!(report(&loaded), report(&model));
        assert_eq!(score(&loaded, Output::Value), score(&model, Output::Value));
        if let Some(intervals) = &model.intervals {
            assert_eq!(score(&loaded, Output::Spread), score(&model, Output::Spread));
            assert_eq!(loaded.checked_intervals().unwrap().bounds(0.3), intervals.bounds(0.3));
        }
        exercise(&loaded);
    }
}

#[test]
fn a_damaged_attribute_is_refused_or_does_no_harm() {
    let (model, mut all, mut refused) = (model_with_ranges(), Vec::new(), 0);
    edited(&model, |attribute| all = places(attribute, String::new())).unwrap();
    let wrong = json!([0, 99, 1e300, [], "", "AAAAAAAAAAA=", "/////w=="]);
    for (place, value) in
        all.iter().flat_map(|at| wrong.as_array().unwrap().iter().map(move |it| (at, it)))
    {
        match edited(&model, |attribute| *attribute.pointer_mut(place).unwrap() = value.clone()) {
            // Saving spells an infinite f32 as null, so only scoring is tried.
            Ok(loaded) if value.is_f64() => drop(score(&loaded, Output::Contributions)),
            Ok(loaded) => exercise(&loaded),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > all.len());
    let fault = edited(&model, |it| it["preparation"]["steps"][3]["is"]["code"] = 2.into());
    assert!(fault.unwrap_err().message.contains("preparation whose step 3 is wrong"));
}

#[test]
fn explanations_are_of_the_users_columns_and_sum_to_the_margin() {
    for model in (0..30).map(model) {
        let shares = score(&model, Output::Contributions);
        assert_sums(&shares, &score(&model, Output::Margin));
        assert_sums(&score(&model, Output::Interactions), &shares);
        assert!(shares.chunks(COLUMNS + 1).all(|shares| shares[COLUMNS - 1] == 0.0));
        assert_eq!(model.importance(Importance::Weight).unwrap().len(), COLUMNS);
    }
}

#[test]
fn each_term_of_the_start_goes_to_its_sources() {
    let mut model = model_with_ranges();
    model.truncate(0);
    let linear = Arc::make_mut(model.preparation.as_mut().unwrap()).linear.as_mut().unwrap();
    linear.weights = vec![1.0, 4.0, -2.0];
    // In the last row x is beyond its range, the pair is unseen, and the note has one character.
    let [x, length] = [9.0, 1.0].map(|value| 0.75 * (value - 0.5) / 2.0);
    let shares = score(&model, Output::Contributions);
    assert_eq!(shares[(ROWS - 1) * (COLUMNS + 1)..][..COLUMNS], [x, 0.0, 0.0, -2.0 * length, 0.0]);
}

#[test]
fn the_report_and_ranges_do_not_outlive_their_trees() {
    let model = model_with_ranges();
    let mut cut = model.clone();
    cut.truncate(1);
    // As when XGBoost cuts the trees, and keeps the attribute.
    let mut saved = Value::Null;
    edited(&model, |attribute| saved = attribute.clone()).unwrap();
    let cut_elsewhere = edited(&cut, |attribute| *attribute = saved).unwrap();
    let continued = Model { preparation: None, ..model.clone() }.into_trainable().unwrap();
    for changed in [cut, cut_elsewhere, continued] {
        assert!(changed.report.is_none() && changed.intervals.is_none());
    }
    assert!(Scorer::new(&model, Output::Value, Some(1)).is_err());
    assert_eq!(model.into_trainable().unwrap_err().code, Code::Unsupported);
}

#[test]
fn a_range_stays_within_what_a_label_can_be() {
    for (name, range) in [
        ("reg:squarederror", [-1.5, 2.5]),
        ("count:poisson", [0.0, 2.5]),
        ("reg:logistic", [0.0, 1.0]),
    ] {
        let model = Model { objective: ObjectiveSpec::named(name).unwrap(), ..Model::default() };
        assert_eq!(model.range(0.5, 2.0, [-1.0, 1.0]), range);
    }
}
