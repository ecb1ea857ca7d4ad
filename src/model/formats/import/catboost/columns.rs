//! The user's columns, the columns that are derived from their categories, and the splits on both.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::file::{Ctr, Element, Feature, Features, File, SourceSplit};
use super::statistics::Tables;
use crate::error::{Error, Result};
use crate::model::formats::import::forest::Test;
use crate::model::formats::import::{check_names, checked_columns, invalid};
use crate::prepare::{KeyPart, Lookup, Preparation, Step, extend_key};
use crate::table::{Column, ColumnType, Foreign, Hashes, Schema};
use crate::tree::Condition;
use crate::{bail, error};

/// Derived values and bytes of names for each byte of the file. Real files stay below two.
const GROWTH: usize = 8;

pub struct Columns {
    input: Schema,
    /// Empty if the trees read the user's columns.
    steps: Vec<Step>,
    width: usize,
    /// By `split_index`.
    borders: Vec<Border>,
    /// What [`GROWTH`] still allows.
    room: usize,
}

/// Values above it go right.
struct Border {
    column: usize,
    value: f32,
    missing_is_above: bool,
}

/// By its `feature_index`, each feature of one kind and its column.
struct Places<'a>(FxHashMap<usize, (&'a Feature, usize)>);

impl<'a> Places<'a> {
    fn new(features: &'a [Feature], columns: &[usize]) -> Self {
        Self(features.iter().zip(columns).map(|(it, &at)| (it.feature_index, (it, at))).collect())
    }

    fn get(&self, index: usize) -> Result<(&'a Feature, usize)> {
        let absent = || invalid(format!("a CTR reads feature {index}, which the model lacks"));
        self.0.get(&index).copied().ok_or_else(absent)
    }
}

impl Columns {
    /// `labels` is a schema without columns.
    pub fn read(file: &File, labels: &Schema, file_bytes: usize) -> Result<Self> {
        let info = &file.features_info;
        if info.text_features.is_some() || info.embedding_features.is_some() {
            return Err(text_features());
        }
        let (input, places) = read_input(info, labels)?;
        let (floats, categorical) = places.split_at(info.float_features.len());
        let room = file_bytes.saturating_mul(GROWTH);
        let mut columns = Self { input, steps: Vec::new(), width: 0, borders: Vec::new(), room };

        let derives = !info.ctrs.is_empty()
            || info.categorical_features.iter().any(|it| !it.values.is_empty());
        for (feature, &column) in info.float_features.iter().zip(floats) {
            let prepared = if derives { columns.add_step(Step::Copy { column }) } else { column };
            columns.add_borders(prepared, &feature.borders, feature.missing_is_above());
        }
        for (feature, &column) in info.categorical_features.iter().zip(categorical) {
            feature.values.iter().try_for_each(|&hash| columns.add_one_hot(column, hash as u32))?;
        }
        let tables = Tables::read(file)?;
        let kinds = [
            Places::new(&info.float_features, floats),
            Places::new(&info.categorical_features, categorical),
        ];
        for ctrs in info.ctrs.chunk_by(|a, b| a.elements == b.elements) {
            columns.add_statistics(ctrs, key_parts(&ctrs[0].elements, &kinds)?, &tables)?;
        }
        columns.learn_categories(info, categorical)?;
        if derives {
            checked_columns(columns.width)?;
        }
        Ok(columns)
    }

    pub fn test(&self, split: &SourceSplit) -> Result<Test> {
        if !matches!(&*split.split_type, "FloatFeature" | "OneHotFeature" | "OnlineCtr") {
            return Err(text_features());
        }
        let index = split.split_index;
        let border =
            self.borders.get(index).filter(|it| split.border.is_none_or(|own| own == it.value));
        let border = border
            .ok_or_else(|| invalid(format!("split {index} is not among the features' borders")))?;
        Ok(Test {
            column: border.column,
            condition: Condition::Below(border.value.next_up()),
            missing_left: !border.missing_is_above,
            gain: None,
        })
    }

    /// The columns of the trees, and how to derive them.
    pub fn into_schema(self) -> (Schema, Option<Arc<Preparation>>) {
        if self.steps.is_empty() {
            return (self.input, None);
        }
        let preparation = Preparation {
            input: Arc::new(self.input),
            steps: self.steps,
            ..Preparation::default()
        };
        (preparation.schema(), Some(Arc::new(preparation)))
    }

    fn spend(&mut self, size: usize) -> Result<()> {
        let fault =
            || error!(LimitExceeded, "its category statistics would be far larger than the file");
        self.room = self.room.checked_sub(size).ok_or_else(fault)?;
        Ok(())
    }

    /// Returns its first column.
    fn add_step(&mut self, step: Step) -> usize {
        let first = self.width;
        self.width += step.width();
        self.steps.push(step);
        first
    }

    fn add_lookup(&mut self, lookup: Lookup) -> Result<usize> {
        let mut columns = Vec::from_iter(lookup.parts.iter().map(|part| part.column));
        columns.sort_unstable();
        columns.dedup();
        let names: usize = columns.iter().map(|&at| self.input.columns[at].name.len()).sum();
        self.spend(names.saturating_mul(lookup.unseen.len()))?;
        Ok(self.add_step(Step::Lookup { columns, lookup }))
    }

