//! Seeded tables, sources over them, and a short way to train.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use pollster::block_on;
use wasmboost::boost::{self, Trained, Training};
use wasmboost::error::Result;
use wasmboost::fit::{self, Request, Session, Unattended};
use wasmboost::model::{Model, Output, Scorer};
use wasmboost::pages::store::MemoryStore;
use wasmboost::pages::{Dataset, DatasetOptions};
use wasmboost::params::Given;
use wasmboost::runtime::Job;
use wasmboost::runtime::random::Key;
use wasmboost::table::{Column, ColumnType, Matrix, RowSource, Rows, Schema, Targets, Values};

pub type Pairs<'a> = [(&'a str, &'a str)];

#[derive(Clone)]
pub struct Table {
    pub schema: Schema,
    pub matrix: Matrix,
    pub labels: Vec<f32>,
    pub weights: Vec<f32>,
}

/// Columns of every kind that pages and scans tell apart, over and over, and a label from them.
pub fn table(rows: usize, columns: usize, seed: u64) -> Table {
    let categories = |column: usize| [0, 0, 3, 0, 20, 0, 300, 0, 9][column % 9];
    let value = |row: usize, column: usize| {
        let key = Key::new(seed).at(row).at(column);
        let present = [1.0, 0.8, 1.0, 1.0, 0.9, 0.1, 0.95, 1.0, 0.15][column % 9];
        match (column % 9, key.at(1).unit()) {
            _ if key.at(0).unit() >= present => f32::NAN,
            (3, unit) => (unit * 6.0).floor() as f32,
            (7, unit) if unit < 0.1 => [f32::INFINITY, f32::NEG_INFINITY][row % 2],
            (_, unit) if categories(column) > 0 => {
                (unit * categories(column) as f64).floor() as f32
            }
            (_, unit) => (unit * 4.0 - 2.0) as f32,
        }
    };
    let effect = |row: usize, column: usize| match value(row, column) {
        value if value.is_nan() => 0.7,
        value => libm::sinf(value.clamp(-400.0, 400.0) * 1.3 + column as f32),
    };
    let label = |row: usize| {
        (0..columns.min(18)).map(|column| effect(row, column)).sum::<f32>()
            + Key::new(!seed).at(row).unit() as f32
    };
    let column = |at: usize| Column {
        name: format!("x{at}"),
        kind: if categories(at) > 0 { ColumnType::Category } else { ColumnType::Number },
        categories: (0..categories(at)).map(|code| format!("c{code}")).collect(),
        ..Column::default()
    };
    Table {
        schema: Schema {
            columns: (0..columns).map(column).collect(),
            named: true,
            ..Schema::default()
        },
        matrix: Matrix::dense(
            rows,
            columns,
            (0..rows * columns).map(|at| value(at / columns, at % columns)).collect(),
        ),
        labels: (0..rows).map(label).collect(),
        weights: Vec::new(),
    }
}

#[derive(Clone, Copy)]
pub struct Route {
    pub threads: usize,
    pub piece_rows: usize,
    pub replayable: bool,
    pub sparse: bool,
    pub options: DatasetOptions,
}

impl Default for Route {
    fn default() -> Self {
        Self {
            threads: 2,
            piece_rows: 5000,
            replayable: true,
            sparse: false,
            options: DatasetOptions::default(),
        }
    }
}

impl Route {
    pub fn with_limit(self, memory_limit: usize) -> Self {
        Self { options: DatasetOptions { memory_limit, ..self.options }, ..self }
    }

    pub fn keeping_raw(self) -> Self {
        Self { options: DatasetOptions { keep_raw: true, ..self.options }, ..self }
    }
}

pub struct Source {
    table: Table,
    route: Route,
    next_row: usize,
    /// What a replay yields, if not the same rows.
    pub changed: Option<Table>,
    pub rows_pulled: Rc<Cell<usize>>,
}

impl Table {
    pub fn classes(mut self, count: usize) -> Self {
        self.labels
            .iter_mut()
            .for_each(|label| *label = (*label * 0.5).floor().rem_euclid(count as f32));
        self
    }

