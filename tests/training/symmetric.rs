//! Symmetric trees, against a search that tries every split on every leaf's raw rows.

use std::collections::BTreeSet;

use pollster::block_on;
use wasmboost::model::Model;
use wasmboost::pages::quantiles::ColumnCuts;
use wasmboost::pages::{DatasetOptions, Layout};
use wasmboost::runtime::Job;
use wasmboost::runtime::random::Key;
use wasmboost::table::{Matrix, Values};
use wasmboost::tree::split::{Bounds, GainScorer};
use wasmboost::tree::sums::Sums;
use wasmboost::tree::{Condition, Split, Tree, TreeParams};

use crate::fixtures::*;

fn with_policy<'a>(params: &Pairs<'a>) -> Vec<(&'a str, &'a str)> {
    [params, &[("grow_policy", "symmetric")]].concat()
}

fn splits(tree: &Tree) -> impl Iterator<Item = &Split> {
    tree.nodes.iter().filter_map(|node| node.split.as_ref())
}

fn columns(tree: &Tree) -> BTreeSet<u32> {
    splits(tree).map(|split| split.column).collect()
}

/// The first tree of a squared error model that starts from 0.
struct Reference<'a> {
    table: &'a Table,
    scorer: GainScorer<'a>,
}

struct Leaf {
    index: usize,
    rows: Vec<usize>,
    bounds: Bounds,
}

impl Reference<'_> {
    fn sums(&self, rows: &[usize]) -> Sums {
        rows.iter().map(|&row| Sums::new(-f64::from(self.table.labels[row]), 1.0)).sum()
    }

    fn divide(&self, rows: &[usize], split: &Split) -> [Vec<usize>; 2] {
        let value = |row: usize| self.table.matrix.get(row, split.column as usize);
        rows.iter().partition(|&&row| split.goes_left(value(row))).into()
    }

    /// Twice the fall in the regularised loss, or 0 if the leaf may not take the split.
    fn gain(&self, leaf: &Leaf, split: &Split) -> f64 {
        let params = self.scorer.params;
        let weight = |sums| f64::from(self.scorer.weight(sums, leaf.bounds));
        let loss = |sums: Sums| {
            let (weight, damped) = (weight(sums), sums.hessian() + f64::from(params.lambda));
            2.0 * (sums.gradient() * weight + f64::from(params.alpha) * weight.abs())
                + damped * weight * weight
        };
        let [left, right] = self.divide(&leaf.rows, split).map(|rows| self.sums(&rows));
        let gain = loss(left + right) - loss(left) - loss(right);
        let rise = f64::from(self.scorer.direction(split.column)) * (weight(right) - weight(left));
        let is_heavy =
            left.hessian().min(right.hessian()) >= params.min_child_weight.max(1.0).into();
        if is_heavy && rise >= 0.0 && gain >= params.gamma.max(1e-6).into() { gain } else { 0.0 }
    }

    fn conditions(&self, column: usize, cuts: &ColumnCuts) -> Vec<Condition> {
        let (params, bins) = (self.scorer.params, cuts.bins());
        if let ColumnCuts::Numeric(_) = cuts {
            return (0..bins).map(|bin| Condition::Below(cuts.lower_edge(bin))).collect();
        }
        let mut codes: Vec<u32> = (0..bins as u32).collect();
        if bins < params.max_cat_to_onehot {
            return codes.into_iter().map(|code| Condition::Categories(vec![code])).collect();
        }
        let weight = |&code: &u32| {
            let has_it = |&row: &usize| self.table.matrix.get(row, column) == code as f32;
            let rows: Vec<usize> = (0..self.table.matrix.rows).filter(has_it).collect();
            self.scorer.weight(self.sums(&rows), Bounds::NONE) + 0.0
        };
        let weights: Vec<f32> = codes.iter().map(weight).collect();
        codes.sort_by(|&a, &b| weights[a as usize].total_cmp(&weights[b as usize]));
        let lightest = |count| BTreeSet::from_iter(codes[..count].iter().copied());
        (1..=bins)
            .filter(|&count| count.min(bins - count) < params.max_cat_threshold)
            .map(|count| Condition::Categories(lightest(count).into_iter().collect()))
            .collect()
    }

    fn all_splits(&self, layout: &Layout) -> Vec<Split> {
        let mut splits = Vec::new();
        for column in 0..layout.columns.len() {
            for condition in self.conditions(column, layout.cuts(column)) {
                splits.extend([false, true].map(|missing_left| Split {
                    column: column as u32,
                    condition: condition.clone(),
                    missing_left,
                    left: 0,
                    right: 0,
                    gain: 0.0,
                }));
            }
        }
        splits
    }

    /// Returns how many leaves split after they had sat out a level.
    fn check(&self, tree: &Tree, layout: &Layout) -> usize {
        let all_splits = self.all_splits(layout);
        let rows = (0..self.table.matrix.rows).collect();
        let mut leaves = vec![Leaf { index: 0, rows, bounds: Bounds::NONE }];
        let (mut newest, mut next_node, mut late) = (0, 1, 0);
        for _ in 0..self.scorer.params.max_depth {
            let total = |split| leaves.iter().map(|leaf| self.gain(leaf, split)).sum::<f64>();
            let best = all_splits.iter().map(total).fold(0.0, f64::max);
            let Some(shared) = splits(tree).find(|split| split.left as usize == next_node) else {
                assert_eq!(best, 0.0);
                break;
            };
            assert!((total(shared) / best - 1.0).abs() < 1e-6, "{} for {best}", total(shared));

            let first_child = next_node;
            for leaf in std::mem::take(&mut leaves) {
                let gain = self.gain(&leaf, shared);
                if gain == 0.0 {
                    leaves.push(leaf);
                    continue;
                }
                let own = tree.nodes[leaf.index].split.as_ref().expect("it gains by the split");
                assert_eq!(
                    (own.column, &own.condition, own.missing_left),
                    (shared.column, &shared.condition, shared.missing_left)
                );
                assert!((f64::from(own.gain) - gain).abs() < 1e-4 * gain.max(1.0));
                let sides = self.divide(&leaf.rows, own);
                let weights =
                    sides.each_ref().map(|it| self.scorer.weight(self.sums(it), leaf.bounds));
                let bounds = leaf.bounds.split(self.scorer.direction(own.column), weights);
                for (side, rows) in sides.into_iter().enumerate() {
                    let index = [own.left, own.right][side] as usize;
                    let node = &tree.nodes[index];
                    assert_eq!(node.cover, rows.len() as f32);
                    assert!(
                        node.split.is_some()
                            || node.value == weights[side] * self.scorer.params.eta
                    );
                    leaves.push(Leaf { index, rows, bounds: bounds[side] });
                }
                late += usize::from(leaf.index < newest);
                next_node += 2;
            }
            newest = first_child;
        }
        assert_eq!(tree.nodes.len(), next_node);
        late
    }
}

