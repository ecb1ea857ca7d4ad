use std::rc::Rc;

use async_trait::async_trait;
use pollster::block_on;

use super::{bell, labelled, unit};
use crate::error::Result;
use crate::fit::report::FindingKind::{self, Leak, RepeatedIds, RepeatedRows};
use crate::fit::report::examine_rows;
use crate::prepare::fit::Blocks;
use crate::runtime::Job;
use crate::table::ColumnType::{self, Category, Number};
use crate::table::{Column, Matrix, Schema, Targets, TypedRows};

const ROWS: usize = 2_000;
const BLOCK_ROWS: usize = 700;

type Made<'a> = (&'static str, ColumnType, &'a dyn Fn(usize) -> f32);

struct Table<'a>(usize, &'a [Made<'a>]);

#[async_trait(?Send)]
impl Blocks for Table<'_> {
    fn count(&self) -> usize {
        self.0.div_ceil(BLOCK_ROWS)
    }

    async fn block(&self, index: usize) -> Result<(usize, Rc<TypedRows>)> {
        let rows = index * BLOCK_ROWS..self.0.min((index + 1) * BLOCK_ROWS);
        let values = rows.clone().flat_map(|row| self.1.iter().map(move |column| column.2(row)));
        let features = Matrix::dense(rows.len(), self.1.len(), values.collect());
        Ok((rows.start, Rc::new(TypedRows { features, ..TypedRows::default() })))
    }
}

/// Each finding's kind and column.
fn examine(
    targets: &Targets,
    fold: fn(usize) -> i32,
    columns: &[Made],
) -> Vec<(FindingKind, &'static str)> {
    let column = |&(name, kind, _): &Made| Column { name: name.into(), kind, ..Column::default() };
    let schema = Schema { columns: columns.iter().map(column).collect(), ..Schema::default() };
    let has_classes = targets.labels.iter().all(|label| label.fract() == 0.0);
    let (job, folds) = (Job::native(1), Vec::from_iter((0..targets.rows).map(fold)));
    let found = block_on(examine_rows(
        &job,
        &schema,
        &Table(targets.rows, columns),
        targets,
        has_classes,
        &folds,
    ));
    let name = |name: Option<String>| {
        columns.iter().find(|it| name.as_deref() == Some(it.0)).map_or("", |it| it.0)
    };
    found.unwrap().into_iter().map(|finding| (finding.kind, name(finding.column))).collect()
}

fn at_random(row: usize) -> i32 {
    (unit(99, row) * 5.0) as i32
}

#[test]
fn a_column_that_tells_the_class_is_named_however_it_does_so() {
    for share in [0.5, 0.1] {
        let targets = labelled(ROWS, |row| (unit(1, row) < share).into());
        let flipped =
            |row: usize, rate: f32| (targets.labels[row] - f32::from(unit(2, row) < rate)).abs();
        let columns: [Made; 8] = [
            ("status", Category, &|row| flipped(row, 0.02)),
            ("refund", Number, &|row| flipped(row, 0.02) * (1.0 + unit(3, row))),
            ("closed", Number, &|row| {
                if flipped(row, 0.0) == 1.0 { unit(4, row) } else { f32::NAN }
            }),
            ("strong", Number, &|row| 3.0 * targets.labels[row] + bell(5, row)),
            ("hint", Category, &|row| flipped(row, 0.06)),
            ("name", Category, &|row| row as f32),
            ("street", Category, &|row| (unit(6, row) * 900.0).floor()),
            ("same", Number, &|_| 1.0),
        ];
        let found = examine(&targets, at_random, &columns);
        assert_eq!(found, [(Leak, "status"), (Leak, "refund"), (Leak, "closed")], "{share}");
    }
}

#[test]
fn agreeing_with_a_class_that_is_nearly_every_row_is_no_leak() {
    let targets = labelled(ROWS, |row| (unit(1, row) < 0.01).into());
    let columns: [Made; 3] = [
        ("noise", Number, &|row| unit(2, row)),
        ("rare", Category, &|row| (unit(3, row) < 0.005).into()),
        ("copy", Category, &|row| targets.labels[row]),
    ];
    assert_eq!(examine(&targets, at_random, &columns), [(Leak, "copy")]);
}

#[test]
fn a_column_that_tells_a_number_is_named_even_through_a_curve() {
    for rows in [60, ROWS] {
        let targets = labelled(rows, |row| libm::expf(2.0 * bell(1, row)));
        let columns: [Made; 4] = [
            ("taxed", Number, &|row| 1.2 * targets.labels[row]),
            ("logged", Number, &|row| 0.03 * bell(2, row) - bell(1, row)),
            ("size", Number, &|row| bell(1, row) + 0.4 * bell(3, row)),
            ("name", Category, &|row| row as f32),
        ];
        assert_eq!(examine(&targets, at_random, &columns), [(Leak, "taxed"), (Leak, "logged")]);
    }
}

#[test]
fn copies_are_found_across_folds_but_not_within_one_nor_among_few_values() {
    // More rows than are counted in full.
    let targets = labelled(40_000, |row| (unit(1, row / 2) < 0.5).into());
    let columns: [Made; 2] =
        [("x", Number, &|row| unit(2, row / 2)), ("y", Number, &|row| unit(3, row / 2))];
    assert_eq!(examine(&targets, at_random, &columns), [(RepeatedRows, "")]);
    let targets = labelled(ROWS, |row| targets.labels[row]);
    assert_eq!(examine(&targets, |row| at_random(row / 2), &columns), []);
    let few = |seed: usize| move |row: usize| (unit(seed, row) * 30.0).floor();
    let columns: [Made; 3] =
        [("x", Number, &few(4)), ("y", Category, &few(5)), ("z", Number, &few(6))];
    assert_eq!(examine(&targets, at_random, &columns), []);
}

#[test]
fn ids_are_known_by_their_name_or_by_keeping_their_label() {
    let targets = labelled(ROWS, |row| (unit(1, row / 5) < 0.3).into());
    let columns: [Made; 5] = [
        ("patient", Category, &|row| (row / 5) as f32),
        ("account_id", Number, &|row| (row / 10) as f32),
        ("region_id", Number, &|row| (row % 7) as f32),
        ("street", Category, &|row| (unit(2, row) * 400.0).floor()),
        ("x", Number, &|row| unit(3, row)),
    ];
    let found = examine(&targets, at_random, &columns);
    assert_eq!(found, [(RepeatedIds, "patient"), (RepeatedIds, "account_id")]);
    assert_eq!(examine(&targets, |row| at_random(row / 10), &columns), []);
}
