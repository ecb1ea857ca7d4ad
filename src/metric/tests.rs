use pollster::block_on;

use super::*;
use crate::runtime::random::Key;

fn spec(name: &str) -> ObjectiveSpec {
    ObjectiveSpec::from_file(
        name,
        [("num_class", "3"), ("quantile_alpha", "0.3"), ("expectile_alpha", "0.3")],
    )
    .unwrap()
}

fn labelled(labels: &[f32]) -> Targets {
    Targets { rows: labels.len(), labels: labels.into(), ..Targets::default() }
}

fn draws(seed: u64, count: usize, levels: usize) -> Vec<f32> {
    (0..count).map(|index| Key::new(seed).at(index).below(levels) as f32).collect()
}

fn score(
    name: &str,
    objective: &str,
    targets: &Targets,
    margins: &[f32],
    threads: usize,
) -> Result<f64> {
    let (spec, job) = (spec(objective), Job::native(threads));
    let outputs = margins.len() / targets.rows;
    block_on(Metric::parse(name, &spec)?.evaluate(&job, &spec, targets, margins, outputs))
}

#[test]
fn auc_is_the_weighted_share_of_pairs_in_the_right_order() {
    let targets = Targets { weights: draws(1, 300, 4), ..labelled(&draws(2, 300, 2)) };
    let scores = draws(3, 300, 20);
    let mut pairs = scored::Mean::default();
    for positive in (0..300).filter(|&row| targets.labels[row] == 1.0) {
        for negative in (0..300).filter(|&row| targets.labels[row] == 0.0) {
            let credit = (scores[positive] - scores[negative]).clamp(-0.5, 0.5) + 0.5;
            pairs.add(credit.into(), (targets.weight(positive) * targets.weight(negative)).into());
        }
    }
    assert_eq!(score("auc", "binary:logitraw", &targets, &scores, 1), Ok(pairs.value()));
}

#[test]
fn threads_do_not_change_a_metric() {
    let groups = (0..40_000).map(|row| row / 30).collect();
    let targets = Targets { groups, ..labelled(&draws(1, 40_000, 2)) };
    let margins: Vec<f32> = draws(2, 40_000, 9_000).iter().map(|x| x * 1e-3 - 4.0).collect();
    for name in ["rmse", "logloss", "aucpr", "ndcg@5", "map"] {
        let with = |threads| score(name, "binary:logistic", &targets, &margins, threads).unwrap();
        assert_eq!(with(1), with(3), "{name}");
    }
}

#[test]
fn an_undefined_metric_is_nan() {
    for (name, objective, margins) in [
        ("auc", "binary:logistic", 2),
        ("aucpr", "binary:logistic", 2),
        ("auc", "multi:softprob", 6),
        ("cox-nloglik", "survival:cox", 2),
    ] {
        let value = score(name, objective, &labelled(&[0.0; 2]), &draws(1, margins, 9), 1);
        assert!(value.unwrap().is_nan(), "{name}");
    }
}

#[test]
fn huge_errors_do_not_overflow() {
    assert_eq!(
        score("rmse", "reg:squarederror", &labelled(&[1e30]), &[0.0], 1),
        Ok(1e30f32.into())
    );
}

#[test]
fn each_metric_knows_its_direction_and_each_objective_its_metric() {
    let metric = |name: &str| Metric::unbound(name).or(Metric::unbound(&format!("{name}@1")));
    let rising: Vec<_> = Metric::names().filter(|name| metric(name).unwrap().maximize()).collect();
    let ours = ["accuracy", "balanced-accuracy", "precision", "recall", "f1", "r2"];
    assert_eq!(
        rising,
        [&["auc", "aucpr", "ams", "interval-regression-accuracy", "ndcg", "map", "pre"][..], &ours]
            .concat()
    );
    for name in ObjectiveSpec::names() {
        assert_eq!(Metric::default_for(&spec(name)).unwrap().maximize(), name.starts_with("rank"));
    }
}

#[test]
fn misuse_is_refused_with_its_cause() {
    let unknown = Metric::unbound("logloos").unwrap_err().unknown_name.clone().unwrap();
    assert!(unknown.given == "logloos" && unknown.known.contains(&"logloss".into()));
    for (name, objective, cause) in [
        ("auc@3", "binary:logistic", "look like auc"),
        ("ndcg@0", "rank:ndcg", "ndcg@10"),
        ("error@high", "binary:logistic", "error@0.7"),
        ("tweedie-nloglik@2", "reg:tweedie", "from 1 up to 2"),
        ("mlogloss", "binary:logistic", "multi: objectives"),
        ("logloss", "multi:softprob", "use mlogloss"),
        ("quantile", "reg:squarederror", "quantile_alpha"),
        ("aft-nloglik", "survival:cox", "survival:aft"),
        ("auc", "reg:squarederror", "one is 2"),
        ("auc", "rank:pairwise", "one is 2"),
        ("map", "rank:ndcg", "0 or 1"),
    ] {
        let error = score(name, objective, &labelled(&[2.0]), &[0.0], 1).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}
