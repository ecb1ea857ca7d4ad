//! What continuing or updating a model keeps, and what it refuses.

use wasmboost::boost::Training;
use wasmboost::error::Code;
use wasmboost::fit::Request;
use wasmboost::table::Class;

use crate::fixtures::*;

const REFRESH: &Pairs = &[("process_type", "update"), ("updater", "refresh"), ("eta", "0.1")];

#[test]
fn a_stopped_update_keeps_the_rounds_that_it_did_not_reach() {
    let data = table(500, 5, 1).dataset(Route::default().keeping_raw());
    let original = train(&data, &[("booster", "dart"), ("rate_drop", "0.3")], 6);
    let update = Training { model: Some(original.clone()), ..training(&data, REFRESH, 6) };
    let stopped = run(Request { time_limit_ms: Some(0.0), ..update.into() }, 1).unwrap();
    assert!(stopped.warnings[0].contains("first 1 of the model's 6 rounds"));
    let mut expected = original.ensemble;
    assert_ne!(stopped.model.ensemble.trees[0], expected.trees[0]);
    expected.trees[0] = stopped.model.ensemble.trees[0].clone();
    assert_eq!(stopped.model.ensemble, expected);
}

#[test]
fn options_that_contradict_the_model_are_refused_or_reported() {
    let data = table(500, 2, 2).classes(2).dataset(Route::default());
    let model = Some(train(&data, &[], 1));
    let more = |params: &Pairs| Training { model: model.clone(), ..training(&data, params, 1) };
    let with_positive =
        |class| Training { positive_class: Some(Class::Number(class)), ..more(&[]) };
    assert!(run(with_positive(1.0), 1).is_ok());
    for request in [with_positive(0.0), more(&[("objective", "count:poisson")])] {
        assert_eq!(run(request, 1).err().unwrap().code, Code::InvalidOption);
    }
    assert!(run(more(&[("base_score", "0.9")]), 1).unwrap().warnings[0].contains("base_score"));
}

#[test]
fn a_data_set_must_know_the_models_marker_for_missing() {
    let data = table(100, 2, 3).dataset(Route::default());
    let mut model = train(&data, &[], 1);
    model.schema.missing = Some(-999.0);
    assert!(engine_margins(&model, &data, None).unwrap_err().message.contains("missing: -999"));
}

#[test]
fn refitted_leaves_come_with_a_warning_about_monotone_constraints() {
    let data = table(200, 2, 4).dataset(Route::default());
    for (objective, warnings) in [("reg:squarederror", 0), ("reg:absoluteerror", 1)] {
        let params = [("objective", objective), ("monotone_constraints", "(1,0)")];
        assert_eq!(run(training(&data, &params, 1), 1).unwrap().warnings.len(), warnings);
    }
}
