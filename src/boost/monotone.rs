//! Restores monotone constraints to a tree whose leaves got new values after it was grown.

use crate::tree::Tree;

/// Halving an interval of f32 this often leaves nothing of it.
const BISECTIONS: usize = 32;
/// A leaf that no row reached gives way to those that rows did.
const LEAST_COVER: f64 = 1e-30;

/// From the leaves up, makes the two sides of each constrained split meet where they overlap.
/// That keeps the order of the splits below, and a tree that is monotone stays as it is.
pub(super) fn enforce(tree: &mut Tree, directions: &[i8]) {
    let mut leaves_under = vec![Vec::new(); tree.nodes.len()];
    for (node, _) in tree.breadth_first().into_iter().rev() {
        let Some(split) = &tree.nodes[node].split else {
            leaves_under[node].push(node);
            continue;
        };
        let [mut left, right] = [split.left, split.right]
            .map(|child| std::mem::take(&mut leaves_under[child as usize]));
        match directions[split.column as usize] {
            0 => {}
            1.. => separate(tree, &left, &right),
            _ => separate(tree, &right, &left),
        }
        left.extend(right);
        leaves_under[node] = left;
    }
}

/// Clamps both sets of leaves at the level that moves their rows least, in squared error.
fn separate(tree: &mut Tree, lower: &[usize], upper: &[usize]) {
    let nodes = &mut tree.nodes;
    let mut top = lower.iter().map(|&leaf| nodes[leaf].value).fold(f32::MIN, f32::max);
    let mut bottom = upper.iter().map(|&leaf| nodes[leaf].value).fold(f32::MAX, f32::min);
    if top <= bottom {
        return;
    }
    let pull = |leaves: &[usize], sign: f32, level: f32| -> f64 {
        let excess = |&leaf: &usize| {
            let cover = f64::from(nodes[leaf].cover).max(LEAST_COVER);
            cover * f64::from((sign * (nodes[leaf].value - level)).max(0.0))
        };
        leaves.iter().map(excess).sum()
    };
    for _ in 0..BISECTIONS {
        let level = bottom.midpoint(top);
        if pull(lower, 1.0, level) > pull(upper, -1.0, level) {
            bottom = level;
        } else {
            top = level;
        }
    }
    lower.iter().for_each(|&leaf| nodes[leaf].value = nodes[leaf].value.min(top));
    upper.iter().for_each(|&leaf| nodes[leaf].value = nodes[leaf].value.max(top));
}
