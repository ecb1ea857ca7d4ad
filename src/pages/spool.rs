//! Typed rows before preparation, kept so that each fold can prepare them in its own way.

use std::rc::Rc;

use async_trait::async_trait;
use send_wrapper::SendWrapper;

use super::page::checksum;
use super::store::{PageKey, PageStore, Shares, gone};
use super::{Dataset, DatasetOptions};
use crate::error::Result;
use crate::memory;
use crate::prepare::PreparedSource;
use crate::prepare::fit::Blocks;
use crate::runtime::{Job, Phase};
use crate::table::{Matrix, Messages, Profile, RowSource, Schema, Targets, TypedRows};

pub struct Spool {
    pub rows: usize,
    /// What is left for the data sets that are made from it.
    pub shares: Shares,
    pub options: DatasetOptions,
    /// Each with the number of rows before it.
    blocks: Vec<(usize, Block)>,
    store: Rc<dyn PageStore>,
    free_bytes: usize,
}

enum Block {
    Resident(Rc<TypedRows>),
    Stored { bytes: usize, checksum: u64 },
}

impl Dataset {
    /// One with a [`Spool`] in place of pages. Sparse rows have nothing to derive columns from, and
    /// become pages as usual.
    pub async fn spooled(
        job: &Job,
        mut source: PreparedSource<impl Messages + 'static>,
        store: Rc<dyn PageStore>,
        options: DatasetOptions,
    ) -> Result<Self> {
        job.begin_phase(Phase::Reading, None);
        if !source.has_dense_rows(job).await? {
            return Self::build(job, Box::new(source), store, options).await;
        }
        let (mut spool, mut targets) = (Spool::new(store, options), Targets::default());
        while let Some(mut rows) = source.next_typed(job).await? {
            targets.append(&std::mem::take(&mut rows.targets))?;
            spool.push(job, rows).await?;
            job.report(|progress| progress.rows_done = spool.rows as u64);
        }
        let (mut schema, mut warnings) = (source.schema(), source.warnings());
        spool.profile(job, &mut schema).await?;
        warnings.extend(schema.empty_columns_warning());
        Ok(Self {
            warnings,
            findings: source.findings(),
            spool: Some(SendWrapper::new(Rc::new(spool))),
            ..Self::without_pages(schema, targets, options.max_bin)
        })
    }
}

impl Spool {
    /// It takes half of the memory limit. Blocks past that go to the store.
    fn new(store: Rc<dyn PageStore>, options: DatasetOptions) -> Self {
        let (shares, memory_limit) = (Shares::new(store), options.memory_limit / 2);
        let (store, options) = (shares.take(), DatasetOptions { memory_limit, ..options });
        Self { rows: 0, shares, options, blocks: Vec::new(), store, free_bytes: memory_limit }
    }

    /// The rows must be dense, and their targets taken out.
    async fn push(&mut self, job: &Job, rows: TypedRows) -> Result<()> {
        let first = self.rows;
        self.rows += rows.features.rows;
        let block = match self.free_bytes.checked_sub(bytes_of(&rows)) {
            Some(left) => {
                self.free_bytes = left;
                Block::Resident(Rc::new(rows))
            }
            None => {
                let bytes = postcard::to_allocvec(&(rows.features, rows.precise, rows.texts));
                let bytes = bytes.expect("rows have known lengths");
                self.store.write(key(self.blocks.len()), &bytes).await?;
                job.report(|progress| progress.bytes_paged += bytes.len() as u64);
                Block::Stored { bytes: bytes.len(), checksum: checksum(&bytes) }
            }
        };
        self.blocks.push((first, block));
        Ok(())
    }

    /// One feature of every row.
    pub async fn column(&self, feature: usize) -> Result<Vec<f64>> {
        let mut values = memory::with_capacity(self.rows)?;
        for index in 0..self.count() {
            let (_, block) = self.block(index).await?;
            values.extend((0..block.features.rows).map(|row| block.value(row, feature)));
        }
        Ok(values)
    }

    /// Notes in each column what its rows hold, as a sketch would.
    async fn profile(&self, job: &Job, schema: &mut Schema) -> Result<()> {
        let mut seen = vec![(0usize, f32::MAX, f32::MIN); schema.columns.len()];
        for index in 0..self.count() {
            let (_, block) = self.block(index).await?;
            let block = &*block;
            let columns = schema.columns.iter().enumerate().zip(&mut seen);
            job.for_each(columns, |((at, column), (present, least, most))| {
                for row in 0..block.features.rows {
                    let value = (block.value(row, at) - column.offset) as f32;
                    *present += usize::from(!value.is_nan());
                    (*least, *most) = (least.min(value), most.max(value));
                }
                Ok(())
            })
            .await?;
        }
        for (column, (present, least, most)) in schema.columns.iter_mut().zip(seen) {
            let finite = |it: f32| if present == 0 { 0.0 } else { it.clamp(f32::MIN, f32::MAX) };
            let missing = (self.rows - present) as f32 / self.rows as f32;
            column.profile = Some(Profile { missing, least: finite(least), most: finite(most) });
            column.is_empty = present == 0;
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Blocks for Spool {
    fn count(&self) -> usize {
        self.blocks.len()
    }

    async fn block(&self, index: usize) -> Result<(usize, Rc<TypedRows>)> {
        match self.blocks[index] {
            (first, Block::Resident(ref rows)) => Ok((first, Rc::clone(rows))),
            (first, Block::Stored { bytes, checksum: expected }) => {
                let bytes = self.store.read(key(index), memory::filled(0, bytes)?).await?;
                let whole =
                    (checksum(&bytes) == expected).then(|| postcard::from_bytes(&bytes).ok());
                let (features, precise, texts) = whole.flatten().ok_or_else(gone)?;
                Ok((first, Rc::new(TypedRows { features, precise, texts, ..TypedRows::default() })))
            }
        }
    }
}

fn key(index: usize) -> PageKey {
    PageKey { series: 0, index: index as u32 }
}

fn bytes_of(rows: &TypedRows) -> usize {
    let Matrix { rows: count, columns, .. } = rows.features;
    let features = count * columns * size_of::<f32>();
    let precise = rows.precise.iter().map(|(_, values)| size_of_val(&values[..]));
    features + precise.chain(rows.texts.iter().map(|(_, texts)| texts.bytes())).sum::<usize>()
}
