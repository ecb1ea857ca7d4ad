//! A source's messages to typed rows: sample the start, make a reading, then apply it.

use std::collections::VecDeque;

use async_trait::async_trait;

use super::csv::{Chunk, CsvOptions, CsvReader, Expected, FileLayout};
use super::reader::{Part, Reader, Staged, Step};
use super::reading::{Dialect, Reading};
use super::sample::Sample;
use super::totals::Totals;
use super::{Batch, Finding, ReadOptions, ReadPurpose, Role, Schema, TypedRows};
use crate::bail;
use crate::error::{Error, Result};
use crate::note::Note;
use crate::runtime::Job;
use crate::setting::Setting;

pub enum Message {
    Batches(Vec<Batch>),
    /// The start of a CSV file, or with `None` of a file that comes as batches.
    File(Option<CsvOptions>),
    /// The next bytes of a CSV file. They may end anywhere.
    Bytes(Vec<u8>),
}

/// The caller's side of a source.
#[async_trait(?Send)]
pub trait Messages {
    async fn next(&mut self) -> Result<Option<Message>>;
    fn can_replay(&self) -> bool;
    /// Goes back to the start, from anywhere.
    async fn replay(&mut self) -> Result<()>;
}

pub struct SourceReader<M> {
    messages: M,
    options: ReadOptions,
    reference: Option<Schema>,
    /// The rows that wait for the reading, and the part that each batch is from.
    sample: (Sample, Vec<Part>),
    reader: Option<Reader>,
    is_sparse: Option<bool>,
    pass: Pass,
}

#[derive(Default)]
struct Pass {
    /// How many files have begun.
    files: usize,
    part: Part,
    csv: Option<CsvReader>,
    chunks: VecDeque<Chunk>,
    /// What came after the CSV file that is being finished; `Some(None)` is the end.
    deferred: Option<Option<Message>>,
    /// It waits until the rows before it are read, so that the first fault is the one reported.
    fault: Option<Error>,
    has_ended: bool,
    layout: Option<FileLayout>,
    /// Of the CSV files that have ended, each with its number.
    notes: Vec<(usize, Note)>,
}

impl<M: Messages> SourceReader<M> {
    /// With a `reference`, features and labels are encoded by its types and codes.
    pub fn new(messages: M, options: ReadOptions, reference: Option<Schema>) -> Result<Self> {
        options.check()?;
        let (sample, reader, is_sparse, pass) = Default::default();
        Ok(Self { messages, options, reference, sample, reader, is_sparse, pass })
    }

    pub async fn next(&mut self, job: &Job) -> Result<Option<TypedRows>> {
        loop {
            match self.reader.as_mut().map_or(Ok(Some(Step::NeedsInput)), Reader::step)? {
                Some(Step::Rows(rows)) => return Ok(Some(rows)),
                Some(Step::Ended) => return Ok(None),
                Some(Step::NeedsInput) if self.pass.has_ended => return self.no_rows(),
                Some(Step::NeedsInput) => {
                    self.take_input(job).await.map_err(|it| self.pass.part.name(it))?
                }
                Some(Step::NeedsReplay) => self.replay().await?,
                None => {}
            }
            job.tick().await?;
        }
    }

    pub fn can_replay(&self) -> bool {
        self.messages.can_replay()
    }

    pub async fn replay(&mut self) -> Result<()> {
        self.pass = Pass::default();
        self.reader.iter_mut().for_each(Reader::rewind);
        self.messages.replay().await
    }

    /// `None` until the sample is read, and for a source without rows.
    pub fn reading(&self) -> Option<&Reading> {
        self.reader.as_ref().map(|reader| &reader.reading)
    }

    pub fn reading_mut(&mut self) -> Option<&mut Reading> {
        self.reader.as_mut().map(|reader| &mut reader.reading)
    }

    pub fn reference(&self) -> Option<&Schema> {
        self.reference.as_ref()
    }

    /// Of the first CSV file. Its encoding is final once it has ended.
    pub fn layout(&self) -> Option<FileLayout> {
        self.pass.layout.clone().or_else(|| self.pass.csv.as_ref()?.layout())
    }

