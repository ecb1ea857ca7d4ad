//! A source's rows, read into pages.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, MutexGuard};

use send_wrapper::SendWrapper;
use serde::{Deserialize, Serialize};

use super::binned::BinnedPage;
use super::cache::PageCache;
use super::cursor::Residency;
use super::feed::{CachedFeed, Feed, SourceFeed};
use super::layout::Layout;
use super::margin_cache::MarginCache;
use super::raw;
use super::source::BinnedPages;
use super::spool::Spool;
use super::storage::Storage;
use super::store::{MemoryStore, PageStore};
use crate::error::{Error, Result};
use crate::memory::MIB;
use crate::pages::quantiles::TableSketch;
use crate::runtime::{Job, Phase, Stage};
use crate::setting::Setting;
use crate::table::{Finding, Matrix, RowSource, Schema, Targets, Values};
use crate::{bail, error};

/// Rows are handed to a scan in blocks of about this many values.
const SCAN_VALUES: usize = 1 << 15;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DatasetOptions {
    /// From 2 to 65,535.
    pub max_bin: usize,
    pub memory_limit: usize,
    pub keep_raw: bool,
    /// False for rows that will be scored: they stay raw, and are binned if they are ever trained on.
    pub binned: bool,
}

impl Default for DatasetOptions {
    fn default() -> Self {
        Self { max_bin: 256, memory_limit: 256 * MIB, keep_raw: false, binned: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DatasetStats {
    pub pages: usize,
    pub bytes_in_memory: usize,
    pub bytes_in_cache: u64,
    pub bytes_read: u64,
    pub passes: u64,
    pub cache: &'static str,
    /// Rows times trees walked to get margins that the prediction cache did not have.
    pub tree_visits: u64,
}

/// Has raw pages, binned pages or both. Any thread may read it, but only the one that built it can
/// reach its store.
pub struct Dataset {
    pub(super) schema: Schema,
    pub(super) targets: Targets,
    pub(super) missing_counts: Vec<usize>,
    pub(super) warnings: Vec<String>,
    pub(super) max_bin: usize,
    pub(super) content_hash: u64,
    pub(super) storage: SendWrapper<Rc<Storage>>,
    pub(super) raw: Option<SendWrapper<Rc<PageCache>>>,
    pub(super) binned: SendWrapper<Rc<OnceCell<BinnedPages>>>,
    /// Rows from which columns have yet to be derived. With it, there are no pages.
    pub(super) spool: Option<SendWrapper<Rc<Spool>>>,
    pub(super) margins: Mutex<MarginCache>,
    /// The ascending positions in the source of the rows that were left out for want of a label.
    pub unlabelled_rows: Vec<u32>,
    /// Of the reading that built it. They are not stored.
    pub findings: Vec<Finding>,
}

impl Dataset {
    /// Reads a source that can be replayed twice, to sketch and to bin. Any other is read once,
    /// into raw pages.
    pub async fn build(
        job: &Job,
        source: Box<dyn RowSource>,
        store: Rc<dyn PageStore>,
        options: DatasetOptions,
    ) -> Result<Self> {
        job.begin_phase(Phase::Reading, None);
        let storage = Storage::new(store, options.memory_limit);
        let keeps_raw = options.keep_raw || !options.binned;
        let caches_raw = keeps_raw || !source.can_replay();
        let mut feed = SourceFeed::new(source);
        let mut sketch = options.binned.then(|| TableSketch::new(options.max_bin));
        let mut raw = None;
        let mut present = Vec::new();
        let mut rows = 0;
        let stage = job.enter(Stage::Sketch);
        while let Some(page) = feed.next(job).await? {
            let weights = feed.targets().weights.get(rows..rows + page.rows).unwrap_or_default();
            match &mut sketch {
                Some(sketch) => sketch.add(job, &page, weights).await?,
                None => count_present(&page, &mut present),
            }
            if caches_raw {
                let cache = raw.get_or_insert_with(|| {
                    PageCache::new(&storage, raw::fingerprint(page.columns), 1.0)
                });
                cache.push(job, raw::encode(&page, rows)?).await?;
            }
            rows += page.rows;
            job.report(|progress| progress.rows_done = rows as u64);
        }
        if rows == 0 {
            bail!(
                InvalidData,
                "The source has no rows. An iterator that was already read to its end yields none."
            );
        }
        if let Some(raw) = &raw {
            raw.flush(job).await?;
        }
        let (mut schema, mut warnings) = (feed.source().schema(), feed.source().warnings());
        let (unlabelled_rows, findings) =
            (feed.source().unlabelled_rows(), feed.source().findings());

        let mut binned = OnceCell::new();
        if let Some(sketch) = sketch {
            for (column, profile) in schema.columns.iter_mut().zip(sketch.profiles()) {
                column.profile = Some(profile);
            }
            let layout =
                Layout::new(rows, sketch.finish(job, &schema, &feed.source().useful_bins()).await?);
            present = layout.columns.iter().map(|column| column.present).collect();
            job.begin_phase(Phase::Binning, Some(rows as u64));
            binned = OnceCell::from(match &raw {
                Some(raw) if keeps_raw => bin_beside_raw(job, raw, layout).await?,
                Some(raw) => {
                    let mut pages =
                        CachedFeed::new(raw.cursor(Residency::Release), schema.columns.len());
                    BinnedPages::bin(job, &mut pages, layout, &storage, options.memory_limit)
                        .await?
                }
                None => {
                    feed.replay().await?;
                    BinnedPages::bin(job, &mut feed, layout, &storage, options.memory_limit).await?
                }
            });
        }
        for (column, &present) in schema.columns.iter_mut().zip(&present) {
            column.is_empty = present == 0;
        }
        warnings.extend(schema.empty_columns_warning().filter(|_| options.binned));
        let (targets, content_hash) = feed.finish();
        job.enter(stage);
        Ok(Self {
            schema,
            targets,
            missing_counts: present.into_iter().map(|present| rows - present).collect(),
            warnings,
            max_bin: options.max_bin,
            content_hash,
            storage: SendWrapper::new(storage),
            raw: raw.filter(|_| keeps_raw).map(|raw| SendWrapper::new(Rc::new(raw))),
            binned: SendWrapper::new(Rc::new(binned)),
            spool: None,
            margins: Mutex::default(),
            unlabelled_rows,
            findings,
        })
    }

    /// It serves to set up a booster, and so to learn what the labels mean, but for no round.
    pub fn without_pages(schema: Schema, targets: Targets, max_bin: usize) -> Self {
        Self {
            missing_counts: vec![0; schema.columns.len()],
            schema,
            targets,
            warnings: Vec::new(),
            max_bin,
            content_hash: 0,
            storage: SendWrapper::new(Storage::new(Rc::new(MemoryStore::default()), 0)),
            raw: None,
            binned: SendWrapper::new(Rc::default()),
            spool: None,
            margins: Mutex::default(),
            unlabelled_rows: Vec::new(),
            findings: Vec::new(),
        }
    }

    /// The same pages under other targets, whose labels are numbers, with a prediction cache of its own.
    pub fn with_targets(&self, targets: Targets) -> Self {
        let (label_type, exact_labels) = Default::default();
        let mut roles = self.schema.roles.clone();
        roles.base_margins.retain(|_| !targets.base_margins.is_empty());
        roles.group.retain(|_| !targets.groups.is_empty());
        Self {
            schema: Schema { label_type, exact_labels, roles, ..self.schema.clone() },
            targets,
            missing_counts: self.missing_counts.clone(),
            warnings: Vec::new(),
            storage: self.storage.clone(),
            raw: self.raw.clone(),
            binned: self.binned.clone(),
            spool: None,
            margins: Mutex::default(),
            unlabelled_rows: Vec::new(),
            findings: Vec::new(),
            ..*self
        }
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    pub fn rows(&self) -> usize {
        self.targets.rows
    }

    pub fn spool(&self) -> Option<&Rc<Spool>> {
        self.spool.as_deref()
    }

    pub fn margins(&self) -> MutexGuard<'_, MarginCache> {
        self.margins.lock().unwrap()
    }

    pub fn missing_counts(&self) -> &[usize] {
        &self.missing_counts
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn max_bin(&self) -> usize {
        self.max_bin
    }

    /// A hash of the encoded values and targets, whatever the batches, the source or the storage.
    pub fn content_hash(&self) -> u64 {
        self.content_hash
    }

    pub fn stats(&self) -> DatasetStats {
        DatasetStats {
            pages: self.binned.get().map_or(0, |binned| binned.cache.pages())
                + self.raw().map_or(0, PageCache::pages),
            bytes_in_memory: self.storage.bytes_in_memory(),
            bytes_in_cache: self.storage.bytes_stored.get(),
            bytes_read: self.storage.bytes_read.get(),
            passes: self.storage.passes.load(Ordering::Relaxed),
            cache: self.storage.store.name(),
            tree_visits: self.margins().tree_visits,
        }
    }

    /// The rows under the cuts that the sample weights give.
    pub async fn binned(&self, job: &Job) -> Result<&BinnedPages> {
        if let Some(binned) = self.binned.get() {
            return Ok(binned);
        }
        let layout = self.sketch(job, |row| self.targets.weight(row)).await?;
        let binned = self.bin(job, layout).await?;
        Ok(self.binned.get_or_init(|| binned))
    }

    /// Finds other cuts, from the raw pages and a weight for each row.
    pub async fn sketch(&self, job: &Job, weight: impl Fn(usize) -> f32) -> Result<Layout> {
        let stage = job.enter(Stage::Sketch);
        let mut feed = CachedFeed::new(
            self.raw_pages("Binning again")?.cursor(Residency::Grow),
            self.schema.columns.len(),
        );
        let mut sketch = TableSketch::new(self.max_bin);
        let mut first = 0;
        while let Some(page) = feed.next(job).await? {
            let weights: Vec<f32> = (first..first + page.rows).map(&weight).collect();
            sketch.add(job, &page, &weights).await?;
            first += page.rows;
        }
        let layout = Layout::new(self.rows(), sketch.finish(job, &self.schema, &[]).await?);
        job.enter(stage);
        Ok(layout)
    }

    /// Bins the raw pages again, with cuts from [`Self::sketch`].
    pub async fn bin(&self, job: &Job, layout: Layout) -> Result<BinnedPages> {
        bin_beside_raw(job, self.raw_pages("Binning again")?, layout).await
    }

    /// Fails unless there are raw pages, which `purpose` needs.
    pub fn require_raw(&self, purpose: &str) -> Result<()> {
        self.raw_pages(purpose).map(drop)
    }

    /// Visits every row once, in blocks of at most `most_rows`, on any thread. `out` has `width`
    /// items for each row, and `visit` gets those of its block.
    ///
    /// `thresholds` are the comparisons that the visitor will make, by column. Without raw pages
    /// the values come from bins, which is exact only if the cuts resolve them all.
    pub async fn scan<T: Send>(
        &self,
        job: &Job,
        mut thresholds: impl Iterator<Item = (usize, f32)>,
        (mut out, width): (&mut [T], usize),
        most_rows: usize,
        visit: impl Fn(&Matrix, Range<usize>, &mut [T]) -> Result<()> + Sync,
    ) -> Result<()> {
        let (cache, layout) = match (self.raw(), self.binned.get()) {
            (Some(raw), _) => (raw, None),
            (None, Some(binned))
                if thresholds.all(|(column, at)| binned.layout().cuts(column).resolves(at)) =>
            {
                (&binned.cache, Some(binned.layout()))
            }
            _ => {
                return Err(raw_values_needed(
                    "A model that was not trained on this data set's bins",
                ));
            }
        };
        let columns = self.schema.columns.len();
        let values: u64 =
            self.missing_counts.iter().map(|&missing| (self.rows() - missing) as u64).sum();
        let block_rows = (SCAN_VALUES / (values / self.rows() as u64).max(1) as usize)
            .max(64)
            .min(most_rows.max(1));
        let mut cursor = cache.cursor(Residency::Grow);
        while !out.is_empty() {
            let window = cursor.next_window(job, usize::MAX).await?;
            let mut tasks = Vec::new();
            for page in &window {
                let page_out;
                (page_out, out) = out.split_at_mut(page.rows().len() * width);
                let blocks = page_out.chunks_mut(block_rows * width).enumerate();
                tasks.extend(blocks.map(|(block, out)| (page, block * block_rows, out)));
            }
            job.for_each(tasks.into_iter(), |(page, first, out)| {
                let rows = first..first + out.len() / width;
                let matrix = match layout {
                    Some(layout) => BinnedPage::new(layout, page).decode(rows.clone())?,
                    None => raw::decode(page, columns, rows.clone())?,
                };
                visit(&matrix, page.rows().start + rows.start..page.rows().start + rows.end, out)
            })
            .await?;
        }
        Ok(())
    }

    pub(super) fn raw_pages(&self, purpose: &str) -> Result<&PageCache> {
        self.raw().ok_or_else(|| raw_values_needed(purpose))
    }

    pub(super) fn raw(&self) -> Option<&PageCache> {
        self.raw.as_deref().map(Rc::as_ref)
    }
}

fn raw_values_needed(purpose: &str) -> Error {
    error!(
        RawValuesNeeded,
        "{purpose} needs the unbinned values. Build the data set with {} set or, if it is for \
         validation, with the training data as its reference.",
        Setting::KeepRaw
    )
}

/// Binned pages are read far more often than raw ones, so they get the memory first.
async fn bin_beside_raw(job: &Job, raw: &PageCache, layout: Layout) -> Result<BinnedPages> {
    let storage = &raw.storage;
    raw.make_room(job, layout.total_bytes().try_into().unwrap_or(usize::MAX)).await?;
    let mut feed = CachedFeed::new(raw.cursor(Residency::Keep), layout.columns.len());
    BinnedPages::bin(job, &mut feed, layout, storage, storage.free_bytes()).await
}

#[inline(never)]
fn count_present(page: &Matrix, present: &mut Vec<usize>) {
    present.resize(page.columns, 0);
    match &page.values {
        Values::Dense(values) => {
            for row in values.chunks_exact(page.columns.max(1)) {
                present
                    .iter_mut()
                    .zip(row)
                    .for_each(|(count, value)| *count += usize::from(!value.is_nan()));
            }
        }
        Values::Sparse { columns, .. } => {
            columns.iter().for_each(|&column| present[column as usize] += 1)
        }
    }
}
