//! Unbiased LambdaMART (Hu et al., 2019): how much a row's place in its query draws or repels clicks.
//!
//! Each of the first places has two factors: for a row that was preferred there, and for one that
//! was passed over. Both are relative to the first place.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::TINY;

/// By place, the loss of the pairs in which its row is the better, and the worse.
pub(super) type Costs = Vec<[f64; 2]>;

pub struct PositionBias {
    factors: Vec<[f32; 2]>,
    /// Below 1, it draws the factors towards 1.
    power: f64,
    /// This round's, by the first row of their block, so that they are added in one order.
    costs: Mutex<BTreeMap<usize, Costs>>,
}

impl PositionBias {
    pub(super) fn new(places: usize, norm: f32) -> Self {
        let power = 1.0 / (1.0 + f64::from(norm));
        Self { factors: vec![[1.0; 2]; places], power, costs: Mutex::default() }
    }

    pub fn begin_round(&mut self, factors: &[[f32; 2]]) {
        self.factors.fill([1.0; 2]);
        self.factors.iter_mut().zip(factors).for_each(|(own, given)| *own = *given);
        self.costs = Mutex::default();
    }

    pub(super) fn no_costs(&self) -> Costs {
        vec![[0.0; 2]; self.factors.len()]
    }

    /// Books the loss of a pair of rows in these places, and returns what to divide its force by.
    pub(super) fn weigh(&self, [better, worse]: [usize; 2], loss: f64, costs: &mut Costs) -> f64 {
        if better.max(worse) >= self.factors.len() {
            return 1.0;
        }
        let usable = |factor: f32| (factor >= TINY).then_some(f64::from(factor));
        let (drawn, repelled) = (usable(self.factors[better][0]), usable(self.factors[worse][1]));
        costs[better][0] += repelled.map_or(0.0, |factor| loss / factor);
        costs[worse][1] += drawn.map_or(0.0, |factor| loss / factor);
        drawn.zip(repelled).map_or(1.0, |(drawn, repelled)| drawn * repelled)
    }

    pub(super) fn book(&self, first_row: usize, costs: Costs) {
        self.costs.lock().unwrap().insert(first_row, costs);
    }

    /// The factors for the next round.
    pub fn estimate(&self) -> Vec<[f32; 2]> {
        let (blocks, mut factors) = (self.costs.lock().unwrap(), self.factors.clone());
        for side in 0..2 {
            let total = |place: usize| blocks.values().map(|it| it[place][side]).sum::<f64>();
            let first = total(0);
            for (place, pair) in factors.iter_mut().enumerate().filter(|_| first >= TINY.into()) {
                pair[side] = (libm::pow(total(place) / first, self.power) as f32).min(f32::MAX);
            }
        }
        factors
    }
}
