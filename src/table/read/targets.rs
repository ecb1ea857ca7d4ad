//! From a batch's cells to its labels, weights, groups, base margins and bounds.

use super::labels::LabelWatch;
use super::sample::Sample;
use super::survey::survey;
use crate::error::Result;
use crate::table::column::{ColumnReader, Unseen};
use crate::table::dictionary::Dictionary;
use crate::table::text::Votes;
use crate::table::text::trim;
use crate::table::{
    Batch, Cell, ColumnType, Grid, Header, LabelType, ReadOptions, RoleNames, Schema, Targets,
    quote,
};
use crate::{bail, error, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Label,
    Lower,
    Upper,
    Weight,
    BaseMargin,
    Group,
}

impl Role {
    pub const ALL: [Self; 6] =
        [Self::Label, Self::Lower, Self::Upper, Self::Weight, Self::BaseMargin, Self::Group];

    fn option(self) -> &'static str {
        ["label", "labelLower", "labelUpper", "weight", "baseMargin", "group"][self as usize]
    }

    fn given(self, batch: &Batch) -> Option<&Grid> {
        match self {
            Self::Label => batch.given.label.as_ref(),
            Self::Weight => batch.given.weight.as_ref(),
            Self::BaseMargin => batch.given.base_margin.as_ref(),
            Self::Group => batch.given.group.as_ref(),
            Self::Lower | Self::Upper => None,
        }
    }

    fn given_width(self, batch: &Batch) -> usize {
        self.given(batch).map_or(0, |grid| grid.columns)
    }

    fn check(self, value: f32, cell: Cell) -> Result<()> {
        let expected = match self {
            _ if value.is_nan() => {
                let fix =
                    if self == Self::Upper { "Write Infinity for none" } else { "Fill it in" };
                bail!(InvalidData, "the {} is missing. {fix}, or drop the row.", self.option());
            }
            Self::Weight if !(0.0..f32::INFINITY).contains(&value) => "finite and not negative",
            Self::Label | Self::BaseMargin if value.is_infinite() => "a finite 32-bit float",
            _ => return Ok(()),
        };
        bail!(InvalidData, "the {} must be {expected}, not {}.", self.option(), cell.spelling())
    }
}

/// One column of targets.
pub struct Target {
    pub role: Role,
    /// Its name in the table, or `None` if it is among the values given for its role.
    pub name: Option<String>,
    /// Its place among the `width` columns of its role.
    position: usize,
    width: usize,
    pub reader: ColumnReader,
    pub votes: Votes,
}

impl Target {
    fn find<'a>(&self, batch: &'a Batch) -> Option<(&'a Grid, usize)> {
        match &self.name {
            Some(name) => Some((&batch.grid, batch.header.find(name)?)),
            None => self
                .role
                .given(batch)
                .filter(|it| it.columns == self.width)
                .zip(Some(self.position)),
        }
        .filter(|_| self.name.is_none() || batch.sparse.is_none())
    }

    fn read(&mut self, cell: Cell, watch: &mut LabelWatch) -> Result<f32> {
        let value = match (self.reader.kind, cell) {
            (Some(ColumnType::Number), Cell::Number(value)) => value,
            _ => self.reader.learn(cell)?,
        };
        if self.reader.kind == Some(ColumnType::Category) && !cell.is_empty() {
            if value.is_nan() {
                let label = quote(trim(&cell.spelling()));
                bail!(InvalidData, "the label {label} is not a class of the training data.");
            }
            watch.text(cell);
        } else if self.role == Role::Label && self.width == 1 {
            watch.number(value);
        }
        self.role.check(value as f32, cell)?;
        Ok(value as f32 + 0.0)
    }

    /// Decides how the column is read. Only a lone label may be anything but a number.
    fn survey(&mut self, sample: &Sample, declared: Option<ColumnType>, known: Option<&LabelType>) {
        let kind = match known {
            _ if self.role != Role::Label || self.width > 1 => Some(ColumnType::Number),
            Some(LabelType::Number) => Some(ColumnType::Number),
            Some(LabelType::Boolean) => Some(ColumnType::Boolean),
            Some(LabelType::Text(_)) => Some(ColumnType::Category),
            None => declared,
        };
        let found = survey(sample.cells(|batch| self.find(batch)), kind);
        (self.reader, self.votes) = (found.reader, found.votes);
        if let (Some(LabelType::Text(names)), Some(ColumnType::Category)) = (known, kind) {
            (self.reader.dictionary, self.reader.unseen) = (Dictionary::of(names), Unseen::Missing);
        }
    }
}

