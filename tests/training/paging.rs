//! Sources, the memory limit, and what a tree costs in passes.

use std::rc::Rc;
use std::sync::Arc;

use pollster::block_on;
use wasmboost::error::Code;
use wasmboost::pages::store::MemoryStore;
use wasmboost::pages::{Dataset, DatasetOptions, Page, Pages};
use wasmboost::runtime::Job;
use wasmboost::runtime::random::Key;
use wasmboost::table::{Matrix, Values};

use crate::fixtures::*;

#[test]
fn a_replayable_source_is_read_twice_and_any_other_once() {
    for (replayable, reads) in [(true, 2), (false, 1)] {
        let source =
            table(1000, 9, 1).source(Route { replayable, ..Route::default() }.with_limit(0));
        let pulled = Rc::clone(&source.rows_pulled);
        let data = source.into_dataset().unwrap();
        train(&data, &[], 2);
        assert_eq!(pulled.get(), reads * 1000);
        assert_eq!(data.stats().pages, 1, "no raw page is left");
    }
}

#[test]
fn a_replay_with_other_rows_is_refused() {
    let original = table(1000, 3, 1);
    let (mut other_value, mut other_label) = (original.clone(), original.clone());
    let Values::Dense(values) = &mut other_value.matrix.values else { unreachable!() };
    values[2997] += 1e-3;
    other_label.labels[500] += 1.0;
    for changed in [other_value, other_label, table(999, 3, 1), table(1001, 3, 1), table(0, 3, 1)] {
        let mut source = original.source(Route::default());
        source.changed = Some(changed);
        assert_eq!(source.into_dataset().err().unwrap().code, Code::SourceChanged);
    }
}

#[test]
fn a_reader_hands_out_every_row_in_order_and_excludes_a_second_one() {
    let (job, data) =
        (Job::native(1), table(70_000, 2, 1).dataset(Route::default().with_limit(70_000)));
    let pages = Pages::Stored(block_on(data.binned(&job)).unwrap());
    for _ in 0..2 {
        let mut reader = pages.reader().unwrap();
        assert_eq!(pages.reader().err().unwrap().code, Code::Busy);
        let windows = std::iter::repeat_with(|| block_on(reader.next_pages(&job)).unwrap());
        let rows: Vec<_> = windows
            .take_while(|pages| !pages.is_empty())
            .flat_map(|pages| Vec::from_iter(pages.iter().map(Page::rows)))
            .collect();
        assert_eq!(rows, [0..17_500, 17_500..35_000, 35_000..52_500, 52_500..70_000]);
        assert!(block_on(reader.next_pages(&job)).unwrap().is_empty());
    }
}

#[test]
fn trees_share_passes_and_pages_stay_within_the_limit() {
    let limit = 400_000;
    let table = table(140_000, 9, 2).classes(4);
    let data = table.dataset(Route::default().with_limit(limit));
    let passes_per_round = |params: &Pairs| {
        let before = data.stats();
        train(&data, params, 2);
        assert!(
            data.stats().bytes_read > before.bytes_read && data.stats().bytes_in_memory <= limit
        );
        (data.stats().passes - before.passes).div_ceil(2)
    };
    assert_eq!(passes_per_round(&[("max_depth", "4")]), 5);
    assert_eq!(
        passes_per_round(&[
            ("max_depth", "4"),
            ("objective", "multi:softprob"),
            ("num_parallel_tree", "2")
        ]),
        5
    );
    assert!(
        passes_per_round(&[
            ("grow_policy", "lossguide"),
            ("max_depth", "0"),
            ("max_leaves", "100")
        ]) <= 15
    );
    assert_eq!(passes_per_round(&[("subsample", "0.1")]), 2);
}

#[test]
fn a_sparse_tables_memory_follows_its_entries() {
    let mut table = table(2000, 900, 3);
    let Values::Dense(values) = &mut table.matrix.values else { unreachable!() };
    values
        .iter_mut()
        .enumerate()
        .filter(|(at, _)| at % 101 != 0)
        .for_each(|(_, value)| *value = f32::NAN);
    let entries = values.iter().filter(|value| !value.is_nan()).count();
    let bytes = table.dataset(Route { sparse: true, ..Route::default() }).stats().bytes_in_memory;
    assert!(bytes < entries * 5, "{bytes} bytes for {entries} entries");
}

#[test]
fn a_persisted_data_set_trains_the_same_after_it_is_restored() {
    let (job, table, store) = (Job::native(2), table(3000, 9, 4), Rc::new(MemoryStore::default()));
    let route = Route::default().keeping_raw();
    let data = Arc::new(
        block_on(Dataset::build(&job, Box::new(table.source(route)), store.clone(), route.options))
            .unwrap(),
    );
    let manifest = serde_json::to_string(&block_on(data.persist(&job)).unwrap()).unwrap();
    let (expected, schema, targets) =
        (train(&data, &[], 2), data.schema().clone(), data.targets().clone());
    drop(data);
    let restored = Arc::new(Dataset::restore(
        serde_json::from_str(&manifest).unwrap(),
        schema,
        targets,
        store,
        1 << 20,
    ));
    assert!(train(&restored, &[], 2) == expected);
    assert!(
        train(&restored, &[("tree_method", "approx")], 1).rounds() == 1
            && restored.stats().bytes_in_memory > 0
    );
}

#[test]
fn work_that_needs_raw_values_names_keep_raw() {
    let data = table(2000, 2, 5).dataset(Route::default());
    let foreign = train(&table(2000, 2, 6).dataset(Route::default()), &[], 1);
    let approx = run(training(&data, &[("tree_method", "approx")], 1), 1).err().unwrap();
    for error in [approx, engine_margins(&foreign, &data, None).unwrap_err()] {
        assert!(error.code == Code::RawValuesNeeded && error.message.contains("KeepRaw"));
    }
}

#[test]
fn a_level_too_large_for_the_histogram_cap_takes_more_passes_and_gives_the_same_tree() {
    // 60 columns of 20,000 bins make a histogram of 18 MiB, of which the cap holds six.
    let (rows, columns) = (20_000, 60);
    let values = (0..rows * columns).map(|at| Key::new(7).at(at).unit() as f32).collect();
    let mut table = Table { matrix: Matrix::dense(rows, columns, values), ..table(0, columns, 0) };
    table
        .schema
        .columns
        .iter_mut()
        .for_each(|column| (column.kind, column.categories) = Default::default());
    table.labels =
        (0..rows).map(|row| (0..9).map(|column| table.matrix.get(row, column)).sum()).collect();
    let route = Route {
        options: DatasetOptions { max_bin: 65_535, ..Default::default() },
        ..Route::default()
    };
    let (resident, paged) = (table.dataset(route), table.dataset(route.with_limit(0)));
    assert!(train(&paged, &[("max_depth", "5")], 1) == train(&resident, &[("max_depth", "5")], 1));
    assert_eq!(resident.stats().passes, 6);
    assert!(paged.stats().passes > 6);
}