    /// With category codes read as numbers, and infinities as large ones.
    pub fn numeric(mut self) -> Self {
        for column in &mut self.schema.columns {
            (column.kind, column.categories) = (ColumnType::Number, Vec::new());
        }
        if let Values::Dense(values) = &mut self.matrix.values {
            values.iter_mut().for_each(|value| *value = value.clamp(-400.0, 400.0));
        }
        self
    }

    pub fn source(&self, route: Route) -> Source {
        Source {
            table: self.clone(),
            route,
            next_row: 0,
            changed: None,
            rows_pulled: Rc::default(),
        }
    }

    pub fn dataset(&self, route: Route) -> Arc<Dataset> {
        self.source(route).into_dataset().unwrap()
    }

    /// The margins of the raw rows, with no data set or cache in between.
    pub fn margins(&self, model: &Model, rounds: Option<usize>) -> Vec<f32> {
        let scorer = Scorer::new(model, Output::Margin, rounds).unwrap();
        let mut margins = vec![0.0; self.matrix.rows * scorer.width()];
        scorer.score(&self.matrix, 0..self.matrix.rows, None, &mut margins).unwrap();
        margins
    }
}

impl Source {
    pub fn into_dataset(self) -> Result<Arc<Dataset>> {
        let Route { threads, options, .. } = self.route;
        block_on(Dataset::build(
            &Job::native(threads),
            Box::new(self),
            Rc::new(MemoryStore::default()),
            options,
        ))
        .map(Arc::new)
    }
}

#[async_trait(?Send)]
impl RowSource for Source {
    async fn next(&mut self, _job: &Job) -> Result<Option<Rows>> {
        let Table { matrix, labels, weights, .. } = &self.table;
        let rows = self.next_row..matrix.rows.min(self.next_row + self.route.piece_rows);
        self.next_row = rows.end;
        self.rows_pulled.update(|pulled| pulled + rows.len());
        let cells = rows
            .clone()
            .flat_map(|row| (0..matrix.columns).map(move |column| matrix.get(row, column)));
        let mut features = Matrix::dense(rows.len(), matrix.columns, cells.collect());
        if self.route.sparse {
            features.values = compressed(&features);
        }
        let targets = Targets {
            rows: rows.len(),
            labels: labels[rows.clone()].to_vec(),
            weights: weights.get(rows.clone()).unwrap_or_default().to_vec(),
            ..Targets::default()
        };
        Ok((!rows.is_empty()).then_some(Rows { features, targets }))
    }

    fn can_replay(&self) -> bool {
        self.route.replayable
    }

    async fn replay(&mut self) -> Result<()> {
        assert!(self.route.replayable);
        self.next_row = 0;
        if let Some(changed) = self.changed.take() {
            self.table = changed;
        }
        Ok(())
    }

    fn schema(&self) -> Schema {
        self.table.schema.clone()
    }

    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}

fn compressed(matrix: &Matrix) -> Values {
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..matrix.rows {
        for column in (0..matrix.columns).filter(|&column| !matrix.get(row, column).is_nan()) {
            columns.push(column as u32);
            values.push(matrix.get(row, column));
        }
        starts.push(values.len() as u32);
    }
    Values::Sparse { starts, columns, values }
}

pub fn training(data: &Arc<Dataset>, params: &Pairs, rounds: usize) -> Training {
    Training {
        rounds: Some(rounds),
        ..Training::new(Arc::clone(data), Given::from_pairs(params).check().unwrap())
    }
}

pub fn run(request: impl Into<Request>, threads: usize) -> Result<Trained> {
    let session = Session { job: &Job::native(threads), caller: &Unattended };
    block_on(fit::train(session, request.into(), None))
}

pub fn train(data: &Arc<Dataset>, params: &Pairs, rounds: usize) -> Model {
    run(training(data, params, rounds), 2).unwrap().model
}

pub fn engine_margins(
    model: &Model,
    data: &Arc<Dataset>,
    rounds: Option<usize>,
) -> Result<Vec<f32>> {
    block_on(boost::predict(&Job::native(2), model, data, Output::Margin, rounds))
}
