//! The best guess that knows no feature.

use crate::error::Result;
use crate::memory;
use crate::metric::Metric;
use crate::objective::{self, Link, ObjectiveSpec};
use crate::runtime::Job;
use crate::table::Targets;

/// Enough to cross twenty doublings of the first step, or to shrink it past what matters.
const SEARCH_STEPS: usize = 60;

/// Its margins for each row. `offsets` are the rows' base margins, if any, which it knows too.
pub async fn best_constant(
    job: &Job,
    (spec, outputs): (&ObjectiveSpec, usize),
    targets: &Targets,
    offsets: &[f32],
) -> Result<Vec<f32>> {
    use ObjectiveSpec::*;
    let mut margins = match offsets {
        [] => memory::filled(0.0, memory::cells(targets.rows, outputs)?)?,
        _ => memory::copied(offsets)?,
    };
    // An objective with a formula for its constant, and whether that is the best one here too.
    let (mut simple, is_best) = match spec {
        Cox | Rank(_) => return Ok(margins),
        LogitRaw { .. } | Hinge => (BinaryLogistic { scale_pos_weight: 1.0 }, true),
        SquaredLogError | PseudoHuber { .. } => (AbsoluteError, false),
        Foreign { .. } if spec.is_classifier() => (Softprob { classes: outputs }, false),
        Foreign { .. } => return searched(job, (spec, outputs), targets, margins).await,
        _ => (spec.clone(), !matches!(spec, Aft { .. } | Expectile { .. })),
    };
    // Metrics weigh the classes as the rows do.
    simple.set("scale_pos_weight", "1");
    if offsets.is_empty() {
        let scores = objective::build(&simple, targets)?.intercepts(targets)?.unwrap_or_default();
        let starts = simple.base_margins(&scores);
        margins.iter_mut().zip(starts.iter().cycle()).for_each(|(margin, start)| *margin = *start);
        if is_best {
            return Ok(margins);
        }
    }
    searched(job, (spec, outputs), targets, margins).await
}

/// Moves all margins of each output alike, for as long as the objective's metric gains.
async fn searched(
    job: &Job,
    (spec, outputs): (&ObjectiveSpec, usize),
    targets: &Targets,
    mut margins: Vec<f32>,
) -> Result<Vec<f32>> {
    let metric = Metric::default_for(spec)?;
    let mut least = metric.evaluate(job, spec, targets, &margins, outputs).await?;
    let mut tried = memory::copied(&margins)?;
    for output in 0..outputs {
        let mut step = first_step(spec, targets);
        for _ in 0..SEARCH_STEPS {
            tried.copy_from_slice(&margins);
            tried[output..].iter_mut().step_by(outputs).for_each(|margin| *margin += step);
            let loss = metric.evaluate(job, spec, targets, &tried, outputs).await?;
            if loss < least {
                (least, step) = (loss, step * 2.0);
                std::mem::swap(&mut margins, &mut tried);
            } else {
                step *= -0.5;
            }
        }
    }
    Ok(margins)
}

fn first_step(spec: &ObjectiveSpec, targets: &Targets) -> f32 {
    if !matches!(spec.link(), Link::Identity | Link::Gaps) {
        return 1.0;
    }
    let distance = |label: &f32| f64::from(label - targets.labels[0]).abs();
    (targets.labels.iter().map(distance).sum::<f64>() / targets.labels.len() as f64) as f32
}
