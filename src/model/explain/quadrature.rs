//! Gauss–Legendre quadrature on [0, 1]: `n` points integrate polynomials of degree 2n - 1 exactly.

use std::f64::consts::PI;

const NEWTON_STEPS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub at: f32,
    /// `1 - at`, which f32 could not recover near 1.
    pub rest: f32,
    pub weight: f32,
}

#[derive(Debug, Default)]
pub struct Quadrature(Vec<Point>);

impl std::ops::Deref for Quadrature {
    type Target = [Point];

    fn deref(&self) -> &[Point] {
        &self.0
    }
}

impl Quadrature {
    /// The points are the roots of a Legendre polynomial, found by Newton's method.
    pub fn new(count: usize) -> Self {
        let point = |index| {
            let mut x = libm::cos(PI * (index as f64 + 0.75) / (count as f64 + 0.5));
            for _ in 0..NEWTON_STEPS {
                let (value, slope) = legendre(count, x);
                x -= value / slope;
            }
            let slope = legendre(count, x).1;
            let weight = 1.0 / ((1.0 - x * x) * slope * slope);
            Point {
                at: (0.5 + x / 2.0) as f32,
                rest: (0.5 - x / 2.0) as f32,
                weight: weight as f32,
            }
        };
        Self((0..count).map(point).collect())
    }
}

/// The value and the slope at `x`.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let (mut previous, mut value) = (0.0, 1.0);
    for n in (0..degree).map(|n| n as f64) {
        (previous, value) = (value, ((2.0 * n + 1.0) * x * value - n * previous) / (n + 1.0));
    }
    (value, degree as f64 * (x * value - previous) / (x * x - 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integrates_every_power_that_it_should() {
        for count in [1, 2, 3, 8, 33, 256] {
            let points = Quadrature::new(count);
            for power in 0..2 * count as i32 {
                let term =
                    |point: &Point| f64::from(point.weight) * f64::from(point.at).powi(power);
                let integral: f64 = points.iter().map(term).sum();
                assert!((integral * f64::from(power + 1) - 1.0).abs() < 2e-5, "{count}, {power}");
            }
        }
    }
}
