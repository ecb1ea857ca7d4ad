use pollster::block_on;
use serde_json::{Value as Json, json};

use super::{bell, labelled, unit};
use crate::fit::report::*;
use crate::metric::Metric;
use crate::model::Model;
use crate::objective::ObjectiveSpec;
use crate::objective::math::sigmoid;
use crate::table::Targets;

const BINARY: &str = "binary:logistic";

fn model(objective: &str) -> Model {
    let objective = ObjectiveSpec::from_file(objective, [("num_class", "3")]).unwrap();
    let classes = objective.class_count().unwrap_or(2 * usize::from(objective.is_classifier()));
    Model {
        classes: (0..classes).map(|class| Class::Number(class as f64)).collect(),
        base_score: vec![0.5; objective.class_count().unwrap_or(1)],
        objective,
        ..Model::default()
    }
}

fn constant(model: &Model, targets: &Targets, offsets: &[f32]) -> Vec<f32> {
    block_on(best_constant(&Job::native(1), (&model.objective, model.outputs()), targets, offsets))
        .unwrap()
}

fn report(model: &Model, (targets, margins): &(Targets, Vec<f32>)) -> Report {
    let constant = constant(model, targets, &[]);
    let scored = Scored::new(model, targets, margins, &constant);
    block_on(Report::new(&Job::native(1), &scored, SplitAccount::default())).unwrap()
}

fn as_json(report: &Report) -> Json {
    serde_json::from_str(&report.to_json()).unwrap()
}

fn kinds(report: &Report) -> Vec<FindingKind> {
    report.findings.iter().map(|finding| finding.kind).collect()
}

/// Labels drawn from the margins themselves; about 30% are 1.
fn two_classes(seed: usize, rows: usize) -> (Targets, Vec<f32>) {
    let margins = Vec::from_iter((0..rows).map(|row| 1.5 * bell(2 * seed, row) - 1.2));
    (labelled(rows, |row| (unit(2 * seed + 1, row) < sigmoid(margins[row])).into()), margins)
}

fn numbers(seed: usize, rows: usize) -> (Targets, Vec<f32>) {
    let margins = Vec::from_iter((0..rows).map(|row| bell(2 * seed, row)));
    (labelled(rows, |row| margins[row] + bell(2 * seed + 1, row)), margins)
}

#[test]
fn a_standard_error_is_the_spread_among_fresh_samples_and_ranges_hold_their_mean() {
    const SAMPLES: usize = 80;
    for (objective, draw) in [(BINARY, two_classes as fn(_, _) -> _), ("reg:squarederror", numbers)]
    {
        let reports =
            Vec::from_iter((0..SAMPLES).map(|seed| report(&model(objective), &draw(seed, 250))));
        for name in as_json(&reports[0])["metrics"].as_object().unwrap().keys() {
            for pick in [|it: &MetricScore| it.estimate, |it: &MetricScore| it.gain] {
                let all =
                    Vec::from_iter(reports.iter().map(|it| pick(it.metrics.get(name).unwrap())));
                let mean = |of: &dyn Fn(&Estimate) -> f64| {
                    all.iter().map(of).sum::<f64>() / SAMPLES as f64
                };
                let truth = mean(&|it| it.value);
                let ratio =
                    mean(&|it| it.standard_error) / mean(&|it| (it.value - truth).powi(2)).sqrt();
                let held = mean(&|it| (it.low..=it.high).contains(&truth).into());
                assert!((0.8..1.25).contains(&ratio) && held > 0.87, "{name}: {ratio}, {held}");
            }
        }
    }
}

#[test]
fn copies_within_a_group_add_no_certainty() {
    let (targets, margins) = two_classes(1, 300);
    let once = report(&model(BINARY), &(targets.clone(), margins.clone()));
    let groups = (0..2_700).map(|row| row % 300 * 2).collect();
    let copied = Targets { groups, ..labelled(2_700, |row| targets.labels[row % 300]) };
    let nine_times = report(&model(BINARY), &(copied, margins.repeat(9)));
    for name in ["logloss", "auc", "aucpr", "f1"] {
        let error = |report: &Report| report.metrics.get(name).unwrap().estimate.standard_error;
        assert!((error(&once) / error(&nine_times) - 1.0).abs() < 1e-6, "{name}");
    }
}