pub struct TargetEncoder {
    pub columns: Vec<Target>,
    /// For each role that is read, how many columns of values came beside the first batch.
    given_widths: Vec<(Role, usize)>,
    groups: Dictionary,
    pub watch: LabelWatch,
}

impl TargetEncoder {
    pub fn plan(
        options: &ReadOptions,
        reference: Option<&Schema>,
        sample: &Sample,
        header: &Header,
    ) -> Result<Self> {
        let first = &sample.batches[0];
        let is_read = |role: &Role| options.purpose.learns() || *role == Role::BaseMargin;
        let given_widths: Vec<_> =
            Role::ALL.into_iter().filter(is_read).map(|it| (it, it.given_width(first))).collect();
        let mut columns = Vec::new();
        for &(role, given) in &given_widths {
            let mut names = role_names(role, options, first, header)?;
            if let Some(schema) = reference.filter(|_| given + names.len() == 0) {
                names = remembered_names(role, schema, &columns, first, header)?;
            }
            let width = given + names.len();
            for position in 0..width {
                let (name, (reader, votes)) = (names.get(position).cloned(), Default::default());
                let declared = options.types.iter().find(|(it, _)| Some(it) == name.as_ref());
                let mut target = Target { role, name, position, width, reader, votes };
                target.survey(sample, declared.map(|it| it.1), reference.map(|it| &it.label_type));
                if target.reader.kind == Some(ColumnType::Date) {
                    bail!(
                        InvalidData,
                        "The labels are dates. Convert them to numbers, or give their column the \
                         type 'category'."
                    );
                }
                columns.push(target);
            }
        }
        Ok(Self {
            columns,
            given_widths,
            groups: Dictionary::default(),
            watch: LabelWatch::default(),
        })
    }

    /// The columns that are read for any of `roles`.
    pub fn names(&self, roles: &[Role]) -> Vec<String> {
        let targets = self.columns.iter().filter(|target| roles.contains(&target.role));
        targets.filter_map(|target| target.name.clone()).collect()
    }

    pub fn role_names(&self) -> RoleNames {
        RoleNames {
            bounds: self.names(&[Role::Lower, Role::Upper]),
            base_margins: self.names(&[Role::BaseMargin]),
            group: self.names(&[Role::Group]),
        }
    }

    pub fn label_type(&self) -> LabelType {
        let label = self.columns.iter().find(|target| target.role == Role::Label);
        match label.map(|target| (target.reader.kind, &target.reader.dictionary)) {
            Some((Some(ColumnType::Boolean), _)) => LabelType::Boolean,
            Some((Some(ColumnType::Category), names)) => LabelType::Text(names.names().to_vec()),
            _ => LabelType::Number,
        }
    }

    pub fn encode(&mut self, batch: &Batch) -> Result<Targets> {
        for &(role, width) in &self.given_widths {
            let (found, option) = (role.given_width(batch), role.option());
            if found != width {
                let table = batch.origin.table();
                bail!(
                    InvalidData,
                    "{table} has {found} {option} values to a row, but the first had {width}."
                );
            }
        }
        let mut targets = Targets { rows: batch.rows, ..Targets::default() };
        for index in 0..self.columns.len() {
            self.encode_column(index, batch, &mut targets)?;
        }
        Ok(targets)
    }

