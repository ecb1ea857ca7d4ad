//! The same rows and parameters give the same model, by any route.

use wasmboost::boost::Training;
use wasmboost::model::{Format, Model};
use wasmboost::table::{Matrix, Values};

use crate::fixtures::*;

const SETUPS: [&Pairs; 10] = [
    &[],
    &[("objective", "multi:softprob"), ("subsample", "0.3"), ("colsample_bynode", "0.6")],
    &[
        ("grow_policy", "lossguide"),
        ("max_leaves", "23"),
        ("max_depth", "0"),
        ("colsample_bynode", "0.7"),
    ],
    &[("subsample", "0.1"), ("sampling_method", "gradient_based"), ("colsample_bytree", "0.5")],
    &[("booster", "dart"), ("rate_drop", "0.5"), ("one_drop", "1"), ("max_depth", "3")],
    &[("num_parallel_tree", "3"), ("subsample", "0.05"), ("objective", "reg:absoluteerror")],
    &[("tree_method", "approx"), ("objective", "count:poisson"), ("max_depth", "4")],
    &[
        ("updater", "grow_quantile_histmaker,prune"),
        ("max_depth", "9"),
        ("colsample_bylevel", "0.8"),
    ],
    &[
        ("objective", "multi:softprob"),
        ("multi_strategy", "multi_output_tree"),
        ("subsample", "0.1"),
        ("sampling_method", "gradient_based"),
        ("max_depth", "4"),
    ],
    &[
        ("objective", "multi:softprob"),
        ("multi_strategy", "multi_output_tree"),
        ("max_split_outputs", "2"),
        ("grow_policy", "symmetric"),
        ("subsample", "0.2"),
        ("colsample_bynode", "0.4"),
    ],
];

#[test]
fn threads_batches_sources_layouts_and_limits_do_not_change_the_model() {
    let table = table(70_000, 9, 1).classes(3);
    let base = Route::default().keeping_raw();
    let routes = [
        Route { threads: 1, ..base },
        Route { threads: 3, piece_rows: 7, replayable: false, ..base }.with_limit(500_000),
        Route { threads: 8, piece_rows: 100_000, sparse: true, ..base }.with_limit(0),
    ];
    let datasets = routes.map(|route| (table.dataset(route), route.threads));
    for params in SETUPS {
        let [first, others @ ..] = datasets
            .each_ref()
            .map(|(data, threads)| run(training(data, params, 3), *threads).unwrap().model);
        assert!(first.ensemble.trees.iter().all(|tree| tree.nodes.len() > 7), "{params:?}");
        assert!(others.iter().all(|other| *other == first), "{params:?}");
    }
    assert_eq!(datasets[0].0.content_hash(), datasets[1].0.content_hash());
}

#[test]
fn binned_and_raw_rows_reach_the_same_leaves() {
    let table = table(3000, 20, 2).classes(3);
    for params in SETUPS {
        let route = if params.contains(&("tree_method", "approx")) {
            Route::default().keeping_raw()
        } else {
            Route::default()
        };
        let data = table.dataset(route);
        let model = train(&data, params, 4);
        let from_training = engine_margins(&model, &data, None).unwrap();
        assert_eq!(from_training, table.margins(&model, None), "{params:?}");
        assert_eq!(
            engine_margins(&model, &table.dataset(route), None).unwrap(),
            from_training,
            "{params:?}"
        );
    }
}

#[test]
fn a_saved_model_continues_as_if_it_had_never_stopped() {
    let table = table(2000, 9, 3).classes(3);
    let fresh = || table.dataset(Route::default().keeping_raw());
    for params in SETUPS {
        let half = Model::load(&train(&fresh(), params, 4).save(Format::Ubjson)).unwrap();
        let continued =
            run(Training { model: Some(half), ..training(&fresh(), params, 4) }, 2).unwrap().model;
        assert!(
            continued.save(Format::Ubjson) == train(&fresh(), params, 8).save(Format::Ubjson),
            "{params:?}"
        );
    }
}

#[test]
fn rows_of_weight_zero_count_as_absent() {
    let mut alone = table(6000, 2, 6);
    alone.weights = (0..6000).map(|row| 1.0 + (row % 3) as f32).collect();
    let Values::Dense(values) = &alone.matrix.values else { unreachable!() };
    let padded = Table {
        matrix: Matrix::dense(6002, 2, [&[1e6, f32::NAN, f32::NAN, -1e6], &values[..]].concat()),
        labels: [&[1e6, -1e6], &alone.labels[..]].concat(),
        weights: [&[0.0, 0.0], &alone.weights[..]].concat(),
        ..alone.clone()
    };
    for params in [[("objective", "reg:squarederror")], [("objective", "reg:absoluteerror")]] {
        let [alone, padded] =
            [&alone, &padded].map(|table| train(&table.dataset(Route::default()), &params, 3));
        assert!(alone == padded);
    }
}
