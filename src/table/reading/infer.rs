//! Decides a reading from a source's first rows, and gives what a model keeps of it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Reading;
use super::field::{Field, Place, Role};
use super::labels::{LabelWatch, text_label_reader};
use super::measures;
use super::survey::{Survey, has_id_values, is_mostly_distinct};
use super::targets::is_no_label;
use super::units::UnitWatch;
use crate::bail;
use crate::error::Result;
use crate::note::Note;
use crate::runtime::Job;
use crate::setting::Setting;
use crate::table::column::{ColumnReader, is_missing_text};
use crate::table::dictionary::Dictionary;
use crate::table::sample::Sample;
use crate::table::text::{
    are_minutes_first, is_id_name, is_year_first, read_year_first_date, trim,
};
use crate::table::totals::{Totals, names_a_total};
use crate::table::{Cell, ColumnType, Header, Hint, ReadOptions, ReadPurpose, Spelling, quote};

/// What was noticed while a reading was inferred, and as it is applied.
#[derive(Default)]
pub struct Inference {
    /// The columns of the sample, where every one without another role is a feature.
    pub(super) all_columns: Option<Arc<Header>>,
    /// The columns that would have been features, each with the reason why it is not.
    pub left_out: Vec<(String, &'static str)>,
    pub(super) notes: Vec<Note>,
    pub(super) labels: LabelWatch,
    pub(super) units: UnitWatch,
}

/// A column as the sample shows it.
struct Verdict {
    field: Field,
    unfit: Option<&'static str>,
    is_mixed: bool,
    /// A cell that calls its row a total.
    total: Option<String>,
}

pub(super) const FREE_TEXT: &str = "it holds free text";
pub(super) const NESTED: &str = "it holds lists or objects";

impl Reading {
    pub async fn infer(job: &Job, options: ReadOptions, sample: &mut Sample) -> Result<Self> {
        let (mut reading, header) = (Self::empty(options), sample.header()?);
        let mut targets = reading.target_fields(None, &sample.batches[0], &header)?;
        reading.infer_label(&mut targets, sample)?;
        reading.totals = Totals::find(sample, &header, &reading.options);
        sample.hide(|batch| reading.totals.rows_of(batch));
        let sample = &*sample;
        if let Some(order) = targets.iter_mut().find(|field| field.role == Role::Order) {
            *order = reading.examine(order.name.clone(), Role::Order, &header, sample).field;
        }
        let names = reading.candidates(&header, sample)?;
        let examine = |name: String| Ok(reading.examine(name, Role::Feature, &header, sample));
        let mut unused = Vec::new();
        for Verdict { field, unfit, is_mixed, total } in job.map(names.into_iter(), examine).await?
        {
            let (name, is_asked_for) = (quote(&field.name), reading.options.features.is_some());
            reading.inference.notes.extend(total.map(|total| {
                let fact = format!(
                    "Column {name} has a row called {}. If it sums up other rows, remove it.",
                    quote(&total)
                );
                Note::new(fact).about(&field.name)
            }));
            match unfit {
                Some(reason)
                    if is_asked_for
                        && (reason == NESTED || field.reader.kind == Some(ColumnType::Text)) =>
                {
                    bail!(InvalidData, "Column {name} cannot be a feature: {reason}.")
                }
                Some(reason) if !is_asked_for => {
                    reading.inference.left_out.push((field.name, reason))
                }
                _ => {
                    if is_mixed {
                        let fact = format!(
                            "Column {name} has many words among its numbers or dates, so it is read as categories."
                        );
                        reading.inference.notes.push(Note::new(fact).about(&field.name));
                    }
                    reading.fields.push(field);
                }
            }
        }
        reading.feature_count = reading.fields.len();
        reading.fields.extend(targets);
        if matches!(reading.options.purpose, ReadPurpose::Inspect | ReadPurpose::Preview) {
            let used: FxHashSet<&String> = reading.fields.iter().map(|field| &field.name).collect();
            unused.extend(names_in(&header).filter(|name| !used.contains(name)));
            let examine =
                |name: String| Ok(reading.examine(name, Role::Unused, &header, sample).field);
            let fields = job.map(unused.into_iter(), examine).await?;
            reading.fields.extend(fields);
        } else if reading.feature_count == 0 {
            let why = reading
                .notes()
                .first()
                .map_or(String::new(), |first| format!(" {}", first.message));
            bail!(InvalidData, "There is no column to learn from.{why}");
        }
        let takes_all = reading.options.features.is_none();
        reading.named = header.is_named() || !takes_all || reading.feature_count < header.columns;
        reading.inference.all_columns = takes_all.then_some(header);
        Ok(reading)
    }

