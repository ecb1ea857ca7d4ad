//! How well one column tells the label. Each row is guessed from others, never from itself, so a
//! column gains nothing from having a different value in every row.

use std::ops::Range;

use crate::error::Result;
use crate::memory;
use crate::objective::order;
use crate::table::Targets;

/// A column that agrees with 98% of the labels must pass in a sample, and the best honest columns
/// must not: petal width tells 96% of Fisher's irises.
const LEAST_AGREEMENT: f64 = 0.97;
/// Where one class is most of the rows, agreement is cheap. The column must also be wrong at most
/// this often for each time that guessing that class is.
const MOST_ERRORS: f64 = 1.0 / 3.0;
/// A value speaks for itself in a column with no more values than this, or with this many rows.
/// A rarer one may be one record's or one customer's, which is another finding.
const COMMON: usize = 20;
/// On either side of a rare number.
const NEIGHBOURS: usize = 5;
const LEAST_ROWS: usize = 30;
const LEAST_CLASS_ROWS: usize = 5;

/// The labels of the sampled rows.
pub(super) struct Labels {
    kind: Kind,
    /// That two rows of the table have the same label.
    pub same_by_chance: f64,
}

enum Kind {
    Classes {
        by_row: Vec<usize>,
        sampled: Vec<usize>,
        shares: Vec<f64>,
    },
    /// Ranks too, which show a skewed label that a few large values would hide.
    Numbers {
        values: Vec<f64>,
        ranks: Vec<f64>,
    },
    /// Several labels, bounds or too few rows.
    Unjudged,
}

pub(super) struct Judgement {
    /// The share of classes told or of variance explained, if it is nearly all.
    pub giveaway: Option<f64>,
    /// That two rows have the same value.
    pub same_by_chance: f64,
}

/// Rows of one value, as places in the column's order, and the rows that they are guessed from.
struct Run {
    own: Range<usize>,
    /// `None` if each is guessed from the run's other rows.
    neighbours: Option<[Range<usize>; 2]>,
}

impl Labels {
    pub fn new(targets: &Targets, has_classes: bool, rows: &[usize]) -> Result<Self> {
        if targets.label_count() != 1 || rows.len() < LEAST_ROWS {
            return Ok(Self { kind: Kind::Unjudged, same_by_chance: 1.0 });
        }
        let labels = rows.iter().map(|&row| targets.labels[row]);
        if has_classes {
            let count = targets.labels.iter().fold(0, |count, &it| count.max(it as usize + 1));
            let (mut sampled, mut shares) = (vec![0; count], vec![0.0; count]);
            labels.clone().for_each(|label| sampled[label as usize] += 1);
            targets.labels.iter().for_each(|&label| shares[label as usize] += 1.0);
            shares.iter_mut().for_each(|share| *share /= targets.rows as f64);
            let same_by_chance = shares.iter().map(|share| share * share).sum();
            let by_row = labels.map(|label| label as usize).collect();
            return Ok(Self { kind: Kind::Classes { by_row, sampled, shares }, same_by_chance });
        }
        let (ranked, mut ranks) = (order::ascending(labels.clone())?, vec![0.0; rows.len()]);
        let mut passed = 0.0;
        for tied in ranked.chunk_by(order::is_tie) {
            tied.iter().for_each(|&it| ranks[order::row(it)] = passed + tied.len() as f64 / 2.0);
            passed += tied.len() as f64;
        }
        let same_by_chance = same_by_chance(ranked.chunk_by(order::is_tie).map(<[_]>::len));
        Ok(Self {
            kind: Kind::Numbers { values: labels.map(f64::from).collect(), ranks },
            same_by_chance,
        })
    }

