//! What the caller said about a source. js/input/options.ts has checked each value's type.

use super::csv::CsvOptions;
use super::{ColumnType, quote};
use crate::bail;
use crate::error::Result;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub purpose: ReadPurpose,
    pub labels: Vec<String>,
    pub label_lower: Option<String>,
    pub label_upper: Option<String>,
    pub weight: Option<String>,
    pub base_margins: Vec<String>,
    pub group: Option<String>,
    pub features: Option<Vec<String>>,
    pub ignore: Vec<String>,
    /// Columns to hand back as they are, beside the features.
    pub keep: Vec<String>,
    pub missing: Option<f64>,
    pub types: Vec<(String, ColumnType)>,
    pub csv: CsvOptions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReadPurpose {
    #[default]
    Learn,
    /// Learning on from a model, whose dictionaries may grow.
    Continue,
    /// Of the targets, only base margins are read.
    Predict,
    /// There are no features, and every column is kept.
    Preview,
}

impl ReadPurpose {
    pub fn learns(self) -> bool {
        matches!(self, Self::Learn | Self::Continue)
    }
}

impl ReadOptions {
    /// The columns that hold targets, each with the option that names it.
    pub fn target_columns(&self) -> impl Iterator<Item = (&String, &'static str)> {
        let roles = [
            (&self.labels[..], "label"),
            (self.label_lower.as_slice(), "labelLower"),
            (self.label_upper.as_slice(), "labelUpper"),
            (self.weight.as_slice(), "weight"),
            (&self.base_margins[..], "baseMargin"),
            (self.group.as_slice(), "group"),
        ];
        roles.into_iter().flat_map(|(names, role)| names.iter().map(move |name| (name, role)))
    }

    pub fn check(&self) -> Result<()> {
        if self.label_lower.is_some() != self.label_upper.is_some() {
            bail!(InvalidOption, "labelLower and labelUpper must be given together.");
        }
        let mut features = rustc_hash::FxHashSet::default();
        if let Some(name) = self.features.iter().flatten().find(|name| !features.insert(*name)) {
            bail!(InvalidOption, "features lists {} twice.", quote(name));
        }
        let labels = self.target_columns().filter(|(_, role)| role.starts_with("label"));
        let mut barred = labels.chain(self.ignore.iter().map(|name| (name, "ignore")));
        if let Some((name, option)) = barred.find(|(name, _)| features.contains(name)) {
            bail!(InvalidOption, "{} is in both features and {option}. Choose one.", quote(name));
        }
        Ok(())
    }
}
