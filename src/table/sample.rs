//! The first rows of a source, from which its columns and their types are decided. The sample is a
//! count of rows, so no decision depends on where the caller's batches end.

use std::sync::Arc;

use crate::error::Result;
use crate::table::limits::sample_rows;
use crate::table::{Batch, Cell, Form, Grid, Header};

#[derive(Default)]
pub struct Sample {
    pub batches: Vec<Batch>,
    rows_held: usize,
    /// Of a stream of row objects: the keys that first appear within the sample.
    keys: Vec<String>,
    /// By row, those that have no say. Empty if all have.
    pub hidden: Vec<bool>,
}

impl Sample {
    pub fn push(&mut self, batch: Batch) {
        if self.batches.first().unwrap_or(&batch).header.form == Form::Records {
            self.add_keys(&batch);
        }
        self.rows_held += batch.rows;
        self.batches.push(batch);
    }

    pub fn is_complete(&self) -> bool {
        !self.batches.is_empty() && self.rows_held >= self.rows()
    }

    /// How many rows count, if the source has them.
    pub fn rows(&self) -> usize {
        let columns = match self.batches.first().map(|batch| &batch.header) {
            Some(header) if header.form != Form::Records => header.columns,
            _ => self.keys.len(),
        };
        sample_rows(columns)
    }

    /// The source's columns. There must be a batch.
    pub fn header(&self) -> Result<Arc<Header>> {
        let first = &self.batches[0].header;
        if first.form != Form::Records {
            return Ok(first.clone());
        }
        Header::new(Form::Records, self.keys.len(), Some(self.keys.clone())).map(Arc::new)
    }

    /// Takes their say from the rows that `find` gives for each batch.
    pub fn hide(&mut self, find: impl Fn(&Batch) -> Vec<usize>) {
        let mut start = 0;
        for batch in &self.batches {
            for row in find(batch) {
                self.hidden.resize(self.rows_held, false);
                self.hidden[start + row] = true;
            }
            start += batch.rows;
        }
    }

    /// The sampled cells of the column that `pick` finds in each batch.
    pub fn cells<'a>(
        &'a self,
        pick: impl Fn(&'a Batch) -> Option<(&'a Grid, usize)> + Clone,
    ) -> impl Iterator<Item = Cell<'a>> + Clone {
        let cells = self.all_cells(pick).enumerate();
        cells.filter(|(row, _)| self.hidden.get(*row) != Some(&true)).map(|(_, cell)| cell)
    }

    fn all_cells<'a>(
        &'a self,
        pick: impl Fn(&'a Batch) -> Option<(&'a Grid, usize)> + Clone,
    ) -> impl Iterator<Item = Cell<'a>> + Clone {
        let of_batch = move |batch: &'a Batch| {
            let source = pick(batch);
            let cell = move |row| source.map_or(Cell::Absent, |(grid, at)| grid.cell(row, at));
            (0..batch.rows).map(cell)
        };
        self.batches.iter().flat_map(of_batch).take(self.rows())
    }

    pub fn column<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Cell<'a>> + Clone {
        self.cells(move |batch| locate(batch, name))
    }

    /// With its hidden rows.
    pub fn whole_column<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Cell<'a>> {
        self.all_cells(move |batch| locate(batch, name))
    }

    /// Batches of row objects list their keys in order of first appearance, old ones included.
    fn add_keys(&mut self, batch: &Batch) {
        if batch.header.form != Form::Records {
            return;
        }
        for column in self.keys.len()..batch.header.columns {
            let first = batch.grid.column(column).position(|cell| cell != Cell::Absent);
            if self.rows_held + first.unwrap_or(0) >= self.rows() {
                break;
            }
            self.keys.push(batch.header.name(column).into_owned());
        }
    }
}

fn locate<'a>(batch: &'a Batch, name: &str) -> Option<(&'a Grid, usize)> {
    batch.header.find(name).filter(|_| batch.sparse.is_none()).map(|at| (&batch.grid, at))
}
