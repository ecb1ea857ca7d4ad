//! From LightGBM's `x <= bound` on doubles to XGBoost's `x < threshold` on f32s.

use super::file::{Missing, Rule};
use crate::bail;
use crate::error::Result;
use crate::table::{Column, ColumnType, Rounding};

/// How to read a column that has these splits. `None` if it is never compared with a bound.
pub fn rounding(column: &Column, rules: &[&Rule]) -> Result<Option<Rounding>> {
    let mut bounds = Vec::new();
    // Whether some split sends zero where only a missing value can go, and whether one parts the two.
    let (mut zero_is_missing, mut parts_zero) = (false, false);
    for rule in rules {
        let Rule::AtMost { bound, missing, default_left } = **rule else {
            parts_zero = true;
            continue;
        };
        bounds.push(bound);
        let ways_differ = (0.0 <= bound) != default_left;
        zero_is_missing |= ways_differ && missing == Missing::WithZero;
        parts_zero |= ways_differ && missing == Missing::Apart;
    }
    if zero_is_missing && parts_zero {
        bail!(
            Unsupported,
            "only some of its trees take a zero in \"{}\" for missing. Train all with the same zero_as_missing",
            column.name
        );
    }
    bounds.sort_unstable_by(f64::total_cmp);
    bounds.dedup();
    let offset = offset_for(&bounds);
    if offset != 0.0 && column.kind == ColumnType::Category {
        bail!(
            InvalidModel,
            "the thresholds of \"{}\" are not those of category codes",
            column.name
        );
    }
    let thresholds = distinct_thresholds(&bounds, offset);
    Ok((!bounds.is_empty()).then_some(Rounding { bounds, thresholds, offset, zero_is_missing }))
}

/// The least f32 above `bound`, so that an f32 is below it exactly where it is at most the bound.
fn threshold_above(bound: f64) -> f32 {
    let nearest = bound as f32;
    if f64::from(nearest) > bound { nearest } else { nearest.next_up() }
}

/// 0 unless some bounds have no f32 between them, and then a number near those.
fn offset_for(bounds: &[f64]) -> f64 {
    let crowded = bounds.windows(2).filter(|it| threshold_above(it[0]) == threshold_above(it[1]));
    let crowded = Vec::from_iter(crowded);
    crowded.get(crowded.len() / 2).map_or(0.0, |it| (it[0] as f32).clamp(f32::MIN, f32::MAX).into())
}

/// Thresholds that the offset leaves equal are moved apart, so that each range keeps an f32 of its own.
fn distinct_thresholds(bounds: &[f64], offset: f64) -> Vec<f32> {
    let mut thresholds = Vec::from_iter(bounds.iter().map(|bound| threshold_above(bound - offset)));
    for at in 1..thresholds.len() {
        thresholds[at] = thresholds[at].max(thresholds[at - 1].next_up());
    }
    // Nothing is above infinity.
    for at in (1..thresholds.len()).rev() {
        thresholds[at - 1] = thresholds[at - 1].min(thresholds[at].next_down());
    }
    thresholds
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Of every size, and often so near another that no f32 lies between.
    fn number() -> impl Strategy<Value = f64> {
        let centres = vec![0.0, 0.2, -1e-35, 1e-35, 20_240_316.0, -1.7e12, 1e39, f64::INFINITY];
        let centre = prop_oneof![prop::sample::select(centres), -1e3..1e3];
        (centre, 0..3, any::<bool>()).prop_map(|(centre, steps, is_up)| {
            (0..steps).fold(centre, |it, _| if is_up { it.next_up() } else { it.next_down() })
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_rounded_value_is_on_the_side_that_lightgbm_finds(
            bounds in prop::collection::vec(number(), 1..20),
            values in prop::collection::vec(number(), 40),
        ) {
            let rule = |&bound| Rule::at_most(bound, Missing::Apart, true).unwrap();
            let rules = Vec::from_iter(bounds.iter().map(rule));
            let rounding = rounding(&Column::default(), &Vec::from_iter(&rules)).unwrap().unwrap();
            for &value in values.iter().chain(&bounds) {
                let compared = if value.abs() <= Rounding::ZERO { 0.0 } else { value };
                for (rule, given) in rules.iter().zip(&bounds) {
                    let Rule::AtMost { bound, .. } = rule else { unreachable!() };
                    let at = rounding.bounds.partition_point(|other| other < bound);
                    let goes_left = rounding.apply(value) < rounding.thresholds[at];
                    prop_assert_eq!(goes_left, compared <= *given, "{} and {}", value, given);
                }
                let single = value as f32;
                if rounding.keeps_singles() && single.is_finite() {
                    prop_assert_eq!(rounding.apply(single.into()), single);
                }
            }
        }
    }
}
