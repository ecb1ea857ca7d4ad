//! Elementary functions that give the same bits on every platform.

pub(super) const LOG2_E: f32 = std::f32::consts::LOG2_E;
/// ln 2 in two parts. The first has 15 significant bits, so its product with an exponent is exact.
pub(super) const LN_2: [f32; 2] = [0.693_145_75, 1.428_606_8e-6];
/// Adding 1.5 × 2²³ rounds to an integer, which lands in the low bits of the sum.
pub(super) const ROUNDER: f32 = 12_582_912.0;
/// Taylor coefficients of (eʳ − 1 − r) / r², highest first.
pub(super) const SERIES: [f32; 6] =
    [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5];
/// The sigmoid keeps its exponent within ± this, where eˣ is a normal f32.
pub(super) const SIGMOID_RANGE: f32 = 87.0;

/// eˣ, correctly rounded for about 98 arguments in 100 and otherwise the next f32.
#[inline]
pub fn exp(x: f32) -> f32 {
    if x.abs() <= SIGMOID_RANGE { exp_in_range(x) } else { libm::expf(x) }
}

/// Splits x into k·ln 2 + r, and sums the series of eʳ with the rounding error of 1 + r carried.
#[inline]
fn exp_in_range(x: f32) -> f32 {
    let shifted = x * LOG2_E + ROUNDER;
    let k = shifted - ROUNDER;
    let (high, low) = (x - k * LN_2[0], k * LN_2[1]);
    let r = high - low;
    let tail = SERIES[1..].iter().fold(SERIES[0], |sum, &term| sum * r + term) * (r * r);
    let head = 1.0 + high;
    let carried = (1.0 - head) + high;
    let power = head + (carried + (tail - low));
    f32::from_bits(power.to_bits().wrapping_add(shifted.to_bits() << 23))
}

#[inline]
pub fn sigmoid(margin: f32) -> f32 {
    1.0 / (exp((-margin).clamp(-SIGMOID_RANGE, SIGMOID_RANGE)) + 1.0)
}

pub fn logit(probability: f32) -> f32 {
    -libm::logf(1.0 / probability - 1.0)
}

/// ln(1 + eˣ).
pub fn softplus(x: f32) -> f32 {
    x.max(0.0) + libm::log1pf(exp(-x.abs()))
}

/// Turns one row's margins into probabilities.
pub fn softmax(row: &mut [f32]) {
    let largest = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let mut total = 0.0;
    for value in row.iter_mut() {
        *value = exp(*value - largest);
        total += f64::from(*value);
    }
    row.iter_mut().for_each(|value| *value /= total as f32);
}

/// The index of the first largest value.
pub fn argmax(row: &[f32]) -> usize {
    (1..row.len()).fold(0, |best, index| if row[index] > row[best] { index } else { best })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_almost_always_correctly_rounded() {
        let arguments = (-100_000..100_000).map(|step| step as f32 * 0.001_037);
        let mut misses = 0;
        for x in arguments {
            let distance = exp(x).to_bits().abs_diff((libm::exp(x.into()) as f32).to_bits());
            assert!(distance <= 1, "exp({x}) is {distance} steps off");
            misses += distance;
        }
        assert!(misses < 5_000, "{misses} of 200,000 are misrounded");
        assert_eq!([exp(0.0), exp(f32::NEG_INFINITY), exp(89.0)], [1.0, 0.0, f32::INFINITY]);
        assert!(exp(f32::NAN).is_nan());
    }

    #[test]
    fn extreme_margins_give_finite_probabilities() {
        assert_eq!(sigmoid(f32::INFINITY), 1.0);
        assert!((0.0..1e-37).contains(&sigmoid(f32::NEG_INFINITY)));
        for mut row in [[1e30, 1e30], [-1e30, -1e30]] {
            softmax(&mut row);
            assert_eq!(row, [0.5, 0.5]);
        }
    }
}