#[test]
fn noise_shows_no_skill_and_signal_does() {
    for seed in 0..20 {
        let (targets, margins) = two_classes(seed, 400);
        assert_eq!(kinds(&report(&model(BINARY), &(targets.clone(), margins))), []);
        let start = constant(&model(BINARY), &targets, &[])[0];
        let noise = (0..400).map(|row| start + 0.1 * bell(100 + seed, row)).collect();
        assert_eq!(kinds(&report(&model(BINARY), &(targets, noise))), [FindingKind::NoSkill]);
    }
}

#[test]
fn a_flawless_score_on_few_rows_keeps_a_wide_range() {
    let targets = labelled(500, |row| (row < 5).into());
    let margins = targets.labels.iter().map(|label| 16.0 * label - 8.0).collect();
    let report = report(&model(BINARY), &(targets, margins));
    let recall = report.metrics.get("recall").unwrap().estimate;
    assert!(recall.value == 1.0 && recall.high == 1.0 && recall.low < 0.6, "{recall:?}");
    assert_eq!(kinds(&report), [FindingKind::RareClass]);
    assert!(report.findings[0].message.starts_with("Only 5 scored rows are of the class 1,"));
}

#[test]
fn a_model_that_speaks_of_its_first_class_is_reported_as_its_mirror_image() {
    let (targets, margins) = two_classes(3, 500);
    let mirrored =
        (labelled(500, |row| 1.0 - targets.labels[row]), margins.iter().map(|it| -it).collect());
    let second = Model { threshold: Some(0.3), ..model(BINARY) };
    let first = Model { speaks_of_first: true, ..second.clone() };
    let (ours, theirs) =
        (as_json(&report(&first, &mirrored)), as_json(&report(&second, &(targets, margins))));
    assert_eq!([&ours["positiveClass"], &theirs["positiveClass"]], [0, 1]);
    assert_eq!([&ours["roc"], &ours["calibration"]], [&theirs["roc"], &theirs["calibration"]]);
    assert_eq!(ours["confusion"][0][1], theirs["confusion"][1][0]);
    assert_eq!(ours["classes"][0]["f1"], theirs["metrics"]["f1"]["value"]);
    let f1 = Metric::unbound("f1").unwrap().deciding_at(Some(0.3), true);
    let job = Job::native(1);
    let evaluated = block_on(f1.evaluate(&job, &first.objective, &mirrored.0, &mirrored.1, 1));
    assert_eq!(ours["metrics"]["f1"]["value"], evaluated.unwrap());
}

#[test]
fn the_chosen_threshold_is_as_good_as_any() {
    let (targets, margins) = two_classes(4, 400);
    let targets = Targets { weights: (0..400).map(|row| (row % 3) as f32).collect(), ..targets };
    let (model, job) = (model(BINARY), Job::native(1));
    let scored = Scored::new(&model, &targets, &margins, &[]);
    let choose = |goal: &ThresholdGoal| block_on(scored.choose_threshold(&job, goal, &[0; 400]));
    let merit = |goal: &ThresholdGoal, threshold: f64| match goal {
        ThresholdGoal::Metric(name) => {
            let metric = Metric::unbound(name).unwrap().deciding_at(Some(threshold), false);
            block_on(metric.evaluate(&job, &model.objective, &targets, &margins, 1)).unwrap()
        }
        ThresholdGoal::Costs { .. } => {
            let cost = |row: usize| match (
                targets.labels[row],
                f64::from(sigmoid(margins[row])) > threshold,
            ) {
                (0.0, true) => 1.0,
                (1.0, false) => 5.0,
                _ => 0.0,
            };
            -(0..400).map(|row| cost(row) * f64::from(targets.weight(row))).sum::<f64>()
        }
    };
    let costs = json!({ "falsePositive": 1, "falseNegative": 5 });
    for goal in [json!("f1"), json!("accuracy"), json!("balanced-accuracy"), costs] {
        let goal: ThresholdGoal = serde_json::from_value(goal).unwrap();
        let best = merit(&goal, choose(&goal).unwrap().0);
        assert!((0..=200).all(|step| merit(&goal, f64::from(step) / 200.0) <= best), "{goal:?}");
    }
    for goal in [json!("recall"), json!({ "falsePositive": 0, "falseNegative": 5 })] {
        assert!(choose(&serde_json::from_value(goal).unwrap()).is_err());
    }
}

