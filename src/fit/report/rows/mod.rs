//! Findings that need the rows: what would make a score better than new rows will bear out.

mod giveaway;
mod repeats;

use giveaway::Labels;
use repeats::Repeats;

use super::{Finding, FindingKind};
use crate::error::Result;
use crate::memory;
use crate::prepare::fit::Blocks;
use crate::runtime::Job;
use crate::runtime::random::{Key, Purpose};
use crate::setting::Setting;
use crate::table::text::is_id_name;
use crate::table::{ColumnType, Schema, Targets, TypedRows, Values, quote};

/// So many rows measure an agreement of 98% to a fifth of a point.
const MOST_SAMPLED_ROWS: usize = 20_000;
/// A wide table gives fewer rows, within this many cells.
const MOST_SAMPLED_CELLS: usize = 1 << 21;
const LEAST_SAMPLED_ROWS: usize = 100;
const MOST_ID_COLUMNS: usize = 32;
/// A reader acts on the first few, and the rest are usually their copies.
const MOST_FINDINGS_OF_A_KIND: usize = 10;
/// Between two looks at the clock.
const ROWS_PER_TICK: usize = 256;

/// `targets` has classes numbered from 0. `folds` has the fold that scored each row, or -1.
pub async fn examine_rows(
    job: &Job,
    input: &Schema,
    rows: &dyn Blocks,
    targets: &Targets,
    has_classes: bool,
    folds: &[i32],
) -> Result<Vec<Finding>> {
    let sampled = sample(targets, has_classes, input.columns.len())?;
    let mut by_column = memory::filled(0.0, memory::cells(sampled.len(), input.columns.len())?)?;
    let (mut copies, mut taken) = (Repeats::default(), 0);
    let mut ids = Vec::from_iter(id_columns(input).map(|column| (column, Repeats::default())));
    for index in 0..rows.count() {
        let (before, block) = rows.block(index).await?;
        for (within, row) in (before..before + block.features.rows).enumerate() {
            if within % ROWS_PER_TICK == 0 {
                job.tick().await?;
            }
            if targets.weight(row) == 0.0 {
                continue;
            }
            let label = label_key(targets, row);
            copies.add(row_key(&block, within, label), folds[row], label);
            for (column, repeats) in &mut ids {
                let value = block.value(within, *column);
                if !value.is_nan() {
                    repeats.add(extended(Key::new(0), value), folds[row], label);
                }
            }
            if sampled.get(taken) == Some(&row) {
                for (column, values) in by_column.chunks_exact_mut(sampled.len()).enumerate() {
                    values[taken] = block.value(within, column);
                }
                taken += 1;
            }
        }
    }

    let labels = Labels::new(targets, has_classes, &sampled)?;
    let columns = by_column.chunks_exact(sampled.len().max(1)).zip(&input.columns);
    let judged = job.map(columns, |(values, column)| labels.judge(values, is_nominal(column.kind)));
    let judged = judged.await?;
    let mut findings = Vec::new();
    let same_row =
        judged.iter().fold(labels.same_by_chance, |chance, it| chance * it.same_by_chance);
    if let Some(share) = copies.unlikely_share(same_row * targets.rows as f64) {
        findings.push(repeated_rows(share));
    }
    for (at, (column, judgement)) in input.columns.iter().zip(&judged).enumerate() {
        let (name, is_named_id) = (&column.name, is_id_name(&column.name));
        let straddling = ids.iter().find(|id| id.0 == at).and_then(|(_, repeats)| {
            let is_id = is_named_id || repeats.share_labels(labels.same_by_chance);
            repeats.straddling_ids().filter(|_| is_id)
        });
        let finding = match (judgement.giveaway, straddling) {
            (Some(share), _) if !(is_named_id && straddling.is_some()) => {
                leak(name, share, has_classes)
            }
            (_, Some(share)) => repeated_ids(name, share),
            _ => continue,
        };
        if findings.iter().filter(|it| it.kind == finding.kind).count() < MOST_FINDINGS_OF_A_KIND {
            findings.push(finding.about(name));
        }
    }
    Ok(findings)
}

pub(super) fn sample_size(columns: usize) -> usize {
    (MOST_SAMPLED_CELLS / columns.max(1)).clamp(LEAST_SAMPLED_ROWS, MOST_SAMPLED_ROWS)
}

