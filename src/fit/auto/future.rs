//! Scores the latest rows by a fit on the earlier ones, since mixed folds flatter a forecast.

use super::holdout::gather;
use super::member::{Ground, Member};
use super::table::Table;
use crate::error::Result;
use crate::fit::report::best_constant;
use crate::fit::row_order::values_of;
use crate::objective::ObjectiveSpec;
use crate::pages::Dataset;
use crate::runtime::radix;
use crate::table::text::name_key;
use crate::table::{Column, ColumnType, Targets};

const EARLIER_SHARE: f64 = 0.8;
const LEAST_ROWS: usize = 20;
/// A date that many rows lack tells of something that happened to some, and not when each arose.
const MOST_MISSING: f32 = 0.1;
/// Nor does a birthday.
const BIRTH_WORDS: [&str; 6] = ["birth", "born", "dob", "geburt", "naissance", "nacimiento"];

/// The latest rows, in the order of their dates.
pub(super) struct Later {
    pub by: String,
    pub targets: Targets,
    pub margins: Vec<f32>,
    pub constant: Vec<f32>,
}

impl Later {
    /// `None` if no date divides the rows, or time is up. A booster like `member` stands for the
    /// mix, in which all the members together have the weight `share`.
    pub async fn score(
        ground: &Ground<'_>,
        table: &Table,
        member: &Member,
        share: f32,
    ) -> Result<Option<Self>> {
        let Ground { pace, task, .. } = *ground;
        let (job, objective, outputs) =
            (pace.session.job, &task.constant.objective, task.outputs());
        // A cut by date would divide queries.
        if pace.is_over() || matches!(objective, ObjectiveSpec::Rank(_)) {
            return Ok(None);
        }
        let Some(column) = date_column(&table.data) else { return Ok(None) };
        let dates = values_of(job, &table.data, column).await?;
        let is_counted =
            |&row: &u32| !dates[row as usize].is_nan() && task.targets.weight(row as usize) > 0.0;
        let mut rows = Vec::from_iter((0..dates.len() as u32).filter(is_counted));
        let date = |row: u32| radix::ordered_bits(dates[row as usize]);
        radix::sort_by_key_in_slices(job, &mut rows, date).await?;
        let Some(cut) = cut(&rows, date) else { return Ok(None) };
        let later = Vec::from_iter(rows.drain(cut..).map(|row| row as usize));
        radix::sort_by_key_in_slices(job, &mut rows, |row| row).await?;

        let earlier = task.targets.select(rows.iter().map(|&row| row as usize))?;
        let targets = task.targets.select(later.iter().copied())?;
        let constant = match targets.base_margins[..] {
            [] => best_constant(job, (objective, outputs), &earlier, &[]).await?[..outputs]
                .repeat(targets.rows),
            _ => task.constant_margins(&targets),
        };
        let view = table.view(job, task, rows).await?;
        let Some((_, trainer)) = ground.refit(&view, member).await? else { return Ok(None) };
        let mut margins = gather(trainer.margins(), outputs, &later);
        margins
            .iter_mut()
            .zip(&constant)
            .for_each(|(it, constant)| *it = share * *it + (1.0 - share) * constant);
        let by = table.data.schema().columns[column].name.clone();
        Ok(Some(Self { by, targets, margins, constant }))
    }
}

/// Of the dates that may say when a row arose, the one that starts latest: an order's, say, and not
/// that on which its customer joined.
fn date_column(data: &Dataset) -> Option<usize> {
    let start = |(at, column): (usize, &Column)| {
        let (profile, name) = (column.profile?, name_key(&column.name));
        let may_be = column.kind == ColumnType::Date
            && profile.missing <= MOST_MISSING
            && profile.least < profile.most
            && !BIRTH_WORDS.iter().any(|word| name.contains(word));
        may_be.then_some((at, column.offset + f64::from(profile.least)))
    };
    let starts = data.schema().columns.iter().enumerate().rev().filter_map(start);
    starts.max_by(|first, second| first.1.total_cmp(&second.1)).map(|(at, _)| at)
}

/// The change of date that is nearest to the wanted share, and leaves most rows before it.
fn cut(rows: &[u32], date: impl Fn(u32) -> u32) -> Option<usize> {
    let wanted = (rows.len() as f64 * EARLIER_SHARE) as usize;
    let there = date(*rows.get(wanted)?);
    let changes = [
        rows.partition_point(|&row| date(row) < there),
        rows.partition_point(|&row| date(row) <= there),
    ];
    let usable =
        changes.into_iter().filter(|&cut| 2 * cut >= rows.len() && rows.len() - cut >= LEAST_ROWS);
    usable.min_by_key(|cut| cut.abs_diff(wanted))
}
