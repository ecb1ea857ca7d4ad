//! Which weights a round moves, and in what order.

use super::descent::{Coordinate, Descent};
use crate::error::Result;
use crate::objective::order;
use crate::params::{FeatureSelector, LinearParams};
use crate::runtime::random::{Key, Purpose};

pub(super) async fn move_weights(
    descent: &mut Descent<'_>,
    params: &LinearParams,
    round: Key,
) -> Result<()> {
    let (count, outputs) = (descent.column_count(), descent.outputs());
    let key = round.with(Purpose::TreeColumns);
    let mut columns = Vec::from_iter(0..count);
    match params.selector {
        FeatureSelector::Cyclic => {}
        FeatureSelector::Shuffle => columns.sort_by_key(|&column| key.at(column).bits()),
        FeatureSelector::Random => columns.iter_mut().for_each(|it| *it = key.at(*it).below(count)),
        FeatureSelector::Thrifty => return move_farthest(descent, steps(params, count), 1).await,
        FeatureSelector::Greedy => return move_farthest(descent, 1, steps(params, count)).await,
    }
    let of_column = |column| (0..outputs).map(move |output| Coordinate { column, output });
    descent.move_each(&Vec::from_iter(columns.into_iter().flat_map(of_column))).await
}

/// XGBoost stops one short of all the columns. A lone column does get its step.
fn steps(params: &LinearParams, columns: usize) -> usize {
    let most = columns.saturating_sub(1).max(1);
    if params.top_k == 0 { most } else { params.top_k.min(most) }
}

/// For each output, moves the `count` weights that are farthest from their best, `times` over.
async fn move_farthest(descent: &mut Descent<'_>, count: usize, times: usize) -> Result<()> {
    for output in 0..descent.outputs() {
        for _ in 0..times {
            let ranking = order::descending(descent.distances(output).await?.into_iter())?;
            let farthest = ranking.into_iter().take(count).map(order::row);
            let coordinates = Vec::from_iter(farthest.map(|column| Coordinate { column, output }));
            descent.move_each(&coordinates).await?;
        }
    }
    Ok(())
}
