//! A schema as records hold it, apart from the live type so that the two can change apart.

use serde::{Deserialize, Serialize};

use crate::table::{Column, ColumnType, LabelType, RoleNames, Schema};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSchema {
    columns: Vec<(String, ColumnType, Vec<String>, bool)>,
    named: bool,
    label_names: Vec<String>,
    has_boolean_labels: bool,
    label_texts: Option<Vec<String>>,
    roles: RoleNames,
    missing: Option<f32>,
}

impl From<Schema> for StoredSchema {
    fn from(Schema { columns, named, label_names, label_type, roles, missing }: Schema) -> Self {
        Self {
            columns: columns
                .into_iter()
                .map(|it| (it.name, it.kind, it.categories, it.is_empty))
                .collect(),
            named,
            label_names,
            has_boolean_labels: label_type == LabelType::Boolean,
            label_texts: if let LabelType::Text(texts) = label_type { Some(texts) } else { None },
            roles,
            missing,
        }
    }
}

impl From<StoredSchema> for Schema {
    fn from(stored: StoredSchema) -> Self {
        let column =
            |(name, kind, categories, is_empty)| Column { name, kind, categories, is_empty };
        Self {
            columns: stored.columns.into_iter().map(column).collect(),
            named: stored.named,
            label_names: stored.label_names,
            label_type: match stored.label_texts {
                Some(texts) => LabelType::Text(texts),
                None if stored.has_boolean_labels => LabelType::Boolean,
                None => LabelType::Number,
            },
            roles: stored.roles,
            missing: stored.missing,
        }
    }
}
