//! Many outputs at the price of a few: splits are searched on random mixes of their gradients, and
//! only the leaves see them all. See "SketchBoost" by Iosipoi and Vakhrushev, 2022.

use crate::error::Result;
use crate::memory;
use crate::runtime::Job;
use crate::runtime::random::{Key, Purpose};
use crate::tree::grower::RowLeaves;
use crate::tree::split::{Bounds, GainScorer};
use crate::tree::sums::{BLOCK_ROWS, Gradients, Sums};
use crate::tree::{GradientPair, Node, Tree, TreeParams};

/// Mixes whose gains add up to about those of all the outputs. Each has their mean hessian.
pub(super) async fn mix(
    job: &Job,
    outputs: &[&Gradients],
    count: usize,
    tree: Key,
) -> Result<Vec<Gradients>> {
    let hessian = |output: &&Gradients| output.magnitude().hessian().max(f64::MIN_POSITIVE);
    let mean_hessian = outputs.iter().map(hessian).sum::<f64>() / outputs.len() as f64;
    let share = 1.0 / outputs.len() as f32;
    let mut mixes = Vec::with_capacity(count);
    for key in (0..count).map(|mix| tree.with(Purpose::Mixes).at(mix)) {
        // An output's gain is over its own hessian, so a light one counts for more.
        let weight = |(at, output): (usize, &&Gradients)| {
            let size = (mean_hessian / hessian(output)).min(outputs.len() as f64) / count as f64;
            size.sqrt() as f32 * if key.at(at).unit() < 0.5 { -1.0 } else { 1.0 }
        };
        let weights = Vec::from_iter(outputs.iter().enumerate().map(weight));
        let mut pairs = memory::filled(GradientPair::default(), outputs[0].pairs().len())?;
        job.for_each(pairs.chunks_mut(BLOCK_ROWS).enumerate(), |(block, mixed)| {
            for (output, weight) in outputs.iter().zip(&weights) {
                for (mixed, pair) in mixed.iter_mut().zip(&output.pairs()[block * BLOCK_ROWS..]) {
                    mixed.gradient += weight * pair.gradient;
                    mixed.hessian += share * pair.hessian;
                }
            }
            Ok(())
        })
        .await?;
        mixes.push(Gradients::new(job, pairs).await?);
    }
    Ok(mixes)
}

/// A tree for each output, with the splits of `shape`.
pub(super) async fn fill(
    job: &Job,
    (shape, leaves): (&Tree, &RowLeaves),
    outputs: &[&Gradients],
    params: &TreeParams,
) -> Result<Vec<Tree>> {
    let by_node = |output: &&Gradients| {
        let mut sums = vec![Sums::ZERO; shape.nodes.len()];
        leaves.sums(output.pairs()).for_each(|(leaf, own)| sums[leaf] = own);
        for (at, node) in shape.nodes.iter().enumerate().rev() {
            if let Some(split) = &node.split {
                sums[at] = sums[split.left as usize] + sums[split.right as usize];
            }
        }
        Ok(sums)
    };
    let sums = job.map(outputs.iter(), by_node).await?;
    let cover = |node: usize| sums.iter().map(|sums| sums[node].hessian()).sum();
    let covers: Vec<f64> = (0..shape.nodes.len()).map(cover).collect();
    let scorer = GainScorer::new(params, 1.0);
    let tree = |sums: &Vec<Sums>| {
        let node = |(at, node): (usize, &Node)| {
            let weight = scorer.weight(sums[at], Bounds::NONE);
            scorer.node(node.split.clone(), (weight, covers[at]), at == 0)
        };
        Tree { nodes: shape.nodes.iter().enumerate().map(node).collect() }
    };
    Ok(sums.iter().map(tree).collect())
}
