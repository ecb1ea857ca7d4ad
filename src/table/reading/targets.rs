//! From a batch's cells to its labels, weights, groups, base margins and bounds.

use super::Reading;
use super::field::{Field, Place, Role};
use crate::error::Result;
use crate::table::column::{ColumnReader, Unseen};
#[cfg(feature = "train")]
use crate::table::column::{Snag, kind_of};
use crate::table::dictionary::Dictionary;
use crate::table::text::{self, name_key, trim};
use crate::table::{
    Batch, Cell, ColumnType, Header, LabelType, ReadPurpose, RoleNames, Schema, Spelling, Targets,
    quote,
};
use crate::{bail, error, memory};

impl Reading {
    /// A field for each column of targets. Only a lone label may be anything but a number, and
    /// without a `reference` its type is left to be inferred.
    pub(super) fn target_fields(
        &self,
        reference: Option<&Schema>,
        first: &Batch,
        header: &Header,
    ) -> Result<Vec<Field>> {
        let mut fields: Vec<Field> = Vec::new();
        for role in self.target_roles() {
            let given = role.given(first).map_or(0, |grid| grid.columns);
            let mut names = self.named_targets(role, first, header)?;
            if let Some(schema) = reference.filter(|_| given + names.len() == 0) {
                names = remembered_names(role, schema, &fields, first, header)?;
            }
            let is_lone_label = role == Role::Label && given + names.len() == 1;
            let reader = || match reference {
                _ if !self.options.purpose.reads_labels() => of_type(ColumnType::Number),
                _ if role == Role::Group => of_type(ColumnType::Category),
                Some(schema) if role == Role::Order => self.order_reader(schema),
                Some(schema) if is_lone_label => label_reader(schema),
                _ => of_type(ColumnType::Number),
            };
            fields.extend(names.iter().map(|name| Field::new(name.clone(), role, reader())));
            fields.extend((0..given).map(|column| Field {
                place: Place::Given(column),
                ..Field::new(role.setting().to_string(), role, reader())
            }));
        }
        let takes_markers = |field: &&mut Field| matches!(field.role, Role::Label | Role::Order);
        fields.iter_mut().filter(takes_markers).for_each(|it| it.mark(&self.markers));
        Ok(fields)
    }

    /// That of the feature of its name. Another column takes its first value's type.
    fn order_reader(&self, schema: &Schema) -> ColumnReader {
        let name = self.options.order_by.as_deref().unwrap_or_default();
        let reader = match schema.columns.iter().find(|it| it.name == name && !it.is_empty) {
            Some(column) => ColumnReader::of(column),
            None => ColumnReader { kind: self.options.declared_type(name), ..Default::default() },
        };
        ColumnReader { missing: self.missing, ..reader }
    }

    fn target_roles(&self) -> impl Iterator<Item = Role> + use<> {
        let purpose = self.options.purpose;
        let is_read = move |role: &Role| {
            purpose.reads_labels() || (purpose, *role) == (ReadPurpose::Predict, Role::BaseMargin)
        };
        Role::TARGETS.into_iter().filter(is_read)
    }

    fn named_targets(&self, role: Role, first: &Batch, header: &Header) -> Result<&[String]> {
        let (names, setting) = (self.options.named(role), role.setting());
        if !names.is_empty() && role.given(first).is_some() {
            bail!(InvalidOption, "{setting} is given twice: as values, and as a column's name.");
        }
        if !names.is_empty() && first.sparse.is_some() {
            let fix = if role == Role::Order { "Sort its rows" } else { "Pass its values" };
            bail!(InvalidOption, "{setting} cannot be a column of a sparse matrix. {fix}.");
        }
        match names.iter().find(|name| header.find(name).is_none()) {
            Some(name) => Err(header.lacks(&first.origin.table(), name, &self.describe(role))),
            None => Ok(names),
        }
    }

    pub(super) fn check_given_widths(&self, batch: &Batch) -> Result<()> {
        for role in self.target_roles() {
            let width =
                self.with_role(role).filter(|it| matches!(it.place, Place::Given(_))).count();
            let found = role.given(batch).map_or(0, |grid| grid.columns);
            if found != width {
                let (table, setting) = (batch.origin.table(), role.setting());
                bail!(
                    InvalidData,
                    "{table} has {found} {setting} values to a row, but the first had {width}."
                );
            }
        }
        Ok(())
    }

