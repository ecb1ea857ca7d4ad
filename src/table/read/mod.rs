//! A source's messages to encoded rows: sample the start, make a plan, then follow it.

mod kept;
mod labels;
mod plan;
mod sample;
mod survey;
mod targets;
#[cfg(test)]
mod tests;
mod units;

use std::collections::VecDeque;

use async_trait::async_trait;

use super::csv::{Chunk, CsvReader, Expected, Mends};
use super::features::Draft;
use super::{Batch, Cell, ReadOptions, ReadPurpose, RowSource, Rows, Schema};
use crate::bail;
use crate::error::Result;
use crate::runtime::Job;
use plan::{Evidence, Plan};
use sample::Sample;

pub enum Message {
    Batches(Vec<Batch>),
    /// The next bytes of a file, as UTF-8. They may end anywhere.
    Csv(Vec<u8>),
}

/// The caller's side of a source.
#[async_trait(?Send)]
pub trait Messages {
    async fn next(&mut self) -> Result<Option<Message>>;

    fn can_replay(&self) -> bool;

    async fn replay(&mut self) -> Result<()>;
}

pub struct SourceReader<M> {
    messages: M,
    options: ReadOptions,
    reference: Option<Schema>,
    csv: CsvReader,
    expected: Expected,
    /// Holds the rows that wait for the plan.
    sample: Sample,
    plan: Option<Plan>,
    /// Each with its batch, if columns are kept.
    ready: VecDeque<(Rows, Option<Batch>)>,
    latest: Option<Batch>,
    has_ended: bool,
}

impl<M: Messages> SourceReader<M> {
    /// With a `reference`, features and labels are encoded by its types and codes.
    pub fn new(messages: M, options: ReadOptions, reference: Option<Schema>) -> Result<Self> {
        options.check()?;
        let targets = options.target_columns().map(|(name, _)| name);
        let known = reference.iter().flat_map(|it| &it.columns).map(|column| &column.name);
        let named = targets.chain(options.features.iter().flatten()).chain(&options.ignore);
        let names = named.chain(known).cloned().collect();
        let keeps_empty_rows = options.purpose == ReadPurpose::Predict;
        let expected = Expected { names, keeps_empty_rows, is_strict: false };
        let csv = CsvReader::new(options.csv.clone(), expected.clone());
        let (sample, plan, ready, latest, has_ended) = Default::default();
        Ok(Self {
            messages,
            options,
            reference,
            csv,
            expected,
            sample,
            plan,
            ready,
            latest,
            has_ended,
        })
    }

    /// The kept columns of the rows that `next` returned last.
    pub fn kept(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = Cell<'_>>)> {
        self.plan.iter().zip(&self.latest).flat_map(|(plan, batch)| {
            plan.kept.iter().map(move |kept| (kept.name.as_str(), kept.cells(batch)))
        })
    }

    async fn take_message(&mut self, job: &Job) -> Result<()> {
        let message = self.messages.next().await?;
        self.has_ended = message.is_none();
        match message {
            Some(Message::Batches(batches)) => {
                for batch in batches {
                    self.take_batch(job, batch).await?;
                }
                return Ok(());
            }
            Some(Message::Csv(bytes)) => self.csv.push(bytes),
            None => self.csv.close(),
        }
        while let chunks = self.csv.chunks()?
            && !chunks.is_empty()
        {
            self.take_chunks(job, chunks).await?;
        }
        if self.has_ended && self.plan.is_none() {
            if !self.sample.batches.is_empty() {
                self.make_plan(job).await?;
            } else if self.options.purpose.learns() {
                bail!(
                    InvalidData,
                    "The source has no rows. If it is an iterator, it may have been read already."
                );
            }
        }
        Ok(())
    }

    async fn take_batch(&mut self, job: &Job, batch: Batch) -> Result<()> {
        if batch.rows == 0 {
            return Ok(());
        }
        if self.plan.is_some() {
            return self.encode(batch);
        }
        self.sample.push(batch);
        if self.sample.is_complete() { self.make_plan(job).await } else { job.tick().await }
    }

