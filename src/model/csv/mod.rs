//! A source written out as CSV, a few rows at a time, with a model's columns beside its own.

mod answers;
mod format;

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Check, Model};
use crate::error::Result;
use crate::prepare::{HeldRows, PreparedSource};
use crate::runtime::Job;
use crate::table::csv::CsvWriter;
use crate::table::limits::sample_rows;
use crate::table::{Batch, Cell, Finding, Messages, Origin, quote};
use answers::Answers;
use format::{Format, names_of};

/// About a MiB of text, and a few milliseconds of writing it.
const CELLS_PER_TASK: usize = 1 << 16;
const TASKS_PER_THREAD: usize = 4;

/// What is not given follows the source.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WriteOptions {
    /// `None` adds the columns that the trees see.
    predictions: Option<PredictionOptions>,
    /// `None` keeps all.
    keep: Option<Vec<String>>,
    delimiter: Option<char>,
    decimal: Option<char>,
    byte_order_mark: Option<bool>,
    guard_formulas: bool,
}

#[derive(Deserialize)]
struct PredictionOptions {
    coverage: f64,
    reasons: usize,
}

/// `WrittenCsv` in js/api/write-csv.ts.
#[derive(Default, Serialize)]
pub struct Summary {
    rows: u64,
    added: Vec<String>,
    guarded: u64,
    findings: Vec<Finding>,
}

pub struct CsvStream<M> {
    source: PreparedSource<M>,
    model: Model,
    options: WriteOptions,
    answers: Option<Answers>,
    /// `None` until the header is written.
    format: Option<Format>,
    /// Read, and not yet written in full.
    blocks: VecDeque<Block>,
    has_ended: bool,
    /// Where the next row of a file starts, unless lines that are no rows come first.
    next_line: Option<u64>,
    check: Check,
    /// Those that came after the header was written.
    late_columns: BTreeSet<String>,
    summary: Summary,
}

/// Some consecutive rows.
struct Block {
    rows: HeldRows,
    cells: Option<Batch>,
    /// By feature, its column among the cells.
    places: Vec<Option<usize>>,
    /// By row, how many lines that are no rows come before it. Empty if none are to be written.
    gaps: Vec<u64>,
    /// How many rows are written.
    done: usize,
}

impl Block {
    fn cell(&self, row: usize, column: Option<usize>) -> Cell<'_> {
        self.cells.as_ref().zip(column).map_or(Cell::Absent, |(it, at)| it.grid.written(row, at))
    }

    fn feature_cell(&self, row: usize, feature: usize) -> Cell<'_> {
        self.cell(row, self.places[feature])
    }

    fn len(&self) -> usize {
        self.rows.prepared.features.rows
    }
}

impl<M: Messages> CsvStream<M> {
    /// `source` reads by `model`, and hands back the cells that are kept or that reasons quote.
    pub fn new(source: PreparedSource<M>, model: Model, options: WriteOptions) -> Result<Self> {
        let answers = options.predictions.as_ref();
        let answers =
            answers.map(|it| Answers::new(&model, it.coverage, it.reasons)).transpose()?;
        let (format, blocks, has_ended, next_line, check, late_columns, summary) =
            Default::default();
        Ok(Self {
            source,
            model,
            options,
            answers,
            format,
            blocks,
            has_ended,
            next_line,
            check,
            late_columns,
            summary,
        })
    }

    /// The header, then some whole rows at each call, then `None`.
    pub async fn next(&mut self, job: &Job) -> Result<Option<String>> {
        let parts = if self.format.is_none() {
            vec![self.write_header(job).await?]
        } else if !self.blocks.is_empty() || self.read(job).await? {
            self.write_rows(job).await?
        } else {
            return Ok(None);
        };
        self.summary.guarded += parts.iter().map(|part| part.guarded as u64).sum::<u64>();
        Ok(Some(parts.into_iter().map(|part| part.text).collect()))
    }

    pub fn finish(self) -> Summary {
        let reader = &self.source.reader;
        let of_layout = reader.findings().into_iter().filter(|finding| finding.column.is_none());
        let late = self.late_columns.iter().map(|name| Finding {
            message: format!(
                "Column {} is not in the first rows, so it was not written.",
                quote(name)
            ),
            ..Finding::default()
        });
        let of_features = reader.reading().map(|it| self.check.findings(self.model.input(), it));
        Summary {
            findings: of_layout.chain(late).chain(of_features.into_iter().flatten()).collect(),
            added: self.format.map(|format| format.added).unwrap_or_default(),
            ..self.summary
        }
    }

