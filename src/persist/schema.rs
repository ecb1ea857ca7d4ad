//! A schema as records hold it, apart from the live type so that the two can change apart.

use serde::{Deserialize, Serialize};

use crate::table::text::Convention;
use crate::table::{Column, ColumnType, LabelType, Markers, Profile, RoleNames, Schema, Spelling};

/// All that format version 1 has. A checkpoint's fingerprint is of this part alone.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredSchema {
    columns: Vec<(String, ColumnType, Vec<String>, bool)>,
    named: bool,
    label_names: Vec<String>,
    has_boolean_labels: bool,
    label_texts: Option<Vec<String>>,
    /// The columns of the bounds, the base margins and the group.
    roles: (Vec<String>, Vec<String>, Vec<String>),
    missing: Option<f32>,
}

/// What format version 2 adds.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct StoredReading {
    /// The features', and then the label's if it has a unit.
    columns: Vec<ColumnReading>,
    weight: Vec<String>,
    markers: Markers,
    exact_labels: Vec<f64>,
}

/// A column's convention, whether its years come first, its unit, its offset and its profile.
type ColumnReading = (Option<Convention>, bool, StoredUnit, f64, Option<Profile>);

#[derive(Default, Serialize, Deserialize)]
enum StoredUnit {
    #[default]
    None,
    /// Of the first part of a time such as `59:30`.
    Minutes,
    Named(String),
}

impl StoredUnit {
    fn name(self) -> Option<String> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }
}

impl From<Schema> for StoredSchema {
    fn from(
        Schema { columns, named, label_names, label_type, roles, missing, .. }: Schema,
    ) -> Self {
        Self {
            columns: columns
                .into_iter()
                .map(|it| (it.name, it.kind, it.categories, it.is_empty))
                .collect(),
            named,
            label_names,
            has_boolean_labels: label_type == LabelType::Boolean,
            label_texts: if let LabelType::Text(texts) = label_type { Some(texts) } else { None },
            roles: (roles.bounds, roles.base_margins, roles.group),
            missing,
        }
    }
}

impl StoredReading {
    pub fn of(schema: &Schema) -> Self {
        let column = |it: &Column| {
            let unit = match it.spelling.unit() {
                Some(name) => StoredUnit::Named(name.into()),
                None if it.spelling == Spelling::MinutesFirst => StoredUnit::Minutes,
                None => StoredUnit::None,
            };
            (it.convention, it.spelling == Spelling::YearFirst, unit, it.offset, it.profile)
        };
        let label = |unit| (None, false, StoredUnit::Named(unit), 0.0, None);
        let label = schema.roles.label_unit.clone().map(label);
        Self {
            columns: schema.columns.iter().map(column).chain(label).collect(),
            weight: schema.roles.weight.clone(),
            markers: schema.markers.clone(),
            exact_labels: schema.exact_labels.clone(),
        }
    }
}

impl StoredSchema {
    pub fn with(self, reading: StoredReading) -> Schema {
        let mut more = reading.columns.into_iter();
        let column = |(name, kind, categories, is_empty)| {
            let (convention, is_year_first, unit, offset, profile) =
                more.next().unwrap_or_default();
            let is_minutes_first = matches!(unit, StoredUnit::Minutes);
            Column {
                name,
                kind,
                categories,
                is_empty,
                convention,
                spelling: Spelling::of(is_year_first, is_minutes_first, unit.name()),
                offset,
                profile,
                foreign: None,
            }
        };
        let columns = self.columns.into_iter().map(column).collect();
        let label_unit = more.next().and_then(|label| label.2.name());
        let (bounds, base_margins, group) = self.roles;
        Schema {
            columns,
            named: self.named,
            label_names: self.label_names,
            label_type: match self.label_texts {
                Some(texts) => LabelType::Text(texts),
                None if self.has_boolean_labels => LabelType::Boolean,
                None => LabelType::Number,
            },
            roles: RoleNames { bounds, base_margins, group, weight: reading.weight, label_unit },
            missing: self.missing,
            markers: reading.markers,
            exact_labels: reading.exact_labels,
        }
    }
}