    /// The ascending rows of a bound batch that lack a label.
    #[cfg(feature = "train")]
    pub fn unlabelled(&self, batch: &Batch) -> Vec<usize> {
        let mut rows = Vec::new();
        for field in self.with_role(Role::Label) {
            let Some((grid, column)) = field.cells(batch) else { return (0..batch.rows).collect() };
            let takes_numbers = field.reader.takes_numbers();
            rows.extend((0..batch.rows).filter(|&row| match grid.number(row, column) {
                Some(number) if takes_numbers => number.is_nan(),
                _ => is_no_label(&field.reader, grid.cell(row, column)),
            }));
        }
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    pub(super) fn encode_targets(&mut self, batch: &Batch) -> Result<Targets> {
        let mut targets = Targets { rows: batch.rows, ..Targets::default() };
        for fields in self.fields[self.feature_count..].chunk_by_mut(|a, b| a.role == b.role) {
            let (role, width) = (fields[0].role, fields.len());
            let values = match role {
                Role::BaseMargin => &mut targets.base_margins,
                _ if !self.options.purpose.reads_labels() => continue,
                Role::Label => &mut targets.labels,
                Role::LabelLower => &mut targets.label_lower,
                Role::LabelUpper => &mut targets.label_upper,
                Role::Weight => &mut targets.weights,
                Role::Group => {
                    targets.groups = group_codes(&mut fields[0], batch)?;
                    continue;
                }
                Role::Order => {
                    targets.order = order_keys(&mut fields[0], batch, self.options.strict)?;
                    continue;
                }
                Role::Feature | Role::Unused => continue,
            };
            *values = memory::filled(0.0, memory::cells(batch.rows, width)?)?;
            for (position, field) in fields.iter_mut().enumerate() {
                for row in 0..batch.rows {
                    let value = target_value(field, batch, row, self.options.strict)?;
                    #[cfg(feature = "train")]
                    if role == Role::Label {
                        self.inference.labels.watch(value, position, width);
                    }
                    values[row * width + position] = value as f32 + 0.0;
                }
            }
        }
        Ok(targets)
    }
}

fn of_type(kind: ColumnType) -> ColumnReader {
    ColumnReader { kind: Some(kind), ..ColumnReader::default() }
}

fn label_reader(schema: &Schema) -> ColumnReader {
    match &schema.label_type {
        LabelType::Number => ColumnReader {
            takes_times: true,
            spelling: schema.roles.label_unit.clone().map_or(Spelling::Usual, Spelling::Unit),
            ..of_type(ColumnType::Number)
        },
        LabelType::Boolean => of_type(ColumnType::Boolean),
        LabelType::Text(names) => ColumnReader {
            dictionary: Dictionary::of(names),
            unseen: Unseen::Missing,
            is_no_name: Some(is_no_class),
            ..of_type(ColumnType::Category)
        },
    }
}

/// Whether text is a program's mark for "no value". Plain words such as "None" may be classes.
pub(super) fn is_no_class(text: &str) -> bool {
    let is_mark = ["nan", "null", "undefined"].iter().any(|it| it.eq_ignore_ascii_case(text));
    let is_word =
        text.chars().filter(|it| it.is_alphabetic()).count() > 2 && !text.starts_with('#');
    is_mark || text::is_spreadsheet_error(text) || (text::is_missing_word(text) && !is_word)
}

#[cfg(feature = "train")]
pub(super) fn is_no_label(reader: &ColumnReader, cell: Cell) -> bool {
    match reader.read(cell) {
        Ok(value) => value.is_nan(),
        // An object is more likely a mistake than a gap.
        Err(Snag::Mended(_, value)) => value.is_nan() && cell != Cell::Other,
        Err(Snag::New) => reader.kind.is_none() && kind_of(cell).is_none(),
        Err(Snag::Ambiguous) => false,
    }
}

fn cell_of<'a>(field: &Field, batch: &'a Batch, row: usize) -> Cell<'a> {
    field.cells(batch).map_or(Cell::Absent, |(grid, column)| grid.cell(row, column))
}

#[inline]
fn target_value(field: &mut Field, batch: &Batch, row: usize, is_strict: bool) -> Result<f64> {
    let cell = cell_of(field, batch, row);
    let value = match cell {
        Cell::Number(value) if field.reader.takes_numbers() => value,
        _ if field.role == Role::Label && field.reader.unseen == Unseen::Missing => {
            return known_class(field, cell)
                .map_err(|it| batch.origin.locate(row, &field.name, it));
        }
        _ => field.learn(cell, &batch.origin, row, is_strict)?,
    };
    check(field.role, value as f32, cell)
        .map_err(|it| batch.origin.locate(row, &field.name, it))?;
    Ok(value)
}

