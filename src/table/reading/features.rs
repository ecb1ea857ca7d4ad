//! From a batch's cells to the rows of a [`Matrix`].

use super::{Field, Reading};
use crate::error::{Error, Result};
use crate::table::column::{ColumnReader, normal};
use crate::table::{Batch, Cell, ColumnType, Grid, Matrix, Numbers, SparseIndex, Texts, Values};
use crate::{error, memory};

type Precise = Vec<(usize, Vec<f64>)>;

/// What can be encoded without changing the reading, and so on any thread.
#[derive(Default)]
pub struct Draft {
    values: Vec<f32>,
    /// By ascending feature.
    precise: Precise,
    /// The cells that must wait their turn, as a feature and a row.
    snags: Vec<(u32, u32)>,
}

impl Draft {
    /// The tight path of [`Self::add_column`]. Returns whether every cell was a number.
    #[inline(never)]
    fn add_numbers(
        &mut self,
        (feature, width): (usize, usize),
        missing: Option<f32>,
        (grid, column): (&Grid, usize),
    ) -> bool {
        for row in 0..grid.rows {
            let Some(number) = grid.number(row, column) else { return false };
            self.values[row * width + feature] = normal(number as f32, missing);
        }
        true
    }

    #[inline(never)]
    fn add_column(
        &mut self,
        (feature, width): (usize, usize),
        reader: &ColumnReader,
        (grid, column): (&Grid, usize),
        precise: &mut [f64],
    ) -> Result<()> {
        let takes_numbers = reader.takes_numbers();
        let mut read = grid.reader(column, |cell| reader.read(cell).ok());
        for (row, singles) in self.values.chunks_exact_mut(width).enumerate() {
            let number = grid.number(row, column).filter(|_| takes_numbers);
            let Some(value) = number.or_else(|| read(row)) else {
                memory::push(&mut self.snags, (feature as u32, row as u32))?;
                continue;
            };
            singles[feature] = reader.single(value, number.and(reader.missing));
            if let Some(precise) = precise.get_mut(row).filter(|_| !singles[feature].is_nan()) {
                *precise = value;
            }
        }
        Ok(())
    }
}

impl Reading {
    /// The first half of encoding a bound batch. It may take the batch's numbers.
    #[inline(never)]
    pub fn draft(&self, batch: &mut Batch) -> Result<Draft> {
        if batch.sparse.is_some() {
            return Ok(Draft::default());
        }
        if let Some(mut values) = self.take_ready_rows(batch) {
            values.iter_mut().for_each(|value| *value = normal(*value, self.missing));
            return Ok(Draft { values, ..Draft::default() });
        }
        let width = self.feature_count;
        let values = memory::filled(f32::NAN, memory::cells(batch.rows, width)?)?;
        let mut draft = Draft { values, ..Draft::default() };
        for (feature, field) in self.features().iter().enumerate() {
            let Some(column) = field.column() else { continue };
            let (reader, cells) = (&field.reader, (&batch.grid, column));
            let is_plain = reader.takes_numbers() && reader.foreign.is_none() && !field.is_precise;
            if is_plain && draft.add_numbers((feature, width), reader.missing, cells) {
                continue;
            }
            let mut precise =
                memory::filled(f64::NAN, if field.is_precise { batch.rows } else { 0 })?;
            draft.add_column((feature, width), reader, cells, &mut precise)?;
            if field.is_precise {
                draft.precise.push((feature, precise));
            }
        }
        Ok(draft)
    }

    /// The second half, which must see the batches in order, since codes follow first appearance.
    #[inline(never)]
    pub(super) fn finish(&mut self, batch: &Batch, draft: Draft) -> Result<(Matrix, Precise)> {
        if let Some(index) = &batch.sparse {
            return self.encode_sparse(batch, index);
        }
        let Draft { mut values, mut precise, snags } = draft;
        let width = self.feature_count;
        // The earliest row's fault is reported, wherever the batches are cut.
        let (mut end, mut fault) = (batch.rows, None);
        for (feature, row) in snags.into_iter().map(|(a, b)| (a as usize, b as usize)) {
            let field = &mut self.fields[feature];
            let Some(column) = field.column().filter(|_| row < end) else { continue };
            match field.learn(batch.grid.cell(row, column), &batch.origin, row, self.options.strict)
            {
                Ok(value) => {
                    values[row * width + feature] = field.reader.single(value, None);
                    set_precise(&mut precise, feature, row, value);
                }
                Err(error) => (end, fault) = (row, Some(error)),
            }
        }
        fault.map_or_else(|| Ok((Matrix::dense(batch.rows, width, values), precise)), Err)
    }

