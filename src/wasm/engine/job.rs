//! A call's turns with the worker's event loop, and the periodic tasks that run in them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use js_sys::Promise;
use js_sys::futures::JsFuture;
use wasm_bindgen::prelude::*;

use crate::boost::periodic::Scheduler;
use crate::boost::status::Meter;
use crate::error::Result;
use crate::runtime::{Clock, Host, Job, Progress, Stage};
use crate::wasm::from_js;
use crate::wasm::values::to_js;

// The scheduler's tasks: two of our own, and then the caller's, of which progress is the first.
const MEMORY_TASK: usize = 0;
const CHECKPOINT_TASK: usize = 1;
const PROGRESS_TASK: usize = 2;

/// As often as progress is reported, so that the two wake together.
const MEMORY_PERIOD_MS: u32 = 100;

#[wasm_bindgen]
extern "C" {
    /// The `Job` of js/worker/job.ts.
    pub type Link;

    #[wasm_bindgen(method)]
    fn pause(this: &Link) -> Promise;

    #[wasm_bindgen(method)]
    fn report(this: &Link, due: JsValue, status: JsValue);

    type Performance;

    /// In Chromium, looking it up takes as long as asking it the time.
    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static PERFORMANCE: Performance;

    #[wasm_bindgen(method, js_name = now)]
    fn milliseconds(this: &Performance) -> f64;
}

pub(super) fn now() -> f64 {
    PERFORMANCE.with(Performance::milliseconds)
}

pub(super) struct WorkerHost {
    link: Link,
    scheduler: RefCell<Scheduler>,
    reports_progress: bool,
    pub meter: RefCell<Meter>,
    pub checkpoint_is_due: Cell<bool>,
}

impl WorkerHost {
    /// Runs the tasks that are due. Progress is also due in a new phase, and on demand.
    pub fn tick(&self, progress: Progress, demands_progress: bool) {
        let now = now();
        let mut meter = self.meter.borrow_mut();
        let mut due = self.scheduler.borrow_mut().tick(now);
        if meter.observe(progress, now) || demands_progress {
            due.push(MEMORY_TASK);
            due.extend(self.reports_progress.then_some(PROGRESS_TASK));
        }
        if due.contains(&MEMORY_TASK) {
            meter.memory_bytes = (core::arch::wasm32::memory_size::<0>() as u64) << 16;
        }
        if due.contains(&CHECKPOINT_TASK) {
            self.checkpoint_is_due.set(true);
        }
        let callers: Vec<_> =
            due.iter().filter_map(|task| task.checked_sub(PROGRESS_TASK)).collect();
        if !callers.is_empty() {
            self.link.report(to_js(&callers), to_js(&meter.status()));
        }
    }

    pub fn checkpoint_every(&self, period_ms: u32) {
        self.scheduler.borrow_mut().set_period(CHECKPOINT_TASK, period_ms, now());
    }
}

#[async_trait(?Send)]
impl Host for WorkerHost {
    fn clock(&self) -> Clock {
        now
    }

    async fn pause(&self, progress: Progress) -> Result<()> {
        self.tick(progress, false);
        JsFuture::from(self.link.pause()).await.map(drop).map_err(from_js)
    }
}

#[wasm_bindgen]
#[derive(Clone)]
pub struct JobHandle {
    pub(super) job: Rc<Job>,
    pub(super) host: Rc<WorkerHost>,
}

#[wasm_bindgen]
impl JobHandle {
    /// `periods` are those of the caller's tasks.
    #[wasm_bindgen(constructor)]
    pub fn new(link: Link, threads: usize, periods: &[u32]) -> Self {
        let all_periods = [&[MEMORY_PERIOD_MS, 0], periods].concat();
        let host = Rc::new(WorkerHost {
            link,
            scheduler: RefCell::new(Scheduler::new(&all_periods, now())),
            reports_progress: all_periods[PROGRESS_TASK] > 0,
            meter: RefCell::new(Meter::new(now())),
            checkpoint_is_due: Cell::new(false),
        });
        let job = Rc::new(Job::new(host.clone(), threads));
        Self { job, host }
    }

    /// Gives the periodic tasks a turn between steps.
    pub fn tick(&self, demands_progress: bool) {
        self.host.tick(self.job.progress(), demands_progress);
    }

    #[wasm_bindgen(js_name = setPeriod)]
    pub fn set_period(&self, task: usize, period_ms: u32) {
        self.host.scheduler.borrow_mut().set_period(PROGRESS_TASK + task, period_ms, now());
    }

    /// Pairs of a stage's name and its milliseconds.
    pub fn timings(&self) -> JsValue {
        let times = self.job.stage_times();
        let stages = Stage::NAMES.into_iter().zip(times.by_stage);
        to_js(&stages.chain([("parallel", times.parallel)]).collect::<Vec<_>>())
    }
}
