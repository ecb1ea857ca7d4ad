//! What continuing or updating a model keeps, and what it refuses.

use serde_json::json;
use wasmboost::boost::{Training, Validation};
use wasmboost::error::Code;
use wasmboost::fit::{Request, Unattended};
use wasmboost::model::{Format, Model};
use wasmboost::params::Given;
use wasmboost::table::{Class, Matrix};

use crate::fixtures::*;
use crate::selection::{cross_validate, tune};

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
    assert!(
        engine_margins(&model, &data, None).unwrap_err().message.contains("reads -999 as missing")
    );
}

const SETUPS: [&Pairs; 6] = [
    &[("learning_rate", "0.05"), ("max_depth", "3"), ("subsample", "0.7"), ("seed", "random")],
    &[("monotone_constraints", "(1,-1)"), ("interaction_constraints", "[[0,2],[1]]")],
    &[("booster", "dart"), ("rate_drop", "0.4"), ("num_parallel_tree", "2"), ("base_score", "0.1")],
    &[("updater", "grow_histmaker,prune"), ("gamma", "1.5"), ("boost_from_average", "false")],
    &[("objective", "reg:quantileerror"), ("quantile_alpha", "[0.1,0.7]"), ("reg_lambda", "7")],
    &[("objective", "reg:pseudohubererror"), ("huber_slope", "2.5"), ("seed", "-4")],
];

#[test]
fn a_model_remembers_what_it_takes_to_continue_or_repeat_it() {
    for named in [true, false] {
        let mut table = table(200, 3, 4);
        table.schema.named = named;
        let data = table.dataset(Route::default().keeping_raw());
        for params in SETUPS {
            let whole = train(&data, params, 4);
            let params = Given((&json!(whole.params)).into()).check().unwrap();
            let half = run(Training { params, ..training(&data, &[], 2) }, 1).unwrap().model;
            let model = Some(Model::load(&half.save(Format::Ubjson)).unwrap());
            let rest = run(Training { model, ..training(&data, &[], 2) }, 1).unwrap();
            assert!(
                rest.model.save(Format::Ubjson) == whole.save(Format::Ubjson),
                "{:?}",
                whole.params
            );
            assert_eq!(rest.warnings, [""; 0]);
        }
    }
}

#[test]
fn given_parameters_override_and_those_of_one_call_are_forgotten() {
    let mut table = table(200, 2, 5);
    table.labels.iter_mut().for_each(|label| *label = label.abs());
    let data = table.dataset(Route::default().keeping_raw());
    let first = [
        ("objective", "count:poisson"),
        ("eta", "0.1"),
        ("max_depth", "2"),
        ("booster", "dart"),
        ("rate_drop", "0.5"),
        ("tree_method", "approx"),
    ];
    let model = train(&data, &first, 2);
    let after = |params: &Pairs| {
        let trained =
            run(Training { model: Some(model.clone()), ..training(&data, params, 2) }, 1).unwrap();
        assert_eq!(trained.warnings, [""; 0]);
        json!(trained.model.params)
    };
    assert_eq!(after(REFRESH), json!(model.params));
    assert_eq!(
        after(&[("nthread", "3"), ("eval_metric", "mae"), ("gamma", "0")]),
        json!(model.params)
    );
    let changed =
        after(&[("learning_rate", "0.2"), ("objective", "reg:tweedie"), ("booster", "gbtree")]);
    let values = ["eta", "max_depth", "max_delta_step", "rate_drop", "tree_method"]
        .map(|name| &changed[name]);
    assert_eq!(json!(values), json!([0.2, 2, 0, null, "approx"]));

    let more = Request::from(Training { model: Some(model.clone()), ..training(&data, &[], 2) });
    let tuned = tune(more, 1, &Unattended).0.model;
    assert_eq!((&tuned.params["eta"], &tuned.params["rate_drop"]), (&json!(0.1), &json!(0.5)));
}

#[test]
fn early_stopping_never_returns_a_worse_model_than_it_was_given() {
    let good = table(300, 4, 6);
    let data = good.dataset(Route::default().keeping_raw());
    let model = train(&data, &[], 20);
    let misleading = Table { labels: good.labels.iter().map(|label| -label).collect(), ..good };
    let misleading = misleading.dataset(Route::default().keeping_raw());
    for params in [&[], REFRESH] {
        let more = |data| Training { model: Some(model.clone()), ..training(data, params, 20) };
        let validation = Some(Validation::Dataset(data.clone()));
        let request = Training { validation, ..more(&misleading) };
        let trained = run(Request { patience: Some(3), ..request.into() }, 1).unwrap();
        assert!(trained.model == model && trained.warnings[0].contains("unchanged"));

        // The model has seen every held-out row, and no round on the others can match that.
        let folded =
            cross_validate(Request { patience: Some(3), ..more(&data).into() }, &Unattended);
        let is_start = folded.predictions == engine_margins(&model, &data, None).unwrap();
        assert!(folded.rounds == 0 && is_start);
    }
}

#[test]
fn monotone_constraints_hold_in_refitted_and_refreshed_leaves() {
    let [data, other] =
        [7, 8].map(|seed| table(400, 2, seed).dataset(Route::default().keeping_raw()));
    let rising_then_falling = ("monotone_constraints", "(1,-1)");
    let quantiles =
        [("objective", "reg:quantileerror"), ("quantile_alpha", "0.9"), rising_then_falling];
    let mut models = vec![
        train(&data, &[rising_then_falling], 8),
        train(&data, &[("objective", "reg:absoluteerror"), rising_then_falling], 8),
        train(&data, &quantiles, 8),
    ];
    for (model, updater) in models.clone().into_iter().zip(["refresh", "refresh,prune", "refresh"])
    {
        let update = training(&other, &[("process_type", "update"), ("updater", updater)], 8);
        models.push(run(Training { model: Some(model), ..update }, 1).unwrap().model);
    }
    const SIDE: usize = 40;
    let step = |at: usize| at as f32 / 10.0 - 2.0;
    let cells = (0..SIDE * SIDE).flat_map(|at| [step(at / SIDE), step(at % SIDE)]);
    let grid = Table { matrix: Matrix::dense(SIDE * SIDE, 2, cells.collect()), ..table(0, 2, 0) };
    for model in models {
        let values = grid.margins(&model, None);
        assert!(values.iter().zip(&values[SIDE..]).all(|(before, after)| before <= after));
        assert!(values.chunks(SIDE).all(|row| row.is_sorted_by(|before, after| before >= after)));
        assert!(values[SIDE * (SIDE - 1)] - values[0] > 0.5, "the rise is learnt");
    }
}