    fn encode_column(&mut self, index: usize, batch: &Batch, targets: &mut Targets) -> Result<()> {
        let target = &mut self.columns[index];
        let name = target.name.clone().unwrap_or_else(|| target.role.option().into());
        let Some((grid, column)) = target.find(batch) else {
            let role = format!("the {}", target.role.option());
            return Err(batch.header.lacks(&batch.origin.table(), &name, &role));
        };
        let locate = |row, fault| batch.origin.locate(row, &name, fault);
        let values = match target.role {
            Role::Label => &mut targets.labels,
            Role::Lower => &mut targets.label_lower,
            Role::Upper => &mut targets.label_upper,
            Role::Weight => &mut targets.weights,
            Role::BaseMargin => &mut targets.base_margins,
            Role::Group => {
                targets.groups = memory::with_capacity(batch.rows)?;
                for (row, cell) in grid.column(column).enumerate() {
                    let code = group_code(&mut self.groups, cell).map_err(|it| locate(row, it))?;
                    targets.groups.push(code);
                }
                return Ok(());
            }
        };
        if target.position == 0 {
            *values = memory::filled(0.0, memory::cells(batch.rows, target.width)?)?;
        }
        for row in 0..grid.rows {
            let cell =
                grid.number(row, column).map_or_else(|| grid.cell(row, column), Cell::Number);
            values[row * target.width + target.position] =
                target.read(cell, &mut self.watch).map_err(|fault| locate(row, fault))?;
        }
        Ok(())
    }
}

/// The columns that the options name for a role.
fn role_names(
    role: Role,
    options: &ReadOptions,
    first: &Batch,
    header: &Header,
) -> Result<Vec<String>> {
    let option = role.option();
    let named = options.target_columns().filter(|(_, its_option)| *its_option == option);
    let names: Vec<String> = named.map(|(name, _)| name.clone()).collect();
    if !names.is_empty() && role.given(first).is_some() {
        bail!(InvalidOption, "{option} is given twice: as values, and as a column's name.");
    }
    if !names.is_empty() && first.sparse.is_some() {
        bail!(InvalidOption, "{option} cannot be a column of a sparse matrix. Pass its values.");
    }
    match names.iter().find(|name| header.find(name).is_none()) {
        Some(name) => Err(header.lacks(&first.origin.table(), name, &format!("the {option}"))),
        None => Ok(names),
    }
}

/// The columns that had a role in training. Rows may come without labels, and then need no group.
fn remembered_names(
    role: Role,
    schema: &Schema,
    earlier: &[Target],
    first: &Batch,
    header: &Header,
) -> Result<Vec<String>> {
    // In an unnamed table that has only as many columns as there are features, none is a target.
    let has_targets =
        first.sparse.is_none() && (header.is_named() || header.columns > schema.columns.len());
    let is_absent = |name: &&String| !has_targets || header.find(name).is_none();
    let has_all = |names: &[String]| !names.iter().any(|name| is_absent(&name));
    let RoleNames { bounds, base_margins, group } = &schema.roles;
    let names = match role {
        Role::Label if has_all(&schema.label_names) => &schema.label_names[..],
        Role::Lower if has_all(bounds) => bounds.get(..1).unwrap_or_default(),
        Role::Upper if has_all(bounds) => bounds.get(1..2).unwrap_or_default(),
        Role::BaseMargin => base_margins,
        Role::Group if earlier.iter().any(|it| matches!(it.role, Role::Label | Role::Lower)) => {
            group
        }
        _ => &[],
    };
    if let Some(name) = names.iter().find(is_absent) {
        let (table, name, option) = (first.origin.table(), quote(name), role.option());
        bail!(
            InvalidData,
            "{table} has no column {name}, which was the {option} in training. Add it, or give \
             the {option} option."
        );
    }
    Ok(names.to_vec())
}

fn group_code(groups: &mut Dictionary, cell: Cell) -> Result<u32> {
    if cell.is_empty() || cell == Cell::Other {
        return Err(error!(InvalidData, "the group must be a number or text, and not missing."));
    }
    let name = cell.spelling();
    Ok(groups.code(&name).unwrap_or_else(|| groups.add(&name)))
}
