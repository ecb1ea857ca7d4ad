//! Makes one XGBoost ensemble of the mix: weights and calibration go into the leaves and the start.

use super::member::{Booster, Ground, Member};
use super::mix::Mix;
use super::table::View;
use crate::error::Result;
use crate::model::Ensemble;
use crate::prepare::Start;

/// The sum of several boosters, each scaled.
pub(super) struct Sum {
    pub ensemble: Ensemble,
    /// Its scale is 0 unless a booster starts from the linear scores.
    pub start: Start,
}

impl Sum {
    pub fn new(intercepts: Vec<f32>, parallel_trees: usize) -> Self {
        Self {
            ensemble: Ensemble { parallel_trees, ..Ensemble::default() },
            start: Start { scale: 0.0, intercepts },
        }
    }

    pub fn add(&mut self, Booster { mut ensemble, start }: Booster, share: f32) {
        self.start.scale += share * start.scale;
        self.start
            .intercepts
            .iter_mut()
            .zip(&start.intercepts)
            .for_each(|(sum, it)| *sum += share * it);
        for node in ensemble.trees.iter_mut().flat_map(|tree| &mut tree.nodes) {
            (node.value, node.base_weight) = (node.value * share, node.base_weight * share);
        }
        let before = self.ensemble.trees.len() as u32;
        self.ensemble.round_ends.extend(ensemble.round_ends.iter().map(|end| before + end));
        self.ensemble.trees.extend(ensemble.trees);
        self.ensemble.tree_outputs.extend(ensemble.tree_outputs);
    }
}

/// A member is the mean of its folds' boosters, or else one booster that is fitted to `whole`. It
/// must be that if the folds left rows unlearned or, from the largest on, until the sum fits its size.
/// Also returns whether some member left rows unlearned, for want of time.
pub(super) async fn assemble(
    ground: &Ground<'_>,
    whole: &View,
    mix: &Mix,
    members: Vec<Member>,
    prefers_refit: bool,
) -> Result<(Sum, bool)> {
    let task = ground.task;
    let unchanged = Start { scale: 1.0, intercepts: vec![0.0; task.outputs()] };
    let Start { scale, intercepts } = mix.calibration.clone().unwrap_or(unchanged);
    let mut sum = Sum::new(intercepts, task.resolved.num_parallel_tree);
    let start = Start { scale: 0.0, intercepts: task.constant.base_margins() };
    sum.add(
        Booster { ensemble: Ensemble::default(), start },
        scale * (1.0 - mix.weights.iter().sum::<f32>()),
    );

    let mut mixed: Vec<(Member, f32)> =
        members.into_iter().zip(mix.weights.iter().copied()).filter(|it| it.1 > 0.0).collect();
    mixed.sort_by_key(|(member, _)| std::cmp::Reverse(member.bagged_bytes()));
    let mut bytes: usize = mixed.iter().map(|(member, _)| member.bagged_bytes()).sum();
    let mut missed_refit = false;
    for (mut member, weight) in mixed {
        let must_refit = ground.holdout.needs_refit() || bytes > ground.most_bytes;
        if must_refit || prefers_refit {
            bytes -= member.bagged_bytes();
            let refit = ground.refit(whole, &member).await?.map(|(booster, _)| booster);
            missed_refit |= refit.is_none() && ground.holdout.needs_refit();
            // When time is up, the last fold stands in: of ordered folds it has learned the most.
            if let Some(one) = refit.or_else(|| must_refit.then(|| member.boosters.pop())?) {
                member.boosters = vec![one];
            }
            bytes += member.bagged_bytes();
        }
        let share = scale * weight / member.boosters.len() as f32;
        member.boosters.into_iter().for_each(|booster| sum.add(booster, share));
    }
    Ok((sum, missed_refit))
}