#[test]
fn a_threshold_that_is_fitted_to_noise_gains_nothing_in_the_report() {
    let (model, job) = (model(BINARY), Job::native(1));
    let goal = ThresholdGoal::Metric("balanced-accuracy".into());
    let groups = Vec::from_iter((0..100).map(|row| row % 5));
    let (mut flattered, mut honest) = (0.0, 0.0);
    for seed in 0..40 {
        let (targets, margins) = (two_classes(seed, 100).0, two_classes(seed + 40, 100).1);
        let scored = Scored::new(&model, &targets, &margins, &[0.0; 100]);
        let (threshold, chosen) = block_on(scored.choose_threshold(&job, &goal, &groups)).unwrap();
        let model = &Model { threshold: Some(threshold), ..model.clone() };
        for (sum, chosen) in [(&mut flattered, None), (&mut honest, Some(&chosen[..]))] {
            let report = block_on(Report::new(
                &job,
                &Scored { model, chosen, ..scored },
                SplitAccount::default(),
            ));
            *sum += report.unwrap().metrics.get("balanced-accuracy").unwrap().estimate.value / 40.0;
        }
    }
    assert!(flattered > 0.55 && (honest - 0.5).abs() < 0.025, "{flattered} {honest}");
}

#[test]
fn the_constant_is_the_best_one_where_no_formula_gives_it() {
    let targets = labelled(200, |row| 1e4 * unit(1, row).powi(4));
    let mean_log = targets.labels.iter().map(|&it| libm::log1pf(it)).sum::<f32>() / 200.0;
    let found = constant(&model("reg:squaredlogerror"), &targets, &[])[0];
    assert!((found / libm::expm1f(mean_log) - 1.0).abs() < 1e-3, "{found}");
    // With exposures, the best rate is that of all rows together.
    let offsets = Vec::from_iter((0..200).map(|row| unit(2, row)));
    let rate =
        targets.labels.iter().sum::<f32>() / offsets.iter().map(|&it| libm::expf(it)).sum::<f32>();
    let found = constant(&model("count:poisson"), &targets, &offsets)[7] - offsets[7];
    assert!((found - libm::logf(rate)).abs() < 1e-3, "{found}");
}

#[test]
fn a_ranking_is_held_against_chance_and_not_against_the_order_of_the_file() {
    let groups = (0..600).map(|row| row / 10).collect();
    let targets = Targets { groups, ..labelled(600, |row| (row % 10 == 0).into()) };
    let report = report(&model("rank:ndcg"), &(targets.clone(), targets.labels));
    let score = report.metrics.get("ndcg@32").unwrap();
    assert!(score.constant.value < 0.6 && score.skill == 1.0 && report.findings.is_empty());
}

#[test]
fn the_future_is_said_to_be_what_to_expect() {
    let (model, (targets, margins)) = (model("reg:squarederror"), numbers(1, 400));
    let mut report = report(&model, &(targets.clone(), margins.clone()));
    let drifted = Vec::from_iter(margins.iter().map(|margin| margin + 2.0));
    let scored = Scored::new(&model, &targets, &drifted, &[0.0; 400]);
    block_on(report.add_future(&Job::native(1), "day", &scored)).unwrap();
    assert!(report.future.unwrap().loss > 2.0 * report.loss);
    let message = &report.findings[0].message;
    assert!(message.contains("clearly better") && message.contains("constant guess"), "{message}");
}

#[test]
fn the_smallest_and_flattest_tables_get_a_report() {
    for objective in [
        BINARY,
        "binary:hinge",
        "multi:softmax",
        "reg:squarederror",
        "reg:gamma",
        "survival:cox",
        "rank:map",
    ] {
        for (rows, margin) in [(1, 0.0), (2, 1e30), (40, -3.0), (40, f32::NAN)] {
            let model = model(objective);
            let report =
                report(&model, &(labelled(rows, |_| 1.0), vec![margin; rows * model.outputs()]));
            assert_eq!(as_json(&report)["rows"], rows);
        }
    }
}
