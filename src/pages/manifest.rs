//! Everything about a stored data set besides its pages, schema and targets.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use send_wrapper::SendWrapper;
use serde::{Deserialize, Serialize};

use super::cache::{CacheIndex, PageCache};
use super::cursor::Residency;
use super::dataset::Dataset;
use super::layout::Layout;
use super::raw;
use super::source::BinnedPages;
use super::storage::Storage;
use super::store::PageStore;
use crate::error::Result;
use crate::pages::quantiles::{ColumnBins, ColumnCuts};
use crate::runtime::Job;
use crate::table::{Schema, Targets};

/// Holds only strings and integers below 2^53, so it survives JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    max_bin: usize,
    content_hash: [u32; 2],
    missing_counts: Vec<usize>,
    warnings: Vec<String>,
    raw: Option<CacheIndex>,
    binned: Option<(Vec<StoredCuts>, CacheIndex)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum StoredCuts {
    /// The bits of each f32.
    Numeric(Vec<u32>),
    Categories(usize),
}

impl Dataset {
    /// Writes every page to the store, where it stays when this data set is dropped.
    pub async fn persist(&self, job: &Job) -> Result<Manifest> {
        let mut manifest = Manifest {
            max_bin: self.max_bin,
            content_hash: bytemuck::cast(self.content_hash),
            missing_counts: self.missing_counts.clone(),
            warnings: self.warnings.clone(),
            raw: None,
            binned: None,
        };
        if let Some(raw) = &self.raw {
            manifest.raw = Some(raw.persist(job).await?);
        }
        if let Some(binned) = self.binned.get() {
            let cuts = binned.layout().columns.iter().map(|column| match &column.cuts {
                ColumnCuts::Numeric(cuts) => {
                    StoredCuts::Numeric(bytemuck::cast_slice(cuts).to_vec())
                }
                ColumnCuts::Categories(count) => StoredCuts::Categories(*count),
            });
            manifest.binned = Some((cuts.collect(), binned.cache.persist(job).await?));
        }
        Ok(manifest)
    }

    /// Reads and checks every page that is not in memory, and keeps none.
    pub async fn check_pages(&self, job: &Job) -> Result<()> {
        for cache in self.raw().into_iter().chain(self.binned.get().map(|binned| &binned.cache)) {
            let mut cursor = cache.cursor(Residency::Keep);
            while !cursor.next_window(job, usize::MAX).await?.is_empty() {
                job.tick().await?;
            }
        }
        Ok(())
    }

    /// The inverse of [`Self::persist`], for parts that the caller has checked to be whole. Pages
    /// come back into memory as they are first read.
    pub fn restore(
        manifest: Manifest,
        schema: Schema,
        targets: Targets,
        store: Rc<dyn PageStore>,
        memory_limit: usize,
    ) -> Self {
        let storage = Storage::new(store, memory_limit);
        let raw = manifest.raw.map(|index| {
            PageCache::restore(&storage, raw::fingerprint(schema.columns.len()), index)
        });
        let binned = manifest.binned.map(|(cuts, index)| {
            let columns =
                cuts.into_iter().zip(&manifest.missing_counts).map(|(cuts, missing)| ColumnBins {
                    cuts: match cuts {
                        StoredCuts::Numeric(bits) => ColumnCuts::Numeric(bytemuck::cast_vec(bits)),
                        StoredCuts::Categories(count) => ColumnCuts::Categories(count),
                    },
                    present: targets.rows - missing,
                });
            let layout = Layout::new(targets.rows, columns.collect());
            let cache = PageCache::restore(&storage, layout.fingerprint, index);
            BinnedPages::new(Arc::new(layout), cache)
        });
        // Another tab may bin the same stored rows again, so its temporary series must not be ours.
        storage.next_series.update(|next| next + (getrandom::u32().unwrap_or(0) >> 2));
        Self {
            schema,
            targets,
            missing_counts: manifest.missing_counts,
            warnings: manifest.warnings,
            max_bin: manifest.max_bin,
            content_hash: bytemuck::cast(manifest.content_hash),
            storage: SendWrapper::new(storage),
            raw: raw.map(|raw| SendWrapper::new(Rc::new(raw))),
            binned: SendWrapper::new(Rc::new(binned.map_or_else(OnceCell::new, OnceCell::from))),
            spool: None,
            margins: Mutex::default(),
            unlabelled_rows: Vec::new(),
            findings: Vec::new(),
        }
    }
}
