//! What input may not exceed. `docs/data.md` states each.

use crate::memory::MIB;

pub const MAX_COLUMNS: usize = 1_000_000;

/// Of one column, or of a text label. A code and "missing" then fit 16 bits.
pub const MAX_CATEGORIES: usize = 65_535;

/// Of a CSV cell, or of a category's name.
pub const MAX_CELL_BYTES: usize = MIB;

pub const MAX_CSV_ROW_BYTES: usize = 4 * MIB;
