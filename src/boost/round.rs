//! Adds one round to a model.

use super::dart;
use super::limits::FileSize;
use super::linear::LinearBooster;
use super::loss::Loss;
use super::margins::Margins;
use super::monotone;
use super::view::View;
use crate::bail;
use crate::error::Result;
use crate::memory::MIB;
use crate::model::{Ensemble, Model};
use crate::params::{self, Params};
use crate::runtime::random::{Key, Purpose};
use crate::runtime::{Job, Stage};
use crate::tree::sums::Gradients;
use crate::tree::{GradientPair, SamplingMethod, Tree, TreeParams};
use crate::updaters::{self, TreeTask, Updater};

/// Trees share passes over the data while their per-row state stays under this. One tree for each
/// output always does: that state is small beside the gradients.
const SHARED_STATE_BYTES: usize = 128 * MIB;
/// With few rows, it is each tree's own state that counts.
const MOST_TREES_PER_PASS: usize = 1024;

pub(super) struct RoundBuilder {
    pub params: Params,
    pub loss: Loss,
    pub view: View,
    pub margins: Margins,
    /// The trees that `process_type: update` feeds to the updaters.
    pub originals: Option<Ensemble>,
    /// It takes the place of the updaters.
    linear: Option<LinearBooster>,
    updaters: Vec<Box<dyn Updater>>,
    /// Whether the last updater says which leaf each row is in.
    reports_leaves: bool,
    buffers: Vec<Vec<GradientPair>>,
    file_size: FileSize,
}

impl RoundBuilder {
    pub fn new(
        params: Params,
        loss: Loss,
        view: View,
        margins: Margins,
        originals: Option<Ensemble>,
    ) -> Result<Self> {
        let (mut updaters, mut reports_leaves) = (Vec::new(), false);
        for name in &params.updaters {
            let registration = updaters::find(name)?;
            if registration.needs_raw_values {
                margins.data.require_raw(&format!("The updater {name}"))?;
            }
            updaters.push((registration.create)());
            reports_leaves = registration.reports_leaves;
        }
        let linear = match params.booster {
            params::BoosterKind::Linear(own) => {
                Some(LinearBooster::new(own, &margins.data, &view)?)
            }
            _ => None,
        };
        Ok(Self {
            params,
            loss,
            view,
            margins,
            originals,
            linear,
            updaters,
            reports_leaves,
            buffers: Vec::new(),
            file_size: FileSize::default(),
        })
    }

    /// Returns whether earlier trees changed their weights. After an error the model is as it was.
    pub async fn add_round(&mut self, job: &Job, model: &mut Model) -> Result<bool> {
        if let Some(bias) = self.loss.position_bias() {
            bias.begin_round(&model.carried.position_bias);
        }
        let has_reweighted = self.boost(job, model).await?;
        model.carried.position_bias =
            self.loss.position_bias().map(|bias| bias.estimate()).unwrap_or_default();
        Ok(has_reweighted)
    }

    async fn boost(&mut self, job: &Job, model: &mut Model) -> Result<bool> {
        self.file_size.catch_up(&model.ensemble.trees)?;
        let round = model.rounds();
        let key = Key::new(self.params.seed).at(round);
        let dart = match self.params.booster {
            params::BoosterKind::Dart(dart) if self.originals.is_none() => Some(dart),
            _ => None,
        };
        let width = self.params.tree.outputs_per_tree;
        let dropped = dart
            .map(|dart| dart::dropped_trees(&dart, (&model.ensemble, width), key))
            .unwrap_or_default();

        let margins = self.margins.without(job, model, &dropped).await?;
        self.buffers.resize_with(model.outputs(), Vec::new);
        let gradients = self
            .loss
            .gradients(job, &self.view, margins, key, std::mem::take(&mut self.buffers))
            .await?;
        if let Some(linear) = &mut self.linear {
            return linear
                .add_round(job, (model, &self.margins.data), &gradients, key)
                .await
                .map(|()| false);
        }

        let mut trees = self.starting_round(model);
        let (factor, weight) = dart.map_or((1.0, 1.0), |dart| {
            dart::reweighting(&dart, dropped.len() / width, self.params.tree.eta)
        });
        if self.originals.is_none() {
            trees.tree_weights.fill(weight);
        }
        let margins = self.update(job, &mut trees, &gradients, (round, key)).await?;
        self.buffers = gradients.into_iter().map(Gradients::into_pairs).collect();

        if !trees.trees.iter().flat_map(|tree| &tree.nodes).all(|node| node.value.is_finite()) {
            bail!(
                Diverged,
                "A leaf's value is too large for a 32-bit float. Lower eta, raise lambda or set max_delta_step."
            );
        }

        let ensemble = &mut model.ensemble;
        let has_weights = |ensemble: &Ensemble| !ensemble.tree_weights.is_empty();
        if dart.is_some()
            || has_weights(ensemble)
            || self.originals.as_ref().is_some_and(has_weights)
        {
            ensemble.tree_weights.resize(ensemble.trees.len(), 1.0);
            dropped.iter().for_each(|&tree| ensemble.tree_weights[tree] *= factor);
            ensemble.tree_weights.extend(trees.tree_weights);
        }
        for tree in trees.trees {
            let original =
                self.originals.as_ref().map(|originals| &originals.trees[ensemble.trees.len()]);
            ensemble.trees.push(self.margins.alignment.to_model(tree, original));
        }
        ensemble.tree_outputs.extend(trees.tree_outputs);
        ensemble.round_ends.push(ensemble.trees.len() as u32);
        if let Some(margins) = margins {
            self.margins.put_back(ensemble, margins)?;
        }
        Ok(!dropped.is_empty())
    }