/// Ascending rows. Each class gets an equal part of the sample, so that a rare one is well seen.
fn sample(targets: &Targets, has_classes: bool, columns: usize) -> Result<Vec<usize>> {
    let class = |row: usize| if has_classes { targets.labels[row] as usize } else { 0 };
    let weighted = (0..targets.rows).filter(|&row| targets.weight(row) > 0.0);
    let mut sizes = vec![0usize; weighted.clone().map(class).max().map_or(0, |last| last + 1)];
    weighted.clone().for_each(|row| sizes[class(row)] += 1);
    let wanted = sample_size(columns);
    let (quota, key) = (wanted as f64 / sizes.len() as f64, Key::new(0).with(Purpose::Rows));
    let mut rows = Vec::new();
    for row in weighted.filter(|&row| key.at(row).unit() * (sizes[class(row)] as f64) < quota) {
        memory::push(&mut rows, row)?;
    }
    Ok(rows)
}

/// The columns that may name a customer or the like, those named so first.
fn id_columns(input: &Schema) -> impl Iterator<Item = usize> {
    let (named, others): (Vec<_>, Vec<_>) = (0..input.columns.len())
        .filter(|&at| !input.roles.group.contains(&input.columns[at].name))
        .partition(|&at| is_id_name(&input.columns[at].name));
    let nominal = others.into_iter().filter(|&at| is_nominal(input.columns[at].kind));
    named.into_iter().chain(nominal).take(MOST_ID_COLUMNS)
}

/// Whether the order of its values means nothing.
fn is_nominal(kind: ColumnType) -> bool {
    matches!(kind, ColumnType::Category | ColumnType::Text)
}

fn extended(key: Key, value: f64) -> Key {
    let bits = if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() };
    Key::new(key.bits() ^ bits)
}

fn label_key(targets: &Targets, row: usize) -> Key {
    let count = targets.label_count();
    let bounds = [&targets.label_lower, &targets.label_upper].map(|bounds| bounds.get(row));
    let values = targets.labels[row * count..][..count].iter().chain(bounds.into_iter().flatten());
    values.fold(Key::new(0), |key, &value| extended(key, value.into()))
}

/// Of the values that are present, so that sparse and dense rows agree.
fn row_key(block: &TypedRows, row: usize, label: Key) -> Key {
    let with = |key: Key, column: usize| match block.value(row, column) {
        value if value.is_nan() => key,
        value => extended(key.at(column), value),
    };
    match &block.features.values {
        Values::Dense(_) => (0..block.features.columns).fold(label, with),
        Values::Sparse { starts, columns, .. } => {
            let present = &columns[starts[row] as usize..starts[row + 1] as usize];
            present.iter().map(|&column| column as usize).fold(label, with)
        }
    }
}

fn leak(column: &str, share: f64, has_classes: bool) -> Finding {
    let (column, share) = (quote(column), percent(share));
    let evidence = match has_classes {
        true => format!("it tells the class of {share} of the rows"),
        false => format!("it explains {share} of the label's variation"),
    };
    let message = format!(
        "Column {column} gives the label away: on its own, {evidence}. If it is not known before \
         the label is, the scores are too good."
    );
    let advice = format_args!("Leave it out with {}.", Setting::Ignore);
    Finding::new(FindingKind::Leak, message).advising(Setting::Ignore, advice)
}

fn repeated_rows(share: f64) -> Finding {
    let message = format!(
        "{} of the scored rows have an exact copy, label included, among the rows that their model \
         learned from. If the copies are one record twice, the scores are too good. Remove them.",
        percent(share)
    );
    Finding::new(FindingKind::RepeatedRows, message)
}

fn repeated_ids(column: &str, share: f64) -> Finding {
    let message = format!(
        "Column {} looks like an id, and {} of the scored rows share theirs with a row that their \
         model learned from. The scores hold for ids that it has seen.",
        quote(column),
        percent(share)
    );
    let advice = format_args!("To score new ones, name the column in {}.", Setting::Group);
    Finding::new(FindingKind::RepeatedIds, message).advising(Setting::Group, advice)
}

/// Rounded down, so that 100% means all.
fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-6).floor() / 10.0)
}
