//! The unit of the weights or labels does not decide whether anything is learnt.

use wasmboost::boost::Training;
use wasmboost::fit::{Request, Unattended};
use wasmboost::model::Model;

use crate::fixtures::*;
use crate::selection::{cross_validate, tune};

const ROWS: usize = 512;

fn mean_error(table: &Table, model: &Model, scale: fn(f32) -> f32) -> f32 {
    let pairs = table.margins(model, None).into_iter().zip(&table.labels);
    pairs.map(|(margin, &label)| (scale(margin) - scale(label)).abs()).sum::<f32>() / ROWS as f32
}

fn relabelled(change: impl Fn(f32) -> f32) -> Table {
    let table = table(ROWS, 2, 1);
    Table { labels: table.labels.iter().copied().map(change).collect(), ..table }
}

#[test]
fn weights_that_sum_to_one_learn_as_weights_of_one_do() {
    for plain in [table(ROWS, 2, 1), table(ROWS, 2, 1).classes(2)] {
        let weighted = |weight| {
            Table { weights: vec![weight; ROWS], ..plain.clone() }.dataset(Route::default())
        };
        let (light, unit) = (weighted(1.0 / ROWS as f32), weighted(1.0));
        let model = train(&light, &[], 4);
        assert_eq!(plain.margins(&model, None), plain.margins(&train(&unit, &[], 4), None));
        assert_eq!(model.params["min_child_weight"], 1.0 / ROWS as f64);
        let more = Training { model: Some(train(&unit, &[], 2)), ..training(&light, &[], 2) };
        assert_eq!(plain.margins(&run(more, 1).unwrap().model, None), plain.margins(&model, None));

        assert_eq!(train(&light, &[("lambda", "1")], 1).params["lambda"], 1);
        assert_eq!(train(&weighted(0.1), &[], 1).params["lambda"], 1);
        let score = |data| tune(training(data, &[], 3).into(), 1, &Unattended).1.score;
        assert_eq!(score(&light), score(&unit));
    }
}

#[test]
fn pseudo_huber_loss_learns_labels_of_any_size_and_offset() {
    let huber = [("objective", "reg:pseudohubererror")];
    for (unit, offset) in [(1.0, 0.0), (1.0, 50.0), (6.0, 0.0), (1e6, 5e6), (1e-5, 0.0)] {
        let table = relabelled(|label| label * unit + offset);
        let data = table.dataset(Route::default());
        let model = train(&data, &huber, 20);
        assert!(mean_error(&table, &model, |it| it) < 0.25 * unit, "{unit}, {offset}");
        assert_eq!(model.params["huber_slope"] != 1, unit > 10.0);
        assert_eq!(model.params["max_delta_step"] != 0, unit > 1.0);
        let more = Training { model: Some(train(&data, &huber, 10)), ..training(&data, &[], 10) };
        assert!(run(more, 1).unwrap().model == model);
    }
}

#[test]
fn squared_log_error_learns_large_labels() {
    for unit in [1e2, 1e6] {
        let table = relabelled(|label| (0.5 * label).exp() * unit);
        let model =
            train(&table.dataset(Route::default()), &[("objective", "reg:squaredlogerror")], 30);
        let error = mean_error(&table, &model, f32::ln_1p);
        assert!(error < 0.15, "{unit}: {error}");
    }
}

#[test]
fn held_out_quantiles_and_their_score_are_of_sorted_rows() {
    let table = table(60, 2, 2);
    let params = [("objective", "reg:quantileerror"), ("quantile_alpha", "[0.45,0.55]")];
    let request = Request::from(training(&table.dataset(Route::default()), &params, 10));
    let found = cross_validate(request, &Unattended);
    assert!(found.predictions.chunks(2).all(|row| row[0] <= row[1]));
    let pinball = |(at, prediction): (usize, &f32)| {
        let (error, alpha) = (f64::from(table.labels[at / 2] - prediction), [0.45, 0.55][at % 2]);
        (alpha * error).max((alpha - 1.0) * error)
    };
    let mean = found.predictions.iter().enumerate().map(pinball).sum::<f64>() / 120.0;
    assert!((found.metrics[0].spread.mean - mean).abs() < 1e-6);
}
