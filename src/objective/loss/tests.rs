use pollster::block_on;

use super::*;
use crate::error::Code;
use crate::objective::{Distribution, PairMethod};

fn spec(name: &str, settings: &[(&str, &str)]) -> ObjectiveSpec {
    ObjectiveSpec::from_file(name, settings.iter().copied()).unwrap()
}

fn labelled(labels: &[f32]) -> Targets {
    Targets { rows: labels.len(), labels: labels.into(), ..Targets::default() }
}

fn draws(seed: u64, count: usize, shape: impl Fn(f32) -> f32) -> Vec<f32> {
    (0..count).map(|index| shape(Key::new(seed).at(index).unit() as f32)).collect()
}

/// The gradients of a single output.
fn gradients(spec: &ObjectiveSpec, targets: &Targets, margins: &[f32]) -> Vec<GradientPair> {
    let objective = build(spec, targets).unwrap();
    let (job, mut out) = (Job::native(1), [vec![GradientPair::default(); targets.rows]]);
    block_on(fill_gradients(&job, &*objective, (targets, margins), Key::new(1), &mut out)).unwrap();
    out.concat()
}

#[test]
fn vector_kernels_have_the_bits_of_the_plain_losses() {
    let rows = BLOCK_CELLS + 7;
    let mut margins = draws(1, rows, |unit| (unit - 0.5).powi(5) * 4_000.0);
    margins[..4].copy_from_slice(&[0.0, -0.0, f32::MAX, f32::MIN]);
    for name in ["reg:squarederror", "binary:logistic"] {
        for (scale, weights) in [("1", 0), ("2.5", 0), ("1", rows), ("0.3", rows)] {
            let spec = spec(name, &[("scale_pos_weight", scale)]);
            let weights = draws(2, weights, |unit| unit * 0.9);
            let targets = Targets { weights, ..labelled(&draws(3, rows, f32::round)) };
            let plain = pointwise::Pointwise::new(&spec, &targets);
            for (row, pair) in gradients(&spec, &targets, &margins).into_iter().enumerate() {
                let expected = plain.pair(margins[row], targets.labels[row], targets.weight(row));
                assert_eq!(bytemuck::bytes_of(&pair), bytemuck::bytes_of(&expected), "row {row}");
            }
        }
    }
}

#[test]
fn the_softmax_kernel_has_the_bits_of_the_plain_loss() {
    let (rows, classes) = (1003, 5);
    let margins = draws(1, rows * classes, |unit| (unit - 0.5).powi(21) * 2e8 + unit);
    for weights in [0, rows] {
        let labels = draws(3, rows, |unit| (unit * classes as f32).floor());
        let targets =
            Targets { weights: draws(2, weights, |unit| unit * 0.9), ..labelled(&labels) };
        let (job, mut out) = (Job::native(1), vec![vec![GradientPair::default(); rows]; classes]);
        let loss = softmax::Softmax { classes };
        block_on(fill_gradients(&job, &loss, (&targets, &margins), Key::new(1), &mut out)).unwrap();
        for (row, margins) in margins.clone().chunks_mut(classes).enumerate() {
            let expected = softmax::pairs(margins, labels[row], targets.weight(row));
            assert!(expected.eq(out.iter().map(|pairs| pairs[row])), "row {row}");
        }
    }
}

#[test]
fn survival_derivatives_are_those_of_the_loss_and_stay_finite() {
    let bounds = [(2.0, 2.0), (2.0, f32::INFINITY), (0.0, 2.0), (1.0, 3.0), (0.0, f32::INFINITY)];
    for distribution in [Distribution::Normal, Distribution::Logistic, Distribution::Extreme] {
        for (lower, upper) in bounds {
            let (label_lower, label_upper) = (vec![lower], vec![upper]);
            let targets = Targets { rows: 1, label_lower, label_upper, ..Targets::default() };
            let spec = ObjectiveSpec::Aft { distribution, scale: 0.8 };
            let pair = |margin| gradients(&spec, &targets, &[margin])[0];
            let loss = |margin| aft::Aft::new(distribution, 0.8).loss(margin, lower, upper);
            let step = 1.0 / 1024.0;
            for margin in [-0.5, 0.75, 2.0] {
                let [before, at, after] = [margin - step, margin, margin + step].map(loss);
                let slope = (after - before) as f32 / (2.0 * step);
                let curvature = (after - 2.0 * at + before) as f32 / (step * step);
                assert!((pair(margin).gradient - slope).abs() < 1e-4);
                assert!((pair(margin).hessian - curvature).abs() < 1e-4);
            }
            for margin in [-1e30, -900.0, -35.0, 35.0, 900.0, 1e30] {
                let GradientPair { gradient, hessian } = pair(margin);
                assert!(
                    gradient * margin.signum() > -1e-9 && gradient.abs() <= 15.0 && hessian > 0.0
                );
            }
        }
    }
}

