//! Gives each of several like pieces of work a thread to itself, when one is too small to share out.
//!
//! A round on a small table is a chain of loops that each take microseconds. The rounds of five
//! folds, or the trees of eight classes, keep threads busy far better.

use std::rc::Rc;
use std::sync::Mutex;

use async_trait::async_trait;
use futures_util::FutureExt;

use super::{Clock, Host, Job, Progress, StageTimes};
use crate::error::Result;

/// A piece on its own thread cannot pause, so it must fit in a slice.
const MOST_PIECE_MS: f64 = 20.0;
/// Threads make a piece of about that size at most this many times faster.
const MOST_SPEED_UP: usize = 4;

/// Remembers how long the pieces take. Results never depend on that.
#[derive(Default)]
pub struct SideBySide {
    /// The mean of the last pieces, on one thread.
    piece_ms: Option<f64>,
}

impl SideBySide {
    /// Does `work` on every piece. It may wait for nothing but the job that it is given.
    pub async fn run<T: Send>(
        &mut self,
        job: &Job,
        pieces: &mut [T],
        work: impl AsyncFn(&Job, &mut T) -> Result<()> + Sync,
    ) -> Result<()> {
        let (clock, threads, count) = (job.clock(), job.threads(), pieces.len());
        let fits = threads > 1 && self.piece_ms.is_some_and(|ms| ms <= MOST_PIECE_MS);
        // A lone last piece would leave the other threads idle.
        let apart = if fits { count - usize::from(count % threads == 1) } else { 0 };
        let (apart, shared) = pieces.split_at_mut(apart);
        if !apart.is_empty() {
            self.piece_ms = Some(run_apart(job, apart, &work).await? / apart.len() as f64);
        }
        let start = (threads > 1 && apart.is_empty()).then(clock);
        for piece in shared {
            work(job, piece).await?;
        }
        if let Some(start) = start {
            let speed_up = threads.min(MOST_SPEED_UP) as f64;
            self.piece_ms = Some((clock() - start) * speed_up / count as f64);
        }
        Ok(())
    }
}

/// Returns the time that all threads spent.
async fn run_apart<T: Send>(
    job: &Job,
    pieces: &mut [T],
    work: &(impl AsyncFn(&Job, &mut T) -> Result<()> + Sync),
) -> Result<f64> {
    let (clock, threads) = (job.clock(), job.threads().min(pieces.len()));
    let spent = Mutex::new(StageTimes::default());
    job.for_each(pieces.iter_mut(), |piece| {
        let own = Job::new(Rc::new(Unpaused(clock)), 1);
        work(&own, piece).now_or_never().expect("a piece waits only for its job")?;
        let (times, mut spent) = (own.stage_times(), spent.lock().unwrap());
        spent.by_stage.iter_mut().zip(times.by_stage).for_each(|(sum, ms)| *sum += ms);
        Ok(())
    })
    .await?;
    let spent = spent.into_inner().unwrap();
    job.share_out(spent.by_stage.map(|ms| ms / threads as f64));
    Ok(spent.by_stage.iter().sum())
}

struct Unpaused(Clock);

#[async_trait(?Send)]
impl Host for Unpaused {
    fn clock(&self) -> Clock {
        self.0
    }

    async fn pause(&self, _progress: Progress) -> Result<()> {
        Ok(())
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    /// The threads of the job that each of five pieces is given.
    fn threads_given(piece_ms: Option<f64>) -> [usize; 5] {
        let mut pieces = [0; 5];
        let note = async |job: &Job, piece: &mut usize| {
            *piece += job.threads();
            job.tick().await
        };
        pollster::block_on(SideBySide { piece_ms }.run(&Job::native(2), &mut pieces, note))
            .unwrap();
        pieces
    }

    #[test]
    fn only_pieces_that_are_known_to_be_short_run_apart() {
        assert_eq!(threads_given(None), [2; 5]);
        assert_eq!(threads_given(Some(MOST_PIECE_MS * 2.0)), [2; 5]);
        assert_eq!(threads_given(Some(1.0)), [1, 1, 1, 1, 2]);
    }
}
