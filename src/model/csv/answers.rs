//! The columns that a model adds to each row: its prediction, and how sure it is and why.

use std::ops::Range;

use super::Block;
use crate::error::Result;
use crate::model::answer::Answer;
use crate::model::{Model, Output, Scorer};
use crate::objective::ObjectiveSpec;
use crate::table::csv::CsvWriter;
use crate::table::{Cell, Class};
use crate::{bail, memory};

/// Of a cell that is quoted in a reason.
const MOST_QUOTED_CHARACTERS: usize = 60;

pub struct Answers {
    margins: Scorer,
    class: Option<Answer>,
    /// Each class's probability, or else the predictions. A hinge classifier has neither.
    numbers: Option<Answer>,
    /// The spread, and the multiples of it that bound a range.
    range: Option<(Scorer, [f32; 2])>,
    shares: Option<Scorer>,
    reasons: usize,
}

/// What [`Answers`] computed for some rows, each in row-major order.
pub struct Scores {
    first_row: usize,
    classes: Vec<f32>,
    numbers: Vec<f32>,
    spreads: Vec<f32>,
    shares: Vec<f32>,
}

impl Answers {
    pub fn new(model: &Model, coverage: f64, reasons: usize) -> Result<Self> {
        let class = Answer::new(model, Output::Class(None)).ok();
        let numbers = if class.is_some() { Output::ClassProbabilities } else { Output::Value };
        if reasons > 0 && class.is_none() && model.outputs() > 1 {
            let outputs = model.outputs();
            bail!(Unsupported, "Reasons explain one prediction, and this model makes {outputs}.");
        }
        let scorer = |output| Scorer::new(model, output, None);
        let range = match &model.intervals {
            Some(intervals) => Some((scorer(Output::Spread)?, intervals.bounds(coverage))),
            None => None,
        };
        Ok(Self {
            margins: scorer(Output::Margin)?,
            class,
            numbers: Answer::new(model, numbers).ok(),
            range,
            shares: (reasons > 0).then(|| scorer(Output::Contributions)).transpose()?,
            reasons: reasons.min(model.input().columns.len()),
        })
    }

    pub fn names(&self, model: &Model) -> Vec<String> {
        let count = self.numbers.as_ref().map_or(0, |it| it.width(model.outputs()));
        let mut names = Vec::new();
        if self.class.is_some() {
            let classes = model.classes.iter().take(count).map(|it| cell_of(it).spelling());
            names.push("prediction".into());
            names.extend(classes.map(|class| format!("probability_{class}")));
        } else {
            names.extend((0..count).map(|output| prediction_name(model, output, count)));
        }
        if self.range.is_some() {
            names.extend(["prediction_low".into(), "prediction_high".into()]);
        }
        for rank in 1..=self.reasons {
            names.extend([format!("reason_{rank}"), format!("reason_{rank}_effect")]);
        }
        names
    }

    pub fn rows_per_task(&self) -> usize {
        self.shares.as_ref().unwrap_or(&self.margins).rows_per_task()
    }

    pub fn score(&self, block: &Block, rows: Range<usize>) -> Result<Scores> {
        let prepared = &block.rows.prepared;
        let run = |scorer: Option<&Scorer>| -> Result<Vec<f32>> {
            let Some(scorer) = scorer else { return Ok(Vec::new()) };
            let mut out = memory::filled(0.0, memory::cells(rows.len(), scorer.width())?)?;
            let base_margins = prepared.base_margins(rows.clone());
            scorer.score(&prepared.features, rows.clone(), base_margins, &mut out)?;
            Ok(out)
        };
        let (margins, outputs) = (run(Some(&self.margins))?, self.margins.width());
        let give = |answer: &Answer| {
            let mut out = vec![0.0; rows.len() * answer.width(outputs)];
            answer.give(margins.clone(), outputs, &mut out);
            out
        };
        Ok(Scores {
            first_row: rows.start,
            classes: self.class.as_ref().map(give).unwrap_or_default(),
            numbers: self.numbers.as_ref().map(give).unwrap_or_default(),
            spreads: run(self.range.as_ref().map(|range| &range.0))?,
            shares: run(self.shares.as_ref())?,
        })
    }

    /// Writes a cell for each of the [`Self::names`].
    pub fn write(
        &self,
        model: &Model,
        (block, row): (&Block, usize),
        scores: &Scores,
        out: &mut CsvWriter,
    ) {
        let at = row - scores.first_row;
        let class = scores.classes.get(at).map(|&class| class as usize);
        if let Some(class) = class {
            out.cell(cell_of(&model.classes[class]));
        }
        let width = self.numbers.as_ref().map_or(0, |it| it.width(model.outputs()));
        let numbers = &scores.numbers[at * width..][..width];
        numbers.iter().for_each(|&number| out.single(number));
        if let Some((_, bounds)) = self.range {
            let ends = model.range(numbers[0], scores.spreads[at], bounds);
            ends.into_iter().for_each(|end| out.single(end));
        }
        let Some(width) = self.shares.as_ref().map(Scorer::width) else { return };
        let mut effects = effects(model, &scores.shares[at * width..][..width], class).into_iter();
        for _ in 0..self.reasons {
            let effect = effects.next();
            let reason = effect.map(|(feature, _)| {
                let name = &model.input().columns[feature].name;
                reason(name, out.spell(block.feature_cell(row, feature)).trim())
            });
            out.cell(reason.as_deref().map_or(Cell::Absent, Cell::Text));
            out.single(effect.map_or(f32::NAN, |(_, effect)| effect));
        }
    }
}

fn cell_of(class: &Class) -> Cell<'_> {
    match class {
        Class::Boolean(truth) => Cell::Boolean(*truth),
        Class::Number(number) => Cell::Number(*number),
        Class::Text(text) => Cell::Text(text),
    }
}

fn prediction_name(model: &Model, output: usize, outputs: usize) -> String {
    let labels = &model.schema.label_names;
    match &model.objective {
        _ if outputs == 1 => "prediction".into(),
        _ if labels.len() == outputs => format!("prediction_{}", labels[output]),
        ObjectiveSpec::Quantile { alphas } if alphas.len() == outputs => {
            format!("prediction_{}", ryu::Buffer::new().format(alphas[output]))
        }
        _ => format!("prediction_{output}"),
    }
}

/// The features that moved a row's margin, the one that moved it most first. Of two classes it is
/// the positive one's margin, so that a sign means the same in every row; of more, the chosen one's.
fn effects(model: &Model, shares: &[f32], chosen: Option<usize>) -> Vec<(usize, f32)> {
    let class = model.positive_class().map(|_| usize::from(!model.speaks_of_first)).or(chosen);
    let (output, sign) = match class {
        Some(0) if model.outputs() == 1 => (0, -1.0),
        Some(class) if model.outputs() > 1 => (class, 1.0),
        _ => (0, 1.0),
    };
    let features = model.input().columns.len();
    let own = shares[output * (features + 1)..][..features].iter().map(|share| sign * share);
    let mut effects: Vec<_> = own.enumerate().filter(|&(_, share)| share != 0.0).collect();
    effects.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    effects
}

fn reason(name: &str, value: &str) -> String {
    match value.char_indices().nth(MOST_QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{name} = {}…", &value[..end]),
        None if value.is_empty() => format!("{name} is empty"),
        None => format!("{name} = {value}"),
    }
}
