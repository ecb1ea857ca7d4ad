//! What the rows that were read show as a whole: faults that no single cell proves, and warnings.

use serde::Serialize;

use super::{Field, Reading};
use crate::error;
use crate::error::{Error, Result};
use crate::note::{Advice, Note};
use crate::setting::Setting;
use crate::table::mends::{Mend, Mended};
use crate::table::{Batch, Cell, ColumnType, ReadPurpose, quote};

/// From this many rows on, what none of them has is no accident.
const SIZEABLE: usize = 50;
/// A feature that training lacked in this share of its rows may well be absent.
const OFTEN: f32 = 0.1;

/// How one feature of some rows differs from what a model was trained on. Each is a count of rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// `None` for a finding about the source as a whole.
    pub column: Option<String>,
    pub unknown: usize,
    pub unreadable: usize,
    pub absent: usize,
    /// Without a value, although every training row had one.
    pub new_gaps: usize,
    pub out_of_range: usize,
    /// Some of the unknown or unreadable texts.
    pub examples: Vec<String>,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
}

impl Reading {
    pub(super) fn count_absent(&mut self, batch: &Batch) {
        for field in &mut self.fields[..self.feature_count] {
            let count = |column| batch.grid.column(column).filter(|it| *it == Cell::Absent).count();
            field.absent += match field.column() {
                None => batch.rows,
                Some(column) if batch.header.is_records() => count(column),
                Some(_) => 0,
            };
        }
    }

    /// Refuses rows that were meant for another model, or that reading has largely lost.
    pub fn check_whole(&self) -> Result<()> {
        if self.rows == 0 || self.options.purpose == ReadPurpose::Check {
            return Ok(());
        }
        self.check_keys()?;
        self.features().iter().try_for_each(|field| self.check_mends(field))
    }

    /// Refuses row objects of which none has any feature. It may be asked before the rows end.
    pub fn check_some_key(&self) -> Result<()> {
        match self.features().first().filter(|_| self.options.purpose != ReadPurpose::Check) {
            Some(first) if self.features().iter().all(|field| field.absent == self.rows) => {
                Err(error!(
                    InvalidData,
                    "No key of the row objects is a feature. Expected a key such as {}, which is {}.",
                    quote(&first.name),
                    self.describe(first.role)
                ))
            }
            _ => Ok(()),
        }
    }

    fn check_keys(&self) -> Result<()> {
        self.check_some_key()?;
        let lacking = || self.features().iter().filter(|field| self.is_oddly_absent(field));
        // Where training's gaps are unknown, only the lack of most features proves anything.
        let is_proof = |field: &&Field| {
            field.usual_gaps.is_some() || 2 * lacking().count() > self.feature_count
        };
        let is_judged = self.unseen.is_some() && self.rows >= SIZEABLE;
        let Some(field) = lacking().next().filter(|it| is_judged && is_proof(it)) else {
            return Ok(());
        };
        let others = match lacking().count() - 1 {
            0 => String::new(),
            1 => ", nor 1 other".into(),
            more => format!(", nor {more} others"),
        };
        let fault = error!(
            InvalidData,
            "None of the {} rows has the key {}, which is a feature{others}. If a value is truly unknown, write null.",
            self.rows,
            quote(&field.name)
        );
        Err(fault.in_column(&field.name))
    }

    fn is_oddly_absent(&self, field: &Field) -> bool {
        field.absent == self.rows && field.usual_gaps.is_none_or(|gaps| gaps < OFTEN)
    }

    fn check_mends(&self, field: &Field) -> Result<()> {
        let (kind, gaps) = (field.reader.kind, field.usual_gaps.unwrap_or(0.0));
        let refuse = |mended: &Mended, rest: std::fmt::Arguments| -> Error {
            let fault = error!(InvalidData, "{} {rest}", mended.first(&field.name, kind));
            mended.line.into_iter().fold(fault.in_column(&field.name), Error::at_line)
        };
        if let Some(mended @ Mended { count, .. }) = field.mends.of(Mend::Unreadable)
            && *count as f32 > self.rows as f32 * (1.0 + gaps) / 2.0
            && (gaps == 0.0 || *count >= SIZEABLE)
        {
            let (rows, types, missing) = (self.rows, Setting::Types, Setting::Missing);
            let fault = refuse(mended, format_args!("That goes for {count} of the {rows} rows."));
            let advice = format_args!(
                "Give the column another type in {types}, or list such cells in {missing}."
            );
            return Err(if self.unseen.is_some() { fault } else { fault.advising(types, advice) });
        }
        // Where both orders are common, a date such as 01/02/2024 cannot be trusted.
        if let Some(mended @ Mended { count, .. }) = field.mends.of(Mend::OtherConvention)
            && kind == Some(ColumnType::Date)
            && 100 * count > self.rows
            && (*count > 1 || self.options.purpose.reads_labels())
        {
            return Err(refuse(mended, format_args!("Write the column's dates in one order.")));
        }
        Ok(())
    }

    /// For each feature, what reading alone can tell. Its `message` is empty if nothing is amiss.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.features().iter().map(|field| self.finding(field))
    }

    fn finding(&self, field: &Field) -> Finding {
        let lost = [Mend::UnknownCategory, Mend::Unreadable, Mend::SpreadsheetError];
        let examples =
            lost.iter().filter_map(|&mend| field.mends.of(mend)).flat_map(|it| &it.examples);
        let (mut sentences, mut advice) = (Vec::new(), None);
        for note in self.field_notes(field) {
            sentences.push(note.message);
            advice = note.advice.or(advice);
        }
        if self.rows > 0 && self.is_oddly_absent(field) {
            sentences.push(format!(
                "No row has the feature {}, so it is missing in all.",
                quote(&field.name)
            ));
        }
        Finding {
            column: Some(field.name.clone()),
            unknown: field.mends.count(lost[0]),
            unreadable: field.mends.count(lost[1]) + field.mends.count(lost[2]),
            absent: field.absent,
            examples: examples.cloned().collect(),
            message: sentences.join(" "),
            advice,
            ..Finding::default()
        }
    }

    /// The [`Self::findings`] that have a message. Where there are none, it allocates nothing.
    pub fn warnings_by_feature(&self) -> Vec<Finding> {
        let is_amiss = |field @ Field { mends, reader, .. }: &Field| {
            let is_assumed =
                reader.decimal.assumed.is_some() || reader.date_order.assumed.is_some();
            is_assumed || !mends.0.is_empty() || (self.rows > 0 && self.is_oddly_absent(field))
        };
        self.features().iter().filter(|it| is_amiss(it)).map(|field| self.finding(field)).collect()
    }

    pub(super) fn field_notes(&self, field: &Field) -> Vec<Note> {
        let Field { name, reader, mends, .. } = field;
        let mut notes: Vec<Note> =
            mends.0.iter().map(|it| Note::new(it.warning(name, reader)).about(name)).collect();
        for (choice, setting, readings) in [
            (&reader.decimal, Setting::Decimal, ["a decimal point", "a decimal comma"]),
            (&reader.date_order, Setting::DateOrder, ["the month first", "the day first"]),
        ] {
            if let Some((text, chosen)) = choice.assumed.as_ref().zip(choice.chosen) {
                let (column, text, reading) = (quote(name), quote(text), readings[chosen as usize]);
                let fact = format!(
                    "Column {column} has cells such as {text}, which could be read in two ways. It was read as written with {reading}."
                );
                let advice = format_args!("If that is wrong, set {setting}.");
                notes.push(Note::new(fact).about(name).advising(setting, advice));
            }
        }
        notes
    }
}
