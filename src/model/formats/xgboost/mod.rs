//! XGBoost's model files: all that versions 1.7 to 3.x write is read, and 3.2's form is written.
//!
//! A file is untrusted. What loading returns is safe to walk without further checks, and takes
//! memory in proportion to the file, beyond what [`MAX_COLUMNS`] and [`MAX_OUTPUTS`] allow.

mod account;
mod attributes;
mod booster;
mod columns;
mod estimator;
mod learner;
mod options;
mod quantile_order;
mod ranges;
#[cfg(all(test, feature = "train", not(target_arch = "wasm32")))]
mod tests;
mod tree;

pub use options::{LoadOptions, Rounds};
#[cfg(feature = "train")]
pub(super) use {columns::repeated, learner::numbered_classes};

use super::Library;
use super::document::{Field, Value, json, ubjson};
use crate::bail;
use crate::error::Result;
use crate::model::Model;
use crate::table::limits;

pub(super) const MAX_COLUMNS: usize = 1 << 20;
const _: () = assert!(MAX_COLUMNS >= limits::MAX_COLUMNS, "a model of any table must load");
pub const MAX_OUTPUTS: usize = 1 << 16;
/// XGBoost indexes nodes and trees with an i32.
const MAX_INDEX: usize = i32::MAX as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Ubjson,
    Json,
}

impl Model {
    /// Reads either format.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        Self::load_with(bytes, &LoadOptions::default()).map(|(model, _)| model)
    }

    /// Also returns warnings for the user.
    pub fn load_with(bytes: &[u8], options: &LoadOptions) -> Result<(Self, Vec<String>)> {
        if let Some(library) = Library::of(bytes) {
            bail!(
                Unsupported,
                "This is a {} model. Convert it once with {}, and load what model.save() gives.",
                library.name(),
                crate::setting::Setting::Importer
            );
        }
        let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
        if !start.starts_with(b"{") {
            let hint = match start {
                [] => "It is empty.",
                [b'<', ..] => "It looks like a web page: check the URL.",
                [0x80, 2..=5, ..] | [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => {
                    "It looks like a Python pickle: use save_model instead, for LightGBM that of booster_, and for CatBoost with format=\"json\"."
                }
                [b'C', b'B', b'M', b'1', ..] => {
                    "It is CatBoost's binary format: use save_model(name, format=\"json\") instead. Text and embedding features cannot be converted."
                }
                [0x08, ..] => "It may be ONNX, which is only written here.",
                [0x1f, 0x8b, ..] => "It is compressed: unzip it first.",
                [b'[', ..] => "It may come from dump_model: use save_model instead.",
                _ => {
                    "If it is in the old binary format, save it again under a name ending in .ubj."
                }
            };
            bail!(InvalidModel, "This is not an XGBoost model in JSON or UBJSON. {hint}");
        }
        let document = Value::parse(bytes)?;
        let mut doubts = columns::Doubts::default();
        let file = Field { key: "", value: &document };
        let mut model = learner::read(file, &mut doubts)?;
        quantile_order::restore(&mut model);
        // What we saved has been through this before, and opens as it was.
        let is_estimator = estimator::saved(&model) && !learner::is_ours(file);
        if is_estimator {
            model.schema.missing = estimator::missing(&model);
        }
        let warnings = options.apply(&mut model, &doubts, is_estimator)?;
        Ok((model, warnings))
    }

    pub fn save(&self, format: Format) -> Vec<u8> {
        let model = quantile_order::ascending(self);
        let document = learner::write(&model);
        match format {
            Format::Ubjson => {
                let mut bytes = Vec::new();
                ubjson::write(&document, &mut bytes);
                bytes
            }
            Format::Json => json::to_string(&document).into_bytes(),
        }
    }
}

/// A count as XGBoost's parameter blocks hold it.
fn parameter(count: usize) -> Value<'static> {
    Value::text(count.to_string())
}
