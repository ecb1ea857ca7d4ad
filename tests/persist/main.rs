//! Stores, named data sets and checkpoints, and a stored example of each format version.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../wasm/contract.rs"]
mod contract;
#[path = "../wasm/rows.rs"]
mod rows;
mod saver;
mod versions;

use std::rc::Rc;
use std::sync::Arc;

use pollster::block_on;
use saver::Saver;
use wasmboost::boost::{Trained, Training};
use wasmboost::error::{Code, Result};
use wasmboost::fit::{self, Checkpointing, HoldOut, Request, Session};
use wasmboost::pages::store::{MemoryStore, Overlay, PageStore};
use wasmboost::pages::{Dataset, DatasetOptions};
use wasmboost::persist::{Checkpoint, open_dataset, save_dataset, verify_dataset};
use wasmboost::runtime::Job;

use contract::{assert_holds, key};

fn new_store() -> Rc<MemoryStore> {
    Rc::default()
}

fn dataset(rows: usize, store: Rc<dyn PageStore>) -> Arc<Dataset> {
    let options = DatasetOptions { keep_raw: true, ..DatasetOptions::default() };
    block_on(rows::dataset(&Job::native(1), rows, store, options))
}

fn finish(training: Training) -> Vec<u8> {
    block_on(rows::finish(&Job::native(2), training))
}

/// Twelve rounds with early stopping on held-out rows.
fn run(data: &Arc<Dataset>, params: &[(&str, &str)]) -> Request {
    let hold_out = Some(HoldOut { fraction: 0.25, ..HoldOut::default() });
    Request { hold_out, patience: Some(3), ..rows::training(data, params, 12).into() }
}

/// The result, and a checkpoint of each round that was run but the last.
fn saving(request: Request, checkpointing: Checkpointing) -> Result<(Trained, Vec<Vec<u8>>)> {
    let saver = Saver::default();
    let session = Session { job: &Job::native(1), caller: &saver };
    Ok((block_on(fit::train(session, request, Some(checkpointing)))?, saver.0.take()))
}

fn checkpoints(request: Request) -> Vec<Vec<u8>> {
    saving(request, Checkpointing::default()).unwrap().1
}

fn resumed(request: Request, checkpoint: &[u8]) -> Result<(Trained, Vec<Vec<u8>>)> {
    saving(request, Checkpointing { saved: Some(checkpoint), restarts: false })
}

#[test]
fn the_native_stores_keep_the_contract() {
    block_on(contract::check(&MemoryStore::default()));
    block_on(contract::check(&Overlay::new(new_store(), new_store())));
}

#[test]
fn an_overlay_never_changes_the_saved_pages() {
    block_on(async {
        let saved = new_store();
        saved.write(key(0, 0), b"saved").await.unwrap();
        let overlay = Overlay::new(saved.clone(), new_store());
        assert_holds(&overlay, key(0, 0), b"saved").await;
        overlay.write(key(0, 0), b"mine").await.unwrap();
        assert_holds(&overlay, key(0, 0), b"mine").await;
        overlay.remove(0).await.unwrap();
        assert!(overlay.read(key(0, 0), vec![0; 5]).await.is_err());
        assert_holds(&*saved, key(0, 0), b"saved").await;
    });
}

#[test]
fn a_saved_data_set_opens_as_it_was_and_notices_damaged_targets() {
    let (job, store) = (Job::native(1), new_store());
    let data = dataset(40_000, store.clone());
    let record = block_on(save_dataset(&job, &data, &*store)).unwrap();
    let opened = Arc::new(block_on(open_dataset(&job, &record, store.clone(), 0)).unwrap());
    assert_eq!((opened.schema(), opened.warnings()), (data.schema(), data.warnings()));
    assert!(opened.targets() == data.targets());
    for method in ["hist", "approx"] {
        let model = |data| finish(rows::training(data, &[("tree_method", method)], 1));
        assert!(model(&opened) == model(&data));
    }

    block_on(store.write(key(u32::MAX, 1), &vec![0; 4 * 40_000])).unwrap();
    let error = block_on(open_dataset(&job, &record, store, 0)).err().unwrap();
    assert_eq!(error.code, Code::StorageCorrupt);
}

#[test]
fn a_saved_data_set_verifies_only_with_its_raw_pages_its_bins_and_its_targets() {
    for series in [0, 1, u32::MAX] {
        let (job, store) = (Job::native(1), new_store());
        let data = dataset(400, store.clone());
        let record = block_on(save_dataset(&job, &data, &*store)).unwrap();
        block_on(verify_dataset(&job, &record, store.clone())).unwrap();
        block_on(store.remove(series)).unwrap();
        let error = block_on(verify_dataset(&job, &record, store)).unwrap_err();
        assert_eq!(error.code, Code::StorageCorrupt);
    }
}

#[test]
fn a_run_resumes_from_any_round_to_the_same_bytes() {
    let data = dataset(400, new_store());
    let sampled = [("subsample", "0.7"), ("colsample_bytree", "0.7")];
    let dart = [("booster", "dart"), ("rate_drop", "0.5"), ("eta", "0.9"), ("seed", "random")];
    for params in [&sampled[..], &dart, &[("tree_method", "approx"), ("num_parallel_tree", "2")]] {
        let (unbroken, saved) = saving(run(&data, params), Checkpointing::default()).unwrap();
        for (round, checkpoint) in (1..).zip(&saved) {
            let (trained, later) = resumed(run(&data, params), checkpoint).unwrap();
            let is_same = trained.model == unbroken.model && trained.history == unbroken.history;
            assert!(is_same && later == saved[round..], "{params:?} after round {round}");
        }
    }
}

#[test]
fn a_checkpoint_of_another_run_is_refused_with_the_difference() {
    let data = dataset(400, new_store());
    let checkpoint = &checkpoints(run(&data, &[("eta", "0.5")]))[0];
    assert!(resumed(run(&data, &[("learning_rate", "0.5")]), checkpoint).is_ok());

    let same = || run(&data, &[("eta", "0.5")]);
    let resplit =
        Request { hold_out: Some(HoldOut { fraction: 0.5, ..HoldOut::default() }), ..same() };
    let longer = Training { rounds: Some(13), ..same().training };
    for (other, difference) in [
        (run(&dataset(401, new_store()), &[("eta", "0.5")]), "other data"),
        (run(&data, &[("eta", "0.4")]), "other parameters"),
        (Request { training: longer, ..same() }, "other parameters"),
        (Request { patience: None, ..same() }, "other parameters"),
        (resplit, "other validation rows"),
    ] {
        let restarting = Checkpointing { saved: Some(checkpoint), restarts: true };
        assert_eq!(saving(other.clone(), restarting).unwrap().1, checkpoints(other.clone()));
        let error = resumed(other, checkpoint).err().unwrap();
        assert_eq!(error.code, Code::CheckpointMismatch);
        assert!(error.message.contains(difference), "{error}");
    }
}

#[test]
fn any_damage_to_a_record_is_noticed() {
    let checkpoint = checkpoints(run(&dataset(50, new_store()), &[])).swap_remove(0);
    for at in 0..checkpoint.len() {
        let mut flipped = checkpoint.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&flipped[..], &checkpoint[..at]] {
            assert_eq!(Checkpoint::read(damaged).err().unwrap().code, Code::StorageCorrupt);
        }
    }
}
