//! What a reader should know before trusting the figures, in plain words.

use serde::Serialize;

use super::classes::ClassScore;
use super::{Future, Metrics};
use crate::note::Advice;
use crate::setting::Setting;
use crate::table::quote;

/// With fewer rows of a class, the 95% range of its recall can be wider than ±0.17.
const LEAST_CLASS_ROWS: usize = 30;
/// Two constants that differ in their last bits differ in every row, by up to this share of the loss.
const ROUNDING: f64 = 1e-5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
}

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum FindingKind {
    /// A column gives the label away.
    Leak,
    RepeatedRows,
    RepeatedIds,
    NoSkill,
    RareClass,
    /// Which figure applies to later rows.
    Future,
    /// Anything else about how the model was made.
    Note,
}

impl Finding {
    pub fn new(kind: FindingKind, message: String) -> Self {
        Self { kind, column: None, message, advice: None }
    }

    pub fn advising(mut self, setting: Setting, text: std::fmt::Arguments) -> Self {
        self.advice = Some(Advice::append(&mut self.message, setting, text));
        self
    }

    pub fn about(self, column: &str) -> Self {
        Self { column: Some(column.into()), ..self }
    }
}

pub(super) fn no_skill(metrics: &Metrics) -> Option<Finding> {
    let (name, score) = metrics.own();
    let rounding = ROUNDING * score.constant.value.abs();
    let verdict = match score.gain {
        gain if gain.low > rounding || gain.value.is_nan() => return None,
        gain if gain.high < -rounding => "That is worse than chance explains",
        gain if gain.value <= rounding => "These rows show no skill",
        gain if gain.low.is_nan() => return None,
        _ => "Chance can explain the difference, so these rows show no skill",
    };
    let message = format!(
        "The model is no better than a constant guess: its {name} is {}, and the guess has {}. {verdict}.",
        figure(score.estimate.value),
        figure(score.constant.value)
    );
    Some(Finding::new(FindingKind::NoSkill, message))
}

pub(super) fn rare_classes(classes: &[ClassScore]) -> Option<Finding> {
    let rare = classes.iter().filter(|class| class.rows < LEAST_CLASS_ROWS);
    let rarest = rare.clone().min_by_key(|class| class.rows)?;
    let rows = match rarest.rows {
        0 => "No scored row is".into(),
        1 => "Only 1 scored row is".into(),
        rows => format!("Only {rows} scored rows are"),
    };
    let others = match rare.count() - 1 {
        0 => String::new(),
        1 => format!(" One more class has fewer than {LEAST_CLASS_ROWS} rows."),
        more => format!(" {more} more classes have fewer than {LEAST_CLASS_ROWS} rows."),
    };
    let message = format!(
        "{rows} of the class {}, which is too few to judge how well the model finds it.{others}",
        rarest.class
    );
    Some(Finding::new(FindingKind::RareClass, message))
}

pub(super) fn future(mixed: &Metrics, future: &Future) -> Finding {
    let ((name, mixed), (_, later)) = (mixed.own(), future.metrics.own());
    let is_worse = match later.higher_is_better {
        true => later.estimate.high < mixed.estimate.value,
        false => later.estimate.low > mixed.estimate.value,
    };
    let mut message = format!(
        "On the latest {} rows by {}, the {name} of a model of the earlier ones is {}. Expect that \
         figure for future rows. The main figure, {}, is for rows from the same period as the \
         training rows{}.",
        future.rows,
        quote(&future.by),
        figure(later.estimate.value),
        figure(mixed.estimate.value),
        if is_worse { ", and is clearly better" } else { "" }
    );
    if later.gain.value <= 0.0 {
        let constant = figure(later.constant.value);
        message += &format!(" On the latest rows a constant guess does as well, with {constant}.");
    }
    Finding::new(FindingKind::Future, message).about(&future.by)
}

/// Four significant digits, or all those before the point.
fn figure(value: f64) -> String {
    let magnitude = if value.is_normal() { libm::log10(value.abs()).floor() as i32 } else { 3 };
    format!("{value:.*}", (3 - magnitude).clamp(0, 12) as usize)
}
