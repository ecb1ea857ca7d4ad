//! The recipe that a model keeps for its derived columns.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::linear::Linear;
use super::step::{Step, numbered};
use crate::error::Result;
use crate::memory;
use crate::table::{Column, Matrix, Rows, Schema, Targets, TypedRows};

const START_NAME: &str = "base_margin";

/// The prepared columns are those of each step in turn, and then the linear scores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preparation {
    /// The user's columns, which a model file holds apart from the rest.
    #[serde(skip)]
    pub input: Arc<Schema>,
    pub steps: Vec<Step>,
    pub linear: Option<Linear>,
    pub start: Option<Start>,
}

/// A base margin for each output, from that output's linear score. It replaces the intercept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub scale: f32,
    pub intercepts: Vec<f32>,
}

impl Start {
    /// `scores` are row-major, one for each output.
    pub fn margins(&self, scores: &[f32]) -> impl Iterator<Item = f32> {
        scores
            .iter()
            .zip(self.intercepts.iter().cycle())
            .map(|(score, intercept)| intercept + self.scale * score)
    }
}

impl Preparation {
    pub fn width(&self) -> usize {
        self.steps.iter().map(Step::width).sum::<usize>() + self.linear_width()
    }

    /// How many of the last columns are linear scores.
    pub fn linear_width(&self) -> usize {
        self.linear.as_ref().map_or(0, |linear| linear.intercepts.len())
    }

    /// The prepared columns, all numbers, with the input's labels and roles.
    pub fn schema(&self) -> Schema {
        let names = self.steps.iter().flat_map(|step| step.names(&self.input));
        let mut taken = FxHashSet::from_iter(self.start_names());
        taken.insert(START_NAME.into());
        let column = |name: String| {
            // XGBoost refuses these characters in a name.
            let mut name = name.replace('[', "(").replace(']', ")").replace('<', "‹");
            while !taken.insert(name.clone()) {
                name.push('\'');
            }
            Column { name, ..Column::default() }
        };
        let Schema { label_names, label_type, roles, exact_labels, .. } = &*self.input;
        Schema {
            columns: names
                .chain(numbered("linear score", "", self.linear_width()))
                .map(column)
                .collect(),
            named: true,
            label_names: label_names.clone(),
            label_type: label_type.clone(),
            roles: roles.clone(),
            exact_labels: exact_labels.clone(),
            ..Schema::default()
        }
    }

    /// What the start's margins are called beside the prepared columns.
    pub fn start_names(&self) -> impl Iterator<Item = String> {
        let count = self.start.as_ref().map_or(0, |start| start.intercepts.len());
        (0..count).map(move |output| match count {
            1 => START_NAME.into(),
            _ => format!("{START_NAME}_{output}"),
        })
    }

    /// Writes one row's prepared values.
    pub fn apply_to_row(&self, typed: &TypedRows, row: usize, out: &mut [f32]) {
        let mut at = 0;
        for step in &self.steps {
            step.apply(&self.input, typed, row, &mut out[at..][..step.width()]);
            at += step.width();
        }
        if let Some(linear) = &self.linear {
            let (derived, scores) = out.split_at_mut(at);
            linear.score(derived, scores);
        }
    }

    pub fn apply(&self, typed: &TypedRows) -> Result<Rows> {
        let mut values = memory::filled(0.0, memory::cells(typed.features.rows, self.width())?)?;
        self.apply_from(typed, 0, &mut values);
        self.rows_of(values, typed.targets.clone())
    }

    /// Fills `out` with the prepared rows from `first` on.
    pub(super) fn apply_from(&self, typed: &TypedRows, first: usize, out: &mut [f32]) {
        for (out, row) in out.chunks_exact_mut(self.width()).zip(first..) {
            self.apply_to_row(typed, row, out);
        }
    }

    /// Gives prepared values their start. The caller's own base margins replace only its intercepts.
    pub(super) fn rows_of(&self, values: Vec<f32>, mut targets: Targets) -> Result<Rows> {
        let (width, outputs) = (self.width(), self.linear_width());
        let (rows, margins) = (values.len() / width, &mut targets.base_margins);
        if let Some(Start { scale, intercepts }) = &self.start {
            if margins.is_empty() {
                memory::reserve(margins, rows * outputs)?;
                margins.extend(intercepts.iter().cycle().take(rows * outputs));
            }
            let scores = values.chunks_exact(width).flat_map(|row| &row[width - outputs..]);
            margins.iter_mut().zip(scores).for_each(|(margin, score)| *margin += scale * score);
        }
        Ok(Rows { features: Matrix::dense(rows, width, values), targets })
    }
}
