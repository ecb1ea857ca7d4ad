//! Which columns are read and how, as decided from the sample.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::kept::KeptColumn;
use super::sample::Sample;
use super::survey::{Survey, is_id, precision_warning, survey};
use super::targets::{Role, TargetEncoder};
use super::units::UnitWatch;
use crate::bail;
use crate::error::Result;
use crate::runtime::Job;
use crate::table::column::{ColumnReader, Unseen, settle_conventions};
use crate::table::csv::Treatment;
use crate::table::features::FeatureEncoder;
use crate::table::text::{Convention, Votes};
use crate::table::{
    Batch, Cell, Column, ColumnType, Header, Origin, ReadOptions, ReadPurpose, Schema, quote,
};

pub struct Plan {
    pub features: FeatureEncoder,
    pub targets: TargetEncoder,
    pub kept: Vec<KeptColumn>,
    units: UnitWatch,
    warnings: Vec<String>,
    /// The columns of the sample.
    header: Arc<Header>,
    sample_rows: usize,
    is_sparse: bool,
    /// The columns with a role other than feature.
    taken: Vec<String>,
    /// Every column without another role is a feature, so a new one cannot be passed over.
    takes_all: bool,
}

/// What a plan is made from.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub options: &'a ReadOptions,
    pub reference: Option<&'a Schema>,
    pub sample: &'a Sample,
    /// See [`ColumnReader::doubts_points`].
    pub doubts_points: bool,
}

impl Plan {
    pub async fn new(job: &Job, evidence: Evidence<'_>) -> Result<Self> {
        let Evidence { options, reference, sample, .. } = evidence;
        let header = sample.header()?;
        let targets = TargetEncoder::plan(options, reference, sample, &header)?;
        let others = options.target_columns().map(|(name, _)| name).chain(&options.ignore);
        let taken = others.chain(&options.keep).cloned().chain(targets.names(&Role::ALL)).collect();
        let missing = options.missing.map(|it| it as f32).filter(|it| !it.is_nan());
        let mut plan = Self {
            features: FeatureEncoder::new(Vec::new(), Vec::new(), true, missing),
            targets,
            kept: Vec::new(),
            units: UnitWatch::default(),
            warnings: Vec::new(),
            header,
            sample_rows: sample.rows(),
            is_sparse: sample.batches[0].sparse.is_some(),
            taken,
            takes_all: reference.is_none() && options.features.is_none(),
        };
        let feature_votes = match reference {
            _ if options.purpose == ReadPurpose::Preview => Vec::new(),
            Some(schema) => plan.adopt_features(job, schema, evidence).await?,
            None => plan.choose_features(job, evidence).await?,
        };
        plan.features.check_some_key_matches(&sample.batches)?;
        let kept_votes = plan.choose_kept(evidence)?;
        plan.settle_notation(evidence, feature_votes.into_iter().chain(kept_votes));
        if reference.is_none() && !plan.is_sparse {
            plan.check_precision(job, sample).await?;
        }
        Ok(plan)
    }

    /// Prepares for a batch, and refuses one that does not go with the first.
    pub fn bind(&mut self, batch: &Batch) -> Result<()> {
        let table = || batch.origin.table();
        if batch.sparse.is_some() != self.is_sparse {
            bail!(
                InvalidData,
                "{}: sparse and dense batches cannot be mixed in one source.",
                table()
            );
        }
        if self.takes_all && !Arc::ptr_eq(&batch.header, &self.header) {
            self.refuse_new_columns(batch)?;
        }
        let mut lost = self.kept.iter().filter(|kept| batch.header.find(&kept.name).is_none());
        if let Some(kept) = lost.next().filter(|_| !batch.header.is_records()) {
            return Err(batch.header.lacks(&table(), &kept.name, "in keep"));
        }
        let taken: Vec<usize> = self.taken.iter().filter_map(|it| batch.header.find(it)).collect();
        self.features.bind(batch, &taken)
    }

    /// Notes the units in a bound batch's number columns.
    pub fn watch_units(&mut self, batch: &Batch) {
        if batch.sparse.is_some() || batch.grid.tags.is_empty() {
            return;
        }
        let FeatureEncoder { names, readers, .. } = &self.features;
        let features = names.iter().zip(readers).zip(self.features.sources().iter().copied());
        let targets =
            self.targets.columns.iter().filter(|it| it.role != Role::Group).filter_map(|it| {
                it.name.as_ref().map(|name| ((name, &it.reader), batch.header.find(name)))
            });
        for ((name, reader), column) in features.chain(targets) {
            if let (Some(ColumnType::Number), Some(column)) = (reader.kind, column) {
                self.units.watch(name, reader, (&batch.grid, column));
            }
        }
    }