    pub fn runs_on_any_thread(&self, model: &Model) -> bool {
        matches!(self.loss, Loss::BuiltIn(_))
            && self.params.booster == params::BoosterKind::GbTree
            && self.updaters.iter().all(|updater| updater.runs_on_any_thread())
            && self.margins.are_after(model.rounds())
    }

    /// The round's trees before any updater: the originals, or empty ones by output.
    fn starting_round(&self, model: &Model) -> Ensemble {
        if let Some(originals) = &self.originals {
            let trees = originals.trees_in(model.rounds())..originals.trees_in(model.rounds() + 1);
            return self.margins.alignment.ensemble_to_data(originals, trees);
        }
        let parallel = self.params.num_parallel_tree;
        let (outputs, has_vector_leaves) = (model.outputs(), self.params.tree.outputs_per_tree > 1);
        let output = |tree: usize| if has_vector_leaves { tree % outputs } else { tree / parallel };
        let count = outputs * parallel;
        Ensemble {
            trees: vec![Tree::default(); count],
            tree_outputs: (0..count).map(|tree| output(tree) as u32).collect(),
            tree_weights: vec![1.0; count],
            ..Ensemble::default()
        }
    }

    /// Runs the updaters. Where they report each row's leaf, returns the margins after this round.
    async fn update(
        &mut self,
        job: &Job,
        trees: &mut Ensemble,
        gradients: &[Gradients],
        (round, key): (usize, Key),
    ) -> Result<Option<(Vec<f32>, u128)>> {
        let (data, outputs) = (std::sync::Arc::clone(&self.margins.data), gradients.len());
        let parallel = (trees.trees.len() / outputs).max(1);
        let params =
            TreeParams { eta: self.params.tree.eta / parallel as f32, ..self.params.tree.clone() };
        // The grower keeps its own leaves in order, but not those that get values after it.
        let restores_order =
            !self.reports_leaves && params.monotone_constraints.iter().any(|&sign| sign != 0);
        let together =
            self.trees_per_pass(data.rows()).max(outputs).next_multiple_of(params.outputs_per_tree);
        let mut margins = None;

        for first in (0..trees.trees.len()).step_by(together) {
            let group = first..trees.trees.len().min(first + together);
            let task = |tree: usize| TreeTask {
                tree: std::mem::take(&mut trees.trees[tree]),
                gradients: &gradients[trees.tree_outputs[tree] as usize],
                key: key.with(Purpose::Trees).at(tree),
                leaves: None,
            };
            let mut tasks: Vec<TreeTask> = group.clone().map(task).collect();
            for updater in &mut self.updaters {
                updater.update(job, &data, &params, &mut tasks).await?;
            }

            let stage = job.enter(Stage::Partition);
            for (tree, mut task) in group.zip(tasks) {
                if restores_order {
                    monotone::enforce(&mut task.tree, &params.monotone_constraints);
                }
                self.file_size.add(&task.tree)?;
                if tree == 0 && self.reports_leaves {
                    margins = self.margins.take(round);
                }
                if let (Some(leaves), Some((margins, _))) = (&task.leaves, &mut margins) {
                    let output = trees.tree_outputs[tree] as usize;
                    leaves
                        .add_to_margins(
                            job,
                            (&task.tree, trees.tree_weights[tree]),
                            margins,
                            (output, outputs),
                        )
                        .await?;
                }
                trees.trees[tree] = task.tree;
            }
            job.enter(stage);
        }
        Ok(margins)
    }

    fn trees_per_pass(&self, rows: usize) -> usize {
        let has_own_gradients = self.params.tree.sampling_method == SamplingMethod::GradientBased;
        let row_bytes =
            size_of::<u16>() + if has_own_gradients { size_of::<GradientPair>() } else { 0 };
        (SHARED_STATE_BYTES / row_bytes / rows).min(MOST_TREES_PER_PASS)
    }
}