    async fn make_plan(&mut self, job: &Job) -> Result<()> {
        let sample = std::mem::take(&mut self.sample);
        let (options, reference) = (&self.options, self.reference.as_ref());
        let doubts_points = self.csv.layout().is_some_and(|layout| layout.delimiter == ';');
        let evidence = Evidence { options, reference, sample: &sample, doubts_points };
        self.plan = Some(Plan::new(job, evidence).await?);
        for batch in sample.batches {
            self.encode(batch)?;
            job.tick().await?;
        }
        Ok(())
    }

    /// Once there is a plan, chunks are parsed and drafted in parallel.
    async fn take_chunks(&mut self, job: &Job, chunks: Vec<Chunk>) -> Result<()> {
        let mut chunks = chunks.into_iter();
        while self.plan.is_none() {
            let Some(chunk) = chunks.next() else { return Ok(()) };
            let (batch, mends) = chunk.parse(None)?;
            self.csv.note(mends);
            self.take_batch(job, batch).await?;
        }
        let Some(plan) = self.plan.as_ref().filter(|_| chunks.len() > 0) else { return Ok(()) };
        let (treatments, features) = (plan.treatments(), &plan.features);
        let draft = |chunk: Chunk| -> Result<(Draft, Batch, Mends)> {
            let (mut batch, mends) = chunk.parse(Some(&treatments))?;
            Ok((features.draft(&mut batch)?, batch, mends))
        };
        // A fault waits its turn, so that the first in the file is the one reported.
        for drafted in job.map(chunks, |chunk| Ok(draft(chunk))).await? {
            let (draft, batch, mends) = drafted?;
            self.csv.note(mends);
            self.finish(batch, Some(draft))?;
            job.tick().await?;
        }
        Ok(())
    }

    fn encode(&mut self, batch: Batch) -> Result<()> {
        self.finish(batch, None)
    }

    fn finish(&mut self, mut batch: Batch, draft: Option<Draft>) -> Result<()> {
        let Some(plan) = self.plan.as_mut().filter(|_| batch.rows > 0) else { return Ok(()) };
        plan.bind(&batch)?;
        // Drafting may take the batch's numbers, so all else that reads them comes first.
        let targets = plan.targets.encode(&batch)?;
        let kept = (!plan.kept.is_empty()).then(|| batch.clone());
        let draft = draft.map_or_else(|| plan.features.draft(&mut batch), Ok)?;
        let features = plan.features.finish(&batch, draft)?;
        plan.watch_units(&batch);
        self.ready.push_back((Rows { features, targets }, kept));
        Ok(())
    }
}

#[async_trait(?Send)]
impl<M: Messages> RowSource for SourceReader<M> {
    async fn next(&mut self, job: &Job) -> Result<Option<Rows>> {
        while self.ready.is_empty() && !self.has_ended {
            self.take_message(job).await?;
            job.tick().await?;
        }
        let (rows, batch) = self.ready.pop_front().unzip();
        self.latest = batch.flatten();
        Ok(rows)
    }

    fn can_replay(&self) -> bool {
        self.messages.can_replay()
    }

    async fn replay(&mut self) -> Result<()> {
        self.csv = CsvReader::new(self.options.csv.clone(), self.expected.clone());
        self.ready.clear();
        self.has_ended = false;
        self.messages.replay().await
    }

    fn schema(&self) -> Schema {
        match (&self.reference, &self.plan) {
            (Some(reference), Some(plan)) if self.options.purpose == ReadPurpose::Continue => {
                let Schema { columns, roles, missing, .. } = plan.schema();
                Schema { columns, roles, missing, ..reference.clone() }
            }
            (Some(reference), _) => reference.clone(),
            (None, plan) => plan.as_ref().map(Plan::schema).unwrap_or_default(),
        }
    }

    fn warnings(&self) -> Vec<String> {
        let of_plan = self.plan.iter().flat_map(Plan::warnings);
        self.csv.warnings().into_iter().chain(of_plan).collect()
    }
}
