//! Whether rows that are split by their position are in order of time.

use super::splitter::SplitMethod;
use crate::error::Result;
use crate::pages::Dataset;
use crate::runtime::Job;
use crate::runtime::random::Key;
use crate::setting::Setting;
use crate::table::{ColumnType, Matrix, quote};
use crate::{error, memory};

/// So many pairs of rows tell the share that is in order to within about a percent.
const PAIRS: usize = 10_000;
/// A column runs one way if this share of the pairs does, which allows for late entries.
const CLEAR_SHARE: f64 = 0.9;

/// For an ordered split without keys, where no date ascends. A date that descends is refused. One
/// that does neither may be a birthday, and gives a warning.
pub(super) async fn check(
    job: &Job,
    data: &Dataset,
    split: Option<SplitMethod>,
) -> Result<Option<String>> {
    if split != Some(SplitMethod::Ordered) || !data.targets().order.is_empty() {
        return Ok(None);
    }
    let mut dates = Vec::new();
    for (feature, column) in data.schema().columns.iter().enumerate() {
        if column.kind == ColumnType::Date {
            match ascending_share(&values_of(job, data, feature).await?) {
                Some(CLEAR_SHARE..) => return Ok(None),
                share => dates.extend(share.map(|share| (share, &column.name))),
            }
        }
    }
    let Some((share, name)) = dates.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Ok(None);
    };
    let (rule, quoted) = ("An ordered split holds out the last rows", quote(name));
    let advice = format!("To hold out the latest, set {} to {quoted}.", Setting::SplitBy);
    if share > 1.0 - CLEAR_SHARE {
        return Ok(Some(format!("{rule}, but they are not in order of {quoted}. {advice}")));
    }
    Err(error!(InvalidData, "{rule}, but {quoted} runs from newest to oldest. {advice}")
        .in_column(name))
}

/// One feature of every row, less its offset. Values that come from bins keep their order.
pub(super) async fn values_of(job: &Job, data: &Dataset, column: usize) -> Result<Vec<f32>> {
    if let Some(spool) = data.spool() {
        let offset = data.schema().columns[column].offset;
        return Ok(spool.column(column).await?.iter().map(|date| (date - offset) as f32).collect());
    }
    let mut values = memory::filled(0.0, data.rows())?;
    let copy = |matrix: &Matrix, _, out: &mut [f32]| {
        out.iter_mut().enumerate().for_each(|(row, value)| *value = matrix.get(row, column));
        Ok(())
    };
    data.scan(job, std::iter::empty(), (&mut values, 1), usize::MAX, copy).await?;
    Ok(values)
}

/// Of the pairs of rows whose values differ, the share in which the lower row has the later one.
/// Neighbours would not do: a file that is sorted by shop and then by date ascends nearly always.
fn ascending_share(values: &[f32]) -> Option<f64> {
    let (mut ascending, mut descending) = (0u32, 0u32);
    for pair in 0..PAIRS {
        let [a, b] = [0, 1].map(|seed| Key::new(seed).at(pair).below(values.len()));
        ascending += u32::from(values[a.min(b)] < values[a.max(b)]);
        descending += u32::from(values[a.min(b)] > values[a.max(b)]);
    }
    let differing = ascending + descending;
    (differing > 0).then(|| f64::from(ascending) / f64::from(differing))
}
