//! Exact sums of gradients: by row, by bin and by node.

mod grid;
mod histogram;
mod lane_set;
mod pair;
mod pool;

pub use grid::{BLOCK_ROWS, Gradients};
pub use histogram::{
    accumulate_dense, accumulate_sparse, add_into, column_cells, gather_gradients, subtract_from,
};
pub use lane_set::LaneSet;
pub use pair::{GradientPair, Sums};
pub use pool::{HistogramPool, TileHistogram, plane_cells};