    /// How the CSV parser should treat each column of the bound header.
    pub fn treatments(&self) -> Vec<Treatment> {
        let mut treatments = vec![Treatment::Skip; self.header.columns];
        let mut need = |column: Option<usize>, reader: Option<&ColumnReader>| {
            let Some(column) = column else { return };
            let is_first_use = treatments[column] == Treatment::Skip;
            treatments[column] = match reader {
                Some(reader) if is_first_use && reader.kind == Some(ColumnType::Number) => {
                    Treatment::Number(match reader.decimal {
                        Some(Convention::European) => Some(b','),
                        None if reader.doubts_points => None,
                        _ => Some(b'.'),
                    })
                }
                _ => Treatment::Text,
            };
        };
        for (reader, &source) in self.features.readers.iter().zip(self.features.sources()) {
            need(source, Some(reader));
        }
        for target in &self.targets.columns {
            let column = target.name.as_ref().and_then(|name| self.header.find(name));
            need(column, Some(&target.reader).filter(|_| target.role != Role::Group));
        }
        self.kept.iter().for_each(|kept| need(self.header.find(&kept.name), None));
        treatments
    }

    pub fn schema(&self) -> Schema {
        let FeatureEncoder { names, readers, named, missing, .. } = &self.features;
        let column = |(name, reader): (&String, &ColumnReader)| Column {
            name: name.clone(),
            kind: reader.kind.unwrap_or_default(),
            categories: reader.dictionary.names().to_vec(),
            is_empty: false,
        };
        Schema {
            columns: names.iter().zip(readers).map(column).collect(),
            named: *named,
            label_names: self.targets.names(&[Role::Label]),
            roles: self.targets.role_names(),
            label_type: self.targets.label_type(),
            missing: *missing,
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let features = self.features.names.iter().zip(&self.features.readers);
        let late_text = features
            .filter(|(_, it)| it.had_missing_words && it.kind == Some(ColumnType::Category))
            .map(|(name, _)| {
                format!(
                    "Column {} began with nothing but spellings of missing, such as NA, so those \
                     are missing in it. If they are categories, declare it in the types option.",
                    quote(name)
                )
            });
        self.warnings
            .iter()
            .cloned()
            .chain(late_text)
            .chain(self.units.warnings())
            .chain(self.targets.watch.warnings())
            .collect()
    }

    async fn adopt_features(
        &mut self,
        job: &Job,
        schema: &Schema,
        Evidence { options, sample, .. }: Evidence<'_>,
    ) -> Result<Vec<Votes>> {
        let unseen =
            if options.purpose == ReadPurpose::Continue { Unseen::Added } else { Unseen::Missing };
        let missing = self.features.missing.or(schema.missing);
        self.features = FeatureEncoder::by_schema(schema, missing, unseen)?;
        self.bind(&sample.batches[0])?;
        let Self { features, header, .. } = &*self;
        if sample.batches.iter().all(|batch| batch.grid.texts.is_empty()) {
            return Ok(vec![Votes::default(); features.readers.len()]);
        }
        let vote = |feature: usize| {
            let name = match features.sources()[feature] {
                Some(column) if !header.is_named() => header.name(column),
                _ => features.names[feature].as_str().into(),
            };
            let mut votes = Votes::default();
            sample.column(&name).for_each(|cell| features.readers[feature].vote(cell, &mut votes));
            Ok(votes)
        };
        job.map(0..features.readers.len(), vote).await
    }

    async fn choose_features(&mut self, job: &Job, evidence: Evidence<'_>) -> Result<Vec<Votes>> {
        let Evidence { options, sample, .. } = evidence;
        let candidates = self.candidates(evidence)?;
        let types: FxHashMap<_, _> =
            options.types.iter().map(|(name, kind)| (name, *kind)).collect();
        let is_numeric = self.is_sparse || sample.batches.iter().all(|it| it.grid.tags.is_empty());
        let examine = |name: &String| {
            let declared = types.get(name).copied();
            if is_numeric {
                return Ok(Some(survey([Cell::Number(0.0)].into_iter(), declared)));
            }
            let found = survey(sample.column(name), declared);
            let may_drop = options.features.is_none() && declared.is_none();
            let is_text = found.reader.kind == Some(ColumnType::Category);
            Ok(Some(found).filter(|_| !(may_drop && is_text && is_id(sample.column(name)))))
        };
        let surveys = job.map(candidates.iter(), examine).await?;
        let votes =
            candidates.into_iter().zip(surveys).filter_map(|(name, it)| self.admit(name, it));
        let votes: Vec<Votes> = votes.collect();
        if votes.is_empty() {
            let why = self.warnings.first().map_or(String::new(), |first| format!(" {first}"));
            bail!(InvalidData, "There is no column to learn from.{why}");
        }
        let is_whole = self.takes_all && votes.len() == self.header.columns;
        self.features.named = self.header.is_named() || !is_whole;
        Ok(votes)
    }

    /// The columns that may become features, once every name in the options is known to exist.
    fn candidates(&self, Evidence { options, sample, .. }: Evidence) -> Result<Vec<String>> {
        let header = &self.header;
        let ignored = options.ignore.iter().map(|name| (name, "in ignore"));
        let typed = options.types.iter().map(|(name, _)| (name, "in types"));
        // A key of row objects may come later, or never; but not one that is nearly another key.
        let is_wrong = |name: &str| !header.is_records() || header.nearest(name).is_some();
        let mut named = ignored.chain(typed);
        if let Some((name, role)) = named.find(|(it, _)| header.find(it).is_none() && is_wrong(it))
        {
            return Err(header.lacks(&sample.batches[0].origin.table(), name, role));
        }
        if let Some(features) = &options.features {
            let mut absent = features.iter().filter(|name| header.find(name).is_none());
            return match absent.next().filter(|_| !header.is_records()) {
                Some(name) => {
                    Err(header.lacks(&sample.batches[0].origin.table(), name, "in features"))
                }
                None => Ok(features.clone()),
            };
        }
        let taken: FxHashSet<&String> = self.taken.iter().collect();
        let names = (0..header.columns).map(|column| header.name(column).into_owned());
        Ok(names.filter(|name| !taken.contains(name)).collect())
    }

    /// Adds a feature, or says why it was left out.
    fn admit(&mut self, name: String, found: Option<Survey>) -> Option<Votes> {
        let Some(Survey { reader, votes, is_mixed }) = found else {
            self.warnings.push(format!(
                "Column {} was left out: nearly every value is different, as in an id or free \
                 text. To use it, name it in the features or types option.",
                quote(&name)
            ));
            return None;
        };
        if is_mixed {
            self.warnings.push(format!(
                "Column {} has many words among its numbers or dates, so it is read as categories.",
                quote(&name)
            ));
        }
        self.features.names.push(name);
        self.features.readers.push(ColumnReader { missing: self.features.missing, ..reader });
        Some(votes)
    }

    fn choose_kept(&mut self, Evidence { options, sample, .. }: Evidence) -> Result<Vec<Votes>> {
        if self.is_sparse && !options.keep.is_empty() {
            bail!(InvalidOption, "keep cannot name columns of a sparse matrix.");
        }
        let all = (0..self.header.columns).map(|column| self.header.name(column).into_owned());
        let names = if options.purpose == ReadPurpose::Preview {
            all.collect()
        } else {
            options.keep.clone()
        };
        let is_file = matches!(sample.batches[0].origin, Origin::Lines(_));
        let mut votes = Vec::new();
        for name in names {
            if self.header.find(&name).is_none() {
                return Err(self.header.lacks(&sample.batches[0].origin.table(), &name, "in keep"));
            }
            let declared = options.types.iter().find(|(it, _)| *it == name).map(|it| it.1);
            let found = is_file.then(|| survey(sample.column(&name), declared));
            votes.extend(found.as_ref().map(|found| found.votes));
            self.kept.push(KeptColumn { name, reader: found.map(|found| found.reader) });
        }
        Ok(votes)
    }

    /// `votes` are those of the features, then of the kept columns that have a reader.
    fn settle_notation(&mut self, evidence: Evidence, votes: impl Iterator<Item = Votes>) {
        let kept = self.kept.iter_mut().filter_map(|kept| kept.reader.as_mut());
        let targets = self.targets.columns.iter_mut().filter(|target| target.role != Role::Group);
        let mut columns: Vec<_> = (self.features.readers.iter_mut().chain(kept).zip(votes))
            .chain(targets.map(|target| (&mut target.reader, target.votes)))
            .collect();
        settle_conventions(columns.iter_mut().map(|(reader, votes)| (&mut **reader, *votes)));
        for (reader, _) in columns {
            let csv = &evidence.options.csv;
            reader.doubts_points = evidence.doubts_points;
            reader.decimal = csv.decimal().or(reader.decimal);
            reader.date_order = csv.date_order().or(reader.date_order);
        }
    }

    async fn check_precision(&mut self, job: &Job, sample: &Sample) -> Result<()> {
        let check = |(name, reader): (&String, &ColumnReader)| {
            let is_numeric = matches!(reader.kind, Some(ColumnType::Number | ColumnType::Date));
            Ok(is_numeric.then(|| precision_warning(name, reader, sample.column(name))).flatten())
        };
        let warnings =
            job.map(self.features.names.iter().zip(&self.features.readers), check).await?;
        self.warnings.extend(warnings.into_iter().flatten());
        Ok(())
    }

    fn refuse_new_columns(&self, batch: &Batch) -> Result<()> {
        let header = &batch.header;
        if !header.is_named() && !self.header.is_named() && header.columns == self.header.columns {
            return Ok(());
        }
        for column in 0..header.columns {
            let name = header.name(column);
            if self.header.find(&name).is_some() || self.taken.iter().any(|taken| *taken == name) {
                continue;
            }
            let name = quote(&name);
            if !header.is_records() {
                let table = batch.origin.table();
                bail!(
                    InvalidData,
                    "{table} has a column {name} that the first batch lacks. Drop it, or list it \
                     in the ignore option."
                );
            }
            if let Some(row) = batch.grid.column(column).position(|cell| cell != Cell::Absent) {
                bail!(
                    InvalidData,
                    "{} has a key {name} that none of the first {} rows has, and those set the \
                     columns. List it in the features or the ignore option.",
                    batch.origin.place(row),
                    self.sample_rows
                );
            }
        }
        Ok(())
    }
}
