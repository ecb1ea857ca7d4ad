//! A caller that keeps a checkpoint of every round.

use std::cell::RefCell;

use async_trait::async_trait;
use wasmboost::error::Result;
use wasmboost::fit::Caller;

#[derive(Default)]
pub struct Saver(pub RefCell<Vec<Vec<u8>>>);

#[async_trait(?Send)]
impl Caller for Saver {
    fn elapsed_ms(&self) -> f64 {
        0.0
    }

    fn wants_checkpoint(&self) -> bool {
        true
    }

    async fn save_checkpoint(&self, bytes: &[u8], _round: usize) -> Result<()> {
        self.0.borrow_mut().push(bytes.to_vec());
        Ok(())
    }
}