    fn add_borders(&mut self, column: usize, borders: &[f32], missing_is_above: bool) {
        self.borders.extend(borders.iter().map(|&value| Border {
            column,
            value,
            missing_is_above,
        }));
    }

    fn add_one_hot(&mut self, column: usize, hash: u32) -> Result<()> {
        let derived = self.add_lookup(Lookup {
            name: format!("onehot{}", self.width),
            parts: vec![KeyPart { column, is: Some(hash), ..KeyPart::default() }],
            keys: vec![extend_key(0, 1)],
            records: vec![1.0],
            unseen: vec![0.0],
        })?;
        self.add_borders(derived, &[0.5], false);
        Ok(())
    }

    /// `ctrs` all have the key of these `parts`.
    fn add_statistics(&mut self, ctrs: &[Ctr], parts: Vec<KeyPart>, tables: &Tables) -> Result<()> {
        let lookup = tables.lookup(ctrs, |size| self.spend(size))?;
        let first =
            self.add_lookup(Lookup { name: format!("ctr{}", self.width), parts, ..lookup })?;
        for (ctr, column) in ctrs.iter().zip(first..) {
            self.add_borders(column, &ctr.borders, false);
        }
        Ok(())
    }

    /// Tells each categorical column the hashes that the model has for it, and any names for them.
    fn learn_categories(&mut self, info: &Features, categorical: &[usize]) -> Result<()> {
        let mut all = FxHashMap::from_iter(categorical.iter().map(|&at| (at, Hashes::default())));
        for step in &self.steps {
            let Step::Lookup { lookup, .. } = step else { continue };
            let [KeyPart { column, is, above: None, .. }] = lookup.parts[..] else { continue };
            let hashes = all.entry(column).or_default();
            match is {
                Some(hash) => hashes.known.push(hash),
                None => {
                    hashes.known.extend(
                        lookup.keys.iter().filter_map(|&key| super::statistics::hash_in(key)),
                    );
                    hashes.is_complete = true;
                }
            }
        }
        let names =
            FxHashMap::from_iter(info.cat_features_hash.iter().map(|it| (it.hash, &it.value)));
        for (at, mut hashes) in all {
            hashes.known.sort_unstable();
            hashes.known.dedup();
            let found: Option<Vec<&String>> =
                hashes.known.iter().map(|hash| names.get(hash).copied()).collect();
            let found = found.filter(|_| hashes.is_complete).unwrap_or_default();
            found.iter().try_for_each(|name| self.spend(name.len()))?;
            let column = &mut self.input.columns[at];
            (column.kind, column.categories) =
                (ColumnType::Category, found.into_iter().cloned().collect());
            column.foreign = Some(Arc::new(Foreign::Hashed(hashes)));
        }
        Ok(())
    }
}

fn text_features() -> Error {
    error!(
        Unsupported,
        "it has text or embedding features, which cannot be converted. Train it without them"
    )
}

/// Also returns the column of each float feature, and then of each categorical one.
fn read_input(info: &Features, labels: &Schema) -> Result<(Schema, Vec<usize>)> {
    let features = || info.float_features.iter().chain(&info.categorical_features);
    let mut positions = Vec::from_iter(features().map(|it| it.flat_feature_index));
    positions.sort_unstable();
    if !positions.is_sorted_by(|a, b| a < b) {
        bail!(InvalidModel, "two features have the same flat_feature_index");
    }
    let is_nameless = |it: &Feature| {
        it.feature_id.is_empty() || it.feature_id == it.flat_feature_index.to_string()
    };
    let named = !features().all(is_nameless);
    // Unused features may have been dropped. Without names, the others must keep their positions.
    let count =
        if named { positions.len() } else { positions.last().map_or(0, |it| it.saturating_add(1)) };
    let column = |at| Column { name: format!("f{at}"), ..Column::default() };
    let mut columns = Vec::from_iter((0..checked_columns(count)?).map(column));
    let mut places = Vec::new();
    for Feature { feature_id, flat_feature_index: position, .. } in features() {
        let at =
            if named { positions.partition_point(|other| other < position) } else { *position };
        if named && !feature_id.is_empty() {
            columns[at].name.clone_from(feature_id);
        }
        places.push(at);
    }
    let schema = Schema { columns, named, ..labels.clone() };
    check_names(&schema).map(|()| (schema, places))
}

fn key_parts(elements: &[Element], [floats, categorical]: &[Places; 2]) -> Result<Vec<KeyPart>> {
    if elements.is_empty() {
        bail!(InvalidModel, "a CTR has no elements");
    }
    let part = |element: &Element| {
        let plain = |column| KeyPart { column, ..KeyPart::default() };
        Ok(match *element {
            Element::Category { cat_feature_index } => plain(categorical.get(cat_feature_index)?.1),
            Element::Is { cat_feature_index, value } => {
                KeyPart { is: Some(value as u32), ..plain(categorical.get(cat_feature_index)?.1) }
            }
            Element::Above { float_feature_index, border } => {
                let (feature, column) = floats.get(float_feature_index)?;
                let missing_is_above = feature.missing_is_above();
                KeyPart { above: Some(border.to_bits()), missing_is_above, ..plain(column) }
            }
        })
    };
    elements.iter().map(part).collect()
}