    /// Types a lone label, and hides the rows without a label from the rest of the inference.
    fn infer_label(&self, targets: &mut [Field], sample: &mut Sample) -> Result<()> {
        let count = targets.iter().filter(|field| field.role == Role::Label).count();
        let mut hidden = Vec::new();
        for label in &mut targets[..count] {
            let (name, place) = (label.name.clone(), label.place);
            let cells = || -> Vec<Cell> {
                match place {
                    Place::Given(at) => sample
                        .cells(|batch| {
                            Role::Label.given(batch).filter(|it| at < it.columns).zip(Some(at))
                        })
                        .collect(),
                    _ => sample.column(&name).collect(),
                }
            };
            if count == 1 {
                let values = || cells().into_iter().filter(|&it| !label.reader.is_marked(it));
                let (mut survey, declared) =
                    (Survey::of(values()), self.options.declared_type(&name));
                // A few amounts, such as `36 months` and `60 months`, are classes.
                let is_number = |amounts: &Survey| match declared.or(survey.kind()) {
                    Some(ColumnType::Category) => declared.is_none() && !amounts.is_few(),
                    kind => kind == Some(ColumnType::Number),
                };
                if let Some((unit, amounts)) =
                    measures::find(&survey, values()).filter(|it| is_number(&it.1))
                {
                    (label.reader.spelling, survey) = (Spelling::Unit(unit), amounts);
                }
                label.reader.kind = declared.or_else(|| survey.kind());
                label.reader.is_guessed = declared.is_none();
                match label.reader.kind {
                    Some(ColumnType::Category) => text_label_reader(&mut label.reader, &survey),
                    Some(ColumnType::Date) => {
                        let advice = format_args!(
                            "Convert them to numbers, or give their column the type 'category'."
                        );
                        let fault = crate::error!(InvalidData, "The labels are dates.");
                        return Err(fault.in_column(&name).advising(Setting::Types, advice));
                    }
                    _ => {}
                }
            }
            let cells = cells();
            hidden.resize(cells.len(), false);
            hidden
                .iter_mut()
                .zip(cells)
                .for_each(|(is, cell)| *is |= is_no_label(&label.reader, cell));
        }
        if hidden.contains(&false) {
            sample.hidden = hidden;
        }
        Ok(())
    }

    /// The columns that may become features, once every name in the options is known to exist.
    fn candidates(&self, header: &Header, sample: &Sample) -> Result<Vec<String>> {
        let ReadOptions { features, ignore, types, markers, keep, purpose, .. } = &self.options;
        let listed = (features.iter().flatten().map(|name| (name, Setting::Features)))
            .chain(ignore.iter().map(|name| (name, Setting::Ignore)))
            .chain(types.iter().map(|(name, _)| (name, Setting::Types)))
            .chain(markers.by_column.iter().map(|(name, _)| (name, Setting::Missing)));
        // A key of row objects may come later, or never.
        let mut absent =
            listed.filter(|(name, _)| !header.is_records() && header.find(name).is_none());
        if let Some((name, setting)) = absent.next() {
            return Err(header.lacks(
                &sample.batches[0].origin.table(),
                name,
                &format!("in {setting}"),
            ));
        }
        let roles = Role::TARGETS.into_iter().filter(|&role| role != Role::Order);
        let targets = roles.flat_map(|role| self.options.named(role));
        let taken: FxHashSet<&String> = targets.chain(ignore).chain(keep).collect();
        Ok(match features {
            _ if *purpose == ReadPurpose::Preview => Vec::new(),
            Some(features) => features.clone(),
            None => names_in(header).filter(|name| !taken.contains(name)).collect(),
        })
    }

