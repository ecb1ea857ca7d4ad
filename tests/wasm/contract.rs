//! What every page store must do. The native, browser and Node suites all run this.

use futures_util::future::try_join_all;
use wasmboost::error::Code;
use wasmboost::pages::store::{PageKey, PageStore};
use wasmboost::runtime::random::Key;

pub fn key(series: u32, index: u32) -> PageKey {
    PageKey { series, index }
}

pub fn bytes(seed: u32, length: usize) -> Vec<u8> {
    (0..length).map(|at| Key::new(seed.into()).at(at).bits() as u8).collect()
}

/// `store` must be new.
pub async fn check(store: &dyn PageStore) {
    store.remove(0).await.expect("removing nothing is fine");
    pages_come_back_as_written(store).await;
    a_page_can_be_replaced(store).await;
    an_absent_page_or_a_wrong_length_is_corrupt(store).await;
    operations_overlap_and_may_be_dropped(store).await;
    removal_takes_one_series_with_its_earlier_writes(store).await;
}

pub async fn assert_holds(store: &dyn PageStore, key: PageKey, expected: &[u8]) {
    let read = store.read(key, vec![0xaa; expected.len()]).await.unwrap();
    assert!(read == expected, "{key:?} differs in {}", store.name());
}

async fn assert_corrupt(store: &dyn PageStore, key: PageKey, length: usize) {
    let error = store.read(key, vec![0; length]).await.expect_err("the read fails");
    assert_eq!(error.code, Code::StorageCorrupt, "{error}");
}

async fn pages_come_back_as_written(store: &dyn PageStore) {
    let pages = [(key(0, 0), 1), (key(0, 1), 0), (key(1, 0), 65_536), (key(!0, !0), 1_500_001)];
    for (key, length) in pages {
        store.write(key, &bytes(key.series, length)).await.unwrap();
    }
    for (key, length) in pages {
        assert_holds(store, key, &bytes(key.series, length)).await;
    }
}

async fn a_page_can_be_replaced(store: &dyn PageStore) {
    for length in [100, 70_000, 10] {
        store.write(key(2, 5), &bytes(length as u32, length)).await.unwrap();
        assert_holds(store, key(2, 5), &bytes(length as u32, length)).await;
    }
}

async fn an_absent_page_or_a_wrong_length_is_corrupt(store: &dyn PageStore) {
    store.write(key(3, 0), &bytes(0, 10)).await.unwrap();
    for (key, length) in [(key(3, 0), 9), (key(3, 0), 11), (key(3, 1), 10), (key(4, 0), 10)] {
        assert_corrupt(store, key, length).await;
    }
}

async fn operations_overlap_and_may_be_dropped(store: &dyn PageStore) {
    // Each page's bytes are freed before its write is awaited.
    let writes = (0..8).map(|index| store.write(key(5, index), &bytes(index, 70_000)));
    try_join_all(writes.collect::<Vec<_>>()).await.unwrap();
    drop(store.read(key(5, 0), vec![0; 70_000]));
    drop(store.write(key(5, 8), &bytes(8, 70_000)));
    let reads: Vec<_> = (0..9).map(|index| store.read(key(5, index), vec![0; 70_000])).collect();
    for (index, read) in reads.into_iter().enumerate().rev() {
        assert!(read.await.unwrap() == bytes(index as u32, 70_000));
    }
}

async fn removal_takes_one_series_with_its_earlier_writes(store: &dyn PageStore) {
    for series in [6, 8] {
        store.write(key(series, 0), &bytes(series, 10)).await.unwrap();
    }
    drop(store.write(key(7, 0), &bytes(0, 10)));
    drop(store.write(key(7, !0), &bytes(0, 10)));
    store.remove(7).await.unwrap();
    assert_corrupt(store, key(7, 0), 10).await;
    assert_corrupt(store, key(7, !0), 10).await;
    for series in [6, 8] {
        assert_holds(store, key(series, 0), &bytes(series, 10)).await;
    }
    store.write(key(7, 0), &bytes(1, 20)).await.unwrap();
    assert_holds(store, key(7, 0), &bytes(1, 20)).await;
}
