//! Absolute error and pinball loss, with their corner rounded off as XGBoost does.
//!
//! The rounding is as wide as a typical error of the round, so it narrows as the fit improves. Each
//! hessian is that of a parabola above the loss, so that a Newton step cannot overshoot.

use std::ops::Range;

use async_trait::async_trait;

use super::{Objective, label_column, quantile, row_blocks, weighted};
use crate::error::Result;
use crate::memory;
use crate::runtime::Job;
use crate::runtime::random::Key;
use crate::table::Targets;
use crate::tree::GradientPair;

/// The width of pinball loss's corner, in typical errors.
const CORNER_WIDTH: f32 = 0.04;
/// Far from that corner, a hessian stays above this share of the one at it.
const LEAST_CURVATURE: f32 = 3e-4;

#[derive(Clone)]
pub struct Smoothed {
    /// The quantile of each output, or `None` for the absolute error of each label column.
    alphas: Option<Vec<f32>>,
    /// Each output's typical error: the square of the mean of the errors' square roots.
    scales: Vec<f32>,
}

impl Smoothed {
    pub(super) fn absolute(labels: usize) -> Self {
        Self { alphas: None, scales: vec![0.0; labels] }
    }

    pub(super) fn pinball(alphas: &[f32]) -> Self {
        Self { alphas: Some(alphas.to_vec()), scales: vec![0.0; alphas.len()] }
    }

    /// The loss for a round that starts from these margins.
    pub(super) async fn scaled_to(
        &self,
        job: &Job,
        targets: &Targets,
        margins: &[f32],
    ) -> Result<Self> {
        let of_block = |rows: Range<usize>| {
            let roots = |output| -> f64 {
                let errors = self.errors(rows.clone(), output, targets, margins);
                errors.map(|(error, weight)| f64::from(weight * error.abs().sqrt())).sum()
            };
            let weight: f64 = rows.clone().map(|row| f64::from(targets.weight(row))).sum();
            Ok((Vec::from_iter((0..self.outputs()).map(roots)), weight))
        };
        let blocks =
            job.map(row_blocks(targets.rows, self.outputs()).into_iter(), of_block).await?;
        let weight: f64 = blocks.iter().map(|block| block.1).sum();
        let scale = |output: usize| {
            let mean = blocks.iter().map(|block| block.0[output]).sum::<f64>() / weight;
            (mean * mean) as f32
        };
        Ok(Self { scales: (0..self.outputs()).map(scale).collect(), ..self.clone() })
    }

    /// Each row's margin less its label, with its weight.
    fn errors(
        &self,
        rows: Range<usize>,
        output: usize,
        targets: &Targets,
        margins: &[f32],
    ) -> impl Iterator<Item = (f32, f32)> {
        let (outputs, labels) = (self.outputs(), targets.label_count());
        let column = output % labels;
        rows.map(move |row| {
            (
                margins[row * outputs + output] - targets.labels[row * labels + column],
                targets.weight(row),
            )
        })
    }
}

#[async_trait]
impl Objective for Smoothed {
    fn outputs(&self) -> usize {
        self.scales.len()
    }

    fn intercepts(&self, targets: &Targets) -> Result<Option<Vec<f32>>> {
        let intercept = |output: usize| {
            let mut labels = memory::with_capacity(targets.rows)?;
            labels.extend(label_column(targets, output % targets.label_count()));
            let alpha = self.alphas.as_ref().map_or(0.5, |alphas| alphas[output]);
            quantile(&mut labels, &targets.weights, alpha).map(Some)
        };
        (0..self.outputs()).map(intercept).collect()
    }

    async fn gradients(
        &self,
        rows: Range<usize>,
        targets: &Targets,
        margins: &[f32],
        _key: Key,
        out: &mut [&mut [GradientPair]],
    ) -> Result<()> {
        for (output, (pairs, &scale)) in out.iter_mut().zip(&self.scales).enumerate() {
            let errors = self.errors(rows.clone(), output, targets, margins);
            for (pair, (error, weight)) in pairs.iter_mut().zip(errors) {
                let (gradient, hessian) = match &self.alphas {
                    Some(alphas) => pinball(error, scale, alphas[output]),
                    None => absolute(error, scale),
                };
                *pair = weighted(gradient, hessian, weight);
            }
        }
        Ok(())
    }

    fn smoothed(&self) -> Option<&Smoothed> {
        Some(self)
    }
}

fn absolute(error: f32, scale: f32) -> (f32, f32) {
    let [wide_error, wide_scale] = [error, scale].map(f64::from);
    let length = (wide_error * wide_error + wide_scale * wide_scale).sqrt() as f32;
    let curvature = if length > 0.0 { scale / length } else { 1.0 };
    (error * curvature, curvature)
}

fn pinball(error: f32, scale: f32, alpha: f32) -> (f32, f32) {
    let width = CORNER_WIDTH * scale;
    if width == 0.0 {
        return (0.0, 0.0);
    }
    let distance = error / width;
    let side = libm::tanhf(distance);
    let curvature = if distance == 0.0 { 1.0 } else { (side / distance).max(LEAST_CURVATURE) };
    (0.5 * scale * (side + 1.0 - 2.0 * alpha), 0.5 / CORNER_WIDTH * curvature)
}