#[test]
fn every_level_has_the_split_that_gains_most_over_its_leaves() {
    let default = TreeParams::default;
    let setups: [(&Pairs, TreeParams); 6] = [
        (&[], default()),
        (
            &[("lambda", "0"), ("min_child_weight", "0"), ("max_cat_to_onehot", "10")],
            TreeParams { lambda: 0.0, min_child_weight: 0.0, max_cat_to_onehot: 10, ..default() },
        ),
        (
            &[("min_child_weight", "20"), ("gamma", "3"), ("max_cat_threshold", "3")],
            TreeParams { min_child_weight: 20.0, gamma: 3.0, max_cat_threshold: 3, ..default() },
        ),
        (&[("alpha", "1.5")], TreeParams { alpha: 1.5, ..default() }),
        (&[("max_delta_step", "0.75")], TreeParams { max_delta_step: 0.75, ..default() }),
        (
            &[("monotone_constraints", "(1,-1,0,1,0,0,0,0,0)")],
            TreeParams { monotone_constraints: vec![1, -1, 0, 1], ..default() },
        ),
    ];
    let mut late = 0;
    for (seed, (pairs, params)) in (0..).zip(&setups) {
        // The longest table's few-valued columns share a lane.
        let (rows, max_bin) =
            [(4700, 3), (300, 300), (700, 32), (300, 32), (300, 32), (500, 32)][seed as usize];
        let mut table = table(rows, 9, seed);
        let mean = table.labels.iter().sum::<f32>() / rows as f32;
        // Multiples of 1/64 sum exactly in any order, here as in the grower.
        table.labels.iter_mut().for_each(|label| *label = ((*label - mean) * 64.0).round() / 64.0);
        let options = DatasetOptions { max_bin, ..DatasetOptions::default() };
        let data = table.dataset(Route { options, ..Route::default() });
        let model = train(&data, &with_policy(&[pairs, &[("base_score", "0")][..]].concat()), 1);
        let layout = block_on(data.binned(&Job::native(1))).unwrap().layout();
        let reference = Reference { table: &table, scorer: GainScorer::new(params, 1.0) };
        assert!(model.ensemble.trees[0].nodes.len() > 15, "{pairs:?}");
        late += reference.check(&model.ensemble.trees[0], layout);
    }
    assert!(late > 0);
}