    pub(super) fn texts_of(&self, batch: &Batch) -> Vec<(usize, Texts)> {
        let features = self.features().iter().enumerate();
        let texts = |(feature, field): (usize, &Field)| {
            let (mut texts, cells) = (Texts::default(), field.cells(batch));
            for row in 0..batch.rows {
                let cell = cells.map(|(grid, column)| grid.cell(row, column));
                let cell = cell.filter(|&cell| !cell.is_empty() && !field.reader.is_marked(cell));
                texts.push(cell.map(Cell::spelling).unwrap_or_default().trim());
            }
            (feature, texts)
        };
        features.filter(|(_, it)| it.reader.kind == Some(ColumnType::Text)).map(texts).collect()
    }

    /// The batch's own buffer, if it is laid out as the matrix will be.
    fn take_ready_rows(&self, batch: &mut Batch) -> Option<Vec<f32>> {
        let grid = &mut batch.grid;
        let Numbers::Single(values) = &mut grid.values else { return None };
        let is_ready = |(feature, field): (usize, &Field)| {
            let reader = &field.reader;
            reader.takes_numbers() && reader.keeps_singles() && field.column() == Some(feature)
        };
        let is_whole = grid.columns == self.feature_count && !self.hands_back_cells();
        (is_whole && self.features().iter().enumerate().all(is_ready))
            .then(|| std::mem::take(values))
    }

    #[inline(never)]
    fn encode_sparse(&mut self, batch: &Batch, index: &SparseIndex) -> Result<(Matrix, Precise)> {
        if self.binding.features_by_column.is_empty() {
            let mut features = memory::filled(None, batch.header.columns)?;
            for (field, feature) in self.features().iter().zip(0..) {
                if let Some(column) = field.column() {
                    features[column] = Some(feature);
                }
            }
            self.binding.features_by_column = features;
        }
        let mut precise = Vec::new();
        for (feature, _) in self.features().iter().enumerate().filter(|(_, it)| it.is_precise) {
            precise.push((feature, memory::filled(f64::NAN, batch.rows)?));
        }
        let mut starts = memory::with_capacity(batch.rows + 1)?;
        let mut columns = memory::with_capacity(index.columns.len())?;
        let mut values = memory::with_capacity(index.columns.len())?;
        // Each entry of a row, with its feature in the upper half.
        let mut order: Vec<u64> = Vec::new();
        starts.push(0);
        for (row, bounds) in index.starts.windows(2).enumerate() {
            order.clear();
            for entry in bounds[0]..bounds[1] {
                let feature =
                    self.binding.features_by_column.get(index.columns[entry as usize] as usize);
                let feature = feature.ok_or_else(|| bad_index(batch, row))?;
                order.extend(feature.map(|feature| u64::from(feature) << 32 | u64::from(entry)));
            }
            order.sort_unstable();
            for (position, key) in order.iter().enumerate() {
                let (feature, entry) = ((key >> 32) as usize, *key as u32 as usize);
                let field = &mut self.fields[feature];
                if position > 0 && order[position - 1] >> 32 == key >> 32 {
                    let fault = error!(InvalidData, "the row has two entries. Sum or drop one.");
                    return Err(batch.origin.locate(row, &field.name, fault));
                }
                let (value, missing) = match batch.grid.number(entry, 0) {
                    Some(number) if field.reader.takes_numbers() => (number, self.missing),
                    _ => (
                        field.learn(
                            batch.grid.cell(entry, 0),
                            &batch.origin,
                            row,
                            self.options.strict,
                        )?,
                        None,
                    ),
                };
                let single = field.reader.single(value, missing);
                if !single.is_nan() {
                    columns.push(feature as u32);
                    values.push(single);
                    set_precise(&mut precise, feature, row, value);
                }
            }
            starts.push(values.len() as u32);
        }
        let values = Values::Sparse { starts, columns, values };
        Ok((Matrix { rows: batch.rows, columns: self.feature_count, values }, precise))
    }
}

fn set_precise(precise: &mut Precise, feature: usize, row: usize, value: f64) {
    if let Ok(at) = precise.binary_search_by_key(&feature, |column| column.0) {
        precise[at].1[row] = value;
    }
}

fn bad_index(batch: &Batch, row: usize) -> Error {
    let (place, last) = (batch.origin.place(row), batch.header.columns - 1);
    error!(InvalidData, "{place} has an index that is not a whole number from 0 to {last}.")
}
