//! DART: each round's gradients leave some trees out, and the new trees share their part.

use crate::model::Ensemble;
use crate::params::{Dart, NormalizeType, SampleType};
use crate::runtime::random::{Key, Purpose};

/// The trees, ascending, that this round leaves out. Each `width` of them make one tree with vector
/// leaves, and go together.
pub(super) fn dropped_trees(
    dart: &Dart,
    (ensemble, width): (&Ensemble, usize),
    round: Key,
) -> Vec<usize> {
    let (key, count) = (round.with(Purpose::Dropout), ensemble.trees.len() / width);
    if count == 0 || key.at(0).unit() < dart.skip_drop.into() {
        return Vec::new();
    }
    let odds = |tree: usize| match dart.sample_type {
        SampleType::Uniform => 1.0,
        SampleType::Weighted => f64::from(ensemble.tree_weight(tree * width)),
    };
    let total: f64 = (0..count).map(odds).sum();
    let rate = f64::from(dart.rate_drop) * count as f64 / total;
    let mut dropped: Vec<usize> =
        (0..count).filter(|&tree| key.at(1).at(tree).unit() < rate * odds(tree)).collect();
    if dropped.is_empty() && dart.one_drop {
        let mut left = key.at(2).unit() * total;
        let chosen = (0..count).find(|&tree| {
            left -= odds(tree);
            left < 0.0
        });
        dropped.push(chosen.unwrap_or(count - 1));
    }
    dropped.into_iter().flat_map(|tree| tree * width..(tree + 1) * width).collect()
}

/// The factor for the dropped trees' weights, and the weight of the new trees.
pub(super) fn reweighting(dart: &Dart, dropped: usize, eta: f32) -> (f32, f32) {
    let shares = match dart.normalize_type {
        _ if dropped == 0 => return (1.0, 1.0),
        NormalizeType::Tree => dropped as f32,
        NormalizeType::Forest => 1.0,
    };
    (shares / (shares + eta), 1.0 / (shares + eta))
}