#[test]
fn cox_ignores_a_shift_of_all_margins() {
    let targets = labelled(&[3.0, -1.0, 2.0, 2.0, -5.0]);
    let margins = [0.5, -1.0, 0.25, 2.0, 0.0];
    assert_eq!(
        gradients(&ObjectiveSpec::Cox, &targets, &margins),
        gradients(&ObjectiveSpec::Cox, &targets, &margins.map(|margin| margin + 1024.0))
    );
}

#[test]
fn ranking_pushes_better_rows_up_within_each_query() {
    let rows = 5_000;
    let groups = (0..rows as u32).map(|row| row / 50).collect();
    let targets = Targets { groups, ..labelled(&draws(4, rows, f32::round)) };
    for name in ["rank:pairwise", "rank:ndcg", "rank:map"] {
        for pair_method in [PairMethod::TopK, PairMethod::Mean] {
            let ObjectiveSpec::Rank(ranking) = spec(name, &[]) else { unreachable!() };
            let spec = ObjectiveSpec::Rank(crate::objective::Ranking { pair_method, ..ranking });
            let pairs = gradients(&spec, &targets, &draws(5, rows, |unit| unit));
            for (pair, &label) in pairs.iter().zip(&targets.labels) {
                assert!(pair.gradient * (label - 0.5) < 0.0 && pair.hessian > 0.0);
            }
            for query in pairs.chunks(50) {
                assert!(query.iter().map(|pair| pair.gradient).sum::<f32>().abs() < 1e-3);
            }
        }
    }
}

#[test]
fn quantiles_interpolate_only_without_weights() {
    let of = |weights: &[f32], alpha| quantile(&mut [4.0, 1.0, 3.0, 2.0], weights, alpha).unwrap();
    assert_eq!([0.0, 0.1, 0.5, 0.9].map(|alpha| of(&[], alpha)), [1.0, 1.0, 2.5, 4.0]);
    assert_eq!([0.0, 0.5, 1.0].map(|alpha| of(&[1.0; 4], alpha)), [1.0, 2.0, 4.0]);
    assert_eq!(of(&[9.0, 1.0, 1.0, 1.0], 0.5), 4.0);
    assert!(quantile(&mut [], &[], 0.5).unwrap().is_nan());
}

#[test]
fn constant_labels_have_a_finite_intercept() {
    for name in ["binary:logistic", "count:poisson", "reg:tweedie", "survival:cox", "rank:ndcg"] {
        let (spec, targets) = (spec(name, &[]), labelled(&[0.0; 3]));
        let objective = build(&spec, &targets).unwrap();
        let base_score =
            block_on(base_score(&Job::native(1), (&spec, &*objective), &targets)).unwrap();
        assert!(spec.base_margin(base_score[0]).is_finite(), "{name}");
    }
}

#[test]
fn unsuitable_labels_are_refused() {
    let scattered = Targets { groups: vec![0, 1, 0], ..labelled(&[0.0; 3]) };
    let reversed = Targets { label_lower: vec![2.0], label_upper: vec![1.0], ..labelled(&[1.0]) };
    for (name, targets, cause) in [
        ("reg:squaredlogerror", labelled(&[-1.0]), "above -1"),
        ("reg:logistic", labelled(&[1.5]), "one is 1.5"),
        ("reg:gamma", labelled(&[0.0]), "above 0"),
        ("count:poisson", labelled(&[-2.0]), "not negative"),
        ("multi:softprob", labelled(&[3.0]), "0 to 2"),
        ("rank:ndcg", labelled(&[32.0]), "0 to 31"),
        ("rank:map", labelled(&[0.5]), "0 or 1"),
        ("rank:pairwise", scattered, "consecutive"),
        ("survival:cox", Targets { rows: 1, ..labelled(&[1.0, 2.0]) }, "one label column"),
        ("survival:aft", labelled(&[1.0]), "LabelLower"),
        ("survival:aft", reversed, "bounded by 2 and 1"),
        ("reg:squarederror", Targets { rows: 1, ..Targets::default() }, "needs labels"),
    ] {
        let error = build(&spec(name, &[("num_class", "3")]), &targets).err().unwrap();
        assert_eq!(error.code, Code::InvalidData);
        assert!(error.message.contains(cause), "{error}");
    }
}
