//! Controls on the shape of trees, and labels of awkward size.

use wasmboost::boost::{Training, Validation};
use wasmboost::table::{Matrix, Values};
use wasmboost::tree::Tree;

use crate::fixtures::*;

fn one_column(values: &[f32], labels: &[f32]) -> Table {
    Table {
        matrix: Matrix::dense(values.len(), 1, values.to_vec()),
        labels: labels.to_vec(),
        ..table(0, 1, 0)
    }
}

fn splits(tree: &Tree) -> usize {
    tree.nodes.iter().filter(|node| node.split.is_some()).count()
}

#[test]
fn a_lossguide_tree_is_a_prefix_of_any_with_more_leaves() {
    let data = table(5000, 9, 1).dataset(Route::default());
    let grow = |leaves: &str| {
        train(&data, &[("grow_policy", "lossguide"), ("max_depth", "0"), ("max_leaves", leaves)], 1)
    };
    let largest = grow("0");
    for leaves in [1, 2, 9, 60] {
        let model = grow(&leaves.to_string());
        let tree = &model.ensemble.trees[0];
        assert_eq!(splits(tree), leaves - 1);
        let mut nodes = tree.nodes.iter().zip(&largest.ensemble.trees[0].nodes);
        assert!(nodes.all(|(ours, theirs)| ours.split.is_none() || ours == theirs));
    }
}

#[test]
fn predictions_follow_a_monotone_constraint_beyond_the_training_range() {
    let mut table = table(4000, 4, 2);
    let model =
        train(&table.dataset(Route::default()), &[("monotone_constraints", "(0,-1,0,0)")], 20);
    let mut margins_at = |value: f32| {
        let Values::Dense(values) = &mut table.matrix.values else { unreachable!() };
        values.chunks_mut(4).for_each(|row| row[1] = value);
        table.margins(&model, None)
    };
    let margins =
        [f32::NEG_INFINITY, -9.0, -1.0, 0.0, 0.5, 1.9, 9.0, f32::INFINITY].map(&mut margins_at);
    assert!(
        margins
            .windows(2)
            .all(|pair| pair[0].iter().zip(&pair[1]).all(|(lower, higher)| lower >= higher))
    );
    assert_ne!(margins[0], margins[7]);
}

#[test]
fn a_missing_or_not_split_keeps_every_present_value_on_one_side() {
    let (inf, nan) = (f32::INFINITY, f32::NAN);
    let data = one_column(&[1.0, 2.0, 3.0, 4.0, nan, nan], &[0.0, 0.0, 0.0, 0.0, 9.0, 9.0])
        .dataset(Route::default());
    let model = train(&data, &[("eta", "1"), ("lambda", "0")], 1);
    assert_eq!(
        one_column(&[-inf, -3e38, 3e38, inf, nan], &[]).margins(&model, None),
        [0.0, 0.0, 0.0, 0.0, 9.0]
    );
}

#[test]
fn a_step_is_learned_at_any_scale() {
    let values: Vec<f32> = (0..200).map(|row| row as f32).collect();
    for scale in [1e-30, 1e-9, 1.0, 1e12, 1e30] {
        let table = one_column(
            &values,
            &values.iter().map(|&x| if x < 70.0 { scale } else { 3.0 * scale }).collect::<Vec<_>>(),
        );
        let model =
            train(&table.dataset(Route::default()), &[("objective", "reg:squarederror")], 30);
        let errors = table
            .margins(&model, None)
            .into_iter()
            .zip(&table.labels)
            .map(|(margin, label)| (margin / label - 1.0).abs());
        assert!(errors.fold(0.0, f32::max) < 1e-3, "scale {scale}");
    }
}

#[test]
fn constant_features_predict_the_mean_with_a_warning() {
    let table = one_column(&[3.0; 3], &[1.0, 2.0, 6.0]);
    let trained = run(training(&table.dataset(Route::default()), &[], 3), 1).unwrap();
    assert_eq!(table.margins(&trained.model, None), [3.0; 3]);
    assert!(trained.warnings[0].contains("No tree found a split"));
}

#[test]
fn held_out_labels_do_not_reach_the_model() {
    let honest = table(2000, 9, 3);
    let mut spoiled = honest.clone();
    spoiled.labels.iter_mut().step_by(4).for_each(|label| *label = 1e4);
    let [honest, spoiled] = [honest, spoiled].map(|table| {
        let (held_out, rows) = (0..2000).partition(|row| row % 4 == 0);
        let request = training(&table.dataset(Route::default()), &[], 5);
        run(
            Training {
                rows: Some(rows),
                validation: Some(Validation::HeldOut(held_out)),
                ..request
            },
            2,
        )
        .unwrap()
    });
    assert!(honest.model == spoiled.model);
    assert!(honest.history[4].validation[0].1 < honest.history[0].validation[0].1);
    assert!(spoiled.history[4].validation[0].1 > 9e3);
}

#[test]
fn a_leaf_that_overflows_is_an_error() {
    let data = one_column(&[1.0, 1.0], &[50.0, 70.0]).dataset(Route::default());
    let error = run(training(&data, &[("eta", "3e38"), ("base_score", "0")], 1), 1).err().unwrap();
    assert_eq!(error.code, wasmboost::error::Code::Diverged);
}

#[test]
fn splits_found_on_mixes_get_each_output_its_own_best_leaves() {
    let table = table(2000, 9, 4).classes(6);
    let data = table.dataset(Route::default());
    let grow = |mixes, rounds| {
        let vectors = [("objective", "multi:softprob"), ("multi_strategy", "multi_output_tree")];
        let own = [("max_split_outputs", mixes), ("max_depth", "3"), ("base_score", "0")];
        let mut model = train(&data, &[&vectors[..], &own].concat(), rounds);
        assert_eq!(model.ensemble.trees.len(), rounds);
        model.part_outputs();
        model
    };
    // Every class starts at a sixth, so a leaf's value follows from its counts.
    for (class, tree) in grow("2", 1).ensemble.trees.iter().enumerate() {
        let leaf_of = |row: usize| tree.leaf(|column| table.matrix.get(row, column));
        let rows = Vec::from_iter((0..2000).filter(|&row| leaf_of(row) == leaf_of(0)));
        let own = rows.iter().filter(|&&row| table.labels[row] == class as f32).count() as f32;
        let count = rows.len() as f32;
        let expected = 0.3 * (own - count / 6.0) / (count * 10.0 / 36.0 + 1.0);
        assert!((tree.nodes[leaf_of(0)].value - expected).abs() < 1e-5);
    }
    let hits = |mixes| {
        let margins = table.margins(&grow(mixes, 12), None);
        let is_hit =
            |(row, &label): (&[f32], &f32)| row.iter().all(|&it| it <= row[label as usize]);
        margins.chunks(6).zip(&table.labels).filter(|&it| is_hit(it)).count() as f64
    };
    assert!(hits("2") > 0.93 * hits("0"));
}
