//! What input may not exceed. `docs/data.md` states each.

use crate::memory::MIB;

pub const MAX_COLUMNS: usize = 1 << 20;

/// Of one column, or of a text label. A code and "missing" then fit 16 bits.
pub const MAX_CATEGORIES: usize = 65_535;

/// Of a column that preparation turns into numbers. Further names count as unknown.
pub const MAX_PREPARED_CATEGORIES: usize = 1 << 20;

/// Of a CSV cell, or of a category's name.
pub const MAX_CELL_BYTES: usize = MIB;

pub const MAX_CSV_ROW_BYTES: usize = 4 * MIB;

/// The rows from which types and conventions are first decided.
pub const SAMPLE_ROWS: usize = 10_000;

/// Wide tables are sampled by fewer rows, to bound the memory that waits for a decision.
pub fn sample_rows(columns: usize) -> usize {
    (2_000_000 / columns.max(1)).clamp(20, SAMPLE_ROWS)
}
