//! A model's [`Intervals`] in our attribute. The spread's trees keep only what scoring needs.

use serde::{Deserialize, Serialize};

use super::tree::CODE_LIMIT;
use crate::model::{Ensemble, Intervals, Model};
use crate::objective::ObjectiveSpec;
use crate::table::Schema;
use crate::table::packed;
use crate::tree::{Condition, Node, Split, Tree};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredRanges {
    rows: usize,
    #[serde(with = "packed")]
    residuals: Vec<f32>,
    base_score: f32,
    /// Each tree's nodes, breadth first. A leaf is 0 and its value. A split is
    /// `2 × (column + 1) + missing_left`, how many codes it has, and those or else its threshold.
    #[serde(with = "packed")]
    trees: Vec<u32>,
}

impl StoredRanges {
    pub fn of(Intervals { spread, residuals, rows }: &Intervals) -> Self {
        let mut words = Vec::new();
        for tree in &spread.ensemble.trees {
            for node in tree.breadth_first().into_iter().map(|(at, _)| &tree.nodes[at]) {
                let Some(split) = &node.split else {
                    words.extend([0, node.value.to_bits()]);
                    continue;
                };
                words.push(2 * (split.column + 1) + u32::from(split.missing_left));
                match &split.condition {
                    Condition::Below(threshold) => words.extend([0, threshold.to_bits()]),
                    Condition::Categories(codes) => {
                        words.push(codes.len() as u32);
                        words.extend_from_slice(codes);
                    }
                }
            }
        }
        let (residuals, base_score) = (residuals.clone(), spread.base_score[0]);
        Self { rows: *rows, residuals, base_score, trees: words }
    }

    /// `None` if they are damaged, or do not suit `model`.
    pub fn restore(self, model: &Model) -> Option<Intervals> {
        let Self { rows, residuals, base_score, trees } = self;
        let mut ensemble = Ensemble { parallel_trees: 1, ..Ensemble::default() };
        let mut words = &trees[..];
        while !words.is_empty() {
            ensemble.trees.push(read_tree(&mut words, model.schema.columns.len())?);
            ensemble.tree_outputs.push(0);
            ensemble.round_ends.push(ensemble.trees.len() as u32);
        }
        let is_sound = model.outputs() == 1
            && model.objective.class_count().is_none()
            && (1..=rows).contains(&residuals.len())
            && residuals.is_sorted_by(|a, b| a.total_cmp(b).is_le())
            && (base_score > 0.0 && base_score.is_finite());
        let spread = Model {
            schema: Schema { roles: Default::default(), ..model.schema.clone() },
            objective: ObjectiveSpec::Gamma { scale_pos_weight: 1.0 },
            base_score: vec![base_score],
            ensemble,
            ..Model::default()
        };
        is_sound.then(|| Intervals { spread: Box::new(spread), residuals, rows })
    }
}

fn read_tree(words: &mut &[u32], columns: usize) -> Option<Tree> {
    let (mut nodes, mut count) = (Vec::new(), 1);
    while nodes.len() < count as usize {
        let &[head, second] = words.split_off(..2)? else { return None };
        let Some(column) = (head / 2).checked_sub(1) else {
            let value = Some(f32::from_bits(second)).filter(|value| value.is_finite())?;
            nodes.push(Node { value, ..Node::default() });
            continue;
        };
        let rest = words.split_off(..second.max(1) as usize)?;
        let (threshold, last) = (f32::from_bits(rest[0]), rest[rest.len() - 1]);
        let condition = match second {
            _ if column as usize >= columns => return None,
            0 if !threshold.is_nan() => Condition::Below(threshold),
            1.. if rest.is_sorted_by(|a, b| a < b) && (last as usize) < CODE_LIMIT => {
                Condition::Categories(rest.into())
            }
            _ => return None,
        };
        let (missing_left, left, right) = (head % 2 == 1, count, count + 1);
        let split = Split { column, condition, missing_left, left, right, gain: 0.0 };
        nodes.push(Node { split: Some(split), ..Node::default() });
        count += 2;
    }
    Some(Tree { nodes })
}
