//! Which members to train: a fixed few that differ in kind, and then neighbours of the best.

use serde::{Deserialize, Serialize};

use super::member::Member;
use super::search::Search;
use super::table::View;
use crate::error::Result;
use crate::params::{Checked, Value};
use crate::runtime::random::{Key, Purpose};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Effort {
    Quick,
    #[default]
    Balanced,
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Settings {
    pub is_symmetric: bool,
    pub starts_linear: bool,
    pub depth: u32,
    pub eta: f64,
    pub subsample: f64,
    /// The share of the columns that a split may choose from.
    pub columns: f64,
    pub lambda: f64,
    pub min_child_weight: f64,
    pub most_rounds: usize,
    pub seed: u32,
}

/// The first member. It is quick, and shows how much there is to learn.
const PILOT: Settings = Settings {
    is_symmetric: false,
    starts_linear: false,
    depth: 5,
    eta: 0.15,
    subsample: 0.8,
    columns: 0.4,
    lambda: 5.0,
    min_child_weight: 1.0,
    most_rounds: 0,
    seed: 0,
};

const SYMMETRIC: Settings =
    Settings { is_symmetric: true, depth: 6, min_child_weight: 0.04, ..PILOT };

/// The kinds that follow it, most useful first: for a noisy label, and for one with much to learn.
const KINDS: [[Settings; 2]; 4] = [
    [Settings { starts_linear: true, ..SYMMETRIC }; 2],
    [
        Settings { subsample: 0.7, columns: 0.25, lambda: 3.0, ..SYMMETRIC },
        Settings { columns: 0.6, lambda: 2.0, ..SYMMETRIC },
    ],
    [
        Settings { depth: 2, subsample: 0.6, lambda: 3.0, ..PILOT },
        Settings { depth: 8, lambda: 3.0, ..SYMMETRIC },
    ],
    [Settings {
        starts_linear: true,
        depth: 4,
        subsample: 0.6,
        columns: 0.2,
        lambda: 20.0,
        ..PILOT
    }; 2],
];
/// A pilot that improves for this many rounds has found much to learn.
const MANY_ROUNDS: usize = 70;
const MOST_PILOT_ROUNDS: usize = 150;
/// A member that was cut short is taken to need this many times its rounds.
const UNSEEN_ROUNDS: f64 = 2.0;

/// Under smoothed pinball loss a row's hessian falls with its error, so the usual damping would
/// hold back just the leaves that have furthest to go, in the tail of a skewed label.
const QUANTILE_DAMPING: f64 = 0.02;

/// What a level of effort allows.
struct Allowance {
    folds: usize,
    /// The work, in rounds of one fold of a member of depth 6.
    rounds: f64,
    /// These are trained whatever they cost, and no more than the second number.
    members: (usize, usize),
    /// The least `eta`. It rises for a member that would then take more than the usual rounds.
    eta: f64,
    usual_rounds: f64,
}

impl Effort {
    fn allowance(self) -> Allowance {
        match self {
            Self::Quick => Allowance {
                folds: 4,
                rounds: 600.0,
                members: (2, 3),
                eta: 0.08,
                usual_rounds: 100.0,
            },
            Self::Balanced => Allowance {
                folds: 5,
                rounds: 3_500.0,
                members: (3, 5),
                eta: 0.04,
                usual_rounds: 250.0,
            },
            Self::Best => Allowance {
                folds: 8,
                rounds: 50_000.0,
                members: (5, 20),
                eta: 0.02,
                usual_rounds: 600.0,
            },
        }
    }

    pub(super) fn folds(self) -> usize {
        self.allowance().folds
    }
}

impl Settings {
    pub fn patience(&self) -> usize {
        (2.0 / self.eta).clamp(10.0, 200.0) as usize
    }

    /// What the user has set stays. Each fold draws its own samples.
    pub fn params(&self, fixed: &Checked, fold: usize) -> Result<Checked> {
        let is_quantile = fixed.objective_name() == Some("reg:quantileerror");
        let damping = if is_quantile { QUANTILE_DAMPING } else { 1.0 };
        let numbers = [
            ("max_depth", self.depth.into()),
            ("eta", self.eta),
            ("subsample", self.subsample),
            ("colsample_bynode", self.columns),
            ("lambda", self.lambda * damping),
            ("min_child_weight", self.min_child_weight * damping),
        ];
        let policy = self.is_symmetric.then(|| ("grow_policy", Value::Text("symmetric".into())));
        let own =
            numbers.into_iter().map(|(name, number)| (name, Value::Number(number))).chain(policy);
        let mut params = fixed.with_values(own.filter(|(name, _)| !fixed.has(name)))?;
        params.set_seed(Key::new(self.seed.into()).at(fold).bits() >> 33);
        Ok(params)
    }

    /// The same kind of member, with each number moved a little or, as likely, left alone.
    fn neighbour(self, key: Key) -> Self {
        let step = |at: usize| [-1.0, 0.0, 0.0, 1.0][key.at(at).below(4)];
        Self {
            depth: (f64::from(self.depth) + 2.0 * step(0))
                .clamp(1.0, if self.is_symmetric { 8.0 } else { 12.0 }) as u32,
            subsample: (self.subsample + 0.2 * step(1)).clamp(0.4, 1.0),
            columns: (self.columns * libm::pow(1.8, step(2))).clamp(0.1, 1.0),
            lambda: (self.lambda * libm::pow(6.0, step(3))).clamp(0.1, 400.0),
            min_child_weight: (self.min_child_weight * libm::pow(5.0, step(4))).clamp(0.04, 125.0),
            ..self
        }
    }
}

pub(super) struct Portfolio {
    /// `None` goes on until time is up.
    effort: Option<Effort>,
    has_linear_start: bool,
    /// The training rows times the columns times the outputs, over all folds.
    cells: f64,
    pub seed: u64,
}

/// Past so many cells, a larger table gets no more work, and so fewer members.
const FULL_EFFORT_CELLS: f64 = 2e7;

impl Portfolio {
    /// How many members come before the neighbours.
    pub const KINDS: usize = 1 + KINDS.len();

    pub fn new(effort: Option<Effort>, views: &[View], outputs: usize, seed: u64) -> Self {
        let cells = |view: &View| {
            view.train.len() as f64 * (view.data.schema().columns.len() * outputs) as f64
        };
        Self {
            effort,
            has_linear_start: views[0].start.is_some(),
            cells: views.iter().map(cells).sum(),
            seed,
        }
    }

    fn allowance(&self) -> Allowance {
        let mut allowance = self.effort.unwrap_or_default().allowance();
        if self.effort.is_none() {
            (allowance.rounds, allowance.members) = (f64::INFINITY, (0, 1_000));
        } else if self.cells > FULL_EFFORT_CELLS {
            allowance.rounds *= FULL_EFFORT_CELLS / self.cells;
            allowance.members.0 = allowance.members.0.div_ceil(2);
        }
        allowance
    }

    pub fn work_of(&self, member: &Member) -> f64 {
        (member.rounds_run * member.boosters.len()) as f64 * f64::from(member.settings.depth) / 6.0
    }

    /// A guess at the share of the search that will be done after one more member.
    pub fn share_after_next(&self, search: &Search) -> f64 {
        let Allowance { rounds, members: (least, most), .. } = self.allowance();
        let count = (search.tried + 1) as f64;
        let by_work = search.work * count / (count - 1.0).max(1.0) / rounds;
        by_work.max(count / most as f64).min(count / least as f64).min(1.0)
    }

    pub fn next(&self, search: &Search) -> Option<Settings> {
        let Allowance { rounds, members: (least, most), eta, usual_rounds, .. } = self.allowance();
        if search.tried >= most || (search.tried >= least && search.work >= rounds) {
            return None;
        }
        let key = Key::new(self.seed).with(Purpose::Members).at(search.tried);
        let (seed, most_rounds) = (key.bits() as u32, 5 * usual_rounds as usize);
        let Some(pilot) = search.members.first() else {
            return Some(Settings { seed, most_rounds: MOST_PILOT_ROUNDS, ..PILOT });
        };
        let mut ranked: Vec<&Member> = search.members.iter().collect();
        ranked.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        let (settings, like) = match KINDS.get(search.tried - 1) {
            Some(kinds) => (kinds[usize::from(pilot.rounds >= MANY_ROUNDS)], pilot),
            None => {
                let parent = ranked[[0, 0, 1][key.at(0).below(3)]];
                (parent.settings.neighbour(key.at(1)), parent)
            }
        };
        let distance = like.rounds as f64
            * like.settings.eta
            * if like.was_cut_short { UNSEEN_ROUNDS } else { 1.0 };
        // More to learn is paid for half in rounds and half in longer steps.
        let eta = (eta * distance / usual_rounds).sqrt().clamp(eta, 0.3);
        let starts_linear = settings.starts_linear && self.has_linear_start;
        Some(Settings { eta, starts_linear, most_rounds, seed, ..settings })
    }
}
