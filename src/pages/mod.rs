//! Rows in pages, and pages in memory or in a store.

mod binned;
mod binner;
mod cache;
mod columns;
mod cursor;
mod dataset;
mod feed;
mod lanes;
mod layout;
mod manifest;
mod margin_cache;
mod page;
pub mod quantiles;
mod raw;
mod reader;
mod resident;
mod source;
mod spool;
mod storage;
pub mod store;

pub use binned::{BinnedPage, SparseEntry};
pub use columns::{ColumnCopy, Entry, EntryOrder};
pub use dataset::{Dataset, DatasetOptions, DatasetStats};
pub use lanes::PageLanes;
pub use layout::{BYTE_CODES, Layout, MAX_LANES, MAX_PAGE_ROWS, Member, Tile, TileKind};
pub use manifest::Manifest;
pub use margin_cache::MarginCache;
pub use page::Page;
pub use reader::{PageReader, Pages};
pub use resident::ResidentPages;
pub use source::BinnedPages;
pub use spool::Spool;
pub use storage::Reservation;
