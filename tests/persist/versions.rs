//! What earlier releases stored must still open. `cargo test --test persist -- --ignored` writes
//! the fixtures of the current version; those of a released version never change.

use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use pollster::block_on;
use wasmboost::error::Code;
use wasmboost::fit::Checkpointing;
use wasmboost::model::Model;
use wasmboost::pages::store::{MemoryStore, PageKey, PageStore, Pending};
use wasmboost::persist::{Checkpoint, open_dataset, save_dataset};
use wasmboost::runtime::Job;
use xxhash_rust::xxh3::xxh3_64;

use crate::{checkpoints, dataset, finish, new_store, resumed, rows, run, saving};

const ROWS: usize = 60;
const PARAMS: &[(&str, &str)] = &[("max_depth", "2")];

type Pages = Vec<(u32, u32, Vec<u8>)>;

#[derive(Default)]
struct Recorder(MemoryStore, RefCell<Pages>);

impl PageStore for Recorder {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn write(&self, key: PageKey, bytes: &[u8]) -> Pending<()> {
        self.1.borrow_mut().push((key.series, key.index, bytes.to_vec()));
        self.0.write(key, bytes)
    }

    fn read(&self, key: PageKey, buffer: Vec<u8>) -> Pending<Vec<u8>> {
        self.0.read(key, buffer)
    }

    fn remove(&self, series: u32) -> Pending<()> {
        self.0.remove(series)
    }
}

fn fixture(version: u32, name: &str) -> PathBuf {
    format!("{}/tests/persist/fixtures/v{version}-{name}.bin", env!("CARGO_MANIFEST_DIR")).into()
}

fn checkpoint() -> Vec<u8> {
    checkpoints(run(&dataset(ROWS, new_store()), PARAMS)).swap_remove(1)
}

fn current_version() -> u32 {
    u32::from_le_bytes(*checkpoint().first_chunk().unwrap())
}

#[test]
#[ignore = "writes the fixtures"]
fn write_fixtures() {
    let store = Rc::new(Recorder::default());
    let data = dataset(ROWS, store.clone());
    let record = block_on(save_dataset(&Job::native(1), &data, &*store)).unwrap();
    let saved = postcard::to_allocvec(&(record, store.1.take())).unwrap();
    fs::write(fixture(current_version(), "dataset"), saved).unwrap();
    fs::write(fixture(current_version(), "checkpoint"), checkpoint()).unwrap();
}

#[test]
fn a_data_set_of_every_version_trains_as_a_fresh_one_does() {
    let fresh = dataset(ROWS, new_store());
    for version in 1..=current_version() {
        let saved = fs::read(fixture(version, "dataset")).unwrap();
        let (record, pages): (Vec<u8>, Pages) = postcard::from_bytes(&saved).unwrap();
        let store = new_store();
        for (series, index, bytes) in pages {
            block_on(store.write(PageKey { series, index }, &bytes)).unwrap();
        }
        let opened = Arc::new(block_on(open_dataset(&Job::native(1), &record, store, 0)).unwrap());
        for method in ["hist", "approx"] {
            let file = |data| finish(rows::training(data, &[("tree_method", method)], 2));
            // Version 1 kept no profile of its columns, so the files differ in that.
            let trees = |data| Model::load(&file(data)).unwrap().ensemble;
            assert!(trees(&opened) == trees(&fresh), "version {version}, {method}");
        }
    }
}

#[test]
fn a_checkpoint_of_every_version_resumes() {
    for version in 1..=current_version() {
        let saved = fs::read(fixture(version, "checkpoint")).unwrap();
        let request = run(&dataset(ROWS, new_store()), PARAMS);
        let (unbroken, all) = saving(request.clone(), Checkpointing::default()).unwrap();
        let (trained, later) = resumed(request, &saved).unwrap();
        assert!(trained.model == unbroken.model && trained.history == unbroken.history);
        assert_eq!(later.len(), all.len() - 2, "the first two rounds are not run again");
    }
}

#[test]
fn a_version_from_the_future_is_refused_by_name() {
    let (version, body) = (current_version() + 1, b"whatever it holds by then");
    let checksum = xxh3_64(body) ^ u64::from(version);
    let record = [&version.to_le_bytes()[..], &checksum.to_le_bytes(), body].concat();
    assert_eq!(Checkpoint::read(&record).err().unwrap().code, Code::UnsupportedVersion);
}
