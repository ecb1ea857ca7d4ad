//! What a booster must stay within, so that it fits in memory and its file loads again.

use crate::bail;
use crate::error::Result;
use crate::memory::MIB;
use crate::model::MAX_OUTPUTS;
use crate::pages::Dataset;
use crate::setting::Setting;
use crate::tree::{Condition, Node, Tree};

/// All that wasm can address, less room for histograms, pages in flight and stacks.
const USABLE_BYTES: u64 = (4096 - 256) * MIB as u64;

/// What a file may hold, less room for all that is not a tree.
const MAX_TREES_BYTES: u64 = 448 * MIB as u64;

/// What a tree, a node and a split on categories take in UBJSON, at most.
const TREE_BYTES: u64 = 680;
const NODE_BYTES: u64 = 34;
const CATEGORY_SPLIT_BYTES: u64 = 20;

/// Refuses, before any work, a round that no file could hold, or per-row state that wasm cannot.
pub(super) fn check_round(data: &Dataset, outputs: usize, parallel_trees: usize) -> Result<()> {
    if outputs > MAX_OUTPUTS {
        bail!(
            LimitExceeded,
            "A model has from 1 to {MAX_OUTPUTS} outputs, but this needs {outputs}."
        );
    }
    let (trees, most) =
        (outputs as u64 * parallel_trees as u64, MAX_TREES_BYTES / (TREE_BYTES + NODE_BYTES));
    if trees > most {
        bail!(
            LimitExceeded,
            "{outputs} outputs with num_parallel_tree {parallel_trees} make {trees} trees in each \
             round, and a model holds from 0 to {most}."
        );
    }
    // A margin, a gradient pair and a place in a partition for each output; a label and a weight.
    let row_bytes = 14 * outputs as u64 + 8;
    let (state, pages) = (row_bytes * data.rows() as u64, data.stats().bytes_in_memory as u64);
    if state + pages > USABLE_BYTES {
        let [state, pages, usable] = [state, pages, USABLE_BYTES].map(|bytes| bytes / MIB as u64);
        bail!(
            OutOfMemory,
            "{} rows with {outputs} outputs need {state} MiB of training state, beside {pages} MiB \
             of pages, and WebAssembly has {usable} MiB for both. Use fewer rows or a lower {}.",
            data.rows(),
            Setting::MemoryLimit
        );
    }
    Ok(())
}

/// Follows the size of a growing model's file.
#[derive(Default)]
pub(super) struct FileSize {
    trees: usize,
    bytes: u64,
}

impl FileSize {
    /// Counts those of the model's `trees` that it has not met.
    pub fn catch_up(&mut self, trees: &[Tree]) -> Result<()> {
        trees.iter().skip(self.trees).try_for_each(|tree| self.add(tree))
    }

    pub fn add(&mut self, tree: &Tree) -> Result<()> {
        self.trees += 1;
        self.bytes += TREE_BYTES + tree.nodes.iter().map(node_bytes).sum::<u64>();
        if self.bytes > MAX_TREES_BYTES {
            bail!(
                LimitExceeded,
                "The model passes {} MiB at tree {}, and could not be saved. Lower {}, max_depth or \
                 num_parallel_tree.",
                MAX_TREES_BYTES / MIB as u64,
                self.trees,
                Setting::Rounds
            );
        }
        Ok(())
    }
}

fn node_bytes(node: &Node) -> u64 {
    match node.split.as_ref().map(|split| &split.condition) {
        Some(Condition::Categories(codes)) => {
            NODE_BYTES + CATEGORY_SPLIT_BYTES + 4 * codes.len() as u64
        }
        _ => NODE_BYTES,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;
    use crate::model::{Ensemble, Format, Model};

    #[test]
    fn the_count_is_just_above_the_files_growth_and_ends_at_the_limit() {
        let tree = Tree { nodes: vec![Node::default(); 1000] };
        let file_bytes = |trees: usize| {
            let ensemble = Ensemble {
                trees: vec![tree.clone(); trees],
                tree_outputs: vec![0; trees],
                round_ends: (1..=trees as u32).collect(),
                ..Ensemble::default()
            };
            let model = Model { ensemble, base_score: vec![0.0], ..Model::default() };
            model.save(Format::Ubjson).len() as u64
        };
        let (mut size, growth) = (FileSize::default(), file_bytes(2) - file_bytes(1));
        size.add(&tree).unwrap();
        assert!((growth..growth + 100).contains(&size.bytes), "{growth}, {}", size.bytes);
        size.bytes = MAX_TREES_BYTES - growth + 1;
        assert_eq!(size.add(&tree).unwrap_err().code, Code::LimitExceeded);
    }
}