fn known_class(field: &mut Field, cell: Cell) -> Result<f64> {
    match field.reader.learn(cell)? {
        (code, _) if !code.is_nan() => Ok(code),
        _ => bail!(
            InvalidData,
            "the label {} is not a class of the training data.",
            quote(trim(&cell.spelling()))
        ),
    }
}

#[inline]
fn check(role: Role, value: f32, cell: Cell) -> Result<()> {
    let expected = match role {
        _ if value.is_nan() => {
            let fix =
                if role == Role::LabelUpper { "Write Infinity for none" } else { "Fill it in" };
            bail!(InvalidData, "the {} is missing. {fix}, or drop the row.", role.setting());
        }
        Role::Weight if !(0.0..f32::INFINITY).contains(&value) => "finite and not negative",
        Role::Label | Role::BaseMargin if value.is_infinite() => "a finite 32-bit float",
        _ => return Ok(()),
    };
    bail!(InvalidData, "the {} must be {expected}, not {}.", role.setting(), cell.spelling())
}

fn group_codes(field: &mut Field, batch: &Batch) -> Result<Vec<u32>> {
    let mut codes = memory::with_capacity(batch.rows)?;
    for row in 0..batch.rows {
        let cell = cell_of(field, batch, row);
        if cell.is_empty() || cell == Cell::Other {
            let fault = error!(InvalidData, "the group must be a number or text, and not missing.");
            return Err(batch.origin.locate(row, &field.name, fault));
        }
        let (name, groups) = (cell.spelling(), &mut field.reader.dictionary);
        codes.push(groups.code(&name).unwrap_or_else(|| groups.add(&name)));
    }
    Ok(codes)
}

fn order_keys(field: &mut Field, batch: &Batch, is_strict: bool) -> Result<Vec<f64>> {
    use ColumnType::{Boolean, Category, Text};
    let mut keys = memory::with_capacity(batch.rows)?;
    for row in 0..batch.rows {
        let key = field.learn(cell_of(field, batch, row), &batch.origin, row, is_strict)?;
        let fault = match field.reader.kind {
            Some(Boolean | Category | Text) => {
                "rows can be ordered only by dates, times or numbers, and this column holds others"
            }
            _ if !key.is_finite() => {
                "the value to order the row by is missing or infinite. Fill it in, or drop the row"
            }
            _ => {
                keys.push(key + 0.0);
                continue;
            }
        };
        return Err(batch.origin.locate(row, &field.name, error!(InvalidData, "{fault}.")));
    }
    Ok(keys)
}

/// The columns that had a role in training. Rows may come without labels, and then need no group.
fn remembered_names<'a>(
    role: Role,
    schema: &'a Schema,
    earlier: &[Field],
    first: &Batch,
    header: &Header,
) -> Result<&'a [String]> {
    // In an unnamed table that has only as many columns as there are features, none is a target.
    let has_targets =
        first.sparse.is_none() && (header.is_named() || header.columns > schema.columns.len());
    let has_like = |name: &str| {
        let is_like = |column| name_key(&header.name(column)) == name_key(name);
        let is_feature = |column| schema.columns.iter().any(|it| it.name == header.name(column));
        (0..header.columns).any(|column| is_like(column) && !is_feature(column))
    };
    let is_absent =
        |name: &&String| !has_targets || (header.find(name).is_none() && !has_like(name));
    let has_all = |names: &[String]| !names.iter().any(|name| is_absent(&name));
    let has_labels = earlier.iter().any(|it| matches!(it.role, Role::Label | Role::LabelLower));
    let RoleNames { bounds, base_margins, group, weight, .. } = &schema.roles;
    let names = match role {
        Role::Label if has_all(&schema.label_names) => &schema.label_names[..],
        Role::LabelLower if has_all(bounds) => bounds.get(..1).unwrap_or_default(),
        Role::LabelUpper if has_all(bounds) => bounds.get(1..2).unwrap_or_default(),
        Role::Weight if has_labels && has_all(weight) => weight,
        Role::BaseMargin => base_margins,
        Role::Group if has_labels => group,
        _ => &[],
    };
    if let Some(name) = names.iter().find(is_absent) {
        let (table, quoted, setting) = (first.origin.table(), quote(name), role.setting());
        let fault = error!(
            InvalidData,
            "{table} has no column {quoted}, which was the {setting} in training. Add it, or give {setting}."
        );
        return Err(fault.in_column(name));
    }
    Ok(names)
}
