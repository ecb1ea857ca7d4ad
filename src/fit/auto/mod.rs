//! The best model that a fixed amount of work can find for a raw table.
//!
//! Each fold prepares the rows by its own training rows. Members of several kinds are trained on
//! every fold, mixed by their held-out margins, and made into one ensemble.

mod account;
mod assemble;
mod calibration;
mod finish;
mod future;
mod holdout;
mod member;
mod mix;
mod pace;
mod portfolio;
mod prepared_rows;
mod ranges;
mod search;
mod size;
mod table;
mod task;
mod threshold;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use finish::Finish;
use holdout::Holdout;
use member::Ground;
use pace::Pace;
pub use portfolio::Effort;
use portfolio::Portfolio;
use search::{PREPARED, Search};
use size::SizeLimit;
use table::{Table, View};
use task::Task;
use threshold::{Threshold, task_and_threshold};

use super::precision::check_labels;
use super::splitter::{Fold, Splitter};
use super::{Checkpointing, Folding, Request, Session, row_order};
use crate::boost::{Trained, Training};
use crate::error::Result;
use crate::model::Model;
use crate::persist::Fingerprint;
use crate::prepare::Preparation;
use crate::prepare::fit::CrossFit;
use crate::table::Schema;

/// Of the members, at the default effort.
const TYPICAL_ETA: f64 = 0.04;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AutoOptions {
    /// A time limit takes its place, if it is `None`.
    pub effort: Option<Effort>,
    pub metric: Option<String>,
    pub max_model_bytes: Option<usize>,
    /// It does not shape the search, so a checkpoint holds for any.
    #[serde(skip_serializing)]
    pub threshold: Option<Threshold>,
}

/// Columns are derived if the request's data set is [`crate::pages::Dataset::spooled`]. Its
/// parameters are held fixed.
pub async fn auto_train(
    session: Session<'_>,
    mut request: Request,
    (options, folding): (AutoOptions, Folding),
    checkpointing: Option<Checkpointing<'_>>,
) -> Result<Trained> {
    let (job, given) = (session.job, request.training.params.clone());
    checkpointing.unwrap_or_default().restore_seed(&mut request.training.params)?;
    let seed = request.settle_params()?;
    check_labels(&request.training, TYPICAL_ETA)?;
    let effort = options.effort.or(request.time_limit_ms.map_or(Some(Effort::Balanced), |_| None));
    let pace = Pace::new(session, request.time_limit_ms);
    let (task, threshold) = task_and_threshold(job, &request.training, &options).await?;

    let disorder = row_order::check(job, &request.training.data, folding.split).await?;
    let splitter = Splitter {
        targets: &task.targets,
        has_classes: task.has_classes(),
        split: folding.split,
        gap: folding.gap,
        seed,
    };
    let mut folds = Holdout::split(&task, &folding, &splitter, effort.unwrap_or_default().folds())?;
    let mut table =
        Table::new(job, Arc::clone(&request.training.data), &task, folds.len(), seed).await?;
    let size = SizeLimit(options.max_model_bytes);
    let fit = table.fit_whole(job, &task, size.for_preparation()).await?;
    let bare = bare_model(&task, fit.as_deref());
    let most_bytes = size.for_trees(&bare, task.params.has_vector_leaves())?;
    session.caller.on_start().await?;
    let views = prepare_folds(&pace, &table, &task, &mut folds).await?;

    let holdout = Holdout::new(&task, &folds, folding.split, seed)?;
    if holdout.needs_refit() {
        pace.keep_time_to_refit();
    }
    let ground = Ground {
        pace: &pace,
        task: &task,
        holdout: &holdout,
        params: table.params(&task)?,
        most_bytes,
    };
    let first = Training { data: Arc::clone(&views[0].data), ..request.training };
    let own = (&options, &holdout.rows, &holdout.groups, folding.gap);
    let fingerprint = checkpointing.map(|_| Fingerprint::of(&first, &given, None).searching(&own));
    let mut search: Search = checkpointing.unwrap_or_default().found(fingerprint)?;
    let portfolio = Portfolio::new(effort, &views, task.outputs(), seed);
    search.run(&ground, &views, &portfolio, fingerprint).await?;
    drop((views, first));

    let finish = Finish { ground: &ground, table: &table, folding: &folding, effort, size, seed };
    let model = finish.model((bare, fit), search.members, threshold).await?;
    session.report_share(1.0);
    let warnings = task.resolved.warnings.iter().cloned().chain(disorder).collect();
    Ok(Trained { model, history: Vec::new(), warnings })
}

/// One view for each fold. If time runs short, the folds that have none yet are dropped.
async fn prepare_folds(
    pace: &Pace<'_>,
    table: &Table,
    task: &Task,
    folds: &mut Vec<Fold>,
) -> Result<Vec<View>> {
    let (mut views, count) = (Vec::new(), folds.len());
    // From the last, which of ordered folds is the latest.
    for fold in folds.iter_mut().rev() {
        pace.begin_stage(PREPARED * (views.len() + 1) as f64 / count as f64);
        views.push(table.view(pace.session.job, task, std::mem::take(&mut fold.train)).await?);
        if pace.is_short() {
            break;
        }
    }
    folds.drain(..count - views.len());
    views.reverse();
    Ok(views)
}

/// All that the model will hold for reading and preparing, and no trees.
fn bare_model(task: &Task, fit: Option<&CrossFit>) -> Model {
    let mut model = task.constant.clone();
    if let Some(preparation) = fit.map(CrossFit::whole) {
        let Schema { label_type, roles, .. } = model.schema;
        let input = Arc::new(Schema { label_type, roles, ..(*preparation.input).clone() });
        let preparation = Preparation { input, ..preparation.clone() };
        model.schema = preparation.schema();
        model.preparation = Some(Arc::new(preparation));
    }
    model
}
