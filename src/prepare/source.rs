//! A source's rows, prepared: by a reference's recipe, or by one that is fitted to the first rows.

use std::collections::VecDeque;
use std::sync::Arc;

use async_trait::async_trait;

use super::offsets::{self, Offsets};
use super::{HeldRows, Preparation};
use crate::error::Result;
use crate::memory;
use crate::runtime::Job;
use crate::table::limits::sample_rows;
use crate::table::{
    Batch, Column, ColumnType, Finding, Messages, RowSource, Rows, Schema, SourceReader, TypedRows,
    Values,
};

/// A few milliseconds of work, even on text.
pub(super) const ROWS_PER_TASK: usize = 256;

pub struct PreparedSource<M> {
    pub reader: SourceReader<M>,
    max_bin: usize,
    /// Whether a raw copy is quicker than reading the source again.
    prefers_copy: bool,
    offsets: Option<Offsets>,
    /// A model's, which takes the place of the offsets, and the columns that it gives.
    preparation: Option<(Arc<Preparation>, Vec<Column>)>,
    /// The rows that the offsets were fitted to, until they are handed on.
    first_rows: VecDeque<TypedRows>,
}

impl<M: Messages> PreparedSource<M> {
    /// For a source that is read by a reference, `max_bin` plays no part.
    pub fn new(reader: SourceReader<M>, max_bin: usize, prefers_copy: bool) -> Self {
        let offsets = reader.reference().map(Offsets::of);
        Self {
            reader,
            max_bin,
            prefers_copy,
            offsets,
            preparation: None,
            first_rows: VecDeque::new(),
        }
    }

    /// Fits nothing: without a reference, the rows are left as they were read.
    pub fn by_reference(reader: SourceReader<M>) -> Self {
        let mut source = Self::new(reader, 0, false);
        source.offsets.get_or_insert_default();
        source
    }

    /// `reader` must read by the input of the preparation, which gives `columns`.
    pub fn by_preparation(
        reader: SourceReader<M>,
        preparation: Arc<Preparation>,
        columns: Vec<Column>,
    ) -> Self {
        Self { preparation: Some((preparation, columns)), ..Self::by_reference(reader) }
    }

    /// The next rows as they were read, for a caller who derives columns. It fits the offsets.
    pub async fn next_typed(&mut self, job: &Job) -> Result<Option<TypedRows>> {
        if self.offsets.is_none() {
            self.offsets = Some(self.fit(job).await?);
        }
        match self.first_rows.pop_front() {
            None => self.reader.next(job).await,
            first => Ok(first),
        }
    }

    /// Looks at the first rows, and leaves them to be read.
    pub async fn has_dense_rows(&mut self, job: &Job) -> Result<bool> {
        let Some(first) = self.next_typed(job).await? else { return Ok(false) };
        let is_dense = matches!(first.features.values, Values::Dense(_));
        self.first_rows.push_front(first);
        Ok(is_dense)
    }

    /// The next rows, and their cells if the reading hands those back.
    pub async fn next_with_cells(
        &mut self,
        job: &Job,
    ) -> Result<Option<(HeldRows, Option<Batch>)>> {
        let Some(mut typed) = self.next_typed(job).await? else { return Ok(None) };
        let batch = typed.batch.take();
        let Some((preparation, _)) = &self.preparation else {
            let prepared = self.offsets.as_ref().map(|offsets| offsets.apply(typed));
            return Ok(prepared.map(|prepared| (HeldRows { prepared, derived_from: None }, batch)));
        };
        let width = preparation.width();
        let mut values = memory::filled(0.0, memory::cells(typed.features.rows, width)?)?;
        job.for_each(values.chunks_mut(ROWS_PER_TASK * width).enumerate(), |(task, out)| {
            preparation.apply_from(&typed, task * ROWS_PER_TASK, out);
            Ok(())
        })
        .await?;
        let prepared = preparation.rows_of(values, std::mem::take(&mut typed.targets))?;
        Ok(Some((HeldRows { prepared, derived_from: Some((typed, preparation.clone())) }, batch)))
    }

    async fn fit(&mut self, job: &Job) -> Result<Offsets> {
        let (mut rows, mut wanted) = (0, 0);
        while rows <= wanted
            && let Some(typed) = self.reader.next(job).await?
        {
            (rows, wanted) = (rows + typed.features.rows, sample_rows(typed.features.columns));
            self.first_rows.push_back(typed);
        }
        let Some(reading) = self.reader.reading_mut() else { return Ok(Offsets::default()) };
        let (first_rows, max_bin) = (&self.first_rows, self.max_bin);
        let fitted = job.map(reading.features().iter().enumerate(), |(feature, field)| {
            let values = first_rows
                .iter()
                .flat_map(|typed| {
                    (0..typed.features.rows).map(move |row| typed.value(row, feature))
                })
                .take(wanted);
            let is_date = field.reader.kind == Some(ColumnType::Date);
            let offset =
                field.is_precise.then(|| offsets::fit(values, max_bin, rows > wanted, is_date));
            Ok(offset.flatten())
        });
        let fitted = fitted.await?;
        reading.keep_precise(|feature| fitted[feature].is_some());
        Ok(Offsets(
            (0..).zip(fitted).filter_map(|(feature, offset)| Some((feature, offset?))).collect(),
        ))
    }
}

#[async_trait(?Send)]
impl<M: Messages> RowSource for PreparedSource<M> {
    async fn next(&mut self, job: &Job) -> Result<Option<Rows>> {
        Ok(self.next_with_cells(job).await?.map(|(rows, _)| rows.prepared))
    }

    fn can_replay(&self) -> bool {
        self.reader.can_replay() && !self.prefers_copy
    }

    async fn replay(&mut self) -> Result<()> {
        self.reader.replay().await
    }

    fn schema(&self) -> Schema {
        let mut schema = self.reader.schema();
        if let Some((_, columns)) = &self.preparation {
            return Schema { columns: columns.clone(), named: true, missing: None, ..schema };
        }
        for &(feature, offset) in self.offsets.iter().flat_map(|offsets| &offsets.0) {
            schema.columns[feature].offset = offset;
        }
        schema
    }

    fn warnings(&self) -> Vec<String> {
        self.reader.warnings()
    }

    fn findings(&self) -> Vec<Finding> {
        self.reader.findings()
    }

    fn unlabelled_rows(&self) -> Vec<u32> {
        self.reader.unlabelled_rows().to_vec()
    }
}
