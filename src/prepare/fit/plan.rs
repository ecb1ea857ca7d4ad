//! Which columns to derive. No label has a say in that, so every fold gets the same ones.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::text::Corpus;
use super::{Blocks, stride};
use crate::error::Result;
use crate::prepare::statistics::{Statistics, key_of};
use crate::prepare::words::WordScores;
use crate::prepare::{DatePart, Preparation, Step};
use crate::runtime::Job;
use crate::table::{ColumnType, Schema, TypedRows};

/// A column of up to this many categories gets a column of 0 and 1 for each.
const MOST_INDICATORS: usize = 8;
/// Pairs are made among this many of the columns with the most categories, and gaps among so many dates.
const MOST_PAIRED: usize = 4;
/// The rows that are looked at for how often keys repeat.
const MOST_LOOKED_AT: usize = 200_000;
/// Statistics need at least this share of rows to have a key that an earlier row had.
const LEAST_REPEATS: f64 = 0.02;
const DATE_PARTS: [DatePart; 4] =
    [DatePart::Hour, DatePart::Weekday, DatePart::DayOfMonth, DatePart::DayOfYear];

pub struct Plan {
    pub input: Arc<Schema>,
    /// Those that learn have their widths, but nothing learned.
    pub steps: Vec<Step>,
    corpora: Vec<(usize, Corpus)>,
    channels: usize,
    /// By input column: whether it must reach the trees only as it is, or through steps of its own.
    is_apart: Vec<bool>,
}

impl Plan {
    /// `is_monotone` columns are only copied. Without `may_mix`, no derived column has two sources.
    pub async fn new(
        job: &Job,
        input: Arc<Schema>,
        (rows, count): (&dyn Blocks, usize),
        channels: usize,
        (is_monotone, may_mix): (&[bool], bool),
    ) -> Result<Self> {
        let is_apart = is_monotone.iter().map(|&is_monotone| is_monotone || !may_mix).collect();
        let mut plan = Self { input, steps: Vec::new(), corpora: Vec::new(), channels, is_apart };
        let candidates = plan.candidates(is_monotone);
        let mut variety: Vec<Variety> = candidates.iter().map(|_| Variety::default()).collect();
        let every = stride(count, MOST_LOOKED_AT);
        for index in 0..rows.count() {
            let (first, block) = rows.block(index).await?;
            let (block, input) = (&*block, &*plan.input);
            job.for_each(candidates.iter().zip(&mut variety), |(step, variety)| {
                let looked_at = (0..block.features.rows).filter(|row| (first + row) % every == 0);
                looked_at.for_each(|row| variety.add(step, input, block, row));
                Ok(())
            })
            .await?;
        }
        for (step, _) in candidates.into_iter().zip(variety).filter(|(step, it)| it.is_of_use(step))
        {
            if let Step::Words { column, .. } = step {
                plan.corpora.push((column, Corpus::gather(job, (rows, count), column).await?));
            }
            plan.steps.push(step);
        }
        if plan.steps.is_empty() {
            plan.steps.push(Step::Length { column: 0 });
        }
        Ok(plan)
    }

    fn candidates(&self, is_monotone: &[bool]) -> Vec<Step> {
        let statistics = |columns: Vec<usize>| {
            let unseen = vec![0.0; 1 + self.channels];
            Step::Statistics { columns, statistics: Statistics { unseen, ..Statistics::default() } }
        };
        let (mut steps, mut dates, mut categories) = (Vec::new(), Vec::new(), Vec::new());
        for (column, described) in self.input.columns.iter().enumerate() {
            let levels = described.categories.len();
            match described.kind {
                ColumnType::Category => {
                    let indicators = match levels {
                        2 => 1,
                        ..=MOST_INDICATORS => levels,
                        _ => 0,
                    };
                    steps.extend((0..indicators as u32).map(|code| Step::Is { column, code }));
                    if levels > 2 {
                        steps.push(statistics(vec![column]));
                        categories.push((levels, column));
                    }
                }
                ColumnType::Text => {
                    steps.extend([Step::Length { column }, statistics(vec![column])]);
                    categories.push((usize::MAX, column));
                    let scores = WordScores {
                        intercepts: vec![0.0; self.channels],
                        ..WordScores::default()
                    };
                    steps.extend((self.channels > 0).then_some(Step::Words { column, scores }));
                }
                ColumnType::Date if !is_monotone[column] => {
                    steps.push(Step::Copy { column });
                    steps.extend(DATE_PARTS.map(|part| Step::DatePart { column, part }));
                    dates.push(column);
                }
                _ => steps.push(Step::Copy { column }),
            }
        }
        categories.sort_by_key(|&(levels, column)| (std::cmp::Reverse(levels), column));
        let categories: Vec<usize> = categories.into_iter().map(|(_, column)| column).collect();
        steps.extend(self.pairs(&dates).into_iter().map(|columns| Step::Gap { columns }));
        steps.extend(self.pairs(&categories).into_iter().map(|pair| statistics(pair.into())));
        steps
    }

    fn pairs(&self, columns: &[usize]) -> Vec<[usize; 2]> {
        let columns: Vec<usize> =
            columns.iter().copied().filter(|&it| !self.is_apart[it]).take(MOST_PAIRED).collect();
        let with_earlier = |at: usize| {
            columns[..at].iter().map(|&earlier| [columns[at], earlier]).collect::<Vec<_>>()
        };
        (0..columns.len()).flat_map(with_earlier).collect()
    }

    /// It has the right columns, but for any linear scores, and has learned nothing.
    pub fn blank(&self) -> Preparation {
        Preparation {
            input: self.input.clone(),
            steps: self.steps.clone(),
            ..Preparation::default()
        }
    }

    pub(super) fn corpus(&self, column: usize) -> &Corpus {
        &self.corpora.iter().find(|corpus| corpus.0 == column).expect("each text has a corpus").1
    }

    /// The prepared columns that the linear score may take.
    pub(super) fn linear_columns(&self) -> Vec<usize> {
        let is_free = |step: &Step| !step.sources().iter().any(|&column| self.is_apart[column]);
        let columns =
            self.steps.iter().flat_map(|step| std::iter::repeat_n(is_free(step), step.width()));
        columns
            .enumerate()
            .filter(|&(_, is_free)| is_free && self.channels > 0)
            .map(|(at, _)| at)
            .collect()
    }
}

/// The different values that a step gives, or the different keys that it looks up.
#[derive(Default)]
struct Variety {
    rows: usize,
    values: FxHashSet<u32>,
}

impl Variety {
    fn add(&mut self, step: &Step, input: &Schema, block: &TypedRows, row: usize) {
        self.rows += 1;
        match step {
            Step::Statistics { columns, .. } => {
                self.values.extend(key_of(&block.features, row, columns))
            }
            Step::DatePart { .. } | Step::Gap { .. } if self.values.len() < 2 => {
                let mut value = [0.0];
                step.apply(input, block, row, &mut value);
                self.values.extend(value.iter().filter(|it| !it.is_nan()).map(|it| it.to_bits()));
            }
            _ => {}
        }
    }

    fn is_of_use(&self, step: &Step) -> bool {
        match step {
            Step::Statistics { .. } => {
                (self.rows - self.values.len()) as f64 >= LEAST_REPEATS * self.rows as f64
            }
            Step::DatePart { .. } | Step::Gap { .. } => self.values.len() > 1,
            _ => true,
        }
    }
}