#[test]
fn threads_and_paging_do_not_change_the_model() {
    let table = table(40_000, 9, 1).classes(3);
    let base = Route::default().keeping_raw();
    let routes = [
        Route { threads: 1, ..base },
        Route { threads: 3, ..base }.with_limit(300_000),
        Route { threads: 8, sparse: true, ..base }.with_limit(0),
    ];
    let datasets = routes.map(|route| (table.dataset(route), route.threads));
    let setups: [&Pairs; 4] = [
        &[("max_depth", "9"), ("colsample_bylevel", "0.6")],
        &[("objective", "multi:softprob"), ("subsample", "0.3"), ("colsample_bynode", "0.6")],
        &[
            ("subsample", "0.05"),
            ("sampling_method", "gradient_based"),
            ("colsample_bytree", "0.5"),
        ],
        &[("tree_method", "approx"), ("max_depth", "0"), ("max_leaves", "23")],
    ];
    for params in setups.map(with_policy) {
        let [first, others @ ..] = datasets
            .each_ref()
            .map(|(data, threads)| run(training(data, &params, 1), *threads).unwrap().model);
        assert!(first.ensemble.trees.iter().all(|tree| tree.nodes.len() > 7), "{params:?}");
        assert!(others.iter().all(|other| *other == first), "{params:?}");
        let from_training = engine_margins(&first, &datasets[0].0, None).unwrap();
        assert!(from_training == table.margins(&first, None), "{params:?}");
    }

    let paged = &datasets[2].0;
    let before = paged.stats().passes;
    train(paged, &with_policy(&[("max_depth", "4"), ("objective", "multi:softprob")]), 1);
    assert_eq!(paged.stats().passes - before, 5);
}

#[test]
fn a_level_too_large_for_the_histogram_cap_gives_the_same_tree() {
    // 60 columns of 20,000 bins make a histogram of 18 MiB, of which the cap holds six.
    let (rows, columns) = (20_000, 60);
    let values = (0..rows * columns).map(|at| Key::new(7).at(at).unit() as f32).collect();
    let mut table = Table { matrix: Matrix::dense(rows, columns, values), ..table(0, columns, 0) };
    for column in &mut table.schema.columns {
        (column.kind, column.categories) = Default::default();
    }
    table.labels =
        (0..rows).map(|row| (0..9).map(|column| table.matrix.get(row, column)).sum()).collect();
    let options = DatasetOptions { max_bin: 65_535, ..Default::default() };
    let route = Route { options, ..Route::default() };
    let (resident, paged) = (table.dataset(route), table.dataset(route.with_limit(0)));
    let params = with_policy(&[("max_depth", "4")]);
    assert!(train(&paged, &params, 1) == train(&resident, &params, 1));
    assert!(paged.stats().passes > 6);
}

#[test]
fn limits_and_constraints_hold() {
    let mut table = table(3000, 9, 2);
    let data = table.dataset(Route::default());
    let grow = |params: &Pairs| -> Model { train(&data, &with_policy(params), 20) };
    for leaves in [1, 2, 11] {
        let model = grow(&[("max_depth", "0"), ("max_leaves", &leaves.to_string())]);
        assert!(model.ensemble.trees.iter().all(|tree| splits(tree).count() == leaves - 1));
    }
    let sampled = grow(&[("colsample_bytree", "0.25")]);
    assert_eq!(sampled.ensemble.trees.iter().map(|tree| columns(tree).len()).max(), Some(2));

    let groups = [BTreeSet::from([0, 1, 2]), BTreeSet::from([2, 3, 4, 5, 6, 7, 8])];
    let grouped = grow(&[("interaction_constraints", "[[0,1,2],[2,3,4,5,6,7,8]]")]);
    let stays_in_a_group = |tree| groups.iter().any(|group| columns(tree).is_subset(group));
    assert!(grouped.ensemble.trees.iter().all(stays_in_a_group));

    let falling = grow(&[("monotone_constraints", "(0,-1,0,0,0,0,0,0,0)")]);
    let margins = [f32::NEG_INFINITY, -1.5, -1.0, 0.0, 0.5, 1.9, f32::INFINITY].map(|value| {
        let Values::Dense(values) = &mut table.matrix.values else { unreachable!() };
        values.chunks_mut(9).for_each(|row| row[1] = value);
        table.margins(&falling, None)
    });
    assert!(margins.windows(2).all(|pair| pair[0].iter().zip(&pair[1]).all(|(a, b)| a >= b)));
    assert_ne!(margins[0], margins[6]);
}

#[test]
fn steps_and_gaps_are_learned_at_any_scale() {
    let values: Vec<f32> =
        (0..200).map(|row| if row < 20 { f32::NAN } else { row as f32 }).collect();
    for scale in [1e-30, 1e-9, 1.0, 1e12, 1e30] {
        let label = |&x: &f32| scale * if x.is_nan() { 9.0 } else { 1.0 + f32::from(x < 70.0) };
        let table = Table {
            matrix: Matrix::dense(200, 1, values.clone()),
            labels: values.iter().map(label).collect(),
            ..table(0, 1, 0)
        };
        let params = with_policy(&[("objective", "reg:squarederror")]);
        let margins = table.margins(&train(&table.dataset(Route::default()), &params, 40), None);
        let errors =
            margins.iter().zip(&table.labels).map(|(ours, label)| (ours / label - 1.0).abs());
        assert!(errors.fold(0.0, f32::max) < 1e-3, "scale {scale}");
    }
}
