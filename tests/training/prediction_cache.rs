//! Cached margins save work and are never stale.

use wasmboost::boost::{Training, Validation};
use wasmboost::table::Values;

use crate::fixtures::*;

#[test]
fn scoring_after_each_of_a_thousand_rounds_is_linear_work() {
    let (held_out, shallow) = (table(50, 3, 2), [("max_depth", "2"), ("eta", "0.01")]);
    let raw = || held_out.dataset(Route::default().keeping_raw());
    let (data, validation, later) = (table(100, 3, 1).dataset(Route::default()), raw(), raw());
    let request = Training {
        validation: Some(Validation::Dataset(validation.clone())),
        ..training(&data, &shallow, 1000)
    };
    let model = run(request, 1).unwrap().model;
    assert_eq!((data.stats().tree_visits, validation.stats().tree_visits), (0, 50 * 1000));

    (1..=1000).for_each(|rounds| drop(engine_margins(&model, &later, Some(rounds)).unwrap()));
    assert_eq!(later.stats().tree_visits, 50 * 1000);

    assert_eq!(
        engine_margins(&model, &validation, Some(500)).unwrap(),
        held_out.margins(&model, Some(500))
    );
    assert_eq!(validation.stats().tree_visits, 50 * 1004, "round 496 was cached");

    run(Training { model: Some(model), ..training(&data, &shallow, 5) }, 1).unwrap();
    assert_eq!(data.stats().tree_visits, 0, "continuing starts from the last round");
}

#[test]
fn no_change_of_model_leaves_a_stale_margin() {
    let table = table(1500, 9, 3);
    let data = table.dataset(Route::default().keeping_raw());
    let first = train(&data, &[], 20);
    let changes: [&Pairs; 4] = [
        &[("process_type", "update"), ("updater", "prune"), ("gamma", "20")],
        &[("process_type", "update"), ("updater", "refresh"), ("eta", "0.1")],
        &[("booster", "dart"), ("rate_drop", "0.3")],
        &[("eta", "0.2")],
    ];
    let changed = changes.map(|params| {
        run(Training { model: Some(first.clone()), ..training(&data, params, 20) }, 2)
            .unwrap()
            .model
    });
    assert!(changed.iter().all(|model| table.margins(model, None) != table.margins(&first, None)));
    for rounds in [None, Some(16), Some(17), Some(3), Some(0)] {
        for model in changed.iter().chain([&first]) {
            assert_eq!(engine_margins(model, &data, rounds).unwrap(), table.margins(model, rounds));
        }
    }
}

#[test]
fn a_data_set_with_other_columns_and_codes_is_matched_by_name() {
    let original = table(1500, 5, 4);
    let model = train(&original.dataset(Route::default()), &[], 5);

    // The columns and the categories are reversed, and the model has never heard of "c0".
    let (mut reversed, mut unseen_as_missing) = (original.clone(), original.clone());
    reversed.schema.columns.reverse();
    reversed.schema.columns[0].categories[0] = "new".into();
    reversed.schema.columns[0].categories.reverse();
    let (Values::Dense(values), Values::Dense(blanked)) =
        (&mut reversed.matrix.values, &mut unseen_as_missing.matrix.values)
    else {
        unreachable!()
    };
    for (row, blanked) in values.chunks_mut(5).zip(blanked.chunks_mut(5)) {
        row.reverse();
        row[0] = 19.0 - row[0];
        blanked[4] = if blanked[4] == 0.0 { f32::NAN } else { blanked[4] };
    }
    let data = reversed.dataset(Route::default());
    let before = unseen_as_missing.margins(&model, None);
    assert_eq!(engine_margins(&model, &data, None).unwrap(), before);

    let continued =
        run(Training { model: Some(model), ..training(&data, &[], 5) }, 2).unwrap().model;
    assert_eq!(continued.schema.columns[4].categories[20], "new");
    let mut recoded = original;
    let Values::Dense(values) = &mut recoded.matrix.values else { unreachable!() };
    values.chunks_mut(5).filter(|row| row[4] == 0.0).for_each(|row| row[4] = 20.0);
    assert_eq!(recoded.margins(&continued, Some(5)), before);
    assert_eq!(engine_margins(&continued, &data, None).unwrap(), recoded.margins(&continued, None));
}
