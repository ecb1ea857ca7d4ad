//! Finding where an interrupted run left off.

use serde::de::DeserializeOwned;

use super::request::Request;
use crate::error::{Code, Result};
use crate::params::Checked;
use crate::persist::{Checkpoint, Fingerprint};

/// Asks that a run can be saved.
#[derive(Clone, Copy, Default)]
pub struct Checkpointing<'a> {
    /// What an earlier call saved.
    pub saved: Option<&'a [u8]>,
    /// Whether to start over if that is damaged or of another run.
    pub restarts: bool,
}

/// A request with its seed fixed and its rows held out.
pub(super) struct Run {
    pub request: Request,
    pub split_seed: u64,
    /// Present if the run can be saved.
    pub fingerprint: Option<Fingerprint>,
    pub saved: Option<Checkpoint>,
}

impl Checkpointing<'_> {
    /// What `resume` makes of the saved checkpoint. `None` if there is none, or it is to be ignored.
    fn resume<T>(self, resume: impl FnOnce(Checkpoint) -> Result<T>) -> Result<Option<T>> {
        let unusable = [Code::CheckpointMismatch, Code::StorageCorrupt, Code::UnsupportedVersion];
        match self.saved.map(|bytes| Checkpoint::read(bytes).and_then(resume)) {
            Some(Err(error)) if self.restarts && unusable.contains(&error.code) => Ok(None),
            resumed => resumed.transpose(),
        }
    }

    /// Under `seed: 'random'`, a search goes on with the seed that it drew when it began.
    pub(super) fn restore_seed(self, params: &mut Checked) -> Result<()> {
        if let Some(saved) = self.resume(Ok)?.filter(|_| params.has_random_seed()) {
            params.set_seed(saved.seed());
        }
        Ok(())
    }

    /// What the search with this fingerprint had found, or else nothing.
    pub(super) fn found<T: DeserializeOwned + Default>(
        self,
        search: Option<Fingerprint>,
    ) -> Result<T> {
        let found = |saved: Checkpoint| {
            search.map_or(Ok(()), |search| saved.check_is_of(search))?;
            saved.found()
        };
        Ok(self.resume(found)?.unwrap_or_default())
    }
}

impl Run {
    pub fn new(request: Request, checkpointing: Option<Checkpointing>) -> Result<Self> {
        let resume = |saved| Self::from_checkpoint(request.clone(), true, Some(saved));
        match checkpointing.unwrap_or_default().resume(resume)? {
            Some(run) => Ok(run),
            None => Self::from_checkpoint(request, checkpointing.is_some(), None),
        }
    }

    fn from_checkpoint(
        mut request: Request,
        can_be_saved: bool,
        saved: Option<Checkpoint>,
    ) -> Result<Self> {
        let given = request.training.params.clone();
        let mut split_seed = request.settle_params()?;
        if let Some(saved) = saved.as_ref().filter(|_| given.has_random_seed()) {
            request.training.params.set_seed(saved.seed());
            split_seed = saved.split_seed;
        }
        if let Some(hold_out) = request.hold_out.take() {
            request.training = hold_out.apply(&request.training, split_seed)?;
        }
        let fingerprint =
            can_be_saved.then(|| Fingerprint::of(&request.training, &given, request.patience));
        if let Some((saved, fingerprint)) = saved.as_ref().zip(fingerprint) {
            saved.check_is_of(fingerprint)?;
        }
        Ok(Self { request, split_seed, fingerprint, saved })
    }
}
