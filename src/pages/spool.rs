//! Typed rows before preparation, kept so that each fold can prepare them in its own way.

use std::rc::Rc;

use async_trait::async_trait;

use super::page::checksum;
use super::store::{PageKey, PageStore, gone};
use crate::error::Result;
use crate::memory;
use crate::prepare::fit::Blocks;
use crate::table::{Targets, TypedRows, Values};

pub struct Spool {
    /// Of all the rows. The blocks have none.
    pub targets: Targets,
    pub is_sparse: bool,
    /// Each with the number of rows before it.
    blocks: Vec<(usize, Block)>,
    store: Rc<dyn PageStore>,
    free_bytes: usize,
}

enum Block {
    Resident(Rc<TypedRows>),
    Stored { bytes: usize, checksum: u64 },
}

impl Spool {
    /// Blocks past `memory_limit` go to the store.
    pub fn new(store: Rc<dyn PageStore>, memory_limit: usize) -> Self {
        Self { targets: Targets::default(), is_sparse: false, blocks: Vec::new(), store, free_bytes: memory_limit }
    }

    pub async fn push(&mut self, mut rows: TypedRows) -> Result<()> {
        let first = self.targets.rows;
        self.targets.append(&std::mem::take(&mut rows.targets))?;
        self.is_sparse = matches!(rows.features.values, Values::Sparse { .. });
        let block = match self.free_bytes.checked_sub(bytes_of(&rows)) {
            Some(left) => {
                self.free_bytes = left;
                Block::Resident(Rc::new(rows))
            }
            None => {
                let bytes = postcard::to_allocvec(&(rows.features, rows.precise, rows.texts));
                let bytes = bytes.expect("rows have known lengths");
                self.store.write(key(self.blocks.len()), &bytes).await?;
                Block::Stored { bytes: bytes.len(), checksum: checksum(&bytes) }
            }
        };
        self.blocks.push((first, block));
        Ok(())
    }

    /// One feature of every row.
    pub async fn column(&self, feature: usize) -> Result<Vec<f64>> {
        let mut values = memory::with_capacity(self.targets.rows)?;
        for index in 0..self.count() {
            let (_, block) = self.block(index).await?;
            values.extend((0..block.features.rows).map(|row| block.value(row, feature)));
        }
        Ok(values)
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
                let whole = (checksum(&bytes) == expected).then(|| postcard::from_bytes(&bytes).ok());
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
    let features = match &rows.features.values {
        Values::Dense(values) => size_of_val(&values[..]),
        Values::Sparse { starts, values, .. } => size_of_val(&starts[..]) + 2 * size_of_val(&values[..]),
    };
    let precise = rows.precise.iter().map(|(_, values)| size_of_val(&values[..]));
    features + precise.chain(rows.texts.iter().map(|(_, texts)| texts.bytes())).sum::<usize>()
}