    fn examine(&self, name: String, role: Role, header: &Header, sample: &Sample) -> Verdict {
        let declared = self.options.declared_type(&name);
        let hint = header.find(&name).and_then(|column| header.hint(column));
        let names_blanks = hint == Some(Hint::Category);
        let reader = ColumnReader {
            missing: self.missing,
            names_blanks,
            is_prepared: self.options.prepares,
            is_guessed: declared.is_none(),
            ..Default::default()
        };
        let mut field = Field::new(name.clone(), role, reader);
        field.mark(&self.markers);

        let is_sparse = sample.batches[0].sparse.is_some();
        let is_numeric = is_sparse || sample.batches.iter().all(|batch| batch.grid.tags.is_empty());
        let cells = || sample.column(&name).filter(|&cell| !field.reader.is_marked(cell));
        let mut survey = if is_numeric {
            Survey::of([Cell::Number(0.0)].into_iter())
        } else {
            Survey::of(cells())
        };
        let texts = || {
            cells().filter_map(
                |cell| if let Cell::Text(text) = cell { Some(trim(text)) } else { None },
            )
        };
        let mut found = survey.kind();
        let may_be_dates = found == Some(ColumnType::Date)
            || (found == Some(ColumnType::Category)
                && survey.words.keys().all(|it| read_year_first_date(it).is_some()));
        let may_be_amounts = declared.is_none_or(|kind| kind == ColumnType::Number);
        let mut spelling = Spelling::Usual;
        if declared.or(found) == Some(ColumnType::Time) {
            if are_minutes_first(Vec::from_iter(texts()).into_iter()) {
                spelling = Spelling::MinutesFirst;
            }
        } else if may_be_dates && is_year_first(texts()) {
            (spelling, found) = (Spelling::YearFirst, Some(ColumnType::Date));
        } else if may_be_amounts && let Some((unit, amounts)) = measures::find(&survey, cells()) {
            (spelling, found, survey) = (Spelling::Unit(unit), Some(ColumnType::Number), amounts);
        }
        // Arrow libraries make a dictionary of any text, so that alone does not make dates or amounts names.
        let are_names = || texts().all(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
        if names_blanks && found.is_none_or(|kind| kind == ColumnType::Number && are_names()) {
            found = Some(ColumnType::Category);
        }
        if self.options.prepares && found == Some(ColumnType::Category) && survey.is_free_text() {
            found = Some(ColumnType::Text);
        }
        let kind = declared.or(found);
        let is_text = kind == Some(ColumnType::Category);
        // A blank name has become `column_1` by now.
        let is_index = name.is_empty()
            || name.starts_with("Unnamed: 0")
            || (hint == Some(Hint::Index) && (name.starts_with("column_") || is_id_name(&name)));
        let may_be_id =
            (is_text || kind == Some(ColumnType::Number)) && (is_index || is_id_name(&name));
        let unfit = match () {
            () if survey.is_nested() => Some(NESTED),
            () if kind == Some(ColumnType::Text) => (!self.options.prepares).then_some(FREE_TEXT),
            () if declared.is_some() => None,
            () if may_be_id && has_id_values(cells(), is_index) => Some(if is_index {
                "it only numbers or names the rows"
            } else {
                "it is named like an id, and every value is different"
            }),
            () if is_text && !self.options.prepares && is_mostly_distinct(cells()) => {
                Some(if survey.is_free_text() {
                    FREE_TEXT
                } else {
                    "nearly every value is different, as in an id"
                })
            }
            () => None,
        };

        (field.reader.kind, field.reader.spelling) = (kind, spelling);
        if is_text && unfit.is_none() {
            field.reader.dictionary = preferred_spellings(&survey.words);
        } else if kind.is_none() && !survey.missing_words.is_empty() {
            field.reader.is_no_name = Some(is_missing_text);
        }
        field.usual_gaps = Some(if declared.is_some() { 0.0 } else { survey.stray_share() });
        field.is_precise = !is_sparse
            && matches!(kind, Some(ColumnType::Number | ColumnType::Date | ColumnType::Time));
        let totals = survey.words.keys().filter(|word| names_a_total(word));
        let is_few = 2 * totals.clone().count() <= survey.words.len();
        Verdict {
            total: totals
                .min()
                .filter(|_| is_few && kind != Some(ColumnType::Text))
                .map(|word| word.to_string()),
            is_mixed: is_text && declared.is_none() && !names_blanks && survey.is_mostly_typed(),
            field,
            unfit,
        }
    }
}

pub(super) fn preferred_spellings(words: &FxHashMap<&str, usize>) -> Dictionary {
    Dictionary::preferring(words.iter().map(|(&word, &count)| (word, count)))
}

fn names_in(header: &Header) -> impl Iterator<Item = String> {
    (0..header.columns).map(|column| header.name(column).into_owned())
}
