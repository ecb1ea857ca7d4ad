//! Sketching every column of a table, on threads.

use super::cuts::{BYTE_CODES, ColumnCuts};
use super::sketch::Sketch;
use crate::error::Result;
use crate::runtime::Job;
use crate::table::{ColumnType, Matrix, Profile, Schema, Values};

/// Columns take turns on this many rows, which the next one still finds in cache.
const CACHED_ROWS: usize = 256;

/// What one pass over the rows learns about a column.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnBins {
    pub cuts: ColumnCuts,
    /// The number of rows that have a value.
    pub present: usize,
}

pub struct TableSketch {
    max_bin: usize,
    columns: Vec<ColumnSketch>,
    weighted_rows: usize,
}

struct ColumnSketch {
    sketch: Sketch,
    weighted: usize,
    weightless: usize,
    /// Of the weightless values, which the sketch does not see.
    largest: f32,
}

impl TableSketch {
    pub fn new(max_bin: usize) -> Self {
        Self { max_bin, columns: Vec::new(), weighted_rows: 0 }
    }

    /// `weights` is empty or has one for each row. A row of weight 0 does not shape the cuts.
    pub async fn add(&mut self, job: &Job, matrix: &Matrix, weights: &[f32]) -> Result<()> {
        self.columns.resize_with(matrix.columns, || ColumnSketch {
            sketch: Sketch::new(self.max_bin, matrix.columns),
            weighted: 0,
            weightless: 0,
            largest: 0.0,
        });
        self.weighted_rows += matrix.rows - weights.iter().filter(|&&weight| weight <= 0.0).count();
        // Every task reads all entries of sparse rows, so those get as few tasks as can be.
        let tasks = job.threads() * if matches!(matrix.values, Values::Dense(_)) { 8 } else { 1 };
        let per_task = matrix.columns.div_ceil(tasks).max(1);
        job.for_each(self.columns.chunks_mut(per_task).enumerate(), |(task, columns)| {
            add_columns(columns, task * per_task, matrix, weights);
            Ok(())
        })
        .await
    }

    /// Of the rows that have weight.
    pub fn profiles(&self) -> impl Iterator<Item = Profile> {
        self.columns.iter().map(|column| {
            let finite =
                |value: f32| if value.is_nan() { 0.0 } else { value.clamp(f32::MIN, f32::MAX) };
            let (least, most) = column.sketch.range();
            let missing =
                (self.weighted_rows - column.weighted) as f32 / self.weighted_rows.max(1) as f32;
            Profile { missing, least: finite(least), most: finite(most) }
        })
    }

    /// `useful_bins` is empty, or has a further limit for each column.
    pub async fn finish(
        self,
        job: &Job,
        schema: &Schema,
        useful_bins: &[usize],
    ) -> Result<Vec<ColumnBins>> {
        let columns = self.columns.into_iter().zip(&schema.columns).enumerate();
        job.map(columns, |(at, (column, described))| {
            let cuts = if described.kind == ColumnType::Category {
                ColumnCuts::Categories(column.largest.max(column.sketch.range().1) as usize + 1)
            } else {
                // Giving up one bin lets "missing" fit in the byte as well.
                let needs_a_code =
                    column.weighted < self.weighted_rows && self.max_bin == BYTE_CODES;
                ColumnCuts::from_summary(
                    &column.sketch.finish(),
                    (self.max_bin - usize::from(needs_a_code))
                        .min(*useful_bins.get(at).unwrap_or(&usize::MAX)),
                )
            };
            Ok(ColumnBins { cuts, present: column.weighted + column.weightless })
        })
        .await
    }
}

#[inline(never)]
fn add_columns(sketches: &mut [ColumnSketch], first: usize, matrix: &Matrix, weights: &[f32]) {
    match &matrix.values {
        Values::Dense(values) if weights.is_empty() => {
            for rows in values.chunks(CACHED_ROWS * matrix.columns) {
                for (column, own) in (first..).zip(&mut *sketches) {
                    own.weighted += own.sketch.push_column(&rows[column..], matrix.columns);
                }
            }
        }
        Values::Dense(values) => {
            for (column, sketch) in (first..).zip(sketches) {
                for (row, &value) in values.iter().skip(column).step_by(matrix.columns).enumerate()
                {
                    sketch.push(value, weights.get(row).copied());
                }
            }
        }
        Values::Sparse { starts, columns, values } => {
            for (row, span) in starts.windows(2).enumerate() {
                for entry in span[0] as usize..span[1] as usize {
                    let place = (columns[entry] as usize).wrapping_sub(first);
                    if let Some(sketch) = sketches.get_mut(place) {
                        sketch.push(values[entry], weights.get(row).copied());
                    }
                }
            }
        }
    }
}

impl ColumnSketch {
    #[inline]
    fn push(&mut self, value: f32, weight: Option<f32>) {
        if value.is_nan() {
            return;
        }
        if weight.is_some_and(|weight| weight <= 0.0) {
            (self.weightless, self.largest) = (self.weightless + 1, self.largest.max(value));
        } else {
            self.weighted += 1;
            self.sketch.push(value, weight);
        }
    }
}
