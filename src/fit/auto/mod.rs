//! The best model that a fixed amount of work can find for a raw table.
//!
//! Each fold prepares the rows by its own training rows. Members of several kinds are trained on
//! every fold, mixed by their held-out margins, and made into one ensemble.

mod account;
mod assemble;
mod calibration;
mod future;
mod holdout;
mod member;
mod mix;
mod pace;
mod portfolio;
mod prepared_rows;
mod ranges;
mod search;
mod table;
mod task;
mod threshold;

use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use account::Account;
use assemble::{Sum, assemble};
use future::Later;
use holdout::Holdout;
use member::Ground;
use mix::Mix;
use pace::Pace;
pub use portfolio::Effort;
use portfolio::Portfolio;
use ranges::Ranges;
use search::{PREPARED, Search};
use table::{Table, View};
use task::Task;
use threshold::{Threshold, task_and_threshold};

use super::splitter::{Fold, Splitter};
use super::{Checkpointing, Folding, Request, Session, SplitMethod, row_order};
use crate::bail;
use crate::boost::{Trained, Training};
use crate::error::Result;
use crate::model::{Format, Model};
use crate::persist::Fingerprint;
use crate::prepare::Preparation;
use crate::prepare::fit::CrossFit;
use crate::setting::Setting;
use crate::table::Schema;

/// For the trees. They compress to about a third.
const USUAL_BYTES: usize = 20_000_000;
/// Of a limit on the model's size, the shares that preparation and ranges may take.
const PREPARATION_SHARE: f64 = 0.4;
const RANGES_SHARE: f64 = 0.05;
/// A report, and the parameters, take no more than this.
const ACCOUNT_BYTES: usize = 24_000;
/// The shares of the call that are done once the latest rows are scored, and once the model is whole.
const FORECAST: f64 = 0.93;
const ASSEMBLED: f64 = 0.98;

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
        Table::new(job, Rc::clone(&request.training.data), &task, folds.len(), seed).await?;
    let share = |share: f64| options.max_model_bytes.map(|bytes| (bytes as f64 * share) as usize);
    let fit = table.fit_whole(job, &task, share(PREPARATION_SHARE)).await?;
    let bare = bare_model(&task, fit.as_deref());
    let most_bytes = room_for_trees(&bare, options.max_model_bytes)?;
    session.caller.on_start().await?;
    let views = prepare_folds(&pace, &table, &task, &mut folds).await?;

    let holdout = Holdout::new(&task, &folds, seed)?;
    let is_ordered = folding.split == Some(SplitMethod::Ordered);
    // A lone fold leaves rows unlearned, and an ordered one the very latest.
    let refits = is_ordered || holdout.fold_count == 1;
    if refits {
        pace.keep_time_to_refit();
    }
    let ground = Ground {
        pace: &pace,
        task: &task,
        holdout: &holdout,
        params: table.params(&task)?,
        most_bytes,
    };
    let first = Training { data: Rc::clone(&views[0].data), ..request.training };
    let fingerprint = checkpointing.map(|_| {
        Fingerprint::of(&first, &given, None).searching(&(
            &options,
            &holdout.rows,
            &holdout.groups,
            folding.gap,
        ))
    });
    let mut search: Search = checkpointing.unwrap_or_default().found(fingerprint)?;
    let cells =
        |view: &View| view.train.len() as f64 * (bare.schema.columns.len() * task.outputs()) as f64;
    let portfolio = Portfolio {
        effort,
        has_linear_start: views[0].start.is_some(),
        cells: views.iter().map(cells).sum(),
        seed,
    };
    search.run(&ground, &views, &portfolio, fingerprint).await?;
    drop((views, first));

    let mix = Mix::choose(job, &task, &holdout, &search.members, most_bytes).await?;
    let heaviest = &search.members[mix.heaviest()];
    let was_cut_short = pace.is_late()
        && (effort.is_some() || session.caller.wants_stop() || heaviest.was_cut_short);
    pace.begin_stage(FORECAST);
    let later = match folding.split {
        None => Later::score(&ground, &table, heaviest, mix.weights.iter().sum()).await?,
        Some(_) => None,
    };
    pace.begin_stage(ASSEMBLED);
    let whole = table.view_by(job, &task, (0..task.targets.rows as u32).collect(), fit).await?;
    let params = ground.remembered(heaviest, &whole)?;
    let sum = assemble(&ground, &whole, &mix, search.members, refits).await?;
    let mut model = Model { params, ..with_trees(bare, sum) };
    let ranges = Ranges::fit(
        &ground,
        &whole,
        &mix.margins,
        (seed, share(RANGES_SHARE).unwrap_or(usize::MAX)),
    )
    .await?;
    let latest = holdout
        .places(|group| !is_ordered || holdout.fold_count == 1 || group + 1 == holdout.group_count);
    model.intervals = ranges.as_ref().map(|ranges| ranges.intervals(&latest));
    pace.begin_stage(1.0);
    let account = Account {
        ground: &ground,
        table: &table,
        whole: &whole,
        folding: &folding,
        margins: &mix.margins,
        ranges: ranges.as_ref(),
        later,
        threshold,
        effort,
        was_cut_short,
    };
    account.settle(&mut model, options.max_model_bytes).await?;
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

fn with_trees(mut model: Model, Sum { ensemble, start }: Sum) -> Model {
    model.base_score = start.intercepts.iter().map(|&it| model.objective.base_score(it)).collect();
    if let Some(preparation) = &mut model.preparation {
        Arc::make_mut(preparation).start = (start.scale != 0.0).then_some(start);
    }
    Model { mixed_rounds: ensemble.rounds(), ensemble, ..model }
}

fn room_for_trees(bare: &Model, most_bytes: Option<usize>) -> Result<usize> {
    let Some(most_bytes) = most_bytes else { return Ok(USUAL_BYTES) };
    let taken = bare.save(Format::Ubjson).len()
        + ACCOUNT_BYTES
        + (most_bytes as f64 * RANGES_SHARE) as usize;
    let least = taken + member::LEAST_BYTES * bare.outputs();
    if most_bytes < least {
        let setting = Setting::MaxModelBytes;
        bail!(
            InvalidOption,
            "{setting} is {most_bytes}, but a model of these columns takes about {least} bytes at least."
        );
    }
    Ok(most_bytes - taken)
}
