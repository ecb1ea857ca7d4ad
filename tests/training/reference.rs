//! The plain twin of the binning, histogram and partition kernels: each node's rows, found by
//! walking raw values, must give the statistics and the split that the tree records.

use pollster::block_on;
use wasmboost::pages::DatasetOptions;
use wasmboost::pages::quantiles::ColumnCuts;
use wasmboost::runtime::Job;
use wasmboost::tree::TreeParams;
use wasmboost::tree::split::{Bounds, Fill, GainScorer, ScanBuffers, Search};
use wasmboost::tree::sums::Sums;

use crate::fixtures::*;

#[test]
fn every_node_has_the_best_split_of_a_histogram_built_row_by_row() {
    for (seed, columns) in (0..).zip([1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 30]) {
        let rows = if columns == 9 { 40_000 } else { 1500 };
        let mut table = table(rows, columns, seed);
        // Multiples of 1/64 sum exactly in any order, here as in the grower.
        table.labels.iter_mut().for_each(|label| *label = (*label * 64.0).round() / 64.0);
        let options = DatasetOptions {
            max_bin: [256, 16, 1000][seed as usize % 3],
            ..DatasetOptions::default()
        };
        let data = table.dataset(Route { options, sparse: seed % 2 == 1, ..Route::default() });
        let model = train(&data, &[("base_score", "0")], 1);
        let layout = block_on(data.binned(&Job::native(1))).unwrap().layout();

        let params = TreeParams::default();
        let scorer = GainScorer::new(&params, 1.0);
        let sums_of = |row: usize| Sums::new(-f64::from(table.labels[row]), 1.0);
        let mut pending = vec![(0, 0, (0..rows).collect::<Vec<_>>())];
        while let Some((index, depth, rows)) = pending.pop() {
            let node = &model.ensemble.trees[0].nodes[index];
            let total: Sums = rows.iter().map(|&row| sums_of(row)).sum();
            assert_eq!(node.cover, rows.len() as f32);
            let search = Search {
                scorer: &scorer,
                total,
                bounds: Bounds::NONE,
                score: scorer.score(total, Bounds::NONE),
            };
            let best_in = |column: usize| {
                let cuts: &ColumnCuts = layout.cuts(column);
                let mut cells = vec![Sums::ZERO; cuts.bins() + 1];
                rows.iter().for_each(|&row| {
                    cells[cuts.code(table.matrix.get(row, column))] += sums_of(row)
                });
                search.best_in_column(
                    (column as u32, cuts),
                    (&cells, Fill { has_gaps: true, is_thin: false }),
                    0.0,
                    &mut ScanBuffers::default(),
                )
            };
            let best = (0..columns)
                .filter_map(best_in)
                .reduce(|best, next| if next.gain > best.gain { next } else { best });
            let expected = best
                .filter(|best| depth < 6 && best.gain > 1e-6)
                .map(|best| (best.column, best.gain));
            assert_eq!(
                node.split.as_ref().map(|split| (split.column, split.gain)),
                expected,
                "seed {seed}"
            );
            let Some(split) = &node.split else {
                assert_eq!(node.value, scorer.weight(total, Bounds::NONE) * params.eta);
                continue;
            };
            let (left, right) = rows
                .into_iter()
                .partition(|&row| split.goes_left(table.matrix.get(row, split.column as usize)));
            pending.extend([
                (split.left as usize, depth + 1, left),
                (split.right as usize, depth + 1, right),
            ]);
        }
    }
}
