//! Which parameters to try next.

use rustc_hash::FxHashSet;

use crate::params::{Checked, IN_HESSIANS};

/// A parameter to search.
struct Axis {
    name: &'static str,
    ladder: &'static [f64],
    /// The values in the first trials: moderate, shallow, deep and heavily damped trees.
    openings: [f64; OPENINGS],
}

const OPENINGS: usize = 4;

static AXES: [Axis; 6] = [
    Axis {
        name: "max_depth",
        ladder: &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0],
        openings: [6.0, 3.0, 10.0, 5.0],
    },
    Axis {
        name: "min_child_weight",
        ladder: &[0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0],
        openings: [1.0, 1.0, 3.0, 10.0],
    },
    Axis {
        name: "lambda",
        ladder: &[0.1, 1.0, 3.0, 10.0, 30.0, 100.0],
        openings: [1.0, 1.0, 10.0, 30.0],
    },
    Axis {
        name: "subsample",
        ladder: &[0.35, 0.5, 0.65, 0.8, 1.0],
        openings: [0.8, 0.65, 1.0, 0.8],
    },
    Axis {
        name: "colsample_bynode",
        ladder: &[0.1, 0.2, 0.35, 0.5, 0.7, 1.0],
        openings: [0.7, 0.35, 0.5, 0.5],
    },
    Axis {
        name: "max_cat_threshold",
        ladder: &[2.0, 4.0, 8.0, 16.0, 64.0],
        openings: [16.0, 4.0, 8.0, 2.0],
    },
];

/// For gblinear, whose penalties are for each unit of the rows' weight.
static LINEAR_AXES: [Axis; 2] = [
    Axis { name: "lambda", ladder: &PENALTIES, openings: [1e-3, 0.0, 0.1, 1e-2] },
    Axis { name: "alpha", ladder: &PENALTIES, openings: [0.0, 0.0, 0.0, 1e-2] },
];
const PENALTIES: [f64; 9] = [0.0, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0];

/// The share of later trials that start afresh rather than near a leader.
const EXPLORING: f64 = 0.2;
/// The rungs by which a neighbour differs from its leader, each as likely as the others.
const STEPS: [isize; 12] = [-2, -1, -1, 0, 0, 0, 0, 0, 0, 1, 1, 2];
/// After this many repeats in a row, nothing new is left to try.
const MOST_REPEATS: usize = 200;

/// A rung of each axis's ladder.
pub(super) type Point = Vec<usize>;

/// Proposes a few settings that often work, and then mostly neighbours of the best so far.
pub(super) struct Space {
    axes: Vec<&'static Axis>,
    /// What a rung of 1 stands for, on the ladders that are in hessians.
    hessian_unit: f64,
    tried: FxHashSet<Point>,
    openings: std::ops::Range<usize>,
    draws: Draws,
}

impl Space {
    /// Leaves alone what `fixed` sets.
    pub fn new(fixed: &Checked, has_categories: bool, hessian_unit: f64, seed: u64) -> Self {
        let is_free = |axis: &&Axis| {
            !fixed.has(axis.name) && (has_categories || axis.name != "max_cat_threshold")
        };
        let (axes, hessian_unit) =
            if fixed.is_linear() { (&LINEAR_AXES[..], 1.0) } else { (&AXES[..], hessian_unit) };
        let axes = axes.iter().filter(is_free).collect();
        Self {
            axes,
            hessian_unit,
            tried: FxHashSet::default(),
            openings: 0..OPENINGS,
            draws: Draws(seed as u32),
        }
    }

    /// A point not proposed before, if there is one. `leaders` are the best so far, best first.
    pub fn propose(&mut self, leaders: &[&Point]) -> Option<Point> {
        (0..MOST_REPEATS).find_map(|_| {
            let point = self.opening().unwrap_or_else(|| self.draw(leaders));
            self.tried.insert(point.clone()).then_some(point)
        })
    }

    pub fn params_at(&self, point: &Point) -> Vec<(&'static str, f64)> {
        let value = |(axis, &rung): (&&Axis, &usize)| {
            let unit = if IN_HESSIANS.contains(&axis.name) { self.hessian_unit } else { 1.0 };
            (axis.name, axis.ladder[rung] * unit)
        };
        self.axes.iter().zip(point).map(value).collect()
    }

    fn opening(&mut self) -> Option<Point> {
        let trial = self.openings.next()?;
        let rung = |axis: &&Axis| axis.ladder.iter().position(|&it| it == axis.openings[trial]);
        self.axes.iter().map(rung).collect()
    }

    fn draw(&mut self, leaders: &[&Point]) -> Point {
        let Self { axes, draws, .. } = self;
        // The product of two draws favours the very best.
        let place = (draws.unit() * draws.unit() * leaders.len() as f64) as usize;
        let Some(leader) = leaders.get(place).filter(|_| draws.unit() >= EXPLORING) else {
            return axes.iter().map(|axis| draws.below(axis.ladder.len())).collect();
        };
        let step = |(axis, rung): (&&Axis, &usize)| {
            rung.saturating_add_signed(STEPS[draws.below(STEPS.len())]).min(axis.ladder.len() - 1)
        };
        axes.iter().zip(*leader).map(step).collect()
    }
}

/// A Weyl sequence through MurmurHash3's finaliser. A seed's trials depend on this very stream.
struct Draws(u32);

impl Draws {
    fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        let bits = (self.0 ^ (self.0 >> 16)).wrapping_mul(0x85eb_ca6b);
        let bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
        f64::from(bits ^ (bits >> 16)) / (1u64 << 32) as f64
    }

    fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }
}
