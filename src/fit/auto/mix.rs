//! Mixes members by their held-out margins, and calibrates the mix where that helps.

use super::holdout::{Holdout, gather, scatter};
use super::member::Member;
use super::task::Task;
use crate::error::Result;
use crate::prepare::Start;
use crate::runtime::Job;

/// The mix is built from this many picks at most, so weights are multiples of one in so many.
const PICKS: usize = 12;
/// Calibration must lower the held-out loss by this share.
const LEAST_GAIN: f64 = 2e-4;

pub(super) struct Mix {
    /// By member. What they leave of 1 is the constant's.
    pub weights: Vec<f32>,
    pub calibration: Option<Start>,
    /// For [`Holdout::rows`]: each group's margins under the mix that the other groups chose.
    pub margins: Vec<f32>,
    /// The same rows' margins from the constant guess of their fold's training rows.
    pub constant: Vec<f32>,
}

struct Mixer<'a> {
    job: &'a Job,
    task: &'a Task,
    holdout: &'a Holdout,
    members: &'a [Member],
    /// Those of the constant guess.
    constant: Vec<f32>,
    most_bytes: usize,
}

impl Mix {
    /// One booster for each chosen member will fit in `most_bytes`.
    pub async fn choose(
        job: &Job,
        task: &Task,
        holdout: &Holdout,
        members: &[Member],
        most_bytes: usize,
    ) -> Result<Self> {
        let constant = constant_margins(task, holdout, &members[0]);
        let (mixer, outputs) =
            (Mixer { job, task, holdout, members, constant, most_bytes }, task.outputs());
        let (mut plain, mut calibrated) = (mixer.constant.clone(), mixer.constant.clone());
        for group in 0..holdout.group_count {
            let (weights, calibration) = mixer.fit(&holdout.places(|other| other != group)).await?;
            let own = holdout.places(|other| other == group);
            let margins = mixer.blend(&weights, &own);
            scatter(&mut plain, outputs, &own, &margins);
            if let Some(calibration) = calibration {
                scatter(
                    &mut calibrated,
                    outputs,
                    &own,
                    &calibration.margins(&margins).collect::<Vec<_>>(),
                );
            }
        }
        let (weights, calibration) = mixer.fit(&holdout.places(|_| true)).await?;
        let loss = task.loss(job, &holdout.targets, &plain).await?;
        let helps = calibration.is_some()
            && task.loss(job, &holdout.targets, &calibrated).await?
                < loss - LEAST_GAIN * loss.abs();
        Ok(Self {
            weights,
            calibration: calibration.filter(|_| helps),
            margins: if helps { calibrated } else { plain },
            constant: mixer.constant,
        })
    }

    /// The member with the most weight.
    pub fn heaviest(&self) -> usize {
        (0..self.weights.len())
            .rev()
            .max_by(|&a, &b| self.weights[a].total_cmp(&self.weights[b]))
            .unwrap_or(0)
    }
}

/// The first member has no linear start, so each of its boosters starts from its fold's constant.
fn constant_margins(task: &Task, holdout: &Holdout, first: &Member) -> Vec<f32> {
    let mut margins = task.constant_margins(&holdout.targets);
    for (fold, booster) in first.boosters.iter().enumerate() {
        let places = holdout.scored_by(fold);
        if holdout.targets.base_margins.is_empty() {
            scatter(
                &mut margins,
                task.outputs(),
                &places,
                &booster.start.intercepts.repeat(places.len()),
            );
        }
    }
    margins
}

impl Mixer<'_> {
    /// Picks, again and again, the member that most improves the mean of the picks.
    async fn fit(&self, places: &[usize]) -> Result<(Vec<f32>, Option<Start>)> {
        let (targets, outputs) = (self.holdout.targets_at(places)?, self.task.outputs());
        let all = self.members.iter().map(|member| &member.margins).chain([&self.constant]);
        let candidates: Vec<Vec<f32>> =
            all.map(|margins| gather(margins, outputs, places)).collect();
        let (mut counts, mut sum) =
            (vec![0u8; candidates.len()], vec![0.0; places.len() * outputs]);
        // Where the metric is undefined on these rows, the first member stands alone.
        let (mut best_loss, mut best_counts) = (f64::INFINITY, vec![1]);
        for picks in 1..=PICKS {
            let mut pick = None;
            for (candidate, margins) in
                candidates.iter().enumerate().filter(|(at, _)| self.fits(&counts, *at))
            {
                let mean: Vec<f32> = sum
                    .iter()
                    .zip(margins)
                    .map(|(sum, more)| (sum + more) / picks as f32)
                    .collect();
                let loss = self.task.loss(self.job, &targets, &mean).await?;
                if loss < pick.map_or(f64::INFINITY, |(_, least)| least) {
                    pick = Some((candidate, loss));
                }
                self.job.tick().await?;
            }
            let Some((candidate, loss)) = pick else { break };
            counts[candidate] += 1;
            sum.iter_mut().zip(&candidates[candidate]).for_each(|(sum, more)| *sum += more);
            if loss < best_loss {
                (best_loss, best_counts) = (loss, counts.clone());
            }
        }
        let picks: u8 = best_counts.iter().sum();
        best_counts.resize(self.members.len(), 0);
        let weights: Vec<f32> =
            best_counts.iter().map(|&count| f32::from(count) / f32::from(picks)).collect();
        let unchanged = Start { scale: 1.0, intercepts: vec![0.0; outputs] };
        let calibration = self
            .task
            .family
            .map(|family| family.fit(&self.blend(&weights, places), &targets, &unchanged));
        Ok((weights, calibration))
    }

    /// Whether a candidate can join those that were picked. Any one member fits alone.
    fn fits(&self, counts: &[u8], candidate: usize) -> bool {
        let picked =
            self.members.iter().enumerate().filter(|(at, _)| counts[*at] > 0 || *at == candidate);
        picked.clone().count() < 2
            || picked.map(|(_, member)| member.refit_bytes()).sum::<usize>() <= self.most_bytes
    }

    fn blend(&self, weights: &[f32], places: &[usize]) -> Vec<f32> {
        let (outputs, rest) = (self.task.outputs(), 1.0 - weights.iter().sum::<f32>());
        let mut blend: Vec<f32> =
            gather(&self.constant, outputs, places).into_iter().map(|it| it * rest).collect();
        for (member, &weight) in
            self.members.iter().zip(weights).filter(|(_, weight)| **weight > 0.0)
        {
            blend
                .iter_mut()
                .zip(gather(&member.margins, outputs, places))
                .for_each(|(sum, it)| *sum += weight * it);
        }
        blend
    }
}
