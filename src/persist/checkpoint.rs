//! A run that can be resumed, and the proof that it is the same run.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::record::{self, Reader, Record};
use super::schema::StoredSchema;
use crate::bail;
use crate::boost::{RoundReport, Trainer, Training, Validation};
use crate::error::Result;
use crate::model::{Format, Model};
use crate::pages::Dataset;
use crate::params::Checked;
use crate::setting::Setting;

/// Hashes of all that decides a run's result. Threads, batches and storage do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    data: u64,
    validation: u64,
    settings: u64,
}

impl Fingerprint {
    /// `params` are as the user gave them, before any seed was drawn.
    /// The code of a custom objective or metric is out of reach: only its presence and name count.
    pub fn of(training: &Training, params: &Checked, patience: Option<usize>) -> Self {
        let validation = match &training.validation {
            None => 0,
            Some(Validation::Dataset(data)) => data_hash(data),
            Some(Validation::HeldOut(rows)) => {
                let used = rows.len() + training.rows.as_ref().map_or(0, Vec::len);
                let in_gap = training.data.rows().saturating_sub(used);
                xxh3_64(bytemuck::cast_slice(rows)) ^ in_gap as u64
            }
        };
        let settings = (
            params.spelled(),
            (training.rounds, patience, training.data.max_bin()),
            training.model.as_ref().map(|model| xxh3_64(&model.save(Format::Ubjson))),
            training.positive_class.as_ref().map(ToString::to_string),
            training.custom_objective.is_some(),
            training.custom_metric.as_ref().map(|metric| (metric.name(), metric.maximize())),
            training.scores_training_rows,
        );
        let settings = xxh3_64(&record::encode(&settings));
        Self { data: data_hash(&training.data), validation, settings }
    }

    /// Of a search that starts from this request, and has these options of its own.
    pub fn searching(self, options: &impl Serialize) -> Self {
        Self { settings: xxh3_64(&record::encode(&(self.settings, options))), ..self }
    }
}

fn data_hash(data: &Dataset) -> u64 {
    xxh3_64(&record::encode(&(data.content_hash(), StoredSchema::from(data.schema().clone()))))
}

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    fingerprint: Fingerprint,
    /// What chose the held-out rows, which under `seed: 'random'` the call alone does not tell.
    pub split_seed: u64,
    /// A model in UBJSON, or for a search what it has found, in postcard.
    state: Vec<u8>,
    /// The booster's.
    seed: [u32; 2],
    history: Vec<RoundReport>,
    /// [`Trainer::weights`] as they were in the best round.
    best_weights: Vec<f32>,
}

impl Record for Checkpoint {
    const NAME: &'static str = "checkpoint";
    const READERS: &'static [(u32, Reader<Self>)] = &[(1, record::decode)];
}

impl Checkpoint {
    pub fn save(
        trainer: &Trainer,
        fingerprint: Fingerprint,
        split_seed: u64,
        best_weights: &[f32],
    ) -> Vec<u8> {
        record::write(&Self {
            fingerprint,
            split_seed,
            state: trainer.model().save(Format::Ubjson),
            seed: bytemuck::cast(trainer.seed()),
            history: trainer.history().to_vec(),
            best_weights: best_weights.to_vec(),
        })
    }

    /// Of a search over many boosters, with the seed that it was started with.
    pub fn save_search(found: &impl Serialize, fingerprint: Fingerprint, seed: u64) -> Vec<u8> {
        record::write(&Self {
            fingerprint,
            split_seed: seed,
            state: record::encode(found),
            seed: bytemuck::cast(seed),
            history: Vec::new(),
            best_weights: Vec::new(),
        })
    }

    /// What [`Self::save_search`] was given.
    pub fn found<T: DeserializeOwned>(&self) -> Result<T> {
        record::decode(&self.state).ok_or_else(record::damaged::<Self>)
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        record::read(bytes)
    }

    /// The model file in a checkpoint of an earlier format. Rows must be read by it, since today's
    /// rules might give them other columns and so make them other data.
    pub fn earlier_model(bytes: &[u8]) -> Option<Vec<u8>> {
        record::is_of_earlier_version(bytes).then(|| Some(Self::read(bytes).ok()?.state))?
    }

    pub fn seed(&self) -> u64 {
        bytemuck::cast(self.seed)
    }

    pub fn check_is_of(&self, run: Fingerprint) -> Result<()> {
        let saved = self.fingerprint;
        let difference = match () {
            () if saved == run => return Ok(()),
            () if saved.data != run.data => "data",
            () if saved.settings != run.settings => "parameters or options",
            () => "validation rows",
        };
        bail!(
            CheckpointMismatch,
            "The checkpoint was made with other {difference}. Use another name, delete it, or set \
             {} to 'restart'.",
            Setting::OnMismatch
        )
    }

    /// Gives the trainer the saved rounds, and returns its weights in the best of them.
    pub fn restore(self, trainer: &mut Trainer) -> Result<Vec<f32>> {
        trainer.restore(Model::load(&self.state)?, self.history);
        Ok(self.best_weights)
    }
}
