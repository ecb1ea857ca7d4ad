//! What a preparation from a file must satisfy before it may be applied.

use super::{Linear, Preparation, Step};
use crate::table::Schema;

impl Preparation {
    /// The part that is damaged, if any, for trees of so many columns and outputs.
    pub fn fault(&self, columns: usize, outputs: usize) -> Option<String> {
        if let Some(index) = self.steps.iter().position(|step| !is_sound(step, &self.input)) {
            return Some(format!("step {index}"));
        }
        let (width, scores) = (self.width(), self.linear_width());
        let fault = if self.steps.is_empty() || width != columns {
            "number of columns"
        } else if self.linear.as_ref().is_some_and(|it| !is_sound_over(it, width - scores)) {
            "linear score"
        } else if self.start.as_ref().is_some_and(|start| {
            [start.intercepts.len(), scores] != [outputs; 2]
                || !start.scale.is_finite()
                || !are_finite(&start.intercepts)
        }) {
            "start"
        } else {
            return None;
        };
        Some(fault.into())
    }
}

fn is_sound(step: &Step, input: &Schema) -> bool {
    let (sources, width) = (step.sources(), step.width());
    let has_rows = |length: usize, rows: usize| rows.checked_mul(width) == Some(length);
    width > 0
        && !sources.is_empty()
        && (sources.len() <= 2 || matches!(step, Step::Lookup { .. }))
        && sources.iter().all(|&source| source < input.columns.len())
        && match step {
            Step::Is { column, code } => (*code as usize) < input.columns[*column].categories.len(),
            Step::Statistics { statistics, .. } => {
                statistics.keys.is_sorted()
                    && has_rows(statistics.records.len(), statistics.keys.len())
            }
            Step::Words { scores, .. } => {
                let known = scores.vocabulary.hashes.len();
                scores.vocabulary.rarities.len() == known && has_rows(scores.weights.len(), known)
            }
            Step::Lookup { lookup, .. } => {
                lookup.parts.iter().all(|part| part.column < input.columns.len())
                    && has_rows(lookup.records.len(), lookup.keys.len())
            }
            _ => true,
        }
}

fn is_sound_over(Linear { terms, weights, intercepts }: &Linear, columns: usize) -> bool {
    !intercepts.is_empty()
        && terms.len().checked_mul(intercepts.len()) == Some(weights.len())
        && are_finite(weights)
        && are_finite(intercepts)
        && terms.iter().all(|term| {
            term.column < columns
                && term.deviation.is_normal()
                && are_finite(&[term.mean, term.least, term.most])
        })
}

fn are_finite(values: &[f32]) -> bool {
    values.iter().all(|value| value.is_finite())
}
