//! What a report needs of a finished model on a data set.

use std::borrow::Cow;
use std::sync::Arc;

use super::alignment::Alignment;
use super::view::View;
use crate::error::Result;
use crate::model::Model;
use crate::pages::Dataset;
use crate::table::Targets;

/// The rows that count, which are those with a weight above 0.
pub struct CountedRows(View);

impl CountedRows {
    pub fn new(model: &Model, data: &Arc<Dataset>) -> Result<Self> {
        Ok(Self(View::new(data, None, &model.classes, &model.objective)?))
    }

    /// With classes numbered as in the model.
    pub fn targets(&self) -> &Targets {
        self.0.targets()
    }

    /// Their part of row-major values for all the data set's rows.
    pub fn gather<'a>(&self, values: &'a [f32]) -> Result<Cow<'a, [f32]>> {
        self.0.gather(values)
    }

    /// Where one of them is in the data set.
    pub fn place(&self, row: usize) -> usize {
        self.0.rows().map_or(row, |rows| rows[row] as usize)
    }
}

/// A model of trees that takes the data set's rows as they are, with its columns and categories.
pub fn aligned<'a>(model: &'a Model, data: &Dataset) -> Result<Cow<'a, Model>> {
    let alignment = Alignment::new(&model.schema, data)?;
    if alignment.is_identity(data) {
        return Ok(Cow::Borrowed(model));
    }
    let mut aligned = Model { schema: data.schema().clone(), ..model.clone() };
    aligned.ensemble.trees.iter_mut().for_each(|tree| *tree = alignment.to_data(tree));
    Ok(Cow::Owned(aligned))
}