    pub fn unlabelled_rows(&self) -> &[u32] {
        self.reader.as_ref().map_or(&[], Reader::unlabelled_rows)
    }

    /// Final once `next` has returned `None`.
    pub fn schema(&self) -> Schema {
        let own = || self.reading().map(Reading::schema).unwrap_or_default();
        match &self.reference {
            Some(reference) if self.options.purpose == ReadPurpose::Continue => {
                let Schema { columns, roles, missing, markers, .. } = own();
                Schema { columns, roles, missing, markers, ..reference.clone() }
            }
            Some(reference) => reference.clone(),
            None => own(),
        }
    }

    /// One for each feature that gave cause to warn, and one without a column for each other warning.
    pub fn findings(&self) -> Vec<Finding> {
        let general = self
            .file_notes()
            .into_iter()
            .chain(self.reader.iter().flat_map(Reader::left_out_notes));
        let of_features = self.reading().into_iter().flat_map(Reading::warnings_by_feature);
        general
            .map(|Note { message, advice, .. }| Finding { message, advice, ..Finding::default() })
            .chain(of_features)
            .collect()
    }

    /// What was mended in the layout of the files that have ended.
    fn file_notes(&self) -> Vec<Note> {
        let named = |(file, note): &(usize, Note)| match self.pass.files {
            1 => note.clone(),
            _ => Note { message: format!("File {file}: {}", note.message), ..note.clone() },
        };
        self.pass.notes.iter().map(named).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        self.notes().into_iter().map(|note| note.message).collect()
    }

    pub fn notes(&self) -> Vec<Note> {
        let of_rows =
            |reader: &Reader| reader.left_out_notes().into_iter().chain(reader.reading.notes());
        self.file_notes().into_iter().chain(self.reader.iter().flat_map(of_rows)).collect()
    }

    fn no_rows(&self) -> Result<Option<TypedRows>> {
        if self.options.purpose.reads_labels() {
            let hint = match self.messages.can_replay() {
                true => "",
                false => " If it is an iterator, it may have been read already.",
            };
            bail!(InvalidData, "The source has no rows.{hint}");
        }
        Ok(None)
    }

    /// Takes the next chunks, or else the next message.
    async fn take_input(&mut self, job: &Job) -> Result<()> {
        let pass = &mut self.pass;
        if let Some(fault) = pass.fault.take() {
            return Err(fault);
        }
        if let Some(csv) = pass.csv.as_mut().filter(|_| pass.chunks.is_empty()) {
            pass.chunks = csv.chunks()?.into();
        }
        if !pass.chunks.is_empty() {
            return self.take_chunks(job).await;
        }
        let message = match pass.deferred.take() {
            Some(message) => {
                pass.end_file();
                message
            }
            None => self.messages.next().await?,
        };
        let expected = matches!(message, Some(Message::File(Some(_)))).then(|| self.expected());
        let pass = &mut self.pass;
        match (message, &mut pass.csv) {
            (Some(Message::Bytes(bytes)), csv) => {
                if let Some(csv) = csv {
                    csv.push(bytes);
                }
            }
            (message, Some(csv)) => {
                csv.close();
                pass.deferred = Some(message);
            }
            (Some(Message::File(options)), None) => pass.begin_file(options.zip(expected)),
            (Some(Message::Batches(batches)), None) => {
                for batch in batches {
                    self.take_batch(job, batch).await?;
                }
            }
            (None, None) => {
                pass.has_ended = true;
                if !self.sample.0.batches.is_empty() {
                    self.make_reading(job).await?;
                }
                self.reader.iter_mut().for_each(Reader::close);
            }
        }
        Ok(())
    }

    fn expected(&self) -> Expected {
        let roles = Role::TARGETS.into_iter().chain([Role::Feature, Role::Unused]);
        let known = self.reference.iter().flat_map(|it| &it.columns).map(|column| &column.name);
        Expected {
            names: roles.flat_map(|role| self.options.named(role)).chain(known).cloned().collect(),
            keeps_empty_rows: self.options.purpose == ReadPurpose::Predict,
            is_strict: self.options.strict,
        }
    }

