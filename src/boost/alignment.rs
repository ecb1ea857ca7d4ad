//! Matches a model's columns and categories with a data set's, by name.
//!
//! Trees are rewritten for the data and not the rows for the model: there are far fewer of them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::model::{Ensemble, Model};
use crate::pages::Dataset;
use crate::setting::Setting;
use crate::table::{Column, ColumnType, Dictionary, Profile, Schema};
use crate::tree::{Condition, Split, Tree};
use crate::{bail, error};

pub struct Alignment {
    /// By the model's column.
    columns: Vec<Match>,
}

struct Match {
    data_column: u32,
    /// The model's code for each of the data's, or `None` where the two agree on all.
    model_codes: Option<Vec<Option<u32>>>,
    /// The model's offset less the data's.
    shift: f64,
}

impl Alignment {
    pub fn new(model: &Schema, data: &Dataset) -> Result<Self> {
        if let (Some(marker), None) = (model.missing, data.schema().missing) {
            bail!(
                InvalidData,
                "The model reads {marker} as missing, but the data set was built without it in {}.",
                Setting::Missing
            );
        }
        check_roles(model, data)?;
        let places = places(model, data.schema())?;
        let columns = model.columns.iter().zip(places).map(|(ours, place)| {
            let theirs = &data.schema().columns[place];
            if (ours.zero_is_missing() || ours.offset != 0.0) && ours.foreign != theirs.foreign {
                bail!(
                    InvalidData,
                    "The model reads column \"{}\" as LightGBM does, and the data set did not. Pass the source itself.",
                    ours.name
                );
            }
            let is_empty = ours.is_empty || data.missing_counts()[place] == data.rows();
            if !is_empty && ours.categories.is_empty() != theirs.categories.is_empty() {
                let kind = |column: &Column| if column.categories.is_empty() { "numbers" } else { "categories" };
                bail!(
                    InvalidData,
                    "Column \"{}\" holds {} in the model and {} in the data set. Set its type in {}.",
                    ours.name,
                    kind(ours),
                    kind(theirs), Setting::Types
                );
            }
            Ok(Match { data_column: place as u32, model_codes: model_codes(ours, theirs), shift: ours.offset - theirs.offset })
        });
        Ok(Self { columns: columns.collect::<Result<_>>()? })
    }

    /// Aligns a model that is about to get more trees from `data`, and teaches it the new categories.
    pub fn for_training(model: &mut Model, data: &Dataset) -> Result<Self> {
        let places = places(&model.schema, data.schema())?;
        if places.len() < data.schema().columns.len() {
            bail!(
                InvalidData,
                "The data set has columns that the model lacks. List the model's in {}.",
                Setting::Features
            );
        }
        let mut added: Vec<Range<u32>> = Vec::new();
        for (ours, theirs) in
            model.schema.columns.iter_mut().zip(places.iter().map(|&at| &data.schema().columns[at]))
        {
            if ours.is_empty && !theirs.is_empty {
                *ours = Column { name: std::mem::take(&mut ours.name), ..theirs.clone() };
            }
            ours.profile = ours.profile.zip(theirs.profile).map(|(ours_before, added)| {
                let shift = |value: f32| (f64::from(value) + theirs.offset - ours.offset) as f32;
                let Profile { least, most, .. } = if theirs.is_empty {
                    ours_before
                } else {
                    Profile { least: shift(added.least), most: shift(added.most), ..added }
                };
                ours_before.joined(Profile { least, most, ..added })
            });
            let known = ours.categories.len() as u32;
            if !theirs.is_empty
                && (ours.kind == ColumnType::Category) != (theirs.kind == ColumnType::Category)
            {
                bail!(
                    InvalidData,
                    "Column \"{}\" must have the same type as in the model. Set it in {}.",
                    ours.name,
                    Setting::Types
                );
            }
            if let Some(codes) = model_codes(ours, theirs).filter(|_| known > 0) {
                let unknown =
                    theirs.categories.iter().zip(codes).filter(|(_, code)| code.is_none());
                ours.categories.extend(unknown.map(|(name, _)| name.clone()));
            }
            added.push(known..ours.categories.len() as u32);
        }
        // The old trees never saw the new names, and go on sending them the way of missing values.
        for split in
            model.ensemble.trees.iter_mut().flat_map(splits_mut).filter(|split| !split.missing_left)
        {
            if let Condition::Categories(codes) = &mut split.condition {
                codes.extend(added[split.column as usize].clone());
                codes.sort_unstable();
                codes.dedup();
            }
        }
        Self::new(&model.schema, data)
    }

    /// Whether the data set's rows are just what the model takes.
    pub fn is_identity(&self, data: &Dataset) -> bool {
        let is_same = |(at, column): (u32, &Match)| {
            column.data_column == at && column.model_codes.is_none() && column.shift == 0.0
        };
        self.columns.len() == data.schema().columns.len() && (0..).zip(&self.columns).all(is_same)
    }

    /// Spells out the whole mapping, for a cache key.
    pub(super) fn describe(&self, mut write: impl FnMut(&[u32])) {
        for Match { data_column, model_codes, shift } in &self.columns {
            write(&bytemuck::cast::<_, [u32; 2]>(*shift));
            write(&[*data_column, model_codes.is_some().into()]);
            model_codes.iter().flatten().for_each(|code| write(&[code.unwrap_or(u32::MAX)]));
        }
    }

