//! Any bytes are either refused, or load as a model that is safe to use.
#![no_main]

use wasmboost::model::formats::import;
use wasmboost::model::{Model, exercise};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(model) = Model::load(bytes).or_else(|_| import::read(bytes).map(|(model, _)| model)) {
        exercise(&model);
    }
});