    /// `values` are the column's, for the sampled rows.
    pub fn judge(&self, values: &[f64], is_nominal: bool) -> Result<Judgement> {
        // Missing is a value too, and sorts last.
        let value = |row: usize| if values[row].is_nan() { f64::NAN } else { values[row] + 0.0 };
        let mut sorted = memory::with_capacity(values.len())?;
        sorted.extend(0..values.len());
        sorted.sort_by(|&first, &second| value(first).total_cmp(&value(second)));
        let tied =
            sorted.chunk_by(|&first, &second| value(first).total_cmp(&value(second)).is_eq());
        let (distinct, present) =
            (tied.clone().count(), values.iter().filter(|it| !it.is_nan()).count());
        let mut runs = Vec::with_capacity(distinct);
        for length in tied.map(<[_]>::len) {
            let start = runs.last().map_or(0, |last: &Run| last.own.end);
            let end = start + length;
            let is_common =
                length >= COMMON || (length > 1 && (distinct <= COMMON || end > present));
            let reach = if is_nominal || end > present { 0 } else { NEIGHBOURS };
            let around =
                [start.saturating_sub(reach)..start, end..(end + reach).min(present.max(end))];
            runs.push(Run { own: start..end, neighbours: (!is_common).then_some(around) });
        }
        let giveaway = match &self.kind {
            Kind::Classes { by_row, sampled, shares } => {
                let labels = Vec::from_iter(sorted.iter().map(|&row| by_row[row]));
                agreement(&recalls(&runs, &labels, sampled), sampled, shares)
            }
            Kind::Numbers { values, ranks } => {
                let of = |labels: &[f64]| {
                    explained(&runs, &Vec::from_iter(sorted.iter().map(|&row| labels[row])))
                };
                Some(of(values).max(of(ranks))).filter(|&share| share >= LEAST_AGREEMENT)
            }
            Kind::Unjudged => None,
        };
        Ok(Judgement {
            giveaway,
            same_by_chance: same_by_chance(runs.iter().map(|run| run.own.len())),
        })
    }
}

/// From the number of rows that have each value.
fn same_by_chance(counts: impl Iterator<Item = usize>) -> f64 {
    let add = |(rows, pairs): (f64, f64), count: usize| {
        (rows + count as f64, pairs + (count * count) as f64)
    };
    let (rows, pairs) = counts.fold((0.0, 0.0), add);
    pairs / (rows * rows)
}

/// The share of each class that is guessed right, by a vote in which every class weighs the same.
fn recalls(runs: &[Run], labels: &[usize], sampled: &[usize]) -> Vec<f64> {
    let (mut votes, mut hits) = (vec![0usize; sampled.len()], vec![0usize; sampled.len()]);
    let mut standing = Vec::new();
    for Run { own, neighbours } in runs {
        let voters = neighbours.clone().unwrap_or([own.clone(), 0..0]).into_iter().flatten();
        for class in voters.map(|at| labels[at]) {
            standing.extend((votes[class] == 0).then_some(class));
            votes[class] += 1;
        }
        let support =
            |class: usize, less: usize| (votes[class] - less) as f64 / sampled[class] as f64;
        standing.sort_by(|&first, &second| support(second, 0).total_cmp(&support(first, 0)));
        if let Some(&winner) = standing.first() {
            let rival = standing.get(1).map_or(0.0, |&rival| support(rival, 0));
            if support(winner, neighbours.is_none().into()) > rival {
                hits[winner] += labels[own.clone()].iter().filter(|&&it| it == winner).count();
            }
        }
        standing.drain(..).for_each(|class| votes[class] = 0);
    }
    hits.iter().zip(sampled).map(|(&hits, &rows)| hits as f64 / rows.max(1) as f64).collect()
}

/// The share of the table's rows that are guessed right, if that gives the label away.
fn agreement(recalls: &[f64], sampled: &[usize], shares: &[f64]) -> Option<f64> {
    let judged = (0..recalls.len()).filter(|&class| sampled[class] >= LEAST_CLASS_ROWS);
    let count = judged.clone().count();
    let balanced = judged.map(|class| recalls[class]).sum::<f64>() / count as f64;
    let agreement: f64 = recalls.iter().zip(shares).map(|(recall, share)| recall * share).sum();
    let largest = shares.iter().copied().fold(0.0, f64::max);
    let beats_the_largest = 1.0 - agreement <= MOST_ERRORS * (1.0 - largest);
    let tells = balanced >= LEAST_AGREEMENT || (agreement >= LEAST_AGREEMENT && beats_the_largest);
    (count > 1 && tells).then_some(agreement)
}

/// R² of guessing each label by the mean of others.
fn explained(runs: &[Run], labels: &[f64]) -> f64 {
    let mean = labels.iter().sum::<f64>() / labels.len() as f64;
    let mut errors = 0.0;
    for Run { own, neighbours } in runs {
        let voters = neighbours.clone().unwrap_or([own.clone(), 0..0]).into_iter().flatten();
        let (sum, count) =
            voters.fold((0.0, 0.0), |(sum, count), at| (sum + labels[at], count + 1.0));
        for &label in &labels[own.clone()] {
            let guess = match neighbours {
                None => (sum - label) / (count - 1.0),
                Some(_) if count > 0.0 => sum / count,
                Some(_) => mean,
            };
            errors += (label - guess) * (label - guess);
        }
    }
    1.0 - errors / labels.iter().map(|label| (label - mean) * (label - mean)).sum::<f64>()
}
