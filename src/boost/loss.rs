//! Each round's gradients, from a built-in objective or the caller's.

use std::rc::Rc;

use send_wrapper::SendWrapper;

use super::custom::CustomObjective;
use super::view::View;
use crate::error::Result;
use crate::objective::{Objective, PositionBias, fill_gradients};
use crate::runtime::random::Key;
use crate::runtime::{Job, Stage};
use crate::setting::Setting;
use crate::tree::GradientPair;
use crate::tree::sums::Gradients;
use crate::{bail, memory};

/// Touching fresh memory is slow enough to need pauses.
const CLEARED_AT_ONCE: usize = 1 << 18;

pub(super) enum Loss {
    BuiltIn(Box<dyn Objective>),
    Custom(SendWrapper<Rc<dyn CustomObjective>>),
}

impl Loss {
    pub fn position_bias(&mut self) -> Option<&mut PositionBias> {
        match self {
            Self::BuiltIn(objective) => objective.position_bias(),
            Self::Custom(_) => None,
        }
    }

    /// `margins` and the result cover all the data set's rows; those outside the view are idle.
    /// `buffers` are one for each output, to reuse.
    pub async fn gradients(
        &self,
        job: &Job,
        view: &View,
        margins: &[f32],
        key: Key,
        mut buffers: Vec<Vec<GradientPair>>,
    ) -> Result<Vec<Gradients>> {
        let stage = job.enter(Stage::Gradients);
        let (targets, margins) = (view.targets(), &*view.gather(margins)?);
        for pairs in &mut buffers {
            pairs.truncate(targets.rows);
            memory::reserve(pairs, targets.rows - pairs.len())?;
            while pairs.len() < targets.rows {
                pairs.resize(
                    targets.rows.min(pairs.len() + CLEARED_AT_ONCE),
                    GradientPair::default(),
                );
                job.tick().await?;
            }
        }
        match self {
            Self::BuiltIn(objective) => {
                fill_gradients(job, &**objective, (targets, margins), key, &mut buffers).await?;
            }
            Self::Custom(objective) => {
                let (gradients, hessians) = objective.derivatives(margins, targets).await?;
                check_custom("gradient", &gradients, margins.len())?;
                check_custom("hessian", &hessians, margins.len())?;
                let outputs = buffers.len();
                for (at, (gradient, hessian)) in gradients.into_iter().zip(hessians).enumerate() {
                    buffers[at % outputs][at / outputs] = GradientPair { gradient, hessian };
                }
            }
        }
        let mut gradients = Vec::new();
        for mut pairs in buffers {
            view.spread(&mut pairs, GradientPair::default())?;
            gradients.push(Gradients::new(job, pairs).await?);
        }
        job.enter(stage);
        Ok(gradients)
    }
}

fn check_custom(name: &str, values: &[f32], expected: usize) -> Result<()> {
    if values.len() != expected {
        bail!(
            InvalidData,
            "{} returned a {name} of {} values for {expected} margins.",
            Setting::CustomObjective,
            values.len()
        );
    }
    match values.iter().position(|value| !value.is_finite()) {
        Some(at) => bail!(
            InvalidData,
            "{} returned {} as {name}[{at}]. It must be finite.",
            Setting::CustomObjective,
            values[at]
        ),
        None => Ok(()),
    }
}
