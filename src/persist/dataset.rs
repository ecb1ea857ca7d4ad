//! A named data set: its pages and targets in a store, and a small record that describes them.

use std::rc::Rc;

use bytemuck::{Pod, cast_slice};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::record::{self, Reader, Record};
use super::schema::{StoredReading, StoredSchema};
use crate::error::Result;
use crate::memory::{self, MIB};
use crate::pages::store::{PageKey, PageStore};
use crate::pages::{Dataset, Manifest};
use crate::runtime::Job;
use crate::table::Targets;

/// Targets go into the store too: browsers cap the size of one value.
const TARGETS_SERIES: u32 = u32::MAX;
const CHUNK_BYTES: usize = 4 * MIB;

#[derive(Serialize, Deserialize)]
struct StoredDataset {
    first: Version1,
    reading: StoredReading,
    unlabelled_rows: Vec<u32>,
    /// That of `Targets::order`, in halves of a key. It follows the other vectors.
    order_length: usize,
}

#[derive(Serialize, Deserialize)]
struct Version1 {
    schema: StoredSchema,
    manifest: Manifest,
    rows: usize,
    /// The length of each vector of `Targets`, in the order of its fields.
    target_lengths: [usize; 6],
    /// By page of the targets' series.
    target_checksums: Vec<u64>,
}

impl Record for StoredDataset {
    const NAME: &'static str = "data set";
    const READERS: &'static [(u32, Reader<Self>)] = &[(1, read_version_1), (2, record::decode)];
}

fn read_version_1(body: &[u8]) -> Option<StoredDataset> {
    let (reading, unlabelled_rows, order_length) = Default::default();
    Some(StoredDataset { first: record::decode(body)?, reading, unlabelled_rows, order_length })
}

/// Writes all of `data` to `store`, which it was built on, and returns the record that opens it.
pub async fn save_dataset(job: &Job, data: &Dataset, store: &dyn PageStore) -> Result<Vec<u8>> {
    let manifest = data.persist(job).await?;
    let Targets { rows, labels, weights, base_margins, label_lower, label_upper, groups, order } =
        data.targets();
    let vectors =
        [labels, weights, base_margins, label_lower, label_upper, cast_slice::<_, f32>(groups)];
    let order = cast_slice::<_, f32>(order);
    let mut target_checksums = Vec::new();
    for vector in vectors.into_iter().chain([order]) {
        for chunk in cast_slice::<_, u8>(vector).chunks(CHUNK_BYTES) {
            store.write(target_key(target_checksums.len()), chunk).await?;
            target_checksums.push(xxh3_64(chunk));
            job.tick().await?;
        }
    }
    let first = Version1 {
        schema: data.schema().clone().into(),
        manifest,
        rows: *rows,
        target_lengths: vectors.map(<[f32]>::len),
        target_checksums,
    };
    let (reading, unlabelled_rows) =
        (StoredReading::of(data.schema()), data.unlabelled_rows.clone());
    let order_length = order.len();
    Ok(record::write(&StoredDataset { first, reading, unlabelled_rows, order_length }))
}

pub async fn open_dataset(
    job: &Job,
    bytes: &[u8],
    store: Rc<dyn PageStore>,
    memory_limit: usize,
) -> Result<Dataset> {
    let StoredDataset { first: stored, reading, unlabelled_rows, order_length } =
        record::read(bytes)?;
    let mut vectors = Vec::new();
    let mut checksums = stored.target_checksums.iter().enumerate();
    for length in stored.target_lengths.into_iter().chain([order_length]) {
        let mut vector = memory::filled(0.0f32, length)?;
        for chunk in bytemuck::cast_slice_mut::<_, u8>(&mut vector).chunks_mut(CHUNK_BYTES) {
            let (index, &checksum) = checksums.next().ok_or_else(damaged)?;
            let read = store.read(target_key(index), memory::filled(0, chunk.len())?).await?;
            if xxh3_64(&read) != checksum {
                return Err(damaged());
            }
            chunk.copy_from_slice(&read);
            job.tick().await?;
        }
        vectors.push(vector);
    }
    let targets = targets_of(stored.rows, vectors);
    let schema = stored.schema.with(reading);
    let mut data = Dataset::restore(stored.manifest, schema, targets, store, memory_limit);
    data.unlabelled_rows = unlabelled_rows;
    Ok(data)
}

/// Succeeds only if everything that the record describes can be read back from `store`.
pub async fn verify_dataset(job: &Job, bytes: &[u8], store: Rc<dyn PageStore>) -> Result<()> {
    open_dataset(job, bytes, store, 0).await?.check_pages(job).await
}

fn targets_of(rows: usize, vectors: Vec<Vec<f32>>) -> Targets {
    fn next<T: Pod>(vectors: &mut impl Iterator<Item = Vec<f32>>) -> Vec<T> {
        bytemuck::cast_vec(vectors.next().unwrap_or_default())
    }
    let vectors = &mut vectors.into_iter();
    Targets {
        rows,
        labels: next(vectors),
        weights: next(vectors),
        base_margins: next(vectors),
        label_lower: next(vectors),
        label_upper: next(vectors),
        groups: next(vectors),
        order: bytemuck::pod_collect_to_vec(&next::<f32>(vectors)),
    }
}

fn target_key(index: usize) -> PageKey {
    PageKey { series: TARGETS_SERIES, index: index as u32 }
}

fn damaged() -> crate::error::Error {
    record::damaged::<StoredDataset>()
}
