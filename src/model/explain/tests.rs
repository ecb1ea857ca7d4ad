//! The fast walk against Shapley's definition, summed over every subset of the columns.

use super::*;
use crate::error::Code;
use crate::model::testing::{Dice, chain, score, sparse};
use crate::model::{Output, Scorer};

/// A tree's mean value when only the columns in the bit set `known` follow the row.
fn worth(tree: &Tree, values: &[f32], node: usize, row: &[f32], known: usize) -> f64 {
    let Some(split) = &tree.nodes[node].split else { return values[node].into() };
    let below = |child: usize| worth(tree, values, child, row, known);
    if known >> split.column & 1 == 1 {
        return below(split.child(row[split.column as usize]));
    }
    let share = left_share(tree, split);
    share * below(split.left as usize) + (1.0 - share) * below(split.right as usize)
}

/// The model's worth for every subset.
fn worths(model: &Model, row: &[f32], output: usize) -> Vec<f64> {
    let mut worths = vec![f64::from(model.base_margins()[output]); 1 << row.len()];
    for (index, tree) in model.ensemble.trees.iter().enumerate() {
        if model.outputs_of(index).contains(&output) {
            let values = model.node_values(index, output);
            for (known, total) in worths.iter_mut().enumerate() {
                *total += worth(tree, &values, 0, row, known);
            }
        }
    }
    worths
}

/// The mean of `effect` over the subsets that leave out `players`, with Shapley's weights.
fn shapley(columns: usize, players: usize, effect: impl Fn(usize) -> f64) -> f64 {
    let factorial = |n: u32| (1..=n).map(f64::from).product::<f64>();
    let others = columns as u32 - players.count_ones();
    let weight = |size| factorial(size) * factorial(others - size) / factorial(others + 1);
    let subsets = (0..1usize << columns).filter(|known| known & players == 0);
    subsets.map(|known| weight(known.count_ones()) * effect(known)).sum()
}

fn assert_close(actual: f32, expected: f64) {
    assert!((f64::from(actual) - expected).abs() < 1e-5, "{actual} is not {expected}");
}

fn assert_matches_definition(worths: &[f64], contributions: &[f32], interactions: &[f32]) {
    let columns = contributions.len() - 1;
    assert_close(contributions[columns], worths[0]);
    for (i, pairs) in interactions.chunks(columns + 1).enumerate() {
        assert_close(pairs.iter().sum(), contributions[i].into());
        if i == columns {
            break;
        }
        let effect = |known: usize| worths[known | 1 << i] - worths[known];
        assert_close(contributions[i], shapley(columns, 1 << i, effect));
        for j in (0..columns).filter(|&j| j != i) {
            let synergy = |known| (effect(known | 1 << j) - effect(known)) / 2.0;
            assert_close(pairs[j], shapley(columns, 1 << i | 1 << j, synergy));
        }
    }
}

#[test]
fn shares_match_the_definition() {
    for seed in 0..120 {
        let mut dice = Dice::new(seed);
        let model = dice.foreign_model();
        if matches!(model.booster, Booster::Linear { .. }) {
            continue;
        }
        let (outputs, side) = (model.outputs(), model.schema.columns.len() + 1);
        let matrix = dice.matrix(5, side - 1);
        let contributions = score(&model, Output::Contributions, &matrix);
        let interactions = score(&model, Output::Interactions, &matrix);
        let cells = contributions.chunks(side).zip(interactions.chunks(side * side));
        for (cell, (contributions, interactions)) in cells.enumerate() {
            let row: Vec<f32> = (0..side - 1).map(|at| matrix.get(cell / outputs, at)).collect();
            let worths = worths(&model, &row, cell % outputs);
            assert_matches_definition(&worths, contributions, interactions);
        }
    }
}

#[test]
fn a_row_is_explained_alike_alone_among_others_and_sparse() {
    for seed in 0..10 {
        let mut dice = Dice::new(seed);
        let model = dice.foreign_model();
        let matrix = dice.finite_matrix(BLOCK_ROWS + 3, model.schema.columns.len());
        let together = score(&model, Output::Contributions, &sparse(&matrix));
        let scorer = Scorer::new(&model, Output::Contributions, None).unwrap();
        for (row, expected) in together.chunks(scorer.width()).enumerate() {
            let mut alone = vec![0.0; scorer.width()];
            scorer.score(&matrix, row..row + 1, None, &mut alone).unwrap();
            assert_eq!(alone, expected);
        }
    }
}

#[test]
fn the_deepest_tree_still_sums_to_its_margin() {
    let model = chain(MAX_DEPTH);
    let matrix = Dice::new(1).matrix(4, MAX_DEPTH);
    let contributions = score(&model, Output::Contributions, &matrix);
    for (row, margin) in
        contributions.chunks(MAX_DEPTH + 1).zip(score(&model, Output::Margin, &matrix))
    {
        assert!((row.iter().sum::<f32>() - margin).abs() < 1e-4);
    }
    let refusal = Explainer::new(&chain(MAX_DEPTH + 1), 1, false).err().unwrap();
    assert_eq!(refusal.code, Code::LimitExceeded);
}

#[test]
fn a_column_is_replaced_alike_in_dense_and_sparse_rows() {
    let matrix = Dice::new(2).matrix(20, 3);
    for (column, value) in [(0, 1.5), (1, f32::NAN), (2, 0.0)] {
        let dense = matrix.with_column(column, value).unwrap();
        assert!((0..20).all(|row| dense.get(row, column).to_bits() == value.to_bits()));
        assert_eq!(sparse(&matrix).with_column(column, value).unwrap(), sparse(&dense));
    }
}
