//! One column of a source, with its role and the way to read it.

use serde::Serialize;

use crate::error;
use crate::error::Result;
use crate::setting::Setting;
use crate::table::column::ColumnReader;
use crate::table::mends::{Mend, MendLog, shown};
use crate::table::{Batch, Cell, ColumnType, Grid, Markers, Origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Feature,
    Label,
    LabelLower,
    LabelUpper,
    Weight,
    BaseMargin,
    Group,
    /// It puts the rows in order of time, and keeps its column from no other role.
    Order,
    /// It is read only to be shown.
    Unused,
}

impl Role {
    pub const TARGETS: [Self; 7] = [
        Self::Label,
        Self::LabelLower,
        Self::LabelUpper,
        Self::Weight,
        Self::BaseMargin,
        Self::Group,
        Self::Order,
    ];

    pub fn setting(self) -> Setting {
        match self {
            Self::Feature => Setting::Features,
            Self::Label => Setting::Label,
            Self::LabelLower => Setting::LabelLower,
            Self::LabelUpper => Setting::LabelUpper,
            Self::Weight => Setting::Weight,
            Self::BaseMargin => Setting::BaseMargin,
            Self::Group => Setting::Group,
            Self::Order => Setting::SplitBy,
            Self::Unused => Setting::Ignore,
        }
    }

    /// The values that came beside the table for this role.
    pub fn given(self, batch: &Batch) -> Option<&Grid> {
        match self {
            Self::Label => batch.given.label.as_ref(),
            Self::Weight => batch.given.weight.as_ref(),
            Self::BaseMargin => batch.given.base_margin.as_ref(),
            Self::Group => batch.given.group.as_ref(),
            _ => None,
        }
    }
}

/// Where a field's cells are in the bound batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// No row object has the key.
    Absent,
    Column(usize),
    /// A column of the values that came beside the table.
    Given(usize),
}

pub struct Field {
    pub name: String,
    pub role: Role,
    pub place: Place,
    pub reader: ColumnReader,
    /// Whether its values are also handed on as f64.
    pub is_precise: bool,
    /// The share of rows without a readable value in training, or in the sample. `None` if unknown.
    pub usual_gaps: Option<f32>,
    pub mends: MendLog,
    /// How many row objects lacked its key.
    pub absent: usize,
}

impl Field {
    pub fn new(name: String, role: Role, reader: ColumnReader) -> Self {
        let (place, mends) = (Place::Absent, MendLog::default());
        Self { name, role, place, reader, is_precise: false, usual_gaps: None, mends, absent: 0 }
    }

    /// A number in the list for all columns leaves the targets alone, where 0 or -1 is often a class.
    pub fn mark(&mut self, markers: &Markers) {
        let applies = |marker: &&String| {
            matches!(self.role, Role::Feature | Role::Order) || marker.parse::<f64>().is_err()
        };
        let own =
            markers.by_column.iter().filter(|(name, _)| *name == self.name).flat_map(|it| &it.1);
        for marker in markers.everywhere.iter().filter(applies).chain(own) {
            self.reader.add_marker(marker);
        }
    }

    /// An hour or a weekday needs all of a date's milliseconds.
    pub fn is_prepared_date(&self) -> bool {
        self.reader.is_prepared && self.reader.kind == Some(ColumnType::Date)
    }

    pub fn column(&self) -> Option<usize> {
        if let Place::Column(column) = self.place { Some(column) } else { None }
    }

    /// Its column, unless a feature may have that too.
    pub fn own_column(&self) -> Option<usize> {
        self.column().filter(|_| self.role != Role::Order)
    }

    /// The grid of a bound batch that holds it, and its column there. Sparse rows have none.
    pub fn cells<'a>(&self, batch: &'a Batch) -> Option<(&'a Grid, usize)> {
        match self.place {
            Place::Column(column) if batch.sparse.is_none() => Some((&batch.grid, column)),
            Place::Given(column) => Some((self.role.given(batch)?, column)),
            _ => None,
        }
    }

    /// Reads a cell in its turn, and logs what had to be mended.
    pub fn learn(
        &mut self,
        cell: Cell,
        origin: &Origin,
        row: usize,
        is_strict: bool,
    ) -> Result<f64> {
        let locate = |fault| origin.locate(row, &self.name, fault);
        let (value, mend) = self.reader.learn(cell).map_err(locate)?;
        let Some(mend) = mend else { return Ok(value) };
        let is_needed = value.is_nan() && self.role != Role::Feature;
        if is_needed || (is_strict && mend != Mend::UnknownCategory) {
            let (text, fault) = (shown(cell.spelling().trim()), mend.fault(self.reader.kind));
            return Err(locate(error!(InvalidData, "{text} {fault}.")));
        }
        self.mends.add(mend, cell, origin, row);
        Ok(value)
    }
}