    /// Returns whether there were more rows.
    async fn read(&mut self, job: &Job) -> Result<bool> {
        let next = if self.has_ended { None } else { self.source.next_with_cells(job).await? };
        let Some(((rows, cells), reading)) = next.zip(self.source.reader.reading()) else {
            self.has_ended = true;
            return Ok(false);
        };
        let places = reading.features().iter().map(|field| field.column()).collect();
        self.check.add(self.model.input(), &rows);
        let is_copy = self.options.keep.is_none() && self.answers.is_some();
        let gaps = cells.as_ref().filter(|_| is_copy).map(|it| self.gaps(it)).unwrap_or_default();
        self.blocks.push_back(Block { rows, cells, places, gaps, done: 0 });
        Ok(true)
    }

    /// Blank lines stay, so that the copy lines up with the file.
    fn gaps(&mut self, batch: &Batch) -> Vec<u64> {
        let Origin::Lines(lines) = &batch.origin else { return Vec::new() };
        let gap = |(row, &line): (usize, &u64)| {
            let breaks = (0..batch.grid.columns).map(|column| match batch.grid.cell(row, column) {
                Cell::Text(text) => text.bytes().filter(|&byte| byte == b'\n').count() as u64,
                _ => 0,
            });
            let expected = self.next_line.replace(line + 1 + breaks.sum::<u64>());
            expected.map_or(0, |expected| line.saturating_sub(expected))
        };
        lines.iter().enumerate().map(gap).collect()
    }

    /// It waits for as many rows as the reading did, since row objects show their keys one by one.
    async fn write_header(&mut self, job: &Job) -> Result<CsvWriter> {
        let mut rows = 0;
        while self.read(job).await?
            && let Some(block) = self.blocks.back()
        {
            rows += block.len();
            let columns = block.cells.as_ref().map_or(0, |cells| cells.grid.columns);
            if rows >= sample_rows(columns.max(block.rows.prepared.features.columns)) {
                break;
            }
        }
        let added = match &self.answers {
            Some(answers) => answers.names(&self.model),
            None => self.model.prepared_names(),
        };
        let layout = self.source.reader.layout();
        let format = Format::new(&self.options, layout, self.blocks.iter(), added);
        Ok(self.format.insert(format).header())
    }

    async fn write_rows(&mut self, job: &Job) -> Result<Vec<CsvWriter>> {
        let (Some(format), Some(block)) = (&self.format, self.blocks.front_mut()) else {
            return Ok(Vec::new());
        };
        let find = |name: &String| block.cells.as_ref()?.header.find(name);
        let columns: Vec<_> = format.kept.iter().map(find).collect();
        if let Some(cells) = block.cells.as_ref().filter(|_| self.options.keep.is_none())
            && cells.header.columns > columns.iter().flatten().count()
        {
            self.late_columns.extend(names_of(cells).filter(|name| !format.kept.contains(name)));
        }
        let task_rows = CELLS_PER_TASK.div_ceil(columns.len() + format.added.len());
        let task_rows = (self.answers.iter().map(Answers::rows_per_task))
            .fold(task_rows.min(block.len().div_ceil(job.threads())), usize::min);
        let end = block.len().min(block.done + task_rows * TASKS_PER_THREAD * job.threads());
        let tasks = (block.done..end).step_by(task_rows).map(|row| row..end.min(row + task_rows));
        let rows =
            RowWriter { model: &self.model, answers: self.answers.as_ref(), format, columns };
        let parts = job.map(tasks, |range| rows.write(block, range)).await?;
        self.summary.rows += (end - std::mem::replace(&mut block.done, end)) as u64;
        job.report(|progress| progress.rows_done = self.summary.rows);
        if end == block.len() {
            self.blocks.pop_front();
        }
        Ok(parts)
    }
}

/// What the threads share while they write a block.
struct RowWriter<'a> {
    model: &'a Model,
    answers: Option<&'a Answers>,
    format: &'a Format,
    /// The place of each kept column among the block's cells.
    columns: Vec<Option<usize>>,
}

impl RowWriter<'_> {
    fn write(&self, block: &Block, rows: Range<usize>) -> Result<CsvWriter> {
        let scores = self.answers.map(|answers| answers.score(block, rows.clone())).transpose()?;
        let mut out = CsvWriter::new(self.format.style);
        for row in rows {
            (0..block.gaps.get(row).copied().unwrap_or(0)).for_each(|_| out.end_row());
            self.columns.iter().for_each(|&column| out.cell(block.cell(row, column)));
            match self.answers.zip(scores.as_ref()) {
                Some((answers, scores)) => {
                    answers.write(self.model, (block, row), scores, &mut out)
                }
                None => (0..self.format.added.len()).for_each(|column| {
                    out.single(self.model.prepared_value(&block.rows.prepared, row, column));
                }),
            }
            out.end_row();
        }
        Ok(out)
    }
}