    /// The tree as it applies to the data set's rows.
    pub fn to_data(&self, tree: &Tree) -> Tree {
        let mut tree = tree.clone();
        for split in splits_mut(&mut tree) {
            let Match { data_column, model_codes, shift } = &self.columns[split.column as usize];
            shift_threshold(split, *shift);
            split.column = *data_column;
            if let (Condition::Categories(right), Some(model_codes)) =
                (&mut split.condition, model_codes)
            {
                let goes_right = |code: &Option<u32>| {
                    code.map_or(!split.missing_left, |code| right.binary_search(&code).is_ok())
                };
                let codes = (0..)
                    .zip(model_codes)
                    .filter(|(_, code)| goes_right(code))
                    .map(|(code, _)| code);
                // A code that no row has keeps the set from being empty.
                *right = codes.chain([model_codes.len() as u32]).collect();
            }
        }
        tree
    }

    /// Some of a model's trees as they apply to the data set's rows, as one round.
    pub fn ensemble_to_data(
        &self,
        ensemble: &Ensemble,
        trees: impl Iterator<Item = usize>,
    ) -> Ensemble {
        let mut aligned = Ensemble::default();
        for tree in trees {
            aligned.trees.push(self.to_data(&ensemble.trees[tree]));
            aligned.tree_outputs.push(ensemble.tree_outputs[tree]);
            aligned.tree_weights.push(ensemble.tree_weight(tree));
        }
        aligned.round_ends.push(aligned.trees.len() as u32);
        aligned
    }

    /// A tree from the updaters, as it goes into a model aligned by [`Self::for_training`]. If they
    /// changed an `original` of the model's, its conditions stay as they were.
    pub(super) fn to_model(&self, mut tree: Tree, original: Option<&Tree>) -> Tree {
        if let Some(original) = original {
            for (node, before) in tree.nodes.iter_mut().zip(&original.nodes) {
                if let (Some(split), Some(before)) = (&mut node.split, &before.split) {
                    *split = Split { gain: split.gain, ..before.clone() };
                }
            }
            return tree;
        }
        for split in splits_mut(&mut tree) {
            let is_ours = |column: &Match| column.data_column == split.column;
            let same_place =
                self.columns.get(split.column as usize).filter(|column| is_ours(column));
            let column = same_place
                .map(|_| split.column as usize)
                .or_else(|| self.columns.iter().position(is_ours));
            let column = column.expect("the model has every column of its training data");
            split.column = column as u32;
            shift_threshold(split, -self.columns[column].shift);
            if let (Condition::Categories(right), Some(model_codes)) =
                (&mut split.condition, &self.columns[column].model_codes)
            {
                *right = right.iter().filter_map(|&code| model_codes[code as usize]).collect();
                right.sort_unstable();
            }
        }
        tree
    }
}

/// Refuses a data set that was built without a role that the model was trained with.
fn check_roles(model: &Schema, data: &Dataset) -> Result<()> {
    let targets = data.targets();
    let lacks_group = targets.groups.is_empty() && !targets.labels.is_empty();
    for (option, names, is_lacking) in [
        (Setting::BaseMargin, &model.roles.base_margins, targets.base_margins.is_empty()),
        (Setting::Group, &model.roles.group, lacks_group),
    ] {
        if let Some(name) = names.first().filter(|_| is_lacking) {
            bail!(
                InvalidData,
                "The model was trained with \"{name}\" as its {option}, but the data set has none. Build it with the {option} option."
            );
        }
    }
    Ok(())
}

/// Moves a threshold between columns with different offsets. Values reach it as soon as they round
/// to it, so the true boundary lies half a step below.
fn shift_threshold(split: &mut Split, shift: f64) {
    if let Condition::Below(threshold) = &mut split.condition
        && shift != 0.0
        && threshold.is_finite()
    {
        let boundary = f64::from(threshold.next_down()).midpoint((*threshold).into());
        *threshold = (boundary + shift) as f32;
    }
}

fn splits_mut(tree: &mut Tree) -> impl Iterator<Item = &mut Split> {
    tree.nodes.iter_mut().filter_map(|node| node.split.as_mut())
}

/// The data's column for each of the model's.
fn places(model: &Schema, data: &Schema) -> Result<Vec<usize>> {
    let (ours, theirs) = (model.columns.len(), data.columns.len());
    if !(model.named && data.named) {
        if ours != theirs {
            bail!(InvalidData, "The model takes {ours} columns, but the data set has {theirs}.");
        }
        return Ok((0..ours).collect());
    }
    let by_name: FxHashMap<&str, usize> =
        data.columns.iter().map(|column| column.name.as_str()).zip(0..).collect();
    let place = |Column { name, .. }: &Column| {
        let absent = || {
            error!(InvalidData, "The model needs the column \"{name}\", which the data set lacks.")
        };
        by_name.get(name.as_str()).copied().ok_or_else(absent)
    };
    model.columns.iter().map(place).collect()
}

fn model_codes(model: &Column, data: &Column) -> Option<Vec<Option<u32>>> {
    if model.categories.starts_with(&data.categories) {
        return None;
    }
    let mut names = Dictionary::of(&model.categories);
    Some(data.categories.iter().map(|name| names.code(name).or_else(|| names.find(name))).collect())
}
