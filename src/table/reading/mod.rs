//! How a source is read: each column's role, type and spelling.
//!
//! A [`Reading`] is inferred from a source's first rows, or taken from the [`Schema`] that a model
//! kept of one. Training, validation and every way to score then apply it to batches.

mod binding;
mod conventions;
mod features;
mod field;
mod findings;
#[cfg(feature = "train")]
mod infer;
#[cfg(feature = "train")]
mod labels;
#[cfg(feature = "train")]
mod learned;
#[cfg(feature = "train")]
mod measures;
#[cfg(feature = "train")]
mod survey;
mod targets;
#[cfg(feature = "train")]
mod units;

use std::sync::Arc;

use binding::Binding;
pub use conventions::{Conventions, Dialect};
pub use features::Draft;
pub use field::{Field, Role};
pub use findings::Finding;

use super::column::{ColumnReader, Unseen};
use super::{
    Batch, ColumnType, Foreign, Header, Markers, Matrix, ReadOptions, ReadPurpose, Schema, Targets,
    Texts,
};
use crate::error::Result;
use crate::memory;

pub struct Reading {
    /// The features in their order, then the targets by role, then any that are only shown.
    pub fields: Vec<Field>,
    feature_count: usize,
    options: ReadOptions,
    /// See [`Schema::named`].
    named: bool,
    missing: Option<f32>,
    markers: Markers,
    /// With a model's columns, what becomes of a category that it lacks.
    unseen: Option<Unseen>,
    binding: Binding,
    /// The rows that it was applied to.
    rows: usize,
    #[cfg(feature = "train")]
    pub inference: infer::Inference,
    #[cfg(feature = "train")]
    pub totals: super::totals::Totals,
}

/// Rows in their columns' types, before preparation.
#[derive(Clone, Default)]
pub struct TypedRows {
    pub features: Matrix,
    /// The features that are [`Field::is_precise`], unless f32 held all the batch's numbers.
    pub precise: Vec<(usize, Vec<f64>)>,
    /// Each free-text feature, with a text for every row.
    pub texts: Vec<(usize, Texts)>,
    pub targets: Targets,
    /// The cells themselves, if they are to be handed back.
    pub batch: Option<Batch>,
}

impl TypedRows {
    /// As precise as it came.
    pub fn value(&self, row: usize, feature: usize) -> f64 {
        match self.precise.binary_search_by_key(&feature, |column| column.0) {
            Ok(at) => self.precise[at].1[row],
            Err(_) => self.features.get(row, feature).into(),
        }
    }

    /// Empty unless the feature is free text.
    pub fn text(&self, row: usize, feature: usize) -> &str {
        self.texts.iter().find(|column| column.0 == feature).map_or("", |column| column.1.get(row))
    }
}

impl Reading {
    fn empty(options: ReadOptions) -> Self {
        Self {
            fields: Vec::new(),
            feature_count: 0,
            named: true,
            missing: options.missing.map(|it| it as f32).filter(|it| !it.is_nan()),
            markers: options.markers.clone(),
            options,
            unseen: None,
            binding: Binding::default(),
            rows: 0,
            #[cfg(feature = "train")]
            inference: infer::Inference::default(),
            #[cfg(feature = "train")]
            totals: Default::default(),
        }
    }

    /// Reads by the features of a model or data set. [`Self::begin`] comes next.
    pub fn by_schema(schema: &Schema, options: ReadOptions) -> Result<Self> {
        let learns_on = options.purpose == ReadPurpose::Continue;
        let mut reading = Self::empty(options);
        reading.unseen = Some(if learns_on { Unseen::Added } else { Unseen::Missing });
        reading.missing = reading.missing.or(schema.missing);
        if reading.markers.is_empty() {
            reading.markers = schema.markers.clone();
        }
        (reading.named, reading.feature_count) = (schema.named, schema.columns.len());
        reading.fields = memory::with_capacity(schema.columns.len())?;
        for column in &schema.columns {
            let mut reader = ColumnReader {
                missing: reading.missing,
                is_prepared: reading.options.prepares,
                ..ColumnReader::of(column)
            };
            // A column that was a number column by default takes its first value's type.
            if learns_on && column.is_empty && column.kind == ColumnType::Number {
                reader.kind = None;
            }
            let mut field = Field::new(column.name.clone(), Role::Feature, reader);
            field.mark(&reading.markers);
            field.is_precise = match column.foreign.as_deref() {
                Some(foreign) => matches!(foreign, Foreign::Hashed(_)),
                None => column.offset != 0.0 || field.is_prepared_date(),
            };
            field.usual_gaps =
                column.profile.map(|it| it.missing).or(column.is_empty.then_some(1.0));
            reading.fields.push(field);
        }
        Ok(reading)
    }

    /// Readies a reading by `schema` for a source, and forgets any earlier one.
    pub fn begin(&mut self, schema: &Schema, first: &Batch, header: &Header) -> Result<()> {
        let targets = self.target_fields(Some(schema), first, header)?;
        if !targets.is_empty() || self.fields.len() > self.feature_count {
            self.fields.truncate(self.feature_count);
            self.fields.extend(targets);
            self.binding = Binding::default();
        }
        self.rows = 0;
        for field in &mut self.fields {
            (field.mends, field.absent) = Default::default();
        }
        self.forget_conventions(schema);
        Ok(())
    }

    pub fn features(&self) -> &[Field] {
        &self.fields[..self.feature_count]
    }

    pub fn options(&self) -> &ReadOptions {
        &self.options
    }

    /// Encodes a bound batch, of which `draft` may be the first half. Batches must come in order.
    pub fn apply(&mut self, mut batch: Batch, draft: Option<Draft>) -> Result<TypedRows> {
        // Drafting may take the batch's numbers, so all else that reads them comes first.
        let targets = self.encode_targets(&batch)?;
        let draft = draft.map_or_else(|| self.draft(&mut batch), Ok)?;
        let (features, precise) = self.finish(&batch, draft)?;
        let texts = self.texts_of(&batch);
        self.count_absent(&batch);
        #[cfg(feature = "train")]
        if self.options.purpose.reads_labels() {
            self.inference.units.watch(&self.fields, &batch);
        }
        self.rows += batch.rows;
        Ok(TypedRows {
            features,
            precise,
            texts,
            targets,
            batch: self.hands_back_cells().then_some(batch),
        })
    }

    /// For a message.
    pub fn label_name(&self) -> String {
        self.with_role(Role::Label).map(|field| field.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn hands_back_cells(&self) -> bool {
        let ReadOptions { keep, keeps_all, purpose, .. } = &self.options;
        *keeps_all
            || !keep.is_empty()
            || matches!(purpose, ReadPurpose::Inspect | ReadPurpose::Preview)
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &Field> {
        self.fields[self.feature_count..].iter().filter(move |field| field.role == role)
    }

    fn is_bound_to(&self, header: &Arc<Header>) -> bool {
        self.binding
            .header
            .as_ref()
            .is_some_and(|bound| Arc::ptr_eq(bound, header) || bound == header)
    }
}
