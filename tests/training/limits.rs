//! Requests that are too large are refused, and long ones can be aborted.

use std::cell::Cell;
use std::rc::Rc;

use async_trait::async_trait;
use wasmboost::boost::Trainer;
use wasmboost::error::{Code, Result};
use wasmboost::runtime::{Clock, Host, Job, Progress};

use crate::fixtures::*;

#[test]
fn a_model_that_no_file_could_hold_is_refused_before_its_first_round() {
    let data = table(20, 2, 1).classes(3).dataset(Route::default());
    let alphas = format!("{:?}", vec![0.5; 65_537]);
    for (params, cause) in [
        ([("num_class", "4096"), ("num_parallel_tree", "10000")], "40960000 trees"),
        ([("objective", "reg:quantileerror"), ("quantile_alpha", &alphas)], "from 1 to 65536"),
    ] {
        let error = run(training(&data, &params, 1), 1).err().unwrap();
        assert!(error.code == Code::LimitExceeded && error.message.contains(cause), "{error}");
    }
}

/// Counts its pauses. Its clock ends a slice whenever it is read.
#[derive(Default)]
struct Impatient(Cell<usize>);

thread_local!(static NOW: Cell<f64> = const { Cell::new(0.0) });

#[async_trait(?Send)]
impl Host for Impatient {
    fn clock(&self) -> Clock {
        || NOW.replace(NOW.get() + 100.0)
    }

    async fn pause(&self, _progress: Progress) -> Result<()> {
        self.0.update(|pauses| pauses + 1);
        Ok(())
    }
}

#[test]
fn one_long_query_pauses_between_its_pairs_from_set_up_on() {
    let data = table(1500, 1, 2).classes(2).dataset(Route::default());
    for (method, many) in [("topk", "1500"), ("mean", "750")] {
        let pauses = |pairs| {
            let params = [
                ("objective", "rank:pairwise"),
                ("lambdarank_pair_method", method),
                ("lambdarank_num_pair_per_sample", pairs),
            ];
            let host = Rc::new(Impatient::default());
            let job = Job::new(host.clone(), 1);
            pollster::block_on(Trainer::new(&job, training(&data, &params, 1))).unwrap();
            host.0.get()
        };
        assert!(pauses(many) >= pauses("1") + 16, "a million pairs are sixteen steps");
    }
}