    /// Once the reading is bound to a file, its chunks are parsed and drafted in parallel.
    async fn take_chunks(&mut self, job: &Job) -> Result<()> {
        let Pass { csv: Some(csv), chunks, part, fault, .. } = &mut self.pass else {
            return Ok(());
        };
        part.dialect.delimiter = part.dialect.delimiter.or_else(|| Some(csv.layout()?.delimiter));
        let Some(reader) = self.reader.as_mut().filter(|reader| reader.is_within(*part)) else {
            let Some(chunk) = chunks.pop_front() else { return Ok(()) };
            let (batch, mends) = chunk.parse(None)?;
            csv.note(mends);
            return self.take_batch(job, batch).await;
        };
        let (reading, treatments) = (&reader.reading, reader.reading.treatments());
        let stage = |chunk: Chunk| {
            let (batch, mends) = chunk.parse(Some(&treatments))?;
            Ok((Staged::drafted(reading, batch)?, mends))
        };
        let staged = job.map(chunks.drain(..), |chunk| Ok(stage(chunk))).await?;
        *fault = (staged.into_iter())
            .try_for_each(|outcome| {
                outcome.map(|(staged, mends)| {
                    csv.note(mends);
                    reader.push_staged(*part, staged);
                })
            })
            .err();
        Ok(())
    }

    async fn take_batch(&mut self, job: &Job, batch: Batch) -> Result<()> {
        if batch.rows == 0 {
            return Ok(());
        }
        if *self.is_sparse.get_or_insert(batch.sparse.is_some()) != batch.sparse.is_some() {
            bail!(
                InvalidData,
                "{}: sparse and dense batches cannot be mixed in one source.",
                batch.origin.table()
            );
        }
        if let Some(reader) = &mut self.reader {
            reader.push(self.pass.part, batch);
            return Ok(());
        }
        self.sample.0.push(batch);
        self.sample.1.push(self.pass.part);
        if self.sample.0.is_complete() { self.make_reading(job).await } else { job.tick().await }
    }

    async fn make_reading(&mut self, job: &Job) -> Result<()> {
        let (mut sample, parts) = std::mem::take(&mut self.sample);
        let (mut options, header, first) =
            (self.options.clone(), sample.header()?, &sample.batches[0]);
        options.respell(&header, self.reference.as_ref())?;
        if let Some(name) = options.keep.iter().find(|name| header.find(name).is_none()) {
            return Err(header.lacks(
                &first.origin.table(),
                name,
                &format!("in {}", Setting::Keep),
            ));
        }
        if first.sparse.is_some() && (options.keeps_all || !options.keep.is_empty()) {
            bail!(InvalidOption, "{} cannot take columns of a sparse matrix.", Setting::Keep);
        }
        let reading = match &self.reference {
            Some(schema) => {
                let mut reading = Reading::by_schema(schema, options)?;
                reading.begin(schema, first, &header)?;
                reading.totals = Totals::find(&sample, &header, reading.options());
                reading
            }
            None => Reading::infer(job, options, &mut sample).await?,
        };
        let reader = self.reader.insert(Reader::new(reading, self.messages.can_replay()));
        parts.into_iter().zip(sample.batches).for_each(|(part, batch)| reader.push(part, batch));
        Ok(())
    }
}

impl Pass {
    fn begin_file(&mut self, csv: Option<(CsvOptions, Expected)>) {
        let dialect = |(options, _): &(CsvOptions, _)| Dialect {
            delimiter: None,
            decimal: options.decimal(),
            date_order: options.date_order(),
        };
        self.part =
            Part { index: self.files, dialect: csv.as_ref().map(dialect).unwrap_or_default() };
        self.files += 1;
        self.csv = csv.map(|(options, expected)| CsvReader::new(options, expected));
    }

    fn end_file(&mut self) {
        if let Some(csv) = self.csv.take() {
            self.layout = self.layout.take().or_else(|| csv.layout());
            self.notes.extend(csv.notes().into_iter().map(|note| (self.files, note)));
        }
    }
}
