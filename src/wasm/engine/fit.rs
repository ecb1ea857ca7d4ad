//! A request to train, cross-validate or tune, and its result.

use std::rc::Rc;
use std::sync::Arc;

use js_sys::{Float32Array, Function, Int32Array, Promise, Uint8Array};
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::preserve;
use wasm_bindgen::prelude::*;

use super::callbacks::{Callback, NamedCallback};
use super::caller::{RunLink, WorkerCaller};
use super::data::DataHandle;
use super::job::{JobHandle, now};
use super::params;
use crate::boost::{RoundReport, Trained, Training, Validation};
use crate::error::Result;
use crate::fit::{
    self, AutoOptions, Checkpointing, CrossValidation, Folding, HoldOut, MetricSummary, Request,
    Tuning,
};
use crate::model::{Format, Model};
use crate::persist::Checkpoint;
use crate::table::Class;
use crate::wasm::bytes::{copy_out, floats_out};
use crate::wasm::executor::promise;
use crate::wasm::values::{options_from, to_js};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    rounds: Option<usize>,
    early_stopping_rounds: Option<usize>,
    trials: Option<usize>,
    time_limit_ms: Option<f64>,
    elapsed_ms: f64,
    hold_out: Option<HoldOut>,
    folds: Option<Folding>,
    positive_class: Option<String>,
    scores_training_rows: bool,
    auto: Option<AutoOptions>,
}

/// The calls that give a model, and can be resumed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Method {
    Train,
    AutoTrain,
    Tune,
}

#[derive(Serialize)]
struct TrainedOut {
    #[serde(with = "preserve")]
    model: Uint8Array,
    #[serde(with = "preserve")]
    description: JsValue,
    history: Vec<RoundReport>,
    warnings: Vec<String>,
    search: Option<Tuning>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CrossValidationOut {
    rounds: usize,
    metrics: Vec<MetricSummary>,
    #[serde(with = "preserve")]
    predictions: Float32Array,
    #[serde(with = "preserve")]
    fold: Int32Array,
    #[serde(with = "preserve")]
    labels: Float32Array,
    label_values: Vec<Class>,
    classes: Vec<Class>,
    warnings: Vec<String>,
}

#[wasm_bindgen]
pub struct FitHandle {
    request: Request,
    caller: WorkerCaller,
    folding: Folding,
    trials: Option<usize>,
    auto: AutoOptions,
}

#[wasm_bindgen]
impl FitHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(
        job: &JobHandle,
        link: RunLink,
        data: &DataHandle,
        params: &JsValue,
        model: Option<Vec<u8>>,
        settings: JsValue,
    ) -> Result<Self> {
        let settings: Settings = options_from(settings)?;
        let began_ms = now() - settings.elapsed_ms;
        let training = Training {
            rounds: settings.rounds,
            model: model.map(|bytes| Model::load(&bytes)).transpose()?,
            // Classes are matched by their text.
            positive_class: settings.positive_class.map(Class::Text),
            scores_training_rows: settings.scores_training_rows,
            ..Training::new(Arc::clone(&data.0), params::checked(params)?)
        };
        Ok(Self {
            request: Request {
                training,
                hold_out: settings.hold_out,
                patience: settings.early_stopping_rounds,
                time_limit_ms: settings.time_limit_ms,
            },
            caller: WorkerCaller { job: job.clone(), link, began_ms },
            folding: settings.folds.unwrap_or_default(),
            trials: settings.trials,
            auto: settings.auto.unwrap_or_default(),
        })
    }

    #[wasm_bindgen(js_name = validateOn)]
    pub fn validate_on(&mut self, data: &DataHandle) {
        self.request.training.validation = Some(Validation::Dataset(Arc::clone(&data.0)));
    }

    #[wasm_bindgen(js_name = useObjective)]
    pub fn use_objective(&mut self, derivatives: Function) {
        self.request.training.custom_objective = Some(Rc::new(Callback(derivatives)));
    }

    #[wasm_bindgen(js_name = useMetric)]
    pub fn use_metric(&mut self, name: String, maximize: bool, evaluate: Function) {
        let metric = NamedCallback { name, maximize, callback: Callback(evaluate) };
        self.request.training.custom_metric = Some(Rc::new(metric));
    }

    /// With a period, the run is saved that often, and resumes from `saved` if there is one.
    pub fn train(
        self,
        method: JsValue,
        period_ms: Option<u32>,
        saved: Option<Vec<u8>>,
        restarts: bool,
    ) -> Promise {
        let Self { request, caller, folding, trials, auto } = self;
        caller.job.host.checkpoint_every(period_ms.unwrap_or(0));
        promise(async move {
            let saving = period_ms.map(|_| Checkpointing { saved: saved.as_deref(), restarts });
            let session = caller.session();
            let (Trained { model, history, warnings }, search) = match options_from(method)? {
                Method::Train => (fit::train(session, request, saving).await?, None),
                Method::AutoTrain => {
                    (fit::auto_train(session, request, (auto, folding), saving).await?, None)
                }
                Method::Tune => {
                    let tuned = fit::tune(session, request, folding, trials, saving).await?;
                    (tuned.0, Some(tuned.1))
                }
            };
            let description = to_js(&model.description());
            let model = copy_out(&model.save(Format::Ubjson))?;
            Ok(to_js(&TrainedOut { model, description, history, warnings, search }))
        })
    }

    #[wasm_bindgen(js_name = crossValidate)]
    pub fn cross_validate(self) -> Promise {
        let Self { request, caller, folding, .. } = self;
        promise(async move {
            let found = fit::cross_validate(caller.session(), request, folding).await?;
            let CrossValidation { rounds, metrics, label_values, classes, warnings, .. } = found;
            Ok(to_js(&CrossValidationOut {
                rounds,
                metrics,
                predictions: floats_out(&found.predictions)?,
                fold: Int32Array::new(&copy_out(bytemuck::cast_slice(&found.folds))?.buffer()),
                labels: floats_out(&found.labels)?,
                label_values,
                classes,
                warnings,
            }))
        })
    }
}

#[wasm_bindgen(js_name = earlierModel)]
pub fn earlier_model(checkpoint: &[u8]) -> Option<Vec<u8>> {
    Checkpoint::earlier_model(checkpoint)
}
