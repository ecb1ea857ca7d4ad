//! A seeded source, and a short way to train on it.

use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use wasmboost::boost::Training;
use wasmboost::error::Result;
use wasmboost::fit::{self, Session, Unattended};
use wasmboost::model::Format;
use wasmboost::pages::store::PageStore;
use wasmboost::pages::{Dataset, DatasetOptions};
use wasmboost::params::Given;
use wasmboost::runtime::Job;
use wasmboost::runtime::random::Key;
use wasmboost::table::{Column, ColumnType, LabelType, Matrix, RowSource, Rows, Schema, Targets};

/// Weighted rows of two numbers and a category, with a text label. It can be read once.
struct Source(Option<usize>);

#[async_trait(?Send)]
impl RowSource for Source {
    async fn next(&mut self, _job: &Job) -> Result<Option<Rows>> {
        let Some(rows) = self.0.take() else { return Ok(None) };
        let draw = |row: usize, column: usize| Key::new(1).at(row).at(column).unit() as f32;
        let features = |row| [draw(row, 0), draw(row, 1), (row % 3) as f32];
        let label = |row| f32::from(draw(row, 0) + draw(row, 2) > 0.5 + 0.4 * (row % 3) as f32);
        Ok(Some(Rows {
            features: Matrix::dense(rows, 3, (0..rows).flat_map(features).collect()),
            targets: Targets {
                rows,
                labels: (0..rows).map(label).collect(),
                weights: (0..rows).map(|row| 1.0 + (row % 2) as f32).collect(),
                ..Targets::default()
            },
        }))
    }

    fn can_replay(&self) -> bool {
        false
    }

    async fn replay(&mut self) -> Result<()> {
        unreachable!("the source says that it cannot be replayed")
    }

    fn schema(&self) -> Schema {
        let number = |name: &str| Column { name: name.into(), ..Column::default() };
        let categories = ["red", "green", "blue"].map(String::from).into();
        let colour = Column { kind: ColumnType::Category, categories, ..number("colour") };
        Schema {
            columns: vec![number("a"), number("b"), colour],
            named: true,
            label_names: vec!["y".into()],
            label_type: LabelType::Text(vec!["no".into(), "yes".into()]),
            missing: Some(-999.0),
            ..Schema::default()
        }
    }

    fn warnings(&self) -> Vec<String> {
        vec!["A warning.".into()]
    }
}

pub async fn dataset(
    job: &Job,
    rows: usize,
    store: Rc<dyn PageStore>,
    options: DatasetOptions,
) -> Arc<Dataset> {
    Arc::new(Dataset::build(job, Box::new(Source(Some(rows))), store, options).await.unwrap())
}

pub fn training(data: &Arc<Dataset>, params: &[(&str, &str)], rounds: usize) -> Training {
    let params = Given::from_pairs(params).check().unwrap();
    Training { rounds: Some(rounds), ..Training::new(Arc::clone(data), params) }
}

/// The file of the finished model.
pub async fn finish(job: &Job, training: Training) -> Vec<u8> {
    let trained = fit::train(Session { job, caller: &Unattended }, training.into(), None).await;
    trained.unwrap().model.save(Format::Ubjson)
}
