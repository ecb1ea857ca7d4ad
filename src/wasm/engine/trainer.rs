//! A run of training, which the caller's thread steps through.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{Array, Function, Promise};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::callbacks::{Callback, NamedCallback};
use super::data::DataHandle;
use super::job::{JobHandle, now};
use super::params;
use crate::boost::{HoldOut, RoundReport, SplitMethod, Trainer, Training, Validation};
use crate::error;
use crate::error::{Error, Result};
use crate::model::{Format, Model};
use crate::persist::{Checkpoint, Fingerprint};
use crate::table::Class;
use crate::wasm::bytes::{copy_out, floats_out};
use crate::wasm::executor::promise;
use crate::wasm::values::{Fields, to_js};

const SPLITS: [(&str, SplitMethod); 3] = [
    ("stratified", SplitMethod::Stratified),
    ("random", SplitMethod::Random),
    ("ordered", SplitMethod::Ordered),
];

#[derive(Serialize)]
struct State<'a> {
    reports: &'a [RoundReport],
    done: bool,
    metrics: Vec<(&'a str, bool)>,
}

/// A request to train, while its parts are put together.
#[wasm_bindgen]
pub struct TrainingHandle {
    training: Training,
    hold_out: Option<HoldOut>,
}

#[wasm_bindgen]
impl TrainingHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(
        data: &DataHandle,
        params: &JsValue,
        model: Option<Vec<u8>>,
        settings: JsValue,
    ) -> Result<Self> {
        let settings = Fields(settings);
        let training = Training {
            rounds: settings.count("rounds"),
            model: model.map(|bytes| Model::load(&bytes)).transpose()?,
            early_stopping_rounds: settings.count("earlyStoppingRounds"),
            // Classes are matched by their text.
            positive_class: settings.text("positiveClass").map(Class::Text),
            scores_training_rows: settings.flag("scoresTrainingRows") == Some(true),
            ..Training::new(Rc::clone(&data.0), params::checked(params)?)
        };
        Ok(Self { training, hold_out: settings.get("holdOut").map(|part| hold_out(&Fields(part))) })
    }

    #[wasm_bindgen(js_name = validateOn)]
    pub fn validate_on(&mut self, data: &DataHandle) {
        self.training.validation = Some(Validation::Dataset(Rc::clone(&data.0)));
    }

    #[wasm_bindgen(js_name = useObjective)]
    pub fn use_objective(&mut self, derivatives: Function) {
        self.training.custom_objective = Some(Box::new(Callback(derivatives)));
    }

    #[wasm_bindgen(js_name = useMetric)]
    pub fn use_metric(&mut self, name: String, maximize: bool, evaluate: Function) {
        let metric = NamedCallback { name, maximize, callback: Callback(evaluate) };
        self.training.custom_metric = Some(Box::new(metric));
    }

    /// With a period, the run can be saved, and resumes from `checkpoint` if there is one.
    pub fn start(
        self,
        job: &JobHandle,
        checkpoint_period_ms: Option<u32>,
        checkpoint: Option<Vec<u8>>,
    ) -> Result<TrainerHandle> {
        let Self { mut training, hold_out } = self;
        let checkpoint = checkpoint.map(|bytes| Checkpoint::read(&bytes)).transpose()?;
        let random_seed = checkpoint.as_ref().map_or(job.random_seed, |it| it.split_seed);
        let split_seed = training.params.fixed_seed().unwrap_or(random_seed);
        if let Some(part) = hold_out {
            training.hold_out(part, split_seed)?;
        }
        let fingerprint = checkpoint_period_ms.map(|_| Fingerprint::of(&training));
        if let Some((checkpoint, fingerprint)) = checkpoint.zip(fingerprint) {
            training.resume = Some(checkpoint.resume(fingerprint)?);
        }
        let trainer = Trainer::new(training)?;
        job.host.checkpoint_every(checkpoint_period_ms.unwrap_or(0));
        trainer.report_progress(&job.job);
        job.tick(false);
        if !trainer.history().is_empty() {
            job.host.meter.borrow_mut().measure_from_here();
        }
        let trainer = Rc::new(RefCell::new(Some(trainer)));
        Ok(TrainerHandle { job: job.clone(), trainer, fingerprint, split_seed })
    }
}

#[wasm_bindgen]
pub struct TrainerHandle {
    job: JobHandle,
    /// Absent while it is in a round, and once it has finished or failed.
    trainer: Rc<RefCell<Option<Trainer>>>,
    fingerprint: Option<Fingerprint>,
    split_seed: u64,
}

#[wasm_bindgen]
impl TrainerHandle {
    /// The reports of all rounds so far, and whether the run is over.
    pub fn state(&self) -> Result<JsValue> {
        Ok(state(self.trainer.borrow().as_ref().ok_or_else(absent)?, 0))
    }

    /// Runs up to `rounds` rounds, and gives the state with their reports. It returns sooner, after
    /// at least one, once `budget_ms` is spent or a checkpoint is due.
    pub fn advance(&self, rounds: usize, budget_ms: f64) -> Promise {
        let (JobHandle { job, host, .. }, slot) = (self.job.clone(), Rc::clone(&self.trainer));
        promise(async move {
            let mut trainer = slot.take().ok_or_else(absent)?;
            let (first, deadline) = (trainer.history().len(), now() + budget_ms);
            while trainer.history().len() - first < rounds && !trainer.is_done() {
                trainer.round(&job).await?;
                host.tick(job.progress(), false);
                if now() >= deadline || host.checkpoint_is_due.get() {
                    break;
                }
            }
            let state = state(&trainer, first);
            slot.replace(Some(trainer));
            Ok(state)
        })
    }

    /// The held-out rows, and their predictions now.
    #[wasm_bindgen(js_name = heldOut, unchecked_return_type = "[Uint8Array, Float32Array]")]
    pub fn held_out(&self) -> Result<Array> {
        let trainer = self.trainer.borrow();
        let (rows, predictions) = trainer.as_ref().ok_or_else(absent)?.held_out()?;
        let (rows, predictions) =
            (copy_out(bytemuck::cast_slice(rows))?, floats_out(&predictions)?);
        Ok(Array::of2(&rows, &predictions))
    }

    /// A checkpoint, if one is due.
    #[wasm_bindgen(js_name = dueCheckpoint)]
    pub fn due_checkpoint(&self) -> Option<Vec<u8>> {
        let fingerprint = self.fingerprint.filter(|_| self.job.host.checkpoint_is_due.take())?;
        Some(Checkpoint::save(self.trainer.borrow().as_ref()?, fingerprint, self.split_seed))
    }

    /// Ends the run, and gives the model's file, its description and the warnings.
    #[wasm_bindgen(unchecked_return_type = "[Uint8Array, string, string[]]")]
    pub fn finish(&self) -> Result<Array> {
        let trained = self.trainer.take().ok_or_else(absent)?.finish();
        let file = copy_out(&trained.model.save(Format::Ubjson))?;
        Ok(Array::of3(&file, &trained.model.describe(&[]).into(), &to_js(&trained.warnings)))
    }
}

fn state(trainer: &Trainer, first_report: usize) -> JsValue {
    let reports = &trainer.history()[first_report..];
    to_js(&State { reports, done: trainer.is_done(), metrics: trainer.metrics() })
}

fn hold_out(given: &Fields) -> HoldOut {
    HoldOut {
        fraction: given.number("fraction"),
        fold: given.count("fold").unwrap_or(0),
        count: given.count("count").unwrap_or(0),
        split: given.choice("split", &SPLITS),
    }
}

fn absent() -> Error {
    error!(Busy, "The run is in the middle of a round, or has ended.")
}
