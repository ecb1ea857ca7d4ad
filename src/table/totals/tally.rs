//! Whether a number is the sum or the mean of others.

use crate::table::column::kind_of;
use crate::table::{Cell, ColumnType};

/// How far, as a share, rounding may put a sum from that of the rounded cells.
const SUM_TOLERANCE: f64 = 0.001;
const MEAN_TOLERANCE: f64 = 0.01;
/// A number that outweighs this many rows together is none of them.
const TELLING_ROWS: usize = 20;

/// A cell's number with a decimal point, and with a decimal comma.
pub fn numbers_of(cell: Cell) -> [Option<f64>; 2] {
    match (cell, kind_of(cell)) {
        (Cell::Number(value), Some(_)) => [Some(value); 2],
        (_, Some((ColumnType::Number, readings))) => [readings.american, readings.european],
        _ => [None; 2],
    }
}

/// A row's number beside those of others.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    value: f64,
    sum: f64,
    count: usize,
    /// How many are not zero.
    terms: usize,
    largest: f64,
}

impl Tally {
    pub fn new(value: f64, others: &mut dyn Iterator<Item = f64>) -> Self {
        others.fold(Self { value, ..Self::default() }, |it, number| Self {
            value,
            sum: it.sum + number,
            count: it.count + 1,
            terms: it.terms + usize::from(number != 0.0),
            largest: it.largest.max(number.abs()),
        })
    }

    pub fn with_value(self, value: f64) -> Self {
        Self { value, ..self }
    }

    pub fn is_sum(&self) -> bool {
        let is_near = (self.value - self.sum).abs() <= SUM_TOLERANCE * self.sum.abs();
        is_near && self.terms > 1 && self.value != 0.0
    }

    pub fn is_mean(&self) -> bool {
        let mean = self.sum / self.count as f64;
        self.count > 1 && (self.value - mean).abs() <= MEAN_TOLERANCE * self.largest
    }

    /// As the sum of a longer column would.
    pub fn outweighs(&self) -> bool {
        let least = self.sum.abs() * (1.0 - SUM_TOLERANCE);
        self.terms >= TELLING_ROWS && self.value.abs() >= least.max(2.0 * self.largest)
    }
}
