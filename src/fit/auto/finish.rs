//! From the members that the search found to one model, with its ranges and its report.

use std::rc::Rc;
use std::sync::Arc;

use super::account::Account;
use super::assemble::{Sum, assemble};
use super::future::Later;
use super::member::{Ground, Member};
use super::mix::Mix;
use super::ranges::Ranges;
use super::size::SizeLimit;
use super::table::Table;
use super::threshold::Threshold;
use super::{Effort, Folding};
use crate::error::Result;
use crate::model::Model;
use crate::prepare::fit::CrossFit;

/// The shares of the call that are done once the latest rows are scored, and once the model is whole.
const FORECAST: f64 = 0.93;
const ASSEMBLED: f64 = 0.98;

pub(super) struct Finish<'a> {
    pub ground: &'a Ground<'a>,
    pub table: &'a Table,
    pub folding: &'a Folding,
    pub effort: Option<Effort>,
    pub size: SizeLimit,
    pub seed: u64,
}

impl Finish<'_> {
    /// `bare` has no trees yet, and the preparation that `fit` learned from all the rows.
    pub async fn model(
        self,
        (bare, fit): (Model, Option<Rc<CrossFit>>),
        members: Vec<Member>,
        threshold: Option<Threshold>,
    ) -> Result<Model> {
        let Self { ground, table, folding, effort, size, seed } = self;
        let Ground { pace, task, holdout, most_bytes, .. } = *ground;
        let job = pace.session.job;
        let mix = Mix::choose(job, task, holdout, &members, most_bytes).await?;
        let heaviest = &members[mix.heaviest()];
        let was_cut_short = pace.is_late()
            && (effort.is_some() || pace.session.caller.wants_stop() || heaviest.was_cut_short);

        pace.begin_stage(FORECAST);
        let later = match folding.split {
            None => Later::score(ground, table, heaviest, mix.weights.iter().sum()).await?,
            Some(_) => None,
        };

        pace.begin_stage(ASSEMBLED);
        let whole = &table.view_by(job, task, (0..task.targets.rows as u32).collect(), fit).await?;
        let params = ground.remembered(heaviest, whole)?;
        // Learning from all the rows is worth a little more than averaging folds, and is smaller.
        let prefers_refit = matches!(effort, Some(Effort::Balanced | Effort::Best));
        let (sum, missed_refit) = assemble(ground, whole, &mix, members, prefers_refit).await?;
        let mut model = Model { params, ..with_trees(bare, sum) };
        if ground.params.has_vector_leaves() {
            model.join_outputs();
        }
        let ranges = Ranges::fit(ground, whole, &mix.margins, (seed, size.for_ranges())).await?;
        model.intervals = ranges.as_ref().map(|ranges| ranges.intervals(&holdout.most_telling()));

        pace.begin_stage(1.0);
        let (margins, ranges) = (&mix.margins[..], ranges.as_ref());
        let account = Account {
            ground,
            table,
            whole,
            folding,
            margins,
            constant: &mix.constant,
            missed_refit,
            ranges,
            later,
            threshold,
            effort,
            was_cut_short,
        };
        account.settle(&mut model, size.0).await?;
        Ok(model)
    }
}

fn with_trees(mut model: Model, Sum { ensemble, start }: Sum) -> Model {
    model.base_score = model.objective.base_scores(&start.intercepts);
    if let Some(preparation) = &mut model.preparation {
        Arc::make_mut(preparation).start = (start.scale != 0.0).then_some(start);
    }
    Model { mixed_rounds: ensemble.rounds(), ensemble, ..model }
}
