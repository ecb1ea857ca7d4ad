//! What the caller said about a source. The binding has checked each value's type.

use serde::Deserialize;

use super::{ColumnType, Markers, Role, quote};
use crate::bail;
use crate::error::Result;
use crate::setting::Setting;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "train", derive(Deserialize), serde(rename_all = "camelCase", default))]
pub struct ReadOptions {
    pub purpose: ReadPurpose,
    pub labels: Vec<String>,
    pub label_lower: Option<String>,
    pub label_upper: Option<String>,
    pub weight: Option<String>,
    pub base_margins: Vec<String>,
    pub group: Option<String>,
    /// The column that puts the rows in order of time. It may be a feature too.
    pub order_by: Option<String>,
    pub features: Option<Vec<String>>,
    pub ignore: Vec<String>,
    /// Columns to hand back as they were written.
    pub keep: Vec<String>,
    pub keeps_all: bool,
    pub missing: Option<f64>,
    pub markers: Markers,
    pub types: Vec<(String, ColumnType)>,
    /// Refuses what would otherwise be mended with a warning.
    pub strict: bool,
    /// Columns will be derived, so free text and any number of categories are of use.
    pub prepares: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ReadPurpose {
    #[default]
    Learn,
    /// Learning on from a model, whose dictionaries may grow.
    Continue,
    /// Of the targets, only base margins are read.
    Predict,
    /// Features alone, of which any may be absent or unreadable.
    Check,
    /// As for learning, and the other columns are typed too.
    Inspect,
    /// There are no features, and every column is typed.
    Preview,
}

impl ReadPurpose {
    /// Never in the predict build, which therefore holds none of the code for it.
    pub fn reads_labels(self) -> bool {
        cfg!(feature = "train") && matches!(self, Self::Learn | Self::Continue | Self::Inspect)
    }
}

impl ReadOptions {
    /// The columns that are named for a role.
    pub fn named(&self, role: Role) -> &[String] {
        match role {
            Role::Feature => self.features.as_deref().unwrap_or_default(),
            Role::Label => &self.labels,
            Role::LabelLower => self.label_lower.as_slice(),
            Role::LabelUpper => self.label_upper.as_slice(),
            Role::Weight => self.weight.as_slice(),
            Role::BaseMargin => &self.base_margins,
            Role::Group => self.group.as_slice(),
            Role::Order => self.order_by.as_slice(),
            Role::Unused => &self.ignore,
        }
    }

    pub fn declared_type(&self, name: &str) -> Option<ColumnType> {
        self.types.iter().find(|(column, _)| column == name).map(|&(_, kind)| kind)
    }

    /// Spells the names of columns as `header` does, so that `label: 'y'` finds `Y`. No other role
    /// takes a column that is a feature of the `reference`.
    #[cfg(feature = "train")]
    pub fn respell(
        &mut self,
        header: &super::Header,
        reference: Option<&super::Schema>,
    ) -> Result<()> {
        let is_feature =
            |name: &str| reference.is_some_and(|it| it.columns.iter().any(|it| it.name == name));
        let lone =
            [&mut self.label_lower, &mut self.label_upper, &mut self.weight, &mut self.group];
        let lists = [&mut self.labels, &mut self.base_margins];
        header.respell(lone.into_iter().flatten().chain(lists.into_iter().flatten()), is_feature);
        // With a reference, these are matched to its names.
        if reference.is_none() {
            let others = (self.features.iter_mut().flatten())
                .chain(&mut self.ignore)
                .chain(&mut self.order_by)
                .chain(self.types.iter_mut().map(|it| &mut it.0))
                .chain(self.markers.by_column.iter_mut().map(|it| &mut it.0));
            header.respell(others, |_| false);
        }
        self.check()
    }

    pub fn check(&self) -> Result<()> {
        use Setting::{Features, LabelLower, LabelUpper};
        if self.label_lower.is_some() != self.label_upper.is_some() {
            bail!(InvalidOption, "{LabelLower} and {LabelUpper} must be given together.");
        }
        let mut features = rustc_hash::FxHashSet::default();
        if let Some(name) = self.named(Role::Feature).iter().find(|name| !features.insert(*name)) {
            bail!(InvalidOption, "{Features} lists {} twice.", quote(name));
        }
        for role in [Role::Label, Role::LabelLower, Role::LabelUpper, Role::Unused] {
            if let Some(name) = self.named(role).iter().find(|name| features.contains(name)) {
                let (name, setting) = (quote(name), role.setting());
                bail!(InvalidOption, "{name} is in both {Features} and {setting}. Choose one.");
            }
        }
        Ok(())
    }
}
