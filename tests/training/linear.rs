//! gblinear: one answer, stopping and resuming. The oracle suite compares its weights with XGBoost's.

use pollster::block_on;
use wasmboost::boost::Training;
use wasmboost::error::Code;
use wasmboost::fit::{self, Checkpointing, HoldOut, Request, Session};
use wasmboost::model::{Booster, Format, Model};
use wasmboost::runtime::Job;

use crate::fixtures::*;
use crate::saver::Saver;

const LINEAR: (&str, &str) = ("booster", "gblinear");
const SELECTORS: [&str; 5] = ["cyclic", "shuffle", "random", "greedy", "thrifty"];

fn raw() -> Route {
    Route::default().keeping_raw()
}

#[test]
fn threads_layouts_and_limits_do_not_change_the_model() {
    // More rows than a block or a page, and more columns than a pass copies at the lowest limit.
    let table = table(34_000, 7, 1).numeric().classes(3);
    let routes = [
        Route { threads: 1, ..raw() },
        Route { threads: 3, sparse: true, replayable: false, ..raw() }.with_limit(0),
    ];
    let datasets = routes.map(|route| (table.dataset(route), route.threads));
    for selector in SELECTORS {
        let params = [LINEAR, ("feature_selector", selector), ("top_k", "2"), ("num_class", "3")];
        let [first, second] = datasets
            .each_ref()
            .map(|(data, threads)| run(training(data, &params, 1), *threads).unwrap().model);
        let Booster::Linear { weights, .. } = &first.booster else { panic!("not linear") };
        assert!(weights.iter().filter(|&&weight| weight != 0.0).count() >= 6, "{selector}");
        assert!(first == second, "{selector}");
    }
}

#[test]
fn two_runs_by_way_of_a_file_equal_one() {
    let data = table(200, 5, 2).numeric().dataset(raw());
    for selector in SELECTORS {
        let params = [LINEAR, ("feature_selector", selector), ("tolerance", "0.02"), ("seed", "3")];
        let half = train(&data, &params, 9).save(Format::Json);
        let model = Some(Model::load(&half).unwrap());
        let rest = run(Training { model, ..training(&data, &[], 9) }, 1).unwrap();
        assert!(rest.model.save(Format::Json) == train(&data, &params, 18).save(Format::Json));
        assert_eq!((rest.model.rounds(), rest.warnings), (18, Vec::new()));
    }
}

/// The model, which a run that resumes from any round gives too, and the rounds that were run.
fn resumed_from_every_round(request: &Request) -> (Model, usize) {
    let finish = |saved: Option<&[u8]>, caller: &Saver| {
        let (session, checkpointing) =
            (Session { job: &Job::native(1), caller }, Checkpointing { saved, restarts: false });
        block_on(fit::train(session, request.clone(), Some(checkpointing))).unwrap()
    };
    let saver = Saver::default();
    let whole = finish(None, &saver);
    for saved in saver.0.take() {
        let resumed = finish(Some(&saved), &saver).model;
        assert!(resumed.save(Format::Ubjson) == whole.model.save(Format::Ubjson));
    }
    (whole.model, whole.history.len())
}

#[test]
fn early_stopping_goes_back_to_the_best_weights_after_any_interruption() {
    let data = table(60, 30, 3).numeric().dataset(raw());
    let hold_out = Some(HoldOut { fraction: 0.4, ..HoldOut::default() });
    let request =
        |rounds| Request { hold_out, ..training(&data, &[LINEAR, ("eta", "0.1")], rounds).into() };
    let (best, run_for) = resumed_from_every_round(&Request { patience: Some(3), ..request(200) });
    assert_eq!(best.rounds() + 3, run_for);
    assert_eq!(best.booster, run(request(best.rounds()), 1).unwrap().model.booster);
}

#[test]
fn position_bias_survives_checkpoints_under_either_booster() {
    let data = table(40, 3, 4).numeric().classes(2).dataset(raw());
    for booster in ["gbtree", "gblinear"] {
        let params =
            [("objective", "rank:pairwise"), ("lambdarank_unbiased", "1"), ("booster", booster)];
        let (model, _) = resumed_from_every_round(&training(&data, &params, 4).into());
        assert!(model.carried.position_bias.iter().flatten().any(|&factor| factor != 1.0));
    }
}

#[test]
fn what_a_linear_model_cannot_learn_from_is_refused() {
    let numbers = table(200, 8, 5).numeric();
    let infinite = Table { schema: numbers.schema.clone(), ..table(200, 8, 5) };
    for (data, code, cause) in [
        (table(200, 3, 5).dataset(raw()), Code::InvalidData, "\"x2\" holds categories"),
        (infinite.dataset(raw()), Code::InvalidData, "\"x7\" has an infinity"),
        (numbers.dataset(Route::default()), Code::RawValuesNeeded, "unbinned"),
    ] {
        let error = run(training(&data, &[LINEAR], 1), 1).err().unwrap();
        assert!(error.code == code && error.message.contains(cause), "{error}");
    }
    let data = numbers.dataset(raw());
    let wild = training(&data, &[LINEAR, ("eta", "50")], 100);
    assert_eq!(run(wild, 1).err().unwrap().code, Code::Diverged);
    let trees = Some(train(&data, &[], 1));
    let error = run(Training { model: trees, ..training(&data, &[LINEAR], 1) }, 1).err().unwrap();
    assert!(error.message.contains("gblinear cannot continue"), "{error}");
}
