//! The exact method: one answer, and its refusals. The oracle suite compares its trees with XGBoost's.

use wasmboost::boost::Training;
use wasmboost::error::Code;
use wasmboost::memory::MIB;

use crate::fixtures::*;

const EXACT: (&str, &str) = ("tree_method", "exact");

#[test]
fn threads_layouts_and_stored_pages_do_not_change_the_model() {
    // More rows than a step of a scan takes.
    let table = table(70_000, 4, 1).numeric();
    let base = Route::default().keeping_raw();
    let routes = [
        Route { threads: 1, ..base },
        Route { threads: 3, sparse: true, replayable: false, ..base }.with_limit(9 * MIB / 4),
    ];
    let params = [EXACT, ("max_depth", "3"), ("subsample", "0.8"), ("colsample_bynode", "0.8")];
    let [(first, _), (second, stats)] = routes.map(|route| {
        let data = table.dataset(route);
        (run(training(&data, &params, 2), route.threads).unwrap().model, data.stats())
    });
    assert!(first.ensemble.trees.iter().all(|tree| tree.nodes.len() == 15));
    assert!(first == second && stats.bytes_read > 0);
}

#[test]
fn an_unlimited_tree_parts_all_rows_infinite_and_missing_ones_too() {
    let mut table = table(300, 8, 2);
    table.schema = table.clone().numeric().schema;
    let free = [("max_depth", "0"), ("eta", "1"), ("lambda", "0"), ("min_child_weight", "0")];
    let data = table.dataset(Route::default().keeping_raw());
    let model = train(&data, &[&free[..], &[EXACT]].concat(), 1);
    let margins = table.margins(&model, None);
    assert!(margins.iter().zip(&table.labels).all(|(margin, label)| (margin - label).abs() < 2e-3));
}

#[test]
fn rows_that_are_held_out_shape_no_threshold() {
    let (all, mut half) = (table(400, 3, 3).numeric(), table(200, 3, 3).numeric());
    half.labels = all.labels[..200].to_vec();
    let [all, half] = [all, half].map(|table| table.dataset(Route::default().keeping_raw()));
    let part = Training { rows: Some((0..200).collect()), ..training(&all, &[EXACT], 3) };
    assert_eq!(run(part, 2).unwrap().model.ensemble, train(&half, &[EXACT], 3).ensemble);
}

#[test]
fn categories_bins_alone_and_too_little_memory_are_refused() {
    let (mixed, raw) = (table(500, 3, 4), Route::default().keeping_raw());
    for (data, code, cause) in [
        (mixed.dataset(raw), Code::InvalidData, "\"x2\" holds categories"),
        (mixed.clone().numeric().dataset(Route::default()), Code::RawValuesNeeded, "unbinned"),
        (mixed.numeric().dataset(raw.with_limit(8000)), Code::LimitExceeded, "takes 1 MiB"),
    ] {
        let error = run(training(&data, &[EXACT], 1), 1).err().unwrap();
        assert!(error.code == code && error.message.contains(cause), "{error}");
    }
}
